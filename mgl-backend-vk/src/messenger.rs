//! Hands what the validation layers say to a listener.

use std::ffi::c_void;
use std::sync::Arc;

use ash::{ext, vk};
use mgl_hal::Result;

use crate::error::During;

pub type Listener = Arc<dyn Fn(&str) + Send + Sync>;

/// The log, if the environment turns a layer on. With no listener, layers print for themselves.
pub fn default_listener() -> Option<Listener> {
    let has_layers = std::env::var_os("VK_INSTANCE_LAYERS").is_some_and(|layers| !layers.is_empty());
    (has_layers && log::log_enabled!(log::Level::Error))
        .then(|| Arc::new(|message: &str| log::error!("{message}")) as Listener)
}

pub struct Messenger {
    raw: vk::DebugUtilsMessengerEXT,
    api: ext::debug_utils::Instance,
    /// Boxed, so that the layers can hold its address.
    _listener: Box<Listener>,
}

impl Messenger {
    /// # Safety
    /// The instance has `VK_EXT_debug_utils`, and outlives the messenger.
    pub unsafe fn new(entry: &ash::Entry, instance: &ash::Instance, listener: Listener) -> Result<Self> {
        use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
        let (api, mut listener) = (ext::debug_utils::Instance::new(entry, instance), Box::new(listener));
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::ERROR | Severity::WARNING)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(forward))
            .user_data((&raw mut *listener).cast());
        // SAFETY: by the caller's promise.
        let raw = unsafe { api.create_debug_utils_messenger(&info, None) }.during("listening to its layers")?;
        Ok(Self { raw, api, _listener: listener })
    }

    /// # Safety
    /// The instance is still live.
    pub unsafe fn destroy(self) {
        // SAFETY: by the caller's promise.
        unsafe { self.api.destroy_debug_utils_messenger(self.raw, None) };
    }
}

unsafe extern "system" fn forward(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    listener: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer gives a message, and the messenger keeps the listener.
    let (message, listener) = unsafe { ((*data).message_as_c_str(), &*listener.cast::<Listener>()) };
    listener(&message.unwrap_or_default().to_string_lossy());
    vk::FALSE
}
