//! Draws, by one of three ways.
//!
//! One that changes nothing appends a range to the pass's list. One that changes only bindings adds a step before it.
//! Any other goes through [`Queue::prepare`], which takes the dirty groups one at a time, in the order of their bits: a
//! group may make later ones dirty. Ending a pass makes all dirty.

use ash::vk;
use mgl_hal::{
    Assembly, BufferOffset, Changed, Draw, DrawRange, Features, IndexType, IndirectDraw, Result, State, Update,
};

use super::Queue;
use super::bindings::{BINDINGS, SET_GROUPS};
use super::commands::{self, Command, Indirect, Run, Span, Step};
use super::hazards::PassUse;
use crate::layout::SETS;
use crate::render_pass;

/// Groups of the backend's own, beside the seam's. This one is what a pipeline knows of the assembly.
pub const ASSEMBLY: Changed = Changed::from_bits_retain(1 << 16);
pub const PIPELINE: Changed = Changed::from_bits_retain(1 << 17);
/// Queries, the condition and transform feedback.
pub const SCOPES: Changed = Changed::from_bits_retain(1 << 18);
pub const EVERYTHING: Changed = Changed::all().union(ASSEMBLY).union(PIPELINE).union(SCOPES);

const _: () = assert!(Changed::all().bits() < ASSEMBLY.bits());

/// Runs the statement of the group whose bit has this number.
macro_rules! match_group {
    ($bit:expr, { $($group:expr => $apply:expr,)+ }) => {
        match $bit {
            $(bit if bit == const { $group.bits().trailing_zeros() } => $apply,)+
            _ => {}
        }
    };
}

impl Queue {
    #[inline(always)]
    pub(super) fn draw_direct(&mut self, update: &Update<'_>, draw: &Draw<'_>) -> Result<()> {
        let (list, dirty) = (&mut self.pass.list, self.dirty | update.changed);
        match draw.ranges.get() {
            [range] if list.is_like_last(draw) => {
                if dirty.is_empty() && list.try_extend_run(range, self.most_work) {
                    Ok(())
                } else if BINDINGS.contains(dirty) {
                    self.draw_rebound(update, draw, range, dirty)
                } else {
                    self.draw_prepared(update, draw)
                }
            }
            _ => self.draw_prepared(update, draw),
        }
    }

    #[inline(never)]
    fn draw_rebound(&mut self, update: &Update<'_>, draw: &Draw<'_>, range: &DrawRange, dirty: Changed) -> Result<()> {
        if !self.is_full_for_pass() {
            self.bind(update, dirty).inspect_err(|_| self.dirty = EVERYTHING)?;
            if !self.resources.hazards.conflict {
                self.dirty = Changed::empty();
                self.pass.list.draw(std::slice::from_ref(range));
                return Ok(());
            }
        }
        self.draw_prepared(update, draw)
    }

    #[inline(never)]
    fn draw_prepared(&mut self, update: &Update<'_>, draw: &Draw<'_>) -> Result<()> {
        self.prepare(update, draw.assembly, |_| Ok(()))?;
        self.start_run(draw.instances, draw.base_instance);
        self.pass.list.draw(&draw.ranges);
        Ok(())
    }

    #[inline(always)]
    fn start_run(&mut self, instances: u32, base_instance: u32) {
        let (assembly, merging) = (self.assembly, self.bound.program.merging);
        self.pass.list.start_run(Run { assembly, instances, base_instance, merging });
    }

    pub(super) fn draw_from_buffer(&mut self, update: &Update<'_>, draw: &IndirectDraw) -> Result<()> {
        let indexed = draw.assembly.index_type != IndexType::None;
        let size = u64::from(draw.stride) * u64::from(draw.draws) + size_of::<vk::DrawIndexedIndirectCommand>() as u64;
        let (arguments, count) = self.prepare(update, draw.assembly, |queue| {
            let mut bind = |&BufferOffset { buffer, offset }, size| {
                let start = queue.resources.bind_buffer(buffer, offset..offset + size, PassUse::Read, Changed::empty());
                start.map(|start| start.at(offset))
            };
            Ok((bind(&draw.arguments, size)?, draw.count.buffer.map(|_| bind(&draw.count, 4)).transpose()?))
        })?;
        self.start_run(1, 0);
        // A step's commands come before its bindings, and the ranges that follow it after both.
        let list = &mut self.pass.list;
        list.end_step();
        let indirect = Indirect { arguments, count, draws: draw.draws, stride: draw.stride, indexed };
        let span = Span::append(&mut list.arguments.indirects, [indirect]);
        list.push(Command::Indirect(span));
        list.end_step();
        Ok(())
    }

    /// Puts the state in force in a pass that may hold the draw. `bind_more` declares the draw's own buffers.
    #[inline(always)]
    fn prepare<T>(
        &mut self,
        update: &Update<'_>,
        assembly: Assembly,
        mut bind_more: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.dirty |= update.changed;
        if !commands::is_same(self.assembly, assembly) {
            self.change_assembly(assembly);
        }
        self.submit_if_full()?;
        let more = loop {
            let more = self.apply(update).and_then(|()| bind_more(self)).inspect_err(|_| self.dirty = EVERYTHING)?;
            if !self.resources.hazards.conflict || !self.settle_conflict()? {
                break more;
            }
        };
        if !self.dirty.is_empty() {
            self.resume_scopes()?;
            self.dirty = Changed::empty();
        }
        self.pass.has_drawn = true;
        Ok(more)
    }

