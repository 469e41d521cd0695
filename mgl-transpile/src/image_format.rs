//! The formats of image units (GL 4.6 table 8.26).

use mgl_state::gl_enum;
use serde::{Deserialize, Serialize};

gl_enum! {
    /// The format of an image unit, or of a `layout` qualifier on an image.
    #[derive(Serialize, Deserialize)]
    pub enum ImageFormat {
        Rgba32f = RGBA32F, Rgba16f = RGBA16F, Rg32f = RG32F, Rg16f = RG16F, R11fG11fB10f = R11F_G11F_B10F,
        R32f = R32F, R16f = R16F,
        Rgba16 = RGBA16, Rgb10A2 = RGB10_A2, Rgba8 = RGBA8, Rg16 = RG16, Rg8 = RG8, R16 = R16, R8 = R8,
        Rgba16Snorm = RGBA16_SNORM, Rgba8Snorm = RGBA8_SNORM, Rg16Snorm = RG16_SNORM, Rg8Snorm = RG8_SNORM,
        R16Snorm = R16_SNORM, R8Snorm = R8_SNORM,
        Rgba32i = RGBA32I, Rgba16i = RGBA16I, Rgba8i = RGBA8I, Rg32i = RG32I, Rg16i = RG16I, Rg8i = RG8I,
        R32i = R32I, R16i = R16I, R8i = R8I,
        Rgba32ui = RGBA32UI, Rgba16ui = RGBA16UI, Rgb10A2ui = RGB10_A2UI, Rgba8ui = RGBA8UI, Rg32ui = RG32UI,
        Rg16ui = RG16UI, Rg8ui = RG8UI, R32ui = R32UI, R16ui = R16UI, R8ui = R8UI,
    }
}

macro_rules! same_formats {
    ($($format:ident)*) => {
        impl ImageFormat {
            pub(crate) fn from_ir(format: mgl_ir::ImageFormat) -> Self {
                match format { $(mgl_ir::ImageFormat::$format => Self::$format,)* }
            }

            pub(crate) fn to_ir(self) -> mgl_ir::ImageFormat {
                match self { $(Self::$format => mgl_ir::ImageFormat::$format,)* }
            }
        }
    };
}

same_formats! {
    Rgba32f Rgba16f Rg32f Rg16f R11fG11fB10f R32f R16f Rgba16 Rgb10A2 Rgba8 Rg16 Rg8 R16 R8 Rgba16Snorm Rgba8Snorm
    Rg16Snorm Rg8Snorm R16Snorm R8Snorm Rgba32i Rgba16i Rgba8i Rg32i Rg16i Rg8i R32i R16i R8i Rgba32ui Rgba16ui
    Rgb10A2ui Rgba8ui Rg32ui Rg16ui Rg8ui R32ui R16ui R8ui
}

impl ImageFormat {
    /// The format of four 32-bit channels of a kind.
    pub(crate) fn widest(kind: mgl_ir::ScalarKind) -> Self {
        match kind {
            mgl_ir::ScalarKind::Int => Self::Rgba32i,
            mgl_ir::ScalarKind::Uint => Self::Rgba32ui,
            _ => Self::Rgba32f,
        }
    }
}
