//! The state that a sampler object holds, and that every texture holds too (GL 4.6 table 23.18).

use super::{BorderColor, ParameterInput, ParameterValue};
use crate::{Result, gl, gl_enum, gl_error, require};

gl_enum! {
    /// How a minified texture is filtered.
    pub enum MinFilter {
        Nearest = NEAREST,
        Linear = LINEAR,
        NearestMipmapNearest = NEAREST_MIPMAP_NEAREST,
        LinearMipmapNearest = LINEAR_MIPMAP_NEAREST,
        NearestMipmapLinear = NEAREST_MIPMAP_LINEAR,
        LinearMipmapLinear = LINEAR_MIPMAP_LINEAR,
    }
}

gl_enum! {
    /// How texels are combined, in magnification or a blit.
    pub enum Filter {
        Nearest = NEAREST,
        Linear = LINEAR,
    }
}

#[doc(hidden)]
impl MinFilter {
    /// The filter within a level.
    pub const fn texel_filter(self) -> Filter {
        match self {
            Self::Nearest | Self::NearestMipmapNearest | Self::NearestMipmapLinear => Filter::Nearest,
            _ => Filter::Linear,
        }
    }

    /// The filter between levels, if mipmaps are used.
    pub const fn mipmap_filter(self) -> Option<Filter> {
        match self {
            Self::Nearest | Self::Linear => None,
            Self::NearestMipmapNearest | Self::LinearMipmapNearest => Some(Filter::Nearest),
            _ => Some(Filter::Linear),
        }
    }
}

gl_enum! {
    /// What lies beyond the edge of a texture.
    pub enum Wrap {
        Repeat = REPEAT,
        MirroredRepeat = MIRRORED_REPEAT,
        ClampToEdge = CLAMP_TO_EDGE,
        ClampToBorder = CLAMP_TO_BORDER,
        MirrorClampToEdge = MIRROR_CLAMP_TO_EDGE,
        /// Only in the compatibility profile.
        Clamp = CLAMP,
    }
}

gl_enum! {
    /// A comparison of a new value (on the left) with a stored one.
    #[derive(serde::Serialize, serde::Deserialize)]
    pub enum CompareFunc {
        Never = NEVER,
        Less = LESS,
        Equal = EQUAL,
        LessEqual = LEQUAL,
        Greater = GREATER,
        NotEqual = NOTEQUAL,
        GreaterEqual = GEQUAL,
        Always = ALWAYS,
    }
}

gl_enum! {
    /// Whether a depth texture returns its depth, or the result of a comparison.
    pub enum CompareMode {
        None = NONE,
        RefToTexture = COMPARE_REF_TO_TEXTURE,
    }
}

gl_enum! {
    /// Whether an sRGB texture is made linear when it is sampled.
    pub enum SrgbDecode {
        Decode = DECODE_EXT,
        Skip = SKIP_DECODE_EXT,
    }
}

/// One parameter of a sampler, with its new value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum SamplerParameter {
    /// `GL_TEXTURE_MIN_FILTER`.
    MinFilter(MinFilter),
    /// `GL_TEXTURE_MAG_FILTER`.
    MagFilter(Filter),
    /// `GL_TEXTURE_WRAP_S`.
    WrapS(Wrap),
    /// `GL_TEXTURE_WRAP_T`.
    WrapT(Wrap),
    /// `GL_TEXTURE_WRAP_R`.
    WrapR(Wrap),
    /// `GL_TEXTURE_MIN_LOD`.
    MinLod(f32),
    /// `GL_TEXTURE_MAX_LOD`.
    MaxLod(f32),
    /// `GL_TEXTURE_LOD_BIAS`.
    LodBias(f32),
    /// `GL_TEXTURE_MAX_ANISOTROPY`.
    MaxAnisotropy(f32),
    /// `GL_TEXTURE_COMPARE_MODE`.
    CompareMode(CompareMode),
    /// `GL_TEXTURE_COMPARE_FUNC`.
    CompareFunc(CompareFunc),
    /// `GL_TEXTURE_BORDER_COLOR`.
    BorderColor(BorderColor),
    /// `GL_TEXTURE_SRGB_DECODE_EXT`.
    SrgbDecode(SrgbDecode),
}

#[doc(hidden)]
impl SamplerParameter {
    /// Reads the arguments of `glSamplerParameter*`.
    pub fn from_gl(name: u32, input: ParameterInput<'_>) -> Result<Self> {
        Ok(match name {
            gl::TEXTURE_MIN_FILTER => Self::MinFilter(input.enumerant(0)?),
            gl::TEXTURE_MAG_FILTER => Self::MagFilter(input.enumerant(0)?),
            gl::TEXTURE_WRAP_S => Self::WrapS(input.enumerant(0)?),
            gl::TEXTURE_WRAP_T => Self::WrapT(input.enumerant(0)?),
            gl::TEXTURE_WRAP_R => Self::WrapR(input.enumerant(0)?),
            gl::TEXTURE_MIN_LOD => Self::MinLod(input.float(0)?),
            gl::TEXTURE_MAX_LOD => Self::MaxLod(input.float(0)?),
            gl::TEXTURE_LOD_BIAS => Self::LodBias(input.float(0)?),
            gl::TEXTURE_MAX_ANISOTROPY => Self::MaxAnisotropy(input.float(0)?),
            gl::TEXTURE_COMPARE_MODE => Self::CompareMode(input.enumerant(0)?),
            gl::TEXTURE_COMPARE_FUNC => Self::CompareFunc(input.enumerant(0)?),
            gl::TEXTURE_BORDER_COLOR => Self::BorderColor(BorderColor::parse(input)?),
            gl::TEXTURE_SRGB_DECODE_EXT => Self::SrgbDecode(input.enumerant(0)?),
            _ => return Err(unknown_parameter(name)),
        })
    }
}

