//! Checks on mgl that the driver underneath makes.

use crate::backend::Backend;

/// The variables that make the driver print every misuse.
pub fn validation(backend: Backend) -> &'static [(&'static str, &'static str)] {
    match backend {
        Backend::Vk => &[
            ("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"),
            ("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"),
        ],
        Backend::Gles => &[("MESA_DEBUG", "1")],
    }
}

/// Whether a line of output comes from those checks.
pub fn is_complaint(line: &str) -> bool {
    const DRIVERS: [&str; 3] = ["Validation Error", "Validation Warning", "Mesa: User error"];
    const MGL: [&str; 3] = ["host GLES: ", "the host refused", "beyond the device's capabilities"];
    DRIVERS.iter().chain(&MGL).any(|mark| line.contains(mark))
}
