//! Loops for the conversions that programs really ask for, each in a shape that the compiler turns into vector code.
//!
//! That needs the order of the bytes to be a constant, so every common order has a loop of its own.

use half::f16;
use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};
use wide::{u32x4, u64x2};

use super::number::Number;

/// Converts as many texels as both slices hold. The last argument has the bytes that no source gives.
pub(super) type Kernel = fn(&[u8], &mut [u8], &[u8; 16]);

/// In place of a source's byte: the byte of the constant.
pub(super) const CONSTANT: u8 = u8::MAX;

/// The loop for texels of `from` bytes, given which of those each byte of the result is.
pub(super) fn for_shuffle(from: usize, sources: &[u8]) -> Option<Kernel> {
    const C: u8 = CONSTANT;
    macro_rules! orders {
        ($($from:literal => $order:tt,)+) => {
            match (from, sources) {
                $(($from, &$order) => Some(permute::<$from, { $order.len() }, { packed(&$order) }>),)+
                (6, [0, 1, 2, 3, 4, 5, C, C]) => Some(pad::<6, 8>),
                (12, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, C, C, C, C]) => Some(pad::<12, 16>),
                _ => None,
            }
        };
    }
    orders! {
        4 => [2, 1, 0, 3], 4 => [2, 1, 0, C], 4 => [0, 1, 2, C], 4 => [3, 2, 1, 0], 4 => [1, 2, 3, 0],
        3 => [0, 1, 2, C], 3 => [2, 1, 0, C],
        2 => [0, 0, 0, 1], 2 => [0, C, C, 1],
        1 => [0, 0, 0, C], 1 => [0, C, C, C], 1 => [C, C, C, 0],
        4 => [0, 1, 2], 4 => [2, 1, 0], 4 => [0u8], 4 => [3u8],
    }
}

/// The loop that changes each component from one kind of number, with its bits, to another.
pub(super) fn for_numbers(from: (Number, u8), to: (Number, u8)) -> Option<Kernel> {
    Some(match (from, to) {
        ((Number::Unorm, 8), (Number::Float, 32)) => {
            |source, result, _| map(source, result, |[byte]| (f32::from(byte) / 255.0).to_le_bytes())
        }
        ((Number::Float, 32), (Number::Unorm, 8)) => |source, result, _| map(source, result, nearest_byte),
        ((Number::Float, 32), (Number::Float, 16)) => halve,
        _ => return None,
    })
}

const fn packed(order: &[u8]) -> u32 {
    let mut bytes = [CONSTANT; 4];
    bytes.split_at_mut(order.len()).0.copy_from_slice(order);
    u32::from_le_bytes(bytes)
}

#[inline(always)]
fn map<const FROM: usize, const TO: usize>(source: &[u8], result: &mut [u8], convert: impl Fn([u8; FROM]) -> [u8; TO]) {
    source.as_chunks().0.iter().zip(result.as_chunks_mut().0).for_each(|(from, to)| *to = convert(*from));
}

fn permute<const FROM: usize, const TO: usize, const ORDER: u32>(source: &[u8], result: &mut [u8], fill: &[u8; 16]) {
    let (order, fill): (_, [u8; 4]) = (ORDER.to_le_bytes(), std::array::from_fn(|at| fill[at]));
    let (texels, results) = (source.as_chunks::<FROM>().0, result.as_chunks_mut::<TO>().0);
    let by_bytes = |texels: &[[u8; FROM]], results: &mut [[u8; TO]]| {
        for (from, to) in texels.iter().zip(results) {
            (0..TO).for_each(|at| to[at] = if order[at] == CONSTANT { fill[at] } else { from[usize::from(order[at])] });
        }
    };
    // NEON loads and stores interleaved bytes. x86-64's baseline can only shift and mask words.
    if cfg!(target_arch = "aarch64") {
        return by_bytes(texels, results);
    }
    let constant = u32::from_le_bytes(std::array::from_fn(|at| if order[at] == CONSTANT { fill[at] } else { 0 }));
    let by_word = |bytes: &[u8]| -> [u8; TO] {
        let word = u32::from_le_bytes(std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0)));
        let moved = |at: usize| if order[at] == CONSTANT { 0 } else { (word >> (order[at] * 8) & 0xff) << (at * 8) };
        let word = (moved(0) | moved(1) | moved(2) | moved(3) | constant).to_le_bytes();
        std::array::from_fn(|at| word[at])
    };
    if (FROM, TO) != (3, 4) {
        return map::<FROM, TO>(source, result, |texel| by_word(&texel));
    }
    // Four texels at a time are spread over four words, two from each half of a vector.
    let fours = texels.len().min(results.len()) / 4 * 4;
    for (from, to) in source.as_chunks::<12>().0.iter().zip(results[..fours].as_chunks_mut::<4>().0) {
        let half = |start: usize| bytemuck::pod_read_unaligned::<u64>(&from[start..start + 8]);
        let pairs = u64x2::from([half(0), half(4) >> 16]);
        let spread = pairs & u64x2::splat(0xff_ffff) | pairs << 8u32 & u64x2::splat(0xff_ffff << 32);
        let words: u32x4 = bytemuck::cast(spread);
        let moved = |at: usize| match u32::from(order[at]) {
            byte @ 0..3 => (words >> (byte * 8) & u32x4::splat(0xff)) << (at as u32 * 8),
            _ => u32x4::ZERO,
        };
        let words = moved(0) | moved(1) | moved(2) | u32x4::splat(constant);
        to.as_flattened_mut().copy_from_slice(bytemuck::bytes_of(&words));
    }
    by_bytes(&texels[fours..], &mut results[fours..]);
}

fn pad<const FROM: usize, const TO: usize>(source: &[u8], result: &mut [u8], fill: &[u8; 16]) {
    for (from, to) in source.as_chunks::<FROM>().0.iter().zip(result.as_chunks_mut::<TO>().0) {
        to[..FROM].copy_from_slice(from);
        to[FROM..].copy_from_slice(&fill[FROM..TO]);
    }
}

/// Adding 1.5 × 2⁵² leaves the nearest whole number in the mantissa. Unlike `clamp`, `max` turns NaN into 0.
#[expect(clippy::manual_clamp)]
fn nearest_byte(float: [u8; 4]) -> [u8; 1] {
    [(f64::from(f32::from_le_bytes(float).max(0.0).min(1.0)) * 255.0 + 6_755_399_441_055_744.0).to_bits() as u8]
}

fn halve(source: &[u8], result: &mut [u8], _: &[u8; 16]) {
    let count = (source.len() / 4).min(result.len() / 2);
    let (source, result) = (&source[..count * 4], &mut result[..count * 2]);
    match (bytemuck::try_cast_slice(source), bytemuck::try_cast_slice_mut::<_, u16>(result)) {
        (Ok(floats), Ok(halves)) => halves.reinterpret_cast_mut::<f16>().convert_from_f32_slice(floats),
        _ => map(source, result, |float| f16::from_f32(f32::from_le_bytes(float)).to_le_bytes()),
    }
}
