//! `MGL_HUD`: what a frame costs, written into the top left corner of the window.
//!
//! The text is uploaded as texels into the frame that is about to be shown, so it needs no draw and counts none.

use std::time::{Duration, Instant};

use mgl_hal as hal;

use crate::{Context, Result};

/// How long frames are averaged over.
const PERIOD: Duration = Duration::from_millis(500);
/// The pixels in each dot of a letter, across and up.
const SCALE: usize = 3;
/// A letter is 3 dots by 5, and has a gap to its left and above it.
const CELL: [usize; 2] = [4, 6];

/// The rows of a letter from the top, an octal digit each.
fn glyph(letter: u8) -> u16 {
    const DIGITS: [u16; 10] =
        [0o75557, 0o26227, 0o71747, 0o71317, 0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717];
    match letter {
        b'0'..=b'9' => DIGITS[usize::from(letter - b'0')],
        b'.' => 0o00002,
        b'A' => 0o25755,
        b'C' => 0o34443,
        b'D' => 0o65556,
        b'E' => 0o74647,
        b'I' => 0o72227,
        b'L' => 0o44447,
        b'M' => 0o57755,
        b'O' => 0o25552,
        b'P' => 0o65644,
        b'R' => 0o65655,
        b'S' => 0o34216,
        b'W' => 0o55775,
        _ => 0,
    }
}

/// A line of text as white on black, bottom row first, cut to fit; and its size.
fn paint(text: &str, room: [u32; 2]) -> (Vec<[u8; 4]>, [u32; 2]) {
    let width = (SCALE * (CELL[0] * text.len() + 1)).min(room[0] as usize);
    let height = (SCALE * (CELL[1] + 1)).min(room[1] as usize);
    let is_lit = |x: usize, y: usize| {
        let (letter, column) = (text.as_bytes().get(x / CELL[0]).copied().unwrap_or(b' '), x % CELL[0]);
        column > 0 && (1..CELL[1]).contains(&y) && glyph(letter) >> (3 * (5 - y) + 3 - column) & 1 != 0
    };
    let rows = (0..height).rev().flat_map(|y| (0..width).map(move |x| is_lit(x / SCALE, y / SCALE)));
    (rows.map(|lit| if lit { [255; 4] } else { [0, 0, 0, 255] }).collect(), [width as u32, height as u32])
}

/// The totals when the present period began, and what the last one came to.
pub(crate) struct Hud {
    start: Instant,
    frames: u32,
    draws: u64,
    counters: hal::Counters,
    text: String,
}

impl Hud {
    pub fn new() -> Self {
        Self { start: Instant::now(), frames: 0, draws: 0, counters: Default::default(), text: String::new() }
    }

    fn count_frame(&mut self, now: Instant, draws: u64, counters: hal::Counters) {
        self.frames += 1;
        let elapsed = now - self.start;
        if elapsed >= PERIOD || self.text.is_empty() {
            let each = |now: u64, before: u64| (now - before).div_ceil(self.frames.into());
            let text = format!(
                "{:.1} MS  {} DRAWS  {} PASSES  {} COMPILES",
                (elapsed / self.frames).as_secs_f64() * 1e3,
                each(draws, self.draws),
                each(counters.passes, self.counters.passes),
                counters.compiles,
            );
            *self = Self { start: now, frames: 0, draws, counters, text };
        }
    }
}

impl Context {
    /// Counts a frame, and writes the figures into it, if they are wanted.
    pub(super) fn write_hud(&mut self, frame: hal::Texture, size: [u32; 2]) -> Result<()> {
        let Some(hud) = &mut self.hud else { return Ok(()) };
        hud.count_frame(Instant::now(), self.draw.submitted, self.queue.counters());
        let (texels, [width, height]) = paint(&hud.text, size);
        let (origin, size) = ([0, size[1] - height, 0], [width, height, 1]);
        let region = hal::TextureRegion { texture: frame, level: 0, aspects: hal::Aspects::COLOR, origin, size };
        let row_bytes = 4 * u64::from(width);
        let layout = hal::MemoryLayout { row_bytes, layer_bytes: row_bytes * u64::from(height) };
        if texels.is_empty() {
            Ok(())
        } else {
            self.device.check(self.queue.write_texture(&region, &layout, texels.as_flattened()))
        }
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
            let counters = hal::Counters { passes: 3 * frame, compiles: 7, ..Default::default() };
            hud.count_frame(start + Duration::from_millis(100 * frame), 40 * frame, counters);
        }
        assert_eq!(hud.text, "100.0 MS  40 DRAWS  3 PASSES  7 COMPILES");
    }

    #[test]
    fn text_stands_upright_in_rows_that_start_at_the_bottom() {
        let (texels, [width, _]) = paint("L4", [1000; 2]);
        let dots =
            |row: &[[u8; 4]]| row.iter().step_by(SCALE).map(|texel| if texel[0] > 0 { '#' } else { '.' }).collect();
        let rows: Vec<String> = texels.chunks(width as usize).rev().step_by(SCALE).map(dots).collect();
        assert_eq!(rows[1..6], [".#...#.#.", ".#...#.#.", ".#...###.", ".#.....#.", ".###...#."]);
    }
}
