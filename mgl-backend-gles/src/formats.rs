//! The seam's texel formats in GLES's terms, and what a host can do with each.

use glow::*;
use mgl_hal::{Aspects, Encoding, Format, FormatSupport, FormatUses};

use crate::gl::Gl;
use crate::probe::parts::{self, ES30, ES31, Part, Parts};

/// A format's names.
#[derive(Clone, Copy)]
pub(crate) struct HostFormat {
    pub(crate) internal: u32,
    /// The type of its texels in memory; `NONE` if it is compressed.
    pub(crate) ty: u32,
    /// What brings it.
    part: Option<Part>,
}

macro_rules! formats {
    ($($part:expr => { $($name:ident: $internal:ident $(, $ty:ident)?;)+ })+) => {
        pub(crate) fn host(format: Format) -> HostFormat {
            match format {
                $($(Format::$name => HostFormat { internal: $internal, ty: NONE $(| $ty)?, part: Some($part) },)+)+
                _ => HostFormat { internal: NONE, ty: NONE, part: None },
            }
        }
    };
}

formats! {
    ES30 => {
        R8Unorm: R8, UNSIGNED_BYTE;
        R8Snorm: R8_SNORM, BYTE;
        R8Uint: R8UI, UNSIGNED_BYTE;
        R8Sint: R8I, BYTE;
        R16Uint: R16UI, UNSIGNED_SHORT;
        R16Sint: R16I, SHORT;
        R16Float: R16F, HALF_FLOAT;
        R32Uint: R32UI, UNSIGNED_INT;
        R32Sint: R32I, INT;
        R32Float: R32F, FLOAT;
        Rg8Unorm: RG8, UNSIGNED_BYTE;
        Rg8Snorm: RG8_SNORM, BYTE;
        Rg8Uint: RG8UI, UNSIGNED_BYTE;
        Rg8Sint: RG8I, BYTE;
        Rg16Uint: RG16UI, UNSIGNED_SHORT;
        Rg16Sint: RG16I, SHORT;
        Rg16Float: RG16F, HALF_FLOAT;
        Rg32Uint: RG32UI, UNSIGNED_INT;
        Rg32Sint: RG32I, INT;
        Rg32Float: RG32F, FLOAT;
        Rgba8Unorm: RGBA8, UNSIGNED_BYTE;
        Rgba8Snorm: RGBA8_SNORM, BYTE;
        Rgba8Uint: RGBA8UI, UNSIGNED_BYTE;
        Rgba8Sint: RGBA8I, BYTE;
        Rgba16Uint: RGBA16UI, UNSIGNED_SHORT;
        Rgba16Sint: RGBA16I, SHORT;
        Rgba16Float: RGBA16F, HALF_FLOAT;
        Rgba32Uint: RGBA32UI, UNSIGNED_INT;
        Rgba32Sint: RGBA32I, INT;
        Rgba32Float: RGBA32F, FLOAT;
        Rgba8Srgb: SRGB8_ALPHA8, UNSIGNED_BYTE;
        Rgb32Uint: RGB32UI, UNSIGNED_INT;
        Rgb32Sint: RGB32I, INT;
        Rgb32Float: RGB32F, FLOAT;
        R5G6B5Unorm: RGB565, UNSIGNED_SHORT_5_6_5;
        Rgba4Unorm: RGBA4, UNSIGNED_SHORT_4_4_4_4;
        Rgb5A1Unorm: RGB5_A1, UNSIGNED_SHORT_5_5_5_1;
        Rgb10A2Unorm: RGB10_A2, UNSIGNED_INT_2_10_10_10_REV;
        Rgb10A2Uint: RGB10_A2UI, UNSIGNED_INT_2_10_10_10_REV;
        Rg11B10Float: R11F_G11F_B10F, UNSIGNED_INT_10F_11F_11F_REV;
        Rgb9E5Float: RGB9_E5, UNSIGNED_INT_5_9_9_9_REV;
        Depth16: DEPTH_COMPONENT16, UNSIGNED_SHORT;
        Depth24: DEPTH_COMPONENT24, UNSIGNED_INT;
        Depth32Float: DEPTH_COMPONENT32F, FLOAT;
        Depth24Stencil8: DEPTH24_STENCIL8, UNSIGNED_INT_24_8;
        Depth32FloatStencil8: DEPTH32F_STENCIL8, FLOAT_32_UNSIGNED_INT_24_8_REV;
        Etc2RgbUnorm: COMPRESSED_RGB8_ETC2;
        Etc2RgbSrgb: COMPRESSED_SRGB8_ETC2;
        Etc2RgbA1Unorm: COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2;
        Etc2RgbA1Srgb: COMPRESSED_SRGB8_PUNCHTHROUGH_ALPHA1_ETC2;
        Etc2RgbaUnorm: COMPRESSED_RGBA8_ETC2_EAC;
        Etc2RgbaSrgb: COMPRESSED_SRGB8_ALPHA8_ETC2_EAC;
        EacRUnorm: COMPRESSED_R11_EAC;
        EacRSnorm: COMPRESSED_SIGNED_R11_EAC;
        EacRgUnorm: COMPRESSED_RG11_EAC;
        EacRgSnorm: COMPRESSED_SIGNED_RG11_EAC;
    }
    parts::NORM16 => {
        R16Unorm: R16, UNSIGNED_SHORT;
        R16Snorm: R16_SNORM, SHORT;
        Rg16Unorm: RG16, UNSIGNED_SHORT;
        Rg16Snorm: RG16_SNORM, SHORT;
        Rgba16Unorm: RGBA16, UNSIGNED_SHORT;
        Rgba16Snorm: RGBA16_SNORM, SHORT;
    }
    parts::STENCIL_TEXTURES => {
        Stencil8: STENCIL_INDEX8, UNSIGNED_BYTE;
    }
    parts::S3TC => {
        Bc1RgbUnorm: COMPRESSED_RGB_S3TC_DXT1_EXT;
        Bc1RgbaUnorm: COMPRESSED_RGBA_S3TC_DXT1_EXT;
        Bc2Unorm: COMPRESSED_RGBA_S3TC_DXT3_EXT;
        Bc3Unorm: COMPRESSED_RGBA_S3TC_DXT5_EXT;
    }
    parts::S3TC_SRGB => {
        Bc1RgbSrgb: COMPRESSED_SRGB_S3TC_DXT1_EXT;
        Bc1RgbaSrgb: COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT;
        Bc2Srgb: COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT;
        Bc3Srgb: COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT;
    }
    parts::RGTC => {
        Bc4Unorm: COMPRESSED_RED_RGTC1;
        Bc4Snorm: COMPRESSED_SIGNED_RED_RGTC1;
        Bc5Unorm: COMPRESSED_RG_RGTC2;
        Bc5Snorm: COMPRESSED_SIGNED_RG_RGTC2;
    }
    parts::BPTC => {
        Bc6hUfloat: COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT;
        Bc6hSfloat: COMPRESSED_RGB_BPTC_SIGNED_FLOAT;
        Bc7Unorm: COMPRESSED_RGBA_BPTC_UNORM;
        Bc7Srgb: COMPRESSED_SRGB_ALPHA_BPTC_UNORM;
    }
}

