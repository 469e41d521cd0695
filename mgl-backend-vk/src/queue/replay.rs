//! Records a pass's list into a Vulkan command buffer.

use ash::vk;
use mgl_hal::{Assembly, DrawRange, IndexType, Topology};

use super::commands::{Command, CommandList, IndexBuffer, Run, Step};
use super::dynamic_state::DynamicState;
use super::joining;
use super::recorder::Recorder;
use crate::convert;
use crate::layout::{CONSTANTS_SET, TEXTURE_SET};
use crate::memory::Place;

/// Gives so many mapped bytes that the device can read, if there is memory for that.
pub type Room<'a> = &'a mut dyn FnMut(u64) -> Option<Place>;

/// What the commands so far have put in force. Its methods are safe because [`Recorder::new`] is not.
pub struct Replay<'a> {
    recorder: Recorder<'a>,
    list: &'a CommandList,
    dynamic: DynamicState<'a>,
    run: Run,
    layout: vk::PipelineLayout,
    /// The stages and the bytes of a push.
    pushed: (vk::ShaderStageFlags, u32),
    index_buffer: Option<&'a IndexBuffer>,
    /// How many of the list's commands have been recorded.
    done: usize,
    /// The pass's.
    layers: u32,
    room: Room<'a>,
}

impl<'a> Replay<'a> {
    pub fn new(recorder: Recorder<'a>, list: &'a CommandList, layers: u32, room: Room<'a>) -> Self {
        // SAFETY: by the recorder's promise.
        let dynamic = unsafe { DynamicState::new(recorder.gpu, recorder.commands) };
        let (run, layout, pushed, index_buffer, done) = Default::default();
        Self { recorder, list, dynamic, run, layout, pushed, index_buffer, done, layers, room }
    }

    /// The list is finished.
    #[inline(never)]
    pub fn record(&mut self) {
        let Self { recorder, list, .. } = *self;
        let (api, commands) = (recorder.gpu.raw.fp_v1_0(), recorder.commands);
        let mut drawn = 0;
        for step in &list.steps {
            let start = std::mem::replace(&mut drawn, step.ranges_end as usize);
            match drawn - start {
                1 => recorder.draw(&self.run, &list.ranges[start]),
                _ => self.draw_run(&list.ranges[start..drawn]),
            }
            if step.news & Step::NEW_COMMANDS != 0 {
                let start = std::mem::replace(&mut self.done, step.commands_end as usize);
                list.commands[start..self.done].iter().for_each(|command| self.record_command(command));
            }
            // SAFETY: by the recorder's promise. The list holds as many constants at the offset as the layout said.
            unsafe {
                if step.news & Step::NEW_PUSH != 0 {
                    let words = list.arguments.constants.as_ptr().add(step.constants_offset as usize);
                    (api.cmd_push_constants)(commands, self.layout, self.pushed.0, 0, self.pushed.1, words.cast());
                } else if step.news & Step::NEW_CONSTANTS_SET != 0 {
                    let offsets = std::slice::from_ref(&step.constants_offset);
                    let offsets = &offsets[..recorder.gpu.tuning.dynamic_offsets.into()];
                    recorder.bind_set(self.layout, CONSTANTS_SET as u32, &step.constants_set, offsets);
                }
                if step.news & Step::NEW_TEXTURE_SET != 0 {
                    recorder.bind_set(self.layout, TEXTURE_SET as u32, &step.texture_set, &[]);
                }
                if step.news & Step::NEW_VERTEX_BUFFER != 0 {
                    (api.cmd_bind_vertex_buffers)(commands, 0, 1, &step.vertex_buffer.0, &step.vertex_buffer.1);
                }
            }
        }
    }

    #[inline(never)]
    fn draw_run(&mut self, ranges: &[DrawRange]) {
        let Run { assembly: Assembly { topology, restart, .. }, instances, merging, .. } = self.run;
        if !merging.as_indices || topology != Topology::Triangles || restart || instances != 1 {
            return self.recorder.draw_each(&self.run, ranges);
        }
        for ranges in ranges.chunks(joining::MOST_RANGES) {
            if self.draw_joined(ranges).is_none() {
                self.recorder.draw_each(&self.run, ranges);
            }
        }
    }

