//! The extensions that a context offers. Nearly all are older names for core features.

use std::ffi::CString;

use super::{Device, Profile, Strings, Version};

/// What every device has.
const EVERYWHERE: &str = "
    ARB_ES2_compatibility ARB_arrays_of_arrays ARB_base_instance ARB_blend_func_extended ARB_buffer_storage
    ARB_clear_buffer_object
    ARB_clear_texture ARB_clip_control ARB_color_buffer_float ARB_compressed_texture_pixel_storage
    ARB_conditional_render_inverted ARB_copy_buffer ARB_debug_output ARB_depth_buffer_float ARB_depth_clamp
    ARB_direct_state_access ARB_draw_buffers ARB_draw_elements_base_vertex ARB_draw_instanced
    ARB_explicit_attrib_location ARB_explicit_uniform_location ARB_fragment_coord_conventions ARB_fragment_shader
    ARB_framebuffer_object ARB_framebuffer_sRGB ARB_get_program_binary ARB_get_texture_sub_image
    ARB_half_float_pixel ARB_half_float_vertex ARB_instanced_arrays ARB_internalformat_query ARB_invalidate_subdata
    ARB_map_buffer_alignment ARB_map_buffer_range ARB_multi_bind ARB_occlusion_query2 ARB_parallel_shader_compile
    ARB_pixel_buffer_object ARB_point_sprite ARB_program_interface_query ARB_provoking_vertex ARB_sampler_objects
    ARB_seamless_cube_map ARB_separate_shader_objects ARB_shader_bit_encoding ARB_shader_draw_parameters
    ARB_shader_objects ARB_shader_texture_lod ARB_shading_language_420pack ARB_shading_language_packing ARB_sync
    ARB_texture_buffer_object ARB_texture_compression_bptc ARB_texture_compression_rgtc ARB_texture_float
    ARB_texture_multisample ARB_texture_non_power_of_two ARB_texture_rectangle ARB_texture_rg ARB_texture_rgb10_a2ui
    ARB_texture_storage ARB_texture_swizzle ARB_timer_query ARB_uniform_buffer_object ARB_vertex_array_bgra
    ARB_vertex_array_object ARB_vertex_attrib_binding ARB_vertex_shader ARB_vertex_type_2_10_10_10_rev
    EXT_blend_equation_separate EXT_draw_buffers2 EXT_draw_instanced EXT_framebuffer_blit
    EXT_framebuffer_multisample EXT_framebuffer_sRGB EXT_packed_depth_stencil EXT_packed_float
    EXT_pixel_buffer_object EXT_provoking_vertex EXT_shader_integer_mix EXT_texture_array
    EXT_texture_compression_rgtc EXT_texture_compression_s3tc EXT_texture_integer EXT_texture_sRGB
    EXT_texture_sRGB_decode EXT_texture_shared_exponent EXT_texture_snorm EXT_texture_swizzle EXT_timer_query
    EXT_transform_feedback EXT_vertex_array_bgra KHR_context_flush_control KHR_debug KHR_no_error
    KHR_parallel_shader_compile NV_conditional_render";

/// What a device has if it has OpenGL 4.6.
const WITH_4_6: &str = "
    ARB_ES3_1_compatibility ARB_ES3_compatibility ARB_compute_shader ARB_conservative_depth ARB_copy_image
    ARB_cull_distance ARB_derivative_control ARB_draw_buffers_blend ARB_draw_indirect ARB_enhanced_layouts
    ARB_fragment_layer_viewport ARB_framebuffer_no_attachments ARB_gl_spirv ARB_gpu_shader5 ARB_gpu_shader_fp64
    ARB_indirect_parameters ARB_internalformat_query2 ARB_multi_draw_indirect ARB_pipeline_statistics_query
    ARB_polygon_offset_clamp ARB_query_buffer_object ARB_robustness
    ARB_sample_shading ARB_shader_atomic_counter_ops ARB_shader_atomic_counters ARB_shader_group_vote
    ARB_shader_image_load_store ARB_shader_image_size ARB_shader_precision ARB_shader_storage_buffer_object
    ARB_shader_subroutine ARB_shader_texture_image_samples ARB_spirv_extensions ARB_stencil_texturing
    ARB_tessellation_shader ARB_texture_barrier ARB_texture_buffer_object_rgb32 ARB_texture_buffer_range
    ARB_texture_cube_map_array ARB_texture_filter_anisotropic ARB_texture_gather ARB_texture_mirror_clamp_to_edge
    ARB_texture_query_levels ARB_texture_query_lod ARB_texture_stencil8 ARB_texture_storage_multisample
    ARB_texture_view ARB_transform_feedback2 ARB_transform_feedback3 ARB_transform_feedback_instanced
    ARB_transform_feedback_overflow_query ARB_vertex_attrib_64bit ARB_vertex_type_10f_11f_11f_rev ARB_viewport_array
    EXT_polygon_offset_clamp EXT_texture_filter_anisotropic KHR_robustness";

