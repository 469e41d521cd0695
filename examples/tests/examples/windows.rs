//! What happens to a window over its life, on XCB; the examples use Xlib and Wayland.

use std::num::NonZeroU32;
use std::ptr::NonNull;
use std::sync::Arc;

use mgl_core::prelude::*;
use winit::raw_window_handle::*;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, WindowClass};
use x11rb::xcb_ffi::XCBConnection;
use xtask::xvfb::Xvfb;

use crate::picture::Picture;
use crate::{BACKENDS, builder, comes_true};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];

#[derive(Clone)]
struct Window {
    x11: Arc<XCBConnection>,
    id: u32,
}

impl Window {
    /// A square at the top left of the screen.
    fn open(x11: &Arc<XCBConnection>, size: u16) -> Self {
        let (id, root) = (x11.generate_id().unwrap(), x11.setup().roots[0].root);
        x11.create_window(0, id, root, 0, 0, size, size, 0, WindowClass::INPUT_OUTPUT, 0, &Default::default()).unwrap();
        x11.map_window(id).unwrap().check().unwrap();
        Self { x11: x11.clone(), id }
    }

    /// Fills the window, and waits until the screen has the colour in the last pixel of a square of this size.
    fn show(&self, gl: &mut Context, color: [u8; 3], size: u32) {
        let [red, green, blue] = color.map(|channel| f32::from(channel) / 255.0);
        gl.clear_color([red, green, blue, 1.0]);
        gl.clear(BufferMask::COLOR).and(gl.swap_buffers()).unwrap();
        assert_eq!(gl.surface().unwrap().size(), [size; 2], "{gl:?}");
        assert!(comes_true(|| Picture::of_screen(&*self.x11).at(size - 1, size - 1) == color), "{gl:?}");
    }
}

impl HasDisplayHandle for Window {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        let handle = XcbDisplayHandle::new(NonNull::new(self.x11.get_raw_xcb_connection()), 0);
        // SAFETY: the window keeps its connection open.
        Ok(unsafe { DisplayHandle::borrow_raw(handle.into()) })
    }
}

impl HasWindowHandle for Window {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        // SAFETY: an id holds no pointer.
        Ok(unsafe { WindowHandle::borrow_raw(XcbWindowHandle::new(NonZeroU32::new(self.id).unwrap()).into()) })
    }
}

/// Runs a test on each backend, with a context whose window of 32 by 32 pixels shows red.
fn check(test: impl Fn(&mut Context, &Window)) {
    let xvfb = Xvfb::start().unwrap();
    for backend in BACKENDS {
        let (x11, _) = XCBConnection::connect(Some(&std::ffi::CString::new(xvfb.display()).unwrap())).unwrap();
        let window = Window::open(&Arc::new(x11), 32);
        let mut gl = builder(backend).window(window.clone(), 32, 32).unwrap();
        window.show(&mut gl, RED, 32);
        test(&mut gl, &window);
    }
}

#[test]
fn frames_are_shown_with_vsync_off_and_on_again() {
    check(|gl, window| {
        assert_eq!(gl.surface().unwrap().swap_interval(), 1);
        for (interval, color) in [(0, GREEN), (1, RED)] {
            gl.surface().unwrap().set_swap_interval(interval);
            window.show(gl, color, 32);
        }
    });
}
