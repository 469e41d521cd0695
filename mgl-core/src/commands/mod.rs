//! The commands, a file for each chapter. Each reads like its paragraph in the specification: errors, then the effect.

mod buffer_bindings;
mod buffers;
mod debug;
mod draws;
mod feedback;
mod fixed_function;
mod images;
mod pipelines;
mod programs;
mod queries;
mod shaders;
mod state;
mod state_limits;
mod sync;
mod uniforms;
mod vertex_arrays;

pub(crate) use buffer_bindings::{BufferState, rebind};
pub(crate) use feedback::FeedbackState;
pub(crate) use queries::QueryState;
pub(crate) use sync::FenceObject;
pub(crate) use vertex_arrays::VertexState;

/// Applies a command to each entry of a multi-bind. One that fails does not stop the others; the first error stands.
pub(crate) fn bind_each(results: impl Iterator<Item = crate::Result<()>>) -> crate::Result<()> {
    results.fold(Ok(()), crate::Result::and)
}

/// Stores a value, and tells whether it differs from the last.
#[inline(always)]
pub(crate) fn replace<T: PartialEq>(place: &mut T, value: T) -> bool {
    let changed = *place != value;
    if changed {
        *place = value;
    }
    changed
}
