//! The parameters of a texture object (GL 4.6 §8.10).

use super::sampler::replace;
use super::{MinFilter, ParameterInput, ParameterValue, SamplerParameter, SamplerState, TextureTarget, Wrap};
use crate::{Result, gl, gl_enum, require};

gl_enum! {
    /// Where one component of a sampled colour comes from.
    pub enum Swizzle {
        Red = RED,
        Green = GREEN,
        Blue = BLUE,
        Alpha = ALPHA,
        Zero = ZERO,
        One = ONE,
    }
}

impl Swizzle {
    /// The swizzle that changes nothing.
    pub const IDENTITY: [Self; 4] = [Self::Red, Self::Green, Self::Blue, Self::Alpha];

    /// The one swizzle that has the effect of `first` and then `second`.
    #[doc(hidden)]
    pub fn compose(first: [Self; 4], second: [Self; 4]) -> [Self; 4] {
        second.map(|source| first.get(source.index()).copied().unwrap_or(source))
    }

    /// Swizzles a colour.
    #[inline]
    #[doc(hidden)]
    pub fn apply<T: Copy>(swizzle: [Self; 4], [r, g, b, a]: [T; 4], zero: T, one: T) -> [T; 4] {
        let sources = [r, g, b, a, zero, one];
        swizzle.map(|source| sources[source.index()])
    }
}

gl_enum! {
    /// Which part of a depth and stencil texture is sampled.
    pub enum DepthStencilMode {
        Depth = DEPTH_COMPONENT,
        Stencil = STENCIL_INDEX,
    }
}

gl_enum! {
    /// The colour that a depth texture gives, in the compatibility profile.
    pub enum DepthTextureMode {
        Red = RED,
        Luminance = LUMINANCE,
        Intensity = INTENSITY,
        Alpha = ALPHA,
    }
}

#[doc(hidden)]
impl DepthTextureMode {
    /// The swizzle that spreads a depth, held in red, as this mode says.
    pub const fn swizzle(self) -> [Swizzle; 4] {
        use Swizzle::{One, Red, Zero};
        match self {
            Self::Red => [Red, Zero, Zero, One],
            Self::Luminance => [Red, Red, Red, One],
            Self::Intensity => [Red; 4],
            Self::Alpha => [Zero, Zero, Zero, Red],
        }
    }
}

/// One parameter of a texture, with its new value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum TextureParameter {
    /// A parameter that samplers have too.
    Sampler(SamplerParameter),
    /// `GL_TEXTURE_BASE_LEVEL`.
    BaseLevel(u32),
    /// `GL_TEXTURE_MAX_LEVEL`.
    MaxLevel(u32),
    /// `GL_TEXTURE_SWIZZLE_R`.
    SwizzleR(Swizzle),
    /// `GL_TEXTURE_SWIZZLE_G`.
    SwizzleG(Swizzle),
    /// `GL_TEXTURE_SWIZZLE_B`.
    SwizzleB(Swizzle),
    /// `GL_TEXTURE_SWIZZLE_A`.
    SwizzleA(Swizzle),
    /// `GL_TEXTURE_SWIZZLE_RGBA`.
    Swizzle([Swizzle; 4]),
    /// `GL_DEPTH_STENCIL_TEXTURE_MODE`.
    DepthStencilMode(DepthStencilMode),
    /// `GL_DEPTH_TEXTURE_MODE`, in the compatibility profile.
    DepthTextureMode(DepthTextureMode),
    /// `GL_GENERATE_MIPMAP`, in the compatibility profile.
    GenerateMipmap(bool),
    /// `GL_TEXTURE_PRIORITY`, in the compatibility profile.
    Priority(f32),
}

impl From<SamplerParameter> for TextureParameter {
    fn from(parameter: SamplerParameter) -> Self {
        Self::Sampler(parameter)
    }
}

