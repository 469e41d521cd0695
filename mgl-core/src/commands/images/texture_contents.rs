//! Writing and reading the texels of textures (GL 4.6 §8.6, §8.7, §8.11.4, §8.14.4, §8.20, §8.21).

use mgl_hal::Aspects;
use mgl_state::format::Compression;
use mgl_state::pixels::{Conversion, ImageSpan, PackOptions, TexelLayout};
use mgl_state::{gl_error, require};

use super::addressing::{Addressed, Crop, has_pixels, require_cube_complete};
use crate::image::aspects_of;
use crate::image::texture::{TextureData, TextureObject};
use crate::{
    Blocks, Context, Extent, ImageCorner, ImageTarget, InternalFormat, PixelDestination, PixelFormat, Pixels,
    PixelsMut, Region, Result, Texture, TextureContents, TextureRef, TextureTarget,
};

/// What pixels of this format write of an image, if they can fill it.
#[inline]
pub(super) fn upload_aspects(pixels: PixelFormat, format: InternalFormat) -> Result<Aspects> {
    pixels.check_upload_to(format)?;
    Ok(aspects_of(pixels) & aspects_of(format.client_format()))
}

pub(super) fn require_block_count(compression: Compression, extent: Extent, bytes: usize) -> Result<()> {
    let fits = compression.image_bytes(extent.size) == Some(bytes);
    require!(fits, InvalidValue, "{bytes} bytes are not the blocks of an image of {:?}", extent.size);
    Ok(())
}

/// The error of a command that takes the faces of a cube map as one image.
fn require_faces_agree(addressed: &Addressed, data: &TextureData, level: u32) -> Result<()> {
    if addressed.spans_faces() { require_cube_complete(data, level) } else { Ok(()) }
}

fn whole(texture: std::sync::Arc<TextureObject>) -> Addressed {
    Addressed { target: texture.target.into(), texture }
}

impl Context {
    /// The texture of a command that reads an image.
    fn address_read(&mut self, texture: TextureRef, level: u32, region: Option<Region>) -> Result<Addressed> {
        let addressed = self.address(texture, has_pixels)?;
        self.require_level(addressed.texture.target, level)?;
        if region.is_none() {
            require_faces_agree(&addressed, &addressed.texture.data(), level)?;
        }
        Ok(addressed)
    }

    #[inline(never)]
    fn replace_region(&mut self, texture: TextureRef, level: u32, region: Region, pixels: Pixels<'_>) -> Result<()> {
        let addressed = self.address_region(texture, region.extent.dimensions)?;
        pixels.format.check_type(pixels.ty, self.is_compatibility())?;
        let data = &mut *addressed.texture.data();
        let located = self.locate_defined(&addressed, data, level, Some(region))?;
        require_faces_agree(&addressed, data, level)?;
        let aspects = upload_aspects(pixels.format, located.shape.format)?;
        located.require_whole_blocks()?;
        let (client, length) = located.crop.client_image(pixels.format, pixels.ty, &self.images.unpack)?;
        let memory = self.unpack_memory(pixels.data, length, pixels.ty.element_bytes())?;
        let Some((image, memory)) = located.image.zip(memory) else { return Ok(()) };
        self.unpack_image(image, aspects, &client, &memory)?;
        self.level_written(&addressed.texture, data, level)
    }
}

impl TextureContents for Context {
    #[inline]
    fn texture_sub_image(&mut self, texture: TextureRef, level: u32, region: Region, pixels: Pixels<'_>) -> Result<()> {
        self.upload_tile(texture, level, &region, &pixels)
            .unwrap_or_else(|| self.replace_region(texture, level, region, pixels))
    }

    fn compressed_texture_sub_image(
        &mut self,
        texture: TextureRef,
        level: u32,
        region: Region,
        blocks: Blocks<'_>,
    ) -> Result<()> {
        let Extent { size, dimensions } = region.extent;
        let addressed = self.address_region(texture, dimensions)?;
        let unspecific = || gl_error!(InvalidEnum, "{} is not a specific compressed format", blocks.format);
        let compression = blocks.format.compression().ok_or_else(unspecific)?;
        let data = &mut *addressed.texture.data();
        let located = self.locate_defined(&addressed, data, level, Some(region))?;
        require_faces_agree(&addressed, data, level)?;
        let own = located.shape.format;
        require!(own == blocks.format, InvalidOperation, "the image is of {own}, not {}", blocks.format);
        located.require_whole_blocks()?;
        require_block_count(compression, region.extent, blocks.size)?;
        let span = ImageSpan::compressed(compression, &self.images.unpack, size, dimensions)?;
        let Some((image, memory)) = located.image.zip(self.unpack_memory(blocks.data, span.end, 1)?) else {
            return Ok(());
        };
        self.unpack_blocks(&image, &span, &memory)?;
        self.level_written(&addressed.texture, data, level)
    }

    fn copy_texture_sub_image(
        &mut self,
        texture: TextureRef,
        level: u32,
        region: Region,
        source: [i32; 2],
    ) -> Result<()> {
        let addressed = self.address_region(texture, region.extent.dimensions)?;
        require!(region.extent.size[2] == 1, InvalidValue, "a framebuffer fills one layer");
        let surfaces = self.copy_source()?;
        let data = &mut *addressed.texture.data();
        let located = self.locate_defined(&addressed, data, level, Some(region))?;
        located.require_whole_blocks()?;
        let from = self.source_for(&surfaces, located.shape.format)?;
        let Some(image) = located.image else { return Ok(()) };
        self.copy_from_framebuffer(&from, source, &image, &located.crop)?;
        self.level_written(&addressed.texture, data, level)
    }

