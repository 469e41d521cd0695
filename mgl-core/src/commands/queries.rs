//! Asynchronous queries and conditional rendering (GL 4.6 §4.2, §10.9).

use std::sync::LazyLock;
use std::time::Instant;

use mgl_hal::{self as hal, Features, QueryKind};
use mgl_state::{gl, gl_error, require};

use crate::context::Dirty;
use crate::objects::NameTable;
use crate::objects::buffer::BufferStorage;
use crate::*;

pub(crate) struct QueryObject {
    target: QueryTarget,
    index: u32,
    /// The device's query, unless mgl counts by itself.
    device: Option<hal::Query>,
    /// Whether the device's query has a part of the result that is not in `sum`.
    pending: bool,
    sum: u64,
    /// Where fragment shaders count samples or their invocations, on a device that cannot.
    counter: Option<BufferStorage>,
    pub label: String,
}

impl QueryObject {
    fn new(target: QueryTarget) -> Self {
        Self { target, index: 0, device: None, pending: false, sum: 0, counter: None, label: String::new() }
    }
}

#[derive(Default)]
pub(crate) struct QueryState {
    pub objects: NameTable<QueryObject>,
    /// The target, index and name of each query that is running.
    running: Vec<(QueryTarget, u32, u32)>,
    pub condition: Option<Condition>,
    /// The counter of the query of samples that is running, if shaders do the counting.
    pub sample_counter: Option<hal::Buffer>,
    /// The same for the query of fragment shader invocations.
    pub fragment_counter: Option<hal::Buffer>,
}

pub(crate) struct Condition {
    query: Query,
    waits: bool,
    inverted: bool,
    passes: Option<bool>,
    /// Where the device puts the result, for draws that the host does not wait for it for.
    copy: Option<BufferStorage>,
}

fn is_occlusion(target: QueryTarget) -> bool {
    target <= QueryTarget::AnySamplesPassedConservative
}

fn is_overflow(target: QueryTarget) -> bool {
    matches!(target, QueryTarget::FeedbackOverflow | QueryTarget::FeedbackStreamOverflow)
}

fn counts_primitives(target: QueryTarget) -> bool {
    matches!(target, QueryTarget::PrimitivesGenerated | QueryTarget::PrimitivesWritten)
}

/// Whether it is a statistic of the stages before rasterisation.
fn is_early_statistic(target: QueryTarget) -> bool {
    (QueryTarget::VerticesSubmitted..=QueryTarget::ClippingOutputPrimitives).contains(&target)
}

fn check_index(target: QueryTarget, index: u32) -> Result<()> {
    let count = if counts_primitives(target) || target == QueryTarget::FeedbackStreamOverflow { 4 } else { 1 };
    require!(index < count, InvalidValue, "{target} has no index {index}");
    Ok(())
}

/// The host's clock in nanoseconds, for a device that has no timer.
fn host_time() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64 + 1
}

impl QueryState {
    pub fn any_running(&self) -> bool {
        !self.running.is_empty()
    }

    pub fn counts_primitives(&self) -> bool {
        self.running.iter().any(|running| running.0 == QueryTarget::PrimitivesGenerated)
    }

    pub fn keeps_statistics(&self) -> bool {
        self.running.iter().any(|running| is_early_statistic(running.0))
    }

    /// The buffer in which fragment shaders count for a target.
    fn counter(&mut self, target: QueryTarget) -> Option<&mut Option<hal::Buffer>> {
        match target {
            QueryTarget::SamplesPassed => Some(&mut self.sample_counter),
            QueryTarget::FragmentShaderInvocations => Some(&mut self.fragment_counter),
            _ => None,
        }
    }

    pub fn watches_overflow(&self) -> bool {
        self.running.iter().any(|running| is_overflow(running.0))
    }

    pub fn note_overflow(&mut self, stream: u32) {
        for &(target, index, name) in &self.running {
            let watches = target == QueryTarget::FeedbackOverflow
                || (target, index) == (QueryTarget::FeedbackStreamOverflow, stream);
            self.objects.get_mut(name).into_iter().for_each(|query| query.sum |= u64::from(watches));
        }
    }

    /// The word that decides whether draws happen, and whether they do if it is zero, unless the host knows.
    #[inline]
    pub fn condition_on_device(&self) -> Option<(hal::BufferOffset, bool)> {
        let condition = self.condition.as_ref().filter(|condition| condition.passes.is_none())?;
        Some((hal::BufferOffset { buffer: Some(condition.copy.as_ref()?.handle), offset: 0 }, condition.inverted))
    }

