//! Code generation, packaging, conformance and benchmarks for mgl.
//!
//! This is a library only so that the end-to-end tests can build a `dist` folder and start an X server.

pub mod api;
pub mod bench;
pub mod compare;
pub mod conformance;
pub mod cross;
pub mod dist;
pub mod generate;
pub mod host;
pub mod run;
pub mod setup;
pub mod stack;
pub mod xvfb;
