//! Reading texels into the host's memory or a pixel buffer.
//!
//! What a device cannot read is first drawn, bit for bit, into an integer image that every device can.

use mgl_hal::{Aspects, Encoding, Features, Format, FormatUses, Quirks};
use mgl_state::codec;
use mgl_state::format::InternalFormat;
use mgl_state::pixels::{
    ClientImage, Conversion, ImageSpan, PackOptions, Strides, TexelLayout, join_depth_stencil, tight_bytes, zeroed,
};

use super::blit::Mapping;
use super::client_memory::Memory;
use super::reach::Use;
use super::upload::{block_rows, cut_out, direct_layout, direct_offset, in_blocks, tight_layout};
use super::{Image, StoredFormat};
use crate::{Context, PixelFormat, PixelType, Result};

/// An image in the host's memory, without padding.
pub(crate) struct Texels {
    pub bytes: Vec<u8>,
    pub layout: TexelLayout,
}

impl Texels {
    fn zeroed(layout: TexelLayout, size: [u32; 3]) -> Result<Self> {
        Ok(Self { bytes: zeroed(tight_bytes(layout.bytes(), size))?, layout })
    }

    /// The texels after a conversion from their layout to `layout`.
    pub fn converted(&self, conversion: &Conversion<'_>, layout: TexelLayout) -> Result<Vec<u8>> {
        let mut bytes = zeroed((self.bytes.len() / self.layout.bytes()).saturating_mul(layout.bytes()))?;
        conversion.convert_row(&self.bytes, &mut bytes);
        Ok(bytes)
    }

    pub fn into_layout(self, layout: TexelLayout) -> Result<Vec<u8>> {
        if layout == self.layout {
            Ok(self.bytes)
        } else {
            self.converted(&Conversion::new(self.layout, layout), layout)
        }
    }
}

impl Context {
    /// Reads an image into the application's pixels, whose extent is the image's.
    pub(crate) fn pack_image(
        &mut self,
        image: &Image,
        aspects: Aspects,
        client: &ClientImage,
        options: PackOptions<'_>,
        mut memory: Memory<&mut [u8]>,
    ) -> Result<()> {
        let image = &self.reach(image.clone(), Use::READ)?;
        let conversion = |layout| Conversion::pack(layout, client.layout, image.format.gl, options);
        if aspects == Aspects::COLOR
            && self.can_read(image, aspects)
            && let Some(layout) = direct_layout(client, image)
            && conversion(image.format.layout(aspects)).is_copy()
        {
            let region = image.region(aspects);
            let done = match &mut memory {
                Memory::Host(bytes) => {
                    Some(self.queue.read_texture(&region, &layout, &mut bytes[client.span.start..client.span.end]))
                }
                Memory::Buffer(range) => {
                    direct_offset(range, client).map(|to| self.queue.copy_texture_to_buffer(&region, &layout, &to))
                }
            };
            if let Some(done) = done {
                return self.device.check(done);
            }
        }
        if let Memory::Buffer(range) = &memory
            && let Some(converted) = self.converted_for_buffer(image, client, &options)?
            && let Some((layout, to)) = direct_layout(client, &converted).zip(direct_offset(range, client))
        {
            return self.device.check(self.queue.copy_texture_to_buffer(&converted.region(aspects), &layout, &to));
        }
        let texels = self.download(image, aspects)?;
        self.edit_memory(memory, |bytes| client.write(&texels.bytes, &conversion(texels.layout), bytes))
    }