    fn is_condition(&self, query: Query) -> bool {
        self.condition.as_ref().is_some_and(|condition| condition.query == query)
    }

    fn is_running(&self, query: Query) -> bool {
        self.running.iter().any(|running| running.2 == query.name())
    }

    fn object(&mut self, query: Query) -> Result<&mut QueryObject> {
        self.objects
            .get_mut(query.name())
            .ok_or_else(|| gl_error!(InvalidOperation, "{query} is not the name of a query"))
    }
}

impl Context {
    /// The kind of the device's query for a target; `None` if the device has none.
    fn query_kind(&self, target: QueryTarget) -> Option<QueryKind> {
        use {QueryKind as K, QueryTarget as T};
        let statistic = |kind| (kind, Features::PIPELINE_STATISTICS);
        let has = |feature| self.device.capabilities.has(feature);
        let (kind, needs) = match target {
            T::SamplesPassed if has(Features::EXACT_SAMPLE_COUNTS) => (K::Samples, Features::empty()),
            T::SamplesPassed | T::AnySamplesPassed | T::AnySamplesPassedConservative => {
                (K::AnySamples, Features::empty())
            }
            T::TimeElapsed => (K::TimeElapsed, Features::TIMESTAMPS),
            T::Timestamp => (K::Timestamp, Features::TIMESTAMPS),
            T::PrimitivesGenerated => (K::PrimitivesGenerated, Features::PRIMITIVES_GENERATED_QUERY),
            T::PrimitivesWritten => (K::PrimitivesWritten, Features::FEEDBACK),
            T::FeedbackOverflow | T::FeedbackStreamOverflow => return None,
            T::VerticesSubmitted => statistic(K::VerticesSubmitted),
            T::PrimitivesSubmitted => statistic(K::PrimitivesSubmitted),
            T::VertexShaderInvocations => statistic(K::VertexInvocations),
            T::TessControlShaderPatches => statistic(K::ControlPatches),
            T::TessEvaluationShaderInvocations => statistic(K::EvaluationInvocations),
            T::GeometryShaderInvocations => statistic(K::GeometryInvocations),
            T::GeometryShaderPrimitivesEmitted => statistic(K::GeometryPrimitives),
            T::ClippingInputPrimitives => statistic(K::ClippingInput),
            T::ClippingOutputPrimitives => statistic(K::ClippingOutput),
            T::FragmentShaderInvocations => statistic(K::FragmentInvocations),
            T::ComputeShaderInvocations => statistic(K::ComputeInvocations),
        };
        has(needs).then_some(kind)
    }

    fn counts_in_shaders(&self, target: QueryTarget) -> bool {
        let has = |feature| self.device.capabilities.has(feature);
        let is_lacking = match target {
            QueryTarget::SamplesPassed => !has(Features::EXACT_SAMPLE_COUNTS),
            QueryTarget::FragmentShaderInvocations => {
                self.device.target.staged.contains(mgl_staged::Staged::STATISTICS)
            }
            _ => false,
        };
        is_lacking && has(Features::FRAGMENT_STORES)
    }

    /// Has the fragment shaders of later draws count for a query.
    fn start_counter(&mut self, query: Query, target: QueryTarget) -> Result<()> {
        let counter = BufferStorage::new(&self.device, 4, hal::BufferUses::READS)?;
        let buffer = self.queries.object(query)?.counter.insert(counter).handle;
        self.queries.counter(target).into_iter().for_each(|place| *place = Some(buffer));
        Ok(())
    }

    fn counter_bits(&self, target: QueryTarget) -> u32 {
        match self.query_kind(target) {
            _ if self.counts_in_shaders(target) => 32,
            Some(QueryKind::AnySamples) => 1,
            None if is_overflow(target) => 1,
            None if !matches!(target, QueryTarget::TimeElapsed | QueryTarget::Timestamp) => 0,
            _ => 64,
        }
    }

