//! Lights and materials (compatibility profile §12.2).

use super::MAX_LIGHTS;
use super::parameters::{enumerant_arguments, parameters};
use crate::Matrix;
use crate::math::{Vec3, Vec4, add, extend, normalize, xyz};
use mgl_state::pipeline::Face;
use mgl_state::{Result, gl_enum, require};

parameters! {
    /// A parameter of a light, with its new value.
    pub enum LightParameter in Light {
        Ambient([f32; 4]) = AMBIENT as color => [colors[0]],
        Diffuse([f32; 4]) = DIFFUSE as color => [colors[1]],
        Specular([f32; 4]) = SPECULAR as color => [colors[2]],
        /// It is in the coordinates of the present model, and is a direction if its last number is 0.
        Position([f32; 4]) = POSITION => [position],
        /// It is in the coordinates of the present model.
        SpotDirection([f32; 3]) = SPOT_DIRECTION => [spot_direction],
        /// From 0 to 128.
        SpotExponent(f32) = SPOT_EXPONENT => [spot_exponent],
        /// From 0 to 90 degrees, or 180 for a light that is no spot.
        SpotCutoff(f32) = SPOT_CUTOFF => [spot_cutoff],
        ConstantAttenuation(f32) = CONSTANT_ATTENUATION => [attenuation[0]],
        LinearAttenuation(f32) = LINEAR_ATTENUATION => [attenuation[1]],
        QuadraticAttenuation(f32) = QUADRATIC_ATTENUATION => [attenuation[2]],
    }
}

parameters! {
    /// A property of a material, with its new value.
    pub enum MaterialParameter in Material {
        Ambient([f32; 4]) = AMBIENT as color => [colors[0]],
        Diffuse([f32; 4]) = DIFFUSE as color => [colors[1]],
        Specular([f32; 4]) = SPECULAR as color => [colors[2]],
        Emission([f32; 4]) = EMISSION as color => [colors[3]],
        AmbientAndDiffuse([f32; 4]) = AMBIENT_AND_DIFFUSE as color,
        /// From 0 to 128.
        Shininess(f32) = SHININESS => [shininess],
        /// They have no effect.
        ColorIndexes([f32; 3]) = COLOR_INDEXES => [color_indexes],
    }
}

parameters! {
    /// A parameter of the lighting model, with its new value.
    pub enum LightModelParameter in Lighting {
        Ambient([f32; 4]) = LIGHT_MODEL_AMBIENT as color => [ambient],
        LocalViewer(bool) = LIGHT_MODEL_LOCAL_VIEWER => [local_viewer],
        TwoSide(bool) = LIGHT_MODEL_TWO_SIDE => [two_sided],
        ColorControl(ColorControl) = LIGHT_MODEL_COLOR_CONTROL => [color_control],
    }
}

enumerant_arguments! {
    /// Whether highlights are added before texturing or after it.
    pub enum ColorControl { Single = SINGLE_COLOR, SeparateSpecular = SEPARATE_SPECULAR_COLOR }
}

gl_enum! {
    /// The colours of a material that can follow the current colour.
    pub enum MaterialColor {
        Ambient = AMBIENT,
        Diffuse = DIFFUSE,
        Specular = SPECULAR,
        Emission = EMISSION,
        AmbientAndDiffuse = AMBIENT_AND_DIFFUSE,
    }
}

impl MaterialColor {
    /// The places in [`Material::colors`] that it names.
    pub(crate) fn places(self) -> std::ops::Range<usize> {
        if self == Self::AmbientAndDiffuse { 0..2 } else { self.index()..self.index() + 1 }
    }
}

gl_enum! {
    /// Whether a primitive's colours are interpolated.
    pub enum ShadeModel { Flat = FLAT, Smooth = SMOOTH }
}

const BLACK: Vec4 = [0.0, 0.0, 0.0, 1.0];
const DIM: Vec4 = [0.2, 0.2, 0.2, 1.0];

/// The position and the direction are in eye space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Light {
    /// Ambient, diffuse and specular.
    pub colors: [Vec4; 3],
    pub position: Vec4,
    pub spot_direction: Vec3,
    pub spot_exponent: f32,
    pub spot_cutoff: f32,
    /// The constant, linear and quadratic factors.
    pub attenuation: Vec3,
}