#[doc(hidden)]
impl TextureParameter {
    /// Reads the arguments of `glTexParameter*`.
    pub fn from_gl(name: u32, input: ParameterInput<'_>) -> Result<Self> {
        let level = || {
            let level = input.int(0)?;
            require!(level >= 0, InvalidValue, "the level {level} is negative");
            Ok(level as u32)
        };
        Ok(match name {
            gl::TEXTURE_BASE_LEVEL => Self::BaseLevel(level()?),
            gl::TEXTURE_MAX_LEVEL => Self::MaxLevel(level()?),
            gl::TEXTURE_SWIZZLE_R => Self::SwizzleR(input.enumerant(0)?),
            gl::TEXTURE_SWIZZLE_G => Self::SwizzleG(input.enumerant(0)?),
            gl::TEXTURE_SWIZZLE_B => Self::SwizzleB(input.enumerant(0)?),
            gl::TEXTURE_SWIZZLE_A => Self::SwizzleA(input.enumerant(0)?),
            gl::TEXTURE_SWIZZLE_RGBA => {
                Self::Swizzle([input.enumerant(0)?, input.enumerant(1)?, input.enumerant(2)?, input.enumerant(3)?])
            }
            gl::DEPTH_STENCIL_TEXTURE_MODE => Self::DepthStencilMode(input.enumerant(0)?),
            gl::DEPTH_TEXTURE_MODE => Self::DepthTextureMode(input.enumerant(0)?),
            gl::GENERATE_MIPMAP => Self::GenerateMipmap(input.float(0)? != 0.0),
            gl::TEXTURE_PRIORITY => Self::Priority(input.normalized(0)?),
            _ => Self::Sampler(SamplerParameter::from_gl(name, input)?),
        })
    }

    /// How many values the vector forms of the commands read or write for this name.
    pub const fn value_count(name: u32) -> usize {
        if matches!(name, gl::TEXTURE_BORDER_COLOR | gl::TEXTURE_SWIZZLE_RGBA) { 4 } else { 1 }
    }
}

/// The parameters of one texture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TextureParameters {
    /// How it is sampled when no sampler object is bound.
    pub sampler: SamplerState,
    /// The first level in use.
    pub base_level: u32,
    /// The last level that may be used.
    pub max_level: u32,
    /// The application's swizzle.
    pub swizzle: [Swizzle; 4],
    /// Which part of a depth and stencil texture is sampled.
    pub depth_stencil_mode: DepthStencilMode,
    /// The colour that a depth texture gives; always red in the core profile.
    pub depth_texture_mode: DepthTextureMode,
    /// Whether a change to the base level rebuilds the others.
    pub generate_mipmap: bool,
    /// A hint without effect.
    pub priority: f32,
    target: TextureTarget,
    compatibility: bool,
}

impl TextureParameters {
    /// The initial parameters of a texture.
    pub fn new(target: TextureTarget, compatibility: bool) -> Self {
        let mut sampler = SamplerState::default();
        if target == TextureTarget::Rectangle {
            sampler.min_filter = MinFilter::Linear;
            sampler.wrap = [Wrap::ClampToEdge; 3];
        } else if target.is_multisample() {
            sampler.min_filter = MinFilter::Nearest;
            sampler.mag_filter = super::Filter::Nearest;
            sampler.wrap = [Wrap::ClampToEdge; 3];
        }
        Self {
            sampler,
            base_level: 0,
            max_level: 1000,
            swizzle: Swizzle::IDENTITY,
            depth_stencil_mode: DepthStencilMode::Depth,
            depth_texture_mode: if compatibility { DepthTextureMode::Luminance } else { DepthTextureMode::Red },
            generate_mipmap: false,
            priority: 1.0,
            target,
            compatibility,
        }
    }

