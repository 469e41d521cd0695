//! The fixed-function vertex stage on the CPU.
//!
//! The raster position, selection and feedback need its results at once. Line stipple, edge flags and materials that
//! change inside a primitive have no counterpart on a device, so such geometry is rewritten here into some that has.
//! A vertex shader is not run here: the device runs it, and its outputs are read back.

mod clip;
mod draw;
mod outline;
mod probe;
mod render_mode;
mod vertex;

pub(crate) use probe::{Outputs, Probes};
pub use render_mode::*;

use crate::geometry::{Attribute, VertexRows};
use crate::math::Vec4;
use crate::state::{Matrices, Settings};
use mgl_state::pipeline::PipelineState;

/// The conventional attributes of a vertex, by location.
pub(crate) type Attributes = [Vec4; 16];

/// The state that vertices are processed with.
pub(crate) struct Software<'a> {
    pub settings: &'a Settings,
    pub matrices: &'a Matrices,
    pub pipeline: &'a PipelineState,
    pub current: Attributes,
    pub clamps_colors: bool,
    /// What a vertex shader has made of each row; nothing for fixed function.
    pub outputs: Vec<Outputs>,
}

impl Software<'_> {
    fn attributes(&self, rows: &VertexRows, vertex: u32) -> Attributes {
        let mut attributes = self.current;
        for column in
            rows.columns.iter().filter(|column| !column.attribute.is_generic() || column.attribute == Attribute::ZERO)
        {
            attributes[column.attribute.location()] = column.read(rows.row(vertex)).numbers().map(|value| value as f32);
        }
        attributes
    }
}
