//! Texel formats.

/// How a format's channels are to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Encoding {
    Unorm,
    Snorm,
    Srgb,
    Float,
    Uint,
    Sint,
    Depth,
    Stencil,
    DepthStencil,
}

macro_rules! formats {
    ($($name:ident: $bytes:literal, $block:literal, $channels:literal, $encoding:ident;)+) => {
        /// A texel format.
        ///
        /// Channels of whole bytes lie in memory in the order of the name. The 16-bit packed formats have red in the
        /// highest bits, and the 32-bit ones in the lowest. `Rgb32` formats serve buffer views only.
        ///
        /// Transfers move one aspect at a time: stencil as bytes, 24-bit depth in the low bits of a `u32` whose high
        /// bits are ignored, and other depth as it is named.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u32)]
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub enum Format {
            #[default]
            $($name),+
        }

        impl Format {
            /// Every format, in the order of its number.
            pub const ALL: &'static [Self] = &[$(Self::$name),+];

            const fn row(self) -> (u32, u32, u32, Encoding) {
                match self {
                    $(Self::$name => ($bytes, $block, $channels, Encoding::$encoding)),+
                }
            }
        }
    };
}

// Bytes in a block, texels along its edge, channels, encoding.
formats! {
    R8Unorm: 1, 1, 1, Unorm;
    R8Snorm: 1, 1, 1, Snorm;
    R8Uint: 1, 1, 1, Uint;
    R8Sint: 1, 1, 1, Sint;
    R16Unorm: 2, 1, 1, Unorm;
    R16Snorm: 2, 1, 1, Snorm;
    R16Uint: 2, 1, 1, Uint;
    R16Sint: 2, 1, 1, Sint;
    R16Float: 2, 1, 1, Float;
    R32Uint: 4, 1, 1, Uint;
    R32Sint: 4, 1, 1, Sint;
    R32Float: 4, 1, 1, Float;
    Rg8Unorm: 2, 1, 2, Unorm;
    Rg8Snorm: 2, 1, 2, Snorm;
    Rg8Uint: 2, 1, 2, Uint;
    Rg8Sint: 2, 1, 2, Sint;
    Rg16Unorm: 4, 1, 2, Unorm;
    Rg16Snorm: 4, 1, 2, Snorm;
    Rg16Uint: 4, 1, 2, Uint;
    Rg16Sint: 4, 1, 2, Sint;
    Rg16Float: 4, 1, 2, Float;
    Rg32Uint: 8, 1, 2, Uint;
    Rg32Sint: 8, 1, 2, Sint;
    Rg32Float: 8, 1, 2, Float;
    Rgba8Unorm: 4, 1, 4, Unorm;
    Rgba8Snorm: 4, 1, 4, Snorm;
    Rgba8Uint: 4, 1, 4, Uint;
    Rgba8Sint: 4, 1, 4, Sint;
    Rgba16Unorm: 8, 1, 4, Unorm;
    Rgba16Snorm: 8, 1, 4, Snorm;
    Rgba16Uint: 8, 1, 4, Uint;
    Rgba16Sint: 8, 1, 4, Sint;
    Rgba16Float: 8, 1, 4, Float;
    Rgba32Uint: 16, 1, 4, Uint;
    Rgba32Sint: 16, 1, 4, Sint;
    Rgba32Float: 16, 1, 4, Float;
    Rgba8Srgb: 4, 1, 4, Srgb;
    Bgra8Unorm: 4, 1, 4, Unorm;
    Bgra8Srgb: 4, 1, 4, Srgb;
    Rgb32Uint: 12, 1, 3, Uint;
    Rgb32Sint: 12, 1, 3, Sint;
    Rgb32Float: 12, 1, 3, Float;
    R5G6B5Unorm: 2, 1, 3, Unorm;
    Rgba4Unorm: 2, 1, 4, Unorm;
    Rgb5A1Unorm: 2, 1, 4, Unorm;
    Rgb10A2Unorm: 4, 1, 4, Unorm;
    Rgb10A2Uint: 4, 1, 4, Uint;
    Rg11B10Float: 4, 1, 3, Float;
    Rgb9E5Float: 4, 1, 3, Float;
    Depth16: 2, 1, 1, Depth;
    Depth24: 4, 1, 1, Depth;
    Depth32Float: 4, 1, 1, Depth;
    Depth24Stencil8: 4, 1, 2, DepthStencil;
    Depth32FloatStencil8: 8, 1, 2, DepthStencil;
    Stencil8: 1, 1, 1, Stencil;
    Bc1RgbUnorm: 8, 4, 3, Unorm;
    Bc1RgbSrgb: 8, 4, 3, Srgb;
    Bc1RgbaUnorm: 8, 4, 4, Unorm;
    Bc1RgbaSrgb: 8, 4, 4, Srgb;
    Bc2Unorm: 16, 4, 4, Unorm;
    Bc2Srgb: 16, 4, 4, Srgb;
    Bc3Unorm: 16, 4, 4, Unorm;
    Bc3Srgb: 16, 4, 4, Srgb;
    Bc7Unorm: 16, 4, 4, Unorm;
    Bc7Srgb: 16, 4, 4, Srgb;
    Etc2RgbUnorm: 8, 4, 3, Unorm;
    Etc2RgbSrgb: 8, 4, 3, Srgb;
    Etc2RgbA1Unorm: 8, 4, 4, Unorm;
    Etc2RgbA1Srgb: 8, 4, 4, Srgb;
    Etc2RgbaUnorm: 16, 4, 4, Unorm;
    Etc2RgbaSrgb: 16, 4, 4, Srgb;
    Bc4Unorm: 8, 4, 1, Unorm;
    Bc4Snorm: 8, 4, 1, Snorm;
    Bc5Unorm: 16, 4, 2, Unorm;
    Bc5Snorm: 16, 4, 2, Snorm;
    EacRUnorm: 8, 4, 1, Unorm;
    EacRSnorm: 8, 4, 1, Snorm;
    EacRgUnorm: 16, 4, 2, Unorm;
    EacRgSnorm: 16, 4, 2, Snorm;
    Bc6hUfloat: 16, 4, 3, Float;
    Bc6hSfloat: 16, 4, 3, Float;
}

