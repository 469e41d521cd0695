//! Queries that run across passes and beside each other.
//!
//! Vulkan runs one query of a type at a time, inside one pass. So each [`Counter`] is measured in *segments*, cut
//! wherever a pass or any query of that counter starts or stops. When a batch has finished, each of its segments is
//! added to the queries that were running over it.

use std::sync::Arc;

use ash::vk;
use mgl_hal::{BufferOffset, Features, Handle, Query, QueryKind, Result, WriteMode};
use rustc_hash::FxHashMap;

use super::Queue;
use super::commands::Command;
use super::draw::SCOPES;
use super::recorder::Recorder;
use super::resources::Touch;
use crate::error::required;
use crate::gpu::{Gpu, Owned};

const POOL_SIZE: u32 = 64;
/// In the order of Vulkan's bits.
const STATISTICS: [QueryKind; 11] = {
    use QueryKind::*;
    [
        VerticesSubmitted,
        PrimitivesSubmitted,
        VertexInvocations,
        GeometryInvocations,
        GeometryPrimitives,
        ClippingInput,
        ClippingOutput,
        FragmentInvocations,
        ControlPatches,
        EvaluationInvocations,
        ComputeInvocations,
    ]
};

/// What one Vulkan query measures. The numbers are vertex streams.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counter {
    Samples,
    Statistics,
    Time,
    Captured(u8),
    Generated(u8),
}

impl Counter {
    /// The counter for a kind of query, and which of its values that wants.
    fn of(gpu: &Gpu, kind: QueryKind, stream: u8) -> Option<(Self, usize)> {
        Some(match kind {
            QueryKind::Samples | QueryKind::AnySamples => (Self::Samples, 0),
            QueryKind::TimeElapsed | QueryKind::Timestamp => (Self::Time, 0),
            QueryKind::PrimitivesWritten => (Self::Captured(stream), 0),
            QueryKind::PrimitivesGenerated if gpu.has(Features::PRIMITIVES_GENERATED_QUERY) => {
                (Self::Generated(stream), 0)
            }
            QueryKind::PrimitivesGenerated => (Self::Captured(stream), 1),
            _ => (Self::Statistics, STATISTICS.iter().position(|&statistic| statistic == kind)?),
        })
    }

    fn ty(self) -> vk::QueryType {
        match self {
            Self::Samples => vk::QueryType::OCCLUSION,
            Self::Statistics => vk::QueryType::PIPELINE_STATISTICS,
            Self::Time => vk::QueryType::TIMESTAMP,
            Self::Captured(_) => vk::QueryType::TRANSFORM_FEEDBACK_STREAM_EXT,
            Self::Generated(_) => vk::QueryType::PRIMITIVES_GENERATED_EXT,
        }
    }

    pub fn stream(self) -> u32 {
        if let Self::Captured(stream) | Self::Generated(stream) = self { stream.into() } else { 0 }
    }

    pub fn flags(self, gpu: &Gpu) -> vk::QueryControlFlags {
        let is_exact = self == Self::Samples && gpu.has(Features::EXACT_SAMPLE_COUNTS);
        if is_exact { vk::QueryControlFlags::PRECISE } else { Default::default() }
    }
}

/// One Vulkan query.
#[derive(Clone, Copy)]
pub struct QuerySlot {
    pub pool: vk::QueryPool,
    pub index: u32,
    pub counter: Counter,
}

struct Segment {
    slot: QuerySlot,
    query: Query,
    /// Which of the query's runs it belongs to.
    run: u32,
    /// The start of a time span counts against it.
    subtracted: bool,
}

#[derive(Default)]
pub struct BatchQueries {
    /// Each with its type and the slots in use.
    pools: Vec<(Owned<vk::QueryPool>, vk::QueryType, u32)>,
    segments: Vec<Segment>,
    abandoned: bool,
}

impl BatchQueries {
    /// Says that the batch never reached the device.
    pub fn abandon(&mut self) {
        self.abandoned = true;
    }

    /// `commands` is the batch's, and is outside a pass.
    fn slot(&mut self, gpu: &Arc<Gpu>, commands: vk::CommandBuffer, counter: Counter) -> Result<QuerySlot> {
        let ty = counter.ty();
        let found = self.pools.iter().position(|pool| pool.1 == ty && pool.2 < POOL_SIZE).unwrap_or(self.pools.len());
        if found == self.pools.len() {
            let statistics = if counter == Counter::Statistics { (1 << STATISTICS.len()) - 1 } else { 0 };
            let info = vk::QueryPoolCreateInfo::default()
                .query_type(ty)
                .query_count(POOL_SIZE)
                .pipeline_statistics(vk::QueryPipelineStatisticFlags::from_raw(statistics));
            // SAFETY: core asks only for the kinds that the adapter gave.
            self.pools.push((
                gpu.own("making a query pool", |device| unsafe { device.create_query_pool(&info, None) })?,
                ty,
                0,
            ));
        }
        let (pool, _, used) = &mut self.pools[found];
        if *used == 0 {
            // SAFETY: the command buffer is outside a pass.
            unsafe { gpu.raw.cmd_reset_query_pool(commands, pool.raw, 0, POOL_SIZE) };
        }
        *used += 1;
        Ok(QuerySlot { pool: pool.raw, index: *used - 1, counter })
    }
}

