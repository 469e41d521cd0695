//! Giving textures their images (GL 4.6 §8.5 to §8.9, §8.18, §8.19).

use std::ops::Range;

use mgl_hal::TextureUses;
use mgl_state::pixels::ImageSpan;
use mgl_state::{gl_error, require};

use super::addressing::{Addressed, Crop, has_pixels};
use super::texture_contents::{require_block_count, upload_aspects};
use crate::context::Dirty;
use crate::image::storage::chain_length;
use crate::image::texture::{
    BufferTexture, FixedStorage, Level, LevelShape, TextureData, TextureObject, borders, dimension, max_size, swap_axes,
};
use crate::image::{Image, StoredFormat, supported_samples};
use crate::{
    Blocks, Buffer, Context, Extent, ImageTarget, InternalFormat, Pixels, Region, Result, Texture, TextureImages,
    TextureRef, TextureTarget,
};

/// An image that a command asks for.
#[derive(Clone, Copy)]
struct Request {
    level: u32,
    format: InternalFormat,
    extent: Extent,
    border: u32,
    /// The least samples and whether their locations are fixed, for a multisample image.
    samples: Option<(u32, bool)>,
}

impl Request {
    fn new(level: u32, format: InternalFormat, extent: Extent, border: u32) -> Self {
        Self { level, format, extent, border, samples: None }
    }

    /// What is kept of the application's pixels: all but the border.
    fn crop(&self, target: TextureTarget, shape: &LevelShape) -> Crop {
        let offset = borders(target, self.border).map(|border| -(border as i32));
        Crop::new(Region { offset, extent: self.extent }, swap_axes(target, shape.size))
    }
}

fn require_mutable(data: &TextureData) -> Result<()> {
    require!(data.fixed.is_none(), InvalidOperation, "the texture's storage is fixed");
    Ok(())
}

impl Context {
    /// The texture of a `glTexImage*`, `glCompressedTexImage*` or `glCopyTexImage*` command.
    fn address_image(&mut self, target: ImageTarget, extent: Extent, proxies: bool) -> Result<Addressed> {
        self.address(target.into(), |target, _| {
            let own = target.texture_target();
            let fits = if let ImageTarget::Proxy(own) = target {
                proxies && !own.is_multisample()
            } else {
                has_pixels(target, false)
            };
            fits && own.dimensions() == extent.dimensions
        })
    }

    pub(super) fn require_offered(&self, format: InternalFormat) -> Result<()> {
        require!(
            self.is_compatibility() || !format.base().is_legacy(),
            InvalidEnum,
            "{format} needs the compatibility profile"
        );
        Ok(())
    }

    /// The samples that an image gets, if it can have as many as were asked for.
    pub(super) fn granted_samples(&self, format: InternalFormat, requested: u32) -> Result<u32> {
        let granted = supported_samples(self.offered_samples(format), requested).or((requested == 1).then_some(1));
        granted.ok_or_else(|| gl_error!(InvalidOperation, "an image of {format} cannot have {requested} samples"))
    }

