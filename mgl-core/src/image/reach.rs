//! Whether the device can put an image to a use as it is, or needs an [alias](super::alias).

use std::sync::{Arc, Weak};

use mgl_hal::{self as hal, Dimension, Features, TextureUses};

use super::alias::Span;
use super::formats::linear_twin;
use super::{Image, Storage, StoredFormat};
use crate::{Context, Result};

/// A level that draws now render to. It does not keep a deleted texture's memory.
pub(super) struct Drawn {
    storage: Weak<Storage>,
    texture: hal::Texture,
    format: StoredFormat,
    level: u32,
}

impl From<&Image> for Drawn {
    fn from(Image { storage, format, level, .. }: &Image) -> Self {
        Self { storage: Arc::downgrade(storage), texture: storage.handle, format: *format, level: *level }
    }
}

impl Drawn {
    /// The whole level, if a target lies in it.
    pub fn image_of(&self, target: &hal::Target) -> Option<Image> {
        let holds =
            (Some(self.texture), self.level, self.format.device) == (target.texture, target.level, target.format);
        Some(self.storage.upgrade().filter(|_| holds)?.level(self.level).seen_as(self.format))
    }
}

/// What is about to be done with an image.
#[derive(Clone, Copy)]
pub(super) struct Use {
    /// Empty for a transfer.
    pub uses: TextureUses,
    /// The shape that a shader sees; `None` for any.
    pub dimension: Option<Dimension>,
    /// How many levels, from the image's own.
    pub levels: u32,
    pub writes: bool,
    /// Whether it is bound for the application's draws, and so goes on until it is resolved again.
    pub bound: bool,
}

impl Use {
    pub const READ: Self = Self { uses: TextureUses::empty(), dimension: None, levels: 1, writes: false, bound: false };
    pub const WRITE: Self = Self { writes: true, ..Self::READ };
    pub const SAMPLE: Self = Self { uses: TextureUses::SAMPLE, ..Self::READ };
    pub const RENDER: Self = Self { uses: TextureUses::RENDER, ..Self::WRITE };
}

impl Context {
    /// The image that the device can put to this use in place of `image`, with its present contents.
    #[inline]
    pub(super) fn reach(&mut self, image: Image, usage: Use) -> Result<Image> {
        let is_plain_transfer = usage.uses.is_empty() && image.format == image.storage.format;
        if is_plain_transfer && self.images.unclamped == 0 && !image.storage.aliases.exist() {
            return Ok(image);
        }
        self.reach_anyhow(image, usage)
    }

    fn reach_anyhow(&mut self, mut image: Image, usage: Use) -> Result<Image> {
        if image.storage.is_sliced() {
            image = image.sliced();
        }
        self.finish_blending(&image, usage)?;
        if !self.can_use_directly(&image, usage) {
            return self.reach_alias(&image, image.format, usage);
        }
        if image.storage.aliases.exist() {
            self.use_original(&image.storage, &Span::of(&image, usage.levels), usage)?;
        }
        Ok(image)
    }

    #[inline]
    fn finish_blending(&mut self, image: &Image, usage: Use) -> Result<()> {
        let may_be_drawn = || image.storage.aliases.exist() || self.is_rendered_to(image.storage.handle);
        if self.images.unclamped != 0 && !usage.bound && may_be_drawn() { self.clamp_blended_targets() } else { Ok(()) }
    }

    /// Whether views and targets can switch the sRGB curve of a texture.
    pub(super) fn switches_srgb(&self) -> bool {
        self.device.capabilities.features.intersects(Features::SRGB_VIEWS | Features::TEXTURE_VIEWS)
    }

    fn can_use_directly(&self, image: &Image, usage: Use) -> bool {
        let (storage, capabilities) = (&image.storage, &self.device.capabilities);
        let shape = &storage.shape;
        if image.format != storage.format && !image.format.has_same_bits(storage.format) {
            return false;
        }
        if usage.uses.is_empty() {
            return true;
        }
        let is_image_unit = usage.uses == TextureUses::STORAGE;
        let (format, own) = (image.format.device, storage.format.device);
        let format_works = format == own
            || is_image_unit
            || shape.uses.contains(TextureUses::REINTERPRET)
            || linear_twin(format) == linear_twin(own) && self.switches_srgb();
        let shape_works = match usage.dimension {
            None => true,
            Some(dimension) if dimension == shape.dimension && image.size[2] == storage.level_size(image.level)[2] => {
                true
            }
            Some(_) if shape.dimension == Dimension::D3 => capabilities.has(Features::SLICE_IMAGES),
            Some(Dimension::D2 | Dimension::D2Multisample) if is_image_unit => true,
            Some(Dimension::Cube | Dimension::CubeArray) => shape.uses.contains(TextureUses::REINTERPRET),
            Some(_) => capabilities.has(Features::TEXTURE_VIEWS),
        };
        let loops = usage.bound
            && usage.uses == TextureUses::SAMPLE
            && !capabilities.has(Features::FEEDBACK_LOOPS)
            && (self.images.drawn.iter())
                .any(|drawn| drawn.texture == storage.handle && drawn.level.wrapping_sub(image.level) < usage.levels);
        shape.uses.contains(usage.uses) && format_works && shape_works && !loops
    }

    pub(super) fn is_rendered_to(&self, texture: hal::Texture) -> bool {
        self.images.drawn.iter().any(|drawn| drawn.texture == texture)
    }

    pub(super) fn is_stored_to(&self, texture: hal::Texture) -> bool {
        self.images.image_units.iter().any(|unit| unit.written == Some(texture))
    }

    /// Ends the rendering to the present targets. What mirrors them no longer does.
    pub(super) fn release_targets(&mut self) -> Result<()> {
        self.clamp_blended_targets()?;
        self.images.resolved.suspended = 0;
        for storage in self.images.drawn.drain(..).filter_map(|drawn| drawn.storage.upgrade()) {
            storage.aliases.outdate();
        }
        Ok(())
    }
}
