//! Copying from the read framebuffer to a texture, and between images (GL 4.6 §8.6, §18.3.3).

use mgl_state::pixels::Conversion;
use mgl_state::{gl_error, require};

use super::addressing::Crop;
use crate::image::framebuffer::{Chosen, Side, Surfaces};
use crate::image::texture::LevelShape;
use crate::image::{Image, aspects_of};
use crate::{Context, ImageCorner, ImageObject, InternalFormat, Region, Result, TextureTarget};

impl Context {
    /// The image of a read framebuffer that fills a texture of this format.
    pub(super) fn source_for(&mut self, surfaces: &Surfaces, format: InternalFormat) -> Result<Image> {
        let image = self.image_to_read(surfaces, aspects_of(format.client_format()))?;
        let image =
            image.ok_or_else(|| gl_error!(InvalidOperation, "the read framebuffer has no buffer for {format}"))?;
        let own = image.format.gl;
        require!(own.is_integer() == format.is_integer(), InvalidOperation, "{own} cannot be copied to {format}");
        Ok(image.part([0; 3], [surfaces.size[0].max(1), surfaces.size[1].max(1), 1]))
    }

    /// The read framebuffer, for a command that takes single pixels from it.
    pub(super) fn copy_source(&mut self) -> Result<Surfaces> {
        let chosen = self.bound_framebuffer(Side::Read);
        let surfaces = self.surfaces(&chosen, Side::Read)?;
        let resolves = matches!(chosen, Chosen::Window(_));
        require!(
            resolves || surfaces.samples == 0,
            InvalidOperation,
            "a multisample framebuffer must be resolved first"
        );
        Ok(surfaces)
    }

    /// Fills `destination`, the kept part of a rectangle whose corner in `source` is `corner`.
    pub(super) fn copy_from_framebuffer(
        &mut self,
        source: &Image,
        corner: [i32; 2],
        destination: &Image,
        crop: &Crop,
    ) -> Result<()> {
        let [x, y] = std::array::from_fn(|axis| corner[axis].saturating_add_unsigned(crop.skipped[axis]));
        let inside = Crop::new(Region::d2(x, y, crop.kept[0], crop.kept[1]), source.size);
        if inside.is_empty() {
            return Ok(());
        }
        let from = source.part(inside.origin, inside.kept).linear();
        let ([left, bottom, _], [width, height, _]) = (inside.skipped, inside.kept);
        if destination.size[2] > 1 {
            // The rows of a 1D array are its layers.
            let row =
                |row| (from.part([0, row, 0], [width, 1, 1]), destination.part([left, 0, bottom + row], [width, 1, 1]));
            return (0..height).map(row).try_for_each(|(from, to)| self.transfer_pixels(&from, &to.linear()));
        }
        if destination.format.gl.compression().is_some() && inside.kept != destination.size {
            // Blocks cannot be cut, and what lies outside the framebuffer is undefined anyway.
            let padded = Image::plane(&self.device, from.format, destination.width_and_height(), 1)?;
            self.convert_image(&from, &padded.part(inside.skipped, inside.kept), from.format.aspects())?;
            return self.transfer_pixels(&padded, &destination.linear());
        }
        self.transfer_pixels(&from, &destination.part(inside.skipped, inside.kept).linear())
    }

    /// Copies values between images of one size, with pixel transfer.
    fn transfer_pixels(&mut self, source: &Image, destination: &Image) -> Result<()> {
        let aspects = destination.format.aspects();
        if !self.images.transfer.affects(&source.format.layout(aspects)) {
            return self.convert_image(source, destination, aspects);
        }
        let mut texels = self.download(source, aspects)?;
        texels.bytes = texels.converted(
            &Conversion::pack(texels.layout, texels.layout, source.format.gl, Default::default()),
            texels.layout,
        )?;
        let (transfer, format) = (self.images.transfer.clone(), destination.format.gl);
        self.upload(destination, aspects, |layout| {
            texels.converted(&Conversion::unpack(texels.layout, layout, format, Some(&transfer)), layout)
        })
    }