    /// Empties a query for a new measurement, and returns its device query.
    fn reset_query(&mut self, query: Query, target: QueryTarget, index: u32) -> Result<Option<hal::Query>> {
        require!(!self.queries.is_running(query), InvalidOperation, "query {query} is running");
        let (kind, any_name) = (self.query_kind(target), self.is_compatibility() && target != QueryTarget::Timestamp);
        self.queries.objects.bind(query.name(), any_name, || QueryObject::new(target));
        let object = self.queries.object(query)?;
        require!(object.target == target, InvalidOperation, "query {query} measures {}", object.target);
        if let Some(other_stream) = object.device.take_if(|_| object.index != index) {
            self.queue.destroy_query(other_stream);
        }
        if let (None, Some(kind)) = (object.device, kind) {
            let stream = if self.device.capabilities.has(Features::FEEDBACK_STREAMS) { index } else { 0 };
            object.device = Some(self.device.check(self.queue.create_query(kind, stream))?);
        }
        (object.index, object.sum, object.pending) = (index, 0, false);
        Ok(object.device)
    }

    /// A query's result, if it is there or is waited for.
    fn query_result(&mut self, query: Query, wait: bool) -> Result<Option<u64>> {
        let object = self.queries.object(query)?;
        if let Some(device) = object.device.filter(|_| object.pending) {
            let Some(part) = self.device.check(self.queue.query_result(device, wait))? else { return Ok(None) };
            (object.sum, object.pending) = (object.sum.wrapping_add(part), false);
            let is_invocations = object.target == QueryTarget::FragmentShaderInvocations;
            if let Some(counter) = object.counter.take().filter(|_| part != 0 || is_invocations) {
                let mut count = [0; 4];
                self.device.check(self.queue.barrier(hal::Barriers::TRANSFER))?;
                self.device.check(self.queue.read_buffer(counter.handle, 0, &mut count))?;
                object.sum = u64::from(u32::from_ne_bytes(count)).max(part.min(1));
            }
        }
        Ok(Some(object.sum))
    }

    /// On a device with one vertex stream, stops the counts of one of GL's streams and starts those of another.
    pub(crate) fn count_other_stream(&mut self, from: Option<u32>, to: Option<u32>) -> Result<()> {
        let every_stream = self.device.capabilities.has(Features::FEEDBACK_STREAMS);
        for (target, index, name) in self.queries.running.clone().into_iter().filter(|_| from != to) {
            let Some(query) =
                Query::from_name(name).filter(|_| counts_primitives(target) || is_early_statistic(target))
            else {
                continue;
            };
            let object = self.queries.object(query)?;
            let (Some(device), counts) = (object.device, to.is_some_and(|to| every_stream || to == index)) else {
                continue;
            };
            if object.pending && !counts {
                self.device.check(self.queue.end_query(device))?;
                self.query_result(query, true)?;
            } else if counts && !std::mem::replace(&mut object.pending, true) {
                self.device.check(self.queue.begin_query(device))?;
            }
        }
        Ok(())
    }

    /// Takes a query off the list of those that run, and returns its name.
    fn stop_running(&mut self, position: usize) -> u32 {
        let (target, _, name) = self.queries.running.swap_remove(position);
        self.queries.counter(target).map(Option::take);
        self.dirty |= Dirty::KEY;
        name
    }

    /// Has the device write the result of a query that has ended, if it has all of it and can.
    fn copy_result(&mut self, query: Query, place: hal::BufferOffset, wide: bool) -> Result<bool> {
        let can_copy = self.device.capabilities.has(Features::QUERY_COPIES) && !self.queries.is_running(query);
        let object = self.queries.object(query)?;
        let device = object.device.filter(|_| can_copy && object.pending && object.sum == 0);
        device.map_or(Ok(false), |device| self.device.check(self.queue.copy_query(device, &place, wide)))
    }

    /// Whether conditional rendering lets a command through. This waits for the query if the mode says so.
    #[inline]
    pub(crate) fn condition_passes(&mut self) -> Result<bool> {
        let waits = self.queries.condition.as_ref().is_some_and(|condition| condition.waits);
        Ok(self.decide_condition(waits).unwrap_or(true))
    }

    /// As [`condition_passes`](Self::condition_passes), but true without waiting if the device can decide for each draw.
    #[inline]
    pub(crate) fn condition_admits_draws(&mut self) -> Result<bool> {
        let undecided =
            self.queries.condition.as_ref().filter(|condition| condition.waits && condition.passes.is_none());
        let Some((query, copied)) = undecided.map(|condition| (condition.query, condition.copy.is_some())) else {
            return self.condition_passes();
        };
        let can_gate = self.device.capabilities.has(Features::QUERY_COPIES) && self.kernels_reach(0);
        if !copied && can_gate && self.decide_condition(false).is_none() {
            let copy = BufferStorage::new(&self.device, 4, hal::BufferUses::empty())?;
            self.end_capture()?;
            if self.copy_result(query, hal::BufferOffset { buffer: Some(copy.handle), offset: 0 }, false)?
                && let Some(condition) = &mut self.queries.condition
            {
                condition.copy = Some(copy);
            }
        }
        if self.queries.condition_on_device().is_some() { Ok(true) } else { self.condition_passes() }
    }