pub(crate) fn is_integer(format: Format) -> bool {
    matches!(format.encoding(), Encoding::Uint | Encoding::Sint)
}

/// The `format` argument of a transfer.
pub(crate) fn channels(format: Format) -> u32 {
    match format.encoding() {
        Encoding::Depth => DEPTH_COMPONENT,
        Encoding::Stencil => STENCIL_INDEX,
        Encoding::DepthStencil => DEPTH_STENCIL,
        _ if is_integer(format) => [RED_INTEGER, RG_INTEGER, RGB_INTEGER, RGBA_INTEGER][format.channels() as usize - 1],
        _ => [RED, RG, RGB, RGBA][format.channels() as usize - 1],
    }
}

pub(crate) fn support(gl: &Gl, parts: &Parts, format: Format) -> FormatSupport {
    let host = host(format);
    if !host.part.is_some_and(|part| parts.has(part)) {
        return FormatSupport::default();
    }
    let uses = if format.is_compressed() {
        let is_bptc = matches!(format, Format::Bc6hUfloat | Format::Bc6hSfloat | Format::Bc7Unorm | Format::Bc7Srgb);
        FormatUses::SAMPLE | FormatUses::FILTER | if is_bptc { FormatUses::VOLUME } else { FormatUses::empty() }
    } else if format.aspects() == Aspects::COLOR {
        color_uses(parts, format, host.ty)
    } else {
        depth_stencil_uses(parts, format.aspects())
    };
    let mut counts = [0; 16];
    if uses.contains(FormatUses::RENDER) {
        let target = if parts.has(ES31) { TEXTURE_2D_MULTISAMPLE } else { RENDERBUFFER };
        // SAFETY: the room is as stated.
        unsafe { gl.GetInternalformativ(target, host.internal, SAMPLES, 16, counts.as_mut_ptr()) };
        counts[15] = 1;
        // ES 3.0 has no multisample integers, though a driver may list counts for them.
        if is_integer(format) && !parts.has(ES31) {
            counts.fill(1);
        }
    }
    FormatSupport {
        uses,
        sample_counts: counts.into_iter().filter(|count| count.is_power_of_two()).fold(0, |a, b| a | b),
    }
}

