//! What a draw loads from and stores to through each image slot (GL 4.6 §8.26).

use std::sync::Arc;

use mgl_hal::{self as hal, Aspects, Dimension, Features, FormatUses, TextureUses};
use mgl_state::format::InternalFormat;
use mgl_state::require;
use mgl_state::texture::TextureTarget;
use mgl_transpile::{ImageFormat, ImageSlot};

use super::buffer_copy::Sight;
use super::formats::is_multisample;
use super::reach::Use;
use super::sampling::scalar_of;
use super::stand_in::{Role, declared, format_of};
use super::storage::Viewpoint;
use super::texture::{LevelShape, TextureData, TextureObject, dimension};
use super::{Image, StoredFormat};
use crate::context::Dirty;
use crate::{Access, Context, ImageBinding, Result};

/// What is bound to an image unit.
#[derive(Clone)]
pub(crate) struct ImageUnit {
    pub texture: Option<Arc<TextureObject>>,
    pub binding: ImageBinding,
    /// The device texture that shaders were last given to store to.
    pub(super) written: Option<hal::Texture>,
}

impl ImageUnit {
    pub fn new(texture: Option<Arc<TextureObject>>, binding: ImageBinding) -> Self {
        Self { texture, binding, written: None }
    }
}

impl Default for ImageUnit {
    fn default() -> Self {
        let format = InternalFormat::R8;
        Self::new(None, ImageBinding { level: 0, layered: false, layer: 0, access: Access::ReadOnly, format })
    }
}

/// What an image slot is given.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ResolvedImage {
    pub view: hal::View,
    /// The format that the view has.
    pub format: ImageFormat,
    /// The size of a buffer image.
    pub texels: u32,
}

fn exact(gl: InternalFormat) -> StoredFormat {
    StoredFormat { gl, device: gl.exact_storage().unwrap_or_default() }
}

impl Context {
    /// What a slot uses of a unit. Through an invalid binding, loads give zeros and stores are lost.
    pub(crate) fn resolve_image(&mut self, unit: u32, slot: &ImageSlot) -> Result<ResolvedImage> {
        let bound = self.images.image_units.get(unit as usize).cloned().unwrap_or_default();
        let declared_format =
            slot.format.filter(|_| !slot.needs_format).and_then(|format| InternalFormat::from_gl(format.to_gl()));
        let mut format = declared_format.unwrap_or(bound.binding.format);
        let mut resolved = None;
        let own = bound.binding.format;
        let widens = format.texel_bytes() > own.texel_bytes() && scalar_of(format) == scalar_of(own);
        let agrees = scalar_of(format) == slot.scalar && (format.texel_bytes() == own.texel_bytes() || widens);
        if let Some(texture) = bound.texture.as_ref().filter(|_| agrees) {
            let mut data = texture.data();
            resolved = match data.target {
                TextureTarget::Buffer => self.buffer_image(&mut data, slot, bound.binding.format, format)?,
                _ => match self.bound_image(texture, &mut data, &bound.binding, slot)? {
                    Some(image) => Some((self.storage_view(unit, image, slot, bound.binding.format, format)?, 0)),
                    None => None,
                },
            };
        }
        let (view, texels) = match resolved {
            Some(resolved) => resolved,
            None => {
                format = declared_format.unwrap_or(format_of(slot.scalar));
                let role = if slot.written { Role::Stored } else { Role::Loaded };
                (self.stand_in(declared(slot.dimension), format, role)?, 0)
            }
        };
        Ok(ResolvedImage { view, format: ImageFormat::try_from(format.to_gl())?, texels })
    }

