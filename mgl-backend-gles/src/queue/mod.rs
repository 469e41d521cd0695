//! A queue: one host context, and a shadow of its state by which redundant calls are dropped.
//!
//! The shadows of bindings hold the seam's handles, never host names. A handle is never reused, so a shadow cannot
//! come true again by accident after any context has deleted the object. A command that disturbs the state of draws,
//! as a clear or an upload does, does not restore it: it marks the group `stale`, and the next draw sets it.

mod bindings;
mod buffers;
mod clears;
mod commands;
mod copies;
mod draw;
mod feedback;
mod fixed;
mod framebuffers;
mod held;
mod maps;
mod narrow;
mod present;
mod queries;
mod readback;
mod ring;
mod samplers;
mod textures;
mod uploads;
mod vertices;
mod views;
mod zeros;

use std::sync::Arc;
use std::sync::atomic::Ordering;

use mgl_hal as hal;
use mgl_hal::{Changed, Counters, Features, Quirks, Result, TableCache};
pub(crate) use ring::{MOST_STREAMED_BYTES, ring_alignment};

use crate::device::Shared;
use crate::egl::{Context, Tenure};
use crate::gl::{Gl, Kind};
use crate::objects::{Buffer, Sampler, Texture, View};
use crate::probe::parts;
use crate::program::{Interface, Program};

pub(crate) struct GlesQueue {
    tenure: Tenure,
    /// The groups that the next draw must set, whether or not core has changed them.
    stale: Changed,
    features: Features,
    quirks: Quirks,
    gl: Gl,
    /// The program in use.
    program: (Option<hal::Program>, Interface),
    /// Whether shaders may have stored anything since the host last read.
    has_stored: bool,
    assembly: draw::HostAssembly,
    held: held::Held,
    fixed: fixed::Shadow,
    vertices: vertices::Shadow,
    bindings: bindings::Shadow,
    framebuffers: framebuffers::Framebuffers,
    ring: ring::Ring,
    transfer: buffers::Transfer,
    zeros: zeros::Zeros,
    capture: feedback::Capture,
    queries: queries::Queries,
    unpacking: uploads::Unpacking,
    buffers: TableCache<hal::Buffer, Buffer>,
    textures: TableCache<hal::Texture, Texture, textures::Notes>,
    views: TableCache<hal::View, View, views::Served>,
    samplers: TableCache<hal::Sampler, Sampler>,
    programs: TableCache<hal::Program, Program, Interface>,
    /// 0 until the context is first made current.
    vertex_array: u32,
    /// The device's count when this queue last knew of no work by any other.
    seen_submissions: u64,
    counters: Counters,
    /// Lives as long as this queue's claims on programs.
    owner: Arc<()>,
    context: Context,
    shared: Arc<Shared>,
}

/// Updates a shadow, and tells whether the host must hear of it.
#[inline]
fn differs<T: PartialEq>(shadow: &mut T, value: T) -> bool {
    let differs = *shadow != value;
    if differs {
        *shadow = value;
    }
    differs
}

/// The numbers of the bits that are set.
#[inline]
fn bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then_some(mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}

impl GlesQueue {
    pub(crate) fn new(shared: Arc<Shared>) -> Result<Self> {
        let context = shared.new_context()?;
        Ok(Self {
            tenure: Tenure::default(),
            stale: Changed::all(),
            features: shared.capabilities.features,
            quirks: shared.capabilities.quirks,
            gl: shared.host.gl,
            program: Default::default(),
            has_stored: false,
            assembly: Default::default(),
            held: Default::default(),
            fixed: fixed::Shadow::new(shared.host.parts.has(parts::MULTISAMPLE_CONTROL)),
            vertices: vertices::Shadow::new(shared.capabilities.api_version >= [3, 1]),
            bindings: Default::default(),
            framebuffers: Default::default(),
            ring: Default::default(),
            transfer: buffers::Transfer::new(&shared.capabilities, shared.host.adapter.kind),
            zeros: Default::default(),
            capture: Default::default(),
            queries: Default::default(),
            unpacking: Default::default(),
            buffers: Default::default(),
            textures: Default::default(),
            views: Default::default(),
            samplers: Default::default(),
            programs: Default::default(),
            vertex_array: 0,
            seen_submissions: 0,
            counters: Counters::default(),
            owner: Arc::new(()),
            context,
            shared,
        })
    }

