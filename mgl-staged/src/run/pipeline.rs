//! One draw through the stages: vertices, primitive assembly, tessellation and geometry.
//!
//! Each stage takes a list of primitives and makes another. Instances, tessellated primitives and geometry invocations
//! go through in batches, so memory stays bounded however much they amplify.

use mgl_hal::{Assembly, BufferOffset, Feedback, IndexType, Program, QueryKind, Result, State, Topology};

use super::arena::Arena;
use super::jobs::Job;
use super::queries::Queries;
use super::topology::{self, Batch, primitives};
use crate::plan::{Emission, Header, Staging, Work};

/// The statistics that count a draw's vertices.
const VERTICES: &[QueryKind] = &[QueryKind::VerticesSubmitted, QueryKind::VertexInvocations];

/// About how many vertices one batch has.
pub const BATCH_VERTICES: u32 = 1 << 16;

/// Primitives in the arena.
#[derive(Clone, Copy)]
pub struct List {
    pub address: u32,
    pub corners: u32,
    /// The address of how many there are.
    pub total: u32,
    /// How many there are at most, and whether that is exact.
    pub bound: u32,
    pub is_exact: bool,
    pub records: u32,
    pub record_words: u32,
}

impl List {
    /// What tells a kernel to read it.
    pub fn header(&self) -> [(Header, u32); 4] {
        let Self { total, address, corners, records, .. } = *self;
        [(Header::Total, total), (Header::List, address), (Header::Corners, corners), (Header::Input, records)]
    }
}

/// Vertices in the arena, with the start of each one's strip.
#[derive(Clone, Copy)]
struct Vertices {
    count: u32,
    instances: u32,
    strips: u32,
    /// Whether each instance is one whole strip.
    is_unbroken: bool,
    topology: Topology,
    corners: u32,
    records: u32,
    record_words: u32,
}

pub struct Run<'a> {
    pub arena: Arena<'a>,
    pub state: &'a State,
    pub assembly: Assembly,
    /// With its kernels. A program that is not staged is only counted.
    pub program: Option<(&'a Staging, &'a [Program])>,
    /// What is left of the buffers, if the draw is captured.
    pub feedback: Option<&'a mut Feedback>,
    pub queries: &'a mut Queries,
}

/// Splits `0..total` into runs of at most `size`, as (first, count).
fn batches(total: u32, size: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..total).step_by(size.max(1) as usize).map(move |first| (first, size.max(1).min(total - first)))
}

