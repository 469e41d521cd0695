//! What GL says of an internal format, whatever the device.

use super::InternalFormat;
use super::table::DESCRIPTIONS;
use crate::pixels::{PixelFormat, PixelType};
use crate::texture::{Swizzle, TextureTarget};
use crate::{gl, gl_enum};

gl_enum! {
    /// The components that an internal format has.
    pub enum BaseFormat {
        Red = RED,
        Rg = RG,
        Rgb = RGB,
        Rgba = RGBA,
        Alpha = ALPHA,
        Luminance = LUMINANCE,
        LuminanceAlpha = LUMINANCE_ALPHA,
        Intensity = INTENSITY,
        Depth = DEPTH_COMPONENT,
        Stencil = STENCIL_INDEX,
        DepthStencil = DEPTH_STENCIL,
    }
}

impl BaseFormat {
    /// Whether it holds colour.
    pub const fn is_color(self) -> bool {
        !self.has_depth() && !self.has_stencil()
    }

    /// Whether it holds depth.
    pub const fn has_depth(self) -> bool {
        matches!(self, Self::Depth | Self::DepthStencil)
    }

    /// Whether it holds stencil.
    pub const fn has_stencil(self) -> bool {
        matches!(self, Self::Stencil | Self::DepthStencil)
    }

    /// Whether only the compatibility profile has it.
    pub const fn is_legacy(self) -> bool {
        matches!(self, Self::Alpha | Self::Luminance | Self::LuminanceAlpha | Self::Intensity)
    }

    /// Which of red, green, blue and alpha mean anything in storage. Luminance, intensity and depth are kept in
    /// red, and stencil counts as green.
    pub const fn channels(self) -> [bool; 4] {
        match self {
            Self::Red | Self::Luminance | Self::Intensity | Self::Depth => [true, false, false, false],
            Self::Rg | Self::DepthStencil => [true, true, false, false],
            Self::Rgb => [true, true, true, false],
            Self::Rgba => [true; 4],
            Self::Alpha => [false, false, false, true],
            Self::LuminanceAlpha => [true, false, false, true],
            Self::Stencil => [false, true, false, false],
        }
    }

    /// The swizzle that makes any storage of this base format sample as GL says (GL 4.6 table 15.1).
    pub const fn swizzle(self) -> [Swizzle; 4] {
        use Swizzle::{Alpha, Blue, Green, One, Red, Zero};
        match self {
            Self::Red | Self::Depth | Self::Stencil | Self::DepthStencil => [Red, Zero, Zero, One],
            Self::Rg => [Red, Green, Zero, One],
            Self::Rgb => [Red, Green, Blue, One],
            Self::Rgba => Swizzle::IDENTITY,
            Self::Alpha => [Zero, Zero, Zero, Alpha],
            Self::Luminance => [Red, Red, Red, One],
            Self::LuminanceAlpha => [Red, Red, Red, Alpha],
            Self::Intensity => [Red; 4],
        }
    }
}

gl_enum! {
    /// How the bits of a component stand for a number.
    pub enum ComponentKind {
        Unorm = UNSIGNED_NORMALIZED,
        Snorm = SIGNED_NORMALIZED,
        Float = FLOAT,
        Int = INT,
        Uint = UNSIGNED_INT,
    }
}

impl ComponentKind {
    /// Whether shaders see an integer.
    pub const fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Uint)
    }
}

/// A way to compress blocks of 4 by 4 texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Compression {
    Dxt1,
    Dxt1Alpha,
    Dxt3,
    Dxt5,
    Rgtc1,
    Rgtc2,
    Bptc,
    BptcFloat,
    BptcSignedFloat,
    Etc2,
    Etc2Alpha1,
    Etc2Alpha8,
    Eac1,
    Eac2,
}

impl Compression {
    /// The width and height of a block.
    pub const BLOCK_SIZE: u32 = 4;

    /// The bytes of one block.
    pub const fn block_bytes(self) -> usize {
        match self {
            Self::Dxt1 | Self::Dxt1Alpha | Self::Rgtc1 | Self::Etc2 | Self::Etc2Alpha1 | Self::Eac1 => 8,
            _ => 16,
        }
    }

    /// The bytes of a tightly packed image, unless they overflow.
    pub fn image_bytes(self, [width, height, depth]: [u32; 3]) -> Option<usize> {
        let blocks = |size: u32| size.div_ceil(Self::BLOCK_SIZE) as usize;
        blocks(width).checked_mul(blocks(height))?.checked_mul(depth as usize)?.checked_mul(self.block_bytes())
    }

    /// Whether textures of this target can be compressed so (GL 4.6 table 8.17).
    pub const fn allows_target(self, target: TextureTarget) -> bool {
        match target {
            TextureTarget::D2 | TextureTarget::D2Array | TextureTarget::Cube | TextureTarget::CubeArray => true,
            TextureTarget::D3 => matches!(self, Self::Bptc | Self::BptcFloat | Self::BptcSignedFloat),
            _ => false,
        }
    }
}

