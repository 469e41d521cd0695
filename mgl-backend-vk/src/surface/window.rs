//! A window of any platform as a Vulkan surface.

use std::ffi::c_void;
use std::sync::Arc;

use ash::{khr, vk};
use mgl_hal::{Error, ErrorKind, NativeDisplay, Platform, Result};

use crate::error::During;
use crate::exit;
use crate::gpu::Gpu;

pub struct Window {
    pub raw: vk::SurfaceKHR,
    api: khr::surface::Instance,
    gpu: Arc<Gpu>,
}

impl Window {
    /// # Safety
    /// The display's connection and the window outlive it.
    pub unsafe fn new(gpu: &Arc<Gpu>, display: &NativeDisplay, window: u64) -> Result<Self> {
        let (entry, instance) = (&gpu.instance.entry, &gpu.instance.raw);
        let address = std::ptr::with_exposed_provenance_mut(window as usize);
        if !matches!(display.platform, Platform::Xlib | Platform::Xcb | Platform::Wayland | Platform::Android) {
            return Err(Error::refused(format!("Vulkan has no windows on {:?}", display.platform)));
        }
        // SAFETY: the platform's extension is enabled, and the caller vouches for the handles.
        let raw = unsafe {
            match display.platform {
                Platform::Xlib if !gpu.instance.through_xcb => {
                    let info = vk::XlibSurfaceCreateInfoKHR::default().dpy(display.connection).window(window as _);
                    khr::xlib_surface::Instance::new(entry, instance).create_xlib_surface(&info, None)
                }
                Platform::Xlib | Platform::Xcb => {
                    let connection = if display.platform == Platform::Xlib {
                        xcb_connection(display.connection)?
                    } else {
                        display.connection
                    };
                    let info = vk::XcbSurfaceCreateInfoKHR::default().connection(connection).window(window as _);
                    khr::xcb_surface::Instance::new(entry, instance).create_xcb_surface(&info, None)
                }
                Platform::Wayland => {
                    let info = vk::WaylandSurfaceCreateInfoKHR::default().display(display.connection).surface(address);
                    khr::wayland_surface::Instance::new(entry, instance).create_wayland_surface(&info, None)
                }
                _ => {
                    let info = vk::AndroidSurfaceCreateInfoKHR::default().window(address);
                    khr::android_surface::Instance::new(entry, instance).create_android_surface(&info, None)
                }
            }
        };
        let window = Self {
            raw: raw.during("making a surface")?,
            api: khr::surface::Instance::new(entry, instance),
            gpu: gpu.clone(),
        };
        // SAFETY: the surface is live.
        let supported = unsafe {
            window.api.get_physical_device_surface_support(gpu.physical.raw, gpu.physical.family, window.raw)
        };
        match supported.during("asking about a window")? {
            true => Ok(window),
            false => Err(Error::new(ErrorKind::SurfaceLost, "this Vulkan device cannot present to the window")),
        }
    }

    pub fn capabilities(&self) -> Result<vk::SurfaceCapabilitiesKHR> {
        // SAFETY: the surface is live.
        unsafe { self.api.get_physical_device_surface_capabilities(self.gpu.physical.raw, self.raw) }
            .during("asking a window's size")
    }

    pub fn formats(&self) -> Result<Vec<vk::SurfaceFormatKHR>> {
        // SAFETY: the surface is live.
        unsafe { self.api.get_physical_device_surface_formats(self.gpu.physical.raw, self.raw) }
            .during("asking a window's formats")
    }

    pub fn present_modes(&self) -> Result<Vec<vk::PresentModeKHR>> {
        // SAFETY: the surface is live.
        unsafe { self.api.get_physical_device_surface_present_modes(self.gpu.physical.raw, self.raw) }
            .during("asking how a window presents")
    }
}

/// # Safety
/// `display` is an open Xlib `Display`.
unsafe fn xcb_connection(display: *mut c_void) -> Result<*mut c_void> {
    let refusal = |error| Error::refused(format!("this Vulkan driver needs libX11-xcb for Xlib windows: {error}"));
    // SAFETY: the library is X's own, and the function has this type. The connection belongs to the display.
    unsafe {
        let library = libloading::Library::new("libX11-xcb.so.1").map_err(refusal)?;
        let get =
            library.get::<unsafe extern "C" fn(*mut c_void) -> *mut c_void>(c"XGetXCBConnection").map_err(refusal)?;
        Ok(get(display))
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        if exit::has_begun() {
            return;
        }
        // SAFETY: its swapchain is dropped first.
        unsafe { self.api.destroy_surface(self.raw, None) };
    }
}
