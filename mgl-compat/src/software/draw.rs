//! Which draws the CPU must see, and what becomes of them.

use super::outline::faces_differ;
use super::{Outputs, RenderMode, Software};
use crate::Layer;
use crate::batch::Rows;
use crate::fixed::Geometry;
use crate::geometry::{Attribute, VertexRows};
use crate::state::Switch;
use mgl_core::{BasicPrimitive, ClampTarget, PolygonMode, Primitive};
use mgl_state::Result;
use std::borrow::Cow;

impl Layer<'_> {
    /// Whether line stipple or edge flags affect primitives of this mode.
    #[inline]
    pub(crate) fn needs_outline(&self, mode: Primitive, has_edge_flags: impl Fn() -> bool) -> bool {
        let stippled = self.state.settings.switches.has(Switch::LineStipple);
        match mode.basic() {
            Some(BasicPrimitive::Lines) => stippled,
            Some(BasicPrimitive::Triangles) if self.gl.pipeline_state().polygon_modes != [PolygonMode::Fill; 2] => {
                stippled || has_edge_flags() || self.current(Attribute::EDGE_FLAG).numbers()[0] == 0.0
            }
            _ => false,
        }
    }

    /// Whether primitives can be cut into their outlines, which a later stage would take for other primitives. Edge
    /// flags do not pass through such a stage anyway.
    pub(crate) fn can_outline(&mut self) -> bool {
        let remade = self.state.stages.remakes_primitives();
        if remade && self.state.settings.switches.has(Switch::LineStipple) {
            self.gl.warn("lines from a geometry or tessellation shader are not stippled");
        }
        !remade
    }

    #[cold]
    pub(crate) fn draw_in_software(&mut self, rows: Rows<'_>, outlined: bool) -> Result<()> {
        let mut rows = match rows {
            Rows::Loose(rows) => Cow::Borrowed(rows),
            Rows::Stored(mesh) => Cow::Owned(mesh.unpack(self.gl)?),
        };
        self.follow_programs();
        let fixed_vertex = self.state.stages.has_fixed_vertex();
        if self.state.reporter.mode != RenderMode::Render {
            let (outputs, mut reporter) = (self.probe(&rows), std::mem::take(&mut self.state.reporter));
            self.software(outputs).report(&rows, &mut reporter);
            self.state.reporter = reporter;
            return Ok(());
        }
        let mut geometry = Geometry::Ordinary;
        if fixed_vertex && self.state.settings.switches.has(Switch::Lighting) && !rows.material_changes.is_empty() {
            rows = Cow::Owned(self.software(Vec::new()).light_all(&rows)?);
            geometry = Geometry::Lit;
        }
        if outlined && self.can_outline() {
            rows = Cow::Owned(self.outliner(&rows).outline(&rows)?);
        }
        self.submit(Rows::Loose(&rows), geometry)
    }

    /// As [`software`](Self::software), with a vertex shader's outputs only if outlines depend on where vertices are.
    pub(crate) fn outliner(&mut self, rows: &VertexRows) -> Software<'_> {
        let needs_positions =
            self.state.settings.switches.has(Switch::LineStipple) || faces_differ(self.gl.pipeline_state());
        let outputs = if needs_positions { self.probe(rows) } else { Vec::new() };
        self.software(outputs)
    }

    pub(crate) fn software(&mut self, outputs: Vec<Outputs>) -> Software<'_> {
        let clamps_colors = self.clamps(ClampTarget::Vertex);
        let conventional = |location| Attribute::of_slot(Attribute::POSITION.slot() + location);
        Software {
            settings: &self.state.settings,
            matrices: &self.state.matrices,
            pipeline: self.gl.pipeline_state(),
            current: std::array::from_fn(|location| {
                self.current(conventional(location)).numbers().map(|value| value as f32)
            }),
            clamps_colors,
            outputs,
        }
    }
}
