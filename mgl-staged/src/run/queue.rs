//! The queue's side of the layer: it picks out the draws that are staged, and lets the rest through.

use std::sync::Arc;

use mgl_hal::plugin::Bypassed;
use mgl_hal::{
    Assembly, BufferOffset, Changed, Clear, Dispatch, Draw, DrawRange, Features, Feedback, Handle, IndexType,
    IndirectDraw, Program, Query, QueryKind, Queue, QueueLayer, Result, State, Update,
};

use super::arena::Arena;
use super::lists::{ListRun, Records};
use super::memory::Memory;
use super::pipeline::Run;
use super::queries::Queries;
use super::targets::{is_layered, one_layer};
use super::topology::Batch;
use super::{Shared, StagedProgram};
use crate::plan::Plan;

pub struct StagedQueue {
    shared: Arc<Shared>,
    memory: Memory,
    records: Records,
    has_geometry: bool,
    /// The last program, and how it is staged.
    current: (Option<Program>, Option<Arc<StagedProgram>>),
    /// What is left of the feedback buffers.
    feedback: Feedback,
    /// Whether the device itself is capturing, which only the first captured draw can tell.
    is_feedback_native: bool,
    queries: Queries,
    /// Whether the device last saw a state of the layer's own.
    is_disturbed: bool,
    /// Empty if the last draw went to the device as it was, and nothing that could change that has happened since.
    /// Otherwise it is all, as if everything had changed.
    doubted: Changed,
    /// By slot, the programs that are known not to be staged.
    plain: Vec<Option<Program>>,
}

impl StagedQueue {
    pub(super) fn new(shared: Arc<Shared>) -> Self {
        Self {
            memory: Memory::new(shared.device.clone()),
            records: Records::new(shared.device.clone()),
            has_geometry: shared.native.has(Features::GEOMETRY),
            current: (None, None),
            feedback: Feedback::default(),
            is_feedback_native: false,
            queries: Queries::default(),
            is_disturbed: false,
            doubted: Changed::all(),
            plain: Vec::new(),
            shared,
        }
    }

    fn look_up(&mut self, program: Option<Program>) {
        self.current = (program, program.and_then(|program| self.shared.programs.read().get(&program).cloned()));
        if let (Some(program), None) = self.current {
            self.plain.resize(self.plain.len().max(program.slot() + 1), None);
            self.plain[program.slot()] = Some(program);
        }
    }

    /// Whether the layer has a part in a draw.
    fn is_involved(&mut self, update: &Update, assembly: Assembly) -> bool {
        if update.state.program != self.current.0 {
            self.look_up(update.state.program);
        }
        self.current.1.is_some() || self.queries.counts_every_draw() || assembly.captured && !self.shared.has_kernels
    }

