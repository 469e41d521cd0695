//! A device's limits in the seam's terms.

use ash::vk;
use mgl_hal::{
    Limits, MAX_BLOCKS, MAX_COLOR_TARGETS, MAX_FEEDBACK_BUFFERS, MAX_TEXTURES, MAX_VERTEX_INPUTS, StageLimits,
};

use super::{FeatureSet, Physical};

/// Dynamic offsets are 32 bits wide.
const LARGEST_BUFFER: u64 = 1 << 31;
/// A driver may need more memory for a buffer than its size, and adds its own to an allocation.
const ALLOCATION_MARGIN: u64 = 1 << 20;
/// The constants of one draw fit in a chunk of the queue's ring.
const LARGEST_CONSTANTS: u32 = 1 << 16;

pub fn limits(physical: &Physical, supported: &FeatureSet) -> Limits {
    let vk = &physical.properties.limits;
    let stage = stage_resources(vk);
    let between = |input_components, output_components| StageLimits { input_components, output_components, ..stage };
    let anisotropic = supported.core.sampler_anisotropy == vk::TRUE;
    let buffer_size =
        physical.allocation.max_memory_allocation_size.saturating_sub(ALLOCATION_MARGIN).min(LARGEST_BUFFER);
    Limits {
        buffer_size,
        texture_size: vk.max_image_dimension2_d,
        texture_3d_size: vk.max_image_dimension3_d,
        cube_size: vk.max_image_dimension_cube,
        texture_layers: vk.max_image_array_layers,
        buffer_view_texels: vk.max_texel_buffer_elements,
        buffer_view_alignment: vk.min_texel_buffer_offset_alignment as u32,
        color_targets: vk.max_color_attachments.min(MAX_COLOR_TARGETS as u32),
        target_size: vk.max_framebuffer_width.min(vk.max_framebuffer_height),
        target_layers: vk.max_framebuffer_layers,
        no_attachment_samples: vk.framebuffer_no_attachments_sample_counts.as_raw(),
        viewport_size: vk.max_viewport_dimensions[0].min(vk.max_viewport_dimensions[1]),
        viewport_subpixel_bits: vk.viewport_sub_pixel_bits,
        subpixel_bits: vk.sub_pixel_precision_bits,
        vertex_attributes: vk.max_vertex_input_attributes.min(MAX_VERTEX_INPUTS as u32),
        vertex_buffers: vk.max_vertex_input_bindings.min(MAX_VERTEX_INPUTS as u32),
        vertex_stride: vk.max_vertex_input_binding_stride.min(u16::MAX.into()),
        vertex_attribute_offset: vk.max_vertex_input_attribute_offset.min(u16::MAX.into()),
        uniform_block_size: vk.max_uniform_buffer_range,
        uniform_block_alignment: vk.min_uniform_buffer_offset_alignment as u32,
        storage_block_size: vk.max_storage_buffer_range.min(buffer_size as u32),
        storage_block_alignment: vk.min_storage_buffer_offset_alignment as u32,
        constants_size: vk.max_uniform_buffer_range.min(LARGEST_CONSTANTS),
        uniform_blocks: (vk.max_descriptor_set_uniform_buffers - 1).min(MAX_BLOCKS as u32),
        storage_blocks: vk.max_descriptor_set_storage_buffers.min(MAX_BLOCKS as u32),
        textures: vk.max_descriptor_set_samplers.min(vk.max_descriptor_set_sampled_images).min(MAX_TEXTURES as u32),
        images: vk.max_descriptor_set_storage_images.min(MAX_BLOCKS as u32),
        geometry_output_vertices: vk.max_geometry_output_vertices,
        geometry_total_output_components: vk.max_geometry_total_output_components,
        geometry_invocations: vk.max_geometry_shader_invocations,
        tessellation_level: vk.max_tessellation_generation_level,
        patch_vertices: vk.max_tessellation_patch_size.min(u8::MAX.into()),
        patch_components: vk.max_tessellation_control_per_patch_output_components,
        tessellation_total_output_components: vk.max_tessellation_control_total_output_components,
        compute_invocations: vk.max_compute_work_group_invocations,
        compute_shared_bytes: vk.max_compute_shared_memory_size,
        feedback_buffers: physical.feedback.max_transform_feedback_buffers.min(MAX_FEEDBACK_BUFFERS as u32),
        feedback_components: physical.feedback.max_transform_feedback_buffer_data_size / 4,
        interpolation_offset_bits: vk.sub_pixel_interpolation_offset_bits,
        compute_group_count: vk.max_compute_work_group_count,
        compute_group_size: vk.max_compute_work_group_size,
        texel_offset: [vk.min_texel_offset, vk.max_texel_offset as i32],
        gather_offset: [vk.min_texel_gather_offset, vk.max_texel_gather_offset as i32],
        interpolation_offset: [vk.min_interpolation_offset, vk.max_interpolation_offset],
        viewport_bounds: vk.viewport_bounds_range,
        point_size: vk.point_size_range,
        line_width: vk.line_width_range,
        lod_bias: vk.max_sampler_lod_bias,
        anisotropy: if anisotropic { vk.max_sampler_anisotropy } else { 1.0 },
        stages: [
            between(vk.max_vertex_input_attributes * 4, vk.max_vertex_output_components),
            between(
                vk.max_tessellation_control_per_vertex_input_components,
                vk.max_tessellation_control_per_vertex_output_components,
            ),
            between(vk.max_tessellation_evaluation_input_components, vk.max_tessellation_evaluation_output_components),
            between(vk.max_geometry_input_components, vk.max_geometry_output_components),
            between(vk.max_fragment_input_components, vk.max_fragment_output_attachments * 4),
            stage,
        ],
        movable_uniform_blocks: vk.max_descriptor_set_uniform_buffers_dynamic,
        samplers: vk.max_sampler_allocation_count,
    }
}

/// The caps share the slots among the stages, and keep the sum under the 128 resources that any stage may have.
fn stage_resources(vk: &vk::PhysicalDeviceLimits) -> StageLimits {
    StageLimits {
        uniform_blocks: (vk.max_per_stage_descriptor_uniform_buffers - 1).min(16),
        storage_blocks: vk.max_per_stage_descriptor_storage_buffers.min(32),
        textures: vk.max_per_stage_descriptor_samplers.min(vk.max_per_stage_descriptor_sampled_images).min(32),
        images: vk.max_per_stage_descriptor_storage_images.min(32),
        ..StageLimits::default()
    }
}
