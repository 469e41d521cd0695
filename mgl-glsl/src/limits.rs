//! The implementation's limits, as shaders and the linker see them.
//!
//! They give the `gl_Max*` constants their values and bound layout qualifiers. `Default` holds what mgl reports on a
//! device that lacks nothing, which is never less than OpenGL 4.6 demands.

use serde::{Deserialize, Serialize};

/// The limits that each stage has of its own: `GL_MAX_VERTEX_*`, `GL_MAX_FRAGMENT_*` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StageLimits {
    /// Components in the default uniform block.
    pub uniform_components: u32,
    /// Uniform blocks.
    pub uniform_blocks: u32,
    /// Shader storage blocks.
    pub storage_blocks: u32,
    /// Samplers.
    pub texture_image_units: u32,
    /// Images.
    pub image_uniforms: u32,
    /// Atomic counters.
    pub atomic_counters: u32,
    /// Buffers that hold atomic counters.
    pub atomic_counter_buffers: u32,
    /// Components read from the stage before.
    pub input_components: u32,
    /// Components written for the next stage.
    pub output_components: u32,
}

impl Default for StageLimits {
    fn default() -> Self {
        Self {
            uniform_components: 4096,
            uniform_blocks: 14,
            storage_blocks: 16,
            texture_image_units: 32,
            image_uniforms: 8,
            atomic_counters: 1024,
            atomic_counter_buffers: 8,
            input_components: 128,
            output_components: 128,
        }
    }
}

