//! Vertices that were given one at a time, gathered so that one draw can take many primitives.

mod assembly;
mod slot;
mod vertices;

pub(crate) use assembly::*;
pub use slot::*;
pub(crate) use vertices::*;
