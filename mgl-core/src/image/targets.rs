//! What draws and clears write to.

use mgl_hal::{self as hal, Aspects, Encoding, Features, MAX_COLOR_TARGETS};
use mgl_state::format::BaseFormat;
use mgl_state::pipeline::Capability;

use super::Image;
use super::framebuffer::{Side, Surfaces};
use super::reach::Use;
use super::sampling::texture_bit;
use super::storage::Shape;
use crate::context::Dirty;
use crate::{Context, Result};

/// What GL sees of a colour target. Its storage may have more channels, or a wider range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ColorTarget {
    pub encoding: Encoding,
    /// Red is bit 0.
    pub channels: u8,
    /// Whether its alpha is its red.
    pub intensity: bool,
}

/// The draw framebuffer, for a draw.
#[derive(Clone, Debug, Default)]
pub(crate) struct DrawTargets {
    pub hal: hal::Targets,
    /// Whether it has no pixels.
    pub empty: bool,
    pub size: [u32; 2],
    pub colors: [Option<ColorTarget>; MAX_COLOR_TARGETS],
    pub depth_bits: u32,
    pub stencil_bits: u32,
    /// 0 unless it is multisampled.
    pub samples: u32,
    pub layered: bool,
    /// One more than the last draw buffer that has a target.
    pub draw_buffer_count: u32,
    /// Whether every colour target is fixed-point.
    pub fixed_point: bool,
    /// The colour targets that are kept in floats, a bit for each: the unsigned normalised ones, then the signed.
    pub widened: [u8; 2],
}

impl Context {
    /// The draw framebuffer; `GL_INVALID_FRAMEBUFFER_OPERATION` if it is incomplete.
    pub(crate) fn resolve_draw_targets(&mut self) -> Result<DrawTargets> {
        self.release_targets()?;
        let mut surfaces = self.surfaces(&self.bound_framebuffer(Side::Draw), Side::Draw)?;
        let hal = self.device_targets(&mut surfaces, Use { bound: true, ..Use::RENDER })?;
        if !self.device.capabilities.has(Features::FEEDBACK_LOOPS) {
            let images = surfaces.colors.iter().chain([&surfaces.depth, &surfaces.stencil]).flatten();
            self.images.resolved.suspended = images.fold(0, |bits, image| bits | texture_bit(image.storage.handle));
            self.dirty |= Dirty::TEXTURES;
        }
        if self.images.has_aliases {
            self.dirty |= Dirty::TEXTURES | Dirty::IMAGES;
        }
        let colors = surfaces.colors.each_ref().map(|image| {
            image.as_ref().map(|Image { format, .. }| ColorTarget {
                encoding: format.encoding(),
                channels: format.channel_mask(),
                intensity: format.gl.base() == BaseFormat::Intensity,
            })
        });
        let is_fixed =
            |color: &ColorTarget| matches!(color.encoding, Encoding::Unorm | Encoding::Snorm | Encoding::Srgb);
        let widened = [Encoding::Unorm, Encoding::Snorm].map(|encoding| {
            let is_widened = |image: &Image| image.format.is_widened() && image.format.encoding() == encoding;
            surfaces
                .colors
                .iter()
                .rev()
                .fold(0, |bits, image| bits << 1 | u8::from(image.as_ref().is_some_and(is_widened)))
        });
        Ok(DrawTargets {
            hal,
            empty: surfaces.size.contains(&0),
            size: surfaces.size,
            colors,
            depth_bits: surfaces.depth.as_ref().map_or(0, |depth| depth.format.gl.bits()[0].into()),
            stencil_bits: if surfaces.stencil.is_some() { 8 } else { 0 },
            samples: surfaces.samples,
            layered: surfaces.layers.is_some(),
            draw_buffer_count: colors.iter().rposition(Option::is_some).map_or(0, |last| last as u32 + 1),
            fixed_point: colors.iter().flatten().all(is_fixed),
            widened,
        })
    }

    /// An image of a framebuffer as `GL_FRAMEBUFFER_SRGB` has it read and written.
    pub(crate) fn with_srgb_switch(&self, mut image: Image) -> Image {
        if !self.pipeline.enabled.has(Capability::FramebufferSrgb) {
            image.format = image.format.linear();
        }
        image
    }

    /// Notes that a framebuffer is about to be written to.
    pub(crate) fn note_written(&mut self, surfaces: &Surfaces) {
        self.images.front_drawn |= surfaces.has_front;
    }

    /// The image to read some aspects of a framebuffer from, if it has them all.
    pub(crate) fn image_to_read(&mut self, surfaces: &Surfaces, aspects: Aspects) -> Result<Option<Image>> {
        match surfaces.apart().filter(|_| aspects == Aspects::DEPTH | Aspects::STENCIL) {
            Some((depth, stencil)) => self.joined_depth_stencil(depth, stencil, Use::READ).map(Some),
            None => Ok(surfaces.aspect(aspects).cloned()),
        }
    }

    /// The targets of a clear. The images become those that the device writes.
    pub(crate) fn clear_targets_of(&mut self, surfaces: &mut Surfaces) -> Result<hal::Targets> {
        self.device_targets(surfaces, Use::RENDER)
    }

    fn device_targets(&mut self, surfaces: &mut Surfaces, usage: Use) -> Result<hal::Targets> {
        self.note_written(surfaces);
        let [width, height] = surfaces.size.map(|edge| edge.max(1));
        let layered = surfaces.layers.is_some();
        let layers = surfaces.layers.unwrap_or(1);
        let mut targets =
            hal::Targets { width, height, layers, samples: surfaces.samples.max(1), ..Default::default() };
        let reach = |gl: &mut Self, image: Image| {
            // Only a device with views can make some of a texture's layers a layered target.
            let is_subset = layered && image.size[2] < image.storage.level_size(image.level)[2];
            let dimension = is_subset.then(|| Shape::layers(image.size, image.samples(), true).dimension);
            let image = gl.reach(image, Use { dimension, ..usage })?;
            if usage.bound {
                gl.images.drawn.push((&image).into());
            }
            Ok::<_, crate::Error>(image)
        };
        for index in 0..MAX_COLOR_TARGETS {
            let Some(image) = surfaces.colors[index].take() else { continue };
            let image = reach(self, self.with_srgb_switch(image))?;
            // What an image that is attached twice gets is undefined, and a device takes it only once.
            if !surfaces.colors[..index].iter().flatten().any(|earlier| earlier.shares_layer(&image)) {
                targets.colors[index] = image.target(layered);
                surfaces.colors[index] = Some(image);
            }
        }
        let depth_stencil = match surfaces.apart() {
            Some((depth, stencil)) => Some(self.joined_depth_stencil(depth, stencil, usage)?),
            None => surfaces.depth.clone().or_else(|| surfaces.stencil.clone()),
        };
        if let Some(image) = depth_stencil {
            targets.depth_stencil = reach(self, image)?.target(layered);
        }
        Ok(targets)
    }
}
