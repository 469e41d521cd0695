//! Draws, by one of three ways.
//!
//! One that changes nothing appends a range to the pass's list. One that changes only bindings adds a step before it.
//! Any other goes through [`Queue::prepare`], which looks at each group that is dirty. Ending a pass makes all dirty.

use ash::vk;
use mgl_hal::{
    Assembly, BufferOffset, Changed, Draw, DrawRange, IndexType, IndirectDraw, Result, State, Topology, Update,
};

use super::Queue;
use super::bindings::{BINDINGS, SET_GROUPS};
use super::commands::{self, Command, Indirect, Run, Span};
use super::fixed_function::FIXED_FUNCTION;
use super::hazards::PassUse;
use crate::layout::SETS;

/// Groups of the backend's own, beside the seam's.
pub const ASSEMBLY: Changed = Changed::from_bits_retain(1 << 29);
pub const PIPELINE: Changed = Changed::from_bits_retain(1 << 30);
/// Queries, the condition and transform feedback.
pub const SCOPES: Changed = Changed::from_bits_retain(1 << 31);
pub const EVERYTHING: Changed = Changed::from_bits_retain(u32::MAX);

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
        let Draw { assembly, instances, base_instance, .. } = *draw;
        self.prepare(update, assembly, |_| Ok(()))?;
        let program = &self.bound.program;
        let is_plain = assembly.topology == Topology::Triangles && !assembly.restart && instances == 1;
        let (merges, joins) = (program.merges_draws, program.joins_draws && is_plain);
        self.pass.list.start_run(Run { assembly, instances, base_instance, merges, joins });
        self.pass.list.draw(&draw.ranges);
        Ok(())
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
        let list = &mut self.pass.list;
        list.end_step();
        let indirect = Indirect { arguments, count, draws: draw.draws, stride: draw.stride, indexed };
        let span = Span::append(&mut list.arguments.indirects, [indirect]);
        list.push(Command::Indirect(span));
        // The next direct draw must come after that command, and may be like the list's run but not like this one.
        self.dirty = SCOPES;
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
            let old = std::mem::replace(&mut self.assembly, assembly);
            self.dirty |= ASSEMBLY;
            if old.index_type != assembly.index_type {
                self.dirty |= Changed::INDEX_BUFFER;
            }
            if old.captured != assembly.captured {
                self.dirty |= SCOPES;
            }
        }
        self.submit_if_full()?;
        let more = loop {
            let more = self.apply(update).and_then(|()| bind_more(self)).inspect_err(|_| self.dirty = EVERYTHING)?;
            if !std::mem::take(&mut self.resources.hazards.conflict) {
                break more;
            }
            if !self.pass.has_work() {
                self.pass.has_loop = true;
                break more;
            }
            self.end_pass()?;
        };
        if self.dirty.contains(SCOPES) {
            self.resume_scopes()?;
        }
        self.dirty = Changed::empty();
        self.pass.has_drawn = true;
        Ok(more)
    }

    #[inline(always)]
    fn apply(&mut self, update: &Update<'_>) -> Result<()> {
        let state = update.state;
        if self.dirty.contains(Changed::TARGETS) {
            self.enter_pass_to_draw(&state.targets)?;
        }
        if self.dirty.contains(Changed::PROGRAM) {
            self.change_program(state)?;
        }
        if self.dirty.intersects(FIXED_FUNCTION) {
            self.apply_fixed_function(state);
        }
        if self.dirty.intersects(BINDINGS) {
            self.bind_dirty(update)?;
        }
        // The pass that takes the draw may have fewer targets, and so need another pipeline.
        if self.resources.hazards.conflict && self.pass.has_work() {
            return Ok(());
        }
        if self.dirty.intersects(PIPELINE | Changed::PROGRAM) {
            let pipeline = self.pipeline(state.program)?;
            if std::mem::replace(&mut self.bound.pipeline, pipeline) != pipeline {
                self.suspend_capture();
                self.pass.list.push(Command::Pipeline(pipeline));
            }
        }
        if self.dirty.contains(SCOPES) {
            self.bind_scope_buffers()?;
        }
        Ok(())
    }

    #[inline(never)]
    fn bind_dirty(&mut self, update: &Update<'_>) -> Result<()> {
        self.bind(update, self.dirty)
    }

    #[inline(never)]
    fn change_program(&mut self, state: &State) -> Result<()> {
        let program = self.program_facts(state.program)?;
        let (old, list) = (&self.bound.program, &mut self.pass.list);
        if program.layout != old.layout {
            list.push(Command::Layout(program.layout));
            // Vulkan keeps the sets before the first whose layout differs, if the push constants are alike.
            let is_alike = program.pushes_zero == old.pushes_zero && old.layout != vk::PipelineLayout::null();
            if program.pushes_zero && !is_alike {
                list.push(Command::PushZero(program.layout));
            }
            for index in (0..SETS).skip_while(|&index| is_alike && program.sets[index] == old.sets[index]) {
                list.lose_set(index);
                self.dirty |= SET_GROUPS[index];
            }
        }
        if program.layout != old.layout || program.constants_size != old.constants_size {
            self.bound.constants_block = 0;
        }
        self.pass.stores |= program.stores;
        self.bound.program = program;
        Ok(())
    }
}
