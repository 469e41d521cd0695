//! Textures, framebuffers and pixel transfer. Most tests run on the whole devices and on phones' profiles, so that the
//! native path and the emulation are held to the same values.

mod blits;
mod clears;
mod copies;
mod depth_stencil;
mod errors;
mod multisample;
mod sampling;
mod threads;
mod transfers;
mod views;
mod wild;

use mgl_core::Result;
use mgl_core::prelude::*;

use crate::harness::{self, BLUE, COVER, GREEN, RED, pixel, use_shaders};

const WHITE: [u8; 4] = [255; 4];
const BLACK: [u8; 4] = [0, 0, 0, 255];

/// Runs a test in a compatibility context on each device.
fn everywhere(test: impl Fn(&mut Context) -> Result<()>) {
    let devices = [
        ("vk", None),
        ("vk", Some("floor")),
        ("gles", None),
        ("gles", Some("mali")),
        ("gles", Some("floor")),
        ("gles", Some("gles30")),
    ];
    for (backend, profile) in devices {
        harness::run(harness::builder_as(backend, profile).profile(mgl_core::Profile::Compatibility), &test);
    }
}

/// As [`everywhere`], on the devices that have this version.
fn from_version(version: &str, test: impl Fn(&mut Context) -> Result<()>) {
    let has_run = std::cell::Cell::new(false);
    everywhere(|gl| {
        if gl.version() < version.parse().unwrap() {
            return Ok(());
        }
        has_run.set(true);
        test(gl)
    });
    assert!(has_run.get(), "no device has OpenGL {version}");
}

fn storage(
    gl: &mut Context,
    target: TextureTarget,
    levels: u32,
    format: InternalFormat,
    extent: Extent,
) -> Result<Texture> {
    let texture = gl.create_texture(target);
    gl.texture_storage(texture.into(), levels, format, extent)?;
    Ok(texture)
}

/// A 2D texture of one level that holds these RGBA bytes.
fn filled(gl: &mut Context, format: InternalFormat, width: u32, texels: &[[u8; 4]]) -> Result<Texture> {
    let extent = Extent::d2(width, texels.len() as u32 / width);
    let texture = storage(gl, TextureTarget::D2, 1, format, extent)?;
    gl.texture_sub_image(texture.into(), 0, extent.into(), Pixels::rgba8(texels.as_flattened()))?;
    Ok(texture)
}

fn attached(gl: &mut Context, attachment: Attachment, texture: Texture) -> Result<Framebuffer> {
    let framebuffer = gl.create_framebuffer();
    gl.framebuffer_texture(framebuffer.into(), attachment, Some(texture), 0, TexturePart::Whole)?;
    Ok(framebuffer)
}

/// Binds a texture to unit 0, with filters under which integers are complete.
fn nearest(gl: &mut Context, texture: Texture) -> Result<()> {
    gl.texture_parameter(texture.into(), SamplerParameter::MinFilter(MinFilter::Nearest).into())?;
    gl.texture_parameter(texture.into(), SamplerParameter::MagFilter(Filter::Nearest).into())?;
    gl.bind_texture_unit(0, Some(texture))
}

/// The first `N` values of a level that holds just those.
fn contents<T: bytemuck::Pod, const N: usize>(
    gl: &mut Context,
    texture: Texture,
    level: u32,
    format: PixelFormat,
    ty: PixelType,
) -> Result<[T; N]> {
    let mut values = [T::zeroed(); N];
    gl.pixel_store(PixelStoreParameter::PackAlignment, 1)?;
    gl.get_texture_image(
        texture.into(),
        level,
        None,
        PixelsMut::new(format, ty, bytemuck::cast_slice_mut(&mut values)),
    )?;
    Ok(values)
}

fn colors<const N: usize>(gl: &mut Context, texture: Texture, level: u32) -> Result<[[u8; 4]; N]> {
    contents(gl, texture, level, PixelFormat::Rgba, PixelType::UnsignedByte)
}

fn stencils<const N: usize>(gl: &mut Context, texture: Texture) -> Result<[u8; N]> {
    contents(gl, texture, 0, PixelFormat::Stencil, PixelType::UnsignedByte)
}

/// Covers the draw framebuffer with a shader whose `main` gives `color` this value, and reads a pixel.
fn shade(gl: &mut Context, declarations: &str, value: &str) -> Result<[u8; 4]> {
    let version = if declarations.contains("layout") { 420 } else { 330 };
    let fragment = format!("#version {version}\n{declarations}\nout vec4 color; void main() {{ color = {value}; }}");
    use_shaders(gl, COVER, &fragment)?;
    gl.draw_arrays(Primitive::Triangles, 0..3)?;
    pixel(gl, 0, 0)
}

#[track_caller]
fn assert_near(found: [u8; 4], expected: [u8; 4]) {
    assert!(
        found.iter().zip(expected).all(|(&found, expected)| found.abs_diff(expected) <= 2),
        "{found:?} is not {expected:?}"
    );
}
