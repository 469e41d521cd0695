//! The Vulkan loader, and an instance with every window system that it offers.

use std::ffi::{CStr, c_void};

use ash::{khr, vk};
use mgl_hal::{Error, Platform, Result};

use crate::error::During;

/// The newest version whose rules the backend follows.
pub const NEWEST_VERSION: u32 = vk::API_VERSION_1_3;

const SURFACE_EXTENSIONS: [(Platform, &CStr); 4] = [
    (Platform::Xlib, khr::xlib_surface::NAME),
    (Platform::Xcb, khr::xcb_surface::NAME),
    (Platform::Wayland, khr::wayland_surface::NAME),
    (Platform::Android, khr::android_surface::NAME),
];

pub struct Instance {
    pub raw: ash::Instance,
    pub entry: ash::Entry,
    /// The most that a device may be asked for.
    pub version: u32,
    pub devices: Vec<vk::PhysicalDevice>,
    platforms: Vec<Platform>,
}

impl Instance {
    pub fn new(version: u32, layers: &[&CStr], extensions: &[&CStr]) -> Result<Self> {
        let entry = load()?;
        // SAFETY: the loader is open.
        if unsafe { entry.try_enumerate_instance_version() }.during("asking for its version")?.is_none() {
            return Err(Error::refused("the Vulkan loader is version 1.0, and 1.1 is needed"));
        }
        // SAFETY: as above.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }.during("listing extensions")?;
        let offers = |name: &CStr| offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name));
        let (platforms, mut names): (Vec<_>, Vec<_>) =
            SURFACE_EXTENSIONS.into_iter().filter(|row| offers(row.1)).unzip();
        names.extend((!platforms.is_empty()).then_some(khr::surface::NAME));
        let names: Vec<_> = names.iter().chain(extensions).map(|name| name.as_ptr()).collect();
        let layers: Vec<_> = layers.iter().map(|name| name.as_ptr()).collect();
        let application = vk::ApplicationInfo::default().engine_name(c"mgl").api_version(version);
        let info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_layer_names(&layers)
            .enabled_extension_names(&names);
        // SAFETY: the description borrows everything that it points to.
        let raw = unsafe { entry.create_instance(&info, None) }.during("starting; is a Vulkan driver installed?")?;
        let mut instance = Self { raw, entry, version, devices: Vec::new(), platforms };
        // SAFETY: the instance is live.
        instance.devices = unsafe { instance.raw.enumerate_physical_devices() }.during("listing devices")?;
        Ok(instance)
    }

    pub fn has_surfaces_on(&self, platform: Platform) -> bool {
        self.platforms.contains(&platform)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: every device and surface holds the instance, so none is left.
        unsafe { self.raw.destroy_instance(None) };
    }
}

/// The loader that an Android launcher has opened, which may hold a driver of the user's choice, or else the system's.
fn load() -> Result<ash::Entry> {
    let Some(text) = std::env::var("VULKAN_PTR").ok().filter(|text| !text.is_empty()) else {
        // SAFETY: the system's Vulkan loader is trusted to start.
        let entry = unsafe { ash::Entry::load() };
        return entry.map_err(|error| Error::refused(format!("no Vulkan loader is installed: {error}")));
    };
    let handle = usize::from_str_radix(text.trim_start_matches("0x"), 16).ok().filter(|&handle| handle != 0);
    let handle = handle.ok_or_else(|| Error::refused(format!("VULKAN_PTR is {text:?}, not a hexadecimal handle")))?;
    // SAFETY: the launcher vouches for the handle, and for the loader's entry having its specified type. The library
    // is the launcher's, so it is never closed.
    unsafe {
        let library = libloading::os::unix::Library::from_raw(std::ptr::with_exposed_provenance_mut::<c_void>(handle));
        let library = std::mem::ManuallyDrop::new(library);
        let symbol = library.get::<vk::PFN_vkGetInstanceProcAddr>(c"vkGetInstanceProcAddr");
        let symbol = symbol.map_err(|error| Error::refused(format!("VULKAN_PTR is not a Vulkan loader: {error}")))?;
        Ok(ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr: *symbol }))
    }
}
