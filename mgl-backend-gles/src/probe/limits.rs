//! A host's limits. Those of a part that it lacks are zeros.

use glow::*;
use mgl_hal::{Limits, MAX_BLOCKS, MAX_COLOR_TARGETS, MAX_TEXTURES, MAX_VERTEX_INPUTS, Stage, StageLimits};

use super::parts::{self, ES30, ES31, Part, Parts};
use crate::gl::Gl;

/// For each [`Stage`]: what brings it, and the names of its [`StageLimits`] in their order, where it has them.
#[rustfmt::skip]
const STAGES: [(Part, [u32; 6]); Stage::COUNT] = [
    (ES30, [
        MAX_VERTEX_UNIFORM_BLOCKS, MAX_VERTEX_SHADER_STORAGE_BLOCKS, MAX_VERTEX_TEXTURE_IMAGE_UNITS,
        MAX_VERTEX_IMAGE_UNIFORMS, NONE, MAX_VERTEX_OUTPUT_COMPONENTS,
    ]),
    (parts::TESSELLATION, [
        MAX_TESS_CONTROL_UNIFORM_BLOCKS, MAX_TESS_CONTROL_SHADER_STORAGE_BLOCKS, MAX_TESS_CONTROL_TEXTURE_IMAGE_UNITS,
        MAX_TESS_CONTROL_IMAGE_UNIFORMS, MAX_TESS_CONTROL_INPUT_COMPONENTS, MAX_TESS_CONTROL_OUTPUT_COMPONENTS,
    ]),
    (parts::TESSELLATION, [
        MAX_TESS_EVALUATION_UNIFORM_BLOCKS, MAX_TESS_EVALUATION_SHADER_STORAGE_BLOCKS,
        MAX_TESS_EVALUATION_TEXTURE_IMAGE_UNITS, MAX_TESS_EVALUATION_IMAGE_UNIFORMS,
        MAX_TESS_EVALUATION_INPUT_COMPONENTS, MAX_TESS_EVALUATION_OUTPUT_COMPONENTS,
    ]),
    (parts::GEOMETRY, [
        MAX_GEOMETRY_UNIFORM_BLOCKS, MAX_GEOMETRY_SHADER_STORAGE_BLOCKS, MAX_GEOMETRY_TEXTURE_IMAGE_UNITS,
        MAX_GEOMETRY_IMAGE_UNIFORMS, MAX_GEOMETRY_INPUT_COMPONENTS, MAX_GEOMETRY_OUTPUT_COMPONENTS,
    ]),
    (ES30, [
        MAX_FRAGMENT_UNIFORM_BLOCKS, MAX_FRAGMENT_SHADER_STORAGE_BLOCKS, MAX_TEXTURE_IMAGE_UNITS,
        MAX_FRAGMENT_IMAGE_UNIFORMS, MAX_FRAGMENT_INPUT_COMPONENTS, NONE,
    ]),
    (ES31, [
        MAX_COMPUTE_UNIFORM_BLOCKS, MAX_COMPUTE_SHADER_STORAGE_BLOCKS, MAX_COMPUTE_TEXTURE_IMAGE_UNITS,
        MAX_COMPUTE_IMAGE_UNIFORMS, NONE, NONE,
    ]),
];

struct Query<'a> {
    gl: &'a Gl,
    parts: &'a Parts,
}

impl Query<'_> {
    fn signed(&self, part: Part, name: u32) -> i32 {
        let value = if self.parts.has(part) && name != NONE { self.gl.integer(name) } else { 0 };
        value.try_into().unwrap_or(i32::MAX)
    }

    fn count(&self, part: Part, name: u32) -> u32 {
        self.signed(part, name).max(0) as u32
    }

    fn floats(&self, part: Part, name: u32) -> [f32; 2] {
        let mut values = [0.0; 2];
        if self.parts.has(part) {
            // SAFETY: no parameter that is asked for here has more values.
            unsafe { self.gl.GetFloatv(name, values.as_mut_ptr()) };
        }
        values
    }

    fn axes(&self, name: u32) -> [u32; 3] {
        [0, 1, 2].map(|axis| {
            let mut value = 0;
            if self.parts.has(ES31) {
                // SAFETY: each axis has one value.
                unsafe { self.gl.GetIntegeri_v(name, axis, &mut value) };
            }
            // A count that does not fit an `int` may come back negative.
            value.try_into().unwrap_or(i32::MAX as u32)
        })
    }

    fn stage(&self, (part, names): (Part, [u32; 6])) -> StageLimits {
        let (count, store_count) = (|i| self.count(part, names[i]), |i| self.count(ES31, names[i]));
        if !self.parts.has(part) {
            return StageLimits::default();
        }
        StageLimits {
            uniform_blocks: count(0).saturating_sub(1),
            storage_blocks: store_count(1),
            textures: count(2),
            images: store_count(3),
            input_components: count(4),
            output_components: count(5),
        }
    }
}

