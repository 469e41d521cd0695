//! Plays glvnd's part towards the host's vendor library.
//!
//! mgl may itself be running as a glvnd vendor, and glvnd cannot be entered twice: a nested `eglMakeCurrent` aborts.
//! So the host's vendor is started directly, with a table of our own in place of glvnd's (`glvnd/libeglabi.h`).

use std::env;
use std::ffi::c_void;
use std::path::{Path, PathBuf};

use mgl_hal::{Error, Result};

use super::context::binding;
use super::library::{GetPlatformDisplay, GetProcAddress, Loaded, symbol};
use super::{Handle, OPENGL_ES_API};

const ABI_VERSION: u32 = 2;
const DIRECTORIES: &str = "/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d";

/// The manifests that glvnd would read, less mgl's own.
pub(super) fn manifests() -> Vec<PathBuf> {
    let is_host = |path: &PathBuf| path.file_name().is_some_and(|name| !name.to_string_lossy().contains("mgl"));
    let listed = env::var_os("__EGL_VENDOR_LIBRARY_FILENAMES").unwrap_or_default();
    let listed: Vec<_> = env::split_paths(&listed).filter(is_host).collect();
    if !listed.is_empty() {
        return listed;
    }
    let directories = env::var_os("__EGL_VENDOR_LIBRARY_DIRS").unwrap_or_else(|| DIRECTORIES.into());
    let in_directory = |directory: PathBuf| {
        let entries = directory.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let mut files: Vec<_> = entries.filter(|path| path.extension().is_some_and(|it| it == "json")).collect();
        files.sort();
        files
    };
    env::split_paths(&directories).flat_map(in_directory).filter(is_host).collect()
}

/// The library that a manifest names.
pub(super) fn library_path(manifest: &Path) -> Result<PathBuf> {
    let refuse = |reason: &dyn std::fmt::Display| Error::refused(format!("{}: {reason}", manifest.display()));
    let bytes = std::fs::read(manifest).map_err(|error| refuse(&error))?;
    let json: serde_json::Value = serde_json::from_slice(&bytes).map_err(|error| refuse(&error))?;
    let path = json["ICD"]["library_path"].as_str().ok_or_else(|| refuse(&"it has no library_path"))?;
    // A bare name is for the dynamic linker to find.
    Ok(if path.contains('/') { manifest.with_file_name("").join(path) } else { path.into() })
}

/// `__EGLapiExports`.
#[repr(C)]
struct Exports {
    thread_init: extern "C" fn(),
    current_api: extern "C" fn() -> u32,
    current_vendor: extern "C" fn() -> Handle,
    current_context: extern "C" fn() -> Handle,
    current_display: extern "C" fn() -> Handle,
    current_surface: extern "C" fn(i32) -> Handle,
    dispatch_entry: extern "C" fn(Handle, i32) -> Handle,
    set_error: extern "C" fn(i32),
    set_last_vendor: extern "C" fn(Handle) -> u32,
    vendor_of_display: extern "C" fn(Handle) -> Handle,
    vendor_of_device: extern "C" fn(Handle) -> Handle,
    set_vendor_of_device: extern "C" fn(Handle, Handle) -> u32,
}

macro_rules! exports {
    ($($name:ident($($ty:ty),*) -> $result:ty = $value:expr;)+) => {
        static EXPORTS: Exports = Exports {$($name: {
            extern "C" fn $name($(_: $ty),*) -> $result {
                $value
            }
            $name
        }),+};
    };
}

/// What a vendor knows itself by.
const VENDOR: Handle = 1;

// The entries that answer 0 serve the vendor's dispatch stubs, which then fail cleanly. We never call those.
exports! {
    thread_init() -> () = ();
    current_api() -> u32 = OPENGL_ES_API;
    current_vendor() -> Handle = if binding().context == 0 { 0 } else { VENDOR };
    current_context() -> Handle = binding().context;
    current_display() -> Handle = binding().display;
    current_surface(i32) -> Handle = binding().surface();
    dispatch_entry(Handle, i32) -> Handle = 0;
    set_error(i32) -> () = ();
    set_last_vendor(Handle) -> u32 = 1;
    vendor_of_display(Handle) -> Handle = 0;
    vendor_of_device(Handle) -> Handle = 0;
    set_vendor_of_device(Handle, Handle) -> u32 = 1;
}

/// `__EGLapiImports`.
#[derive(Default)]
#[repr(C)]
struct Imports {
    get_platform_display: Option<GetPlatformDisplay>,
    supports_api_and_vendor_string: [*const c_void; 2],
    get_proc_address: Option<GetProcAddress>,
    rest: [*const c_void; 7],
}

/// Starts a vendor library.
pub(super) fn start(library: &Loaded) -> Result<(GetPlatformDisplay, GetProcAddress)> {
    type Main = unsafe extern "C" fn(u32, &'static Exports, Handle, &mut Imports) -> u32;
    let mut imports = Imports::default();
    // SAFETY: `libeglabi.h` declares it so.
    let started = unsafe { symbol::<Main>(library, "__egl_Main")?(ABI_VERSION, &EXPORTS, VENDOR, &mut imports) };
    let functions = imports.get_platform_display.zip(imports.get_proc_address).filter(|_| started != 0);
    functions.ok_or_else(|| Error::refused("the vendor library refused to start"))
}
