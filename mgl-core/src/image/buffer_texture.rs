//! Buffer textures (GL 4.6 §8.9).
//!
//! A device's buffer view serves where it has the format. The shader spreads the legacy formats' channels, and reads
//! an RGB32 texel as three of R32. A device without buffer views, or without the format, gets a copy in its stead.
//! Nothing tells when the buffer changes, so that copy is renewed for every draw.

use std::ops::Range;
use std::sync::Arc;

use mgl_hal::{self as hal, Aspects, Dimension, Features, Format, FormatUses, TextureUses};
use mgl_state::format::{BaseFormat, InternalFormat};
use mgl_state::pixels::{Conversion, TexelLayout, zeroed};
use mgl_state::texture::Swizzle;
use mgl_transpile::{BUFFER_TEXTURE_ROW, TextureSlot};

use super::sampling::{fetching_sampler, scalar_of, shader_swizzle};
use super::storage::{Shape, Viewpoint};
use super::upload::tight_layout;
use super::{Image, Storage, StoredFormat, TextureNeeds};
use crate::context::{Device, Dirty};
use crate::objects::buffer::{BufferObject, BufferStorage};
use crate::{Context, Result};

/// A device's view of a buffer, which is destroyed when this is dropped.
pub(super) struct BufferView {
    device: Arc<Device>,
    storage: Arc<BufferStorage>,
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
    converted: Option<BufferView>,
    copies: Vec<Image>,
}

impl BufferTexture {
    pub fn new(compatibility: bool) -> Self {
        Self::of(if compatibility { InternalFormat::Luminance8 } else { InternalFormat::R8 }, None, 0, None)
    }

    pub fn of(format: InternalFormat, buffer: Option<Arc<BufferObject>>, offset: usize, size: Option<usize>) -> Self {
        Self { format, buffer, offset, size, views: Vec::new(), converted: None, copies: Vec::new() }
    }

    /// How many whole texels lie in the buffer now.
    pub fn texels(&self, limits: &hal::Limits) -> u32 {
        let available = self.buffer.as_ref().map_or(0, |buffer| buffer.size().saturating_sub(self.offset));
        let texels = self.size.map_or(available, |size| size.min(available)) / self.format.texel_bytes();
        texels.min(limits.buffer_view_texels as usize) as u32
    }

    fn bytes(&self, texels: u32) -> Range<usize> {
        self.offset..self.offset + texels as usize * self.format.texel_bytes()
    }

    /// A view of some texels in a format that the device has; `None` if the buffer no longer holds them.
    pub(super) fn view(&mut self, device: &Arc<Device>, texels: u32, format: Format) -> Result<Option<hal::View>> {
        let bytes = self.bytes(texels);
        let storage = self.buffer.as_ref().and_then(|buffer| buffer.data().storage.clone());
        let Some(storage) = storage.filter(|storage| !bytes.is_empty() && bytes.end <= storage.size) else {
            return Ok(None);
        };
        self.views.retain(|known| Arc::ptr_eq(&known.storage, &storage));
        if let Some(known) = self.views.iter().find(|known| known.format == format && known.bytes == bytes) {
            return Ok(Some(known.view));
        }
        self.views.push(BufferView::new(device, storage, bytes, format)?);
        Ok(self.views.last().map(|new| new.view))
    }
}

impl Context {
    pub(super) fn resolve_buffer_texture(
        &mut self,
        texture: &mut BufferTexture,
        slot: &TextureSlot,
        needs: &mut TextureNeeds,
    ) -> Result<hal::SampledView> {
        let capabilities = &self.device.capabilities;
        let (format, mut texels) = (texture.format, texture.texels(&capabilities.limits));
        let exact = format.exact_storage().filter(|_| texels > 0 && scalar_of(format) == slot.scalar);
        let Some(mut exact) = exact else { return self.stand_in_texture(slot, needs) };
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

        if viewable(exact) {
            let view = texture.view(&self.device, texels, exact)?;
            return view.map_or_else(
                || self.stand_in_texture(slot, needs),
                |view| Ok(hal::SampledView { view: Some(view), sampler: None }),
            );
        }
        self.dirty |= Dirty::TEXTURES;
        let source = texture.buffer.as_ref().map(|buffer| buffer.slice(&texture.bytes(texels))).unwrap_or_default();
        if has_views {
            return Ok(hal::SampledView { view: Some(self.converted_view(texture, source, exact)?), sampler: None });
        }
        let view = self.copied_view(texture, source, exact)?;
        Ok(hal::SampledView { view: Some(view), sampler: Some(self.device.sampler(&fetching_sampler(1))?) })
    }

    /// The texels of a buffer as floats: the way of 16-bit normalised formats on devices that lack them.
    fn read_as_floats(&mut self, source: hal::BufferRange, format: Format) -> Result<(Vec<u8>, StoredFormat)> {
        let (gl, device) = match format.channels() {
            1 => (InternalFormat::R32F, Format::R32Float),
            2 => (InternalFormat::Rg32F, Format::Rg32Float),
            _ => (InternalFormat::Rgba32F, Format::Rgba32Float),
        };
        let wide = StoredFormat { gl, device };
        let bytes = self.read_range(&source)?;
        let mut floats = zeroed(bytes.len() / format.block_bytes() as usize * device.block_bytes() as usize)?;
        let to = wide.layout(Aspects::COLOR);
        Conversion::new(TexelLayout::device(format, Aspects::COLOR).unwrap_or(to), to).convert_row(&bytes, &mut floats);
        Ok((floats, wide))
    }