    /// The shape of a new image. `None` if it is too much for a proxy, where that is no error.
    fn plan(&self, addressed: &Addressed, data: &TextureData, request: Request) -> Result<Option<LevelShape>> {
        let (Request { level, format, extent, border, .. }, target) = (request, data.target);
        self.require_level(target, level)?;
        let has_borders = self.is_compatibility() && target != TextureTarget::Rectangle;
        require!(border <= u32::from(has_borders), InvalidValue, "this texture cannot have a border of {border}");
        self.require_offered(format)?;
        let is_compressed = format.compression().is_some();
        let never_compressed =
            matches!(target, TextureTarget::D1 | TextureTarget::Rectangle) || target.is_multisample();
        require!(!is_compressed || !never_compressed, InvalidEnum, "a texture of {target} cannot be compressed");
        // A sized colour format that cannot be rendered to only has no sample counts, which is the next error.
        let could_render = format.is_renderable() || format.is_sized();
        require!(!target.is_multisample() || could_render, InvalidEnum, "{format} cannot be rendered to");
        require!(format.allows_target(target), InvalidOperation, "a texture of {target} cannot have {format}");
        require!(!is_compressed || border == 0, InvalidOperation, "a compressed image cannot have a border");
        require!(request.samples.is_none_or(|(samples, _)| samples > 0), InvalidValue, "the number of samples is 0");
        require_mutable(data)?;

        let fit = || {
            let limit = max_size(&self.device.capabilities.limits, target);
            let (borders, spatial) = (borders(target, border), borders(target, 1));
            let mut size = [0; 3];
            for axis in 0..3 {
                let inner = extent.size[axis]
                    .checked_sub(2 * borders[axis])
                    .filter(|&inner| inner <= limit[axis] >> (level * spatial[axis]));
                size[axis] = inner
                    .ok_or_else(|| gl_error!(InvalidValue, "level {level} cannot have the size {:?}", extent.size))?;
            }
            require!(!target.is_cube() || size[0] == size[1], InvalidValue, "the faces of a cube map must be square");
            require!(
                target != TextureTarget::CubeArray || size[2] % 6 == 0,
                InvalidValue,
                "{} faces are not whole cubes",
                size[2]
            );
            let stored = StoredFormat::choose(&self.device.capabilities, format, dimension(target))?;
            let samples =
                request.samples.map(|(samples, _)| self.granted_samples(format, samples)).transpose()?.unwrap_or(0);
            let fixed_sample_locations = request.samples.is_none_or(|(_, fixed)| fixed);
            let shape =
                LevelShape { format, stored, size: swap_axes(target, size), border, samples, fixed_sample_locations };
            require!(
                data.storage_shape(&shape, 1).fits_memory(&self.device, stored.device),
                OutOfMemory,
                "the image is too large"
            );
            Ok(shape)
        };
        if addressed.is_proxy() { Ok(fit().ok()) } else { fit().map(Some) }
    }

    /// Defines one image of a mutable texture. `check` has the errors of its contents, and what it returns is given to
    /// `fill` unless the image is empty or a proxy's.
    fn define<T>(
        &mut self,
        addressed: &Addressed,
        request: Request,
        check: impl FnOnce(&mut Self, Crop) -> Result<T>,
        fill: impl FnOnce(&mut Self, Image, T) -> Result<()>,
    ) -> Result<()> {
        let data = &mut *addressed.texture.data();
        let shape = self.plan(addressed, data, request)?;
        let Some(shape) = shape.filter(|_| !addressed.is_proxy()) else {
            data.set_level(request.level, 0, shape.map(|shape| Level { shape, image: None }));
            return Ok(());
        };
        let contents = check(self, request.crop(data.target, &shape))?;
        self.or_undo(&addressed.texture, data, |gl, data| {
            if let Some(image) = gl.define_level(&addressed.texture, data, (request.level, addressed.face()), shape)? {
                fill(gl, image, contents)?;
            }
            gl.level_written(&addressed.texture, data, request.level)
        })
    }

    fn fix(&mut self, texture: TextureRef, levels: u32, request: Request) -> Result<()> {
        let Request { format, extent, samples, .. } = request;
        let addressed = self.address(texture, |target, _| {
            let own = target.texture_target();
            let fits = !matches!(target, ImageTarget::Face(_)) && own != TextureTarget::Buffer;
            fits && own.dimensions() == extent.dimensions && own.is_multisample() == samples.is_some()
        })?;
        let data = &mut *addressed.texture.data();
        require!(format.is_sized(), InvalidEnum, "{format} is not a sized format");
        require!(levels > 0 && !extent.size.contains(&0), InvalidValue, "fixed storage cannot be empty");
        let chain = if data.target.has_mipmaps() {
            chain_length(dimension(data.target), swap_axes(data.target, extent.size))
        } else {
            1
        };
        require!(levels <= chain, InvalidOperation, "a size of {:?} has no {levels} levels", extent.size);
        let is_default = addressed.texture.name == 0 && !addressed.is_proxy();
        require!(!is_default, InvalidOperation, "a default texture cannot have fixed storage");
        match self.plan(&addressed, data, request)? {
            Some(shape) if !addressed.is_proxy() => return self.fix_storage(&addressed.texture, data, shape, levels),
            Some(shape) => data.set_chain(&shape, levels, |_| None),
            None => data.clear_levels(),
        }
        Ok(())
    }
}

