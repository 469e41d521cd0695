//! The seam's features, from a host's parts and limits.

use mgl_hal::{Features as F, Limits, Stage};

use super::parts::*;
use crate::gl::Gl;

/// Each row's features, and all the parts that they need.
const TABLE: &[(F, &[Part])] = &[
    (F::ATTRIBUTE_DIVISOR, &[]),
    (F::BYTE_INDICES, &[]),
    (F::DEPTH_NEGATIVE_ONE_TO_ONE, &[]),
    (F::LAST_PROVOKING_VERTEX, &[]),
    (F::LINE_LOOPS, &[]),
    (F::LIST_FEEDBACK, &[]),
    (F::LIST_RESTART, &[]),
    (F::COMPUTE, &[ES31]),
    (F::DRAW_INDIRECT, &[ES31]),
    (F::MULTISAMPLE_VIEWS, &[ES31]),
    (F::NO_ATTACHMENTS, &[ES31]),
    (F::SAMPLE_MASK, &[ES31]),
    (F::SLICE_IMAGES, &[ES31]),
    (F::STENCIL_VIEWS, &[ES31]),
    (F::GATHER_EXTENDED, &[ES32]),
    (F::INDEXED_TEXTURES, &[ES32]),
    (F::INDEXED_UNIFORM_BLOCKS, &[ES32]),
    (F::ALPHA_TO_ONE, &[MULTISAMPLE_CONTROL]),
    (F::BASE_INSTANCE, &[BASE_INSTANCE]),
    (F::BASE_VERTEX, &[BASE_VERTEX]),
    (F::BUFFER_VIEWS, &[ES31, TEXTURE_BUFFER]),
    (F::CLAMP_TO_BORDER.union(F::CUSTOM_BORDER_COLOR), &[BORDER]),
    (F::CLIP_DISTANCE.union(F::CULL_DISTANCE), &[CLIP_CULL_DISTANCE]),
    (F::CONSTANTS_BLOCK.union(F::PERSISTENT_MAPS), &[BUFFER_STORAGE]),
    (F::COPY_TEXTURE, &[COPY_IMAGE]),
    (F::CUBE_ARRAYS, &[ES31, CUBE_ARRAY]),
    (F::DEPTH_BIAS_CLAMP, &[OFFSET_CLAMP]),
    (F::DEPTH_CLAMP, &[DEPTH_CLAMP]),
    (F::DEPTH_ZERO_TO_ONE, &[CLIP_CONTROL]),
    (F::DUAL_SOURCE_BLEND, &[DUAL_SOURCE]),
    (F::EXTENDED_IMAGE_FORMATS, &[ES31, IMAGE_FORMATS, NORM16]),
    (F::FRAMEBUFFER_FETCH, &[FRAMEBUFFER_FETCH]),
    // Geometry shaders lift ES 3.0's limits on the draws that can be captured.
    (F::GEOMETRY.union(F::FEEDBACK).union(F::PRIMITIVES_GENERATED_QUERY), &[ES31, GEOMETRY]),
    (F::GEOMETRY_POINT_SIZE, &[ES31, GEOMETRY_POINT_SIZE, TESSELLATION_POINT_SIZE]),
    (F::IMAGE_ATOMICS, &[ES31, IMAGE_ATOMICS]),
    (F::INDEPENDENT_BLEND, &[INDEXED_BLEND]),
    (F::INDIRECT_BASE_INSTANCE, &[ES31, BASE_INSTANCE]),
    (F::MIRROR_CLAMP_TO_EDGE, &[MIRROR_CLAMP]),
    (F::MULTI_DRAW, &[MULTI_DRAW, MULTI_DRAW_BASE_VERTEX]),
    (F::MULTI_DRAW_INDIRECT, &[ES31, MULTI_DRAW_INDIRECT]),
    (F::MULTISAMPLE_ARRAYS, &[ES31, MULTISAMPLE_ARRAY]),
    (F::NO_PERSPECTIVE, &[NO_PERSPECTIVE]),
    (F::POLYGON_MODES, &[POLYGON_MODE]),
    (F::QUERY_LOD, &[QUERY_LOD]),
    (F::SAMPLE_SHADING, &[SAMPLE_SHADING, SAMPLE_INTERPOLATION]),
    (F::SHADOW_LOD, &[SHADOW_LOD]),
    (F::SRGB_VIEWS, &[SRGB_DECODE, SRGB_WRITE_CONTROL]),
    (F::TESSELLATION, &[ES31, TESSELLATION]),
    (F::TEXTURE_VIEWS.union(F::SRGB_VIEWS), &[ES31, TEXTURE_VIEW]),
    (F::VIEWPORTS, &[ES31, GEOMETRY, VIEWPORT_ARRAY]),
];

pub(super) fn of(gl: &Gl, parts: &Parts, limits: &Limits) -> F {
    let mut features: F = TABLE.iter().filter(|(_, needs)| parts.has_all(needs)).map(|&(row, _)| row).collect();
    let stores = |stage: Stage| {
        let limits = limits.stages[stage as usize];
        limits.storage_blocks > 0 && limits.images > 0
    };
    features.set(F::VERTEX_STORES, stores(Stage::Vertex));
    features.set(F::FRAGMENT_STORES, stores(Stage::Fragment));
    features.set(F::WIDE_LINES, limits.line_width[1] > 1.0);
    if features.contains(F::TESSELLATION) {
        features.set(F::PATCH_RESTART, gl.integer(glow::PRIMITIVE_RESTART_FOR_PATCHES_SUPPORTED) != 0);
    }
    if parts.has(TIMER_QUERY) {
        let mut bits = 0;
        gl.GetQueryiv(glow::TIMESTAMP, glow::QUERY_COUNTER_BITS, &mut bits);
        features.set(F::TIMESTAMPS, bits > 0);
    }
    features
}
