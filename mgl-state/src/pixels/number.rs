//! The ways in which bits stand for a number (GL 4.6 §2.3.4, §2.3.5, §8.5.2).
//!
//! Numbers pass through `f64`, which holds every 32-bit integer and float exactly.

use half::f16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Number {
    Unorm,
    Snorm,
    Uint,
    Int,
    /// Of 16 or 32 bits.
    Float,
    /// Of 10 or 11 bits.
    UnsignedFloat,
    /// One of three that share an exponent.
    Mantissa,
}

pub(super) const fn mask(bits: u8) -> u32 {
    ((1u64 << bits) - 1) as u32
}

impl Number {
    #[inline]
    pub(super) fn decode(self, raw: u32, bits: u8) -> f64 {
        let signed = || f64::from((raw << (32 - bits)) as i32 >> (32 - bits));
        match self {
            Self::Unorm => f64::from(raw) / f64::from(mask(bits)),
            Self::Snorm => (signed() / f64::from(mask(bits - 1))).max(-1.0),
            Self::Uint | Self::Mantissa => raw.into(),
            Self::Int => signed(),
            Self::Float if bits == 32 => f32::from_bits(raw).into(),
            Self::Float => f16::from_bits(raw as u16).to_f64(),
            Self::UnsignedFloat => f16::from_bits((raw << (15 - bits)) as u16).to_f64(),
        }
    }

    /// The nearest number that the bits can hold.
    #[inline]
    pub(super) fn encode(self, value: f64, bits: u8) -> u32 {
        let (top, signed_top) = (f64::from(mask(bits)), f64::from(mask(bits - 1)));
        match self {
            Self::Unorm => (value.clamp(0.0, 1.0) * top + 0.5) as u32,
            Self::Snorm => (value.clamp(-1.0, 1.0) * signed_top).round() as i32 as u32 & mask(bits),
            Self::Uint | Self::Mantissa => (value + 0.5).min(top) as u32,
            Self::Int => value.clamp(-signed_top - 1.0, signed_top) as i32 as u32 & mask(bits),
            Self::Float if bits == 32 => (value as f32).to_bits(),
            Self::Float => f16::from_f64(value).to_bits().into(),
            Self::UnsignedFloat => encode_unsigned_float(value, bits),
        }
    }
}

/// These floats are the upper bits of a half without its sign. Finite values stay finite.
fn encode_unsigned_float(value: f64, bits: u8) -> u32 {
    let infinity = 31 << (bits - 5);
    match value {
        _ if value.is_nan() => infinity | 1,
        f64::INFINITY => infinity,
        ..=0.0 => 0,
        _ => (u32::from(f16::from_f64(value).to_bits()) >> (15 - bits)).min(infinity - 1),
    }
}

/// What the mantissas of an `RGB9_E5` texel are multiplied by.
pub(super) fn shared_scale(exponent: u32) -> f64 {
    f64::from(1u32 << exponent) / f64::from(1 << 24)
}

/// The least shared exponent with which the largest component fits 9 bits.
pub(super) fn shared_exponent(color: &[f64]) -> u32 {
    let largest = color.iter().copied().fold(0.0, f64::max);
    (0..31).find(|&exponent| largest / shared_scale(exponent) < 511.5).unwrap_or(31)
}
