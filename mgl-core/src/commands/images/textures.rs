//! Texture objects, their parameters and their bindings (GL 4.6 §8.1, §8.10, §8.26).

use std::sync::Arc;

use mgl_hal::TextureUses;
use mgl_state::{gl, gl_error, require};

use super::bind_each;
use crate::context::Dirty;
use crate::image::ImageUnit;
use crate::image::framebuffer::Attached;
use crate::image::texture::TextureObject;
use crate::{
    Context, ImageBinding, ImageTarget, InternalFormat, ParameterValue, Result, Texture, TextureParameter, TextureRef,
    TextureTarget, Textures, Value,
};

impl Context {
    /// Binds 0, or a name that this context has looked up before, and tells whether that was possible.
    #[inline(always)]
    #[doc(hidden)]
    pub fn try_bind_texture(&mut self, target: TextureTarget, name: u32) -> bool {
        let (unit, images) = (self.images.active_unit, &mut self.images);
        let Some(bound) = images.units.get_mut(unit as usize) else { return false };
        let object = match images.textures.known(name) {
            Some(object) if object.target == target => object,
            _ if name == 0 => &images.default_textures[target.index()],
            _ => return false,
        };
        if !Arc::ptr_eq(&bound.textures[target.index()], object) {
            let _unbound = std::mem::replace(&mut bound.textures[target.index()], object.clone());
            self.unit_changed(unit);
        }
        true
    }

    /// Binds a name that this context has not looked up, which may be the first use of that name.
    #[cold]
    #[inline(never)]
    fn bind_unknown_texture(&mut self, target: TextureTarget, name: u32) -> Result<()> {
        let (compatibility, images) = (self.is_compatibility(), &mut self.images);
        let object = images.textures.bind(name, compatibility, || TextureObject::new(name, target, compatibility));
        let object =
            object.ok_or_else(|| gl_error!(InvalidOperation, "the texture name {name} was never generated"))?;
        require!(object.target == target, InvalidOperation, "texture {name} is of {}, not {target}", object.target);
        let unit = images.active_unit;
        images.units[unit as usize].textures[target.index()] = object.clone();
        self.unit_changed(unit);
        Ok(())
    }

    fn bind_to_image_unit(
        &mut self,
        unit: u32,
        texture: Option<Arc<TextureObject>>,
        binding: ImageBinding,
    ) -> Result<()> {
        if let Some(texture) = &texture {
            self.add_uses(texture, &mut texture.data(), TextureUses::STORAGE)?;
        }
        self.images.image_units[unit as usize] = ImageUnit::new(texture, binding);
        self.dirty |= Dirty::IMAGES;
        Ok(())
    }
}

impl Textures for Context {
    fn create_texture(&mut self, target: TextureTarget) -> Texture {
        let compatibility = self.is_compatibility();
        Texture(self.images.textures.create(|name| TextureObject::new(name.get(), target, compatibility)))
    }

    fn gen_texture(&mut self) -> Texture {
        Texture(self.images.textures.reserve())
    }

    fn delete_texture(&mut self, texture: Texture) {
        let images = &mut self.images;
        let Some(texture) = images.textures.remove(texture.name()) else { return };
        let target = texture.target.index();
        for unit in images.units.iter_mut().filter(|unit| Arc::ptr_eq(&unit.textures[target], &texture)) {
            unit.textures[target] = images.default_textures[target].clone();
        }
        for unit in &mut images.image_units {
            if unit.texture.as_ref().is_some_and(|bound| Arc::ptr_eq(bound, &texture)) {
                *unit = ImageUnit::default();
            }
        }
        self.detach_from_bound(&Attached::Texture { texture, level: 0, layer: None });
        self.shared_change(Dirty::TEXTURES | Dirty::IMAGES);
    }

    fn is_texture(&mut self, texture: Texture) -> bool {
        self.images.textures.get(texture.name()).is_some()
    }

    #[inline]
    fn active_texture(&mut self, unit: u32) -> Result<()> {
        require!((unit as usize) < self.images.units.len(), InvalidEnum, "there is no texture unit {}", unit as i32);
        self.images.active_unit = unit;
        Ok(())
    }

    #[inline]
    fn bind_texture(&mut self, target: TextureTarget, texture: Option<Texture>) -> Result<()> {
        let name = texture.map_or(0, Texture::name);
        if self.try_bind_texture(target, name) { Ok(()) } else { self.bind_unknown_texture(target, name) }
    }

