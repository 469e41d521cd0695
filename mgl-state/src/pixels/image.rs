//! Where an image lies in the application's memory (GL 4.6 §8.4.4.1, §8.7).

use super::{Conversion, PixelFormat, PixelStore, PixelType, Strides, TexelLayout};
use crate::format::Compression;
use crate::{Result, gl_error, require};

/// The rows of an image, counted from the application's pointer. None of its sizes overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImageSpan {
    /// Where the first row starts.
    pub start: usize,
    /// Where the last row ends: the bytes that the application must supply. 0 for an empty image.
    pub end: usize,
    /// How the rows lie.
    pub strides: Strides,
    /// The bytes in use of each row.
    pub row_bytes: usize,
}

impl ImageSpan {
    /// All figures count bytes or rows. They come from 32-bit factors, so they cannot overflow 128 bits.
    fn new(
        row_bytes: u128,
        row_stride: u128,
        rows_per_image: u32,
        skip: [u128; 3],
        [rows, images]: [u32; 2],
    ) -> Result<Self> {
        if row_bytes == 0 || rows == 0 || images == 0 {
            return Ok(Self { start: 0, end: 0, strides: Strides::default(), row_bytes: 0 });
        }
        let image_stride = row_stride * u128::from(rows_per_image);
        let start = skip[0] + skip[1] * row_stride + skip[2] * image_stride;
        let end = start + u128::from(images - 1) * image_stride + u128::from(rows - 1) * row_stride + row_bytes;
        let size = |bytes: u128| {
            let too_large = |_| gl_error!(InvalidOperation, "the pixels span more memory than there can be");
            isize::try_from(bytes).map(|bytes| bytes as usize).map_err(too_large)
        };
        let strides = Strides { row: size(row_stride)?, image: size(image_stride)? };
        Ok(Self { start: size(start)?, end: size(end)?, strides, row_bytes: size(row_bytes)? })
    }

    /// The span of a compressed image, whose rows are rows of blocks. `dimensions` is that of the command.
    pub fn compressed(compression: Compression, store: &PixelStore, extent: [u32; 3], dimensions: u32) -> Result<Self> {
        let blocks = |size: u32| size.div_ceil(Compression::BLOCK_SIZE);
        let block_bytes = compression.block_bytes() as u128;
        let mut skip = [0; 3];
        let mut lengths = [extent[0], extent[1]];
        for axis in 0..dimensions.min(3) as usize {
            let block = store.block_extent[axis];
            if block == 0 || store.block_bytes == 0 {
                continue;
            }
            let skipped = store.skip[axis];
            require!(skipped.is_multiple_of(block), InvalidOperation, "a skip of {skipped} is not whole blocks");
            skip[axis] = u128::from(skipped / block);
            if let Some(&length @ 1..) = [store.row_length, store.image_height].get(axis) {
                lengths[axis] = length;
            }
        }
        skip[0] *= block_bytes;
        let [row_bytes, row_stride] = [extent[0], lengths[0]].map(|width| u128::from(blocks(width)) * block_bytes);
        Self::new(row_bytes, row_stride, blocks(lengths[1]), skip, [blocks(extent[1]), extent[2]])
    }

    /// The error of memory that is too short for the image.
    pub fn check_length(&self, length: usize) -> Result<()> {
        require!(length >= self.end, InvalidOperation, "the pixels need {} bytes, but there are {length}", self.end);
        Ok(())
    }
}

/// An uncompressed image in the application's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientImage {
    /// Where it lies.
    pub span: ImageSpan,
    /// The layout of its pixels, once their bytes are swapped or their bits spread out.
    pub layout: TexelLayout,
    /// Its width, height and depth.
    pub extent: [u32; 3],
    scramble: Scramble,
}

/// What must be undone before pixels have their layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Scramble {
    None,
    SwappedBytes(usize),
    Bits { first: usize, lsb_first: bool },
}

impl ClientImage {
    /// The image that a command of `dimensions` (1, 2 or 3) describes.
    pub fn new(
        format: PixelFormat,
        pixel_type: PixelType,
        store: &PixelStore,
        extent: [u32; 3],
        dimensions: u32,
    ) -> Result<Self> {
        let layout = TexelLayout::client(format, pixel_type);
        let or = |stated: u32, own: u32| if stated == 0 { own } else { stated };
        let pixel_bits = if pixel_type == PixelType::Bitmap { 1 } else { layout.bytes() as u128 * 8 };
        let bits = |pixels: u32| u128::from(pixels) * pixel_bits;
        let first_bit = bits(store.skip[0]) % 8;
        let row_bytes = if extent[0] == 0 { 0 } else { (first_bit + bits(extent[0])).div_ceil(8) };
        let row_stride =
            bits(or(store.row_length, extent[0])).div_ceil(8).next_multiple_of(store.alignment.max(1).into());
        let (rows_per_image, skip_images) =
            if dimensions == 3 { (or(store.image_height, extent[1]), store.skip[2]) } else { (extent[1], 0) };
        let skip = [bits(store.skip[0]) / 8, store.skip[1].into(), skip_images.into()];
        let span = ImageSpan::new(row_bytes, row_stride, rows_per_image, skip, [extent[1], extent[2]])?;
        let scramble = match pixel_type.element_bytes() {
            _ if pixel_type == PixelType::Bitmap => {
                Scramble::Bits { first: first_bit as usize, lsb_first: store.lsb_first }
            }
            size @ 2.. if store.swap_bytes => Scramble::SwappedBytes(size),
            _ => Scramble::None,
        };
        Ok(Self { span, layout, extent, scramble })
    }

