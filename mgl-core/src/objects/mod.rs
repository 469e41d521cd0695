//! The objects that commands work on, other than programs and images, and the tables of their names.

pub(crate) mod buffer;
mod names;
pub(crate) mod vertex_array;

pub(crate) use names::{NameTable, SharedNames, SharedTable};

/// An object's debug label.
pub(crate) type Label = parking_lot::Mutex<String>;
