//! A device that is open for one window system, or for none.

use std::sync::Arc;

use super::{FramebufferConfig, Report};
use crate::Version;
use crate::context::Device;

/// A device that is open for one window system, or for none. Its clones are the same display.
#[derive(Clone)]
pub struct Display {
    pub(crate) device: Arc<Device>,
}

impl Display {
    /// The adapters that were found, and why this one was chosen.
    pub fn report(&self) -> &Report {
        &self.device.report
    }

    /// The version that its contexts have.
    pub fn version(&self) -> Version {
        self.device.version
    }

    /// The greatest width or height of a surface.
    pub fn max_surface_size(&self) -> u32 {
        self.device.capabilities.limits.target_size
    }

    /// Every default framebuffer that it offers, the plainest first.
    pub fn framebuffer_configs(&self) -> Vec<FramebufferConfig> {
        FramebufferConfig::offered(&self.device)
    }

    /// Whether the device was lost. A new display may work.
    pub fn is_lost(&self) -> bool {
        self.device.is_lost()
    }
}

impl PartialEq for Display {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.device, &other.device)
    }
}

impl Eq for Display {}

impl std::fmt::Debug for Display {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Display").field(&self.device.renderer).finish()
    }
}