/// One row of the table.
#[derive(Clone, Copy)]
pub(super) struct Description {
    base: BaseFormat,
    kind: ComponentKind,
    bits: [u8; 4],
    uniform_bits: Option<u8>,
    srgb: bool,
    generic: bool,
    compression: Option<Compression>,
    stands_for: Option<InternalFormat>,
}

impl Description {
    pub(super) const fn new(base: BaseFormat, kind: ComponentKind, bits: [u8; 4]) -> Self {
        let any = bits[0] | bits[1] | bits[2] | bits[3];
        let uniform_bits = if matches!(any, 8 | 16 | 32) { Some(any) } else { None };
        Self { base, kind, bits, uniform_bits, srgb: false, generic: false, compression: None, stands_for: None }
    }

    pub(super) const fn srgb(self) -> Self {
        Self { srgb: true, ..self }
    }

    pub(super) const fn blocks(self, compression: Compression) -> Self {
        Self { compression: Some(compression), uniform_bits: None, ..self }
    }

    pub(super) const fn picks(self, sized: InternalFormat) -> Self {
        Self { stands_for: Some(sized), ..self }
    }

    pub(super) const fn generic(self, uncompressed: InternalFormat) -> Self {
        Self { generic: true, ..self.picks(uncompressed) }
    }
}

