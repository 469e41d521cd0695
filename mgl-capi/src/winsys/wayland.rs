//! The two Wayland structures that EGL is handed. mgl reads them, and so needs no Wayland library here.

use std::ffi::{CStr, c_int, c_void};

/// `struct wl_egl_window`, of `wayland-egl-backend.h`, version 3.
#[repr(C)]
pub struct Window {
    version: isize,
    pub size: [c_int; 2],
    offset: [c_int; 2],
    attached_size: [c_int; 2],
    driver_private: *mut c_void,
    resize_callback: *mut c_void,
    destroy_callback: *mut c_void,
    pub surface: *mut c_void,
}

/// Whether a native display is a `wl_display`, which starts with the address of its interface.
///
/// # Safety
/// `native` points to at least a pointer.
pub unsafe fn is_display(native: *mut c_void) -> bool {
    // SAFETY: `dladdr` takes any address, and fills `info` with a null or terminated name.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(*native.cast::<*const c_void>(), &mut info) != 0
            && !info.dli_sname.is_null()
            && CStr::from_ptr(info.dli_sname) == c"wl_display_interface"
    }
}
