//! Queries.
//!
//! GLES runs one query of a kind at a time and cannot pause it. So time is cut into segments wherever the set of
//! counting queries changes; each segment is one host query, and a query's result is the sum of those that it spans.
//! Elapsed time is the difference of two timestamps, which nest freely.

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

#[derive(Default)]
struct Counting {
    /// An index into `TARGETS`; none for a timer.
    channel: Option<usize>,
    /// Of the segments that were read and dropped.
    total: u64,
    /// Host queries, which other queries may share.
    segments: Vec<Arc<u32>>,
}

#[derive(Default)]
struct Channel {
    running: Vec<Query>,
    open: Option<u32>,
}

#[derive(Default)]
pub(super) struct Queries {
    all: FxHashMap<Query, (QueryKind, Counting)>,
    made: u64,
    channels: [Channel; 3],
    paused: bool,
}

fn is_available(gl: &Gl, segment: u32) -> bool {
    let mut available = 0;
    gl.GetQueryObjectuiv(segment, glow::QUERY_RESULT_AVAILABLE, &mut available);
    available != 0
}

impl Counting {
    /// Takes the first segments away, and gives their results if they are wanted.
    fn take(&mut self, gl: &Gl, count: usize, mut read: impl FnMut(u32)) {
        for segment in self.segments.drain(..count) {
            read(*segment);
            Arc::into_inner(segment).into_iter().for_each(|name| gl.delete(Kind::Query, name));
        }
    }

    fn reset(&mut self, gl: &Gl) {
        self.take(gl, self.segments.len(), drop);
        self.total = 0;
    }

    /// Moves the first segments into the total, waiting for them.
    fn add_up(&mut self, gl: &Gl, count: usize) {
        let (mut total, is_timer) = (self.total, self.channel.is_none());
        self.take(gl, count, |segment| {
            let (mut time, mut counted) = (0, 0);
            if is_timer {
                gl.GetQueryObjectui64v(segment, glow::QUERY_RESULT, &mut time);
                // The first is subtracted from the second.
                total = time.saturating_sub(total);
            } else {
                gl.GetQueryObjectuiv(segment, glow::QUERY_RESULT, &mut counted);
                total += u64::from(counted);
            }
        });
        self.total = total;
    }

    fn stamp(&mut self, gl: &Gl) {
        let name = gl.create(Kind::Query);
        gl.QueryCounter(name, glow::TIMESTAMP);
        self.segments.push(Arc::new(name));
    }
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

    fn get(&mut self, query: Query) -> Result<&mut (QueryKind, Counting)> {
        self.all.get_mut(&query).ok_or_else(|| Error::refused("a query was used after it was destroyed"))
    }

    pub(super) fn destroy(&mut self, gl: &Gl, query: Query) {
        if let Some((_, mut counting)) = self.all.remove(&query) {
            if let Some(channel) = counting.channel.filter(|&channel| self.channels[channel].running.contains(&query)) {
                self.cut(gl, channel, |running| running.retain(|&other| other != query));
            }
            counting.reset(gl);
        }
    }

    pub(super) fn begin(&mut self, gl: &Gl, query: Query) -> Result<()> {
        let (_, counting) = self.get(query)?;
        counting.reset(gl);
        match counting.channel {
            Some(channel) => self.cut(gl, channel, |running| running.push(query)),
            None => counting.stamp(gl),
        }
        Ok(())
    }

    pub(super) fn end(&mut self, gl: &Gl, query: Query) -> Result<()> {
        let (kind, counting) = self.get(query)?;
        if *kind == QueryKind::Timestamp {
            counting.reset(gl);
        }
        match counting.channel {
            Some(channel) => self.cut(gl, channel, |running| running.retain(|&other| other != query)),
            None => counting.stamp(gl),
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
        if let Some(segment) = channel.open.take().map(Arc::new) {
            gl.EndQuery(TARGETS[index]);
            for query in &channel.running {
                let Some((_, counting)) = self.all.get_mut(query) else { continue };
                if counting.segments.len() > MOST_SEGMENTS {
                    counting.add_up(gl, counting.segments.iter().take_while(|name| is_available(gl, ***name)).count());
                }
                counting.segments.push(segment.clone());
            }
            Arc::into_inner(segment).into_iter().for_each(|name| gl.delete(Kind::Query, name));
        }
        change(&mut channel.running);
        if !self.paused && !channel.running.is_empty() {
            gl.BeginQuery(TARGETS[index], *channel.open.insert(gl.create(Kind::Query)));
        }
    }
}

impl GlesQueue {
    pub(super) fn read_query(&mut self, query: Query, wait: bool) -> Result<Option<u64>> {
        let (_, counting) = self.queries.get(query)?;
        // Asking flushes what the answer waits for (ES 3.2 §4.2.1).
        if !counting.segments.iter().all(|segment| is_available(&self.gl, **segment)) {
            if !wait {
                return Ok(None);
            }
            self.counters.waits += 1;
        }
        counting.add_up(&self.gl, counting.segments.len());
        Ok(Some(if counting.channel == Some(SAMPLES) { counting.total.min(1) } else { counting.total }))
    }

    pub(super) fn drop_queries(&mut self) {
        let all: Vec<_> = self.queries.all.keys().copied().collect();
        all.into_iter().for_each(|query| self.queries.destroy(&self.gl, query));
    }
}
