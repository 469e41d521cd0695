//! Each example draws the right picture on both backends, with and without a window, and on phones' profiles.

use std::io::BufReader;
use std::process::Command;

use mgl_examples::SIZE;

const BACKENDS: [&str; 2] = ["vk", "gles"];

struct Picture(Vec<u8>);

impl Picture {
    fn of(example: &str, arguments: &[&str], environment: &[(&str, &str)]) -> Self {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut command = Command::new(example);
        command
            .arg("--png")
            .arg(file.path())
            .args(arguments)
            .env("MGL_CACHE_DIR", "")
            .envs(environment.iter().copied());
        assert!(command.status().unwrap().success(), "{command:?}");
        let mut reader = png::Decoder::new(BufReader::new(file.reopen().unwrap())).read_info().unwrap();
        assert_eq!(reader.info().size(), SIZE.into());
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        Self(pixels)
    }

    /// The pictures of both backends, which must agree.
    fn headless(example: &str) -> Self {
        let [vk, gles] = BACKENDS.map(|backend| Self::of(example, &["--headless"], &[("MGL_BACKEND", backend)]));
        vk.assert_like(&gles, "the backends");
        vk
    }

    /// The colour at a column and a row, counted from the top.
    fn at(&self, x: u32, y: u32) -> [u8; 3] {
        let start = 4 * (y * SIZE[0] + x) as usize;
        [0, 1, 2].map(|channel| self.0[start + channel])
    }

    fn assert_like(&self, other: &Self, what: &str) {
        let differing = self.0.iter().zip(&other.0).filter(|(a, b)| a.abs_diff(**b) > 3).count();
        assert!(differing * 500 < self.0.len(), "{differing} channels differ between {what}");
    }
}

#[test]
fn the_triangle_has_its_colours_at_its_corners_in_a_window_too() {
    let example = env!("CARGO_BIN_EXE_triangle");
    let picture = Picture::headless(example);
    let strongest = |(x, y)| (0..3).max_by_key(|&channel| picture.at(x, y)[channel]).unwrap();
    assert_eq!([(90, 310), (550, 310), (320, 60)].map(strongest), [0, 1, 2]);
    for backend in BACKENDS {
        Picture::of(example, &[], &[("MGL_BACKEND", backend)]).assert_like(&picture, "a window and an image");
    }
}

#[test]
fn the_rings_start_red_in_the_middle() {
    let [red, green, blue] = Picture::headless(env!("CARGO_BIN_EXE_wgsl")).at(320, 200);
    assert!(red > 250 && green < 80 && blue < 55);
}

#[test]
fn the_mandelbrot_set_is_black_inside() {
    let picture = Picture::headless(env!("CARGO_BIN_EXE_compute"));
    assert_eq!(picture.at(400, 200), [0; 3]);
    assert_ne!(picture.at(500, 100), [0; 3]);
}

#[test]
fn the_voxel_world_is_the_same_on_every_profile() {
    let example = env!("CARGO_BIN_EXE_voxels");
    let picture = Picture::headless(example);
    let ([_, _, sky_blue], [_, ground_green, ground_blue]) = (picture.at(320, 2), picture.at(320, 300));
    assert!(sky_blue > 220 && ground_green > ground_blue);
    for backend in BACKENDS {
        for profile in ["floor", "mali", "adreno6", "modern"] {
            let environment = [("MGL_BACKEND", backend), ("MGL_DEVICE_PROFILE", profile)];
            Picture::of(example, &["--headless"], &environment)
                .assert_like(&picture, &format!("no profile and {environment:?}"));
        }
    }
}

#[test]
fn glow_draws_a_square_that_is_red_at_its_bottom_right() {
    let [red, green, _] = Picture::headless(env!("CARGO_BIN_EXE_glow")).at(570, 355);
    assert!(red > 240 && green < 15);
}
