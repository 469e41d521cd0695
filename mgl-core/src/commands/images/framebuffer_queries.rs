//! Queries of framebuffers and their attachments (GL 4.6 §9.2.3, §14.3.1).

use mgl_hal::Aspects;
use mgl_state::{gl, gl_error, require};

use crate::image::framebuffer::{Attached, Chosen, STENCIL, Side};
use crate::image::{DefaultFramebuffer, StoredFormat};
use crate::{Attachment, Context, CubeFace, PixelFormat, PixelType, Result, TextureTarget, Value, WindowBuffer};

/// The format of one buffer of the default framebuffer, if it has that buffer.
fn window_format(window: Option<&DefaultFramebuffer>, attachment: Attachment) -> Result<Option<StoredFormat>> {
    use WindowBuffer::{Aux0, Back, BackLeft, BackRight, FrontLeft, FrontRight};
    let aspect = |aspect| window?.depth_stencil.filter(|format| format.aspects().contains(aspect));
    Ok(match attachment {
        Attachment::WindowDepth => aspect(Aspects::DEPTH),
        Attachment::WindowStencil => aspect(Aspects::STENCIL),
        Attachment::Window(Back) => window.map(|window| window.color),
        Attachment::Window(buffer @ (FrontLeft | FrontRight | BackLeft | BackRight | Aux0)) => {
            window.filter(|window| window.has(buffer)).map(|window| window.color)
        }
        _ => return Err(gl_error!(InvalidEnum, "the default framebuffer has no {attachment:?}")),
    })
}

impl Context {
    pub(super) fn attachment_property(&mut self, chosen: &Chosen, attachment: Attachment, name: u32) -> Result<u32> {
        let unknown = || gl_error!(InvalidEnum, "{name:#06x} is not a parameter of this attachment");
        let (attached, format, kind) = match chosen {
            Chosen::Window(window) => {
                let format = window_format(window.as_deref(), attachment)?;
                (None, format, format.map(|_| gl::FRAMEBUFFER_DEFAULT))
            }
            Chosen::Object(_) => {
                let points = self.attachment_points(attachment)?;
                let all = &self.framebuffer_state(chosen).attachments;
                let attached = all[*points.start()].clone();
                let agree = match (&attached, &all[*points.end()]) {
                    (Some(one), Some(other)) => one.is_same_object(other),
                    (one, other) => one.is_none() && other.is_none(),
                };
                require!(agree, InvalidOperation, "depth and stencil have different attachments");
                let is_ambiguous =
                    *points.end() == STENCIL && points.count() > 1 && name == gl::FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE;
                require!(!is_ambiguous, InvalidOperation, "depth and stencil have different types");
                let format = attached.as_ref().and_then(Attached::shape).map(|shape| shape.stored);
                let kind = attached.as_ref().map(|attached| {
                    if let Attached::Texture { .. } = attached { gl::TEXTURE } else { gl::RENDERBUFFER }
                });
                (attached, format, kind)
            }
        };
        Ok(match (name, &attached) {
            (gl::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE, _) => kind.unwrap_or(gl::NONE),
            (gl::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, Some(Attached::Texture { texture, .. })) => texture.name,
            (gl::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, Some(Attached::Renderbuffer(renderbuffer))) => renderbuffer.name,
            (gl::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, None) if kind.is_none() => 0,
            _ if kind.is_none() => return Err(gl_error!(InvalidOperation, "nothing is attached at {attachment:?}")),
            (gl::FRAMEBUFFER_ATTACHMENT_RED_SIZE..=gl::FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE, _) => {
                format.and_then(|format| format.component(name)).unwrap_or(0)
            }
            (gl::FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE, _) => match attachment {
                Attachment::Stencil | Attachment::WindowStencil if self.is_compatibility() => gl::INDEX,
                Attachment::Stencil | Attachment::WindowStencil => gl::UNSIGNED_INT,
                _ => format.map_or(gl::NONE, |format| format.gl.kind().to_gl()),
            },
            (gl::FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING, _) if format.is_some_and(|format| format.gl.is_srgb()) => {
                gl::SRGB
            }
            (gl::FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING, _) => gl::LINEAR,
            (_, Some(Attached::Texture { texture, level, layer })) => {
                let (is_cube, first) = (texture.target == TextureTarget::Cube, layer.unwrap_or(0));
                match name {
                    gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL => *level,
                    gl::FRAMEBUFFER_ATTACHMENT_LAYERED => layer.is_none().into(),
                    gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE if is_cube => CubeFace::PositiveX.to_gl() + first,
                    gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER if !is_cube => first,
                    gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE | gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER => 0,
                    _ => return Err(unknown()),
                }
            }
            _ => return Err(unknown()),
        })
    }

