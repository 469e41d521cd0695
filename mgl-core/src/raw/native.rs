//! Displays and surfaces from a window system's own handles.

use std::ptr::NonNull;
use std::sync::Arc;

use mgl_hal::{NativeDisplay, Platform, SurfaceDesc};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};

use crate::context::{Device, Owner};
use crate::plugin::{Candidate, candidates, open_best};
use crate::surface::{Display, FramebufferConfig, Surface, Window};
use crate::{Config, CreateError};

fn unusable(error: impl std::fmt::Display) -> CreateError {
    CreateError::Window(error.to_string())
}

fn native_display(owner: &impl HasDisplayHandle) -> Result<NativeDisplay, CreateError> {
    let pointer = |connection: Option<NonNull<_>>| {
        connection.map(NonNull::as_ptr).ok_or_else(|| unusable("the display handle has no connection"))
    };
    let (platform, screen, connection) = match owner.display_handle().map_err(unusable)?.as_raw() {
        RawDisplayHandle::Xlib(handle) => (Platform::Xlib, handle.screen, pointer(handle.display)?),
        RawDisplayHandle::Xcb(handle) => (Platform::Xcb, handle.screen, pointer(handle.connection)?),
        RawDisplayHandle::Wayland(handle) => (Platform::Wayland, 0, handle.display.as_ptr()),
        RawDisplayHandle::Android(_) => (Platform::Android, 0, std::ptr::null_mut()),
        other => return Err(unusable(format!("mgl supports X11, Wayland and Android, and not {other:?}"))),
    };
    Ok(NativeDisplay { platform, screen, connection })
}

impl Display {
    /// Opens the best device, for rendering without windows.
    ///
    /// # Errors
    /// If no backend has a device that works; the error gives each one's reason.
    pub fn headless(config: &Config) -> Result<Self, CreateError> {
        // SAFETY: there is no connection.
        unsafe { Self::from_native(&NativeDisplay::default(), config) }
    }

    /// Opens the best device for the windows of a window system, which it keeps alive.
    ///
    /// # Errors
    /// If it is not X11, Wayland or Android, and as [`headless`](Self::headless).
    pub fn for_window_system<D>(system: D, config: &Config) -> Result<Self, CreateError>
    where
        D: HasDisplayHandle + Send + Sync + 'static,
    {
        let system = Arc::new(system);
        let native = native_display(&*system)?;
        // SAFETY: a display handle is valid for as long as its owner lives, and the device keeps the owner.
        unsafe { Self::open(&native, config, Some(system)) }
    }

    /// Opens the best device for the windows on a connection.
    ///
    /// # Safety
    /// The connection is valid, and outlives the display and everything made from it.
    pub unsafe fn from_native(native: &NativeDisplay, config: &Config) -> Result<Self, CreateError> {
        // SAFETY: the caller vouches for the connection.
        unsafe { Self::open(native, config, None) }
    }

    unsafe fn open(native: &NativeDisplay, config: &Config, owner: Owner) -> Result<Self, CreateError> {
        // SAFETY: the caller vouches for the connection.
        Ok(Self { device: Arc::new(unsafe { open_best(candidates(config), config, native, owner) }?) })
    }

    /// Opens the best device of one backend, without windows. It is for mgl's own tests.
    #[doc(hidden)]
    pub fn on_backend(backend: Box<dyn mgl_hal::Backend>, config: &Config) -> Result<Self, CreateError> {
        let only = Candidate { origin: backend.name().as_str().into(), backend: Ok(backend.into()) };
        // SAFETY: there is no connection.
        Ok(Self { device: Arc::new(unsafe { open_best(vec![only], config, &NativeDisplay::default(), None) }?) })
    }
}

impl Surface {
    /// A surface for a window of the display's window system, which it keeps alive. The size is the window's inner
    /// size in pixels.
    ///
    /// # Errors
    /// If the window is another window system's, is gone or has a surface, and as [`offscreen`](Self::offscreen).
    pub fn for_window<W>(
        display: &Display,
        config: FramebufferConfig,
        window: W,
        width: u32,
        height: u32,
    ) -> Result<Self, CreateError>
    where
        W: HasWindowHandle + HasDisplayHandle + Send + Sync + 'static,
    {
        let (device, window, size) = (&display.device, Arc::new(window), [width, height]);
        if native_display(&*window)? != device.window_system {
            return Err(unusable("the display was not opened for this window's window system"));
        }
        #[allow(clippy::useless_conversion, reason = "an Xlib window has 32 bits on some targets")]
        let handle = match window.window_handle().map_err(unusable)?.as_raw() {
            RawWindowHandle::Xlib(handle) => handle.window.into(),
            RawWindowHandle::Xcb(handle) => handle.window.get().into(),
            RawWindowHandle::Wayland(handle) => handle.surface.as_ptr().expose_provenance() as u64,
            RawWindowHandle::AndroidNdk(handle) => handle.a_native_window.as_ptr().expose_provenance() as u64,
            other => return Err(unusable(format!("mgl cannot draw to {other:?}"))),
        };
        // SAFETY: the window is on the device's display, its handle is valid while it lives, and the surface keeps it.
        unsafe { Self::open(device, config, handle, size, Some(window)) }
    }

    /// A surface for an X11 window's id, or the address of a `wl_surface` or `ANativeWindow`. The size counts only
    /// where the window system does not decide it.
    ///
    /// # Safety
    /// The window belongs to the display's connection, and outlives the surface.
    pub unsafe fn from_native(
        display: &Display,
        config: FramebufferConfig,
        window: u64,
        width: u32,
        height: u32,
    ) -> Result<Self, CreateError> {
        // SAFETY: the caller vouches for the window.
        unsafe { Self::open(&display.device, config, window, [width, height], None) }
    }

    unsafe fn open(
        device: &Arc<Device>,
        config: FramebufferConfig,
        window: u64,
        size: [u32; 2],
        owner: Owner,
    ) -> Result<Self, CreateError> {
        // SAFETY: the caller vouches for the window.
        let handle = unsafe { device.hal.create_surface(&SurfaceDesc { window }) }.map_err(unusable)?;
        Self::new(
            device,
            config,
            size,
            Some(Window { handle, device: device.clone(), _owner: owner, lost: false.into() }),
        )
    }
}
