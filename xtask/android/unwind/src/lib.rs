//! What the NDK links into each library, and Android itself lacks: the `_Unwind_*` functions that catching a panic
//! needs, and `atexit`.
#![no_std]

extern crate unwinding;

use core::ffi::{c_int, c_void};

unsafe extern "C" {
    safe fn abort() -> !;
    fn __cxa_atexit(handler: extern "C" fn(*mut c_void), argument: *mut c_void, library: *mut c_void) -> c_int;
}

/// The handler belongs to no library, since mgl's are never unloaded.
#[unsafe(no_mangle)]
extern "C" fn atexit(handler: extern "C" fn()) -> c_int {
    extern "C" fn call(handler: *mut c_void) {
        // SAFETY: it is the handler that `atexit` was given.
        unsafe { core::mem::transmute::<*mut c_void, extern "C" fn()>(handler)() }
    }
    // SAFETY: `call` takes this argument.
    unsafe { __cxa_atexit(call, handler as *mut c_void, core::ptr::null_mut()) }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    abort()
}
