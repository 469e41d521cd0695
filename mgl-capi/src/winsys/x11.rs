//! The little that mgl asks of Xlib, which is loaded only when a program uses X11.

use parking_lot::Mutex;
use std::ffi::{c_int, c_ulong};
use std::ptr::null;
use std::sync::LazyLock;
use x11_dl::xlib::{self, Xlib};

pub use xlib::Display;

static XLIB: LazyLock<Option<Xlib>> = LazyLock::new(|| Xlib::open().inspect_err(|error| log::info!("{error}")).ok());
/// Held while the process's one error handler is swapped.
static HANDLER: Mutex<()> = Mutex::new(());

/// An open connection to an X server.
#[derive(Clone, Copy)]
pub struct Connection {
    pub xlib: &'static Xlib,
    pub display: *mut Display,
}

// SAFETY: a program that uses a connection from several threads has made Xlib lock it.
unsafe impl Send for Connection {}
// SAFETY: as for `Send`.
unsafe impl Sync for Connection {}

impl Connection {
    /// # Safety
    /// `display` is null, or stays open while the result is used.
    pub unsafe fn new(display: *mut Display) -> Option<Self> {
        Some(Self { xlib: XLIB.as_ref()?, display }).filter(|_| !display.is_null())
    }

    /// A connection of mgl's own to `$DISPLAY`, which stays open.
    pub fn shared() -> Option<Self> {
        static SHARED: LazyLock<Option<Connection>> = LazyLock::new(|| {
            std::env::var_os("DISPLAY")?;
            // SAFETY: a null name means `$DISPLAY`, and the connection is never closed.
            unsafe { Connection::new((XLIB.as_ref()?.XOpenDisplay)(null())) }
        });
        *SHARED
    }

    pub fn default_screen(self) -> i32 {
        // SAFETY: the connection is open.
        unsafe { (self.xlib.XDefaultScreen)(self.display) }
    }

    pub fn has_screen(self, screen: i32) -> bool {
        // SAFETY: the connection is open.
        (0..unsafe { (self.xlib.XScreenCount)(self.display) }).contains(&screen)
    }

    /// The screen's opaque visuals with eight bits a channel, the default one first.
    pub fn visuals(self, screen: i32) -> Vec<c_ulong> {
        if !self.has_screen(screen) {
            return Vec::new();
        }
        let mut count = 0;
        // SAFETY: the screen exists, zero is valid for every field of the template, and the list has `count` items.
        unsafe {
            let default = (self.xlib.XVisualIDFromVisual)((self.xlib.XDefaultVisual)(self.display, screen));
            let mut template = xlib::XVisualInfo { screen, depth: 24, class: xlib::TrueColor, ..std::mem::zeroed() };
            let mask = xlib::VisualScreenMask | xlib::VisualDepthMask | xlib::VisualClassMask;
            let list = (self.xlib.XGetVisualInfo)(self.display, mask, &mut template, &mut count);
            let mut visuals: Vec<_> = (0..count as usize).map(|index| (*list.add(index)).visualid).collect();
            (self.xlib.XFree)(list.cast());
            visuals.sort_by_key(|visual| *visual != default);
            visuals
        }
    }

    /// A description of the visual, which the program frees with `XFree`.
    pub fn visual_info(self, visualid: c_ulong) -> *mut xlib::XVisualInfo {
        // SAFETY: the connection is open, and zero is valid for every field of the template.
        unsafe {
            let mut template = xlib::XVisualInfo { visualid, ..std::mem::zeroed() };
            (self.xlib.XGetVisualInfo)(self.display, xlib::VisualIDMask, &mut template, &mut 0)
        }
    }

    /// The window's attributes, or nothing if there is no such window.
    pub fn window(self, window: c_ulong) -> Option<xlib::XWindowAttributes> {
        extern "C" fn ignore(_: *mut Display, _: *mut xlib::XErrorEvent) -> c_int {
            0
        }
        self.sync();
        let _swapped = HANDLER.lock();
        // SAFETY: the connection is open, and zero is valid for every field of the attributes.
        unsafe {
            let mut attributes = std::mem::zeroed();
            let handler = (self.xlib.XSetErrorHandler)(Some(ignore));
            let found = (self.xlib.XGetWindowAttributes)(self.display, window, &mut attributes);
            (self.xlib.XSetErrorHandler)(handler);
            (found != 0).then_some(attributes)
        }
    }

    /// Waits until the server has done all that was asked of it.
    pub fn sync(self) {
        // SAFETY: the connection is open.
        unsafe { (self.xlib.XSync)(self.display, 0) };
    }

    /// The major opcode, first event and first error of the server's GLX extension; zeros if it has none.
    pub fn glx_codes(self) -> [c_int; 3] {
        let [mut opcode, mut event, mut error] = [0; 3];
        // SAFETY: the connection is open.
        unsafe { (self.xlib.XQueryExtension)(self.display, c"GLX".as_ptr(), &mut opcode, &mut event, &mut error) };
        [opcode, event, error]
    }

    /// Gives the program's error handler an error, as if the server had sent it.
    pub fn raise(self, error_code: u8, request_code: u8, minor_code: u8) {
        let handler = {
            let _swapped = HANDLER.lock();
            // SAFETY: the handler is put back at once.
            unsafe {
                let handler = (self.xlib.XSetErrorHandler)(None);
                (self.xlib.XSetErrorHandler)(handler);
                handler
            }
        };
        let display = self.display;
        // SAFETY: the connection is open, and the handler gets what Xlib would give it.
        unsafe {
            let serial = (self.xlib.XLastKnownRequestProcessed)(display);
            let mut event =
                xlib::XErrorEvent { type_: 0, display, resourceid: 0, serial, error_code, request_code, minor_code };
            handler.map(|handler| handler(display, &mut event));
        }
    }

    /// Has `XCloseDisplay` call `hook` while the connection still works.
    pub fn on_close(self, hook: unsafe extern "C" fn(*mut Display, *mut xlib::XExtCodes) -> c_int) {
        // SAFETY: the connection is open, and the codes are read only if Xlib made them.
        unsafe {
            let codes = (self.xlib.XAddExtension)(self.display);
            if !codes.is_null() {
                (self.xlib.XESetCloseDisplay)(self.display, (*codes).extension, Some(hook));
            }
        }
    }
}
