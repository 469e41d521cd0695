//! Pixel rectangles as fragments.
//!
//! Each pixel is drawn as a point that skips the vertex stages. Its colour and depth then meet the current fragment
//! stage and tests as any fragment's do, with no texture unit taken and no variant of the application's shader.

use crate::Layer;
use crate::fixed::Geometry;
use crate::geometry::{Attribute, VertexRows};
use crate::math::Vec4;
use mgl_core::{AttribValue, Capability, ClampMode, ClampTarget, ClipDepth, CompareFunc, Origin, Primitive, StencilOp};
use mgl_state::Result;
use mgl_state::pipeline::PipelineState;

/// The most points in one draw.
const CHUNK: u32 = 1 << 15;

#[derive(Clone, Copy)]
pub(super) struct Fragment {
    pub at: [u32; 2],
    pub depth: f32,
    pub color: Vec4,
}

/// What fragments do.
#[derive(Clone, Copy)]
pub(super) enum Effect {
    /// They are shaded and tested.
    Shaded,
    /// They write their colour, within the scissor box and the mask.
    Color,
    /// They write this stencil value and perhaps their depth, within the scissor box and the masks.
    Stencil { value: i32, with_depth: bool },
}

impl Effect {
    fn adapt(self, pipeline: &mut PipelineState, [width, height]: [u32; 2]) {
        use Capability as C;
        pipeline.viewports[0] = [0.0, 0.0, width as f32, height as f32];
        pipeline.depth_ranges[0] = [0.0, 1.0];
        (pipeline.clip_origin, pipeline.clip_depth, pipeline.point_size) =
            (Origin::LowerLeft, ClipDepth::ZeroToOne, 1.0);
        pipeline.clamp[ClampTarget::Vertex.index()] = ClampMode::Never;
        let mut disable = |capabilities: &[C]| {
            capabilities.iter().for_each(|&capability| _ = pipeline.enabled.set(capability, false))
        };
        disable(&C::ALL[..=C::ClipDistance7.index()]);
        disable(&[C::PointSmooth, C::PointSprite, C::ProgramPointSize, C::VertexProgramTwoSide]);
        if matches!(self, Self::Shaded) {
            return;
        }
        disable(&[C::AlphaTest, C::Blend, C::ColorLogicOp, C::DepthTest, C::StencilTest]);
        disable(&[C::SampleAlphaToCoverage, C::SampleAlphaToOne, C::SampleCoverage, C::SampleMask]);
        if let Self::Stencil { value, with_depth } = self {
            pipeline.color_masks.fill(0);
            pipeline.enabled.set(C::StencilTest, true);
            pipeline.enabled.set(C::DepthTest, with_depth);
            pipeline.depth_compare = CompareFunc::Always;
            let front = &mut pipeline.stencil[0];
            (front.compare, front.reference, front.ops) = (CompareFunc::Always, value, [StencilOp::Replace; 3]);
        }
    }
}

/// Along one axis, each pixel of the framebuffer that a zoomed rectangle covers, with the pixel that covers it.
pub(super) fn covered(origin: f32, zoom: f32, length: u32, limit: u32) -> Vec<(u32, usize)> {
    let (origin, zoom) = (f64::from(origin), f64::from(zoom));
    let end = origin + zoom * f64::from(length);
    let pixels = (origin.min(end) - 0.5).ceil() as u32..((origin.max(end) - 0.5).ceil() as u32).min(limit);
    let source = |pixel: u32| ((f64::from(pixel) + 0.5 - origin) / zoom) as usize;
    pixels.map(|pixel| (pixel, source(pixel).min(length as usize - 1))).collect()
}

impl Layer<'_> {
    /// Draws fragments that have the other attributes of the raster position.
    pub(super) fn draw_fragments(
        &mut self,
        effect: Effect,
        fragments: &mut dyn Iterator<Item = Fragment>,
    ) -> Result<()> {
        let size = self.gl.draw_size()?;
        let raster = self.state.settings.raster;
        let tex_coords = (Attribute::TEX_COORD.slot()..).zip(raster.tex_coords);
        let others = [
            (Attribute::SECONDARY_COLOR.slot(), raster.colors[1]),
            (Attribute::FOG_COORD.slot(), [raster.distance; 4]),
        ];
        let mut swap = |(slot, value)| {
            let before = self.gl.current_attribute(slot);
            self.gl.set_current_attribute(slot, AttribValue::Float(value));
            (slot, before)
        };
        let currents: Vec<_> = tex_coords.chain(others).map(&mut swap).collect();
        let pipeline = self.gl.pipeline_state().clone();
        effect.adapt(self.gl.edit_pipeline(), size);

        let geometry = if matches!(effect, Effect::Shaded) { Geometry::Pixels } else { Geometry::PlainPixels };
        let result = self.draw_points(geometry, size, fragments);

        *self.gl.edit_pipeline() = pipeline;
        currents.into_iter().for_each(|(slot, value)| self.gl.set_current_attribute(slot, value));
        result
    }

    fn draw_points(
        &mut self,
        geometry: Geometry,
        size: [u32; 2],
        fragments: &mut dyn Iterator<Item = Fragment>,
    ) -> Result<()> {
        let mut rows = VertexRows::default();
        loop {
            rows.clear();
            [Attribute::ZERO, Attribute::COLOR]
                .into_iter()
                .for_each(|attribute| rows.set_or_add(attribute, AttribValue::default()));
            for Fragment { at, depth, color } in fragments.take(CHUNK as usize) {
                let [x, y] = [0, 1].map(|axis| (2 * at[axis] + 1) as f32 / size[axis] as f32 - 1.0);
                rows.set_floats(Attribute::ZERO, [x, y, depth.clamp(0.0, 1.0), 1.0]);
                rows.set_floats(Attribute::COLOR, color);
                rows.emit();
            }
            if rows.count == 0 {
                return Ok(());
            }
            rows.end_run(Primitive::Points);
            self.submit(&rows, None, geometry)?;
        }
    }
}