    /// The update for a command of core's own.
    fn resume<'a>(&mut self, update: &Update<'a>) -> Update<'a> {
        Update {
            changed: if std::mem::take(&mut self.is_disturbed) { Changed::all() } else { update.changed },
            ..*update
        }
    }

    /// Has the device run a draw by itself.
    fn pass_on(
        &mut self,
        inner: &mut dyn Queue,
        update: &Update,
        assembly: Assembly,
        draw: impl Fn(&mut dyn Queue, &Update) -> Result<()>,
    ) -> Result<()> {
        if assembly.captured && !std::mem::replace(&mut self.is_feedback_native, true) {
            inner.set_feedback(&self.feedback)?;
        }
        if self.has_geometry || !is_layered(&update.state.targets) {
            return draw(inner, &self.resume(update));
        }
        // Such a device has no layered targets, and a program that is not staged draws to the first layer.
        self.is_disturbed = true;
        let state = Box::new(State { targets: one_layer(update.state.targets, 0), ..update.state.clone() });
        draw(inner, &Update { state: &state, changed: Changed::all(), ..*update })
    }

    /// Runs draws of a staged program, or only counts the primitives of any other.
    fn stage(
        &mut self,
        inner: &mut dyn Queue,
        update: &Update,
        assembly: Assembly,
        batches: impl Iterator<Item = Batch>,
    ) -> Result<()> {
        self.is_disturbed = true;
        let (shared, memory, queries) = (&*self.shared, &mut self.memory, &mut self.queries);
        let (program, feedback) = (self.current.1.as_deref(), assembly.captured.then_some(&mut self.feedback));
        if !shared.has_kernels {
            let (records, room) = (&mut self.records, feedback.map(|feedback| &mut feedback.buffers[0]));
            let mut run = ListRun { shared, memory, records, queue: inner, update, assembly, program, room, queries };
            return batches.into_iter().try_for_each(|batch| run.draw(batch));
        }
        let program = program.and_then(|program| match &program.plan {
            Plan::Kernels(plan) => Some((plan, &program.parts[..])),
            _ => None,
        });
        let arena = Arena::new(shared, memory, inner, update, queries.paused);
        Run { arena, state: update.state, assembly, program, feedback, queries }.draw(batches)
    }

    /// How the device must still run a draw after the layer's part, if at all.
    fn left_to_device(&self, update: &Update, assembly: Assembly) -> Option<Assembly> {
        let is_captured_here = assembly.captured && !self.shared.has_kernels;
        let is_done = self.current.1.is_some() || is_captured_here && update.state.raster.discard;
        (!is_done).then_some(Assembly { captured: assembly.captured && !is_captured_here, ..assembly })
    }

    #[cold]
    fn count_invocations(&mut self, inner: &mut dyn Queue, update: &Update, dispatch: &Dispatch) -> Result<()> {
        self.look_up(update.state.program);
        if let Some(&Plan::Compute { group_size }) = self.current.1.as_ref().map(|program| &program.plan) {
            let is_indirect = dispatch.indirect.buffer.is_some();
            let groups = if is_indirect { read_words(inner, dispatch.indirect, 3)? } else { dispatch.groups };
            let count = groups.into_iter().map(u64::from).fold(group_size.into(), u64::wrapping_mul);
            self.queries.add(QueryKind::ComputeInvocations, 0, count, count);
        }
        Ok(())
    }
}

fn read_words<const N: usize>(inner: &mut dyn Queue, at: BufferOffset, count: usize) -> Result<[u32; N]> {
    let mut words = [0; N];
    at.buffer
        .map_or(Ok(()), |buffer| inner.read_buffer(buffer, at.offset, bytemuck::cast_slice_mut(&mut words[..count])))?;
    Ok(words)
}

fn indirect_batches(inner: &mut dyn Queue, draw: &IndirectDraw) -> Result<Vec<Batch>> {
    let most = if draw.count.buffer.is_some() { read_words::<1>(inner, draw.count, 1)?[0] } else { draw.draws };
    let is_indexed = draw.assembly.index_type != IndexType::None;
    let read = |draw_id| {
        let offset = draw.arguments.offset + u64::from(draw_id) * u64::from(draw.stride);
        let [count, instances, first, fourth, fifth] =
            read_words(inner, BufferOffset { offset, ..draw.arguments }, 4 + usize::from(is_indexed))?;
        let (base_vertex, base_instance) = if is_indexed { (fourth as i32, fifth) } else { (0, fourth) };
        Ok(Batch { range: DrawRange { first, count, base_vertex }, instances, base_instance, draw_id })
    };
    (0..most.min(draw.draws)).map(read).collect()
}

impl Bypassed for StagedQueue {
    #[inline(always)]
    fn lets_pass(&self, update: &Update<'_>, draw: &Draw<'_>) -> bool {
        let is_plain = |program: Program| self.plain.get(program.slot()) == Some(&Some(program));
        let changed = update.changed | self.doubted;
        !draw.assembly.captured
            && (!changed.intersects(Changed::PROGRAM | Changed::TARGETS)
                || !changed.contains(Changed::TARGETS) && update.state.program.is_some_and(is_plain))
    }
}

