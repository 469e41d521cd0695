//! Records a pass's commands into a Vulkan command buffer, leaving out the settings that are already in force.

use ash::vk;
use mgl_hal::{
    Blend, DepthStencil, DrawRange, Features, MAX_COLOR_TARGETS, MAX_FEEDBACK_BUFFERS, Raster, Topology, Values,
};

use super::commands::{Arguments, Capture, Command, Indirect, Run};
use super::queries::QuerySlot;
use crate::convert;
use crate::gpu::Gpu;

const FACES: [vk::StencilFaceFlags; 2] = [vk::StencilFaceFlags::FRONT, vk::StencilFaceFlags::BACK];

/// Records into one command buffer. Its methods are safe because [`Recorder::new`] is not.
pub struct Recorder<'a> {
    gpu: &'a Gpu,
    commands: vk::CommandBuffer,
    assembly: Option<(Topology, bool)>,
    raster: Option<Raster>,
    depth_stencil: Option<DepthStencil>,
    blend: Option<&'a Blend>,
    values: Option<&'a Values>,
}

/// Runs each statement if its field, or one of its fields, differs between an optional old value and a new one.
macro_rules! if_changed {
    ($old:expr, $new:expr, { $($($($field:tt).+)|+ => $set:expr;)+ }) => {
        $(if $old.is_none_or(|old| $(old.$($field).+ != $new.$($field).+)||+) {
            $set;
        })+
    };
}

impl<'a> Recorder<'a> {
    /// # Safety
    /// `commands` is recording, and is given only commands that are valid where they stand, on objects that outlive it.
    pub unsafe fn new(gpu: &'a Gpu, commands: vk::CommandBuffer) -> Self {
        Self { gpu, commands, assembly: None, raster: None, depth_stencil: None, blend: None, values: None }
    }

    /// `colors` and `layers` are the pass's counts.
    pub fn replay(&mut self, list: &[Command], arguments: &'a Arguments, colors: usize, layers: u32) {
        let (device, commands) = (&self.gpu.raw, self.commands);
        let graphics = vk::PipelineBindPoint::GRAPHICS;
        for command in list {
            // SAFETY: by the promise of `new`.
            unsafe {
                match *command {
                    Command::Draws(run, span) => self.draws(run, span.of(&arguments.ranges)),
                    Command::Indirect(span) => self.indirect(&span.of(&arguments.indirects)[0]),
                    Command::Pipeline(pipeline) => device.cmd_bind_pipeline(commands, graphics, pipeline),
                    Command::Set { layout, index, set, ref offset } => {
                        device.cmd_bind_descriptor_sets(
                            commands,
                            graphics,
                            layout,
                            index.into(),
                            &[set],
                            offset.as_slice(),
                        );
                    }
                    Command::SetWithOffsets { layout, index, set, offsets } => {
                        let offsets = offsets.of(&arguments.dynamic_offsets);
                        device.cmd_bind_descriptor_sets(commands, graphics, layout, index.into(), &[set], offsets);
                    }
                    Command::VertexBuffer(index, buffer, offset) => {
                        device.cmd_bind_vertex_buffers(commands, index, &[buffer], &[offset]);
                    }
                    Command::PushZero(layout) => self.push_zero(layout),
                    Command::VertexBuffers { first, span } => {
                        let (buffers, offsets) =
                            (span.of(&arguments.vertex_buffers), span.of(&arguments.vertex_offsets));
                        device.cmd_bind_vertex_buffers(commands, first, buffers, offsets);
                    }
                    Command::IndexBuffer(buffer, offset, ty) => {
                        device.cmd_bind_index_buffer(commands, buffer, offset, ty)
                    }
                    Command::VertexInput { bindings, attributes } => {
                        let (bindings, attributes) =
                            (bindings.of(&arguments.bindings), attributes.of(&arguments.attributes));
                        let set = self.gpu.vertex_input.cmd_set_vertex_input_ext;
                        set(
                            commands,
                            bindings.len() as u32,
                            bindings.as_ptr(),
                            attributes.len() as u32,
                            attributes.as_ptr(),
                        );
                    }
                    Command::Assembly(topology, restart) => self.assembly(topology, restart),
                    Command::Raster(raster) => self.raster(raster),
                    Command::DepthStencil(state) => self.depth_stencil(state),
                    Command::Blend(span) => self.blend(&span.of(&arguments.blends)[0], colors.max(1)),
                    Command::Values(span) => self.values(&span.of(&arguments.values)[0]),
                    Command::Viewports(span) => device.cmd_set_viewport(commands, 0, span.of(&arguments.viewports)),
                    Command::Scissors(span) => device.cmd_set_scissor(commands, 0, span.of(&arguments.scissors)),
                    Command::Clear(span, rect) => {
                        let rect = [vk::ClearRect { rect, base_array_layer: 0, layer_count: layers }];
                        device.cmd_clear_attachments(commands, span.of(&arguments.clears), &rect);
                    }
                    Command::BeginQuery(slot) => self.begin_query(slot),
                    Command::EndQuery(slot) => self.end_query(slot),
                    Command::Timestamp(slot) => self.timestamp(slot),
                    Command::BeginCondition(buffer, offset, inverted) => self.begin_condition(buffer, offset, inverted),
                    Command::EndCondition => self.end_condition(),
                    Command::BeginCapture(span) => self.capture(&span.of(&arguments.captures)[0], true),
                    Command::EndCapture(span) => self.capture(&span.of(&arguments.captures)[0], false),
                }
            }
        }
    }

