//! Where debug messages go: through the filters of the open group, to a callback or a log (GL 4.6 §20).

use std::borrow::Cow;
use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::Context;
use crate::{Capability, DebugCallback, DebugMessage, DebugSeverity, DebugSource, DebugType};

/// With its terminator.
pub(crate) const MAX_MESSAGE_LENGTH: usize = 4096;
pub(crate) const MAX_LOGGED_MESSAGES: usize = 64;
pub(crate) const MAX_GROUP_DEPTH: usize = 64;
/// With its terminator.
pub(crate) const MAX_LABEL_LENGTH: usize = 256;

/// The messages that one call of `glDebugMessageControl` names. `None` matches everything.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Pattern {
    pub source: Option<DebugSource>,
    pub ty: Option<DebugType>,
    pub severity: Option<DebugSeverity>,
    pub id: Option<u32>,
}

/// Which messages are wanted. Of the patterns that match one, the last to be set decides.
#[derive(Clone, Default)]
pub(crate) struct Rules {
    /// When each pattern was set, and to what.
    settings: FxHashMap<Pattern, (u64, bool)>,
    changes: u64,
}

impl Rules {
    pub fn set(&mut self, pattern: Pattern, enabled: bool) {
        self.changes += 1;
        self.settings.insert(pattern, (self.changes, enabled));
    }

    fn admit(&self, &DebugMessage { source, ty, severity, id, .. }: &DebugMessage) -> bool {
        let matching = (0..16).map(|named| Pattern {
            source: (named & 1 != 0).then_some(source),
            ty: (named & 2 != 0).then_some(ty),
            severity: (named & 4 != 0).then_some(severity),
            id: (named & 8 != 0).then_some(id),
        });
        let last = matching.filter_map(|pattern| self.settings.get(&pattern)).max();
        last.map_or(severity != DebugSeverity::Low, |setting| setting.1)
    }
}

#[derive(Default)]
pub(crate) struct DebugLog {
    pub rules: Rules,
    /// For each open group, its message and the rules outside it.
    pub groups: Vec<(DebugMessage, Rules)>,
    pub log: VecDeque<DebugMessage>,
    pub callback: Option<DebugCallback>,
    /// Whether messages wait in `deferred` for a callback that may call GL.
    pub defers: bool,
    pub deferred: Vec<DebugMessage>,
    /// What the application has been warned of, so that a draw in a loop warns once.
    warnings: Vec<Cow<'static, str>>,
}

impl Context {
    pub(crate) fn emit_debug_message(&mut self, mut message: DebugMessage) {
        let debug = &mut self.debug;
        if !self.pipeline.enabled.has(Capability::DebugOutput) || !debug.rules.admit(&message) {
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
    pub(crate) fn debug_warning(&mut self, text: Cow<'static, str>) {
        if self.debug.warnings.len() < MAX_LOGGED_MESSAGES && !self.debug.warnings.contains(&text) {
            log::warn!("{text}");
            self.debug.warnings.push(text.clone());
            let (source, ty, severity) = (DebugSource::Api, DebugType::Portability, DebugSeverity::Medium);
            self.emit_debug_message(DebugMessage { source, ty, id: 0, severity, text: text.into() });
        }
    }
}
