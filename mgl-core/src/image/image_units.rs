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

fn declared_format(slot: &ImageSlot) -> Option<InternalFormat> {
    slot.format.filter(|_| !slot.needs_format).and_then(|format| InternalFormat::from_gl(format.to_gl()))
}

fn exact(gl: InternalFormat) -> StoredFormat {
    StoredFormat { gl, device: gl.exact_storage().unwrap_or_default() }
}

/// All that a resolved image depends on.
#[derive(Clone, Copy, PartialEq)]
struct Inputs {
    stamp: u64,
    /// 0 unless it is a buffer texture.
    buffer_changes: u64,
    binding: ImageBinding,
    slot: ImageSlot,
}

/// What a valid binding gives a slot.
#[derive(Clone, Copy)]
struct Found {
    view: hal::View,
    texels: u32,
    texture: Option<hal::Texture>,
    /// Whether it is no copy or alias, which each draw must bring up to date.
    lasts: bool,
}

/// A direct-mapped cache, so that binding one image takes no lock for the others. Most contexts never fill it.
#[derive(Default)]
pub(super) struct ResolvedImages(Vec<Option<(Inputs, ResolvedImage, Option<hal::Texture>)>>);

impl ResolvedImages {
    const ENTRIES: usize = 256;

    #[inline]
    fn index(texture: &TextureObject, Inputs { binding, slot, .. }: &Inputs) -> usize {
        let spread = |sum: u32, part: u32| sum.wrapping_mul(17).wrapping_add(part);
        [binding.layer, binding.level, slot.unit, texture.name].into_iter().fold(0, spread) as usize % Self::ENTRIES
    }
}

impl Context {
    /// What a slot uses of a unit. Through an invalid binding, loads give zeros and stores are lost.
    #[inline]
    pub(crate) fn resolve_image(&mut self, unit: u32, slot: &ImageSlot) -> Result<ResolvedImage> {
        let images = &mut self.images;
        let Some(ImageUnit { texture: Some(texture), binding, written }) = images.image_units.get_mut(unit as usize)
        else {
            return self.stand_in_image(slot);
        };
        let buffer_changes = if texture.target == TextureTarget::Buffer { images.buffer_changes } else { 0 };
        let inputs = Inputs { stamp: texture.stamp.get(), buffer_changes, binding: *binding, slot: *slot };
        let (resolved, device_texture) = match images.resolved_images.0.get(ResolvedImages::index(texture, &inputs)) {
            Some(Some((known, resolved, device_texture))) if *known == inputs => (*resolved, *device_texture),
            _ => {
                let texture = texture.clone();
                return self.resolve_image_anew(unit, &texture, inputs);
            }
        };
        if slot.written {
            *written = device_texture;
        }
        Ok(resolved)
    }

    #[inline(never)]
    fn resolve_image_anew(&mut self, unit: u32, texture: &TextureObject, mut inputs: Inputs) -> Result<ResolvedImage> {
        let Inputs { binding, slot, .. } = inputs;
        let (own, format) = (binding.format, declared_format(&slot).unwrap_or(binding.format));
        let widens = format.texel_bytes() > own.texel_bytes() && scalar_of(format) == scalar_of(own);
        let agrees = scalar_of(format) == slot.scalar && (format.texel_bytes() == own.texel_bytes() || widens);
        let data = &mut *texture.data();
        let found = match data.target {
            _ if !agrees => None,
            TextureTarget::Buffer => self.buffer_image(data, &slot, own, format)?,
            _ => (self.bound_image(texture, data, &binding, &slot)?)
                .map(|image| self.storage_view(image, &slot, own, format))
                .transpose()?,
        };
        let Some(found) = found else { return self.stand_in_image(&slot) };
        let resolved = ResolvedImage { view: found.view, format: format.to_gl().try_into()?, texels: found.texels };
        if slot.written {
            self.images.image_units[unit as usize].written = found.texture;
        }
        if found.lasts {
            inputs.stamp = texture.stamp.get();
            let entries = &mut self.images.resolved_images.0;
            entries.resize(ResolvedImages::ENTRIES, None);
            entries[ResolvedImages::index(texture, &inputs)] = Some((inputs, resolved, found.texture));
        }
        Ok(resolved)
    }

    #[cold]
    fn stand_in_image(&mut self, slot: &ImageSlot) -> Result<ResolvedImage> {
        let format = declared_format(slot).unwrap_or(format_of(slot.scalar));
        let role = if slot.written { Role::Stored } else { Role::Loaded };
        let view = self.stand_in(declared(slot.dimension), format, role, 0)?;
        Ok(ResolvedImage { view, format: format.to_gl().try_into()?, texels: 0 })
    }

    fn buffer_image(
        &mut self,
        data: &mut TextureData,
        slot: &ImageSlot,
        unit_format: InternalFormat,
        format: InternalFormat,
    ) -> Result<Option<Found>> {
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
        let lasts = has_views && !is_widened;
        let view = if lasts {
            data.buffer.view(&self.device, texels, device_format)?
        } else {
            self.dirty |= Dirty::IMAGES;
            let own = if is_widened { exact(unit_format).device } else { device_format };
            let sight = Sight { own, shown: device_format, texels, is_image: true };
            self.copied_buffer(&mut data.buffer, sight, slot.written)?
        };
        Ok(view.map(|view| Found { view, texels, texture: None, lasts }))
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
        let is_flat = matches!(wanted, Dimension::D2 | Dimension::D2Multisample);
        if binding.layered && data.target.is_layered() {
            return Ok(if is_flat { Some(image.layers(0, 1)) } else { (own == wanted).then_some(image) });
        }
        let layer = if data.target.is_layered() { binding.layer } else { 0 };
        Ok((is_flat && layer < image.size[2]).then(|| image.layers(layer, 1)))
    }

    /// `format` is what the shader declares: the unit's, another of its size, or one with more channels.
    fn storage_view(
        &mut self,
        image: Image,
        slot: &ImageSlot,
        unit_format: InternalFormat,
        format: InternalFormat,
    ) -> Result<Found> {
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
        let lasts = !original.aliases.exist();
        if !lasts {
            // Stores through this slot must reach the others before the next draw.
            self.dirty |= Dirty::TEXTURES | Dirty::IMAGES;
        }
        let view = image.view(Viewpoint { storage: true, ..Viewpoint::plain(dimension, Aspects::COLOR) })?;
        Ok(Found { view, texels: 0, texture: Some(image.storage.handle), lasts })
    }
}
