//! The state that only the compatibility profile has, as plain data, with the errors of setting it.

mod evaluators;
mod lighting;
mod matrices;
mod raster;
mod switches;
mod texturing;

pub use evaluators::*;
pub use lighting::*;
pub use matrices::*;
pub use raster::*;
pub use switches::*;
pub use texturing::*;

use crate::math::Vec4;
use mgl_core::Value;
use mgl_state::{Error, Result, gl_error};

/// `GL_MAX_LIGHTS`.
pub const MAX_LIGHTS: usize = 8;
/// `GL_MAX_TEXTURE_UNITS` and `GL_MAX_TEXTURE_COORDS`.
pub const MAX_TEXTURE_UNITS: usize = 8;

bitflags::bitflags! {
    /// What changed since the last draw: groups of built-in uniforms, and the choice of programs.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Changes: u32 {
        const MODELVIEW = 1;
        const PROJECTION = 1 << 1;
        const TEXTURE_MATRIX = 1 << 2;
        const LIGHTS = 1 << 3;
        const MATERIAL = 1 << 4;
        const FOG = 1 << 5;
        const TEXTURING = 1 << 6;
        const CLIP_PLANES = 1 << 7;
        /// Point size is core's state, so whatever depends on this is always rewritten.
        const POINTS = 1 << 8;
        const KEYS = 1 << 9;
        const TEXTURE_TARGETS = 1 << 10;
    }
}

/// Everything that decides what the fixed-function stages compute, and that the attribute stack saves.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub switches: Switches,
    pub lighting: Lighting,
    pub fog: Fog,
    pub units: [TextureUnit; MAX_TEXTURE_UNITS],
    pub points: Points,
    pub line_stipple: LineStipple,
    pub raster: RasterPosition,
    pub pixel_zoom: Zoom,
    pub grids: Grids,
    pub matrix_mode: MatrixMode,
    pub list_base: u32,
    pub accum_clear: Vec4,
    pub index: IndexMode,
}

/// The name of a parameter that takes one number or several.
pub trait ParameterName: Copy + std::fmt::Display {
    /// How many numbers it takes.
    fn count(self) -> usize;

    /// Whether they are a colour, so that integers span -1 to 1.
    fn is_color(self) -> bool;
}

/// The numbers of a parameter, padded with zeros.
pub(crate) fn padded(name: impl ParameterName, values: &[f32]) -> Result<Vec4> {
    let values =
        values.get(..name.count()).ok_or_else(|| gl_error!(InvalidEnum, "{name} takes {} numbers", name.count()))?;
    Ok(std::array::from_fn(|at| values.get(at).copied().unwrap_or(0.0)))
}

/// What a query reports for a parameter.
fn reported(name: impl ParameterName, values: &[f32]) -> Value {
    let values = values.iter().copied().take(name.count());
    if name.is_color() { Value::normalized(values) } else { Value::floats(values) }
}

fn enumerant<T: TryFrom<u32, Error = Error>>(value: f32) -> Result<T> {
    T::try_from(value as i32 as u32)
}
