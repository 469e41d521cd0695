//! Device profiles: the features and limits of kinds of phone, so that their paths run on any machine.
//!
//! The facts come from Khronos's Android profiles and from public device reports. Each profile lists what it keeps,
//! so a feature that is added to the seam is absent from all of them until it is shown to be there.

use crate::Features as F;
use crate::*;

/// A kind of phone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceProfile {
    /// OpenGL ES 3.0, with no compute shaders. It has no Vulkan.
    Gles30,
    /// Android's 2022 baseline, which PowerVR GE83xx is close to.
    Floor,
    /// Mali-G78.
    Mali,
    /// Adreno 6xx.
    Adreno6,
    /// A phone of Android 15 or later. Its OpenGL ES has the faults of Adreno 830's.
    Modern,
}

use DeviceProfile::*;

macro_rules! features {
    ($($name:ident)*) => { F::empty()$(.union(F::$name))* };
}

/// Vulkan 1.1, and the optional features of the baseline.
const VULKAN: F = features! {
    BASE_INSTANCE BASE_VERTEX BUFFER_VIEWS CLAMP_TO_BORDER COMPUTE CONSTANTS_BLOCK COPY_TEXTURE CUBE_ARRAYS
    DEPTH_BIAS_CLAMP DEPTH_ZERO_TO_ONE DRAW_INDIRECT FIRST_PROVOKING_VERTEX FRAGMENT_STORES IMAGE_ATOMICS
    INDEPENDENT_BLEND INDEXED_IMAGES INDEXED_STORAGE_BLOCKS INDEXED_TEXTURES INDEXED_UNIFORM_BLOCKS
    INDIRECT_BASE_INSTANCE MULTISAMPLE_ARRAYS MULTISAMPLE_VIEWS NO_ATTACHMENTS NO_PERSPECTIVE PERSISTENT_MAPS
    QUERY_COPIES QUERY_LOD ROBUST_ACCESS SAMPLE_MASK SAMPLE_SHADING SAMPLER_LOD_BIAS
    SHADOW_LOD SRGB_VIEWS STENCIL_VIEWS TEXTURE_VIEWS
};
/// What every profile above the floor adds to that.
const VULKAN_PHONE: F = VULKAN.union(features! {
    DEPTH_CLAMP EXTENDED_IMAGE_FORMATS FORMATLESS_IMAGE_STORES GATHER_EXTENDED GEOMETRY TESSELLATION TIMESTAMPS
});

const ES30: F = features! {
    ATTRIBUTE_DIVISOR BYTE_INDICES DEPTH_NEGATIVE_ONE_TO_ONE LAST_PROVOKING_VERTEX LINE_LOOPS LIST_FEEDBACK LIST_RESTART
};
const ES31: F = ES30.union(features! {
    COMPUTE DRAW_INDIRECT FRAGMENT_STORES MULTISAMPLE_VIEWS NO_ATTACHMENTS SAMPLE_MASK SLICE_IMAGES STENCIL_VIEWS
});
/// ES 3.2, with the extensions that both of its profiles have.
const ES32: F = ES31.union(features! {
    BASE_VERTEX BUFFER_VIEWS CLAMP_TO_BORDER COPY_TEXTURE CUBE_ARRAYS CUSTOM_BORDER_COLOR FEEDBACK GATHER_EXTENDED
    GEOMETRY IMAGE_ATOMICS INDEPENDENT_BLEND INDEXED_TEXTURES INDEXED_UNIFORM_BLOCKS MULTISAMPLE_ARRAYS
    PRIMITIVES_GENERATED_QUERY ROBUST_ACCESS SAMPLE_SHADING TESSELLATION
    CONSTANTS_BLOCK DEPTH_ZERO_TO_ONE FRAMEBUFFER_FETCH PERSISTENT_MAPS TIMESTAMPS
});

impl DeviceProfile {
    /// Every profile, poorest first.
    pub const ALL: &'static [Self] = &[Gles30, Floor, Mali, Adreno6, Modern];

