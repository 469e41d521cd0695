//! Checks on mgl that the driver underneath makes.
//!
//! A device profile that only mgl enforces proves nothing, so on GLES the host really loses the masked features.
//! (The Vulkan backend creates its device without them, and the validation layers do the rest.)

use crate::dist::Backend;

/// The variables that make the driver print every misuse.
pub fn validation(backend: Backend) -> &'static [(&'static str, &'static str)] {
    match backend {
        Backend::Vk => &[
            ("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"),
            ("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"),
        ],
        Backend::Gles => &[("MESA_DEBUG", "1")],
    }
}

/// Whether a line of output comes from those checks.
pub fn is_complaint(line: &str) -> bool {
    ["Validation Error", "Validation Warning", "Mesa: User error"].iter().any(|mark| line.contains(mark))
}

const ON_NO_PHONE: &str = "EXT_base_instance EXT_multi_draw_arrays EXT_multi_draw_indirect OES_viewport_array \
    EXT_render_snorm NV_image_formats NV_read_depth NV_read_depth_stencil NV_read_stencil EXT_depth_clamp \
    EXT_texture_mirror_clamp_to_edge EXT_texture_compression_s3tc EXT_texture_compression_s3tc_srgb \
    EXT_texture_compression_rgtc EXT_texture_compression_bptc";
const NOT_ON_MALI: &str = "EXT_clip_cull_distance EXT_texture_norm16 NV_shader_noperspective_interpolation \
    EXT_blend_func_extended OES_texture_view EXT_texture_view";
const NOT_BEFORE_3_2: &str = "EXT_buffer_storage EXT_clip_control EXT_disjoint_timer_query \
    EXT_shader_framebuffer_fetch OES_geometry_shader EXT_geometry_shader OES_tessellation_shader \
    EXT_tessellation_shader";

/// The variables that make Mesa's GLES as poor as a profile's device.
pub fn gles_mask(profile: &str) -> [(&'static str, String); 2] {
    let (version, missing): (_, &[_]) = match profile {
        "gles30" => ("3.0", &[ON_NO_PHONE, NOT_ON_MALI, NOT_BEFORE_3_2]),
        "floor" => ("3.1", &[ON_NO_PHONE, NOT_ON_MALI, NOT_BEFORE_3_2]),
        "mali" => ("3.2", &[ON_NO_PHONE, NOT_ON_MALI]),
        _ => ("3.2", &[ON_NO_PHONE]),
    };
    let names: Vec<_> =
        missing.iter().flat_map(|list| list.split_whitespace()).map(|name| format!("-GL_{name}")).collect();
    [("MESA_GLES_VERSION_OVERRIDE", version.into()), ("MESA_EXTENSION_OVERRIDE", names.join(" "))]
}