#[doc(hidden)]
impl InternalFormat {
    #[inline]
    fn description(self) -> &'static Description {
        &DESCRIPTIONS[self.index()]
    }

    /// Reads the `internalformat` of `glTexImage*`, where the compatibility profile also takes 1 to 4.
    pub fn from_tex_image(value: u32, compatibility: bool) -> Option<Self> {
        let format = match value {
            1..=4 if compatibility => {
                [Self::Luminance, Self::LuminanceAlpha, Self::Rgb, Self::Rgba][value as usize - 1]
            }
            _ => Self::from_gl(value)?,
        };
        (compatibility || !format.base().is_legacy()).then_some(format)
    }

    /// The components that it has.
    #[inline]
    pub fn base(self) -> BaseFormat {
        self.description().base
    }

    /// The kind of its colour or depth components.
    #[inline]
    pub fn kind(self) -> ComponentKind {
        self.description().kind
    }

    /// The bits that GL asks for, in the order of [`BaseFormat::channels`].
    #[inline]
    pub fn bits(self) -> [u8; 4] {
        self.description().bits
    }

    /// Whether its colours are sRGB-encoded.
    pub fn is_srgb(self) -> bool {
        self.description().srgb
    }

    /// Whether it holds integer colours.
    #[inline]
    pub fn is_integer(self) -> bool {
        self.base().is_color() && self.kind().is_integer()
    }

    /// Whether mipmaps of it can be computed.
    pub fn can_be_averaged(self) -> bool {
        !self.is_integer() && !self.base().has_stencil()
    }

    /// Whether its colours can be negative.
    pub fn is_signed(self) -> bool {
        match self.kind() {
            ComponentKind::Float => self.base().is_color() && self.bits().into_iter().max() >= Some(16),
            kind => matches!(kind, ComponentKind::Snorm | ComponentKind::Int),
        }
    }

    /// Whether it fixes its sizes, as `glTexStorage*` demands.
    pub fn is_sized(self) -> bool {
        self.description().stands_for.is_none()
    }

    /// The sized format that is used for it.
    pub fn sized(self) -> Self {
        self.description().stands_for.map_or(self, Self::sized)
    }

    /// Whether it asks for compression without naming a method. Such images are left uncompressed.
    pub fn is_generic_compressed(self) -> bool {
        self.description().generic
    }

    /// What `GL_TEXTURE_INTERNAL_FORMAT` reports for an image that was given this format. A generic compressed one
    /// gives way to its base format (GL 4.6 §8.5).
    pub fn reported(self) -> Self {
        match self {
            Self::CompressedSrgb => Self::Rgb,
            Self::CompressedSrgbAlpha => Self::Rgba,
            Self::CompressedSluminance => Self::Luminance,
            Self::CompressedSluminanceAlpha => Self::LuminanceAlpha,
            _ => self.description().stands_for.filter(|_| self.is_generic_compressed()).unwrap_or(self),
        }
    }

    /// How it is compressed, if it names a method.
    #[inline]
    pub fn compression(self) -> Option<Compression> {
        self.description().compression
    }

    /// Whether `GL_COMPRESSED_TEXTURE_FORMATS` lists it as suitable for general use.
    pub fn is_listed_compressed(self) -> bool {
        use Compression as C;
        match self.compression() {
            Some(C::Dxt1 | C::Dxt3 | C::Dxt5) => !self.is_srgb(),
            Some(C::Etc2 | C::Etc2Alpha1 | C::Etc2Alpha8 | C::Eac1 | C::Eac2) => true,
            _ => false,
        }
    }

    /// Whether it can be a colour attachment (GL 4.6 §9.4).
    pub fn is_color_renderable(self) -> bool {
        self.base().is_color() && self.compression().is_none() && self != Self::Rgb9E5
    }

    /// Whether a renderbuffer or multisample texture can have it.
    pub fn is_renderable(self) -> bool {
        !self.base().is_color() || self.is_color_renderable() && !self.is_generic_compressed()
    }

    /// Whether a texture of this target can have it (GL 4.6 §8.5).
    pub fn allows_target(self, target: TextureTarget) -> bool {
        match (target, self.compression()) {
            (_, Some(compression)) => compression.allows_target(target),
            (TextureTarget::Buffer, _) => self.is_buffer_format(),
            (TextureTarget::D3, _) => self.base().is_color(),
            _ => !target.is_multisample() || self.is_renderable(),
        }
    }

    /// Whether a buffer texture or `glClearBufferData` can use it (GL 4.6 table 8.16, and the legacy formats).
    pub fn is_buffer_format(self) -> bool {
        let plain = self.is_sized() && self.base().is_color() && !self.is_srgb() && self.kind() != ComponentKind::Snorm;
        plain && self.uniform_bits().is_some_and(|bits| bits == 32 || self.base() != BaseFormat::Rgb)
    }

    /// Whether an image unit can use it (GL 4.6 table 8.26).
    pub fn is_image_format(self) -> bool {
        let plain = matches!(self.base(), BaseFormat::Red | BaseFormat::Rg | BaseFormat::Rgba) && !self.is_srgb();
        plain && self.is_sized() && self.uniform_bits().is_some()
            || matches!(self, Self::R11FG11FB10F | Self::Rgb10A2 | Self::Rgb10A2Ui)
    }

    /// The size of every component, if they are alike and whole bytes.
    pub(super) fn uniform_bits(self) -> Option<u8> {
        self.description().uniform_bits
    }

    /// The client format and type whose bytes are this format's texels exactly, if there is such a pair.
    pub fn exact_client_pixels(self) -> Option<(PixelFormat, PixelType)> {
        use {ComponentKind as K, PixelType as T};
        let pixel_type = match self.sized() {
            Self::R3G3B2 => T::UnsignedByte332,
            Self::Rgb565 => T::UnsignedShort565,
            Self::Rgba4 => T::UnsignedShort4444,
            Self::Rgb5A1 => T::UnsignedShort5551,
            Self::Rgb10A2 | Self::Rgb10A2Ui => T::UnsignedInt2101010Rev,
            Self::R11FG11FB10F => T::UnsignedInt10F11F11FRev,
            Self::Rgb9E5 => T::UnsignedInt5999Rev,
            Self::Depth24Stencil8 => T::UnsignedInt248,
            Self::Depth32FStencil8 => T::Float32UnsignedInt248Rev,
            _ => match (self.kind(), self.uniform_bits()?) {
                (K::Float, 16) => T::HalfFloat,
                (K::Float, _) => T::Float,
                (K::Unorm | K::Uint, 8) => T::UnsignedByte,
                (K::Unorm | K::Uint, 16) => T::UnsignedShort,
                (K::Unorm | K::Uint, _) => T::UnsignedInt,
                (_, 8) => T::Byte,
                (_, 16) => T::Short,
                _ => T::Int,
            },
        };
        Some((self.client_format(), pixel_type))
    }

    /// The client format with the same components.
    #[inline]
    pub fn client_format(self) -> PixelFormat {
        use {BaseFormat as B, PixelFormat as P};
        let (plain, integer) = match self.base() {
            B::Red | B::Intensity => (P::Red, P::RedInteger),
            B::Rg => (P::Rg, P::RgInteger),
            B::Rgb => (P::Rgb, P::RgbInteger),
            B::Rgba => (P::Rgba, P::RgbaInteger),
            B::Alpha => (P::Alpha, P::AlphaInteger),
            B::Luminance => (P::Luminance, P::LuminanceInteger),
            B::LuminanceAlpha => (P::LuminanceAlpha, P::LuminanceAlphaInteger),
            B::Depth => return P::Depth,
            B::Stencil => return P::Stencil,
            B::DepthStencil => return P::DepthStencil,
        };
        if self.is_integer() { integer } else { plain }
    }

    /// The bytes that GL counts for one texel, or for one block of a compressed format.
    pub fn texel_bytes(self) -> usize {
        match (self.compression(), self.sized()) {
            (Some(compression), _) => compression.block_bytes(),
            (_, Self::Depth32FStencil8) => 8,
            (_, Self::Depth24) => 4,
            _ => self.bits().iter().map(|&bits| usize::from(bits)).sum::<usize>().div_ceil(8),
        }
    }

    /// Answers the `GL_TEXTURE_*_SIZE` and `GL_TEXTURE_*_TYPE` of `glGetTexLevelParameter`, and the
    /// `GL_RENDERBUFFER_*_SIZE`, `GL_FRAMEBUFFER_ATTACHMENT_*_SIZE` and `GL_*_BITS` queries, given the
    /// [`stored_bits`](Self::stored_bits).
    pub fn component_parameter(self, bits: [u8; 4], name: u32) -> Option<u32> {
        let component = Component::asked_by(name)?;
        let size = component.0.bits(self.base(), bits);
        Some(if component.1 && size != 0 { self.kind().to_gl() } else { size.into() })
    }
}

