//! The state that a draw or dispatch runs with.
//!
//! Core keeps one [`State`] up to date and passes it with every draw, with the groups that may have [`Changed`]
//! since the queue's last draw or dispatch. A backend may read any group during the call, so it needs no copy of its
//! own to restore after a clear, a copy or a submission. Each fixed-function group is a few words without padding,
//! which a backend can compare or intern as bytes.

use bytemuck::{CheckedBitPattern, NoUninit};

use crate::{Buffer, BufferRange, Format, Program, Sampler, Texture, View};

/// The most colour targets.
pub const MAX_COLOR_TARGETS: usize = 8;
/// The most viewports.
pub const MAX_VIEWPORTS: usize = 16;
/// The most vertex input locations, and the most vertex buffers.
pub const MAX_VERTEX_INPUTS: usize = 32;
/// The most slots of uniform blocks, of storage blocks and of images.
pub const MAX_BLOCKS: usize = 96;
/// The most slots of textures.
pub const MAX_TEXTURES: usize = 192;
/// The most transform feedback buffers.
pub const MAX_FEEDBACK_BUFFERS: usize = 4;

bitflags::bitflags! {
    /// Groups of [`State`]. A new program does not imply new bindings: those that keep their slot stay in force.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    #[repr(transparent)]
    #[allow(missing_docs)]
    pub struct Changed: u32 {
        const PROGRAM = 1;
        const TARGETS = 1 << 1;
        const VERTEX_LAYOUT = 1 << 2;
        const VERTEX_BUFFERS = 1 << 3;
        const INDEX_BUFFER = 1 << 4;
        const RASTER = 1 << 5;
        const DEPTH_STENCIL = 1 << 6;
        const BLEND = 1 << 7;
        const VIEWPORTS = 1 << 8;
        const SCISSORS = 1 << 9;
        const VALUES = 1 << 10;
        const CONSTANTS = 1 << 11;
        const UNIFORM_BLOCKS = 1 << 12;
        const STORAGE_BLOCKS = 1 << 13;
        const TEXTURES = 1 << 14;
        const IMAGES = 1 << 15;
    }
}

macro_rules! byte_enums {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident),+ })+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, NoUninit, CheckedBitPattern)]
        #[repr(u8)]
        #[allow(missing_docs)]
        pub enum $name { #[default] $($variant),+ }
    )+};
}

byte_enums! {
    /// A comparison of a new value with a stored one.
    Compare { Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always }
    /// What happens to a stencil value.
    StencilOp { Keep, Zero, Replace, IncrementClamp, DecrementClamp, Invert, IncrementWrap, DecrementWrap }
    /// A weight in blending.
    BlendFactor {
        Zero, One, SrcColor, OneMinusSrcColor, DstColor, OneMinusDstColor, SrcAlpha, OneMinusSrcAlpha, DstAlpha,
        OneMinusDstAlpha, ConstantColor, OneMinusConstantColor, ConstantAlpha, OneMinusConstantAlpha, SrcAlphaSaturate,
        Src1Color, OneMinusSrc1Color, Src1Alpha, OneMinusSrc1Alpha
    }
    /// How weighted colours are combined.
    BlendOp { Add, Subtract, ReverseSubtract, Min, Max }
    /// A bitwise operation on colour.
    LogicOp {
        Clear, And, AndReverse, Copy, AndInverted, NoOp, Xor, Or, Nor, Equivalent, Invert, OrReverse, CopyInverted,
        OrInverted, Nand, Set
    }
    /// Which polygons are dropped.
    Cull { None, Front, Back, Both }
    /// How polygons are drawn.
    PolygonMode { Fill, Line, Point }
    /// How vertices form primitives.
    Topology {
        Points, Lines, LineLoop, LineStrip, Triangles, TriangleStrip, TriangleFan, LinesAdjacency, LineStripAdjacency,
        TrianglesAdjacency, TriangleStripAdjacency, Patches
    }
    /// The size of an index; `None` for a draw without indices.
    IndexType { None, U8, U16, U32 }
    /// How a vertex attribute is stored. Packed types hold the first component in their lowest bits.
    VertexType { F32, F16, U8, I8, U16, I16, U32, I32, U10x3A2, I10x3A2, F11F11F10, Fixed }
    /// What the shader sees of an integer vertex attribute. Float types are always `Scaled`.
    VertexConversion { Scaled, Normalized, Integer }
}

