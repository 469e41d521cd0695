//! The `format` and `type` of pixel commands (GL 4.6 tables 8.2, 8.3 and 8.5).

use std::array::from_fn;
use std::sync::LazyLock;

use super::layout::{Channel, Field, TexelLayout};
use super::number::Number;
use crate::format::{BaseFormat, InternalFormat};
use crate::{Result, gl_enum, require};

gl_enum! {
    /// The components of the application's pixels, and their order.
    pub enum PixelFormat {
        Red = RED,
        Green = GREEN,
        Blue = BLUE,
        Alpha = ALPHA,
        Rg = RG,
        Rgb = RGB,
        Bgr = BGR,
        Rgba = RGBA,
        Bgra = BGRA,
        Abgr = ABGR_EXT,
        Luminance = LUMINANCE,
        LuminanceAlpha = LUMINANCE_ALPHA,
        ColorIndex = COLOR_INDEX,
        Depth = DEPTH_COMPONENT,
        Stencil = STENCIL_INDEX,
        DepthStencil = DEPTH_STENCIL,
        RedInteger = RED_INTEGER,
        GreenInteger = GREEN_INTEGER,
        BlueInteger = BLUE_INTEGER,
        AlphaInteger = ALPHA_INTEGER,
        RgInteger = RG_INTEGER,
        RgbInteger = RGB_INTEGER,
        BgrInteger = BGR_INTEGER,
        RgbaInteger = RGBA_INTEGER,
        BgraInteger = BGRA_INTEGER,
        LuminanceInteger = LUMINANCE_INTEGER_EXT,
        LuminanceAlphaInteger = LUMINANCE_ALPHA_INTEGER_EXT,
    }
}

gl_enum! {
    /// How the components of the application's pixels are stored.
    pub enum PixelType {
        UnsignedByte = UNSIGNED_BYTE,
        Byte = BYTE,
        UnsignedShort = UNSIGNED_SHORT,
        Short = SHORT,
        UnsignedInt = UNSIGNED_INT,
        Int = INT,
        HalfFloat = HALF_FLOAT,
        Float = FLOAT,
        Bitmap = BITMAP,
        UnsignedByte332 = UNSIGNED_BYTE_3_3_2,
        UnsignedByte233Rev = UNSIGNED_BYTE_2_3_3_REV,
        UnsignedShort565 = UNSIGNED_SHORT_5_6_5,
        UnsignedShort565Rev = UNSIGNED_SHORT_5_6_5_REV,
        UnsignedShort4444 = UNSIGNED_SHORT_4_4_4_4,
        UnsignedShort4444Rev = UNSIGNED_SHORT_4_4_4_4_REV,
        UnsignedShort5551 = UNSIGNED_SHORT_5_5_5_1,
        UnsignedShort1555Rev = UNSIGNED_SHORT_1_5_5_5_REV,
        UnsignedInt8888 = UNSIGNED_INT_8_8_8_8,
        UnsignedInt8888Rev = UNSIGNED_INT_8_8_8_8_REV,
        UnsignedInt1010102 = UNSIGNED_INT_10_10_10_2,
        UnsignedInt2101010Rev = UNSIGNED_INT_2_10_10_10_REV,
        UnsignedInt10F11F11FRev = UNSIGNED_INT_10F_11F_11F_REV,
        UnsignedInt5999Rev = UNSIGNED_INT_5_9_9_9_REV,
        UnsignedInt248 = UNSIGNED_INT_24_8,
        Float32UnsignedInt248Rev = FLOAT_32_UNSIGNED_INT_24_8_REV,
    }
}