    #[inline]
    fn draws(&self, run: Run, ranges: &[DrawRange]) {
        let Self { gpu, commands, .. } = *self;
        let Run { instances, base_instance, indexed, merges } = run;
        // SAFETY: by the promise of `new`; a range is laid out as either kind of multi-draw begins.
        unsafe {
            if merges && ranges.len() > 1 {
                let stride = size_of::<DrawRange>() as u32;
                for ranges in ranges.chunks(gpu.physical.multi_draw.max_multi_draw_count as usize) {
                    let (count, first) = (ranges.len() as u32, ranges.as_ptr());
                    if indexed {
                        let draw = gpu.multi_draw.cmd_draw_multi_indexed_ext;
                        draw(commands, count, first.cast(), instances, base_instance, stride, std::ptr::null());
                    } else {
                        (gpu.multi_draw.cmd_draw_multi_ext)(
                            commands,
                            count,
                            first.cast(),
                            instances,
                            base_instance,
                            stride,
                        );
                    }
                }
                return;
            }
            for &DrawRange { first, count, base_vertex } in ranges {
                match indexed {
                    true => gpu.raw.cmd_draw_indexed(commands, count, instances, first, base_vertex, base_instance),
                    false => gpu.raw.cmd_draw(commands, count, instances, first, base_instance),
                }
            }
        }
    }

    fn indirect(&self, &Indirect { arguments, count, draws, stride, indexed }: &Indirect) {
        let Self { gpu, commands, .. } = *self;
        let (buffer, offset, most) = (arguments.buffer, arguments.offset, gpu.limits().max_draw_indirect_count.max(1));
        // SAFETY: by the promise of `new`.
        unsafe {
            match (count, indexed) {
                (None, _) => {
                    for first in (0..draws).step_by(most as usize) {
                        let (offset, draws) = (offset + u64::from(first) * u64::from(stride), most.min(draws - first));
                        match indexed {
                            true => gpu.raw.cmd_draw_indexed_indirect(commands, buffer, offset, draws, stride),
                            false => gpu.raw.cmd_draw_indirect(commands, buffer, offset, draws, stride),
                        }
                    }
                }
                (Some(count), false) => {
                    gpu.indirect_count.cmd_draw_indirect_count(
                        commands,
                        buffer,
                        offset,
                        count.buffer,
                        count.offset,
                        draws,
                        stride,
                    );
                }
                (Some(count), true) => {
                    gpu.indirect_count.cmd_draw_indexed_indirect_count(
                        commands,
                        buffer,
                        offset,
                        count.buffer,
                        count.offset,
                        draws,
                        stride,
                    );
                }
            }
        }
    }

    fn assembly(&mut self, topology: Topology, restart: bool) {
        let (device, commands, new) = (&self.gpu.raw, self.commands, (topology, restart));
        // SAFETY: by the promise of `new`.
        unsafe {
            if_changed!(self.assembly, new, {
                0 => device.cmd_set_primitive_topology(commands, convert::topology(topology));
                1 => device.cmd_set_primitive_restart_enable(commands, restart);
            });
        }
        self.assembly = Some(new);
    }

