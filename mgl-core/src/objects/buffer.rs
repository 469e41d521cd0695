//! Buffer objects.
//!
//! Contexts on several threads share a buffer. What draws need of it (the device's buffer, the size, and whether a
//! map forbids its use) is kept in atomics, so that they take no lock. Everything else is behind one.

use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use mgl_hal as hal;
use mgl_state::require;
use parking_lot::{Mutex, MutexGuard};

use super::Label;
use crate::context::Device;
use crate::emulate::Conversions;
use crate::{BufferUsage, MapFlags, Mapping, Result, StorageFlags};

/// The size of the device's buffer. A uniform block's size rounds up to 16 bytes, and its buffer often does not.
pub(crate) fn padded(size: usize) -> usize {
    size.next_multiple_of(16)
}

/// A device's buffer, which is destroyed when this is dropped.
pub(crate) struct BufferStorage {
    device: Arc<Device>,
    pub handle: hal::Buffer,
    pub size: usize,
    pub uses: hal::BufferUses,
}

impl BufferStorage {
    pub fn new(device: &Arc<Device>, size: usize, uses: hal::BufferUses) -> Result<Self> {
        // Draws count indices in 32 bits.
        let limit = device.capabilities.limits.buffer_size.min(u32::MAX.into());
        require!(size as u64 <= limit, OutOfMemory, "a buffer of {size} bytes is above the device's limit of {limit}");
        // The last attribute of three narrow components may be fetched with a fourth.
        let shorts = hal::VertexFormat {
            ty: hal::VertexType::I16,
            components: 3,
            conversion: hal::VertexConversion::Normalized,
            bgra: false,
        };
        let slack = if device.capabilities.fetches(shorts) { 0 } else { 2 };
        let desc = hal::BufferDesc { size: (padded((size + slack).max(1)) as u64).min(limit), uses };
        let handle = device.check(device.hal.create_buffer(&desc))?;
        Ok(Self { device: device.clone(), handle, size, uses })
    }
}

impl Drop for BufferStorage {
    fn drop(&mut self) {
        self.device.hal.destroy_buffer(self.handle);
    }
}

/// A buffer's map.
pub(crate) struct BufferMap {
    pub range: Range<usize>,
    pub flags: MapFlags,
    pub mapping: Mapping,
}

/// What draws do not need of a buffer.
pub(crate) struct BufferData {
    /// At least `size` bytes; `None` while that is 0. Views of the buffer hold it too.
    pub storage: Option<Arc<BufferStorage>>,
    pub size: usize,
    /// Storage of other sizes that a streamed buffer has had, and is likely to need again.
    pub spare: Vec<Arc<BufferStorage>>,
    pub usage: BufferUsage,
    pub flags: StorageFlags,
    pub immutable: bool,
    pub map: Option<BufferMap>,
}

pub(crate) struct BufferObject {
    pub name: NonZeroU32,
    pub label: Label,
    pub conversions: Conversions,
    /// The bits of the device's buffer.
    handle: AtomicU64,
    size: AtomicUsize,
    /// The size, or 0 while a map forbids drawing.
    drawable_size: AtomicUsize,
    blocked_by_map: AtomicBool,
    data: Mutex<BufferData>,
}

impl BufferObject {
    pub fn new(name: NonZeroU32) -> Self {
        let data = BufferData {
            storage: None,
            size: 0,
            spare: Vec::new(),
            usage: BufferUsage::StaticDraw,
            flags: StorageFlags::empty(),
            immutable: false,
            map: None,
        };
        Self {
            name,
            label: Label::default(),
            conversions: Conversions::default(),
            handle: AtomicU64::new(0),
            size: AtomicUsize::new(0),
            drawable_size: AtomicUsize::new(0),
            blocked_by_map: AtomicBool::new(false),
            data: Mutex::new(data),
        }
    }

