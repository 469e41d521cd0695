//! The state of `glPixelStore` (GL 4.6 §8.4.1).

use crate::{Result, gl, gl_enum, require};

gl_enum! {
    /// A parameter of `glPixelStore`.
    pub enum PixelStoreParameter {
        PackSwapBytes = PACK_SWAP_BYTES,
        PackLsbFirst = PACK_LSB_FIRST,
        PackRowLength = PACK_ROW_LENGTH,
        PackImageHeight = PACK_IMAGE_HEIGHT,
        PackSkipPixels = PACK_SKIP_PIXELS,
        PackSkipRows = PACK_SKIP_ROWS,
        PackSkipImages = PACK_SKIP_IMAGES,
        PackAlignment = PACK_ALIGNMENT,
        PackCompressedBlockWidth = PACK_COMPRESSED_BLOCK_WIDTH,
        PackCompressedBlockHeight = PACK_COMPRESSED_BLOCK_HEIGHT,
        PackCompressedBlockDepth = PACK_COMPRESSED_BLOCK_DEPTH,
        PackCompressedBlockSize = PACK_COMPRESSED_BLOCK_SIZE,
        UnpackSwapBytes = UNPACK_SWAP_BYTES,
        UnpackLsbFirst = UNPACK_LSB_FIRST,
        UnpackRowLength = UNPACK_ROW_LENGTH,
        UnpackImageHeight = UNPACK_IMAGE_HEIGHT,
        UnpackSkipPixels = UNPACK_SKIP_PIXELS,
        UnpackSkipRows = UNPACK_SKIP_ROWS,
        UnpackSkipImages = UNPACK_SKIP_IMAGES,
        UnpackAlignment = UNPACK_ALIGNMENT,
        UnpackCompressedBlockWidth = UNPACK_COMPRESSED_BLOCK_WIDTH,
        UnpackCompressedBlockHeight = UNPACK_COMPRESSED_BLOCK_HEIGHT,
        UnpackCompressedBlockDepth = UNPACK_COMPRESSED_BLOCK_DEPTH,
        UnpackCompressedBlockSize = UNPACK_COMPRESSED_BLOCK_SIZE,
    }
}

#[doc(hidden)]
impl PixelStoreParameter {
    const PER_DIRECTION: usize = 12;

    /// Whether it is for pixels that GL writes.
    pub const fn is_pack(self) -> bool {
        self.index() < Self::PER_DIRECTION
    }

    /// Whether it is a boolean, so that `glPixelStoref` does not round it.
    pub const fn is_boolean(self) -> bool {
        matches!(self.to_gl(), gl::PACK_SWAP_BYTES | gl::PACK_LSB_FIRST | gl::UNPACK_SWAP_BYTES | gl::UNPACK_LSB_FIRST)
    }
}

/// How pixels lie in the application's memory, for one direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PixelStore {
    /// Whether the bytes of each element are reversed.
    pub swap_bytes: bool,
    /// Whether a bitmap's first pixel is the lowest bit of its byte.
    pub lsb_first: bool,
    /// The pixels of a row, or 0 for the image's width.
    pub row_length: u32,
    /// The rows of a slice, or 0 for the image's height.
    pub image_height: u32,
    /// The pixels, rows and slices before the first one used.
    pub skip: [u32; 3],
    /// The multiple of bytes at which each row starts.
    pub alignment: u32,
    /// The width, height and depth of a compressed block, or 0.
    pub block_extent: [u32; 3],
    /// The bytes of a compressed block, or 0.
    pub block_bytes: u32,
}

impl Default for PixelStore {
    fn default() -> Self {
        Self { alignment: 4, ..Self::TIGHT }
    }
}

impl PixelStore {
    /// Rows without padding.
    pub const TIGHT: Self = Self {
        swap_bytes: false,
        lsb_first: false,
        row_length: 0,
        image_height: 0,
        skip: [0; 3],
        alignment: 1,
        block_extent: [0; 3],
        block_bytes: 0,
    };

    /// The pixels from one row of an image to the next, and the rows from one slice to the next.
    #[inline]
    pub fn lengths(&self, [width, height, _]: [u32; 3]) -> [u32; 2] {
        [(self.row_length, width), (self.image_height, height)]
            .map(|(stated, own)| if stated == 0 { own } else { stated })
    }

    #[inline]
    fn number(&mut self, at: usize) -> &mut u32 {
        match at {
            2 => &mut self.row_length,
            3 => &mut self.image_height,
            4..=6 => &mut self.skip[at - 4],
            7 => &mut self.alignment,
            8..=10 => &mut self.block_extent[at - 8],
            _ => &mut self.block_bytes,
        }
    }

    /// Sets a parameter, whichever direction it names.
    #[inline]
    pub fn set(&mut self, parameter: PixelStoreParameter, value: i32) -> Result<()> {
        match parameter.index() % PixelStoreParameter::PER_DIRECTION {
            0 => self.swap_bytes = value != 0,
            1 => self.lsb_first = value != 0,
            at => {
                let is_alignment = matches!(parameter.to_gl(), gl::PACK_ALIGNMENT | gl::UNPACK_ALIGNMENT);
                let valid = if is_alignment { matches!(value, 1 | 2 | 4 | 8) } else { value >= 0 };
                require!(valid, InvalidValue, "{parameter} cannot be {value}");
                *self.number(at) = value as u32;
            }
        }
        Ok(())
    }

    /// The value of a parameter, whichever direction it names.
    pub fn get(mut self, parameter: PixelStoreParameter) -> i32 {
        match parameter.index() % PixelStoreParameter::PER_DIRECTION {
            0 => self.swap_bytes.into(),
            1 => self.lsb_first.into(),
            at => *self.number(at) as i32,
        }
    }
}
