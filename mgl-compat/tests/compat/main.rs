//! Tests of the compatibility profile, each on both backends.

mod arrays;
mod immediate;
mod limits;
mod lists;
mod pixels;
mod programs;
mod shading;
mod state;
mod texturing;

use mgl_compat::prelude::*;
use mgl_core::prelude::*;
use mgl_core::{Config, Profile, Result};

const SIZE: u32 = 16;
const RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
const GREEN: [f32; 4] = [0.0, 1.0, 0.0, 1.0];
const BLUE: [f32; 4] = [0.0, 0.0, 1.0, 1.0];
const WHITE: [f32; 4] = [1.0; 4];
const CLEAR: [f32; 4] = [0.0; 4];

/// Runs a case in a cleared context whose coordinates count pixels.
fn check(case: impl Fn(&mut CompatContext) -> Result<()>) {
    check_on(None, case);
}

/// The same, on devices that are masked down to a profile.
fn check_on(profile: Option<&str>, case: impl Fn(&mut CompatContext) -> Result<()>) {
    for backend in ["vk", "gles"] {
        let mut config = Config::from_env();
        config.backend = Some(backend.into());
        config.cache_dir = None;
        config.device_profile = profile.map(String::from).or(config.device_profile);
        let context = Context::builder().config(config).profile(Profile::Compatibility).headless(SIZE, SIZE).unwrap();
        let mut gl = CompatContext::new(context).unwrap();
        gl.clear_buffers(BufferMask::all(), false).unwrap();
        gl.matrix_mode(MatrixMode::Projection).unwrap();
        gl.ortho([0.0, SIZE.into(), 0.0, SIZE.into(), -10.0, 10.0]).unwrap();
        gl.matrix_mode(MatrixMode::Modelview).unwrap();
        case(&mut gl).unwrap_or_else(|error| panic!("{backend}: {error}"));
        assert_eq!(gl.core().unwrap().get_error(), None, "{backend}");
    }
}

#[track_caller]
fn expect(gl: &mut CompatContext, pixels: &[([i32; 2], [f32; 4])]) -> Result<()> {
    for &([x, y], expected) in pixels {
        let mut pixel = [0; 4];
        gl.core()?.read_pixels(x, y, 1, 1, PixelsMut::rgba8(&mut pixel))?;
        let close =
            pixel.iter().zip(expected).all(|(&found, expected)| (f32::from(found) / 255.0 - expected).abs() < 0.01);
        assert!(close, "({x}, {y}) is {pixel:?}, not {expected:?}, on {:?}", gl.core()?);
    }
    Ok(())
}

fn color(gl: &mut CompatContext, color: [f32; 4]) -> Result<()> {
    gl.attribute(Attribute::COLOR, color)
}

fn vertex(gl: &mut CompatContext, [x, y]: [f32; 2]) -> Result<()> {
    gl.attribute(Attribute::POSITION, [x, y, 0.0, 1.0])
}

/// Fills one of the four columns of the framebuffer.
fn column(gl: &mut CompatContext, at: u8) -> Result<()> {
    let left = f32::from(at) * 4.0;
    gl.rect([left, 0.0], [left + 4.0, 16.0])
}

#[track_caller]
fn expect_columns(gl: &mut CompatContext, colors: &[[f32; 4]]) -> Result<()> {
    expect(gl, &(0..).zip(colors).map(|(at, &color)| ([at * 4 + 2, 8], color)).collect::<Vec<_>>())
}

fn primitive(gl: &mut CompatContext, mode: Primitive, corners: &[[f32; 2]]) -> Result<()> {
    gl.begin(mode)?;
    corners.iter().try_for_each(|&at| vertex(gl, at))?;
    gl.end()
}

fn switch_on(gl: &mut CompatContext, switches: &[Switch]) -> Result<()> {
    switches.iter().try_for_each(|&switch| gl.set_switch(switch, true))
}

/// Uses a program of these stages.
fn use_stages(gl: &mut CompatContext, stages: &[(ShaderStage, &str)]) -> Result<Program> {
    let core = gl.core()?;
    let program = core.create_program();
    for &(stage, source) in stages {
        let shader = core.create_shader(stage)?;
        core.shader_source(shader, source.as_bytes())?;
        core.compile_shader(shader)?;
        core.attach_shader(program, shader)?;
    }
    core.link_program(program)?;
    core.use_program(Some(program)).map(|()| program)
}

/// Binds a new buffer.
fn bind_data<T: bytemuck::Pod>(gl: &mut CompatContext, target: BufferTarget, data: &[T]) -> Result<()> {
    let core = gl.core()?;
    let buffer = core.create_buffer();
    core.buffer_storage(buffer, bytemuck::cast_slice(data), StorageFlags::empty())?;
    core.bind_buffer(target, Some(buffer))
}

/// Turns on an array of these values.
fn array<T: bytemuck::Pod>(
    gl: &mut CompatContext,
    array: ClientArray,
    size: u32,
    ty: AttribType,
    data: &[T],
) -> Result<()> {
    bind_data(gl, BufferTarget::Array, data)?;
    gl.array_pointer(array, size, ty, 0, 0)?;
    gl.set_client_state(array, true)
}

/// Records a list.
fn list(gl: &mut CompatContext, name: u32, commands: impl FnOnce(&mut CompatContext) -> Result<()>) -> Result<()> {
    gl.new_list(name, ListMode::Compile)?;
    commands(gl)?;
    gl.end_list()
}

const POINT: f32 = gl::POINT_TOKEN as f32;

/// What feedback reports of some commands, rounded to thousandths.
fn feedback(
    gl: &mut CompatContext,
    ty: FeedbackType,
    commands: impl FnOnce(&mut CompatContext) -> Result<()>,
) -> Result<Vec<f32>> {
    gl.feedback_buffer(256, ty)?;
    gl.render_mode(RenderMode::Feedback)?;
    commands(gl)?;
    let words = gl.render_mode(RenderMode::Render)?.words.into_iter();
    Ok(words.map(|word| (f64::from(f32::from_bits(word)) * 1e3).round() as f32 / 1e3).collect())
}

fn code<T>(result: Result<T>) -> Option<ErrorCode> {
    result.err().map(|error| error.code())
}
