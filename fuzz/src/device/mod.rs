//! A device that executes nothing, and panics at whatever the seam promises that a backend will never see.
//!
//! Real backends trust core: a dead handle or a range outside its object would reach the driver, where it might go
//! unnoticed. Here each is a finding, and an input costs no rendering. Only buffers have contents, because emulations
//! read indices and commands back.

mod capabilities;
mod objects;
mod queue;
mod state;

use std::sync::Arc;

use mgl_core::Config;
use mgl_core::surface::Display;
use mgl_hal::*;

use objects::Objects;

/// A phone, or a Vulkan device that lacks nothing.
#[derive(Clone, Copy, PartialEq)]
pub struct Model {
    is_gles: bool,
    profile: Option<DeviceProfile>,
}

impl Model {
    /// Each is a backend and a profile.
    pub const NAMES: [&str; 10] = [
        "vk",
        "gles-modern",
        "vk-floor",
        "vk-mali",
        "vk-adreno6",
        "vk-modern",
        "gles-gles30",
        "gles-floor",
        "gles-mali",
        "gles-adreno6",
    ];

    pub fn named(name: &str) -> Option<Self> {
        let profile = name.split_once('-').and_then(|(_, profile)| profile.parse().ok());
        Self::NAMES.contains(&name).then_some(Self { is_gles: name.starts_with("gles"), profile })
    }

    /// With `FUZZ_PLUGINS`, a real backend from that folder stands in, so that a corpus can be replayed on a driver.
    pub fn open(self, cache: Option<&std::path::Path>) -> Display {
        let mut config = Config::default();
        config.device_profile = self.profile.map(|profile| profile.name().into());
        config.cache_dir = cache.map(Into::into);
        let display = match std::env::var_os("FUZZ_PLUGINS") {
            None => Display::on_backend(Box::new(self), &config),
            Some(folder) => {
                (config.backend, config.plugin_path) = (Some(self.name().as_str().into()), vec![folder.into()]);
                Display::headless(&config)
            }
        };
        display.expect("the device opens")
    }
}

impl Backend for Model {
    fn name(&self) -> Name {
        Name::new(if self.is_gles { "gles" } else { "vk" })
    }

    unsafe fn probe(&self, _: &NativeDisplay) -> Result<Vec<Adapter>> {
        let language = if self.is_gles { ShaderLanguage::Essl320 } else { ShaderLanguage::SpirV };
        Ok(vec![Adapter { capabilities: capabilities::of(language), ..Adapter::default() }])
    }

    unsafe fn open(&self, _: &NativeDisplay, _: &Adapter) -> Result<Box<dyn Device>> {
        Ok(Box::new(objects::IdleDevice(Arc::new(Objects::default()))))
    }
}
