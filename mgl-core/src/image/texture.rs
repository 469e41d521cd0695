//! Texture objects, and when they are complete (GL 4.6 §8.17).
//!
//! Contexts on several threads share a texture, so its state is behind a lock. Draws avoid that lock by caching what
//! they resolved under the texture's stamp, which advances whenever anything but texels changes.

use std::ops::Range;

use mgl_hal::{self as hal, Dimension, TextureUses};
use mgl_state::format::{BaseFormat, InternalFormat};
use mgl_state::texture::{DepthStencilMode, SamplerState, TextureParameters, TextureTarget};
use parking_lot::{Mutex, MutexGuard};

pub(crate) use super::buffer_texture::BufferTexture;
use super::storage::{chain_length, minify};
use super::{Image, Stamp, StoredFormat};
use crate::objects::Label;

/// The shape that a device keeps textures of this target in.
pub(crate) fn dimension(target: TextureTarget) -> Dimension {
    match target {
        TextureTarget::D3 => Dimension::D3,
        TextureTarget::Cube => Dimension::Cube,
        TextureTarget::CubeArray => Dimension::CubeArray,
        TextureTarget::D1Array | TextureTarget::D2Array => Dimension::D2Array,
        TextureTarget::D2Multisample => Dimension::D2Multisample,
        TextureTarget::D2MultisampleArray => Dimension::D2MultisampleArray,
        TextureTarget::Buffer => Dimension::Buffer,
        _ => Dimension::D2,
    }
}

/// Turns GL's coordinates into the device's, and back: the layer of a 1D array is GL's second.
pub(crate) fn swap_axes<T>(target: TextureTarget, [x, y, z]: [T; 3]) -> [T; 3] {
    if target == TextureTarget::D1Array { [x, z, y] } else { [x, y, z] }
}

/// The greatest size of level 0, in GL's coordinates.
pub(crate) fn max_size(limits: &hal::Limits, target: TextureTarget) -> [u32; 3] {
    let edge = match target {
        TextureTarget::Buffer => limits.buffer_view_texels,
        TextureTarget::D3 => limits.texture_3d_size,
        _ if target.is_cube() => limits.cube_size,
        _ => limits.texture_size,
    };
    let dimensions = target.dimensions() as usize;
    std::array::from_fn(|axis| match axis + 1 {
        nth if nth > dimensions => 1,
        nth if nth == dimensions && target.is_array() => limits.texture_layers,
        _ => edge,
    })
}

/// How many levels a texture of this target can have.
pub(crate) fn max_levels(limits: &hal::Limits, target: TextureTarget) -> u32 {
    if target.has_mipmaps() { max_size(limits, target)[0].max(1).ilog2() + 1 } else { 1 }
}

/// The width of a border on each side of each of GL's axes.
pub(crate) fn borders(target: TextureTarget, border: u32) -> [u32; 3] {
    let spatial = target.dimensions() - u32::from(target.is_array());
    std::array::from_fn(|axis| if (axis as u32) < spatial { border } else { 0 })
}

/// What an application said of one image of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LevelShape {
    /// As it was given, sized or not.
    pub format: InternalFormat,
    pub stored: StoredFormat,
    /// In the device's coordinates, without the border, whose texels mgl drops. It may be empty.
    pub size: [u32; 3],
    pub border: u32,
    /// 0 unless it is multisampled.
    pub samples: u32,
    pub fixed_sample_locations: bool,
}

impl LevelShape {
    pub fn is_empty(&self) -> bool {
        self.size.contains(&0)
    }

    /// The shape of the image that belongs some levels above this one.
    pub fn minified(&self, target: TextureTarget, levels: u32) -> Self {
        Self { size: minify(dimension(target), self.size, levels), ..*self }
    }

    /// Whether the two can be faces or levels of one complete texture.
    fn agrees_with(&self, other: &Self) -> bool {
        (self.stored, self.size, self.border) == (other.stored, other.size, other.border)
    }
}

/// One level of a texture, or one face of it.
#[derive(Clone)]
pub(crate) struct Level {
    pub shape: LevelShape,
    /// `None` if it is empty, or in a proxy.
    pub image: Option<Image>,
}

impl std::ops::Deref for Level {
    type Target = LevelShape;

    fn deref(&self) -> &LevelShape {
        &self.shape
    }
}

/// What a texture with fixed storage reports of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct FixedStorage {
    /// `GL_TEXTURE_IMMUTABLE_LEVELS`, which a view takes from its original.
    pub original_levels: u32,
    /// Its own levels and layers, counted in the original.
    pub levels: Range<u32>,
    pub layers: Range<u32>,
    /// Whether a view shares it, so that it can never be replaced.
    pub shared: bool,
}

