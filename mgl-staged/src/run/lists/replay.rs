//! One draw of a program whose geometry stage is replayed. [`Replay`] says what the stages do.

use std::ops::Range;

use mgl_hal::{
    Aspects, Assembly, BufferOffset, DrawRange, MemoryLayout, Program, Result, SampledView, State, TextureRegion,
    VertexAttribute,
};

use super::{ListRun, Primitives, too_large, within_limit};
use crate::plan::{Emission, Replay};
use crate::run::memory::Memory;
use crate::run::targets::one_layer;
use crate::run::topology::{self, Batch, word_layout};

type Entry = [u32; Replay::ENTRY_WORDS as usize];

/// About how many primitives one draw of the device's may make.
const BATCH_PRIMITIVES: u32 = 1 << 18;

/// What the draws of a replayed stage share.
struct Stage<'a> {
    plan: &'a Replay,
    census: Option<Program>,
    records: SampledView,
    /// How many primitives an entry may make, and their vertices.
    most: u32,
    corners: u32,
}

impl ListRun<'_> {
    /// `parts` are the programs of the vertex stage, and that of the census if there is one.
    pub(super) fn replay(&mut self, plan: &Replay, parts: &[Program], primitives: &Primitives) -> Result<()> {
        let own = primitives.corners as u32;
        let Emission { invocations, max_vertices, corners } =
            plan.emission.unwrap_or(Emission { invocations: 1, max_vertices: own, corners: own });
        let records = self.shade_vertices(plan, parts, primitives)?;
        let most = (max_vertices + 1).saturating_sub(corners);
        let stage = Stage { plan, census: parts.get(plan.record.parts().count()).copied(), records, most, corners };

        let numbered = |first: u64| {
            let primitives = (0..).zip(primitives.vertices.chunks(primitives.corners));
            primitives.map(move |(number, vertices)| {
                let mut entry: Entry = [number; _];
                entry[2..]
                    .iter_mut()
                    .zip(vertices.iter().cycle())
                    .for_each(|(word, vertex)| *word = first as u32 + vertex);
                entry
            })
        };
        let invoked = |entry: Entry| {
            (0..invocations).map(move |invocation| {
                let mut entry = entry;
                entry[1] = invocation << 16;
                entry
            })
        };
        let mut entries = primitives.instances().flat_map(numbered).flat_map(invoked).peekable();
        while most > 0 && entries.peek().is_some() {
            let batch: Vec<_> = entries.by_ref().take((BATCH_PRIMITIVES / most).max(1) as usize).collect();
            self.observe(&stage, &batch)?;
            self.rasterize(&stage, &batch)?;
        }
        Ok(())
    }

    fn shade_vertices(&mut self, plan: &Replay, programs: &[Program], primitives: &Primitives) -> Result<SampledView> {
        within_limit(primitives.record_count(), 16 * u64::from(plan.record.0))?;
        let band = plan.record.band();
        let size = |part: Range<u32>| {
            let texels = primitives.record_count() as u32 * part.len() as u32;
            [texels.min(band), texels.div_ceil(band)]
        };
        let rows = size(plan.record.part(0))[1].next_power_of_two();
        if rows > self.shared.native.limits.texture_size {
            return Err(too_large());
        }
        let (texture, bound) = self.records.at_least(rows)?;
        for (([width, rows], &program), column) in
            plan.record.parts().map(size).zip(programs).zip((0..).step_by(band as usize))
        {
            let layout = MemoryLayout { row_bytes: 16 * u64::from(width), layer_bytes: 16 * u64::from(width * rows) };
            let scratch = self.memory.at_least(layout.layer_bytes)?;
            self.capture_span(Some(program), primitives, scratch)?;
            let region = TextureRegion {
                texture,
                level: 0,
                aspects: Aspects::COLOR,
                origin: [column, 0, 0],
                size: [width, rows, 1],
            };
            self.queue.copy_buffer_to_texture(&BufferOffset { buffer: scratch.buffer, offset: 0 }, &layout, &region)?;
        }
        Ok(bound)
    }

    /// Uploads entries and then each layer's number. Gives the state and the draw of so many vertices for each entry.
    fn bind(
        &mut self,
        stage: &Stage,
        program: Option<Program>,
        entries: &[Entry],
        count: u32,
    ) -> Result<(Box<State>, Batch)> {
        let mut state = self.own_state(program);
        let layers = if stage.plan.splits_layers { self.update.state.targets.layers } else { 1 };
        let words: Vec<_> = entries.as_flattened().iter().copied().chain(0..layers + 3).collect();
        let buffer = self.memory.filled(self.queue, bytemuck::cast_slice(&words))?;
        let layout = &mut state.vertex_layout;
        *layout = word_layout(Replay::ENTRY_WORDS);
        layout.divisors[0] = 1;
        if stage.plan.splits_layers {
            layout.attributes[2] = VertexAttribute { offset: 0, buffer: 1, ..layout.attributes[0] };
            (layout.locations, layout.buffer_count) = (0b111, 2);
        }
        state.vertex_buffers[..2].copy_from_slice(
            &[0, size_of_val(entries) as u64].map(|offset| BufferOffset { buffer: Some(buffer), offset }),
        );
        state.textures[stage.plan.records_slot as usize] = stage.records;
        let range = DrawRange { first: 0, count, base_vertex: 0 };
        Ok((state, Batch { range, instances: entries.len() as u32, base_instance: 0, draw_id: 0 }))
    }

    /// An entry for each primitive that some entries make. It waits for the device.
    fn take_census(&mut self, stage: &Stage, census: Program, entries: &[Entry]) -> Result<Vec<Entry>> {
        let mut exists = vec![0u32; entries.len() * stage.most as usize];
        let (state, batch) = self.bind(stage, Some(census), entries, stage.most)?;
        let mut results = Memory::new(self.shared.device.clone());
        self.capture(state, batch, results.at_least(4 * exists.len() as u64)?)?;
        self.queue.read_buffer(results.buffer()?, 0, bytemuck::cast_slice_mut(&mut exists))?;
        let made = entries.iter().zip(exists.chunks(stage.most as usize)).flat_map(|(&entry, exists)| {
            (0..).zip(exists).filter(|(_, exists)| **exists != 0).map(move |(first, _)| {
                let mut entry = entry;
                entry[1] |= first;
                entry
            })
        });
        Ok(made.collect())
    }

    /// Counts and captures.
    fn observe(&mut self, stage: &Stage, entries: &[Entry]) -> Result<()> {
        let made = match stage.census {
            _ if self.room.is_none() && !self.queries.counts_every_draw() => return Ok(()),
            Some(census) => &self.take_census(stage, census, entries)?,
            None => entries,
        };
        let Some((room, record)) = self.claim(made.len() as u64, stage.corners as usize) else { return Ok(()) };
        let written = &made[..(room.size / record / u64::from(stage.corners)) as usize];
        let (state, batch) = self.bind(stage, self.update.state.program, written, stage.corners)?;
        self.capture(state, batch, room)
    }

    fn rasterize(&mut self, stage: &Stage, entries: &[Entry]) -> Result<()> {
        let State { program, targets, raster, .. } = *self.update.state;
        if raster.discard {
            return Ok(());
        }
        let (mut state, batch) = self.bind(stage, program, entries, stage.most * stage.corners)?;
        for layer in 0..if stage.plan.splits_layers { targets.layers } else { 1 } {
            state.targets = one_layer(targets, layer);
            self.submit(&state, Assembly { topology: topology::list(stage.corners), ..Assembly::default() }, batch)?;
            state.vertex_buffers[1].offset += 4;
        }
        Ok(())
    }
}
