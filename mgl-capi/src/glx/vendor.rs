//! mgl as a GLX vendor of glvnd (`libglxabi.h`).

use super::*;

/// The head of `__GLXapiImports`; the rest is optional.
#[repr(C)]
struct Imports {
    supports_screen: extern "C" fn(Dpy, i32) -> i32,
    proc_address: unsafe extern "C" fn(*const c_char) -> *const c_void,
    dispatch_address: unsafe extern "C" fn(*const c_char) -> *const c_void,
    set_dispatch_index: extern "C" fn(*const c_char, i32),
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __glx_Main(version: u32, _exports: *const c_void, _vendor: usize, imports: *mut Imports) -> i32 {
    // Declining a screen would make glvnd fall back to Mesa without a word.
    extern "C" fn supports_screen(_: Dpy, _: i32) -> i32 {
        1
    }
    extern "C" fn set_dispatch_index(_: *const c_char, _: i32) {}

    if version >> 16 != 1 {
        return 0;
    }
    let ours = Imports { supports_screen, proc_address: crate::lookup::find, dispatch_address, set_dispatch_index };
    // SAFETY: glvnd's table starts with these fields.
    unsafe { imports.write(ours) };
    1
}

/// mgl is chosen for every screen or for none, so an extension's function needs no stub to route it.
unsafe extern "C" fn dispatch_address(name: *const c_char) -> *const c_void {
    // SAFETY: glvnd passes a C string.
    unsafe {
        let is_glx = std::ffi::CStr::from_ptr(name).to_bytes().starts_with(b"glX");
        if is_glx { crate::lookup::find(name) } else { std::ptr::null() }
    }
}
