//! What the compatibility layer needs of texture units.

use std::sync::Arc;

use mgl_state::format::InternalFormat;
use mgl_state::texture::{TextureParameters, TextureTarget};
use smallvec::SmallVec;

use crate::context::Dirty;
use crate::image::texture::TextureObject;
use crate::{Context, Result};

/// What `glPushAttrib` keeps of the texture units.
pub struct SavedTextures {
    active_unit: u32,
    /// One for each unit that is saved.
    lod_biases: SmallVec<[f32; 16]>,
    defaults: [TextureParameters; TextureTarget::COUNT],
    /// The other textures, each with its unit.
    bound: SmallVec<[(usize, Arc<TextureObject>, TextureParameters); 8]>,
}

#[doc(hidden)]
impl Context {
    /// The active texture unit, counted from 0.
    #[inline]
    pub fn active_unit(&self) -> u32 {
        self.images.active_unit
    }

    /// Sets a unit's `GL_TEXTURE_LOD_BIAS`. A unit that does not exist is ignored.
    pub fn set_unit_lod_bias(&mut self, unit: u32, bias: f32) {
        if let Some(unit) = self.images.units.get_mut(unit as usize) {
            unit.lod_bias = bias;
            self.dirty |= Dirty::TEXTURES;
        }
    }

    /// A unit's `GL_TEXTURE_LOD_BIAS`.
    pub fn unit_lod_bias(&self, unit: u32) -> f32 {
        self.images.units.get(unit as usize).map_or(0.0, |unit| unit.lod_bias)
    }

    /// The active unit, and the textures of the first `units` units with their parameters.
    pub fn save_textures(&self, units: usize) -> SavedTextures {
        let units = self.images.units.iter().take(units);
        let bound = units.clone().enumerate().flat_map(|(index, unit)| {
            let named = unit.textures.iter().filter(|texture| texture.name != 0);
            named.map(move |texture| (index, texture.clone(), texture.data().parameters))
        });
        SavedTextures {
            active_unit: self.images.active_unit,
            lod_biases: units.map(|unit| unit.lod_bias).collect(),
            defaults: self.images.default_textures.each_ref().map(|texture| texture.data().parameters),
            bound: bound.collect(),
        }
    }

    /// Puts back what was saved. Where a texture was deleted meanwhile, the default one is bound.
    pub fn restore_textures(&mut self, saved: SavedTextures) -> Result<()> {
        for (target, parameters) in saved.defaults.into_iter().enumerate() {
            let default = self.images.default_textures[target].clone();
            self.restore_parameters(&default, parameters);
            let places =
                self.images.units.iter_mut().take(saved.lod_biases.len()).map(|unit| &mut unit.textures[target]);
            places.filter(|place| place.name != 0).for_each(|place| *place = default.clone());
        }
        for (unit, texture, parameters) in saved.bound {
            if self.images.textures.get(texture.name).is_some_and(|live| Arc::ptr_eq(live, &texture)) {
                self.restore_parameters(&texture, parameters);
                let target = texture.target.index();
                self.images.units[unit].textures[target] = texture;
            }
        }
        self.images.units.iter_mut().zip(saved.lod_biases).for_each(|(unit, bias)| unit.lod_bias = bias);
        self.dirty |= Dirty::TEXTURES;
        crate::Textures::active_texture(self, saved.active_unit)
    }

    fn restore_parameters(&mut self, texture: &TextureObject, parameters: TextureParameters) {
        if std::mem::replace(&mut texture.data().parameters, parameters) != parameters {
            self.storage_changed(texture);
        }
    }

    /// A number that changes whenever [`sampled_texture`](Self::sampled_texture) might.
    #[inline]
    pub fn sampled_texture_stamp(&self, unit: u32, target: TextureTarget) -> [u64; 2] {
        self.images.units.get(unit as usize).map_or([0; 2], |unit| unit.stamps(target as usize))
    }

    /// The format and the parameters, a bound sampler's among them, of a unit's texture. `None` if it is incomplete.
    pub fn sampled_texture(&self, unit: u32, target: TextureTarget) -> Option<(InternalFormat, TextureParameters)> {
        let unit = self.images.units.get(unit as usize)?;
        let data = unit.textures[target.index()].data();
        let mut parameters = data.parameters;
        parameters.sampler = unit.sampler_state(&data);
        let levels = data.complete_levels(&parameters.sampler)?;
        Some((data.level(levels.start, 0)?.format, parameters))
    }
}
