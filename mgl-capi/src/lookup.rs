//! Entry points by name, for `eglGetProcAddress`, `glXGetProcAddress` and glvnd.
//!
//! The answer is the exported symbol itself, as SDL requires, and needs no display or context. An unknown name gives
//! null, since launchers probe for other renderers' functions.

use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_void};
use std::sync::LazyLock;

/// A function's name and address.
pub struct Entry(pub &'static str, pub *const c_void);

// SAFETY: the pointer is to code.
unsafe impl Sync for Entry {}

macro_rules! entries {
    ($($name:ident)*) => {
        &[$($crate::lookup::Entry(stringify!($name), $name as *const std::ffi::c_void)),*]
    };
}
pub(crate) use entries;

static BY_NAME: LazyLock<HashMap<&[u8], &Entry>> = LazyLock::new(|| {
    static OWN: &[Entry] = entries![glXGetProcAddress glXGetProcAddressARB];
    let tables = [
        OWN,
        crate::generated::ENTRIES,
        crate::egl::ENTRIES,
        #[cfg(target_os = "linux")]
        crate::glx::ENTRIES,
    ];
    tables.into_iter().flatten().map(|entry| (entry.0.as_bytes(), entry)).collect()
});

/// # Safety
/// `name` is null or a C string.
pub unsafe extern "C" fn find(name: *const c_char) -> *const c_void {
    // SAFETY: the caller's promise.
    let name = if name.is_null() { c"" } else { unsafe { CStr::from_ptr(name) } };
    address_of(name.to_bytes())
}

pub fn address_of(name: &[u8]) -> *const c_void {
    BY_NAME.get(name).map_or(std::ptr::null(), |entry| entry.1)
}

/// Exported on Android too, where LWJGL looks for it first.
#[unsafe(no_mangle)]
unsafe extern "C" fn glXGetProcAddress(name: *const c_char) -> *const c_void {
    // SAFETY: GLX's contract.
    unsafe { find(name) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn glXGetProcAddressARB(name: *const c_char) -> *const c_void {
    // SAFETY: GLX's contract.
    unsafe { find(name) }
}
