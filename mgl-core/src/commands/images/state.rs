//! What the other chapters ask of this one: `glGet*` of its state and limits, labels, and one texel's bytes.

use mgl_hal::{Aspects, MAX_COLOR_TARGETS};
use mgl_state::format::ComponentKind;
use mgl_state::pixels::{Conversion, TexelLayout};
use mgl_state::{gl, gl_error, require};
use smallvec::SmallVec;

use crate::image::framebuffer::Side;
use crate::image::{ImageUnit, TextureUnit};
use crate::objects::Label;
use crate::objects::buffer::name_of;
use crate::{
    Context, Framebuffer, InternalFormat, ObjectKind, PixelFormat, PixelStoreParameter, PixelType, Result, Swizzle,
    TextureTarget, Value,
};

fn unit_value(unit: &TextureUnit, name: u32) -> Option<u32> {
    match name {
        gl::SAMPLER_BINDING => Some(unit.sampler.as_ref().map_or(0, |sampler| sampler.name.get())),
        _ => TextureTarget::from_binding(name).map(|target| unit.textures[target.index()].name),
    }
}

fn image_unit_value(ImageUnit { texture, binding, .. }: &ImageUnit, name: u32) -> Option<u32> {
    Some(match name {
        gl::IMAGE_BINDING_NAME => texture.as_ref().map_or(0, |texture| texture.name),
        gl::IMAGE_BINDING_LEVEL => binding.level,
        gl::IMAGE_BINDING_LAYERED => binding.layered.into(),
        gl::IMAGE_BINDING_LAYER => binding.layer,
        gl::IMAGE_BINDING_ACCESS => binding.access.to_gl(),
        gl::IMAGE_BINDING_FORMAT => binding.format.to_gl(),
        _ => return None,
    })
}

impl Context {
    /// Answers `glGet*`; `None` for a name that is not about images.
    pub(crate) fn image_value(&mut self, name: u32, index: Option<u32>) -> Result<Option<Value>> {
        if let Some(index) = index {
            return self.indexed_image_value(name, index);
        }
        if let Some(number) = self.image_limit(name).or_else(|| self.image_binding(name)) {
            return Ok(Some(number.into()));
        }
        let images = &self.images;
        if let Some(parameter) = PixelStoreParameter::from_gl(name) {
            return Ok(Some(if parameter.is_pack() { images.pack } else { images.unpack }.get(parameter).into()));
        }
        let compressed =
            InternalFormat::ALL.iter().filter(|format| format.is_listed_compressed()).map(|format| format.to_gl());
        Ok(Some(match name {
            gl::COLOR_CLEAR_VALUE => Value::normalized(images.clear_color),
            gl::DEPTH_CLEAR_VALUE => Value::normalized([images.clear_depth]),
            gl::STENCIL_CLEAR_VALUE => images.clear_stencil.into(),
            gl::MAX_TEXTURE_LOD_BIAS => self.max_lod_bias().into(),
            gl::MAX_TEXTURE_MAX_ANISOTROPY => self.device.capabilities.limits.anisotropy.max(1.0).into(),
            gl::NUM_COMPRESSED_TEXTURE_FORMATS => compressed.count().into(),
            gl::COMPRESSED_TEXTURE_FORMATS => Value::integers(compressed),
            _ => return self.framebuffer_value(name).map(|value| value.or_else(|| self.transfer_value(name))),
        }))
    }

    fn transfer_value(&self, name: u32) -> Option<Value> {
        self.images.transfer.get(name).filter(|_| self.is_compatibility()).map(Value::from)
    }

    fn indexed_image_value(&self, name: u32, index: u32) -> Result<Option<Value>> {
        let images = &self.images;
        let value = if unit_value(&images.units[0], name).is_some() {
            images.units.get(index as usize).and_then(|unit| unit_value(unit, name))
        } else if image_unit_value(&ImageUnit::default(), name).is_some() {
            images.image_units.get(index as usize).and_then(|unit| image_unit_value(unit, name))
        } else {
            return Ok(None);
        };
        value.map(|value| Some(value.into())).ok_or_else(|| gl_error!(InvalidValue, "there is no unit {index}"))
    }

