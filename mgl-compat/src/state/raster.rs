//! The small groups of state: fog, points, line stipple, and the raster position.

use super::MAX_TEXTURE_UNITS;
use super::parameters::{enumerant_arguments, parameters};
use crate::math::{Vec3, Vec4};
use mgl_state::{Result, require};

parameters! {
    /// A parameter of fog, with its new value.
    pub enum FogParameter in Fog {
        Mode(FogMode) = FOG_MODE => [mode],
        Density(f32) = FOG_DENSITY => [density],
        Start(f32) = FOG_START => [start],
        End(f32) = FOG_END => [end],
        /// It has no effect.
        Index(f32) = FOG_INDEX => [index],
        Color([f32; 4]) = FOG_COLOR as color => [color],
        CoordSource(FogSource) = FOG_COORD_SRC => [source],
        DistanceMode(FogDistance) = FOG_DISTANCE_MODE_NV => [distance],
    }
}

enumerant_arguments! {
    /// How fog thickens with distance.
    pub enum FogMode { Linear = LINEAR, Exp = EXP, Exp2 = EXP2 }

    /// Where fog takes its distance from.
    pub enum FogSource { Depth = FRAGMENT_DEPTH, Coord = FOG_COORD }

    /// How fog measures the distance from the eye.
    pub enum FogDistance { Radial = EYE_RADIAL_NV, Plane = EYE_PLANE, PlaneAbsolute = EYE_PLANE_ABSOLUTE_NV }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Fog {
    pub mode: FogMode,
    pub density: f32,
    pub start: f32,
    pub end: f32,
    pub index: f32,
    pub color: Vec4,
    pub source: FogSource,
    pub distance: FogDistance,
}

impl Default for Fog {
    fn default() -> Self {
        let (mode, source, distance) = (FogMode::Exp, FogSource::Depth, FogDistance::PlaneAbsolute);
        Self { mode, density: 1.0, start: 0.0, end: 1.0, index: 0.0, color: [0.0; 4], source, distance }
    }
}

impl Fog {
    pub fn set(&mut self, parameter: FogParameter) -> Result<()> {
        if let FogParameter::Density(density) = parameter {
            require!(density >= 0.0, InvalidValue, "the fog's density cannot be {density}");
        }
        parameter.store(self);
        Ok(())
    }

    pub fn scale(&self) -> f32 {
        if self.end == self.start { 1.0 } else { 1.0 / (self.end - self.start) }
    }

    /// How the distance is measured; `None` if it is the fog coordinate.
    pub fn measure(&self) -> Option<FogDistance> {
        (self.source == FogSource::Depth).then_some(self.distance)
    }
}

parameters! {
    /// A parameter of `glPointParameter` that the core profile lacks, with its new value.
    pub enum PointSizeParameter in Points {
        Min(f32) = POINT_SIZE_MIN => [min],
        Max(f32) = POINT_SIZE_MAX => [max],
        /// The constant, linear and quadratic factors.
        DistanceAttenuation([f32; 3]) = POINT_DISTANCE_ATTENUATION => [attenuation],
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Points {
    pub min: f32,
    /// `f32::MAX` stands for the greatest size that the device has.
    pub max: f32,
    pub attenuation: Vec3,
}

impl Default for Points {
    fn default() -> Self {
        Self { min: 0.0, max: f32::MAX, attenuation: [1.0, 0.0, 0.0] }
    }
}

impl Points {
    pub fn set(&mut self, parameter: PointSizeParameter) -> Result<()> {
        if let PointSizeParameter::Min(size) | PointSizeParameter::Max(size) = parameter {
            require!(size >= 0.0, InvalidValue, "a point's size cannot be limited to {size}");
        }
        parameter.store(self);
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct LineStipple {
    pub factor: u16,
    pub pattern: u16,
}

impl Default for LineStipple {
    fn default() -> Self {
        Self { factor: 1, pattern: u16::MAX }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Zoom(pub [f32; 2]);

impl Default for Zoom {
    fn default() -> Self {
        Self([1.0; 2])
    }
}

/// State of colour-index mode. No framebuffer has that mode, so it can only be read back.
#[derive(Clone, Copy, Debug)]
pub(crate) struct IndexMode {
    pub clear: f32,
    pub mask: u32,
}

impl Default for IndexMode {
    fn default() -> Self {
        Self { clear: 0.0, mask: u32::MAX }
    }
}

/// Where pixel rectangles are drawn, and the attributes that their fragments have.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RasterPosition {
    pub valid: bool,
    /// Window x, y and z, and clip w.
    pub window: Vec4,
    pub distance: f32,
    /// Primary and secondary.
    pub colors: [Vec4; 2],
    pub tex_coords: [Vec4; MAX_TEXTURE_UNITS],
}

impl Default for RasterPosition {
    fn default() -> Self {
        let origin = [0.0, 0.0, 0.0, 1.0];
        Self {
            valid: true,
            window: origin,
            distance: 0.0,
            colors: [[1.0; 4], origin],
            tex_coords: [origin; MAX_TEXTURE_UNITS],
        }
    }
}
