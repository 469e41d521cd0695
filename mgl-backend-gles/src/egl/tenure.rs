//! How a queue knows, in a few instructions, that nothing has happened behind its back.
//!
//! A thread-local costs a call in a shared library, and more on Android. So a queue compares the thread pointer, and
//! one count for the process that rises with each rare event: a context is made current, a thread that had one ends,
//! a queue submits. Only then does it find out what has happened.

use std::sync::atomic::{AtomicU64, Ordering};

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

/// An address that no other live thread has.
#[inline(always)]
fn thread_pointer() -> usize {
    let address;
    // SAFETY: each of these only reads what the platform's ABI keeps for the thread.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!("mov {}, fs:0", out(reg) address, options(pure, readonly, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("mrs {}, tpidr_el0", out(reg) address, options(pure, nomem, nostack, preserves_flags));
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        {
            unsafe extern "C" {
                fn pthread_self() -> usize;
            }
            address = pthread_self();
        }
    }
    address
}
