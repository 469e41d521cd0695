//! Writing texels from the host or a pixel buffer.
//!
//! Pixels that already have the device's layout go to it as they lie, so a small upload costs one call and never
//! waits. All others are converted on the host first, small ones in memory that is used again.

use mgl_hal::{self as hal, Aspects, FormatUses};
use mgl_state::codec;
use mgl_state::pixels::{
    ClientImage, Conversion, ImageSpan, Strides, TexelLayout, join_depth_stencil, tight_bytes, zeroed,
};

use super::client_memory::Memory;
use super::download::Texels;
use super::reach::Use;
use super::storage::Shape;
use super::{Image, Storage, StoredFormat};
use crate::{Context, PixelFormat, PixelType, Result};

/// The layout of an image's texels, or blocks, without padding.
pub(super) fn tight_layout(unit_bytes: usize, [width, height, _]: [u32; 3]) -> hal::MemoryLayout {
    let row_bytes = unit_bytes as u64 * u64::from(width);
    hal::MemoryLayout { row_bytes, layer_bytes: row_bytes * u64::from(height) }
}

/// A size in blocks of 4 by 4 texels.
pub(super) fn in_blocks([width, height, depth]: [u32; 3]) -> [u32; 3] {
    [width.div_ceil(4), height.div_ceil(4), depth]
}

/// The layout of the application's pixels for the device, if it can take them as they lie.
#[inline]
pub(super) fn direct_layout(client: &ClientImage, image: &Image) -> Option<hal::MemoryLayout> {
    let ImageSpan { strides, row_bytes, .. } = client.span;
    // The rows of a 1D array are its layers.
    let layer = if client.extent == image.size { strides.image } else { strides.row };
    let regular = strides.row >= row_bytes
        && strides.row.is_multiple_of(client.layout.bytes())
        && layer >= strides.row.saturating_mul(image.size[1] as usize)
        && layer <= i32::MAX as usize;
    let layout = hal::MemoryLayout { row_bytes: strides.row as u64, layer_bytes: layer as u64 };
    (regular && client.is_plain() && image.format.gl.compression().is_none()).then_some(layout)
}

/// Where the first row lies in a pixel buffer, if the device can copy colour from or to there.
pub(super) fn direct_offset(range: &hal::BufferRange, client: &ClientImage) -> Option<hal::BufferOffset> {
    let offset = range.offset + client.span.start as u64;
    offset
        .is_multiple_of(client.layout.bytes().max(4) as u64)
        .then_some(hal::BufferOffset { buffer: range.buffer, offset })
}

/// Where each row of blocks of an image lies among those of its whole level, and how long a row is.
pub(super) fn block_rows(image: &Image) -> (impl Iterator<Item = usize>, usize) {
    let bytes = image.format.gl.texel_bytes();
    let strides = Strides::tight(bytes, in_blocks(image.storage.level_size(image.level)));
    let [x, y, z] = in_blocks(image.origin).map(|at| at as usize);
    let (start, size) = (z * strides.image + y * strides.row + x * bytes, in_blocks(image.size));
    (strides.rows(size).map(move |row| start + row), size[0] as usize * bytes)
}

/// A copy, without padding, of the texels or blocks that start at the first byte.
pub(super) fn cut_out(bytes: &[u8], strides: Strides, unit_bytes: usize, size: [u32; 3]) -> Result<Vec<u8>> {
    let mut copy = zeroed(tight_bytes(unit_bytes, size))?;
    for (row, start) in copy.chunks_exact_mut(unit_bytes * size[0] as usize).zip(strides.rows(size)) {
        row.copy_from_slice(&bytes[start..][..row.len()]);
    }
    Ok(copy)
}

/// How pixels of one format and type become the colour of one stored format.
pub(super) struct Method {
    pub key: ((PixelFormat, PixelType), StoredFormat),
    pub pixel: TexelLayout,
    pub texel_bytes: usize,
    pub conversion: Conversion<'static>,
}

