//! `MGL_HUD`: what a frame costs, written into the top left corner of the window.
//!
//! The text is uploaded as texels into the frame that is about to be shown, so it needs no draw and counts none. Its box
//! keeps one size, so nothing stale shows in a window that the program does not clear.

use std::time::{Duration, Instant};

use mgl_hal as hal;

use crate::{Context, Result};

/// How long frames are averaged over.
const PERIOD: Duration = Duration::from_millis(500);
/// The pixels in each dot of a letter, across and up.
const SCALE: usize = 2;
const LETTER: [usize; 2] = [5, 7];
/// A letter, with a gap of one dot to its left and two above it.
const CELL: [usize; 2] = [6, 9];
/// The box has four lines of 15 letters, and the same gaps once more.
const SIZE: [usize; 2] = [SCALE * (15 * CELL[0] + 1), SCALE * (4 * CELL[1] + 2)];

/// The rows of a letter from the top, a byte each.
fn glyph(letter: u8) -> u64 {
    match letter {
        b'0' => 0x0e_11_13_15_19_11_0e,
        b'1' => 0x04_0c_04_04_04_04_0e,
        b'2' => 0x0e_11_01_02_04_08_1f,
        b'3' => 0x1e_01_01_0e_01_01_1e,
        b'4' => 0x12_12_12_1f_02_02_02,
        b'5' => 0x1f_10_1e_01_01_11_0e,
        b'6' => 0x0e_10_10_1e_11_11_0e,
        b'7' => 0x1f_01_02_04_04_04_04,
        b'8' => 0x0e_11_11_0e_11_11_0e,
        b'9' => 0x0e_11_11_0f_01_01_0e,
        b'.' => 0x00_00_00_00_00_0c_0c,
        b'a' => 0x00_00_0e_01_0f_11_0f,
        b'c' => 0x00_00_0f_10_10_10_0f,
        b'd' => 0x01_01_0f_11_11_11_0f,
        b'e' => 0x00_00_0e_11_1f_10_0e,
        b'i' => 0x04_00_0c_04_04_04_0e,
        b'l' => 0x0c_04_04_04_04_04_0e,
        b'm' => 0x00_00_1e_15_15_15_15,
        b'o' => 0x00_00_0e_11_11_11_0e,
        b'p' => 0x00_00_1e_11_1e_10_10,
        b'r' => 0x00_00_16_19_10_10_10,
        b's' => 0x00_00_0f_10_0e_01_1e,
        b'w' => 0x00_00_11_11_15_15_0a,
        _ => 0,
    }
}

/// The box with these lines, white on black, bottom row first.
fn paint(lines: &[String]) -> Vec<[u8; 4]> {
    let is_lit = |x: usize, y: usize| {
        let letter = lines.get(y / CELL[1]).and_then(|line| line.as_bytes().get(x / CELL[0]));
        let [from_right, from_bottom] = [CELL[0] - 1 - x % CELL[0], CELL[1] - 1 - y % CELL[1]];
        let is_inside = from_right < LETTER[0] && from_bottom < LETTER[1];
        is_inside && letter.is_some_and(|&letter| glyph(letter) >> (8 * from_bottom + from_right) & 1 != 0)
    };
    let dots = (0..SIZE[1]).rev().flat_map(|y| (0..SIZE[0]).map(move |x| is_lit(x / SCALE, y / SCALE)));
    dots.map(|lit| if lit { [255; 4] } else { [0, 0, 0, 255] }).collect()
}

/// What a context has done since it was made.
#[derive(Clone, Copy, Default)]
struct Totals {
    draws: u64,
    passes: u64,
    compiles: u64,
}

/// The present period, and the picture of the last one.
pub(crate) struct Hud {
    start: Instant,
    frames: u32,
    totals_at_start: Totals,
    texels: Vec<[u8; 4]>,
}

impl Hud {
    pub fn new() -> Self {
        Self { start: Instant::now(), frames: 0, totals_at_start: Totals::default(), texels: Vec::new() }
    }

    fn count_frame(&mut self, now: Instant, totals: Totals) {
        self.frames += 1;
        let elapsed = now - self.start;
        if elapsed >= PERIOD || self.texels.is_empty() {
            let each = |now: u64, before: u64| now.saturating_sub(before).div_ceil(self.frames.into());
            let lines = [
                format!("{:6.1} ms", (elapsed / self.frames).as_secs_f64() * 1e3),
                format!("{:6} draws", each(totals.draws, self.totals_at_start.draws)),
                format!("{:6} passes", each(totals.passes, self.totals_at_start.passes)),
                format!("{:6} compiles", totals.compiles),
            ];
            *self = Self { start: now, frames: 0, totals_at_start: totals, texels: paint(&lines) };
        }
    }
}

impl Context {
    /// Counts a frame, and writes the figures into it, if they are wanted. A small window shows the box's top left.
    pub(super) fn write_hud(&mut self, frame: hal::Texture, size: [u32; 2]) -> Result<()> {
        if self.hud.is_none() || size.contains(&0) {
            return Ok(());
        }
        let passes = self.queue.counters().passes;
        let totals = Totals { draws: self.draw.submitted, passes, compiles: self.draw_compiles() };
        let Some(hud) = &mut self.hud else { return Ok(()) };
        hud.count_frame(Instant::now(), totals);
        let [width, height] = [0, 1].map(|axis| size[axis].min(SIZE[axis] as u32));
        let texels = &hud.texels[SIZE[0] * (SIZE[1] - height as usize)..];
        let (origin, size) = ([0, size[1] - height, 0], [width, height, 1]);
        let region = hal::TextureRegion { texture: frame, level: 0, aspects: hal::Aspects::COLOR, origin, size };
        let row_bytes = 4 * SIZE[0] as u64;
        let layout = hal::MemoryLayout { row_bytes, layer_bytes: row_bytes * u64::from(height) };
        self.device.check(self.queue.write_texture(&region, &layout, texels.as_flattened()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_figures_are_means_over_a_period_but_for_compiles() {
        let mut hud = Hud::new();
        let start = hud.start;
        for frame in 1..=6 {
            let totals = Totals { draws: 40 * frame, passes: 3 * frame, compiles: 7 };
            hud.count_frame(start + Duration::from_millis(100 * frame), totals);
        }
        assert!(
            hud.texels == paint(&[" 100.0 ms", "    40 draws", "     3 passes", "     7 compiles"].map(String::from))
        );
    }

    #[test]
    fn text_stands_upright_in_rows_that_start_at_the_bottom() {
        let texels = paint(&["74".into()]);
        let dot = |texel: &[u8; 4]| if texel[0] > 0 { '#' } else { '.' };
        let dots = |row: &[[u8; 4]]| row.iter().step_by(SCALE).take(12).map(dot).collect();
        let rows: Vec<String> = texels.chunks(SIZE[0]).rev().step_by(SCALE).map(dots).collect();
        assert_eq!(rows[1..6], ["............", ".#####.#..#.", ".....#.#..#.", "....#..#..#.", "...#...#####"]);
    }
}
