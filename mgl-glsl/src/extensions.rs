//! The extensions that change the shading language, as a set of bits.

#![allow(non_upper_case_globals)]

use serde::{Deserialize, Serialize};

bitflags::bitflags! {
    /// A set of shading language extensions. Each flag has its extension's name, less the `GL_`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Extensions: u64 {
        /// `GL_ARB_ES3_1_compatibility`
        const ARB_ES3_1_compatibility = 1 << 0;
        /// `GL_ARB_arrays_of_arrays`
        const ARB_arrays_of_arrays = 1 << 1;
        /// `GL_ARB_compatibility`
        const ARB_compatibility = 1 << 2;
        /// `GL_ARB_compute_shader`
        const ARB_compute_shader = 1 << 3;
        /// `GL_ARB_conservative_depth`
        const ARB_conservative_depth = 1 << 4;
        /// `GL_ARB_cull_distance`
        const ARB_cull_distance = 1 << 5;
        /// `GL_ARB_derivative_control`
        const ARB_derivative_control = 1 << 6;
        /// `GL_ARB_draw_buffers`
        const ARB_draw_buffers = 1 << 7;
        /// `GL_ARB_draw_instanced`
        const ARB_draw_instanced = 1 << 8;
        /// `GL_ARB_enhanced_layouts`
        const ARB_enhanced_layouts = 1 << 9;
        /// `GL_ARB_explicit_attrib_location`
        const ARB_explicit_attrib_location = 1 << 10;
        /// `GL_ARB_explicit_uniform_location`
        const ARB_explicit_uniform_location = 1 << 11;
        /// `GL_ARB_fragment_coord_conventions`
        const ARB_fragment_coord_conventions = 1 << 12;
        /// `GL_ARB_fragment_layer_viewport`
        const ARB_fragment_layer_viewport = 1 << 13;
        /// `GL_ARB_gpu_shader5`
        const ARB_gpu_shader5 = 1 << 14;
        /// `GL_ARB_gpu_shader_fp64`
        const ARB_gpu_shader_fp64 = 1 << 15;
        /// `GL_ARB_sample_shading`
        const ARB_sample_shading = 1 << 16;
        /// `GL_ARB_separate_shader_objects`
        const ARB_separate_shader_objects = 1 << 17;
        /// `GL_ARB_shader_atomic_counter_ops`
        const ARB_shader_atomic_counter_ops = 1 << 18;
        /// `GL_ARB_shader_atomic_counters`
        const ARB_shader_atomic_counters = 1 << 19;
        /// `GL_ARB_shader_bit_encoding`
        const ARB_shader_bit_encoding = 1 << 20;
        /// `GL_ARB_shader_draw_parameters`
        const ARB_shader_draw_parameters = 1 << 21;
        /// `GL_ARB_shader_group_vote`
        const ARB_shader_group_vote = 1 << 22;
        /// `GL_ARB_shader_image_load_store`
        const ARB_shader_image_load_store = 1 << 23;
        /// `GL_ARB_shader_image_size`
        const ARB_shader_image_size = 1 << 24;
        /// `GL_ARB_shader_precision`
        const ARB_shader_precision = 1 << 25;
        /// `GL_ARB_shader_storage_buffer_object`
        const ARB_shader_storage_buffer_object = 1 << 26;
        /// `GL_ARB_shader_subroutine`
        const ARB_shader_subroutine = 1 << 27;
        /// `GL_ARB_shader_texture_image_samples`
        const ARB_shader_texture_image_samples = 1 << 28;
        /// `GL_ARB_shader_texture_lod`
        const ARB_shader_texture_lod = 1 << 29;
        /// `GL_ARB_shader_viewport_layer_array`
        const ARB_shader_viewport_layer_array = 1 << 30;
        /// `GL_ARB_shading_language_420pack`
        const ARB_shading_language_420pack = 1 << 31;
        /// `GL_ARB_shading_language_packing`
        const ARB_shading_language_packing = 1 << 32;
        /// `GL_ARB_tessellation_shader`
        const ARB_tessellation_shader = 1 << 33;
        /// `GL_ARB_texture_cube_map_array`
        const ARB_texture_cube_map_array = 1 << 34;
        /// `GL_ARB_texture_gather`
        const ARB_texture_gather = 1 << 35;
        /// `GL_ARB_texture_multisample`
        const ARB_texture_multisample = 1 << 36;
        /// `GL_ARB_texture_query_levels`
        const ARB_texture_query_levels = 1 << 37;
        /// `GL_ARB_texture_query_lod`
        const ARB_texture_query_lod = 1 << 38;
        /// `GL_ARB_texture_rectangle`
        const ARB_texture_rectangle = 1 << 39;
        /// `GL_ARB_uniform_buffer_object`
        const ARB_uniform_buffer_object = 1 << 40;
        /// `GL_ARB_vertex_attrib_64bit`
        const ARB_vertex_attrib_64bit = 1 << 41;
        /// `GL_ARB_viewport_array`
        const ARB_viewport_array = 1 << 42;
        /// `GL_EXT_draw_instanced`
        const EXT_draw_instanced = 1 << 43;
        /// `GL_EXT_gpu_shader4`
        const EXT_gpu_shader4 = 1 << 46;
        /// `GL_EXT_shader_integer_mix`
        const EXT_shader_integer_mix = 1 << 44;
        /// `GL_EXT_texture_array`
        const EXT_texture_array = 1 << 45;
    }
}

impl Extensions {
    /// The extension with a name such as `GL_ARB_gpu_shader5`, if it is one that concerns shaders.
    pub fn named(name: &str) -> Option<Self> {
        Self::from_name(name.strip_prefix("GL_")?)
    }
}
