//! The texture from which a replayed stage reads the vertex stage's records.

use std::sync::Arc;

use mgl_hal::{
    Aspects, Device, Dimension, Format, Result, SampledView, SamplerDesc, Swizzle, Texture, TextureDesc, TextureUses,
    ViewDesc,
};

use crate::plan::Replay;

const FORMAT: Format = Format::Rgba32Uint;

/// A queue's texture, which outlasts the draws and grows.
pub struct Records {
    device: Arc<dyn Device>,
    /// With its rows.
    texture: Option<(Texture, u32)>,
    bound: SampledView,
}

impl Records {
    pub fn new(device: Arc<dyn Device>) -> Self {
        Self { device, texture: None, bound: SampledView::default() }
    }

    /// The texture, with any contents, and how it is bound.
    pub fn at_least(&mut self, rows: u32) -> Result<(Texture, SampledView)> {
        let texture = match self.texture {
            Some((texture, room)) if room >= rows && self.bound.view.is_some() => texture,
            _ => self.create(rows)?,
        };
        Ok((texture, self.bound))
    }

    fn create(&mut self, rows: u32) -> Result<Texture> {
        self.release();
        if self.bound.sampler.is_none() {
            self.bound.sampler =
                Some(self.device.create_sampler(&SamplerDesc { anisotropy: 1.0, ..Default::default() })?);
        }
        let (dimension, format, size) = (Dimension::D2, FORMAT, [Replay::ROW, rows, 1]);
        let desc = TextureDesc { dimension, format, size, levels: 1, samples: 1, uses: TextureUses::SAMPLE };
        let (texture, _) = *self.texture.insert((self.device.create_texture(&desc)?, rows));
        self.bound.view = Some(self.device.create_view(&ViewDesc {
            texture,
            dimension,
            format,
            aspect: Aspects::COLOR,
            first_level: 0,
            levels: 1,
            first_layer: 0,
            layers: 1,
            swizzle: Swizzle::IDENTITY,
            storage: false,
        })?);
        Ok(texture)
    }

    fn release(&mut self) {
        self.bound.view.take().into_iter().for_each(|view| self.device.destroy_view(view));
        self.texture.take().into_iter().for_each(|(texture, _)| self.device.destroy_texture(texture));
    }
}

impl Drop for Records {
    fn drop(&mut self) {
        self.release();
        self.bound.sampler.into_iter().for_each(|sampler| self.device.destroy_sampler(sampler));
    }
}