    /// One layer of colour in the layout of 8-bit RGBA or BGRA pixels, so that capturing it into a buffer does not wait.
    fn converted_for_buffer(
        &mut self,
        image: &Image,
        client: &ClientImage,
        options: &PackOptions<'_>,
    ) -> Result<Option<Image>> {
        let capabilities = &self.device.capabilities;
        let mut formats = [Format::Rgba8Unorm, Format::Bgra8Unorm]
            .map(|device| StoredFormat { gl: InternalFormat::Rgba8, device })
            .into_iter();
        let usable = |format: &StoredFormat| {
            capabilities.format(format.device).uses.contains(FormatUses::RENDER | FormatUses::READ)
        };
        let format = formats.find(|format| format.layout(Aspects::COLOR) == client.layout).filter(usable);
        let Some(format) = format.filter(|_| options.transfer.is_none() && image.size[2] == 1) else { return Ok(None) };
        let converted = Image::plane(&self.device, format, image.width_and_height(), 1)?;
        self.convert_image(&image.linear(), &converted, Aspects::COLOR)?;
        Ok(Some(converted))
    }

    /// Reads a compressed image into the application's blocks.
    pub(crate) fn pack_blocks(&mut self, image: &Image, span: &ImageSpan, memory: Memory<&mut [u8]>) -> Result<()> {
        let blocks = self.read_blocks(image)?;
        self.edit_memory(memory, |bytes| {
            for (row, blocks) in span.strides.rows(in_blocks(image.size)).zip(blocks.chunks_exact(span.row_bytes)) {
                bytes[span.start + row..][..span.row_bytes].copy_from_slice(blocks);
            }
            Ok(())
        })
    }

    fn can_read(&self, image: &Image, aspect: Aspects) -> bool {
        let faulty = aspect == Aspects::DEPTH && self.device.capabilities.quirks.contains(Quirks::NO_DEPTH_READBACK);
        image.samples() == 1 && image.storage.supports(FormatUses::READ) && !faulty
    }

    /// Reads some aspects of an image, in whatever layout is cheapest. Samples are resolved; sRGB is not decoded.
    pub(crate) fn download(&mut self, image: &Image, aspects: Aspects) -> Result<Texels> {
        let image = &self.reach(image.clone(), Use::READ)?;
        let format = image.format;
        if aspects == Aspects::DEPTH | Aspects::STENCIL {
            let depth = self.download(image, Aspects::DEPTH)?.into_layout(format.layout(Aspects::DEPTH))?;
            let stencil = self.download(image, Aspects::STENCIL)?.into_layout(format.layout(Aspects::STENCIL))?;
            return Ok(Texels {
                bytes: join_depth_stencil(format.device, &depth, &stencil)?,
                layout: format.layout(aspects),
            });
        }
        if format.device.is_compressed() {
            return self.download_compressed(image);
        }
        if self.can_read(image, aspects) {
            return self.read_tight(image, aspects, format.layout(aspects));
        }
        let mut all = Texels { bytes: Vec::new(), layout: format.layout(aspects) };
        for (at, layer) in image.each_layer().enumerate() {
            let texels = match layer.samples() > 1 && (aspects == Aspects::COLOR || !self.can_sample(&layer, aspects)) {
                true => self.resolved(&layer).and_then(|resolved| self.download(&resolved, aspects)),
                false => self.download_drawn(&layer.linear(), aspects, layer.width_and_height(), Mapping::IDENTITY),
            }?;
            if image.size[2] == 1 {
                return Ok(texels);
            }
            if at == 0 {
                all = Texels::zeroed(texels.layout, image.size)?;
            }
            all.bytes[at * texels.bytes.len()..][..texels.bytes.len()].copy_from_slice(&texels.bytes);
        }
        Ok(all)
    }

