//! Texture objects and their images (GL 4.6 §8).

use std::ops::Range;

use super::*;
use crate::api::Sealed;
use crate::{Buffer, Result, Texture, Value};

/// Texture objects, their parameters, and the units that they are bound to (GL 4.6 §8.1, §8.10, §8.26).
pub trait Textures: Sealed {
    /// Makes a texture with no images.
    fn create_texture(&mut self, target: TextureTarget) -> Texture;
    /// Reserves a name, which becomes a texture when it is first bound.
    fn gen_texture(&mut self) -> Texture;
    /// Deletes a texture, unbinds it, and detaches it from the bound framebuffers. An unknown name is ignored.
    fn delete_texture(&mut self, texture: Texture);
    /// Whether this names a texture.
    fn is_texture(&mut self, texture: Texture) -> bool;

    /// Chooses the unit that bound textures are found on, counted from 0.
    fn active_texture(&mut self, unit: u32) -> Result<()>;
    /// Binds a texture, or the target's default one, to the active unit.
    fn bind_texture(&mut self, target: TextureTarget, texture: Option<Texture>) -> Result<()>;
    /// Binds a texture to a unit, counted from 0. `None` unbinds every target.
    fn bind_texture_unit(&mut self, unit: u32, texture: Option<Texture>) -> Result<()>;
    /// Binds textures to consecutive units. An entry that fails does not stop the others.
    fn bind_textures(&mut self, first: u32, textures: &[Option<Texture>]) -> Result<()>;
    /// Binds one level of a texture to an image unit.
    fn bind_image_texture(&mut self, unit: u32, texture: Option<Texture>, binding: ImageBinding) -> Result<()>;
    /// Binds all of level 0 of each texture to consecutive image units. An entry that fails does not stop the others.
    fn bind_image_textures(&mut self, first: u32, textures: &[Option<Texture>]) -> Result<()>;

    /// Sets a parameter.
    fn texture_parameter(&mut self, texture: TextureRef, parameter: TextureParameter) -> Result<()>;
    /// `glGetTexParameter*`.
    fn get_texture_parameter(&mut self, texture: TextureRef, name: u32) -> Result<ParameterValue>;
    /// `glGetTexLevelParameter*`.
    fn get_texture_level_parameter(&mut self, texture: TextureRef, level: u32, name: u32) -> Result<Value>;
    /// `glGetInternalformat*`. `target` is a texture target or `GL_RENDERBUFFER`. The answer may have no numbers.
    fn get_internal_format(&mut self, target: u32, internal_format: u32, name: u32) -> Result<Value>;
}

/// Giving textures their images (GL 4.6 §8.5 to §8.9, §8.18, §8.19).
///
/// ```
/// # use mgl_core::prelude::*;
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let mut gl = Context::builder().headless(1, 1)?;
/// let texture = gl.create_texture(TextureTarget::D2);
/// gl.texture_storage(texture.into(), 2, InternalFormat::Rgba8, Extent::d2(2, 2))?;
/// gl.texture_sub_image(texture.into(), 0, Region::d2(0, 0, 2, 2), Pixels::rgba8(&[200; 16]))?;
/// gl.generate_mipmap(texture.into())?;
///
/// let mut texel = [0; 4];
/// gl.get_texture_image(texture.into(), 1, None, PixelsMut::rgba8(&mut texel))?;
/// assert_eq!(texel, [200; 4]);
/// # Ok(())
/// # }
/// ```
pub trait TextureImages: Sealed {
    /// Gives a texture all its levels, for good.
    fn texture_storage(
        &mut self,
        texture: TextureRef,
        levels: u32,
        format: InternalFormat,
        extent: Extent,
    ) -> Result<()>;
    /// Gives a multisample texture its image, for good.
    fn texture_storage_multisample(
        &mut self,
        texture: TextureRef,
        samples: u32,
        format: InternalFormat,
        extent: Extent,
        fixed_sample_locations: bool,
    ) -> Result<()>;
    /// Makes a name from [`Textures::gen_texture`] a view of some levels and layers of a texture with fixed storage.
    /// The ranges may reach beyond what there is.
    fn texture_view(
        &mut self,
        view: Texture,
        target: TextureTarget,
        original: Texture,
        format: InternalFormat,
        levels: Range<u32>,
        layers: Range<u32>,
    ) -> Result<()>;
    /// Makes a buffer texture read a whole buffer, or a range of its bytes.
    fn texture_buffer(
        &mut self,
        texture: TextureRef,
        format: InternalFormat,
        buffer: Option<Buffer>,
        range: Option<Range<usize>>,
    ) -> Result<()>;

