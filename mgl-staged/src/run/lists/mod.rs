//! Draws on a device without compute shaders, whose transform feedback takes only lists without indices.
//!
//! The host assembles the primitives. A vertex's record depends only on its index and instance, so each vertex from the
//! draw's least to its greatest is captured once, as a point. The records are then either copied out in the order of
//! the primitives, or read by a replayed geometry stage.

mod assembly;
mod records;
mod replay;

use std::ops::Range;

use mgl_hal::{
    Assembly, BufferOffset, BufferRange, Changed, Draw, DrawRange, Error, ErrorKind, Feedback, Program, QueryKind,
    Queue, Result, State, Topology, Update,
};

pub use self::records::Records;
use super::memory::Memory;
use super::queries::Queries;
use super::targets::one_layer;
use super::topology::{self, Batch};
use super::{Shared, StagedProgram};
use crate::plan::Plan;

/// The most bytes of records or of primitives that one draw may have.
const SCRATCH_LIMIT: u64 = 256 << 20;

/// The bytes of so many items.
fn within_limit(count: u64, bytes_each: u64) -> Result<u64> {
    count.checked_mul(bytes_each).filter(|&bytes| bytes <= SCRATCH_LIMIT).ok_or_else(too_large)
}

fn too_large() -> Error {
    Error::new(
        ErrorKind::OutOfMemory,
        "a draw is too large for the emulation of transform feedback or geometry shaders",
    )
}

pub struct ListRun<'a> {
    pub(super) shared: &'a Shared,
    pub memory: &'a mut Memory,
    pub records: &'a mut Records,
    pub queue: &'a mut dyn Queue,
    pub update: &'a Update<'a>,
    pub assembly: Assembly,
    pub(super) program: Option<&'a StagedProgram>,
    /// What is left of the buffer, if the draw is captured.
    pub room: Option<&'a mut BufferRange>,
    pub queries: &'a mut Queries,
}

/// The primitives of a draw.
struct Primitives {
    /// The vertices of one instance's, each counted from the start of `span`.
    vertices: Vec<u32>,
    corners: usize,
    span: Range<u32>,
    batch: Batch,
}

impl Primitives {
    /// The number of the first record of each instance.
    fn instances(&self) -> impl Iterator<Item = u64> + use<> {
        (0..u64::from(self.batch.instances) * self.span.len() as u64).step_by(self.span.len())
    }

    fn record_count(&self) -> u64 {
        u64::from(self.batch.instances) * self.span.len() as u64
    }
}

impl ListRun<'_> {
    pub fn draw(&mut self, batch: Batch) -> Result<()> {
        let (state, topology) = (self.update.state, self.assembly.topology);
        let corners = topology::corners(topology, state);
        if self.program.is_none() && self.room.is_none() && !self.assembly.restart {
            let each = topology::primitives(topology, corners, batch.range.count);
            self.queries.add(QueryKind::PrimitivesGenerated, 0, u64::from(each) * u64::from(batch.instances), 0);
            return Ok(());
        }
        super::check_size(batch.range.count.into(), batch.instances)?;
        let mut vertices = assembly::vertices(self.queue, state, self.assembly, batch.range)?;
        let (Some(&first), Some(&last)) = (vertices.iter().min(), vertices.iter().max()) else { return Ok(()) };
        vertices.iter_mut().for_each(|vertex| *vertex -= first);
        let span = first..last.checked_add(1).ok_or_else(too_large)?;
        let primitives = Primitives { vertices, corners: corners as usize, span, batch };
        match self.program {
            _ if batch.instances == 0 => Ok(()),
            Some(StagedProgram { plan: Plan::Replay(plan), parts }) => self.replay(plan, parts, &primitives),
            _ => self.capture_vertices(primitives),
        }
    }

    /// The draw's state, for a draw of the layer's own.
    fn own_state(&self, program: Option<Program>) -> Box<State> {
        let state = self.update.state;
        Box::new(State { program, targets: one_layer(state.targets, 0), ..state.clone() })
    }

    fn submit(&mut self, state: &State, assembly: Assembly, batch: Batch) -> Result<()> {
        let (ranges, Batch { instances, base_instance, .. }) = ([batch.range], batch);
        let update = Update { state, changed: Changed::all(), ..*self.update };
        self.queue.draw(&update, &Draw { assembly, instances, base_instance, ranges: ranges[..].into() })
    }

    /// Captures vertices as points, and rasterises nothing.
    fn capture(&mut self, mut state: Box<State>, batch: Batch, destination: BufferRange) -> Result<()> {
        state.raster.discard = true;
        let mut feedback = Feedback::default();
        feedback.buffers[0] = destination;
        self.queue.set_feedback(&feedback)?;
        let drawn =
            self.submit(&state, Assembly { topology: Topology::Points, captured: true, ..Assembly::default() }, batch);
        drawn.and(self.queue.set_feedback(&Feedback::default()))
    }

    /// Captures the record of each vertex that the primitives span.
    fn capture_span(&mut self, program: Option<Program>, primitives: &Primitives, into: BufferRange) -> Result<()> {
        let range = DrawRange { first: primitives.span.start, count: primitives.span.len() as u32, base_vertex: 0 };
        self.capture(self.own_state(program), Batch { range, ..primitives.batch }, into)
    }

    /// Counts generated primitives, and takes room for as many as fit. Gives that room, and the bytes of a record.
    fn claim(&mut self, generated: u64, corners: usize) -> Option<(BufferRange, u64)> {
        self.queries.add(QueryKind::PrimitivesGenerated, 0, generated, 0);
        let record = u64::from(self.shared.record_bytes.read().get(&self.update.state.program?).copied()?);
        let room = self.room.as_deref_mut()?;
        let written = generated.min(room.size.checked_div(record * corners as u64)?);
        let claimed = BufferRange { size: written * record * corners as u64, ..*room };
        (room.offset, room.size) = (room.offset + claimed.size, room.size - claimed.size);
        self.queries.add(QueryKind::PrimitivesWritten, 0, written, 0);
        (written > 0).then_some((claimed, record))
    }

    /// Counts and captures the primitives of a program that the device then draws by itself.
    fn capture_vertices(&mut self, mut primitives: Primitives) -> Result<()> {
        let (each, program) = (primitives.vertices.len() as u64, self.update.state.program);
        let generated = each / primitives.corners as u64 * u64::from(primitives.batch.instances);
        let Some((destination, record)) = self.claim(generated, primitives.corners) else { return Ok(()) };
        let total = destination.size / record;
        primitives.batch.instances = total.div_ceil(each) as u32;
        let places = || {
            let instances = primitives.instances();
            instances.flat_map(|first| primitives.vertices.iter().map(move |&vertex| first + u64::from(vertex)))
        };
        if total == primitives.record_count() && places().eq(0..total) {
            return self.capture_span(program, &primitives, destination);
        }
        let scratch = self.memory.at_least(within_limit(primitives.record_count(), record)?)?;
        self.capture_span(program, &primitives, scratch)?;
        let (places, mut offset): (Vec<_>, _) = (places().take(total as usize).collect(), destination.offset);
        places.chunk_by(|place, next| place + 1 == *next).try_for_each(|run| {
            let source = BufferRange { offset: run[0] * record, size: run.len() as u64 * record, ..scratch };
            offset += source.size;
            self.queue.copy_buffer(&source, &BufferOffset { buffer: destination.buffer, offset: offset - source.size })
        })
    }
}
