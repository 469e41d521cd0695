//! For Rust programs that call GL through function pointers, as glow does, on a context made with `mgl-core`.

use crate::compat;
use crate::current::Current;
use mgl_core::{Context, Profile, Result};
use std::ffi::c_void;
use std::rc::Rc;

/// The address of a GL command, or null for an unknown name. It acts on the calling thread's [`CurrentContext`].
pub fn get_proc_address(name: &str) -> *const c_void {
    crate::lookup::address_of(name.as_bytes())
}

/// A context that the commands of [`get_proc_address`] act on, on this thread, until it is dropped or another is made
/// current. Vertices and indices must come from buffers.
///
/// ```no_run
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let mut current = mgl_capi::CurrentContext::new(mgl_core::Context::builder().headless(64, 64)?)?;
/// // With glow: `glow::Context::from_loader_function(mgl_capi::get_proc_address)`.
/// assert!(!mgl_capi::get_proc_address("glClear").is_null());
/// println!("OpenGL {}", current.with(|context| context.version()));
/// # Ok(())
/// # }
/// ```
// An `Rc` gives it an address that stays, and keeps it on this thread.
pub struct CurrentContext(Rc<Current>);

impl CurrentContext {
    /// Makes a context current on this thread.
    pub fn new(mut context: Context) -> Result<Self> {
        let compat = (context.profile() == Profile::Compatibility).then(|| compat::create(&mut context)).transpose()?;
        let current = Self(Rc::new(Current::new(context, compat)));
        current.make_current();
        Ok(current)
    }

    /// Makes it current again, after another was.
    pub fn make_current(&self) {
        // SAFETY: it never leaves this thread, and `drop` replaces it.
        unsafe { Current::set(Some(&self.0)) };
    }

    /// Lends out the context, to present or resize for example, and then makes it current. Meanwhile none is.
    pub fn with<T>(&mut self, action: impl FnOnce(&mut Context) -> T) -> T {
        // SAFETY: no command can reach the context while it is not current, and `self` is borrowed until it is.
        let result = action(unsafe {
            Current::set(None);
            self.0.flushed()
        });
        self.make_current();
        result
    }
}

impl Drop for CurrentContext {
    fn drop(&mut self) {
        // SAFETY: the current context is only compared with this one.
        unsafe {
            if Current::get().is_some_and(|current| std::ptr::eq(current, &*self.0)) {
                Current::set(None);
            }
        }
    }
}

impl std::fmt::Debug for CurrentContext {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CurrentContext").finish_non_exhaustive()
    }
}
