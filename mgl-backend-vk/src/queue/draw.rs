//! Draws, and the bindings that they need.
//!
//! A draw that changes nothing appends one range to the pass's list. Any other goes through [`Queue::prepare`], which
//! looks only at the groups that are dirty. Ending a pass makes everything dirty.

use ash::vk;
use mgl_hal::{Assembly, Changed, Draw, IndexType, IndirectDraw, MAX_VERTEX_INPUTS, Result, State, Update};

use super::Queue;
use super::commands::{Command, Indirect, Run, Span};
use super::fixed_function::{FIXED_FUNCTION, Settings};
use super::hazards::PassUse;
use super::pipelines::ProgramFacts;
use crate::convert;
use crate::layout::{CONSTANTS_SET, SETS, STORAGE_SET, TEXTURE_SET, UNIFORM_SET};

/// Groups of the backend's own, beside the seam's.
pub const ASSEMBLY: Changed = Changed::from_bits_retain(1 << 29);
pub const PIPELINE: Changed = Changed::from_bits_retain(1 << 30);
/// Queries, the condition and transform feedback.
pub const SCOPES: Changed = Changed::from_bits_retain(1 << 31);
pub const EVERYTHING: Changed = Changed::from_bits_retain(u32::MAX);

/// The groups that fill each set.
const SET_GROUPS: [Changed; SETS] =
    [Changed::CONSTANTS, Changed::UNIFORM_BLOCKS, Changed::TEXTURES, Changed::STORAGE_BLOCKS.union(Changed::IMAGES)];

/// What the open pass's list has put in force.
#[derive(Default)]
pub struct Bound {
    program: ProgramFacts,
    pipeline: vk::Pipeline,
    sets: [vk::DescriptorSet; SETS],
    /// The block and the size that the set of the constants was made for.
    constants_source: (u64, u32),
    vertex_buffers: [(vk::Buffer, u64); MAX_VERTEX_INPUTS],
    index_buffer: (vk::Buffer, u64, vk::IndexType),
    pub settings: Settings,
}

#[inline(always)]
fn bits(assembly: Assembly) -> u32 {
    bytemuck::cast(assembly)
}

impl Queue {
    #[inline(always)]
    pub(super) fn draw_direct(&mut self, update: &Update<'_>, draw: &Draw<'_>) -> Result<()> {
        let is_unchanged = (update.changed | self.dirty).is_empty() && bits(draw.assembly) == bits(self.assembly);
        if is_unchanged && self.pass.list.try_extend_run(draw, self.most_ranges) {
            return Ok(());
        }
        self.draw_changed(update, draw)
    }

    #[inline(never)]
    fn draw_changed(&mut self, update: &Update<'_>, draw: &Draw<'_>) -> Result<()> {
        self.prepare(update, draw.assembly, |_| Ok(()))?;
        let list = &mut self.pass.list;
        list.start_run(Run {
            instances: draw.instances,
            base_instance: draw.base_instance,
            indexed: draw.assembly.index_type != IndexType::None,
            merges: self.bound.program.merges_draws,
        });
        match *draw.ranges {
            [range] => list.arguments.ranges.push(range),
            ref ranges => list.arguments.ranges.extend_from_slice(ranges),
        }
        Ok(())
    }

