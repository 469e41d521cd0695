//! The GLSL front end of mgl.

mod extensions;
mod limits;
mod log;
mod options;

pub use extensions::Extensions;
pub use limits::{Limits, StageLimits};
pub use log::{Diagnostic, Log, Severity};
pub use options::Options;