impl IndexType {
    /// The bytes in an index.
    #[inline]
    pub const fn bytes(self) -> u32 {
        (1 << self as u32) >> 1
    }
}

/// The format of a vertex attribute.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, NoUninit, CheckedBitPattern)]
#[repr(C)]
pub struct VertexFormat {
    /// How it is stored.
    pub ty: VertexType,
    /// 1 to 4.
    pub components: u8,
    /// What the shader sees.
    pub conversion: VertexConversion,
    /// Whether red and blue are swapped; only with four normalised components.
    pub bgra: bool,
}

impl VertexFormat {
    /// A number below 256 that no other format has.
    #[inline]
    pub const fn index(self) -> usize {
        let shape = if self.bgra { 12 } else { self.conversion as usize * 4 + (self.components as usize + 3) % 4 };
        self.ty as usize * 16 + shape
    }

    /// The bytes of one attribute.
    pub const fn bytes(self) -> u32 {
        match self.ty {
            VertexType::U10x3A2 | VertexType::I10x3A2 | VertexType::F11F11F10 => 4,
            _ => self.alignment() * self.components as u32,
        }
    }

    /// What the attribute's address and stride are multiples of.
    pub const fn alignment(self) -> u32 {
        match self.ty {
            VertexType::U8 | VertexType::I8 => 1,
            VertexType::F16 | VertexType::U16 | VertexType::I16 => 2,
            _ => 4,
        }
    }

    /// Every format that can be asked for.
    pub fn all() -> impl Iterator<Item = Self> {
        use {VertexConversion::*, VertexType::*};
        let types = [F32, F16, U8, I8, U16, I16, U32, I32, U10x3A2, I10x3A2, F11F11F10, Fixed];
        types.into_iter().flat_map(|ty| {
            let (counts, conversions): (_, &[_]) = match ty {
                F32 | F16 | Fixed => (1..=4, &[Scaled]),
                F11F11F10 => (3..=3, &[Scaled]),
                U10x3A2 | I10x3A2 => (4..=4, &[Scaled, Normalized]),
                _ => (1..=4, &[Scaled, Normalized, Integer]),
            };
            let swapped = Self { ty, components: 4, conversion: Normalized, bgra: true };
            counts
                .flat_map(move |components| {
                    conversions.iter().map(move |&conversion| Self { ty, components, conversion, bgra: false })
                })
                .chain(matches!(ty, U8 | U10x3A2 | I10x3A2).then_some(swapped))
        })
    }
}

/// Where one vertex input comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, NoUninit, CheckedBitPattern)]
#[repr(C)]
pub struct VertexAttribute {
    /// How it is stored.
    pub format: VertexFormat,
    /// From the start of the vertex.
    pub offset: u16,
    /// An index into [`State::vertex_buffers`].
    pub buffer: u16,
}

/// The shape of the vertex inputs. Entries that are not in use are zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct VertexLayout {
    /// A bit for each location in use: exactly the program's inputs.
    pub locations: u32,
    /// How many vertex buffers are in use, from index 0.
    pub buffer_count: u32,
    /// By location.
    pub attributes: [VertexAttribute; MAX_VERTEX_INPUTS],
    /// By buffer. With 0, every vertex reads the same value.
    pub strides: [u16; MAX_VERTEX_INPUTS],
    /// By buffer: instances for each step, or 0 to step with each vertex.
    pub divisors: [u32; MAX_VERTEX_INPUTS],
}