struct QueryState {
    kind: QueryKind,
    counter: Counter,
    /// Which of the counter's values it sums.
    field: usize,
    run: u32,
    sum: u64,
    /// A stamp in the batch of its last segment.
    stamp: u64,
    segments: u32,
    last_slot: Option<QuerySlot>,
    /// How many segments have yet to be added.
    pending: u32,
    was_polled: bool,
}

impl QueryState {
    fn new(kind: QueryKind, (counter, field): (Counter, usize), run: u32) -> Self {
        Self {
            kind,
            counter,
            field,
            run,
            sum: 0,
            stamp: 0,
            segments: 0,
            last_slot: None,
            pending: 0,
            was_polled: false,
        }
    }

    /// The result, once every segment has been added.
    fn value(&self, gpu: &Gpu) -> u64 {
        let (period, bits) = (f64::from(gpu.limits().timestamp_period), gpu.physical.timestamp_bits);
        match (self.kind, self.counter) {
            (QueryKind::AnySamples, _) => u64::from(self.sum != 0),
            (_, Counter::Time) => ((self.sum & u64::MAX >> (u64::BITS - bits.max(1))) as f64 * period) as u64,
            _ => self.sum,
        }
    }
}

#[derive(Default)]
pub struct Queries {
    states: FxHashMap<Query, QueryState>,
    made: u64,
    running: Vec<(Query, Counter)>,
    /// The segments that are being measured in the open pass.
    open: Vec<QuerySlot>,
    /// The stamp of the newest segment.
    latest: u64,
    pub paused: bool,
}

impl Queries {
    pub fn create(&mut self, gpu: &Gpu, kind: QueryKind, stream: u32) -> Result<Query> {
        let counter = required(Counter::of(gpu, kind, stream as u8), "kind of query")?;
        self.made += 1;
        let query = Query::new(self.made as u32, (self.made >> 32) as u32);
        self.states.insert(query, QueryState::new(kind, counter, 0));
        Ok(query)
    }

    pub fn is_counting(&self, counter: Counter) -> bool {
        !self.paused && self.running.iter().any(|running| running.1 == counter)
    }

    fn state(&mut self, query: Query) -> Result<&mut QueryState> {
        required(self.states.get_mut(&query), "query")
    }

    /// Adds up the segments of a batch that has finished, and readies it for reuse.
    pub fn collect(&mut self, gpu: &Gpu, batch: &mut BatchQueries) {
        let abandoned = std::mem::take(&mut batch.abandoned);
        for Segment { slot, query, run, subtracted } in batch.segments.drain(..) {
            let Some(state) = self.states.get_mut(&query).filter(|state| state.run == run) else { continue };
            state.pending -= 1;
            if abandoned {
                continue;
            }
            let mut values = [[0u64; STATISTICS.len()]];
            // SAFETY: the batch owns the pool, and no query has more values.
            match unsafe {
                gpu.raw.get_query_pool_results(slot.pool, slot.index, &mut values, vk::QueryResultFlags::TYPE_64)
            } {
                Ok(()) if subtracted => state.sum = state.sum.wrapping_sub(values[0][state.field]),
                Ok(()) => state.sum = state.sum.wrapping_add(values[0][state.field]),
                Err(code) => log::warn!("part of a query's result is missing: {code:?}"),
            }
        }
        batch.pools.iter_mut().for_each(|pool| pool.2 = 0);
    }
}

impl Queue {
    /// A slot that counts for `only` that query, or else for all that are running on the counter.
    pub(super) fn new_segment(&mut self, counter: Counter, only: Option<(Query, bool)>) -> Result<QuerySlot> {
        let commands = self.commands()?;
        let batch = &mut required(self.recording.as_mut(), "batch")?.queries;
        let slot = batch.slot(&self.gpu, commands, counter)?;
        self.queries.latest = self.resources.hazards.now();
        let running =
            self.queries.running.iter().filter(|running| running.1 == counter).map(|running| (running.0, false));
        for (query, subtracted) in only.into_iter().chain(running) {
            let state = required(self.queries.states.get_mut(&query), "query")?;
            (state.stamp, state.last_slot) = (self.resources.hazards.now(), Some(slot));
            (state.segments, state.pending) = (state.segments.saturating_add(1), state.pending + 1);
            batch.segments.push(Segment { slot, query, run: state.run, subtracted });
        }
        Ok(slot)
    }

    pub(super) fn resume_queries(&mut self) -> Result<()> {
        for index in 0..self.queries.running.len() {
            let counter = self.queries.running[index].1;
            if !self.queries.paused && !self.queries.open.iter().any(|slot| slot.counter == counter) {
                let slot = self.new_segment(counter, None)?;
                self.queries.open.push(slot);
                self.pass.list.push(Command::BeginQuery(slot));
            }
        }
        Ok(())
    }

