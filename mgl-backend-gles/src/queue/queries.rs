//! Queries.
//!
//! GLES runs one query of a kind at a time and cannot pause it. So time is cut into segments wherever the set of
//! counting queries changes; each segment is one host query, and a query's result is the sum of those that it spans.
//! Elapsed time is the difference of two timestamps, which nest freely. Host queries are used again, so a steady frame
//! makes none.

use std::sync::Arc;

use mgl_hal::{Error, Handle, Query, QueryKind, Result};
use rustc_hash::FxHashMap;

use super::GlesQueue;
use crate::gl::{Gl, Kind};

const TARGETS: [u32; 3] =
    [glow::ANY_SAMPLES_PASSED, glow::PRIMITIVES_GENERATED, glow::TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN];
const SAMPLES: usize = 0;
/// A query with more segments than this adds up those that have finished.
const MOST_SEGMENTS: usize = 32;

/// A host query, which several of the seam's may share.
type Segment = Arc<u32>;

/// The host queries that are in no query: by channel, and then the timestamps. A name keeps the target of its first use.
#[derive(Default)]
struct Spares([Vec<Segment>; TARGETS.len() + 1]);

impl Spares {
    fn take(&mut self, gl: &Gl, channel: Option<usize>) -> Segment {
        self.0[channel.unwrap_or(TARGETS.len())].pop().unwrap_or_else(|| Arc::new(gl.create(Kind::Query)))
    }

    fn give_back(&mut self, channel: Option<usize>, segment: Segment) {
        if Arc::strong_count(&segment) == 1 {
            self.0[channel.unwrap_or(TARGETS.len())].push(segment);
        }
    }
}

#[derive(Default)]
struct Counting {
    /// An index into `TARGETS`; none for a timer.
    channel: Option<usize>,
    /// Of the segments that were read and dropped.
    total: u64,
    segments: Vec<Segment>,
}

#[derive(Default)]
struct Channel {
    running: Vec<Query>,
    open: Option<Segment>,
}

#[derive(Default)]
pub(super) struct Queries {
    all: FxHashMap<Query, (QueryKind, Counting)>,
    made: u64,
    channels: [Channel; 3],
    spares: Spares,
    paused: bool,
}

fn is_available(gl: &Gl, segment: u32) -> bool {
    let mut available = 0;
    gl.GetQueryObjectuiv(segment, glow::QUERY_RESULT_AVAILABLE, &mut available);
    available != 0
}

impl Counting {
    fn reset(&mut self, spares: &mut Spares) {
        self.segments.drain(..).for_each(|segment| spares.give_back(self.channel, segment));
        self.total = 0;
    }

    /// Moves the first segments into the total, waiting for them.
    fn add_up(&mut self, gl: &Gl, spares: &mut Spares, count: usize) {
        for segment in self.segments.drain(..count) {
            let (mut time, mut counted) = (0, 0);
            if self.channel.is_none() {
                gl.GetQueryObjectui64v(*segment, glow::QUERY_RESULT, &mut time);
                // The first is subtracted from the second.
                self.total = time.saturating_sub(self.total);
            } else {
                gl.GetQueryObjectuiv(*segment, glow::QUERY_RESULT, &mut counted);
                self.total += u64::from(counted);
            }
            spares.give_back(self.channel, segment);
        }
    }

    fn stamp(&mut self, gl: &Gl, spares: &mut Spares) {
        let segment = spares.take(gl, None);
        gl.QueryCounter(*segment, glow::TIMESTAMP);
        self.segments.push(segment);
    }
}

fn destroyed() -> Error {
    Error::refused("a query was used after it was destroyed")
}

impl Queries {
    pub(super) fn create(&mut self, kind: QueryKind) -> Result<Query> {
        let channel = match kind {
            QueryKind::Samples | QueryKind::AnySamples => Some(SAMPLES),
            QueryKind::PrimitivesGenerated => Some(1),
            QueryKind::PrimitivesWritten => Some(2),
            QueryKind::TimeElapsed | QueryKind::Timestamp => None,
            _ => return Err(Error::refused(format!("OpenGL ES has no query of {kind:?}"))),
        };
        let query = Query::new(self.made as u32, (self.made >> 32) as u32);
        self.made += 1;
        self.all.insert(query, (kind, Counting { channel, ..Counting::default() }));
        Ok(query)
    }

    pub(super) fn destroy(&mut self, gl: &Gl, query: Query) {
        if let Some((_, mut counting)) = self.all.remove(&query) {
            if let Some(channel) = counting.channel.filter(|&channel| self.channels[channel].running.contains(&query)) {
                self.cut(gl, channel, |running| running.retain(|&other| other != query));
            }
            counting.reset(&mut self.spares);
        }
    }

    pub(super) fn begin(&mut self, gl: &Gl, query: Query) -> Result<()> {
        let (_, counting) = self.all.get_mut(&query).ok_or_else(destroyed)?;
        counting.reset(&mut self.spares);
        match counting.channel {
            Some(channel) => self.cut(gl, channel, |running| running.push(query)),
            None => counting.stamp(gl, &mut self.spares),
        }
        Ok(())
    }

    pub(super) fn end(&mut self, gl: &Gl, query: Query) -> Result<()> {
        let (kind, counting) = self.all.get_mut(&query).ok_or_else(destroyed)?;
        if *kind == QueryKind::Timestamp {
            counting.reset(&mut self.spares);
        }
        match counting.channel {
            Some(channel) => self.cut(gl, channel, |running| running.retain(|&other| other != query)),
            None => counting.stamp(gl, &mut self.spares),
        }
        Ok(())
    }

    pub(super) fn pause(&mut self, gl: &Gl, paused: bool) {
        if std::mem::replace(&mut self.paused, paused) != paused {
            (0..TARGETS.len()).for_each(|channel| self.cut(gl, channel, |_| ()));
        }
    }

    /// Ends a channel's segment, changes which queries run, and begins the next.
    fn cut(&mut self, gl: &Gl, index: usize, change: impl FnOnce(&mut Vec<Query>)) {
        let channel = &mut self.channels[index];
        if let Some(segment) = channel.open.take() {
            gl.EndQuery(TARGETS[index]);
            for query in &channel.running {
                let Some((_, counting)) = self.all.get_mut(query) else { continue };
                if counting.segments.len() > MOST_SEGMENTS {
                    let finished = counting.segments.iter().take_while(|name| is_available(gl, ***name)).count();
                    counting.add_up(gl, &mut self.spares, finished);
                }
                counting.segments.push(segment.clone());
            }
            self.spares.give_back(Some(index), segment);
        }
        change(&mut channel.running);
        if !self.paused && !channel.running.is_empty() {
            gl.BeginQuery(TARGETS[index], **channel.open.insert(self.spares.take(gl, Some(index))));
        }
    }
}

impl GlesQueue {
    pub(super) fn read_query(&mut self, query: Query, wait: bool) -> Result<Option<u64>> {
        let (_, counting) = self.queries.all.get_mut(&query).ok_or_else(destroyed)?;
        // Asking flushes what the answer waits for (ES 3.2 §4.2.1).
        if !counting.segments.iter().all(|segment| is_available(&self.gl, **segment)) {
            if !wait {
                return Ok(None);
            }
            self.counters.waits += 1;
        }
        counting.add_up(&self.gl, &mut self.queries.spares, counting.segments.len());
        Ok(Some(if counting.channel == Some(SAMPLES) { counting.total.min(1) } else { counting.total }))
    }
}
