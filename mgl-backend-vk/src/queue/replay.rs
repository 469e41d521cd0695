//! Records a pass's list into a Vulkan command buffer.

use ash::vk;
use mgl_hal::{DrawRange, IndexType};

use super::commands::{Command, CommandList, IndexBuffer, Run, Step};
use super::dynamic_state::DynamicState;
use super::joining;
use super::recorder::Recorder;
use crate::convert;
use crate::layout::{CONSTANTS_SET, STORAGE_SET, TEXTURE_SET, UNIFORM_SET};
use crate::memory::Place;

/// Puts indices where the device can read them, if there is memory for that.
pub type Upload<'a> = &'a mut dyn FnMut(&[u8]) -> Option<Place>;

/// What the commands so far have put in force. Its methods are safe because [`Recorder::new`] is not.
pub struct Replay<'a> {
    recorder: Recorder<'a>,
    list: &'a CommandList,
    dynamic: DynamicState<'a>,
    run: Run,
    layout: vk::PipelineLayout,
    block_offsets: &'a [u32],
    index_buffer: Option<&'a IndexBuffer>,
    /// The pass's counts.
    colors: usize,
    layers: u32,
    joined: &'a mut Vec<u32>,
    upload: Upload<'a>,
}

impl<'a> Replay<'a> {
    pub fn new(
        recorder: Recorder<'a>,
        list: &'a CommandList,
        (colors, layers): (usize, u32),
        joined: &'a mut Vec<u32>,
        upload: Upload<'a>,
    ) -> Self {
        // SAFETY: by the recorder's promise.
        let dynamic = unsafe { DynamicState::new(recorder.gpu, recorder.commands) };
        let (run, layout, block_offsets, index_buffer) = Default::default();
        Self { recorder, list, dynamic, run, layout, block_offsets, index_buffer, colors, layers, joined, upload }
    }

    /// The list is finished.
    #[inline(never)]
    pub fn record(&mut self) {
        let Self { recorder, list, .. } = *self;
        let (api, commands) = (recorder.gpu.raw.fp_v1_0(), recorder.commands);
        let (constants_offsets, mut drawn, mut done) = (u32::from(recorder.gpu.tuning.dynamic_offsets), 0, 0);
        for step in &list.steps {
            let news = step.news;
            let end = step.ranges_end as usize;
            match end - drawn {
                1 => recorder.draw(&self.run, &list.ranges[drawn]),
                _ => self.draw_run(&list.ranges[drawn..end]),
            }
            drawn = end;
            if news & Step::NEW_COMMANDS != 0 {
                let start = std::mem::replace(&mut done, step.commands_end as usize);
                list.commands[start..done].iter().for_each(|command| self.record_command(command));
            }
            let bind_set = |index: usize, count: u32, offsets: *const u32| {
                if news & 1 << index != 0 {
                    let (bind, graphics) = (api.cmd_bind_descriptor_sets, vk::PipelineBindPoint::GRAPHICS);
                    // SAFETY: by the recorder's promise; there are as many offsets as the set takes.
                    unsafe {
                        bind(commands, graphics, self.layout, index as u32, 1, &step.sets[index], count, offsets)
                    };
                }
            };
            bind_set(CONSTANTS_SET, constants_offsets, &step.constants_offset);
            bind_set(UNIFORM_SET, self.block_offsets.len() as u32, self.block_offsets.as_ptr());
            bind_set(TEXTURE_SET, 0, std::ptr::null());
            bind_set(STORAGE_SET, 0, std::ptr::null());
            if news & Step::NEW_VERTEX_BUFFER != 0 {
                // SAFETY: by the recorder's promise.
                unsafe { (api.cmd_bind_vertex_buffers)(commands, 0, 1, &step.vertex_buffer.0, &step.vertex_buffer.1) };
            }
        }
    }

    #[inline(never)]
    fn draw_run(&mut self, ranges: &[DrawRange]) {
        if !self.run.joins {
            return self.recorder.draw_each(&self.run, ranges);
        }
        for ranges in ranges.chunks(joining::MOST_RANGES) {
            if self.draw_joined(ranges).is_none() {
                self.recorder.draw_each(&self.run, ranges);
            }
        }
    }

    fn draw_joined(&mut self, ranges: &[DrawRange]) -> Option<()> {
        let source = match self.run.assembly.index_type {
            IndexType::None => &[],
            // SAFETY: the queue keeps the buffer, and nothing writes to it.
            _ => self.index_buffer.and_then(|bound| Some(unsafe { bound.readable?.bytes(bound.size as usize) }))?,
        };
        let indices = joining::join(ranges, self.run.assembly.index_type, source, self.joined)?;
        let (place, count) = ((self.upload)(bytemuck::cast_slice(indices))?, indices.len() as u32);
        self.bind_indices(place.buffer, place.offset, IndexType::U32);
        let mut run = self.run;
        run.assembly.index_type = IndexType::U32;
        self.recorder.draw(&run, &DrawRange { first: 0, count, base_vertex: 0 });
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

    #[inline(never)]
    fn record_command(&mut self, command: &Command) {
        let (recorder, arguments) = (self.recorder, &self.list.arguments);
        let (device, commands) = (&recorder.gpu.raw, recorder.commands);
        // SAFETY: by the recorder's promise.
        unsafe {
            match *command {
                Command::Run(run) => self.run = run,
                Command::Indirect(span) => recorder.draw_indirect(&span.of(&arguments.indirects)[0]),
                Command::Pipeline(pipeline) => {
                    device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
                }
                Command::Layout(layout) => self.layout = layout,
                Command::BlockOffsets(span) => self.block_offsets = span.of(&arguments.block_offsets),
                Command::PushZero(layout) => recorder.push_zero(layout),
                Command::VertexBuffers { first, span } => {
                    let (buffers, offsets) = (span.of(&arguments.vertex_buffers), span.of(&arguments.vertex_offsets));
                    device.cmd_bind_vertex_buffers(commands, first, buffers, offsets);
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
                Command::Assembly(topology, restart) => self.dynamic.assembly(topology, restart),
                Command::Raster(raster) => self.dynamic.raster(raster),
                Command::DepthStencil(state) => self.dynamic.depth_stencil(state),
                Command::Blend(span) => self.dynamic.blend(&span.of(&arguments.blends)[0], self.colors.max(1)),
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
