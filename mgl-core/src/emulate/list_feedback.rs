//! Transform feedback from any draw, on a device that captures only lists without indices (OpenGL ES 3.0).
//!
//! With no geometry stage, a vertex's record depends only on its index and instance. So each vertex that the draw
//! uses is captured once, as a point, and the records are copied out in the order of the primitives. For the same
//! reason primitives can be counted here, without the device.

use std::sync::Arc;

use mgl_hal::*;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

/// The most bytes of records that one draw may span.
const SCRATCH_LIMIT: u64 = 256 << 20;

/// What a wrapped device gains.
pub(crate) const FEATURES: Features = Features::FEEDBACK.union(Features::PRIMITIVES_GENERATED_QUERY);

/// Wraps a device that has [`Features::LIST_FEEDBACK`], and neither geometry shaders nor indirect draws.
pub(crate) fn wrap(device: Box<dyn Device>) -> Box<dyn Device> {
    let device = Arc::<dyn Device>::from(device);
    ListDevice { device: device.clone(), record_bytes: Arc::default() }.wrap(device)
}

#[derive(Clone)]
struct ListDevice {
    device: Arc<dyn Device>,
    record_bytes: Arc<Mutex<FxHashMap<Program, u32>>>,
}

impl DeviceLayer for ListDevice {
    fn create_queue(&self, inner: &dyn Device) -> Result<Box<dyn Queue>> {
        let queue =
            ListQueue { shared: self.clone(), room: BufferRange::default(), counts: Default::default(), paused: false };
        Ok(queue.wrap(inner.create_queue()?))
    }

    fn create_program(&self, inner: &dyn Device, desc: &ProgramDesc<'_>) -> Result<Program> {
        inner.create_program(desc).inspect(|&program| _ = self.record_bytes.lock().insert(program, desc.record_bytes))
    }

    fn destroy_program(&self, inner: &dyn Device, program: Program) {
        self.record_bytes.lock().remove(&program);
        inner.destroy_program(program);
    }
}

struct Count {
    kind: QueryKind,
    running: bool,
    primitives: u64,
}

struct ListQueue {
    shared: ListDevice,
    /// What is left of the feedback buffer.
    room: BufferRange,
    counts: FxHashMap<Query, Count>,
    paused: bool,
}

fn corners(topology: Topology) -> u64 {
    match topology {
        Topology::Points => 1,
        Topology::Lines | Topology::LineLoop | Topology::LineStrip => 2,
        _ => 3,
    }
}

/// Appends the vertices of the primitives that lie between two restarts.
fn assemble(topology: Topology, v: &[u32], out: &mut Vec<u32>) {
    match (topology, v) {
        (Topology::LineLoop, [first, .., last]) => out.extend(v.windows(2).flatten().chain([last, first])),
        (Topology::LineStrip, _) => out.extend(v.windows(2).flatten()),
        (Topology::TriangleStrip, _) => {
            out.extend(v.windows(3).enumerate().flat_map(|(n, v)| [v[n % 2], v[1 - n % 2], v[2]]))
        }
        (Topology::TriangleFan, _) => out.extend(v.windows(2).skip(1).flat_map(|edge| [v[0], edge[0], edge[1]])),
        _ => out.extend(v.chunks_exact(corners(topology) as usize).flatten()),
    }
}

/// The vertices of one instance's primitives.
fn vertices(queue: &mut dyn Queue, state: &State, assembly: Assembly, range: DrawRange) -> Result<Vec<u32>> {
    let (size, mut out) = (assembly.index_type.bytes() as usize, Vec::new());
    if u64::from(range.count) * 4 > SCRATCH_LIMIT {
        return Err(too_large());
    }
    let Some(buffer) = state.index_buffer.filter(|_| size > 0) else {
        assemble(
            assembly.topology,
            &(range.first..range.first.saturating_add(range.count)).collect::<Vec<_>>(),
            &mut out,
        );
        return Ok(out);
    };
    let mut bytes = vec![0; range.count as usize * size];
    queue.read_buffer(buffer, u64::from(range.first) * size as u64, &mut bytes)?;
    let index = |bytes: &[u8]| bytes.iter().rev().fold(0, |index, &byte| index << 8 | u32::from(byte));
    let (indices, restart): (Vec<_>, _) = (bytes.chunks(size).map(index).collect(), u32::MAX >> (32 - 8 * size));
    indices
        .split(|&index| assembly.restart && index == restart)
        .for_each(|run| assemble(assembly.topology, run, &mut out));
    out.iter_mut().for_each(|index| *index = index.wrapping_add_signed(range.base_vertex));
    Ok(out)
}

fn too_large() -> Error {
    Error::new(ErrorKind::OutOfMemory, "a draw is too large for the emulation of transform feedback")
}

impl ListQueue {
    fn count(&mut self, kind: QueryKind, primitives: u64) {
        let counts = self.counts.values_mut().filter(|count| count.running && count.kind == kind && !self.paused);
        counts.for_each(|count| count.primitives += primitives);
    }

