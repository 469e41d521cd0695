//! What a draw samples through each texture slot.
//!
//! This runs at every change of texture, so the answer is cached by everything that it depends on. A hit takes no
//! lock. Copies of buffers and storages with aliases can change without their texture knowing, and are never cached.

use mgl_hal::{self as hal, Aspects, Features, TextureUses};
use mgl_state::format::{ComponentKind, InternalFormat};
use mgl_state::pipeline::Capability;
use mgl_state::program::{Dimension, ScalarType};
use mgl_state::texture::{DepthTextureMode, Filter, SamplerState, SrgbDecode, Swizzle, TextureTarget};
use mgl_transpile::{Channel, TextureKey, TextureSlot};

use super::reach::Use;
use super::sampler::Sampling;
use super::storage::Viewpoint;
use super::texture::{TextureData, TextureObject, dimension};
use super::{ImageState, StoredFormat, TextureUnit};
use crate::{Context, Result};

/// What the shader must do for a texture slot, and the values behind its hidden constants.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TextureNeeds {
    /// Its `slot` is 0.
    pub key: TextureKey,
    pub lod_bias: f32,
    pub border_color: [u32; 4],
    pub levels: u32,
    pub samples: u32,
    pub lod_range: [f32; 3],
    /// The size of a buffer texture, or the layers of a multisample array that are stacked.
    pub texels: u32,
}

/// How a slot reads a unit: all that decides what it samples, but for the texture and the sampler that are bound.
#[derive(Clone, Copy)]
pub(crate) struct UnitReader {
    unit: u32,
    target: Dimension,
    /// Spreads the ways of reading one texture over the cache.
    salt: u16,
    /// The slot's kind, and the unit's bias or, for a buffer texture, the count of changes to buffers.
    manner: u64,
}

/// What a slot samples.
#[derive(Clone, Copy, Default)]
pub(crate) struct Resolved {
    /// The texture's stamp, the sampler's, and the reader's manner.
    inputs: [u64; 3],
    texture_bit: u64,
    pub sampled: hal::SampledView,
    pub needs: TextureNeeds,
    /// Whether the device does all of the sampling.
    pub is_plain: bool,
}

const CACHED: usize = 1024;

/// A direct-mapped cache of resolved textures.
pub(super) struct ResolvedTextures {
    entries: Box<[Resolved; CACHED]>,
    /// The [`texture_bit`] of each texture whose entries must not be used, because sampling it may be a feedback loop.
    pub suspended: u64,
}

impl ResolvedTextures {
    pub fn new() -> Self {
        let entries =
            vec![Resolved::default(); CACHED].try_into().unwrap_or_else(|_| unreachable!("the length is fixed"));
        Self { entries, suspended: 0 }
    }

    pub fn clear(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.inputs[0] = 0);
    }
}

/// One bit that stands for a device texture, and for a few others.
pub(super) fn texture_bit(texture: hal::Texture) -> u64 {
    1 << (hal::Handle::slot(texture) % 64)
}

/// The type that a sampler or an image must have for this format.
pub(super) fn scalar_of(format: InternalFormat) -> ScalarType {
    match format.kind() {
        ComponentKind::Int => ScalarType::Int,
        ComponentKind::Uint => ScalarType::Uint,
        _ => ScalarType::Float,
    }
}

pub(super) fn shader_swizzle(swizzle: [Swizzle; 4]) -> [Channel; 4] {
    swizzle.map(|source| {
        [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha, Channel::Zero, Channel::One][source.index()]
    })
}

pub(super) fn device_swizzle(swizzle: [Swizzle; 4]) -> [hal::Swizzle; 4] {
    use hal::Swizzle::*;
    swizzle.map(|source| [Red, Green, Blue, Alpha, Zero, One][source.index()])
}

impl UnitReader {
    /// The place in the cache of what it samples on its unit now, and the inputs of that.
    #[inline(always)]
    fn entry(&self, bound: &TextureUnit) -> (usize, [u64; 3]) {
        let [texture, sampler] = bound.stamps(self.target as usize);
        let name = bound.textures[self.target as usize].name as usize;
        let index = (sampler as usize).wrapping_mul(197).wrapping_add(name).wrapping_add(self.salt.into());
        (index % CACHED, [texture, sampler, self.manner])
    }
}

impl ImageState {
    /// What a slot samples, if that is in the cache.
    #[inline(always)]
    pub(crate) fn known_texture(&self, reader: &UnitReader) -> Option<&Resolved> {
        let (index, [texture, sampler, manner]) = reader.entry(self.units.get(reader.unit as usize)?);
        let entry = &self.resolved.entries[index];
        let is_same = entry.inputs[0] == texture && entry.inputs[1] == sampler && entry.inputs[2] == manner;
        (is_same && entry.texture_bit & self.resolved.suspended == 0).then_some(entry)
    }
}

