//! Mapped memory that cannot be misused.

use std::ptr::NonNull;
use std::sync::Arc;

use mgl_state::{gl_error, require};
use parking_lot::Mutex;

use crate::objects::buffer::BufferStorage;
use crate::{MapFlags, Result};

/// A mapped range of a buffer. Its clones are the same map, and may be used on other threads.
///
/// It copies in and out, because the device may write the memory at any time. Once the buffer is unmapped, replaced
/// or deleted, every access is an error.
///
/// ```
/// use mgl_core::prelude::*;
///
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let mut gl = Context::builder().build()?;
/// let buffer = gl.create_buffer();
/// gl.buffer_storage_size(buffer, 16, StorageFlags::MAP_WRITE)?;
/// let map = gl.map_buffer_range(buffer, 0, 16, MapFlags::WRITE)?;
/// map.write(4, &[1, 2, 3])?;
/// gl.unmap_buffer(buffer)?;
/// assert!(map.write(4, &[0]).is_err());
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Mapping(Arc<Map>);

struct Map {
    /// `None` once the map has ended. The lock is held during each copy.
    memory: Mutex<Option<Memory>>,
    len: usize,
    flags: MapFlags,
}

struct Memory {
    start: NonNull<u8>,
    _storage: Arc<BufferStorage>,
}

// SAFETY: a device's mapped memory belongs to no thread.
unsafe impl Send for Memory {}

impl Mapping {
    /// Maps some bytes of a buffer's storage.
    pub(crate) fn new(
        queue: &mut dyn mgl_hal::Queue,
        storage: &Arc<BufferStorage>,
        range: std::ops::Range<usize>,
        flags: MapFlags,
        device_flags: mgl_hal::MapFlags,
    ) -> mgl_hal::Result<Self> {
        let range = range.start..range.end.min(storage.size);
        let mapped =
            mgl_hal::BufferRange { buffer: Some(storage.handle), offset: range.start as u64, size: range.len() as u64 };
        let memory = Memory { start: queue.map_buffer(&mapped, device_flags)?, _storage: storage.clone() };
        Ok(Self(Arc::new(Map { memory: Mutex::new(Some(memory)), len: range.len(), flags })))
    }

    /// Ends all access. This comes before the device's map ends.
    pub(crate) fn revoke(&self) {
        *self.0.memory.lock() = None;
    }

    /// How many bytes are mapped.
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether no bytes are mapped.
    pub fn is_empty(&self) -> bool {
        self.0.len == 0
    }

    /// The address of the first byte, which is good until the map ends; null after that.
    pub fn as_ptr(&self) -> *mut u8 {
        self.0.memory.lock().as_ref().map_or(std::ptr::null_mut(), |memory| memory.start.as_ptr())
    }

    /// Copies bytes in, at an offset from the start of the map.
    ///
    /// # Errors
    /// If the bytes lie outside the map, it was not made for writing, or it has ended.
    pub fn write(&self, offset: usize, data: &[u8]) -> Result<()> {
        self.access(MapFlags::WRITE, offset, data.len(), |start| {
            // SAFETY: `access` gives the address of that many mapped bytes, which no slice can refer to.
            unsafe { start.copy_from_nonoverlapping(data.as_ptr(), data.len()) }
        })
    }

    /// Copies bytes out, from an offset from the start of the map.
    ///
    /// # Errors
    /// If the bytes lie outside the map, it was not made for reading, or it has ended.
    pub fn read(&self, offset: usize, data: &mut [u8]) -> Result<()> {
        self.access(MapFlags::READ, offset, data.len(), |start| {
            // SAFETY: as in `write`.
            unsafe { start.copy_to_nonoverlapping(data.as_mut_ptr(), data.len()) }
        })
    }

    fn access(&self, needs: MapFlags, offset: usize, len: usize, copy: impl FnOnce(*mut u8)) -> Result<()> {
        require!(self.0.flags.contains(needs), InvalidOperation, "the buffer was not mapped with {needs:?}");
        let inside = offset.checked_add(len).is_some_and(|end| end <= self.0.len);
        require!(inside, InvalidValue, "{len} bytes at offset {offset} lie outside a map of {}", self.0.len);
        let memory = self.0.memory.lock();
        let memory = memory.as_ref().ok_or_else(|| gl_error!(InvalidOperation, "the buffer is no longer mapped"))?;
        copy(memory.start.as_ptr().wrapping_add(offset));
        Ok(())
    }
}

impl std::fmt::Debug for Mapping {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Mapping").field("len", &self.0.len).field("flags", &self.0.flags).finish_non_exhaustive()
    }
}
