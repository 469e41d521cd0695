//! A default framebuffer, and the window that shows it if there is one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use mgl_hal as hal;

use super::{Display, FramebufferConfig};
use crate::context::{Device, Owner};
use crate::image::DefaultFramebuffer;
use crate::{CreateError, Result};

/// A default framebuffer, and the window that shows it if there is one. Its clones are the same surface.
#[derive(Clone)]
pub struct Surface(pub(super) Arc<Inner>);

pub(super) struct Inner {
    pub framebuffer: Arc<DefaultFramebuffer>,
    pub window: Option<Window>,
    pub config: FramebufferConfig,
    pub interval: AtomicU32,
    pub device: Arc<Device>,
}

/// A device's surface, which is destroyed when this is dropped.
pub(crate) struct Window {
    pub handle: hal::Surface,
    pub device: Arc<Device>,
    /// Keeps a Rust window alive.
    pub _owner: Owner,
    pub lost: AtomicBool,
}

impl Window {
    /// Turns a failure into a GL error, and remembers if the window is gone.
    pub fn check<T>(&self, result: hal::Result<T>) -> Result<T> {
        if result.as_ref().is_err_and(|error| error.kind() == hal::ErrorKind::SurfaceLost) {
            self.lost.store(true, Ordering::Relaxed);
        }
        self.device.check(result)
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        self.device.hal.destroy_surface(self.handle);
    }
}

impl Surface {
    /// An image of this size that is never shown.
    ///
    /// # Errors
    /// If the display does not offer the config or the size, or memory runs out.
    pub fn offscreen(
        display: &Display,
        config: FramebufferConfig,
        width: u32,
        height: u32,
    ) -> Result<Self, CreateError> {
        Self::new(&display.device, config, [width, height], None)
    }

    pub(crate) fn new(
        device: &Arc<Device>,
        config: FramebufferConfig,
        size: [u32; 2],
        window: Option<Window>,
    ) -> Result<Self, CreateError> {
        if !FramebufferConfig::offered(device).contains(&config) {
            return Err(CreateError::Config(format!("the device does not offer {config:?}")));
        }
        let framebuffer = Arc::new(DefaultFramebuffer::new(device, config, size)?);
        let surface =
            Self(Arc::new(Inner { framebuffer, window, config, interval: AtomicU32::new(1), device: device.clone() }));
        surface.follow_window()?;
        Ok(surface)
    }

    /// Its buffers.
    pub fn config(&self) -> FramebufferConfig {
        self.0.config
    }

    /// Its width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.0.framebuffer.size()
    }

    /// Changes its size, and loses its contents. A context that draws to it follows at its next
    /// [`present`](crate::Context::present) or [`set_surfaces`](crate::Context::set_surfaces).
    pub fn resize(&self, width: u32, height: u32) -> Result<()> {
        if self.size() == [width, height] { Ok(()) } else { self.0.framebuffer.resize([width, height]).map(drop) }
    }

    /// Whether its window was found to be gone. The context still works, and
    /// [`Context::set_window`](crate::Context::set_window) gives it another.
    pub fn is_lost(&self) -> bool {
        self.0.window.as_ref().is_some_and(|window| window.lost.load(Ordering::Relaxed))
    }

    /// Takes the size of its window, where the window system knows one.
    pub(super) fn follow_window(&self) -> Result<()> {
        let Some(window) = &self.0.window else { return Ok(()) };
        let [width, height] = window.check(self.0.device.hal.surface_size(window.handle))?;
        if width == 0 || height == 0 { Ok(()) } else { self.resize(width, height) }
    }

    /// Sets how many refreshes a frame is shown for: 1 is vsync and the default, 0 is none.
    pub fn set_swap_interval(&self, interval: u32) {
        self.0.interval.store(interval, Ordering::Relaxed);
    }

    /// How many refreshes a frame is shown for.
    pub fn swap_interval(&self) -> u32 {
        self.0.interval.load(Ordering::Relaxed)
    }
}

impl PartialEq for Surface {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Surface {}

impl std::fmt::Debug for Surface {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Surface").field("size", &self.size()).field("config", &self.0.config).finish_non_exhaustive()
    }
}
