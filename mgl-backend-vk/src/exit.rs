//! Keeps out of the driver while the process ends.
//!
//! Programs often destroy their context in an exit handler, by which time the driver and its layers may have torn down
//! their own statics. So once the end has begun, running batches are let finish, since a software driver may be
//! compiling for them; after that, handles are leaked and nothing is flushed.
//!
//! The main thread's thread-locals are dropped before any handler runs, which is the earliest sign. A handler stands
//! in where another thread ends the process.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::device::Shared;

/// A shader that never ends must not keep the process from ending.
const MOST_WAITED_NANOSECONDS: u64 = 5_000_000_000;

static HAS_BEGUN: AtomicBool = AtomicBool::new(false);
/// Each with the process that opened it, since a forked child has none of the driver's threads.
static DEVICES: Mutex<Vec<(Weak<Shared>, u32)>> = Mutex::new(Vec::new());

#[inline]
pub fn has_begun() -> bool {
    HAS_BEGUN.load(Ordering::Relaxed)
}

struct ThreadEnd;

impl Drop for ThreadEnd {
    fn drop(&mut self) {
        // SAFETY: neither call has a precondition.
        if unsafe { libc::syscall(libc::SYS_gettid) == libc::c_long::from(libc::getpid()) } {
            begin();
        }
    }
}

pub fn watch(device: &Arc<Shared>) {
    thread_local!(static THREAD_END: ThreadEnd = const { ThreadEnd });
    // A thread that is already ending has nothing more to tell.
    let _ = THREAD_END.try_with(|_| {});
    let mut devices = DEVICES.lock();
    if devices.is_empty() {
        // SAFETY: the handler is a plain function, which the C library forgets if this library is unloaded.
        unsafe { libc::atexit(begin) };
    }
    devices.retain(|device| device.0.strong_count() != 0);
    devices.push((Arc::downgrade(device), std::process::id()));
}

extern "C" fn begin() {
    if HAS_BEGUN.swap(true, Ordering::Relaxed) {
        return;
    }
    let Some(devices) = DEVICES.try_lock() else { return };
    for device in devices.iter().filter(|device| device.1 == std::process::id()).filter_map(|device| device.0.upgrade())
    {
        // A lost device has nothing left to wait for.
        let _ = device.timeline.wait_for_submitted(MOST_WAITED_NANOSECONDS);
    }
}