pub(super) fn query(gl: &Gl, parts: &Parts) -> Limits {
    use parts::{GEOMETRY, SAMPLE_INTERPOLATION, TESSELLATION, TEXTURE_BUFFER, VIEWPORT_ARRAY};
    let query = Query { gl, parts };
    let count = |part, name| query.count(part, name);
    let least = |part, names: &[u32], most: usize| names.iter().map(|&it| count(part, it)).fold(most as u32, u32::min);
    let [viewport_width, viewport_height] = query.floats(ES30, MAX_VIEWPORT_DIMS);
    let (has_31, viewport_size) = (parts.has(ES31), viewport_width.min(viewport_height) as u32);
    let unattached_size = has_31.then(|| least(ES31, &[MAX_FRAMEBUFFER_WIDTH, MAX_FRAMEBUFFER_HEIGHT], 1 << 16));
    let vertex_attributes = least(ES30, &[MAX_VERTEX_ATTRIBS], MAX_VERTEX_INPUTS);
    let uniform_block_size = count(ES30, MAX_UNIFORM_BLOCK_SIZE);
    // Constants may be a plain array, and each stage that has them takes one of the combined blocks.
    let array_size = least(ES30, &[MAX_VERTEX_UNIFORM_VECTORS, MAX_FRAGMENT_UNIFORM_VECTORS], 1 << 16) * 16;
    let graphics_stages = STAGES[..5].iter().filter(|(part, _)| parts.has(*part)).count() as u32;
    let mut limits = Limits {
        buffer_size: i32::MAX as u64,
        texture_size: count(ES30, MAX_TEXTURE_SIZE),
        texture_3d_size: count(ES30, MAX_3D_TEXTURE_SIZE),
        cube_size: count(ES30, MAX_CUBE_MAP_TEXTURE_SIZE),
        texture_layers: count(ES30, MAX_ARRAY_TEXTURE_LAYERS),
        buffer_view_texels: count(TEXTURE_BUFFER, MAX_TEXTURE_BUFFER_SIZE),
        buffer_view_alignment: count(TEXTURE_BUFFER, TEXTURE_BUFFER_OFFSET_ALIGNMENT).max(1),
        color_targets: least(ES30, &[MAX_DRAW_BUFFERS, MAX_COLOR_ATTACHMENTS], MAX_COLOR_TARGETS),
        target_size: count(ES30, MAX_RENDERBUFFER_SIZE).min(unattached_size.unwrap_or(u32::MAX)),
        target_layers: count(GEOMETRY, MAX_FRAMEBUFFER_LAYERS).max(1),
        no_attachment_samples: if has_31 { 1 | 4 } else { 1 },
        viewport_size,
        viewport_subpixel_bits: count(VIEWPORT_ARRAY, VIEWPORT_SUBPIXEL_BITS),
        subpixel_bits: count(ES30, SUBPIXEL_BITS),
        vertex_attributes,
        vertex_buffers: if has_31 {
            least(ES31, &[MAX_VERTEX_ATTRIB_BINDINGS], MAX_VERTEX_INPUTS)
        } else {
            vertex_attributes
        },
        vertex_stride: least(ES31, &[MAX_VERTEX_ATTRIB_STRIDE], u16::MAX.into()).max(2048),
        vertex_attribute_offset: least(ES31, &[MAX_VERTEX_ATTRIB_RELATIVE_OFFSET], u16::MAX.into()).max(2047),
        uniform_block_size,
        uniform_block_alignment: count(ES30, UNIFORM_BUFFER_OFFSET_ALIGNMENT).max(1),
        storage_block_size: count(ES31, MAX_SHADER_STORAGE_BLOCK_SIZE),
        storage_block_alignment: count(ES31, SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT).max(1),
        constants_size: if parts.has(parts::BUFFER_STORAGE) { uniform_block_size } else { array_size }
            .min(crate::queue::MOST_STREAMED_BYTES as u32),
        uniform_blocks: least(ES30, &[MAX_UNIFORM_BUFFER_BINDINGS, MAX_COMBINED_UNIFORM_BLOCKS], MAX_BLOCKS)
            .saturating_sub(graphics_stages),
        storage_blocks: least(
            ES31,
            &[MAX_SHADER_STORAGE_BUFFER_BINDINGS, MAX_COMBINED_SHADER_STORAGE_BLOCKS],
            MAX_BLOCKS,
        ),
        textures: least(ES30, &[MAX_COMBINED_TEXTURE_IMAGE_UNITS], MAX_TEXTURES),
        images: least(ES31, &[MAX_IMAGE_UNITS, MAX_COMBINED_IMAGE_UNIFORMS], MAX_BLOCKS),
        geometry_output_vertices: count(GEOMETRY, MAX_GEOMETRY_OUTPUT_VERTICES),
        geometry_total_output_components: count(GEOMETRY, MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS),
        geometry_invocations: count(GEOMETRY, MAX_GEOMETRY_SHADER_INVOCATIONS),
        tessellation_level: count(TESSELLATION, MAX_TESS_GEN_LEVEL),
        patch_vertices: count(TESSELLATION, MAX_PATCH_VERTICES),
        patch_components: count(TESSELLATION, MAX_TESS_PATCH_COMPONENTS),
        tessellation_total_output_components: count(TESSELLATION, MAX_TESS_CONTROL_TOTAL_OUTPUT_COMPONENTS),
        compute_invocations: count(ES31, MAX_COMPUTE_WORK_GROUP_INVOCATIONS),
        compute_shared_bytes: count(ES31, MAX_COMPUTE_SHARED_MEMORY_SIZE),
        feedback_buffers: 1,
        feedback_components: count(ES30, MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS),
        interpolation_offset_bits: count(SAMPLE_INTERPOLATION, FRAGMENT_INTERPOLATION_OFFSET_BITS),
        compute_group_count: query.axes(MAX_COMPUTE_WORK_GROUP_COUNT),
        compute_group_size: query.axes(MAX_COMPUTE_WORK_GROUP_SIZE),
        texel_offset: [MIN_PROGRAM_TEXEL_OFFSET, MAX_PROGRAM_TEXEL_OFFSET].map(|name| query.signed(ES30, name)),
        gather_offset: [MIN_PROGRAM_TEXTURE_GATHER_OFFSET, MAX_PROGRAM_TEXTURE_GATHER_OFFSET]
            .map(|name| query.signed(ES31, name)),
        interpolation_offset: [MIN_FRAGMENT_INTERPOLATION_OFFSET, MAX_FRAGMENT_INTERPOLATION_OFFSET]
            .map(|name| query.floats(SAMPLE_INTERPOLATION, name)[0]),
        viewport_bounds: query.floats(VIEWPORT_ARRAY, VIEWPORT_BOUNDS_RANGE),
        point_size: query.floats(ES30, ALIASED_POINT_SIZE_RANGE),
        line_width: query.floats(ES30, ALIASED_LINE_WIDTH_RANGE),
        lod_bias: query.floats(ES30, MAX_TEXTURE_LOD_BIAS)[0],
        anisotropy: query.floats(parts::ANISOTROPY, MAX_TEXTURE_MAX_ANISOTROPY)[0].max(1.0),
        stages: STAGES.map(|stage| query.stage(stage)),
        ..Limits::default()
    };
    limits.stages[Stage::Vertex as usize].input_components = vertex_attributes * 4;
    limits.stages[Stage::Fragment as usize].output_components = limits.color_targets * 4;
    if !parts.has(VIEWPORT_ARRAY) {
        limits.viewport_bounds = [-2.0 * viewport_size as f32, 2.0 * viewport_size as f32 - 1.0];
    }
    limits
}
