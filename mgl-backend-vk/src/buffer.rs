//! A buffer's storage, and the versions that renaming cycles through.
//!
//! Versions of a small buffer lie side by side in its own blocks, never in another buffer's. So a rename allocates
//! nothing once there are enough of them, and even a stray fetch sees nothing but the buffer's own past.
//!
//! Only a buffer that one queue alone has used is renamed. A second queue, a view or a persistent map pins it, and
//! from then on everyone may keep its address without checking.

use std::collections::VecDeque;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use gpu_allocator::MemoryLocation;
use mgl_hal::{BufferDesc, BufferUses, MapFlags, Result};
use parking_lot::Mutex;

use crate::gpu::Gpu;
use crate::memory::{Block, MAP_ALIGNMENT, Place};

/// No offset limit of Vulkan's is larger.
const VERSION_ALIGNMENT: u64 = 256;
const LARGEST_SHARED_BLOCK: u64 = 256 << 10;

pub struct Buffer {
    pub size: u64,
    pub persistent: bool,
    /// Whether the host reads its map as quickly as its own memory.
    pub is_host_cached: bool,
    /// Whether several queues have used it, so that none of them knows when it is idle.
    shared: AtomicBool,
    pub storage: Mutex<Storage>,
}

pub struct Storage {
    pub current: Place,
    pub mapping: Option<Mapping>,
    pinned: bool,
    adopted: bool,
    location: MemoryLocation,
    blocks: Vec<Block>,
    /// Earlier versions, oldest first, each with the stamp of its last use.
    spares: VecDeque<(Place, u64)>,
}

/// A map in progress.
pub struct Mapping {
    pub offset: u64,
    pub size: u64,
    pub flags: MapFlags,
    /// What the application writes to where the storage itself is busy or has no map.
    pub shadow: Option<Shadow>,
}

/// Host memory that is aligned as a map of its range would be.
pub struct Shadow {
    bytes: Vec<u8>,
    start: usize,
}

impl Shadow {
    pub fn new(offset: u64, size: u64) -> Result<Self> {
        let alignment = MAP_ALIGNMENT as usize;
        let mut bytes = bytemuck::try_zeroed_vec::<u8>(size as usize + alignment).map_err(|()| {
            mgl_hal::Error::new(mgl_hal::ErrorKind::OutOfMemory, format!("no memory for a map of {size} bytes"))
        })?;
        let start = (offset as usize).wrapping_sub(bytes.as_ptr().addr()) % alignment;
        bytes.truncate(start + size as usize);
        Ok(Self { bytes, start })
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        &mut self.bytes[self.start..]
    }

    pub fn address(&mut self) -> NonNull<u8> {
        NonNull::from(self.bytes()).cast()
    }
}

impl Buffer {
    pub fn new(gpu: &Arc<Gpu>, desc: &BufferDesc) -> Result<Self> {
        let persistent = desc.uses.contains(BufferUses::PERSISTENT);
        let location = if desc.uses.contains(BufferUses::READS) {
            MemoryLocation::GpuToCpu
        } else if gpu.tuning.maps_all_buffers || !desc.uses.is_empty() {
            MemoryLocation::CpuToGpu
        } else {
            MemoryLocation::GpuOnly
        };
        let block = zeroed_block(gpu, desc.size, location)?;
        let (current, is_host_cached) = (block.place(0), block.is_host_cached());
        let pinned = persistent || current.host.is_none();
        let storage = Storage {
            current,
            mapping: None,
            pinned,
            adopted: false,
            location,
            blocks: vec![block],
            spares: VecDeque::new(),
        };
        Ok(Self {
            size: desc.size,
            persistent,
            is_host_cached,
            shared: AtomicBool::new(false),
            storage: Mutex::new(storage),
        })
    }

    /// Notes that one more queue uses it. Gives its place, and whether that queue is the first.
    pub fn adopt(&self) -> (Place, bool) {
        let mut storage = self.storage.lock();
        let first = !std::mem::replace(&mut storage.adopted, true);
        if !first {
            storage.pinned = true;
            self.shared.store(true, Ordering::Release);
        }
        (storage.current, first)
    }

    /// Its place from now on.
    pub fn pin(&self) -> Place {
        let mut storage = self.storage.lock();
        storage.pinned = true;
        storage.current
    }

    pub fn is_shared(&self) -> bool {
        self.shared.load(Ordering::Acquire)
    }
}

impl Storage {
    pub fn can_rename(&self) -> bool {
        !self.pinned && self.mapping.is_none()
    }

    pub fn current_block(&self) -> &Block {
        self.blocks.iter().find(|block| block.id == self.current.id).unwrap_or(&self.blocks[0])
    }

    pub fn has_spares(&self) -> bool {
        !self.spares.is_empty()
    }

    /// Moves to a version that was last used no later than `finished`; the one that is left was last used at `used`.
    pub fn rename(&mut self, gpu: &Arc<Gpu>, size: u64, used: u64, finished: u64) -> Result<()> {
        let next = match self.spares.pop_front_if(|spare| spare.1 <= finished) {
            Some((place, _)) => place,
            None => self.grow(gpu, size)?,
        };
        self.spares.push_back((std::mem::replace(&mut self.current, next), used));
        Ok(())
    }

    /// Doubles the versions, as far as one block goes, and gives one of the new ones.
    #[cold]
    fn grow(&mut self, gpu: &Arc<Gpu>, size: u64) -> Result<Place> {
        let stride = size.next_multiple_of(VERSION_ALIGNMENT);
        let count = (self.spares.len() as u64).min(LARGEST_SHARED_BLOCK / stride).max(1);
        let block = zeroed_block(gpu, stride * (count - 1) + size, self.location)?;
        for index in (1..count).rev() {
            self.spares.push_front((block.place(index * stride), 0));
        }
        let first = block.place(0);
        self.blocks.push(block);
        Ok(first)
    }

    /// Frees the earlier versions if none was used after `stamp`, and tells whether it did.
    pub fn trim(&mut self, stamp: u64) -> bool {
        let idle = self.spares.iter().rev().all(|spare| spare.1 <= stamp);
        if idle {
            self.spares = VecDeque::new();
            self.blocks.retain(|block| block.id == self.current.id);
        }
        idle
    }
}

/// A block without a map is left for the device to zero.
fn zeroed_block(gpu: &Arc<Gpu>, size: u64, location: MemoryLocation) -> Result<Block> {
    let block = Block::new(gpu, size, location)?;
    // SAFETY: the block is new.
    unsafe { block.place(0).bytes(block.size as usize) }.fill(0);
    Ok(block)
}
