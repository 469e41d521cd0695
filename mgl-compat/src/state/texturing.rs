//! Texture environments and the generation of coordinates (compatibility profile §12.1.3, §16.1).

use super::parameters::{enumerant_arguments, parameters};
use super::{Switch, Switches};
use crate::Matrix;
use crate::math::Vec4;
use mgl_state::texture::TextureTarget;
use mgl_state::{Result, gl_enum, require};

parameters! {
    /// A parameter of a unit's texture environment, with its new value.
    pub enum TexEnvParameter in TextureUnit {
        Mode(TexEnvMode) = TEXTURE_ENV_MODE => [mode],
        Color([f32; 4]) = TEXTURE_ENV_COLOR as color => [color],
        CombineRgb(CombineFunction) = COMBINE_RGB => [combiners[0].function],
        CombineAlpha(CombineFunction) = COMBINE_ALPHA => [combiners[1].function],
        Source0Rgb(CombineSource) = SRC0_RGB => [combiners[0].sources[0]],
        Source1Rgb(CombineSource) = SRC1_RGB => [combiners[0].sources[1]],
        Source2Rgb(CombineSource) = SRC2_RGB => [combiners[0].sources[2]],
        Source0Alpha(CombineSource) = SRC0_ALPHA => [combiners[1].sources[0]],
        Source1Alpha(CombineSource) = SRC1_ALPHA => [combiners[1].sources[1]],
        Source2Alpha(CombineSource) = SRC2_ALPHA => [combiners[1].sources[2]],
        Operand0Rgb(CombineOperand) = OPERAND0_RGB => [combiners[0].operands[0]],
        Operand1Rgb(CombineOperand) = OPERAND1_RGB => [combiners[0].operands[1]],
        Operand2Rgb(CombineOperand) = OPERAND2_RGB => [combiners[0].operands[2]],
        Operand0Alpha(CombineOperand) = OPERAND0_ALPHA => [combiners[1].operands[0]],
        Operand1Alpha(CombineOperand) = OPERAND1_ALPHA => [combiners[1].operands[1]],
        Operand2Alpha(CombineOperand) = OPERAND2_ALPHA => [combiners[1].operands[2]],
        /// 1, 2 or 4.
        RgbScale(u8) = RGB_SCALE => [combiners[0].scale],
        /// 1, 2 or 4.
        AlphaScale(u8) = ALPHA_SCALE => [combiners[1].scale],
        LodBias(f32) = TEXTURE_LOD_BIAS,
        /// Whether point sprites replace the unit's coordinates.
        CoordReplace(bool) = COORD_REPLACE,
    }
}

parameters! {
    /// A parameter of the generation of a texture coordinate, with its new value.
    pub enum TexGenParameter in Generator {
        Mode(TexGenMode) = TEXTURE_GEN_MODE => [mode],
        ObjectPlane([f32; 4]) = OBJECT_PLANE => [object_plane],
        /// It is in the coordinates of the present model.
        EyePlane([f32; 4]) = EYE_PLANE => [eye_plane],
    }
}

gl_enum! {
    /// A texture coordinate.
    pub enum TexCoord { S = S, T = T, R = R, Q = Q }
}

enumerant_arguments! {
    /// How a texture coordinate is generated.
    pub enum TexGenMode {
        ObjectLinear = OBJECT_LINEAR,
        EyeLinear = EYE_LINEAR,
        Sphere = SPHERE_MAP,
        Reflection = REFLECTION_MAP,
        Normal = NORMAL_MAP,
    }

    /// How a unit's texture changes the colour.
    pub enum TexEnvMode { Replace = REPLACE, Modulate = MODULATE, Decal = DECAL, Blend = BLEND, Add = ADD, Combine = COMBINE }

    /// What a combiner does with its arguments. Only colour can take a dot product.
    pub enum CombineFunction {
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

    /// Where a combiner's argument comes from.
    pub enum CombineSource {
        Texture0 = TEXTURE0, Texture1 = TEXTURE1, Texture2 = TEXTURE2, Texture3 = TEXTURE3,
        Texture4 = TEXTURE4, Texture5 = TEXTURE5, Texture6 = TEXTURE6, Texture7 = TEXTURE7,
        Texture = TEXTURE,
        Constant = CONSTANT,
        Primary = PRIMARY_COLOR,
        Previous = PREVIOUS,
    }

    /// What a combiner takes of its source. That of alpha can take only alpha.
    pub enum CombineOperand {
        Color = SRC_COLOR,
        OneMinusColor = ONE_MINUS_SRC_COLOR,
        Alpha = SRC_ALPHA,
        OneMinusAlpha = ONE_MINUS_SRC_ALPHA,
    }
}

/// How a unit computes its colour, or its alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Combiner {
    pub function: CombineFunction,
    pub sources: [CombineSource; 3],
    pub operands: [CombineOperand; 3],
    pub scale: u8,
}

