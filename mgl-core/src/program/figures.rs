//! What a device's programs have cost so far, for the log.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

#[derive(Default)]
pub(super) struct Count(AtomicU64);

impl Count {
    pub fn add(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

/// Nanoseconds, on all threads together.
#[derive(Default)]
pub(super) struct Time(AtomicU64);

impl Time {
    /// Does some work, and adds the time that it takes.
    pub fn add<T>(&self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.0.fetch_add(start.elapsed().as_nanos() as u64, Ordering::Relaxed);
        result
    }
}

#[derive(Default)]
pub(super) struct Figures {
    /// In compiling, linking, generating code, and reading and writing the cache.
    pub own_time: Time,
    /// In making and exporting the device's programs.
    pub backend_time: Time,
    /// Variants whose code was generated.
    pub translated: Count,
    /// Variants whose code was in the cache.
    pub from_cache: Count,
    /// Variants that a draw had the backend make, because no worker had.
    pub made_by_draws: Count,
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [own, backend] = [&self.own_time, &self.backend_time].map(|time| time.0.load(Ordering::Relaxed) / 1000);
        let (translated, from_cache) = (self.translated.get(), self.from_cache.get());
        write!(f, "own_us={own} backend_us={backend} translated={translated} from_cache={from_cache}")
    }
}
