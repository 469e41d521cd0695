//! From the wide layout in which every host can read a format, back to the format's own bits. Nothing is lost on the
//! way out, so the way back is exact.

use glow::*;
use half::f16;
use mgl_hal::{Aspects, Encoding, Format};

use crate::formats;

/// A layout that `glReadPixels` must take (ES 3.2 §16.1.2, and the extensions that add formats).
pub(super) struct Wide {
    /// Its `format` and `type`.
    pub(super) layout: [u32; 2],
    /// Of one texel.
    pub(super) bytes: usize,
}

impl Wide {
    pub(super) fn of(format: Format, aspect: Aspects) -> Self {
        let (layout, bytes) = match (format.encoding(), formats::host(format).ty) {
            _ if aspect == Aspects::STENCIL => ([STENCIL_INDEX, UNSIGNED_BYTE], 1),
            (Encoding::Depth, UNSIGNED_SHORT) => ([DEPTH_COMPONENT, UNSIGNED_SHORT], 2),
            (Encoding::Depth, UNSIGNED_INT) | (_, UNSIGNED_INT_24_8) => ([DEPTH_COMPONENT, UNSIGNED_INT], 4),
            (Encoding::Depth | Encoding::DepthStencil, _) => ([DEPTH_COMPONENT, FLOAT], 4),
            (Encoding::Uint, _) => ([RGBA_INTEGER, UNSIGNED_INT], 16),
            (Encoding::Sint, _) => ([RGBA_INTEGER, INT], 16),
            (Encoding::Float, _) => ([RGBA, FLOAT], 16),
            (_, ty @ (SHORT | UNSIGNED_SHORT)) => ([RGBA, ty], 8),
            (_, ty @ (BYTE | UNSIGNED_INT_2_10_10_10_REV)) => ([RGBA, ty], 4),
            _ => ([RGBA, UNSIGNED_BYTE], 4),
        };
        Self { layout, bytes }
    }

    /// Converts one texel.
    pub(super) fn narrow(&self, format: Format, from: &[u8], to: &mut [u8]) {
        let word = |channel: usize| bytemuck::pod_read_unaligned::<u32>(&from[channel * 4..][..4]);
        let half = |channel| u32::from(f16::from_f32(f32::from_bits(word(channel))).to_bits());
        let unorm = |channel: usize, bits: u32| (u32::from(from[channel]) * ((1 << bits) - 1) + 127) / 255;
        let packed = match format {
            Format::Depth24 | Format::Depth24Stencil8 => {
                ((u64::from(word(0)) * 0xFF_FFFF + 0x7FFF_FFFF) / 0xFFFF_FFFF) as u32
            }
            Format::R5G6B5Unorm => unorm(0, 5) << 11 | unorm(1, 6) << 5 | unorm(2, 5),
            Format::Rgba4Unorm => unorm(0, 4) << 12 | unorm(1, 4) << 8 | unorm(2, 4) << 4 | unorm(3, 4),
            Format::Rgb5A1Unorm => unorm(0, 5) << 11 | unorm(1, 5) << 6 | unorm(2, 5) << 1 | unorm(3, 1),
            Format::Rgb10A2Uint => word(0) | word(1) << 10 | word(2) << 20 | word(3) << 30,
            // These floats are halves without the sign and the lowest bits.
            Format::Rg11B10Float => half(0) >> 4 & 0x7FF | (half(1) >> 4 & 0x7FF) << 11 | (half(2) >> 5 & 0x3FF) << 22,
            _ if self.bytes < 16 => return to.copy_from_slice(&from[..to.len()]),
            _ => {
                let (size, is_half) = (to.len() / format.channels() as usize, formats::host(format).ty == HALF_FLOAT);
                for (channel, to) in to.chunks_mut(size).enumerate() {
                    to.copy_from_slice(&if is_half { half(channel) } else { word(channel) }.to_le_bytes()[..size]);
                }
                return;
            }
        };
        to.copy_from_slice(&packed.to_le_bytes()[..to.len()]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(format: Format, wide: &[u8], expected: &[u8]) {
        let mut texel = vec![0; expected.len()];
        Wide::of(format, Aspects::COLOR).narrow(format, wide, &mut texel);
        assert_eq!(texel, expected, "{format:?}");
    }

    #[test]
    fn wide_texels_narrow_to_their_own_bits() {
        check(Format::Rg8Unorm, &[1, 2, 0, 255], &[1, 2]);
        check(Format::R5G6B5Unorm, &[255, 0, 8, 255], &0xF801u16.to_le_bytes());
        check(Format::Rgba4Unorm, &[0x11, 0x22, 0x33, 0x44], &0x1234u16.to_le_bytes());
        check(Format::Rg8Sint, bytemuck::cast_slice(&[-2i32, 3, 0, 1]), &[0xFE, 3]);
        check(Format::R16Float, bytemuck::cast_slice(&[-1.0f32, 0.0, 0.0, 1.0]), &0xBC00u16.to_le_bytes());
        check(Format::Rg11B10Float, bytemuck::cast_slice(&[1.0f32, 0.0, 1.0, 1.0]), &0x7800_03C0u32.to_le_bytes());
    }
}
