//! The implementation's limits, as `glGet` reports them (GL 4.6 tables 23.53 to 23.70).

use mgl_hal::Features;
use mgl_state::gl::*;
use mgl_transpile::Limits;

use crate::context::debug_log;
use crate::objects::vertex_array;
use crate::{Context, PROGRAM_BINARY_FORMAT, Value, Version};

/// For each stage, the names of its limits in the order of `stage_value`. The vertex stage has no limit on input
/// components, so the first name stands in that place again.
const STAGE_NAMES: [&[u32]; 6] = [
    &[
        MAX_VERTEX_UNIFORM_COMPONENTS,
        MAX_VERTEX_UNIFORM_BLOCKS,
        MAX_VERTEX_SHADER_STORAGE_BLOCKS,
        MAX_VERTEX_TEXTURE_IMAGE_UNITS,
        MAX_VERTEX_IMAGE_UNIFORMS,
        MAX_VERTEX_ATOMIC_COUNTERS,
        MAX_VERTEX_ATOMIC_COUNTER_BUFFERS,
        MAX_COMBINED_VERTEX_UNIFORM_COMPONENTS,
        MAX_VERTEX_UNIFORM_COMPONENTS,
        MAX_VERTEX_OUTPUT_COMPONENTS,
    ],
    &[
        MAX_TESS_CONTROL_UNIFORM_COMPONENTS,
        MAX_TESS_CONTROL_UNIFORM_BLOCKS,
        MAX_TESS_CONTROL_SHADER_STORAGE_BLOCKS,
        MAX_TESS_CONTROL_TEXTURE_IMAGE_UNITS,
        MAX_TESS_CONTROL_IMAGE_UNIFORMS,
        MAX_TESS_CONTROL_ATOMIC_COUNTERS,
        MAX_TESS_CONTROL_ATOMIC_COUNTER_BUFFERS,
        MAX_COMBINED_TESS_CONTROL_UNIFORM_COMPONENTS,
        MAX_TESS_CONTROL_INPUT_COMPONENTS,
        MAX_TESS_CONTROL_OUTPUT_COMPONENTS,
    ],
    &[
        MAX_TESS_EVALUATION_UNIFORM_COMPONENTS,
        MAX_TESS_EVALUATION_UNIFORM_BLOCKS,
        MAX_TESS_EVALUATION_SHADER_STORAGE_BLOCKS,
        MAX_TESS_EVALUATION_TEXTURE_IMAGE_UNITS,
        MAX_TESS_EVALUATION_IMAGE_UNIFORMS,
        MAX_TESS_EVALUATION_ATOMIC_COUNTERS,
        MAX_TESS_EVALUATION_ATOMIC_COUNTER_BUFFERS,
        MAX_COMBINED_TESS_EVALUATION_UNIFORM_COMPONENTS,
        MAX_TESS_EVALUATION_INPUT_COMPONENTS,
        MAX_TESS_EVALUATION_OUTPUT_COMPONENTS,
    ],
    &[
        MAX_GEOMETRY_UNIFORM_COMPONENTS,
        MAX_GEOMETRY_UNIFORM_BLOCKS,
        MAX_GEOMETRY_SHADER_STORAGE_BLOCKS,
        MAX_GEOMETRY_TEXTURE_IMAGE_UNITS,
        MAX_GEOMETRY_IMAGE_UNIFORMS,
        MAX_GEOMETRY_ATOMIC_COUNTERS,
        MAX_GEOMETRY_ATOMIC_COUNTER_BUFFERS,
        MAX_COMBINED_GEOMETRY_UNIFORM_COMPONENTS,
        MAX_GEOMETRY_INPUT_COMPONENTS,
        MAX_GEOMETRY_OUTPUT_COMPONENTS,
    ],
    &[
        MAX_FRAGMENT_UNIFORM_COMPONENTS,
        MAX_FRAGMENT_UNIFORM_BLOCKS,
        MAX_FRAGMENT_SHADER_STORAGE_BLOCKS,
        MAX_TEXTURE_IMAGE_UNITS,
        MAX_FRAGMENT_IMAGE_UNIFORMS,
        MAX_FRAGMENT_ATOMIC_COUNTERS,
        MAX_FRAGMENT_ATOMIC_COUNTER_BUFFERS,
        MAX_COMBINED_FRAGMENT_UNIFORM_COMPONENTS,
        MAX_FRAGMENT_INPUT_COMPONENTS,
    ],
    &[
        MAX_COMPUTE_UNIFORM_COMPONENTS,
        MAX_COMPUTE_UNIFORM_BLOCKS,
        MAX_COMPUTE_SHADER_STORAGE_BLOCKS,
        MAX_COMPUTE_TEXTURE_IMAGE_UNITS,
        MAX_COMPUTE_IMAGE_UNIFORMS,
        MAX_COMPUTE_ATOMIC_COUNTERS,
        MAX_COMPUTE_ATOMIC_COUNTER_BUFFERS,
        MAX_COMBINED_COMPUTE_UNIFORM_COMPONENTS,
    ],
];