    fn samples_of(&mut self, chosen: &Chosen) -> Result<u32> {
        Ok(self.examine(chosen, Side::Read)?.map_or(0, |surfaces| surfaces.samples))
    }

    /// `glGetFramebufferParameter`, whose names `glGet` has too.
    pub(super) fn framebuffer_property(&mut self, chosen: &Chosen, name: u32) -> Result<Value> {
        let is_default_shape =
            (gl::FRAMEBUFFER_DEFAULT_WIDTH..=gl::FRAMEBUFFER_DEFAULT_FIXED_SAMPLE_LOCATIONS).contains(&name);
        let is_object = matches!(chosen, Chosen::Object(_));
        require!(is_object || !is_default_shape, InvalidOperation, "the default framebuffer has no such parameter");
        let empty = self.framebuffer_state(chosen).empty;
        Ok(match name {
            gl::FRAMEBUFFER_DEFAULT_WIDTH => empty.size[0].into(),
            gl::FRAMEBUFFER_DEFAULT_HEIGHT => empty.size[1].into(),
            gl::FRAMEBUFFER_DEFAULT_LAYERS => empty.layers.into(),
            gl::FRAMEBUFFER_DEFAULT_SAMPLES => empty.samples.into(),
            gl::FRAMEBUFFER_DEFAULT_FIXED_SAMPLE_LOCATIONS => empty.fixed_sample_locations.into(),
            gl::DOUBLEBUFFER => matches!(chosen, Chosen::Window(Some(window)) if window.double_buffered).into(),
            gl::STEREO => false.into(),
            gl::SAMPLES => self.samples_of(chosen)?.into(),
            gl::SAMPLE_BUFFERS => (self.samples_of(chosen)? > 0).into(),
            gl::IMPLEMENTATION_COLOR_READ_FORMAT | gl::IMPLEMENTATION_COLOR_READ_TYPE => {
                let image = self.examine(chosen, Side::Read)?.ok().and_then(|mut surfaces| surfaces.colors[0].take());
                let format =
                    image.ok_or_else(|| gl_error!(InvalidOperation, "there is no colour buffer to read"))?.format.gl;
                let exact = format.exact_client_pixels().filter(|_| !format.base().is_legacy());
                let (pixels, ty) = exact.unwrap_or((PixelFormat::Rgba, PixelType::UnsignedByte));
                if name == gl::IMPLEMENTATION_COLOR_READ_FORMAT { pixels.to_gl() } else { ty.to_gl() }.into()
            }
            _ => return Err(gl_error!(InvalidEnum, "{name:#06x} is not a parameter of a framebuffer")),
        })
    }

    pub(super) fn sample_position(&mut self, index: u32) -> Result<[f32; 2]> {
        let samples = self.samples_of(&self.bound_framebuffer(Side::Draw))?;
        require!(index < samples, InvalidValue, "the framebuffer has no sample {index}");
        Ok(crate::emulate::sample_position(samples, index).map(|sixteenths| f32::from(sixteenths) / 16.0))
    }
}