    /// Writes the records of as many primitives as fit. `update` discards what it draws.
    fn capture(&mut self, inner: &mut dyn Queue, update: &Update<'_>, draw: &Draw<'_>, vertices: &[u32]) -> Result<()> {
        let record = update.state.program.and_then(|program| self.shared.record_bytes.lock().get(&program).copied());
        let (record, corners) = (u64::from(record.unwrap_or(0)), corners(draw.assembly.topology));
        let fitting = self.room.size.checked_div(record * corners).unwrap_or(0) * corners;
        let total = fitting.min(vertices.len() as u64 * u64::from(draw.instances));
        let used = &vertices[..vertices.len().min(total as usize)];
        let (Some(&first), Some(&last)) = (used.iter().min(), used.iter().max()) else { return Ok(()) };
        let (span, instances) = (u64::from(last - first) + 1, total.div_ceil(used.len() as u64));
        let size = span.checked_mul(instances * record).filter(|&size| size <= SCRATCH_LIMIT).ok_or_else(too_large)?;
        let places =
            (0..instances).flat_map(|instance| used.iter().map(move |&it| instance * span + u64::from(it - first)));
        let places: Vec<u64> = places.take(total as usize).collect();
        let mut write_points = |buffer| {
            let ranges = [DrawRange { first, count: span as u32, base_vertex: 0 }];
            let assembly = Assembly { captured: true, ..Assembly::default() };
            let points = Draw { assembly, instances: instances as u32, ranges: ranges[..].into(), ..*draw };
            inner.set_feedback(&Feedback {
                buffers: [buffer, BufferRange::default(), BufferRange::default(), BufferRange::default()],
            })?;
            inner.draw(update, &points).and(inner.set_feedback(&Feedback::default()))
        };
        if places.iter().copied().eq(0..span * instances) {
            write_points(self.room)?;
        } else {
            let buffer = self.shared.device.create_buffer(&BufferDesc { size, uses: BufferUses::empty() })?;
            let (scratch, mut offset) = (BufferRange { buffer: Some(buffer), offset: 0, size }, self.room.offset);
            let copied = write_points(scratch).and_then(|()| {
                places.chunk_by(|place, next| place + 1 == *next).try_for_each(|run| {
                    let source = BufferRange { offset: run[0] * record, size: run.len() as u64 * record, ..scratch };
                    offset += source.size;
                    inner.copy_buffer(&source, &BufferOffset { buffer: self.room.buffer, offset: offset - source.size })
                })
            });
            self.shared.device.destroy_buffer(buffer);
            copied?;
        }
        (self.room.offset, self.room.size) = (self.room.offset + total * record, self.room.size - total * record);
        self.count(QueryKind::PrimitivesWritten, total / corners);
        Ok(())
    }
}

impl QueueLayer for ListQueue {
    fn draw(&mut self, inner: &mut dyn Queue, update: &Update<'_>, draw: &Draw<'_>) -> Result<()> {
        let is_counted =
            || self.counts.values().any(|count| count.running && count.kind == QueryKind::PrimitivesGenerated);
        if !draw.assembly.captured && !is_counted() {
            return inner.draw(update, draw);
        }
        let (mut unseen, changed) = (update.state.clone(), update.changed | Changed::RASTER);
        unseen.raster.discard = true;
        for &range in draw.ranges.iter() {
            let vertices = vertices(inner, update.state, draw.assembly, range)?;
            let primitives = vertices.len() as u64 / corners(draw.assembly.topology);
            self.count(QueryKind::PrimitivesGenerated, primitives * u64::from(draw.instances));
            if draw.assembly.captured {
                self.capture(inner, &Update { state: &unseen, changed, ..*update }, draw, &vertices)?;
            }
        }
        // Even one that is discarded tells the device what has changed.
        let ranges = if update.state.raster.discard { Slice::default() } else { draw.ranges };
        inner.draw(
            &Update { changed, ..*update },
            &Draw { assembly: Assembly { captured: false, ..draw.assembly }, ranges, ..*draw },
        )
    }

    fn set_feedback(&mut self, _: &mut dyn Queue, feedback: &Feedback) -> Result<()> {
        self.room = feedback.buffers[0];
        Ok(())
    }

    fn create_query(&mut self, inner: &mut dyn Queue, kind: QueryKind, stream: u32) -> Result<Query> {
        if !matches!(kind, QueryKind::PrimitivesGenerated | QueryKind::PrimitivesWritten) {
            return inner.create_query(kind, stream);
        }
        // The device's query only lends its handle.
        let query = inner.create_query(QueryKind::AnySamples, 0)?;
        self.counts.insert(query, Count { kind, running: false, primitives: 0 });
        Ok(query)
    }

    fn destroy_query(&mut self, inner: &mut dyn Queue, query: Query) {
        self.counts.remove(&query);
        inner.destroy_query(query);
    }

    fn begin_query(&mut self, inner: &mut dyn Queue, query: Query) -> Result<()> {
        let Some(count) = self.counts.get_mut(&query) else { return inner.begin_query(query) };
        (count.running, count.primitives) = (true, 0);
        Ok(())
    }

    fn end_query(&mut self, inner: &mut dyn Queue, query: Query) -> Result<()> {
        let Some(count) = self.counts.get_mut(&query) else { return inner.end_query(query) };
        count.running = false;
        Ok(())
    }

    fn pause_queries(&mut self, inner: &mut dyn Queue, paused: bool) -> Result<()> {
        self.paused = paused;
        inner.pause_queries(paused)
    }

    fn query_result(&mut self, inner: &mut dyn Queue, query: Query, wait: bool) -> Result<Option<u64>> {
        self.counts.get(&query).map_or_else(|| inner.query_result(query, wait), |count| Ok(Some(count.primitives)))
    }

    fn copy_query(
        &mut self,
        inner: &mut dyn Queue,
        query: Query,
        destination: &BufferOffset,
        wide: bool,
    ) -> Result<bool> {
        if self.counts.contains_key(&query) { Ok(false) } else { inner.copy_query(query, destination, wide) }
    }
}