impl QueueLayer for StagedQueue {
    fn draw(&mut self, inner: &mut dyn Queue, update: &Update<'_>, draw: &Draw<'_>) -> Result<()> {
        self.doubted = Changed::all();
        if !self.is_involved(update, draw.assembly) {
            self.pass_on(inner, update, draw.assembly, |inner, update| inner.draw(update, draw))?;
            self.doubted = if self.is_disturbed { Changed::all() } else { Changed::empty() };
            return Ok(());
        }
        let Draw { instances, base_instance, .. } = *draw;
        let batch = |(&range, draw_id)| Batch { range, instances, base_instance, draw_id };
        self.stage(inner, update, draw.assembly, draw.ranges.iter().zip(0..).map(batch))?;
        let Some(assembly) = self.left_to_device(update, draw.assembly) else { return Ok(()) };
        self.pass_on(inner, update, assembly, |inner, update| inner.draw(update, &Draw { assembly, ..*draw }))
    }

    fn draw_indirect(&mut self, inner: &mut dyn Queue, update: &Update<'_>, draw: &IndirectDraw) -> Result<()> {
        self.doubted = Changed::all();
        if self.is_involved(update, draw.assembly) {
            let batches = indirect_batches(inner, draw)?;
            self.stage(inner, update, draw.assembly, batches.into_iter())?;
        }
        let Some(assembly) = self.left_to_device(update, draw.assembly) else { return Ok(()) };
        self.pass_on(inner, update, assembly, |inner, update| {
            inner.draw_indirect(update, &IndirectDraw { assembly, ..*draw })
        })
    }

    fn dispatch(&mut self, inner: &mut dyn Queue, update: &Update<'_>, dispatch: &Dispatch) -> Result<()> {
        self.doubted = Changed::all();
        if self.queries.counts(QueryKind::ComputeInvocations, 0) {
            self.count_invocations(inner, update, dispatch)?;
        }
        inner.dispatch(&self.resume(update), dispatch)
    }

    fn clear(&mut self, inner: &mut dyn Queue, clear: &Clear) -> Result<()> {
        if self.has_geometry || !is_layered(&clear.targets) {
            return inner.clear(clear);
        }
        (0..clear.targets.layers)
            .try_for_each(|layer| inner.clear(&Clear { targets: one_layer(clear.targets, layer), ..*clear }))
    }

    fn set_feedback(&mut self, inner: &mut dyn Queue, feedback: &Feedback) -> Result<()> {
        self.feedback = *feedback;
        if std::mem::take(&mut self.is_feedback_native) { inner.set_feedback(&Feedback::default()) } else { Ok(()) }
    }

    fn create_query(&mut self, inner: &mut dyn Queue, kind: QueryKind, stream: u32) -> Result<Query> {
        self.queries.create(inner, self.shared.native.features, kind, stream)
    }

    fn destroy_query(&mut self, inner: &mut dyn Queue, query: Query) {
        if self.queries.destroy(query) {
            inner.destroy_query(query);
        }
    }

    fn begin_query(&mut self, inner: &mut dyn Queue, query: Query) -> Result<()> {
        self.doubted = Changed::all();
        if self.queries.set_running(query, true) { inner.begin_query(query) } else { Ok(()) }
    }

    fn end_query(&mut self, inner: &mut dyn Queue, query: Query) -> Result<()> {
        if self.queries.set_running(query, false) { inner.end_query(query) } else { Ok(()) }
    }

    fn pause_queries(&mut self, inner: &mut dyn Queue, paused: bool) -> Result<()> {
        (self.queries.paused, self.doubted) = (paused, Changed::all());
        inner.pause_queries(paused)
    }

    fn query_result(&mut self, inner: &mut dyn Queue, query: Query, wait: bool) -> Result<Option<u64>> {
        self.queries.result(inner, query, wait)
    }

    fn copy_query(
        &mut self,
        inner: &mut dyn Queue,
        query: Query,
        destination: &BufferOffset,
        wide: bool,
    ) -> Result<bool> {
        Ok(self.queries.is_exact(query) && inner.copy_query(query, destination, wide)?)
    }
}
