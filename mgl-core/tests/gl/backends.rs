//! The choice of a backend.

use mgl_core::surface::Display;

use crate::harness::*;

#[test]
fn a_foreign_plugin_is_skipped_with_its_reason() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("libmgl_backend_vk.so"), "not a library").unwrap();
    let mut config = config("vk");
    config.plugin_path.push(folder.path().into());
    let display = Display::headless(&config).unwrap();
    assert!(matches!(display.report().skipped.as_slice(), [reason] if reason.contains("libmgl_backend_vk.so: ")));
    assert_eq!(display.report().adapters[display.report().chosen].backend, "vk");
}

#[test]
fn with_no_backend_the_error_says_what_to_install() {
    let message = Display::headless(&config("metal")).unwrap_err().to_string();
    assert!(message.contains("no libmgl_backend_metal.so") && message.contains("Install a Vulkan"), "{message}");
}
