//! The `_Unwind_*` functions that catching a panic needs. With an NDK they come from its libunwind instead.
#![no_std]

extern crate unwinding;

unsafe extern "C" {
    safe fn abort() -> !;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    abort()
}
