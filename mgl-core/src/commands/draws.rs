//! Draws and dispatches (GL 4.6 §10.4, §19).

use std::ops::{Range, RangeInclusive};

use mgl_hal as hal;
use mgl_state::require;

use crate::draw::Run;
use crate::*;

#[inline(always)]
fn vertex_run(vertices: Range<u32>) -> Run {
    Run { start: vertices.start as usize, count: vertices.end.saturating_sub(vertices.start), base_vertex: 0 }
}

fn require_counts(counts: &[i32], others: impl IntoIterator<Item = usize>) -> Result<()> {
    require!(counts.iter().all(|&count| count >= 0), InvalidValue, "a count is negative");
    require!(
        others.into_iter().all(|len| len == counts.len()),
        InvalidValue,
        "the lists of a multi-draw differ in length"
    );
    Ok(())
}

impl Context {
    fn dispatch(&mut self, dispatch: &hal::Dispatch) -> Result<()> {
        self.end_capture()?;
        self.prepare_dispatch()?;
        if dispatch.indirect.buffer.is_none() && dispatch.groups.contains(&0) || !self.condition_passes()? {
            return Ok(());
        }
        // The groups that a dispatch does not read are still news to the next draw.
        let unread = self.draw.changed;
        let result = self.queue.dispatch(&self.draw.update(), dispatch);
        let result = self.draw.submitted(result);
        self.draw.changed |= unread - (hal::Changed::PROGRAM | hal::Changed::CONSTANTS);
        self.device.check(result)
    }
}

impl Draws for Context {
    #[inline(always)]
    fn draw_arrays(&mut self, mode: Primitive, vertices: Range<u32>) -> Result<()> {
        let run = vertex_run(vertices);
        self.draw_once(mode, None, run.start, run.count)
    }

    fn draw_arrays_instanced(
        &mut self,
        mode: Primitive,
        vertices: Range<u32>,
        instances: u32,
        base_instance: u32,
    ) -> Result<()> {
        self.draw_run(mode, None, vertex_run(vertices), instances, base_instance)
    }

    #[inline(always)]
    fn draw_elements(&mut self, mode: Primitive, count: u32, ty: IndexType, offset: usize) -> Result<()> {
        self.draw_once(mode, Some(ty), offset, count)
    }

    fn draw_elements_instanced(
        &mut self,
        mode: Primitive,
        count: u32,
        ty: IndexType,
        offset: usize,
        instances: u32,
        base_vertex: i32,
        base_instance: u32,
    ) -> Result<()> {
        self.draw_run(mode, Some(ty), Run { start: offset, count, base_vertex }, instances, base_instance)
    }

    fn draw_range_elements(
        &mut self,
        mode: Primitive,
        bounds: RangeInclusive<u32>,
        count: u32,
        ty: IndexType,
        offset: usize,
        base_vertex: i32,
    ) -> Result<()> {
        // Programs get the bounds wrong, so they are not relied on.
        require!(!bounds.is_empty(), InvalidValue, "the range of indices ends at {}, before it starts", bounds.end());
        self.draw_elements_instanced(mode, count, ty, offset, 1, base_vertex, 0)
    }

    fn multi_draw_arrays(&mut self, mode: Primitive, firsts: &[i32], counts: &[i32]) -> Result<()> {
        require_counts(counts, [firsts.len()])?;
        require!(firsts.iter().all(|&first| first >= 0), InvalidValue, "a first vertex is negative");
        let runs = firsts.iter().zip(counts).map(|(&first, &count)| Run {
            start: first as usize,
            count: count as u32,
            base_vertex: 0,
        });
        self.draw_runs(mode, None, runs)
    }

    fn multi_draw_elements(
        &mut self,
        mode: Primitive,
        counts: &[i32],
        ty: IndexType,
        offsets: &[usize],
        base_vertices: Option<&[i32]>,
    ) -> Result<()> {
        require_counts(counts, [offsets.len()].into_iter().chain(base_vertices.map(<[_]>::len)))?;
        let run = |(draw, (&start, &count))| Run {
            start,
            count: count as u32,
            base_vertex: base_vertices.map_or(0, |bases: &[i32]| bases[draw]),
        };
        self.draw_runs(mode, Some(ty), offsets.iter().zip(counts).enumerate().map(run))
    }

    fn draw_arrays_indirect(&mut self, mode: Primitive, indirect: Indirect) -> Result<()> {
        self.draw_indirect(mode, None, indirect)
    }

    fn draw_elements_indirect(&mut self, mode: Primitive, ty: IndexType, indirect: Indirect) -> Result<()> {
        self.draw_indirect(mode, Some(ty), indirect)
    }

    fn draw_transform_feedback(
        &mut self,
        mode: Primitive,
        feedback: Option<TransformFeedback>,
        stream: u32,
        instances: u32,
    ) -> Result<()> {
        let vertices = self.captured_vertices(feedback, stream)?;
        self.draw_arrays_instanced(mode, 0..vertices, instances, 0)
    }

    fn dispatch_compute(&mut self, x: u32, y: u32, z: u32) -> Result<()> {
        let (groups, most) = ([x, y, z], self.device.limits.max_compute_work_group_count);
        require!(
            groups.iter().zip(most).all(|(&count, most)| count <= most),
            InvalidValue,
            "{groups:?} work groups are more than {most:?}"
        );
        self.dispatch(&hal::Dispatch { groups, ..Default::default() })
    }

    fn dispatch_compute_indirect(&mut self, offset: usize) -> Result<()> {
        require!(offset.is_multiple_of(4), InvalidValue, "the offset of an indirect dispatch is a multiple of 4");
        let indirect = self.indirect_arguments(BufferTarget::DispatchIndirect, offset, 12)?;
        self.dispatch(&hal::Dispatch { indirect, ..Default::default() })
    }
}
