//! Blocks, textures and images in the slots of the program in use.

use std::sync::atomic::Ordering;

use mgl_hal::*;

use super::{GlesQueue, differs};

pub(super) struct Shadow {
    uniform_blocks: [BufferRange; MAX_BLOCKS],
    storage_blocks: [BufferRange; MAX_BLOCKS],
    images: [Option<View>; MAX_BLOCKS],
    textures: [SampledView; MAX_TEXTURES],
    /// The sampler on each unit, and which of its host objects that is.
    samplers: [(Option<Sampler>, u8); MAX_TEXTURES],
    active_unit: usize,
    /// The device's `parameter_changes` when the textures were last known to be right.
    parameter_changes: u64,
}

impl Default for Shadow {
    fn default() -> Self {
        Self {
            uniform_blocks: [BufferRange::default(); MAX_BLOCKS],
            storage_blocks: [BufferRange::default(); MAX_BLOCKS],
            images: [None; MAX_BLOCKS],
            textures: [SampledView::default(); MAX_TEXTURES],
            samplers: [(None, 0); MAX_TEXTURES],
            active_unit: 0,
            parameter_changes: 0,
        }
    }
}

impl GlesQueue {
    pub(super) fn set_bindings(&mut self, state: &State) -> Result<()> {
        let [uniform_blocks, storage_blocks, textures, images] = self.program.1.slots.map(usize::from);
        if !self.features.contains(Features::TEXTURE_VIEWS) {
            self.notice_parameter_changes();
        }
        if self.stale.contains(Changed::UNIFORM_BLOCKS) {
            for (slot, range) in state.uniform_blocks[..uniform_blocks].iter().enumerate() {
                if self.bindings.uniform_blocks[slot] != *range {
                    self.bind_range(glow::UNIFORM_BUFFER, slot + 1, range)?;
                    self.bindings.uniform_blocks[slot] = *range;
                }
            }
        }
        if self.stale.contains(Changed::STORAGE_BLOCKS) {
            for (slot, range) in state.storage_blocks[..storage_blocks].iter().enumerate() {
                if self.bindings.storage_blocks[slot] != *range {
                    self.bind_range(glow::SHADER_STORAGE_BUFFER, slot, range)?;
                    self.bindings.storage_blocks[slot] = *range;
                }
            }
        }
        if self.stale.contains(Changed::IMAGES) {
            for (slot, &view) in state.images[..images].iter().enumerate() {
                if let Some(handle) = view.filter(|_| self.bindings.images[slot] != view) {
                    self.bind_image(slot as u32, handle)?;
                    self.bindings.images[slot] = view;
                }
            }
        }
        if self.stale.contains(Changed::TEXTURES) {
            for (slot, &sampled) in state.textures[..textures].iter().enumerate() {
                if self.bindings.textures[slot] != sampled {
                    self.set_texture(slot, sampled)?;
                }
            }
        }
        if images > 0 && !self.features.contains(Features::TEXTURE_VIEWS) {
            state.images[..images].iter().flatten().try_for_each(|&view| self.expose_image_level(view))?;
            // That may have borrowed the last unit in use.
            let unit = self.bindings.active_unit;
            if unit < textures && self.bindings.textures[unit].view.is_none() {
                self.restore_unit(unit, state.textures[unit])?;
            }
        }
        Ok(())
    }

    /// Another view of a texture has taken its parameters, so the views that are bound must set them again.
    fn notice_parameter_changes(&mut self) {
        if differs(&mut self.bindings.parameter_changes, self.shared.parameter_changes.load(Ordering::Relaxed)) {
            self.bindings.textures.fill(SampledView::default());
            self.stale |= Changed::TEXTURES;
        }
    }

    #[inline]
    fn set_texture(&mut self, unit: usize, sampled: SampledView) -> Result<()> {
        let Some(view) = sampled.view else { return Ok(()) };
        // First, so that whatever is made on the way borrows this unit and no other.
        if differs(&mut self.bindings.active_unit, unit) {
            self.gl.ActiveTexture(glow::TEXTURE0 + unit as u32);
        }
        let served = self.serve(view)?;
        if self.bindings.textures[unit].view != sampled.view {
            self.gl.BindTexture(served.target, served.name);
            if served.by_parameters {
                self.set_view_parameters(view)?;
            }
        }
        if self.bindings.samplers[unit] != (sampled.sampler, served.sampling.bits()) {
            let name = sampled.sampler.map_or(Ok(0), |sampler| self.sampler_name(sampler, served.sampling))?;
            self.gl.BindSampler(unit as u32, name);
            self.bindings.samplers[unit] = (sampled.sampler, served.sampling.bits());
        }
        self.bindings.textures[unit] = sampled;
        Ok(())
    }

    /// Binds a unit's texture again, and leaves its parameters as they are.
    fn restore_unit(&mut self, unit: usize, sampled: SampledView) -> Result<()> {
        if let Some(view) = sampled.view {
            let served = self.serve(view)?;
            self.gl.BindTexture(served.target, served.name);
            self.bindings.textures[unit] = sampled;
        }
        Ok(())
    }

    /// Binds a texture to the active unit, to work on it.
    pub(super) fn borrow_unit(&mut self, target: u32, name: u32) {
        self.gl.BindTexture(target, name);
        self.bindings.textures[self.bindings.active_unit].view = None;
        self.stale |= Changed::TEXTURES;
    }

    pub(super) fn bind_range(&mut self, target: u32, index: usize, range: &BufferRange) -> Result<()> {
        let name = self.buffer_name(range.buffer)?;
        self.gl.BindBufferRange(target, index as u32, name, range.offset as isize, range.size as isize);
        Ok(())
    }

    /// Has the next draw bind everything again, which GLES demands before it shows another context's changes.
    pub(super) fn rebind(&mut self) {
        self.bindings =
            Shadow { samplers: self.bindings.samplers, active_unit: self.bindings.active_unit, ..Shadow::default() };
        self.vertices.forget_buffers();
        self.framebuffers.forget_bindings();
        self.stale |= Changed::all() - Changed::CONSTANTS;
    }
}
