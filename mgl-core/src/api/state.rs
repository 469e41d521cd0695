//! State queries (GL 4.6 §22).

use std::ffi::CStr;

use mgl_state::gl_enum;

use super::{Sealed, Value};
use crate::Result;

gl_enum! {
    /// Whether the device was lost.
    pub enum ResetStatus { NoError = NO_ERROR, Unknown = UNKNOWN_CONTEXT_RESET }
}

/// State queries (GL 4.6 §22). Names are the constants of [`gl`](crate::gl).
pub trait State: Sealed {
    /// `glGet*v`.
    fn get(&mut self, name: u32) -> Result<Value>;
    /// `glGet*i_v`.
    fn get_indexed(&mut self, name: u32, index: u32) -> Result<Value>;
    /// `glGetString`.
    fn get_string(&self, name: u32) -> Result<&CStr>;
    /// `glGetStringi`.
    fn get_string_indexed(&self, name: u32, index: u32) -> Result<&CStr>;
    /// Whether the device was lost. If it was, this context and those that share with it do no more work.
    fn get_graphics_reset_status(&mut self) -> ResetStatus;
}
