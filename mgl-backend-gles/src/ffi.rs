//! Tables of C functions that are looked up at run time.

use std::ffi::{CStr, c_char};

/// Declares a table, with a method for each function. One that touches no memory of ours is safe to call.
///
/// `load` asks for each function by its name, and by the value after its `=`. One that is absent logs an error and
/// returns zero. `$(@$u:tt)?` never matches; it lets the optional `unsafe` be repeated in the output.
macro_rules! functions {
    ($(#[$doc:meta])* struct $table:ident, $key:ty;
        $($(unsafe $(@$u:tt)?)? fn $name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)? $(= $from:expr)?;)+
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        #[allow(non_snake_case)]
        pub(crate) struct $table {
            $($name: unsafe extern "system" fn($($ty),*) $(-> $result)?,)+
        }

        #[allow(non_snake_case, clippy::too_many_arguments)]
        impl $table {
            /// # Safety
            /// `find` gives null, or the function of that name, which is never unloaded.
            pub(crate) unsafe fn load(find: &dyn Fn(&str, Option<$key>) -> *const std::ffi::c_void) -> Self {
                type Address = *const std::ffi::c_void;
                Self {$($name: {
                    type Function = unsafe extern "system" fn($($ty),*) $(-> $result)?;
                    extern "system" fn absent($(_: $ty),*) $(-> $result)? {
                        log::error!("the host has no {}", stringify!($name));
                        Default::default()
                    }
                    let address = find(stringify!($name), None$(.or(Some($from)))?);
                    // SAFETY: as the caller promises.
                    unsafe { std::mem::transmute::<Address, Option<Function>>(address) }.unwrap_or(absent)
                },)+}
            }

            $(#[inline]
            pub(crate) $(unsafe $(@$u)?)? fn $name(&self, $($argument: $ty),*) $(-> $result)? {
                // SAFETY: the function takes no address of ours, or this method's caller vouches for them.
                unsafe { (self.$name)($($argument),*) }
            })+
        }
    };
}

pub(crate) use functions;

/// A C string's text; empty for null.
///
/// # Safety
/// `string` is null, or ends with a NUL.
pub(crate) unsafe fn text(string: *const c_char) -> String {
    // SAFETY: as the caller promises.
    if string.is_null() { String::new() } else { unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned() }
}

/// A name as C takes it, cut at its first NUL.
pub(crate) fn c_name(name: &str) -> std::ffi::CString {
    std::ffi::CString::new(name.split('\0').next().unwrap_or_default()).unwrap_or_default()
}
