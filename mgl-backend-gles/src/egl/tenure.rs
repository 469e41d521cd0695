//! How a queue knows, in a few instructions, that nothing has happened behind its back.
//!
//! A thread-local costs a call in a shared library, and more on Android. So a queue compares the thread pointer, and
//! one count for the process that rises with each rare event: a context is made current, a thread that had one ends,
//! a queue submits. Only then does it find out what has happened.

use std::sync::atomic::{AtomicU64, Ordering};

use mgl_hal::thread_pointer;

static DISTURBANCES: AtomicU64 = AtomicU64::new(0);

/// A time on one thread in which nothing was disturbed. The default holds on no thread.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tenure {
    disturbances: u64,
    thread: usize,
}

impl Tenure {
    pub(crate) fn begin() -> Self {
        Self { disturbances: DISTURBANCES.load(Ordering::Acquire), thread: thread_pointer() }
    }

    #[inline(always)]
    pub(crate) fn holds(&self) -> bool {
        self.disturbances == DISTURBANCES.load(Ordering::Relaxed) && self.thread == thread_pointer()
    }

    pub(crate) fn end_all() {
        DISTURBANCES.fetch_add(1, Ordering::Release);
    }
}
