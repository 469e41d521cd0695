//! Texture environments and the generation of coordinates (compatibility profile §12.1.3, §16.1).

use super::{ParameterName, Switch, Switches, enumerant, reported};
use crate::Matrix;
use crate::math::Vec4;
use mgl_core::Value;
use mgl_state::texture::TextureTarget;
use mgl_state::{Result, gl, gl_enum, require};

gl_enum! {
    /// A parameter of `glTexEnv`.
    pub enum TexEnvParameter {
        Source0Rgb = SRC0_RGB, Source1Rgb = SRC1_RGB, Source2Rgb = SRC2_RGB,
        Source0Alpha = SRC0_ALPHA, Source1Alpha = SRC1_ALPHA, Source2Alpha = SRC2_ALPHA,
        Operand0Rgb = OPERAND0_RGB, Operand1Rgb = OPERAND1_RGB, Operand2Rgb = OPERAND2_RGB,
        Operand0Alpha = OPERAND0_ALPHA, Operand1Alpha = OPERAND1_ALPHA, Operand2Alpha = OPERAND2_ALPHA,
        CombineRgb = COMBINE_RGB, CombineAlpha = COMBINE_ALPHA,
        RgbScale = RGB_SCALE, AlphaScale = ALPHA_SCALE,
        Mode = TEXTURE_ENV_MODE,
        Color = TEXTURE_ENV_COLOR,
        LodBias = TEXTURE_LOD_BIAS,
        CoordReplace = COORD_REPLACE,
    }
}

impl ParameterName for TexEnvParameter {
    fn count(self) -> usize {
        if self.is_color() { 4 } else { 1 }
    }

    fn is_color(self) -> bool {
        self == Self::Color
    }
}

impl TexEnvParameter {
    /// The parameter that `glTexEnv` names, which must belong to its target.
    pub fn of_target(target: u32, name: u32) -> Result<Self> {
        let name = Self::try_from(name)?;
        let own = match name {
            Self::LodBias => gl::TEXTURE_FILTER_CONTROL,
            Self::CoordReplace => gl::POINT_SPRITE,
            _ => gl::TEXTURE_ENV,
        };
        require!(target == own, InvalidEnum, "{target:#06x} has no {name}");
        Ok(name)
    }
}

gl_enum! {
    /// A texture coordinate.
    pub enum TexCoord { S = S, T = T, R = R, Q = Q }
}

gl_enum! {
    /// A parameter of `glTexGen`.
    pub enum TexGenParameter { Mode = TEXTURE_GEN_MODE, ObjectPlane = OBJECT_PLANE, EyePlane = EYE_PLANE }
}

impl ParameterName for TexGenParameter {
    fn count(self) -> usize {
        if self == Self::Mode { 1 } else { 4 }
    }

    fn is_color(self) -> bool {
        false
    }
}

gl_enum! {
    pub(crate) enum GenMode {
        ObjectLinear = OBJECT_LINEAR,
        EyeLinear = EYE_LINEAR,
        Sphere = SPHERE_MAP,
        Reflection = REFLECTION_MAP,
        Normal = NORMAL_MAP,
    }
}

gl_enum! {
    pub(crate) enum EnvMode { Replace = REPLACE, Modulate = MODULATE, Decal = DECAL, Blend = BLEND, Add = ADD, Combine = COMBINE }
}

gl_enum! {
    pub(crate) enum Function {
        Replace = REPLACE,
        Modulate = MODULATE,
        Add = ADD,
        AddSigned = ADD_SIGNED,
        Subtract = SUBTRACT,
        Interpolate = INTERPOLATE,
        Dot3Rgb = DOT3_RGB,
        Dot3Rgba = DOT3_RGBA,
        Dot3RgbUnscaled = DOT3_RGB_EXT,
        Dot3RgbaUnscaled = DOT3_RGBA_EXT,
    }
}

gl_enum! {
    pub(crate) enum Source {
        Texture0 = TEXTURE0, Texture1 = TEXTURE1, Texture2 = TEXTURE2, Texture3 = TEXTURE3,
        Texture4 = TEXTURE4, Texture5 = TEXTURE5, Texture6 = TEXTURE6, Texture7 = TEXTURE7,
        Texture = TEXTURE,
        Constant = CONSTANT,
        Primary = PRIMARY_COLOR,
        Previous = PREVIOUS,
    }
}

gl_enum! {
    pub(crate) enum Operand {
        Color = SRC_COLOR,
        OneMinusColor = ONE_MINUS_SRC_COLOR,
        Alpha = SRC_ALPHA,
        OneMinusAlpha = ONE_MINUS_SRC_ALPHA,
    }
}

/// How a unit computes its colour, or its alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Combiner {
    pub function: Function,
    pub sources: [Source; 3],
    pub operands: [Operand; 3],
    pub scale: u8,
}

impl Combiner {
    pub const fn new(function: Function, sources: [Source; 3], operands: [Operand; 3]) -> Self {
        Self { function, sources, operands, scale: 1 }
    }

