//! The `gl*`, `egl*` and `glX*` symbols of `libmgl.so`, over `mgl-core`. A Rust program that calls GL through function
//! pointers needs only [`CurrentContext`] and [`get_proc_address`].
//!
//! This crate holds no GL logic. An entry point finds the thread's context (`current`), checks and converts its
//! arguments (`marshal`), calls the typed trait and records the error. The entry points of GL are `generated`;
//! `egl` and `glx` map their window systems onto `winsys`.
#![warn(missing_docs, missing_debug_implementations)]

mod compat;
mod current;
mod egl;
#[allow(non_snake_case, unused_mut, unused_unsafe, unused_variables, clippy::all)]
#[allow(clippy::undocumented_unsafe_blocks, reason = "each rests on the one contract that `marshal` states")]
mod generated;
#[cfg(target_os = "linux")]
mod glx;
mod loader;
mod logging;
mod lookup;
mod marshal;
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "some of it is only for GLX"))]
mod winsys;

pub use loader::{CurrentContext, get_proc_address};

/// Runs `body`, and gives nothing if it panics: a panic must never unwind into C.
#[inline(always)]
fn guard<T>(body: impl FnOnce() -> T) -> Option<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(body)).ok()
}
