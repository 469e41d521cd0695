//! Where the entry points meet the compatibility layer.
//!
//! The `unsafe` functions here have the contract of [`marshal`](crate::marshal).
#![allow(clippy::missing_safety_doc)]

mod drawing;
mod numbers;
mod state;

pub use drawing::*;
pub use mgl_compat::prelude::*;
pub use mgl_compat::raw::{Layer, LayerState, Parameter};
pub use numbers::*;
pub use state::*;

use crate::current::Recording;
use mgl_core::prelude::*;
use mgl_core::{Result, State as _};

/// What a compatibility context has beside its core.
pub type State = LayerState;

/// The state of a new compatibility context.
pub fn create(gl: &mut Context) -> Result<Box<State>> {
    State::new(gl).map(Box::new)
}

/// Adds a command to the list. The layer also runs it, if the list's mode says so.
pub fn record(gl: &mut Context, state: &mut State, command: Recording) -> Result<()> {
    let run = move |layer: &mut Layer<'_>| {
        let (gl, state) = layer.parts();
        command(gl, state)
    };
    Layer::new(gl, state).primitive_command(run)
}

/// Refuses a command between `glBegin` and `glEnd`, and otherwise draws the gathered vertices.
#[inline]
pub fn begin_command(gl: &mut Context, state: &mut State) -> Result<()> {
    Layer::new(gl, state).settled().map(drop)
}

/// Draws the gathered vertices, before a swap or a change of context.
pub fn flush(gl: &mut Context, state: &mut State) {
    Layer::new(gl, state).flush();
}

/// `glGet*v`.
pub fn get(gl: &mut Context, compat: Option<&mut State>, name: u32) -> Result<Value> {
    match compat {
        Some(state) => Layer::new(gl, state).get(name),
        None => gl.get(name),
    }
}

/// `glVertexAttrib*`.
#[inline]
pub fn vertex_attrib(gl: &mut Context, compat: Option<&mut State>, index: u32, value: AttribValue) -> Result<()> {
    match compat.filter(|_| gl.is_layer_busy()) {
        Some(state) => Layer::new(gl, state).attribute_value(Attribute::generic(index)?, value),
        None => gl.vertex_attrib(index, value),
    }
}
