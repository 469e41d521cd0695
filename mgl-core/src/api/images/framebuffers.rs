//! Framebuffers and renderbuffers (GL 4.6 §9).

use super::*;
use crate::api::Sealed;
use crate::{Framebuffer, Renderbuffer, Result, Texture, Value};

/// Renderbuffer objects (GL 4.6 §9.2.4).
pub trait Renderbuffers: Sealed {
    /// Makes a renderbuffer with no storage.
    fn create_renderbuffer(&mut self) -> Renderbuffer;
    /// Reserves a name, which becomes a renderbuffer when it is first bound.
    fn gen_renderbuffer(&mut self) -> Renderbuffer;
    /// Deletes a renderbuffer, unbinds it, and detaches it from the bound framebuffers. An unknown name is ignored.
    fn delete_renderbuffer(&mut self, renderbuffer: Renderbuffer);
    /// Whether this names a renderbuffer.
    fn is_renderbuffer(&mut self, renderbuffer: Renderbuffer) -> bool;
    /// Binds a renderbuffer, or nothing.
    fn bind_renderbuffer(&mut self, renderbuffer: Option<Renderbuffer>) -> Result<()>;
    /// Gives a renderbuffer new storage, with at least this many samples; 0 for one that is not multisampled.
    fn renderbuffer_storage(
        &mut self,
        renderbuffer: RenderbufferRef,
        samples: u32,
        format: InternalFormat,
        width: u32,
        height: u32,
    ) -> Result<()>;
    /// `glGetRenderbufferParameteriv`.
    fn get_renderbuffer_parameter(&mut self, renderbuffer: RenderbufferRef, name: u32) -> Result<Value>;
}

/// Framebuffer objects, and the default framebuffer (GL 4.6 §9, §17.4.1, §18.2.1).
///
/// ```
/// # use mgl_core::prelude::*;
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let mut gl = Context::builder().headless(1, 1)?;
/// let (framebuffer, color) = (gl.create_framebuffer(), gl.create_renderbuffer());
/// gl.renderbuffer_storage(color.into(), 0, InternalFormat::Rgba8, 64, 64)?;
/// gl.framebuffer_renderbuffer(framebuffer.into(), Attachment::Color(0), Some(color))?;
/// assert_eq!(gl.check_framebuffer_status(framebuffer.into())?, FramebufferStatus::Complete);
///
/// gl.bind_framebuffer(FramebufferTarget::Both, Some(framebuffer))?;
/// gl.clear_framebuffer(FramebufferRef::DRAW, ClearValue::Color(0, [1.0, 0.0, 0.0, 1.0]))?;
/// let mut pixel = [0; 4];
/// gl.read_pixels(63, 63, 1, 1, PixelsMut::rgba8(&mut pixel))?;
/// assert_eq!(pixel, [255, 0, 0, 255]);
/// # Ok(())
/// # }
/// ```
pub trait Framebuffers: Sealed {
    /// Makes a framebuffer with nothing attached.
    fn create_framebuffer(&mut self) -> Framebuffer;
    /// Reserves a name, which becomes a framebuffer when it is first bound.
    fn gen_framebuffer(&mut self) -> Framebuffer;
    /// Deletes a framebuffer. Where it is bound, the default one takes its place. An unknown name is ignored.
    fn delete_framebuffer(&mut self, framebuffer: Framebuffer);
    /// Whether this names a framebuffer.
    fn is_framebuffer(&mut self, framebuffer: Framebuffer) -> bool;
    /// Binds a framebuffer, or the default one.
    fn bind_framebuffer(&mut self, target: FramebufferTarget, framebuffer: Option<Framebuffer>) -> Result<()>;

    /// Attaches a level of a texture, or detaches what is there.
    fn framebuffer_texture(
        &mut self,
        framebuffer: FramebufferRef,
        attachment: Attachment,
        texture: Option<Texture>,
        level: u32,
        part: TexturePart,
    ) -> Result<()>;
    /// Attaches a renderbuffer, or detaches what is there.
    fn framebuffer_renderbuffer(
        &mut self,
        framebuffer: FramebufferRef,
        attachment: Attachment,
        renderbuffer: Option<Renderbuffer>,
    ) -> Result<()>;
    /// Sets the size, layers or samples that a framebuffer has while nothing is attached.
    fn framebuffer_parameter(&mut self, framebuffer: FramebufferRef, name: u32, value: i32) -> Result<()>;

    /// Chooses where output 0 is drawn, and turns the others off.
    fn draw_buffer(&mut self, framebuffer: FramebufferRef, buffer: ColorBuffer) -> Result<()>;
    /// Chooses where each output is drawn.
    fn draw_buffers(&mut self, framebuffer: FramebufferRef, buffers: &[ColorBuffer]) -> Result<()>;
    /// Chooses where colours are read from.
    fn read_buffer(&mut self, framebuffer: FramebufferRef, buffer: ColorBuffer) -> Result<()>;

    /// Whether a framebuffer can be used. If not, the error of a draw says why in words.
    fn check_framebuffer_status(&mut self, framebuffer: FramebufferRef) -> Result<FramebufferStatus>;
    /// `glGetFramebufferParameteriv`.
    fn get_framebuffer_parameter(&mut self, framebuffer: FramebufferRef, name: u32) -> Result<Value>;
    /// `glGetFramebufferAttachmentParameteriv`.
    fn get_framebuffer_attachment_parameter(
        &mut self,
        framebuffer: FramebufferRef,
        attachment: Attachment,
        name: u32,
    ) -> Result<Value>;
    /// Where one sample of the draw framebuffer lies in its pixel, from 0 to 1. This is `glGetMultisamplefv`.
    fn get_sample_position(&mut self, index: u32) -> Result<[f32; 2]>;
}
