//! Where the entry points meet the compatibility layer.

use crate::current::Recording;
use mgl_core::prelude::*;
use mgl_core::{Result, State as _};

/// What a compatibility context has beside its core.
pub struct State;

/// The state of a new compatibility context.
pub fn create(_gl: &mut Context) -> Result<Box<State>> {
    Ok(Box::new(State))
}

/// Whether a list is being recorded, `glBegin` is open, or gathered vertices wait to be drawn.
#[inline]
pub fn is_busy(_state: &State) -> bool {
    false
}

/// Whether a list is being recorded.
pub fn is_recording(_state: &State) -> bool {
    false
}

/// Adds a command to the list, and says whether it is also to run now.
pub fn record(_gl: &mut Context, _state: &mut State, _command: Recording) -> Result<bool> {
    Ok(true)
}

/// Refuses a command between `glBegin` and `glEnd`, and otherwise draws the gathered vertices.
pub fn begin_command(_gl: &mut Context, _state: &mut State) -> Result<()> {
    Ok(())
}

/// Draws the gathered vertices, before a swap or a change of context.
pub fn flush(_gl: &mut Context, _state: &mut State) -> Result<()> {
    Ok(())
}

/// `glGet*v`.
pub fn get(gl: &mut Context, _compat: Option<&mut State>, name: u32) -> Result<Value> {
    gl.get(name)
}

/// `glVertexAttrib*`.
#[inline]
pub fn vertex_attrib(gl: &mut Context, _compat: Option<&mut State>, index: u32, value: AttribValue) -> Result<()> {
    gl.vertex_attrib(index, value)
}