    fn buffer_image(
        &mut self,
        data: &mut TextureData,
        slot: &ImageSlot,
        unit_format: InternalFormat,
        format: InternalFormat,
    ) -> Result<Option<(hal::View, u32)>> {
        let fits = data.buffer.format.texel_bytes() == unit_format.texel_bytes();
        if !fits || TextureTarget::from(slot.gl_dimension) != TextureTarget::Buffer {
            return Ok(None);
        }
        let (capabilities, device_format) = (&self.device.capabilities, exact(format).device);
        let has_views = capabilities.has(Features::BUFFER_VIEWS);
        let needed = if has_views { FormatUses::BUFFER_STORAGE } else { FormatUses::STORAGE };
        let storable = capabilities.format(device_format).uses.contains(needed);
        require!(storable, InvalidOperation, "the device has no buffer images of {unit_format}");

        let texels = data.buffer.texels(&capabilities.limits);
        if let Some(buffer) = data.buffer.buffer.as_ref().filter(|_| slot.written) {
            buffer.note_device_writes();
        }
        let is_widened = format.texel_bytes() != unit_format.texel_bytes();
        let view = if has_views && !is_widened {
            data.buffer.view(&self.device, texels, device_format)?
        } else {
            self.dirty |= Dirty::IMAGES;
            let own = if is_widened { exact(unit_format).device } else { device_format };
            let sight = Sight { own, shown: device_format, texels, is_image: true };
            self.copied_buffer(&mut data.buffer, sight, slot.written)?
        };
        Ok(view.map(|view| (view, texels)))
    }

    /// The texels that a unit binds, if the binding is valid and has the slot's shape.
    fn bound_image(
        &mut self,
        texture: &TextureObject,
        data: &mut TextureData,
        binding: &ImageBinding,
        slot: &ImageSlot,
    ) -> Result<Option<Image>> {
        self.gather_consistent(texture, data)?;
        // Filters say nothing about an image, so only the levels must be there.
        let is_usable =
            data.fixed.is_some() || data.consistent_levels().is_some_and(|levels| levels.contains(&binding.level));
        let is_image = |format: InternalFormat| format.base().is_color() && format.compression().is_none();
        let shape =
            data.whole_level(binding.level).filter(|shape| is_usable && shape.border == 0 && is_image(shape.format));
        let fits = |shape: LevelShape| {
            shape.stored.gl.texel_bytes() == binding.format.texel_bytes()
                && shape.samples <= self.device.limits.max_image_samples
        };
        if !shape.is_some_and(fits) {
            return Ok(None);
        }
        let image = self.gather(texture, data, binding.level..binding.level + 1)?;
        let (own, wanted) = (dimension(data.target), declared(slot.gl_dimension));
        if is_multisample(own) != is_multisample(wanted) {
            return Ok(None);
        }
        if binding.layered && data.target.is_layered() {
            let is_flat = matches!(wanted, Dimension::D2 | Dimension::D2Multisample);
            return Ok(if is_flat { Some(image.layers(0, 1)) } else { (own == wanted).then_some(image) });
        }
        let layer = if data.target.is_layered() { binding.layer } else { 0 };
        let is_flat = matches!(wanted, Dimension::D2 | Dimension::D2Multisample);
        Ok((is_flat && layer < image.size[2]).then(|| image.layers(layer, 1)))
    }

    /// `format` is what the shader declares: the unit's, another of its size, or one with more channels.
    fn storage_view(
        &mut self,
        unit: u32,
        image: Image,
        slot: &ImageSlot,
        unit_format: InternalFormat,
        format: InternalFormat,
    ) -> Result<hal::View> {
        let dimension = declared(slot.dimension);
        let usage = Use {
            uses: TextureUses::STORAGE,
            dimension: Some(dimension),
            levels: 1,
            writes: slot.written,
            bound: true,
        };
        let original = image.storage.clone();
        let image = if format.texel_bytes() == unit_format.texel_bytes() {
            self.reach(image.seen_as(exact(format)), usage)?
        } else {
            let narrow = StoredFormat::choose(&self.device.capabilities, unit_format, original.shape.dimension)?;
            self.reach_alias(&image.seen_as(narrow), exact(format), usage)?
        };
        if original.aliases.exist() {
            // Stores through this slot must reach the others before the next draw.
            self.dirty |= Dirty::TEXTURES | Dirty::IMAGES;
        }
        if slot.written {
            self.images.image_units[unit as usize].written = Some(image.storage.handle);
        }
        image.view(Viewpoint { storage: true, ..Viewpoint::plain(dimension, Aspects::COLOR) })
    }
}
