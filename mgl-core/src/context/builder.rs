//! Making contexts.

use std::sync::Arc;

use mgl_state::gl;
use mgl_transpile::{CompileOptions, Extensions};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::debug_log::DebugLog;
use super::{Context, Device, Dirty, Profile, ShareGroup, Strings, Version, extensions};
use crate::commands::{BufferState, FeedbackState, QueryState, VertexState};
use crate::draw::DrawState;
use crate::image::ImageState;
use crate::program::ProgramState;
use crate::surface::{Display, FramebufferConfig, Hud, Surface};
use crate::{Capability, Config};

/// Why a display, surface or context could not be made.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CreateError {
    /// No backend has a device that works. The text has a line for each one that was skipped.
    #[error(
        "mgl found no usable device:{0}\nInstall a Vulkan 1.1 driver (on Debian, mesa-vulkan-drivers) or an OpenGL ES \
         3.0 driver (libegl-mesa0 and libgl1-mesa-dri), and keep mgl's plugins beside it or in MGL_PLUGIN_PATH."
    )]
    NoDevice(String),
    /// A setting makes no sense, or asks for what the device lacks.
    #[error("{0}")]
    Config(String),
    /// The device does not offer the version, or OpenGL has no such version.
    #[error("OpenGL {wanted} was asked for, and this device offers the versions up to {offered}")]
    Version {
        /// What was asked for.
        wanted: Version,
        /// The highest version that the device offers.
        offered: Version,
    },
    /// The window, or the window system, cannot be used.
    #[error("{0}")]
    Window(String),
    /// The device failed.
    #[error(transparent)]
    Device(#[from] crate::Error),
}

bitflags::bitflags! {
    /// The low bits are those of `GL_CONTEXT_FLAGS`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct ContextFlags: u32 {
        const FORWARD_COMPATIBLE = gl::CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT;
        const DEBUG = gl::CONTEXT_FLAG_DEBUG_BIT;
        const ROBUST_ACCESS = gl::CONTEXT_FLAG_ROBUST_ACCESS_BIT;
        const NO_ERROR = gl::CONTEXT_FLAG_NO_ERROR_BIT;
        const LOSE_ON_RESET = 1 << 16;
        const NO_FLUSH_ON_RELEASE = 1 << 17;
    }
}

/// Describes a context. The default is the highest core version on the best device, with [`Config::from_env`].
///
/// ```
/// use mgl_core::prelude::*;
///
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let mut gl = Context::builder().version(Version::new(3, 3)).headless(64, 64)?;
/// let mut loader = Context::builder().share(&gl.share_group()).build()?;
/// loader.release_thread()?;
///
/// let upload = std::thread::spawn(move || {
///     let buffer = loader.create_buffer();
///     loader.buffer_storage(buffer, &[1, 2, 3, 4], StorageFlags::empty())?;
///     loader.fence_sync().map(|fence| (buffer, fence))
/// });
/// let (buffer, fence) = upload.join().unwrap()?;
/// gl.wait_sync(fence)?;
/// assert!(gl.is_buffer(buffer));
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ContextBuilder {
    config: Option<Config>,
    display: Option<Display>,
    share: Option<ShareGroup>,
    version: Option<Version>,
    profile: Profile,
    flags: ContextFlags,
    framebuffer: FramebufferConfig,
}

impl ContextBuilder {
    /// Uses these settings in place of the environment's, unless a display or share group brings its own.
    pub fn config(self, config: Config) -> Self {
        Self { config: Some(config), ..self }
    }

    /// Uses the device of this display.
    pub fn display(self, display: &Display) -> Self {
        Self { display: Some(display.clone()), ..self }
    }

    /// Shares objects with the contexts of this group, and so uses their device.
    pub fn share(self, group: &ShareGroup) -> Self {
        Self { share: Some(group.clone()), ..self }
    }

    /// Fails unless the device offers this version. The context has the highest version in any case.
    pub fn version(self, least: Version) -> Self {
        Self { version: Some(least), ..self }
    }

    /// Chooses the profile.
    pub fn profile(self, profile: Profile) -> Self {
        Self { profile, ..self }
    }

    /// Chooses the buffers of the default framebuffer.
    pub fn framebuffer(self, framebuffer: FramebufferConfig) -> Self {
        Self { framebuffer, ..self }
    }

    /// Starts with the debug output on.
    pub fn debug(self, debug: bool) -> Self {
        self.flag(ContextFlags::DEBUG, debug)
    }

    /// Makes wide lines an error.
    pub fn forward_compatible(self, forward_compatible: bool) -> Self {
        self.flag(ContextFlags::FORWARD_COMPATIBLE, forward_compatible)
    }

    /// Fails unless the device keeps what a draw reads and writes inside its buffers, and reports that it does.
    pub fn robust_access(self, robust: bool) -> Self {
        self.flag(ContextFlags::ROBUST_ACCESS, robust)
    }

    /// Reports a lost device through [`State::get_graphics_reset_status`](crate::State::get_graphics_reset_status).
    pub fn lose_context_on_reset(self, lose: bool) -> Self {
        self.flag(ContextFlags::LOSE_ON_RESET, lose)
    }

