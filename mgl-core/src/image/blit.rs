//! Copying the values of texels between images, with scaling, conversion and resolving.
//!
//! The ways are tried from the cheapest: the device's copy, its blit, a draw, and for a destination that cannot be
//! drawn to, a draw whose result goes through the host.

use mgl_hal::{self as hal, Aspects, Dimension, Encoding, Features, FormatUses, Quirks, TextureUses};

use super::Image;
use super::reach::Use;
use crate::{Context, Result};

/// Which place in the source each place in the destination shows. Both count texels from their image's origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mapping {
    /// The source's place at the destination's origin. The third is a depth in a 3D source.
    pub offset: [f64; 3],
    /// Source texels for each texel of the destination; negative to mirror.
    pub scale: [f64; 2],
    pub filter: hal::Filter,
}

impl Mapping {
    pub const IDENTITY: Self = Self { offset: [0.0, 0.0, 0.5], scale: [1.0; 2], filter: hal::Filter::Nearest };

    /// The corners in the source's level of a destination of this size, if they lie between texels inside it.
    fn corners(&self, source: &Image, size: [u32; 3]) -> Option<[u32; 4]> {
        let corner = |axis: usize, texels: u32| {
            let place = self.offset[axis] + self.scale[axis] * f64::from(texels);
            let whole = place.round();
            let fits = (place - whole).abs() < 1e-6 && (0.0..=f64::from(source.size[axis])).contains(&whole);
            fits.then(|| source.origin[axis] + whole as u32)
        };
        let corners = [corner(0, 0)?, corner(1, 0)?, corner(0, size[0])?, corner(1, size[1])?];
        (corners[0] != corners[2] && corners[1] != corners[3] && self.offset[2] == 0.5).then_some(corners)
    }
}

fn corners_of(image: &Image) -> [u32; 4] {
    [image.origin[0], image.origin[1], image.origin[0] + image.size[0], image.origin[1] + image.size[1]]
}

/// Whether the destination has a channel for which the source's storage holds something that GL does not see.
fn shows_unused_channel(source: &Image, destination: &Image) -> bool {
    let stored = (1u8 << source.format.device.channels()) - 1;
    source.format.gl.base().is_color()
        && stored & !source.format.channel_mask() & destination.format.channel_mask() != 0
}

impl Context {
    /// Copies the values of some aspects between images of one size.
    pub(crate) fn convert_image(&mut self, source: &Image, destination: &Image, aspects: Aspects) -> Result<()> {
        (source.each_layer().zip(destination.each_layer()))
            .try_for_each(|(from, to)| self.blit(&from, &to, aspects, Mapping::IDENTITY))
    }

    /// Fills one layer from another. Only the source's first layer is read, unless it is 3D.
    pub(crate) fn blit(
        &mut self,
        source: &Image,
        destination: &Image,
        aspects: Aspects,
        mut mapping: Mapping,
    ) -> Result<()> {
        if mapping.scale.map(f64::abs) == [1.0; 2] && mapping.corners(source, destination.size).is_some() {
            mapping.filter = hal::Filter::Nearest;
        }
        let source = &self.reach(source.clone(), Use::READ)?;
        let destination = &self.reach(destination.clone(), Use::WRITE)?;
        if source.shares_layer(destination) {
            let copy = self.copied(source)?;
            return self.blit(&copy, destination, aspects, mapping);
        }
        if self.blit_natively(source, destination, aspects, mapping)? {
            return Ok(());
        }
        let keeps_samples = destination.samples() > 1 && self.device.capabilities.has(Features::MULTISAMPLE_VIEWS);
        if source.samples() > 1 && !keeps_samples && self.can_resolve(source) {
            let resolved = self.resolved(source)?;
            return self.blit(&resolved, destination, aspects, mapping);
        }
        let drawable = destination.storage.shape.uses.contains(TextureUses::RENDER)
            && destination.format.gl.compression().is_none();
        for aspect in aspects {
            if drawable {
                self.draw_image(source, destination, aspect, mapping)?;
                continue;
            }
            // The host writes bits, so where the destination has the sRGB curve, the source's stays too.
            let source = if destination.format.encoding() == Encoding::Srgb { source.linear() } else { source.clone() };
            let texels = self.download_drawn(&source, aspect, destination.width_and_height(), mapping)?;
            self.upload_texels(destination, aspect, &texels)?;
        }
        Ok(())
    }

