//! The checks on what is made.

use std::sync::Arc;

use super::queue::CheckedQueue;
use super::{Checker, aligned, at_most, essl, refuse};
use crate::Features as F;
use crate::*;

pub(super) struct CheckedDevice(pub(super) Arc<Checker>);

impl DeviceLayer for CheckedDevice {
    fn create_queue(&self, inner: &dyn Device) -> Result<Box<dyn Queue>> {
        Ok(CheckedQueue::new(self.0.clone()).wrap(inner.create_queue()?))
    }

    fn create_buffer(&self, inner: &dyn Device, desc: &BufferDesc) -> Result<Buffer> {
        self.0.needs(&[(desc.uses.contains(BufferUses::PERSISTENT), F::PERSISTENT_MAPS)])?;
        at_most("a buffer's size", desc.size, self.0.capabilities.limits.buffer_size)?;
        inner.create_buffer(desc)
    }

    fn create_texture(&self, inner: &dyn Device, desc: &TextureDesc) -> Result<Texture> {
        let (limits, is) = (&self.0.capabilities.limits, |dimension| desc.dimension == dimension);
        self.0.needs(&[
            (is(Dimension::CubeArray), F::CUBE_ARRAYS),
            (is(Dimension::D2MultisampleArray), F::MULTISAMPLE_ARRAYS),
        ])?;
        let mut uses = FormatUses::empty();
        uses.set(FormatUses::SAMPLE, desc.uses.contains(TextureUses::SAMPLE));
        uses.set(FormatUses::RENDER, desc.uses.contains(TextureUses::RENDER));
        uses.set(FormatUses::VOLUME, is(Dimension::D3));
        self.0.supports(desc.format, uses)?;
        if desc.samples > 1 && self.0.capabilities.format(desc.format).sample_counts & desc.samples != desc.samples {
            refuse(format_args!("{:?} cannot have {} samples", desc.format, desc.samples))?;
        }
        let (side, depth) = match desc.dimension {
            Dimension::D3 => (limits.texture_3d_size, limits.texture_3d_size),
            Dimension::Cube | Dimension::CubeArray => (limits.cube_size, limits.texture_layers),
            _ => (limits.texture_size, limits.texture_layers),
        };
        at_most("a texture's width or height", desc.size[0].max(desc.size[1]), side)?;
        at_most("a texture's depth", desc.size[2], depth)?;
        let texture = inner.create_texture(desc)?;
        self.0.textures.write().insert(texture, *desc);
        Ok(texture)
    }

    fn destroy_texture(&self, inner: &dyn Device, texture: Texture) {
        self.0.textures.write().remove(&texture);
        inner.destroy_texture(texture);
    }

    fn create_view(&self, inner: &dyn Device, desc: &ViewDesc) -> Result<View> {
        let texture = self.0.texture(desc.texture)?;
        let is_volume = texture.dimension == Dimension::D3;
        let is_part = desc.dimension != texture.dimension || (!is_volume && desc.layers != texture.size[2]);
        if desc.storage {
            self.0.supports(desc.format, FormatUses::STORAGE)?;
            let is_one_layer = matches!(desc.dimension, Dimension::D2 | Dimension::D2Multisample);
            self.0.needs(&[
                (is_part && !is_one_layer, F::TEXTURE_VIEWS),
                (is_part && is_volume, F::SLICE_IMAGES),
                (texture.samples > 1, F::MULTISAMPLE_IMAGES),
            ])?;
        } else {
            self.0.supports(desc.format, FormatUses::SAMPLE)?;
            self.0.reinterprets(texture.format, desc.format)?;
            self.0.needs(&[
                (is_part, F::TEXTURE_VIEWS),
                (desc.dimension == Dimension::CubeArray, F::CUBE_ARRAYS),
                (desc.aspect == Aspects::STENCIL, F::STENCIL_VIEWS),
                (texture.samples > 1, F::MULTISAMPLE_VIEWS),
            ])?;
        }
        inner.create_view(desc)
    }

