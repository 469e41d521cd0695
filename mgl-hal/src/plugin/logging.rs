//! Carries a plugin's log records to the host. A shared library has its own copy of `log`, with no logger in it.

use std::sync::OnceLock;

use log::{Level, LevelFilter, Log, Metadata, Record};

use crate::Slice;

/// The host's logger.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct HostLog {
    /// The address of the host's `HOST`, by which a plugin that shares the host's `log` knows it.
    library: usize,
    max_level: usize,
    write: extern "C" fn(level: usize, target: Slice<'_, u8>, message: Slice<'_, u8>),
}

static HOST: OnceLock<HostLog> = OnceLock::new();

impl HostLog {
    pub(super) fn current() -> Self {
        Self { library: std::ptr::from_ref(&HOST).addr(), max_level: log::max_level() as usize, write }
    }

    /// Makes it this library's logger.
    pub(super) fn install(&self) {
        if self.library != Self::current().library {
            // It fails when the plugin has a logger already, which then stays.
            let _ = log::set_logger(HOST.get_or_init(|| *self));
            log::set_max_level(LevelFilter::iter().nth(self.max_level).unwrap_or(LevelFilter::Trace));
        }
    }
}

extern "C" fn write(level: usize, target: Slice<'_, u8>, message: Slice<'_, u8>) {
    let level = Level::iter().find(|&known| known as usize == level).unwrap_or(Level::Trace);
    // A logger's panic must not unwind into the plugin, and has nowhere to be reported.
    let _ = std::panic::catch_unwind(|| log::log!(target: target.text(), level, "{}", message.text()));
}

impl Log for HostLog {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &Record<'_>) {
        (self.write)(record.level() as usize, record.target().into(), record.args().to_string().as_str().into());
    }

    fn flush(&self) {}
}
