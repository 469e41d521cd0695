//! Programs and shaders through the public API. Each test runs on both backends, under the drivers' validation.

#[allow(dead_code, reason = "it is shared with other tests")]
#[path = "../../../mgl-core/tests/gl/harness.rs"]
mod harness;
mod programs;
