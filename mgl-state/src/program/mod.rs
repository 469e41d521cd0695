//! What a linked program looks like from outside, and the values of its uniforms.

mod data_type;
mod reflection;
mod stage;

pub use data_type::*;
pub use reflection::*;
pub use stage::*;