    /// The texels that a blit of one aspect would write to an image of `size`.
    pub(super) fn download_drawn(
        &mut self,
        source: &Image,
        aspect: Aspects,
        size: [u32; 2],
        mapping: Mapping,
    ) -> Result<Texels> {
        if aspect == Aspects::STENCIL && !self.can_sample(source, aspect) {
            let counted = self.stencil_as_color(source)?;
            let texels = self.download_drawn(&counted, Aspects::COLOR, size, mapping)?;
            let bytes = texels.into_layout(counted.format.layout(Aspects::COLOR))?;
            return Ok(Texels { bytes, layout: source.format.layout(aspect) });
        }
        let word = StoredFormat::bits_of(4);
        let (format, pixels, ty) = match source.format.encoding() {
            _ if aspect == Aspects::DEPTH => (word, PixelFormat::Depth, PixelType::Float),
            _ if aspect == Aspects::STENCIL => (word, PixelFormat::Stencil, PixelType::UnsignedInt),
            Encoding::Uint => (StoredFormat::WORDS, PixelFormat::RgbaInteger, PixelType::UnsignedInt),
            Encoding::Sint => (StoredFormat::WORDS, PixelFormat::RgbaInteger, PixelType::Int),
            _ => (StoredFormat::WORDS, PixelFormat::Rgba, PixelType::Float),
        };
        let words = Image::plane(&self.device, format, size, 1)?;
        self.draw_words(source, aspect, &words, mapping)?;
        self.read_tight(&words, Aspects::COLOR, TexelLayout::client(pixels, ty))
    }

    fn read_tight(&mut self, image: &Image, aspect: Aspects, layout: TexelLayout) -> Result<Texels> {
        let (mut texels, rows) = (Texels::zeroed(layout, image.size)?, tight_layout(layout.bytes(), image.size));
        self.device.check(self.queue.read_texture(&image.region(aspect), &rows, &mut texels.bytes)).map(|()| texels)
    }

    /// Decodes the whole blocks around an image, and cuts it out of them.
    fn download_compressed(&mut self, image: &Image) -> Result<Texels> {
        let level = image.storage.level(image.level).seen_as(image.format);
        let round =
            |at: u32, axis: usize, up: u32| if axis < 2 { ((at + up) / 4 * 4).min(level.size[axis]) } else { at };
        let start: [u32; 3] = std::array::from_fn(|axis| round(image.origin[axis], axis, 0));
        let size = std::array::from_fn(|axis| round(image.origin[axis] + image.size[axis], axis, 3) - start[axis]);
        let layout = image.format.layout(Aspects::COLOR);
        let decoded = codec::decompress(image.format.gl, size, &self.read_blocks(&level.part(start, size))?, layout)?;
        let strides = Strides::tight(layout.bytes(), size);
        let first = (image.origin[1] - start[1]) as usize * strides.row
            + (image.origin[0] - start[0]) as usize * layout.bytes();
        Ok(Texels { bytes: cut_out(&decoded[first..], strides, layout.bytes(), image.size)?, layout })
    }

    /// Reads the blocks of a compressed image, without padding.
    pub(crate) fn read_blocks(&mut self, image: &Image) -> Result<Vec<u8>> {
        let image = &self.reach(image.clone(), Use::READ)?;
        let (size, block_bytes) = (in_blocks(image.size), image.format.gl.texel_bytes());
        let mut blocks = zeroed(tight_bytes(block_bytes, size))?;
        if let Some(kept) = &image.storage.blocks {
            let level = &kept.lock()[image.level as usize];
            let (rows, length) = block_rows(image);
            for (at, row) in rows.zip(blocks.chunks_exact_mut(length)).filter(|_| !level.is_empty()) {
                row.copy_from_slice(&level[at..at + length]);
            }
            return Ok(blocks);
        }
        let layout = tight_layout(block_bytes, size);
        if image.storage.supports(FormatUses::READ) || !self.device.capabilities.has(Features::COPY_TEXTURE) {
            self.device.check(self.queue.read_texture(&image.region(Aspects::COLOR), &layout, &mut blocks))?;
            return Ok(blocks);
        }
        let words = Image::plane(&self.device, StoredFormat::bits_of(block_bytes as u32), [size[0], size[1]], 1)?;
        let region = words.region(Aspects::COLOR);
        for (layer, blocks) in image.each_layer().zip(blocks.chunks_exact_mut(layout.layer_bytes as usize)) {
            self.device.check(self.queue.copy_texture(&layer.region(Aspects::COLOR), &region))?;
            self.device.check(self.queue.read_texture(&region, &layout, blocks))?;
        }
        Ok(blocks)
    }
}
