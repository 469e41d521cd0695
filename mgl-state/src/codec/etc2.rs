//! The colour blocks of ETC2 (GL 4.6 appendix C).
//!
//! A differential block whose red, green or blue would overflow is instead in T, H or planar mode.

use super::Block;
use super::fit::{best, distance};

type Color = [i32; 3];

const MODIFIERS: [[i32; 2]; 8] = [[2, 8], [5, 17], [9, 29], [13, 42], [18, 60], [24, 80], [33, 106], [47, 183]];
const DISTANCES: [i32; 8] = [3, 6, 11, 16, 23, 32, 41, 64];

/// Widens a component to 8 bits.
fn widen(value: i32, bits: i32) -> i32 {
    value << (8 - bits) | value >> (2 * bits - 8)
}

fn offset(color: Color, by: i32) -> [u8; 4] {
    let [r, g, b] = color.map(|value| (value + by).clamp(0, 255) as u8);
    [r, g, b, 255]
}

/// The four colours of half a block.
fn modified(base: Color, table: usize, has_holes: bool) -> [[u8; 4]; 4] {
    let [small, large] = MODIFIERS[table];
    [if has_holes { 0 } else { small }, large, -small, -large].map(|by| offset(base, by))
}

/// Where the low bit of a texel's index lies; the high bit is 16 above it.
fn shift(at: usize) -> usize {
    at % 4 * 4 + at / 4
}

pub(super) fn decode(block: [u8; 8], punch_through: bool) -> [[u8; 4]; 16] {
    let bits = u64::from_be_bytes(block);
    let field = |low: u32, count: u32| (bits >> low & ((1 << count) - 1)) as i32;
    let has_holes = punch_through && field(33, 1) == 0;
    let nibbles = |color: Color| color.map(|value| widen(value, 4));
    let by_halves =
        |bases: [Color; 2]| [0, 1].map(|at| modified(bases[at], field(37 - 3 * at as u32, 3) as usize, has_holes));

    let base = [59, 51, 43].map(|low| field(low, 5));
    let other: Color = std::array::from_fn(|at| base[at] + (field(56 - 8 * at as u32, 3) << 29 >> 29));
    let palettes = match other.iter().position(|value| !(0..32).contains(value)) {
        _ if !punch_through && field(33, 1) == 0 => {
            by_halves([[60, 52, 44], [56, 48, 40]].map(|lows| nibbles(lows.map(|low| field(low, 4)))))
        }
        None => by_halves([base, other].map(|color| color.map(|value| widen(value, 5)))),
        Some(0) => {
            let first = nibbles([field(59, 2) << 2 | field(56, 2), field(52, 4), field(48, 4)]);
            let second = nibbles([field(44, 4), field(40, 4), field(36, 4)]);
            let by = DISTANCES[(field(34, 2) << 1 | field(32, 1)) as usize];
            [[offset(first, 0), offset(second, by), offset(second, 0), offset(second, -by)]; 2]
        }
        Some(1) => {
            let first = nibbles([field(59, 4), field(56, 3) << 1 | field(52, 1), field(51, 1) << 3 | field(47, 3)]);
            let second = nibbles([field(43, 4), field(39, 4), field(35, 4)]);
            let by = DISTANCES[(field(34, 1) << 2 | field(32, 1) << 1 | i32::from(first >= second)) as usize];
            [[offset(first, by), offset(first, -by), offset(second, by), offset(second, -by)]; 2]
        }
        Some(_) => return decode_planar(field),
    };
    std::array::from_fn(|at| {
        let half = if field(32, 1) == 1 { at / 8 } else { at % 4 / 2 };
        let index = (bits >> (shift(at) + 15) & 2 | bits >> shift(at) & 1) as usize;
        if has_holes && index == 2 { [0; 4] } else { palettes[half][index] }
    })
}

fn decode_planar(field: impl Fn(u32, u32) -> i32) -> [[u8; 4]; 16] {
    let color = |r, g, b| [widen(r, 6), widen(g, 7), widen(b, 6)];
    let blue = field(48, 1) << 5 | field(43, 2) << 3 | field(39, 3);
    let origin = color(field(57, 6), field(56, 1) << 6 | field(49, 6), blue);
    let right = color(field(34, 5) << 1 | field(32, 1), field(25, 7), field(19, 6));
    let above = color(field(13, 6), field(6, 7), field(0, 6));
    std::array::from_fn(|at| {
        let (x, y) = (at as i32 % 4, at as i32 / 4);
        let channel = |c: usize| (x * (right[c] - origin[c]) + y * (above[c] - origin[c]) + 4 * origin[c] + 2) >> 2;
        offset(std::array::from_fn(channel), 0)
    })
}

/// Writes a differential block whose halves share the mean colour, with the table that suits it best.
pub(super) fn encode(texels: &Block, punch_through: bool) -> [u8; 8] {
    let is_hole = |texel: &[f32; 4]| punch_through && texel[3] < 0.5;
    let has_holes = texels.iter().any(is_hole);
    let solid = || texels.iter().filter(|texel| !is_hole(texel));
    let mean = |at: usize| solid().map(|texel| texel[at]).sum::<f32>() / solid().count() as f32;
    let base: Color = std::array::from_fn(|at| (mean(at) * 31.0 + 0.5) as i32);
    let errors = |table: usize, texel: &[f32; 4]| {
        let palette = modified(base.map(|value| widen(value, 5)), table, has_holes);
        let mut errors = palette.map(|color| distance(&color.map(|value| f32::from(value) / 255.0)[..3], texel));
        if has_holes {
            errors[2] = if is_hole(texel) { -1.0 } else { f32::MAX };
        }
        errors.into_iter()
    };
    let table = best((0..8).map(|table| solid().map(|texel| errors(table, texel).fold(f32::MAX, f32::min)).sum()));
    let [r, g, b] = base.map(|value| value as u64);
    let header = r << 59 | g << 51 | b << 43 | (table as u64 * 9) << 34 | u64::from(!has_holes) << 33;
    let index_bits = |at: usize| {
        let index = best(errors(table, &texels[at])) as u64;
        (index >> 1 << 16 | index & 1) << shift(at)
    };
    (0..16).fold(header, |bits, at| bits | index_bits(at)).to_be_bytes()
}
