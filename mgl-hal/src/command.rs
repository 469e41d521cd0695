//! The arguments of a queue's commands.

use crate::{
    Aspects, BufferOffset, BufferRange, Changed, Filter, IndexType, MAX_COLOR_TARGETS, MAX_FEEDBACK_BUFFERS, Rect,
    Slice, State, Target, Targets, Topology,
};

/// The state of a draw or dispatch, and what is new in it.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Update<'a> {
    /// All of the state.
    pub state: &'a State,
    /// The program's constants, at least as long as its layout says.
    pub constants: Slice<'a, u32>,
    /// The groups that may differ from the last draw or dispatch. `PROGRAM` comes with `CONSTANTS`.
    pub changed: Changed,
}

/// How vertices are assembled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[repr(C)]
pub struct Assembly {
    /// How vertices form primitives.
    pub topology: Topology,
    /// The size of the indices in [`State::index_buffer`].
    pub index_type: IndexType,
    /// Whether the index with every bit set starts a new primitive; never set without indices.
    pub restart: bool,
    /// Whether this draw is captured into the buffers of [`Queue::set_feedback`](crate::Queue::set_feedback).
    pub captured: bool,
}

/// A run of vertices or indices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct DrawRange {
    /// The first vertex, or the first index counted from the start of the index buffer.
    pub first: u32,
    /// How many.
    pub count: u32,
    /// What is added to each index.
    pub base_vertex: i32,
}

/// Direct draws that share their state.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Draw<'a> {
    /// How vertices are assembled.
    pub assembly: Assembly,
    /// How many instances.
    pub instances: u32,
    /// The first instance.
    pub base_instance: u32,
    /// One range for each draw.
    pub ranges: Slice<'a, DrawRange>,
}

/// Draws whose arguments are in a buffer: count, instances, first, (base vertex,) base instance.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct IndirectDraw {
    /// How vertices are assembled.
    pub assembly: Assembly,
    /// The first draw's arguments.
    pub arguments: BufferOffset,
    /// From one draw's arguments to the next; no less than their size.
    pub stride: u32,
    /// How many draws, at most.
    pub draws: u32,
    /// Optional: a `u32` that lowers `draws`.
    pub count: BufferOffset,
}

/// A dispatch of work groups.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Dispatch {
    /// How many, along each axis.
    pub groups: [u32; 3],
    /// Optional: three `u32` that replace `groups`.
    pub indirect: BufferOffset,
}

/// Where captured draws write. Each draw appends to what the last one wrote, until a buffer is full.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Feedback {
    /// Optional, each.
    pub buffers: [BufferRange; MAX_FEEDBACK_BUFFERS],
}

/// A clear of whole texels, in all layers of the targets.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Clear {
    /// The targets of the draws around it, so that it can join their pass.
    pub targets: Targets,
    /// What is cleared; never empty.
    pub rect: Rect,
    /// A bit for each colour target to clear.
    pub color_mask: u32,
    /// Depth, stencil, both or neither.
    pub aspects: Aspects,
    /// For each target, integers or the bits of floats, as its format needs.
    pub colors: [[u32; 4]; MAX_COLOR_TARGETS],
    /// From 0 to 1.
    pub depth: f32,
    /// From 0 to 255.
    pub stencil: u32,
}

/// A copy between rectangles of one layer each, which lie inside their images and do not overlap.
///
/// Colour may be scaled, mirrored and converted, between two float-like formats or two integer formats of one sign.
/// Depth and stencil have one format on both sides. The destination has one sample. A multisample source is resolved:
/// it is colour, and the formats and corners are equal. Each side's format is its texture's own. Only on a device
/// without [`Features::MULTISAMPLE_VIEWS`](crate::Features::MULTISAMPLE_VIEWS) may it also be depth and stencil, in
/// all of the format's aspects.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Blit {
    /// What is read.
    pub source: Target,
    /// What is written.
    pub destination: Target,
    /// x0, y0, x1, y1; a pair in falling order mirrors.
    pub source_corners: [u32; 4],
    /// As `source_corners`.
    pub destination_corners: [u32; 4],
    /// Colour, or any of depth and stencil.
    pub aspects: Aspects,
    /// For scaled colour that is not of integers.
    pub filter: Filter,
}

bitflags::bitflags! {
    /// The later uses that must see earlier shader stores.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    #[repr(transparent)]
    pub struct Barriers: u32 {
        /// Vertex, index and indirect fetches, and transform feedback.
        const GEOMETRY = 1;
        /// Every access by a shader.
        const SHADER = 1 << 1;
        /// Targets.
        const TARGETS = 1 << 2;
        /// Copies, reads, writes and maps.
        const TRANSFER = 1 << 3;
        /// Not about stores: texture reads see what earlier draws wrote to the current targets.
        const FEEDBACK_LOOP = 1 << 4;
    }
}

/// What a query measures. Times are in nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum QueryKind {
    Samples,
    /// 0 or 1.
    AnySamples,
    TimeElapsed,
    /// It is ended without being begun.
    Timestamp,
    PrimitivesGenerated,
    PrimitivesWritten,
    VerticesSubmitted,
    PrimitivesSubmitted,
    VertexInvocations,
    ControlPatches,
    EvaluationInvocations,
    GeometryInvocations,
    GeometryPrimitives,
    ClippingInput,
    ClippingOutput,
    FragmentInvocations,
    ComputeInvocations,
}

/// How a frame is shown.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Present {
    /// A 2D colour texture with one sample. Its bytes are shown as they are, row 0 at the bottom.
    pub texture: crate::Texture,
    /// Refreshes to wait for; 0 for none.
    pub interval: u32,
}

/// What a queue has done since it was made. A count that its backend cannot know stays 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Counters {
    /// Render passes begun.
    pub passes: u64,
    /// Targets that a pass loaded.
    pub loads: u64,
    /// Targets that a pass stored.
    pub stores: u64,
    /// Pipelines that a draw had to wait for.
    pub compiles: u64,
    /// Batches given to the device.
    pub submissions: u64,
    /// Times that the host waited for the device.
    pub waits: u64,
}
