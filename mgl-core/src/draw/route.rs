//! Which primitives a draw may use, and which of them the device can take as they are.

use mgl_hal::{self as hal, Features, Topology};
use mgl_staged::Staged;
use mgl_state::program::{GeometryInput, GeometryOutput, ShaderStages, TessDomain};
use mgl_state::require;

use crate::context::Dirty;
use crate::program::StageSummary;
use crate::*;

/// 0 for a draw without indices, then 1 to 3 by their size.
#[inline(always)]
pub(super) fn index_slot(index_type: Option<IndexType>) -> usize {
    index_type.map_or(0, |ty| ty.index() + 1)
}

/// By primitive, the device's topology. Quads and polygons have been made triangles by then.
#[rustfmt::skip]
const TOPOLOGIES: [Topology; 15] = {
    use Topology::*;
    [
        Points, Lines, LineLoop, LineStrip, Triangles, TriangleStrip, TriangleFan, Triangles, Triangles, Triangles,
        LinesAdjacency, LineStripAdjacency, TrianglesAdjacency, TriangleStripAdjacency, Patches,
    ]
};

#[inline(always)]
pub(crate) fn topology(mode: Primitive) -> Topology {
    TOPOLOGIES[mode.index()]
}

pub(super) type Assemblies = [hal::Assembly; TOPOLOGIES.len()];

/// The assembly of each primitive for an [`index_slot`]. Reading one is quicker than putting it together.
pub(super) fn assemblies(slot: usize, restart: bool) -> &'static Assemblies {
    const fn of(index_type: hal::IndexType, restart: bool) -> Assemblies {
        let mut all = [hal::Assembly { topology: Topology::Points, index_type, restart, captured: false }; _];
        let mut at = 0;
        while at < TOPOLOGIES.len() {
            all[at].topology = TOPOLOGIES[at];
            at += 1;
        }
        all
    }
    const fn both(index_type: hal::IndexType) -> [Assemblies; 2] {
        [of(index_type, false), of(index_type, true)]
    }
    use hal::IndexType::{None, U8, U16, U32};
    static ALL: [[Assemblies; 2]; 4] = [both(None), both(U8), both(U16), both(U32)];
    &ALL[slot][usize::from(restart)]
}

/// What must be done to a draw's indices before the device can have them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rewrite {
    Nothing,
    /// To 32 bits, with the device's restart index.
    Widen,
    /// Into a list of separate primitives.
    Decompose,
}

/// Everything that the routes depend on.
#[derive(Clone, Copy, Default)]
struct Inputs {
    stages: ShaderStages,
    geometry_input: Option<GeometryInput>,
    rasterised: Option<BasicPrimitive>,
    is_adjacent_strip: bool,
    /// Whether something keeps every draw from going straight to the queue.
    blocked: bool,
    reorders: [bool; 2],
    has_elements: bool,
    /// By index type, whether the index that restarts primitives is the device's, if one does.
    restart: [Option<bool>; 3],
}

impl Inputs {
    /// All of them as one number, which is quicker to look for.
    #[inline]
    fn packed(self) -> u128 {
        let Self { stages, geometry_input, rasterised, is_adjacent_strip, blocked, reorders, has_elements, restart } =
            self;
        let restart = |ty: usize| restart[ty].map_or(2, u8::from);
        let bytes = [
            geometry_input.map_or(u8::MAX, |input| input as u8),
            rasterised.map_or(u8::MAX, |primitive| primitive as u8),
            is_adjacent_strip.into(),
            blocked.into(),
            reorders[0].into(),
            reorders[1].into(),
            has_elements.into(),
            restart(0) | restart(1) << 2 | restart(2) << 4,
        ];
        u128::from(stages.bits()) << 64 | u128::from(u64::from_ne_bytes(bytes))
    }
}

/// The routes of the states that were seen last. A frame goes back and forth among a few.
#[derive(Default)]
pub(super) struct Routes {
    inputs: Inputs,
    /// Whether the state alone blocks the direct route, whatever the vertex array is.
    state_blocks: bool,
    known: Vec<(u128, [u16; 4])>,
}

