//! The answers of `glGetInternalformat*` (GL 4.6 §22.3).
//!
//! mgl emulates what a device lacks, so nearly every answer follows from the format and the target alone. For what
//! does not apply, the answer is always 0, which is also `GL_NONE` and `GL_FALSE`.

use super::{BaseFormat, Compression, InternalFormat};
use crate::pixels::PixelType;
use crate::texture::TextureTarget as T;
use crate::{Result, gl, gl_error};

/// One format and target, with what the implementation can do with them.
#[derive(Clone, Copy, Debug)]
pub struct InternalFormatQuery<'a> {
    /// The texture target; `None` for `GL_RENDERBUFFER`.
    pub target: Option<T>,
    /// The format; `None` if the enumerant names no format of this profile, which is not an error.
    pub format: Option<InternalFormat>,
    /// The format's [`stored_bits`](InternalFormat::stored_bits).
    pub bits: [u8; 4],
    /// The sample counts above 1 that the format can have, in falling order.
    pub samples: &'a [u32],
    /// The greatest width, height and depth of the target, where layers count as its last dimension.
    pub max_extent: [u32; 3],
}

impl InternalFormatQuery<'_> {
    /// The values to write. `GL_SAMPLES` has any number of them, and every other name has one.
    pub fn answer(&self, name: u32) -> Result<Vec<i64>> {
        let usable =
            |format: &InternalFormat| self.target.map_or(format.is_renderable(), |target| format.allows_target(target));
        let supported = self.format.filter(usable);
        let format = supported.unwrap_or(InternalFormat::Rgba8);
        let multisample = self.target.is_none_or(T::is_multisample) && supported.is_some();
        let samples = if multisample { self.samples } else { &[] };
        let value = match name {
            gl::SAMPLES => return Ok(samples.iter().map(|&count| count.into()).collect()),
            gl::NUM_SAMPLE_COUNTS => Some(samples.len() as i64),
            _ => self.size(name).or_else(|| {
                let level = self.supports(format, name).map(|full| if full { gl::FULL_SUPPORT } else { gl::NONE });
                level
                    .or_else(|| self.property(format, name))
                    .or_else(|| self.image_property(format, name))
                    .map(i64::from)
            }),
        };
        let value =
            value.ok_or_else(|| gl_error!(InvalidEnum, "{name:#06x} is not a property of an internal format"))?;
        Ok(vec![if supported.is_some() { value } else { 0 }])
    }

    fn size(&self, name: u32) -> Option<i64> {
        let dimensions = self.target.map_or(2, T::dimensions) as usize;
        let extent = |axis: usize| if axis < dimensions { self.max_extent[axis].into() } else { 0 };
        Some(match name {
            gl::MAX_WIDTH => extent(0),
            gl::MAX_HEIGHT => extent(1),
            gl::MAX_DEPTH => extent(2),
            gl::MAX_LAYERS if self.target.is_some_and(T::is_array) => extent(dimensions - 1),
            gl::MAX_LAYERS => 0,
            gl::MAX_COMBINED_DIMENSIONS => {
                let per_texel = match self.target {
                    Some(T::Cube | T::CubeArray) => 6,
                    Some(T::D2Multisample | T::D2MultisampleArray) => self.samples.first().copied().unwrap_or(1),
                    _ => 1,
                };
                (0..dimensions).map(extent).fold(per_texel.into(), i64::saturating_mul)
            }
            _ => return None,
        })
    }

    /// Whether it has the commands that give and take pixels.
    fn has_pixels(&self) -> bool {
        self.target.is_some_and(|target| target != T::Buffer && !target.is_multisample())
    }

    fn can_make_mipmaps(&self, format: InternalFormat) -> bool {
        self.target.is_some_and(T::has_mipmaps) && format.can_be_averaged()
    }

    /// The names whose answer is a level of support.
    fn supports(&self, format: InternalFormat, name: u32) -> Option<bool> {
        let (target, base) = (self.target, format.base());
        let attachable = format.is_renderable() && target != Some(T::Buffer);
        let gathers = matches!(target, Some(T::D2 | T::D2Array | T::Cube | T::CubeArray | T::Rectangle));
        let is_image = target.is_some() && format.is_image_format();
        Some(match name {
            gl::FRAMEBUFFER_RENDERABLE | gl::READ_PIXELS => attachable,
            gl::FRAMEBUFFER_RENDERABLE_LAYERED => attachable && target.is_some_and(T::is_layered),
            gl::FRAMEBUFFER_BLEND => attachable && base.is_color() && !format.is_integer(),
            gl::MANUAL_GENERATE_MIPMAP | gl::AUTO_GENERATE_MIPMAP => self.can_make_mipmaps(format),
            gl::SRGB_READ => format.is_srgb(),
            gl::SRGB_WRITE => format.is_srgb() && attachable,
            gl::SRGB_DECODE_ARB => format.is_srgb() && target.is_some(),
            gl::FILTER => self.has_pixels() && !format.is_integer() && base != BaseFormat::Stencil,
            gl::VERTEX_TEXTURE..=gl::COMPUTE_TEXTURE => target.is_some(),
            gl::TEXTURE_SHADOW => self.has_pixels() && base.has_depth(),
            gl::TEXTURE_GATHER => gathers,
            gl::TEXTURE_GATHER_SHADOW => gathers && base.has_depth(),
            gl::SHADER_IMAGE_LOAD | gl::SHADER_IMAGE_STORE => is_image,
            gl::SHADER_IMAGE_ATOMIC => is_image && matches!(format, InternalFormat::R32I | InternalFormat::R32Ui),
            gl::SIMULTANEOUS_TEXTURE_AND_DEPTH_TEST..=gl::SIMULTANEOUS_TEXTURE_AND_STENCIL_WRITE => false,
            gl::CLEAR_BUFFER => target == Some(T::Buffer),
            gl::CLEAR_TEXTURE => target.is_some_and(|target| target != T::Buffer) && format.compression().is_none(),
            gl::TEXTURE_VIEW => target.is_some_and(|target| target != T::Buffer) && format.is_sized(),
            _ => return None,
        })
    }

    fn property(&self, format: InternalFormat, name: u32) -> Option<u32> {
        let base = format.base();
        let when = |holds: bool, value: u32| if holds { value } else { 0 };
        let blocks = format.compression();
        let pixel_type = format.exact_client_pixels().map_or(PixelType::Float, |(_, pixel_type)| pixel_type).to_gl();
        Some(match name {
            gl::INTERNALFORMAT_SUPPORTED => 1,
            gl::INTERNALFORMAT_PREFERRED => format.to_gl(),
            gl::INTERNALFORMAT_STENCIL_TYPE => when(base.has_stencil(), gl::UNSIGNED_INT),
            gl::INTERNALFORMAT_RED_SIZE..=gl::INTERNALFORMAT_DEPTH_TYPE => {
                format.component_parameter(self.bits, name)?
            }
            gl::COLOR_COMPONENTS => base.is_color().into(),
            gl::DEPTH_COMPONENTS | gl::DEPTH_RENDERABLE => base.has_depth().into(),
            gl::STENCIL_COMPONENTS | gl::STENCIL_RENDERABLE => base.has_stencil().into(),
            gl::COLOR_RENDERABLE => format.is_color_renderable().into(),
            gl::READ_PIXELS_FORMAT => when(format.is_renderable(), format.client_format().to_gl()),
            gl::READ_PIXELS_TYPE => when(format.is_renderable(), pixel_type),
            gl::TEXTURE_IMAGE_FORMAT | gl::GET_TEXTURE_IMAGE_FORMAT => {
                when(self.has_pixels(), format.client_format().to_gl())
            }
            gl::TEXTURE_IMAGE_TYPE | gl::GET_TEXTURE_IMAGE_TYPE => when(self.has_pixels(), pixel_type),
            gl::MIPMAP => self.target.is_some_and(T::has_mipmaps).into(),
            gl::COLOR_ENCODING => when(base.is_color(), if format.is_srgb() { gl::SRGB } else { gl::LINEAR }),
            gl::TEXTURE_COMPRESSED => blocks.is_some().into(),
            gl::TEXTURE_COMPRESSED_BLOCK_WIDTH | gl::TEXTURE_COMPRESSED_BLOCK_HEIGHT => {
                when(blocks.is_some(), Compression::BLOCK_SIZE)
            }
            gl::TEXTURE_COMPRESSED_BLOCK_SIZE => when(blocks.is_some(), format.texel_bytes() as u32),
            gl::VIEW_COMPATIBILITY_CLASS => {
                when(self.supports(format, gl::TEXTURE_VIEW)?, format.view_class().map_or(gl::NONE, u32::from))
            }
            _ => return None,
        })
    }

    fn image_property(&self, format: InternalFormat, name: u32) -> Option<u32> {
        let pixels = format.exact_client_pixels();
        let value = match name {
            gl::IMAGE_FORMAT_COMPATIBILITY_TYPE => {
                return Some(
                    self.target
                        .filter(|&target| target != T::Buffer)
                        .map_or(0, |_| gl::IMAGE_FORMAT_COMPATIBILITY_BY_SIZE),
                );
            }
            gl::IMAGE_TEXEL_SIZE => Some(format.texel_bytes() as u32 * 8),
            gl::IMAGE_COMPATIBILITY_CLASS => format.image_class(),
            gl::IMAGE_PIXEL_FORMAT => pixels.map(|pixels| pixels.0.to_gl()),
            gl::IMAGE_PIXEL_TYPE => pixels.map(|pixels| pixels.1.to_gl()),
            _ => return None,
        };
        Some(value.filter(|_| self.target.is_some() && format.is_image_format()).unwrap_or(0))
    }
}
