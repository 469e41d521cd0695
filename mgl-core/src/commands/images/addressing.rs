//! From a command's arguments to the texture, and the texels in it, that they mean.

use std::sync::Arc;

use mgl_state::pixels::{ClientImage, PixelStore};
use mgl_state::{gl_error, require};

use crate::image::Image;
use crate::image::texture::{LevelShape, TextureData, TextureObject, borders, max_levels, swap_axes};
use crate::{Context, Extent, ImageTarget, PixelFormat, PixelType, Region, Result, Texture, TextureRef, TextureTarget};

/// A texture, as a command named it.
pub(super) struct Addressed {
    pub texture: Arc<TextureObject>,
    pub target: ImageTarget,
}

impl Addressed {
    pub fn face(&self) -> u32 {
        if let ImageTarget::Face(face) = self.target { face.index() as u32 } else { 0 }
    }

    pub fn is_proxy(&self) -> bool {
        matches!(self.target, ImageTarget::Proxy(_))
    }

    /// Whether the third coordinate counts the faces of a cube map.
    pub fn spans_faces(&self) -> bool {
        self.target == ImageTarget::Texture(TextureTarget::Cube)
    }

    /// The number of coordinates of a texel.
    pub fn dimensions(&self) -> u32 {
        if self.spans_faces() { 3 } else { self.texture.target.dimensions() }
    }
}

/// Whether pixels can be given to and taken from this target, which a whole cube map can only by name.
pub(super) fn has_pixels(target: ImageTarget, named: bool) -> bool {
    match target {
        ImageTarget::Texture(TextureTarget::Cube) => named,
        ImageTarget::Texture(target) => target != TextureTarget::Buffer && !target.is_multisample(),
        ImageTarget::Face(_) => true,
        ImageTarget::Proxy(_) => false,
    }
}

/// The part of a rectangle or box of pixels that has somewhere to go, or to come from.
#[derive(Clone, Copy)]
pub(super) struct Crop {
    pub whole: Extent,
    pub skipped: [u32; 3],
    pub kept: [u32; 3],
    /// Where the kept part starts in the image.
    pub origin: [u32; 3],
}

impl Crop {
    /// The part of a region that lies in an image of this size.
    #[inline]
    pub fn new(region: Region, size: [u32; 3]) -> Self {
        let mut crop = Self { whole: region.extent, skipped: [0; 3], kept: [0; 3], origin: [0; 3] };
        for (axis, size) in size.into_iter().enumerate() {
            let start = i64::from(region.offset[axis]);
            let [first, end] = [start, start + i64::from(region.extent.size[axis])].map(|at| at.clamp(0, size.into()));
            crop.skipped[axis] = (first - start).max(0) as u32;
            (crop.origin[axis], crop.kept[axis]) = (first as u32, (end - first) as u32);
        }
        crop
    }

    pub fn is_empty(&self) -> bool {
        self.kept.contains(&0)
    }

    /// The kept part of the application's pixels, and the bytes that all of them span.
    #[inline]
    pub fn client_image(&self, format: PixelFormat, ty: PixelType, store: &PixelStore) -> Result<(ClientImage, usize)> {
        let Extent { size, dimensions } = self.whole;
        let whole = ClientImage::new(format, ty, store, size, dimensions)?;
        let kept = if self.kept == size { whole } else { self.kept_pixels(format, ty, store)? };
        Ok((kept, whole.span.end))
    }

    #[cold]
    fn kept_pixels(&self, format: PixelFormat, ty: PixelType, store: &PixelStore) -> Result<ClientImage> {
        let Extent { size, dimensions } = self.whole;
        let [row_length, image_height] = store.lengths(size);
        let store = PixelStore {
            row_length,
            image_height,
            skip: std::array::from_fn(|axis| store.skip[axis].saturating_add(self.skipped[axis])),
            ..*store
        };
        ClientImage::new(format, ty, &store, self.kept, dimensions)
    }
}

/// A region of one level.
pub(super) struct Located {
    pub shape: LevelShape,
    /// The level's size in GL's coordinates, without its border.
    pub size: [u32; 3],
    /// Only a border's texels are cropped.
    pub crop: Crop,
    /// `None` if the region is empty.
    pub image: Option<Image>,
}

impl Located {
    /// Fails unless the region is whole blocks, or reaches the edge, in a compressed image.
    #[inline]
    pub fn require_whole_blocks(&self) -> Result<()> {
        let Crop { origin, kept, .. } = self.crop;
        let aligned = |axis: usize| {
            origin[axis] % 4 == 0 && (kept[axis] % 4 == 0 || origin[axis] + kept[axis] == self.size[axis])
        };
        require!(
            self.shape.format.compression().is_none() || aligned(0) && aligned(1),
            InvalidOperation,
            "the region cuts through compressed blocks"
        );
        Ok(())
    }
}

impl Context {
    /// A texture that exists; `GL_INVALID_OPERATION` if it does not.
    #[inline]
    pub(super) fn texture_object(&mut self, texture: Texture) -> Result<Arc<TextureObject>> {
        let object = self.images.textures.get(texture.name()).cloned();
        object.ok_or_else(|| gl_error!(InvalidOperation, "{texture} is not a texture"))
    }