#[doc(hidden)]
impl PixelFormat {
    pub(super) const fn channels(self) -> &'static [Channel] {
        use Channel::{A, B, Depth, G, Index, Luminance, R, Stencil};
        match self {
            Self::Red | Self::RedInteger => &[R],
            Self::Green | Self::GreenInteger => &[G],
            Self::Blue | Self::BlueInteger => &[B],
            Self::Alpha | Self::AlphaInteger => &[A],
            Self::Rg | Self::RgInteger => &[R, G],
            Self::Rgb | Self::RgbInteger => &[R, G, B],
            Self::Bgr | Self::BgrInteger => &[B, G, R],
            Self::Rgba | Self::RgbaInteger => &[R, G, B, A],
            Self::Bgra | Self::BgraInteger => &[B, G, R, A],
            Self::Abgr => &[A, B, G, R],
            Self::Luminance | Self::LuminanceInteger => &[Luminance],
            Self::LuminanceAlpha | Self::LuminanceAlphaInteger => &[Luminance, A],
            Self::ColorIndex => &[Index],
            Self::Depth => &[Depth],
            Self::Stencil => &[Stencil],
            Self::DepthStencil => &[Depth, Stencil],
        }
    }

    /// Whether it holds integer colours.
    pub const fn is_integer(self) -> bool {
        self.index() >= Self::RedInteger.index()
    }

    /// Whether it holds colours, or indices of colours.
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
        matches!(self.channels()[0], Channel::Luminance | Channel::Index)
    }

    /// The errors of a format and type that do not go together (GL 4.6 §8.4.4).
    #[inline]
    pub fn check_type(self, pixel_type: PixelType, compatibility: bool) -> Result<()> {
        use PixelType as T;
        let legacy = self.is_legacy() || pixel_type == T::Bitmap;
        require!(compatibility || !legacy, InvalidEnum, "{self} with {pixel_type} needs the compatibility profile");
        let packs_depth = matches!(pixel_type, T::UnsignedInt248 | T::Float32UnsignedInt248Rev);
        let exists = match pixel_type {
            _ if self == Self::DepthStencil => packs_depth,
            T::Bitmap => matches!(self, Self::ColorIndex | Self::Stencil),
            T::Float | T::HalfFloat => !self.is_integer(),
            _ => true,
        };
        require!(exists, InvalidEnum, "{self} cannot have the type {pixel_type}");
        let fits = match pixel_type.packing() {
            _ if packs_depth => self == Self::DepthStencil,
            _ if matches!(pixel_type, T::UnsignedInt10F11F11FRev | T::UnsignedInt5999Rev) => self == Self::Rgb,
            Some(([_, _, _, 0], _)) => matches!(self, Self::Rgb | Self::RgbInteger),
            Some(([first, _, _, last], _)) if self == Self::Abgr => first == last,
            Some(_) => self.channels().len() == 4,
            None => true,
        };
        require!(fits, InvalidOperation, "the packed type {pixel_type} does not fit {self}");
        Ok(())
    }

    /// The errors of giving pixels of this format to an image (GL 4.6 §8.5).
    #[inline]
    pub fn check_upload_to(self, internal: InternalFormat) -> Result<()> {
        let base = internal.base();
        let fits = self.has_depth() == base.has_depth()
            && (self == Self::Stencil) == (base == BaseFormat::Stencil)
            && self.is_integer() == internal.is_integer();
        require!(fits, InvalidOperation, "pixels of {self} cannot fill an image of {internal}");
        Ok(())
    }

    /// The errors of reading an image as pixels of this format (GL 4.6 §8.11.4, §18.2.2).
    pub fn check_read_from(self, internal: InternalFormat) -> Result<()> {
        let base = internal.base();
        let fits = self.is_color() == base.is_color()
            && (base.has_depth() || !self.has_depth())
            && (base.has_stencil() || !self.has_stencil())
            && self.is_integer() == internal.is_integer()
            && self != Self::ColorIndex;
        require!(fits, InvalidOperation, "an image of {internal} cannot be read as {self}");
        Ok(())
    }
}

#[doc(hidden)]
impl PixelType {
    /// The bytes of the GL data type: the unit of byte swapping, and the alignment of an offset in a buffer.
    #[inline]
    pub const fn element_bytes(self) -> usize {
        match self {
            Self::UnsignedByte | Self::Byte | Self::Bitmap => 1,
            Self::UnsignedShort | Self::Short | Self::HalfFloat => 2,
            _ => match self.packing() {
                Some(([a, b, c, d], _)) => ((a + b + c + d) as usize).div_ceil(8),
                None => 4,
            },
        }
    }

