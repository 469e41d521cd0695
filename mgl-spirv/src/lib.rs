//! SPIR-V into and out of mgl's shader representation.
//!
//! [`read()`] takes what `GL_ARB_gl_spirv` allows, and [`write()`] gives what Vulkan 1.1 runs. With the feature `wgsl`,
//! `from_wgsl` brings WGSL in by way of naga's SPIR-V.

#![forbid(unsafe_code)]

mod names;
mod read;
#[cfg(feature = "wgsl")]
mod wgsl;
mod write;

pub use read::{ReadError, read};
#[cfg(feature = "wgsl")]
pub use wgsl::{WgslError, from_wgsl};
pub use write::{WriteError, write};
