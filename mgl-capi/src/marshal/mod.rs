//! What the generated entry points are written in: two macros, and conversions between C's arguments and Rust's.
//!
//! The `unsafe` functions here share one contract, which is GL's with its caller: a pointer leads to as many elements
//! as the command says, for the length of the call. Null and misaligned pointers are refused, not followed.
#![allow(clippy::missing_safety_doc)]

mod arguments;
mod debug;
mod images;
mod lists;
mod objects;
mod programs;
mod results;
mod vertices;

pub(crate) use crate::compat;
#[allow(unused_imports)]
pub use crate::compat::{State, *};
pub(crate) use crate::current::{Command, Gate, detour, enter, recording, shortcut};
pub(crate) use crate::lookup::{Entry, entries};
pub use arguments::*;
pub use debug::*;
pub use images::*;
pub use lists::*;
pub use mgl_core::prelude::*;
pub use mgl_core::{Error, Result, State as _};
pub use objects::*;
pub use programs::*;
pub use results::*;
pub use std::ffi::c_void;
pub use vertices::*;

/// Makes an [`Error`] with a code and a sentence.
macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        mgl_core::Error::new(mgl_core::ErrorCode::$code, format_args!($($message)+))
    };
}
pub(crate) use error;

/// Exports a GL command: its signature, its result after an error, its [`Gate`], its body, and perhaps a [`shortcut`].
macro_rules! command {
    ($name:ident($($argument:ident: $type:ty),*) -> $result:ty, $failure:expr, [$($gate:tt)+], |$gl:ident, $compat:ident| $body:expr $(, $shortcut:expr)?) => {
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name($($argument: $type),*) -> $result {
            type Arguments = ($($type,)*);
            #[cfg_attr(not(debug_assertions), inline(always))]
            unsafe fn body($gl: &mut Context, $compat: Option<&mut State>, ($($argument,)*): Arguments) -> Result<$result> {
                unsafe { $body }
            }
            const COMMAND: Command<Arguments, $result> =
                Command { name: stringify!($name), gate: gate!(body, ($($argument)*), $($gate)+), body, failure: $failure };
            command!(@run ($($argument: $type),*) COMMAND $gl $($shortcut)?)
        }
    };
    (@run ($($argument:ident: $type:ty),*) $command:ident $gl:ident) => {
        unsafe { enter(&$command, ($($argument,)*), move || detour(&$command, ($($argument,)*))) }
    };
    (@run ($($argument:ident: $type:ty),*) $command:ident $gl:ident $shortcut:expr) => {{
        #[inline(never)]
        unsafe extern "C" fn the_long_way($($argument: $type),*) {
            command!(@run ($($argument: $type),*) $command $gl)
        }
        unsafe { if !shortcut(|$gl| $shortcut) { the_long_way($($argument),*) } }
    }};
}
pub(crate) use command;

macro_rules! gate {
    ($body:ident, $arguments:tt, direct) => { Gate::Direct };
    ($body:ident, $arguments:tt, gated) => { Gate::Gated };
    ($body:ident, $arguments:tt, listed) => {
        Gate::Listed(|gl, arguments| unsafe { recording(gl, arguments, $body, keep_as_they_are) })
    };
    ($body:ident, ($($argument:ident)*), listed |$list:ident| $keep:block) => {
        Gate::Listed(|gl, arguments| unsafe {
            recording(gl, arguments, $body, |$list, ($(mut $argument,)*)| {
                $keep
                Ok(($($argument,)*))
            })
        })
    };
}
pub(crate) use gate;

/// Exports another name for a command. Extensions differ from the core in the signs of some integers.
macro_rules! alias {
    ($name:ident($($argument:ident: $type:ty),*) -> $result:ty = $original:ident) => {
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name($($argument: $type),*) -> $result {
            unsafe { $original($($argument as _),*) }
        }
    };
}
pub(crate) use alias;

/// The error of a fixed-function command in a core context.
#[cold]
pub fn not_in_this_profile() -> Error {
    error!(InvalidOperation, "this context has no fixed-function commands")
}
