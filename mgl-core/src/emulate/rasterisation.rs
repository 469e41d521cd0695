//! What shaders do in place of a rasteriser that lacks polygon modes, wide lines, a provoking vertex or logic
//! operations.
//!
//! There are three ways to the first three, and the cheapest that is exact is taken: rewritten indices, a made-up
//! geometry stage, or the stages as compute shaders.

use mgl_hal::{Encoding, Features, Format};
use mgl_staged::{Primitives, Staged};
use mgl_state::program::{ProgramFlags, ShaderStages};
use mgl_transpile::Reassembly;

use crate::*;

/// The bits in each channel of a target; none where logic operations do not apply.
fn channel_bits(format: Format) -> [u8; 4] {
    match (format, format.encoding()) {
        (Format::R5G6B5Unorm, _) => [5, 6, 5, 8],
        (Format::Rgb5A1Unorm, _) => [5, 5, 5, 1],
        (Format::Rgb10A2Unorm | Format::Rgb10A2Uint, _) => [10, 10, 10, 2],
        (_, Encoding::Unorm | Encoding::Uint | Encoding::Sint) => {
            [(8 * format.block_bytes() / format.channels()) as u8; 4]
        }
        _ => [0; 4],
    }
}

impl Context {
    /// The logic operation that the fragment stage must do.
    pub(crate) fn logic_op_in_shader(&self) -> Option<mgl_transpile::LogicOp> {
        let (state, has) = (&self.pipeline, |feature| self.device.capabilities.has(feature));
        let applies = state.enabled.has(Capability::ColorLogicOp) && state.logic_op != LogicOp::Copy;
        (applies && !has(Features::LOGIC_OP) && has(Features::FRAMEBUFFER_FETCH)).then(|| mgl_transpile::LogicOp {
            table: state.logic_op.index() as u8,
            bits: self
                .draw
                .targets
                .hal
                .colors
                .map(|target| target.texture.map_or([0; 4], |_| channel_bits(target.format))),
        })
    }

    /// What a geometry stage, or else the compute shaders, must do to this draw's primitives.
    #[inline]
    pub(crate) fn primitive_emulation(&self) -> (Option<Reassembly>, Primitives) {
        const NATIVE: Features = Features::POLYGON_MODES
            .union(Features::WIDE_LINES)
            .union(Features::FIRST_PROVOKING_VERTEX)
            .union(Features::LAST_PROVOKING_VERTEX);
        let native = self.device.capabilities.has(NATIVE) && self.device.target.staged.is_empty();
        if native { Default::default() } else { self.choose_primitive_emulation() }
    }

    fn choose_primitive_emulation(&self) -> (Option<Reassembly>, Primitives) {
        let (state, staged, summary) = (&self.pipeline, self.device.target.staged, self.summary());
        let lacks = |feature| !self.device.capabilities.has(feature);
        let (made_late, has_geometry) = (!self.rasterises_input(), summary.stages.contains(ShaderStages::GEOMETRY));
        let (lines, mode) = (self.draw.rasterised == BasicPrimitive::Lines, self.rasterised_mode());
        let width = if (lines || mode == PolygonMode::Line) && lacks(Features::WIDE_LINES) {
            state.line_width.round() as u8
        } else {
            0
        };
        let wants_first = state.provoking_vertex == ProvokingVertex::First;
        let other_provokes = made_late
            && wants_first != self.device_provokes_first()
            && (state.legacy.flat_shading || self.has_flat_values());
        let counted = made_late && staged.contains(Staged::COUNTING) && self.queries.counts_primitives();

        let [cull_front, cull_back] = if lines { [false; 2] } else { self.culled_faces() };
        let offset = self.offsets_polygons();
        let sees_faces = cull_front
            || cull_back
            || summary.flags.contains(ProgramFlags::READS_FRONT_FACING)
            || self.colors_two_sides();
        let outlines =
            mode != PolygonMode::Fill && lacks(Features::POLYGON_MODES) && (made_late || sees_faces || offset);
        let reassembles =
            (outlines || width > 1 || other_provokes && has_geometry) && self.draw.rasterised != BasicPrimitive::Points;
        if reassembles
            && !lacks(Features::GEOMETRY)
            && !staged.contains(Staged::GEOMETRY)
            && !self.draws_are_captured()
            && !counted
        {
            use mgl_transpile::PolygonMode::*;
            let reassembly = Reassembly {
                lines,
                mode: [Point, Line, Fill][mode.index()],
                wide: width > 1,
                cull_front,
                cull_back,
                clockwise_is_front: state.front_face == Winding::Clockwise,
                offset,
                first_provokes: if has_geometry { wants_first } else { self.device_provokes_first() },
            };
            return (Some(reassembly), Primitives::default());
        }
        let outlines = if lacks(Features::POLYGON_MODES) { made_late } else { width > 1 };
        let primitives = Primitives {
            other_vertex_provokes: other_provokes,
            counted,
            outline: if outlines { [1, 2, 0][mode.index()] } else { 0 },
            line_width: if width > 1 { width } else { 0 },
        };
        (None, if staged.is_empty() { Primitives::default() } else { primitives })
    }
}
