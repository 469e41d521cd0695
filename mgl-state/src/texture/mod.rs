//! Texture targets, and the parameters of textures and samplers.

mod parameters;
mod sampler;
mod target;
mod value;

pub use parameters::*;
pub use sampler::*;
pub use target::*;
pub use value::*;
