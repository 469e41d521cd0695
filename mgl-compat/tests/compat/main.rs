//! Tests of the compatibility profile, each on both backends.

mod immediate;
mod lists;
mod pixels;
mod shading;
mod state;

use mgl_compat::prelude::*;
use mgl_core::prelude::*;
use mgl_core::{Config, Profile, Result};

const SIZE: u32 = 16;
const RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
const GREEN: [f32; 4] = [0.0, 1.0, 0.0, 1.0];
const BLUE: [f32; 4] = [0.0, 0.0, 1.0, 1.0];
const CLEAR: [f32; 4] = [0.0; 4];

/// Runs a case in a cleared context whose coordinates count pixels.
fn check(case: impl Fn(&mut Layer) -> Result<()>) {
    for backend in ["vk", "gles"] {
        let mut config = Config::from_env();
        config.backend = Some(backend.into());
        let mut context =
            Context::builder().config(config).profile(Profile::Compatibility).headless(SIZE, SIZE).unwrap();
        let mut state = LayerState::new(&mut context).unwrap();
        let mut gl = Layer::new(&mut context, &mut state);
        gl.clear_buffers(BufferMask::all(), false).unwrap();
        gl.matrix_mode(MatrixMode::Projection).unwrap();
        gl.ortho([0.0, SIZE.into(), 0.0, SIZE.into(), -10.0, 10.0]).unwrap();
        gl.matrix_mode(MatrixMode::Modelview).unwrap();
        case(&mut gl).unwrap_or_else(|error| panic!("{backend}: {error}"));
        assert_eq!(gl.core().unwrap().get_error(), None, "{backend}");
    }
}

#[track_caller]
fn expect(gl: &mut Layer, pixels: &[([i32; 2], [f32; 4])]) -> Result<()> {
    for &([x, y], expected) in pixels {
        let mut pixel = [0; 4];
        gl.core()?.read_pixels(x, y, 1, 1, PixelsMut::rgba8(&mut pixel))?;
        let close =
            pixel.iter().zip(expected).all(|(&found, expected)| (f32::from(found) / 255.0 - expected).abs() < 0.01);
        assert!(close, "({x}, {y}) is {pixel:?}, not {expected:?}, on {:?}", gl.core()?);
    }
    Ok(())
}

fn color(gl: &mut Layer, color: [f32; 4]) -> Result<()> {
    gl.attribute(Attribute::COLOR, color)
}

fn vertex(gl: &mut Layer, [x, y]: [f32; 2]) -> Result<()> {
    gl.attribute(Attribute::POSITION, [x, y, 0.0, 1.0])
}

/// Fills one of the four columns of the framebuffer.
fn column(gl: &mut Layer, at: u8) -> Result<()> {
    let left = f32::from(at) * 4.0;
    gl.rect([left, 0.0], [left + 4.0, 16.0])
}

#[track_caller]
fn expect_columns(gl: &mut Layer, colors: &[[f32; 4]]) -> Result<()> {
    expect(gl, &(0..).zip(colors).map(|(at, &color)| ([at * 4 + 2, 8], color)).collect::<Vec<_>>())
}

fn code<T>(result: Result<T>) -> Option<ErrorCode> {
    result.err().map(|error| error.code())
}