    fn create_buffer_view(&self, inner: &dyn Device, range: &BufferRange, format: Format) -> Result<View> {
        let limits = &self.0.capabilities.limits;
        self.0.needs(&[(true, F::BUFFER_VIEWS)])?;
        if !self.0.capabilities.format(format).uses.contains(FormatUses::BUFFER_STORAGE) {
            self.0.supports(format, FormatUses::BUFFER_SAMPLE)?;
        }
        aligned("a buffer view's offset", range.offset, limits.buffer_view_alignment)?;
        at_most(
            "a buffer view's length",
            range.size / u64::from(format.block_bytes()),
            limits.buffer_view_texels.into(),
        )?;
        inner.create_buffer_view(range, format)
    }

    fn create_sampler(&self, inner: &dyn Device, desc: &SamplerDesc) -> Result<Sampler> {
        let (has_border, one) =
            (desc.wrap.contains(&Wrap::ClampToBorder), if desc.integer_border { 1 } else { 1f32.to_bits() });
        let is_custom = ![[0; 4], [0, 0, 0, one], [one; 4]].contains(&desc.border);
        self.0.needs(&[
            (has_border, F::CLAMP_TO_BORDER),
            (has_border && is_custom, F::CUSTOM_BORDER_COLOR),
            (desc.wrap.contains(&Wrap::MirrorClampToEdge), F::MIRROR_CLAMP_TO_EDGE),
            (desc.lod_bias != 0.0, F::SAMPLER_LOD_BIAS),
            (desc.non_seamless, F::NON_SEAMLESS_CUBE),
        ])?;
        at_most("anisotropy", desc.anisotropy, self.0.capabilities.limits.anisotropy.max(1.0))?;
        inner.create_sampler(desc)
    }

    fn create_program(&self, inner: &dyn Device, desc: &ProgramDesc<'_>) -> Result<Program> {
        let (limits, layout) = (&self.0.capabilities.limits, &desc.layout);
        self.0.needs(&Stage::ALL.map(|stage| (!desc.code[stage as usize].is_empty(), stage.needs())))?;
        self.0.needs(&[(layout.captures && !self.0.capabilities.has(F::FEEDBACK), F::LIST_FEEDBACK)])?;
        at_most("the size of the constants", layout.constants_size, limits.constants_size)?;
        at_most(
            "the number of vertex inputs",
            u32::BITS - layout.vertex_inputs.leading_zeros(),
            limits.vertex_attributes,
        )?;
        at_most(
            "the number of colour outputs",
            u32::BITS - layout.color_outputs.leading_zeros(),
            limits.color_targets,
        )?;
        let check = |whose: &dyn std::fmt::Debug, stages: u32, most: [u32; 4]| {
            use BindingKind::*;
            [UniformBlock, StorageBlock, Texture, Image].into_iter().zip(most).try_for_each(|(kind, most)| {
                let bindings =
                    layout.bindings.iter().filter(|binding| binding.kind == kind && binding.stages & stages != 0);
                at_most(&format!("the number of {kind:?} slots in {whose:?}"), bindings.map(|it| it.count).sum(), most)
            })
        };
        check(&Stage::ALL, !0, [limits.uniform_blocks, limits.storage_blocks, limits.textures, limits.images])?;
        for (stage, most) in Stage::ALL.into_iter().zip(limits.stages) {
            check(&stage, 1 << stage as u32, [most.uniform_blocks, most.storage_blocks, most.textures, most.images])?;
        }
        let has = |stage: Stage| !desc.code[stage as usize].is_empty();
        let met: Quirks = desc.code.iter().map(|code| essl::quirks_met(code.text())).collect();
        self.0.avoids(Quirks::SHADOW_NEEDS_PRECISION, met.contains(Quirks::SHADOW_NEEDS_PRECISION))?;
        let has_inner_stage = has(Stage::Geometry) || has(Stage::TessEvaluation);
        self.0.avoids(Quirks::NO_LOCATED_BLOCKS, has_inner_stage && met.contains(Quirks::NO_LOCATED_BLOCKS))?;
        let program = inner.create_program(desc)?;
        let slots = layout.bindings.iter().flat_map(|it| (it.slot..it.slot + it.count).map(|slot| (it.kind, slot)));
        let blocks = slots.filter(|(kind, _)| matches!(kind, BindingKind::UniformBlock | BindingKind::StorageBlock));
        self.0.blocks.write().insert(program, blocks.collect());
        Ok(program)
    }

    fn destroy_program(&self, inner: &dyn Device, program: Program) {
        self.0.blocks.write().remove(&program);
        inner.destroy_program(program);
    }
}
