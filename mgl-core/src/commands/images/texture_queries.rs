//! Queries of a texture's levels, and of internal formats (GL 4.6 §8.11.3, §22.3).

use mgl_hal::Dimension;
use mgl_state::format::InternalFormatQuery;
use mgl_state::{gl, gl_error, require};

use crate::image::texture::{LevelShape, TextureData, borders, dimension, max_size, swap_axes};
use crate::image::{StoredFormat, sample_counts};
use crate::objects::buffer::name_of;
use crate::{Context, InternalFormat, Result, TextureRef, TextureTarget, Value};

impl Context {
    pub(super) fn level_parameter(&mut self, texture: TextureRef, level: u32, name: u32) -> Result<Value> {
        let addressed = self.address(texture, |target, named| named || target != TextureTarget::Cube.into())?;
        let data = addressed.texture.data();
        self.require_level(data.target, level)?;
        let shape = match data.target {
            TextureTarget::Buffer => self.buffer_shape(&data),
            _ => data.level(level, addressed.face()).map(|level| level.shape),
        };
        let is_legacy = matches!(
            name,
            gl::TEXTURE_BORDER
                | gl::TEXTURE_LUMINANCE_SIZE
                | gl::TEXTURE_INTENSITY_SIZE
                | gl::TEXTURE_LUMINANCE_TYPE
                | gl::TEXTURE_INTENSITY_TYPE
        );
        let unknown = || gl_error!(InvalidEnum, "{name:#06x} is not a parameter of a texture level");
        if is_legacy && !self.is_compatibility() {
            return Err(unknown());
        }
        let size = |axis: usize| {
            shape.map_or(0, |shape| {
                swap_axes(data.target, shape.size)[axis] + 2 * borders(data.target, shape.border)[axis]
            })
        };
        let compression = shape.and_then(|shape| shape.format.compression());
        let buffer = &data.buffer;
        Ok(match name {
            gl::TEXTURE_WIDTH => size(0).into(),
            gl::TEXTURE_HEIGHT => size(1).into(),
            gl::TEXTURE_DEPTH => size(2).into(),
            gl::TEXTURE_BORDER => shape.map_or(0, |shape| shape.border).into(),
            gl::TEXTURE_SAMPLES => shape.map_or(0, |shape| shape.samples).into(),
            gl::TEXTURE_FIXED_SAMPLE_LOCATIONS => shape.is_none_or(|shape| shape.fixed_sample_locations).into(),
            gl::TEXTURE_INTERNAL_FORMAT if data.target == TextureTarget::Buffer => buffer.format.to_gl().into(),
            gl::TEXTURE_INTERNAL_FORMAT => shape.map_or(gl::RGBA, |shape| shape.format.reported().to_gl()).into(),
            gl::TEXTURE_COMPRESSED => compression.is_some().into(),
            gl::TEXTURE_COMPRESSED_IMAGE_SIZE => {
                let bytes = compression.and_then(|compression| compression.image_bytes([size(0), size(1), size(2)]));
                require!(
                    bytes.is_some() && !addressed.is_proxy(),
                    InvalidOperation,
                    "the level has no compressed image"
                );
                bytes.unwrap_or(0).into()
            }
            gl::TEXTURE_BUFFER_DATA_STORE_BINDING => name_of(&buffer.buffer).into(),
            gl::TEXTURE_BUFFER_OFFSET => buffer.offset.into(),
            gl::TEXTURE_BUFFER_SIZE => {
                buffer.buffer.as_ref().map_or(0, |object| buffer.size.unwrap_or(object.size())).into()
            }
            gl::TEXTURE_RED_SIZE..=gl::TEXTURE_INTENSITY_SIZE
            | gl::TEXTURE_RED_TYPE..=gl::TEXTURE_DEPTH_TYPE
            | gl::TEXTURE_DEPTH_SIZE
            | gl::TEXTURE_STENCIL_SIZE
            | gl::TEXTURE_SHARED_SIZE => shape.and_then(|shape| shape.stored.component(name)).unwrap_or(0).into(),
            _ => return Err(unknown()),
        })
    }

    fn buffer_shape(&self, data: &TextureData) -> Option<LevelShape> {
        let format = data.buffer.buffer.as_ref().map(|_| data.buffer.format)?;
        let stored = StoredFormat { gl: format, device: format.storage_candidates().first().copied()? };
        let size = [data.buffer.texels(&self.device.capabilities.limits), 1, 1];
        Some(LevelShape { format, stored, size, border: 0, samples: 0, fixed_sample_locations: true })
    }

    /// The sample counts above 1 that an image of this format can have, each its own bit.
    pub(super) fn offered_samples(&self, format: InternalFormat) -> u32 {
        let offered = (self.device.limits.max_samples.max(1) << 1).next_power_of_two() - 1;
        sample_counts(&self.device.capabilities, format) & offered
    }

    pub(super) fn internal_format_property(&mut self, target: u32, internal_format: u32, name: u32) -> Result<Value> {
        let target = (target != gl::RENDERBUFFER).then(|| TextureTarget::try_from(target)).transpose()?;
        let capabilities = &self.device.capabilities;
        let format = InternalFormat::from_gl(internal_format)
            .filter(|format| self.is_compatibility() || !format.base().is_legacy());
        let stored = format.and_then(|format| {
            StoredFormat::choose(capabilities, format, target.map_or(Dimension::D2, dimension)).ok()
        });
        let counts = format.map_or(0, |format| self.offered_samples(format));
        let samples: Vec<u32> = (1..u32::BITS).rev().map(|bit| 1 << bit).filter(|count| counts & count != 0).collect();
        let edge = capabilities.limits.target_size;
        let query = InternalFormatQuery {
            target,
            format,
            bits: stored.map_or([0; 4], StoredFormat::bits),
            samples: &samples,
            max_extent: target.map_or([edge, edge, 1], |target| max_size(&capabilities.limits, target)),
        };
        Ok(Value::integers(query.answer(name)?))
    }
}
