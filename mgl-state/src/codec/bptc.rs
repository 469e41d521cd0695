//! BPTC. Each encoder writes the one mode that has a single pair of endpoints and 4-bit indices.

use super::Block;
use super::fit::{distance, endpoints};
use half::f16;

pub(super) fn decode(block: &[u8]) -> [[u8; 4]; 16] {
    let mut texels = [[0; 4]; 16];
    bcdec_rs::bc7(block, texels.as_flattened_mut(), 4 * 4);
    texels
}

pub(super) fn decode_float(block: &[u8], signed: bool) -> Block {
    let mut texels = [[0.0; 3]; 16];
    bcdec_rs::bc6h_float(block, texels.as_flattened_mut(), 4 * 3, signed);
    texels.map(|[r, g, b]| [r, g, b, 1.0])
}

/// The endpoints and the indices' bits. The first index has no top bit, so the endpoints are ordered to clear it.
fn fit_line(texels: &Block, channels: usize) -> ([[f32; 4]; 2], u128) {
    let mut ends = endpoints(texels, channels);
    let index = |ends: &[[f32; 4]; 2], texel: &[f32; 4]| {
        let along: f32 = (0..channels).map(|at| (texel[at] - ends[0][at]) * (ends[1][at] - ends[0][at])).sum();
        ((along / distance(&ends[0][..channels], &ends[1]) * 15.0 + 0.5) as u128).min(15)
    };
    if index(&ends, &texels[0]) > 7 {
        ends.reverse();
    }
    let others = texels[1..].iter().rev().fold(0, |bits, texel| bits << 4 | index(&ends, texel));
    (ends, others << 3 | index(&ends, &texels[0]).min(7))
}

pub(super) fn encode(texels: &Block) -> [u8; 16] {
    let (ends, indices) = fit_line(texels, 4);
    let mut bits = 1 << 6 | indices << 65;
    for (which, end) in ends.into_iter().enumerate() {
        let end = end.map(|value| (value * 255.0 + 0.5) as u128);
        // The components share their lowest bit. Alpha gives it, so that opaque stays opaque.
        bits |= (end[3] & 1) << (63 + which);
        for (channel, value) in end.into_iter().enumerate() {
            bits |= value >> 1 << (7 + channel * 14 + which * 7);
        }
    }
    bits.to_le_bytes()
}

pub(super) fn encode_float(texels: &Block, signed: bool) -> [u8; 16] {
    // The format interpolates the bits of halves as if they were integers.
    let ordinal = |value: f32| {
        let magnitude = f32::from(f16::from_f32(value.abs().min(f16::MAX.to_f32())).to_bits());
        if value >= 0.0 {
            magnitude
        } else if signed {
            -magnitude
        } else {
            0.0
        }
    };
    let (ends, indices) = fit_line(&texels.map(|texel| texel.map(ordinal)), 3);
    let mut bits = 0b00011 | indices << 65;
    for (at, value) in ends.iter().flat_map(|end| &end[..3]).enumerate() {
        let quantized = (value / if signed { 62.0 } else { 31.0 }) as i32;
        bits |= (quantized as u128 & 0x3ff) << (5 + at * 10);
    }
    bits.to_le_bytes()
}
