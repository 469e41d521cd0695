//! The thread's current context, and the path that every GL command takes to it.
//!
//! A shared library reaches a thread-local through a call, which costs as much as the rest of a `glUniform4f`. So the
//! first thread to bind a context also puts it in a plain static, beside its thread pointer, and a command on that
//! thread compares one word. Other threads, calls with no context, and a compatibility context that is recording a
//! list or gathering vertices all leave that path for [`detour`].

use crate::compat::{self, State};
use crate::marshal::{Callback, ListCopies};
use mgl_core::{Context, Error, ErrorCode, Result};
use mgl_hal::thread_pointer;
use std::cell::{Cell, UnsafeCell};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

/// A context, and what C adds to it. Only the thread that it is current on touches it.
pub struct Current {
    parts: UnsafeCell<(Context, Option<Box<State>>)>,
    pub callback: Cell<Callback>,
}

thread_local! {
    static CURRENT: Cell<*mut Current> = const { Cell::new(null_mut()) };
}
/// The thread whose context is also in `FIRST_CONTEXT`, or zero. Only that thread reads or changes the context.
static FIRST_THREAD: AtomicUsize = AtomicUsize::new(0);
static FIRST_CONTEXT: AtomicPtr<Current> = AtomicPtr::new(null_mut());

/// Makes this thread the first, if it has a context and no other is. A loading screen's thread may be first for a while.
#[inline]
fn claim_short_path() {
    if FIRST_THREAD.load(Ordering::Relaxed) == 0
        && !CURRENT.get().is_null()
        && FIRST_THREAD.compare_exchange(0, thread_pointer(), Ordering::Acquire, Ordering::Relaxed).is_ok()
    {
        FIRST_CONTEXT.store(CURRENT.get(), Ordering::Relaxed);
    }
}

impl Current {
    pub fn new(gl: Context, compat: Option<Box<State>>) -> Self {
        Self { parts: UnsafeCell::new((gl, compat)), callback: Cell::default() }
    }

    /// Makes a context the thread's current one, or makes none current.
    ///
    /// # Safety
    /// The context is current on no other thread, and is replaced before it is dropped or this thread ends.
    pub unsafe fn set(current: Option<&Self>) {
        let pointer = current.map_or(null_mut(), |current| std::ptr::from_ref(current).cast_mut());
        CURRENT.set(pointer);
        let _ = FIRST_THREAD.compare_exchange(thread_pointer(), 0, Ordering::Release, Ordering::Relaxed);
        claim_short_path();
    }

    /// # Safety
    /// The result is not kept past the thread's next [`Current::set`].
    pub unsafe fn get<'a>() -> Option<&'a Self> {
        // SAFETY: `set` was promised that the context lives.
        unsafe { CURRENT.get().as_ref() }
    }

    /// # Safety
    /// No other thread uses the context, and no earlier result is used after this one.
    #[inline(always)]
    pub unsafe fn parts<'a>(&self) -> (&'a mut Context, Option<&'a mut State>) {
        // SAFETY: the caller's promise.
        let (gl, compat) = unsafe { &mut *self.parts.get() };
        (gl, compat.as_deref_mut())
    }

    /// The context, after the vertices that it has gathered are drawn.
    ///
    /// # Safety
    /// As for [`parts`](Self::parts).
    pub unsafe fn flushed<'a>(&self) -> &'a mut Context {
        // SAFETY: the caller's promise.
        let (gl, compat) = unsafe { self.parts() };
        if let Some(state) = compat {
            compat::flush(gl, state);
        }
        gl
    }
}

/// A command as a display list holds it.
pub type Recording = Box<dyn Fn(&mut Context, &mut State) -> Result<()> + Send + Sync>;
pub type Body<A, R> = unsafe fn(&mut Context, Option<&mut State>, A) -> Result<R>;

/// What a command does while the compatibility layer is busy.
pub enum Gate<A> {
    /// It runs: its body knows what to do.
    Direct,
    /// It is an error between `glBegin` and `glEnd`, and otherwise runs after the vertices gathered so far are drawn.
    Gated,
    /// As `Gated`, but a display list records it, by this function. That gives nothing for arguments that run at once.
    Listed(unsafe fn(&mut Context, A) -> Result<Option<Recording>>),
}

/// A GL command whose C arguments are the tuple `A`.
pub struct Command<A, R> {
    pub name: &'static str,
    pub gate: Gate<A>,
    pub body: Body<A, R>,
    /// The result after an error, or with no context.
    pub failure: fn() -> R,
}

/// Tries a command's commonest case, and tells whether that did it. It needs no frame on the stack, as [`enter`] does.
///
/// # Safety
/// No command of this thread's context is running.
#[inline(always)]
pub unsafe fn shortcut(attempt: impl FnOnce(&mut Context) -> bool) -> bool {
    if FIRST_THREAD.load(Ordering::Relaxed) != thread_pointer() {
        return false;
    }
    // SAFETY: the context is this thread's, and the caller's promise.
    let (gl, _) = unsafe { (*FIRST_CONTEXT.load(Ordering::Relaxed)).parts() };
    // Only freeing an object can panic, and by then the command has had its effect.
    !gl.is_layer_busy() && crate::guard(|| attempt(gl)).unwrap_or(true)
}

