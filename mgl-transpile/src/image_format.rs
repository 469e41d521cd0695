//! The formats of image units (GL 4.6 table 8.26), and how their texels are laid out.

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
