//! What stands in for a rasteriser that lacks polygon modes, wide lines or a provoking vertex.
//!
//! Rewritten indices do it where they are exact, and else a geometry stage. Both alter the primitives, so a draw that
//! is captured or counted first has a pass that leaves them as they are.

use mgl_hal::Features;
use mgl_staged::{Primitives, Staged};
use mgl_state::program::{GeometryInput, ProgramFlags, ShaderStages};
use mgl_transpile::{KeyFlags, Reassembly};

use crate::*;

const NATIVE: Features = Features::POLYGON_MODES
    .union(Features::WIDE_LINES)
    .union(Features::FIRST_PROVOKING_VERTEX)
    .union(Features::LAST_PROVOKING_VERTEX);

impl Context {
    /// Whether this pass's primitives are captured or counted.
    fn is_observed(&self) -> bool {
        self.draws_are_captured()
            || (self.queries.counts_primitives() || self.queries.keeps_statistics()) && !self.draw.pass.repeats
    }

    fn may_alter_primitives(&self) -> bool {
        !self.pipeline.enabled.has(Capability::RasterizerDiscard) && !self.is_observed()
    }

    /// Whether the draw's primitives must be both observed and altered.
    pub(super) fn needs_unseen_pass(&self) -> bool {
        let outlines = || {
            self.draw.rasterised == BasicPrimitive::Triangles
                && self.pipeline.polygon_modes != [PolygonMode::Fill; 2]
                && !self.device.capabilities.has(Features::POLYGON_MODES)
        };
        self.is_observed()
            && !self.pipeline.enabled.has(Capability::RasterizerDiscard)
            && (outlines() || self.wanted_reassembly().is_some() || self.provokes_wrongly() && self.has_flat_values())
    }

    /// Whether the vertex stage's primitives are the ones that are rasterised.
    pub(crate) fn rasterises_input(&self) -> bool {
        !self.summary().stages.intersects(ShaderStages::GEOMETRY | ShaderStages::TESS_EVALUATION)
    }

    fn has_flat_values(&self) -> bool {
        self.summary().flags.contains(ProgramFlags::FLAT_INPUTS) || self.draw.key.flags.contains(KeyFlags::FLAT_SHADING)
    }

    fn provokes_wrongly(&self) -> bool {
        (self.pipeline.provoking_vertex == ProvokingVertex::First) != self.device_provokes_first()
    }

    /// Whether the rasteriser takes flat values from the vertices in the order that indices give them.
    pub(super) fn indices_choose_flat_values(&self) -> bool {
        self.has_flat_values() && self.rasterises_input() && self.may_alter_primitives()
    }

    /// Whether indices must bring each primitive's provoking vertex to where the device looks for it.
    #[inline]
    pub(crate) fn reorders_vertices(&self) -> bool {
        // A made-up geometry stage gets the odd triangles of a strip in the last-vertex order.
        let made_up = self.draw.key.reassembly.is_some() && self.pipeline.provoking_vertex == ProvokingVertex::First;
        (self.provokes_wrongly() || made_up) && self.indices_choose_flat_values()
    }

    /// Whether a geometry stage or a capture would get the triangles of strips and fans in the other convention's order.
    #[inline]
    pub(crate) fn reorders_strips(&self) -> bool {
        // The layer of compute shaders captures in the last-vertex order.
        let stages_capture =
            self.pipeline.provoking_vertex == ProvokingVertex::First && !self.device.target.staged.is_empty();
        (self.provokes_wrongly() || stages_capture) && self.draws_are_captured()
            || self.provokes_wrongly() && self.summary().stages.contains(ShaderStages::GEOMETRY)
    }

    /// Whether strips with adjacency must be assembled by compute shaders. A device with only the first-vertex
    /// convention would hand its geometry stage their odd triangles rotated.
    pub(crate) fn stages_adjacent_strips(&self) -> bool {
        self.provokes_wrongly()
            && self.device_provokes_first()
            && self.device.target.staged.contains(Staged::KERNELS)
            && self.summary().geometry.is_some_and(|layout| layout.input == GeometryInput::TrianglesAdjacency)
    }

    /// The polygon mode that indices must bring about, because the device cannot.
    #[inline]
    pub(crate) fn emulated_polygon_mode(&self) -> PolygonMode {
        let emulated = !self.device.capabilities.has(Features::POLYGON_MODES) && self.draw.key.reassembly.is_none();
        let applies = emulated && self.rasterises_input() && self.may_alter_primitives();
        if applies { self.rasterised_mode() } else { PolygonMode::Fill }
    }

    /// What a geometry stage must do to this pass's primitives, and what the layer of compute shaders must.
    #[inline]
    pub(crate) fn primitive_emulation(&self) -> (Option<Reassembly>, Primitives) {
        let (staged, queries) = (self.device.target.staged, &self.queries);
        let counted = (staged.contains(Staged::COUNTING)
            && (queries.counts_primitives() || queries.watches_overflow())
            || staged.contains(Staged::STATISTICS) && queries.keeps_statistics())
            && !self.draw.pass.repeats
            && !self.rasterises_input();
        let reassembly = self.wanted_reassembly().filter(|_| self.may_alter_primitives());
        (reassembly, Primitives { counted: counted || self.draw.is_adjacent_strip && self.stages_adjacent_strips() })
    }

    #[inline]
    fn wanted_reassembly(&self) -> Option<Reassembly> {
        let has = |features| self.device.capabilities.has(features);
        if has(NATIVE) || !has(Features::GEOMETRY) { None } else { self.choose_reassembly() }
    }

    fn choose_reassembly(&self) -> Option<Reassembly> {
        let (state, summary) = (&self.pipeline, self.summary());
        let lacks = |feature| !self.device.capabilities.has(feature);
        let has_geometry = summary.stages.contains(ShaderStages::GEOMETRY);
        let (lines, mode) = (self.draw.rasterised == BasicPrimitive::Lines, self.rasterised_mode());
        let wide = (lines || mode == PolygonMode::Line) && lacks(Features::WIDE_LINES) && state.line_width >= 1.5;
        // GL leaves the order of a tessellator's vertices open.
        let other_provokes = has_geometry
            && self.provokes_wrongly()
            && (state.legacy.flat_shading || summary.flags.contains(ProgramFlags::FLAT_INPUTS));
        let outlined = mode != PolygonMode::Fill && lacks(Features::POLYGON_MODES);
        if !(outlined || wide || other_provokes) || self.draw.rasterised == BasicPrimitive::Points {
            return None;
        }

        let [cull_front, cull_back] = if lines { [false; 2] } else { self.culled_faces() };
        let offset = self.offsets_polygons();
        let sees_faces = cull_front
            || cull_back
            || summary.flags.contains(ProgramFlags::READS_FRONT_FACING)
            || self.colors_two_sides();
        use mgl_transpile::PolygonMode::*;
        (wide || other_provokes || !self.rasterises_input() || sees_faces || offset).then(|| Reassembly {
            lines,
            mode: [Point, Line, Fill][mode.index()],
            wide,
            cull_front,
            cull_back,
            clockwise_is_front: state.front_face == Winding::Clockwise,
            offset,
            first_provokes: match has_geometry {
                true => state.provoking_vertex == ProvokingVertex::First,
                false => self.device_provokes_first(),
            },
        })
    }
}
