//! Finds the host's EGL libraries. They are loaded once, and never unloaded.

use std::ffi::{OsStr, c_char, c_void};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use mgl_hal::{Error, Result};

use super::{Egl, Handle, vendor};
use crate::ffi::c_name;

pub(super) type GetProcAddress = unsafe extern "system" fn(*const c_char) -> *const c_void;
pub(super) type GetPlatformDisplay = unsafe extern "system" fn(u32, *mut c_void, *const isize) -> Handle;

/// An implementation of EGL and GLES.
pub(crate) struct Library {
    pub(crate) name: String,
    pub(super) egl: Egl,
    get_proc_address: GetProcAddress,
    /// Android has only `eglGetDisplay`, and so may a plain library elsewhere.
    pub(super) has_platforms: bool,
}

/// Every library that loads, or what to install.
pub(crate) fn libraries() -> Result<&'static [Library]> {
    static LIBRARIES: OnceLock<Result<Vec<Library>>> = OnceLock::new();
    LIBRARIES.get_or_init(find).as_deref().map_err(Error::clone)
}

fn find() -> Result<Vec<Library>> {
    if let Some(path) = std::env::var_os("MGL_GLES_LIBRARY").filter(|path| !path.is_empty()) {
        return Ok(vec![Library::plain(&path)?]);
    }
    if cfg!(target_os = "android") {
        return Ok(vec![Library::plain("libEGL.so".as_ref())?]);
    }
    let (mut found, mut reasons) = (Vec::new(), String::new());
    let mut keep = |library: Result<Library>, found: &mut Vec<Library>| match library {
        Ok(library) => found.push(library),
        Err(error) => reasons += &format!(" ({error})"),
    };
    for manifest in vendor::manifests() {
        keep(Library::vendor(&manifest), &mut found);
    }
    if found.is_empty() {
        keep(Library::plain("libEGL.so.1".as_ref()), &mut found);
    }
    if found.is_empty() {
        let advice = "no OpenGL ES driver was found; install one, such as libegl-mesa0 and libgl1-mesa-dri";
        return Err(Error::refused(format!("{advice}{reasons}")));
    }
    Ok(found)
}

/// A library that is never unloaded.
pub(super) type Loaded = ManuallyDrop<libloading::Library>;

pub(super) fn open(path: &OsStr) -> Result<Loaded> {
    // SAFETY: it is a library of the system's graphics stack, or one that the user has named as such.
    match unsafe { libloading::Library::new(path) } {
        Ok(library) => Ok(ManuallyDrop::new(library)),
        Err(error) => {
            let cause = std::error::Error::source(&error).unwrap_or(&error);
            Err(Error::refused(format!("cannot load {}: {cause}", path.display())))
        }
    }
}

/// A function of a library or of those that it depends on.
///
/// # Safety
/// `F` is the function's type.
pub(super) unsafe fn symbol<F: Copy>(library: &Loaded, name: &str) -> Result<F> {
    // SAFETY: as the caller promises.
    unsafe { library.get::<F>(name) }.map(|symbol| *symbol).map_err(|_| Error::refused(format!("{name} is missing")))
}

impl Library {
    fn plain(path: &OsStr) -> Result<Self> {
        let (library, name) = (&open(path)?, path.display().to_string());
        // SAFETY: an address is only passed on, as what it is.
        let address = |name: &str| unsafe { symbol::<*const c_void>(library, name) }.ok();
        // Calls to these would come back to mgl.
        if ["__glDispatchInit", "__egl_Main"].into_iter().any(|name| address(name).is_some()) {
            return Err(Error::refused(format!("{name} is glvnd or a vendor of it, not a plain EGL library")));
        }
        // SAFETY: EGL declares it so.
        let get_proc_address: GetProcAddress = unsafe { symbol(library, "eglGetProcAddress") }?;
        // SAFETY: both give EGL's functions by name.
        let egl = unsafe {
            Egl::load(&|name, _| {
                let name = format!("egl{name}");
                address(&name).unwrap_or_else(|| look_up(get_proc_address, &name))
            })
        };
        let has_platforms = !cfg!(target_os = "android") && address("eglGetPlatformDisplay").is_some();
        Ok(Self { name, egl, get_proc_address, has_platforms })
    }

    fn vendor(manifest: &Path) -> Result<Self> {
        let path: PathBuf = vendor::library_path(manifest)?;
        let (get_platform_display, get_proc_address) = vendor::start(&open(path.as_os_str())?)?;
        // SAFETY: the vendor gives EGL's functions by name.
        let egl = unsafe {
            Egl::load(&|name, _| match name {
                "GetPlatformDisplay" => get_platform_display as *const c_void,
                _ => look_up(get_proc_address, &format!("egl{name}")),
            })
        };
        Ok(Self { name: path.display().to_string(), egl, get_proc_address, has_platforms: true })
    }

    /// A GLES function. Only the version and extensions tell whether it works.
    pub(crate) fn function(&self, name: &str) -> *const c_void {
        look_up(self.get_proc_address, name)
    }
}

fn look_up(get_proc_address: GetProcAddress, name: &str) -> *const c_void {
    // SAFETY: the name ends with a NUL.
    let address = unsafe { get_proc_address(c_name(name).as_ptr()) };
    #[cfg(test)]
    let address = crate::fault_tests::intercept(name, address).unwrap_or(address);
    address
}
