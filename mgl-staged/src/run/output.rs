//! What becomes of finished primitives: they are counted, captured and rasterised.

use mgl_hal::{Assembly, BufferOffset, IndirectDraw, QueryKind, Result};

use super::jobs::Job;
use super::pipeline::{List, Run};
use super::targets::one_layer;
use super::topology::{self, word_layout};
use crate::plan::{CapturedWords, Staging};

impl List {
    /// The vertices of a primitive, without the adjacent ones.
    fn own_corners(&self) -> u32 {
        if self.corners > 3 { self.corners / 2 } else { self.corners }
    }

    /// The first arguments of the job that reads words from an offset in each record.
    fn source(&self, offset: u32) -> [u32; 6] {
        [self.address, self.total, self.corners, self.own_corners(), self.records + offset, self.record_words]
    }
}

impl<'a> Run<'a> {
    fn captures(&self, stream: u32) -> impl Iterator<Item = &'a CapturedWords> + use<'a> {
        let program = self.program.filter(|_| self.feedback.is_some());
        program.into_iter().flat_map(|(plan, _)| &plan.captures).filter(move |capture| capture.stream == stream)
    }

    /// Whether anything depends on a stream's primitives.
    pub fn is_observed(&self, stream: u32) -> bool {
        stream == 0
            || self.captures(stream).next().is_some()
            || self.queries.counts(QueryKind::PrimitivesGenerated, stream)
    }

    pub fn finish(&mut self, mut list: List, stream: u32) -> Result<()> {
        if self.captures(stream).next().is_some() {
            self.capture(&mut list, stream)?;
        }
        let passes = match self.program {
            None => 1,
            Some((plan, _)) if stream == 0 && !self.state.raster.discard => self.rasterize(plan, list)?,
            Some(_) => 0,
        };
        if stream == 0 && !self.state.raster.discard {
            self.tally_list(&[QueryKind::ClippingInput, QueryKind::ClippingOutput], &mut list, 1)?;
        }
        if self.program.is_some() && self.queries.counts_statistics() {
            let count = u64::from(self.count(&mut list)?);
            self.queries.disregard(count * u64::from(passes), list.own_corners());
        }
        if self.queries.counts(QueryKind::PrimitivesGenerated, stream) {
            let count = u64::from(self.count(&mut list)?);
            self.queries.add(QueryKind::PrimitivesGenerated, stream, count, count * u64::from(passes));
        }
        Ok(())
    }

    /// Captures as many whole primitives as fit into all of the stream's buffers.
    fn capture(&mut self, list: &mut List, stream: u32) -> Result<()> {
        let Some(buffers) = self.feedback.as_ref().map(|feedback| feedback.buffers) else { return Ok(()) };
        let corners = list.own_corners();
        let bytes_each = |capture: &CapturedWords| 4 * u64::from(capture.buffer_stride.max(1) * corners);
        let room =
            self.captures(stream).map(|capture| buffers[capture.buffer as usize].size / bytes_each(capture)).min();
        let count = u64::from(self.count(list)?).min(room.unwrap_or(0));
        for capture in self.captures(stream) {
            let range = buffers[capture.buffer as usize];
            let (destination, start) = self.arena.storage(BufferOffset { buffer: range.buffer, offset: range.offset });
            let rest = [capture.count, start / 4 + capture.buffer_offset, capture.buffer_stride];
            let arguments = [&list.source(capture.record_offset)[..], &rest].concat();
            self.arena.job(Job::Capture, count as u32 * corners, Some(destination), &arguments)?;
            if let Some(left) = self.feedback.as_mut().map(|feedback| &mut feedback.buffers[capture.buffer as usize]) {
                let written = count * bytes_each(capture);
                (left.offset, left.size) = (range.offset + written, range.size - written);
            }
        }
        self.queries.add(QueryKind::PrimitivesWritten, stream, count, 0);
        Ok(())
    }

    /// Draws the primitives, and gives how many the device sees for each.
    fn rasterize(&mut self, plan: &Staging, list: List) -> Result<u32> {
        let (corners, words) = (list.own_corners(), plan.raster_words);
        let count = list.bound * corners;
        let draw = self.arena.table([[0, 1, 0, 0], plan.flat_words].as_flattened())?;
        let vertices = self.arena.allocate(count, words)?;
        let first_provokes = self.state.raster.first_vertex_provokes.into();
        let [primitive_word, layer_word] = [plan.primitive_word, plan.layer_word].map(Option::unwrap_or_default);
        let is_flat = !self.arena.has(mgl_hal::Features::GEOMETRY);
        let passes = if plan.splits_layers { self.state.targets.layers } else { 1 };
        for layer in (0..passes).filter(|_| count > 0) {
            let only_layer = if plan.splits_layers { layer } else { u32::MAX };
            let layout = [words, vertices, draw, first_provokes, primitive_word, layer_word, only_layer];
            let arguments = [&list.source(0)[..], &layout].concat();
            self.arena.job(Job::Raster, count, None, &arguments)?;

            self.arena.restore_storage();
            let (source, arguments) = (self.arena.at(vertices), self.arena.at(draw));
            let state = &mut self.arena.state;
            (state.program, state.vertex_layout, state.vertex_buffers[0]) =
                (self.state.program, word_layout(words), source);
            if plan.splits_layers || is_flat {
                state.targets = one_layer(self.state.targets, layer);
            }
            let assembly = Assembly { topology: topology::list(corners), ..Assembly::default() };
            let (queue, update) = self.arena.command();
            queue.draw_indirect(
                &update,
                &IndirectDraw { assembly, arguments, stride: 16, draws: 1, count: BufferOffset::default() },
            )?;
        }
        Ok(passes)
    }
}