    #[inline(always)]
    fn change_assembly(&mut self, new: Assembly) {
        let old = std::mem::replace(&mut self.assembly, new);
        if old.topology != new.topology || old.restart != new.restart && !self.gpu.has(Features::DYNAMIC_STATE) {
            self.dirty |= ASSEMBLY;
        }
        if old.index_type != new.index_type {
            self.dirty |= Changed::INDEX_BUFFER;
        }
        if old.captured != new.captured {
            self.dirty |= SCOPES;
        }
    }

    /// Ends the pass if that sets the draw apart from what it depends on, and tells whether it did.
    #[cold]
    fn settle_conflict(&mut self) -> Result<bool> {
        self.resources.hazards.conflict = false;
        if !self.pass.has_work() {
            self.pass.has_loop = true;
            return Ok(false);
        }
        self.end_pass().map(|()| true)
    }

    /// Leaves only [`SCOPES`] dirty, whose commands must wait until the pass is sure to hold the draw.
    #[inline(always)]
    fn apply(&mut self, update: &Update<'_>) -> Result<()> {
        let state = update.state;
        // Out of turn, since all the rest goes into the pass that it chooses.
        if self.dirty.contains(Changed::TARGETS) {
            self.change_targets(state)?;
        }
        while !self.dirty.is_empty() {
            let dirty = self.dirty.bits();
            self.dirty = Changed::from_bits_retain(dirty & (dirty - 1));
            match_group!(dirty.trailing_zeros(), {
                Changed::PROGRAM => self.change_program(state)?,
                Changed::VERTEX_LAYOUT => self.apply_vertex_layout(&state.vertex_layout),
                Changed::RASTER => self.apply_raster(&state.raster),
                Changed::DEPTH_STENCIL => self.apply_depth_stencil(&state.depth_stencil),
                Changed::BLEND => self.apply_blend(&state.blend),
                Changed::VIEWPORTS => self.apply_viewports(state),
                Changed::SCISSORS => self.apply_scissors(state),
                Changed::VALUES => self.apply_values(&state.values),
                Changed::VERTEX_BUFFERS => self.bind_dirty(update, dirty)?,
                Changed::INDEX_BUFFER => self.bind_dirty(update, dirty)?,
                Changed::CONSTANTS => self.bind_dirty(update, dirty)?,
                Changed::UNIFORM_BLOCKS => self.bind_dirty(update, dirty)?,
                Changed::STORAGE_BLOCKS => self.bind_dirty(update, dirty)?,
                Changed::TEXTURES => self.bind_dirty(update, dirty)?,
                Changed::IMAGES => self.bind_dirty(update, dirty)?,
                ASSEMBLY => self.apply_assembly(state.viewport_count),
                PIPELINE => self.change_pipeline(state)?,
                SCOPES => return self.bind_scope_buffers().map(|()| self.dirty = SCOPES),
            });
        }
        Ok(())
    }

    /// Takes all the groups of bindings at once.
    #[inline(never)]
    fn bind_dirty(&mut self, update: &Update<'_>, dirty: u32) -> Result<()> {
        self.dirty -= BINDINGS;
        self.bind(update, Changed::from_bits_retain(dirty))
    }

    /// What was invalidated of the targets is needed again.
    #[inline(never)]
    fn change_targets(&mut self, state: &State) -> Result<()> {
        self.enter_pass(&state.targets)?;
        self.pass.operations.not_stored &= !render_pass::part_bits(&state.targets);
        self.dirty -= Changed::TARGETS;
        let is_new = self.selection.set_shape(&self.pass.attachments.shape);
        self.need_pipeline(is_new);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn need_pipeline(&mut self, is_needed: bool) {
        if is_needed {
            self.dirty |= PIPELINE;
        }
    }

    #[inline(never)]
    fn change_pipeline(&mut self, state: &State) -> Result<()> {
        // The pass that takes the draw may have fewer targets, and so need another pipeline.
        if self.resources.hazards.conflict && self.pass.has_work() {
            self.dirty = Changed::empty();
            return Ok(());
        }
        let pipeline = self.pipeline(state.program)?;
        if std::mem::replace(&mut self.bound.pipeline, pipeline) != pipeline {
            self.suspend_capture();
            self.pass.list.push(Command::Pipeline(pipeline));
        }
        Ok(())
    }

    #[inline(never)]
    fn change_program(&mut self, state: &State) -> Result<()> {
        let program = self.program_facts(state.program)?;
        let (old, list) = (&self.bound.program, &mut self.pass.list);
        if program.layout != old.layout {
            // Vulkan keeps the sets before the first whose layout differs, if the push constants are alike.
            let is_alike = program.pushed == old.pushed && old.layout != vk::PipelineLayout::null();
            if program.pushes_zero && !is_alike {
                list.push(Command::PushZero(program.layout));
            }
            for index in (0..SETS).skip_while(|&index| is_alike && program.sets[index] == old.sets[index]) {
                list.lose_set(index);
                self.dirty |= SET_GROUPS[index];
            }
        }
        if program.layout != old.layout || program.constants_size != old.constants_size {
            list.push(Command::Layout {
                layout: program.layout,
                pushed: program.pushed.stages,
                size: program.constants_size,
            });
            list.next.news &= !Step::NEW_PUSH;
            self.bound.constants_block = 0;
        }
        self.dirty |= PIPELINE | Changed::CONSTANTS;
        self.pass.stores |= program.stores;
        self.bound.program = program;
        Ok(())
    }
}
