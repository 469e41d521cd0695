//! GLX 1.4, done wholly in the client: the server sees only windows and the images that are presented to them.
//!
//! Each function keeps GLX's contract with its caller, and that contract is the reason behind its `unsafe` blocks.

mod config;
mod context;
mod drawable;
mod font;
mod names;
mod server;
mod vendor;

use crate::lookup::{Entry, entries};
use crate::winsys::Fault;
use crate::winsys::x11::{Connection, Display};
use config::*;
use context::*;
use drawable::*;
use font::*;
use names::*;
use server::*;
use std::ffi::{c_char, c_void};
use std::sync::Arc;
use x11_dl::xlib;

/// An error of the X protocol, or one of GLX's own, which are numbered from the extension's first.
#[derive(Clone, Copy, Debug)]
enum Error {
    X(u8),
    Glx(u8),
}

const BAD_ACCESS: Error = Error::X(xlib::BadAccess);
const BAD_ALLOC: Error = Error::X(xlib::BadAlloc);
const BAD_MATCH: Error = Error::X(xlib::BadMatch);
const BAD_VALUE: Error = Error::X(xlib::BadValue);
const BAD_WINDOW: Error = Error::X(xlib::BadWindow);
const BAD_CONTEXT: Error = Error::Glx(0);
const BAD_DRAWABLE: Error = Error::Glx(2);
const BAD_PIXMAP: Error = Error::Glx(3);
const BAD_FBCONFIG: Error = Error::Glx(9);
const BAD_PBUFFER: Error = Error::Glx(10);
const BAD_GLX_WINDOW: Error = Error::Glx(12);
const BAD_PROFILE: Error = Error::Glx(13);

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Unsupported => BAD_FBCONFIG,
            Fault::Mismatch => BAD_MATCH,
            Fault::Busy => BAD_ACCESS,
            Fault::BadWindow => BAD_DRAWABLE,
            Fault::Lost | Fault::Device => BAD_ALLOC,
        }
    }
}

type Result<T> = std::result::Result<T, Error>;

/// An X display as C passes it: null, or open.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Dpy(*mut Display);

/// Runs an entry point's body. An error goes to the program's X error handler, and the result is then zero.
fn call<T: Default>(display: Dpy, body: impl FnOnce(&Arc<Server>) -> Result<T>) -> T {
    // SAFETY: a `Dpy` is null or open, and a `Server` is dropped when its display closes.
    let Some(connection) = (unsafe { Connection::new(display.0) }) else { return T::default() };
    crate::guard(|| body(&Server::of(connection))).unwrap_or(Err(BAD_ALLOC)).unwrap_or_else(|error| {
        let [opcode, _, first_error] = connection.glx_codes().map(|code| code as u8);
        let code = match error {
            Error::X(code) => code,
            Error::Glx(code) => first_error.wrapping_add(code),
        };
        connection.raise(code, opcode, 0);
        T::default()
    })
}

fn ensure(condition: bool, error: Error) -> Result<()> {
    if condition { Ok(()) } else { Err(error) }
}

/// Stores a result, if the caller wants it.
fn store<T>(place: Option<&mut T>, value: T) {
    if let Some(place) = place {
        *place = value;
    }
}

pub static ENTRIES: &[Entry] = entries![
    glXChooseFBConfig glXChooseVisual glXCopyContext glXCreateContext glXCreateContextAttribsARB glXCreateGLXPixmap
    glXCreateNewContext glXCreatePbuffer glXCreatePixmap glXCreateWindow glXDestroyContext glXDestroyGLXPixmap
    glXDestroyPbuffer glXDestroyPixmap glXDestroyWindow glXGetClientString glXGetConfig glXGetCurrentContext
    glXGetCurrentDisplay glXGetCurrentDrawable glXGetCurrentReadDrawable glXGetFBConfigAttrib glXGetFBConfigs
    glXGetSelectedEvent glXGetSwapIntervalMESA glXGetVisualFromFBConfig glXIsDirect glXMakeContextCurrent
    glXMakeCurrent glXQueryContext glXQueryDrawable glXQueryExtension glXQueryExtensionsString glXQueryServerString
    glXQueryVersion glXSelectEvent glXSwapBuffers glXSwapIntervalEXT glXSwapIntervalMESA glXSwapIntervalSGI
    glXUseXFont glXWaitGL glXWaitX
];