impl TextureImages for Context {
    fn texture_storage(
        &mut self,
        texture: TextureRef,
        levels: u32,
        format: InternalFormat,
        extent: Extent,
    ) -> Result<()> {
        self.fix(texture, levels, Request::new(0, format, extent, 0))
    }

    fn texture_storage_multisample(
        &mut self,
        texture: TextureRef,
        samples: u32,
        format: InternalFormat,
        extent: Extent,
        fixed_sample_locations: bool,
    ) -> Result<()> {
        self.fix(
            texture,
            1,
            Request { samples: Some((samples, fixed_sample_locations)), ..Request::new(0, format, extent, 0) },
        )
    }

    fn texture_view(
        &mut self,
        view: Texture,
        target: TextureTarget,
        original: Texture,
        format: InternalFormat,
        levels: Range<u32>,
        layers: Range<u32>,
    ) -> Result<()> {
        let original = self.texture_value(original)?;
        let is_unused =
            self.images.textures.is_reserved(view.name()) && self.images.textures.get(view.name()).is_none();
        require!(is_unused, InvalidOperation, "{view} is not a generated name that was never bound");
        let data = &mut *original.data();
        let (Some(fixed), Some(shape)) = (data.fixed.clone(), data.whole_level(0)) else {
            return Err(gl_error!(InvalidOperation, "texture {} has no fixed storage", original.name));
        };
        require!(data.target.can_view_as(target), InvalidOperation, "{} cannot be viewed as {target}", data.target);
        require!(shape.format.can_view_as(format), InvalidOperation, "{} cannot be viewed as {format}", shape.format);
        let clamp = |range: &Range<u32>, own: &Range<u32>| range.start..range.end.min(own.len() as u32);
        let (levels, taken) = (clamp(&levels, &fixed.levels), clamp(&layers, &fixed.layers));
        require!(
            !levels.is_empty() && !taken.is_empty(),
            InvalidValue,
            "the view has none of the texture's levels or layers"
        );
        let count = taken.len() as u32;
        let fits = match target {
            TextureTarget::Cube => count == 6,
            TextureTarget::CubeArray => count.is_multiple_of(6),
            _ => target.is_array() || layers.len() == 1,
        };
        require!(fits, InvalidValue, "a view of {target} cannot have {} layers", layers.len());
        let mut first = shape.minified(data.target, levels.start);
        require!(
            !target.is_cube() || first.size[0] == first.size[1],
            InvalidOperation,
            "the faces of a cube map must be square"
        );
        first.format = format;
        if format != shape.format {
            first.stored = StoredFormat::choose(&self.device.capabilities, format, dimension(target))?;
        }
        if target != TextureTarget::D3 {
            first.size[2] = if target == TextureTarget::Cube { 1 } else { count };
        }

        self.add_uses(&original, data, TextureUses::REINTERPRET | TextureUses::STORAGE)?;
        data.fixed = Some(FixedStorage { shared: true, ..fixed.clone() });
        let images =
            levels.clone().map(|level| self.gather(&original, data, level..level + 1)).collect::<Result<Vec<_>>>()?;
        let object = TextureObject::new(view.name(), target, self.is_compatibility());
        let mut own = object.data();
        own.set_chain(&first, levels.len() as u32, |level| {
            let image = images[level as usize].seen_as(first.stored);
            Some(if target == TextureTarget::D3 { image } else { image.layers(taken.start, count) })
        });
        let within = |range: Range<u32>, own: &Range<u32>| own.start + range.start..own.start + range.end;
        let (levels, layers) = (within(levels, &fixed.levels), within(taken, &fixed.layers));
        own.fixed = Some(FixedStorage { levels, layers, shared: true, ..fixed });
        own.is_view = true;
        drop(own);
        self.images.textures.bind(view.name(), false, || object);
        Ok(())
    }

