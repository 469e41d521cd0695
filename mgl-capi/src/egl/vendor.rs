//! mgl as an EGL vendor of glvnd (`libeglabi.h`).
//!
//! glvnd routes EGL's own functions. For an extension's, the first vendor that knows the name must give a stub that
//! finds the right vendor, which may be another.

use super::*;
use std::ffi::CStr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, Ordering};

/// The head of `__EGLapiExports`. Vendors are opaque, so they are `usize`.
#[repr(C)]
struct Exports {
    thread_init: extern "C" fn(),
    current_api: extern "C" fn() -> i32,
    current_objects: [usize; 4],
    fetch_dispatch_entry: extern "C" fn(vendor: usize, index: i32) -> *const c_void,
    set_error: extern "C" fn(i32),
    set_last_vendor: extern "C" fn(vendor: usize) -> u32,
    vendor_of_display: usize,
    vendor_of_device: extern "C" fn(device: usize) -> usize,
}

/// The head of `__EGLapiImports`; the rest is optional.
#[repr(C)]
struct Imports {
    platform_display: unsafe extern "C" fn(i32, *mut c_void, *const isize) -> usize,
    supports_api: extern "C" fn(i32) -> u32,
    vendor_string: extern "C" fn(i32) -> *const u8,
    proc_address: unsafe extern "C" fn(*const c_char) -> *const c_void,
    dispatch_address: unsafe extern "C" fn(*const c_char) -> *const c_void,
    set_dispatch_index: unsafe extern "C" fn(*const c_char, i32),
}

static GLVND: OnceLock<&'static Exports> = OnceLock::new();

/// The API that the program bound, if it calls through glvnd.
pub fn bound_api() -> Option<i32> {
    GLVND.get().map(|glvnd| (glvnd.current_api)())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __egl_Main(version: u32, exports: &'static Exports, _vendor: usize, imports: *mut Imports) -> u32 {
    if version >> 16 != 0 {
        return 0;
    }
    let _ = GLVND.set(exports);
    let ours = Imports {
        platform_display,
        supports_api: supports,
        vendor_string,
        proc_address: crate::lookup::find,
        dispatch_address,
        set_dispatch_index,
    };
    // SAFETY: glvnd's table starts with these fields.
    unsafe { imports.write(ours) };
    1
}

unsafe extern "C" fn platform_display(platform: i32, native: *mut c_void, list: *const isize) -> usize {
    // SAFETY: these are the program's arguments; glvnd passes `EGL_NONE` for `eglGetDisplay`.
    unsafe { if platform == NONE { eglGetDisplay(native) } else { eglGetPlatformDisplay(platform, native, list) } }
}

extern "C" fn supports(api: i32) -> u32 {
    supports_api(api).into()
}

extern "C" fn vendor_string(name: i32) -> *const u8 {
    if name == 0 { PLATFORM_EXTENSIONS.as_ptr() } else { std::ptr::null() }
}

const ROUTED: [&CStr; 2] = [c"eglQueryDeviceStringEXT", c"eglQueryDeviceAttribEXT"];
static INDICES: [AtomicI32; 2] = [const { AtomicI32::new(-1) }; 2];

/// # Safety
/// `name` is a C string.
unsafe fn routed(name: *const c_char) -> Option<usize> {
    // SAFETY: the caller's promise.
    ROUTED.iter().position(|known| *known == unsafe { CStr::from_ptr(name) })
}

unsafe extern "C" fn dispatch_address(name: *const c_char) -> *const c_void {
    let stubs = [route_device_string as *const c_void, route_device_attribute as *const c_void];
    // SAFETY: glvnd passes a C string.
    unsafe { routed(name) }.map_or(std::ptr::null(), |which| stubs[which])
}

unsafe extern "C" fn set_dispatch_index(name: *const c_char, index: i32) {
    // SAFETY: glvnd passes a C string.
    if let Some(which) = unsafe { routed(name) } {
        INDICES[which].store(index, Ordering::Relaxed);
    }
}

/// The function `ROUTED[which]` of the device's vendor.
fn function_for(device: usize, which: usize) -> Option<*const c_void> {
    let glvnd = GLVND.get()?;
    (glvnd.thread_init)();
    let vendor = Some((glvnd.vendor_of_device)(device)).filter(|vendor| *vendor != 0);
    let function = vendor.and_then(|vendor| {
        (glvnd.set_last_vendor)(vendor);
        Some((glvnd.fetch_dispatch_entry)(vendor, INDICES[which].load(Ordering::Relaxed))).filter(|it| !it.is_null())
    });
    if function.is_none() {
        (glvnd.set_error)(BAD_DEVICE_EXT);
    }
    function
}

extern "C" fn route_device_string(device: usize, name: i32) -> *const c_char {
    type Function = extern "C" fn(usize, i32) -> *const c_char;
    // SAFETY: this is the type of `eglQueryDeviceStringEXT`.
    let function = function_for(device, 0).map(|it| unsafe { std::mem::transmute::<*const c_void, Function>(it) });
    function.map_or(std::ptr::null(), |function| function(device, name))
}

unsafe extern "C" fn route_device_attribute(device: usize, name: i32, value: *mut isize) -> u32 {
    type Function = unsafe extern "C" fn(usize, i32, *mut isize) -> u32;
    // SAFETY: this is the type of `eglQueryDeviceAttribEXT`, and these are the program's arguments.
    function_for(device, 1)
        .map_or(0, |it| unsafe { std::mem::transmute::<*const c_void, Function>(it)(device, name, value) })
}
