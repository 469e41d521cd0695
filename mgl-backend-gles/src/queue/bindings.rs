//! Constants, blocks, textures and images in the slots of the program in use.

use mgl_hal::*;

use super::samplers::Sampling;
use super::{GlesQueue, differs};
use crate::gl::Gl;

pub(super) struct Shadow {
    uniform_blocks: [BufferRange; MAX_BLOCKS],
    storage_blocks: [BufferRange; MAX_BLOCKS],
    images: [Option<View>; MAX_BLOCKS],
    units: [Unit; MAX_TEXTURES],
    active_unit: usize,
}

#[derive(Clone, Copy, Default)]
struct Unit {
    /// Its view is `None` where it must be bound again.
    sampled: SampledView,
    /// Which of the sampler's host objects is bound.
    sampling: Sampling,
    /// The texture whose own host object was bound last, unless that was a host view.
    texture: Option<Texture>,
}

impl Default for Shadow {
    fn default() -> Self {
        Self {
            uniform_blocks: [BufferRange::default(); MAX_BLOCKS],
            storage_blocks: [BufferRange::default(); MAX_BLOCKS],
            images: [None; MAX_BLOCKS],
            units: [Unit::default(); MAX_TEXTURES],
            active_unit: 0,
        }
    }
}

impl Shadow {
    pub(super) fn forget(&mut self, gl: &Gl) {
        let uniform = (1..).zip(&mut self.uniform_blocks).map(|slot| (glow::UNIFORM_BUFFER, slot));
        let storage = (0..).zip(&mut self.storage_blocks).map(|slot| (glow::SHADER_STORAGE_BUFFER, slot));
        for (target, (index, range)) in uniform.chain(storage) {
            if range.buffer.take().is_some() {
                gl.BindBufferRange(target, index, 0, 0, 0);
            }
        }
        self.images.fill(None);
        self.units.iter_mut().for_each(|unit| (unit.sampled.view, unit.texture) = (None, None));
    }

    /// A texture's parameters have changed, so its views must set them again.
    pub(super) fn forget_views_of(&mut self, texture: Texture) {
        self.units.iter_mut().filter(|unit| unit.texture == Some(texture)).for_each(|unit| unit.sampled.view = None);
    }
}

impl GlesQueue {
    fn slots(&self, kind: BindingKind) -> usize {
        self.program.1.slots[kind as usize].into()
    }

    #[inline(always)]
    pub(super) fn set_constants(&mut self, words: &[u32]) -> Result<()> {
        let Some(words) = words.get(..self.program.1.constant_words as usize) else {
            return Err(Error::refused("the constants do not fit the program"));
        };
        if words.is_empty() {
            return Ok(());
        }
        if self.features.contains(Features::CONSTANTS_BLOCK) {
            let (name, offset) = self.stream(bytemuck::cast_slice(words), self.program.1.constants_stride as usize)?;
            self.gl.BindBufferRange(glow::UNIFORM_BUFFER, 0, name, offset, size_of_val(words) as isize);
        } else {
            // SAFETY: there are four words for each vector.
            unsafe { self.gl.Uniform4uiv(self.program.1.constants_location, words.len() as u32 / 4, words.as_ptr()) };
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn set_bindings(&mut self, state: &State) -> Result<()> {
        if self.stale.intersects(Changed::UNIFORM_BLOCKS | Changed::STORAGE_BLOCKS) {
            self.set_blocks(state)?;
        }
        if self.slots(BindingKind::Image) > 0 {
            self.set_images_and_textures(state)
        } else if self.stale.contains(Changed::TEXTURES) {
            self.set_textures(state)
        } else {
            Ok(())
        }
    }

    #[inline(never)]
    fn set_blocks(&mut self, state: &State) -> Result<()> {
        for (slot, range) in state.uniform_blocks[..self.slots(BindingKind::UniformBlock)].iter().enumerate() {
            if self.bindings.uniform_blocks[slot] != *range {
                self.bind_range(glow::UNIFORM_BUFFER, slot + 1, range)?;
                self.bindings.uniform_blocks[slot] = *range;
            }
        }
        for (slot, range) in state.storage_blocks[..self.slots(BindingKind::StorageBlock)].iter().enumerate() {
            if self.bindings.storage_blocks[slot] != *range {
                self.bind_range(glow::SHADER_STORAGE_BUFFER, slot, range)?;
                self.bindings.storage_blocks[slot] = *range;
                // That binds the general target too, which may be the one for transfers.
                self.transfer.forget_binding();
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn set_images_and_textures(&mut self, state: &State) -> Result<()> {
        let images = &state.images[..self.slots(BindingKind::Image)];
        for (slot, &view) in images.iter().enumerate() {
            if let Some(handle) = view.filter(|_| self.bindings.images[slot] != view) {
                self.bind_image(slot as u32, handle)?;
                self.bindings.images[slot] = view;
            }
        }
        self.set_textures(state)?;
        if !self.features.contains(Features::TEXTURE_VIEWS) {
            let (unit, before) = (self.bindings.active_unit, self.bindings.units[self.bindings.active_unit].texture);
            images.iter().flatten().try_for_each(|&view| self.expose_image_level(view))?;
            // That may have borrowed a unit in use. Its texture comes back with its parameters as they now are.
            let is_taken = unit < self.slots(BindingKind::Texture) && self.bindings.units[unit].texture != before;
            if let Some(view) = state.textures[unit].view.filter(|_| is_taken) {
                let served = self.serve(view)?;
                self.borrow_unit(served.target, served.name, served.texture);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn set_textures(&mut self, state: &State) -> Result<()> {
        for unit in 0..self.slots(BindingKind::Texture).min(MAX_TEXTURES) {
            if self.bindings.units[unit].sampled != state.textures[unit] {
                self.set_texture(unit, state.textures[unit])?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn set_texture(&mut self, unit: usize, sampled: SampledView) -> Result<()> {
        let Some(view) = sampled.view else { return Ok(()) };
        // First, so that whatever is made on the way borrows this unit and no other.
        if differs(&mut self.bindings.active_unit, unit) {
            self.gl.ActiveTexture(glow::TEXTURE0 + unit as u32);
        }
        let served = self.serve(view)?;
        let old = self.bindings.units[unit];
        if old.sampled.sampler != sampled.sampler || old.sampling != served.sampling {
            self.bind_sampler(unit as u32, sampled.sampler, served.sampling)?;
        }
        if old.sampled.view != sampled.view {
            self.gl.BindTexture(served.target, served.name);
            if served.by_parameters {
                self.set_view_parameters(view);
            }
        }
        self.bindings.units[unit] = Unit { sampled, sampling: served.sampling, texture: served.texture };
        Ok(())
    }

    /// Binds a host texture to the active unit, to work on it. `texture` is the one whose own object that is.
    #[inline]
    pub(super) fn borrow_unit(&mut self, target: u32, name: u32, texture: Option<Texture>) {
        let unit = &mut self.bindings.units[self.bindings.active_unit];
        if differs(&mut unit.texture, texture) || texture.is_none() {
            unit.sampled.view = None;
            self.stale |= Changed::TEXTURES;
            self.gl.BindTexture(target, name);
        }
    }

    #[inline]
    pub(super) fn bind_range(&mut self, target: u32, index: usize, range: &BufferRange) -> Result<()> {
        let name = self.buffer_name(range.buffer)?;
        self.gl.BindBufferRange(target, index as u32, name, range.offset as isize, range.size as isize);
        Ok(())
    }
}