pub(crate) struct TextureData {
    pub target: TextureTarget,
    pub parameters: TextureParameters,
    /// Each level's faces, one after another.
    pub(super) levels: Vec<Option<Level>>,
    pub fixed: Option<FixedStorage>,
    pub is_view: bool,
    pub buffer: BufferTexture,
    /// What its storage has been needed for, beyond sampling and rendering.
    pub(super) uses: TextureUses,
}

impl TextureData {
    pub fn faces(&self) -> u32 {
        if self.target == TextureTarget::Cube { 6 } else { 1 }
    }

    pub fn level(&self, level: u32, face: u32) -> Option<&Level> {
        self.levels.get((level as usize).saturating_mul(self.faces() as usize).saturating_add(face as usize))?.as_ref()
    }

    pub fn set_level(&mut self, level: u32, face: u32, value: Option<Level>) {
        let index = (level * self.faces() + face) as usize;
        if self.levels.len() <= index {
            self.levels.resize(index + 1, None);
        }
        self.levels[index] = value;
    }

    pub fn clear_levels(&mut self) {
        self.levels.clear();
    }

    /// The shape of a level, if it has texels and all its faces agree.
    pub fn whole_level(&self, level: u32) -> Option<LevelShape> {
        let first = self.level(level, 0).filter(|first| !first.is_empty())?.shape;
        (1..self.faces())
            .all(|face| self.level(level, face).is_some_and(|other| other.agrees_with(&first)))
            .then_some(first)
    }

    pub fn base_level(&self) -> u32 {
        let base = self.parameters.base_level;
        self.fixed.as_ref().map_or(base, |fixed| base.min(fixed.levels.len() as u32 - 1))
    }

    /// The end of the levels that mipmapping needs, given the base level's shape.
    pub fn mipmap_end(&self, base: &LevelShape) -> u32 {
        let first = self.base_level();
        let chain = if self.target.has_mipmaps() { chain_length(dimension(self.target), base.size) } else { 1 };
        let end = first.saturating_add(chain).min(self.parameters.max_level.saturating_add(1));
        self.fixed.as_ref().map_or(end, |fixed| end.clamp(first + 1, fixed.levels.len() as u32))
    }

    /// The base level and those above it that belong to its chain, without a gap.
    pub fn consistent_levels(&self) -> Option<Range<u32>> {
        let first = self.base_level();
        let base = self.whole_level(first)?;
        let belongs = |level: &u32| {
            self.whole_level(*level).is_some_and(|shape| shape.agrees_with(&base.minified(self.target, level - first)))
        };
        Some(first..first + 1 + (first + 1..self.mipmap_end(&base)).take_while(belongs).count() as u32)
    }

    /// Whether it is stencil that shaders see of an image of this format.
    pub fn samples_stencil(&self, format: InternalFormat) -> bool {
        format.base() == BaseFormat::Stencil
            || format.base().has_stencil() && self.parameters.depth_stencil_mode == DepthStencilMode::Stencil
    }

    /// The levels that shaders see, if the texture is complete with this sampler.
    pub fn complete_levels(&self, sampler: &SamplerState) -> Option<Range<u32>> {
        let levels = self.consistent_levels()?;
        if self.target.is_multisample() {
            return Some(levels);
        }
        let base = self.level(levels.start, 0)?;
        let filterable = !base.format.is_integer() && !self.samples_stencil(base.format);
        let has_mipmaps = sampler.min_filter.mipmap_filter().is_none() || levels.end == self.mipmap_end(base);
        (has_mipmaps && (filterable || sampler.is_nearest())).then_some(levels)
    }
}

pub(crate) struct TextureObject {
    /// 0 for a default texture or a proxy.
    pub name: u32,
    pub target: TextureTarget,
    pub label: Label,
    pub(super) stamp: Stamp,
    data: Mutex<TextureData>,
}

impl TextureObject {
    pub fn new(name: u32, target: TextureTarget, compatibility: bool) -> Self {
        let data = TextureData {
            target,
            parameters: TextureParameters::new(target, compatibility),
            levels: Vec::new(),
            fixed: None,
            is_view: false,
            buffer: BufferTexture::new(compatibility),
            uses: TextureUses::empty(),
        };
        Self { name, target, label: Label::default(), stamp: Stamp::new(), data: Mutex::new(data) }
    }

    pub fn data(&self) -> MutexGuard<'_, TextureData> {
        self.data.lock()
    }
}