fn unknown_parameter(name: u32) -> crate::Error {
    gl_error!(InvalidEnum, "{name:#06x} is not a parameter of this object")
}

/// Stores a value, and tells whether it differs from the old one.
pub(super) fn replace<T: PartialEq>(field: &mut T, value: T) -> bool {
    std::mem::replace(field, value) != *field
}

/// How a texture is sampled.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SamplerState {
    /// The filter in minification.
    pub min_filter: MinFilter,
    /// The filter in magnification.
    pub mag_filter: Filter,
    /// The wrap modes of s, t and r.
    pub wrap: [Wrap; 3],
    /// The least level of detail.
    pub min_lod: f32,
    /// The greatest level of detail.
    pub max_lod: f32,
    /// What is added to the level of detail.
    pub lod_bias: f32,
    /// The greatest degree of anisotropy, not yet clamped to the device's.
    pub max_anisotropy: f32,
    /// Whether depth is compared.
    pub compare_mode: CompareMode,
    /// How depth is compared.
    pub compare_func: CompareFunc,
    /// The colour beyond the edge.
    pub border_color: BorderColor,
    /// Whether sRGB is decoded.
    pub srgb_decode: SrgbDecode,
}

impl Default for SamplerState {
    fn default() -> Self {
        Self {
            min_filter: MinFilter::NearestMipmapLinear,
            mag_filter: Filter::Linear,
            wrap: [Wrap::Repeat; 3],
            min_lod: -1000.0,
            max_lod: 1000.0,
            lod_bias: 0.0,
            max_anisotropy: 1.0,
            compare_mode: CompareMode::None,
            compare_func: CompareFunc::LessEqual,
            border_color: BorderColor::default(),
            srgb_decode: SrgbDecode::Decode,
        }
    }
}

impl SamplerState {
    /// Sets a parameter, and tells whether that changed anything.
    pub fn set(&mut self, parameter: SamplerParameter, compatibility: bool) -> Result<bool> {
        use SamplerParameter as P;
        if let P::WrapS(Wrap::Clamp) | P::WrapT(Wrap::Clamp) | P::WrapR(Wrap::Clamp) = parameter {
            require!(compatibility, InvalidEnum, "GL_CLAMP needs the compatibility profile");
        }
        Ok(match parameter {
            P::MinFilter(value) => replace(&mut self.min_filter, value),
            P::MagFilter(value) => replace(&mut self.mag_filter, value),
            P::WrapS(value) => replace(&mut self.wrap[0], value),
            P::WrapT(value) => replace(&mut self.wrap[1], value),
            P::WrapR(value) => replace(&mut self.wrap[2], value),
            P::MinLod(value) => replace(&mut self.min_lod, value),
            P::MaxLod(value) => replace(&mut self.max_lod, value),
            P::LodBias(value) => replace(&mut self.lod_bias, value),
            P::MaxAnisotropy(value) => {
                require!(value >= 1.0, InvalidValue, "the anisotropy {value} is less than 1");
                replace(&mut self.max_anisotropy, value)
            }
            P::CompareMode(value) => replace(&mut self.compare_mode, value),
            P::CompareFunc(value) => replace(&mut self.compare_func, value),
            P::BorderColor(value) => replace(&mut self.border_color, value),
            P::SrgbDecode(value) => replace(&mut self.srgb_decode, value),
        })
    }

    /// Answers `glGetSamplerParameter*`.
    pub fn get(&self, name: u32) -> Result<ParameterValue> {
        use ParameterValue as V;
        Ok(match name {
            gl::TEXTURE_MIN_FILTER => V::enumerant(self.min_filter),
            gl::TEXTURE_MAG_FILTER => V::enumerant(self.mag_filter),
            gl::TEXTURE_WRAP_S => V::enumerant(self.wrap[0]),
            gl::TEXTURE_WRAP_T => V::enumerant(self.wrap[1]),
            gl::TEXTURE_WRAP_R => V::enumerant(self.wrap[2]),
            gl::TEXTURE_MIN_LOD => V::Float(self.min_lod),
            gl::TEXTURE_MAX_LOD => V::Float(self.max_lod),
            gl::TEXTURE_LOD_BIAS => V::Float(self.lod_bias),
            gl::TEXTURE_MAX_ANISOTROPY => V::Float(self.max_anisotropy),
            gl::TEXTURE_COMPARE_MODE => V::enumerant(self.compare_mode),
            gl::TEXTURE_COMPARE_FUNC => V::enumerant(self.compare_func),
            gl::TEXTURE_BORDER_COLOR => V::Color(self.border_color),
            gl::TEXTURE_SRGB_DECODE_EXT => V::enumerant(self.srgb_decode),
            _ => return Err(unknown_parameter(name)),
        })
    }

    /// Whether no texels are blended, as integer and stencil textures demand (GL 4.6 §8.17).
    pub fn is_nearest(&self) -> bool {
        self.mag_filter == Filter::Nearest
            && matches!(self.min_filter, MinFilter::Nearest | MinFilter::NearestMipmapNearest)
    }
}
