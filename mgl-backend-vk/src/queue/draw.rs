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
use crate::error::required;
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
const ANY_SET: Changed = SET_GROUPS[0].union(SET_GROUPS[1]).union(SET_GROUPS[2]).union(SET_GROUPS[3]);

/// What the open pass's list has put in force.
#[derive(Default)]
pub struct Bound {
    program: ProgramFacts,
    pipeline: vk::Pipeline,
    sets: [vk::DescriptorSet; SETS],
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
        if self.dirty.intersects(ANY_SET) {
            self.bind_sets(update)?;
        }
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
        let count = state.vertex_layout.buffer_count as usize;
        let (mut first, mut end) = (count, 0);
        for (index, (source, bound)) in
            state.vertex_buffers.iter().zip(&mut self.bound.vertex_buffers).take(count).enumerate()
        {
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
        if first < end {
            let (changed, arguments) = (&self.bound.vertex_buffers[first..end], &mut self.pass.list.arguments);
            let span = Span::append(&mut arguments.vertex_buffers, changed.iter().map(|binding| binding.0));
            arguments.vertex_offsets.extend(changed.iter().map(|binding| binding.1));
            self.pass.list.push(Command::VertexBuffers { first: first as u32, span });
        }
        Ok(())
    }

    #[inline]
    fn bind_sets(&mut self, update: &Update<'_>) -> Result<()> {
        let program = self.bound.program;
        for index in [CONSTANTS_SET, UNIFORM_SET, TEXTURE_SET, STORAGE_SET] {
            if program.used_sets >> index & 1 != 0 && self.dirty.intersects(SET_GROUPS[index]) {
                if index == CONSTANTS_SET && !self.renew_constants(update) {
                    continue;
                }
                let set = self.descriptor_set::<true>(&program, index, update)?;
                let offsets = &self.sets.caches[program.sets[index] as usize].offsets;
                if std::mem::replace(&mut self.bound.sets[index], set) != set || !offsets.is_empty() {
                    self.pass.list.bind_set(program.layout, index as u32, set, offsets);
                }
            }
        }
        Ok(())
    }

    /// Tells whether the constants differ from those in force. Programs often set a uniform to the value that it has,
    /// and a comparison is far cheaper than a bind.
    #[inline]
    fn renew_constants(&mut self, update: &Update<'_>) -> bool {
        let words = update.constants.get().get(..self.bound.program.constants_size as usize / 4).unwrap_or_default();
        let is_new = self.bound.sets[CONSTANTS_SET] == vk::DescriptorSet::null() || self.last_constants != words;
        if is_new {
            self.bound.sets[CONSTANTS_SET] = vk::DescriptorSet::null();
            self.last_constants.clear();
            self.last_constants.extend_from_slice(words);
        }
        is_new
    }

    /// One of a program's sets, whose dynamic offsets are left in its cache.
    #[inline]
    pub(super) fn descriptor_set<const IN_PASS: bool>(
        &mut self,
        program: &ProgramFacts,
        index: usize,
        update: &Update<'_>,
    ) -> Result<vk::DescriptorSet> {
        let cache = &mut self.sets.caches[program.sets[index] as usize];
        if index == CONSTANTS_SET {
            let words = required(update.constants.get().get(..program.constants_size as usize / 4), "constants")?;
            let place = self.constants.copy(&mut self.resources, bytemuck::cast_slice(words))?;
            cache.want_constants(place, program.constants_size.into());
        } else {
            cache.want::<IN_PASS>(&mut self.resources, update.state)?;
        }
        cache.get::<IN_PASS>(&mut self.resources, update.state, self.stale)
    }
}
