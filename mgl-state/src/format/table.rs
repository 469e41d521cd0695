//! Every internal format, one a row (GL 4.6 tables 8.11 to 8.14, and the compatibility profile's).
//!
//! A row gives the base format, the kind of number and the bits of red, green, blue and alpha. Luminance, intensity
//! and depth count as red, and stencil as green. An unsized format names the sized one that mgl picks for it.

use super::{BaseFormat, ComponentKind, Compression, Description};

macro_rules! formats {
    ($($name:ident = $value:ident: $base:ident, $kind:ident, $bits:expr $(, $method:ident($($argument:expr)?))*;)+) => {
        crate::gl_enum! {
            /// The format in which a texture or renderbuffer holds its texels.
            pub enum InternalFormat { $($name = $value),+ }
        }

        pub(super) static DESCRIPTIONS: &[Description] = {
            use {Compression as C, InternalFormat as F};
            &[$(Description::new(BaseFormat::$base, ComponentKind::$kind, $bits)$(.$method($($argument)?))*),+]
        };
    };
}

formats! {
    R8 = R8: Red, Unorm, [8, 0, 0, 0];
    R8Snorm = R8_SNORM: Red, Snorm, [8, 0, 0, 0];
    R16 = R16: Red, Unorm, [16, 0, 0, 0];
    R16Snorm = R16_SNORM: Red, Snorm, [16, 0, 0, 0];
    R16F = R16F: Red, Float, [16, 0, 0, 0];
    R32F = R32F: Red, Float, [32, 0, 0, 0];
    R8I = R8I: Red, Int, [8, 0, 0, 0];
    R8Ui = R8UI: Red, Uint, [8, 0, 0, 0];
    R16I = R16I: Red, Int, [16, 0, 0, 0];
    R16Ui = R16UI: Red, Uint, [16, 0, 0, 0];
    R32I = R32I: Red, Int, [32, 0, 0, 0];
    R32Ui = R32UI: Red, Uint, [32, 0, 0, 0];
    Rg8 = RG8: Rg, Unorm, [8, 8, 0, 0];
    Rg8Snorm = RG8_SNORM: Rg, Snorm, [8, 8, 0, 0];
    Rg16 = RG16: Rg, Unorm, [16, 16, 0, 0];
    Rg16Snorm = RG16_SNORM: Rg, Snorm, [16, 16, 0, 0];
    Rg16F = RG16F: Rg, Float, [16, 16, 0, 0];
    Rg32F = RG32F: Rg, Float, [32, 32, 0, 0];
    Rg8I = RG8I: Rg, Int, [8, 8, 0, 0];
    Rg8Ui = RG8UI: Rg, Uint, [8, 8, 0, 0];
    Rg16I = RG16I: Rg, Int, [16, 16, 0, 0];
    Rg16Ui = RG16UI: Rg, Uint, [16, 16, 0, 0];
    Rg32I = RG32I: Rg, Int, [32, 32, 0, 0];
    Rg32Ui = RG32UI: Rg, Uint, [32, 32, 0, 0];
    Rgb8 = RGB8: Rgb, Unorm, [8, 8, 8, 0];
    Rgb8Snorm = RGB8_SNORM: Rgb, Snorm, [8, 8, 8, 0];
    Rgb16 = RGB16: Rgb, Unorm, [16, 16, 16, 0];
    Rgb16Snorm = RGB16_SNORM: Rgb, Snorm, [16, 16, 16, 0];
    Rgb16F = RGB16F: Rgb, Float, [16, 16, 16, 0];
    Rgb32F = RGB32F: Rgb, Float, [32, 32, 32, 0];
    Rgb8I = RGB8I: Rgb, Int, [8, 8, 8, 0];
    Rgb8Ui = RGB8UI: Rgb, Uint, [8, 8, 8, 0];
    Rgb16I = RGB16I: Rgb, Int, [16, 16, 16, 0];
    Rgb16Ui = RGB16UI: Rgb, Uint, [16, 16, 16, 0];
    Rgb32I = RGB32I: Rgb, Int, [32, 32, 32, 0];
    Rgb32Ui = RGB32UI: Rgb, Uint, [32, 32, 32, 0];
    Rgba8 = RGBA8: Rgba, Unorm, [8, 8, 8, 8];
    Rgba8Snorm = RGBA8_SNORM: Rgba, Snorm, [8, 8, 8, 8];
    Rgba16 = RGBA16: Rgba, Unorm, [16, 16, 16, 16];
    Rgba16Snorm = RGBA16_SNORM: Rgba, Snorm, [16, 16, 16, 16];
    Rgba16F = RGBA16F: Rgba, Float, [16, 16, 16, 16];
    Rgba32F = RGBA32F: Rgba, Float, [32, 32, 32, 32];
    Rgba8I = RGBA8I: Rgba, Int, [8, 8, 8, 8];
    Rgba8Ui = RGBA8UI: Rgba, Uint, [8, 8, 8, 8];
    Rgba16I = RGBA16I: Rgba, Int, [16, 16, 16, 16];
    Rgba16Ui = RGBA16UI: Rgba, Uint, [16, 16, 16, 16];
    Rgba32I = RGBA32I: Rgba, Int, [32, 32, 32, 32];
    Rgba32Ui = RGBA32UI: Rgba, Uint, [32, 32, 32, 32];
    R3G3B2 = R3_G3_B2: Rgb, Unorm, [3, 3, 2, 0];
    Rgb4 = RGB4: Rgb, Unorm, [4, 4, 4, 0];
    Rgb5 = RGB5: Rgb, Unorm, [5, 5, 5, 0];
    Rgb10 = RGB10: Rgb, Unorm, [10, 10, 10, 0];
    Rgb12 = RGB12: Rgb, Unorm, [12, 12, 12, 0];
    Rgba2 = RGBA2: Rgba, Unorm, [2, 2, 2, 2];
    Rgba4 = RGBA4: Rgba, Unorm, [4, 4, 4, 4];
    Rgba12 = RGBA12: Rgba, Unorm, [12, 12, 12, 12];
    Rgb565 = RGB565: Rgb, Unorm, [5, 6, 5, 0];
    Rgb5A1 = RGB5_A1: Rgba, Unorm, [5, 5, 5, 1];
    Rgb10A2 = RGB10_A2: Rgba, Unorm, [10, 10, 10, 2];
    Rgb10A2Ui = RGB10_A2UI: Rgba, Uint, [10, 10, 10, 2];
    R11FG11FB10F = R11F_G11F_B10F: Rgb, Float, [11, 11, 10, 0];
    Rgb9E5 = RGB9_E5: Rgb, Float, [9, 9, 9, 0];
    Srgb8 = SRGB8: Rgb, Unorm, [8, 8, 8, 0], srgb();
    Srgb8Alpha8 = SRGB8_ALPHA8: Rgba, Unorm, [8, 8, 8, 8], srgb();

    Depth16 = DEPTH_COMPONENT16: Depth, Unorm, [16, 0, 0, 0];
    Depth24 = DEPTH_COMPONENT24: Depth, Unorm, [24, 0, 0, 0];
    Depth32 = DEPTH_COMPONENT32: Depth, Unorm, [32, 0, 0, 0];
    Depth32F = DEPTH_COMPONENT32F: Depth, Float, [32, 0, 0, 0];
    Depth24Stencil8 = DEPTH24_STENCIL8: DepthStencil, Unorm, [24, 8, 0, 0];
    Depth32FStencil8 = DEPTH32F_STENCIL8: DepthStencil, Float, [32, 8, 0, 0];
    Stencil1 = STENCIL_INDEX1: Stencil, Uint, [0, 1, 0, 0];
    Stencil4 = STENCIL_INDEX4: Stencil, Uint, [0, 4, 0, 0];
    Stencil8 = STENCIL_INDEX8: Stencil, Uint, [0, 8, 0, 0];
    Stencil16 = STENCIL_INDEX16: Stencil, Uint, [0, 16, 0, 0];

    RgbDxt1 = COMPRESSED_RGB_S3TC_DXT1_EXT: Rgb, Unorm, [5, 6, 5, 0], blocks(C::Dxt1);
    RgbaDxt1 = COMPRESSED_RGBA_S3TC_DXT1_EXT: Rgba, Unorm, [5, 6, 5, 1], blocks(C::Dxt1Alpha);
    RgbaDxt3 = COMPRESSED_RGBA_S3TC_DXT3_EXT: Rgba, Unorm, [5, 6, 5, 4], blocks(C::Dxt3);
    RgbaDxt5 = COMPRESSED_RGBA_S3TC_DXT5_EXT: Rgba, Unorm, [5, 6, 5, 8], blocks(C::Dxt5);
    SrgbDxt1 = COMPRESSED_SRGB_S3TC_DXT1_EXT: Rgb, Unorm, [5, 6, 5, 0], blocks(C::Dxt1), srgb();
    SrgbAlphaDxt1 = COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT: Rgba, Unorm, [5, 6, 5, 1], blocks(C::Dxt1Alpha), srgb();
    SrgbAlphaDxt3 = COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT: Rgba, Unorm, [5, 6, 5, 4], blocks(C::Dxt3), srgb();
    SrgbAlphaDxt5 = COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT: Rgba, Unorm, [5, 6, 5, 8], blocks(C::Dxt5), srgb();
    RedRgtc1 = COMPRESSED_RED_RGTC1: Red, Unorm, [8, 0, 0, 0], blocks(C::Rgtc1);
    SignedRedRgtc1 = COMPRESSED_SIGNED_RED_RGTC1: Red, Snorm, [8, 0, 0, 0], blocks(C::Rgtc1);
    RgRgtc2 = COMPRESSED_RG_RGTC2: Rg, Unorm, [8, 8, 0, 0], blocks(C::Rgtc2);
    SignedRgRgtc2 = COMPRESSED_SIGNED_RG_RGTC2: Rg, Snorm, [8, 8, 0, 0], blocks(C::Rgtc2);
    RgbaBptc = COMPRESSED_RGBA_BPTC_UNORM: Rgba, Unorm, [8, 8, 8, 8], blocks(C::Bptc);
    SrgbAlphaBptc = COMPRESSED_SRGB_ALPHA_BPTC_UNORM: Rgba, Unorm, [8, 8, 8, 8], blocks(C::Bptc), srgb();
    RgbBptcSignedFloat = COMPRESSED_RGB_BPTC_SIGNED_FLOAT: Rgb, Float, [16, 16, 16, 0], blocks(C::BptcSignedFloat);
    RgbBptcUnsignedFloat = COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT: Rgb, Float, [16, 16, 16, 0], blocks(C::BptcFloat);
    Rgb8Etc2 = COMPRESSED_RGB8_ETC2: Rgb, Unorm, [8, 8, 8, 0], blocks(C::Etc2);
    Srgb8Etc2 = COMPRESSED_SRGB8_ETC2: Rgb, Unorm, [8, 8, 8, 0], blocks(C::Etc2), srgb();
    Rgb8Alpha1Etc2 = COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2: Rgba, Unorm, [8, 8, 8, 1], blocks(C::Etc2Alpha1);
    Srgb8Alpha1Etc2 = COMPRESSED_SRGB8_PUNCHTHROUGH_ALPHA1_ETC2: Rgba, Unorm, [8, 8, 8, 1], blocks(C::Etc2Alpha1), srgb();
    Rgba8Etc2 = COMPRESSED_RGBA8_ETC2_EAC: Rgba, Unorm, [8, 8, 8, 8], blocks(C::Etc2Alpha8);
    Srgb8Alpha8Etc2 = COMPRESSED_SRGB8_ALPHA8_ETC2_EAC: Rgba, Unorm, [8, 8, 8, 8], blocks(C::Etc2Alpha8), srgb();
    R11Eac = COMPRESSED_R11_EAC: Red, Unorm, [11, 0, 0, 0], blocks(C::Eac1);
    SignedR11Eac = COMPRESSED_SIGNED_R11_EAC: Red, Snorm, [11, 0, 0, 0], blocks(C::Eac1);
    Rg11Eac = COMPRESSED_RG11_EAC: Rg, Unorm, [11, 11, 0, 0], blocks(C::Eac2);
    SignedRg11Eac = COMPRESSED_SIGNED_RG11_EAC: Rg, Snorm, [11, 11, 0, 0], blocks(C::Eac2);

    Alpha4 = ALPHA4: Alpha, Unorm, [0, 0, 0, 4];
    Alpha8 = ALPHA8: Alpha, Unorm, [0, 0, 0, 8];
    Alpha8Snorm = ALPHA8_SNORM: Alpha, Snorm, [0, 0, 0, 8];
    Alpha12 = ALPHA12: Alpha, Unorm, [0, 0, 0, 12];
    Alpha16 = ALPHA16: Alpha, Unorm, [0, 0, 0, 16];
    Alpha16Snorm = ALPHA16_SNORM: Alpha, Snorm, [0, 0, 0, 16];
    Alpha16F = ALPHA16F_ARB: Alpha, Float, [0, 0, 0, 16];
    Alpha32F = ALPHA32F_ARB: Alpha, Float, [0, 0, 0, 32];
    Alpha8I = ALPHA8I_EXT: Alpha, Int, [0, 0, 0, 8];
    Alpha8Ui = ALPHA8UI_EXT: Alpha, Uint, [0, 0, 0, 8];
    Alpha16I = ALPHA16I_EXT: Alpha, Int, [0, 0, 0, 16];
    Alpha16Ui = ALPHA16UI_EXT: Alpha, Uint, [0, 0, 0, 16];
    Alpha32I = ALPHA32I_EXT: Alpha, Int, [0, 0, 0, 32];
    Alpha32Ui = ALPHA32UI_EXT: Alpha, Uint, [0, 0, 0, 32];
    Luminance4 = LUMINANCE4: Luminance, Unorm, [4, 0, 0, 0];
    Luminance8 = LUMINANCE8: Luminance, Unorm, [8, 0, 0, 0];
    Luminance8Snorm = LUMINANCE8_SNORM: Luminance, Snorm, [8, 0, 0, 0];
    Luminance12 = LUMINANCE12: Luminance, Unorm, [12, 0, 0, 0];
    Luminance16 = LUMINANCE16: Luminance, Unorm, [16, 0, 0, 0];
    Luminance16Snorm = LUMINANCE16_SNORM: Luminance, Snorm, [16, 0, 0, 0];
    Luminance16F = LUMINANCE16F_ARB: Luminance, Float, [16, 0, 0, 0];
    Luminance32F = LUMINANCE32F_ARB: Luminance, Float, [32, 0, 0, 0];
    Luminance8I = LUMINANCE8I_EXT: Luminance, Int, [8, 0, 0, 0];
    Luminance8Ui = LUMINANCE8UI_EXT: Luminance, Uint, [8, 0, 0, 0];
    Luminance16I = LUMINANCE16I_EXT: Luminance, Int, [16, 0, 0, 0];
    Luminance16Ui = LUMINANCE16UI_EXT: Luminance, Uint, [16, 0, 0, 0];
    Luminance32I = LUMINANCE32I_EXT: Luminance, Int, [32, 0, 0, 0];
    Luminance32Ui = LUMINANCE32UI_EXT: Luminance, Uint, [32, 0, 0, 0];
    Intensity4 = INTENSITY4: Intensity, Unorm, [4, 0, 0, 0];
    Intensity8 = INTENSITY8: Intensity, Unorm, [8, 0, 0, 0];
    Intensity8Snorm = INTENSITY8_SNORM: Intensity, Snorm, [8, 0, 0, 0];
    Intensity12 = INTENSITY12: Intensity, Unorm, [12, 0, 0, 0];
    Intensity16 = INTENSITY16: Intensity, Unorm, [16, 0, 0, 0];
    Intensity16Snorm = INTENSITY16_SNORM: Intensity, Snorm, [16, 0, 0, 0];
    Intensity16F = INTENSITY16F_ARB: Intensity, Float, [16, 0, 0, 0];
    Intensity32F = INTENSITY32F_ARB: Intensity, Float, [32, 0, 0, 0];
    Intensity8I = INTENSITY8I_EXT: Intensity, Int, [8, 0, 0, 0];
    Intensity8Ui = INTENSITY8UI_EXT: Intensity, Uint, [8, 0, 0, 0];
    Intensity16I = INTENSITY16I_EXT: Intensity, Int, [16, 0, 0, 0];
    Intensity16Ui = INTENSITY16UI_EXT: Intensity, Uint, [16, 0, 0, 0];
    Intensity32I = INTENSITY32I_EXT: Intensity, Int, [32, 0, 0, 0];
    Intensity32Ui = INTENSITY32UI_EXT: Intensity, Uint, [32, 0, 0, 0];
    Luminance4Alpha4 = LUMINANCE4_ALPHA4: LuminanceAlpha, Unorm, [4, 0, 0, 4];
    Luminance8Alpha8 = LUMINANCE8_ALPHA8: LuminanceAlpha, Unorm, [8, 0, 0, 8];
    Luminance8Alpha8Snorm = LUMINANCE8_ALPHA8_SNORM: LuminanceAlpha, Snorm, [8, 0, 0, 8];
    Luminance12Alpha12 = LUMINANCE12_ALPHA12: LuminanceAlpha, Unorm, [12, 0, 0, 12];
    Luminance16Alpha16 = LUMINANCE16_ALPHA16: LuminanceAlpha, Unorm, [16, 0, 0, 16];
    Luminance16Alpha16Snorm = LUMINANCE16_ALPHA16_SNORM: LuminanceAlpha, Snorm, [16, 0, 0, 16];
    LuminanceAlpha16F = LUMINANCE_ALPHA16F_ARB: LuminanceAlpha, Float, [16, 0, 0, 16];
    LuminanceAlpha32F = LUMINANCE_ALPHA32F_ARB: LuminanceAlpha, Float, [32, 0, 0, 32];
    LuminanceAlpha8I = LUMINANCE_ALPHA8I_EXT: LuminanceAlpha, Int, [8, 0, 0, 8];
    LuminanceAlpha8Ui = LUMINANCE_ALPHA8UI_EXT: LuminanceAlpha, Uint, [8, 0, 0, 8];
    LuminanceAlpha16I = LUMINANCE_ALPHA16I_EXT: LuminanceAlpha, Int, [16, 0, 0, 16];
    LuminanceAlpha16Ui = LUMINANCE_ALPHA16UI_EXT: LuminanceAlpha, Uint, [16, 0, 0, 16];
    LuminanceAlpha32I = LUMINANCE_ALPHA32I_EXT: LuminanceAlpha, Int, [32, 0, 0, 32];
    LuminanceAlpha32Ui = LUMINANCE_ALPHA32UI_EXT: LuminanceAlpha, Uint, [32, 0, 0, 32];
    Luminance6Alpha2 = LUMINANCE6_ALPHA2: LuminanceAlpha, Unorm, [6, 0, 0, 2];
    Luminance12Alpha4 = LUMINANCE12_ALPHA4: LuminanceAlpha, Unorm, [12, 0, 0, 4];
    Sluminance8 = SLUMINANCE8: Luminance, Unorm, [8, 0, 0, 0], srgb();
    Sluminance8Alpha8 = SLUMINANCE8_ALPHA8: LuminanceAlpha, Unorm, [8, 0, 0, 8], srgb();

    Red = RED: Red, Unorm, [8, 0, 0, 0], picks(F::R8);
    RedSnorm = RED_SNORM: Red, Snorm, [8, 0, 0, 0], picks(F::R8Snorm);
    CompressedRed = COMPRESSED_RED: Red, Unorm, [8, 0, 0, 0], generic(F::Red);
    Rg = RG: Rg, Unorm, [8, 8, 0, 0], picks(F::Rg8);
    RgSnorm = RG_SNORM: Rg, Snorm, [8, 8, 0, 0], picks(F::Rg8Snorm);
    CompressedRg = COMPRESSED_RG: Rg, Unorm, [8, 8, 0, 0], generic(F::Rg);
    Rgb = RGB: Rgb, Unorm, [8, 8, 8, 0], picks(F::Rgb8);
    RgbSnorm = RGB_SNORM: Rgb, Snorm, [8, 8, 8, 0], picks(F::Rgb8Snorm);
    CompressedRgb = COMPRESSED_RGB: Rgb, Unorm, [8, 8, 8, 0], generic(F::Rgb);
    Rgba = RGBA: Rgba, Unorm, [8, 8, 8, 8], picks(F::Rgba8);
    RgbaSnorm = RGBA_SNORM: Rgba, Snorm, [8, 8, 8, 8], picks(F::Rgba8Snorm);
    CompressedRgba = COMPRESSED_RGBA: Rgba, Unorm, [8, 8, 8, 8], generic(F::Rgba);
    Alpha = ALPHA: Alpha, Unorm, [0, 0, 0, 8], picks(F::Alpha8);
    AlphaSnorm = ALPHA_SNORM: Alpha, Snorm, [0, 0, 0, 8], picks(F::Alpha8Snorm);
    CompressedAlpha = COMPRESSED_ALPHA: Alpha, Unorm, [0, 0, 0, 8], generic(F::Alpha);
    Luminance = LUMINANCE: Luminance, Unorm, [8, 0, 0, 0], picks(F::Luminance8);
    LuminanceSnorm = LUMINANCE_SNORM: Luminance, Snorm, [8, 0, 0, 0], picks(F::Luminance8Snorm);
    CompressedLuminance = COMPRESSED_LUMINANCE: Luminance, Unorm, [8, 0, 0, 0], generic(F::Luminance);
    Intensity = INTENSITY: Intensity, Unorm, [8, 0, 0, 0], picks(F::Intensity8);
    IntensitySnorm = INTENSITY_SNORM: Intensity, Snorm, [8, 0, 0, 0], picks(F::Intensity8Snorm);
    CompressedIntensity = COMPRESSED_INTENSITY: Intensity, Unorm, [8, 0, 0, 0], generic(F::Intensity);
    LuminanceAlpha = LUMINANCE_ALPHA: LuminanceAlpha, Unorm, [8, 0, 0, 8], picks(F::Luminance8Alpha8);
    LuminanceAlphaSnorm = LUMINANCE_ALPHA_SNORM: LuminanceAlpha, Snorm, [8, 0, 0, 8], picks(F::Luminance8Alpha8Snorm);
    CompressedLuminanceAlpha = COMPRESSED_LUMINANCE_ALPHA: LuminanceAlpha, Unorm, [8, 0, 0, 8], generic(F::LuminanceAlpha);
    Srgb = SRGB: Rgb, Unorm, [8, 8, 8, 0], picks(F::Srgb8), srgb();
    CompressedSrgb = COMPRESSED_SRGB: Rgb, Unorm, [8, 8, 8, 0], generic(F::Srgb), srgb();
    SrgbAlpha = SRGB_ALPHA: Rgba, Unorm, [8, 8, 8, 8], picks(F::Srgb8Alpha8), srgb();
    CompressedSrgbAlpha = COMPRESSED_SRGB_ALPHA: Rgba, Unorm, [8, 8, 8, 8], generic(F::SrgbAlpha), srgb();
    Sluminance = SLUMINANCE: Luminance, Unorm, [8, 0, 0, 0], picks(F::Sluminance8), srgb();
    CompressedSluminance = COMPRESSED_SLUMINANCE: Luminance, Unorm, [8, 0, 0, 0], generic(F::Sluminance), srgb();
    SluminanceAlpha = SLUMINANCE_ALPHA: LuminanceAlpha, Unorm, [8, 0, 0, 8], picks(F::Sluminance8Alpha8), srgb();
    CompressedSluminanceAlpha = COMPRESSED_SLUMINANCE_ALPHA: LuminanceAlpha, Unorm, [8, 0, 0, 8], generic(F::SluminanceAlpha), srgb();
    Depth = DEPTH_COMPONENT: Depth, Unorm, [24, 0, 0, 0], picks(F::Depth24);
    DepthStencil = DEPTH_STENCIL: DepthStencil, Unorm, [24, 8, 0, 0], picks(F::Depth24Stencil8);
    Stencil = STENCIL_INDEX: Stencil, Uint, [0, 8, 0, 0], picks(F::Stencil8);
}
