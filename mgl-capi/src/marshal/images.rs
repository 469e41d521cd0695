//! The arguments of the commands on textures, framebuffers and pixels.

use super::*;
use mgl_state::pixels::TexelLayout;

/// How a command's first parameter names its object. The types are named for the words in the commands' names, so
/// that one rule of the overlay serves a command and its direct-state-access twin.
pub trait Names<T> {
    fn at(value: u32) -> Result<T>;
}

pub struct Tex;
pub struct NamedFramebuffer;
pub struct NamedRenderbuffer;

macro_rules! namers {
    ($($word:ty: |$value:ident| $reference:ident::$variant:ident($conversion:expr);)+) => {$(
        impl Names<$reference> for $word {
            #[inline]
            fn at($value: u32) -> Result<$reference> {
                Ok($reference::$variant($conversion))
            }
        }
    )+};
}

namers! {
    Tex: |target| TextureRef::Bound(target.try_into()?);
    Texture: |name| TextureRef::Named(object(name)?);
    Framebuffer: |target| FramebufferRef::Bound(target.try_into()?);
    NamedFramebuffer: |name| FramebufferRef::Named(object(name)?);
    NamedRenderbuffer: |name| RenderbufferRef::Named(object(name)?);
}

impl Names<RenderbufferRef> for Renderbuffer {
    fn at(target: u32) -> Result<RenderbufferRef> {
        let bound = (target == gl::RENDERBUFFER).then_some(RenderbufferRef::Bound);
        bound.ok_or_else(|| error!(InvalidEnum, "{target:#06x} is not GL_RENDERBUFFER"))
    }
}

pub fn sample_position(gl: &mut Context, name: u32, index: u32) -> Result<[f32; 2]> {
    match name {
        gl::SAMPLE_POSITION => gl.get_sample_position(index),
        _ => Err(error!(InvalidEnum, "{name:#06x} is not a property of a sample")),
    }
}

/// The `internalformat` of `glTexImage*`, which has an error of its own.
pub fn image_format(value: i32, compatibility: bool) -> Result<InternalFormat> {
    InternalFormat::from_tex_image(value as u32, compatibility)
        .ok_or_else(|| error!(InvalidValue, "{value:#06x} is not an internal format"))
}

/// A negative offset or size gives a range that the command refuses, unless it ignores it for having no buffer.
pub fn texel_bytes(offset: isize, size: isize) -> std::ops::Range<usize> {
    offset as usize..(offset as usize).saturating_add(size.max(0) as usize)
}

/// The framebuffer that a command names, or the draw framebuffer if it names none.
pub fn named_or_drawn(name: impl Into<Option<u32>>) -> FramebufferRef {
    name.into().map_or(FramebufferRef::DRAW, |name| FramebufferRef::Named(Framebuffer::from_name(name)))
}

/// A list that is too long is refused for its length, and is not read.
pub fn draw_buffers(gl: &mut Context, framebuffer: FramebufferRef, buffers: &[u32]) -> Result<()> {
    let limit = gl.get(gl::MAX_DRAW_BUFFERS)?.integer();
    if buffers.len() as i64 > limit {
        return Err(error!(InvalidValue, "{} draw buffers are more than the limit of {limit}", buffers.len()));
    }
    gl.draw_buffers(framebuffer, &enumerants(buffers)?)
}

#[inline]
pub fn extent(dimensions: u32, [width, height, depth]: [u32; 3]) -> Extent {
    match dimensions {
        1 => Extent::d1(width),
        2 => Extent::d2(width, height),
        _ => Extent::d3(width, height, depth),
    }
}

#[inline]
pub fn region(dimensions: u32, [x, y, z]: [i32; 3], [width, height, depth]: [u32; 3]) -> Region {
    match dimensions {
        1 => Region::d1(x, width),
        2 => Region::d2(x, y, width, height),
        _ => Region::d3(x, y, z, width, height, depth),
    }
}

pub unsafe fn source<'a>(format: u32, ty: u32, pointer: *const c_void) -> Result<Pixels<'a>> {
    // SAFETY: the module's contract.
    Ok(Pixels::new(format.try_into()?, ty.try_into()?, unsafe { PixelSource::from_ptr(pointer.cast()) }))
}

pub unsafe fn blocks<'a>(format: u32, size: i32, pointer: *const c_void) -> Result<Blocks<'a>> {
    // SAFETY: the module's contract.
    Ok(Blocks::new(format.try_into()?, number(size, "imageSize")?, unsafe { PixelSource::from_ptr(pointer.cast()) }))
}

pub unsafe fn destination<'a>(format: u32, ty: u32, room: Option<i32>, pointer: *mut c_void) -> Result<PixelsMut<'a>> {
    // SAFETY: the module's contract.
    Ok(PixelsMut::new(format.try_into()?, ty.try_into()?, unsafe { PixelDestination::from_ptr(pointer.cast(), room) }))
}

/// `glClearBufferData` and its kin, for which a bad format or type is a bad value.
pub unsafe fn clear_buffer(
    gl: &mut Context,
    buffer: Buffer,
    internal_format: InternalFormat,
    range: Option<(usize, usize)>,
    format: u32,
    ty: u32,
    pointer: *const c_void,
) -> Result<()> {
    let (format, ty): (PixelFormat, PixelType) = (as_value(format)?, as_value(ty)?);
    let bytes = format.check_type(ty, true).ok().map(|()| TexelLayout::client(format, ty).bytes() as i64);
    // SAFETY: the module's contract.
    let pixel = bytes.and_then(|bytes| unsafe { slice(pointer.cast(), bytes) }.ok());
    gl.clear_buffer_data(buffer, internal_format, range, format, ty, pixel)
}

/// A type that texture and sampler parameters are given in.
pub trait ParameterType: Sized {
    fn input(values: &[Self], is_pure: bool) -> ParameterInput<'_>;
}

impl ParameterType for f32 {
    fn input(values: &[f32], _: bool) -> ParameterInput<'_> {
        ParameterInput::Float(values)
    }
}

impl ParameterType for i32 {
    fn input(values: &[i32], is_pure: bool) -> ParameterInput<'_> {
        if is_pure { ParameterInput::PureInt(values) } else { ParameterInput::Int(values) }
    }
}

impl ParameterType for u32 {
    fn input(values: &[u32], _: bool) -> ParameterInput<'_> {
        ParameterInput::PureUint(values)
    }
}

pub fn plain<T: ParameterType>(values: &[T]) -> ParameterInput<'_> {
    T::input(values, false)
}

/// The values of `glTexParameterI*`, whose colours stay integers.
pub fn pure<T: ParameterType>(values: &[T]) -> ParameterInput<'_> {
    T::input(values, true)
}
