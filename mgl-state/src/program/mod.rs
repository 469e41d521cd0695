//! What a linked program looks like from outside, and the values of its uniforms.

mod data_type;
mod interface;
mod names;
mod older_queries;
mod properties;
mod reflection;
mod stage;
mod uniform_values;

pub use data_type::*;
pub use interface::*;
pub use older_queries::*;
pub use reflection::*;
pub use stage::*;
pub use uniform_values::*;
