//! Host contexts, and which of them is current on each thread.
//!
//! Each thread remembers what this library last made current on it, since a vendor library asks us that.

use std::cell::Cell;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use mgl_hal::Result;

use super::{Display, Egl, HEIGHT, Handle, NONE, OPENGL_ES_API, Tenure, WIDTH, Window};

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
    /// The context's own surface, where the display demands one.
    pbuffer: Handle,
    window: Handle,
}

impl Binding {
    pub(super) fn surface(self) -> Handle {
        if self.window == 0 { self.pbuffer } else { self.window }
    }
}

const UNBOUND: Binding = Binding { id: 0, group: 0, egl: None, display: 0, context: 0, pbuffer: 0, window: 0 };

/// Frees the context of a thread that ends, which EGL would keep from every other thread for good.
struct Farewell;

impl Drop for Farewell {
    fn drop(&mut self) {
        // The first thread ends with the process, whose exit handlers may still draw.
        // SAFETY: these calls only return numbers.
        if unsafe { libc::gettid() != libc::getpid() } {
            unbind();
        }
    }
}

thread_local! {
    static BINDING: Cell<Binding> = const { Cell::new(UNBOUND) };
    static FAREWELL: Farewell = const { Farewell };
}

pub(super) fn binding() -> Binding {
    BINDING.get()
}

/// The share group of the thread's context, or 0.
pub(crate) fn current_group() -> u64 {
    binding().group
}

fn bind(next: Binding) -> Result<()> {
    let last = binding();
    Tenure::end_all();
    // One library knows nothing of another's context.
    if let Some(egl) = last.egl.filter(|&egl| next.egl.is_none_or(|next| !ptr::eq(egl, next))) {
        egl.MakeCurrent(last.display, 0, 0, 0);
        BINDING.set(UNBOUND);
    }
    if let Some(egl) = next.egl {
        egl.BindAPI(OPENGL_ES_API);
        egl.check("eglMakeCurrent", egl.MakeCurrent(next.display, next.surface(), next.surface(), next.context))?;
        BINDING.set(next);
        // It is gone only if the thread is ending.
        let _ = FAREWELL.try_with(|_| ());
    }
    Ok(())
}

fn unbind() {
    // Nothing is made current, so nothing can fail.
    let _ = bind(UNBOUND);
}

/// Takes a window from this thread's context, if that holds it.
pub(super) fn let_go_of(window: Handle) {
    let last = binding();
    if last.window == window && bind(Binding { window: 0, ..last }).is_err() {
        unbind();
    }
}

pub(crate) struct Context {
    binding: Binding,
    display: Arc<Display>,
    /// Whether out-of-range accesses stay inside their buffers.
    pub(crate) robust: bool,
    /// Whether it learns of resets.
    pub(crate) notified: bool,
}

impl Context {
    /// The first context of a share group. It is robust if that is on offer: a stray index must not end the process.
    pub(crate) fn new(display: &Arc<Display>) -> Result<Self> {
        let offered = display.has("EGL_EXT_create_context_robustness");
        Self::create(display, None, offered, offered)
            .or_else(|_| Self::create(display, None, offered, false))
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
        let binding = Binding { id, group, egl: Some(egl), display: display.handle, context, ..UNBOUND };
        let mut context = Self { binding, display: display.clone(), robust, notified };
        if !display.is_surfaceless() {
            let size = [WIDTH, 1, HEIGHT, 1, NONE];
            // SAFETY: the list is ended.
            let surface = unsafe { egl.CreatePbufferSurface(display.handle, display.config, size.as_ptr()) };
            context.binding.pbuffer = egl.check("eglCreatePbufferSurface", surface)?;
        }
        Ok(context)
    }

    pub(crate) fn group(&self) -> u64 {
        self.binding.group
    }

    pub(crate) fn is_current(&self) -> bool {
        binding().id == self.binding.id
    }

    pub(crate) fn make_current(&self) -> Result<()> {
        bind(self.binding)
    }

    /// Lets go of this thread, if it is current here. That flushes it.
    pub(crate) fn release(&self) {
        if self.is_current() {
            unbind();
        }
    }

    /// Makes a window the default framebuffer of this context, which is current. It tells whether that is a change.
    pub(crate) fn hold(&self, window: &Window) -> Result<bool> {
        if binding().window == window.surface {
            return Ok(false);
        }
        bind(Binding { window: window.surface, ..self.binding }).map(|()| true)
    }

    /// Runs `work` with this context current, and then puts back what was current.
    pub(crate) fn visit<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let last = binding();
        bind(self.binding)?;
        let result = work();
        // That fails if the context or its window has been destroyed since, from another thread.
        bind(last).unwrap_or_else(|_| unbind());
        result
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.release();
        let Binding { display, context, pbuffer, .. } = self.binding;
        self.display.egl.DestroyContext(display, context);
        if pbuffer != 0 {
            self.display.egl.DestroySurface(display, pbuffer);
        }
    }
}
