//! Direct draws that have no direct route: each run with its own indices, vertices and hidden values.

use mgl_hal::{self as hal, Changed, Features};
use mgl_transpile::Hidden;

use super::indices::RESTART;
use crate::context::Dirty;
use crate::draw::{Call, Rewrite, Run};
use crate::{Context, IndexType, Result};

/// What a shader can ask of the draw that it is in.
#[derive(Clone, Copy, Default)]
pub(super) struct DrawValues {
    pub base_vertex: i32,
    pub base_instance: u32,
    pub id: u32,
    pub indexed: bool,
    /// What the device's vertex index lacks of GL's.
    pub vertex_offset: i32,
}

impl Context {
    pub(super) fn set_draw_values(&mut self, values: DrawValues) {
        let draw = &mut self.draw;
        for &(hidden, start) in draw
            .variant
            .iter()
            .filter(|variant| variant.has_per_draw_values)
            .flat_map(|variant| &variant.code.constants.hidden)
        {
            let word = match hidden {
                Hidden::BaseVertex => values.base_vertex as u32,
                Hidden::BaseInstance => values.base_instance,
                Hidden::DrawId => values.id,
                Hidden::Indexed => values.indexed.into(),
                Hidden::VertexIdOffset => values.vertex_offset as u32,
                Hidden::Viewport => draw.pass.viewport as u32,
                _ => continue,
            };
            if draw.constants.get_mut(start as usize).is_some_and(|place| std::mem::replace(place, word) != word) {
                draw.changed |= Changed::CONSTANTS;
            }
        }
    }

    /// Draws a call that has been prepared.
    #[inline(never)]
    pub(crate) fn draw_emulated(&mut self, call: &Call) -> Result<()> {
        if let Some(elements) = self.vertices.bound.elements.as_ref().filter(|_| call.index_type.is_some()) {
            elements.require_unmapped()?;
        }
        self.in_passes(call.mode, &mut |context, captured| context.draw_call(call, captured))
    }

    pub(super) fn draw_call(&mut self, call: &Call, captured: bool) -> Result<()> {
        let direct = self.draw.is_direct(call.mode, call.index_type);
        let rewrite = if direct { Rewrite::Nothing } else { self.rewrite(call.mode, call.index_type) };
        if call.instances == 0 || rewrite == Rewrite::Nothing && self.draw_all_runs(call, captured)? {
            return Ok(());
        }
        // Each run may replace the seam's buffers, so the next draw puts GL's back.
        self.dirty |= Dirty::VERTEX_ARRAY;
        let (vertex_buffers, index_buffer) = (self.draw.hal.vertex_buffers, self.draw.hal.index_buffer);
        let mut scratch = std::mem::take(&mut self.draw.scratch);
        let result =
            call.runs.iter().zip(call.first_id..).filter(|(run, _)| run.count > 0).try_for_each(|(&run, id)| {
                let result = self.draw_one_run(call, run, id, rewrite, captured, &mut scratch);
                if self.draw.hal.vertex_buffers != vertex_buffers && !self.draw.vertex_input.needs_uploads {
                    self.draw.changed |= Changed::VERTEX_BUFFERS;
                    self.draw.hal.vertex_buffers = vertex_buffers;
                } else if call.runs.len() > 1 {
                    self.draw.hal.vertex_buffers = vertex_buffers;
                }
                self.set_index_buffer(index_buffer);
                result
            });
        self.draw.scratch = scratch;
        result
    }

    fn set_index_buffer(&mut self, buffer: Option<hal::Buffer>) {
        if crate::commands::replace(&mut self.draw.hal.index_buffer, buffer) {
            self.draw.changed |= Changed::INDEX_BUFFER;
        }
    }

    /// Gives the device all runs in one command, if it can take them so.
    fn draw_all_runs(&mut self, call: &Call, captured: bool) -> Result<bool> {
        let has = |feature| self.device.capabilities.has(feature);
        let draw = &mut self.draw;
        if draw.vertex_input.needs_uploads
            || draw.variant.as_ref().is_some_and(|variant| variant.has_per_draw_values)
            || call.index_type.is_some() && draw.hal.index_buffer.is_none()
            || call.base_instance != 0 && !has(Features::BASE_INSTANCE)
            || !has(Features::BASE_VERTEX) && call.runs.iter().any(|run| run.base_vertex != 0)
        {
            return Ok(false);
        }
        let mut ranges = std::mem::take(&mut draw.scratch.ranges);
        ranges.clear();
        ranges.extend(call.runs.iter().map_while(|&run| draw.device_range(call.index_type, run)));
        let whole = ranges.len() == call.runs.len();
        let assembly = hal::Assembly { captured, ..draw.assembly(call.mode, call.index_type) };
        let command = hal::Draw {
            assembly,
            instances: call.instances,
            base_instance: call.base_instance,
            ranges: ranges.as_slice().into(),
        };
        let result =
            if whole && !ranges.is_empty() { draw.submit(|update| self.queue.draw(update, &command)) } else { Ok(()) };
        draw.scratch.ranges = ranges;
        self.device.check(result).map(|()| whole)
    }

