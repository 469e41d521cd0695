//! The Vulkan loader, and an instance for one window system.

use std::ffi::{CStr, c_void};

use ash::{khr, vk};
use mgl_hal::{Error, Platform, Result};

use crate::error::During;
use crate::exit;
use crate::messenger::{Listener, Messenger};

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
    pub platform: Platform,
    /// Whether Xlib's windows are reached through XCB, which is all that some drivers know.
    pub through_xcb: bool,
    messenger: Option<Messenger>,
}

impl Instance {
    pub fn new(version: u32, platform: Platform, layers: &[&CStr], listener: Option<Listener>) -> Result<Self> {
        let entry = load()?;
        // SAFETY: the loader is open.
        if unsafe { entry.try_enumerate_instance_version() }.during("asking for its version")?.is_none() {
            return Err(Error::refused("the Vulkan loader is version 1.0, and 1.1 is needed"));
        }
        let surface = SURFACE_EXTENSIONS.into_iter().find(|row| row.0 == platform);
        let names: Vec<_> = surface.into_iter().flat_map(|row| [khr::surface::NAME, row.1]).collect();
        let names: Vec<_> = names
            .into_iter()
            .chain(listener.as_ref().map(|_| ash::ext::debug_utils::NAME))
            .map(|name| name.as_ptr())
            .collect();
        let layer_names: Vec<_> = layers.iter().map(|name| name.as_ptr()).collect();
        let application = vk::ApplicationInfo::default().engine_name(c"mgl").api_version(version);
        let info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_layer_names(&layer_names)
            .enabled_extension_names(&names);
        // SAFETY: the description borrows everything that it points to.
        let raw = match unsafe { entry.create_instance(&info, None) } {
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => return Err(Error::refused("no Vulkan driver is installed")),
            Err(vk::Result::ERROR_EXTENSION_NOT_PRESENT) if platform == Platform::Xlib => {
                let mut instance = Self::new(version, Platform::Xcb, layers, listener)?;
                (instance.platform, instance.through_xcb) = (platform, true);
                return Ok(instance);
            }
            Err(vk::Result::ERROR_EXTENSION_NOT_PRESENT) if surface.is_some() => {
                return Err(Error::refused(format!("no Vulkan driver can present on {platform:?}")));
            }
            other => other.during("starting")?,
        };
        let mut instance =
            Self { raw, entry, version, devices: Vec::new(), platform, through_xcb: false, messenger: None };
        // SAFETY: the extension is enabled, and the instance destroys the messenger first.
        let messenger = listener.map(|listener| unsafe { Messenger::new(&instance.entry, &instance.raw, listener) });
        instance.messenger = messenger.transpose()?;
        // SAFETY: the instance is live.
        instance.devices = unsafe { instance.raw.enumerate_physical_devices() }.during("listing devices")?;
        Ok(instance)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if exit::has_begun() {
            return;
        }
        // SAFETY: every device and surface holds the instance, so none is left.
        unsafe {
            if let Some(messenger) = self.messenger.take() {
                messenger.destroy();
            }
            self.raw.destroy_instance(None);
        }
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
