//! Lights and materials (compatibility profile §12.2).

use super::{MAX_LIGHTS, ParameterName, enumerant, reported};
use crate::Matrix;
use crate::math::{Vec3, Vec4, add, extend, normalize, xyz};
use mgl_core::Value;
use mgl_state::pipeline::Face;
use mgl_state::{Result, gl_enum, require};

gl_enum! {
    /// A parameter of `glLight`.
    pub enum LightParameter {
        Ambient = AMBIENT,
        Diffuse = DIFFUSE,
        Specular = SPECULAR,
        Position = POSITION,
        SpotDirection = SPOT_DIRECTION,
        SpotExponent = SPOT_EXPONENT,
        SpotCutoff = SPOT_CUTOFF,
        ConstantAttenuation = CONSTANT_ATTENUATION,
        LinearAttenuation = LINEAR_ATTENUATION,
        QuadraticAttenuation = QUADRATIC_ATTENUATION,
    }
}

impl ParameterName for LightParameter {
    fn count(self) -> usize {
        match self {
            Self::Ambient | Self::Diffuse | Self::Specular | Self::Position => 4,
            Self::SpotDirection => 3,
            _ => 1,
        }
    }

    fn is_color(self) -> bool {
        self <= Self::Specular
    }
}

gl_enum! {
    /// A parameter of `glMaterial`.
    pub enum MaterialParameter {
        Ambient = AMBIENT,
        Diffuse = DIFFUSE,
        Specular = SPECULAR,
        Emission = EMISSION,
        Shininess = SHININESS,
        ColorIndexes = COLOR_INDEXES,
        AmbientAndDiffuse = AMBIENT_AND_DIFFUSE,
    }
}

impl ParameterName for MaterialParameter {
    fn count(self) -> usize {
        match self {
            Self::Shininess => 1,
            Self::ColorIndexes => 3,
            _ => 4,
        }
    }

    fn is_color(self) -> bool {
        self.count() == 4
    }
}

impl MaterialParameter {
    /// Whether setting this sets `part`.
    pub(crate) fn covers(self, part: Self) -> bool {
        self == part || self == Self::AmbientAndDiffuse && part <= Self::Diffuse
    }
}

gl_enum! {
    /// A parameter of `glLightModel`.
    pub enum LightModelParameter {
        Ambient = LIGHT_MODEL_AMBIENT,
        LocalViewer = LIGHT_MODEL_LOCAL_VIEWER,
        TwoSide = LIGHT_MODEL_TWO_SIDE,
        ColorControl = LIGHT_MODEL_COLOR_CONTROL,
    }
}

impl ParameterName for LightModelParameter {
    fn count(self) -> usize {
        if self.is_color() { 4 } else { 1 }
    }

    fn is_color(self) -> bool {
        self == Self::Ambient
    }
}

gl_enum! {
    /// Whether a primitive's colours are interpolated.
    pub enum ShadeModel { Flat = FLAT, Smooth = SMOOTH }
}

gl_enum! {
    pub(crate) enum ColorControl { Single = SINGLE_COLOR, SeparateSpecular = SEPARATE_SPECULAR_COLOR }
}

const BLACK: Vec4 = [0.0, 0.0, 0.0, 1.0];
const DIM: Vec4 = [0.2, 0.2, 0.2, 1.0];

const fn scalar(value: f32) -> Vec4 {
    [value, 0.0, 0.0, 0.0]
}

/// The value of each [`LightParameter`]. The position and the direction are in eye space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Light([Vec4; 10]);

impl std::ops::Index<LightParameter> for Light {
    type Output = Vec4;

    fn index(&self, name: LightParameter) -> &Vec4 {
        &self.0[name.index()]
    }
}

impl Light {
    fn new(color: Vec4) -> Self {
        let (position, direction) = ([0.0, 0.0, 1.0, 0.0], [0.0, 0.0, -1.0, 0.0]);
        Self([
            BLACK,
            color,
            color,
            position,
            direction,
            scalar(0.0),
            scalar(180.0),
            scalar(1.0),
            scalar(0.0),
            scalar(0.0),
        ])
    }

