//! EAC: one channel as a base, a multiplier and a table of steps (GL 4.6 appendix C).

use super::fit::{best, bounds};

/// The negative steps of each table. A positive step is the complement of the negative one.
#[rustfmt::skip]
const STEPS: [[i32; 4]; 16] = [
    [-3, -6, -9, -15], [-3, -7, -10, -13], [-2, -5, -8, -13], [-2, -4, -6, -13],
    [-3, -6, -8, -12], [-3, -7, -9, -11], [-4, -7, -8, -11], [-3, -5, -8, -11],
    [-2, -6, -8, -10], [-2, -5, -8, -10], [-2, -4, -8, -10], [-2, -5, -7, -10],
    [-3, -4, -7, -10], [-1, -2, -3, -10], [-4, -6, -8, -9], [-3, -5, -7, -9],
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Range {
    Alpha,
    Unsigned,
    Signed,
}

impl Range {
    pub(super) fn color(signed: bool) -> Self {
        if signed { Self::Signed } else { Self::Unsigned }
    }
}

fn palette(base: u8, multiplier_and_table: u8, range: Range) -> [f32; 8] {
    let multiplier = i32::from(multiplier_and_table >> 4);
    let steps = STEPS[usize::from(multiplier_and_table & 15)];
    std::array::from_fn(|index| {
        let step = if index < 4 { steps[index] } else { !steps[index - 4] };
        let fine = step * (multiplier * 8).max(1);
        match range {
            Range::Alpha => (i32::from(base) + step * multiplier).clamp(0, 255) as f32 / 255.0,
            Range::Unsigned => (i32::from(base) * 8 + 4 + fine).clamp(0, 2047) as f32 / 2047.0,
            Range::Signed => (i32::from(base as i8).max(-127) * 8 + fine).clamp(-1023, 1023) as f32 / 1023.0,
        }
    })
}

/// Where a texel's index lies: they run down the columns, from the highest bits.
fn shift(at: usize) -> usize {
    45 - 3 * (at % 4 * 4 + at / 4)
}

pub(super) fn decode(block: [u8; 8], range: Range) -> [f32; 16] {
    let palette = palette(block[0], block[1], range);
    std::array::from_fn(|at| palette[(u64::from_be_bytes(block) >> shift(at) & 7) as usize])
}

pub(super) fn encode(values: [f32; 16], range: Range) -> [u8; 8] {
    // The table whose steps are most evenly spread, over a span of 20.
    const TABLE: u8 = 11;
    let scale = if range == Range::Signed { 127.0 } else { 255.0 };
    let (low, high) = bounds(values);
    let base = ((low + high) / 2.0 * scale).round() as i32 as u8;
    let header = [base, (((high - low) * scale / 18.0).ceil() as u8).min(15) << 4 | TABLE];
    let palette = palette(header[0], header[1], range);
    let index = |at: usize| (best(palette.iter().map(|entry| (entry - values[at]).abs())) as u64) << shift(at);
    (0..16).fold(u64::from(u16::from_be_bytes(header)) << 48, |bits, at| bits | index(at)).to_be_bytes()
}
