//! A real window.

use std::ffi::CString;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use mgl_hal::{NativeDisplay, Platform};
use x11_dl::xlib::{Display, Xlib, ZPixmap};

/// An X server of the test's own, with one window.
pub struct Desktop {
    server: Child,
    x: Xlib,
    display: *mut Display,
    pub window: u64,
}

impl Desktop {
    pub fn start() -> Self {
        let arguments = ["-displayfd", "1", "-screen", "0", "64x64x24", "-nolisten", "tcp", "-terminate"];
        let mut server = Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).spawn().expect("install xvfb");
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (x, name) = (Xlib::open().unwrap(), CString::new(format!(":{number}")).unwrap());
        // SAFETY: the name ends with a NUL, and the display is checked.
        unsafe {
            let display = (x.XOpenDisplay)(name.as_ptr());
            assert!(!display.is_null());
            let window = (x.XCreateSimpleWindow)(display, (x.XDefaultRootWindow)(display), 0, 0, 1, 1, 0, 0, 0);
            (x.XMapWindow)(display, window);
            (x.XSync)(display, 0);
            Self { server, x, display, window }
        }
    }

    /// It is valid until the desktop is dropped.
    pub fn native_display(&self) -> NativeDisplay {
        NativeDisplay { platform: Platform::Xlib, screen: 0, connection: self.display.cast() }
    }

    pub fn destroy_window(&self) {
        // SAFETY: the display is live.
        unsafe {
            (self.x.XDestroyWindow)(self.display, self.window);
            (self.x.XSync)(self.display, 0);
        }
    }

    pub fn resize(&self, side: u32) {
        // SAFETY: the display and the window are live.
        unsafe {
            (self.x.XResizeWindow)(self.display, self.window, side, side);
            (self.x.XSync)(self.display, 0);
        }
    }

    /// A pixel as 0xRRGGBB, counted from the top left.
    pub fn pixel(&self, x: u32, y: u32) -> u64 {
        // SAFETY: the display and the window are live, and a failure would have ended the process.
        unsafe {
            let image = (self.x.XGetImage)(self.display, self.window, x as i32, y as i32, 1, 1, 0xFF_FFFF, ZPixmap);
            let pixel = (self.x.XGetPixel)(image, 0, 0);
            (self.x.XDestroyImage)(image);
            pixel
        }
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        // SAFETY: nothing uses the display any more.
        unsafe { (self.x.XCloseDisplay)(self.display) };
        self.server.wait().unwrap();
    }
}
