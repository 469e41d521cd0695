//! What the language predefines, as tables that are searched by name.
//!
//! Nothing here knows the checker. Each entry carries the [`Gate`](crate::dialect::Gate) that says which versions and
//! extensions have it.

pub mod constants;
pub mod functions;
pub mod textures;
pub mod types;
pub mod uniforms;
pub mod variables;
