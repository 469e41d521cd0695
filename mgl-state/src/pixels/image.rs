//! Where an image lies in the application's memory (GL 4.6 §8.4.4.1, §8.7).

use std::ops::Range;

use super::{Conversion, PixelFormat, PixelStore, PixelType, TexelLayout};
use crate::format::Compression;
use crate::{Result, gl_error, require};

/// How rows lie in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Strides {
    /// The bytes from one row to the next.
    pub row: usize,
    /// The bytes from one layer or slice to the next.
    pub image: usize,
}

impl Strides {
    /// Those of an image without padding.
    #[inline]
    pub const fn tight(texel_bytes: usize, [width, height, _]: [u32; 3]) -> Self {
        let row = texel_bytes.saturating_mul(width as usize);
        Self { row, image: row.saturating_mul(height as usize) }
    }

    /// Where each row starts.
    pub fn rows(self, [_, height, depth]: [u32; 3]) -> impl Iterator<Item = usize> {
        (0..depth as usize).flat_map(move |z| (0..height as usize).map(move |y| z * self.image + y * self.row))
    }
}

/// The bytes of an image without padding; `usize::MAX`, which no allocation has, if they overflow.
#[inline]
pub const fn tight_bytes(texel_bytes: usize, extent: [u32; 3]) -> usize {
    Strides::tight(texel_bytes, extent).image.saturating_mul(extent[2] as usize)
}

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
    /// All figures count bytes or rows.
    #[inline]
    fn new(row_bytes: u64, row_stride: u64, rows_per_image: u32, skip: [u64; 3], extent: [u32; 2]) -> Result<Self> {
        let [rows, images] = extent.map(u64::from);
        if row_bytes == 0 || rows == 0 || images == 0 {
            return Ok(Self { start: 0, end: 0, strides: Strides::default(), row_bytes: 0 });
        }
        let image_stride = row_stride.saturating_mul(rows_per_image.into());
        let place = |byte: u64, row: u64, image: u64| {
            byte.saturating_add(row.saturating_mul(row_stride)).saturating_add(image.saturating_mul(image_stride))
        };
        let start = place(skip[0], skip[1], skip[2]);
        let end = start.saturating_add(place(row_bytes, rows - 1, images - 1));
        let fits = end.max(image_stride) <= isize::MAX as u64;
        require!(fits, InvalidOperation, "the pixels span more memory than there can be");
        let strides = Strides { row: row_stride as usize, image: image_stride as usize };
        Ok(Self { start: start as usize, end: end as usize, strides, row_bytes: row_bytes as usize })
    }

    /// The span of a compressed image, whose rows are rows of blocks. `dimensions` is that of the command.
    pub fn compressed(compression: Compression, store: &PixelStore, extent: [u32; 3], dimensions: u32) -> Result<Self> {
        let blocks = |size: u32| size.div_ceil(Compression::BLOCK_SIZE);
        let block_bytes = compression.block_bytes() as u64;
        let mut skip = [0; 3];
        let mut lengths = [extent[0], extent[1]];
        for axis in 0..dimensions.min(3) as usize {
            let block = store.block_extent[axis];
            if block == 0 || store.block_bytes == 0 {
                continue;
            }
            let skipped = store.skip[axis];
            require!(skipped.is_multiple_of(block), InvalidOperation, "a skip of {skipped} is not whole blocks");
            skip[axis] = u64::from(skipped / block);
            if let Some(&length @ 1..) = [store.row_length, store.image_height].get(axis) {
                lengths[axis] = length;
            }
        }
        skip[0] *= block_bytes;
        let [row_bytes, row_stride] = [extent[0], lengths[0]].map(|width| u64::from(blocks(width)) * block_bytes);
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
    /// The format and type of its pixels.
    pub pixels: (PixelFormat, PixelType),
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
    #[inline]
    pub fn new(
        format: PixelFormat,
        pixel_type: PixelType,
        store: &PixelStore,
        extent: [u32; 3],
        dimensions: u32,
    ) -> Result<Self> {
        let layout = TexelLayout::client(format, pixel_type);
        let [row_length, image_height] = store.lengths(extent);
        let pixel_bits = if pixel_type == PixelType::Bitmap { 1 } else { layout.bytes() as u64 * 8 };
        let bits = |pixels: u32| u64::from(pixels) * pixel_bits;
        let first_bit = bits(store.skip[0]) % 8;
        let row_bytes = if extent[0] == 0 { 0 } else { (first_bit + bits(extent[0])).div_ceil(8) };
        let row_stride = bits(row_length).div_ceil(8).next_multiple_of(store.alignment.max(1).into());
        let (rows_per_image, skip_images) =
            if dimensions == 3 { (image_height, store.skip[2]) } else { (extent[1], 0) };
        let skip = [bits(store.skip[0]) / 8, store.skip[1].into(), skip_images.into()];
        let span = ImageSpan::new(row_bytes, row_stride, rows_per_image, skip, [extent[1], extent[2]])?;
        let scramble = match pixel_type.element_bytes() {
            _ if pixel_type == PixelType::Bitmap => {
                Scramble::Bits { first: first_bit as usize, lsb_first: store.lsb_first }
            }
            size @ 2.. if store.swap_bytes => Scramble::SwappedBytes(size),
            _ => Scramble::None,
        };
        Ok(Self { span, pixels: (format, pixel_type), layout, extent, scramble })
    }

    /// Whether its rows are plain runs of [`layout`](Self::layout), so that a device can copy them.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.scramble == Scramble::None
    }

    /// Visits the bytes of each row, with its pixels' numbers. Plain rows without a gap between them count as one.
    #[inline]
    fn for_each_row(&self, mut visit: impl FnMut(Range<usize>, Range<usize>)) {
        let ImageSpan { start, strides, mut row_bytes, .. } = self.span;
        let [mut width, mut height, depth] =
            if row_bytes == 0 { [0; 3] } else { self.extent.map(|size| size as usize) };
        if self.is_plain() && strides.row == row_bytes {
            (width, row_bytes, height) = (width * height, row_bytes * height, 1);
        }
        for image in 0..depth {
            for row in 0..height {
                let (byte, pixel) = (start + image * strides.image + row * strides.row, (image * height + row) * width);
                visit(byte..byte + row_bytes, pixel..pixel + width);
            }
        }
    }

    /// Room for one row in its layout, unless it has that already.
    fn scratch_row(&self) -> Result<Vec<u8>> {
        let needless = self.is_plain() || self.span.end == 0;
        if needless { Ok(Vec::new()) } else { zeroed(tight_bytes(self.layout.bytes(), [self.extent[0], 1, 1])) }
    }

    /// Converts the pixels at `memory`, the application's pointer, into `texels`, which must hold the image without
    /// padding.
    pub fn read(&self, memory: &[u8], conversion: &Conversion<'_>, texels: &mut [u8]) -> Result<()> {
        self.span.check_length(memory.len())?;
        let (mut scratch, size) = (self.scratch_row()?, conversion.to.bytes());
        self.for_each_row(|bytes, pixels| {
            let (row, texels) = (&memory[bytes], &mut texels[pixels.start * size..pixels.end * size]);
            match self.scramble {
                Scramble::None => return conversion.convert_row(row, texels),
                Scramble::SwappedBytes(size) => swap_bytes(row, &mut scratch, size),
                Scramble::Bits { first, lsb_first } => {
                    for (pixel, at) in scratch.iter_mut().zip(first..) {
                        *pixel = (row[at / 8] & bit(at, lsb_first) != 0).into();
                    }
                }
            }
            conversion.convert_row(&scratch, texels);
        });
        Ok(())
    }

    /// As [`read`](Self::read), into a new image.
    pub fn read_to_vec(&self, memory: &[u8], conversion: &Conversion<'_>) -> Result<Vec<u8>> {
        self.span.check_length(memory.len())?;
        let mut texels = zeroed(tight_bytes(conversion.to.bytes(), self.extent))?;
        self.read(memory, conversion, &mut texels).map(|()| texels)
    }

    /// Converts `texels`, which must hold the image without padding, into the pixels at `memory`, the application's
    /// pointer.
    pub fn write(&self, texels: &[u8], conversion: &Conversion<'_>, memory: &mut [u8]) -> Result<()> {
        self.span.check_length(memory.len())?;
        let (mut scratch, size) = (self.scratch_row()?, conversion.from.bytes());
        self.for_each_row(|bytes, pixels| {
            let (row, texels) = (&mut memory[bytes], &texels[pixels.start * size..pixels.end * size]);
            conversion.convert_row(texels, if self.is_plain() { row } else { &mut scratch });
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
        });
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
