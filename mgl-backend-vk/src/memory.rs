//! Device memory, and Vulkan buffers with their memory bound.

use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationSizes, MemoryLocation};
use mgl_hal::{Error, ErrorKind, Features, Result};

use crate::adapter::Physical;
use crate::exit;
use crate::gpu::{Gpu, Owned};
use crate::instance::Instance;

/// Blocks start small, so that a small program stays small, and grow to keep a large one's allocations few.
const BLOCK_SIZES: [u64; 2] = [4 << 20, 64 << 20];
/// What the seam promises of a map's address.
pub const MAP_ALIGNMENT: u64 = 64;

pub fn allocator(instance: &Instance, physical: &Physical, device: &ash::Device) -> Result<Allocator> {
    let [first, most] = BLOCK_SIZES;
    let desc = AllocatorCreateDesc {
        instance: instance.raw.clone(),
        device: device.clone(),
        physical_device: physical.raw,
        debug_settings: Default::default(),
        buffer_device_address: false,
        allocation_sizes: AllocationSizes::new(first, first)
            .with_max_device_memblock_size(most)
            .with_max_host_memblock_size(most),
    };
    Allocator::new(&desc).map_err(|error| Error::refused(format!("the Vulkan allocator did not start: {error}")))
}

pub struct Memory {
    allocation: Allocation,
    gpu: Arc<Gpu>,
}

impl Memory {
    fn new(
        gpu: &Arc<Gpu>,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Self> {
        gpu.allocating("allocating memory", |_| Ok(()))?;
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let desc = AllocationCreateDesc { name: "", requirements, location, linear, allocation_scheme };
        let allocation = match requirements.size <= gpu.physical.allocation.max_memory_allocation_size {
            true => gpu.allocator.lock().allocate(&desc),
            false => Err(gpu_allocator::AllocationError::OutOfMemory),
        };
        let refusal = |error| format!("Vulkan could not allocate {} bytes: {error}", requirements.size);
        let allocation = allocation.map_err(|error| Error::new(ErrorKind::OutOfMemory, refusal(error)))?;
        Ok(Self { allocation, gpu: gpu.clone() })
    }

    /// Memory for a new image, bound to it.
    pub fn for_image(gpu: &Arc<Gpu>, image: &Owned<vk::Image>) -> Result<Self> {
        // SAFETY: the image is the device's.
        let requirements = unsafe { gpu.raw.get_image_memory_requirements(image.raw) };
        let memory = Self::new(gpu, requirements, MemoryLocation::GpuOnly, false)?;
        // SAFETY: the allocation meets the image's requirements.
        gpu.allocating("binding a texture's memory", |device| unsafe {
            device.bind_image_memory(image.raw, memory.allocation.memory(), memory.allocation.offset())
        })?;
        Ok(memory)
    }

    /// # Safety
    /// The buffer is new, and the allocation meets its requirements.
    unsafe fn bind(&self, buffer: &Owned<vk::Buffer>) -> Result<()> {
        // SAFETY: by the caller's promise.
        self.gpu.allocating("binding a buffer's memory", |device| unsafe {
            device.bind_buffer_memory(buffer.raw, self.allocation.memory(), self.allocation.offset())
        })
    }

    pub fn size(&self) -> u64 {
        self.allocation.size()
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if exit::has_begun() {
            return;
        }
        if let Err(error) = self.gpu.allocator.lock().free(std::mem::take(&mut self.allocation)) {
            log::error!("Vulkan memory was not freed: {error}");
        }
    }
}

/// A Vulkan buffer that can be used for anything. Its map, if it has one, is coherent.
pub struct Block {
    pub buffer: Owned<vk::Buffer>,
    /// Unlike the handle, it is never reused, so caches may key on it.
    pub id: u64,
    pub size: u64,
    memory: Memory,
    mapped: bool,
}

impl Block {
    pub fn new(gpu: &Arc<Gpu>, size: u64, location: MemoryLocation) -> Result<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        // Fills work in whole words.
        let size = size.next_multiple_of(4);
        let buffer = unbound_buffer(gpu, size, every_usage(gpu))?;
        // SAFETY: the buffer is the device's.
        let mut requirements = unsafe { gpu.raw.get_buffer_memory_requirements(buffer.raw) };
        requirements.alignment = requirements.alignment.max(MAP_ALIGNMENT);
        let memory = Memory::new(gpu, requirements, location, true)?;
        // SAFETY: the allocation meets the buffer's requirements.
        unsafe { memory.bind(&buffer) }?;
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        Ok(Self { buffer, id, size, memory, mapped: location != MemoryLocation::GpuOnly })
    }