    fn draw_one_run(
        &mut self,
        call: &Call,
        run: Run,
        id: u32,
        rewrite: Rewrite,
        captured: bool,
        scratch: &mut super::Scratch,
    ) -> Result<()> {
        let mut assembly = hal::Assembly { captured, ..self.draw.assembly(call.mode, call.index_type) };
        let in_place = self
            .draw
            .device_range(call.index_type, run)
            .filter(|_| call.index_type.is_none() || self.draw.hal.index_buffer.is_some());
        let needs_uploads = self.draw.vertex_input.needs_uploads;
        let mut vertices = run.start as i64..run.start as i64 + i64::from(run.count);
        let mut range = in_place.unwrap_or_default();

        if let Some(ty) = call.index_type.filter(|_| in_place.is_none() || rewrite != Rewrite::Nothing || needs_uploads)
        {
            self.load_indices(ty, run, &mut scratch.bytes, &mut scratch.indices)?;
            if let Some(restart) = self.restart_index(ty) {
                scratch.indices.iter_mut().for_each(|index| *index = if *index == restart { RESTART } else { *index });
            }
            let used = || {
                scratch
                    .indices
                    .iter()
                    .filter(|&&index| index != RESTART)
                    .map(|&index| i64::from(index) + i64::from(run.base_vertex))
            };
            vertices =
                if needs_uploads { used().min().unwrap_or(0)..used().max().map_or(0, |last| last + 1) } else { 0..0 };
            if rewrite == Rewrite::Decompose {
                assembly.topology = self.decompose(call.mode, scratch);
                assembly.restart = false;
            }
            if in_place.is_none() || rewrite != Rewrite::Nothing {
                range = self.upload_indices(&scratch.indices, run.base_vertex, &mut assembly)?;
            }
        } else if rewrite == Rewrite::Decompose {
            let base_vertex = run.start as i32;
            if let Some((buffer, count)) = self.quad_indices(call.mode, run.count)? {
                self.set_index_buffer(Some(buffer));
                (range, assembly.index_type) = (hal::DrawRange { first: 0, count, base_vertex }, hal::IndexType::U32);
            } else {
                scratch.indices.clear();
                mgl_state::require!(
                    scratch.indices.try_reserve(run.count as usize).is_ok(),
                    OutOfMemory,
                    "there is no memory for the draw's indices"
                );
                scratch.indices.extend(0..run.count);
                assembly.topology = self.decompose(call.mode, scratch);
                range = self.upload_indices(&scratch.indices, base_vertex, &mut assembly)?;
            }
        }
        if range.count == 0 {
            return Ok(());
        }

        let has = |feature| self.device.capabilities.has(feature);
        let vertex_shift = if has(Features::BASE_VERTEX) { 0 } else { std::mem::take(&mut range.base_vertex) };
        let instance_shift = if has(Features::BASE_INSTANCE) { 0 } else { call.base_instance };
        if needs_uploads {
            self.upload_vertices(vertices, call, scratch)?;
        }
        self.shift_vertex_buffers(vertex_shift, instance_shift)?;
        let indexed = call.index_type.is_some();
        self.set_draw_values(DrawValues {
            base_vertex: run.base_vertex,
            base_instance: call.base_instance,
            id,
            indexed,
            vertex_offset: vertex_shift,
        });
        let ranges = std::slice::from_ref(&range).into();
        let command = hal::Draw {
            assembly,
            instances: call.instances,
            base_instance: call.base_instance - instance_shift,
            ranges,
        };
        let result = self.draw.submit(|update| self.queue.draw(update, &command));
        self.device.check(result)
    }

    fn upload_indices(
        &mut self,
        indices: &[u32],
        base_vertex: i32,
        assembly: &mut hal::Assembly,
    ) -> Result<hal::DrawRange> {
        let uploaded = self.stream_bytes(bytemuck::cast_slice(indices), IndexType::U32.bytes(), 0)?;
        self.set_index_buffer(uploaded.buffer);
        assembly.index_type = hal::IndexType::U32;
        Ok(hal::DrawRange { first: (uploaded.offset / 4) as u32, count: indices.len() as u32, base_vertex })
    }
}