    #[inline]
    fn decide_condition(&mut self, wait: bool) -> Option<bool> {
        let &Condition { query, inverted, passes, .. } = self.queries.condition.as_ref()?;
        let passes = passes.or_else(|| Some((self.query_result(query, wait).ok()?? != 0) != inverted));
        self.queries.condition.as_mut()?.passes = passes;
        passes
    }

    /// `GL_TIMESTAMP`.
    pub(super) fn device_time(&mut self) -> Result<u64> {
        let Some(kind) = self.query_kind(QueryTarget::Timestamp) else { return Ok(host_time()) };
        let query = self.device.check(self.queue.create_query(kind, 0))?;
        let time = self.queue.end_query(query).and_then(|()| self.queue.query_result(query, true));
        self.queue.destroy_query(query);
        self.device.check(time).map(Option::unwrap_or_default)
    }

    /// The host's clock, once the commands so far have finished.
    fn finished_time(&mut self) -> Result<u64> {
        self.finish().map(|()| host_time())
    }
}

impl Queries for Context {
    fn create_query(&mut self, target: QueryTarget) -> Query {
        Query(self.queries.objects.create(|_| QueryObject::new(target)))
    }

    fn gen_query(&mut self) -> Query {
        Query(self.queries.objects.reserve())
    }

    fn delete_query(&mut self, query: Query) {
        if self.queries.is_condition(query) {
            // This settles the condition while its query is there. It cannot fail.
            let _ = self.condition_passes();
        }
        if let Some(position) = self.queries.running.iter().position(|running| running.2 == query.name()) {
            self.stop_running(position);
        }
        if let Some(device) = self.queries.objects.remove(query.name()).and_then(|object| object.device) {
            self.queue.destroy_query(device);
        }
    }

    fn is_query(&mut self, query: Query) -> bool {
        self.queries.objects.get(query.name()).is_some()
    }

    fn begin_query(&mut self, target: QueryTarget, index: u32, query: Query) -> Result<()> {
        require!(target != QueryTarget::Timestamp, InvalidEnum, "a timestamp is not begun");
        check_index(target, index)?;
        let clashes = |running: &(QueryTarget, u32, u32)| {
            (running.0, running.1) == (target, index) || is_occlusion(running.0) && is_occlusion(target)
        };
        require!(!self.queries.running.iter().any(clashes), InvalidOperation, "a query of {target} is already running");
        require!(!self.queries.is_condition(query), InvalidOperation, "query {query} is the condition of rendering");
        let device = self.reset_query(query, target, index)?;
        if is_overflow(target) {
            self.end_capture()?;
        } else if self.counts_in_shaders(target) {
            self.start_counter(query, target)?;
        } else if self.counter_bits(target) == 0
            || target == QueryTarget::SamplesPassed && self.counter_bits(target) == 1
        {
            let bits = self.counter_bits(target);
            self.debug_warning(format!("this device cannot count {target}, so its counter has {bits} bits").into());
        }
        // A stream that the device lacks is counted in its own pass.
        if let Some(device) = device.filter(|_| index == 0 || self.device.capabilities.has(Features::FEEDBACK_STREAMS))
        {
            self.device.check(self.queue.begin_query(device))?;
            self.queries.object(query)?.pending = true;
        } else if target == QueryTarget::TimeElapsed {
            self.queries.object(query)?.sum = self.finished_time()?;
        }
        self.queries.running.push((target, index, query.name()));
        self.dirty |= Dirty::KEY;
        Ok(())
    }

    fn end_query(&mut self, target: QueryTarget, index: u32) -> Result<()> {
        require!(target != QueryTarget::Timestamp, InvalidEnum, "a timestamp is not ended");
        check_index(target, index)?;
        let position = self.queries.running.iter().position(|running| (running.0, running.1) == (target, index));
        let position = position.ok_or_else(|| gl_error!(InvalidOperation, "no query of {target} is running"))?;
        if is_overflow(target) {
            self.end_capture()?;
        }
        let now = (target == QueryTarget::TimeElapsed && self.query_kind(target).is_none())
            .then(|| self.finished_time())
            .transpose()?;
        let name = self.stop_running(position);
        let Some(object) = self.queries.objects.get_mut(name) else { return Ok(()) };
        object.sum = now.map_or(object.sum, |now| now - object.sum);
        object
            .device
            .filter(|_| object.pending)
            .map_or(Ok(()), |device| self.device.check(self.queue.end_query(device)))
    }

