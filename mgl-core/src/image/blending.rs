//! What blending needs of the colour targets where the device does not do all of it.
//!
//! A shader that blends by itself reads a copy of its target. And a normalised format that is kept in floats does not
//! saturate: shaders clamp what they write, but a sum can still leave the range. Clamping after each draw would cost a
//! pass each, so it is done once, before anything else sees the target.

use mgl_hal::{self as hal, Aspects, BlendFactor, BlendOp, Encoding, MAX_COLOR_TARGETS};
use mgl_state::gl_error;

use super::internal_draw::Pass;
use super::sampling::fetching_sampler;
use super::storage::{Shape, Viewpoint};
use super::{Image, Storage};
use crate::context::Dirty;
use crate::{Context, Result};

/// Whether the result can lie outside the range of the two colours.
fn can_overflow(equation: hal::BlendEquation) -> bool {
    use BlendFactor::{OneMinusSrcAlpha, SrcAlpha, Zero};
    let is_average =
        matches!((equation.source, equation.destination), (Zero, _) | (_, Zero) | (SrcAlpha, OneMinusSrcAlpha));
    match equation.op {
        BlendOp::Min | BlendOp::Max => false,
        BlendOp::Add => !is_average,
        _ => true,
    }
}

impl Context {
    /// All that draws now reach of one colour target.
    fn drawn_color(&self, index: usize) -> Option<Image> {
        let hal::Targets { colors, width, height, layers, .. } = self.draw.hal.targets;
        let target = colors.get(index)?;
        let level = self.images.drawn.iter().find_map(|drawn| drawn.image_of(target))?;
        Some(level.part([0, 0, target.first_layer], [width, height, layers]))
    }

    /// Copies a rectangle of a colour target to the same place in a texture that shaders can fetch from.
    pub(crate) fn copy_of_color_target(&mut self, index: usize, rect: hal::Rect) -> Result<hal::SampledView> {
        let target =
            self.drawn_color(index).ok_or_else(|| gl_error!(InvalidOperation, "there is no target {index}"))?;
        let shape = Shape::layers(target.size, target.samples(), self.draw.hal.targets.colors[index].layered);
        let suits = |copy: &Image| {
            (copy.format, copy.size, copy.samples(), copy.storage.shape.dimension)
                == (target.format, target.size, target.samples(), shape.dimension)
        };
        let copy = match self.images.target_copies[index].take().filter(suits) {
            Some(copy) => copy,
            None => Storage::new(&self.device, target.format, shape)?.level(0),
        };
        let origin = [rect.x.min(target.size[0]), rect.y.min(target.size[1]), 0];
        let size =
            [rect.width.min(target.size[0] - origin[0]), rect.height.min(target.size[1] - origin[1]), target.size[2]];
        if !size.contains(&0) {
            let dirty = self.dirty;
            self.convert_image(&target.part(origin, size), &copy.part(origin, size), Aspects::COLOR)?;
            self.dirty = dirty | self.dirty & Dirty::BLEND;
        }
        let view = copy.view(Viewpoint::plain(shape.dimension, Aspects::COLOR))?;
        self.images.target_copies[index] = Some(copy);
        Ok(hal::SampledView { view: Some(view), sampler: Some(self.device_sampler(&fetching_sampler(1))?) })
    }

    /// Notes how the device blends the next draws.
    pub(crate) fn note_blend(&mut self, blend: &hal::Blend) {
        let [unsigned, signed] = self.draw.targets.widened;
        for (index, target) in blend.targets.iter().enumerate().filter(|(_, target)| target.enabled) {
            let overflowing = if can_overflow(target.color) || can_overflow(target.alpha) { unsigned } else { 0 };
            self.images.unclamped |= (overflowing | signed) & 1 << index;
        }
    }

    /// Brings the targets that were blended beyond their GL format's range back into it.
    #[inline]
    pub(crate) fn clamp_blended_targets(&mut self) -> Result<()> {
        if self.images.unclamped == 0 { Ok(()) } else { self.clamp_targets() }
    }

    #[cold]
    fn clamp_targets(&mut self) -> Result<()> {
        let unclamped = std::mem::take(&mut self.images.unclamped);
        self.dirty |= Dirty::BLEND;
        for index in (0..MAX_COLOR_TARGETS).filter(|index| unclamped >> index & 1 != 0) {
            let Some(target) = self.drawn_color(index) else { continue };
            let least = if target.format.encoding() == Encoding::Snorm { -1.0f32 } else { 0.0 };
            for layer in target.each_layer() {
                for (op, bound) in [(BlendOp::Min, 1.0), (BlendOp::Max, least)] {
                    let mut pass = Pass::fill(layer.targets(), layer.rect(), 0, 0xf, [bound.to_bits(); 4]);
                    pass.blend(op);
                    self.run_pass(&mut pass)?;
                }
            }
        }
        Ok(())
    }
}
