//! Transform feedback on the device.
//!
//! The seam has no paused capture and no feedback objects. So GL's capture is a series of segments, each from a draw
//! to the next pause, change of variant or other use of a buffer. A query counts what each segment wrote, and is read
//! only when another must start where it ended. A device that can only pack one gap-free record writes into a
//! scratch buffer, from which the words are scattered to their places when the segment ends. A kernel does that without
//! knowing how many were written, because the scratch buffer starts with what those places held.

use std::sync::Arc;

use mgl_hal::{self as hal, Features, QueryKind};
use mgl_state::program::FeedbackBuffer;
use mgl_state::require;
use mgl_transpile::FeedbackRecord;

use super::kernels::{Job, Kernel, arguments};
use crate::objects::buffer::{BufferObject, BufferStorage};
use crate::program::Variant;
use crate::{BasicPrimitive, Context, Result};

/// The most bytes in the scratch buffer of one segment.
const SCRATCH_LIMIT: u64 = 256 << 20;

/// The segment that is running.
pub(crate) struct Capture {
    variant: Arc<Variant>,
    /// Whether the device has buffers to write to. It has none once they are full.
    writes: bool,
    /// For each stream, its count of primitives written and, if a query asks about overflow, generated.
    counts: Vec<(u32, Option<hal::Query>, Option<hal::Query>)>,
    scratch: Option<BufferStorage>,
}

/// How much one of GL's captures has written.
#[derive(Default)]
pub(crate) struct Tally {
    vertices_in_primitive: u64,
    /// For each stream, its vertices, but for those in `uncounted`.
    pub vertices: [u64; 4],
    /// Ended queries of the primitives written on a stream, which have not been read.
    uncounted: Vec<(u32, hal::Query)>,
}

/// Waits for a count, and destroys its query.
fn take_count(queue: &mut dyn hal::Queue, query: hal::Query) -> hal::Result<u64> {
    let count = queue.query_result(query, true);
    queue.destroy_query(query);
    count.map(Option::unwrap_or_default)
}

impl Tally {
    pub fn new(primitive: BasicPrimitive) -> Self {
        Self { vertices_in_primitive: primitive.vertices().into(), ..Self::default() }
    }

    /// Brings `vertices` up to date, waiting for the device if need be.
    pub fn settle(&mut self, queue: &mut dyn hal::Queue) -> hal::Result<()> {
        while let Some((stream, query)) = self.uncounted.pop() {
            self.vertices[stream as usize] += take_count(queue, query)? * self.vertices_in_primitive;
        }
        Ok(())
    }

    pub fn discard(self, queue: &mut dyn hal::Queue) {
        self.uncounted.into_iter().for_each(|(_, query)| queue.destroy_query(query));
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    /// Into the scratch buffer.
    Gather,
    Scatter,
}

/// The part of a buffer that is still to be written.
struct Room {
    layout: FeedbackBuffer,
    buffer: Arc<BufferObject>,
    range: hal::BufferRange,
}

impl Context {
    #[inline]
    pub(crate) fn draws_are_captured(&self) -> bool {
        self.feedback.is_capturing() && !self.programs.draws_pixels && !self.draw.pass.repeats
    }

    /// What is left of the buffers that this pass writes.
    fn rooms(&self) -> Vec<Room> {
        let object = self.feedback.bound_object();
        let every_stream = self.device.capabilities.has(Features::FEEDBACK_STREAMS);
        let layouts = object.active.iter().flat_map(|active| &active.buffers).filter(|layout| layout.stride > 0);
        let room = |&layout: &FeedbackBuffer| {
            let binding = object.bindings.get(layout.binding as usize)?;
            let (bound, written) =
                (binding.range(), object.tally.vertices[layout.stream as usize % 4] * u64::from(layout.stride));
            let range = hal::BufferRange {
                offset: bound.offset + written,
                size: bound.size.saturating_sub(written) & !3,
                ..bound
            };
            Some(Room { layout, buffer: binding.buffer.clone()?, range })
        };
        layouts
            .filter(|layout| every_stream || layout.stream == u32::from(self.draw.pass.stream))
            .filter_map(room)
            .collect()
    }

