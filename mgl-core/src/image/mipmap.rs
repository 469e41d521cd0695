//! Computing a texture's mipmaps from its base level (GL 4.6 §8.14.4).

use mgl_hal::{self as hal, Aspects};
use mgl_state::texture::TextureTarget;

use super::blit::Mapping;
use super::texture::{Level, TextureData, TextureObject, max_levels};
use crate::{Context, Result};

impl Context {
    /// Defines and fills the levels above the base level, if that has texels in all its faces.
    pub(crate) fn build_mipmaps(&mut self, texture: &TextureObject, data: &mut TextureData) -> Result<()> {
        let first = data.base_level();
        let Some(base) = data.whole_level(first) else { return Ok(()) };
        let end = data.mipmap_end(&base).min(max_levels(&self.device.capabilities.limits, data.target));
        if end <= first + 1 {
            return Ok(());
        }
        for level in first + 1..end {
            let shape = base.minified(data.target, level - first);
            for face in 0..data.faces() {
                if data.level(level, face).is_none_or(|old| old.shape != shape) {
                    data.set_level(level, face, Some(Level { shape, image: None }));
                }
            }
        }
        let mut source = self.gather(texture, data, first..end)?;
        let aspects = source.format.aspects() - Aspects::STENCIL;
        for level in first + 1..end {
            let destination = self.gather(texture, data, level..level + 1)?;
            let [x, y, z] =
                std::array::from_fn(|axis| f64::from(source.size[axis]) / f64::from(destination.size[axis]));
            let mapping = Mapping { scale: [x, y], filter: hal::Filter::Linear, ..Mapping::IDENTITY };
            for (layer, to) in (0..).zip(destination.each_layer()) {
                match data.target {
                    TextureTarget::D3 => {
                        let offset = [0.0, 0.0, (f64::from(layer) + 0.5) * z];
                        self.blit(&source, &to, aspects, Mapping { offset, ..mapping })?;
                    }
                    _ => self.blit(&source.layers(layer, 1), &to, aspects, mapping)?,
                }
            }
            source = destination;
        }
        Ok(())
    }
}
