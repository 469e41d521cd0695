//! Computing a texture's mipmaps from its base level (GL 4.6 §8.14.4).

use mgl_hal::{self as hal, Aspects};
use mgl_state::texture::TextureTarget;
use smallvec::SmallVec;

use super::blit::Mapping;
use super::storage::Shape;
use super::texture::{Level, TextureData, TextureObject, max_levels};
use super::{Image, Storage, StoredFormat};
use crate::{Context, InternalFormat, Result};

impl Context {
    /// Defines and fills the levels above the base level, if that has texels in all its faces.
    pub(crate) fn build_mipmaps(&mut self, texture: &TextureObject, data: &mut TextureData) -> Result<()> {
        let first = data.base_level();
        let Some(base) = data.whole_level(first) else { return Ok(()) };
        let end = data.mipmap_end(&base).min(max_levels(&self.device.capabilities.limits, data.target));
        if end <= first + 1 {
            return Ok(());
        }
        self.or_undo(texture, data, |gl, data| {
            for level in first + 1..end {
                let shape = base.minified(data.target, level - first);
                for face in 0..data.faces() {
                    if data.level(level, face).is_none_or(|old| old.shape != shape) {
                        data.set_level(level, face, Some(Level { shape, image: None }));
                    }
                }
            }
            gl.gather(texture, data, first..end).map(drop)
        })?;
        let levels = (first..end).map(|level| self.gather(texture, data, level..level + 1));
        let levels = levels.collect::<Result<SmallVec<[Image; 16]>>>()?;
        let is_volume = data.target == TextureTarget::D3;
        if base.format.compression().is_none() {
            return levels.windows(2).try_for_each(|pair| self.reduce(&pair[0], &pair[1], is_volume));
        }

        // The chain is computed uncompressed, or each level would add its error to the next.
        let dimension = if is_volume { hal::Dimension::D3 } else { hal::Dimension::D2Array };
        let plain = if base.format.is_srgb() { InternalFormat::Srgb8Alpha8 } else { InternalFormat::Rgba16F };
        let format = StoredFormat::choose(&self.device.capabilities, plain, dimension)?;
        let shape =
            Shape { dimension, size: levels[0].size, levels: end - first, samples: 1, uses: Default::default() };
        let chain = Storage::new(&self.device, format, shape)?;
        self.convert_image(&levels[0], &chain.level(0), Aspects::COLOR)?;
        for (level, compressed) in (1..).zip(&levels[1..]) {
            self.reduce(&chain.level(level - 1), &chain.level(level), is_volume)?;
            let texels = self.download(&chain.level(level), Aspects::COLOR)?;
            self.upload_texels(compressed, Aspects::COLOR, &texels)?;
        }
        Ok(())
    }

    /// Fills a level from the one below it.
    fn reduce(&mut self, source: &Image, destination: &Image, is_volume: bool) -> Result<()> {
        let aspects = source.format.aspects() - Aspects::STENCIL;
        let [x, y, z] = std::array::from_fn(|axis| f64::from(source.size[axis]) / f64::from(destination.size[axis]));
        let mapping = Mapping { scale: [x, y], filter: hal::Filter::Linear, ..Mapping::IDENTITY };
        (0..).zip(destination.each_layer()).try_for_each(|(layer, to)| match is_volume {
            true => {
                self.blit(source, &to, aspects, Mapping { offset: [0.0, 0.0, (f64::from(layer) + 0.5) * z], ..mapping })
            }
            false => self.blit(&source.layers(layer, 1), &to, aspects, mapping),
        })
    }
}