/// A buffer from some offset to its end.
#[derive(Clone, Copy, Debug, Default, Eq)]
#[repr(C)]
pub struct BufferOffset {
    /// `None` only where it is not in use.
    pub buffer: Option<Buffer>,
    /// The first byte; less than the buffer's size.
    pub offset: u64,
}

/// Draws compare these, and a derived comparison takes three branches for each optional handle.
impl PartialEq for BufferOffset {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.buffer.map_or(0, Buffer::to_bits) == other.buffer.map_or(0, Buffer::to_bits) && self.offset == other.offset
    }
}

/// How primitives become fragments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, NoUninit, CheckedBitPattern)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Raster {
    /// Coverage is masked with its complement.
    pub dropped_samples: u32,
    /// The least number of samples to shade, in each pixel; 0 for once a pixel.
    pub shaded_samples: u8,
    pub patch_vertices: u8,
    pub cull: Cull,
    pub front_is_clockwise: bool,
    pub polygon_mode: PolygonMode,
    pub discard: bool,
    pub depth_clamp: bool,
    /// Whether [`Values::depth_bias`] applies to polygons, in any polygon mode.
    pub depth_bias: bool,
    pub depth_zero_to_one: bool,
    pub first_vertex_provokes: bool,
    pub alpha_to_coverage: bool,
    pub alpha_to_one: bool,
    pub smooth_lines: bool,
    /// Whether a multisample target is drawn to as if it had one sample, where the device can.
    pub single_sampled: bool,
    pub dither: bool,
    /// A bit for each clip distance that clips, on devices that can turn them off.
    pub clip_distances: u8,
}

/// The stencil test of one face.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, NoUninit, CheckedBitPattern)]
#[repr(C)]
#[allow(missing_docs)]
pub struct StencilFace {
    pub compare: Compare,
    pub fail: StencilOp,
    pub depth_fail: StencilOp,
    pub pass: StencilOp,
    pub read_mask: u8,
    pub write_mask: u8,
}

/// The depth and stencil tests. Each is off where the targets lack its aspect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
#[allow(missing_docs)]
pub struct DepthStencil {
    pub depth_test: bool,
    /// Never set without `depth_test`.
    pub depth_write: bool,
    pub depth_compare: Compare,
    pub stencil_test: bool,
    /// Front, then back.
    pub faces: [StencilFace; 2],
}

/// Blending for colour or for alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, NoUninit, CheckedBitPattern)]
#[repr(C)]
#[allow(missing_docs)]
pub struct BlendEquation {
    pub source: BlendFactor,
    pub destination: BlendFactor,
    pub op: BlendOp,
}

/// How fragments reach one colour target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, NoUninit, CheckedBitPattern)]
#[repr(C)]
#[allow(missing_docs)]
pub struct TargetBlend {
    pub enabled: bool,
    /// Red is bit 0. It is 0 where there is no target, or the program has no output for it.
    pub write_mask: u8,
    pub color: BlendEquation,
    pub alpha: BlendEquation,
}

/// How fragments reach the colour targets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Blend {
    pub targets: [TargetBlend; MAX_COLOR_TARGETS],
    pub logic_op_enabled: bool,
    pub logic_op: LogicOp,
}

// The derive does not take arrays of structures, so the sizes are checked here.
const _: () = assert!(size_of::<VertexLayout>() == 8 + MAX_VERTEX_INPUTS * (8 + 2 + 4));
const _: () = assert!(align_of::<DepthStencil>() == 1 && align_of::<Blend>() == 1);
// SAFETY: every field is `NoUninit`, and the size is their sum.
unsafe impl NoUninit for VertexLayout {}
// SAFETY: every field is `NoUninit`, and nothing is aligned.
unsafe impl NoUninit for DepthStencil {}
// SAFETY: every field is `NoUninit`, and nothing is aligned.
unsafe impl NoUninit for Blend {}

