//! Persistent buffers that constants and staged writes stream through.
//!
//! A fence may end a tiling GPU's render pass. So full chunks get theirs when the batch is submitted, and sooner only
//! if a great many fill up before that.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicPtr;

use mgl_hal::{Capabilities, Changed, Error, Result};

use super::GlesQueue;
use super::buffers::allocate_persistent;
use crate::egl::{Display, Fence};
use crate::gl::{Gl, Kind};

/// The most that one write may have.
pub(crate) const MOST_STREAMED_BYTES: usize = 64 << 10;
const CHUNK_BYTES: usize = 256 << 10;
const MOST_UNFENCED_CHUNKS: usize = 16;
/// With this many in flight, the host waits for the device rather than take more memory.
const MOST_CHUNKS: usize = 256;

/// What each write's offset is a multiple of.
pub(crate) fn ring_alignment(capabilities: &Capabilities) -> u32 {
    capabilities.limits.uniform_block_alignment.max(1)
}

#[derive(Default)]
struct Chunk {
    name: u32,
    memory: AtomicPtr<u8>,
}

pub(super) struct Ring {
    current: Chunk,
    used: usize,
    /// Oldest first. The last `unfenced` have no fence yet, and the first `idle` are done with.
    full: VecDeque<Chunk>,
    idle: usize,
    unfenced: usize,
    /// For the chunks between those: each fence, and how many it stands for.
    fences: VecDeque<(Fence, usize)>,
}

impl Default for Ring {
    fn default() -> Self {
        let (current, full, fences) = Default::default();
        Self { current, used: CHUNK_BYTES, full, idle: 0, unfenced: 0, fences }
    }
}

impl Ring {
    pub(super) fn fence_full_chunks(&mut self, display: &Arc<Display>) -> Result<()> {
        if self.unfenced > 0 {
            self.fences.push_back((Fence::new(display)?, std::mem::take(&mut self.unfenced)));
        }
        Ok(())
    }

    /// The oldest chunk, if the device is done with it within this many nanoseconds.
    fn reclaim(&mut self, timeout: u64) -> Result<Option<Chunk>> {
        if self.idle == 0
            && let Some((fence, chunks)) = self.fences.front()
            && fence.wait(timeout)?
        {
            self.idle = *chunks;
            self.fences.pop_front();
        }
        let Some(rest) = self.idle.checked_sub(1) else { return Ok(None) };
        self.idle = rest;
        Ok(self.full.pop_front())
    }

    pub(super) fn delete(&self, gl: &Gl) {
        self.full.iter().chain([&self.current]).for_each(|chunk| gl.delete(Kind::Buffer, chunk.name));
    }
}

impl GlesQueue {
    /// Copies bytes into the ring, and gives their buffer and offset. `stride` is their aligned size.
    #[inline(always)]
    pub(super) fn stream(&mut self, bytes: &[u8], stride: usize) -> Result<(u32, isize)> {
        if self.ring.used + bytes.len() > CHUNK_BYTES {
            self.next_chunk(bytes.len())?;
        }
        let (chunk, offset) = (&mut self.ring.current, self.ring.used);
        self.ring.used += stride;
        // SAFETY: the chunk is mapped, has the room, and the device has finished with this part of it.
        unsafe { chunk.memory.get_mut().add(offset).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ok((chunk.name, offset as isize))
    }

    #[cold]
    fn next_chunk(&mut self, needed: usize) -> Result<()> {
        if needed > MOST_STREAMED_BYTES {
            return Err(Error::refused("the constants are larger than the device's limit"));
        }
        let ring = &mut self.ring;
        ring.used = CHUNK_BYTES;
        // No later draw may read the full chunk, which its fence would not cover.
        self.stale |= Changed::CONSTANTS;
        if ring.current.name != 0 {
            ring.full.push_back(std::mem::take(&mut ring.current));
            ring.unfenced += 1;
        }
        if ring.unfenced >= MOST_UNFENCED_CHUNKS {
            ring.fence_full_chunks(&self.shared.host.display)?;
        }
        let mut chunk = ring.reclaim(0)?;
        if chunk.is_none() && ring.full.len() >= MOST_CHUNKS {
            self.gl.Flush();
            self.counters.waits += 1;
            chunk = ring.reclaim(u64::MAX)?;
        }
        let new = || {
            let (name, memory) = allocate_persistent(&self.gl, glow::UNIFORM_BUFFER, CHUNK_BYTES, glow::MAP_WRITE_BIT)?;
            Ok(Chunk { name, memory: memory.as_ptr().into() })
        };
        ring.current = chunk.map_or_else(new, Ok::<_, Error>)?;
        ring.used = 0;
        Ok(())
    }
}