    /// A texture that exists; `GL_INVALID_VALUE` if it does not.
    pub(super) fn texture_value(&mut self, texture: Texture) -> Result<Arc<TextureObject>> {
        self.texture_object(texture).map_err(|error| gl_error!(InvalidValue, "{}", error.message()))
    }

    /// The texture that a command means. `accepts` is given its target, and whether it was named.
    #[inline]
    pub(super) fn address(
        &mut self,
        texture: TextureRef,
        accepts: impl Fn(ImageTarget, bool) -> bool,
    ) -> Result<Addressed> {
        match texture {
            TextureRef::Named(name) => {
                let texture = self.texture_object(name)?;
                let target = ImageTarget::Texture(texture.target);
                require!(
                    accepts(target, true),
                    InvalidOperation,
                    "this command does not take a texture of {}",
                    texture.target
                );
                Ok(Addressed { texture, target })
            }
            TextureRef::Bound(target) => {
                require!(accepts(target, false), InvalidEnum, "this command does not take the target {target:?}");
                let images = &self.images;
                let textures = match target {
                    ImageTarget::Proxy(_) => &images.proxies,
                    _ => &images.units[images.active_unit as usize].textures,
                };
                Ok(Addressed { texture: textures[target.texture_target().index()].clone(), target })
            }
        }
    }

    /// The texture of a command that replaces a region of this many dimensions.
    #[inline]
    pub(super) fn address_region(&mut self, texture: TextureRef, dimensions: u32) -> Result<Addressed> {
        self.address(texture, |target, named| {
            let own = if target == TextureTarget::Cube.into() { 3 } else { target.texture_target().dimensions() };
            has_pixels(target, named) && own == dimensions
        })
    }

    pub(super) fn require_level(&self, target: TextureTarget, level: u32) -> Result<()> {
        let levels = max_levels(&self.device.capabilities.limits, target);
        require!(level < levels, InvalidValue, "a texture of {target} cannot have level {level}");
        Ok(())
    }

    /// A region of a level, or all of it; `None` if the level is not defined.
    #[inline]
    pub(super) fn locate(
        &mut self,
        addressed: &Addressed,
        data: &mut TextureData,
        level: u32,
        region: Option<Region>,
    ) -> Result<Option<Located>> {
        let first_face = region.filter(|_| addressed.spans_faces()).map(|region| region.offset[2].clamp(0, 5) as u32);
        let Some(found) = data.level(level, first_face.unwrap_or(addressed.face())).cloned() else {
            return self.require_level(data.target, level).map(|()| None);
        };
        let mut size = swap_axes(data.target, found.size);
        if addressed.spans_faces() {
            size[2] = 6;
        }
        let borders = borders(data.target, found.border);
        let region = region.unwrap_or_else(|| Region {
            offset: borders.map(|border| -(border as i32)),
            extent: Extent {
                size: std::array::from_fn(|axis| size[axis] + 2 * borders[axis]),
                dimensions: addressed.dimensions(),
            },
        });
        for axis in 0..3 {
            let (start, border) = (i64::from(region.offset[axis]), i64::from(borders[axis]));
            let inside =
                start >= -border && start + i64::from(region.extent.size[axis]) <= i64::from(size[axis]) + border;
            require!(inside, InvalidValue, "the region lies outside level {level}, whose size is {size:?}");
        }
        let crop = Crop::new(region, size);
        let (origin, kept) = (swap_axes(data.target, crop.origin), swap_axes(data.target, crop.kept));
        let image = match found.image {
            _ if crop.is_empty() => None,
            Some(image) if !addressed.spans_faces() => Some(image.into_part(origin, kept)),
            Some(face) if kept[2] == 1 => Some(face.part([origin[0], origin[1], 0], kept)),
            _ => {
                require_cube_complete(data, level)?;
                Some(self.gather(&addressed.texture, data, level..level + 1)?.part(origin, kept))
            }
        };
        Ok(Some(Located { shape: found.shape, size, crop, image }))
    }

    /// As [`locate`](Self::locate), for a level that must be defined.
    #[inline]
    pub(super) fn locate_defined(
        &mut self,
        addressed: &Addressed,
        data: &mut TextureData,
        level: u32,
        region: Option<Region>,
    ) -> Result<Located> {
        self.locate(addressed, data, level, region)?
            .ok_or_else(|| gl_error!(InvalidOperation, "level {level} of the texture is not defined"))
    }

    /// Carries out `GL_GENERATE_MIPMAP` after a write to a level.
    #[inline]
    pub(super) fn level_written(&mut self, texture: &TextureObject, data: &mut TextureData, level: u32) -> Result<()> {
        let is_due = data.parameters.generate_mipmap && level == data.base_level();
        let filterable = || data.whole_level(level).is_some_and(|base| base.format.can_be_averaged());
        if is_due && filterable() { self.build_mipmaps(texture, data) } else { Ok(()) }
    }
}

pub(super) fn require_cube_complete(data: &TextureData, level: u32) -> Result<()> {
    require!(data.whole_level(level).is_some(), InvalidOperation, "the faces of level {level} of the cube map differ");
    Ok(())
}