/// ES 3.2 tables 8.10, 8.18 and 8.27, and the extensions to them.
fn color_uses(parts: &Parts, format: Format, ty: u32) -> FormatUses {
    use Format::*;
    let (encoding, integer) = (format.encoding(), is_integer(format));
    let is_packed =
        !matches!(ty, BYTE | UNSIGNED_BYTE | SHORT | UNSIGNED_SHORT | INT | UNSIGNED_INT | HALF_FLOAT | FLOAT);
    let in_buffers =
        parts.has(parts::TEXTURE_BUFFER) && !is_packed && !matches!(encoding, Encoding::Snorm | Encoding::Srgb);
    if matches!(format, Rgb32Uint | Rgb32Sint | Rgb32Float) {
        return if in_buffers { FormatUses::BUFFER_SAMPLE } else { FormatUses::empty() };
    }
    let renders = match encoding {
        Encoding::Snorm => parts.has(parts::SNORM_TARGETS),
        Encoding::Float if ty == HALF_FLOAT => parts.has(parts::HALF_TARGETS),
        Encoding::Float => format != Rgb9E5Float && parts.has(parts::FLOAT_TARGETS),
        _ => true,
    };
    // The formats that a layout qualifier can name. `follow_features` takes away those that the host lacks.
    let stores = !matches!(format, Rgba8Srgb | R5G6B5Unorm | Rgba4Unorm | Rgb5A1Unorm | Rgb9E5Float);
    let mut uses = FormatUses::SAMPLE | FormatUses::VOLUME;
    uses.set(FormatUses::FILTER, !integer && (ty != FLOAT || parts.has(parts::FLOAT_FILTER)));
    uses.set(FormatUses::RENDER | FormatUses::BLIT, renders);
    // Hosts differ on whether a read clamps negative values.
    uses.set(FormatUses::READ, renders && encoding != Encoding::Snorm);
    uses.set(FormatUses::BLEND, renders && !integer && (ty != FLOAT || parts.has(parts::FLOAT_BLEND)));
    uses.set(FormatUses::STORAGE, stores);
    uses.set(FormatUses::BUFFER_SAMPLE, in_buffers);
    uses.set(FormatUses::BUFFER_STORAGE, in_buffers && stores);
    uses
}

fn depth_stencil_uses(parts: &Parts, aspects: Aspects) -> FormatUses {
    let mut readable = Aspects::empty();
    readable.set(Aspects::DEPTH, parts.has(parts::READ_DEPTH));
    readable.set(Aspects::STENCIL, parts.has(parts::READ_STENCIL));
    let mut uses = FormatUses::SAMPLE | FormatUses::RENDER | FormatUses::BLIT;
    uses.set(FormatUses::FILTER, aspects.contains(Aspects::DEPTH));
    uses.set(FormatUses::READ, readable.contains(aspects));
    uses
}