    /// The name that `MGL_DEVICE_PROFILE` takes.
    pub fn name(self) -> &'static str {
        ["gles30", "floor", "mali", "adreno6", "modern"][self as usize]
    }

    /// Takes away what such a phone lacks, through the API that the shader language implies. Nothing is added but
    /// the phone's quirks.
    pub fn lower(self, capabilities: &mut Capabilities) -> Result<()> {
        match (self, capabilities.language) {
            (Gles30, ShaderLanguage::SpirV) => return Err(Error::refused("the profile gles30 is for OpenGL ES only")),
            (_, ShaderLanguage::SpirV) => self.lower_vulkan(capabilities),
            _ => self.lower_gles(capabilities),
        }
        if self == Floor {
            lower_to_baseline(&mut capabilities.limits);
        }
        capabilities.follow_features();
        Ok(())
    }

    /// The environment in which Mesa's OpenGL ES itself refuses what the profile lacks. What Mesa cannot
    /// turn off, such as `EXT_multi_draw_arrays`, `NV_image_formats` and `NV_read_depth`, only [`checked`] enforces.
    pub fn mesa_environment(self) -> [(&'static str, String); 2] {
        const NOWHERE: &str = "EXT_base_instance EXT_multi_draw_indirect OES_viewport_array \
            EXT_render_snorm EXT_depth_clamp EXT_texture_mirror_clamp_to_edge \
            EXT_texture_compression_s3tc EXT_texture_compression_s3tc_srgb \
            EXT_texture_compression_rgtc EXT_texture_compression_bptc \
            EXT_texture_query_lod EXT_texture_shadow_lod EXT_polygon_offset_clamp EXT_shader_group_vote";
        const ADRENO_ONLY: &str = "EXT_clip_cull_distance EXT_texture_norm16 EXT_blend_func_extended \
            NV_shader_noperspective_interpolation OES_texture_view EXT_texture_sRGB_decode";
        const ES32_ONLY: &str = "EXT_buffer_storage EXT_clip_control EXT_disjoint_timer_query \
            EXT_shader_framebuffer_fetch EXT_float_blend EXT_texture_filter_anisotropic OES_copy_image \
            OES_draw_buffers_indexed OES_draw_elements_base_vertex OES_geometry_shader OES_gpu_shader5 \
            OES_sample_variables OES_tessellation_shader OES_texture_buffer OES_texture_cube_map_array \
            OES_texture_stencil8";
        let (version, lists) = match self {
            Gles30 => ("3.0", 3),
            Floor => ("3.1", 3),
            Mali => ("3.2", 2),
            Adreno6 | Modern => ("3.2", 1),
        };
        let names = [NOWHERE, ADRENO_ONLY, ES32_ONLY].into_iter().take(lists).flat_map(str::split_whitespace);
        let removed: Vec<_> = names.map(|name| format!("-GL_{name}")).collect();
        [("MESA_GLES_VERSION_OVERRIDE", version.into()), ("MESA_EXTENSION_OVERRIDE", removed.join(" "))]
    }

    fn lower_vulkan(self, capabilities: &mut Capabilities) {
        capabilities.features &= match self {
            Gles30 | Floor => VULKAN,
            Mali => {
                VULKAN_PHONE
                    | features!(CUSTOM_BORDER_COLOR FEEDBACK FEEDBACK_LAYOUTS LAST_PROVOKING_VERTEX LIST_FEEDBACK)
            }
            Adreno6 => VULKAN_PHONE.union(features! {
                ATTRIBUTE_DIVISOR CLIP_DISTANCE CULL_DISTANCE DUAL_SOURCE_BLEND GEOMETRY_POINT_SIZE MULTI_DRAW_INDIRECT
                POLYGON_MODES VERTEX_STORES
            }),
            Modern => VULKAN_PHONE.union(features! {
                ATTRIBUTE_DIVISOR DYNAMIC_RENDERING DYNAMIC_STATE GEOMETRY_POINT_SIZE LAST_PROVOKING_VERTEX LINE_RULES
                ROBUST_IMAGES
            }),
        };
        capabilities.api_version = capabilities.api_version.min([1, if self == Modern { 3 } else { 1 }]);
        capabilities.remove_uses(FormatUses::all(), |format| is_bc(format) || format == Format::Depth32FloatStencil8);
        for format in VertexFormat::all().filter(|_| matches!(self, Floor | Adreno6)) {
            let is_float = matches!(format.ty, VertexType::F32 | VertexType::F16 | VertexType::F11F11F10);
            let is_scaled = format.conversion == VertexConversion::Scaled && !is_float;
            capabilities.vertex_formats[format.index()] &=
                !is_scaled && (format.components != 3 || format.alignment() == 4);
        }
    }

    fn lower_gles(self, capabilities: &mut Capabilities) {
        use ShaderLanguage::*;
        let (minor, features) = match self {
            Gles30 => (0, ES30),
            Floor => (1, ES31),
            Mali => (2, ES32),
            Adreno6 | Modern => (
                2,
                ES32.union(features! {
                    CLIP_DISTANCE CULL_DISTANCE DUAL_SOURCE_BLEND NO_PERSPECTIVE SRGB_VIEWS TEXTURE_VIEWS VERTEX_STORES
                }),
            ),
        };
        capabilities.features &= features;
        capabilities.api_version = capabilities.api_version.min([3, minor]);
        capabilities.language = [Essl300, Essl310, Essl320][capabilities.api_version[1].min(2) as usize];
        capabilities.quirks |=
            Quirks::DEPTH_FILTER_NEEDS_COMPARE | Quirks::SHADOW_NEEDS_PRECISION | Quirks::DIRTY_STORAGE;
        capabilities.quirks |= match self {
            Mali => Quirks::NO_LOCATED_BLOCKS | Quirks::COPY_MIRRORS_PACKED | Quirks::BUSY_WRITE_STALLS,
            Modern => Quirks::FEW_VERTEX_INPUTS | Quirks::BLIT_IGNORES_LAYER | Quirks::NO_DEPTH_READBACK,
            _ => Quirks::empty(),
        };
        let channel_bytes =
            |format: Format| (format.block_bytes() % format.channels(), format.block_bytes() / format.channels());
        let is_norm16 = |format: Format| {
            matches!(format.encoding(), Encoding::Unorm | Encoding::Snorm)
                && !format.is_compressed()
                && channel_bytes(format) == (0, 2)
        };
        let drawn = FormatUses::RENDER | FormatUses::BLEND | FormatUses::BLIT | FormatUses::READ;
        capabilities.remove_uses(FormatUses::all(), |format| {
            is_bc(format) || (is_norm16(format) && !features.contains(F::TEXTURE_VIEWS))
        });
        capabilities.remove_uses(drawn, |format| format.encoding() == Encoding::Snorm);
        capabilities.remove_uses(FormatUses::READ, |format| format.aspects() != Aspects::COLOR);
        if minor < 2 {
            capabilities.remove_uses(FormatUses::all(), |format| format == Format::Stencil8);
            capabilities.remove_uses(FormatUses::BLEND, |format| channel_bytes(format) == (0, 4));
            capabilities.limits.anisotropy = 1.0;
        }
        for &format in
            Format::ALL.iter().filter(|it| minor == 0 && matches!(it.encoding(), Encoding::Uint | Encoding::Sint))
        {
            capabilities.formats[format as usize].sample_counts &= 1;
        }
        let vertex = &mut capabilities.limits.stages[Stage::Vertex as usize];
        (vertex.storage_blocks, vertex.images) = (vertex.storage_blocks.min(4), vertex.images.min(4));
    }
}

