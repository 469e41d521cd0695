//! Repeating a draw, for what the device cannot do at once: a polygon mode for each face, viewport arrays, streams.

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
        front != back || self.viewport_passes() > 1 || self.stream_passes() != 0
    }

    /// Calls `draw` once for each pass of a prepared draw, with whether that pass is captured.
    pub(super) fn in_passes(
        &mut self,
        mode: Primitive,
        draw: &mut dyn FnMut(&mut Self, bool) -> Result<()>,
    ) -> Result<()> {
        if !self.condition_passes()? {
            return Ok(());
        }
        if !self.needs_passes() {
            let captured = self.begin_capture()?;
            return draw(self, captured);
        }
        let faces: &[_] = if self.splits_faces() { &[Some(0), Some(1)] } else { &[None] };
        let (viewports, streams) = (self.viewport_passes(), self.stream_passes());
        let rasterised =
            faces.iter().flat_map(|&face| (0..viewports).map(move |viewport| Pass { face, viewport, stream: 0 }));
        let other_streams =
            (1..4).filter(|stream| streams >> stream & 1 != 0).map(|stream| Pass { stream, ..Pass::default() });

        let mut counted = Some(0);
        let result = rasterised.chain(other_streams).enumerate().try_for_each(|(number, pass)| {
            // Each primitive is captured and counted once, in the first pass of its stream.
            let stream = (number == 0 || pass.stream != 0).then_some(pass.stream.into());
            self.end_capture()?;
            self.count_other_stream(std::mem::replace(&mut counted, stream), stream)?;
            if self.begin_pass(mode, pass)? {
                let captured = stream.is_some() && self.begin_capture()?;
                draw(self, captured)?;
            }
            Ok(())
        });
        let restored = self.end_capture().and(self.count_other_stream(counted, Some(0)));
        self.set_pass(Pass::default());
        result.and(restored)
    }
}
