//! What happens to a window over its life, on XCB; the examples use Xlib and Wayland.

use std::num::NonZeroU32;
use std::ptr::NonNull;
use std::sync::Arc;

use mgl_core::prelude::*;
use winit::raw_window_handle::*;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConfigureWindowAux, ConnectionExt, WindowClass};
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
fn frames_fill_a_window_that_grows_and_shrinks() {
    check(|gl, window| {
        for (size, color) in [(80, GREEN), (16, RED)] {
            let change = ConfigureWindowAux::new().width(size).height(size);
            window.x11.configure_window(window.id, &change).unwrap().check().unwrap();
            gl.resize(size, size).unwrap();
            window.show(gl, color, size);
        }
    });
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

#[test]
fn a_context_outlives_a_lost_window_and_keeps_its_objects() {
    check(|gl, window| {
        let buffer = gl.create_buffer();
        gl.buffer_storage(buffer, b"kept", StorageFlags::empty()).unwrap();
        window.x11.destroy_window(window.id).unwrap().check().unwrap();
        let failed = gl.swap_buffers().is_err();
        assert_eq!(gl.surface().unwrap().is_lost(), failed, "{gl:?}");
        // Mesa's software EGL goes on swapping into a window that is gone, and reports success.
        assert!(failed || gl.display().report().adapters[0].backend == "gles");

        let next = Window::open(&window.x11, 48);
        gl.set_window(next.clone(), 48, 48).unwrap();
        next.show(gl, GREEN, 48);
        let mut contents = [0; 4];
        gl.get_buffer_sub_data(buffer, 0, &mut contents).unwrap();
        assert_eq!(&contents, b"kept");
    });
}

#[test]
fn a_window_can_be_taken_again_as_after_a_suspend() {
    check(|gl, window| {
        gl.set_surfaces(None, None).unwrap();
        gl.set_window(window.clone(), 32, 32).unwrap();
        window.show(gl, GREEN, 32);
    });
}