/// OpenGL's implementation limits. Each field is named after its `glGet` name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Limits {
    /// The vertex stage's own limits.
    pub vertex: StageLimits,
    /// The tessellation control stage's own limits.
    pub tess_control: StageLimits,
    /// The tessellation evaluation stage's own limits.
    pub tess_evaluation: StageLimits,
    /// The geometry stage's own limits.
    pub geometry: StageLimits,
    /// The fragment stage's own limits.
    pub fragment: StageLimits,
    /// The compute stage's own limits.
    pub compute: StageLimits,
    /// `GL_MAX_VERTEX_ATTRIBS`
    pub max_vertex_attribs: u32,
    /// `GL_MAX_VARYING_COMPONENTS`
    pub max_varying_components: u32,
    /// `GL_MAX_DRAW_BUFFERS`
    pub max_draw_buffers: u32,
    /// `GL_MAX_DUAL_SOURCE_DRAW_BUFFERS`
    pub max_dual_source_draw_buffers: u32,
    /// `GL_MAX_CLIP_DISTANCES`
    pub max_clip_distances: u32,
    /// `GL_MAX_CULL_DISTANCES`
    pub max_cull_distances: u32,
    /// `GL_MAX_COMBINED_CLIP_AND_CULL_DISTANCES`
    pub max_combined_clip_and_cull_distances: u32,
    /// `GL_MAX_VIEWPORTS`
    pub max_viewports: u32,
    /// `GL_MAX_SAMPLES`
    pub max_samples: u32,
    /// `GL_MAX_UNIFORM_LOCATIONS`
    pub max_uniform_locations: u32,
    /// `GL_MAX_UNIFORM_BUFFER_BINDINGS`
    pub max_uniform_buffer_bindings: u32,
    /// `GL_MAX_UNIFORM_BLOCK_SIZE`
    pub max_uniform_block_size: u32,
    /// `GL_MAX_COMBINED_UNIFORM_BLOCKS`
    pub max_combined_uniform_blocks: u32,
    /// `GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS`
    pub max_shader_storage_buffer_bindings: u32,
    /// `GL_MAX_SHADER_STORAGE_BLOCK_SIZE`
    pub max_shader_storage_block_size: u32,
    /// `GL_MAX_COMBINED_SHADER_STORAGE_BLOCKS`
    pub max_combined_shader_storage_blocks: u32,
    /// `GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS`
    pub max_combined_texture_image_units: u32,
    /// `GL_MAX_IMAGE_UNITS`
    pub max_image_units: u32,
    /// `GL_MAX_IMAGE_SAMPLES`
    pub max_image_samples: u32,
    /// `GL_MAX_COMBINED_IMAGE_UNIFORMS`
    pub max_combined_image_uniforms: u32,
    /// `GL_MAX_COMBINED_SHADER_OUTPUT_RESOURCES`
    pub max_combined_shader_output_resources: u32,
    /// `GL_MAX_ATOMIC_COUNTER_BUFFER_BINDINGS`
    pub max_atomic_counter_buffer_bindings: u32,
    /// `GL_MAX_ATOMIC_COUNTER_BUFFER_SIZE`
    pub max_atomic_counter_buffer_size: u32,
    /// `GL_MAX_COMBINED_ATOMIC_COUNTERS`
    pub max_combined_atomic_counters: u32,
    /// `GL_MAX_COMBINED_ATOMIC_COUNTER_BUFFERS`
    pub max_combined_atomic_counter_buffers: u32,
    /// `GL_MAX_SUBROUTINES`
    pub max_subroutines: u32,
    /// `GL_MAX_SUBROUTINE_UNIFORM_LOCATIONS`
    pub max_subroutine_uniform_locations: u32,
    /// `GL_MAX_GEOMETRY_OUTPUT_VERTICES`
    pub max_geometry_output_vertices: u32,
    /// `GL_MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS`
    pub max_geometry_total_output_components: u32,
    /// `GL_MAX_GEOMETRY_SHADER_INVOCATIONS`
    pub max_geometry_shader_invocations: u32,
    /// `GL_MAX_VERTEX_STREAMS`
    pub max_vertex_streams: u32,
    /// `GL_MAX_PATCH_VERTICES`
    pub max_patch_vertices: u32,
    /// `GL_MAX_TESS_GEN_LEVEL`
    pub max_tess_gen_level: u32,
    /// `GL_MAX_TESS_PATCH_COMPONENTS`
    pub max_tess_patch_components: u32,
    /// `GL_MAX_TESS_CONTROL_TOTAL_OUTPUT_COMPONENTS`
    pub max_tess_control_total_output_components: u32,
    /// `GL_MAX_COMPUTE_WORK_GROUP_COUNT`
    pub max_compute_work_group_count: [u32; 3],
    /// `GL_MAX_COMPUTE_WORK_GROUP_SIZE`
    pub max_compute_work_group_size: [u32; 3],
    /// `GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS`
    pub max_compute_work_group_invocations: u32,
    /// `GL_MAX_COMPUTE_SHARED_MEMORY_SIZE`
    pub max_compute_shared_memory_size: u32,
    /// `GL_MAX_TRANSFORM_FEEDBACK_BUFFERS`
    pub max_transform_feedback_buffers: u32,
    /// `GL_MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS`
    pub max_transform_feedback_interleaved_components: u32,
    /// `GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS`
    pub max_transform_feedback_separate_attribs: u32,
    /// `GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_COMPONENTS`
    pub max_transform_feedback_separate_components: u32,
    /// `GL_MIN_PROGRAM_TEXEL_OFFSET`
    pub min_program_texel_offset: i32,
    /// `GL_MAX_PROGRAM_TEXEL_OFFSET`
    pub max_program_texel_offset: i32,
    /// `GL_MIN_PROGRAM_TEXTURE_GATHER_OFFSET`
    pub min_program_texture_gather_offset: i32,
    /// `GL_MAX_PROGRAM_TEXTURE_GATHER_OFFSET`
    pub max_program_texture_gather_offset: i32,
    /// `GL_MAX_LIGHTS`
    pub max_lights: u32,
    /// `GL_MAX_CLIP_PLANES`
    pub max_clip_planes: u32,
    /// `GL_MAX_TEXTURE_UNITS`
    pub max_texture_units: u32,
    /// `GL_MAX_TEXTURE_COORDS`
    pub max_texture_coords: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            vertex: StageLimits::default(),
            tess_control: StageLimits::default(),
            tess_evaluation: StageLimits::default(),
            geometry: StageLimits::default(),
            fragment: StageLimits::default(),
            compute: StageLimits::default(),
            max_vertex_attribs: 16,
            max_varying_components: 128,
            max_draw_buffers: 8,
            max_dual_source_draw_buffers: 1,
            max_clip_distances: 8,
            max_cull_distances: 8,
            max_combined_clip_and_cull_distances: 8,
            max_viewports: 16,
            max_samples: 4,
            max_uniform_locations: 4096,
            max_uniform_buffer_bindings: 84,
            max_uniform_block_size: 65536,
            max_combined_uniform_blocks: 84,
            max_shader_storage_buffer_bindings: 96,
            max_shader_storage_block_size: 1 << 27,
            max_combined_shader_storage_blocks: 96,
            max_combined_texture_image_units: 192,
            max_image_units: 32,
            max_image_samples: 0,
            max_combined_image_uniforms: 48,
            max_combined_shader_output_resources: 112,
            max_atomic_counter_buffer_bindings: 8,
            max_atomic_counter_buffer_size: 16384,
            max_combined_atomic_counters: 4096,
            max_combined_atomic_counter_buffers: 48,
            max_subroutines: 256,
            max_subroutine_uniform_locations: 1024,
            max_geometry_output_vertices: 256,
            max_geometry_total_output_components: 1024,
            max_geometry_shader_invocations: 32,
            max_vertex_streams: 4,
            max_patch_vertices: 32,
            max_tess_gen_level: 64,
            max_tess_patch_components: 120,
            max_tess_control_total_output_components: 4096,
            max_compute_work_group_count: [65535; 3],
            max_compute_work_group_size: [1024, 1024, 64],
            max_compute_work_group_invocations: 1024,
            max_compute_shared_memory_size: 32768,
            max_transform_feedback_buffers: 4,
            max_transform_feedback_interleaved_components: 128,
            max_transform_feedback_separate_attribs: 4,
            max_transform_feedback_separate_components: 4,
            min_program_texel_offset: -8,
            max_program_texel_offset: 7,
            min_program_texture_gather_offset: -32,
            max_program_texture_gather_offset: 31,
            max_lights: 8,
            max_clip_planes: 8,
            max_texture_units: 8,
            max_texture_coords: 8,
        }
    }
}
