//! The fixed-function state commands that need more than a conversion.

use super::*;
use crate::marshal::{Component, enumerant, error, number};

/// `glEnable` and `glDisable`, for the names that core does not know. `GL_EXT_vertex_array` switches arrays so.
#[inline]
pub fn set_enabled(layer: &mut Layer, name: u32, enabled: bool) -> Option<Result<()>> {
    Some(match (Switch::from_gl(name), MapTarget::from_gl(name)) {
        (Some(switch), _) => layer.set_switch(switch, enabled),
        (_, Some(target)) => layer.set_map_enabled(target, enabled),
        _ => layer.set_client_state(ClientArray::from_gl(name)?, enabled),
    })
}

/// `GL_NV_primitive_restart` has another name, and other commands, for core's switch.
#[inline]
pub fn set_client_state(layer: &mut Layer, name: u32, enabled: bool) -> Result<()> {
    match (name, enabled) {
        (gl::PRIMITIVE_RESTART_NV, true) => layer.parts().0.enable(Capability::PrimitiveRestart),
        (gl::PRIMITIVE_RESTART_NV, false) => layer.parts().0.disable(Capability::PrimitiveRestart),
        _ => layer.set_client_state(enumerant(name)?, enabled),
    }
}

/// The name of a parameter of `glTexEnv`, which must belong to its target.
pub fn env_name(target: u32, name: u32) -> Result<u32> {
    let own = match name {
        gl::TEXTURE_LOD_BIAS => gl::TEXTURE_FILTER_CONTROL,
        gl::COORD_REPLACE => gl::POINT_SPRITE,
        _ => gl::TEXTURE_ENV,
    };
    if target == own { Ok(name) } else { Err(error!(InvalidEnum, "{target:#06x} has no parameter {name:#06x}")) }
}

/// A texture's border colour as floats.
pub fn border_color(gl: &mut Context, state: &mut State, texture: TextureRef) -> Result<Value> {
    let color = Value::normalized(gl.get_texture_parameter(texture, gl::TEXTURE_BORDER_COLOR)?.floats());
    Ok(Layer::new(gl, state).reported_color(&color))
}

/// `glIsEnabled`, for the names that core does not know.
pub fn is_enabled(layer: &mut Layer, name: u32) -> Option<Result<bool>> {
    Some(match (Switch::from_gl(name), MapTarget::from_gl(name)) {
        (Some(switch), _) => layer.is_switched(switch),
        (_, Some(target)) => layer.is_map_enabled(target),
        _ if name == gl::PRIMITIVE_RESTART_NV => layer.parts().0.is_enabled(Capability::PrimitiveRestart),
        _ => Ok(layer.is_client_state(ClientArray::from_gl(name)?)),
    })
}

/// Names that are no textures are ignored.
pub fn prioritize(gl: &mut Context, names: &[u32], priorities: &[f32]) -> Result<()> {
    for (&name, &priority) in names.iter().zip(priorities) {
        if let Some(texture) = Texture::from_name(name).filter(|&texture| gl.is_texture(texture)) {
            gl.texture_parameter(texture.into(), TextureParameter::Priority(priority))?;
        }
    }
    Ok(())
}

/// Every texture is resident.
pub fn are_resident(gl: &mut Context, names: &[u32]) -> Result<bool> {
    match names.iter().find(|&&name| !Texture::from_name(name).is_some_and(|texture| gl.is_texture(texture))) {
        Some(name) => Err(error!(InvalidValue, "{name} is not a texture")),
        None => Ok(true),
    }
}

pub unsafe fn pixel_map<T: Component>(
    gl: &mut Context,
    state: &mut State,
    map: PixelMap,
    size: i32,
    values: *const T,
) -> Result<()> {
    let size: usize = number(size, "mapsize")?;
    if size > PixelMap::MAX_SIZE {
        return Err(error!(InvalidValue, "a pixel map can have at most {} entries", PixelMap::MAX_SIZE));
    }
    // SAFETY: the module's contract.
    let bytes =
        gl.unpack_bytes(unsafe { PixelSource::from_ptr(values.cast()) }, size * size_of::<T>(), size_of::<T>())?;
    let entries: Vec<T> = bytemuck::pod_collect_to_vec(&bytes.unwrap_or_default());
    let convert = if map.holds_indices() { floats } else { normalized };
    Layer::new(gl, state).pixel_map(map, &entries.chunks(1).map(|entry| convert(entry)[0]).collect::<Vec<_>>())
}

pub unsafe fn get_pixel_map<T: Component>(
    gl: &mut Context,
    state: &mut State,
    map: PixelMap,
    room: i32,
    values: *mut T,
) -> Result<()> {
    let entries = Layer::new(gl, state).get_pixel_map(map)?;
    let scale = if map.holds_indices() { 1.0 } else { (u64::MAX >> (64 - 8 * size_of::<T>())) as f64 };
    let bits = |entry: f32| {
        if T::TYPE == AttribType::F32 { entry.to_bits() } else { (f64::from(entry) * scale).round() as u32 }
    };
    // SAFETY: the module's contract.
    let destination = unsafe { PixelDestination::from_ptr(values.cast(), Some(room)) };
    gl.pack_bytes(destination, entries.len() * size_of::<T>(), size_of::<T>(), |memory| {
        let places = memory.chunks_exact_mut(size_of::<T>()).zip(entries);
        places.for_each(|(place, entry)| place.copy_from_slice(&bits(entry).to_le_bytes()[..size_of::<T>()]));
        Ok(())
    })
}
