//! The displays, configs and surfaces that EGL, GLX and Rust windows all map onto.
//!
//! [`ContextBuilder`](crate::ContextBuilder) makes these for the usual cases. Use them directly for several windows,
//! or to move a context from one surface to another.

mod config;
mod display;
mod hud;
mod present;
mod report;
mod window;

pub use config::FramebufferConfig;
pub use display::Display;
pub(crate) use hud::Hud;
pub use report::{AdapterReport, Report};
pub use window::Surface;
pub(crate) use window::Window;

pub use crate::context::features::Support;