impl Context {
    #[inline]
    pub(crate) fn unit_reader(&self, unit: u32, slot: &TextureSlot) -> UnitReader {
        let seamless = self.pipeline.enabled.has(Capability::TextureCubeMapSeamless);
        let kind = (slot.scalar as u16) << 2 | u16::from(slot.shadow) << 1 | u16::from(!slot.filtered);
        let bias = || self.images.units.get(unit as usize).map_or(0, |unit| unit.lod_bias.to_bits());
        let rest = if slot.gl_dimension == Dimension::Buffer { self.images.buffer_changes } else { bias().into() };
        let manner = rest << 8 | u64::from(kind) << 1 | u64::from(seamless);
        UnitReader { unit, target: slot.gl_dimension, salt: (kind << 4 | slot.gl_dimension as u16) * 89, manner }
    }

    /// Works out what a slot samples. An incomplete texture, or one of the wrong type, reads as (0, 0, 0, 1).
    #[inline(never)]
    pub(crate) fn resolve_texture(&mut self, reader: &UnitReader, slot: &TextureSlot) -> Result<Resolved> {
        let (unit, mut needs) = (reader.unit as usize, TextureNeeds::default());
        let resolved = |sampled, needs: TextureNeeds| Resolved {
            sampled,
            needs,
            is_plain: needs.key == TextureKey::default(),
            ..Resolved::default()
        };
        let Some(bound) = self.images.units.get(unit) else {
            return Ok(resolved(self.stand_in_texture(slot, 0, &mut needs)?, needs));
        };
        let ((index, mut inputs), texture) = (reader.entry(bound), bound.textures[reader.target as usize].clone());
        let mut data = texture.data();
        self.gather_consistent(&texture, &mut data)?;
        inputs[0] = texture.stamp.get();
        let found = match data.target {
            TextureTarget::Buffer => self.resolve_buffer_texture(&mut data.buffer, slot, &mut needs)?,
            _ => self.resolve_levels(&texture, &mut data, unit, slot, &mut needs)?,
        };
        let (sampled, cacheable) = match found {
            Some(resolved) => resolved,
            None => {
                let samples = data.level(0, 0).map_or(0, |level| level.samples);
                (self.stand_in_texture(slot, samples, &mut needs)?, Some(0))
            }
        };
        if let Some(texture_bit) = cacheable {
            self.images.resolved.entries[index] = Resolved { inputs, texture_bit, ..resolved(sampled, needs) };
        }
        Ok(resolved(sampled, needs))
    }