    fn image_limit(&self, name: u32) -> Option<u32> {
        let limits = &self.device.capabilities.limits;
        let most_samples = |format| self.offered_samples(format).max(1).ilog2();
        Some(match name {
            gl::MAX_TEXTURE_SIZE | gl::MAX_RECTANGLE_TEXTURE_SIZE => limits.texture_size,
            gl::MAX_3D_TEXTURE_SIZE => limits.texture_3d_size,
            gl::MAX_CUBE_MAP_TEXTURE_SIZE => limits.cube_size,
            gl::MAX_ARRAY_TEXTURE_LAYERS => limits.texture_layers,
            gl::MAX_TEXTURE_BUFFER_SIZE => limits.buffer_view_texels,
            gl::TEXTURE_BUFFER_OFFSET_ALIGNMENT => limits.buffer_view_alignment.max(1),
            gl::MAX_RENDERBUFFER_SIZE | gl::MAX_FRAMEBUFFER_WIDTH | gl::MAX_FRAMEBUFFER_HEIGHT => limits.target_size,
            gl::MAX_FRAMEBUFFER_LAYERS => limits.target_layers,
            gl::MAX_SAMPLES | gl::MAX_FRAMEBUFFER_SAMPLES => self.device.limits.max_samples,
            gl::MAX_COLOR_ATTACHMENTS => self.device.limits.max_draw_buffers,
            gl::MAX_COLOR_TEXTURE_SAMPLES => 1 << most_samples(InternalFormat::Rgba8),
            gl::MAX_DEPTH_TEXTURE_SAMPLES => 1 << most_samples(InternalFormat::Depth24Stencil8),
            gl::MAX_INTEGER_SAMPLES => 1 << most_samples(InternalFormat::Rgba32I),
            _ => return None,
        })
    }

    fn image_binding(&self, name: u32) -> Option<u32> {
        let images = &self.images;
        let unit = &images.units[images.active_unit as usize];
        let buffer_texture = || unit.textures[TextureTarget::Buffer.index()].data();
        Some(match name {
            gl::ACTIVE_TEXTURE => gl::TEXTURE0 + images.active_unit,
            gl::DRAW_FRAMEBUFFER_BINDING => images.draw.object.map_or(0, Framebuffer::name),
            gl::READ_FRAMEBUFFER_BINDING => images.read.object.map_or(0, Framebuffer::name),
            gl::RENDERBUFFER_BINDING => images.renderbuffer.as_ref().map_or(0, |renderbuffer| renderbuffer.name),
            gl::TEXTURE_BUFFER_DATA_STORE_BINDING => name_of(&buffer_texture().buffer.buffer),
            gl::TEXTURE_BUFFER_FORMAT_ARB => buffer_texture().buffer.format.to_gl(),
            _ => return unit_value(unit, name),
        })
    }

