//! GL's behaviour through the public API. Most tests run on both backends, under the drivers' validation.

mod backends;
mod between_draws;
mod blending;
mod buffers;
mod debug;
mod draws;
mod feedback;
mod harness;
mod images;
mod programs;
mod queries;
mod rasterisation;
mod robustness;
mod sharing;
mod staged;
mod state;