    fn start_count(&mut self, kind: QueryKind, stream: u32) -> Result<hal::Query> {
        let stream = if self.device.capabilities.has(Features::FEEDBACK_STREAMS) { stream } else { 0 };
        let query = self.device.check(self.queue.create_query(kind, stream))?;
        self.device.check(self.queue.begin_query(query)).map(|()| query)
    }

    fn take_count(&mut self, query: hal::Query) -> Result<u64> {
        self.device.check(take_count(&mut *self.queue, query))
    }

    /// Makes sure that a segment is running if GL is capturing, and tells whether the device is to write the draw.
    #[inline]
    pub(super) fn begin_capture(&mut self) -> Result<bool> {
        if self.draws_are_captured() { self.continue_capture() } else { self.end_capture().map(|()| false) }
    }

    fn continue_capture(&mut self) -> Result<bool> {
        let Some(variant) = self.draw.variant.clone() else { return Ok(false) };
        if let Some(capture) = self.feedback.capture.as_ref().filter(|capture| capture.variant.handle == variant.handle)
        {
            return Ok(capture.writes);
        }
        self.end_capture()?;
        self.device.check(self.feedback.bound_object_mut().tally.settle(&mut *self.queue))?;
        let rooms = self.rooms();
        let vertices = rooms.iter().map(|room| room.range.size / u64::from(room.layout.stride)).min().unwrap_or(0);
        let (mut feedback, mut scratch) = (hal::Feedback::default(), None);
        match (&variant.code.feedback, rooms.as_slice()) {
            (None, _) if self.device.capabilities.has(Features::FEEDBACK_LAYOUTS) => {
                for room in &rooms {
                    // A full buffer must still be bound, so that it stops its stream.
                    feedback.buffers[room.layout.binding as usize] = match room.range.size {
                        0 => hal::BufferRange { buffer: Some(self.placeholder_buffer(1, true)?), offset: 0, size: 1 },
                        _ => room.range,
                    };
                }
            }
            (Some(record), _) if record.words.is_empty() || vertices == 0 => {}
            (Some(record), [room]) if is_whole_record(record, room.layout) => feedback.buffers[0] = room.range,
            (Some(record), _) => {
                let record_bytes = 4 * record.words.len() as u64;
                let size = vertices.min(SCRATCH_LIMIT / record_bytes) * record_bytes;
                let storage = scratch.insert(BufferStorage::new(&self.device, size as usize, hal::BufferUses::READS)?);
                feedback.buffers[0] = hal::BufferRange { buffer: Some(storage.handle), offset: 0, size };
                if self.kernels_reach(size as usize) {
                    self.move_records(storage, record, Direction::Gather)?;
                }
            }
            (None, _) => {}
        }
        let writes = feedback != hal::Feedback::default();
        if writes {
            self.device.check(self.queue.set_feedback(&feedback))?;
        }
        let mut counts = Vec::new();
        for stream in (0..4).filter(|&stream| rooms.iter().any(|room| room.layout.stream == stream)) {
            let written = writes.then(|| self.start_count(QueryKind::PrimitivesWritten, stream)).transpose()?;
            let generated = self
                .queries
                .watches_overflow()
                .then(|| self.start_count(QueryKind::PrimitivesGenerated, stream))
                .transpose()?;
            counts.push((stream, written, generated));
        }
        self.feedback.capture = Some(Capture { variant, writes, counts, scratch });
        Ok(writes)
    }

    /// Ends the segment that is running, if one is.
    #[inline]
    pub(crate) fn end_capture(&mut self) -> Result<()> {
        if self.feedback.capture.is_some() { self.finish_capture() } else { Ok(()) }
    }

