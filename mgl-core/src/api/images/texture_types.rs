//! The arguments of texture commands.

use super::{CubeFace, InternalFormat, PixelFormat, PixelType, TextureTarget};
pub use crate::raw::pixels::{PixelDestination, PixelSource};
use crate::{Access, Error, Renderbuffer, Result, Texture};

/// The `target` of a command that works on a bound texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageTarget {
    /// The texture that is bound to the active unit.
    Texture(TextureTarget),
    /// One face of the cube map that is bound to the active unit.
    Face(CubeFace),
    /// A texture without texels, which only tells whether an image could be made.
    Proxy(TextureTarget),
}

impl ImageTarget {
    /// The kind of texture that it belongs to.
    pub const fn texture_target(self) -> TextureTarget {
        match self {
            Self::Texture(target) | Self::Proxy(target) => target,
            Self::Face(_) => TextureTarget::Cube,
        }
    }
}

impl From<TextureTarget> for ImageTarget {
    fn from(target: TextureTarget) -> Self {
        Self::Texture(target)
    }
}

impl From<CubeFace> for ImageTarget {
    fn from(face: CubeFace) -> Self {
        Self::Face(face)
    }
}

impl TryFrom<u32> for ImageTarget {
    type Error = Error;

    #[inline]
    fn try_from(value: u32) -> Result<Self> {
        let known = TextureTarget::from_gl(value)
            .map(Self::Texture)
            .or_else(|| CubeFace::from_gl(value).map(Self::Face))
            .or_else(|| TextureTarget::from_proxy(value).map(Self::Proxy));
        known.ok_or_else(|| mgl_state::gl_error!(InvalidEnum, "{value:#06x} is not a texture target"))
    }
}

/// The texture that a command works on. A [`Texture`], a [`TextureTarget`] and a [`CubeFace`] convert to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureRef {
    /// As in `glTexture*`. The faces of a cube map are its third dimension.
    Named(Texture),
    /// As in `glTex*`.
    Bound(ImageTarget),
}

impl From<Texture> for TextureRef {
    fn from(texture: Texture) -> Self {
        Self::Named(texture)
    }
}

impl<T: Into<ImageTarget>> From<T> for TextureRef {
    fn from(target: T) -> Self {
        Self::Bound(target.into())
    }
}

/// A size in texels, in one, two or three dimensions. Layers are the last one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extent {
    pub(crate) size: [u32; 3],
    pub(crate) dimensions: u32,
}

impl Extent {
    /// As in a command that ends in `1D`.
    pub const fn d1(width: u32) -> Self {
        Self { size: [width, 1, 1], dimensions: 1 }
    }

    /// As in a command that ends in `2D`.
    pub const fn d2(width: u32, height: u32) -> Self {
        Self { size: [width, height, 1], dimensions: 2 }
    }

    /// As in a command that ends in `3D`.
    pub const fn d3(width: u32, height: u32, depth: u32) -> Self {
        Self { size: [width, height, depth], dimensions: 3 }
    }

    /// The width, height and depth. What it lacks is 1.
    pub const fn size(self) -> [u32; 3] {
        self.size
    }

    /// 1, 2 or 3.
    pub const fn dimensions(self) -> u32 {
        self.dimensions
    }
}

/// A box of texels, in one, two or three dimensions. An [`Extent`] converts to the box at the origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    pub(crate) offset: [i32; 3],
    pub(crate) extent: Extent,
}

impl Region {
    /// As in a command that ends in `1D`.
    pub const fn d1(x: i32, width: u32) -> Self {
        Self { offset: [x, 0, 0], extent: Extent::d1(width) }
    }

    /// As in a command that ends in `2D`.
    pub const fn d2(x: i32, y: i32, width: u32, height: u32) -> Self {
        Self { offset: [x, y, 0], extent: Extent::d2(width, height) }
    }

    /// As in a command that ends in `3D`, or that has no number.
    pub const fn d3(x: i32, y: i32, z: i32, width: u32, height: u32, depth: u32) -> Self {
        Self { offset: [x, y, z], extent: Extent::d3(width, height, depth) }
    }

