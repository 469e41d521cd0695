//! EGL 1.5, for desktop OpenGL contexts.
//!
//! Handles are `usize`, which C passes as it does pointers. Each function keeps EGL's contract with its caller, and
//! that contract is the reason behind its `unsafe` blocks.

mod config;
mod context;
mod display;
mod names;
mod surface;
mod sync;
#[cfg(target_os = "linux")]
mod vendor;

use crate::lookup::{Entry, entries};
use crate::winsys::Fault;
use config::*;
use context::*;
use display::*;
use names::*;
use std::cell::Cell;
use std::ffi::{c_char, c_void};
use std::sync::LazyLock;
use surface::*;
use sync::*;

/// The error is what `eglGetError` reports.
type Result<T> = std::result::Result<T, i32>;

thread_local! {
    static ERROR: Cell<i32> = const { Cell::new(SUCCESS) };
}

/// Android's Minecraft launchers ask for OpenGL ES, and expect desktop OpenGL.
static IN_LAUNCHER: LazyLock<bool> =
    LazyLock::new(|| cfg!(target_os = "android") || std::env::var_os("POJAVEXEC_EGL").is_some());

/// Runs an entry point's body and records its error. Failure gives zero, which is EGL's false and its null handles.
fn call<T: Default>(body: impl FnOnce() -> Result<T>) -> T {
    let outcome = crate::guard(body).unwrap_or(Err(BAD_ALLOC));
    ERROR.set(outcome.as_ref().err().copied().unwrap_or(SUCCESS));
    outcome.unwrap_or_default()
}

/// [`call`], for the functions that return only whether they succeeded.
fn succeeds(body: impl FnOnce() -> Result<()>) -> u32 {
    call(|| body().map(|()| 1))
}

fn ensure(condition: bool, error: i32) -> Result<()> {
    if condition { Ok(()) } else { Err(error) }
}

fn error_of(fault: Fault) -> i32 {
    match fault {
        Fault::Unsupported | Fault::Mismatch => BAD_MATCH,
        Fault::Busy => BAD_ACCESS,
        Fault::BadWindow => BAD_NATIVE_WINDOW,
        Fault::Lost => CONTEXT_LOST,
        Fault::Device => BAD_ALLOC,
    }
}

/// Stores a result that the caller must have asked for.
///
/// # Safety
/// `place` is null or writable.
unsafe fn store<T>(place: *mut T, value: T) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { place.as_mut() }.map(|place| *place = value).ok_or(BAD_PARAMETER)
}

#[unsafe(no_mangle)]
extern "C" fn eglGetError() -> i32 {
    ERROR.replace(SUCCESS)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn eglGetProcAddress(name: *const c_char) -> *const c_void {
    // SAFETY: the name is a C string.
    call(|| Ok(unsafe { crate::lookup::find(name) }))
}

pub static ENTRIES: &[Entry] = entries![
    eglBindAPI eglBindTexImage eglChooseConfig eglClientWaitSync eglCopyBuffers eglCreateContext eglCreateImage
    eglCreatePbufferFromClientBuffer eglCreatePbufferSurface eglCreatePixmapSurface eglCreatePlatformPixmapSurface
    eglCreatePlatformPixmapSurfaceEXT eglCreatePlatformWindowSurface eglCreatePlatformWindowSurfaceEXT eglCreateSync
    eglCreateWindowSurface eglDestroyContext eglDestroyImage eglDestroySurface eglDestroySync eglGetConfigAttrib
    eglGetConfigs eglGetCurrentContext eglGetCurrentDisplay eglGetCurrentSurface eglGetDisplay eglGetError
    eglGetPlatformDisplay eglGetPlatformDisplayEXT eglGetProcAddress eglGetSyncAttrib eglInitialize eglMakeCurrent
    eglQueryAPI eglQueryContext eglQueryDeviceAttribEXT eglQueryDeviceStringEXT eglQueryDevicesEXT
    eglQueryDisplayAttribEXT eglQueryString eglQuerySurface eglReleaseTexImage eglReleaseThread eglSurfaceAttrib
    eglSwapBuffers eglSwapInterval eglTerminate eglWaitClient eglWaitGL eglWaitNative eglWaitSync
];
