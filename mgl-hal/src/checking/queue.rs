//! The checks on commands.

use std::sync::Arc;

use super::{Checker, aligned, at_most, refuse};
use crate::Features as F;
use crate::*;

pub(super) struct CheckedQueue {
    checker: Arc<Checker>,
    /// The groups that have changed since a draw last passed its checks.
    unchecked: Changed,
}

impl CheckedQueue {
    pub(super) fn new(checker: Arc<Checker>) -> Self {
        Self { checker, unchecked: Changed::all() }
    }

    fn check_draw(&mut self, update: &Update<'_>, assembly: Assembly) -> Result<()> {
        let (checker, state) = (&self.checker, update.state);
        self.unchecked |= update.changed;
        checker.assembly(assembly)?;
        if self.unchecked.intersects(Changed::VERTEX_LAYOUT | Changed::VERTEX_BUFFERS) {
            checker.vertices(state)?;
        }
        if self.unchecked.intersects(Changed::RASTER | Changed::VALUES | Changed::VIEWPORTS) {
            checker.raster(state)?;
        }
        if self.unchecked.intersects(Changed::TARGETS | Changed::BLEND) {
            checker.targets(&state.targets)?;
            checker.blend(&state.blend, &state.targets)?;
        }
        if self.unchecked.intersects(Changed::PROGRAM | Changed::UNIFORM_BLOCKS | Changed::STORAGE_BLOCKS) {
            checker.blocks(state)?;
        }
        self.unchecked = Changed::empty();
        Ok(())
    }
}

impl Checker {
    fn assembly(&self, Assembly { topology, index_type, restart, captured }: Assembly) -> Result<()> {
        use Topology::*;
        let is_plain_list = matches!(topology, Points | Lines | Triangles);
        self.needs(&[
            (index_type == IndexType::U8, F::BYTE_INDICES),
            (topology == LineLoop, F::LINE_LOOPS),
            (topology == Patches, F::TESSELLATION),
            (
                matches!(topology, LinesAdjacency | LineStripAdjacency | TrianglesAdjacency | TriangleStripAdjacency),
                F::GEOMETRY,
            ),
            (restart && (is_plain_list || matches!(topology, LinesAdjacency | TrianglesAdjacency)), F::LIST_RESTART),
            (restart && topology == Patches, F::PATCH_RESTART),
            (captured && (!is_plain_list || index_type != IndexType::None), F::FEEDBACK),
        ])
    }

    fn blocks(&self, state: &State) -> Result<()> {
        let (limits, programs) = (&self.capabilities.limits, self.blocks.read());
        let slots = state.program.and_then(|program| programs.get(&program));
        slots.into_iter().flatten().try_for_each(|&(kind, slot)| {
            let (ranges, alignment) = match kind {
                BindingKind::UniformBlock => (&state.uniform_blocks, limits.uniform_block_alignment),
                _ => (&state.storage_blocks, limits.storage_block_alignment),
            };
            aligned("a block's offset", ranges[slot as usize].offset, alignment)
        })
    }

    fn vertices(&self, state: &State) -> Result<()> {
        let (layout, limits) = (&state.vertex_layout, &self.capabilities.limits);
        at_most("the number of vertex buffers", layout.buffer_count, limits.vertex_buffers)?;
        for (_, attribute) in
            layout.attributes.iter().enumerate().filter(|(location, _)| layout.locations >> location & 1 != 0)
        {
            let (format, buffer) = (attribute.format, usize::from(attribute.buffer));
            if !self.capabilities.fetches(format) {
                refuse(format_args!("it cannot fetch {format:?}"))?;
            }
            self.needs(&[(layout.divisors[buffer] > 1, F::ATTRIBUTE_DIVISOR)])?;
            at_most("a vertex stride", layout.strides[buffer].into(), limits.vertex_stride)?;
            at_most("an attribute's offset", attribute.offset.into(), limits.vertex_attribute_offset)?;
            aligned("a vertex stride", layout.strides[buffer].into(), format.alignment())?;
            aligned(
                "an attribute's address",
                state.vertex_buffers[buffer].offset + u64::from(attribute.offset),
                format.alignment(),
            )?;
        }
        Ok(())
    }