    #[inline]
    fn bind_texture_unit(&mut self, unit: u32, texture: Option<Texture>) -> Result<()> {
        require!((unit as usize) < self.images.units.len(), InvalidValue, "there is no texture unit {unit}");
        match texture {
            Some(texture) => {
                let texture = self.texture_object(texture)?;
                let target = texture.target.index();
                self.images.units[unit as usize].textures[target] = texture;
            }
            None => self.images.units[unit as usize].textures = self.images.default_textures.clone(),
        }
        self.unit_changed(unit);
        Ok(())
    }

    fn bind_textures(&mut self, first: u32, textures: &[Option<Texture>]) -> Result<()> {
        bind_each(first, textures, self.images.units.len(), |unit, texture| self.bind_texture_unit(unit, texture))
    }

    fn bind_image_texture(&mut self, unit: u32, texture: Option<Texture>, binding: ImageBinding) -> Result<()> {
        require!((unit as usize) < self.images.image_units.len(), InvalidValue, "there is no image unit {unit}");
        require!(binding.format.is_image_format(), InvalidValue, "an image unit cannot use {}", binding.format);
        let texture = texture.map(|texture| self.texture_value(texture)).transpose()?;
        self.bind_to_image_unit(unit, texture, binding)
    }

    fn bind_image_textures(&mut self, first: u32, textures: &[Option<Texture>]) -> Result<()> {
        bind_each(first, textures, self.images.image_units.len(), |unit, texture| {
            let Some(texture) = texture else {
                return self.bind_to_image_unit(unit, None, ImageUnit::default().binding);
            };
            let texture = self.texture_object(texture)?;
            let format = {
                let data = texture.data();
                let first_level = data.level(0, 0).filter(|level| !level.is_empty()).map(|level| level.format);
                if texture.target == TextureTarget::Buffer { Some(data.buffer.format) } else { first_level }
            };
            let unusable = || gl_error!(InvalidOperation, "level 0 of texture {} cannot be an image", texture.name);
            let format = format.filter(|format| InternalFormat::is_image_format(*format)).ok_or_else(unusable)?;
            let binding = ImageBinding { layered: texture.target.is_layered(), ..ImageBinding::whole(format) };
            self.bind_to_image_unit(unit, Some(texture), binding)
        })
    }

    fn texture_parameter(&mut self, texture: TextureRef, parameter: TextureParameter) -> Result<()> {
        let object = self.address(texture, |target, _| matches!(target, ImageTarget::Texture(_)))?.texture;
        let mut data = object.data();
        let last = data.fixed.as_ref().filter(|_| data.target.has_mipmaps()).map(|fixed| fixed.levels.len() as u32 - 1);
        let parameter = match (parameter, last) {
            (TextureParameter::BaseLevel(level), Some(last)) => TextureParameter::BaseLevel(level.min(last)),
            (TextureParameter::MaxLevel(level), Some(last)) => {
                TextureParameter::MaxLevel(level.max(data.base_level()).min(last))
            }
            _ => parameter,
        };
        let changed = match texture {
            TextureRef::Named(_) => data.parameters.set(parameter)?,
            TextureRef::Bound(_) => data.parameters.set_bound(parameter)?,
        };
        match parameter {
            _ if !changed => {}
            TextureParameter::BaseLevel(_) | TextureParameter::MaxLevel(_) => self.storage_changed(&object),
            _ => self.texture_changed(&object, Dirty::TEXTURES),
        }
        Ok(())
    }

    fn get_texture_parameter(&mut self, texture: TextureRef, name: u32) -> Result<ParameterValue> {
        let accepts = |target, _| matches!(target, ImageTarget::Texture(target) if target != TextureTarget::Buffer);
        let object = self.address(texture, accepts)?.texture;
        let data = object.data();
        let fixed = data.fixed.clone().unwrap_or_default();
        let number = match name {
            gl::TEXTURE_IMMUTABLE_FORMAT => data.fixed.is_some().into(),
            gl::TEXTURE_IMMUTABLE_LEVELS => fixed.original_levels,
            gl::TEXTURE_VIEW_MIN_LEVEL => fixed.levels.start,
            gl::TEXTURE_VIEW_NUM_LEVELS => fixed.levels.len() as u32,
            gl::TEXTURE_VIEW_MIN_LAYER => fixed.layers.start,
            gl::TEXTURE_VIEW_NUM_LAYERS => fixed.layers.len() as u32,
            _ => return data.parameters.get(name),
        };
        Ok(ParameterValue::Int(number as i32))
    }

    fn get_texture_level_parameter(&mut self, texture: TextureRef, level: u32, name: u32) -> Result<Value> {
        self.level_parameter(texture, level, name)
    }

    fn get_internal_format(&mut self, target: u32, internal_format: u32, name: u32) -> Result<Value> {
        self.internal_format_property(target, internal_format, name)
    }
}
