//! Decoding and encoding of compressed images, for devices that lack a format and for commands that cross between
//! compressed and plain pixels.
//!
//! Decoders are exact. Encoders are simple, because GL promises no quality: each fits one line through a block's
//! colours, which is exact enough for flat and smoothly shaded blocks.

mod bptc;
mod eac;
mod etc2;
mod fit;
mod s3tc;

use crate::format::{ComponentKind, Compression as C, InternalFormat};
use crate::pixels::{Conversion, PixelFormat, PixelType, Strides, TexelLayout, tight_bytes, zeroed};
use crate::{Result, gl_error, require};

/// The texels of a block, row by row.
type Block = [[f32; 4]; 16];

fn compression(format: InternalFormat) -> Result<C> {
    format.compression().ok_or_else(|| gl_error!(InvalidOperation, "{format} is not a compressed format"))
}

/// Whether a format's texels are best decoded to bytes, which most devices store them as.
fn decodes_to_bytes(compression: C) -> bool {
    !matches!(compression, C::Rgtc1 | C::Rgtc2 | C::Eac1 | C::Eac2 | C::BptcFloat | C::BptcSignedFloat)
}

fn decode_bytes(compression: C, block: &[u8]) -> [[u8; 4]; 16] {
    let (first, last) = halves(block);
    let with_alpha = |mut texels: [[u8; 4]; 16], alpha: [f32; 16]| {
        texels.iter_mut().zip(alpha).for_each(|(texel, alpha)| texel[3] = (alpha * 255.0 + 0.5) as u8);
        texels
    };
    match compression {
        C::Dxt3 => with_alpha(s3tc::decode_color(last, compression), s3tc::decode_explicit_alpha(first)),
        C::Dxt5 => with_alpha(s3tc::decode_color(last, compression), s3tc::decode_ramp(first, false)),
        C::Bptc => bptc::decode(block),
        C::Etc2 | C::Etc2Alpha1 => etc2::decode(first, compression == C::Etc2Alpha1),
        C::Etc2Alpha8 => with_alpha(etc2::decode(last, false), eac::decode(first, eac::Range::Alpha)),
        _ => s3tc::decode_color(first, compression),
    }
}

fn decode_floats(compression: C, signed: bool, block: &[u8]) -> Block {
    let channel = |bits| match compression {
        C::Rgtc1 | C::Rgtc2 => s3tc::decode_ramp(bits, signed),
        _ => eac::decode(bits, eac::Range::color(signed)),
    };
    if let C::BptcFloat | C::BptcSignedFloat = compression {
        return bptc::decode_float(block, compression == C::BptcSignedFloat);
    }
    let (first, last) = halves(block);
    let (red, green) = (channel(first), if block.len() == 16 { channel(last) } else { [0.0; 16] });
    std::array::from_fn(|at| [red[at], green[at], 0.0, 1.0])
}

/// The first and the last eight bytes, which are the same in a short block.
fn halves(block: &[u8]) -> ([u8; 8], [u8; 8]) {
    (block.first_chunk().copied().unwrap_or_default(), block.last_chunk().copied().unwrap_or_default())
}

fn encode_block(compression: C, signed: bool, texels: &Block) -> [u8; 16] {
    let channel = |at: usize| texels.map(|texel| texel[at]);
    let ramp = |at| s3tc::encode_ramp(channel(at), signed);
    let eac = |at| eac::encode(channel(at), eac::Range::color(signed));
    bytemuck::cast(match compression {
        C::Dxt1 | C::Dxt1Alpha => [s3tc::encode_color(texels, compression); 2],
        C::Dxt3 => [s3tc::encode_explicit_alpha(channel(3)), s3tc::encode_color(texels, compression)],
        C::Dxt5 => [ramp(3), s3tc::encode_color(texels, compression)],
        C::Rgtc1 => [ramp(0); 2],
        C::Rgtc2 => [ramp(0), ramp(1)],
        C::Bptc => return bptc::encode(texels),
        C::BptcFloat | C::BptcSignedFloat => return bptc::encode_float(texels, compression == C::BptcSignedFloat),
        C::Etc2 | C::Etc2Alpha1 => [etc2::encode(texels, compression == C::Etc2Alpha1); 2],
        C::Etc2Alpha8 => [eac::encode(channel(3), eac::Range::Alpha), etc2::encode(texels, false)],
        C::Eac1 => [eac(0); 2],
        C::Eac2 => [eac(0), eac(1)],
    })
}

