//! The OpenGL ES backend of mgl, for ES 3.0 to 3.2 through EGL.
//!
//! GLES can only be called where a context is current, but a [`Device`] is called from any thread. So the device
//! only records what an object is, and the first queue to use the object makes it. Programs are the exception: they
//! are compiled at once, on a helper context where the thread has none.
//!
//! `MGL_GLES_LIBRARY` names a `libEGL` to use in place of the system's, such as ANGLE's.

mod device;
mod egl;
mod enums;
#[cfg(test)]
mod fault_tests;
mod ffi;
mod formats;
mod gl;
mod objects;
mod probe;
mod program;
mod queue;

use mgl_hal::{Adapter, Backend, Device, Error, Name, NativeDisplay, Result};

mgl_hal::export_plugin!(backend);

/// The backend, for linking statically.
pub fn backend() -> Box<dyn Backend> {
    Box::new(Gles)
}

struct Gles;

impl Backend for Gles {
    fn name(&self) -> Name {
        Name::new("gles")
    }

    unsafe fn probe(&self, display: &NativeDisplay) -> Result<Vec<Adapter>> {
        let (mut adapters, mut reasons) = (Vec::new(), Vec::new());
        for (index, library) in (0..).zip(egl::libraries()?) {
            // SAFETY: the caller vouches for the connection.
            match unsafe { probe::Host::get(library, display) } {
                Ok(host) => adapters.push(Adapter { index, ..host.adapter }),
                Err(error) => reasons.push(format!("{}: {error}", library.name)),
            }
        }
        if adapters.is_empty() { Err(Error::refused(reasons.join("; "))) } else { Ok(adapters) }
    }

    unsafe fn open(&self, display: &NativeDisplay, adapter: &Adapter) -> Result<Box<dyn Device>> {
        let library = egl::libraries()?.get(adapter.index as usize);
        let library = library.ok_or_else(|| Error::refused("the adapter is not one of this backend's"))?;
        // SAFETY: the caller vouches for the connection.
        let host = unsafe { probe::Host::get(library, display) }?;
        Ok(Box::new(device::GlesDevice::open(host, &adapter.capabilities)?))
    }
}