fn stage_value(limits: &Limits, name: u32) -> Option<u32> {
    let stages =
        [limits.vertex, limits.tess_control, limits.tess_evaluation, limits.geometry, limits.fragment, limits.compute];
    stages.iter().zip(STAGE_NAMES).find_map(|(stage, names)| {
        let values = [
            stage.uniform_components,
            stage.uniform_blocks,
            stage.storage_blocks,
            stage.texture_image_units,
            stage.image_uniforms,
            stage.atomic_counters,
            stage.atomic_counter_buffers,
            stage.uniform_components + stage.uniform_blocks * (limits.max_uniform_block_size / 4),
            stage.input_components,
            stage.output_components,
        ];
        Some(values[names.iter().position(|&other| other == name)?])
    })
}

impl Context {
    pub(super) fn limit_value(&self, name: u32) -> Option<Value> {
        let (limits, capabilities) = (&self.device.limits, &self.device.capabilities);
        let (device, has_spirv) = (&capabilities.limits, self.version >= Version::new(4, 6));
        Some(match name {
            MAX_VERTEX_ATTRIBS => limits.max_vertex_attribs.into(),
            MAX_VARYING_COMPONENTS => limits.max_varying_components.into(),
            MAX_DRAW_BUFFERS => limits.max_draw_buffers.into(),
            MAX_DUAL_SOURCE_DRAW_BUFFERS => limits.max_dual_source_draw_buffers.into(),
            MAX_CLIP_DISTANCES => limits.max_clip_distances.into(),
            MAX_CULL_DISTANCES => limits.max_cull_distances.into(),
            MAX_COMBINED_CLIP_AND_CULL_DISTANCES => limits.max_combined_clip_and_cull_distances.into(),
            MAX_SAMPLES => limits.max_samples.into(),
            MAX_VIEWPORTS => limits.max_viewports.into(),
            MAX_UNIFORM_LOCATIONS => limits.max_uniform_locations.into(),
            MAX_UNIFORM_BUFFER_BINDINGS => limits.max_uniform_buffer_bindings.into(),
            MAX_UNIFORM_BLOCK_SIZE => limits.max_uniform_block_size.into(),
            MAX_COMBINED_UNIFORM_BLOCKS => limits.max_combined_uniform_blocks.into(),
            MAX_SHADER_STORAGE_BUFFER_BINDINGS => limits.max_shader_storage_buffer_bindings.into(),
            MAX_SHADER_STORAGE_BLOCK_SIZE => limits.max_shader_storage_block_size.into(),
            MAX_COMBINED_SHADER_STORAGE_BLOCKS => limits.max_combined_shader_storage_blocks.into(),
            MAX_COMBINED_TEXTURE_IMAGE_UNITS => limits.max_combined_texture_image_units.into(),
            MAX_IMAGE_UNITS => limits.max_image_units.into(),
            MAX_IMAGE_SAMPLES => limits.max_image_samples.into(),
            MAX_COMBINED_IMAGE_UNIFORMS => limits.max_combined_image_uniforms.into(),
            MAX_COMBINED_SHADER_OUTPUT_RESOURCES => limits.max_combined_shader_output_resources.into(),
            MAX_ATOMIC_COUNTER_BUFFER_BINDINGS => limits.max_atomic_counter_buffer_bindings.into(),
            MAX_ATOMIC_COUNTER_BUFFER_SIZE => limits.max_atomic_counter_buffer_size.into(),
            MAX_COMBINED_ATOMIC_COUNTERS => limits.max_combined_atomic_counters.into(),
            MAX_COMBINED_ATOMIC_COUNTER_BUFFERS => limits.max_combined_atomic_counter_buffers.into(),
            MAX_SUBROUTINES => limits.max_subroutines.into(),
            MAX_SUBROUTINE_UNIFORM_LOCATIONS => limits.max_subroutine_uniform_locations.into(),
            MAX_GEOMETRY_OUTPUT_VERTICES => limits.max_geometry_output_vertices.into(),
            MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS => limits.max_geometry_total_output_components.into(),
            MAX_GEOMETRY_SHADER_INVOCATIONS => limits.max_geometry_shader_invocations.into(),
            MAX_VERTEX_STREAMS => limits.max_vertex_streams.into(),
            MAX_PATCH_VERTICES => limits.max_patch_vertices.into(),
            MAX_TESS_GEN_LEVEL => limits.max_tess_gen_level.into(),
            MAX_TESS_PATCH_COMPONENTS => limits.max_tess_patch_components.into(),
            MAX_TESS_CONTROL_TOTAL_OUTPUT_COMPONENTS => limits.max_tess_control_total_output_components.into(),
            MAX_COMPUTE_WORK_GROUP_INVOCATIONS => limits.max_compute_work_group_invocations.into(),
            MAX_COMPUTE_SHARED_MEMORY_SIZE => limits.max_compute_shared_memory_size.into(),
            MAX_TRANSFORM_FEEDBACK_BUFFERS => limits.max_transform_feedback_buffers.into(),
            MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS => {
                limits.max_transform_feedback_interleaved_components.into()
            }
            MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS => limits.max_transform_feedback_separate_attribs.into(),
            MAX_TRANSFORM_FEEDBACK_SEPARATE_COMPONENTS => limits.max_transform_feedback_separate_components.into(),
            MIN_PROGRAM_TEXEL_OFFSET => limits.min_program_texel_offset.into(),
            MAX_PROGRAM_TEXEL_OFFSET => limits.max_program_texel_offset.into(),
            MIN_PROGRAM_TEXTURE_GATHER_OFFSET => limits.min_program_texture_gather_offset.into(),
            MAX_PROGRAM_TEXTURE_GATHER_OFFSET => limits.max_program_texture_gather_offset.into(),
            MAX_VARYING_VECTORS => (limits.max_varying_components / 4).into(),
            MAX_VERTEX_UNIFORM_VECTORS => (limits.vertex.uniform_components / 4).into(),
            MAX_FRAGMENT_UNIFORM_VECTORS => (limits.fragment.uniform_components / 4).into(),
            MAX_VERTEX_ATTRIB_BINDINGS => vertex_array::MAX_ATTRIBS.into(),
            MAX_VERTEX_ATTRIB_STRIDE => vertex_array::MAX_STRIDE.into(),
            MAX_VERTEX_ATTRIB_RELATIVE_OFFSET => vertex_array::MAX_RELATIVE_OFFSET.into(),
            MAX_ELEMENT_INDEX => u32::MAX.into(),
            MAX_ELEMENTS_VERTICES | MAX_ELEMENTS_INDICES => (1 << 20).into(),
            QUADS_FOLLOW_PROVOKING_VERTEX_CONVENTION if self.is_compatibility() => true.into(),
            PRIMITIVE_RESTART_FOR_PATCHES_SUPPORTED | SHADER_COMPILER => true.into(),
            LAYER_PROVOKING_VERTEX | VIEWPORT_INDEX_PROVOKING_VERTEX => UNDEFINED_VERTEX.into(),
            UNIFORM_BUFFER_OFFSET_ALIGNMENT => device.uniform_block_alignment.max(1).into(),
            SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT => device.storage_block_alignment.max(1).into(),
            MIN_MAP_BUFFER_ALIGNMENT => 64.into(),
            MAX_VIEWPORT_DIMS => Value::integers([device.viewport_size; 2]),
            VIEWPORT_BOUNDS_RANGE => Value::floats(device.viewport_bounds),
            VIEWPORT_SUBPIXEL_BITS => device.viewport_subpixel_bits.into(),
            SUBPIXEL_BITS => device.subpixel_bits.into(),
            POINT_SIZE_RANGE | ALIASED_POINT_SIZE_RANGE => {
                Value::floats([device.point_size[0].max(1.0), device.point_size[1]])
            }
            ALIASED_LINE_WIDTH_RANGE | SMOOTH_LINE_WIDTH_RANGE => {
                let emulated = if self.device.target.staged.is_empty() { 1.0 } else { u8::MAX.into() };
                Value::floats([
                    1.0,
                    if capabilities.has(Features::WIDE_LINES) { device.line_width[1] } else { emulated },
                ])
            }
            POINT_SIZE_GRANULARITY | SMOOTH_LINE_WIDTH_GRANULARITY => 0.125f32.into(),
            MIN_FRAGMENT_INTERPOLATION_OFFSET => device.interpolation_offset[0].into(),
            MAX_FRAGMENT_INTERPOLATION_OFFSET => device.interpolation_offset[1].into(),
            FRAGMENT_INTERPOLATION_OFFSET_BITS => device.interpolation_offset_bits.into(),
            MAX_PROGRAM_TEXTURE_GATHER_COMPONENTS_ARB => 4.into(),
            MAX_SAMPLE_MASK_WORDS | NUM_PROGRAM_BINARY_FORMATS => 1.into(),
            PROGRAM_BINARY_FORMATS => PROGRAM_BINARY_FORMAT.into(),
            NUM_SHADER_BINARY_FORMATS => has_spirv.into(),
            SHADER_BINARY_FORMATS => Value::integers(has_spirv.then_some(SHADER_BINARY_FORMAT_SPIR_V)),
            NUM_SPIR_V_EXTENSIONS => 0.into(),
            MAX_SERVER_WAIT_TIMEOUT => i64::MAX.into(),
            MAX_DEBUG_MESSAGE_LENGTH => debug_log::MAX_MESSAGE_LENGTH.into(),
            MAX_DEBUG_LOGGED_MESSAGES => debug_log::MAX_LOGGED_MESSAGES.into(),
            MAX_DEBUG_GROUP_STACK_DEPTH => debug_log::MAX_GROUP_DEPTH.into(),
            MAX_LABEL_LENGTH => debug_log::MAX_LABEL_LENGTH.into(),
            _ => stage_value(limits, name)?.into(),
        })
    }
}