/// The corner of each block, in the order of memory.
fn corners([width, height, depth]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..depth)
        .flat_map(move |z| (0..height).step_by(4).flat_map(move |y| (0..width).step_by(4).map(move |x| [x, y, z])))
}

/// Decodes tightly packed blocks into an image of `layout` without padding.
pub fn decompress(format: InternalFormat, extent: [u32; 3], blocks: &[u8], layout: TexelLayout) -> Result<Vec<u8>> {
    let compression = compression(format)?;
    let complete = compression.image_bytes(extent).is_some_and(|bytes| bytes <= blocks.len());
    require!(complete, InvalidValue, "{} bytes are too few for the compressed image", blocks.len());
    let strides = Strides::tight(layout.bytes(), extent);
    let mut image = zeroed(tight_bytes(layout.bytes(), extent))?;
    let decoded_type = if decodes_to_bytes(compression) { PixelType::UnsignedByte } else { PixelType::Float };
    let conversion = Conversion::new(TexelLayout::client(PixelFormat::Rgba, decoded_type), layout);
    let size @ [width, height, _] = extent.map(|size| size as usize);
    for (block, [x, y, z]) in blocks.chunks_exact(compression.block_bytes()).zip(corners(size)) {
        let mut store = |decoded: &[u8]| {
            for (row, y) in decoded.chunks_exact(decoded.len() / 4).zip(y..height) {
                let start = z * strides.image + y * strides.row + x * layout.bytes();
                conversion.convert_row(row, &mut image[start..][..(width - x).min(4) * layout.bytes()]);
            }
        };
        if decodes_to_bytes(compression) {
            store(decode_bytes(compression, block).as_flattened());
        } else {
            store(bytemuck::bytes_of(&decode_floats(compression, format.kind() == ComponentKind::Snorm, block)));
        }
    }
    Ok(image)
}

/// Encodes an image of `layout` without padding into tightly packed blocks.
pub fn compress(format: InternalFormat, extent: [u32; 3], image: &[u8], layout: TexelLayout) -> Result<Vec<u8>> {
    let compression = compression(format)?;
    let strides = Strides::tight(layout.bytes(), extent);
    let complete = tight_bytes(layout.bytes(), extent) <= image.len();
    require!(complete, InvalidValue, "{} bytes are too few for the image", image.len());
    let mut blocks = zeroed(compression.image_bytes(extent).unwrap_or(usize::MAX))?;
    let size @ [width, height, _] = extent.map(|size| size as usize);
    for (block, [x, y, z]) in blocks.chunks_exact_mut(compression.block_bytes()).zip(corners(size)) {
        let texels = std::array::from_fn(|at| {
            let (x, y) = ((x + at % 4).min(width - 1), (y + at / 4).min(height - 1));
            let texel = layout.decode(&image[z * strides.image + y * strides.row + x * layout.bytes()..]);
            texel.map(|value| match format.kind() {
                ComponentKind::Unorm => value.clamp(0.0, 1.0) as f32,
                ComponentKind::Snorm => value.clamp(-1.0, 1.0) as f32,
                _ => value as f32,
            })
        });
        let encoded = encode_block(compression, format.kind() == ComponentKind::Snorm, &texels);
        block.copy_from_slice(&encoded[..block.len()]);
    }
    Ok(blocks)
}