    fn framebuffer_value(&mut self, name: u32) -> Result<Option<Value>> {
        let (draw, read) = (self.bound_framebuffer(Side::Draw), self.bound_framebuffer(Side::Read));
        let number = match name {
            gl::READ_BUFFER => self.framebuffer_state(&read).read_buffer.to_gl(),
            gl::DRAW_BUFFER => self.framebuffer_state(&draw).draw_buffers[0].to_gl(),
            _ if (name.wrapping_sub(gl::DRAW_BUFFER0) as usize) < MAX_COLOR_TARGETS => {
                self.framebuffer_state(&draw).draw_buffers[(name - gl::DRAW_BUFFER0) as usize].to_gl()
            }
            gl::DOUBLEBUFFER | gl::STEREO | gl::SAMPLES | gl::SAMPLE_BUFFERS => {
                return self.framebuffer_property(&draw, name).map(Some);
            }
            gl::IMPLEMENTATION_COLOR_READ_FORMAT | gl::IMPLEMENTATION_COLOR_READ_TYPE => {
                return self.framebuffer_property(&read, name).map(Some);
            }
            gl::RGBA_SIGNED_COMPONENTS_EXT => {
                let color = self.examine(&draw, Side::Draw)?.unwrap_or_default().colors[0].take();
                let signed = color.map(|image| image.format.gl).filter(|format| format.is_signed());
                // A channel that is spread has the sign of its source.
                let stored = |source: Swizzle| source.index() < 4;
                return Ok(Some(Value::integers(signed.map_or([false; 4], |it| it.base().swizzle().map(stored)))));
            }
            gl::RGBA_INTEGER_MODE_EXT | gl::RGBA_FLOAT_MODE_ARB => {
                let surfaces = self.examine(&draw, Side::Draw)?.unwrap_or_default();
                let is_asked = |kind: ComponentKind| match name {
                    gl::RGBA_FLOAT_MODE_ARB => kind == ComponentKind::Float,
                    _ => kind.is_integer(),
                };
                surfaces.colors.iter().flatten().any(|image| is_asked(image.format.gl.kind())).into()
            }
            // The core profile dropped the sizes, but drivers answer them, and programs ask.
            gl::RED_BITS..=gl::STENCIL_BITS | gl::FRAMEBUFFER_SRGB_CAPABLE_EXT => {
                let surfaces = self.examine(&draw, Side::Draw)?.unwrap_or_default();
                let image = match name {
                    gl::DEPTH_BITS => surfaces.aspect(Aspects::DEPTH),
                    gl::STENCIL_BITS => surfaces.aspect(Aspects::STENCIL),
                    _ => surfaces.colors.iter().flatten().next(),
                };
                image.map_or(0, |image| image.format.component(name).unwrap_or(image.format.gl.is_srgb().into()))
            }
            _ => return Ok(None),
        };
        Ok(Some(number.into()))
    }

    /// The label of a texture, sampler, renderbuffer or framebuffer that exists.
    pub(crate) fn image_label(&mut self, kind: ObjectKind, name: u32) -> Option<&Label> {
        let images = &mut self.images;
        match kind {
            ObjectKind::Texture => images.textures.get(name).map(|object| &object.label),
            ObjectKind::Sampler => images.samplers.get(name).map(|object| &object.label),
            ObjectKind::Renderbuffer => images.renderbuffers.get(name).map(|object| &object.label),
            ObjectKind::Framebuffer => images.framebuffers.get(name).map(|object| &object.label),
            _ => None,
        }
    }

    /// The bytes of one texel of a buffer, with the errors of `glClearBufferData`. Without a pixel they are zeros.
    pub(crate) fn encode_buffer_texel(
        &self,
        internal: InternalFormat,
        format: PixelFormat,
        ty: PixelType,
        pixel: Option<&[u8]>,
    ) -> Result<SmallVec<[u8; 16]>> {
        self.require_offered(internal)?;
        let pixels = internal.exact_client_pixels().filter(|_| internal.is_buffer_format());
        let (own_format, own_type) = pixels.ok_or_else(|| gl_error!(InvalidEnum, "a buffer cannot hold {internal}"))?;
        let is_color = format.is_color() && format.check_type(ty, self.is_compatibility()).is_ok();
        require!(is_color, InvalidValue, "{format} and {ty} are not a colour's format and type");
        format.check_upload_to(internal)?;
        let (from, to) = (TexelLayout::client(format, ty), TexelLayout::client(own_format, own_type));
        let mut texel = SmallVec::from_elem(0, to.bytes());
        if let Some(pixel) = pixel {
            require!(pixel.len() >= from.bytes(), InvalidValue, "a pixel needs {} bytes", from.bytes());
            Conversion::unpack(from, to, internal, None).convert_row(pixel, &mut texel);
        }
        Ok(texel)
    }
}