    fn texture_buffer(
        &mut self,
        texture: TextureRef,
        format: InternalFormat,
        buffer: Option<Buffer>,
        range: Option<Range<usize>>,
    ) -> Result<()> {
        let texture = self.address(texture, |target, _| target == TextureTarget::Buffer.into())?.texture;
        self.require_offered(format)?;
        require!(format.is_buffer_format(), InvalidEnum, "a buffer texture cannot have {format}");
        let buffer = buffer.map(|buffer| self.buffer_object(buffer)).transpose()?;
        let (mut start, mut length) = (0, None);
        if let Some((buffer, range)) = buffer.as_ref().zip(range) {
            let offset = range.start;
            require!(!range.is_empty(), InvalidValue, "the range of bytes at offset {} is empty", offset as isize);
            let range = buffer.range(offset, range.len())?;
            let alignment = self.device.capabilities.limits.buffer_view_alignment.max(1) as usize;
            require!(
                range.start % alignment == 0,
                InvalidValue,
                "the offset {offset} is not a multiple of {alignment}"
            );
            (start, length) = (range.start, Some(range.len()));
        }
        texture.data().buffer = BufferTexture::of(format, buffer, start, length);
        self.texture_changed(&texture, Dirty::TEXTURES | Dirty::IMAGES);
        Ok(())
    }

    fn tex_image(
        &mut self,
        target: ImageTarget,
        level: u32,
        format: InternalFormat,
        extent: Extent,
        border: u32,
        pixels: Pixels<'_>,
    ) -> Result<()> {
        let addressed = self.address_image(target, extent, true)?;
        pixels.format.check_type(pixels.ty, self.is_compatibility())?;
        let aspects = upload_aspects(pixels.format, format)?;
        let check = |gl: &mut Self, crop: Crop| {
            let (client, length) = crop.client_image(pixels.format, pixels.ty, &gl.images.unpack)?;
            Ok((client, gl.unpack_memory(pixels.data, length, pixels.ty.element_bytes())?))
        };
        self.define(&addressed, Request::new(level, format, extent, border), check, |gl, image, (client, memory)| {
            memory.map_or(Ok(()), |memory| gl.unpack_image(image, aspects, &client, &memory))
        })
    }

    fn tex_image_multisample(
        &mut self,
        target: ImageTarget,
        samples: u32,
        format: InternalFormat,
        extent: Extent,
        fixed_sample_locations: bool,
    ) -> Result<()> {
        let own = target.texture_target();
        let addressed =
            self.address(target.into(), |_, _| own.is_multisample() && own.dimensions() == extent.dimensions)?;
        let request =
            Request { samples: Some((samples, fixed_sample_locations)), ..Request::new(0, format, extent, 0) };
        self.define(&addressed, request, |_, _| Ok(()), |_, _, ()| Ok(()))
    }

    fn compressed_tex_image(
        &mut self,
        target: ImageTarget,
        level: u32,
        extent: Extent,
        border: u32,
        blocks: Blocks<'_>,
    ) -> Result<()> {
        let addressed = self.address_image(target, extent, true)?;
        let unspecific = || gl_error!(InvalidEnum, "{} is not a specific compressed format", blocks.format);
        let compression = blocks.format.compression().ok_or_else(unspecific)?;
        let check = |gl: &mut Self, _| {
            require_block_count(compression, extent, blocks.size)?;
            let span = ImageSpan::compressed(compression, &gl.images.unpack, extent.size, extent.dimensions)?;
            Ok((span, gl.unpack_memory(blocks.data, span.end, 1)?))
        };
        self.define(
            &addressed,
            Request::new(level, blocks.format, extent, border),
            check,
            |gl, image, (span, memory)| memory.map_or(Ok(()), |memory| gl.unpack_blocks(&image, &span, &memory)),
        )
    }

    fn copy_tex_image(
        &mut self,
        target: ImageTarget,
        level: u32,
        format: InternalFormat,
        source: [i32; 2],
        extent: Extent,
        border: u32,
    ) -> Result<()> {
        let addressed = self.address_image(target, extent, false)?;
        let surfaces = self.copy_source()?;
        let check = |gl: &mut Self, crop| Ok((crop, gl.source_for(&surfaces, format)?));
        self.define(&addressed, Request::new(level, format, extent, border), check, |gl, image, (crop, from)| {
            gl.copy_from_framebuffer(&from, source, &image, &crop)
        })
    }
}