impl Light {
    fn new(color: Vec4) -> Self {
        Self {
            colors: [BLACK, color, color],
            position: [0.0, 0.0, 1.0, 0.0],
            spot_direction: [0.0, 0.0, -1.0],
            spot_exponent: 0.0,
            spot_cutoff: 180.0,
            attenuation: [1.0, 0.0, 0.0],
        }
    }

    pub fn set(&mut self, parameter: LightParameter, modelview: &Matrix) -> Result<()> {
        use LightParameter as P;
        let valid = match parameter {
            P::SpotExponent(exponent) => (0.0..=128.0).contains(&exponent),
            P::SpotCutoff(degrees) => (0.0..=90.0).contains(&degrees) || degrees == 180.0,
            P::ConstantAttenuation(factor) | P::LinearAttenuation(factor) | P::QuadraticAttenuation(factor) => {
                factor >= 0.0
            }
            _ => true,
        };
        require!(valid, InvalidValue, "a light cannot have {parameter:?}");
        match parameter {
            P::Position(position) => self.position = modelview * position,
            P::SpotDirection(direction) => self.spot_direction = xyz(modelview * extend(direction, 0.0)),
            _ => parameter.store(self),
        }
        Ok(())
    }

    pub fn is_positional(&self) -> bool {
        self.position[3] != 0.0
    }

    pub fn is_spot(&self) -> bool {
        self.spot_cutoff != 180.0
    }

    pub fn spot_cosine(&self) -> f32 {
        self.spot_cutoff.to_radians().cos()
    }

    /// Its place in eye space if it is positional, or else the unit vector towards it.
    pub fn place(&self) -> Vec3 {
        let position = self.position;
        if self.is_positional() { xyz(position).map(|value| value / position[3]) } else { normalize(xyz(position)) }
    }

    /// Halfway between the direction of the light and that of a viewer at infinity.
    pub fn half_vector(&self) -> Vec4 {
        extend(normalize(add(normalize(xyz(self.position)), [0.0, 0.0, 1.0])), 1.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Material {
    /// Ambient, diffuse, specular and emission.
    pub colors: [Vec4; 4],
    pub shininess: f32,
    color_indexes: Vec3,
}

/// The front and the back material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Materials(pub [Material; 2]);

impl Materials {
    pub fn set(&mut self, face: Face, parameter: MaterialParameter) -> Result<()> {
        if let MaterialParameter::Shininess(shininess) = parameter {
            require!((0.0..=128.0).contains(&shininess), InvalidValue, "the shininess cannot be {shininess}");
        }
        match parameter {
            MaterialParameter::AmbientAndDiffuse(color) => {
                _ = self.paint((face, MaterialColor::AmbientAndDiffuse), color)
            }
            _ => self.0[face.indices()].iter_mut().for_each(|material| parameter.store(material)),
        }
        Ok(())
    }

    /// Tells whether that is a change.
    pub fn paint(&mut self, (face, part): (Face, MaterialColor), color: Vec4) -> bool {
        let places = self.0[face.indices()].iter_mut().flat_map(|material| &mut material.colors[part.places()]);
        places.fold(false, |changed, place| changed | (std::mem::replace(place, color) != color))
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
    pub tracked: (Face, MaterialColor),
}

impl Default for Lighting {
    fn default() -> Self {
        let colors = [DIM, [0.8, 0.8, 0.8, 1.0], BLACK, BLACK];
        Self {
            lights: std::array::from_fn(|at| Light::new(if at == 0 { [1.0; 4] } else { BLACK })),
            materials: Materials([Material { colors, shininess: 0.0, color_indexes: [0.0, 1.0, 1.0] }; 2]),
            ambient: DIM,
            local_viewer: false,
            two_sided: false,
            color_control: ColorControl::Single,
            tracked: (Face::FrontAndBack, MaterialColor::AmbientAndDiffuse),
        }
    }
}

impl Lighting {
    pub fn set_model(&mut self, parameter: LightModelParameter) {
        parameter.store(self);
    }
}
