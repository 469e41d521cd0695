//! Copying the bits of texels between images, as `glCopyImageSubData` does.

use mgl_hal::{Aspects, Features, Quirks, TextureUses};
use mgl_state::pixels::TexelLayout;

use super::Image;
use super::download::Texels;
use super::formats::linear_twin;
use super::reach::Use;
use super::repack::survives_as_value;
use crate::{Context, Result};

/// The layout in which GL defines a format's bits. One that has none is only ever copied to itself.
fn defined_layout(image: &Image) -> TexelLayout {
    let format = image.format;
    let pixels = format.gl.exact_client_pixels().filter(|_| format.gl.base().is_color());
    pixels.map_or_else(|| format.layout(format.aspects()), |(pixels, ty)| TexelLayout::client(pixels, ty))
}

impl Context {
    /// Copies between images of as many texels or blocks, in formats that GL lets read each other's bits.
    pub(crate) fn copy_image(&mut self, source: &Image, destination: &Image) -> Result<()> {
        self.copy_bits(source, destination, true)
    }

    /// As [`copy_image`](Self::copy_image), for a copy that shaders use. It rather loses a NaN's bits than waits.
    pub(super) fn mirror_image(&mut self, source: &Image, destination: &Image) -> Result<()> {
        self.copy_bits(source, destination, false)
    }

    fn copy_bits(&mut self, source: &Image, destination: &Image, is_exact: bool) -> Result<()> {
        if source.size[2] > 1 && (source.storage.is_sliced() || destination.storage.is_sliced()) {
            return (source.each_layer().zip(destination.each_layer()))
                .try_for_each(|(from, to)| self.copy_bits(&from, &to, is_exact));
        }
        let source = &self.reach(source.clone(), Use::READ)?;
        let destination = &self.reach(destination.clone(), Use::WRITE)?;
        let keeps_blocks = destination.storage.blocks.is_some() || source.storage.blocks.is_some();
        if source.format.has_same_bits(destination.format) && !keeps_blocks {
            if self.can_copy(source, destination) {
                let aspects = source.format.device.aspects();
                return self
                    .device
                    .check(self.queue.copy_texture(&source.region(aspects), &destination.region(aspects)));
            }
            let [from, to] = [source, destination].map(|image| image.seen_as(image.storage.format.linear()));
            if linear_twin(from.format.device) == linear_twin(to.format.device)
                && to.storage.shape.uses.contains(TextureUses::RENDER)
            {
                return self.convert_image(&from, &to, source.format.aspects());
            }
        }
        let keeps_all = [source, destination].iter().all(|image| survives_as_value(image.storage.format.gl));
        if (keeps_all || !is_exact || source.samples() > 1) && self.can_repack(source, destination) {
            return self.repack(source, destination);
        }
        mgl_state::require!(
            source.samples() == 1,
            InvalidOperation,
            "the device cannot copy between these multisample formats"
        );
        let bytes = match source.format.gl.compression() {
            Some(_) => self.read_blocks(source)?,
            None => self.download(source, source.format.aspects())?.into_layout(defined_layout(source))?,
        };
        match destination.format.gl.compression() {
            Some(_) => self.write_blocks(destination, &bytes),
            None => {
                let texels = Texels { bytes, layout: defined_layout(destination) };
                self.upload_texels(destination, destination.format.aspects(), &texels)
            }
        }
    }

    /// Whether the device can copy between images whose bits are alike.
    pub(super) fn can_copy(&self, source: &Image, destination: &Image) -> bool {
        let capabilities = &self.device.capabilities;
        let is_packed = |image: &Image| {
            let format = image.storage.format.device;
            format.aspects() == Aspects::COLOR && format.block_bytes() == 2 && format.channels() > 2
        };
        let mirrors =
            capabilities.quirks.contains(Quirks::COPY_MIRRORS_PACKED) && (is_packed(source) || is_packed(destination));
        let apart = |axis: usize| {
            source.origin[axis] >= destination.origin[axis] + destination.size[axis]
                || destination.origin[axis] >= source.origin[axis] + source.size[axis]
        };
        let overlaps = source.shares_layer(destination) && !apart(0) && !apart(1);
        capabilities.has(Features::COPY_TEXTURE) && !mirrors && !overlaps
    }
}
