//! Mapped memory that is handed out in order, and comes round again when the device has finished with it.

use std::collections::VecDeque;
use std::ptr::NonNull;

use gpu_allocator::MemoryLocation;
use mgl_hal::Result;

use super::resources::Resources;
use crate::error::required;
use crate::memory::{Block, Host, Place};

const BLOCK_SIZE: u64 = 256 << 10;
/// A larger block is made to measure, and freed as soon as it is idle.
const LARGEST_KEPT: u64 = 16 << 20;

pub struct Ring {
    location: MemoryLocation,
    /// One less than the alignment.
    slack: u64,
    current: Option<Block>,
    start: Place,
    /// The block's map, which is anywhere while there is no block.
    host: Host,
    used: u64,
    capacity: u64,
    /// Oldest first, each with a stamp of the last batch that used it.
    full: VecDeque<(Block, u64)>,
}

impl Ring {
    /// `alignment` is a power of two.
    pub fn new(location: MemoryLocation, alignment: u64) -> Self {
        Self {
            location,
            slack: alignment - 1,
            current: None,
            start: Place::default(),
            host: Host(NonNull::dangling()),
            used: 0,
            capacity: 0,
            full: VecDeque::new(),
        }
    }

    /// Room for the batch that is being recorded.
    #[inline(always)]
    pub fn take(&mut self, resources: &mut Resources, size: u64) -> Result<Place> {
        if self.used + size > self.capacity {
            self.next_block(resources, size)?;
        }
        let offset = self.used;
        self.used = (offset + size + self.slack) & !self.slack;
        // SAFETY: the offset is inside the block, or at its end.
        Ok(Place { offset, host: Some(Host(unsafe { self.host.0.add(offset as usize) })), ..self.start })
    }

    /// A copy of `data` for the batch that is being recorded.
    #[inline(always)]
    pub fn copy(&mut self, resources: &mut Resources, data: &[u8]) -> Result<Place> {
        let place = self.take(resources, data.len() as u64)?;
        // SAFETY: the room was just taken.
        unsafe { place.bytes(data.len()) }.copy_from_slice(data);
        Ok(place)
    }

    #[cold]
    fn next_block(&mut self, resources: &mut Resources, size: u64) -> Result<()> {
        let size = if size > LARGEST_KEPT { size } else { size.next_power_of_two().max(BLOCK_SIZE) };
        self.set_aside(resources.hazards.now());
        let idle = self.full.iter().take_while(|(_, stamp)| *stamp <= resources.hazards.finished);
        // The one that was made first, so that frames use the same blocks in the same order, and spare ones grow stale.
        let fitting =
            idle.enumerate().filter(|(_, (block, _))| block.size == size).min_by_key(|(_, (block, _))| block.id);
        let block = match fitting.map(|(index, _)| index).and_then(|index| self.full.remove(index)) {
            Some((block, _)) => block,
            None => Block::new(&resources.shared.gpu, size, self.location)?,
        };
        self.host = required(block.place(0).host, "map")?;
        resources.held_bytes += block.size;
        (self.start, self.capacity) = (block.place(0), block.size);
        self.current = Some(block);
        Ok(())
    }

    /// Ends the block, which was last used at `stamp`.
    pub fn set_aside(&mut self, stamp: u64) {
        self.full.extend(self.current.take().map(|block| (block, stamp)));
        (self.used, self.capacity) = (0, 0);
    }

    /// Starts the block afresh. The device has finished with all that was taken.
    pub fn rewind(&mut self) {
        self.used = 0;
    }

    /// Frees the blocks that were last used by `stale`, and the outsized ones that were by `finished`.
    pub fn trim(&mut self, now: u64, finished: u64, stale: u64) {
        if self.capacity > LARGEST_KEPT {
            self.set_aside(now);
        }
        self.full.retain(|(block, stamp)| *stamp > if block.size > LARGEST_KEPT { finished } else { stale });
    }
}
