//! Host contexts, and which of them is current on each thread.
//!
//! Asking EGL costs more than a draw may, so each thread remembers what this library last made current on it.

use std::cell::Cell;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use mgl_hal::Result;

use super::{Display, Egl, HEIGHT, Handle, NONE, OPENGL_ES_API, WIDTH, Window};

const CLIENT_VERSION: i32 = 0x3098;
const ROBUST_ACCESS: i32 = 0x30BF;
const RESET_NOTIFICATION_STRATEGY: i32 = 0x3138;
const LOSE_CONTEXT_ON_RESET: i32 = 0x31BF;

/// What is current on a thread.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    /// Unlike a handle, it is never reused.
    id: u64,
    group: u64,
    egl: Option<&'static Egl>,
    pub(super) display: Handle,
    pub(super) context: Handle,
    pub(super) surface: Handle,
}

const UNBOUND: Binding = Binding { id: 0, group: 0, egl: None, display: 0, context: 0, surface: 0 };

thread_local!(static BINDING: Cell<Binding> = const { Cell::new(UNBOUND) });

#[inline]
pub(super) fn binding() -> Binding {
    BINDING.get()
}

/// The share group of the thread's context, or 0.
pub(crate) fn current_group() -> u64 {
    binding().group
}

fn bind(next: Binding) -> Result<()> {
    let last = binding();
    // One library knows nothing of another's context.
    if let Some(egl) = last.egl.filter(|&egl| next.egl.is_none_or(|next| !ptr::eq(egl, next))) {
        egl.MakeCurrent(last.display, 0, 0, 0);
        BINDING.set(UNBOUND);
    }
    if let Some(egl) = next.egl {
        egl.BindAPI(OPENGL_ES_API);
        egl.check("eglMakeCurrent", egl.MakeCurrent(next.display, next.surface, next.surface, next.context))?;
        BINDING.set(next);
    }
    Ok(())
}

pub(crate) struct Context {
    /// Its surface is none, or a pbuffer where the display demands one.
    binding: Binding,
    display: Arc<Display>,
    /// Whether out-of-range accesses stay inside their buffers.
    pub(crate) robust: bool,
    /// Whether it learns of resets.
    pub(crate) notified: bool,
}

impl Context {
    /// The first context of a share group. It is robust if that is asked for and on offer.
    pub(crate) fn new(display: &Arc<Display>, robust: bool) -> Result<Self> {
        let offered = display.has("EGL_EXT_create_context_robustness");
        Self::create(display, None, robust && offered, offered)
            .or_else(|_| Self::create(display, None, robust && offered, false))
            .or_else(|_| Self::create(display, None, false, false))
    }

    /// Another context of the same share group.
    pub(crate) fn sibling(&self) -> Result<Self> {
        Self::create(&self.display, Some(self.binding), self.robust, self.notified)
    }

    fn create(display: &Arc<Display>, share: Option<Binding>, robust: bool, notified: bool) -> Result<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let egl = display.egl;
        let mut attributes = vec![CLIENT_VERSION, 3];
        attributes.extend(robust.then_some([ROBUST_ACCESS, 1]).into_iter().flatten());
        attributes
            .extend(notified.then_some([RESET_NOTIFICATION_STRATEGY, LOSE_CONTEXT_ON_RESET]).into_iter().flatten());
        attributes.push(NONE);
        egl.BindAPI(OPENGL_ES_API);
        let shared = share.map_or(0, |share| share.context);
        // SAFETY: the list is ended.
        let context = unsafe { egl.CreateContext(display.handle, display.config, shared, attributes.as_ptr()) };
        let context = egl.check("eglCreateContext for OpenGL ES 3", context)?;
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let group = share.map_or(id, |share| share.group);
        let binding = Binding { id, group, egl: Some(egl), display: display.handle, context, surface: 0 };
        let mut context = Self { binding, display: display.clone(), robust, notified };
        if !display.is_surfaceless() {
            let size = [WIDTH, 1, HEIGHT, 1, NONE];
            // SAFETY: the list is ended.
            let surface = unsafe { egl.CreatePbufferSurface(display.handle, display.config, size.as_ptr()) };
            context.binding.surface = egl.check("eglCreatePbufferSurface", surface)?;
        }
        Ok(context)
    }

    pub(crate) fn id(&self) -> u64 {
        self.binding.id
    }

    pub(crate) fn group(&self) -> u64 {
        self.binding.group
    }

    /// Whether the context of this [`id`](Self::id) is current on this thread.
    #[inline]
    pub(crate) fn is_current(id: u64) -> bool {
        binding().id == id
    }

    #[cold]
    pub(crate) fn make_current(&self) -> Result<()> {
        bind(self.binding)
    }

    /// Lets go of this thread, if it is current here. That flushes it.
    pub(crate) fn release(&self) {
        if Self::is_current(self.id()) {
            // Nothing is made current, so nothing can fail.
            let _ = bind(UNBOUND);
        }
    }

    /// Runs `work` with this context current, on a window if one is given, and then puts back what was current.
    pub(crate) fn visit<T>(&self, window: Option<&Window>, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let last = binding();
        bind(Binding { surface: window.map_or(self.binding.surface, |window| window.surface), ..self.binding })?;
        let result = work();
        // That fails if the context has been destroyed since, from another thread.
        bind(last).or_else(|_| bind(UNBOUND))?;
        result
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.release();
        let Binding { display, context, surface, .. } = self.binding;
        self.display.egl.DestroyContext(display, context);
        if surface != 0 {
            self.display.egl.DestroySurface(display, surface);
        }
    }
}