    pub(super) fn suspend_queries(&mut self) {
        self.cut_segments(None);
    }

    /// Ends the open segment of one counter, or of all.
    fn cut_segments(&mut self, counter: Option<Counter>) {
        for slot in self.queries.open.extract_if(.., |slot| counter.is_none_or(|counter| slot.counter == counter)) {
            self.pass.list.push(Command::EndQuery(slot));
        }
        self.dirty |= SCOPES;
    }

    fn timestamp(&mut self, query: Query, subtracted: bool) -> Result<()> {
        let slot = self.new_segment(Counter::Time, Some((query, subtracted)))?;
        if self.resources.hazards.in_pass() {
            self.pass.list.push(Command::Timestamp(slot));
            self.pass.has_timestamp = true;
            // The next draw must start a run after it.
            self.dirty |= SCOPES;
        } else {
            let commands = self.outside_pass(&[])?;
            // SAFETY: the batch owns the slot.
            unsafe { Recorder::new(&self.gpu, commands) }.timestamp(slot);
        }
        self.submit_if_full()
    }

    pub(super) fn start_query(&mut self, query: Query) -> Result<()> {
        let state = self.queries.state(query)?;
        *state = QueryState::new(state.kind, (state.counter, state.field), state.run.wrapping_add(1));
        match (state.kind, state.counter) {
            (QueryKind::Timestamp, _) => {}
            (_, Counter::Time) => self.timestamp(query, true)?,
            (_, counter) => {
                self.cut_segments(Some(counter));
                self.queries.running.push((query, counter));
            }
        }
        Ok(())
    }

    pub(super) fn stop_query(&mut self, query: Query) -> Result<()> {
        let QueryState { kind, counter, .. } = *self.queries.state(query)?;
        if kind == QueryKind::Timestamp {
            self.start_query(query)?;
        }
        if counter == Counter::Time {
            return self.timestamp(query, false);
        }
        self.cut_segments(Some(counter));
        self.queries.running.retain(|running| running.0 != query);
        // Results come in order, even that of a query with no draws.
        self.queries.state(query)?.stamp = self.queries.latest;
        Ok(())
    }

    pub(super) fn forget_query(&mut self, query: Query) {
        if let Some(index) = self.queries.running.iter().position(|running| running.0 == query) {
            let (_, counter) = self.queries.running.remove(index);
            self.cut_segments(Some(counter));
        }
        self.queries.states.remove(&query);
    }

    pub(super) fn result(&mut self, query: Query, wait: bool) -> Result<Option<u64>> {
        let state = self.queries.state(query)?;
        // One look is no reason to split a pass; a second means that the application is waiting.
        let (stamp, insists) = (state.stamp, std::mem::replace(&mut state.was_polled, true));
        if wait {
            self.finish(stamp)?;
        } else if insists && stamp > self.resources.hazards.submitted {
            self.submit()?;
        }
        if !self.has_finished(stamp)? {
            return Ok(None);
        }
        Ok(Some(self.queries.state(query)?.value(&self.gpu)))
    }

    /// The device can copy a result that is one segment's first value as it stands.
    pub(super) fn copy_result(&mut self, query: Query, destination: &BufferOffset, wide: bool) -> Result<bool> {
        let size = if wide { 8 } else { 4 };
        let stamp = self.queries.state(query)?.stamp;
        // The stamp may be that of a later query, whose batch is still running.
        if self.has_finished(stamp)? || self.queries.state(query)?.pending == 0 {
            let value = self.queries.state(query)?.value(&self.gpu).min(u64::MAX >> (64 - 8 * size));
            let buffer = required(destination.buffer, "buffer")?;
            self.write_bytes(buffer, destination.offset, &value.to_le_bytes()[..size], WriteMode::Ordered)?;
            return Ok(true);
        }
        let state = self.queries.state(query)?;
        let is_plain = matches!(state.counter, Counter::Samples | Counter::Generated(_));
        let Some(slot) = state
            .last_slot
            .filter(|_| is_plain && state.segments == 1 && destination.offset.is_multiple_of(size as u64))
        else {
            return Ok(false);
        };
        if stamp == self.resources.hazards.pass {
            self.end_pass()?;
        }
        let commands = self.outside_pass(&[Touch::at(destination, size as u64, true)?])?;
        let place = self.resources.place(destination.buffer)?.at(destination.offset);
        let flags = vk::QueryResultFlags::WAIT | if wide { vk::QueryResultFlags::TYPE_64 } else { Default::default() };
        // SAFETY: the slot has ended, and only a later command can reset it.
        unsafe {
            self.gpu.raw.cmd_copy_query_pool_results(
                commands,
                slot.pool,
                slot.index,
                1,
                place.buffer,
                place.offset,
                size as u64,
                flags,
            )
        };
        Ok(true)
    }
}
