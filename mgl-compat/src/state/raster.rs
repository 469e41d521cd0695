//! The small groups of state: fog, points, line stipple, and the raster position.

use super::{MAX_TEXTURE_UNITS, ParameterName, enumerant, reported};
use crate::math::{Vec3, Vec4, xyz};
use mgl_core::Value;
use mgl_state::{Result, gl_enum, require};

gl_enum! {
    /// A parameter of `glFog`.
    pub enum FogParameter {
        Mode = FOG_MODE,
        Density = FOG_DENSITY,
        Start = FOG_START,
        End = FOG_END,
        Index = FOG_INDEX,
        Color = FOG_COLOR,
        CoordSource = FOG_COORD_SRC,
        DistanceMode = FOG_DISTANCE_MODE_NV,
    }
}

impl ParameterName for FogParameter {
    fn count(self) -> usize {
        if self.is_color() { 4 } else { 1 }
    }

    fn is_color(self) -> bool {
        self == Self::Color
    }
}

gl_enum! {
    pub(crate) enum FogMode { Linear = LINEAR, Exp = EXP, Exp2 = EXP2 }
}

gl_enum! {
    pub(crate) enum FogSource { Depth = FRAGMENT_DEPTH, Coord = FOG_COORD }
}

gl_enum! {
    pub(crate) enum FogDistance { Radial = EYE_RADIAL_NV, Plane = EYE_PLANE, PlaneAbsolute = EYE_PLANE_ABSOLUTE_NV }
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
    pub fn set(&mut self, name: FogParameter, value: Vec4) -> Result<()> {
        let number = value[0];
        match name {
            FogParameter::Mode => self.mode = enumerant(number)?,
            FogParameter::Density => {
                require!(number >= 0.0, InvalidValue, "the fog's density cannot be {number}");
                self.density = number;
            }
            FogParameter::Start => self.start = number,
            FogParameter::End => self.end = number,
            FogParameter::Index => self.index = number,
            FogParameter::Color => self.color = value,
            FogParameter::CoordSource => self.source = enumerant(number)?,
            FogParameter::DistanceMode => self.distance = enumerant(number)?,
        }
        Ok(())
    }

    pub fn get(&self, name: FogParameter) -> Value {
        match name {
            FogParameter::Mode => self.mode.to_gl().into(),
            FogParameter::Density => self.density.into(),
            FogParameter::Start => self.start.into(),
            FogParameter::End => self.end.into(),
            FogParameter::Index => self.index.into(),
            FogParameter::Color => reported(name, &self.color),
            FogParameter::CoordSource => self.source.to_gl().into(),
            FogParameter::DistanceMode => self.distance.to_gl().into(),
        }
    }

    pub fn scale(&self) -> f32 {
        if self.end == self.start { 1.0 } else { 1.0 / (self.end - self.start) }
    }

    /// How the distance is measured; `None` if it is the fog coordinate.
    pub fn measure(&self) -> Option<FogDistance> {
        (self.source == FogSource::Depth).then_some(self.distance)
    }
}

gl_enum! {
    /// A parameter of `glPointParameter` that the core profile lacks.
    pub enum PointParameter {
        SizeMin = POINT_SIZE_MIN,
        SizeMax = POINT_SIZE_MAX,
        DistanceAttenuation = POINT_DISTANCE_ATTENUATION,
    }
}

impl ParameterName for PointParameter {
    fn count(self) -> usize {
        if self == Self::DistanceAttenuation { 3 } else { 1 }
    }

    fn is_color(self) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Points {
    pub min: f32,
    /// `None` is the greatest size that the device has.
    pub max: Option<f32>,
    pub attenuation: Vec3,
}

impl Default for Points {
    fn default() -> Self {
        Self { min: 0.0, max: None, attenuation: [1.0, 0.0, 0.0] }
    }
}

impl Points {
    pub fn set(&mut self, name: PointParameter, value: Vec4) -> Result<()> {
        require!(name.count() > 1 || value[0] >= 0.0, InvalidValue, "{name} cannot be {}", value[0]);
        match name {
            PointParameter::SizeMin => self.min = value[0],
            PointParameter::SizeMax => self.max = Some(value[0]),
            PointParameter::DistanceAttenuation => self.attenuation = xyz(value),
        }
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
