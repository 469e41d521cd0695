//! The seam's enums as GLES's. Each table is in the order of its enum.

use glow::*;
use mgl_hal as hal;

macro_rules! tables {
    ($($function:ident($ty:ident) = [$($value:expr),+ $(,)?];)+) => {$(
        #[inline]
        pub(crate) fn $function(value: hal::$ty) -> u32 {
            [$($value),+][value as usize]
        }
    )+};
}

tables! {
    blend_factor(BlendFactor) = [
        ZERO, ONE, SRC_COLOR, ONE_MINUS_SRC_COLOR, DST_COLOR, ONE_MINUS_DST_COLOR, SRC_ALPHA, ONE_MINUS_SRC_ALPHA,
        DST_ALPHA, ONE_MINUS_DST_ALPHA, CONSTANT_COLOR, ONE_MINUS_CONSTANT_COLOR, CONSTANT_ALPHA,
        ONE_MINUS_CONSTANT_ALPHA, SRC_ALPHA_SATURATE, SRC1_COLOR, ONE_MINUS_SRC1_COLOR, SRC1_ALPHA, ONE_MINUS_SRC1_ALPHA,
    ];
    blend_op(BlendOp) = [FUNC_ADD, FUNC_SUBTRACT, FUNC_REVERSE_SUBTRACT, MIN, MAX];
    compare(Compare) = [NEVER, LESS, EQUAL, LEQUAL, GREATER, NOTEQUAL, GEQUAL, ALWAYS];
    cull(Cull) = [NONE, FRONT, BACK, FRONT_AND_BACK];
    filter(Filter) = [NEAREST, LINEAR];
    index_type(IndexType) = [NONE, UNSIGNED_BYTE, UNSIGNED_SHORT, UNSIGNED_INT];
    polygon_mode(PolygonMode) = [FILL, LINE, POINT];
    shader(Stage) = [
        VERTEX_SHADER, TESS_CONTROL_SHADER, TESS_EVALUATION_SHADER, GEOMETRY_SHADER, FRAGMENT_SHADER, COMPUTE_SHADER,
    ];
    stencil_op(StencilOp) = [KEEP, ZERO, REPLACE, INCR, DECR, INVERT, INCR_WRAP, DECR_WRAP];
    swizzle(Swizzle) = [RED, GREEN, BLUE, ALPHA, ZERO, ONE];
    target(Dimension) = [
        TEXTURE_2D, TEXTURE_2D_ARRAY, TEXTURE_3D, TEXTURE_CUBE_MAP, TEXTURE_CUBE_MAP_ARRAY, TEXTURE_2D_MULTISAMPLE,
        TEXTURE_2D_MULTISAMPLE_ARRAY, TEXTURE_BUFFER,
    ];
    topology(Topology) = [
        POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN, LINES_ADJACENCY,
        LINE_STRIP_ADJACENCY, TRIANGLES_ADJACENCY, TRIANGLE_STRIP_ADJACENCY, PATCHES,
    ];
    captured_primitive(Topology) = [
        POINTS, LINES, LINES, LINES, TRIANGLES, TRIANGLES, TRIANGLES, LINES, LINES, TRIANGLES, TRIANGLES, NONE,
    ];
    vertex_type(VertexType) = [
        FLOAT, HALF_FLOAT, UNSIGNED_BYTE, BYTE, UNSIGNED_SHORT, SHORT, UNSIGNED_INT, INT, UNSIGNED_INT_2_10_10_10_REV,
        INT_2_10_10_10_REV, UNSIGNED_INT_10F_11F_11F_REV, FIXED,
    ];
    wrap(Wrap) = [REPEAT, MIRRORED_REPEAT, CLAMP_TO_EDGE, CLAMP_TO_BORDER, MIRROR_CLAMP_TO_EDGE];
}

/// Where a framebuffer holds these aspects; for colour, its first target.
pub(crate) fn attachment(aspects: hal::Aspects) -> u32 {
    match aspects {
        hal::Aspects::COLOR => COLOR_ATTACHMENT0,
        hal::Aspects::DEPTH => DEPTH_ATTACHMENT,
        hal::Aspects::STENCIL => STENCIL_ATTACHMENT,
        _ => DEPTH_STENCIL_ATTACHMENT,
    }
}
