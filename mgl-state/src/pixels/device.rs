//! The layouts of a device's uncompressed texels.

use super::layout::{Channel, Field, TexelLayout};
use super::number::Number;
use super::{PixelFormat as P, PixelType as T, zeroed};
use crate::Result;
use mgl_hal::{Aspects, Encoding, Format};

impl TexelLayout {
    /// The layout in which some aspects of a format cross the seam; `None` if the format is compressed.
    ///
    /// Depth and stencil together are laid out as `GL_UNSIGNED_INT_24_8` or `GL_FLOAT_32_UNSIGNED_INT_24_8_REV`.
    pub fn device(format: Format, aspects: Aspects) -> Option<Self> {
        let aspects = aspects & format.aspects();
        let both = aspects == Aspects::DEPTH | Aspects::STENCIL;
        let (order, pixel_type) = match format {
            _ if format.is_compressed() => return None,
            _ if aspects == Aspects::STENCIL || format == Format::Stencil8 => (P::Stencil, T::UnsignedByte),
            Format::Depth24Stencil8 if both => (P::DepthStencil, T::UnsignedInt248),
            Format::Depth32FloatStencil8 if both => (P::DepthStencil, T::Float32UnsignedInt248Rev),
            Format::Depth24 | Format::Depth24Stencil8 => {
                return Some(Self::new(4, [Field::new(Channel::Depth, Number::Unorm, 0, 24)]));
            }
            Format::Depth16 => (P::Depth, T::UnsignedShort),
            Format::Depth32Float | Format::Depth32FloatStencil8 => (P::Depth, T::Float),
            Format::Bgra8Unorm | Format::Bgra8Srgb => (P::Bgra, T::UnsignedByte),
            Format::R5G6B5Unorm => (P::Rgb, T::UnsignedShort565),
            Format::Rgba4Unorm => (P::Rgba, T::UnsignedShort4444),
            Format::Rgb5A1Unorm => (P::Rgba, T::UnsignedShort5551),
            Format::Rgb10A2Unorm => (P::Rgba, T::UnsignedInt2101010Rev),
            Format::Rgb10A2Uint => (P::RgbaInteger, T::UnsignedInt2101010Rev),
            Format::Rg11B10Float => (P::Rgb, T::UnsignedInt10F11F11FRev),
            Format::Rgb9E5Float => (P::Rgb, T::UnsignedInt5999Rev),
            _ => {
                let number = match format.encoding() {
                    Encoding::Snorm => Number::Snorm,
                    Encoding::Float => Number::Float,
                    Encoding::Uint => Number::Uint,
                    Encoding::Sint => Number::Int,
                    _ => Number::Unorm,
                };
                let bits = (format.block_bytes() / format.channels() * 8) as u8;
                let channels = P::Rgba.channels().iter().zip(0..format.channels() as u8);
                let fields = channels.map(|(&channel, at)| Field::new(channel, number, at * bits, bits));
                return Some(Self::new(format.block_bytes() as u8, fields));
            }
        };
        Some(Self::client(order, pixel_type))
    }
}

/// Joins the two aspects of a depth and stencil format, each as it was read, into the layout that has both.
pub fn join_depth_stencil(format: Format, depth: &[u8], stencil: &[u8]) -> Result<Vec<u8>> {
    let is_packed = format == Format::Depth24Stencil8;
    let texel_bytes = if is_packed { 4 } else { 8 };
    let mut joined = zeroed(stencil.len().saturating_mul(texel_bytes))?;
    let texels = depth.as_chunks::<4>().0.iter().zip(stencil);
    for (texel, (&[a, b, c, d], &stencil)) in joined.chunks_exact_mut(texel_bytes).zip(texels) {
        match is_packed {
            true => texel.copy_from_slice(&[stencil, a, b, c]),
            false => texel[..5].copy_from_slice(&[a, b, c, d, stencil]),
        }
    }
    Ok(joined)
}
