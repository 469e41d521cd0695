//! Drives the seam directly, under the validation layers with synchronisation validation.
//!
//! Most tests go through [`rig::check`], which runs them on every [`rig::Setup`] and fails on any message of
//! the layers.

mod buffers;
mod draws;
mod faults;
mod growth;
mod injector;
mod numbering;
mod queries;
mod rig;
mod sequences;
mod shaders;
mod textures;
mod windows;

pub use self::injector::Faults;
