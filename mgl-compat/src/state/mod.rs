//! The state that only the compatibility profile has, as plain data, with the errors of setting it.

mod evaluators;
mod lighting;
mod matrices;
mod parameters;
mod raster;
mod switches;
mod texturing;

pub use evaluators::*;
pub use lighting::*;
pub use matrices::*;
pub(crate) use parameters::unknown;
pub use parameters::{Numbers, Parameter};
pub use raster::*;
pub use switches::*;
pub use texturing::*;

use crate::math::Vec4;

/// `GL_MAX_LIGHTS`.
pub(crate) const MAX_LIGHTS: usize = 8;
/// `GL_MAX_TEXTURE_UNITS` and `GL_MAX_TEXTURE_COORDS`.
pub(crate) const MAX_TEXTURE_UNITS: usize = 8;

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

impl Changes {
    pub fn and_keys(self, keys_change: bool) -> Self {
        if keys_change { self | Self::KEYS } else { self }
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
    /// A bit for each [`MapTarget`] that is enabled.
    pub enabled_maps: u32,
    pub matrix_mode: MatrixMode,
    pub list_base: u32,
    pub accum_clear: Vec4,
    pub index: IndexMode,
}
