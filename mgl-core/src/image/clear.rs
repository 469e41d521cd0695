//! Filling images with one value. A device clears whole texels; under a write mask, a draw does it.

use mgl_hal::{self as hal, Aspects, Encoding, MAX_COLOR_TARGETS, TextureUses};
use mgl_state::pixels::{tight_bytes, zeroed};

use super::framebuffer::Surfaces;
use super::internal_draw::Pass;
use super::reach::Use;
use super::{Image, StoredFormat};
use crate::{Context, Result};

/// What a clear writes.
#[derive(Clone, Copy, Default)]
pub(crate) struct ClearValues {
    /// By colour target: its format, the value, and the channels to write, with red as bit 0.
    pub colors: [Option<(StoredFormat, [f64; 4], u8)>; MAX_COLOR_TARGETS],
    pub depth: Option<f64>,
    /// The value, and the bits to write.
    pub stencil: Option<(u32, u8)>,
}

/// A colour as the device takes it: within the GL format's range, with defaults in the channels that GL lacks.
fn color_words(format: StoredFormat, color: [f64; 4]) -> [u32; 4] {
    let (present, bits) = (format.gl.base().channels(), format.gl.bits());
    std::array::from_fn(|at| {
        let value = if present[at] { color[at] } else { f64::from(at == 3) };
        let span = (1u64 << bits[at].max(2)) as f64;
        match format.encoding() {
            Encoding::Uint => value.clamp(0.0, span - 1.0) as u32,
            Encoding::Sint => value.clamp(-span / 2.0, span / 2.0 - 1.0) as i32 as u32,
            Encoding::Snorm => (value.clamp(-1.0, 1.0) as f32).to_bits(),
            Encoding::Float => (value as f32).to_bits(),
            _ => (value.clamp(0.0, 1.0) as f32).to_bits(),
        }
    })
}

impl Context {
    /// Clears a rectangle in all layers of some targets.
    pub(crate) fn clear_targets(&mut self, targets: hal::Targets, rect: hal::Rect, values: &ClearValues) -> Result<()> {
        let mut clear = hal::Clear { targets, rect, ..Default::default() };
        let colors = values.colors.iter().enumerate().filter_map(|(index, color)| Some((index, (*color)?)));
        let is_whole = |format: StoredFormat, mask: u8| format.channel_mask() & !mask == 0;
        for (index, (format, color, _)) in colors.clone().filter(|&(_, (format, _, mask))| is_whole(format, mask)) {
            clear.color_mask |= 1 << index;
            clear.colors[index] = color_words(format, color);
        }
        if let Some(depth) = values.depth {
            clear.aspects |= Aspects::DEPTH;
            clear.depth = if depth.is_nan() { 0.0 } else { depth.clamp(0.0, 1.0) as f32 };
        }
        if let Some((value, u8::MAX)) = values.stencil {
            (clear.aspects, clear.stencil) = (clear.aspects | Aspects::STENCIL, value & 0xff);
        }
        if clear.color_mask != 0 || !clear.aspects.is_empty() {
            self.device.check(self.queue.clear(&clear))?;
        }

        for (index, (format, color, mask)) in colors {
            if !is_whole(format, mask) && mask & format.channel_mask() != 0 {
                let words = color_words(format, color);
                self.run_in_layers(&mut Pass::fill(targets, rect, index, mask & format.channel_mask(), words))?;
            }
        }
        if let Some((value, mask @ 1..=0xfe)) = values.stencil {
            let mut pass = Pass::new(targets, rect, &["void main() {}"]);
            pass.stencil(hal::Compare::Always, hal::StencilOp::Replace, value & 0xff, mask);
            self.run_in_layers(&mut pass)?;
        }
        Ok(())
    }

    fn run_in_layers(&mut self, pass: &mut Pass<'_>) -> Result<()> {
        let targets = pass.state.targets;
        (0..targets.layers).try_for_each(|layer| {
            let one = |target: hal::Target| match target.texture {
                Some(_) => hal::Target { first_layer: target.first_layer + layer, layered: false, ..target },
                None => target,
            };
            let (colors, depth_stencil) = (targets.colors.map(one), one(targets.depth_stencil));
            pass.state.targets = hal::Targets { colors, depth_stencil, layers: 1, ..targets };
            self.run_pass(pass)
        })
    }

    /// Clears the layers that some images of a layered framebuffer have beyond those that all of them have.
    pub(crate) fn clear_further_layers(
        &mut self,
        surfaces: &Surfaces,
        rect: hal::Rect,
        values: &ClearValues,
    ) -> Result<()> {
        let Some(common) = surfaces.layers else { return Ok(()) };
        let colors = surfaces.colors.iter().zip(values.colors).map(|(image, color)| {
            let mut values = ClearValues::default();
            values.colors[0] = color;
            (image.as_ref(), values)
        });
        let depth = (surfaces.depth.as_ref(), ClearValues { depth: values.depth, ..Default::default() });
        let stencil = (surfaces.stencil.as_ref(), ClearValues { stencil: values.stencil, ..Default::default() });
        for (image, values) in colors.chain([depth, stencil]) {
            let Some(image) = image.filter(|image| image.size[2] > common) else { continue };
            let image = self.reach(image.clone(), Use::RENDER)?;
            image
                .each_layer()
                .skip(common as usize)
                .try_for_each(|layer| self.clear_targets(layer.targets(), rect, &values))?;
        }
        Ok(())
    }

    /// Tells the device that some aspects of an image are no longer needed, if the image is whole layers.
    pub(crate) fn discard_image(&mut self, image: &Image, aspects: Aspects) -> Result<()> {
        if image.size[..2] != image.storage.level_size(image.level)[..2] || image.storage.aliases.exist() {
            return Ok(());
        }
        self.device.check(self.queue.invalidate(&image.region(aspects)))
    }

    /// Fills some aspects of an image with a texel, whose first two numbers are depth and stencil if it has those.
    pub(crate) fn fill_image(&mut self, image: &Image, aspects: Aspects, texel: [f64; 4]) -> Result<()> {
        // The numbers are the stored ones, which a clear through the sRGB curve would change.
        let own = image.storage.format;
        let direct = image.format.linear() == own || image.format == own && self.switches_srgb();
        if !image.storage.shape.uses.contains(TextureUses::RENDER) || !direct && image.samples() == 1 {
            return self.upload(image, aspects, |layout| {
                let mut bytes = zeroed(tight_bytes(layout.bytes(), image.size))?;
                let (first, rest) = bytes.split_at_mut(layout.bytes());
                layout.encode(texel, first);
                rest.chunks_exact_mut(first.len()).for_each(|other| other.copy_from_slice(first));
                Ok(bytes)
            });
        }
        if image.storage.is_sliced() {
            return image.each_layer().try_for_each(|layer| self.fill_image(&layer.sliced(), aspects, texel));
        }
        let image = self.reach(image.linear(), Use::RENDER)?;
        let mut values = ClearValues {
            depth: aspects.contains(Aspects::DEPTH).then_some(texel[0]),
            stencil: aspects.contains(Aspects::STENCIL).then_some((texel[1] as i64 as u32, u8::MAX)),
            ..Default::default()
        };
        values.colors[0] = aspects.contains(Aspects::COLOR).then_some((image.format, texel, 0xf));
        image.each_layer().try_for_each(|layer| self.clear_targets(layer.targets(), layer.rect(), &values))
    }
}
