//! Image formats that a device lacks, on those that every device has.
//!
//! A format of 32 or 64 bits is packed by the shader into unsigned integers of the same size. A smaller one has no
//! such twin, and is stored with more channels.

use mgl_ir::{Builder, ExprId, Intrinsic, ScalarKind, Type};

use super::textures::apply_swizzle;
use crate::lower::words::{UVEC4, gather};
use crate::{Channel, ImageFormat};

/// How the bits of a channel are read.
#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Unorm,
    Snorm,
    Integer,
    Float,
}

#[derive(Clone, Copy)]
pub struct Conversion {
    pub device: ImageFormat,
    kind: ScalarKind,
    encoding: Encoding,
    /// The width of each channel.
    bits: &'static [u32],
}

impl Conversion {
    /// `None` for a format that every device has.
    pub fn of(format: ImageFormat) -> Option<Self> {
        use {Encoding::*, ImageFormat::*};
        let (device, encoding, bits): (_, _, &[u32]) = match format {
            Rg32f => (Rgba16ui, Float, &[32, 32]),
            Rg32i | Rg32ui => (Rgba16ui, Integer, &[32, 32]),
            Rgba16 => (Rgba16ui, Unorm, &[16; 4]),
            Rgba16Snorm => (Rgba16ui, Snorm, &[16; 4]),
            Rg16f => (R32ui, Float, &[16, 16]),
            R11fG11fB10f => (R32ui, Float, &[11, 11, 10]),
            Rgb10A2 => (R32ui, Unorm, &[10, 10, 10, 2]),
            Rgb10A2ui => (R32ui, Integer, &[10, 10, 10, 2]),
            Rg16 => (R32ui, Unorm, &[16, 16]),
            Rg16Snorm => (R32ui, Snorm, &[16, 16]),
            Rg16i | Rg16ui => (R32ui, Integer, &[16, 16]),
            R16f => (Rgba16f, Float, &[16]),
            R16 => (R32f, Unorm, &[16]),
            R16Snorm => (R32f, Snorm, &[16]),
            R16i => (Rgba16i, Integer, &[16]),
            R16ui => (Rgba16ui, Integer, &[16]),
            Rg8 => (Rgba8, Unorm, &[8, 8]),
            Rg8Snorm => (Rgba8Snorm, Snorm, &[8, 8]),
            Rg8i => (Rgba8i, Integer, &[8, 8]),
            Rg8ui => (Rgba8ui, Integer, &[8, 8]),
            R8 => (Rgba8, Unorm, &[8]),
            R8Snorm => (Rgba8Snorm, Snorm, &[8]),
            R8i => (Rgba8i, Integer, &[8]),
            R8ui => (Rgba8ui, Integer, &[8]),
            _ => return None,
        };
        Some(Self { device, kind: format.to_ir().kind(), encoding, bits })
    }

    /// `r32f` as its bits, which every device can exchange atomically.
    pub const FLOAT_BITS: Self =
        Self { device: ImageFormat::R32ui, kind: ScalarKind::Float, encoding: Encoding::Float, bits: &[32] };

    fn is_packed(&self) -> bool {
        self.bits.iter().sum::<u32>() >= 32
    }

    /// Each channel's first bit and width.
    fn fields(&self) -> impl Iterator<Item = (u32, u32)> {
        self.bits.iter().scan(0, |start, &width| Some((std::mem::replace(start, *start + width), width)))
    }

    /// Gives the channels that the format lacks their values.
    fn complete(&self, b: &Builder, channels: ExprId) -> ExprId {
        let mut swizzle = [Channel::Zero, Channel::Zero, Channel::Zero, Channel::One];
        swizzle[..self.bits.len()]
            .copy_from_slice(&[Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha][..self.bits.len()]);
        apply_swizzle(b, b.keep(channels), swizzle)
    }

