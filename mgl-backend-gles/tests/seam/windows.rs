use std::ffi::CString;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use mgl_hal::*;
use x11_dl::xlib::{Display, Xlib, ZPixmap};

use crate::rig::*;

/// An X server of the test's own, with one window.
struct Desktop {
    server: Child,
    x: Xlib,
    display: *mut Display,
    window: u64,
}

impl Desktop {
    fn start() -> Self {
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

    fn resize(&self, side: u32) {
        // SAFETY: the display and the window are live.
        unsafe {
            (self.x.XResizeWindow)(self.display, self.window, side, side);
            (self.x.XSync)(self.display, 0);
        }
    }

    /// A pixel as 0xRRGGBB, counted from the top left.
    fn pixel(&self, x: u32, y: u32) -> u64 {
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

#[test]
fn a_frame_is_shown_as_its_bytes_with_row_zero_at_the_bottom_and_follows_the_window() {
    let desktop = Desktop::start();
    let test = |rig: &mut Rig| {
        rig.shade_constants(GREEN);
        for format in [Format::Rgba8Unorm, Format::Rgba8Srgb] {
            // SAFETY: the window outlives the surface.
            let surface = unsafe { rig.device.create_surface(&SurfaceDesc { window: desktop.window }) }.unwrap();
            let (texture, mut texels) = (rig.device.create_texture(&square(format)).unwrap(), [[0x80, 0, 0, 0]; 16]);
            texels[..8].fill([0, 0, 0x40, 0]);
            rig.queue.write_texture(&whole(texture, Aspects::COLOR), &tight(4), texels.as_flattened()).unwrap();
            for side in [SIDE, 4 * SIDE] {
                desktop.resize(side);
                assert_eq!(rig.device.surface_size(surface).unwrap(), [side; 2]);
                rig.draw(Changed::all());
                rig.queue.present(surface, &Present { texture, interval: 0 }).unwrap();
                assert_eq!([desktop.pixel(side - 1, 0), desktop.pixel(0, side - 1)], [0x80_0000, 0x40], "{format:?}");
                rig.clear(RED);
                rig.draw(Changed::empty());
                assert_eq!(rig.color(), GREEN);
            }
            rig.device.destroy_surface(surface);
        }
    };
    // SAFETY: the connection is closed only afterwards.
    unsafe {
        each_host_on(&NativeDisplay { platform: Platform::Xlib, screen: 0, connection: desktop.display.cast() }, test)
    };
}
