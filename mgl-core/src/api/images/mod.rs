//! Textures, samplers, framebuffers, and the commands that move pixels between them.
//!
//! GL has most of these commands two or more times: for each number of dimensions, and for a named object as well as
//! for the bound one. Here each is one method. An [`Extent`] carries the dimensions, and a [`TextureRef`] or
//! [`FramebufferRef`] says which object is meant, so each form still gets its own errors.

mod framebuffer_types;
mod framebuffers;
mod pixels;
mod samplers;
mod texture_types;
mod textures;

pub use framebuffer_types::*;
pub use framebuffers::*;
pub use mgl_state::format::InternalFormat;
pub use mgl_state::pixels::{PixelFormat, PixelStoreParameter, PixelType};
#[doc(hidden)]
pub use mgl_state::texture::ParameterInput;
pub use mgl_state::texture::{
    BorderColor, CompareMode, CubeFace, DepthStencilMode, DepthTextureMode, Filter, MinFilter, ParameterValue,
    SamplerParameter, SrgbDecode, Swizzle, TextureParameter, TextureTarget, Wrap,
};
pub use pixels::*;
pub use samplers::*;
pub use texture_types::*;
pub use textures::*;

/// Every chapter that is about images.
pub trait Images:
    Textures + TextureImages + TextureContents + Samplers + Renderbuffers + Framebuffers + PixelOperations
{
}

impl Images for crate::Context {}
