//! An open device, and what all its contexts have in common.

use std::any::Any;
use std::ffi::CString;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use mgl_hal as hal;
use mgl_state::gl_error;
use mgl_transpile::{Limits, Target};

use super::{Version, features, limits, target};
use crate::program::DevicePrograms;
use crate::surface::Report;
use crate::{Config, Error, Result};

pub(crate) struct Device {
    pub hal: Arc<dyn hal::Device>,
    pub capabilities: hal::Capabilities,
    /// GL's limits: the device's, less what mgl reserves.
    pub limits: Limits,
    pub target: Target,
    pub version: Version,
    pub renderer: CString,
    pub config: Config,
    pub programs: DevicePrograms,
    lost: AtomicBool,
    pub report: Report,
    pub window_system: hal::NativeDisplay,
}

/// What keeps a Rust window or its connection open.
pub(crate) type Owner = Option<Arc<dyn Any + Send + Sync>>;

/// A backend's device, and after it its connection, which so outlives it whoever lets go last.
struct Connected(Box<dyn hal::Device>, #[expect(dead_code, reason = "it is only kept")] Owner);

impl std::ops::Deref for Connected {
    type Target = dyn hal::Device;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

struct Unchanged;

impl hal::DeviceLayer for Unchanged {}

impl Device {
    pub fn new(
        hal: Box<dyn hal::Device>,
        adapter: &hal::Adapter,
        report: Report,
        config: &Config,
        (window_system, owner): (hal::NativeDisplay, Owner),
    ) -> Self {
        let hal = if owner.is_some() { hal::DeviceLayer::wrap(Unchanged, Connected(hal, owner)) } else { hal };
        let backend = &report.adapters[report.chosen].backend;
        let mut capabilities = adapter.capabilities;
        let hal = crate::emulate::complete(hal, &mut capabilities);
        let (hal, staged) = mgl_staged::wrap(hal, &mut capabilities);
        let profile = config.device_profile.as_ref().map(|name| format!(", {name} profile")).unwrap_or_default();
        let renderer = format!("mgl {backend} ({}{profile})", adapter.name.as_str());
        let target = Target { staged, ..target::of(&capabilities) };
        Self {
            programs: DevicePrograms::new(&hal, &target, &format!("{renderer} {}", adapter.driver.as_str()), config),
            hal,
            limits: limits::of(&capabilities),
            target,
            version: config.gl_version.unwrap_or_else(|| features::version(&capabilities)),
            renderer: CString::new(renderer).unwrap_or_default(),
            config: config.clone(),
            lost: AtomicBool::new(false),
            report,
            window_system,
            capabilities,
        }
    }

    /// Turns a failure at the seam into a GL error, and remembers a loss.
    #[inline]
    pub fn check<T>(&self, result: hal::Result<T>) -> Result<T> {
        result.map_err(|error| self.gl_error(error))
    }

    #[cold]
    fn gl_error(&self, error: hal::Error) -> Error {
        log::error!("{error}");
        self.noted(match error.kind() {
            hal::ErrorKind::OutOfMemory => gl_error!(OutOfMemory, "{error}"),
            hal::ErrorKind::DeviceLost => gl_error!(ContextLost, "{error}"),
            _ => gl_error!(InvalidOperation, "{error}"),
        })
    }

    /// Remembers a loss, if that is what the error is.
    #[cold]
    pub fn noted(&self, error: Error) -> Error {
        self.lost.fetch_or(error.code() == crate::ErrorCode::ContextLost, Ordering::Relaxed);
        error
    }

    pub fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Relaxed)
    }
}