    /// A second buffer on the same memory, for views in formats that cannot be stored: a view's format must allow
    /// each texel usage of its buffer.
    pub fn sampled_alias(&self) -> Result<Owned<vk::Buffer>> {
        let alias = unbound_buffer(&self.memory.gpu, self.size, vk::BufferUsageFlags::UNIFORM_TEXEL_BUFFER)?;
        // SAFETY: a buffer of one size with fewer usages never has stricter requirements.
        unsafe { self.memory.bind(&alias) }.map(|()| alias)
    }

    /// Everything from `offset` on.
    #[inline]
    pub fn place(&self, offset: u64) -> Place {
        let host = self.memory.allocation.mapped_ptr().filter(|_| self.mapped).map(|map| Host(map.cast()));
        Place { buffer: self.buffer.raw, id: self.id, offset: 0, host }.at(offset)
    }

    pub fn is_host_cached(&self) -> bool {
        self.mapped && self.memory.allocation.memory_properties().contains(vk::MemoryPropertyFlags::HOST_CACHED)
    }
}

fn unbound_buffer(gpu: &Arc<Gpu>, size: u64, usage: vk::BufferUsageFlags) -> Result<Owned<vk::Buffer>> {
    let info = vk::BufferCreateInfo::default().size(size).usage(usage);
    // SAFETY: the usage holds only what is enabled.
    gpu.own("making a buffer", |device| unsafe { device.create_buffer(&info, None) })
}

fn every_usage(gpu: &Gpu) -> vk::BufferUsageFlags {
    use vk::BufferUsageFlags as Usage;
    let mut usage = Usage::TRANSFER_SRC
        | Usage::TRANSFER_DST
        | Usage::UNIFORM_TEXEL_BUFFER
        | Usage::STORAGE_TEXEL_BUFFER
        | Usage::UNIFORM_BUFFER
        | Usage::STORAGE_BUFFER
        | Usage::INDEX_BUFFER
        | Usage::VERTEX_BUFFER
        | Usage::INDIRECT_BUFFER;
    if gpu.has(Features::FEEDBACK) {
        usage |= Usage::TRANSFORM_FEEDBACK_BUFFER_EXT | Usage::TRANSFORM_FEEDBACK_COUNTER_BUFFER_EXT;
    }
    if gpu.has(Features::CONDITIONAL_RENDERING) {
        usage |= Usage::CONDITIONAL_RENDERING_EXT;
    }
    usage
}

/// An address in a [`Block`]'s map.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Host(pub NonNull<u8>);

// SAFETY: a map belongs to no thread.
unsafe impl Send for Host {}

impl Host {
    /// # Safety
    /// The block is alive and holds the bytes, and nothing writes to them while the slice lives.
    #[inline]
    pub unsafe fn bytes<'a>(self, size: usize) -> &'a [u8] {
        // SAFETY: by the caller's promise.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr(), size) }
    }
}

/// A position in a [`Block`], which someone else keeps alive.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Place {
    pub buffer: vk::Buffer,
    /// The block's.
    pub id: u64,
    pub offset: u64,
    /// The same position in the block's map.
    pub host: Option<Host>,
}

impl Place {
    /// The position `offset` bytes further on.
    #[inline]
    pub fn at(self, offset: u64) -> Self {
        let host = self.host.and_then(|host| NonNull::new(host.0.as_ptr().wrapping_add(offset as usize))).map(Host);
        Self { offset: self.offset + offset, host, ..self }
    }

    /// The mapped bytes here; empty if the block has no map.
    ///
    /// # Safety
    /// The block is alive and holds them, and the device does not use them while the slice lives.
    #[inline]
    pub unsafe fn bytes<'a>(self, size: usize) -> &'a mut [u8] {
        // SAFETY: by the caller's promise.
        self.host.map_or(&mut [], |host| unsafe { std::slice::from_raw_parts_mut(host.0.as_ptr(), size) })
    }
}
