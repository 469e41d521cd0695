//! The host's EGL: finding it, and its displays, contexts, fences and windows.

mod context;
mod display;
mod library;
mod tenure;
mod vendor;
mod window;

use std::ffi::{c_char, c_void};

pub(crate) use context::{Context, current_group};
pub(crate) use display::{Display, Fence};
pub(crate) use library::{Library, libraries};
use mgl_hal::{Error, ErrorKind};
pub(crate) use tenure::Tenure;
pub(crate) use window::Window;

/// An `EGLDisplay`, `EGLContext` or the like: a name that EGL checks, and that we never follow. 0 is none.
type Handle = usize;

const NONE: i32 = 0x3038;
const HEIGHT: i32 = 0x3056;
const WIDTH: i32 = 0x3057;
const OPENGL_ES_API: u32 = 0x30A0;

crate::ffi::functions! {
    /// EGL's functions. Attribute lists end with `NONE`.
    struct Egl, ();
    fn BindAPI(api: u32) -> u32;
    unsafe fn ChooseConfig(display: Handle, attributes: *const i32, configs: *mut Handle, room: i32, count: &mut i32) -> u32;
    fn ClientWaitSyncKHR(display: Handle, sync: Handle, flags: i32, timeout: u64) -> i32;
    unsafe fn CreateContext(display: Handle, config: Handle, share: Handle, attributes: *const i32) -> Handle;
    unsafe fn CreatePbufferSurface(display: Handle, config: Handle, attributes: *const i32) -> Handle;
    unsafe fn CreateSyncKHR(display: Handle, kind: u32, attributes: *const i32) -> Handle;
    unsafe fn CreateWindowSurface(display: Handle, config: Handle, window: usize, attributes: *const i32) -> Handle;
    fn DestroyContext(display: Handle, context: Handle) -> u32;
    fn DestroySurface(display: Handle, surface: Handle) -> u32;
    fn DestroySyncKHR(display: Handle, sync: Handle) -> u32;
    fn GetConfigAttrib(display: Handle, config: Handle, attribute: i32, value: &mut i32) -> u32;
    unsafe fn GetDisplay(native: *mut c_void) -> Handle;
    fn GetError() -> i32;
    unsafe fn GetPlatformDisplay(platform: u32, native: *mut c_void, attributes: *const isize) -> Handle;
    fn Initialize(display: Handle, major: &mut i32, minor: &mut i32) -> u32;
    fn MakeCurrent(display: Handle, draw: Handle, read: Handle, context: Handle) -> u32;
    unsafe fn QueryDevicesEXT(room: i32, devices: *mut *mut c_void, count: &mut i32) -> u32;
    fn QueryString(display: Handle, name: i32) -> *const c_char;
    fn QuerySurface(display: Handle, surface: Handle, attribute: i32, value: &mut i32) -> u32;
    fn SwapBuffers(display: Handle, surface: Handle) -> u32;
    fn SwapInterval(display: Handle, interval: i32) -> u32;
    fn Terminate(display: Handle) -> u32;
    fn WaitSyncKHR(display: Handle, sync: Handle, flags: i32) -> i32;
}

impl Egl {
    /// The failure of the thread's last call, which was to `function`.
    #[cold]
    fn failure(&self, function: &str) -> Error {
        let code = self.GetError();
        let (kind, name) = match code {
            0x3001 => (ErrorKind::Refused, "EGL_NOT_INITIALIZED"),
            0x3002 => (ErrorKind::Refused, "EGL_BAD_ACCESS"),
            0x3003 => (ErrorKind::OutOfMemory, "EGL_BAD_ALLOC"),
            0x3007 => (ErrorKind::SurfaceLost, "EGL_BAD_CURRENT_SURFACE"),
            0x3009 => (ErrorKind::Refused, "EGL_BAD_MATCH"),
            0x300B => (ErrorKind::SurfaceLost, "EGL_BAD_NATIVE_WINDOW"),
            0x300D => (ErrorKind::SurfaceLost, "EGL_BAD_SURFACE"),
            0x300E => (ErrorKind::DeviceLost, "EGL_CONTEXT_LOST"),
            _ => return Error::refused(format!("{function} failed with error {code:#x}")),
        };
        Error::new(kind, format!("{function} failed with {name}"))
    }

    /// What `function` returned, unless that is zero.
    fn check<T: Default + PartialEq>(&self, function: &str, result: T) -> mgl_hal::Result<T> {
        if result == T::default() { Err(self.failure(function)) } else { Ok(result) }
    }
}
