//! Direct draws that have no direct route: all runs in one command if that can be, else each with its own indices,
//! vertices and hidden values.

use std::ops::Range;

use mgl_hal::{self as hal, Changed, Features};
use mgl_transpile::Hidden;

use super::Scratch;
use super::indices::{RESTART, Rewriting};
use super::indirect::command_bytes;
use super::vertices::Fetched;
use crate::context::Dirty;
use crate::draw::{Call, Rewrite, Run};
use crate::{Context, Result};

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
        self.in_passes(call.mode, &mut |context| context.draw_call(call))
    }

    pub(super) fn draw_call(&mut self, call: &Call) -> Result<()> {
        if call.instances == 0 {
            return Ok(());
        }
        let direct = self.draw.is_direct(call.mode, call.index_type);
        let rewrite = if direct { Rewrite::Nothing } else { self.rewrite(call.mode, call.index_type) };
        let mut scratch = std::mem::take(&mut self.draw.emulation.scratch);
        let elements = self.draw.hal.index_buffer;
        let result = self
            .draw_together(call, rewrite, &mut scratch.ranges)
            .and_then(|drawn| if drawn { Ok(()) } else { self.draw_apart(call, rewrite, &mut scratch) });
        self.set_index_buffer(elements);
        self.draw.emulation.scratch = scratch;
        result
    }

    /// Gives the device all runs in one command, if it can take them so.
    fn draw_together(&mut self, call: &Call, rewrite: Rewrite, ranges: &mut Vec<hal::DrawRange>) -> Result<bool> {
        let has = |feature| self.device.capabilities.has(feature);
        let moves_vertices = || rewrite == Rewrite::Decompose || call.runs.iter().any(|run| run.base_vertex != 0);
        if self.draw.variant.as_ref().is_some_and(|variant| variant.has_per_draw_values)
            || call.base_instance != 0 && !has(Features::BASE_INSTANCE)
            || !has(Features::BASE_VERTEX) && moves_vertices()
            || self.draw.vertex_input.plan.needs_uploads && (call.runs.len() == 1 || self.host_supplies_vertices())
        {
            return Ok(false);
        }
        let Some(assembly) = self.find_ranges(call, call.runs, rewrite, ranges)? else { return Ok(false) };
        if self.draw.vertex_input.plan.needs_uploads {
            self.supply_vertices(&Fetched::of(call, None), &mut Scratch::default())?;
        }
        let (instances, base_instance) = (call.instances, call.base_instance);
        self.submit_draw(hal::Draw { assembly, instances, base_instance, ranges: ranges.as_slice().into() })?;
        Ok(true)
    }

    /// Fills `ranges` for some runs and binds their indices, if that needs neither the host nor a count from the device.
    fn find_ranges(
        &mut self,
        call: &Call,
        runs: &[Run],
        rewrite: Rewrite,
        ranges: &mut Vec<hal::DrawRange>,
    ) -> Result<Option<hal::Assembly>> {
        ranges.clear();
        ranges.extend(runs.iter().map_while(|&run| self.draw.device_range(call.index_type, run)));
        let assembly = self.draw.assembly(call.mode, call.index_type);
        if ranges.len() < runs.len() || call.index_type.is_some() && self.draw.hal.index_buffer.is_none() {
            return Ok(None);
        } else if rewrite == Rewrite::Nothing {
            return Ok(Some(assembly));
        }
        let rewriting = self.rewriting(call.mode, call.index_type, rewrite);
        ranges.retain(|range| rewriting.is_some_and(|rewriting| rewriting.pattern.indices(range.count) > 0));
        let Some(rewriting) = rewriting.filter(|_| !ranges.is_empty()) else { return Ok(Some(assembly)) };
        let pattern = &rewriting.pattern;
        let indices = if call.index_type.is_some() {
            self.rewrite_ranges(&rewriting, ranges)?
        } else if ranges.len() == 1 || pattern.only_grows() {
            let longest = ranges.iter().map(|range| range.count).max().unwrap_or(0);
            ranges.iter_mut().for_each(|range| range.base_vertex = std::mem::take(&mut range.first) as i32);
            Some(self.counted_indices(pattern, longest)?)
        } else {
            None
        };
        let Some(indices) = indices else { return Ok(None) };
        for range in ranges {
            (range.first, range.count) =
                (range.first + (indices.offset / 4) as u32, pattern.indices(range.count) as u32);
        }
        self.set_index_buffer(indices.buffer);
        Ok(Some(rewriting.assembly()))
    }

    /// Rewrites the indices of some ranges in one go, and makes each start count from the start of the result.
    fn rewrite_ranges(
        &mut self,
        rewriting: &Rewriting,
        ranges: &mut [hal::DrawRange],
    ) -> Result<Option<hal::BufferOffset>> {
        let (Some(buffer), pattern) = (self.vertices.bound.elements.clone(), &rewriting.pattern) else {
            return Ok(None);
        };
        let first = ranges.iter().map(|range| range.first).min().unwrap_or(0);
        let end = ranges.iter().map(|range| range.first.saturating_add(range.count)).max().unwrap_or(0);
        let in_phase =
            pattern.is_list() && ranges.iter().all(|range| (range.first - first).is_multiple_of(pattern.size));
        let fits = |indices: &Range<u32>| self.kernels_reach(rewriting.reach(indices.len() as u32));
        let whole = first % pattern.size..(buffer.size() / rewriting.ty.bytes()).min(u32::MAX as usize) as u32;
        let indices = if in_phase && self.is_settled(&buffer) && fits(&whole) { whole } else { first..end };
        if rewriting.splits || !in_phase && ranges.len() > 1 || !fits(&indices) {
            return Ok(None);
        }
        ranges.iter_mut().for_each(|range| range.first = (range.first - indices.start) / pattern.size * pattern.len);
        let start = indices.start as usize * rewriting.ty.bytes();
        self.rewrite_on_device(&buffer, rewriting, start, indices.len() as u32, [0; 3]).map(Some)
    }

    fn draw_apart(&mut self, call: &Call, rewrite: Rewrite, scratch: &mut Scratch) -> Result<()> {
        // A run may replace the seam's vertex buffers, so the next draw puts GL's back.
        self.dirty |= Dirty::VERTEX_ARRAY;
        let (vertex_buffers, elements) = (self.draw.hal.vertex_buffers, self.draw.hal.index_buffer);
        call.runs.iter().zip(call.first_id..).filter(|(run, _)| run.count > 0).try_for_each(|(&run, id)| {
            let result = self.draw_one_run(call, run, id, rewrite, scratch);
            if crate::commands::replace(&mut self.draw.hal.vertex_buffers, vertex_buffers) {
                self.draw.changed |= Changed::VERTEX_BUFFERS;
            }
            if call.runs.len() > 1 {
                self.set_index_buffer(elements);
            }
            result
        })
    }

    fn draw_one_run(&mut self, call: &Call, run: Run, id: u32, rewrite: Rewrite, scratch: &mut Scratch) -> Result<()> {
        let has = |feature| self.device.capabilities.has(feature);
        let instance_shift = if has(Features::BASE_INSTANCE) { 0 } else { call.base_instance };
        let (has_base_vertex, base_instance) = (has(Features::BASE_VERTEX), call.base_instance - instance_shift);
        let on_host = self.draw.vertex_input.plan.needs_uploads && self.host_supplies_vertices();
        let mut vertices = call.index_type.is_none().then(|| run.start as i64..run.start as i64 + i64::from(run.count));
        let mut command = None;

        let found = self.find_ranges(call, &[run], rewrite, &mut scratch.ranges)?;
        if on_host && call.index_type.is_some() {
            vertices = Some(self.load_run(call, run, scratch)?);
        }
        let (assembly, mut range) = match (found, scratch.ranges.first()) {
            (Some(assembly), Some(&range)) => (assembly, range),
            (Some(_), None) => return Ok(()),
            (None, _) => {
                let Some(rewriting) = self.rewriting(call.mode, call.index_type, rewrite) else { return Ok(()) };
                let base_vertex = if has_base_vertex { run.base_vertex as u32 } else { 0 };
                command = self.split_on_device(&rewriting, run, [call.instances, base_vertex, base_instance])?;
                let (indices, count) = match command {
                    Some(command) => (command, run.count),
                    None => {
                        if !on_host {
                            self.load_run(call, run, scratch)?;
                        }
                        self.rewrite_on_host(&rewriting, &scratch.indices, &mut scratch.rewritten)?
                    }
                };
                self.set_index_buffer(indices.buffer);
                let first = (indices.offset / 4) as u32;
                (rewriting.assembly(), hal::DrawRange { first, count, base_vertex: run.base_vertex })
            }
        };
        if range.count == 0 {
            return Ok(());
        }

        let vertex_offset = if has_base_vertex { 0 } else { std::mem::take(&mut range.base_vertex) };
        if self.draw.vertex_input.plan.needs_uploads {
            self.supply_vertices(&Fetched::of(call, vertices), scratch)?;
        }
        self.shift_vertex_buffers(vertex_offset, instance_shift)?;
        let (base_vertex, indexed) = (run.base_vertex, call.index_type.is_some());
        self.set_draw_values(DrawValues { base_vertex, base_instance: call.base_instance, id, indexed, vertex_offset });
        match command {
            Some(arguments) => {
                let (stride, count) = (command_bytes(true), Default::default());
                self.submit_indirect(hal::IndirectDraw { assembly, arguments, stride, draws: 1, count })
            }
            None => {
                let ranges = std::slice::from_ref(&range).into();
                self.submit_draw(hal::Draw { assembly, instances: call.instances, base_instance, ranges })
            }
        }
    }

    /// Loads a run's indices with the device's restart index, and gives the vertices that they name.
    fn load_run(&mut self, call: &Call, run: Run, scratch: &mut Scratch) -> Result<Range<i64>> {
        let Some(ty) = call.index_type else { return Ok(0..0) };
        self.load_indices(ty, run, &mut scratch.bytes, &mut scratch.indices)?;
        if let Some(restart) = self.restart_index(ty) {
            scratch.indices.iter_mut().for_each(|index| *index = if *index == restart { RESTART } else { *index });
        }
        // Adding 1 wraps a restart round to 0, which keeps the scan free of branches.
        let bounds = |(least, end): (u32, u32), &index: &u32| (least.min(index), end.max(index.wrapping_add(1)));
        let (least, end) = scratch.indices.iter().fold((RESTART, 0), bounds);
        let moved = |index| i64::from(index) + i64::from(run.base_vertex);
        Ok(moved(least.min(end))..moved(end))
    }

    /// Where restarts split a run whose indices are in a buffer, the command that draws what the kernel makes of it.
    fn split_on_device(
        &mut self,
        rewriting: &Rewriting,
        run: Run,
        command: [u32; 3],
    ) -> Result<Option<hal::BufferOffset>> {
        let reachable = self.kernels_reach(rewriting.reach(run.count));
        let in_place = self.draw.device_range(Some(rewriting.ty), run).is_some();
        let buffer = self.vertices.bound.elements.clone().filter(|_| rewriting.splits && reachable && in_place);
        buffer.map(|buffer| self.rewrite_on_device(&buffer, rewriting, run.start, run.count, command)).transpose()
    }
}