    fn raster(&self, State { raster, values, viewport_count, .. }: &State) -> Result<()> {
        self.needs(&[
            (raster.dropped_samples != 0, F::SAMPLE_MASK),
            (raster.shaded_samples > 0, F::SAMPLE_SHADING),
            (raster.polygon_mode != PolygonMode::Fill, F::POLYGON_MODES),
            (raster.depth_clamp, F::DEPTH_CLAMP),
            (raster.depth_zero_to_one, F::DEPTH_ZERO_TO_ONE),
            (!raster.depth_zero_to_one, F::DEPTH_NEGATIVE_ONE_TO_ONE),
            (raster.first_vertex_provokes, F::FIRST_PROVOKING_VERTEX),
            (!raster.first_vertex_provokes, F::LAST_PROVOKING_VERTEX),
            (raster.alpha_to_one, F::ALPHA_TO_ONE),
            (raster.smooth_lines, F::SMOOTH_LINES),
            (raster.clip_distances != 0, F::CLIP_DISTANCE),
            (raster.depth_bias && values.depth_bias[2] != 0.0, F::DEPTH_BIAS_CLAMP),
            (values.line_width > 1.0, F::WIDE_LINES),
            (*viewport_count > 1, F::VIEWPORTS),
        ])
    }

    fn targets(&self, targets: &Targets) -> Result<()> {
        let limits = &self.capabilities.limits;
        let colors = targets.colors.iter().rposition(|target| target.texture.is_some()).map_or(0, |last| last + 1);
        at_most("the number of colour targets", colors as u32, limits.color_targets)?;
        at_most("a target's width or height", targets.width.max(targets.height), limits.target_size)?;
        let is_empty = colors == 0 && targets.depth_stencil.texture.is_none();
        self.needs(&[(is_empty, F::NO_ATTACHMENTS)])?;
        if is_empty && targets.samples > 1 && limits.no_attachment_samples & targets.samples == 0 {
            refuse(format_args!("a draw with no target cannot have {} samples", targets.samples))?;
        }
        targets.colors.iter().chain([&targets.depth_stencil]).try_for_each(|target| {
            let Some(texture) = target.texture else { return Ok(()) };
            self.supports(target.format, FormatUses::RENDER)?;
            self.reinterprets(self.texture(texture)?.format, target.format)
        })
    }

    fn blend(&self, blend: &Blend, targets: &Targets) -> Result<()> {
        self.needs(&[(blend.logic_op_enabled, F::LOGIC_OP)])?;
        let mut first = None;
        for (blend, target) in blend.targets.iter().zip(&targets.colors).filter(|(blend, _)| blend.write_mask != 0) {
            let equations = blend.enabled.then_some([blend.color, blend.alpha]);
            let factors = equations.iter().flatten().flat_map(|it| [it.source as u8, it.destination as u8]);
            self.needs(&[
                (factors.max() >= Some(BlendFactor::Src1Color as u8), F::DUAL_SOURCE_BLEND),
                (
                    *first.get_or_insert((blend.write_mask, equations)) != (blend.write_mask, equations),
                    F::INDEPENDENT_BLEND,
                ),
            ])?;
            if blend.enabled {
                self.supports(target.format, FormatUses::BLEND)?;
            }
        }
        Ok(())
    }

    fn readable(&self, region: &TextureRegion) -> Result<()> {
        self.supports(self.texture(region.texture)?.format, FormatUses::READ)
    }
}

impl QueueLayer for CheckedQueue {
    fn draw(&mut self, inner: &mut dyn Queue, update: &Update<'_>, draw: &Draw<'_>) -> Result<()> {
        let has_base_vertex =
            draw.assembly.index_type != IndexType::None && draw.ranges.iter().any(|it| it.base_vertex != 0);
        self.check_draw(update, draw.assembly)?;
        self.checker.needs(&[(has_base_vertex, F::BASE_VERTEX), (draw.base_instance != 0, F::BASE_INSTANCE)])?;
        inner.draw(update, draw)
    }

    fn draw_indirect(&mut self, inner: &mut dyn Queue, update: &Update<'_>, draw: &IndirectDraw) -> Result<()> {
        self.check_draw(update, draw.assembly)?;
        self.checker.needs(&[
            (true, F::DRAW_INDIRECT),
            (draw.draws > 1, F::MULTI_DRAW_INDIRECT),
            (draw.count.buffer.is_some(), F::INDIRECT_COUNT),
            (draw.assembly.captured, F::FEEDBACK),
        ])?;
        inner.draw_indirect(update, draw)
    }