impl Format {
    /// The bytes in a texel, or in a block of a compressed format.
    pub const fn block_bytes(self) -> u32 {
        self.row().0
    }

    /// The width and height of a block: 1 unless the format is compressed.
    pub const fn block_edge(self) -> u32 {
        self.row().1
    }

    /// How many channels are stored.
    pub const fn channels(self) -> u32 {
        self.row().2
    }

    /// How the channels are read.
    pub const fn encoding(self) -> Encoding {
        self.row().3
    }

    /// Whether texels are stored in blocks.
    pub const fn is_compressed(self) -> bool {
        self.block_edge() > 1
    }

    /// The aspects that the format has.
    pub const fn aspects(self) -> Aspects {
        match self.encoding() {
            Encoding::Depth => Aspects::DEPTH,
            Encoding::Stencil => Aspects::STENCIL,
            Encoding::DepthStencil => Aspects::DEPTH.union(Aspects::STENCIL),
            _ => Aspects::COLOR,
        }
    }

    /// The bytes that a texel or block of one aspect takes in a transfer.
    pub const fn transfer_bytes(self, aspect: Aspects) -> u32 {
        match self.encoding() {
            Encoding::DepthStencil if aspect.contains(Aspects::DEPTH) => 4,
            Encoding::DepthStencil => 1,
            _ => self.block_bytes(),
        }
    }
}

bitflags::bitflags! {
    /// The parts of a texel.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[repr(transparent)]
    pub struct Aspects: u32 {
        /// All colour channels.
        const COLOR = 1;
        /// Depth.
        const DEPTH = 1 << 1;
        /// Stencil.
        const STENCIL = 1 << 2;
    }
}
