//! GL's limits on a device: its own, less what mgl reserves, and no more than mgl's tables hold.

use mgl_hal::{Capabilities, Features, Format, Stage};
use mgl_transpile::{Limits, StageLimits};

/// The words of the constants that are kept for hidden values.
const HIDDEN_WORDS: u32 = 256;
/// What programs that were tuned on desktop drivers assume of a stage's default block. Each may have a location.
const UNIFORM_COMPONENTS: u32 = 16_384;

pub(super) fn of(capabilities: &Capabilities) -> Limits {
    let (device, most) = (&capabilities.limits, Limits::default());
    // Where the device lacks a stage or feature, its limit is 0 and mgl's own stands.
    let or_own = |device: u32, own: u32| if device == 0 { own } else { device.min(own) };
    let stage = |stage: Stage| {
        let (own, most) = (device.stages[stage as usize], StageLimits::default());
        // Atomic counter buffers become storage blocks, so the two share the device's.
        let counter_buffers =
            own.storage_blocks.saturating_sub(8).clamp(own.storage_blocks.min(1), most.atomic_counter_buffers);
        StageLimits {
            uniform_components: (device.constants_size / 4).saturating_sub(HIDDEN_WORDS).min(UNIFORM_COMPONENTS),
            uniform_blocks: own.uniform_blocks.min(most.uniform_blocks),
            storage_blocks: (own.storage_blocks - counter_buffers).min(most.storage_blocks),
            texture_image_units: own.textures.min(most.texture_image_units),
            image_uniforms: own.images.min(2 * most.image_uniforms),
            atomic_counters: if counter_buffers > 0 { most.atomic_counters } else { 0 },
            atomic_counter_buffers: counter_buffers,
            input_components: or_own(own.input_components, most.input_components),
            output_components: or_own(own.output_components, most.output_components),
        }
    };
    let (vertex, fragment) = (stage(Stage::Vertex), stage(Stage::Fragment));
    let max_samples = 1 << capabilities.format(Format::Rgba8Unorm).sample_counts.max(1).ilog2();
    Limits {
        vertex,
        tess_control: stage(Stage::TessControl),
        tess_evaluation: stage(Stage::TessEvaluation),
        geometry: stage(Stage::Geometry),
        fragment,
        compute: stage(Stage::Compute),
        max_varying_components: vertex.output_components.min(fragment.input_components).saturating_sub(4),
        max_draw_buffers: device.color_targets.min(most.max_draw_buffers),
        max_samples,
        max_uniform_locations: UNIFORM_COMPONENTS,
        max_image_samples: if capabilities.has(Features::MULTISAMPLE_IMAGES) { max_samples } else { 0 },
        max_uniform_block_size: device.uniform_block_size.min(most.max_uniform_block_size),
        max_combined_uniform_blocks: device.uniform_blocks.min(most.max_combined_uniform_blocks),
        // A device can seldom allocate all that it allows a buffer.
        max_shader_storage_block_size: (device.buffer_size / 2).min(device.storage_block_size.min(1 << 30).into())
            as u32,
        max_combined_shader_storage_blocks: device.storage_blocks.min(most.max_combined_shader_storage_blocks),
        max_combined_atomic_counter_buffers: device.storage_blocks.min(most.max_combined_atomic_counter_buffers),
        max_combined_image_uniforms: device.images.min(most.max_combined_image_uniforms),
        max_geometry_output_vertices: or_own(device.geometry_output_vertices, most.max_geometry_output_vertices),
        max_geometry_total_output_components: or_own(device.geometry_total_output_components, 1024),
        max_geometry_shader_invocations: or_own(device.geometry_invocations, most.max_geometry_shader_invocations),
        max_patch_vertices: or_own(device.patch_vertices, most.max_patch_vertices),
        max_tess_gen_level: or_own(device.tessellation_level, most.max_tess_gen_level),
        max_tess_patch_components: or_own(device.patch_components, most.max_tess_patch_components),
        max_tess_control_total_output_components: or_own(device.tessellation_total_output_components, 4096),
        max_compute_work_group_count: device.compute_group_count.map(|count| count.min(i32::MAX as u32)),
        max_compute_work_group_size: device.compute_group_size,
        max_compute_work_group_invocations: device.compute_invocations,
        max_compute_shared_memory_size: device.compute_shared_bytes,
        max_transform_feedback_interleaved_components: or_own(device.feedback_components, 128),
        min_program_texel_offset: device.texel_offset[0],
        max_program_texel_offset: device.texel_offset[1],
        min_program_texture_gather_offset: device.gather_offset[0].min(-8),
        max_program_texture_gather_offset: device.gather_offset[1].max(7),
        ..most
    }
}
