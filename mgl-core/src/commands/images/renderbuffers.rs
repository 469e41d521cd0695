//! Renderbuffer objects (GL 4.6 §9.2.4).

use std::sync::Arc;

use mgl_hal::Dimension;
use mgl_state::{gl, gl_error, require};

use crate::context::Dirty;
use crate::image::framebuffer::{Attached, RenderbufferObject};
use crate::image::texture::{Level, LevelShape};
use crate::image::{Image, StoredFormat};
use crate::{Context, InternalFormat, Renderbuffer, RenderbufferRef, Renderbuffers, Result, Value};

impl Context {
    pub(super) fn renderbuffer_object(&mut self, renderbuffer: RenderbufferRef) -> Result<Arc<RenderbufferObject>> {
        match renderbuffer {
            RenderbufferRef::Named(name) => {
                let object = self.images.renderbuffers.get(name.name()).cloned();
                object.ok_or_else(|| gl_error!(InvalidOperation, "{name} is not a renderbuffer"))
            }
            RenderbufferRef::Bound => {
                self.images.renderbuffer.clone().ok_or_else(|| gl_error!(InvalidOperation, "no renderbuffer is bound"))
            }
        }
    }
}

impl Renderbuffers for Context {
    fn create_renderbuffer(&mut self) -> Renderbuffer {
        Renderbuffer(self.images.renderbuffers.create(|name| RenderbufferObject::new(name.get())))
    }

    fn gen_renderbuffer(&mut self) -> Renderbuffer {
        Renderbuffer(self.images.renderbuffers.reserve())
    }

    fn delete_renderbuffer(&mut self, renderbuffer: Renderbuffer) {
        let Some(object) = self.images.renderbuffers.remove(renderbuffer.name()) else { return };
        self.images.renderbuffer.take_if(|bound| Arc::ptr_eq(bound, &object));
        self.detach_from_bound(&Attached::Renderbuffer(object));
        self.shared_change(Dirty::empty());
    }

    fn is_renderbuffer(&mut self, renderbuffer: Renderbuffer) -> bool {
        self.images.renderbuffers.get(renderbuffer.name()).is_some()
    }

    fn bind_renderbuffer(&mut self, renderbuffer: Option<Renderbuffer>) -> Result<()> {
        let any_name = self.is_compatibility();
        let object = renderbuffer.map(|name| {
            let object = self.images.renderbuffers.bind(name.name(), any_name, || RenderbufferObject::new(name.name()));
            object
                .cloned()
                .ok_or_else(|| gl_error!(InvalidOperation, "the renderbuffer name {name} was never generated"))
        });
        self.images.renderbuffer = object.transpose()?;
        Ok(())
    }

    fn renderbuffer_storage(
        &mut self,
        renderbuffer: RenderbufferRef,
        samples: u32,
        format: InternalFormat,
        width: u32,
        height: u32,
    ) -> Result<()> {
        let object = self.renderbuffer_object(renderbuffer)?;
        self.require_offered(format)?;
        // EXT_texture_shared_exponent allows the storage, though no framebuffer is complete with it.
        require!(
            format.is_renderable() || format == InternalFormat::Rgb9E5,
            InvalidEnum,
            "{format} cannot be rendered to"
        );
        let limit = self.device.capabilities.limits.target_size;
        require!(width.max(height) <= limit, InvalidValue, "{width}x{height} is above the limit of {limit}");
        let samples = if samples == 0 { 0 } else { self.granted_samples(format, samples)? };
        let dimension = if samples > 1 { Dimension::D2Multisample } else { Dimension::D2 };
        let stored = StoredFormat::choose(&self.device.capabilities, format, dimension)?;
        let shape =
            LevelShape { format, stored, size: [width, height, 1], border: 0, samples, fixed_sample_locations: true };
        let mut storage = object.storage.lock();
        if storage.as_ref().is_none_or(|old| old.shape != shape) {
            let image = (!shape.is_empty())
                .then(|| Image::plane(&self.device, stored, [width, height], samples))
                .transpose()?;
            *storage = Some(Level { shape, image });
            self.shared_change(Dirty::TARGETS);
        }
        Ok(())
    }

    fn get_renderbuffer_parameter(&mut self, renderbuffer: RenderbufferRef, name: u32) -> Result<Value> {
        let shape = Attached::Renderbuffer(self.renderbuffer_object(renderbuffer)?).shape();
        let number = match name {
            gl::RENDERBUFFER_WIDTH => shape.map(|shape| shape.size[0]),
            gl::RENDERBUFFER_HEIGHT => shape.map(|shape| shape.size[1]),
            gl::RENDERBUFFER_SAMPLES => shape.map(|shape| shape.samples),
            gl::RENDERBUFFER_INTERNAL_FORMAT => Some(shape.map_or(gl::RGBA, |shape| shape.format.to_gl())),
            gl::RENDERBUFFER_RED_SIZE..=gl::RENDERBUFFER_STENCIL_SIZE => {
                shape.and_then(|shape| shape.stored.component(name))
            }
            _ => return Err(gl_error!(InvalidEnum, "{name:#06x} is not a parameter of a renderbuffer")),
        };
        Ok(number.unwrap_or(0).into())
    }
}
