//! Dispatches. One that shares nothing with the open pass goes in front of it, as an upload does.

use ash::vk;
use mgl_hal::{BindingKind, Dispatch, Result, State, Update};

use super::Queue;
use super::bindings::SET_GROUPS;
use super::descriptors::view_of;
use super::pipelines::ProgramFacts;
use super::queries::Counter;
use super::recorder::Recorder;
use super::resources::Touch;
use crate::error::required;
use crate::layout::{CONSTANTS_SET, SETS, UNIFORM_SET};

impl Queue {
    pub(super) fn dispatch_groups(&mut self, update: &Update<'_>, dispatch: &Dispatch) -> Result<()> {
        self.dirty |= update.changed;
        self.submit_if_full()?;
        let program = self.program_facts(update.state.program)?;
        required((program.compute != vk::Pipeline::null()).then_some(()), "compute program")?;
        let mut touches = std::mem::take(&mut self.touches);
        touches.clear();
        self.list_touches(&program, update.state, &mut touches)?;
        let (indirect, condition) = (dispatch.indirect.buffer.map(|_| dispatch.indirect), self.scopes.condition);
        touches.extend(
            indirect.map(|at| Touch::at(&at, size_of::<vk::DispatchIndirectCommand>() as u64, false)).transpose()?,
        );
        touches.extend(condition.map(|(at, _)| Touch::at(&at, 4, false)).transpose()?);
        // A timer that began in the open pass would miss a dispatch in front of it.
        if self.pass.has_timestamp {
            self.end_pass()?;
        }
        let commands = self.outside_pass(&touches)?;
        self.touches = touches;

        let compute = vk::PipelineBindPoint::COMPUTE;
        for index in (0..SETS).filter(|&index| program.bindings.contains(SET_GROUPS[index])) {
            let (cache, resources) = (&mut self.sets.caches[program.sets[index] as usize], &mut self.resources);
            let set = if index == CONSTANTS_SET && program.pushes_constants {
                let (stages, bytes) = (program.pushed.stages, bytemuck::cast_slice(program.constants(update)?));
                // SAFETY: the layout has that range.
                unsafe { self.gpu.raw.cmd_push_constants(commands, program.layout, stages, 0, bytes) };
                continue;
            } else if index == CONSTANTS_SET {
                let place = self.constants.copy(resources, bytemuck::cast_slice(program.constants(update)?))?;
                cache.for_constants(resources, update.state, place, program.constants_size)?
            } else {
                cache.for_state::<false>(resources, update.state)?
            };
            let offsets = &cache.offsets;
            // SAFETY: the set has the program's layout, and the queue keeps both.
            unsafe {
                self.gpu.raw.cmd_bind_descriptor_sets(commands, compute, program.layout, index as u32, &[set], offsets)
            };
        }
        let mut place = |at: mgl_hal::BufferOffset| self.resources.place(at.buffer).map(|start| start.at(at.offset));
        let indirect = indirect.map(&mut place).transpose()?;
        let condition = condition.map(|(at, inverted)| place(at).map(|place| (place, inverted))).transpose()?;
        let segment = self
            .queries
            .is_counting(Counter::Statistics)
            .then(|| self.new_segment(Counter::Statistics, None))
            .transpose()?;
        let [x, y, z] = dispatch.groups;
        // SAFETY: the command buffer is outside a pass, and everything that is begun is ended.
        unsafe {
            let recorder = Recorder::new(&self.gpu, commands);
            self.gpu.raw.cmd_bind_pipeline(commands, compute, program.compute);
            if program.pushes_zero {
                recorder.push_zero(program.layout);
            }
            segment.inspect(|&slot| recorder.begin_query(slot));
            condition.inspect(|&(place, inverted)| recorder.begin_condition(place.buffer, place.offset, inverted));
            match indirect {
                Some(place) => self.gpu.raw.cmd_dispatch_indirect(commands, place.buffer, place.offset),
                None => self.gpu.raw.cmd_dispatch(commands, x, y, z),
            }
            condition.inspect(|_| recorder.end_condition());
            segment.inspect(|&slot| recorder.end_query(slot));
        }
        Ok(())
    }

    fn list_touches(&mut self, program: &ProgramFacts, state: &State, touches: &mut Vec<Touch>) -> Result<()> {
        for slot in program.sets[UNIFORM_SET..].iter().flat_map(|&set| &self.sets.caches[set as usize].layout.slots) {
            touches.push(match slot.kind {
                BindingKind::UniformBlock => Touch::range(&state.uniform_blocks[slot.index], false)?,
                BindingKind::StorageBlock => Touch::range(&state.storage_blocks[slot.index], slot.written)?,
                _ => self.resources.touch_view(required(view_of(slot, state), "view")?, slot.written)?,
            });
        }
        Ok(())
    }
}
