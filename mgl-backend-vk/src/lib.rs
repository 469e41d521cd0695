//! The Vulkan backend of mgl.
//!
//! It needs Vulkan 1.1 and nothing more; each newer path hangs on a bit of [`mgl_hal::Features`] that can be masked.
//! Three decisions shape the rest:
//!
//! - **Images stay in the general layout.** Then a barrier names no resource, contexts need not agree on layouts, and
//!   a descriptor set stays valid for as long as what it points to.
//! - **A pass is recorded when it ends.** Until then its commands wait in a list, so uploads, dispatches and barriers
//!   can go ahead of it, its load and store operations are still open, and neighbouring draws merge.
//! - **What a queue knows of a resource is its own.** Hazards and lifetimes are plain numbers in the queue's cache of
//!   the device's tables, so a draw takes no lock.

mod adapter;
mod buffer;
mod convert;
mod device;
mod error;
mod exit;
mod gpu;
mod instance;
mod layout;
mod memory;
mod messenger;
mod pipeline;
mod program;
mod queue;
mod render_pass;
mod sampler;
mod spirv;
mod surface;
#[cfg(test)]
mod tests;
mod texture;
mod timeline;
mod tuning;
mod zeroing;

use std::sync::Arc;

use ash::vk;
use mgl_hal::{Adapter, Backend, Device, Name, NativeDisplay, Platform, Result};
use parking_lot::Mutex;

use crate::instance::Instance;

mgl_hal::export_plugin!(backend);

/// The backend, for static linking. It touches no driver until it is probed.
pub fn backend() -> Box<dyn Backend> {
    Box::new(Vulkan::default())
}

#[derive(Default)]
struct Vulkan {
    /// Kept from probing to opening, since an instance loads every driver that is installed.
    instance: Mutex<Option<Arc<Instance>>>,
}

impl Vulkan {
    /// An instance through which the adapter offers exactly `version`, so that validation enforces a lowered one.
    fn instance(&self, version: u32, platform: Platform, adapter: Option<u32>) -> Result<Arc<Instance>> {
        let mut kept = self.instance.lock();
        if let Some(instance) = kept.as_ref().filter(|instance| instance.platform == platform) {
            let offered = match adapter {
                Some(index) => adapter::Physical::describe(instance, index)?.version,
                None => instance.version,
            };
            if offered == version {
                return Ok(instance.clone());
            }
        }
        Ok(kept.insert(Arc::new(Instance::new(version, platform, &[], messenger::default_listener())?)).clone())
    }
}

impl Backend for Vulkan {
    fn name(&self) -> Name {
        Name::new("vk")
    }

    unsafe fn probe(&self, display: &NativeDisplay) -> Result<Vec<Adapter>> {
        adapter::probe(&*self.instance(instance::NEWEST_VERSION, display.platform, None)?)
    }

    unsafe fn open(&self, display: &NativeDisplay, adapter: &Adapter) -> Result<Box<dyn Device>> {
        let [major, minor] = adapter.capabilities.api_version;
        let instance =
            self.instance(vk::make_api_version(0, major, minor, 0), display.platform, Some(adapter.index))?;
        let gpu = gpu::Gpu::open(instance, adapter)?;
        Ok(Box::new(device::Device::new(gpu, *display)))
    }
}