    fn finish_capture(&mut self) -> Result<()> {
        let Some(capture) = self.feedback.capture.take() else { return Ok(()) };
        for query in capture.counts.iter().flat_map(|count| [count.1, count.2]).flatten() {
            self.device.check(self.queue.end_query(query))?;
        }
        if capture.writes {
            self.device.check(self.queue.set_feedback(&hal::Feedback::default()))?;
        }
        let mut packed = capture.scratch.as_ref().zip(capture.variant.code.feedback.as_ref());
        if let Some((scratch, record)) = packed.take_if(|(scratch, _)| self.kernels_reach(scratch.size)) {
            self.move_records(scratch, record, Direction::Scatter)?;
        }
        for (stream, written, generated) in capture.counts {
            if let (Some(written), None, None) = (written, generated, packed) {
                self.feedback.bound_object_mut().tally.uncounted.push((stream, written));
                continue;
            }
            let primitives = written.map(|query| self.take_count(query)).transpose()?.unwrap_or(0);
            if generated
                .map(|query| self.take_count(query))
                .transpose()?
                .is_some_and(|generated| generated > primitives)
            {
                self.queries.note_overflow(stream);
            }
            let vertices = primitives * self.feedback.bound_object().tally.vertices_in_primitive;
            if let Some((scratch, record)) = packed {
                self.scatter_on_host(scratch, record, vertices as usize)?;
            }
            self.feedback.bound_object_mut().tally.vertices[stream as usize] += vertices;
        }
        Ok(())
    }

    /// Has a kernel copy every record of the scratch buffer to or from its places.
    fn move_records(&mut self, scratch: &BufferStorage, record: &FeedbackRecord, direction: Direction) -> Result<()> {
        let record_words = record.words.len() as u32;
        let vertices = (scratch.size / 4) as u32 / record_words;
        let (rooms, mut done) = (self.rooms(), 0);
        for words in record.words.chunk_by(|a, b| (a.binding, a.offset + 4) == (b.binding, b.offset)) {
            let (start, len) = (4 * done, words.len() as u64);
            done += len;
            let Some(room) = rooms.iter().find(|room| room.layout.binding == words[0].binding) else { continue };
            let table = |buffer, offset, stride: u32| {
                (
                    hal::BufferRange { buffer, offset, size: 4 * (u64::from(vertices - 1) * u64::from(stride) + len) },
                    stride,
                )
            };
            let packed = table(Some(scratch.handle), start, record_words);
            let placed =
                table(room.range.buffer, room.range.offset + u64::from(words[0].offset), room.layout.stride / 4);
            require!(
                self.kernels_reach(placed.0.size as usize),
                OutOfMemory,
                "a feedback buffer is too large to scatter to"
            );
            let (from, to) = if direction == Direction::Gather { (placed, packed) } else { (packed, placed) };
            let arguments = arguments(&[from.1, to.1, len as u32]);
            self.run_kernel(&Job {
                kernel: Kernel::Rows,
                invocations: vertices,
                arguments,
                sources: [from.0; 2],
                destination: to.0,
            })?;
        }
        Ok(())
    }

    fn scatter_on_host(&mut self, scratch: &BufferStorage, record: &FeedbackRecord, vertices: usize) -> Result<()> {
        let mut packed = vec![0; (vertices * 4 * record.words.len()).min(scratch.size)];
        if packed.is_empty() {
            return Ok(());
        }
        self.device.check(self.queue.read_buffer(scratch.handle, 0, &mut packed))?;
        for Room { layout, buffer, range } in self.rooms() {
            // The gaps keep what they held.
            let mut bytes = vec![0; (vertices * layout.stride as usize).min(range.size as usize)];
            self.read_buffer_bytes(&buffer, range.offset as usize, &mut bytes)?;
            for (vertex, words) in
                bytes.chunks_mut(layout.stride as usize).zip(packed.chunks_exact(4 * record.words.len()))
            {
                for (word, place) in
                    words.chunks_exact(4).zip(&record.words).filter(|(_, place)| place.binding == layout.binding)
                {
                    if let Some(place) = vertex.get_mut(place.offset as usize..place.offset as usize + 4) {
                        place.copy_from_slice(word);
                    }
                }
            }
            self.write_buffer(&buffer, range.offset as usize, &bytes)?;
        }
        Ok(())
    }
}

/// Whether the device's record is exactly a buffer's.
fn is_whole_record(record: &FeedbackRecord, layout: FeedbackBuffer) -> bool {
    let in_place =
        |(word, offset): (&mgl_transpile::FeedbackWord, u32)| (word.binding, word.offset) == (layout.binding, offset);
    4 * record.words.len() == layout.stride as usize && record.words.iter().zip((0..).step_by(4)).all(in_place)
}