/// Numbers that are in no pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Values {
    pub blend_color: [f32; 4],
    /// Constant units, slope factor and clamp.
    pub depth_bias: [f32; 3],
    pub line_width: f32,
    /// Front, then back.
    pub stencil_reference: [u32; 2],
}

/// A viewport. Its width or height may be 0, and `near` may exceed `far`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Viewport {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
    pub near: f32,
    pub far: f32,
}

/// A rectangle of pixels inside the targets. It may be empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Rect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

/// One level of a texture as a target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Target {
    /// `None` where there is no target.
    pub texture: Option<Texture>,
    /// The format that it is written as.
    pub format: Format,
    /// The mip level.
    pub level: u32,
    /// The first layer or slice.
    pub first_layer: u32,
    /// Whether shaders choose among [`Targets::layers`] layers.
    pub layered: bool,
}

/// What a draw or clear writes to. No image stands in it twice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Targets {
    /// By fragment output location.
    pub colors: [Target; MAX_COLOR_TARGETS],
    /// Depth, stencil or both, as its format says.
    pub depth_stencil: Target,
    /// A width that every target has at least; never 0.
    pub width: u32,
    /// A height that every target has at least; never 0.
    pub height: u32,
    /// 1 unless the targets are layered.
    pub layers: u32,
    /// 1 unless the targets are multisampled.
    pub samples: u32,
}

/// A texture slot. A buffer view has no sampler.
#[derive(Clone, Copy, Debug, Default, Eq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct SampledView {
    pub view: Option<View>,
    pub sampler: Option<Sampler>,
}

/// By bits, as for [`BufferOffset`].
impl PartialEq for SampledView {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.view.map_or(0, View::to_bits) == other.view.map_or(0, View::to_bits)
            && self.sampler.map_or(0, Sampler::to_bits) == other.sampler.map_or(0, Sampler::to_bits)
    }
}

/// Everything that a draw or dispatch runs with, but for its constants.
///
/// Each slot that the program uses is filled with a live object of the right shape, and each block's range is at
/// least as long as the block. The other slots hold anything, dead handles too. A dispatch reads only the program and
/// the slots, and the other groups stay as they were, in force and unchanged, for the next draw.
#[derive(Clone, Debug)]
#[repr(C)]
#[allow(missing_docs)]
pub struct State {
    pub program: Option<Program>,
    pub index_buffer: Option<Buffer>,
    pub raster: Raster,
    pub depth_stencil: DepthStencil,
    pub blend: Blend,
    pub values: Values,
    pub targets: Targets,
    /// How many viewports and scissors are in use. It is in both their groups.
    pub viewport_count: u32,
    pub viewports: [Viewport; MAX_VIEWPORTS],
    pub scissors: [Rect; MAX_VIEWPORTS],
    pub vertex_layout: VertexLayout,
    pub vertex_buffers: [BufferOffset; MAX_VERTEX_INPUTS],
    pub uniform_blocks: [BufferRange; MAX_BLOCKS],
    pub storage_blocks: [BufferRange; MAX_BLOCKS],
    pub textures: [SampledView; MAX_TEXTURES],
    pub images: [Option<View>; MAX_BLOCKS],
}

impl Default for State {
    fn default() -> Self {
        Self {
            program: None,
            index_buffer: None,
            raster: Raster::default(),
            depth_stencil: DepthStencil::default(),
            blend: Blend::default(),
            values: Values { line_width: 1.0, ..Values::default() },
            targets: Targets::default(),
            viewport_count: 1,
            viewports: Default::default(),
            scissors: Default::default(),
            vertex_layout: VertexLayout::default(),
            vertex_buffers: Default::default(),
            uniform_blocks: [BufferRange::default(); MAX_BLOCKS],
            storage_blocks: [BufferRange::default(); MAX_BLOCKS],
            textures: [SampledView::default(); MAX_TEXTURES],
            images: [None; MAX_BLOCKS],
        }
    }
}
