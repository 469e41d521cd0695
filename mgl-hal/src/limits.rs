//! The sizes and counts that a device takes.

use crate::Stage;

/// What one shader stage may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct StageLimits {
    /// Slots of uniform blocks, beside the constants.
    pub uniform_blocks: u32,
    /// Slots of storage blocks.
    pub storage_blocks: u32,
    /// Slots of textures.
    pub textures: u32,
    /// Slots of storage images.
    pub images: u32,
    /// Components of its inputs, for one vertex or fragment.
    pub input_components: u32,
    /// Components of its outputs, for one vertex or fragment.
    pub output_components: u32,
}

/// The most that a device takes. A range is the least and the greatest value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Limits {
    /// Bytes in a buffer.
    pub buffer_size: u64,
    /// Width and height of a 2D texture or array.
    pub texture_size: u32,
    /// Each side of a 3D texture.
    pub texture_3d_size: u32,
    /// Side of a cube.
    pub cube_size: u32,
    /// Layers of an array; a cube counts six.
    pub texture_layers: u32,
    /// Texels in a buffer view.
    pub buffer_view_texels: u32,
    /// What a buffer view's offset is a multiple of.
    pub buffer_view_alignment: u32,
    /// Colour targets of a draw.
    pub color_targets: u32,
    /// Width and height of the targets.
    pub target_size: u32,
    /// Layers of layered targets.
    pub target_layers: u32,
    /// The sample counts of a draw with no target, each its own bit.
    pub no_attachment_samples: u32,
    /// Width and height of a viewport.
    pub viewport_size: u32,
    /// Fractional bits of a viewport's bounds.
    pub viewport_subpixel_bits: u32,
    /// Fractional bits of window coordinates.
    pub subpixel_bits: u32,
    /// Vertex input locations.
    pub vertex_attributes: u32,
    /// Vertex buffers of a draw.
    pub vertex_buffers: u32,
    /// Bytes from one vertex to the next; at least 2,048.
    pub vertex_stride: u32,
    /// Bytes from the start of a vertex to an attribute.
    pub vertex_attribute_offset: u32,
    /// Bytes in a uniform block.
    pub uniform_block_size: u32,
    /// What a uniform block's offset is a multiple of.
    pub uniform_block_alignment: u32,
    /// Bytes in a storage block.
    pub storage_block_size: u32,
    /// What a storage block's offset is a multiple of.
    pub storage_block_alignment: u32,
    /// Bytes in a program's constants.
    pub constants_size: u32,
    /// A whole program's slots of uniform blocks, beside its constants.
    pub uniform_blocks: u32,
    /// A whole program's slots of storage blocks.
    pub storage_blocks: u32,
    /// A whole program's slots of textures.
    pub textures: u32,
    /// A whole program's slots of storage images.
    pub images: u32,
    /// Vertices that one geometry invocation emits.
    pub geometry_output_vertices: u32,
    /// Components in all of those vertices.
    pub geometry_total_output_components: u32,
    /// Geometry invocations for each primitive.
    pub geometry_invocations: u32,
    /// Segments along an edge of a patch.
    pub tessellation_level: u32,
    /// Vertices in a patch.
    pub patch_vertices: u32,
    /// Output components for a whole patch.
    pub patch_components: u32,
    /// Output components of a patch and all its vertices.
    pub tessellation_total_output_components: u32,
    /// Invocations in a work group.
    pub compute_invocations: u32,
    /// Memory that a work group shares.
    pub compute_shared_bytes: u32,
    /// Buffers that a draw is captured into.
    pub feedback_buffers: u32,
    /// Components in one buffer's record.
    pub feedback_components: u32,
    /// Fractional bits of an interpolation offset.
    pub interpolation_offset_bits: u32,
    /// Work groups in a dispatch, along each axis.
    pub compute_group_count: [u32; 3],
    /// Invocations in a work group, along each axis.
    pub compute_group_size: [u32; 3],
    /// The range of a texel offset.
    pub texel_offset: [i32; 2],
    /// The range of a gather's offset.
    pub gather_offset: [i32; 2],
    /// The range of an interpolation offset, in pixels.
    pub interpolation_offset: [f32; 2],
    /// The range of a viewport's edges.
    pub viewport_bounds: [f32; 2],
    /// The range of point sizes.
    pub point_size: [f32; 2],
    /// The range of line widths.
    pub line_width: [f32; 2],
    /// The magnitude of a level-of-detail bias.
    pub lod_bias: f32,
    /// The degree of anisotropic filtering; 1 without it.
    pub anisotropy: f32,
    /// Indexed by [`Stage`].
    pub stages: [StageLimits; Stage::COUNT],
    /// For the backend itself: how many of a program's uniform blocks can move without a new binding.
    pub movable_uniform_blocks: u32,
    /// How many samplers may exist at once; 0 for any number.
    pub samplers: u32,
}