    /// Sets a parameter with the errors of `glTextureParameter*`, and tells whether that changed anything.
    pub fn set(&mut self, parameter: TextureParameter) -> Result<bool> {
        use TextureParameter as P;
        let target = self.target;
        require!(target != TextureTarget::Buffer, InvalidOperation, "a buffer texture has no parameters");
        if let P::DepthTextureMode(_) | P::GenerateMipmap(_) | P::Priority(_) = parameter {
            self.require_compatibility()?;
        }
        Ok(match parameter {
            P::Sampler(parameter) => {
                require!(!target.is_multisample(), InvalidOperation, "a multisample texture has no sampler state");
                if target == TextureTarget::Rectangle {
                    check_for_rectangle(parameter)?;
                }
                self.sampler.set(parameter, self.compatibility)?
            }
            P::BaseLevel(level) => {
                require!(level == 0 || target.has_mipmaps(), InvalidOperation, "the base level of {target} must be 0");
                replace(&mut self.base_level, level)
            }
            P::MaxLevel(level) => replace(&mut self.max_level, level),
            P::SwizzleR(source) => replace(&mut self.swizzle[0], source),
            P::SwizzleG(source) => replace(&mut self.swizzle[1], source),
            P::SwizzleB(source) => replace(&mut self.swizzle[2], source),
            P::SwizzleA(source) => replace(&mut self.swizzle[3], source),
            P::Swizzle(swizzle) => replace(&mut self.swizzle, swizzle),
            P::DepthStencilMode(mode) => replace(&mut self.depth_stencil_mode, mode),
            P::DepthTextureMode(mode) => replace(&mut self.depth_texture_mode, mode),
            P::GenerateMipmap(on) => replace(&mut self.generate_mipmap, on),
            P::Priority(priority) => replace(&mut self.priority, priority.clamp(0.0, 1.0)),
        })
    }

    /// As [`set`](Self::set), with the errors of `glTexParameter*`, which blames the target's enumerant.
    pub fn set_bound(&mut self, parameter: TextureParameter) -> Result<bool> {
        let lacks_it = self.target == TextureTarget::Buffer
            || self.target.is_multisample() && matches!(parameter, TextureParameter::Sampler(_));
        require!(!lacks_it, InvalidEnum, "{} has no such parameter", self.target);
        self.set(parameter)
    }

    /// Answers `glGetTexParameter*`, except for what describes the storage (`GL_TEXTURE_IMMUTABLE_*`,
    /// `GL_TEXTURE_VIEW_*`).
    pub fn get(&self, name: u32) -> Result<ParameterValue> {
        use ParameterValue as V;
        if let gl::DEPTH_TEXTURE_MODE | gl::GENERATE_MIPMAP | gl::TEXTURE_PRIORITY | gl::TEXTURE_RESIDENT = name {
            self.require_compatibility()?;
        }
        Ok(match name {
            gl::TEXTURE_TARGET => V::enumerant(self.target),
            gl::TEXTURE_BASE_LEVEL => V::Int(self.base_level.min(i32::MAX as u32) as i32),
            gl::TEXTURE_MAX_LEVEL => V::Int(self.max_level.min(i32::MAX as u32) as i32),
            gl::TEXTURE_SWIZZLE_R..=gl::TEXTURE_SWIZZLE_A => {
                V::enumerant(self.swizzle[(name - gl::TEXTURE_SWIZZLE_R) as usize])
            }
            gl::TEXTURE_SWIZZLE_RGBA => V::Int4(self.swizzle.map(|source| source.to_gl() as i32)),
            gl::DEPTH_STENCIL_TEXTURE_MODE => V::enumerant(self.depth_stencil_mode),
            gl::IMAGE_FORMAT_COMPATIBILITY_TYPE => V::enumerant(gl::IMAGE_FORMAT_COMPATIBILITY_BY_SIZE),
            gl::DEPTH_TEXTURE_MODE => V::enumerant(self.depth_texture_mode),
            gl::GENERATE_MIPMAP => V::Int(self.generate_mipmap.into()),
            gl::TEXTURE_PRIORITY => V::Normalized(self.priority),
            gl::TEXTURE_RESIDENT => V::Int(1),
            _ => self.sampler.get(name)?,
        })
    }

    fn require_compatibility(&self) -> Result<()> {
        require!(self.compatibility, InvalidEnum, "this texture parameter needs the compatibility profile");
        Ok(())
    }
}

fn check_for_rectangle(parameter: SamplerParameter) -> Result<()> {
    match parameter {
        SamplerParameter::WrapS(wrap) | SamplerParameter::WrapT(wrap) | SamplerParameter::WrapR(wrap) => {
            let clamps = matches!(wrap, Wrap::Clamp | Wrap::ClampToEdge | Wrap::ClampToBorder);
            require!(clamps, InvalidEnum, "a rectangle texture cannot use {wrap}");
        }
        SamplerParameter::MinFilter(filter) => {
            require!(filter.mipmap_filter().is_none(), InvalidEnum, "a rectangle texture cannot use {filter}");
        }
        _ => {}
    }
    Ok(())
}
