//! `libmgl.so`, which exports the symbols of `mgl-capi`.
//!
//! It is a crate of its own because Cargo does no link-time optimisation for a shared library that is also a Rust
//! library, and the entry points need `mgl-core` inlined into them.

extern crate mgl_capi;