    /// Defines one level of a bound texture. Only the compatibility profile has a `border` other than 0.
    fn tex_image(
        &mut self,
        target: ImageTarget,
        level: u32,
        format: InternalFormat,
        extent: Extent,
        border: u32,
        pixels: Pixels<'_>,
    ) -> Result<()>;
    /// Defines the image of a bound multisample texture.
    fn tex_image_multisample(
        &mut self,
        target: ImageTarget,
        samples: u32,
        format: InternalFormat,
        extent: Extent,
        fixed_sample_locations: bool,
    ) -> Result<()>;
    /// Defines one level of a bound texture from compressed blocks.
    fn compressed_tex_image(
        &mut self,
        target: ImageTarget,
        level: u32,
        extent: Extent,
        border: u32,
        blocks: Blocks<'_>,
    ) -> Result<()>;
    /// Defines one level of a bound texture from the pixels of the read framebuffer whose lower left corner is
    /// `source`.
    fn copy_tex_image(
        &mut self,
        target: ImageTarget,
        level: u32,
        format: InternalFormat,
        source: [i32; 2],
        extent: Extent,
        border: u32,
    ) -> Result<()>;
}

/// Writing, copying and reading the texels of textures (GL 4.6 §8.6, §8.11.4, §8.14.4, §8.20, §8.21, §18.3.3).
pub trait TextureContents: Sealed {
    /// Replaces some texels.
    fn texture_sub_image(&mut self, texture: TextureRef, level: u32, region: Region, pixels: Pixels<'_>) -> Result<()>;
    /// Replaces some blocks of a compressed image.
    fn compressed_texture_sub_image(
        &mut self,
        texture: TextureRef,
        level: u32,
        region: Region,
        blocks: Blocks<'_>,
    ) -> Result<()>;
    /// Replaces some texels of one layer with those of the read framebuffer whose lower left corner is `source`.
    fn copy_texture_sub_image(
        &mut self,
        texture: TextureRef,
        level: u32,
        region: Region,
        source: [i32; 2],
    ) -> Result<()>;
    /// Copies the bits of a box of texels between two images of compatible formats.
    fn copy_image_sub_data(&mut self, source: ImageCorner, destination: ImageCorner, size: [u32; 3]) -> Result<()>;
    /// Fills a region, or a whole level, with one pixel. Without data it is filled with zeros.
    fn clear_texture(&mut self, texture: Texture, level: u32, region: Option<Region>, pixel: Pixels<'_>) -> Result<()>;
    /// Says that the contents of a region, or of a whole level, are no longer needed.
    fn invalidate_texture(&mut self, texture: Texture, level: u32, region: Option<Region>) -> Result<()>;
    /// Computes the levels above the base level from it.
    fn generate_mipmap(&mut self, texture: TextureRef) -> Result<()>;

    /// Reads a region, or a whole level.
    fn get_texture_image(
        &mut self,
        texture: TextureRef,
        level: u32,
        region: Option<Region>,
        pixels: PixelsMut<'_>,
    ) -> Result<()>;
    /// Reads the blocks of a region, or of a whole level.
    fn get_compressed_texture_image(
        &mut self,
        texture: TextureRef,
        level: u32,
        region: Option<Region>,
        blocks: PixelDestination<'_>,
    ) -> Result<()>;
}
