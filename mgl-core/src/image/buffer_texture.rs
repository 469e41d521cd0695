//! Buffer textures (GL 4.6 §8.9).
//!
//! A device's buffer view serves where it has the format. The shader spreads the legacy formats' channels, and reads
//! an RGB32 texel as three of R32. A device without buffer views, or without the format, gets a [copy](super::buffer_copy).
//! Nothing tells when the buffer changes, so that copy is renewed for every draw.

use std::ops::Range;
use std::sync::Arc;

use mgl_hal::{self as hal, Features, Format, FormatUses};
use mgl_state::format::{BaseFormat, InternalFormat};
use mgl_state::texture::Swizzle;
use mgl_transpile::TextureSlot;

use super::TextureNeeds;
use super::buffer_copy::{BufferCopy, Sight};
use super::sampling::{fetching_sampler, scalar_of, shader_swizzle};
use crate::context::{Device, Dirty};
use crate::objects::buffer::{BufferObject, BufferStorage};
use crate::{Context, Result};

/// A device's view of a buffer, which is destroyed when this is dropped.
pub(super) struct BufferView {
    device: Arc<Device>,
    pub storage: Arc<BufferStorage>,
    bytes: Range<usize>,
    format: Format,
    pub view: hal::View,
}

impl BufferView {
    pub fn new(device: &Arc<Device>, storage: Arc<BufferStorage>, bytes: Range<usize>, format: Format) -> Result<Self> {
        let range =
            hal::BufferRange { buffer: Some(storage.handle), offset: bytes.start as u64, size: bytes.len() as u64 };
        let view = device.check(device.hal.create_buffer_view(&range, format))?;
        Ok(Self { device: device.clone(), storage, bytes, format, view })
    }
}

impl Drop for BufferView {
    fn drop(&mut self) {
        self.device.hal.destroy_view(self.view);
    }
}

/// The state of `glTexBuffer`.
pub(crate) struct BufferTexture {
    pub format: InternalFormat,
    pub buffer: Option<Arc<BufferObject>>,
    pub offset: usize,
    /// `None` for the whole buffer, however it grows.
    pub size: Option<usize>,
    /// One for each format that it is seen in.
    views: Vec<BufferView>,
    pub(super) copies: Vec<Arc<BufferCopy>>,
}

impl BufferTexture {
    pub fn new(compatibility: bool) -> Self {
        Self::of(if compatibility { InternalFormat::Luminance8 } else { InternalFormat::R8 }, None, 0, None)
    }

    pub fn of(format: InternalFormat, buffer: Option<Arc<BufferObject>>, offset: usize, size: Option<usize>) -> Self {
        Self { format, buffer, offset, size, views: Vec::new(), copies: Vec::new() }
    }

    /// How many whole texels lie in the buffer now.
    pub fn texels(&self, limits: &hal::Limits) -> u32 {
        let available = self.buffer.as_ref().map_or(0, |buffer| buffer.size().saturating_sub(self.offset));
        let texels = self.size.map_or(available, |size| size.min(available)) / self.format.texel_bytes();
        texels.min(limits.buffer_view_texels as usize) as u32
    }

    /// The buffer's storage, if it holds this many texels of a format, and those are some.
    pub(super) fn storage_with(&self, texels: u32, format: Format) -> Option<Arc<BufferStorage>> {
        let storage = self.buffer.as_ref()?.data().storage.clone()?;
        (texels > 0 && self.bytes(texels, format).end <= storage.size).then_some(storage)
    }

    fn bytes(&self, texels: u32, format: Format) -> Range<usize> {
        self.offset..self.offset + texels as usize * format.block_bytes() as usize
    }

    /// A view of some texels in a format that the device has; `None` if the buffer no longer holds them.
    pub(super) fn view(&mut self, device: &Arc<Device>, texels: u32, format: Format) -> Result<Option<hal::View>> {
        let Some(storage) = self.storage_with(texels, format) else { return Ok(None) };
        let bytes = self.bytes(texels, format);
        self.views.retain(|known| Arc::ptr_eq(&known.storage, &storage) && known.bytes == bytes);
        if let Some(known) = self.views.iter().find(|known| known.format == format && known.bytes == bytes) {
            return Ok(Some(known.view));
        }
        self.views.push(BufferView::new(device, storage, bytes, format)?);
        Ok(self.views.last().map(|new| new.view))
    }
}

impl Context {
    /// What is sampled of a texture that has texels of the slot's type, and no `texture_bit` unless that can be cached.
    pub(super) fn resolve_buffer_texture(
        &mut self,
        texture: &mut BufferTexture,
        slot: &TextureSlot,
        needs: &mut TextureNeeds,
    ) -> Result<Option<(hal::SampledView, Option<u64>)>> {
        let capabilities = &self.device.capabilities;
        let (format, mut texels) = (texture.format, texture.texels(&capabilities.limits));
        let exact = format.exact_storage().filter(|_| texels > 0 && scalar_of(format) == slot.scalar);
        let Some(mut exact) = exact else { return Ok(None) };
        let has_views = capabilities.has(Features::BUFFER_VIEWS);
        let viewable = |format| has_views && capabilities.format(format).uses.contains(FormatUses::BUFFER_SAMPLE);
        *needs = TextureNeeds::default();
        if format.base() == BaseFormat::Rgb && !viewable(exact) {
            needs.key.rgb32 = true;
            texels = texels.min(capabilities.limits.buffer_view_texels / 3);
            exact = match exact {
                Format::Rgb32Sint => Format::R32Sint,
                Format::Rgb32Uint => Format::R32Uint,
                _ => Format::R32Float,
            };
        }
        needs.texels = if needs.key.rgb32 { texels * 3 } else { texels };
        let swizzle: [Swizzle; 4] = format.buffer_swizzle();
        needs.key.swizzle = format.base().is_legacy().then(|| shader_swizzle(swizzle));

        let sight = Sight { own: exact, shown: exact, texels: needs.texels, is_image: false };
        let is_in_place = viewable(exact);
        let view = if is_in_place {
            texture.view(&self.device, needs.texels, exact)?
        } else {
            self.dirty |= Dirty::TEXTURES;
            // Only the 16-bit normalised formats are missing where there are views.
            let floats = [Format::R32Float, Format::Rg32Float, Format::Rgba32Float][exact.channels() as usize / 2];
            self.copied_buffer(texture, if has_views { Sight { shown: floats, ..sight } } else { sight }, false)?
        };
        let sampler = (!has_views).then(|| self.device_sampler(&fetching_sampler(1))).transpose()?;
        Ok(view.map(|_| (hal::SampledView { view, sampler }, is_in_place.then_some(0))))
    }
}
