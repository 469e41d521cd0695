//! Repeating a draw, for what the device cannot do at once: a polygon mode for each face, viewport arrays, streams,
//! and capturing primitives that an emulation alters.

use mgl_hal::{self as hal, Features};
use mgl_transpile::Hidden;

use crate::draw::Pass;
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

    pub(crate) fn needs_passes(&self) -> bool {
        // Culling is not among what the routes depend on, so differing polygon modes always count.
        let [front, back] = self.pipeline.polygon_modes;
        front != back || self.viewport_passes() > 1 || self.stream_passes() != 0 || self.needs_unseen_pass()
    }

    /// Calls `draw` once for each pass of a prepared draw.
    pub(super) fn in_passes(&mut self, mode: Primitive, draw: &mut dyn FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if !self.condition_admits_draws()? {
            return Ok(());
        }
        self.draw.emulation.number.advance();
        self.draw.emulation.in_use.clear();
        if !self.needs_passes() {
            return draw(self);
        }
        let faces: &[_] = if self.splits_faces() { &[Some(0), Some(1)] } else { &[None] };
        let (viewports, streams) = (self.viewport_passes(), self.stream_passes());
        let rasterised = faces
            .iter()
            .flat_map(|&face| (0..viewports).map(move |viewport| Pass { face, viewport, ..Pass::default() }));
        let unseen = self.needs_unseen_pass().then_some(Pass { unseen: true, ..Pass::default() });
        let other_streams = (1..4).filter(|stream| streams >> stream & 1 != 0).map(|stream| Pass {
            stream,
            unseen: true,
            ..Pass::default()
        });

        let mut counted = Some(0);
        let result =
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
            });
        let restored = self.end_capture().and(self.count_other_stream(counted, Some(0)));
        self.set_pass(Pass::default());
        result.and(restored)
    }
}
