//! Filling a program's slots from GL's binding points and image units.

use std::sync::Arc;

use mgl_hal::{self as hal, Changed};
use mgl_transpile::{BlockSlot, BlockSource, DeviceProgram, Slot};

use super::index_bit;
use crate::commands::replace;
use crate::context::Dirty;
use crate::objects::buffer::{BufferStorage, IndexedBinding, padded};
use crate::program::ActiveStages;
use crate::{Context, IndexedTarget, Result};

/// A slot of a uniform block, and the binding point that it was last filled from.
struct UniformSlot {
    index: usize,
    binding: u32,
    size: u64,
}

#[derive(Default)]
pub(super) struct UniformBlocks {
    slots: Vec<UniformSlot>,
    /// The [`index_bit`] of each binding point that has another range by now.
    stale_bindings: u64,
    /// What a block that is longer than its buffer is padded with.
    zeros: Vec<u8>,
}

impl Context {
    /// Notes that another range is at a binding point of uniform blocks.
    #[inline(always)]
    pub(crate) fn block_binding_changed(&mut self, binding: u32) {
        self.draw.blocks.stale_bindings |= index_bit(binding);
        self.dirty |= Dirty::BLOCK_BINDINGS;
    }

    /// Takes up the changed binding points, if each that a block reads has the whole of it.
    #[inline(always)]
    pub(super) fn follow_block_bindings(&mut self) -> bool {
        let (blocks, bindings) = (&mut self.draw.blocks, &self.buffers.indexed[IndexedTarget::Uniform.index()]);
        for slot in blocks.slots.iter().filter(|slot| index_bit(slot.binding) & blocks.stale_bindings != 0) {
            let range =
                bindings.get(slot.binding as usize).map(IndexedBinding::range).filter(|range| range.size >= slot.size);
            let (Some(range), Some(place)) = (range, self.draw.hal.uniform_blocks.get_mut(slot.index)) else {
                return false;
            };
            if replace(place, hal::BufferRange { size: slot.size, ..range }) {
                self.draw.changed |= Changed::UNIFORM_BLOCKS;
            }
        }
        blocks.stale_bindings = 0;
        true
    }

    /// Fills the slots of the dirty groups, and tells whether they call for another variant.
    #[inline(never)]
    pub(super) fn refresh_slots(&mut self, dirty: Dirty) -> Result<bool> {
        // Resolving needs the whole context, and never looks at the stages.
        let Some(stages) = self.draw.stages.take() else { return Ok(false) };
        let code = stages.variants().slots().map_err(|error| self.programs.blame(error));
        let result = code.and_then(|code| self.fill_slots(&stages, code, dirty));
        self.draw.stages = Some(stages);
        result
    }

    #[inline]
    fn fill_slots(&mut self, stages: &ActiveStages, code: &DeviceProgram, dirty: Dirty) -> Result<bool> {
        let mut keys_changed = false;
        if dirty.contains(Dirty::TEXTURES) {
            keys_changed |= self.fill_textures(stages, code)?;
        }
        if dirty.contains(Dirty::IMAGES) && !(code.images.is_empty() && self.draw.images.is_empty()) {
            keys_changed |= self.fill_images(stages, code)?;
        }
        if dirty.contains(Dirty::UNIFORM_BLOCKS) {
            self.draw.blocks.slots.clear();
            self.draw.blocks.stale_bindings = 0;
            for (index, slot) in code.uniform_blocks.iter().enumerate().take(hal::MAX_BLOCKS) {
                let range = self.block_range(stages, slot, index)?;
                if replace(&mut self.draw.hal.uniform_blocks[index], range) {
                    self.draw.changed |= Changed::UNIFORM_BLOCKS;
                }
            }
        }
        if dirty.contains(Dirty::STORAGE_BLOCKS) {
            for (index, slot) in code.storage_blocks.iter().enumerate().take(hal::MAX_BLOCKS) {
                self.draw.hal.storage_blocks[index] = self.block_range(stages, slot, index)?;
                self.draw.changed |= Changed::STORAGE_BLOCKS;
            }
        }
        Ok(keys_changed)
    }

    fn fill_images(&mut self, stages: &ActiveStages, code: &DeviceProgram) -> Result<bool> {
        self.draw.images.clear();
        for (index, slot) in code.images.iter().enumerate().take(hal::MAX_BLOCKS) {
            let image = self.resolve_image(stages.of(slot.program).values.unit(slot.resource.unit), &slot.resource)?;
            self.draw.hal.images[index] = Some(image.view);
            self.draw.images.push(image);
        }
        self.draw.changed |= Changed::IMAGES;
        Ok(code.images.iter().any(|slot| slot.resource.needs_format))
    }

