//! Repeating a draw, for what the device cannot do at once: a polygon mode for each face, viewport arrays, streams,
//! capturing primitives that an emulation alters, counting the samples of a shader that discards, and sample shading.

use mgl_hal::{self as hal, Features};
use mgl_state::program::ProgramFlags;
use mgl_transpile::Hidden;

use crate::draw::{Pass, SampleCounting};
use crate::{BasicPrimitive, Context, Primitive, Result};

impl Context {
    fn splits_faces(&self) -> bool {
        let [front, back] = self.pipeline.polygon_modes;
        self.draw.rasterised == BasicPrimitive::Triangles && front != back && self.culled_faces() == [false; 2]
    }

    fn viewport_passes(&self) -> usize {
        let selects = self
            .draw
            .variant
            .iter()
            .flat_map(|variant| &variant.code.constants.hidden)
            .any(|hidden| hidden.0 == Hidden::Viewport);
        if selects { hal::MAX_VIEWPORTS } else { 1 }
    }

    /// A bit for each stream other than 0 that needs a pass of its own.
    fn stream_passes(&self) -> u8 {
        let emulated = !self.device.capabilities.has(Features::FEEDBACK_STREAMS);
        self.draw.stages.as_ref().filter(|_| emulated).map_or(0, |stages| stages.variants().sensitivity().streams & !1)
    }

    /// Whether samples would be counted more exactly if the tests ran first, which they may if they write nothing.
    fn counts_samples_apart(&self) -> bool {
        self.draw.variant.as_ref().is_some_and(|variant| variant.code.counts_before_tests)
            && !self.summary().flags.intersects(ProgramFlags::SIDE_EFFECTS | ProgramFlags::WRITES_FRAG_DEPTH)
    }

    fn primitive_shift(&self, mode: Primitive) -> u8 {
        match mode {
            _ if !mode.is_legacy() || !self.summary().flags.contains(ProgramFlags::READS_PRIMITIVE_ID) => 0,
            Primitive::Polygon => 31,
            _ => 1,
        }
    }

    pub(crate) fn needs_passes(&self) -> bool {
        // Culling is not among what the routes depend on, so differing polygon modes always count.
        let [front, back] = self.pipeline.polygon_modes;
        front != back
            || self.viewport_passes() > 1
            || self.stream_passes() != 0
            || self.needs_unseen_pass()
            || self.counts_samples_apart()
            || self.lacks_sample_shading()
    }

    /// Calls `draw` once for each pass of a prepared draw.
    pub(super) fn in_passes(&mut self, mode: Primitive, draw: &mut dyn FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if !self.condition_admits_draws()? {
            return Ok(());
        }
        self.draw.emulation.number.advance();
        self.draw.emulation.in_use.clear();
        let primitive_shift = self.primitive_shift(mode);
        if !self.needs_passes() && primitive_shift == 0 {
            return draw(self);
        }
        let faces: &[_] = if self.splits_faces() { &[Some(0), Some(1)] } else { &[None] };
        let (viewports, streams) = (self.viewport_passes(), self.stream_passes());
        let tests = self.draw.hal.depth_stencil;
        let counts_apart = self.counts_samples_apart() && (tests.depth_test || tests.stencil_test);
        let samples = if counts_apart { SampleCounting::Done } else { SampleCounting::Along };
        let shown = Pass { samples, primitive_shift, ..Pass::default() };
        let rasterised =
            faces.iter().flat_map(|&face| (0..viewports).map(move |viewport| Pass { face, viewport, ..shown }));
        let each_sample = self.sample_passes();
        let rasterised =
            rasterised.flat_map(move |pass| each_sample.clone().map(move |sample| Pass { sample, ..pass }));
        let unseen = self.needs_unseen_pass().then_some(Pass { unseen: true, ..Pass::default() });
        let other_streams = (1..4).filter(|stream| streams >> stream & 1 != 0).map(|stream| Pass {
            stream,
            unseen: true,
            ..Pass::default()
        });

        let mut counted = Some(0);
        let counting = if counts_apart { self.count_samples(mode, rasterised.clone(), draw) } else { Ok(()) };
        let result = counting.and_then(|()| {
            unseen.into_iter().chain(rasterised).chain(other_streams).enumerate().try_for_each(|(number, pass)| {
                // Each primitive is captured and counted once, in the first pass of its stream.
                let pass = Pass { repeats: number != 0 && pass.stream == 0, ..pass };
                let stream = (!pass.repeats).then_some(pass.stream.into());
                self.end_capture()?;
                self.count_other_stream(std::mem::replace(&mut counted, stream), stream)?;
                if self.begin_pass(mode, pass)? {
                    draw(self)?;
                }
                Ok(())
            })
        });
        let restored = self.end_capture().and(self.count_other_stream(counted, Some(0)));
        self.set_pass(Pass::default());
        result.and(restored)
    }

    /// Runs some passes only for their count of samples. No query of the device's sees them.
    fn count_samples(
        &mut self,
        mode: Primitive,
        mut passes: impl Iterator<Item = Pass>,
        draw: &mut dyn FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.end_capture()?;
        self.device.check(self.queue.pause_queries(true))?;
        let result = passes.try_for_each(|pass| {
            let proceeds = self.begin_pass(mode, Pass { samples: SampleCounting::Only, repeats: true, ..pass })?;
            if proceeds { draw(self) } else { Ok(()) }
        });
        result.and(self.device.check(self.queue.pause_queries(false)))
    }
}
