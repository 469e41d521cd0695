//! Settings, and the one place that reads them from the environment.

use std::path::PathBuf;

use crate::Version;

/// How mgl chooses and uses a device.
///
/// [`Config::from_env`] is what contexts use unless they are given another; the default ignores the environment and
/// has no cache.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// `MGL_BACKEND`: use only the backend of this name, such as `vk` or `gles`.
    pub backend: Option<String>,
    /// `MGL_DEVICE_PROFILE`: lower the device to a phone's features and limits.
    pub device_profile: Option<String>,
    /// `MGL_PLUGIN_PATH`: folders that are searched for plugins, before those beside mgl itself.
    pub plugin_path: Vec<PathBuf>,
    /// `MGL_CACHE_DIR`: where translated programs are kept. If it is unset, that is `mgl` in the user's cache folder;
    /// if it is empty, nowhere.
    pub cache_dir: Option<PathBuf>,
    /// `MGL_LOG`: a filter in the syntax of `RUST_LOG`, for whoever installs the logger. mgl-core installs none.
    pub log: Option<String>,
    /// `MGL_GL_VERSION`: report this version, such as `3.3`, in place of the device's.
    pub gl_version: Option<Version>,
    /// `MGL_STRICT_GLSL=1`: reject all GLSL that the specification rejects.
    pub strict_glsl: bool,
    /// `MGL_DUMP_DIR`: save the sources, log and translation of each program that fails.
    pub dump_dir: Option<PathBuf>,
    /// `MGL_DISABLE`: device features to do without, by their names in `mgl_hal::Features`, separated by commas.
    pub disabled_features: Vec<String>,
    /// `MGL_HUD=1`: show each frame's time, draws and render passes, and the compiles that draws have waited for.
    pub hud: bool,
}

impl Config {
    /// The settings that the `MGL_*` variables give. An empty variable counts as unset, but for `MGL_CACHE_DIR`.
    pub fn from_env() -> Self {
        let path = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let text = |name| path(name).map(|value| value.to_string_lossy().into_owned());
        let is_on = |name| text(name).is_some_and(|value| value != "0");
        // On Android the temporary folder is the app's own cache folder.
        let app_cache = || cfg!(target_os = "android").then(std::env::temp_dir);
        let user_cache = || path("XDG_CACHE_HOME").or_else(|| Some(path("HOME")?.join(".cache"))).or_else(app_cache);
        let cache_is_named = std::env::var_os("MGL_CACHE_DIR").is_some();
        let version = |text: String| text.parse().inspect_err(|error| log::warn!("MGL_GL_VERSION: {error}")).ok();
        Self {
            backend: text("MGL_BACKEND"),
            device_profile: text("MGL_DEVICE_PROFILE"),
            plugin_path: path("MGL_PLUGIN_PATH").iter().flat_map(std::env::split_paths).collect(),
            cache_dir: if cache_is_named { path("MGL_CACHE_DIR") } else { user_cache().map(|dir| dir.join("mgl")) },
            log: text("MGL_LOG"),
            gl_version: text("MGL_GL_VERSION").and_then(version),
            strict_glsl: is_on("MGL_STRICT_GLSL"),
            hud: is_on("MGL_HUD"),
            dump_dir: path("MGL_DUMP_DIR"),
            disabled_features: text("MGL_DISABLE").iter().flat_map(|list| list.split(',')).map(String::from).collect(),
        }
    }
}