    /// Whether its rows are plain runs of [`layout`](Self::layout), so that a device can copy them.
    pub fn is_plain(&self) -> bool {
        self.scramble == Scramble::None
    }

    /// Each row's place here, and in an image with other strides.
    fn rows(&self, other: Strides) -> impl Iterator<Item = (std::ops::Range<usize>, usize)> {
        let ImageSpan { start, strides, row_bytes, .. } = self.span;
        let extent = if row_bytes == 0 { [0; 3] } else { self.extent };
        strides.rows(extent).map(move |row| start + row..start + row + row_bytes).zip(other.rows(extent))
    }

    fn scratch_row(&self) -> Vec<u8> {
        vec![0; if self.is_plain() || self.span.end == 0 { 0 } else { self.extent[0] as usize * self.layout.bytes() }]
    }

    /// Converts the pixels at `memory`, the application's pointer, into `texels`, which must hold the image.
    pub fn read(&self, memory: &[u8], conversion: &Conversion<'_>, texels: &mut [u8], strides: Strides) -> Result<()> {
        self.span.check_length(memory.len())?;
        let mut scratch = self.scratch_row();
        for (own, other) in self.rows(strides) {
            let mut row = &memory[own];
            match self.scramble {
                Scramble::None => {}
                Scramble::SwappedBytes(size) => swap_bytes(row, &mut scratch, size),
                Scramble::Bits { first, lsb_first } => {
                    for (pixel, at) in scratch.iter_mut().zip(first..) {
                        *pixel = (row[at / 8] & bit(at, lsb_first) != 0).into();
                    }
                }
            }
            if !self.is_plain() {
                row = &scratch;
            }
            conversion.convert_row(row, &mut texels[other..][..self.extent[0] as usize * conversion.to.bytes()]);
        }
        Ok(())
    }

    /// As [`read`](Self::read), into a new image without padding.
    pub fn read_to_vec(&self, memory: &[u8], conversion: &Conversion<'_>) -> Result<Vec<u8>> {
        self.span.check_length(memory.len())?;
        let strides = Strides::tight(conversion.to.bytes(), self.extent);
        let mut texels = zeroed(strides.image.saturating_mul(self.extent[2] as usize))?;
        self.read(memory, conversion, &mut texels, strides)?;
        Ok(texels)
    }

    /// Converts `texels`, which must hold the image, into the pixels at `memory`, the application's pointer.
    pub fn write(&self, texels: &[u8], strides: Strides, conversion: &Conversion<'_>, memory: &mut [u8]) -> Result<()> {
        self.span.check_length(memory.len())?;
        let mut scratch = self.scratch_row();
        for (own, other) in self.rows(strides) {
            let row = &mut memory[own];
            let source = &texels[other..][..self.extent[0] as usize * conversion.from.bytes()];
            conversion.convert_row(source, if self.is_plain() { row } else { &mut scratch });
            match self.scramble {
                Scramble::None => {}
                Scramble::SwappedBytes(size) => swap_bytes(&scratch, row, size),
                Scramble::Bits { first, lsb_first } => {
                    for (pixel, at) in scratch.iter().zip(first..) {
                        let bit = bit(at, lsb_first);
                        row[at / 8] = row[at / 8] & !bit | if pixel & 1 == 1 { bit } else { 0 };
                    }
                }
            }
        }
        Ok(())
    }
}

/// Zeroed memory, or `GL_OUT_OF_MEMORY`.
pub fn zeroed(bytes: usize) -> Result<Vec<u8>> {
    bytemuck::try_zeroed_vec(bytes)
        .map_err(|()| gl_error!(OutOfMemory, "there is no memory for {bytes} bytes of pixels"))
}

fn bit(at: usize, lsb_first: bool) -> u8 {
    if lsb_first { 1 << (at % 8) } else { 0x80 >> (at % 8) }
}

fn swap_bytes(from: &[u8], to: &mut [u8], size: usize) {
    to.copy_from_slice(from);
    to.chunks_exact_mut(size).for_each(<[u8]>::reverse);
}
