//! The end of the process, at which drivers tear themselves down.

/// Has a function called at `exit`, before those that were given earlier.
pub(crate) fn at_exit(handler: extern "C" fn()) {
    // SAFETY: the handler is a plain function, which the C library runs and forgets if this library is unloaded.
    unsafe { libc::atexit(handler) };
}