/// What it has besides if the device keeps accesses inside their buffers.
const WITH_ROBUST_ACCESS: &str = "ARB_robust_buffer_access_behavior KHR_robust_buffer_access_behavior";

/// What the compatibility profile adds.
const COMPATIBILITY: &str = "
    ARB_compatibility ARB_depth_texture ARB_multisample ARB_multitexture ARB_occlusion_query ARB_point_parameters
    ARB_shading_language_100 ARB_shadow ARB_texture_border_clamp ARB_texture_compression ARB_texture_cube_map
    ARB_texture_env_add ARB_texture_env_combine ARB_texture_env_crossbar ARB_texture_env_dot3
    ARB_texture_mirrored_repeat ARB_transpose_matrix ARB_vertex_buffer_object ARB_window_pos EXT_abgr EXT_bgra
    EXT_blend_color EXT_blend_func_separate EXT_blend_minmax EXT_blend_subtract EXT_compiled_vertex_array
    EXT_copy_texture EXT_draw_range_elements EXT_fog_coord EXT_framebuffer_object EXT_gpu_shader4
    EXT_multi_draw_arrays
    EXT_packed_pixels EXT_point_parameters EXT_rescale_normal EXT_secondary_color EXT_separate_specular_color
    EXT_shadow_funcs EXT_stencil_wrap EXT_subtexture EXT_texture EXT_texture3D EXT_texture_cube_map
    EXT_texture_edge_clamp EXT_texture_env_add EXT_texture_env_combine EXT_texture_env_dot3 EXT_texture_lod_bias
    EXT_texture_object EXT_texture_rectangle EXT_vertex_array NV_fog_distance NV_primitive_restart
    SGIS_generate_mipmap SGIS_texture_lod";

/// The names of the extensions, each with its `GL_`.
pub(super) fn offered(device: &Device, profile: Profile) -> Vec<String> {
    let has_4_6 = super::features::version(&device.capabilities) >= Version::new(4, 6);
    let lists = [
        (EVERYWHERE, true),
        (WITH_4_6, has_4_6),
        (WITH_ROBUST_ACCESS, has_4_6 && device.capabilities.has(mgl_hal::Features::ROBUST_ACCESS)),
        (COMPATIBILITY, profile == Profile::Compatibility),
    ];
    let names = lists.into_iter().filter(|list| list.1).flat_map(|list| list.0.split_whitespace());
    let mut names: Vec<_> = names.map(|name| format!("GL_{name}")).collect();
    names.sort();
    names
}

/// What may follow `#version`, up to a version of GLSL.
fn glsl_versions(highest: u16, profile: Profile) -> Vec<String> {
    let mut versions = Vec::new();
    for version in
        [460, 450, 440, 430, 420, 410, 400, 330, 150, 140, 130, 120, 110].into_iter().filter(|&v| v <= highest)
    {
        versions.push(version.to_string());
        versions.extend((version >= 150).then(|| format!("{version} core")));
        versions
            .extend((version >= 150 && profile == Profile::Compatibility).then(|| format!("{version} compatibility")));
    }
    let others = [(110, ""), (330, "100"), (430, "300 es"), (450, "310 es")];
    versions.extend(others.into_iter().filter(|other| other.0 <= highest).map(|other| other.1.to_owned()));
    versions
}

impl Strings {
    pub(super) fn new(version: Version, profile: Profile, extensions: &[String]) -> Self {
        let text = |text: String| CString::new(text).unwrap_or_default();
        let glsl = version.glsl();
        Self {
            version: text(format!("{version} ({profile:?} Profile) mgl {}", env!("CARGO_PKG_VERSION"))),
            glsl_version: text(format!("{}.{:02}", glsl / 100, glsl % 100)),
            glsl_versions: glsl_versions(glsl, profile).into_iter().map(text).collect(),
            extensions: extensions.iter().cloned().map(text).collect(),
            joined_extensions: text(extensions.iter().flat_map(|name| [name, " "]).collect()),
        }
    }
}
