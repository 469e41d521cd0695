//! The buffers, textures and constants of a draw, declared to the open pass and put into its next step.
//!
//! This is what most draws spend their time on. Each part has a short way for the common case, and one call out of
//! line for the rest.

use ash::vk;
use mgl_hal::{BufferOffset, Changed, IndexType, MAX_VERTEX_INPUTS, Result, State, Update};

use super::Queue;
use super::commands::{Command, IndexBuffer, Span, Step};
use super::fixed_function::Settings;
use super::hazards::PassUse;
use super::pipelines::ProgramFacts;
use super::resources::Resources;
use crate::error::required;
use crate::layout::{CONSTANTS_SET, SETS, STORAGE_SET, TEXTURE_SET, UNIFORM_SET};

/// The groups that fill each set.
pub const SET_GROUPS: [Changed; SETS] =
    [Changed::CONSTANTS, Changed::UNIFORM_BLOCKS, Changed::TEXTURES, Changed::STORAGE_BLOCKS.union(Changed::IMAGES)];
/// All that [`Queue::bind`] puts in force.
pub const BINDINGS: Changed = Changed::VERTEX_BUFFERS
    .union(Changed::INDEX_BUFFER)
    .union(Changed::CONSTANTS)
    .union(Changed::UNIFORM_BLOCKS)
    .union(Changed::TEXTURES)
    .union(SET_GROUPS[STORAGE_SET]);

/// What the open pass's list has put in force, beside what its next step holds.
#[derive(Default)]
pub struct Bound {
    pub program: ProgramFacts,
    pub pipeline: vk::Pipeline,
    /// The block in which the set of the constants serves any offset, or 0.
    pub constants_block: u64,
    index_buffer: (vk::Buffer, u64, IndexType),
    vertex_buffers: [vk::Buffer; MAX_VERTEX_INPUTS],
    vertex_offsets: [u64; MAX_VERTEX_INPUTS],
    pub settings: Settings,
}

#[inline(always)]
fn vertex_buffer(
    resources: &mut Resources,
    &BufferOffset { buffer, offset }: &BufferOffset,
) -> Result<(vk::Buffer, u64)> {
    let start = resources.bind_buffer(buffer, offset..u64::MAX, PassUse::Read, Changed::VERTEX_BUFFERS)?;
    Ok((start.buffer, start.offset + offset))
}