/// What uploads of colour keep for the next one, since games make hundreds of small ones alike in a frame.
#[derive(Default)]
pub(super) struct Unpacker {
    pub last: Option<Method>,
    pub scratch: Vec<u8>,
}

impl Unpacker {
    /// The most memory that stays with a context.
    const KEPT_BYTES: usize = 4 << 20;

    #[inline]
    fn conversion(&mut self, client: &ClientImage, format: StoredFormat) -> &Conversion<'static> {
        let key = (client.pixels, format);
        self.last.take_if(|last| last.key != key);
        let new = || Method {
            key,
            pixel: client.layout,
            texel_bytes: format.device.block_bytes() as usize,
            conversion: Conversion::unpack(client.layout, format.layout(Aspects::COLOR), format.gl, None),
        };
        &self.last.get_or_insert_with(new).conversion
    }

    /// Gives `write` the size of a texel of this format, and the pixels as such texels.
    fn convert(
        &mut self,
        client: &ClientImage,
        memory: &[u8],
        format: StoredFormat,
        write: impl FnOnce(usize, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let (conversion, texel_bytes) = (*self.conversion(client, format), format.device.block_bytes() as usize);
        let length = tight_bytes(texel_bytes, client.extent);
        if length > Self::KEPT_BYTES {
            return write(texel_bytes, &client.read_to_vec(memory, &conversion)?);
        }
        if self.scratch.len() < length {
            self.scratch = zeroed(length.next_power_of_two())?;
        }
        client.read(memory, &conversion, &mut self.scratch[..length])?;
        write(texel_bytes, &self.scratch[..length])
    }
}

impl Context {
    /// Writes the application's pixels, whose extent is the image's, with pixel transfer.
    #[inline]
    pub(crate) fn unpack_image(
        &mut self,
        image: Image,
        aspects: Aspects,
        client: &ClientImage,
        memory: &Memory<&[u8]>,
    ) -> Result<()> {
        let image = self.reach(image, Use::WRITE)?;
        let has_transfer = self.images.transfer.affects(&client.layout);
        if aspects == Aspects::COLOR && image.format.gl.compression().is_none() && !has_transfer {
            return self.unpack_colors(&image, client, memory);
        }
        let (bytes, transfer) = (self.load_memory(memory)?, has_transfer.then(|| self.images.transfer.clone()));
        self.upload(&image, aspects, |layout| {
            client.read_to_vec(&bytes, &Conversion::unpack(client.layout, layout, image.format.gl, transfer.as_ref()))
        })
    }

    #[inline]
    fn unpack_colors(&mut self, image: &Image, client: &ClientImage, memory: &Memory<&[u8]>) -> Result<()> {
        let region = image.region(Aspects::COLOR);
        if self.images.unpacker.conversion(client, image.format).is_copy()
            && let Some(layout) = direct_layout(client, image)
        {
            let done = match memory {
                Memory::Host(bytes) => {
                    Some(self.queue.write_texture(&region, &layout, &bytes[client.span.start..client.span.end]))
                }
                Memory::Buffer(range) => direct_offset(range, client)
                    .map(|source| self.queue.copy_buffer_to_texture(&source, &layout, &region)),
            };
            if let Some(done) = done {
                return self.device.check(done);
            }
        }
        let bytes = self.load_memory(memory)?;
        self.images.unpacker.convert(client, &bytes, image.format, |texel_bytes, texels| {
            self.device.check(self.queue.write_texture(&region, &tight_layout(texel_bytes, image.size), texels))
        })
    }

    /// Writes the application's compressed blocks.
    pub(crate) fn unpack_blocks(&mut self, image: &Image, span: &ImageSpan, memory: &Memory<&[u8]>) -> Result<()> {
        let (bytes, size) = (self.load_memory(memory)?, in_blocks(image.size));
        if span.strides == Strides::tight(image.format.gl.texel_bytes(), size) {
            return self.write_blocks(image, &bytes[span.start..span.end]);
        }
        self.write_blocks(image, &cut_out(&bytes[span.start..], span.strides, image.format.gl.texel_bytes(), size)?)
    }