    pub(super) fn draw_from_buffer(&mut self, update: &Update<'_>, draw: &IndirectDraw) -> Result<()> {
        let indexed = draw.assembly.index_type != IndexType::None;
        let size = u64::from(draw.stride) * u64::from(draw.draws) + size_of::<vk::DrawIndexedIndirectCommand>() as u64;
        let (arguments, count) = self.prepare(update, draw.assembly, |queue| {
            let mut bind = |at: &mgl_hal::BufferOffset, size| -> Result<_> {
                let start = queue.resources.bind_buffer(
                    at.buffer,
                    at.offset..at.offset + size,
                    PassUse::Read,
                    Changed::empty(),
                )?;
                Ok(start.at(at.offset))
            };
            Ok((bind(&draw.arguments, size)?, draw.count.buffer.map(|_| bind(&draw.count, 4)).transpose()?))
        })?;
        let indirect = Indirect { arguments, count, draws: draw.draws, stride: draw.stride, indexed };
        let span = Span::append(&mut self.pass.list.arguments.indirects, [indirect]);
        self.pass.list.push(Command::Indirect(span));
        // The list's run may still be of another kind.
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
        if bits(assembly) != bits(self.assembly) {
            self.assembly = assembly;
            self.dirty |= ASSEMBLY | SCOPES | Changed::INDEX_BUFFER;
        }
        self.submit_if_full()?;
        let more = loop {
            self.apply(update).inspect_err(|_| self.dirty = EVERYTHING)?;
            let more = bind_more(self)?;
            if !self.resources.hazards.conflict {
                break more;
            }
            self.resources.hazards.conflict = false;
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

    fn apply(&mut self, update: &Update<'_>) -> Result<()> {
        let state = update.state;
        if self.dirty.contains(Changed::TARGETS) {
            self.enter_pass(&state.targets)?;
            self.pass.operations.not_stored = 0;
        }
        if self.dirty.contains(Changed::PROGRAM) {
            self.change_program(state)?;
        }
        if self.dirty.intersects(FIXED_FUNCTION) {
            self.apply_fixed_function(state);
        }
        if self.dirty.intersects(PIPELINE | Changed::PROGRAM) {
            let pipeline = self.pipeline(state.program)?;
            if std::mem::replace(&mut self.bound.pipeline, pipeline) != pipeline {
                self.suspend_capture();
                self.pass.list.push(Command::Pipeline(pipeline));
            }
        }
        if self.dirty.intersects(Changed::VERTEX_BUFFERS | Changed::VERTEX_LAYOUT) {
            self.bind_vertex_buffers(state)?;
        }
        if self.dirty.contains(Changed::INDEX_BUFFER) && self.assembly.index_type != IndexType::None {
            let start =
                self.resources.bind_buffer(state.index_buffer, 0..u64::MAX, PassUse::Read, Changed::INDEX_BUFFER)?;
            let binding = (start.buffer, start.offset, convert::index_type(self.assembly.index_type));
            if std::mem::replace(&mut self.bound.index_buffer, binding) != binding {
                self.pass.list.push(Command::IndexBuffer(binding.0, binding.1, binding.2));
            }
        }
        if self.dirty.contains(Changed::CONSTANTS) && self.bound.program.used_sets >> CONSTANTS_SET & 1 != 0 {
            self.bind_constants(update)?;
        }
        self.bind_set::<UNIFORM_SET>(state)?;
        self.bind_set::<TEXTURE_SET>(state)?;
        self.bind_set::<STORAGE_SET>(state)?;
        if self.dirty.contains(SCOPES) {
            self.bind_scope_buffers()?;
        }
        Ok(())
    }

    #[inline]
    fn change_program(&mut self, state: &State) -> Result<()> {
        let program = self.program_facts(state.program)?;
        if program.layout != self.bound.program.layout {
            // Vulkan keeps the sets before the first whose layout differs, if the push constants are alike.
            let is_alike = program.pushes_zero == self.bound.program.pushes_zero;
            let pairs = program.sets.iter().zip(self.bound.program.sets);
            let kept = pairs.take_while(|(new, old)| is_alike && *new == old).count();
            if program.pushes_zero && !is_alike {
                self.pass.list.push(Command::PushZero(program.layout));
            }
            for (set, groups) in self.bound.sets.iter_mut().zip(SET_GROUPS).skip(kept) {
                *set = vk::DescriptorSet::null();
                self.dirty |= groups;
            }
        }
        self.pass.stores |= program.stores;
        self.bound.program = program;
        Ok(())
    }

    fn bind_vertex_buffers(&mut self, state: &State) -> Result<()> {
        let count = (state.vertex_layout.buffer_count as usize).min(MAX_VERTEX_INPUTS);
        let (mut first, mut end) = (count, 0);
        for index in 0..count {
            let (source, bound) = (&state.vertex_buffers[index], &mut self.bound.vertex_buffers[index]);
            let start = self.resources.bind_buffer(
                source.buffer,
                source.offset..u64::MAX,
                PassUse::Read,
                Changed::VERTEX_BUFFERS,
            )?;
            let binding = (start.buffer, start.offset + source.offset);
            if std::mem::replace(bound, binding) != binding {
                (first, end) = (first.min(index), index + 1);
            }
        }
        if first + 1 == end {
            let (buffer, offset) = self.bound.vertex_buffers[first];
            self.pass.list.push(Command::VertexBuffer(first as u32, buffer, offset));
        } else if first < end {
            let (changed, arguments) = (&self.bound.vertex_buffers[first..end], &mut self.pass.list.arguments);
            let span = Span::append(&mut arguments.vertex_buffers, changed.iter().map(|binding| binding.0));
            arguments.vertex_offsets.extend(changed.iter().map(|binding| binding.1));
            self.pass.list.push(Command::VertexBuffers { first: first as u32, span });
        }
        Ok(())
    }

    #[inline]
    fn bind_set<const INDEX: usize>(&mut self, state: &State) -> Result<()> {
        let program = &self.bound.program;
        if self.dirty.intersects(SET_GROUPS[INDEX]) && program.used_sets >> INDEX & 1 != 0 {
            let cache = &mut self.sets.caches[program.sets[INDEX] as usize];
            cache.want::<true>(INDEX, &mut self.resources, state)?;
            let set = cache.get::<true>(&mut self.resources, state, self.stale)?;
            if std::mem::replace(&mut self.bound.sets[INDEX], set) != set || !cache.offsets.is_empty() {
                self.pass.list.bind_set(program.layout, INDEX, set, &cache.offsets);
            }
        }
        Ok(())
    }

    #[inline]
    fn bind_constants(&mut self, update: &Update<'_>) -> Result<()> {
        let (program, bound) = (&self.bound.program, &mut self.bound.sets[CONSTANTS_SET]);
        let words = program.constants(update)?;
        // Programs often set a uniform back to the value in force, and a comparison is far cheaper than a bind.
        if *bound != vk::DescriptorSet::null() && self.last_constants == words {
            return Ok(());
        }
        let mut set = std::mem::take(bound);
        self.last_constants.clear();
        self.last_constants.extend_from_slice(words);
        let place = self.constants.copy(&mut self.resources, bytemuck::cast_slice(words))?;
        let (moves, source) = (self.gpu.tuning.dynamic_offsets, (place.id, program.constants_size));
        if std::mem::replace(&mut self.bound.constants_source, source) != source || set == Default::default() || !moves
        {
            let cache = &mut self.sets.caches[program.sets[CONSTANTS_SET] as usize];
            cache.want_constants(place, program.constants_size.into());
            set = cache.get::<true>(&mut self.resources, update.state, self.stale)?;
        }
        *bound = set;
        self.pass.list.bind_set(program.layout, CONSTANTS_SET, set, moves.then_some(place.offset as u32).as_slice());
        Ok(())
    }
}
