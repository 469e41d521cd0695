//! A program's constants: streamed through persistent buffers, or set as a uniform array where there are none.

use std::collections::VecDeque;
use std::sync::atomic::AtomicPtr;

use mgl_hal::{Error, Features, Result};

use super::GlesQueue;
use super::buffers::allocate_persistent;
use crate::egl::Fence;
use crate::gl::{Gl, Kind};

const CHUNK_BYTES: usize = 1 << 20;
/// With this many in flight, the host waits for the device rather than take more memory.
const MOST_CHUNKS: usize = 64;

#[derive(Default)]
struct Chunk {
    name: u32,
    memory: AtomicPtr<u8>,
}

pub(super) struct Ring {
    current: Chunk,
    used: usize,
    alignment: usize,
    /// Oldest first, each with the fence after its last use.
    full: VecDeque<(Chunk, Fence)>,
}

impl Ring {
    pub(super) fn new(alignment: u32) -> Self {
        let alignment = (alignment as usize).next_power_of_two().max(16);
        Self { current: Chunk::default(), used: CHUNK_BYTES, alignment, full: VecDeque::new() }
    }

    pub(super) fn delete(&mut self, gl: &Gl) {
        gl.delete(Kind::Buffer, self.current.name);
        self.full.drain(..).for_each(|(chunk, _)| gl.delete(Kind::Buffer, chunk.name));
    }
}

impl GlesQueue {
    #[inline]
    pub(super) fn set_constants(&mut self, words: &[u32]) -> Result<()> {
        let words =
            words.get(..self.program.1.constant_words as usize).filter(|words| size_of_val(*words) <= CHUNK_BYTES);
        let words = words.ok_or_else(|| Error::refused("the constants do not fit the program"))?;
        if words.is_empty() {
            return Ok(());
        }
        if !self.features.contains(Features::CONSTANTS_BLOCK) {
            // SAFETY: there are four words for each vector.
            unsafe { self.gl.Uniform4uiv(self.program.1.constants_location, words.len() as u32 / 4, words.as_ptr()) };
            return Ok(());
        }
        let size = size_of_val(words);
        if self.constants.used + size > CHUNK_BYTES {
            self.next_chunk()?;
        }
        let ring = &mut self.constants;
        // SAFETY: the chunk is mapped, has the room, and the device has finished with this part of it.
        unsafe { ring.current.memory.get_mut().add(ring.used).copy_from_nonoverlapping(words.as_ptr().cast(), size) };
        self.gl.BindBufferRange(glow::UNIFORM_BUFFER, 0, ring.current.name, ring.used as isize, size as isize);
        ring.used = (ring.used + size + ring.alignment - 1) & !(ring.alignment - 1);
        Ok(())
    }

    #[cold]
    fn next_chunk(&mut self) -> Result<()> {
        let ring = &mut self.constants;
        ring.used = CHUNK_BYTES;
        if ring.current.name != 0 {
            let fence = Fence::new(&self.shared.host.display)?;
            ring.full.push_back((std::mem::take(&mut ring.current), fence));
        }
        let must_wait = ring.full.len() >= MOST_CHUNKS;
        if must_wait {
            self.gl.Flush();
            self.counters.waits += 1;
        }
        let is_free = |(_, fence): &(Chunk, Fence)| fence.wait(if must_wait { u64::MAX } else { 0 });
        let oldest = ring.full.front().map_or(Ok(false), is_free)?.then(|| ring.full.pop_front()).flatten();
        ring.current = match oldest {
            Some((chunk, _)) => chunk,
            None => {
                let (name, memory) =
                    allocate_persistent(&self.gl, glow::UNIFORM_BUFFER, CHUNK_BYTES, glow::MAP_WRITE_BIT)?;
                Chunk { name, memory: memory.as_ptr().into() }
            }
        };
        ring.used = 0;
        Ok(())
    }
}