    #[inline]
    fn block_range(&mut self, stages: &ActiveStages, slot: &Slot<BlockSlot>, index: usize) -> Result<hal::BufferRange> {
        let values = &stages.of(slot.program).values;
        let limits = &self.device.capabilities.limits;
        let (target, binding, most) = match slot.resource.source {
            BlockSource::Uniform(block) => {
                (IndexedTarget::Uniform, values.uniform_block_binding(block), slot.resource.size)
            }
            BlockSource::Storage(block) => {
                (IndexedTarget::ShaderStorage, values.storage_block_binding(block), limits.storage_block_size)
            }
            BlockSource::SampleCounter => {
                return self.short_block_range(IndexedTarget::ShaderStorage, Default::default(), 4, 0);
            }
            BlockSource::AtomicCounters(buffer) => {
                let binding =
                    values.reflection().atomic_counter_buffers.get(buffer as usize).map_or(0, |buffer| buffer.binding);
                (IndexedTarget::AtomicCounter, binding, limits.storage_block_size)
            }
        };
        if target == IndexedTarget::Uniform {
            self.draw.blocks.slots.push(UniformSlot { index, binding, size: slot.resource.size.max(4).into() });
        }
        let binding = self.buffers.indexed[target.index()].get(binding as usize);
        let mut range = binding.map(IndexedBinding::range).unwrap_or_default();
        let mut needed = u64::from(slot.resource.size.max(4));
        if target == IndexedTarget::AtomicCounter {
            let lead =
                if range.size == 0 { 0 } else { range.offset % u64::from(limits.storage_block_alignment.max(4)) };
            (range.offset, range.size, needed) = (range.offset - lead, range.size + lead, needed + lead);
            self.draw.counter_offsets[index] = (lead / 4) as u8;
        }
        if range.size >= needed {
            return Ok(hal::BufferRange { size: range.size.min(needed.max(most.into())), ..range });
        }
        let buffer_size = binding.and_then(|binding| binding.buffer.as_ref()).map_or(0, |buffer| padded(buffer.size()));
        self.short_block_range(target, range, needed, buffer_size as u64)
    }

    /// A range for a block that is longer than what is bound. No access leaves the buffer.
    #[cold]
    fn short_block_range(
        &mut self,
        target: IndexedTarget,
        bound: hal::BufferRange,
        needed: u64,
        buffer_size: u64,
    ) -> Result<hal::BufferRange> {
        if target != IndexedTarget::Uniform && bound.size > 0 {
            // The block's size counts one element of an unsized array, which may rightly have none.
            return Ok(bound);
        }
        if bound.size > 0 && bound.offset + needed <= buffer_size {
            return Ok(hal::BufferRange { size: needed, ..bound });
        }
        if bound.size == 0 {
            let buffer = Some(self.placeholder_buffer(needed as usize, target != IndexedTarget::Uniform)?);
            return Ok(hal::BufferRange { buffer, offset: 0, size: needed });
        }
        // The buffer may change without a dirty bit, so each draw copies it again.
        self.dirty |= Dirty::UNIFORM_BLOCKS;
        let alignment = self.device.capabilities.limits.uniform_block_alignment as usize;
        let mut zeros = std::mem::take(&mut self.draw.blocks.zeros);
        zeros.resize(needed as usize, 0);
        let copy = self.stream_bytes(&zeros, alignment, 0)?;
        self.draw.blocks.zeros = zeros;
        self.device.check(self.queue.copy_buffer(&bound, &copy))?;
        Ok(hal::BufferRange { buffer: copy.buffer, offset: copy.offset, size: needed })
    }

    /// A buffer of at least this size for a binding that has none: zeros, unless shaders may write to it.
    pub(crate) fn placeholder_buffer(&mut self, size: usize, written: bool) -> Result<hal::Buffer> {
        let place = if written { &mut self.draw.sink } else { &mut self.draw.zeros };
        if let Some(storage) = place.as_ref().filter(|storage| storage.size >= size) {
            return Ok(storage.handle);
        }
        let storage =
            BufferStorage::new(&self.device, size.max(1 << 16).next_power_of_two(), hal::BufferUses::empty())?;
        let handle = storage.handle;
        // Slots of this very draw may hold the smaller one.
        self.draw.stream.keep_until_recycled(place.replace(storage).map(Arc::new));
        Ok(handle)
    }
}
