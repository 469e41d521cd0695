//! What EGL and GLX have in common: screens, drawables, contexts, and binding them to a thread.

pub mod attributes;
mod binding;
mod context;
mod drawable;
mod handles;
pub mod wayland;
pub mod x11;

pub use attributes::Criterion;
pub use binding::*;
pub use context::{Request, SharedContext};
pub use drawable::Drawable;
pub use handles::Handles;
use mgl_core::raw::{NativeDisplay, Platform};
use mgl_core::surface::{Display, FramebufferConfig};
use mgl_core::{CreateError, ErrorCode};
use std::sync::Arc;

/// Why something failed, for EGL and GLX to put in their own terms. The sentence has gone to the log.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// The device does not offer that version.
    Unsupported,
    /// The arguments do not go together.
    Mismatch,
    /// The context is current on another thread.
    Busy,
    BadWindow,
    Lost,
    Device,
}

impl From<CreateError> for Fault {
    fn from(error: CreateError) -> Self {
        let fault = match error {
            CreateError::Device(error) => return error.into(),
            CreateError::Version { .. } => Self::Unsupported,
            CreateError::Config(_) => Self::Mismatch,
            CreateError::Window(_) => Self::BadWindow,
            _ => Self::Device,
        };
        // Programs try versions until one works.
        log::log!(if matches!(fault, Self::Unsupported) { log::Level::Info } else { log::Level::Error }, "{error}");
        fault
    }
}

impl From<mgl_core::Error> for Fault {
    fn from(error: mgl_core::Error) -> Self {
        log::error!("{error}");
        if error.code() == ErrorCode::ContextLost { Self::Lost } else { Self::Device }
    }
}

/// A connection to a window system.
#[derive(Clone, Copy)]
pub enum Native {
    None,
    /// With the screen's number.
    X11(x11::Connection, i32),
    /// The address of a `wl_display`.
    Wayland(usize),
    Android,
}

/// The buffers of a drawable, in the integers that EGL and GLX use.
#[derive(Clone, Copy, Debug)]
pub struct Config {
    pub color: [i32; 4],
    pub depth: i32,
    pub stencil: i32,
    pub samples: i32,
    pub double_buffered: bool,
    pub srgb: bool,
}

impl From<FramebufferConfig> for Config {
    fn from(config: FramebufferConfig) -> Self {
        let FramebufferConfig { alpha_bits, depth_bits, stencil_bits, samples, double_buffered, srgb, .. } = config;
        let [alpha, depth, stencil, samples] = [alpha_bits, depth_bits, stencil_bits, samples].map(i32::from);
        Self { color: [8, 8, 8, alpha], depth, stencil, samples, double_buffered, srgb }
    }
}

impl From<Config> for FramebufferConfig {
    fn from(config: Config) -> Self {
        let mut core = Self::default();
        [core.alpha_bits, core.depth_bits, core.stencil_bits, core.samples] =
            [config.color[3], config.depth, config.stencil, config.samples].map(|bits| bits as u8);
        (core.double_buffered, core.srgb) = (config.double_buffered, config.srgb);
        core
    }
}

/// A device that is open for a window system.
pub struct Screen {
    pub native: Native,
    pub configs: Vec<Config>,
    display: Display,
}

impl Screen {
    pub fn open(native: Native) -> Result<Arc<Self>, Fault> {
        crate::logging::start();
        let (platform, screen, connection) = match native {
            Native::None => (NativeDisplay::default().platform, 0, std::ptr::null_mut()),
            Native::X11(connection, screen) => (Platform::Xlib, screen, connection.display.cast()),
            Native::Wayland(display) => (Platform::Wayland, 0, std::ptr::with_exposed_provenance_mut(display)),
            Native::Android => (Platform::Android, 0, std::ptr::null_mut()),
        };
        // SAFETY: EGL and GLX have the program keep its connection open while it uses what was made from it.
        let display = unsafe {
            Display::from_native(&NativeDisplay { platform, screen, connection }, &mgl_core::Config::from_env())
        }?;
        let configs = display.framebuffer_configs().into_iter().map(Config::from).collect();
        Ok(Arc::new(Self { native, configs, display }))
    }

    /// The greatest width or height of a drawable.
    pub fn max_size(&self) -> i32 {
        self.display.max_surface_size().try_into().unwrap_or(i32::MAX)
    }
}