/// Runs a command on the thread's context. `leave` calls [`detour`] with its own copy of the arguments, so that this
/// path need not put them in memory.
///
/// # Safety
/// The arguments keep the command's contract.
#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn enter<A: Copy, R>(command: &'static Command<A, R>, arguments: A, leave: impl FnOnce() -> R) -> R {
    // SAFETY: the context is this thread's, no command of its is running, and the caller vouches for the arguments.
    unsafe {
        if FIRST_THREAD.load(Ordering::Relaxed) != thread_pointer() {
            return leave();
        }
        let current = &*FIRST_CONTEXT.load(Ordering::Relaxed);
        let (gl, compat) = current.parts();
        if !matches!(command.gate, Gate::Direct) && gl.is_layer_busy() {
            return leave();
        }
        match crate::guard(move || (command.body)(gl, compat, arguments)).unwrap_or_else(|| Err(panicked())) {
            Ok(result) if !current.parts().0.has_deferred_messages() => result,
            outcome => conclude(command.name, outcome).unwrap_or_else(command.failure),
        }
    }
}

/// Runs a command for a thread that is not the first, or while the compatibility layer is busy.
///
/// # Safety
/// As for [`enter`].
#[cold]
#[inline(never)]
pub unsafe fn detour<A: Copy, R>(command: &'static Command<A, R>, arguments: A) -> R {
    let mut result = None;
    // SAFETY: the caller vouches for the arguments.
    let mut run = |gl: &mut Context, mut compat: Option<&mut State>| unsafe {
        if let Some(state) = compat.as_deref_mut().filter(|_| gl.is_layer_busy()) {
            if let (Gate::Listed(record), true) = (&command.gate, state.is_recording())
                && let Some(recording) = record(gl, arguments)?
            {
                return compat::record(gl, state, recording);
            }
            if !matches!(command.gate, Gate::Direct) {
                compat::begin_command(gl, state)?;
            }
        }
        result = Some((command.body)(gl, compat, arguments)?);
        Ok(())
    };
    run_on_current(command.name, &mut run);
    result.unwrap_or_else(command.failure)
}

/// The part of [`detour`] that every signature shares, which keeps the library small and quick to compile.
fn run_on_current(name: &str, run: &mut dyn FnMut(&mut Context, Option<&mut State>) -> Result<()>) {
    claim_short_path();
    // SAFETY: the context is this thread's, and no command of its is running.
    match unsafe { Current::get().map(|current| current.parts()) } {
        Some((gl, compat)) => _ = conclude(name, crate::guard(|| run(gl, compat)).unwrap_or_else(|| Err(panicked()))),
        None => log::debug!("{name} was called with no current context"),
    }
}

#[cold]
fn panicked() -> Error {
    // The one error after which GL promises nothing about its state.
    Error::new(ErrorCode::OutOfMemory, format_args!("mgl failed inside; please report the panic that it printed"))
}

/// Records a command's error, and then gives waiting messages to the debug callback, which may call GL again.
#[cold]
#[inline(never)]
fn conclude<R>(name: &str, outcome: Result<R>) -> Option<R> {
    // A logger or a Rust callback may panic too.
    crate::guard(|| report(name, outcome.as_ref().err()));
    outcome.ok()
}

fn report(name: &str, error: Option<&Error>) {
    // SAFETY: the context is this thread's, and neither it nor its parts are used once the callback has run.
    unsafe {
        let Some(current) = Current::get() else { return };
        let gl = current.parts().0;
        if let Some(error) = error {
            gl.record_error(Error::new(error.code(), format_args!("{name}: {}", error.message())));
        }
        if gl.has_deferred_messages() {
            current.callback.get().deliver(gl.take_deferred_messages());
        }
    }
}

/// Makes a command into what a display list holds. `keep` points its arguments at copies.
///
/// # Safety
/// The arguments keep the command's contract, and `keep` replaces every pointer among them.
pub unsafe fn recording<A: Copy + 'static>(
    gl: &mut Context,
    arguments: A,
    body: Body<A, ()>,
    keep: unsafe fn(&mut ListCopies, A) -> Result<A>,
) -> Result<Option<Recording>> {
    struct Kept<A>(A);
    // SAFETY: its pointers lead to copies that never change, and that the recording owns.
    unsafe impl<A> Send for Kept<A> {}
    // SAFETY: as for `Send`.
    unsafe impl<A> Sync for Kept<A> {}

    let mut copies = ListCopies::new(gl);
    // SAFETY: the caller's promise.
    let kept = Kept(unsafe { keep(&mut copies, arguments) }?);
    let Some(copies) = copies.finish() else { return Ok(None) };
    Ok(Some(Box::new(move |gl, state| {
        let kept = &kept;
        compat::begin_command(gl, state)?;
        // SAFETY: the copies are as long as what the program passed.
        copies.replay(gl, &mut |gl| unsafe { body(gl, Some(&mut *state), kept.0) })
    })))
}
