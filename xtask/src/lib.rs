//! Code generation, packaging, conformance and benchmarks for mgl.
//!
//! This is a library only so that tests can build a `dist` folder and start an X server or a compositor.

pub mod api;
pub mod backend;
pub mod bench;
pub mod c_programs;
pub mod compare;
pub mod conformance;
pub mod cross;
pub mod dependents;
pub mod dist;
pub mod features;
pub mod generate;
pub mod host;
pub mod memcheck;
pub mod run;
pub mod setup;
pub mod stack;
pub mod weston;
pub mod xvfb;
