//! How vertices are stored and assembled (GL 4.6 §10).

mod format;
mod primitive;
mod value;

pub use format::*;
pub use primitive::*;
pub use value::*;
