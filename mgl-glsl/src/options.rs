//! What the caller decides about a compilation.

use serde::{Deserialize, Serialize};

use crate::{Extensions, Limits};

/// Everything besides the source that a compilation depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Options {
    /// The implementation's limits.
    pub limits: Limits,
    /// Whether the context has the compatibility profile.
    pub compatibility: bool,
    /// Reject all that the specifications reject, instead of warning where the meaning is clear.
    pub strict: bool,
    /// The highest desktop `#version` on offer, such as 460. GLSL ES 3.10 needs 430.
    pub max_version: u16,
    /// The extensions on offer.
    pub extensions: Extensions,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            limits: Limits::default(),
            compatibility: true,
            strict: false,
            max_version: 460,
            extensions: Extensions::all(),
        }
    }
}