impl std::str::FromStr for DeviceProfile {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|profile| profile.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|profile| profile.name()).collect();
            Error::refused(format!("there is no device profile {name:?}; there are {}", names.join(", ")))
        })
    }
}

fn is_bc(format: Format) -> bool {
    use Format::*;
    let is_etc = (Etc2RgbUnorm..=Etc2RgbaSrgb).contains(&format) || (EacRUnorm..=EacRgSnorm).contains(&format);
    format.is_compressed() && !is_etc
}

fn lower_to_baseline(limits: &mut Limits) {
    let at_most = |limit: &mut u32, most: u32| *limit = most.min(*limit);
    at_most(&mut limits.color_targets, 4);
    at_most(&mut limits.uniform_block_size, 16 << 10);
    at_most(&mut limits.constants_size, 16 << 10);
    at_most(&mut limits.movable_uniform_blocks, 8);
    at_most(&mut limits.samplers, 4000);
    for alignment in
        [&mut limits.uniform_block_alignment, &mut limits.storage_block_alignment, &mut limits.buffer_view_alignment]
    {
        *alignment = 256.max(*alignment);
    }
    for stage in &mut limits.stages {
        at_most(&mut stage.textures, 16);
        // The twelfth holds the constants.
        at_most(&mut stage.uniform_blocks, 11);
        at_most(&mut stage.storage_blocks, 4);
        at_most(&mut stage.images, 4);
    }
    limits.anisotropy = 1.0;
}

#[cfg(test)]
mod tests;