    pub fn set(&mut self, name: LightParameter, value: Vec4, modelview: &Matrix) -> Result<()> {
        let number = value[0];
        let valid = match name {
            LightParameter::SpotExponent => (0.0..=128.0).contains(&number),
            LightParameter::SpotCutoff => (0.0..=90.0).contains(&number) || number == 180.0,
            _ => name.count() > 1 || number >= 0.0,
        };
        require!(valid, InvalidValue, "{name} cannot be {number}");
        let moves = matches!(name, LightParameter::Position | LightParameter::SpotDirection);
        self.0[name.index()] = if moves { modelview * value } else { value };
        Ok(())
    }

    pub fn get(&self, name: LightParameter) -> Value {
        reported(name, &self[name])
    }

    pub fn is_positional(&self) -> bool {
        self[LightParameter::Position][3] != 0.0
    }

    pub fn is_spot(&self) -> bool {
        self[LightParameter::SpotCutoff][0] != 180.0
    }

    pub fn spot_cosine(&self) -> f32 {
        self[LightParameter::SpotCutoff][0].to_radians().cos()
    }

    /// The constant, linear and quadratic factors.
    pub fn attenuation(&self) -> Vec3 {
        std::array::from_fn(|at| self.0[LightParameter::ConstantAttenuation.index() + at][0])
    }

    /// Its place in eye space if it is positional, or else the unit vector towards it.
    pub fn place(&self) -> Vec3 {
        let position = self[LightParameter::Position];
        if self.is_positional() { xyz(position).map(|value| value / position[3]) } else { normalize(xyz(position)) }
    }

    /// Halfway between the direction of the light and that of a viewer at infinity.
    pub fn half_vector(&self) -> Vec4 {
        extend(normalize(add(normalize(xyz(self[LightParameter::Position])), [0.0, 0.0, 1.0])), 1.0)
    }
}

/// The value of each [`MaterialParameter`] for one face.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Material([Vec4; 6]);

impl std::ops::Index<MaterialParameter> for Material {
    type Output = Vec4;

    fn index(&self, name: MaterialParameter) -> &Vec4 {
        &self.0[name.index()]
    }
}

/// The front and the back material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Materials(pub [Material; 2]);

impl Materials {
    pub fn set(&mut self, face: Face, name: MaterialParameter, value: Vec4) {
        for material in &mut self.0[face.indices()] {
            let parts = material.0.iter_mut().zip(MaterialParameter::ALL);
            parts.filter(|&(_, &part)| name.covers(part)).for_each(|(own, _)| *own = value);
        }
    }

    pub fn get(&self, face: Face, name: MaterialParameter) -> Result<Value> {
        let single = face != Face::FrontAndBack && name != MaterialParameter::AmbientAndDiffuse;
        require!(single, InvalidEnum, "{name} of {face} is more than one value");
        Ok(reported(name, &self.0[face.index()][name]))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Lighting {
    pub lights: [Light; MAX_LIGHTS],
    pub materials: Materials,
    pub ambient: Vec4,
    pub local_viewer: bool,
    pub two_sided: bool,
    pub color_control: ColorControl,
    /// What follows the current colour while `GL_COLOR_MATERIAL` is enabled.
    pub tracked: (Face, MaterialParameter),
}

impl Default for Lighting {
    fn default() -> Self {
        let material = Material([DIM, [0.8, 0.8, 0.8, 1.0], BLACK, BLACK, scalar(0.0), [0.0, 1.0, 1.0, 0.0]]);
        Self {
            lights: std::array::from_fn(|at| Light::new(if at == 0 { [1.0; 4] } else { BLACK })),
            materials: Materials([material; 2]),
            ambient: DIM,
            local_viewer: false,
            two_sided: false,
            color_control: ColorControl::Single,
            tracked: (Face::FrontAndBack, MaterialParameter::AmbientAndDiffuse),
        }
    }
}

impl Lighting {
    pub fn set_model(&mut self, name: LightModelParameter, value: Vec4) -> Result<()> {
        match name {
            LightModelParameter::Ambient => self.ambient = value,
            LightModelParameter::LocalViewer => self.local_viewer = value[0] != 0.0,
            LightModelParameter::TwoSide => self.two_sided = value[0] != 0.0,
            LightModelParameter::ColorControl => self.color_control = enumerant(value[0])?,
        }
        Ok(())
    }

    pub fn model(&self, name: LightModelParameter) -> Value {
        match name {
            LightModelParameter::Ambient => reported(name, &self.ambient),
            LightModelParameter::LocalViewer => self.local_viewer.into(),
            LightModelParameter::TwoSide => self.two_sided.into(),
            LightModelParameter::ColorControl => self.color_control.to_gl().into(),
        }
    }
}