    /// What is sampled of a complete texture, and its [`texture_bit`] if that can be cached.
    fn resolve_levels(
        &mut self,
        texture: &TextureObject,
        data: &mut TextureData,
        unit: usize,
        slot: &TextureSlot,
        needs: &mut TextureNeeds,
    ) -> Result<Option<(hal::SampledView, Option<u64>)>> {
        let state = self.images.units[unit].sampler_state(data);
        let Some(levels) = data.complete_levels(&state) else { return Ok(None) };
        let mut image = self.gather(texture, data, levels.clone())?;
        let (format, levels) = (image.format.gl, levels.len() as u32);
        let aspect =
            if data.samples_stencil(format) { Aspects::STENCIL } else { image.format.aspects() - Aspects::STENCIL };
        let scalar = if aspect == Aspects::STENCIL { ScalarType::Uint } else { scalar_of(format) };
        // Desktop devices read integers through a sampler of either sign, and programs rely on it.
        let other_sign = scalar != slot.scalar && format.is_integer() && slot.scalar != ScalarType::Float;
        if scalar != slot.scalar && !other_sign || slot.shadow && aspect != Aspects::DEPTH {
            return Ok(None);
        }
        if state.srgb_decode == SrgbDecode::Skip {
            image = image.linear();
        }

        let blends = state.mag_filter == Filter::Linear || state.min_filter.texel_filter() == Filter::Linear;
        let as_color = aspect == Aspects::DEPTH
            && slot.filtered
            && !slot.shadow
            && blends
            && self.filters_depth_only_as_color(image.format);
        let sampled_format = if as_color {
            StoredFormat { device: StoredFormat::DEPTH_AS_COLOR.device, ..image.format }
        } else {
            image.format
        };

        let bias_limit = self.max_lod_bias();
        let sampling = Sampling {
            capabilities: &self.device.capabilities,
            state: &state,
            target: data.target,
            format: sampled_format,
            integer: scalar != ScalarType::Float,
            shadow: slot.shadow,
            seamless: self.pipeline.enabled.has(Capability::TextureCubeMapSeamless),
            lod_bias: (state.lod_bias + self.images.units[unit].lod_bias).max(-bias_limit).min(bias_limit),
        };
        let spread = if aspect == Aspects::DEPTH {
            data.parameters.depth_texture_mode.swizzle()
        } else {
            format.base().swizzle()
        };
        let mut swizzle = Swizzle::compose(spread, data.parameters.swizzle);
        *needs = TextureNeeds {
            lod_bias: sampling.lod_bias,
            levels,
            samples: image.samples(),
            lod_range: lod_range(&state, levels),
            ..Default::default()
        };
        if slot.shadow {
            let plain = if self.is_compatibility() { DepthTextureMode::Luminance } else { DepthTextureMode::Red };
            needs.key.swizzle = (swizzle != plain.swizzle()).then(|| shader_swizzle(swizzle));
            // Shader packs sample one depth texture both ways in a draw, and some devices then need one view for both.
            if swizzle[0] != Swizzle::Red {
                swizzle = Swizzle::IDENTITY;
            }
        }
        needs.border_color = Swizzle::apply(swizzle, sampling.border(), 0, sampling.one());
        let desc = if slot.filtered { sampling.describe(&mut needs.key) } else { fetching_sampler(levels) };

        let original = image.storage.clone();
        let has = |feature| self.device.capabilities.has(feature);
        let is_stacked = data.target == TextureTarget::D2MultisampleArray && !has(Features::MULTISAMPLE_ARRAYS);
        let dimension = match data.target {
            TextureTarget::CubeArray if !has(Features::CUBE_ARRAYS) => hal::Dimension::D2Array,
            _ if is_stacked => hal::Dimension::D2Multisample,
            target => dimension(target),
        };
        let alias_format = match aspect {
            _ if as_color => Some(StoredFormat::DEPTH_AS_COLOR),
            Aspects::STENCIL if !has(Features::STENCIL_VIEWS) => Some(StoredFormat::bits_of(1)),
            _ if other_sign && format.texel_bytes() < 16 => Some(StoredFormat::words(scalar)),
            // A device without views cannot show a view and its original differently in one draw.
            _ => (data.is_view && !has(Features::TEXTURE_VIEWS)).then_some(image.format),
        };
        let usage = Use { uses: TextureUses::SAMPLE, dimension: Some(dimension), levels, writes: false, bound: true };
        if is_stacked {
            needs.texels = image.size[2];
            image = self.stacked(&image, usage)?;
        }
        image = match alias_format {
            Some(format) => self.reach_alias(&image, format, usage)?,
            None => self.reach(image, usage)?,
        };
        if other_sign {
            image = self.reach(image.seen_as(StoredFormat::words(slot.scalar)), usage)?;
        }
        let aspect = if image.format.gl.base().is_color() { Aspects::COLOR } else { aspect };
        let view =
            image.view(Viewpoint { dimension, levels, aspect, swizzle: device_swizzle(swizzle), storage: false })?;

        let sampled = hal::SampledView { view: Some(view), sampler: Some(self.device_sampler(&desc)?) };
        Ok(Some((sampled, (!original.aliases.exist()).then(|| texture_bit(original.handle)))))
    }

    fn filters_depth_only_as_color(&self, format: StoredFormat) -> bool {
        let capabilities = &self.device.capabilities;
        let color = capabilities.format(StoredFormat::DEPTH_AS_COLOR.device).uses;
        !format.filters(capabilities) && color.contains(hal::FormatUses::FILTER | hal::FormatUses::RENDER)
    }

    /// `GL_MAX_TEXTURE_LOD_BIAS`.
    pub(crate) fn max_lod_bias(&self) -> f32 {
        let capabilities = &self.device.capabilities;
        if capabilities.has(Features::SAMPLER_LOD_BIAS) { capabilities.limits.lod_bias } else { 16.0 }
    }
}

/// A sampler under which every level of any format can be fetched.
pub(super) fn fetching_sampler(levels: u32) -> hal::SamplerDesc {
    hal::SamplerDesc {
        mipmapped: levels > 1,
        wrap: [hal::Wrap::ClampToEdge; 3],
        lod: [-1000.0, 1000.0],
        ..Default::default()
    }
}

fn lod_range(state: &SamplerState, levels: u32) -> [f32; 3] {
    let Some(filter) = state.min_filter.mipmap_filter() else { return [0.0; 3] };
    let accessible = |lod: f32| lod.clamp(0.0, (levels - 1) as f32);
    [accessible(state.min_lod), accessible(state.max_lod), f32::from(filter == Filter::Nearest)]
}
