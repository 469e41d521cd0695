//! What the C ABI and the compatibility layer need beyond [`Gl`](crate::Gl): addresses, the error flag, and hooks for
//! fixed function. An engine needs none of it.

mod client;
mod errors;
mod legacy;
mod legacy_draws;
mod legacy_vertices;
pub(crate) mod mapping;
mod native;
pub(crate) mod pixels;

pub use legacy::StageProgram;
pub use legacy_draws::*;
pub use legacy_vertices::*;
pub use mgl_hal::{NativeDisplay, Platform};
pub use pixels::*;