    fn query_counter(&mut self, query: Query) -> Result<()> {
        match self.reset_query(query, QueryTarget::Timestamp, 0)? {
            Some(device) => {
                self.device.check(self.queue.end_query(device))?;
                self.queries.object(query)?.pending = true;
            }
            None => self.queries.object(query)?.sum = self.finished_time()?,
        }
        Ok(())
    }

    fn get_query(&mut self, target: QueryTarget, index: u32, name: u32) -> Result<Value> {
        check_index(target, index)?;
        let running = self.queries.running.iter().find(|running| (running.0, running.1) == (target, index));
        match name {
            gl::CURRENT_QUERY => Ok(running.map_or(0, |running| running.2).into()),
            gl::QUERY_COUNTER_BITS => Ok(self.counter_bits(target).into()),
            _ => Err(gl_error!(InvalidEnum, "{name:#06x} is not a parameter of a query target")),
        }
    }

    fn get_query_object(&mut self, query: Query, parameter: QueryParameter) -> Result<Option<u64>> {
        let target = self.queries.object(query)?.target;
        require!(!self.queries.is_running(query), InvalidOperation, "query {query} is running");
        match parameter {
            QueryParameter::Target => Ok(Some(target.to_gl().into())),
            QueryParameter::ResultAvailable => match self.query_result(query, false) {
                // A program that polls must not wait for ever for a lost device (GL 4.6 §2.3.2).
                Err(_) if self.device.is_lost() => Ok(Some(1)),
                result => Ok(Some(result?.is_some().into())),
            },
            _ => self.query_result(query, parameter == QueryParameter::Result),
        }
    }

    fn get_query_buffer_object(
        &mut self,
        query: Query,
        buffer: Buffer,
        parameter: QueryParameter,
        offset: usize,
        ty: QueryResultType,
    ) -> Result<()> {
        let buffer = self.buffer_object(buffer)?;
        let (bytes, most) = match ty {
            QueryResultType::I32 => (4, i32::MAX as u64),
            QueryResultType::U32 => (4, u32::MAX.into()),
            QueryResultType::I64 => (8, i64::MAX as u64),
            QueryResultType::U64 => (8, u64::MAX),
        };
        require!(
            buffer.contains(offset, bytes),
            InvalidOperation,
            "the result would lie outside buffer {}",
            buffer.name
        );
        buffer.require_unmapped()?;
        self.end_capture()?;
        let target = self.queries.object(query)?.target;
        // The device neither saturates a time nor makes a truth value of a count.
        let is_plain = match self.query_kind(target) {
            Some(QueryKind::TimeElapsed | QueryKind::Timestamp) => bytes == 8,
            kind => kind != Some(QueryKind::AnySamples),
        };
        buffer.note_write();
        if parameter == QueryParameter::Result && is_plain && self.copy_result(query, buffer.at(offset), bytes == 8)? {
            return Ok(());
        }
        let Some(answer) = self.get_query_object(query, parameter)? else { return Ok(()) };
        self.write_buffer(&buffer, offset, &answer.min(most).to_le_bytes()[..bytes])
    }

    fn begin_conditional_render(&mut self, query: Query, mode: ConditionMode) -> Result<()> {
        require!(self.queries.condition.is_none(), InvalidOperation, "rendering is already conditional");
        let target = self.queries.object(query).map_err(|error| gl_error!(InvalidValue, "{}", error.message()))?.target;
        require!(
            is_occlusion(target) || is_overflow(target),
            InvalidOperation,
            "a query of {target} cannot be a condition"
        );
        require!(!self.queries.is_running(query), InvalidOperation, "query {query} is running");
        use ConditionMode::*;
        let waits = matches!(mode, Wait | ByRegionWait | WaitInverted | ByRegionWaitInverted);
        self.queries.condition =
            Some(Condition { query, waits, inverted: mode >= WaitInverted, passes: None, copy: None });
        self.dirty |= Dirty::ROUTE;
        Ok(())
    }

    fn end_conditional_render(&mut self) -> Result<()> {
        require!(self.queries.condition.take().is_some(), InvalidOperation, "rendering is not conditional");
        self.dirty |= Dirty::ROUTE;
        Ok(())
    }
}
