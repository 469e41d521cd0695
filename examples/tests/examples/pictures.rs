//! Each example draws the right picture on both backends: headless, on X11 and Wayland, and on phones' profiles.

use std::process::{Command, Stdio};

use mgl_examples::SIZE;
use xtask::weston::Weston;
use xtask::xvfb::Xvfb;

use crate::picture::Picture;
use crate::{BACKENDS, comes_true};

fn on(backend: &str, example: &str) -> Command {
    let mut command = Command::new(example);
    command.envs([("MGL_BACKEND", backend), ("MGL_CACHE_DIR", "")]).env_remove("WAYLAND_DISPLAY");
    command
}

/// The picture that both backends draw with no window.
fn headless(example: &str) -> Picture {
    let [vk, gles] = BACKENDS.map(|backend| Picture::saved_by(on(backend, example).arg("--headless")));
    assert!(vk.is_like(&gles), "the backends differ");
    vk
}

/// As [`headless`]; the same picture must also come to be on the screen of an X server and of a Wayland compositor.
fn everywhere(example: &str) -> Picture {
    let picture = headless(example);
    let check = |example: &mut Command, screen: &dyn Fn() -> Picture| {
        let mut running = example.args(["--seconds", "0"]).stdin(Stdio::null()).spawn().unwrap();
        let mut has_ended = || running.try_wait().unwrap().is_some();
        let is_shown = comes_true(|| has_ended() || screen().is_like(&picture)) && !has_ended();
        running.kill().and(running.wait()).unwrap();
        assert!(is_shown, "the screen does not show the picture of {example:?}");
    };
    for backend in BACKENDS {
        let xvfb = Xvfb::start().unwrap();
        let (x11, _) = x11rb::connect(Some(xvfb.display())).unwrap();
        check(on(backend, example).env("DISPLAY", xvfb.display()), &|| Picture::of_screen(&x11));

        let weston = Weston::start(SIZE).unwrap();
        check(weston.connect(on(backend, example).arg("--fullscreen")), &|| {
            Picture::decode(&weston.screenshot().unwrap())
        });
    }
    picture
}

#[test]
fn the_triangle_has_its_colours_at_its_corners() {
    let picture = everywhere(env!("CARGO_BIN_EXE_triangle"));
    let strongest = |(x, y)| (0..3).max_by_key(|&channel| picture.at(x, y)[channel]).unwrap();
    assert_eq!([(90, 310), (550, 310), (320, 60)].map(strongest), [0, 1, 2]);
}

#[test]
fn a_window_saves_the_picture_that_an_image_does() {
    let (example, xvfb) = (env!("CARGO_BIN_EXE_triangle"), Xvfb::start().unwrap());
    let picture = headless(example);
    for backend in BACKENDS {
        assert!(Picture::saved_by(on(backend, example).env("DISPLAY", xvfb.display())).is_like(&picture), "{backend}");
    }
}

#[test]
fn the_rings_start_red_in_the_middle() {
    let [red, green, blue] = everywhere(env!("CARGO_BIN_EXE_wgsl")).at(320, 200);
    assert!(red > 250 && green < 80 && blue < 55);
}

#[test]
fn the_mandelbrot_set_is_black_inside() {
    let picture = headless(env!("CARGO_BIN_EXE_compute"));
    assert_eq!(picture.at(400, 200), [0; 3]);
    assert_ne!(picture.at(500, 100), [0; 3]);
}

#[test]
fn the_voxel_world_is_the_same_on_every_profile() {
    let example = env!("CARGO_BIN_EXE_voxels");
    let picture = everywhere(example);
    let ([_, _, sky_blue], [_, ground_green, ground_blue]) = (picture.at(320, 2), picture.at(320, 300));
    assert!(sky_blue > 220 && ground_green > ground_blue);
    for backend in BACKENDS {
        for profile in xtask::backend::Backend::PROFILES {
            let masked = Picture::saved_by(on(backend, example).arg("--headless").env("MGL_DEVICE_PROFILE", profile));
            assert!(masked.is_like(&picture), "{profile} on {backend}");
        }
    }
}

#[test]
fn glow_draws_a_square_that_is_red_at_its_bottom_right() {
    let [red, green, _] = everywhere(env!("CARGO_BIN_EXE_glow")).at(570, 355);
    assert!(red > 240 && green < 15);
}