    fn copy_image_sub_data(&mut self, source: ImageCorner, destination: ImageCorner, size: [u32; 3]) -> Result<()> {
        self.copy_between_objects(source, destination, size)
    }

    fn clear_texture(&mut self, texture: Texture, level: u32, region: Option<Region>, pixel: Pixels<'_>) -> Result<()> {
        let addressed = whole(self.texture_object(texture)?);
        let data = &mut *addressed.texture.data();
        require!(data.target != TextureTarget::Buffer, InvalidOperation, "a buffer texture cannot be cleared");
        self.require_level(data.target, level)?;
        pixel.format.check_type(pixel.ty, self.is_compatibility())?;
        let located = self.locate_defined(&addressed, data, level, region);
        let located = located.map_err(|error| gl_error!(InvalidOperation, "{}", error.message()))?;
        let format = located.shape.format;
        require!(format.compression().is_none(), InvalidOperation, "a compressed image cannot be cleared");
        let aspects = upload_aspects(pixel.format, format)?;
        let is_whole = aspects == aspects_of(pixel.format) | located.shape.stored.aspects();
        require!(is_whole, InvalidOperation, "pixels of {} cannot clear an image of {format}", pixel.format);
        let layout = TexelLayout::client(pixel.format, pixel.ty);
        let conversion = Conversion::unpack(layout, layout, format, None);
        let texel = pixel.data.bytes(layout.bytes())?.map_or([0.0; 4], |bytes| conversion.convert_texel(bytes));
        located.image.map_or(Ok(()), |image| self.fill_image(&image, aspects, texel))
    }

    fn invalidate_texture(&mut self, texture: Texture, level: u32, region: Option<Region>) -> Result<()> {
        let addressed = whole(self.texture_value(texture)?);
        let data = &mut *addressed.texture.data();
        self.require_level(data.target, level)?;
        if region.is_none() && data.whole_level(level).is_none() {
            return Ok(());
        }
        let image = self.locate(&addressed, data, level, region)?.and_then(|located| located.image);
        image.map_or(Ok(()), |image| self.discard_image(&image, image.format.aspects()))
    }

    fn generate_mipmap(&mut self, texture: TextureRef) -> Result<()> {
        let texture = self
            .address(texture, |target, _| matches!(target, ImageTarget::Texture(own) if own.has_mipmaps()))?
            .texture;
        let data = &mut *texture.data();
        let level = data.base_level();
        if data.target.is_cube() {
            require_cube_complete(data, level)?;
        }
        if let Some(base) = data.whole_level(level) {
            require!(base.format.can_be_averaged(), InvalidOperation, "mipmaps of {} cannot be computed", base.format);
        }
        self.build_mipmaps(&texture, data)
    }

    fn get_texture_image(
        &mut self,
        texture: TextureRef,
        level: u32,
        region: Option<Region>,
        pixels: PixelsMut<'_>,
    ) -> Result<()> {
        let addressed = self.address_read(texture, level, region)?;
        pixels.format.check_type(pixels.ty, self.is_compatibility())?;
        require!(pixels.format != PixelFormat::ColorIndex, InvalidEnum, "a texture cannot be read as colour indices");
        let Some(located) = self.locate(&addressed, &mut addressed.texture.data(), level, region)? else {
            let is_empty = region.is_none_or(|region| region.extent.size.contains(&0));
            require!(is_empty, InvalidValue, "the region lies outside level {level}, which is not defined");
            return Ok(());
        };
        pixels.format.check_read_from(located.shape.format)?;
        let crop = Crop { whole: Extent { dimensions: addressed.dimensions(), ..located.crop.whole }, ..located.crop };
        let (client, length) = crop.client_image(pixels.format, pixels.ty, &self.images.pack)?;
        let memory = self.pack_memory(pixels.data, length, pixels.ty.element_bytes())?;
        let Some((image, memory)) = located.image.zip(memory) else { return Ok(()) };
        self.pack_image(&image, aspects_of(pixels.format), &client, PackOptions::default(), memory)
    }

    fn get_compressed_texture_image(
        &mut self,
        texture: TextureRef,
        level: u32,
        region: Option<Region>,
        blocks: PixelDestination<'_>,
    ) -> Result<()> {
        let addressed = self.address_read(texture, level, region)?;
        let located = self.locate_defined(&addressed, &mut addressed.texture.data(), level, region)?;
        let uncompressed = || gl_error!(InvalidOperation, "level {level} of the texture is not compressed");
        let compression = located.shape.format.compression().ok_or_else(uncompressed)?;
        located.require_whole_blocks().map_err(|error| gl_error!(InvalidValue, "{}", error.message()))?;
        let span = ImageSpan::compressed(compression, &self.images.pack, located.crop.kept, addressed.dimensions())?;
        let Some((image, memory)) = located.image.zip(self.pack_memory(blocks, span.end, 1)?) else { return Ok(()) };
        self.pack_blocks(&image, &span, memory)
    }
}
