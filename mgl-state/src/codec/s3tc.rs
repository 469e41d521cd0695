//! S3TC, and RGTC, whose channels are each an S3TC alpha ramp.

use super::Block;
use super::fit::{best, bounds, distance, endpoints};
use crate::format::Compression;

fn palette(first: u16, second: u16, compression: Compression) -> [[u8; 4]; 4] {
    let expand = |color: u16| {
        let [r, g, b] = [color >> 11, color >> 5 & 63, color & 31];
        [r << 3 | r >> 2, g << 2 | g >> 4, b << 3 | b >> 2, 255]
    };
    let (a, b) = (expand(first), expand(second));
    let mix = |of_a: u16, of_b: u16| std::array::from_fn(|at| ((a[at] * of_a + b[at] * of_b) / (of_a + of_b)) as u8);
    match compression {
        Compression::Dxt1 if first <= second => [mix(1, 0), mix(0, 1), mix(1, 1), [0, 0, 0, 255]],
        Compression::Dxt1Alpha if first <= second => [mix(1, 0), mix(0, 1), mix(1, 1), [0; 4]],
        _ => [mix(1, 0), mix(0, 1), mix(2, 1), mix(1, 2)],
    }
}

pub(super) fn decode_color(block: [u8; 8], compression: Compression) -> [[u8; 4]; 16] {
    let bits = u64::from_le_bytes(block);
    let palette = palette(bits as u16, (bits >> 16) as u16, compression);
    std::array::from_fn(|at| palette[(bits >> (32 + 2 * at) & 3) as usize])
}

pub(super) fn encode_color(texels: &Block, compression: Compression) -> [u8; 8] {
    let is_hole = |texel: &[f32; 4]| compression == Compression::Dxt1Alpha && texel[3] < 0.5;
    let solid: smallvec::SmallVec<Block> = texels.iter().copied().filter(|texel| !is_hole(texel)).collect();
    let scale = |value: f32, top: f32| (value * top + 0.5) as u16;
    let [a, b] = endpoints(&solid, 3).map(|[r, g, b, _]| scale(r, 31.0) << 11 | scale(g, 63.0) << 5 | scale(b, 31.0));
    // The order of the endpoints chooses between a fourth colour and transparency.
    let (first, second) = if solid.len() < 16 { (a.min(b), a.max(b)) } else { (a.max(b), a.min(b)) };
    let palette = palette(first, second, compression).map(|color| color.map(|value| f32::from(value) / 255.0));
    let opaque = || palette.iter().filter(|color| color[3] > 0.0);
    let index =
        |texel: &[f32; 4]| if is_hole(texel) { 3 } else { best(opaque().map(|color| distance(&color[..3], texel))) };
    let indices = texels.iter().rev().fold(0, |bits, texel| bits << 2 | index(texel) as u64);
    (indices << 32 | u64::from(second) << 16 | u64::from(first)).to_le_bytes()
}

pub(super) fn decode_explicit_alpha(block: [u8; 8]) -> [f32; 16] {
    std::array::from_fn(|at| (u64::from_le_bytes(block) >> (4 * at) & 15) as f32 / 15.0)
}

pub(super) fn encode_explicit_alpha(alpha: [f32; 16]) -> [u8; 8] {
    alpha.iter().rev().fold(0, |bits, alpha| bits << 4 | (alpha * 15.0 + 0.5) as u64).to_le_bytes()
}

fn ramp(ends: [u8; 2], signed: bool) -> [f32; 8] {
    let [first, second] = ends.map(|end| if signed { f32::from(end as i8) / 127.0 } else { f32::from(end) / 255.0 });
    let steps = if first > second { 7.0 } else { 5.0 };
    let (first, second) = (first.max(-1.0), second.max(-1.0));
    std::array::from_fn(|index| match index {
        0 => first,
        1 => second,
        6 if steps == 5.0 => {
            if signed {
                -1.0
            } else {
                0.0
            }
        }
        7 if steps == 5.0 => 1.0,
        _ => first + (second - first) * (index - 1) as f32 / steps,
    })
}

pub(super) fn decode_ramp(block: [u8; 8], signed: bool) -> [f32; 16] {
    let ramp = ramp([block[0], block[1]], signed);
    std::array::from_fn(|at| ramp[(u64::from_le_bytes(block) >> (16 + 3 * at) & 7) as usize])
}

pub(super) fn encode_ramp(values: [f32; 16], signed: bool) -> [u8; 8] {
    let (low, high) = bounds(values);
    let ends =
        [high, low].map(|end| if signed { (end * 127.0).round() as i8 as u8 } else { (end * 255.0).round() as u8 });
    let ramp = ramp(ends, signed);
    let index = |value: &f32| best(ramp.iter().map(|step| (step - value).abs())) as u64;
    (values.iter().rev().fold(0, |bits, value| bits << 3 | index(value)) << 16 | u64::from(u16::from_le_bytes(ends)))
        .to_le_bytes()
}
