//! The Vulkan backend of mgl.

use mgl_hal::{Adapter, Backend, Device, Error, Name, NativeDisplay, Result};

mgl_hal::export_plugin!(backend);

/// The backend, for static linking.
pub fn backend() -> Box<dyn Backend> {
    Box::new(Vulkan)
}

struct Vulkan;

impl Backend for Vulkan {
    fn name(&self) -> Name {
        Name::new("vk")
    }

    unsafe fn probe(&self, _: &NativeDisplay) -> Result<Vec<Adapter>> {
        Err(Error::refused("this build has no Vulkan devices"))
    }

    unsafe fn open(&self, _: &NativeDisplay, _: &Adapter) -> Result<Box<dyn Device>> {
        Err(Error::refused("this build has no Vulkan devices"))
    }
}