    fn draw_joined(&mut self, ranges: &[DrawRange]) -> Option<()> {
        let count = joining::joined_count(ranges)?;
        let source = match self.run.assembly.index_type {
            IndexType::None => &[],
            // SAFETY: the queue keeps the buffer, and nothing writes to it.
            _ => self.index_buffer.and_then(|bound| Some(unsafe { bound.readable?.bytes(bound.size as usize) }))?,
        };
        let size = count * size_of::<u32>();
        let place = (self.room)(size as u64)?;
        // SAFETY: the room was just taken.
        let joined = bytemuck::try_cast_slice_mut(unsafe { place.bytes(size) }).ok()?;
        joining::join(ranges, self.run.assembly.index_type, source, joined)?;
        self.bind_indices(place.buffer, place.offset, IndexType::U32);
        let mut run = self.run;
        run.assembly.index_type = IndexType::U32;
        self.recorder.draw(&run, &DrawRange { first: 0, count: count as u32, base_vertex: 0 });
        self.restore_index_buffer();
        Some(())
    }

    fn restore_index_buffer(&self) {
        self.index_buffer.inspect(|bound| self.bind_indices(bound.buffer, bound.offset.into(), bound.ty));
    }

    fn bind_indices(&self, buffer: vk::Buffer, offset: u64, ty: IndexType) {
        let Recorder { gpu, commands } = self.recorder;
        // SAFETY: by the recorder's promise.
        unsafe { gpu.raw.cmd_bind_index_buffer(commands, buffer, offset, convert::index_type(ty)) };
    }

    /// Those that only hand their fields on need no stack frame here.
    #[inline(never)]
    fn record_command(&mut self, command: &Command) {
        let Recorder { gpu, commands } = self.recorder;
        match command {
            Command::Run(run) => {
                self.run = *run;
                self.dynamic.assembly(&run.assembly);
            }
            &Command::Layout { pushed, size, layout } => (self.layout, self.pushed) = (layout, (pushed, size)),
            // SAFETY: by the recorder's promise.
            &Command::Pipeline(pipeline) => unsafe {
                gpu.raw.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
            },
            Command::Raster(raster) => self.dynamic.raster(raster),
            Command::DepthStencil(state) => self.dynamic.depth_stencil(state),
            Command::Blend { news, index, target } => self.dynamic.blend(*index, target, *news),
            _ => self.record_with_arguments(command),
        }
    }

    #[inline(never)]
    fn record_with_arguments(&mut self, command: &Command) {
        let (recorder, arguments) = (self.recorder, &self.list.arguments);
        let (device, commands) = (&recorder.gpu.raw, recorder.commands);
        // SAFETY: by the recorder's promise.
        unsafe {
            match *command {
                Command::Run(_)
                | Command::Layout { .. }
                | Command::Pipeline(_)
                | Command::Raster(_)
                | Command::DepthStencil(_)
                | Command::Blend { .. } => {}
                Command::Indirect(span) => recorder.draw_indirect(&span.of(&arguments.indirects)[0]),
                Command::Set { index, offsets, set } => {
                    recorder.bind_set(self.layout, index, &set, offsets.of(&arguments.block_offsets))
                }
                Command::PushZero(layout) => recorder.push_zero(layout),
                Command::VertexBuffers(span) => {
                    let (buffers, offsets) = (span.of(&arguments.vertex_buffers), span.of(&arguments.vertex_offsets));
                    device.cmd_bind_vertex_buffers(commands, 0, buffers, offsets);
                }
                Command::IndexBuffer(span) => {
                    self.index_buffer = span.of(&arguments.index_buffers).first();
                    self.restore_index_buffer();
                }
                Command::VertexInput { bindings, attributes } => {
                    let (bindings, attributes) =
                        (bindings.of(&arguments.bindings), attributes.of(&arguments.attributes));
                    let set = recorder.gpu.vertex_input.cmd_set_vertex_input_ext;
                    let counts = [bindings.len() as u32, attributes.len() as u32];
                    set(commands, counts[0], bindings.as_ptr(), counts[1], attributes.as_ptr());
                }
                Command::Values(span) => self.dynamic.values(&span.of(&arguments.values)[0]),
                Command::Viewports(span) => device.cmd_set_viewport(commands, 0, span.of(&arguments.viewports)),
                Command::Scissors(span) => device.cmd_set_scissor(commands, 0, span.of(&arguments.scissors)),
                Command::Clear(span, rect) => {
                    let rect = [vk::ClearRect { rect, base_array_layer: 0, layer_count: self.layers }];
                    device.cmd_clear_attachments(commands, span.of(&arguments.clears), &rect);
                }
                Command::BeginQuery(slot) => recorder.begin_query(slot),
                Command::EndQuery(slot) => recorder.end_query(slot),
                Command::Timestamp(slot) => recorder.timestamp(slot),
                Command::BeginCondition(buffer, offset, inverted) => recorder.begin_condition(buffer, offset, inverted),
                Command::EndCondition => recorder.end_condition(),
                Command::BeginCapture(span) => recorder.capture(&span.of(&arguments.captures)[0], true),
                Command::EndCapture(span) => recorder.capture(&span.of(&arguments.captures)[0], false),
            }
        }
    }
}
