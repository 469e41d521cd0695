//! A draw's vertices through the vertex stage.
//!
//! The draws of a multi-draw and their instances go through together, as *segments* of one batch, because each batch
//! costs several dispatches and ends the render pass.

use mgl_hal::{Assembly, BufferOffset, IndexType, QueryKind, Result, Topology};

use super::jobs::Job;
use super::pipeline::{BATCH_VERTICES, Run, Vertices, batches};
use super::topology::{self, Batch, primitives};
use crate::plan::{Header, SEED_WORDS, Segment};

/// The statistics that count a draw's vertices.
const VERTICES: &[QueryKind] = &[QueryKind::VerticesSubmitted, QueryKind::VertexInvocations];

#[derive(Default)]
struct Segments {
    list: Vec<Segment>,
    vertices: u32,
    primitives: u32,
}

impl Run<'_> {
    pub fn draw(&mut self, draws: impl Iterator<Item = Batch>) -> Result<()> {
        let (topology, corners) = (self.assembly.topology, topology::corners(self.assembly.topology, self.state));
        let mut segments = Segments::default();
        for Batch { range, instances, base_instance, draw_id } in draws {
            let each = primitives(topology, corners, range.count);
            if each == 0 || self.program.is_none() && !self.assembly.restart {
                self.tally_unseen([range.count, each].map(|count| u64::from(count) * u64::from(instances)));
                continue;
            }
            super::check_size(range.count.into(), instances)?;
            let base_vertex = if self.assembly.index_type == IndexType::None { 0 } else { range.base_vertex as u32 };
            for (first_instance, instances) in batches(instances, BATCH_VERTICES / range.count) {
                if segments.vertices.saturating_add(range.count * instances) > BATCH_VERTICES {
                    self.run_segments(std::mem::take(&mut segments), corners)?;
                }
                segments.list.push(Segment {
                    start: segments.vertices,
                    count: range.count,
                    first: range.first,
                    first_instance,
                    first_primitive: segments.primitives,
                    base_vertex,
                    base_instance,
                    draw_id,
                });
                segments.vertices += range.count * instances;
                segments.primitives += each * instances;
            }
        }
        self.run_segments(segments, corners)
    }

    /// Counts vertices and primitives that need no work of the layer's.
    fn tally_unseen(&mut self, [vertices, primitives]: [u64; 2]) {
        self.tally(VERTICES, vertices);
        self.tally(&[QueryKind::PrimitivesSubmitted, QueryKind::PrimitivesGenerated], primitives);
        if !self.state.raster.discard {
            self.tally(&[QueryKind::ClippingInput, QueryKind::ClippingOutput], primitives);
        }
    }

    fn run_segments(&mut self, segments: Segments, corners: u32) -> Result<()> {
        if segments.list.is_empty() {
            return Ok(());
        }
        self.scoped(|run| {
            let vertices = run.shade_vertices(segments, corners)?;
            if VERTICES.iter().any(|&kind| run.queries.counts(kind, 0)) {
                // As points, they leave out the restart index.
                let points =
                    Vertices { topology: Topology::Points, corners: 1, bound: vertices.count, sums: None, ..vertices };
                let mut points = run.assemble(points, 0)?;
                run.tally_list(VERTICES, &mut points, 1)?;
            }
            let mut list = run.assemble(vertices, 0)?;
            run.tally_list(&[QueryKind::PrimitivesSubmitted], &mut list, 1)?;
            run.after(0, list)
        })
    }

    fn shade_vertices(&mut self, mut segments: Segments, corners: u32) -> Result<Vertices> {
        let Assembly { topology, index_type, restart, .. } = self.assembly;
        let locations = if self.program.is_some() { self.state.vertex_layout.locations } else { 0 };
        let (count, seed_words) = (segments.vertices, SEED_WORDS + 4 * locations.count_ones());
        let mut indices = None;
        if index_type != IndexType::None {
            let least = segments.list.iter().map(|segment| segment.first).min().unwrap_or(0);
            let offset = u64::from(least) * u64::from(index_type.bytes());
            let (range, start) = self.arena.storage(BufferOffset { buffer: self.state.index_buffer, offset });
            let address = |first: u32| (first - least).saturating_mul(index_type.bytes()).saturating_add(start);
            segments.list.iter_mut().for_each(|segment| segment.first = address(segment.first));
            indices = Some(range);
        }
        let table = self.arena.table(bytemuck::cast_slice(&segments.list))?;
        let (seeds, mut strips) = (self.arena.allocate(count, seed_words)?, self.arena.allocate(count, 1)?);
        let sums = self.arena.allocate(count, 1)?;
        let places = [seeds, seed_words, strips, sums, table, segments.list.len() as u32];
        let step = topology::step(topology, corners);
        let shape = [index_type.bytes(), restart.into(), corners, step, (topology == Topology::LineLoop).into()];
        self.arena.job(Job::Seed, count, indices, &[&places[..], &shape].concat())?;
        if restart {
            strips = self.arena.scan(strips, count, true)?;
        }
        self.fetch(locations, [seeds, seed_words], count)?;
        let (records, record_words) =
            self.kernel(0, count, count, &[(Header::Seeds, seeds), (Header::Strips, strips)])?;
        let (bound, sums, seeds) = (segments.primitives, (!restart).then_some(sums), [seeds, seed_words]);
        Ok(Vertices { count, bound, strips, sums, seeds, topology, corners, records, record_words })
    }

    /// Reads the attributes into the seeds, with a job for each vertex buffer.
    fn fetch(&mut self, locations: u32, [seeds, seed_words]: [u32; 2], count: u32) -> Result<()> {
        let layout = &self.state.vertex_layout;
        let attributes = (0..32).filter(|location| locations >> location & 1 != 0).map(|at| layout.attributes[at]);
        for buffer in 0..layout.buffer_count as usize {
            let placed = attributes.clone().zip((SEED_WORDS..).step_by(4));
            let own = placed.filter(|(attribute, _)| usize::from(attribute.buffer) == buffer);
            let rows: Vec<_> = own
                .map(|(attribute, destination)| {
                    let format = attribute.format;
                    let [components, bgra] = [format.components.into(), format.bgra.into()];
                    [destination, attribute.offset.into(), format.ty as u32, components, format.conversion as u32, bgra]
                })
                .collect();
            if !rows.is_empty() {
                let table = self.arena.table(rows.as_flattened())?;
                let (source, start) = self.arena.storage(self.state.vertex_buffers[buffer]);
                let steps = [layout.strides[buffer].into(), layout.divisors[buffer]];
                let arguments = [seeds, seed_words, table, rows.len() as u32, start, steps[0], steps[1]];
                self.arena.job(Job::Fetch, count, Some(source), &arguments)?;
            }
        }
        Ok(())
    }
}