impl Combiner {
    pub const fn new(function: CombineFunction, sources: [CombineSource; 3], operands: [CombineOperand; 3]) -> Self {
        Self { function, sources, operands, scale: 1 }
    }

    /// The sources that its function reads.
    pub fn used_sources(&self) -> &[CombineSource] {
        match self.function {
            CombineFunction::Replace => &self.sources[..1],
            CombineFunction::Interpolate => &self.sources,
            _ => &self.sources[..2],
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Generator {
    pub mode: TexGenMode,
    pub object_plane: Vec4,
    pub eye_plane: Vec4,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TextureUnit {
    pub switches: Switches,
    pub mode: TexEnvMode,
    pub color: Vec4,
    /// For colour, then for alpha.
    pub combiners: [Combiner; 2],
    pub generators: [Generator; 4],
}

impl Default for TextureUnit {
    fn default() -> Self {
        let combiner = |operand| {
            let sources = [CombineSource::Texture, CombineSource::Previous, CombineSource::Constant];
            Combiner::new(CombineFunction::Modulate, sources, [operand, operand, CombineOperand::Alpha])
        };
        let generator = |plane| Generator { mode: TexGenMode::EyeLinear, object_plane: plane, eye_plane: plane };
        Self {
            switches: Switches::default(),
            mode: TexEnvMode::Modulate,
            color: [0.0; 4],
            combiners: [CombineOperand::Color, CombineOperand::Alpha].map(combiner),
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
    pub fn generation(&self) -> [Option<TexGenMode>; 4] {
        let enabled = self.switches.bits(Switch::TextureGenS, Switch::TextureGenQ);
        std::array::from_fn(|at| (enabled >> at & 1 != 0).then_some(self.generators[at].mode))
    }

    pub fn set_env(&mut self, parameter: TexEnvParameter) -> Result<()> {
        use TexEnvParameter as P;
        match parameter {
            P::RgbScale(scale) | P::AlphaScale(scale) => {
                require!(matches!(scale, 1 | 2 | 4), InvalidValue, "a combiner cannot scale by {scale}");
            }
            P::CombineAlpha(function) => {
                require!(function < CombineFunction::Dot3Rgb, InvalidEnum, "alpha cannot be combined by {function}");
            }
            P::Operand0Alpha(operand) | P::Operand1Alpha(operand) | P::Operand2Alpha(operand) => {
                require!(operand >= CombineOperand::Alpha, InvalidEnum, "an operand of alpha cannot be {operand}");
            }
            _ => {}
        }
        parameter.store(self);
        Ok(())
    }

    pub fn set_generator(&mut self, coord: TexCoord, mut parameter: TexGenParameter, modelview: &Matrix) -> Result<()> {
        match &mut parameter {
            TexGenParameter::Mode(mode) => {
                let last = match mode {
                    TexGenMode::ObjectLinear | TexGenMode::EyeLinear => TexCoord::Q,
                    TexGenMode::Sphere => TexCoord::T,
                    TexGenMode::Reflection | TexGenMode::Normal => TexCoord::R,
                };
                require!(coord <= last, InvalidEnum, "{mode} does not generate {coord}");
            }
            TexGenParameter::ObjectPlane(_) => {}
            TexGenParameter::EyePlane(plane) => *plane = modelview.move_plane(*plane),
        }
        parameter.store(&mut self.generators[coord.index()]);
        Ok(())
    }
}
