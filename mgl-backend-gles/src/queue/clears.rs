//! Clears and invalidations, by which a tiling GPU is spared the load or the store of a target.

use mgl_hal::*;

use super::{GlesQueue, bits};
use crate::enums;
use crate::gl::Gl;

/// How many invalidations wait for the next pass.
const MOST_DISCARDED: usize = MAX_COLOR_TARGETS + 2;

impl GlesQueue {
    /// Binds targets for a clear or a blit of these colours and aspects within a rectangle.
    pub(super) fn open_targets(
        &mut self,
        targets: &Targets,
        rect: Option<Rect>,
        colors: u32,
        aspects: Aspects,
    ) -> Result<()> {
        self.bind_targets(targets)?;
        self.begin_pass();
        self.set_draw_buffers(self.framebuffers.colors());
        let rect = rect.filter(|rect| !self.framebuffers.lies_in(rect));
        self.stale |= self.fixed.open_up(&self.gl, rect, colors, aspects);
        Ok(())
    }

    pub(super) fn clear_targets(&mut self, clear: &Clear) -> Result<()> {
        if clear.targets.layers <= 1 || self.features.contains(Features::GEOMETRY) {
            return self.clear_attachments(clear);
        }
        let mut one = Clear { targets: Targets { layers: 1, ..clear.targets }, ..*clear };
        (0..clear.targets.layers).try_for_each(|_| {
            self.clear_attachments(&one)?;
            let targets = one.targets.colors.iter_mut().chain([&mut one.targets.depth_stencil]);
            targets.filter(|target| target.layered).for_each(|target| target.first_layer += 1);
            Ok(())
        })
    }

    fn clear_attachments(&mut self, clear: &Clear) -> Result<()> {
        self.open_targets(&clear.targets, Some(clear.rect), clear.color_mask, clear.aspects)?;
        let gl = &self.gl;
        for index in bits(clear.color_mask & self.framebuffers.colors()) {
            let call = match clear.targets.colors[index].format.encoding() {
                Encoding::Uint => Gl::ClearBufferuiv,
                Encoding::Sint => Gl::ClearBufferiv,
                _ => Gl::ClearBufferfv,
            };
            call(gl, glow::COLOR, index as u32, &clear.colors[index]);
        }
        match (clear.aspects.contains(Aspects::DEPTH), clear.aspects.contains(Aspects::STENCIL)) {
            (true, true) => gl.ClearBufferfi(glow::DEPTH_STENCIL, 0, clear.depth, clear.stencil),
            (true, false) => gl.ClearBufferfv(glow::DEPTH, 0, &[clear.depth.to_bits(); 4]),
            (false, true) => gl.ClearBufferiv(glow::STENCIL, 0, &[clear.stencil; 4]),
            (false, false) => {}
        }
        Ok(())
    }

    /// GLES invalidates only what is bound. Any other image is remembered, since the next pass may draw to it.
    pub(super) fn invalidate_targets(&mut self, region: &TextureRegion) {
        if !self.invalidate_bound(region) && self.framebuffers.discarded.len() < MOST_DISCARDED {
            self.framebuffers.discarded.push(*region);
            self.stale |= Changed::TARGETS;
        }
    }

    /// Tells whether the region is among the bound targets.
    pub(super) fn invalidate_bound(&self, region: &TextureRegion) -> bool {
        let Some(targets) = self.framebuffers.bound() else { return false };
        let layers = region.origin[2]..region.origin[2] + region.size[2];
        let is_inside = |target: &Target| {
            let last = target.first_layer + if target.layered { targets.layers.saturating_sub(1) } else { 0 };
            (target.texture, target.level) == (Some(region.texture), region.level)
                && layers.contains(&target.first_layer)
                && layers.contains(&last)
        };
        let mut is_bound = false;
        for (index, _) in super::framebuffers::attachments(targets).filter(|(_, target)| is_inside(target)) {
            let attachment = enums::attachment(region.aspects) + index;
            // SAFETY: there is one attachment.
            unsafe { self.gl.InvalidateFramebuffer(glow::DRAW_FRAMEBUFFER, 1, &attachment) };
            is_bound = true;
        }
        is_bound
    }
}