    /// Makes the queue's context current, and issues the draws that are held. Every command begins with this.
    #[inline]
    fn enter(&mut self) -> Result<&mut Self> {
        if !self.tenure.holds() {
            self.take_thread()?;
        }
        self.held.issue(&self.gl, &self.assembly);
        Ok(self)
    }

    #[cold]
    fn take_thread(&mut self) -> Result<()> {
        let was_away = !self.context.is_current();
        if was_away {
            self.context.make_current()?;
        }
        let tenure = Tenure::begin();
        self.shared.check_lost()?;
        if self.vertex_array == 0 {
            self.set_up();
        }
        // They need the bindings that `rebind` takes away.
        self.held.issue(&self.gl, &self.assembly);
        // Core cannot tell us when a program binds an object again to see another context's change to it.
        if differs(&mut self.seen_submissions, self.shared.submissions.load(Ordering::Relaxed)) || was_away {
            self.rebind();
        }
        self.tenure = tenure;
        Ok(())
    }

    fn set_up(&mut self) {
        if self.shared.host.parts.has(parts::DEBUG) && log::log_enabled!(log::Level::Error) {
            self.gl.log_errors();
        }
        self.vertex_array = self.gl.create(Kind::VertexArray);
        self.gl.BindVertexArray(self.vertex_array);
        self.gl.Disable(glow::DITHER);
        self.gl.PixelStorei(glow::PACK_ALIGNMENT, 1);
        self.gl.PixelStorei(glow::UNPACK_ALIGNMENT, 1);
    }

    /// Has everything bound again, which GLES demands before it shows another context's changes (ES 3.2 §5.3.3).
    /// Buffers are unbound first, since Mesa ignores a binding that changes nothing.
    fn rebind(&mut self) {
        self.bindings.forget(&self.gl);
        self.vertices.forget_buffers(&self.gl);
        self.transfer.forget_binding();
        self.framebuffers.forget_bindings();
        self.stale |= Changed::all() - Changed::CONSTANTS;
    }

    /// Lets go of destroyed objects. It comes before each allocation too, for a program that never flushes.
    fn tidy(&mut self) {
        for texture in self.textures.sweep(&self.shared.textures).iter().filter(|it| it.local.is_attached) {
            self.framebuffers.delete_those_of(&self.gl, texture.handle());
        }
        self.shared.collect_garbage();
        self.buffers.sweep(&self.shared.buffers);
        self.views.sweep(&self.shared.views);
        self.samplers.sweep(&self.shared.samplers);
        for program in self.programs.sweep(&self.shared.programs) {
            program.shared.delete_claimed(&self.gl, &self.owner);
        }
    }

    fn submit(&mut self) -> Result<()> {
        self.submit_by(|queue| {
            queue.gl.Flush();
            Ok(())
        })
    }

    /// Ends a batch with a call that flushes, and reports what has gone wrong in it.
    fn submit_by(&mut self, flush: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        let flushed = self.ring.fence_full_chunks(&self.shared.host.display).and(flush(self));
        self.counters.submissions += 1;
        self.end_pass();
        self.zeros.trim();
        // A swap that fails may take the context away.
        if self.context.is_current() {
            self.tidy();
            if self.shared.learns_of_resets() && self.gl.GetGraphicsResetStatus() != glow::NO_ERROR {
                self.shared.lost.store(true, Ordering::Relaxed);
            }
        }
        if self.shared.submissions.fetch_add(1, Ordering::Relaxed) == self.seen_submissions {
            self.seen_submissions += 1;
        }
        Tenure::end_all();
        self.shared.check_lost().and(flushed)?;
        self.gl.settle()
    }

    /// Waits until the device has done everything.
    fn finish(&mut self) -> Result<()> {
        self.counters.waits += 1;
        self.submit_by(|queue| {
            queue.gl.Finish();
            Ok(())
        })
    }
}

impl Drop for GlesQueue {
    fn drop(&mut self) {
        // Some objects belong to the whole share group, and would outlive the context.
        if self.vertex_array != 0 && self.enter().is_ok() {
            self.end_capture();
            self.queries.pause(&self.gl, true);
            self.framebuffers.delete_where(&self.gl, |_, _| true);
            self.ring.delete(&self.gl);
            self.gl.UseProgram(0);
            self.transfer.delete(&self.gl);
            self.gl.delete(Kind::VertexArray, self.vertex_array);
            self.tidy();
        }
        self.context.release();
    }
}
