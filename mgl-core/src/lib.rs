//! Desktop OpenGL 4.6 on Vulkan and OpenGL ES, as a typed Rust API.
//!
//! [`Context::builder`] makes a context, and [`Gl`] is what it can do. The [`prelude`] brings in every chapter of it.
//!
//! ```
//! use mgl_core::prelude::*;
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mut gl = Context::builder().headless(64, 64)?;
//! let buffer = gl.create_buffer();
//! gl.buffer_storage(buffer, &[1, 2, 3, 4], StorageFlags::empty())?;
//!
//! let error = gl.buffer_sub_data(buffer, 0, &[5]).unwrap_err();
//! assert_eq!(error.code(), ErrorCode::InvalidOperation);
//! # Ok(())
//! # }
//! ```
//!
//! No safe call can cause undefined behaviour in mgl. What a shader or a draw reads outside its buffers stays inside them
//! if the device has robust buffer access, which [`surface::Report`] tells; otherwise it is up to the driver.
#![deny(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations)]

mod api;
mod commands;
mod config;
mod context;
mod draw;
mod emulate;
mod image;
mod objects;
#[allow(unsafe_code)]
mod plugin;
mod program;
#[allow(unsafe_code)]
pub mod raw;
pub mod surface;

pub use api::*;
pub use config::Config;
pub use context::{Context, ContextBuilder, CreateError, Profile, ShareGroup, Version};
pub use mgl_state::{Error, ErrorCode, Result, gl};

/// Everything that drawing needs, for `use mgl_core::prelude::*`.
pub mod prelude {
    pub use crate::api::*;
    pub use crate::{Context, ErrorCode, Profile, Version, gl};
}

// Which types may cross threads is part of the API.
const _: () = {
    const fn moves<T: Send>() {}
    const fn is_shared<T: Send + Sync>() {}
    moves::<Context>();
    is_shared::<(surface::Display, surface::Surface, ShareGroup, Mapping, Error, CreateError)>();
};