impl Queue {
    #[inline(always)]
    pub(super) fn bind(&mut self, update: &Update<'_>, dirty: Changed) -> Result<()> {
        let (state, dirty) = (update.state, dirty & self.bound.program.bindings);
        if dirty.contains(Changed::VERTEX_BUFFERS) {
            self.bind_vertex_buffers(state)?;
        }
        if dirty.contains(Changed::INDEX_BUFFER) && self.assembly.index_type != IndexType::None {
            let start =
                self.resources.bind_buffer(state.index_buffer, 0..u64::MAX, PassUse::Read, Changed::INDEX_BUFFER)?;
            let binding = (start.buffer, start.offset, self.assembly.index_type);
            if self.bound.index_buffer != binding {
                self.change_index_buffer(state)?;
            }
        }
        if dirty.contains(Changed::CONSTANTS) {
            self.bind_constants(update)?;
        }
        if dirty.contains(Changed::TEXTURES) {
            let cache = &mut self.sets.caches[self.bound.program.sets[TEXTURE_SET] as usize];
            let set = cache.for_textures(&mut self.resources, state)?;
            let next = &mut self.pass.list.next;
            if next.texture_set != set {
                next.texture_set = set;
                next.news |= Step::NEW_TEXTURE_SET;
            }
        }
        if dirty.intersects(SET_GROUPS[UNIFORM_SET] | SET_GROUPS[STORAGE_SET]) {
            self.bind_blocks(state, dirty)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn bind_vertex_buffers(&mut self, state: &State) -> Result<()> {
        if state.vertex_layout.buffer_count != 1 {
            return self.bind_several_vertex_buffers(state);
        }
        let (binding, next) = (vertex_buffer(&mut self.resources, &state.vertex_buffers[0])?, &mut self.pass.list.next);
        if next.vertex_buffer != binding {
            next.vertex_buffer = binding;
            next.news |= Step::NEW_VERTEX_BUFFER;
        }
        Ok(())
    }

    #[inline(never)]
    fn bind_several_vertex_buffers(&mut self, state: &State) -> Result<()> {
        let count = (state.vertex_layout.buffer_count as usize).min(MAX_VERTEX_INPUTS);
        let (list, Bound { vertex_buffers, vertex_offsets, .. }) = (&mut self.pass.list, &mut self.bound);
        (vertex_buffers[0], vertex_offsets[0]) = list.next.vertex_buffer;
        let mut end = 0;
        // What has been noted as bound is bound even if a later buffer fails.
        let mut outcome = Ok(());
        for (index, wanted) in state.vertex_buffers[..count].iter().enumerate() {
            match vertex_buffer(&mut self.resources, wanted) {
                Ok(binding) if (vertex_buffers[index], vertex_offsets[index]) == binding => {}
                Ok(binding) => ((vertex_buffers[index], vertex_offsets[index]), end) = (binding, index + 1),
                Err(error) => {
                    outcome = Err(error);
                    break;
                }
            }
        }
        if end != 0 {
            list.next.vertex_buffer = (vertex_buffers[0], vertex_offsets[0]);
            let span = Span::copy(&mut list.arguments.vertex_buffers, &vertex_buffers[..end]);
            list.arguments.vertex_offsets.extend_from_slice(&vertex_offsets[..end]);
            list.push(Command::VertexBuffers(span));
        }
        outcome
    }

    #[inline(never)]
    fn change_index_buffer(&mut self, state: &State) -> Result<()> {
        let (entry, hazards) = self.resources.buffer(required(state.index_buffer, "buffer")?)?;
        let (buffer, place, ty) = (&entry.local, entry.local.place, self.assembly.index_type);
        // A later write ends the pass or renames the buffer, since all of it is bound.
        let is_settled = buffer.access.written <= hazards.finished && !entry.shared.is_shared();
        let readable = place.host.filter(|_| is_settled && entry.shared.is_host_cached);
        let binding = IndexBuffer {
            buffer: place.buffer,
            offset: place.offset as u32,
            ty,
            readable,
            size: entry.shared.size as u32,
        };
        let span = Span::append(&mut self.pass.list.arguments.index_buffers, [binding]);
        self.pass.list.push(Command::IndexBuffer(span));
        self.bound.index_buffer = (place.buffer, place.offset, ty);
        Ok(())
    }

    #[inline(always)]
    fn bind_constants(&mut self, update: &Update<'_>) -> Result<()> {
        let (program, list) = (&self.bound.program, &mut self.pass.list);
        let constants = program.constants(update)?;
        if !program.pushes_constants {
            return self.stream_constants(update.state, constants);
        }
        list.next.constants_offset = list.arguments.constants.len() as u32;
        list.next.news |= Step::NEW_PUSH;
        list.arguments.constants.extend_from_slice(constants);
        Ok(())
    }

    #[inline(never)]
    fn stream_constants(&mut self, state: &State, constants: &[u32]) -> Result<()> {
        let (program, next) = (&self.bound.program, &mut self.pass.list.next);
        let place = self.constants.copy(&mut self.resources, bytemuck::cast_slice(constants))?;
        if place.id != self.bound.constants_block {
            let cache = &mut self.sets.caches[program.sets[CONSTANTS_SET] as usize];
            next.constants_set = cache.for_constants(&mut self.resources, state, place, program.constants_size)?;
            self.bound.constants_block = if cache.offsets.is_empty() { 0 } else { place.id };
        }
        next.constants_offset = place.offset as u32;
        next.news |= Step::NEW_CONSTANTS_SET;
        Ok(())
    }

    #[inline(never)]
    fn bind_blocks(&mut self, state: &State, dirty: Changed) -> Result<()> {
        for index in [UNIFORM_SET, STORAGE_SET] {
            if dirty.intersects(SET_GROUPS[index]) {
                let (cache, list) =
                    (&mut self.sets.caches[self.bound.program.sets[index] as usize], &mut self.pass.list);
                let set = cache.for_state::<true>(&mut self.resources, state)?;
                if std::mem::replace(&mut list.sets[index], set) != set || !cache.offsets.is_empty() {
                    let offsets = Span::copy(&mut list.arguments.block_offsets, &cache.offsets);
                    list.push(Command::Set { index: index as u32, offsets, set });
                }
            }
        }
        Ok(())
    }
}
