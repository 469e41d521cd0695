//! The arguments of framebuffer commands.

use mgl_state::{gl, gl_enum};

use crate::{Error, Framebuffer, Renderbuffer, Result};

gl_enum! {
    /// A binding point for framebuffers.
    pub enum FramebufferTarget {
        /// Binding sets both of the others. Every other command takes it as `Draw`.
        Both = FRAMEBUFFER,
        Draw = DRAW_FRAMEBUFFER,
        Read = READ_FRAMEBUFFER,
    }
}

gl_enum! {
    /// Whether a framebuffer can be used, or why not (GL 4.6 §9.4.2).
    pub enum FramebufferStatus {
        Complete = FRAMEBUFFER_COMPLETE,
        Undefined = FRAMEBUFFER_UNDEFINED,
        IncompleteAttachment = FRAMEBUFFER_INCOMPLETE_ATTACHMENT,
        MissingAttachment = FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT,
        Unsupported = FRAMEBUFFER_UNSUPPORTED,
        IncompleteMultisample = FRAMEBUFFER_INCOMPLETE_MULTISAMPLE,
        IncompleteLayerTargets = FRAMEBUFFER_INCOMPLETE_LAYER_TARGETS,
    }
}

gl_enum! {
    /// One or more colour buffers of the default framebuffer. mgl has no right or auxiliary buffers.
    pub enum WindowBuffer {
        FrontLeft = FRONT_LEFT,
        FrontRight = FRONT_RIGHT,
        BackLeft = BACK_LEFT,
        BackRight = BACK_RIGHT,
        Front = FRONT,
        Back = BACK,
        Left = LEFT,
        Right = RIGHT,
        FrontAndBack = FRONT_AND_BACK,
        Aux0 = AUX0,
        Aux1 = AUX1,
        Aux2 = AUX2,
        Aux3 = AUX3,
    }
}

bitflags::bitflags! {
    /// The kinds of buffer that a clear or a blit touches.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct BufferMask: u32 {
        /// The colour buffers.
        const COLOR = gl::COLOR_BUFFER_BIT;
        /// The depth buffer.
        const DEPTH = gl::DEPTH_BUFFER_BIT;
        /// The stencil buffer.
        const STENCIL = gl::STENCIL_BUFFER_BIT;
    }
}

/// The framebuffer that a command works on. A [`Framebuffer`] and a [`FramebufferTarget`] convert to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FramebufferRef {
    /// As in `glNamedFramebuffer*`. `None` is the default framebuffer.
    Named(Option<Framebuffer>),
    /// The one that is bound.
    Bound(FramebufferTarget),
}

impl FramebufferRef {
    /// The bound draw framebuffer.
    pub const DRAW: Self = Self::Bound(FramebufferTarget::Draw);
    /// The bound read framebuffer.
    pub const READ: Self = Self::Bound(FramebufferTarget::Read);
    /// The default framebuffer.
    pub const DEFAULT: Self = Self::Named(None);
}

impl From<Framebuffer> for FramebufferRef {
    fn from(framebuffer: Framebuffer) -> Self {
        Self::Named(Some(framebuffer))
    }
}

impl From<FramebufferTarget> for FramebufferRef {
    fn from(target: FramebufferTarget) -> Self {
        Self::Bound(target)
    }
}

/// The renderbuffer that a command works on. A [`Renderbuffer`] converts to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RenderbufferRef {
    /// As in `glNamedRenderbuffer*`.
    Named(Renderbuffer),
    /// The one that is bound.
    Bound,
}

impl From<Renderbuffer> for RenderbufferRef {
    fn from(renderbuffer: Renderbuffer) -> Self {
        Self::Named(renderbuffer)
    }
}

fn color_attachment(value: u32) -> Option<u32> {
    (gl::COLOR_ATTACHMENT0..=gl::COLOR_ATTACHMENT31).contains(&value).then(|| value - gl::COLOR_ATTACHMENT0)
}

/// A colour buffer to draw to or read from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColorBuffer {
    /// `GL_NONE`.
    #[default]
    None,
    /// `GL_COLOR_ATTACHMENT0` and those after it.
    Attachment(u32),
    /// Buffers of the default framebuffer.
    Window(WindowBuffer),
}

impl ColorBuffer {
    /// The GL enumerant.
    pub const fn to_gl(self) -> u32 {
        match self {
            Self::None => gl::NONE,
            Self::Attachment(index) => gl::COLOR_ATTACHMENT0.saturating_add(index),
            Self::Window(buffer) => buffer.to_gl(),
        }
    }
}

impl TryFrom<u32> for ColorBuffer {
    type Error = Error;

    fn try_from(value: u32) -> Result<Self> {
        match color_attachment(value) {
            Some(index) => Ok(Self::Attachment(index)),
            None if value == gl::NONE => Ok(Self::None),
            None => value.try_into().map(Self::Window),
        }
    }
}

