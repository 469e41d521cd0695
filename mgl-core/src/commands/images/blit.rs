//! Copying between framebuffers (GL 4.6 §18.3.1).

use mgl_hal::{self as hal, Aspects, MAX_COLOR_TARGETS};
use mgl_state::require;
use smallvec::SmallVec;

use crate::image::Image;
use crate::image::blit::Mapping;
use crate::image::framebuffer::{Side, Surfaces};
use crate::{BufferMask, Context, Filter, FramebufferRef, Result};

/// Along one axis: the destination's pixels whose centres show the inside of the source, within `bounds`; the source's
/// place at the start of the first; and the scale.
fn clip_axis(
    source: [i32; 2],
    destination: [i32; 2],
    source_size: u32,
    bounds: [u32; 2],
) -> Option<([u32; 2], f64, f64)> {
    let ([from_start, from_end], [to_start, to_end]) = (source.map(f64::from), destination.map(f64::from));
    if from_start == from_end || to_start == to_end {
        return None;
    }
    let scale = (from_end - from_start) / (to_end - to_start);
    let [one, other] = [0.0, source_size.into()].map(|edge| (to_start + (edge - from_start) / scale - 0.5).ceil());
    let first = one.min(other).max(to_start.min(to_end)).max(bounds[0].into());
    let end = one.max(other).min(to_start.max(to_end)).min(bounds[1].into());
    (first < end).then_some(([first as u32, (end - first) as u32], from_start + (first - to_start) * scale, scale))
}

/// The pairs of images that a blit copies between, and what it copies.
fn pairs(
    read: &Surfaces,
    draw: &Surfaces,
    buffers: BufferMask,
    filter: Filter,
) -> Result<SmallVec<[(Image, Image, Aspects); MAX_COLOR_TARGETS + 2]>> {
    let mut pairs = SmallVec::new();
    if let Some(from) = read.colors[0].as_ref().filter(|_| buffers.contains(BufferMask::COLOR)) {
        for to in draw.colors.iter().flatten() {
            let (one, other) = (from.format.gl, to.format.gl);
            let converts = one.kind() == other.kind() || !one.is_integer() && !other.is_integer();
            require!(converts, InvalidOperation, "{one} cannot be copied to {other}");
            require!(filter == Filter::Nearest || !one.is_integer(), InvalidOperation, "integers cannot be filtered");
            pairs.push((from.clone(), to.clone(), Aspects::COLOR));
        }
    }
    let mut aspects = Aspects::empty();
    aspects.set(Aspects::DEPTH, buffers.contains(BufferMask::DEPTH) && read.depth.is_some() && draw.depth.is_some());
    aspects.set(
        Aspects::STENCIL,
        buffers.contains(BufferMask::STENCIL) && read.stencil.is_some() && draw.stencil.is_some(),
    );
    let is_apart = read.apart().or(draw.apart()).is_some();
    let parts =
        if is_apart { [aspects & Aspects::DEPTH, aspects & Aspects::STENCIL] } else { [aspects, Aspects::empty()] };
    for aspects in parts.into_iter().filter(|aspects| !aspects.is_empty()) {
        let Some((from, to)) = read.aspect(aspects).zip(draw.aspect(aspects)) else { continue };
        let (one, other) = (from.format.gl, to.format.gl);
        let depths_agree = (one.kind(), one.bits()[0]) == (other.kind(), other.bits()[0]);
        require!(
            depths_agree || !one.base().has_depth() || !other.base().has_depth(),
            InvalidOperation,
            "{one} cannot be copied to {other}"
        );
        pairs.push((from.clone(), to.clone(), aspects));
    }
    Ok(pairs)
}

impl Context {
    pub(super) fn blit_between(
        &mut self,
        [read, draw]: [FramebufferRef; 2],
        [source, destination]: [[i32; 4]; 2],
        buffers: BufferMask,
        filter: Filter,
    ) -> Result<()> {
        let (read, draw) = (self.choose_framebuffer(read, Side::Read)?, self.choose_framebuffer(draw, Side::Draw)?);
        let (read, draw) = (self.surfaces(&read, Side::Read)?, self.surfaces(&draw, Side::Draw)?);
        require!(
            filter == Filter::Nearest || BufferMask::COLOR.contains(buffers),
            InvalidOperation,
            "depth and stencil cannot be filtered"
        );
        let samples_agree = read.samples == draw.samples || read.samples == 0 || draw.samples == 0;
        require!(
            samples_agree,
            InvalidOperation,
            "the framebuffers have {} and {} samples",
            read.samples,
            draw.samples
        );
        let size = |[x0, y0, x1, y1]: [i32; 4]| [x0.abs_diff(x1), y0.abs_diff(y1)];
        require!(
            read.samples + draw.samples == 0 || size(source) == size(destination),
            InvalidOperation,
            "samples cannot be scaled"
        );
        let pairs = pairs(&read, &draw, buffers, filter)?;

        let hal::Rect { x, y, width, height } = self.pipeline.scissored(0, draw.size[0], draw.size[1]);
        let clip = |axis: usize, bounds| {
            clip_axis(
                [source[axis], source[axis + 2]],
                [destination[axis], destination[axis + 2]],
                read.size[axis],
                bounds,
            )
        };
        let Some((columns, rows)) = clip(0, [x, x + width]).zip(clip(1, [y, y + height])) else { return Ok(()) };
        if !self.condition_passes()? {
            return Ok(());
        }
        self.note_written(&draw);
        let filter = if filter == Filter::Linear { hal::Filter::Linear } else { hal::Filter::Nearest };
        let mapping = Mapping { offset: [columns.1, rows.1, 0.5], scale: [columns.2, rows.2], filter };
        let ([left, width], [bottom, height]) = (columns.0, rows.0);
        for (from, to, aspects) in pairs {
            let from = self.with_srgb_switch(from.layers(0, 1));
            let to = self.with_srgb_switch(to.part([left, bottom, 0], [width, height, 1]));
            self.blit(&from, &to, aspects, mapping)?;
        }
        Ok(())
    }
}