    fn converted_view(
        &mut self,
        texture: &mut BufferTexture,
        source: hal::BufferRange,
        format: Format,
    ) -> Result<hal::View> {
        let (floats, wide) = self.read_as_floats(source, format)?;
        let converted = match texture.converted.take().filter(|converted| converted.bytes.len() == floats.len()) {
            Some(converted) => converted,
            None => {
                let storage = BufferStorage::new(&self.device, floats.len(), hal::BufferUses::FREQUENT_WRITES)?;
                BufferView::new(&self.device, Arc::new(storage), 0..floats.len(), wide.device)?
            }
        };
        self.device.check(self.queue.write_buffer(converted.storage.handle, 0, &floats, hal::WriteMode::Discard))?;
        Ok(texture.converted.insert(converted).view)
    }

    /// A 2D texture with the texels in rows of [`BUFFER_TEXTURE_ROW`].
    fn copied_view(
        &mut self,
        texture: &mut BufferTexture,
        source: hal::BufferRange,
        exact: Format,
    ) -> Result<hal::View> {
        let texels = (source.size / u64::from(exact.block_bytes())) as u32;
        let is_native = self.device.capabilities.format(exact).uses.contains(FormatUses::SAMPLE);
        let floats = (!is_native).then(|| self.read_as_floats(source, exact)).transpose()?;
        let format = floats.as_ref().map_or(StoredFormat { gl: texture.format, device: exact }, |floats| floats.1);
        let copy = self.row_image(texture, format, texels, TextureUses::empty())?;
        for (region, layout, start) in runs(&copy, texels) {
            let from = hal::BufferOffset { buffer: source.buffer, offset: source.offset + start };
            let done = match &floats {
                Some((floats, _)) => self.queue.write_texture(&region, &layout, &floats[start as usize..]),
                None => self.queue.copy_buffer_to_texture(&from, &layout, &region),
            };
            self.device.check(done)?;
        }
        copy.view(Viewpoint::plain(Dimension::D2, Aspects::COLOR))
    }

    fn row_image(
        &self,
        texture: &mut BufferTexture,
        format: StoredFormat,
        texels: u32,
        uses: TextureUses,
    ) -> Result<Image> {
        let size = [BUFFER_TEXTURE_ROW, texels.div_ceil(BUFFER_TEXTURE_ROW)];
        texture.copies.retain(|copy| copy.width_and_height() == size);
        if let Some(known) =
            texture.copies.iter().find(|copy| copy.format == format && copy.storage.shape.uses.contains(uses))
        {
            return Ok(known.clone());
        }
        let copy = Storage::new(&self.device, format, Shape { uses, ..Shape::plane(size, 1) })?.level(0);
        texture.copies.push(copy.clone());
        Ok(copy)
    }

    /// A buffer image as a 2D image, for a device without buffer views. Stores reach the buffer at the next barrier.
    pub(super) fn copied_image(
        &mut self,
        texture: &mut BufferTexture,
        format: StoredFormat,
        texels: u32,
        written: bool,
    ) -> Result<Option<hal::View>> {
        let storage = texture.buffer.as_ref().and_then(|buffer| buffer.data().storage.clone());
        let Some(storage) = storage.filter(|_| texels > 0) else { return Ok(None) };
        let copy = self.row_image(texture, format, texels, TextureUses::STORAGE)?;
        let offset = texture.offset as u64;
        self.dirty |= Dirty::IMAGES;
        if !self.images.stored_buffers.iter().any(|stored| Arc::ptr_eq(&stored.copy.storage, &copy.storage)) {
            for (region, layout, start) in runs(&copy, texels) {
                let from = hal::BufferOffset { buffer: Some(storage.handle), offset: offset + start };
                self.device.check(self.queue.copy_buffer_to_texture(&from, &layout, &region))?;
            }
            self.images.stored_buffers.extend(written.then(|| StoredBuffer {
                copy: copy.clone(),
                texels,
                storage,
                offset,
            }));
        }
        copy.view(Viewpoint { storage: true, ..Viewpoint::plain(Dimension::D2, Aspects::COLOR) }).map(Some)
    }

    /// Brings what shaders stored to copies of buffers back to those buffers.
    pub(crate) fn write_back_buffer_images(&mut self) -> Result<()> {
        for StoredBuffer { copy, texels, storage, offset } in std::mem::take(&mut self.images.stored_buffers) {
            self.device.check(self.queue.barrier(hal::Barriers::TRANSFER | hal::Barriers::TARGETS))?;
            for (region, layout, start) in runs(&copy, texels) {
                let to = hal::BufferOffset { buffer: Some(storage.handle), offset: offset + start };
                self.device.check(self.queue.copy_texture_to_buffer(&region, &layout, &to))?;
            }
        }
        Ok(())
    }
}

/// A copy of a buffer image that is newer than its buffer.
pub(super) struct StoredBuffer {
    copy: Image,
    texels: u32,
    storage: Arc<BufferStorage>,
    offset: u64,
}

/// The whole rows of a copy, and the rest of its texels: each with its layout and its start in the buffer.
fn runs(copy: &Image, texels: u32) -> impl Iterator<Item = (hal::TextureRegion, hal::MemoryLayout, u64)> {
    let layout = tight_layout(copy.format.device.block_bytes() as usize, copy.size);
    let (rows, rest) = (texels / BUFFER_TEXTURE_ROW, texels % BUFFER_TEXTURE_ROW);
    let parts =
        [(0, [BUFFER_TEXTURE_ROW, rows, 1]), (rows, [rest, 1, 1])].into_iter().filter(|(_, size)| !size.contains(&0));
    parts.map(move |(row, size)| {
        (copy.part([0, row, 0], size).region(Aspects::COLOR), layout, u64::from(row) * layout.row_bytes)
    })
}
