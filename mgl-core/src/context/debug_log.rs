//! Where debug messages go: through the filters of the open group, to a callback or a log (GL 4.6 §20).

use std::collections::VecDeque;

use super::Context;
use crate::{Capability, DebugCallback, DebugMessage, DebugSeverity, DebugSource, DebugType};

/// With its terminator.
pub(crate) const MAX_MESSAGE_LENGTH: usize = 4096;
pub(crate) const MAX_LOGGED_MESSAGES: usize = 64;
pub(crate) const MAX_GROUP_DEPTH: usize = 64;
/// With its terminator.
pub(crate) const MAX_LABEL_LENGTH: usize = 256;

/// The messages that one call of `glDebugMessageControl` names. `None` matches everything.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Pattern {
    pub source: Option<DebugSource>,
    pub ty: Option<DebugType>,
    pub severity: Option<DebugSeverity>,
    pub id: Option<u32>,
}

impl Pattern {
    fn matches(&self, message: &DebugMessage) -> bool {
        self.source.is_none_or(|source| source == message.source)
            && self.ty.is_none_or(|ty| ty == message.ty)
            && self.severity.is_none_or(|severity| severity == message.severity)
            && self.id.is_none_or(|id| id == message.id)
    }
}

#[derive(Default)]
pub(crate) struct DebugLog {
    /// The last that matches decides.
    pub rules: Vec<(Pattern, bool)>,
    /// For each open group, its message and the rules outside it.
    pub groups: Vec<(DebugMessage, Vec<(Pattern, bool)>)>,
    pub log: VecDeque<DebugMessage>,
    pub callback: Option<DebugCallback>,
    /// Whether messages wait in `deferred` for a callback that may call GL.
    pub defers: bool,
    pub deferred: Vec<DebugMessage>,
    /// What the application has been warned of, so that a draw in a loop warns once.
    warnings: Vec<String>,
}

impl Context {
    pub(crate) fn emit_debug_message(&mut self, mut message: DebugMessage) {
        let debug = &mut self.debug;
        let rule = debug.rules.iter().rev().find(|(pattern, _)| pattern.matches(&message));
        let wanted = rule.map_or(message.severity != DebugSeverity::Low, |rule| rule.1);
        if !wanted || !self.pipeline.enabled.has(Capability::DebugOutput) {
            return;
        }
        message.text.truncate(message.text.floor_char_boundary(MAX_MESSAGE_LENGTH - 1));
        if debug.defers {
            debug.deferred.push(message);
        } else if let Some(callback) = &mut debug.callback {
            callback(&message);
        } else if debug.log.len() < MAX_LOGGED_MESSAGES {
            debug.log.push_back(message);
        }
    }

    /// Tells the application and the log, once, that the device cannot do exactly what was asked.
    #[cold]
    pub(crate) fn debug_warning(&mut self, text: String) {
        if self.debug.warnings.len() < MAX_LOGGED_MESSAGES && !self.debug.warnings.contains(&text) {
            log::warn!("{text}");
            self.debug.warnings.push(text.clone());
            let (source, ty, severity) = (DebugSource::Api, DebugType::Portability, DebugSeverity::Medium);
            self.emit_debug_message(DebugMessage { source, ty, id: 0, severity, text });
        }
    }
}