    /// Writes texels of any layout.
    pub(crate) fn upload_texels(&mut self, image: &Image, aspects: Aspects, texels: &Texels) -> Result<()> {
        let format = image.format.gl;
        self.upload(image, aspects, |layout| {
            texels.converted(&Conversion::unpack(texels.layout, layout, format, None), layout)
        })
    }

    /// Writes some aspects of an image. `texels` gives them without padding, in the layout that it is asked for.
    pub(crate) fn upload(
        &mut self,
        image: &Image,
        aspects: Aspects,
        texels: impl Fn(TexelLayout) -> Result<Vec<u8>>,
    ) -> Result<()> {
        let image = &self.reach(image.clone(), Use::WRITE)?;
        let format = image.format;
        if format.gl.compression().is_some() {
            let layout = TexelLayout::client(PixelFormat::Rgba, PixelType::Float);
            return self.write_blocks(image, &codec::compress(format.gl, image.size, &texels(layout)?, layout)?);
        }
        let held = format.device.aspects();
        if held.bits().is_power_of_two() || image.storage.supports(FormatUses::WRITE_ASPECT) {
            return aspects
                .iter()
                .try_for_each(|aspect| self.write_tight(image, aspect, &texels(format.layout(aspect))?));
        }
        if aspects == held {
            return self.write_tight(image, held, &texels(format.layout(held))?);
        }
        // The device takes depth and stencil only together, so one that must stay alone is drawn in from a copy.
        let aspect = |aspect: Aspects| match format.layout(aspect) {
            layout if aspects == aspect => texels(layout),
            layout => zeroed(tight_bytes(layout.bytes(), image.size)),
        };
        let joined = join_depth_stencil(format.device, &aspect(Aspects::DEPTH)?, &aspect(Aspects::STENCIL)?)?;
        if aspects == format.aspects() {
            return self.write_tight(image, held, &joined);
        }
        let copy = Storage::new(&self.device, format, Shape::layers(image.size, 1, image.size[2] > 1))?.level(0);
        self.write_tight(&copy, held, &joined)?;
        self.convert_image(&copy, image, aspects)
    }

    fn write_tight(&mut self, image: &Image, aspects: Aspects, texels: &[u8]) -> Result<()> {
        let layout = tight_layout(image.format.layout(aspects).bytes(), image.size);
        self.device.check(self.queue.write_texture(&image.region(aspects), &layout, texels))
    }

    /// Writes the blocks of a compressed image, which lie without padding. A device that lacks the format gets them
    /// decoded.
    pub(crate) fn write_blocks(&mut self, image: &Image, blocks: &[u8]) -> Result<()> {
        let image = &self.reach(image.clone(), Use::WRITE)?;
        let format = image.format;
        if let Some(kept) = &image.storage.blocks {
            let level = &mut kept.lock()[image.level as usize];
            if level.is_empty() {
                let size = in_blocks(image.storage.level_size(image.level));
                *level = zeroed(tight_bytes(format.gl.texel_bytes(), size))?;
            }
            let (rows, length) = block_rows(image);
            rows.zip(blocks.chunks_exact(length)).for_each(|(at, row)| level[at..at + length].copy_from_slice(row));
        }
        if !format.device.is_compressed() {
            let texels = codec::decompress(format.gl, image.size, blocks, format.layout(Aspects::COLOR))?;
            return self.write_tight(image, Aspects::COLOR, &texels);
        }
        let layout = tight_layout(format.gl.texel_bytes(), in_blocks(image.size));
        self.device.check(self.queue.write_texture(&image.region(Aspects::COLOR), &layout, blocks))
    }
}
