//! Pixel rectangles as fragments: the state that they are drawn with, and drawing them as points.
//!
//! A point that skips the vertex stages meets the current fragment stage and tests as any fragment does, with no
//! variant of the application's shader. That suits bitmaps, stencil values and fragment shaders; other images are
//! [textures](super::rectangle).

use crate::Layer;
use crate::batch::Rows;
use crate::fixed::Geometry;
use crate::geometry::{Attribute, VertexRows};
use crate::math::Vec4;
use crate::state::MAX_TEXTURE_UNITS;
use mgl_core::prelude::*;
use mgl_state::Result;
use mgl_state::pipeline::PipelineState;
use smallvec::SmallVec;
use std::ops::Range;

/// The most points in one draw.
const CHUNK: usize = 1 << 15;

#[derive(Clone, Copy)]
pub(super) struct Fragment {
    pub at: [u32; 2],
    pub depth: f32,
    pub color: Vec4,
}

/// What fragments do.
#[derive(Clone, Copy, PartialEq)]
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
        pipeline.polygon_modes = [PolygonMode::Fill; 2];
        pipeline.clamp[ClampTarget::Vertex.index()] = ClampMode::Never;
        let mut disable = |capabilities: &[C]| {
            capabilities.iter().for_each(|&capability| _ = pipeline.enabled.set(capability, false))
        };
        disable(&C::ALL[..=C::ClipDistance7.index()]);
        disable(&[C::PointSmooth, C::PointSprite, C::ProgramPointSize, C::VertexProgramTwoSide]);
        disable(&[C::CullFace, C::PolygonOffsetFill, C::PolygonSmooth, C::PolygonStipple]);
        if self == Self::Shaded {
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

/// Along one axis, the pixels of the framebuffer that a zoomed rectangle covers.
pub(super) fn covered(origin: f32, zoom: f32, length: u32, limit: u32) -> Range<u32> {
    let (origin, end) = (f64::from(origin), f64::from(origin) + f64::from(zoom) * f64::from(length));
    (origin.min(end) - 0.5).ceil() as u32..((origin.max(end) - 0.5).ceil() as u32).min(limit)
}

/// The position that stands for a place in a framebuffer of this size, while fragments are drawn.
pub(super) fn position(at: [f32; 2], depth: f32, size: [u32; 2]) -> Vec4 {
    let [x, y] = [0, 1].map(|axis| 2.0 * at[axis] / size[axis] as f32 - 1.0);
    [x, y, depth.clamp(0.0, 1.0), 1.0]
}

/// Adds a vertex of fragments.
pub(super) fn add_vertex(rows: &mut VertexRows, position: Vec4, color: Vec4) {
    for (attribute, value) in [(Attribute::ZERO, position), (Attribute::COLOR, color)] {
        if !rows.set_floats(attribute, value) {
            rows.set_or_add(attribute, AttribValue::Float(value));
        }
    }
    rows.emit();
}

impl Layer<'_> {
    /// Has `draw`, which is given the size of the framebuffer, make fragments that have this effect and the other
    /// attributes of the raster position.
    pub(super) fn with_effect(
        &mut self,
        effect: Effect,
        draw: impl FnOnce(&mut Self, [u32; 2]) -> Result<()>,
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
        let currents: SmallVec<[_; MAX_TEXTURE_UNITS + 2]> = tex_coords.chain(others).map(&mut swap).collect();
        let pipeline = self.gl.pipeline_state().clone();
        effect.adapt(self.gl.edit_pipeline(), size);

        let result = draw(self, size);

        *self.gl.edit_pipeline() = pipeline;
        currents.into_iter().for_each(|(slot, value)| self.gl.set_current_attribute(slot, value));
        result
    }

    pub(super) fn draw_points(&mut self, effect: Effect, fragments: &mut dyn Iterator<Item = Fragment>) -> Result<()> {
        let mut fragments = fragments.peekable();
        if fragments.peek().is_none() {
            return Ok(());
        }
        self.with_effect(effect, |layer, size| {
            while fragments.peek().is_some() {
                layer.with_batch(|layer, rows| {
                    for Fragment { at, depth, color } in fragments.by_ref().take(CHUNK) {
                        add_vertex(rows, position(at.map(|at| at as f32 + 0.5), depth, size), color);
                    }
                    rows.end_run(Primitive::Points);
                    layer.submit(Rows::Loose(rows), Geometry::Pixels { shaded: effect == Effect::Shaded, image: None })
                })?;
            }
            Ok(())
        })
    }
}