/// A place in a framebuffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Attachment {
    /// `GL_COLOR_ATTACHMENT0` and those after it.
    Color(u32),
    /// `GL_DEPTH_ATTACHMENT`.
    Depth,
    /// `GL_STENCIL_ATTACHMENT`.
    Stencil,
    /// `GL_DEPTH_STENCIL_ATTACHMENT`.
    DepthStencil,
    /// A colour buffer of the default framebuffer.
    Window(WindowBuffer),
    /// `GL_COLOR`, of the default framebuffer.
    WindowColor,
    /// `GL_DEPTH`, of the default framebuffer.
    WindowDepth,
    /// `GL_STENCIL`, of the default framebuffer.
    WindowStencil,
}

impl Attachment {
    /// The GL enumerant.
    pub const fn to_gl(self) -> u32 {
        match self {
            Self::Color(index) => ColorBuffer::Attachment(index).to_gl(),
            Self::Depth => gl::DEPTH_ATTACHMENT,
            Self::Stencil => gl::STENCIL_ATTACHMENT,
            Self::DepthStencil => gl::DEPTH_STENCIL_ATTACHMENT,
            Self::Window(buffer) => buffer.to_gl(),
            Self::WindowColor => gl::COLOR,
            Self::WindowDepth => gl::DEPTH,
            Self::WindowStencil => gl::STENCIL,
        }
    }
}

impl TryFrom<u32> for Attachment {
    type Error = Error;

    fn try_from(value: u32) -> Result<Self> {
        Ok(match value {
            gl::DEPTH_ATTACHMENT => Self::Depth,
            gl::STENCIL_ATTACHMENT => Self::Stencil,
            gl::DEPTH_STENCIL_ATTACHMENT => Self::DepthStencil,
            gl::COLOR => Self::WindowColor,
            gl::DEPTH => Self::WindowDepth,
            gl::STENCIL => Self::WindowStencil,
            _ => match color_attachment(value) {
                Some(index) => Self::Color(index),
                None => Self::Window(value.try_into()?),
            },
        })
    }
}

/// What is attached of one level of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TexturePart {
    /// `glFramebufferTexture`: all of it, which is layered if it has layers, faces or slices.
    Whole,
    /// `glFramebufferTextureLayer`.
    Layer(u32),
    /// `glFramebufferTexture1D`, `2D` and `3D`.
    #[doc(hidden)]
    Typed {
        /// The number in the command's name.
        dimensions: u32,
        /// The enumerant of an [`ImageTarget`](super::ImageTarget) that the texture must have.
        target: u32,
        /// The slice of a 3D texture; otherwise 0.
        layer: u32,
    },
}

/// A buffer of a framebuffer, and the value to clear it to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClearValue {
    /// A draw buffer that is fixed-point or floating-point.
    Color(u32, [f32; 4]),
    /// A draw buffer of signed integers.
    ColorInt(u32, [i32; 4]),
    /// A draw buffer of unsigned integers.
    ColorUint(u32, [u32; 4]),
    /// The depth buffer.
    Depth(f32),
    /// The stencil buffer.
    Stencil(i32),
    /// The depth and the stencil buffer.
    DepthStencil(f32, i32),
}

/// The arguments of the C commands.
#[doc(hidden)]
impl ClearValue {
    /// How many values `glClearBuffer*v` reads for this buffer.
    pub const fn value_count(buffer: u32) -> usize {
        match buffer {
            gl::COLOR => 4,
            gl::DEPTH | gl::STENCIL => 1,
            _ => 0,
        }
    }

    /// Reads the arguments of `glClearBufferfv`.
    pub fn from_floats(buffer: u32, index: i32, values: &[f32]) -> Result<Self> {
        Self::checked(
            buffer,
            index,
            match (buffer, values) {
                (gl::COLOR, &[r, g, b, a]) => Some(Self::Color(index as u32, [r, g, b, a])),
                (gl::DEPTH, &[depth]) => Some(Self::Depth(depth)),
                _ => None,
            },
        )
    }

    /// Reads the arguments of `glClearBufferiv`.
    pub fn from_ints(buffer: u32, index: i32, values: &[i32]) -> Result<Self> {
        Self::checked(
            buffer,
            index,
            match (buffer, values) {
                (gl::COLOR, &[r, g, b, a]) => Some(Self::ColorInt(index as u32, [r, g, b, a])),
                (gl::STENCIL, &[stencil]) => Some(Self::Stencil(stencil)),
                _ => None,
            },
        )
    }

    /// Reads the arguments of `glClearBufferuiv`.
    pub fn from_uints(buffer: u32, index: i32, values: &[u32]) -> Result<Self> {
        let color = values.try_into().ok().filter(|_| buffer == gl::COLOR);
        Self::checked(buffer, index, color.map(|color| Self::ColorUint(index as u32, color)))
    }

    /// Reads the arguments of `glClearBufferfi`.
    pub fn from_depth_stencil(buffer: u32, index: i32, depth: f32, stencil: i32) -> Result<Self> {
        Self::checked(buffer, index, (buffer == gl::DEPTH_STENCIL).then_some(Self::DepthStencil(depth, stencil)))
    }

    fn checked(buffer: u32, index: i32, value: Option<Self>) -> Result<Self> {
        let unknown = || mgl_state::gl_error!(InvalidEnum, "{buffer:#06x} cannot be cleared to values of this type");
        let value = value.ok_or_else(unknown)?;
        mgl_state::require!(index == 0 || buffer == gl::COLOR, InvalidValue, "there is no such buffer {index}");
        Ok(value)
    }
}
