//! What the stages of one draw share, and primitive assembly and the geometry stage.
//!
//! Each stage takes a list of primitives and makes another. Instances, tessellated primitives and geometry invocations
//! go through in batches, so memory stays bounded however much they amplify.

use mgl_hal::{Assembly, Feedback, Program, QueryKind, Result, State, Topology};

use super::arena::Arena;
use super::jobs::Job;
use super::queries::Queries;
use super::topology;
use crate::plan::{Emission, Header, Staging, Work};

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
pub struct Vertices {
    pub count: u32,
    /// How many primitives they make at most.
    pub bound: u32,
    pub strips: u32,
    /// The address of how many primitives there are up to each vertex, if that is known, and so `bound` is exact.
    pub sums: Option<u32>,
    /// The address and the size of the vertex stage's seeds; zeros after any other stage.
    pub seeds: [u32; 2],
    pub topology: Topology,
    pub corners: u32,
    pub records: u32,
    pub record_words: u32,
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
pub fn batches(total: u32, size: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..total).step_by(size.max(1) as usize).map(move |first| (first, size.max(1).min(total - first)))
}

impl Run<'_> {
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

    pub fn assemble(&mut self, vertices: Vertices, stream: u32) -> Result<List> {
        let Vertices { count, bound, strips, sums, seeds, topology, corners, records, record_words } = vertices;
        let arguments = |counts, list| [strips, topology as u32, corners, stream, counts, list, seeds[0], seeds[1]];
        let is_exact = sums.is_some();
        let sums = match sums {
            Some(sums) => sums,
            None => {
                let counts = self.arena.allocate(count, 1)?;
                self.arena.job(Job::Assemble, count, None, &arguments(counts, 0))?;
                self.arena.scan(counts, count, false)?
            }
        };
        let address = self.arena.allocate(bound, corners + 1)?;
        self.arena.job(Job::Assemble, count, None, &arguments(sums, address))?;
        Ok(List { address, corners, total: sums + count - 1, bound, is_exact, records, record_words })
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
        let bound = primitives * invocations * topology::primitives(topology, corners, max_vertices);
        let vertices =
            Vertices { count, bound, strips, sums: None, seeds: [0; 2], topology, corners, records, record_words };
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