    fn raster(&mut self, new: Raster) {
        let Self { gpu, commands, .. } = *self;
        // SAFETY: by the promise of `new`.
        unsafe {
            if_changed!(self.raster, new, {
                cull => gpu.raw.cmd_set_cull_mode(commands, convert::cull(new.cull));
                front_is_clockwise => gpu.raw.cmd_set_front_face(commands, convert::front_face(new.front_is_clockwise));
                discard => gpu.raw.cmd_set_rasterizer_discard_enable(commands, new.discard);
                depth_bias => gpu.raw.cmd_set_depth_bias_enable(commands, new.depth_bias);
            });
            if gpu.has(Features::FULL_DYNAMIC_STATE) {
                if_changed!(self.raster, new, {
                    polygon_mode => gpu.dynamic.cmd_set_polygon_mode(commands, convert::polygon_mode(new.polygon_mode));
                    depth_clamp => gpu.dynamic.cmd_set_depth_clamp_enable(commands, new.depth_clamp);
                    // Clamping should imply this, but Mesa 22 keeps the pipeline's clipping.
                    depth_clamp => gpu.dynamic.cmd_set_depth_clip_enable(commands, !new.depth_clamp);
                });
            }
        }
        self.raster = Some(new);
    }

    fn depth_stencil(&mut self, new: DepthStencil) {
        let (device, commands, is_dynamic) = (&self.gpu.raw, self.commands, self.gpu.has(Features::DYNAMIC_STATE));
        // SAFETY: by the promise of `new`.
        unsafe {
            if is_dynamic {
                if_changed!(self.depth_stencil, new, {
                    depth_test => device.cmd_set_depth_test_enable(commands, new.depth_test);
                    depth_write => device.cmd_set_depth_write_enable(commands, new.depth_write);
                    depth_compare => device.cmd_set_depth_compare_op(commands, convert::compare(new.depth_compare));
                    stencil_test => device.cmd_set_stencil_test_enable(commands, new.stencil_test);
                });
            }
            let alike = |state: DepthStencil| state.faces[0] == state.faces[1];
            let together = alike(new) && self.depth_stencil.is_none_or(alike);
            let faces: &[_] = if together { &[vk::StencilFaceFlags::FRONT_AND_BACK] } else { &FACES };
            for (index, &face) in faces.iter().enumerate() {
                let (old, new) = (self.depth_stencil.map(|old| old.faces[index]), new.faces[index]);
                let ops = convert::stencil_face(new);
                if_changed!(old, new, {
                    read_mask => device.cmd_set_stencil_compare_mask(commands, face, new.read_mask.into());
                    write_mask => device.cmd_set_stencil_write_mask(commands, face, new.write_mask.into());
                    compare | fail | depth_fail | pass => if is_dynamic {
                        device.cmd_set_stencil_op(commands, face, ops.fail_op, ops.pass_op, ops.depth_fail_op, ops.compare_op);
                    };
                });
            }
        }
        self.depth_stencil = Some(new);
    }

    fn blend(&mut self, new: &'a Blend, count: usize) {
        let (mut enables, mut equations, mut masks) =
            ([0; MAX_COLOR_TARGETS], [Default::default(); MAX_COLOR_TARGETS], [Default::default(); MAX_COLOR_TARGETS]);
        let mut changed = [false; 3];
        for (index, &target) in new.targets[..count].iter().enumerate() {
            if_changed!(self.blend.map(|old| old.targets[index]), target, {
                enabled => changed[0] = true;
                color | alpha => changed[1] = true;
                write_mask => changed[2] = true;
            });
            let raw = convert::blend(target);
            (enables[index], masks[index]) = (raw.blend_enable, raw.color_write_mask);
            equations[index] = vk::ColorBlendEquationEXT {
                src_color_blend_factor: raw.src_color_blend_factor,
                dst_color_blend_factor: raw.dst_color_blend_factor,
                color_blend_op: raw.color_blend_op,
                src_alpha_blend_factor: raw.src_alpha_blend_factor,
                dst_alpha_blend_factor: raw.dst_alpha_blend_factor,
                alpha_blend_op: raw.alpha_blend_op,
            };
        }
        let (dynamic, commands) = (&self.gpu.dynamic, self.commands);
        // SAFETY: by the promise of `new`.
        unsafe {
            if changed[0] {
                dynamic.cmd_set_color_blend_enable(commands, 0, &enables[..count]);
            }
            if changed[1] {
                dynamic.cmd_set_color_blend_equation(commands, 0, &equations[..count]);
            }
            if changed[2] {
                dynamic.cmd_set_color_write_mask(commands, 0, &masks[..count]);
            }
        }
        self.blend = Some(new);
    }

