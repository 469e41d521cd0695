//! The backends that are linked in, and the plugins on disk.

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mgl_hal::Backend;
use parking_lot::Mutex;

use crate::Config;

const FILE_PREFIX: &str = "libmgl_backend_";

type Constructor = fn() -> Box<dyn Backend>;

const LINKED: &[(&str, Constructor)] = &[
    #[cfg(feature = "vulkan")]
    ("vk", mgl_backend_vk::backend),
    #[cfg(feature = "gles")]
    ("gles", mgl_backend_gles::backend),
];

/// A backend, or why the file that should hold one was skipped.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub origin: String,
    pub backend: Result<Arc<dyn Backend>, String>,
}

/// The library or executable that this code is in.
pub(crate) fn own_file() -> Option<PathBuf> {
    // SAFETY: all zeros is a valid `Dl_info`, and `dladdr` fills it with strings that last as long as this code.
    let name = unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        let found = libc::dladdr(own_file as *const _, &raw mut info) != 0 && !info.dli_fname.is_null();
        found.then(|| CStr::from_ptr(info.dli_fname))?
    };
    let path = Path::new(OsStr::from_bytes(name.to_bytes()));
    // For an executable this is `argv[0]`, which need not be a path.
    if path.to_string_lossy().contains(".so") { std::path::absolute(path).ok() } else { std::env::current_exe().ok() }
}

/// The folders that are searched, in order.
pub(super) fn search_path(config: &Config) -> Vec<PathBuf> {
    let own = own_file().and_then(|file| Some(file.parent()?.to_owned()));
    let beside = own.into_iter().flat_map(|folder| {
        let library_folder = folder.with_file_name("lib");
        [(folder != library_folder).then_some(folder), Some(library_folder)]
    });
    config.plugin_path.iter().cloned().chain(beside.flatten()).collect()
}

/// Every backend that the configuration allows. Of two with one name, the first stands: those in the configured
/// folders, then those linked in, then those beside mgl.
pub(crate) fn candidates(config: &Config) -> Vec<Candidate> {
    let mut found: Vec<(String, Candidate)> = Vec::new();
    let mut offer = |name: &str, origin: String, load: &dyn Fn() -> Result<Box<dyn Backend>, String>| {
        let taken = found.iter().any(|(other, candidate)| other == name && candidate.backend.is_ok());
        if !taken && config.backend.as_ref().is_none_or(|wanted| wanted == name) {
            found.push((name.to_owned(), load_once(origin, load)));
        }
    };
    let folders = search_path(config);
    let (configured, beside) = folders.split_at(config.plugin_path.len());
    for (name, file) in plugin_files(configured) {
        offer(&name, file.display().to_string(), &|| load(&file));
    }
    for (name, make) in LINKED {
        offer(name, format!("the built-in {name} backend"), &|| Ok(make()));
    }
    for (name, file) in plugin_files(beside) {
        offer(&name, file.display().to_string(), &|| load(&file));
    }
    found.into_iter().map(|(_, candidate)| candidate).collect()
}

/// Each plugin file, with the backend's name that its own name gives.
fn plugin_files(folders: &[PathBuf]) -> Vec<(String, PathBuf)> {
    let in_folder = |folder: &PathBuf| {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let name = |file: &OsStr| Some(file.to_str()?.strip_prefix(FILE_PREFIX)?.strip_suffix(".so")?.to_owned());
        let mut files: Vec<_> = entries.filter_map(|entry| Some((name(&entry.file_name())?, entry.path()))).collect();
        files.sort();
        files
    };
    folders.iter().flat_map(in_folder).collect()
}

fn load_once(origin: String, load: &dyn Fn() -> Result<Box<dyn Backend>, String>) -> Candidate {
    static LOADED: Mutex<Vec<Candidate>> = Mutex::new(Vec::new());
    let mut loaded = LOADED.lock();
    loaded.iter().find(|candidate| candidate.origin == origin).cloned().unwrap_or_else(|| {
        let candidate = Candidate { origin, backend: load().map(Arc::from) };
        loaded.push(candidate.clone());
        candidate
    })
}

fn load(file: &Path) -> Result<Box<dyn Backend>, String> {
    let describe = |error: libloading::Error| std::error::Error::source(&error).unwrap_or(&error).to_string();
    // SAFETY: whoever puts a library into a plugin folder vouches for its initialisers.
    let library = unsafe { libloading::Library::new(file) }.map_err(describe)?;
    let library = std::mem::ManuallyDrop::new(library);
    let symbol = mgl_hal::plugin::entry_symbol(file);
    // SAFETY: a symbol of this name is an `Entry`.
    let entry = unsafe { library.get::<mgl_hal::plugin::Entry>(symbol.as_bytes()) };
    let entry = entry.map_err(|_| format!("it is not an mgl plugin: it has no symbol {symbol}"))?;
    // SAFETY: the library is never dropped, so it is never unloaded.
    unsafe { mgl_hal::plugin::load(*entry) }.map_err(|error| error.to_string())
}