    /// The bits of each component of a packed colour type, and whether the first is in the lowest bits.
    const fn packing(self) -> Option<([u8; 4], bool)> {
        Some(match self {
            Self::UnsignedByte332 => ([3, 3, 2, 0], false),
            Self::UnsignedByte233Rev => ([3, 3, 2, 0], true),
            Self::UnsignedShort565 => ([5, 6, 5, 0], false),
            Self::UnsignedShort565Rev => ([5, 6, 5, 0], true),
            Self::UnsignedShort4444 => ([4; 4], false),
            Self::UnsignedShort4444Rev => ([4; 4], true),
            Self::UnsignedShort5551 => ([5, 5, 5, 1], false),
            Self::UnsignedShort1555Rev => ([5, 5, 5, 1], true),
            Self::UnsignedInt8888 => ([8; 4], false),
            Self::UnsignedInt8888Rev => ([8; 4], true),
            Self::UnsignedInt1010102 => ([10, 10, 10, 2], false),
            Self::UnsignedInt2101010Rev => ([10, 10, 10, 2], true),
            Self::UnsignedInt10F11F11FRev => ([11, 11, 10, 0], true),
            Self::UnsignedInt5999Rev => ([9, 9, 9, 0], true),
            _ => return None,
        })
    }

    fn number(self, integer: bool) -> Number {
        match (self, integer) {
            (Self::HalfFloat | Self::Float, _) => Number::Float,
            (Self::UnsignedInt10F11F11FRev, _) => Number::UnsignedFloat,
            (Self::UnsignedInt5999Rev, _) => Number::Mantissa,
            (Self::Byte | Self::Short | Self::Int, false) => Number::Snorm,
            (Self::Byte | Self::Short | Self::Int, true) => Number::Int,
            (_, false) => Number::Unorm,
            (_, true) => Number::Uint,
        }
    }
}

impl TexelLayout {
    /// The layout of the application's pixels. A bitmap's pixel counts as one byte.
    #[inline]
    pub fn client(format: PixelFormat, pixel_type: PixelType) -> Self {
        static LAYOUTS: LazyLock<[[TexelLayout; PixelType::ALL.len()]; PixelFormat::ALL.len()]> = LazyLock::new(|| {
            from_fn(|format| from_fn(|ty| TexelLayout::describe(PixelFormat::ALL[format], PixelType::ALL[ty])))
        });
        LAYOUTS[format.index()][pixel_type.index()]
    }

    fn describe(format: PixelFormat, pixel_type: PixelType) -> Self {
        let number =
            pixel_type.number(format.is_integer() || matches!(format, PixelFormat::Stencil | PixelFormat::ColorIndex));
        let element_bits = pixel_type.element_bytes() as u8 * 8;
        let channels = format.channels().iter().copied();
        let stencil = |offset| Field::new(Channel::Stencil, Number::Uint, offset, 8);
        match (pixel_type, pixel_type.packing()) {
            (PixelType::UnsignedInt248, _) => {
                Self::new(4, [Field::new(Channel::Depth, Number::Unorm, 8, 24), stencil(0)])
            }
            (PixelType::Float32UnsignedInt248Rev, _) => {
                Self::new(8, [Field::new(Channel::Depth, Number::Float, 0, 32), stencil(32)])
            }
            (_, Some((sizes, reversed))) => {
                let mut used = 0;
                let fields = channels.zip(sizes).filter(|&(_, bits)| bits > 0).map(|(channel, bits)| {
                    used += bits;
                    Field::new(channel, number, if reversed { used - bits } else { element_bits - used }, bits)
                });
                Self::new(element_bits / 8, fields)
            }
            (_, None) => {
                let fields = channels
                    .zip(0..4)
                    .map(|(channel, at)| Field::new(channel, number, at * element_bits, element_bits));
                Self::new(element_bits / 8 * format.channels().len() as u8, fields)
            }
        }
    }
}