/// A component that a query can ask about.
#[derive(Clone, Copy)]
pub(super) enum Component {
    Red,
    Green,
    Blue,
    Alpha,
    Luminance,
    Intensity,
    Depth,
    Stencil,
    SharedExponent,
}

impl Component {
    /// The component that a query names, and whether it asks for the type and not the size.
    #[rustfmt::skip]
    fn asked_by(name: u32) -> Option<(Self, bool)> {
        use gl::*;
        Some(match name {
            TEXTURE_RED_SIZE | RENDERBUFFER_RED_SIZE | FRAMEBUFFER_ATTACHMENT_RED_SIZE | RED_BITS => (Self::Red, false),
            TEXTURE_GREEN_SIZE | RENDERBUFFER_GREEN_SIZE | FRAMEBUFFER_ATTACHMENT_GREEN_SIZE | GREEN_BITS => (Self::Green, false),
            TEXTURE_BLUE_SIZE | RENDERBUFFER_BLUE_SIZE | FRAMEBUFFER_ATTACHMENT_BLUE_SIZE | BLUE_BITS => (Self::Blue, false),
            TEXTURE_ALPHA_SIZE | RENDERBUFFER_ALPHA_SIZE | FRAMEBUFFER_ATTACHMENT_ALPHA_SIZE | ALPHA_BITS => (Self::Alpha, false),
            TEXTURE_DEPTH_SIZE | RENDERBUFFER_DEPTH_SIZE | FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE | DEPTH_BITS => (Self::Depth, false),
            TEXTURE_STENCIL_SIZE | RENDERBUFFER_STENCIL_SIZE | FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE | STENCIL_BITS => (Self::Stencil, false),
            TEXTURE_LUMINANCE_SIZE => (Self::Luminance, false),
            TEXTURE_INTENSITY_SIZE => (Self::Intensity, false),
            TEXTURE_SHARED_SIZE => (Self::SharedExponent, false),
            INTERNALFORMAT_RED_SIZE..=INTERNALFORMAT_ALPHA_SIZE => (Self::COLORS[(name - INTERNALFORMAT_RED_SIZE) as usize], false),
            INTERNALFORMAT_DEPTH_SIZE => (Self::Depth, false),
            INTERNALFORMAT_STENCIL_SIZE => (Self::Stencil, false),
            INTERNALFORMAT_SHARED_SIZE => (Self::SharedExponent, false),
            TEXTURE_RED_TYPE..=TEXTURE_ALPHA_TYPE => (Self::COLORS[(name - TEXTURE_RED_TYPE) as usize], true),
            INTERNALFORMAT_RED_TYPE..=INTERNALFORMAT_ALPHA_TYPE => (Self::COLORS[(name - INTERNALFORMAT_RED_TYPE) as usize], true),
            TEXTURE_LUMINANCE_TYPE => (Self::Luminance, true),
            TEXTURE_INTENSITY_TYPE => (Self::Intensity, true),
            TEXTURE_DEPTH_TYPE | INTERNALFORMAT_DEPTH_TYPE => (Self::Depth, true),
            _ => return None,
        })
    }

    const COLORS: [Self; 4] = [Self::Red, Self::Green, Self::Blue, Self::Alpha];

    fn bits(self, base: BaseFormat, bits: [u8; 4]) -> u8 {
        use BaseFormat as B;
        match (self, base) {
            (Self::Red | Self::Green | Self::Blue, B::Red | B::Rg | B::Rgb | B::Rgba) | (Self::Alpha, _) => {
                bits[self as usize]
            }
            (Self::Luminance, B::Luminance | B::LuminanceAlpha)
            | (Self::Intensity, B::Intensity)
            | (Self::Depth, B::Depth | B::DepthStencil) => bits[0],
            (Self::Stencil, B::Stencil | B::DepthStencil) => bits[1],
            (Self::SharedExponent, _) if bits == InternalFormat::Rgb9E5.bits() => 5,
            _ => 0,
        }
    }
}
