//! What was found when a display was opened.

use mgl_hal as hal;

use super::Support;
use crate::Version;
use crate::context::features;

/// The adapters that were found, and the choice among them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The best first.
    pub adapters: Vec<AdapterReport>,
    /// The position of the one in use.
    pub chosen: usize,
    /// Why that one.
    pub reason: String,
    /// Each plugin or adapter that was skipped, with its reason.
    pub skipped: Vec<String>,
}

/// One adapter of one backend.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AdapterReport {
    /// The backend's name.
    pub backend: String,
    /// The device's name.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// The major and minor version of the backend's API.
    pub api_version: [u32; 2],
    /// Whether it runs on the CPU.
    pub software: bool,
    /// The highest version of OpenGL on it.
    pub gl_version: Version,
    /// Each feature that some device lacks, and how this one provides it.
    pub features: Vec<(&'static str, Support)>,
}

impl AdapterReport {
    pub(crate) fn new(backend: &str, adapter: &hal::Adapter) -> Self {
        Self {
            backend: backend.to_owned(),
            name: adapter.name.as_str().to_owned(),
            driver: adapter.driver.as_str().to_owned(),
            api_version: adapter.capabilities.api_version,
            software: adapter.kind == hal::AdapterKind::Software,
            gl_version: features::version(&adapter.capabilities),
            features: features::table(&adapter.capabilities).collect(),
        }
    }
}
