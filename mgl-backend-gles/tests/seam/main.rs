//! Drives the backend through the seam, across the plugin ABI, as each kind of host that changes its paths.

mod buffers;
mod draws;
mod memory;
mod panics;
mod profiles;
mod rig;
mod textures;
mod threads;
mod windows;
