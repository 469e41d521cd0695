//! The fixed-function state that draws run with (GL 4.6 §13 to §17).

mod capability;
mod enums;
mod state;

pub use capability::*;
pub use enums::*;
pub use state::*;