    fn dispatch(&mut self, inner: &mut dyn Queue, update: &Update<'_>, dispatch: &Dispatch) -> Result<()> {
        self.unchecked |= update.changed;
        self.checker.blocks(update.state)?;
        let mut axes = dispatch.groups.into_iter().zip(self.checker.capabilities.limits.compute_group_count);
        axes.try_for_each(|(groups, most)| at_most("the number of work groups", groups, most))?;
        inner.dispatch(update, dispatch)
    }

    fn set_feedback(&mut self, inner: &mut dyn Queue, feedback: &Feedback) -> Result<()> {
        self.checker
            .needs(&[(feedback.buffers[1..].iter().any(|range| range.buffer.is_some()), F::FEEDBACK_LAYOUTS)])?;
        inner.set_feedback(feedback)
    }

    fn set_condition(&mut self, inner: &mut dyn Queue, value: &BufferOffset, inverted: bool) -> Result<()> {
        self.checker.needs(&[(value.buffer.is_some(), F::CONDITIONAL_RENDERING)])?;
        inner.set_condition(value, inverted)
    }

    fn clear(&mut self, inner: &mut dyn Queue, clear: &Clear) -> Result<()> {
        self.checker.targets(&clear.targets)?;
        inner.clear(clear)
    }

    fn blit(&mut self, inner: &mut dyn Queue, blit: &Blit) -> Result<()> {
        [blit.source, blit.destination]
            .iter()
            .try_for_each(|side| self.checker.supports(side.format, FormatUses::BLIT))?;
        self.checker.avoids(Quirks::BLIT_IGNORES_LAYER, blit.destination.first_layer != 0)?;
        inner.blit(blit)
    }

    fn write_texture(
        &mut self,
        inner: &mut dyn Queue,
        region: &TextureRegion,
        layout: &MemoryLayout,
        data: &[u8],
    ) -> Result<()> {
        let format = self.checker.texture(region.texture)?.format;
        if region.aspects != format.aspects() {
            self.checker.supports(format, FormatUses::WRITE_ASPECT)?;
        }
        inner.write_texture(region, layout, data)
    }

    fn read_texture(
        &mut self,
        inner: &mut dyn Queue,
        region: &TextureRegion,
        layout: &MemoryLayout,
        data: &mut [u8],
    ) -> Result<()> {
        self.checker.readable(region)?;
        inner.read_texture(region, layout, data)
    }

    fn copy_texture_to_buffer(
        &mut self,
        inner: &mut dyn Queue,
        region: &TextureRegion,
        layout: &MemoryLayout,
        destination: &BufferOffset,
    ) -> Result<()> {
        self.checker.readable(region)?;
        inner.copy_texture_to_buffer(region, layout, destination)
    }

    fn copy_texture(
        &mut self,
        inner: &mut dyn Queue,
        source: &TextureRegion,
        destination: &TextureRegion,
    ) -> Result<()> {
        let (from, to) = (self.checker.texture(source.texture)?, self.checker.texture(destination.texture)?);
        let can_blit = self.checker.capabilities.format(from.format).uses.contains(FormatUses::BLIT);
        self.checker.needs(&[(!can_blit || from.format != to.format || from.samples > 1, F::COPY_TEXTURE)])?;
        let is_packed = |format| matches!(format, Format::R5G6B5Unorm | Format::Rgba4Unorm | Format::Rgb5A1Unorm);
        self.checker.avoids(Quirks::COPY_MIRRORS_PACKED, is_packed(from.format) || is_packed(to.format))?;
        inner.copy_texture(source, destination)
    }

    fn create_query(&mut self, inner: &mut dyn Queue, kind: QueryKind, stream: u32) -> Result<Query> {
        let needed = match kind {
            QueryKind::Samples | QueryKind::AnySamples => F::empty(),
            QueryKind::TimeElapsed | QueryKind::Timestamp => F::TIMESTAMPS,
            QueryKind::PrimitivesWritten | QueryKind::PrimitivesGenerated
                if self.checker.capabilities.has(F::FEEDBACK) =>
            {
                F::empty()
            }
            QueryKind::PrimitivesWritten => F::LIST_FEEDBACK,
            QueryKind::PrimitivesGenerated => F::PRIMITIVES_GENERATED_QUERY,
            _ => F::PIPELINE_STATISTICS,
        };
        self.checker.needs(&[(true, needed), (stream > 0, F::FEEDBACK_STREAMS)])?;
        inner.create_query(kind, stream)
    }
}
