//! Vertices that were given one at a time, gathered so that one draw can take many primitives.

mod arrays;
mod assembly;
mod mesh;
mod slot;
mod vertices;

pub(crate) use arrays::*;
pub(crate) use assembly::*;
pub(crate) use mesh::*;
pub use slot::*;
pub(crate) use vertices::*;