    /// Keeps all errors but `GL_OUT_OF_MEMORY` from `glGetError`. Commands are still checked.
    pub fn no_error(self, no_error: bool) -> Self {
        self.flag(ContextFlags::NO_ERROR, no_error)
    }

    /// Sets what `GL_CONTEXT_RELEASE_BEHAVIOR` reports.
    pub fn flush_on_release(self, flush: bool) -> Self {
        self.flag(ContextFlags::NO_FLUSH_ON_RELEASE, !flush)
    }

    fn flag(mut self, flag: ContextFlags, on: bool) -> Self {
        self.flags.set(flag, on);
        self
    }

    /// Makes a context that has no default framebuffer until [`Context::set_surfaces`] gives it one.
    ///
    /// # Errors
    /// If there is no device that works, it does not offer the version, or the settings contradict each other.
    pub fn build(self) -> Result<Context, CreateError> {
        let device = self.device(Display::headless)?;
        self.build_on(device)
    }

    /// Makes a context whose default framebuffer is an image of this size.
    ///
    /// # Errors
    /// As [`build`](Self::build) and [`Surface::offscreen`].
    pub fn headless(self, width: u32, height: u32) -> Result<Context, CreateError> {
        let device = self.device(Display::headless)?;
        let surface = Surface::new(&device, self.framebuffer, [width, height], None)?;
        self.build_with(device, &surface)
    }

    /// Makes a context that draws to a window, whose inner size in pixels is given. The context keeps the window
    /// alive; pass an `Arc` of it. Call [`Context::resize`] when its size changes.
    ///
    /// # Errors
    /// As [`build`](Self::build) and [`Surface::for_window`].
    pub fn window<W>(self, window: W, width: u32, height: u32) -> Result<Context, CreateError>
    where
        W: HasWindowHandle + HasDisplayHandle + Send + Sync + 'static,
    {
        let window = Arc::new(window);
        let device = self.device(|config| Display::for_window_system(window.clone(), config))?;
        let surface =
            Surface::for_window(&Display { device: device.clone() }, self.framebuffer, window, width, height)?;
        self.build_with(device, &surface)
    }

    fn device(&self, open: impl FnOnce(&Config) -> Result<Display, CreateError>) -> Result<Arc<Device>, CreateError> {
        match (&self.share, &self.display) {
            (Some(share), Some(display)) if !Arc::ptr_eq(&share.0.device, &display.device) => {
                Err(CreateError::Config("contexts on different displays cannot share objects".into()))
            }
            (Some(share), _) => Ok(share.0.device.clone()),
            (None, Some(display)) => Ok(display.device.clone()),
            (None, None) => Ok(open(&self.config.clone().unwrap_or_else(Config::from_env))?.device),
        }
    }

    fn build_with(self, device: Arc<Device>, surface: &Surface) -> Result<Context, CreateError> {
        let mut context = self.build_on(device)?;
        context.set_surfaces(Some(surface), Some(surface))?;
        Ok(context)
    }

    fn build_on(self, device: Arc<Device>) -> Result<Context, CreateError> {
        let version = device.version;
        if let Some(wanted) = self.version.filter(|wanted| *wanted > version || !wanted.exists()) {
            return Err(CreateError::Version { wanted, offered: version });
        }
        let is_robust = device.capabilities.has(mgl_hal::Features::ROBUST_ACCESS);
        if self.flags.contains(ContextFlags::ROBUST_ACCESS) && !is_robust {
            return Err(CreateError::Config("robust buffer access was asked for, and this device has none".into()));
        }
        let extensions = extensions::offered(&device, self.profile);
        let compile_options = CompileOptions {
            limits: device.limits.clone(),
            compatibility: self.profile == Profile::Compatibility,
            strict: device.config.strict_glsl,
            max_version: version.glsl(),
            extensions: extensions.iter().filter_map(|name| Extensions::named(name)).collect(),
        };
        let queue = device.check(device.hal.create_queue())?;
        let share = self.share.unwrap_or_else(|| ShareGroup::new(&device));
        share.join();
        let mut context = Context {
            dirty: Dirty::all(),
            seen_epoch: share.epoch(),
            draw: DrawState::default(),
            pipeline: Default::default(),
            buffers: BufferState::new(&share, &device.limits),
            vertices: VertexState::default(),
            programs: ProgramState::new(&share, compile_options),
            images: ImageState::new(&device, &share.0.images, self.profile == Profile::Compatibility),
            feedback: FeedbackState::default(),
            queries: QueryState::default(),
            debug: DebugLog::default(),
            spare_fences: Vec::new(),
            error: None,
            reported_loss: false,
            layer_is_busy: false,
            trusts_addresses: false,
            surface: None,
            last_surface: None,
            hud: device.config.hud.then(Hud::new),
            profile: self.profile,
            version,
            flags: self.flags,
            strings: Strings::new(version, self.profile, &extensions),
            queue: queue.into(),
            share,
            device,
        };
        context.pipeline.enabled.set(Capability::DebugOutput, self.flags.contains(ContextFlags::DEBUG));
        Ok(context)
    }
}
