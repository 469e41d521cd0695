//! The error flag of `glGetError`, and debug messages for a callback that may call GL.

use crate::context::ContextFlags;
use crate::{Context, DebugMessage, DebugSeverity, DebugSource, DebugType, Error, ErrorCode};

impl Context {
    /// Keeps an error for [`get_error`](Self::get_error), unless one is waiting, and sends it to the debug output.
    #[cold]
    pub fn record_error(&mut self, error: Error) {
        log::debug!("{error}");
        let fatal = matches!(error.code(), ErrorCode::OutOfMemory | ErrorCode::ContextLost);
        if fatal || !self.flags.contains(ContextFlags::NO_ERROR) {
            self.error.get_or_insert(error.code());
            let (source, ty, severity) = (DebugSource::Api, DebugType::Error, DebugSeverity::High);
            self.emit_debug_message(DebugMessage {
                source,
                ty,
                id: error.code().to_gl(),
                severity,
                text: error.to_string(),
            });
        }
    }

    /// Takes the first error that was recorded since the last call.
    #[inline]
    pub fn get_error(&mut self) -> Option<ErrorCode> {
        self.error.take()
    }

    /// Keeps debug messages for [`take_deferred_messages`](Self::take_deferred_messages), in place of the callback
    /// and the log.
    #[doc(hidden)]
    pub fn defer_debug_messages(&mut self, defer: bool) {
        self.debug.defers = defer;
    }

    /// Whether debug messages are waiting to be taken.
    #[inline]
    #[doc(hidden)]
    pub fn has_deferred_messages(&self) -> bool {
        !self.debug.deferred.is_empty()
    }

    /// Takes the debug messages that are waiting.
    #[doc(hidden)]
    pub fn take_deferred_messages(&mut self) -> Vec<DebugMessage> {
        std::mem::take(&mut self.debug.deferred)
    }
}
