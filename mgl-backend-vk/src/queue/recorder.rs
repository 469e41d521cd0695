//! Vulkan's commands for draws, queries, conditions and captures, each in the form that the device takes.

use ash::vk;
use mgl_hal::{DrawRange, IndexType, MAX_FEEDBACK_BUFFERS};

use super::commands::{Capture, Indirect, Run};
use super::queries::QuerySlot;
use crate::gpu::Gpu;

/// Records into one command buffer. Its methods are safe because [`Recorder::new`] is not.
#[derive(Clone, Copy)]
pub struct Recorder<'a> {
    pub gpu: &'a Gpu,
    pub commands: vk::CommandBuffer,
}

impl<'a> Recorder<'a> {
    /// # Safety
    /// `commands` is recording, and is given only commands that are valid where they stand, on objects that outlive it.
    pub unsafe fn new(gpu: &'a Gpu, commands: vk::CommandBuffer) -> Self {
        Self { gpu, commands }
    }

    #[inline(always)]
    pub fn draw(&self, run: &Run, &DrawRange { first, count, base_vertex }: &DrawRange) {
        let (device, commands) = (&self.gpu.raw, self.commands);
        // SAFETY: by the promise of `new`.
        unsafe {
            match run.assembly.index_type {
                IndexType::None => device.cmd_draw(commands, count, run.instances, first, run.base_instance),
                _ => device.cmd_draw_indexed(commands, count, run.instances, first, base_vertex, run.base_instance),
            }
        }
    }

    pub fn draw_each(&self, run: &Run, ranges: &[DrawRange]) {
        if !run.merging.as_multi_draw {
            return ranges.iter().for_each(|range| self.draw(run, range));
        }
        let (Self { gpu, commands }, Run { instances, base_instance, .. }) = (*self, *run);
        let (plain, indexed) = (gpu.multi_draw.cmd_draw_multi_ext, gpu.multi_draw.cmd_draw_multi_indexed_ext);
        let stride = size_of::<DrawRange>() as u32;
        for ranges in ranges.chunks(gpu.physical.multi_draw.max_multi_draw_count.max(1) as usize) {
            let (count, first) = (ranges.len() as u32, ranges.as_ptr());
            // SAFETY: by the promise of `new`; a range is laid out as either kind of multi-draw begins.
            unsafe {
                match run.assembly.index_type {
                    IndexType::None => plain(commands, count, first.cast(), instances, base_instance, stride),
                    _ => indexed(commands, count, first.cast(), instances, base_instance, stride, std::ptr::null()),
                }
            }
        }
    }

    pub fn draw_indirect(&self, &Indirect { arguments, count, draws, stride, indexed }: &Indirect) {
        let Self { gpu, commands } = *self;
        let (buffer, offset, most) = (arguments.buffer, arguments.offset, gpu.limits().max_draw_indirect_count.max(1));
        if let Some(count) = count {
            let api = &gpu.indirect_count;
            let draw = if indexed { api.cmd_draw_indexed_indirect_count_khr } else { api.cmd_draw_indirect_count_khr };
            // SAFETY: by the promise of `new`.
            return unsafe { draw(commands, buffer, offset, count.buffer, count.offset, draws.min(most), stride) };
        }
        let api = gpu.raw.fp_v1_0();
        let draw = if indexed { api.cmd_draw_indexed_indirect } else { api.cmd_draw_indirect };
        for first in (0..draws).step_by(most as usize) {
            let offset = offset + u64::from(first) * u64::from(stride);
            // SAFETY: by the promise of `new`.
            unsafe { draw(commands, buffer, offset, most.min(draws - first), stride) };
        }
    }

    #[inline(always)]
    pub fn bind_set(&self, layout: vk::PipelineLayout, index: u32, set: &vk::DescriptorSet, offsets: &[u32]) {
        let (graphics, sets) = (vk::PipelineBindPoint::GRAPHICS, std::slice::from_ref(set));
        // SAFETY: by the promise of `new`.
        unsafe { self.gpu.raw.cmd_bind_descriptor_sets(self.commands, graphics, layout, index, sets, offsets) };
    }

    pub fn push_zero(&self, layout: vk::PipelineLayout) {
        // SAFETY: by the promise of `new`.
        unsafe { self.gpu.raw.cmd_push_constants(self.commands, layout, vk::ShaderStageFlags::ALL, 0, &[0; 4]) };
    }

    pub fn begin_query(&self, slot: QuerySlot) {
        let Self { gpu, commands } = *self;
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
        let Self { gpu, commands } = *self;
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

    pub fn capture(&self, capture: &Capture, begin: bool) {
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
