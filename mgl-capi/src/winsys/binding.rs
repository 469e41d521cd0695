//! What each thread has current, and the commands of EGL and GLX that act on it.

use super::{Drawable, Fault, SharedContext};
use crate::current::Current;
use mgl_core::{Context, Synchronization};
use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::Ordering;

#[derive(Clone, Copy, PartialEq)]
pub enum Api {
    Egl,
    #[cfg(target_os = "linux")]
    Glx,
}

/// The handles that the program knows a binding by.
#[derive(Clone, Copy)]
pub struct Names {
    pub api: Api,
    pub display: usize,
    pub context: usize,
    pub draw: usize,
    pub read: usize,
}

impl Names {
    /// All zero, unless this API has made a context current.
    pub fn current(api: Api) -> Self {
        let names = BINDING.with_borrow(|slot| slot.0.as_ref().map(|binding| binding.names));
        names.filter(|names| names.api == api).unwrap_or(Self { api, display: 0, context: 0, draw: 0, read: 0 })
    }
}

/// A current context. It keeps its objects alive, even after the program has destroyed them.
pub struct Binding {
    pub context: Arc<SharedContext>,
    /// The one drawn to, and the one read from.
    pub drawables: Option<[Arc<Drawable>; 2]>,
    pub names: Names,
}

/// Releases the context of a thread that ends, so that another can bind it.
struct ReleaseAtExit;

impl Drop for ReleaseAtExit {
    fn drop(&mut self) {
        crate::guard(unbind);
    }
}

/// A thread's binding. It has no destructor, so that `atexit` handlers can still use it.
struct Slot(ManuallyDrop<Option<Binding>>);

/// Android frees every thread-local when its thread ends, and may free this one before [`ReleaseAtExit`] runs.
#[cfg(target_os = "android")]
impl Drop for Slot {
    fn drop(&mut self) {
        // SAFETY: none is made current.
        unsafe { Current::set(None) };
        crate::guard(|| self.0.take().map(Binding::release));
    }
}

thread_local! {
    static BINDING: RefCell<Slot> = const { RefCell::new(Slot(ManuallyDrop::new(None))) };
    static AT_EXIT: ReleaseAtExit = const { ReleaseAtExit };
}

fn replace(binding: Option<Binding>) -> Option<Binding> {
    // SAFETY: the binding has its context to itself, and keeps it alive until it is replaced.
    unsafe { Current::set(binding.as_ref().map(|binding| &binding.context.current)) };
    BINDING.with_borrow_mut(|slot| std::mem::replace(&mut *slot.0, binding))
}

impl Binding {
    /// Runs `action` on the context, after the vertices that it has gathered are drawn.
    fn with<T>(&self, action: impl FnOnce(&mut Context) -> mgl_core::Result<T>) -> Result<T, Fault> {
        // SAFETY: the binding has its context to itself, and no GL command runs while EGL or GLX does.
        Ok(action(unsafe { self.context.current.flushed() })?)
    }

    fn attach(&self) -> Result<(), Fault> {
        self.context.has_drawable.store(self.drawables.is_some(), Ordering::Relaxed);
        self.with(|gl| {
            self.drawables.iter().flatten().try_for_each(|drawable| drawable.follow_program().map(drop))?;
            let surface = |index: usize| self.drawables.as_ref().map(|drawables| &drawables[index].surface);
            gl.set_surfaces(surface(0), surface(1))
        })
        .map_err(|fault| self.drawables.iter().flatten().fold(fault, |fault, drawable| drawable.blame(fault)))
    }

    /// Lets go of the context, its drawables and its device's hold on this thread. Failures have been logged, and must
    /// not keep a program from leaving a lost context.
    fn release(self) {
        let _ = self.with(|gl| {
            let flushed = if self.context.request.flush_on_release { gl.flush() } else { Ok(()) };
            flushed.and(gl.set_surfaces(None, None)).and(gl.release_thread())
        });
        self.context.has_drawable.store(false, Ordering::Relaxed);
        self.context.is_bound.store(false, Ordering::Release);
    }
}

fn unbind() {
    if let Some(binding) = replace(None) {
        binding.release();
    }
}

/// Makes a context current on this thread.
pub fn bind(binding: Binding) -> Result<(), Fault> {
    let context = &binding.context;
    if binding.drawables.iter().flatten().any(|drawable| !Arc::ptr_eq(&drawable.screen, &context.screen)) {
        log::error!("the context and the drawable were made on different displays");
        return Err(Fault::Mismatch);
    }
    let stays = BINDING.with_borrow(|slot| slot.0.as_ref().is_some_and(|old| Arc::ptr_eq(&old.context, context)));
    if !stays {
        if context.is_bound.swap(true, Ordering::Acquire) {
            return Err(Fault::Busy);
        }
        unbind();
        // The main thread's end is the process's, when the window system may be gone already.
        // SAFETY: these calls only return numbers.
        if unsafe { libc::gettid() != libc::getpid() } {
            let _ = AT_EXIT.try_with(|_| ());
        }
    }
    let attached = binding.attach();
    replace(Some(binding));
    if attached.is_err() {
        unbind();
    }
    attached
}

/// Makes no context current, if the current one is this API's.
pub fn release(api: Api) {
    if Names::current(api).context != 0 {
        unbind();
    }
}

/// Shows a drawable's back buffer, through the current context.
pub fn swap(drawable: &Drawable) -> Result<(), Fault> {
    BINDING.with_borrow(|slot| {
        let Some(binding) = slot.0.as_ref().filter(|binding| Arc::ptr_eq(&binding.context.screen, &drawable.screen))
        else {
            log::error!("a drawable cannot be swapped unless a context of its display is current");
            return Err(Fault::Mismatch);
        };
        binding.with(|gl| gl.present(&drawable.surface)).map_err(|fault| drawable.blame(fault))?;
        if drawable.follow_program()? { binding.attach() } else { Ok(()) }
    })
}

/// Waits for the current context's commands, if there is one.
pub fn finish() -> Result<(), Fault> {
    BINDING.with_borrow(|slot| slot.0.as_ref().map_or(Ok(()), |binding| binding.with(Context::finish)))
}