impl Routes {
    /// Whether they were found with an element buffer to draw from.
    #[inline(always)]
    pub fn has_elements(&self) -> bool {
        self.inputs.has_elements
    }
}

fn geometry_input(mode: Primitive) -> Option<GeometryInput> {
    use Primitive::*;
    Some(match mode {
        Points => GeometryInput::Points,
        Lines | LineLoop | LineStrip => GeometryInput::Lines,
        LinesAdjacency | LineStripAdjacency => GeometryInput::LinesAdjacency,
        Triangles | TriangleStrip | TriangleFan => GeometryInput::Triangles,
        TrianglesAdjacency | TriangleStripAdjacency => GeometryInput::TrianglesAdjacency,
        _ => return None,
    })
}

impl Context {
    pub(crate) fn summary(&self) -> StageSummary {
        self.draw.stages.as_ref().map(|stages| stages.variants().summary).unwrap_or_default()
    }

    /// What a draw of this primitive rasterises, or why it is not valid (GL 4.6 §10.1, §11.3.1, §13.3.2).
    pub(super) fn validate_primitive(&self, mode: Primitive) -> Result<BasicPrimitive> {
        require!(!mode.is_legacy() || self.is_compatibility(), InvalidEnum, "the core profile has no {mode}");
        require!(self.has_vertex_array(), InvalidOperation, "no vertex array is bound");
        let summary = self.summary();
        let tessellates = summary.stages.intersects(ShaderStages::TESS_CONTROL | ShaderStages::TESS_EVALUATION);
        require!(
            tessellates == (mode == Primitive::Patches),
            InvalidOperation,
            "patches and tessellation stages need each other"
        );
        require!(
            !tessellates || summary.tessellation.is_some(),
            InvalidOperation,
            "there is no tessellation evaluation stage"
        );
        let assembled = summary.tessellation.map_or(mode, |layout| match layout.domain {
            _ if layout.point_mode => Primitive::Points,
            TessDomain::Isolines => Primitive::Lines,
            _ => Primitive::Triangles,
        });
        let mut rasterised = assembled.basic().unwrap_or(BasicPrimitive::Triangles);
        if let Some(layout) = summary.geometry {
            require!(
                geometry_input(assembled) == Some(layout.input),
                InvalidOperation,
                "the geometry stage takes {}, not {assembled}",
                layout.input
            );
            rasterised = match layout.output {
                GeometryOutput::Points => BasicPrimitive::Points,
                GeometryOutput::LineStrip => BasicPrimitive::Lines,
                _ => BasicPrimitive::Triangles,
            };
        }
        if let Some(captured) = self.feedback.captured_primitive().filter(|_| self.draws_are_captured()) {
            require!(
                captured == rasterised,
                InvalidOperation,
                "transform feedback captures {captured}, not {rasterised}"
            );
        }
        Ok(rasterised)
    }

    /// The index that restarts primitives, if one does.
    pub(crate) fn restart_index(&self, ty: IndexType) -> Option<u32> {
        let state = &self.pipeline;
        let chosen = Some(state.restart_index)
            .filter(|&index| index <= ty.greatest() && state.enabled.has(Capability::PrimitiveRestart));
        if state.enabled.has(Capability::PrimitiveRestartFixedIndex) { Some(ty.greatest()) } else { chosen }
    }

    pub(crate) fn rewrite(&self, mode: Primitive, index_type: Option<IndexType>) -> Rewrite {
        use Primitive::*;
        let lacks = |feature| !self.device.capabilities.has(feature);
        let restart = index_type.and_then(|ty| self.restart_index(ty));
        let cannot_restart = match mode {
            Points | Lines | Triangles | LinesAdjacency | TrianglesAdjacency => lacks(Features::LIST_RESTART),
            Patches => lacks(Features::PATCH_RESTART),
            _ => false,
        };
        let has_adjacency =
            matches!(mode, LinesAdjacency | LineStripAdjacency | TrianglesAdjacency | TriangleStripAdjacency);
        if mode.is_legacy()
            || mode == LineLoop && lacks(Features::LINE_LOOPS)
            || has_adjacency
                && self.rasterises_input()
                && (lacks(Features::GEOMETRY)
                    || self.device.target.staged.contains(Staged::GEOMETRY)
                    || self.draw.key.reassembly.is_some())
            || restart.is_some() && cannot_restart
            || mode != Points && self.reorders_vertices()
            || matches!(mode, TriangleStrip | TriangleFan) && self.reorders_strips()
            || self.emulated_polygon_mode() != PolygonMode::Fill
            || self.copied_targets() != 0 && matches!(mode, LineLoop | LineStrip | TriangleStrip | TriangleFan)
        {
            Rewrite::Decompose
        } else if index_type.is_some_and(|ty| restart.is_some_and(|index| index != ty.greatest()))
            || index_type == Some(IndexType::U8) && lacks(Features::BYTE_INDICES)
        {
            Rewrite::Widen
        } else {
            Rewrite::Nothing
        }
    }