    fn values(&mut self, new: &'a Values) {
        let Self { gpu, commands, .. } = *self;
        let [units, slope, clamp] = new.depth_bias;
        let clamp = if gpu.has(Features::DEPTH_BIAS_CLAMP) { clamp } else { 0.0 };
        let width = if gpu.has(Features::WIDE_LINES) { new.line_width } else { 1.0 };
        // SAFETY: by the promise of `new`.
        unsafe {
            if_changed!(self.values, new, {
                blend_color => gpu.raw.cmd_set_blend_constants(commands, &new.blend_color);
                depth_bias => gpu.raw.cmd_set_depth_bias(commands, units, clamp, slope);
                line_width => gpu.raw.cmd_set_line_width(commands, width);
                stencil_reference => for (face, reference) in FACES.into_iter().zip(new.stencil_reference) {
                    gpu.raw.cmd_set_stencil_reference(commands, face, reference);
                };
            });
        }
        self.values = Some(new);
    }

    pub fn push_zero(&self, layout: vk::PipelineLayout) {
        // SAFETY: by the promise of `new`.
        unsafe { self.gpu.raw.cmd_push_constants(self.commands, layout, vk::ShaderStageFlags::ALL, 0, &[0; 4]) };
    }

    pub fn begin_query(&self, slot: QuerySlot) {
        let Self { gpu, commands, .. } = *self;
        let flags = slot.counter.flags(gpu);
        // SAFETY: by the promise of `new`.
        unsafe {
            match slot.counter.stream() {
                0 => gpu.raw.cmd_begin_query(commands, slot.pool, slot.index, flags),
                stream => (gpu.feedback.cmd_begin_query_indexed_ext)(commands, slot.pool, slot.index, flags, stream),
            }
        }
    }

    pub fn end_query(&self, slot: QuerySlot) {
        let Self { gpu, commands, .. } = *self;
        // SAFETY: by the promise of `new`.
        unsafe {
            match slot.counter.stream() {
                0 => gpu.raw.cmd_end_query(commands, slot.pool, slot.index),
                stream => (gpu.feedback.cmd_end_query_indexed_ext)(commands, slot.pool, slot.index, stream),
            }
        }
    }

    pub fn timestamp(&self, slot: QuerySlot) {
        // SAFETY: by the promise of `new`.
        unsafe {
            self.gpu.raw.cmd_write_timestamp(
                self.commands,
                vk::PipelineStageFlags::BOTTOM_OF_PIPE,
                slot.pool,
                slot.index,
            )
        };
    }

    pub fn begin_condition(&self, buffer: vk::Buffer, offset: u64, inverted: bool) {
        let flags = if inverted { vk::ConditionalRenderingFlagsEXT::INVERTED } else { Default::default() };
        let info = vk::ConditionalRenderingBeginInfoEXT::default().buffer(buffer).offset(offset).flags(flags);
        // SAFETY: by the promise of `new`.
        unsafe { (self.gpu.condition.cmd_begin_conditional_rendering_ext)(self.commands, &info) };
    }

    pub fn end_condition(&self) {
        // SAFETY: by the promise of `new`.
        unsafe { (self.gpu.condition.cmd_end_conditional_rendering_ext)(self.commands) };
    }

    fn capture(&self, capture: &Capture, begin: bool) {
        let (feedback, commands) = (&self.gpu.feedback, self.commands);
        let counters = capture.buffers.map(|buffer| buffer.and(capture.counters).unwrap_or_default());
        let offsets: [u64; MAX_FEEDBACK_BUFFERS] = std::array::from_fn(|index| index as u64 * 4);
        let count =
            counters.iter().rposition(|&counter| counter != vk::Buffer::null()).map_or(0, |last| last as u32 + 1);
        let (counters, offsets) = if count == 0 { Default::default() } else { (counters.as_ptr(), offsets.as_ptr()) };
        // SAFETY: by the promise of `new`.
        unsafe {
            if !begin {
                return (feedback.cmd_end_transform_feedback_ext)(commands, 0, count, counters, offsets);
            }
            for (index, buffer) in (0..).zip(&capture.buffers) {
                if let Some((place, size)) = buffer {
                    (feedback.cmd_bind_transform_feedback_buffers_ext)(
                        commands,
                        index,
                        1,
                        &place.buffer,
                        &place.offset,
                        size,
                    );
                }
            }
            (feedback.cmd_begin_transform_feedback_ext)(commands, 0, count, counters, offsets);
        }
    }
}