    /// All of the level that a corner lies in.
    fn corner_level(&mut self, corner: ImageCorner) -> Result<(LevelShape, Image)> {
        let missing = || gl_error!(InvalidValue, "the object has no level {}", corner.level);
        let (name, target) = match corner.object {
            ImageObject::Texture(name, target) => (name, target),
            ImageObject::Renderbuffer(name) => {
                let object = self.images.renderbuffers.get(name.name());
                let object = object.ok_or_else(|| gl_error!(InvalidValue, "{name} is not a renderbuffer"))?;
                let level = object.storage.lock().clone().and_then(|level| Some((level.shape, level.image?)));
                let level = level.ok_or_else(|| gl_error!(InvalidOperation, "renderbuffer {name} has no storage"))?;
                return (corner.level == 0).then_some(level).ok_or_else(missing);
            }
        };
        require!(target != TextureTarget::Buffer, InvalidEnum, "a buffer texture cannot be copied");
        let texture = self.texture_value(name)?;
        require!(texture.target == target, InvalidEnum, "texture {name} is of {}, not {target}", texture.target);
        self.require_level(target, corner.level)?;
        let data = &mut *texture.data();
        // Applications rightly expect to copy level 0 whatever the filter says.
        let levels = data.consistent_levels();
        let is_complete = data.fixed.is_some()
            || levels.is_some_and(|levels| {
                corner.level == levels.start
                    || data.whole_level(levels.start).is_some_and(|base| data.mipmap_end(&base) == levels.end)
            });
        require!(is_complete, InvalidOperation, "texture {name} is not complete");
        let shape = data.whole_level(corner.level).ok_or_else(missing)?;
        self.gather_consistent(&texture, data)?;
        Ok((shape, self.gather(&texture, data, corner.level..corner.level + 1)?))
    }

    pub(super) fn copy_between_objects(
        &mut self,
        source: ImageCorner,
        destination: ImageCorner,
        size: [u32; 3],
    ) -> Result<()> {
        let (from_shape, from) = self.corner_level(source)?;
        let (to_shape, to) = self.corner_level(destination)?;
        let edge = |shape: &LevelShape| if shape.format.compression().is_some() { 4 } else { 1 };
        let to_size = std::array::from_fn(|axis| match (edge(&from_shape), edge(&to_shape)) {
            (from_edge, to_edge) if axis == 2 || from_edge == to_edge => size[axis],
            (1, _) => size[axis].saturating_mul(4),
            _ => size[axis].div_ceil(4),
        });
        let from = block_region(&from, source.offset, size, edge(&from_shape))?;
        let to = block_region(&to, destination.offset, to_size, edge(&to_shape))?;
        let (from_format, to_format) = (from_shape.format, to_shape.format);
        require!(from_format.can_copy_to(to_format), InvalidOperation, "{from_format} cannot be copied to {to_format}");
        require!(
            from_shape.samples == to_shape.samples,
            InvalidOperation,
            "the images have different numbers of samples"
        );
        if size.contains(&0) { Ok(()) } else { self.copy_image(&from, &to) }
    }
}

/// A box in a level whose blocks have this edge. It may reach into the padding of the last block, which is cut off.
fn block_region(level: &Image, offset: [u32; 3], size: [u32; 3], edge: u32) -> Result<Image> {
    let mut kept = size;
    for axis in 0..3 {
        let (edge, end) = (if axis < 2 { edge } else { 1 }, offset[axis].saturating_add(size[axis]));
        require!(
            end <= level.size[axis].next_multiple_of(edge),
            InvalidValue,
            "the region lies outside an image of {:?}",
            level.size
        );
        let aligned = offset[axis].is_multiple_of(edge) && (end.is_multiple_of(edge) || end == level.size[axis]);
        require!(aligned, InvalidValue, "the region cuts through compressed blocks");
        kept[axis] = end.min(level.size[axis]).saturating_sub(offset[axis]);
    }
    Ok(level.part(offset, kept))
}