    /// Has the device copy or blit, if it can.
    fn blit_natively(
        &mut self,
        source: &Image,
        destination: &Image,
        aspects: Aspects,
        mapping: Mapping,
    ) -> Result<bool> {
        let Some(source_corners) = mapping.corners(source, destination.size) else { return Ok(false) };
        let is_in_range = [Encoding::Unorm, destination.format.encoding()].contains(&source.format.encoding());
        let needs_clamp = destination.format.is_widened() && !is_in_range;
        if shows_unused_channel(source, destination) || destination.format.gl.compression().is_some() || needs_clamp {
            return Ok(false);
        }
        let (from, to) = (source.storage.format.device, destination.storage.format.device);
        let alike = source.format.device == destination.format.device && !from.is_compressed();
        let unscaled = mapping.scale == [1.0; 2];
        if alike && unscaled && source.samples() == destination.samples() && aspects == destination.format.aspects() {
            let part = Image {
                origin: [source_corners[0], source_corners[1], source.origin[2]],
                size: destination.size,
                ..source.clone()
            };
            if self.can_copy(&part, destination) {
                let held = to.aspects();
                self.device.check(self.queue.copy_texture(&part.region(held), &destination.region(held)))?;
                return Ok(true);
            }
        }

        let capabilities = &self.device.capabilities;
        let picks_texels = mapping.filter == hal::Filter::Nearest && source.samples() == 1;
        let own_formats = (source.format.device, destination.format.device) == (from, to);
        let converts = match (from.encoding(), to.encoding()) {
            // Some drivers blit both aspects when asked for one.
            _ if aspects != Aspects::COLOR => from == to && aspects == destination.format.aspects(),
            (Encoding::Uint | Encoding::Sint, _) | (_, Encoding::Uint | Encoding::Sint) => {
                from.encoding() == to.encoding()
            }
            _ => true,
        };
        let resolves = aspects == Aspects::COLOR && from == to && source_corners == corners_of(destination);
        let misplaces = capabilities.quirks.contains(Quirks::BLIT_IGNORES_LAYER) && destination.origin[2] > 0;
        let possible = (own_formats || alike && from == to && from.encoding() == Encoding::Srgb && picks_texels)
            && converts
            && destination.samples() == 1
            && (source.samples() == 1 || resolves)
            && source.storage.supports(FormatUses::BLIT)
            && destination.storage.supports(FormatUses::BLIT)
            && (mapping.filter == hal::Filter::Nearest || aspects == Aspects::COLOR && source.storage.supports(FormatUses::FILTER))
            // Drivers filter a 3D texture between its slices, or lose the slice when only one side is 3D.
            && [source, destination].iter().all(|image| image.storage.shape.dimension != Dimension::D3)
            && !misplaces;
        if possible {
            self.device_blit(source, source_corners, destination, aspects, mapping.filter)?;
        }
        Ok(possible)
    }

    fn device_blit(
        &mut self,
        source: &Image,
        source_corners: [u32; 4],
        destination: &Image,
        aspects: Aspects,
        filter: hal::Filter,
    ) -> Result<()> {
        let [source_target, destination_target] =
            [source, destination].map(|image| image.seen_as(image.storage.format).target(false));
        let blit = hal::Blit {
            source: source_target,
            destination: destination_target,
            source_corners,
            destination_corners: corners_of(destination),
            aspects,
            filter,
        };
        self.device.check(self.queue.blit(&blit))
    }

    /// Whether the device's resolve is right for this image. It averages in the storage's own format.
    fn can_resolve(&self, image: &Image) -> bool {
        let suits = image.format.device == image.storage.format.device && image.format.gl.base().is_color();
        image.storage.supports(FormatUses::BLIT)
            && (suits || !self.device.capabilities.has(Features::MULTISAMPLE_VIEWS))
    }

    /// One layer of a multisample image, with one sample for each texel.
    pub(super) fn resolved(&mut self, image: &Image) -> Result<Image> {
        let [.., right, top] = corners_of(image);
        let whole = Image::plane(&self.device, image.storage.format, [right, top], 1)?;
        let resolved =
            whole.part([image.origin[0], image.origin[1], 0], [image.size[0], image.size[1], 1]).seen_as(image.format);
        match self.can_resolve(image) {
            true => self.device_blit(
                image,
                corners_of(image),
                &resolved,
                image.format.device.aspects(),
                hal::Filter::Nearest,
            )?,
            false => image
                .format
                .aspects()
                .iter()
                .try_for_each(|aspect| self.draw_image(image, &resolved, aspect, Mapping::IDENTITY))?,
        }
        Ok(resolved)
    }

    /// A copy of an image's first layer.
    pub(super) fn copied(&mut self, image: &Image) -> Result<Image> {
        let copy = Image::plane(&self.device, image.format, image.width_and_height(), image.samples())?;
        self.copy_image(&image.layers(0, 1), &copy)?;
        Ok(copy)
    }
}
