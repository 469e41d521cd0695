//! Vulkan's results as the seam's errors.

use ash::vk;
use mgl_hal::{Error, ErrorKind, Result};

/// Names the step that a Vulkan result belongs to.
pub trait During<T> {
    /// `step` completes "failed while …".
    fn during(self, step: &str) -> Result<T>;
}

impl<T> During<T> for ash::prelude::VkResult<T> {
    #[inline]
    fn during(self, step: &str) -> Result<T> {
        self.map_err(|code| failure(code, step))
    }
}

#[cold]
fn failure(code: vk::Result, step: &str) -> Error {
    let kind = match code {
        vk::Result::ERROR_OUT_OF_HOST_MEMORY
        | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
        | vk::Result::ERROR_OUT_OF_POOL_MEMORY
        | vk::Result::ERROR_FRAGMENTED_POOL
        | vk::Result::ERROR_TOO_MANY_OBJECTS => ErrorKind::OutOfMemory,
        vk::Result::ERROR_DEVICE_LOST => ErrorKind::DeviceLost,
        vk::Result::ERROR_SURFACE_LOST_KHR => ErrorKind::SurfaceLost,
        _ => ErrorKind::Refused,
    };
    Error::new(kind, format!("Vulkan failed with {code:?} while {step}"))
}

/// The object that a command cannot do without.
#[inline]
pub fn required<T>(object: Option<T>, what: &str) -> Result<T> {
    object.ok_or_else(|| missing(what))
}

#[cold]
fn missing(what: &str) -> Error {
    Error::refused(format!("the Vulkan backend was given no live {what}"))
}
