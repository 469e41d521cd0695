//! Physical devices, described as the seam's adapters.

mod features;
mod formats;
mod limits;

use std::ffi::CStr;

use ash::{ext, khr, vk};
use mgl_hal::{Adapter, AdapterKind, Capabilities, Error, Name, Platform, Quirks, Result};

pub use self::features::FeatureSet;
use crate::error::{During, required};
use crate::instance::Instance;

/// What a driver says of one device.
pub struct Physical {
    pub raw: vk::PhysicalDevice,
    /// What both the device and the instance have, without a patch number.
    pub version: u32,
    pub properties: vk::PhysicalDeviceProperties,
    pub extensions: Vec<vk::ExtensionProperties>,
    /// The first queue family that both draws and dispatches.
    pub family: u32,
    pub timestamp_bits: u32,
    pub driver: vk::PhysicalDeviceDriverProperties<'static>,
    pub feedback: vk::PhysicalDeviceTransformFeedbackPropertiesEXT<'static>,
    pub provoking: vk::PhysicalDeviceProvokingVertexPropertiesEXT<'static>,
    pub multi_draw: vk::PhysicalDeviceMultiDrawPropertiesEXT<'static>,
    pub divisor: vk::PhysicalDeviceVertexAttributeDivisorPropertiesEXT<'static>,
    pub border: vk::PhysicalDeviceCustomBorderColorPropertiesEXT<'static>,
    pub allocation: vk::PhysicalDeviceMaintenance3Properties<'static>,
}

impl Physical {
    pub fn describe(instance: &Instance, index: u32) -> Result<Self> {
        let raw = *required(instance.devices.get(index as usize), "adapter")?;
        // SAFETY: the device belongs to this instance.
        let (properties, families, extensions) = unsafe {
            (
                instance.raw.get_physical_device_properties(raw),
                instance.raw.get_physical_device_queue_family_properties(raw),
                instance.raw.enumerate_device_extension_properties(raw).during("listing a device's extensions")?,
            )
        };
        let name = text(properties.device_name_as_c_str());
        let version = (properties.api_version & !0xfff).min(instance.version);
        if version < vk::API_VERSION_1_1 {
            return Err(Error::refused(format!("{name} has Vulkan 1.0, and 1.1 is needed")));
        }
        let needed = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family = families.iter().position(|family| family.queue_flags.contains(needed));
        let family = family.ok_or_else(|| Error::refused(format!("{name} cannot draw")))?;
        let mut physical = Self {
            raw,
            version,
            properties,
            extensions,
            family: family as u32,
            timestamp_bits: families[family].timestamp_valid_bits,
            driver: Default::default(),
            feedback: Default::default(),
            provoking: Default::default(),
            multi_draw: Default::default(),
            divisor: Default::default(),
            border: Default::default(),
            allocation: Default::default(),
        };
        physical.read_extended_properties(instance);
        Ok(physical)
    }

    fn read_extended_properties(&mut self, instance: &Instance) {
        let raw = self.raw;
        macro_rules! read {
            ($field:ident if $present:expr) => {
                if $present {
                    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut self.$field);
                    // SAFETY: the device knows the chained structure.
                    unsafe { instance.raw.get_physical_device_properties2(raw, &mut properties) };
                }
            };
        }
        read!(allocation if true);
        read!(driver if self.version >= vk::API_VERSION_1_2 || self.offers(khr::driver_properties::NAME));
        read!(feedback if self.offers(ext::transform_feedback::NAME));
        read!(provoking if self.offers(ext::provoking_vertex::NAME));
        read!(divisor if self.offers(ext::vertex_attribute_divisor::NAME));
        read!(border if self.offers(ext::custom_border_color::NAME));
        read!(multi_draw if self.offers(ext::multi_draw::NAME));
    }

    pub fn offers(&self, name: &CStr) -> bool {
        self.extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
    }

    pub fn kind(&self) -> AdapterKind {
        match self.properties.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => AdapterKind::Discrete,
            vk::PhysicalDeviceType::CPU => AdapterKind::Software,
            _ => AdapterKind::Integrated,
        }
    }

    pub fn is_lavapipe(&self) -> bool {
        self.driver.driver_id == vk::DriverId::MESA_LLVMPIPE
    }

    /// Whether it is lavapipe from before Mesa 23.2, which rewrote its descriptors and brought descriptor buffers.
    pub fn is_old_lavapipe(&self) -> bool {
        self.is_lavapipe() && !self.offers(ext::descriptor_buffer::NAME)
    }

    /// The table of known driver faults.
    fn quirks(&self) -> Quirks {
        [(self.is_old_lavapipe(), Quirks::INLINING_OVERRUNS)].into_iter().filter(|row| row.0).map(|row| row.1).collect()
    }

    /// Tells drivers apart for the caches; the start of the pipeline cache's id covers rebuilds of one version.
    fn driver_name(&self) -> String {
        let [a, b, c, d, ..] = self.properties.pipeline_cache_uuid;
        let (name, info) = (text(self.driver.driver_name_as_c_str()), text(self.driver.driver_info_as_c_str()));
        let build = format!("{:x}-{:08x}", self.properties.driver_version, u32::from_be_bytes([a, b, c, d]));
        format!("{name} {info} ({build})").trim_start().to_owned()
    }
}

fn text<E>(name: Result<&CStr, E>) -> String {
    name.unwrap_or_default().to_string_lossy().into_owned()
}

/// Every usable adapter, or why each one is not.
pub fn probe(instance: &Instance) -> Result<Vec<Adapter>> {
    let (mut adapters, mut reasons) = (Vec::new(), Vec::new());
    for index in 0..instance.devices.len() as u32 {
        match adapter(instance, index) {
            Ok(adapter) => adapters.push(adapter),
            Err(error) => reasons.push(error.to_string()),
        }
    }
    match (adapters.is_empty(), reasons.is_empty()) {
        (false, _) => Ok(adapters),
        (true, true) => Err(Error::refused("no Vulkan driver found a device")),
        (true, false) => Err(Error::refused(reasons.join("; "))),
    }
}

fn adapter(instance: &Instance, index: u32) -> Result<Adapter> {
    let physical = Physical::describe(instance, index)?;
    let name = text(physical.properties.device_name_as_c_str());
    if instance.platform != Platform::Headless && !physical.offers(khr::swapchain::NAME) {
        return Err(Error::refused(format!("{name} cannot present to a window")));
    }
    let supported = FeatureSet::supported(instance, &physical);
    let mut capabilities = Capabilities {
        features: supported.features(&physical),
        quirks: physical.quirks(),
        api_version: [vk::api_version_major(physical.version), vk::api_version_minor(physical.version)],
        limits: limits::limits(&physical, &supported),
        ..Capabilities::default()
    };
    formats::describe(instance, &physical, &supported, &mut capabilities);
    let driver = Name::new(&physical.driver_name());
    Ok(Adapter { index, kind: physical.kind(), name: Name::new(&name), driver, capabilities })
}