    /// Whether every draw is kept from the direct route, and whether there is an element buffer.
    #[inline]
    fn vertex_array_inputs(&self) -> (bool, bool) {
        (
            self.draw.routes.state_blocks || self.draw.vertex_input.plan.needs_uploads,
            self.draw.hal.index_buffer.is_some(),
        )
    }

    #[inline]
    pub(super) fn vertex_array_reroutes(&self) -> bool {
        let inputs = &self.draw.routes.inputs;
        self.vertex_array_inputs() != (inputs.blocked, inputs.has_elements)
    }

    #[inline(never)]
    pub(super) fn refresh_routes(&mut self, dirty: Dirty) {
        let mut inputs = self.draw.routes.inputs;
        if dirty.intersects(Dirty::ROUTE | Dirty::RESTART) {
            let restart = |ty| Some(self.restart_index(ty)? == ty.greatest());
            inputs.restart = [restart(IndexType::U8), restart(IndexType::U16), restart(IndexType::U32)];
            for (slot, restart) in (1..).zip(inputs.restart) {
                self.draw.assemblies[slot] = assemblies(slot, restart.is_some());
            }
        }
        if dirty.intersects(Dirty::PROGRAM | Dirty::KEY | Dirty::ROUTE) {
            let summary = self.summary();
            inputs = Inputs {
                stages: summary.stages,
                geometry_input: summary.geometry.map(|layout| layout.input),
                rasterised: Some(self.draw.rasterised),
                is_adjacent_strip: self.draw.is_adjacent_strip,
                reorders: [self.reorders_vertices(), self.reorders_strips()],
                ..inputs
            };
            self.draw.routes.state_blocks = self.draws_are_captured()
                || self.queries.condition.is_some()
                || self.needs_passes()
                || self.copied_targets() != 0
                || self.draw.key.reassembly.is_some()
                || self.emulated_polygon_mode() != PolygonMode::Fill
                || self.draw.variant.as_ref().is_none_or(|variant| variant.has_per_draw_values);
        }
        (inputs.blocked, inputs.has_elements) = self.vertex_array_inputs();
        self.draw.routes.inputs = inputs;
        let packed = inputs.packed();
        let known = self.draw.routes.known.iter().find(|known| known.0 == packed).map(|known| known.1);
        self.draw.direct = known.unwrap_or_else(|| self.find_routes(inputs));
    }

    #[cold]
    fn find_routes(&mut self, inputs: Inputs) -> [u16; 4] {
        const REMEMBERED: usize = 16;
        let routes = [None, Some(IndexType::U8), Some(IndexType::U16), Some(IndexType::U32)].map(|index_type| {
            let usable = !inputs.blocked && (index_type.is_none() || inputs.has_elements);
            let direct = |&&mode: &&Primitive| {
                usable
                    && (mode == Primitive::TriangleStripAdjacency) == inputs.is_adjacent_strip
                    && self.rewrite(mode, index_type) == Rewrite::Nothing
                    && self.validate_primitive(mode).ok() == inputs.rasterised
            };
            Primitive::ALL.iter().filter(direct).map(|mode| 1 << mode.index()).sum()
        });
        self.draw.routes.known.truncate(REMEMBERED - 1);
        self.draw.routes.known.insert(0, (inputs.packed(), routes));
        routes
    }
}
