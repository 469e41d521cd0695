//! Clearing and invalidating the buffers of a framebuffer (GL 4.6 §17.4.3, §17.4.4).

use mgl_hal::{Aspects, MAX_COLOR_TARGETS};
use mgl_state::pipeline::Capability;
use mgl_state::require;

use super::addressing::Crop;
use crate::image::clear::ClearValues;
use crate::image::framebuffer::{Chosen, Side};
use crate::{Attachment, BufferMask, ClearValue, ColorBuffer, Context, FramebufferRef, Region, Result, WindowBuffer};

/// What a command clears.
#[derive(Default)]
struct Wanted {
    /// By draw buffer.
    colors: [Option<[f64; 4]>; MAX_COLOR_TARGETS],
    depth: Option<f64>,
    stencil: Option<i32>,
}

impl Context {
    pub(super) fn clear_bound(&mut self, buffers: BufferMask) -> Result<()> {
        let images = &self.images;
        let wanted = Wanted {
            colors: [buffers.contains(BufferMask::COLOR).then(|| images.clear_color.map(f64::from)); MAX_COLOR_TARGETS],
            depth: buffers.contains(BufferMask::DEPTH).then_some(images.clear_depth),
            stencil: buffers.contains(BufferMask::STENCIL).then_some(images.clear_stencil),
        };
        self.clear_buffers(&self.bound_framebuffer(Side::Draw), wanted)
    }

    pub(super) fn clear_one(&mut self, framebuffer: FramebufferRef, value: ClearValue) -> Result<()> {
        let chosen = self.choose_framebuffer(framebuffer, Side::Draw)?;
        let mut wanted = Wanted::default();
        let (index, color) = match value {
            ClearValue::Color(index, color) => (index, Some(color.map(f64::from))),
            ClearValue::ColorInt(index, color) => (index, Some(color.map(f64::from))),
            ClearValue::ColorUint(index, color) => (index, Some(color.map(f64::from))),
            _ => (0, None),
        };
        require!(index < self.device.limits.max_draw_buffers, InvalidValue, "there is no draw buffer {}", index as i32);
        wanted.colors[index as usize] = color;
        if let ClearValue::Depth(depth) | ClearValue::DepthStencil(depth, _) = value {
            wanted.depth = Some(depth.into());
        }
        if let ClearValue::Stencil(stencil) | ClearValue::DepthStencil(_, stencil) = value {
            wanted.stencil = Some(stencil);
        }
        self.clear_buffers(&chosen, wanted)
    }

    fn clear_buffers(&mut self, chosen: &Chosen, mut wanted: Wanted) -> Result<()> {
        let mut surfaces = self.surfaces(chosen, Side::Draw)?;
        let rect = self.pipeline.scissored(0, surfaces.size[0], surfaces.size[1]);
        let is_dropped =
            rect.width == 0 || rect.height == 0 || self.pipeline.enabled.has(Capability::RasterizerDiscard);
        if is_dropped || !self.condition_passes()? {
            return Ok(());
        }
        let mut masks = self.pipeline.color_masks;
        if self.framebuffer_state(chosen).draw_buffers[1] == ColorBuffer::None {
            // A second image then belongs to draw buffer 0, which names both the front and the back.
            (wanted.colors[1], masks[1]) = (wanted.colors[0], masks[0]);
        }
        let targets = self.clear_targets_of(&mut surfaces)?;
        let values = ClearValues {
            colors: std::array::from_fn(|index| {
                Some((surfaces.colors[index].as_ref()?.format, wanted.colors[index]?, masks[index]))
            }),
            depth: wanted.depth.filter(|_| surfaces.depth.is_some() && self.pipeline.depth_write),
            stencil: surfaces
                .stencil
                .as_ref()
                .and(wanted.stencil)
                .map(|value| (value as u32, self.pipeline.stencil[0].write_mask as u8)),
        };
        self.clear_targets(targets, rect, &values)?;
        self.clear_further_layers(&surfaces, rect, &values)
    }

    pub(super) fn discard_attachments(
        &mut self,
        framebuffer: FramebufferRef,
        attachments: &[Attachment],
        region: Option<Region>,
    ) -> Result<()> {
        let chosen = self.choose_framebuffer(framebuffer, Side::Draw)?;
        let draw_buffers = self.framebuffer_state(&chosen).draw_buffers;
        let (mut colors, mut aspects) = ([false; MAX_COLOR_TARGETS], Aspects::empty());
        for &attachment in attachments {
            if let Chosen::Object(_) = chosen {
                self.attachment_points(attachment)?;
            } else {
                use Attachment::{Window, WindowColor, WindowDepth, WindowStencil};
                let exists = matches!(attachment, WindowColor | WindowDepth | WindowStencil)
                    || matches!(attachment, Window(buffer) if buffer < WindowBuffer::Front || buffer >= WindowBuffer::Aux0);
                require!(exists, InvalidEnum, "the default framebuffer has no {attachment:?}");
            }
            match attachment {
                Attachment::Depth | Attachment::WindowDepth => aspects |= Aspects::DEPTH,
                Attachment::Stencil | Attachment::WindowStencil => aspects |= Aspects::STENCIL,
                Attachment::DepthStencil => aspects |= Aspects::DEPTH | Aspects::STENCIL,
                // Only what is drawn to has stores to save. A window's colour may still be shown.
                Attachment::Color(index) => (0..MAX_COLOR_TARGETS)
                    .for_each(|at| colors[at] |= draw_buffers[at] == ColorBuffer::Attachment(index)),
                _ => {}
            }
        }
        let Ok(surfaces) = self.examine(&chosen, Side::Draw)? else { return Ok(()) };
        let colors = surfaces
            .colors
            .iter()
            .zip(colors)
            .filter_map(|(image, named)| Some((image.as_ref().filter(|_| named)?, Aspects::COLOR)));
        let others = aspects.iter().filter_map(|aspect| Some((surfaces.aspect(aspect)?, aspect)));
        for (image, aspect) in colors.chain(others) {
            if region.is_none_or(|region| Crop::new(region, image.size).kept[..2] == image.size[..2]) {
                self.discard_image(image, aspect)?;
            }
        }
        Ok(())
    }
}