    /// The sources that its function reads.
    pub fn used_sources(&self) -> &[Source] {
        match self.function {
            Function::Replace => &self.sources[..1],
            Function::Interpolate => &self.sources,
            _ => &self.sources[..2],
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Generator {
    pub mode: GenMode,
    pub object_plane: Vec4,
    pub eye_plane: Vec4,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TextureUnit {
    pub switches: Switches,
    pub mode: EnvMode,
    pub color: Vec4,
    /// For colour, then for alpha.
    pub combiners: [Combiner; 2],
    pub generators: [Generator; 4],
}

impl Default for TextureUnit {
    fn default() -> Self {
        let combiner = |operand| {
            let sources = [Source::Texture, Source::Previous, Source::Constant];
            Combiner::new(Function::Modulate, sources, [operand, operand, Operand::Alpha])
        };
        let generator = |plane| Generator { mode: GenMode::EyeLinear, object_plane: plane, eye_plane: plane };
        Self {
            switches: Switches::default(),
            mode: EnvMode::Modulate,
            color: [0.0; 4],
            combiners: [Operand::Color, Operand::Alpha].map(combiner),
            generators: [Matrix::IDENTITY.0[0], Matrix::IDENTITY.0[1], [0.0; 4], [0.0; 4]].map(generator),
        }
    }
}

impl TextureUnit {
    /// The targets that can be enabled, in rising priority, as their switches are.
    pub const TARGETS: [TextureTarget; 5] =
        [TextureTarget::D1, TextureTarget::D2, TextureTarget::Rectangle, TextureTarget::D3, TextureTarget::Cube];

    /// The enabled target of the highest priority.
    #[inline]
    pub fn target(&self) -> Option<TextureTarget> {
        Some(Self::TARGETS[self.switches.bits(Switch::Texture1D, Switch::TextureCube).checked_ilog2()? as usize])
    }

    /// How each coordinate is generated, if it is.
    pub fn generation(&self) -> [Option<GenMode>; 4] {
        let enabled = self.switches.bits(Switch::TextureGenS, Switch::TextureGenQ);
        std::array::from_fn(|at| (enabled >> at & 1 != 0).then_some(self.generators[at].mode))
    }

    /// Sets a parameter of `GL_TEXTURE_ENV`.
    pub fn set_env(&mut self, name: TexEnvParameter, value: Vec4) -> Result<()> {
        use TexEnvParameter as P;
        let (at, number) = (name.index(), value[0]);
        match name {
            P::Mode => self.mode = enumerant(number)?,
            P::Color => self.color = value,
            P::RgbScale | P::AlphaScale => {
                require!([1.0, 2.0, 4.0].contains(&number), InvalidValue, "{name} cannot be {number}");
                self.combiners[at % 2].scale = number as u8;
            }
            P::CombineRgb | P::CombineAlpha => {
                let function = enumerant(number)?;
                require!(
                    name == P::CombineRgb || function < Function::Dot3Rgb,
                    InvalidEnum,
                    "{name} cannot be {function}"
                );
                self.combiners[at % 2].function = function;
            }
            _ if name < P::Operand0Rgb => self.combiners[at / 3].sources[at % 3] = enumerant(number)?,
            _ => {
                let operand = enumerant(number)?;
                require!(
                    name < P::Operand0Alpha || operand >= Operand::Alpha,
                    InvalidEnum,
                    "{name} cannot be {operand}"
                );
                self.combiners[at / 3 % 2].operands[at % 3] = operand;
            }
        }
        Ok(())
    }

    /// A parameter of `GL_TEXTURE_ENV`.
    pub fn env(&self, name: TexEnvParameter) -> Value {
        use TexEnvParameter as P;
        let at = name.index();
        Value::from(match name {
            P::Color => return reported(name, &self.color),
            P::Mode => self.mode.to_gl(),
            P::RgbScale | P::AlphaScale => self.combiners[at % 2].scale.into(),
            P::CombineRgb | P::CombineAlpha => self.combiners[at % 2].function.to_gl(),
            _ if name < P::Operand0Rgb => self.combiners[at / 3].sources[at % 3].to_gl(),
            _ => self.combiners[at / 3 % 2].operands[at % 3].to_gl(),
        })
    }

    pub fn set_generator(
        &mut self,
        coord: TexCoord,
        name: TexGenParameter,
        value: Vec4,
        modelview: &Matrix,
    ) -> Result<()> {
        let generator = &mut self.generators[coord.index()];
        match name {
            TexGenParameter::Mode => {
                let mode = enumerant(value[0])?;
                let last = match mode {
                    GenMode::ObjectLinear | GenMode::EyeLinear => TexCoord::Q,
                    GenMode::Sphere => TexCoord::T,
                    GenMode::Reflection | GenMode::Normal => TexCoord::R,
                };
                require!(coord <= last, InvalidEnum, "{mode} does not generate {coord}");
                generator.mode = mode;
            }
            TexGenParameter::ObjectPlane => generator.object_plane = value,
            TexGenParameter::EyePlane => generator.eye_plane = modelview.move_plane(value),
        }
        Ok(())
    }

    pub fn generator(&self, coord: TexCoord, name: TexGenParameter) -> Value {
        let generator = &self.generators[coord.index()];
        match name {
            TexGenParameter::Mode => generator.mode.to_gl().into(),
            TexGenParameter::ObjectPlane => reported(name, &generator.object_plane),
            TexGenParameter::EyePlane => reported(name, &generator.eye_plane),
        }
    }
}
