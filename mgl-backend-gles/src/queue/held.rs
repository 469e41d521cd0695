//! Draws that wait to reach the host together, as one multi-draw.
//!
//! Most of a driver's work for a small draw is the same for each, so a draw that changes nothing is only noted here.
//! Any other command enters the queue first, which issues them.

use mgl_hal::DrawRange;

use super::draw::HostAssembly;
use crate::gl::Gl;

const MOST: usize = 128;

/// The ranges lie in columns, as the host takes them.
pub(super) struct Held {
    len: usize,
    /// 0 while each draw must be a call of its own.
    room: usize,
    firsts: [u32; MOST],
    counts: [u32; MOST],
    base_vertices: [i32; MOST],
    /// Room for the first indices as offsets in bytes.
    offsets: [usize; MOST],
}

impl Default for Held {
    fn default() -> Self {
        Self { len: 0, room: 0, firsts: [0; MOST], counts: [0; MOST], base_vertices: [0; MOST], offsets: [0; MOST] }
    }
}

impl Held {
    pub(super) fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Says whether later draws may be held.
    pub(super) fn allow(&mut self, allowed: bool) {
        self.room = if allowed { MOST } else { 0 };
    }

    #[inline(always)]
    pub(super) fn try_hold(&mut self, range: &DrawRange) -> bool {
        let fits = self.len < self.room;
        if fits {
            self.push(range);
        }
        fits
    }

    #[inline(always)]
    fn push(&mut self, range: &DrawRange) {
        let at = self.len % MOST;
        (self.firsts[at], self.counts[at], self.base_vertices[at]) = (range.first, range.count, range.base_vertex);
        self.len += 1;
    }

    /// Issues the draws that are held, which have this assembly. The context is current.
    #[inline(always)]
    pub(super) fn issue(&mut self, gl: &Gl, assembly: &HostAssembly) {
        if self.len != 0 {
            self.multi_draw(gl, assembly);
        }
    }

    /// Issues ranges at once, on a host that has multi-draws. None is held.
    pub(super) fn issue_ranges(&mut self, gl: &Gl, assembly: &HostAssembly, ranges: &[DrawRange]) {
        for ranges in ranges.chunks(MOST) {
            ranges.iter().for_each(|range| self.push(range));
            self.multi_draw(gl, assembly);
        }
    }

    #[inline(never)]
    fn multi_draw(&mut self, gl: &Gl, assembly: &HostAssembly) {
        let HostAssembly { mode, index_type, index_bytes, .. } = *assembly;
        let (draws, counts) = (std::mem::take(&mut self.len), self.counts.as_ptr());
        if draws == 1 {
            let range = DrawRange { first: self.firsts[0], count: self.counts[0], base_vertex: self.base_vertices[0] };
            assembly.draw(gl, range);
        } else if index_type == glow::NONE {
            // SAFETY: each array has an element for each draw.
            unsafe { gl.MultiDrawArrays(mode, self.firsts.as_ptr(), counts, draws as u32) };
        } else {
            // Vector units shift 64 bits, but few multiply them.
            for (offset, &first) in self.offsets.iter_mut().zip(&self.firsts[..draws]) {
                *offset = (first as usize) << index_bytes.trailing_zeros();
            }
            let (offsets, bases) = (self.offsets.as_ptr(), self.base_vertices.as_ptr());
            // SAFETY: each array has an element for each draw.
            unsafe { gl.MultiDrawElementsBaseVertex(mode, counts, index_type, offsets, draws as u32, bases) };
        }
    }
}