    /// Its first texel. A coordinate that it lacks is 0.
    pub const fn offset(self) -> [i32; 3] {
        self.offset
    }

    /// Its size.
    pub const fn extent(self) -> Extent {
        self.extent
    }
}

impl From<Extent> for Region {
    fn from(extent: Extent) -> Self {
        Self { offset: [0; 3], extent }
    }
}

/// Pixels that GL reads, laid out as the unpack parameters say.
#[derive(Clone, Copy, Debug)]
pub struct Pixels<'a> {
    pub(crate) format: PixelFormat,
    pub(crate) ty: PixelType,
    pub(crate) data: PixelSource<'a>,
}

impl<'a> Pixels<'a> {
    /// Pixels in a byte slice, or in any other [`PixelSource`].
    pub fn new(format: PixelFormat, ty: PixelType, data: impl Into<PixelSource<'a>>) -> Self {
        Self { format, ty, data: data.into() }
    }

    /// Pixels of four bytes: red, green, blue and alpha.
    pub fn rgba8(data: &'a [u8]) -> Self {
        Self::new(PixelFormat::Rgba, PixelType::UnsignedByte, data)
    }
}

/// Room for pixels that GL writes, laid out as the pack parameters say.
#[derive(Debug)]
pub struct PixelsMut<'a> {
    pub(crate) format: PixelFormat,
    pub(crate) ty: PixelType,
    pub(crate) data: PixelDestination<'a>,
}

impl<'a> PixelsMut<'a> {
    /// Room in a byte slice, or in any other [`PixelDestination`].
    pub fn new(format: PixelFormat, ty: PixelType, data: impl Into<PixelDestination<'a>>) -> Self {
        Self { format, ty, data: data.into() }
    }

    /// Room for pixels of four bytes: red, green, blue and alpha.
    pub fn rgba8(data: &'a mut [u8]) -> Self {
        Self::new(PixelFormat::Rgba, PixelType::UnsignedByte, data)
    }
}

/// Compressed blocks that GL reads.
#[derive(Clone, Copy, Debug)]
pub struct Blocks<'a> {
    pub(crate) format: InternalFormat,
    pub(crate) size: usize,
    pub(crate) data: PixelSource<'a>,
}

impl<'a> Blocks<'a> {
    /// `size` counts the bytes of the image's blocks, without any padding.
    pub fn new(format: InternalFormat, size: usize, data: impl Into<PixelSource<'a>>) -> Self {
        Self { format, size, data: data.into() }
    }
}

/// What shaders see through an image unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageBinding {
    /// The mip level.
    pub level: u32,
    /// Whether all layers are bound, and not only `layer`.
    pub layered: bool,
    /// The layer, face or slice.
    pub layer: u32,
    /// What shaders may do.
    pub access: Access,
    /// How shaders read the texels' bits.
    pub format: InternalFormat,
}

impl ImageBinding {
    /// Reading and writing all of level 0.
    pub const fn whole(format: InternalFormat) -> Self {
        Self { level: 0, layered: true, layer: 0, access: Access::ReadWrite, format }
    }
}

/// An object that holds images.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageObject {
    /// A texture, and the target that it must have.
    Texture(Texture, TextureTarget),
    /// A renderbuffer.
    Renderbuffer(Renderbuffer),
}

impl ImageObject {
    /// Reads a name and a target of `glCopyImageSubData`.
    #[doc(hidden)]
    pub fn from_gl(name: u32, target: u32) -> Result<Self> {
        let object = match target {
            mgl_state::gl::RENDERBUFFER => Renderbuffer::from_name(name).map(Self::Renderbuffer),
            _ => {
                let target = TextureTarget::try_from(target)?;
                Texture::from_name(name).map(|texture| Self::Texture(texture, target))
            }
        };
        object.ok_or_else(|| mgl_state::gl_error!(InvalidValue, "0 names no image"))
    }
}

/// One corner of a copy between images.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageCorner {
    /// The texture or renderbuffer.
    pub object: ImageObject,
    /// The mip level.
    pub level: u32,
    /// The first texel. Layers and faces are always the third coordinate.
    pub offset: [u32; 3],
}