    /// GL's texel, from the device's.
    pub fn decode(&self, b: &Builder, texel: ExprId) -> ExprId {
        if !self.is_packed() {
            return self.complete(b, texel);
        }
        let texel = b.keep(texel);
        let word = |index| match self.device {
            ImageFormat::R32ui => b.part(texel, 0),
            _ => b.bit_or(b.part(texel, 2 * index), b.shl(b.part(texel, 2 * index + 1), b.uint(16))),
        };
        let channel = |(start, width): (u32, u32)| {
            let signed = self.encoding == Encoding::Snorm || self.kind == ScalarKind::Int;
            let word = b.convert(word(start / 32), if signed { ScalarKind::Int } else { ScalarKind::Uint });
            let field =
                b.intrinsic(Intrinsic::BitfieldExtract, &[word, b.int((start % 32) as i32), b.int(width as i32)]);
            let scaled = || b.div(b.convert(field, ScalarKind::Float), b.float(self.greatest(width) as f32));
            let value = match self.encoding {
                Encoding::Integer => field,
                Encoding::Unorm => scaled(),
                Encoding::Snorm => b.intrinsic(Intrinsic::Max, &[scaled(), b.float(-1.0)]),
                Encoding::Float if width == 32 => b.reinterpret(field, ScalarKind::Float),
                // The small floats are halves without a sign and with a shorter mantissa.
                Encoding::Float => {
                    b.part(b.intrinsic(Intrinsic::UnpackHalf2x16, &[b.shl(field, b.uint(15 - width.min(15)))]), 0)
                }
            };
            (value, 0)
        };
        self.complete(b, gather(b, &self.fields().map(channel).collect::<Vec<_>>()))
    }

    /// The device's texel, from GL's.
    pub fn encode(&self, b: &Builder, texel: ExprId) -> ExprId {
        let texel = b.keep(self.clamped(b, texel));
        if !self.is_packed() {
            return self.complete(b, texel);
        }
        let mut words = [b.uint(0); 2];
        for (channel, (start, width)) in (0..).zip(self.fields()) {
            let value = b.part(texel, channel);
            let field = match self.encoding {
                Encoding::Integer => value,
                Encoding::Float if width == 32 => value,
                Encoding::Float => {
                    let half = b.intrinsic(Intrinsic::PackHalf2x16, &[b.construct(Type::VEC2, &[value, b.float(0.0)])]);
                    b.shr(half, b.uint(15 - width.min(15)))
                }
                _ => b.convert(
                    b.intrinsic(Intrinsic::Round, &[b.mul(value, b.float(self.greatest(width) as f32))]),
                    ScalarKind::Int,
                ),
            };
            let word = &mut words[start as usize / 32];
            let operands =
                [*word, b.reinterpret(field, ScalarKind::Uint), b.int((start % 32) as i32), b.int(width as i32)];
            *word = b.intrinsic(Intrinsic::BitfieldInsert, &operands);
        }
        if self.device == ImageFormat::R32ui {
            return b.construct(UVEC4, &[words[0]]);
        }
        let halves =
            words.map(|word| b.keep(word)).map(|word| [b.bit_and(word, b.uint(0xffff)), b.shr(word, b.uint(16))]);
        b.construct(UVEC4, halves.as_flattened())
    }

    /// The greatest integer that a field holds.
    fn greatest(&self, width: u32) -> f64 {
        let signed = self.encoding == Encoding::Snorm || self.kind == ScalarKind::Int;
        2f64.powi(width as i32 - i32::from(signed)) - 1.0
    }

    fn clamped(&self, b: &Builder, texel: ExprId) -> ExprId {
        let ty = b.ty(texel);
        let bound = |bound: &dyn Fn(u32) -> f64| {
            let bounds =
                (0..4).map(|channel| b.splat(&Type::Scalar(self.kind), bound(*self.bits.get(channel).unwrap_or(&8))));
            b.construct(ty.clone(), &bounds.collect::<Vec<_>>())
        };
        let (least, greatest) = match self.encoding {
            Encoding::Float if self.bits[0] == 11 => return b.intrinsic(Intrinsic::Max, &[texel, b.float(0.0)]),
            Encoding::Float => return texel,
            Encoding::Unorm => (b.zero(&ty), b.splat(&ty, 1.0)),
            Encoding::Snorm => (b.splat(&ty, -1.0), b.splat(&ty, 1.0)),
            Encoding::Integer if self.kind == ScalarKind::Uint => (b.zero(&ty), bound(&|width| self.greatest(width))),
            Encoding::Integer => (bound(&|width| -self.greatest(width) - 1.0), bound(&|width| self.greatest(width))),
        };
        b.intrinsic(Intrinsic::Clamp, &[texel, least, greatest])
    }
}