impl Run<'_> {
    pub fn draw(&mut self, batch: Batch) -> Result<()> {
        let (topology, corners) = (self.assembly.topology, topology::corners(self.assembly.topology, self.state));
        let (each, instances) = (primitives(topology, corners, batch.range.count), u64::from(batch.instances));
        if each == 0 || self.program.is_none() && !self.assembly.restart {
            self.tally(VERTICES, u64::from(batch.range.count) * instances);
            self.tally(&[QueryKind::PrimitivesSubmitted, QueryKind::PrimitivesGenerated], u64::from(each) * instances);
            let clipped = if self.state.raster.discard { 0 } else { u64::from(each) * instances };
            self.tally(&[QueryKind::ClippingInput, QueryKind::ClippingOutput], clipped);
            return Ok(());
        }
        for (first, instances) in batches(batch.instances, BATCH_VERTICES / batch.range.count) {
            self.scoped(|run| {
                let vertices = run.shade_vertices(Batch { instances, ..batch }, first, corners)?;
                if VERTICES.iter().any(|&kind| run.queries.counts(kind, 0)) {
                    // As points, they leave out the restart index.
                    let mut points =
                        run.assemble(Vertices { topology: Topology::Points, corners: 1, ..vertices }, 0)?;
                    run.tally_list(VERTICES, &mut points, 1)?;
                }
                let mut list = run.assemble(vertices, 0)?;
                run.tally_list(&[QueryKind::PrimitivesSubmitted], &mut list, 1)?;
                run.after(0, list)
            })?;
        }
        Ok(())
    }

    /// Adds to the counts of stream 0. A device counts a draw that is not staged by itself, if it can.
    pub fn tally(&mut self, kinds: &[QueryKind], count: u64) {
        kinds.iter().for_each(|&kind| self.queries.add(kind, 0, count, if self.program.is_none() { count } else { 0 }));
    }

    /// Adds so many for each primitive of a list, waiting only if a query asks.
    pub fn tally_list(&mut self, kinds: &[QueryKind], list: &mut List, each: u32) -> Result<()> {
        if kinds.iter().any(|&kind| self.queries.counts(kind, 0)) {
            let count = self.count(list)?;
            self.tally(kinds, u64::from(count) * u64::from(each));
        }
        Ok(())
    }

    /// Frees what some work allocates.
    pub fn scoped(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let top = self.arena.top;
        work(self)?;
        self.arena.top = top;
        Ok(())
    }

    /// Runs a kernel that writes `records` records, and gives their address and size.
    pub fn kernel(&mut self, index: usize, count: u32, records: u32, header: &[(Header, u32)]) -> Result<(u32, u32)> {
        let Some((plan, kernels)) = self.program else { return Ok((0, 0)) };
        let kernel = &plan.kernels[index];
        let output = self.arena.allocate(records, kernel.record_words)?;
        let groups = if kernel.work == Work::Control { count } else { count.div_ceil(Staging::GROUP_SIZE) };
        let header = [&[(Header::Count, count), (Header::Output, output)], header].concat();
        self.arena.kernel(kernels[index], plan.arena_slot, groups, &header)?;
        Ok((output, kernel.record_words))
    }

    fn shade_vertices(&mut self, batch: Batch, first_instance: u32, corners: u32) -> Result<Vertices> {
        let (Assembly { topology, index_type, restart, .. }, layout) = (self.assembly, &self.state.vertex_layout);
        let Batch { range, instances, base_instance, draw_id } = batch;
        let locations = if self.program.is_some() { layout.locations } else { 0 };
        let (count, seed_words) = (range.count * instances, 2 + 4 * locations.count_ones());
        let (seeds, mut strips) = (self.arena.allocate(count, seed_words)?, self.arena.allocate(count, 1)?);
        let indices = BufferOffset {
            buffer: self.state.index_buffer,
            offset: u64::from(range.first) * u64::from(index_type.bytes()),
        };
        let (indices, first, base_vertex) = match (index_type, self.arena.storage(indices)) {
            (IndexType::None, _) => (None, range.first, 0),
            (_, (indices, start)) => (Some(indices), start, range.base_vertex as u32),
        };
        let arguments = [
            seeds,
            seed_words,
            strips,
            range.count,
            first,
            base_vertex,
            first_instance,
            index_type.bytes(),
            restart.into(),
        ];
        self.arena.job(Job::Seed, count, indices, &arguments)?;
        if restart {
            strips = self.arena.scan(strips, count, true)?;
        }
        for (location, destination) in (0..32).filter(|location| locations >> location & 1 != 0).zip((2..).step_by(4)) {
            let attribute = layout.attributes[location];
            let (buffer, format) = (usize::from(attribute.buffer), attribute.format);
            let (source, start) = self.arena.storage(self.state.vertex_buffers[buffer]);
            let (start, stride, divisor) =
                (start + u32::from(attribute.offset), layout.strides[buffer].into(), layout.divisors[buffer]);
            let place = [seeds, seed_words, destination, start, stride, divisor, base_instance];
            let format = [format.ty as u32, format.components.into(), format.conversion as u32, format.bgra.into()];
            self.arena.job(Job::Fetch, count, Some(source), &[&place[..], &format].concat())?;
        }
        let header = [
            (Header::Seeds, seeds),
            (Header::Strips, strips),
            (Header::BaseVertex, base_vertex),
            (Header::BaseInstance, base_instance),
            (Header::DrawId, draw_id),
        ];
        let (records, record_words) = self.kernel(0, count, count, &header)?;
        Ok(Vertices { count, instances, strips, is_unbroken: !restart, topology, corners, records, record_words })
    }

    fn assemble(&mut self, vertices: Vertices, stream: u32) -> Result<List> {
        let Vertices { count, instances, strips, is_unbroken, topology, corners, records, record_words } = vertices;
        let bound = primitives(topology, corners, count / instances) * instances;
        let (counts, address) = (self.arena.allocate(count, 1)?, self.arena.allocate(bound, corners + 1)?);
        let arguments = |counts, list| [strips, topology as u32, corners, stream, counts, list, instances];
        self.arena.job(Job::Assemble, count, None, &arguments(counts, 0))?;
        let sums = self.arena.scan(counts, count, false)?;
        self.arena.job(Job::Assemble, count, None, &arguments(sums, address))?;
        Ok(List { address, corners, total: sums + count - 1, bound, is_exact: is_unbroken, records, record_words })
    }

    /// How many primitives a list has, waiting for the device if only it knows.
    pub fn count(&mut self, list: &mut List) -> Result<u32> {
        if !std::mem::replace(&mut list.is_exact, true) {
            let mut total = [0];
            self.arena.read(list.total, &mut total)?;
            list.bound = total[0].min(list.bound);
        }
        Ok(list.bound)
    }

    /// Takes what the kernel with an index made through the rest.
    pub fn after(&mut self, index: usize, mut list: List) -> Result<()> {
        let kernels = self.program.map_or(&[][..], |(plan, _)| &plan.kernels);
        let work = |ahead: usize| kernels.get(index + ahead).map(|kernel| kernel.work);
        match (work(1), work(2)) {
            _ if list.bound == 0 => Ok(()),
            (Some(Work::Control), Some(Work::Evaluation(tessellator))) => self.tessellate(index + 1, tessellator, list),
            (Some(Work::Geometry(emission)), _) => {
                self.tally_list(&[QueryKind::GeometryInvocations], &mut list, emission.invocations)?;
                batches(list.bound, BATCH_VERTICES / (emission.invocations * emission.max_vertices))
                    .try_for_each(|batch| self.scoped(|run| run.geometry(index + 1, list, batch, emission)))
            }
            _ => self.finish(list, 0),
        }
    }

    fn geometry(&mut self, index: usize, list: List, (first, primitives): (u32, u32), layout: Emission) -> Result<()> {
        let Emission { invocations, max_vertices, corners } = layout;
        let count = primitives * invocations * max_vertices;
        let strips = self.arena.allocate(count, 1)?;
        let header = [&list.header()[..], &[(Header::First, first), (Header::Strips, strips)]].concat();
        let (records, record_words) = self.kernel(index, primitives * invocations, count, &header)?;
        let topology = [Topology::Points, Topology::LineStrip, Topology::TriangleStrip][corners as usize - 1];
        let vertices =
            Vertices { count, instances: 1, strips, is_unbroken: false, topology, corners, records, record_words };
        for stream in 0..4 {
            if self.is_observed(stream) {
                self.scoped(|run| {
                    let mut list = run.assemble(vertices, stream)?;
                    run.tally_list(&[QueryKind::GeometryPrimitives], &mut list, 1)?;
                    run.finish(list, stream)
                })?;
            }
        }
        Ok(())
    }
}
