//! What the C ABI and the compatibility layer need beyond [`Gl`](crate::Gl): addresses, the error flag, and hooks for
//! fixed function. An engine needs none of it.
//!
//! Items that the documentation hides are for mgl's own crates, which are pinned to this one's exact version. They are
//! no part of the stable API.

pub(crate) mod client;
mod errors;
#[allow(missing_debug_implementations)]
mod legacy;
#[allow(missing_debug_implementations)]
mod legacy_draws;
#[allow(missing_debug_implementations)]
mod legacy_stores;
#[allow(missing_debug_implementations)]
mod legacy_textures;
#[allow(missing_debug_implementations)]
mod legacy_vertices;
pub(crate) mod mapping;
mod native;
pub(crate) mod pixels;

#[doc(hidden)]
pub use legacy::StageProgram;
#[doc(hidden)]
pub use legacy_draws::*;
#[doc(hidden)]
pub use legacy_stores::StoredRows;
#[doc(hidden)]
pub use legacy_textures::*;
#[doc(hidden)]
pub use legacy_vertices::*;
pub use mgl_hal::{NativeDisplay, Platform};
#[doc(hidden)]
pub use pixels::*;
