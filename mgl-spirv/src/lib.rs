//! SPIR-V into and out of mgl's shader representation.

#![forbid(unsafe_code)]

mod names;
mod write;

pub use write::{WriteError, write};
