//! A window's EGL surface.
//!
//! It stays current from one frame to the next, because making a surface current flushes the context and costs a
//! phone's driver much more than that. The window system is asked and told only what may have changed.

use std::ptr::null;
use std::sync::{Arc, OnceLock};

use mgl_hal::{Error, Platform, Result};
use parking_lot::Mutex;

use super::context::let_go_of;
use super::library::{open, symbol};
use super::{Display, HEIGHT, Handle, WIDTH};

pub(crate) struct Window {
    display: Arc<Display>,
    pub(super) surface: Handle,
    wayland: Option<WaylandWindow>,
    /// Its size, if that was asked for since the last frame.
    measured: Mutex<Option<[u32; 2]>>,
    interval: Mutex<Option<u32>>,
}

impl Window {
    /// # Safety
    /// `native` is a window of the display's platform, and outlives this.
    pub(crate) unsafe fn new(display: &Arc<Display>, native: u64) -> Result<Self> {
        let wayland = match display.platform {
            Platform::Headless => return Err(Error::refused("a device without a display has no windows")),
            // SAFETY: as the caller promises.
            Platform::Wayland => Some(unsafe { WaylandWindow::new(native as usize) }?),
            _ => None,
        };
        let native = wayland.as_ref().map_or(native as usize, |window| window.handle);
        // SAFETY: as the caller promises; the list may be null.
        let surface = unsafe { display.egl.CreateWindowSurface(display.handle, display.config, native, null()) };
        let surface = display.egl.check("eglCreateWindowSurface", surface)?;
        Ok(Self { surface, display: display.clone(), wayland, measured: Mutex::default(), interval: Mutex::default() })
    }

    /// The window's size, or zeros where the frame decides it.
    pub(crate) fn size(&self) -> Result<[u32; 2]> {
        self.measure().inspect(|&size| *self.measured.lock() = Some(size))
    }

    fn measure(&self) -> Result<[u32; 2]> {
        let (egl, mut size) = (self.display.egl, [0; 2]);
        if self.wayland.is_none() {
            for (side, name) in size.iter_mut().zip([WIDTH, HEIGHT]) {
                egl.check("eglQuerySurface", egl.QuerySurface(self.display.handle, self.surface, name, side))?;
            }
        }
        Ok(size.map(|side| side.max(0) as u32))
    }

    /// The size at which a frame of this size will be shown.
    pub(crate) fn fit(&self, frame: [u32; 2]) -> Result<[u32; 2]> {
        let Some(window) = &self.wayland else {
            // A frame of another size means that the program has seen the window change since it was measured.
            return if self.measured.lock().take() == Some(frame) { Ok(frame) } else { self.measure() };
        };
        // SAFETY: the window is live.
        unsafe { (window.functions.resize)(window.handle, frame[0] as i32, frame[1] as i32, 0, 0) };
        Ok(frame)
    }

    /// Shows what was drawn. The surface is current.
    pub(crate) fn swap(&self, interval: u32) -> Result<()> {
        let egl = self.display.egl;
        if self.interval.lock().replace(interval) != Some(interval) {
            egl.SwapInterval(self.display.handle, interval.try_into().unwrap_or(i32::MAX));
        }
        let swapped = egl.check("eglSwapBuffers", egl.SwapBuffers(self.display.handle, self.surface));
        swapped.map(drop).inspect_err(|_| let_go_of(self.surface))
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        let_go_of(self.surface);
        self.display.egl.DestroySurface(self.display.handle, self.surface);
    }
}

#[derive(Clone, Copy)]
struct WaylandEgl {
    create: unsafe extern "C" fn(usize, i32, i32) -> usize,
    resize: unsafe extern "C" fn(usize, i32, i32, i32, i32),
    destroy: unsafe extern "C" fn(usize),
}

/// A `wl_egl_window`.
struct WaylandWindow {
    functions: WaylandEgl,
    handle: usize,
}

impl WaylandWindow {
    /// # Safety
    /// `surface` is a `wl_surface` that outlives this.
    unsafe fn new(surface: usize) -> Result<Self> {
        static FUNCTIONS: OnceLock<Result<WaylandEgl>> = OnceLock::new();
        let load = || {
            let library = &open("libwayland-egl.so.1".as_ref())?;
            // SAFETY: `wayland-egl-core.h` declares them so.
            unsafe {
                Ok(WaylandEgl {
                    create: symbol(library, "wl_egl_window_create")?,
                    resize: symbol(library, "wl_egl_window_resize")?,
                    destroy: symbol(library, "wl_egl_window_destroy")?,
                })
            }
        };
        let functions = FUNCTIONS.get_or_init(load).clone()?;
        // SAFETY: as the caller promises.
        match unsafe { (functions.create)(surface, 1, 1) } {
            0 => Err(Error::refused("wl_egl_window_create failed")),
            handle => Ok(Self { functions, handle }),
        }
    }
}

impl Drop for WaylandWindow {
    fn drop(&mut self) {
        // SAFETY: the window is live, and its EGL surface is gone.
        unsafe { (self.functions.destroy)(self.handle) };
    }
}
