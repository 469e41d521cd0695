//! The queries that count primitives, vertices and invocations. Each is the device's own count, if it has one, plus
//! what the layer corrects it by.

use mgl_hal::{Features, Handle, Query, QueryKind, Queue, Result};
use rustc_hash::FxHashMap;

struct Counter {
    kind: QueryKind,
    stream: u32,
    is_native: bool,
    is_running: bool,
    correction: i64,
}

fn is_statistic(kind: QueryKind) -> bool {
    (QueryKind::VerticesSubmitted as u32..=QueryKind::ComputeInvocations as u32).contains(&(kind as u32))
}

fn concerns_every_draw(kind: QueryKind) -> bool {
    use QueryKind::*;
    !matches!(kind, PrimitivesWritten | FragmentInvocations | ComputeInvocations)
}

#[derive(Default)]
pub struct Queries {
    counters: FxHashMap<Query, Counter>,
    made_up: u32,
    /// Whether core has paused all queries.
    pub paused: bool,
    /// How many that the device knows nothing of are running and concern every draw.
    running_made_up: u32,
}

impl Queries {
    pub fn create(&mut self, inner: &mut dyn Queue, native: Features, kind: QueryKind, stream: u32) -> Result<Query> {
        let needed = match kind {
            QueryKind::PrimitivesGenerated => Features::PRIMITIVES_GENERATED_QUERY,
            QueryKind::PrimitivesWritten => Features::FEEDBACK,
            _ if is_statistic(kind) => Features::PIPELINE_STATISTICS,
            _ => return inner.create_query(kind, stream),
        };
        let is_native = native.contains(needed) && (stream == 0 || native.contains(Features::FEEDBACK_STREAMS));
        self.made_up = self.made_up.wrapping_add(1);
        let query = if is_native { inner.create_query(kind, stream)? } else { Query::new(u32::MAX - 1, self.made_up) };
        self.counters.insert(query, Counter { kind, stream, is_native, is_running: false, correction: 0 });
        Ok(query)
    }

    /// Starts or stops a query, and says whether the device knows it.
    pub fn set_running(&mut self, query: Query, is_running: bool) -> bool {
        let Some(counter) = self.counters.get_mut(&query) else { return true };
        if !counter.is_native && counter.stream == 0 && concerns_every_draw(counter.kind) {
            self.running_made_up = self.running_made_up + u32::from(is_running) - u32::from(counter.is_running);
        }
        (counter.is_running, counter.correction) = (is_running, if is_running { 0 } else { counter.correction });
        counter.is_native
    }

    /// Forgets a query, and says whether the device knows it.
    pub fn destroy(&mut self, query: Query) -> bool {
        let is_native = self.set_running(query, false);
        self.counters.remove(&query);
        is_native
    }

    pub fn result(&self, inner: &mut dyn Queue, query: Query, wait: bool) -> Result<Option<u64>> {
        let Some(counter) = self.counters.get(&query) else { return inner.query_result(query, wait) };
        let own = if counter.is_native { inner.query_result(query, wait)? } else { Some(0) };
        Ok(own.map(|own| own.saturating_add_signed(counter.correction)))
    }

    /// Whether the device's own result is the whole truth.
    pub fn is_exact(&self, query: Query) -> bool {
        self.counters.get(&query).is_none_or(|counter| counter.is_native && counter.correction == 0)
    }

    /// Whether even a draw that the device runs by itself must be counted here.
    #[inline]
    pub fn counts_every_draw(&self) -> bool {
        self.running_made_up > 0 && !self.paused
    }

    pub fn counts(&self, kind: QueryKind, stream: u32) -> bool {
        !self.paused
            && self
                .counters
                .values()
                .any(|counter| counter.is_running && (counter.kind, counter.stream) == (kind, stream))
    }

    /// Whether the device is counting statistics, which will include the layer's own draws.
    pub fn counts_statistics(&self) -> bool {
        self.counters.values().any(|counter| counter.is_running && counter.is_native && is_statistic(counter.kind))
    }

    /// Takes a draw of the layer's own out of the device's statistics.
    pub fn disregard(&mut self, primitives: u64, corners: u32) {
        use QueryKind::*;
        [PrimitivesSubmitted, ClippingInput, ClippingOutput]
            .into_iter()
            .for_each(|kind| self.add(kind, 0, 0, primitives));
        let vertices = primitives * u64::from(corners);
        [VerticesSubmitted, VertexInvocations].into_iter().for_each(|kind| self.add(kind, 0, 0, vertices));
    }

    /// Counts primitives or the like, of which the device has seen, and may have counted, `seen`.
    pub fn add(&mut self, kind: QueryKind, stream: u32, primitives: u64, seen: u64) {
        let is_meant = |counter: &&mut Counter| {
            !self.paused && counter.is_running && (counter.kind, counter.stream) == (kind, stream)
        };
        for counter in self.counters.values_mut().filter(is_meant) {
            let seen = if counter.is_native { seen } else { 0 };
            counter.correction = counter.correction.wrapping_add(primitives.wrapping_sub(seen) as i64);
        }
    }
}
