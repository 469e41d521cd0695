//! OpenGL objects, formats and reflection as plain data.
//!
//! This crate is internal. `mgl-core` re-exports some of its types; what is hidden from their documentation serves
//! mgl's own crates, and may change in any release.
#![forbid(unsafe_code)]

mod error;
#[rustfmt::skip]
pub mod gl;
pub mod codec;
pub mod format;
mod gl_enum;
pub mod pipeline;
pub mod pixels;
pub mod program;
pub mod texture;
pub mod vertex;

pub use error::{Error, ErrorCode, Result};