    pub fn data(&self) -> MutexGuard<'_, BufferData> {
        self.data.lock()
    }

    /// Makes a change to the storage or the map visible to draws.
    pub fn publish(&self, data: &BufferData) {
        if let Some(storage) = &data.storage {
            self.handle.store(storage.handle.to_bits(), Relaxed);
        }
        self.size.store(data.size, Relaxed);
        let blocks = data.map.as_ref().is_some_and(|map| !map.flags.contains(MapFlags::PERSISTENT));
        self.blocked_by_map.store(blocks, Relaxed);
        self.drawable_size.store(if blocks { 0 } else { data.size }, Relaxed);
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.size.load(Relaxed)
    }

    /// The device's buffer; `None` while the size is 0.
    #[inline]
    pub fn handle(&self) -> Option<hal::Buffer> {
        self.for_draws().0.filter(|_| self.size() > 0)
    }

    /// The device's buffer, and how many of its bytes draws may read. With none, the buffer means nothing.
    #[inline(always)]
    pub fn for_draws(&self) -> (Option<hal::Buffer>, usize) {
        (hal::Buffer::from_bits(self.handle.load(Relaxed)), self.drawable_size.load(Relaxed))
    }

    #[inline]
    pub fn is_blocked_by_map(&self) -> bool {
        self.blocked_by_map.load(Relaxed)
    }

    /// Fails if the buffer has a map that is not persistent.
    #[inline]
    pub fn require_unmapped(&self) -> Result<()> {
        require!(!self.is_blocked_by_map(), InvalidOperation, "buffer {} is mapped", self.name);
        Ok(())
    }

    /// The bytes at an offset, if the buffer has them.
    #[inline]
    pub fn contains(&self, offset: usize, size: usize) -> bool {
        offset.checked_add(size).is_some_and(|end| end <= self.size())
    }

    /// The bytes at an offset; `GL_INVALID_VALUE` if the buffer does not have them.
    pub fn range(&self, offset: usize, size: usize) -> Result<Range<usize>> {
        require!(
            self.contains(offset, size),
            InvalidValue,
            "{size} bytes at offset {offset} lie outside buffer {}, which has {}",
            self.name,
            self.size()
        );
        Ok(offset..offset + size)
    }

    /// The place of a byte, for the seam.
    #[inline]
    pub fn at(&self, offset: usize) -> hal::BufferOffset {
        hal::BufferOffset { buffer: self.handle(), offset: offset as u64 }
    }

    /// Some bytes, for the seam.
    #[inline]
    pub fn slice(&self, range: &Range<usize>) -> hal::BufferRange {
        hal::BufferRange { buffer: self.handle(), offset: range.start as u64, size: range.len() as u64 }
    }
}

/// A buffer at an indexed binding point.
#[derive(Clone, Default)]
pub(crate) struct IndexedBinding {
    pub buffer: Option<Arc<BufferObject>>,
    pub offset: usize,
    /// 0 for the whole buffer, however it grows.
    pub size: usize,
}

impl IndexedBinding {
    /// Binds an offset and a size of a buffer, and tells whether others were bound.
    #[inline(always)]
    pub fn set(&mut self, buffer: Option<&Arc<BufferObject>>, range: (usize, usize)) -> bool {
        let moves = (self.offset, self.size) != range;
        (self.offset, self.size) = range;
        crate::commands::rebind(&mut self.buffer, buffer) | moves
    }

    /// What of the bound range lies inside the buffer now.
    #[inline]
    pub fn range(&self) -> hal::BufferRange {
        let Some(buffer) = &self.buffer else { return hal::BufferRange::default() };
        let available = buffer.size().saturating_sub(self.offset);
        let size = if self.size == 0 { available } else { self.size.min(available) };
        hal::BufferRange { buffer: buffer.handle(), offset: self.offset as u64, size: size as u64 }
    }
}

/// The GL name of a bound buffer, or 0.
pub(crate) fn name_of(buffer: &Option<Arc<BufferObject>>) -> u32 {
    buffer.as_ref().map_or(0, |buffer| buffer.name.get())
}

/// Whether a binding holds this buffer.
#[inline]
pub(crate) fn holds(binding: &Option<Arc<BufferObject>>, buffer: &Arc<BufferObject>) -> bool {
    binding.as_ref().is_some_and(|bound| Arc::ptr_eq(bound, buffer))
}
