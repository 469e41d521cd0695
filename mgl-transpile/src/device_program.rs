//! What [`generate`](crate::generate) gives: a device's code, and where each of its resources comes from.
//!
//! Resources have dense slots, which depend on the stages and the target but never on the key. An input program is
//! named by a stage that it supplies. The bindings that slots have in the code:
//!
//! | | SPIR-V | ESSL |
//! |---|---|---|
//! | constants | set 0, binding 0 | block `mgl_Constants` at binding 0, or the array `mgl_constants` |
//! | uniform block | set 1, binding = first slot | binding = slot + 1 |
//! | texture | set 2, binding = first slot | binding = slot |
//! | storage block | set 3, binding = first slot | binding = slot |
//! | image | set 3, binding = 128 + first slot | binding = slot |

use mgl_state::program::{Dimension, ScalarType, ShaderStage, ShaderStages};
use serde::{Deserialize, Serialize};

use crate::ImageFormat;

/// One stage's code. The entry point is `main`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Code {
    /// A SPIR-V module.
    SpirV(#[serde(with = "words_as_bytes")] Vec<u32>),
    /// ESSL source.
    Essl(String),
}

impl Code {
    /// The bytes that a device takes.
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::SpirV(words) => bytemuck::cast_slice(words),
            Self::Essl(text) => text.as_bytes(),
        }
    }
}

/// A warm start is mostly reading these, and one copy is many times faster than decoding each word.
mod words_as_bytes {
    use serde::{Deserializer, Serializer};

    pub fn serialize<S: Serializer>(words: &[u32], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(words))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u32>, D::Error> {
        serde_bytes::deserialize::<&[u8], _>(deserializer).map(bytemuck::pod_collect_to_vec)
    }
}

/// One monolithic program for a device, with matched interfaces.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DeviceProgram {
    /// The code of each stage, in pipeline order.
    pub stages: Vec<(ShaderStage, Code)>,
    /// The layout of the constants.
    pub constants: Constants,
    /// The uniform block slots.
    pub uniform_blocks: Vec<Slot<BlockSlot>>,
    /// The storage block slots.
    pub storage_blocks: Vec<Slot<BlockSlot>>,
    /// The texture slots.
    pub textures: Vec<Slot<TextureSlot>>,
    /// The image slots.
    pub images: Vec<Slot<ImageSlot>>,
    /// The vertex inputs that the code declares, by rising device location.
    pub vertex_inputs: Vec<VertexInput>,
    /// One more vertex input, an `ivec2`: the base vertex (or the first vertex), and the base instance.
    pub draw_values_input: Option<u32>,
    /// A bit for each draw buffer whose copy a [`Merge`](crate::Merge) reads. They have the last texture slots, in order.
    pub destination_copies: u8,
    /// Whether counted samples include those that then fail the depth or stencil test.
    pub counts_before_tests: bool,
    /// The colour outputs that the code declares, by rising location.
    pub fragment_outputs: Vec<FragmentOutput>,
    /// How many clip distances the code writes. Enable them all on the device: GL's disabled ones are left out.
    pub clip_distances: u32,
    /// ESSL only, when the key captures: the record that the device's transform feedback writes.
    pub feedback: Option<FeedbackRecord>,
    /// For `mgl_staged::attach`; empty unless the stages before rasterisation run as kernels.
    #[serde(with = "serde_bytes")]
    pub staging: Vec<u8>,
}

/// The layout of the constants: the input programs' default blocks, then the hidden values. Figures count words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Constants {
    /// The size, a multiple of four. Zero if the code declares no constants.
    pub words: u32,
    /// The stages that declare the constants.
    pub stages: ShaderStages,
    /// Each program that has a default block, and where its words start.
    pub programs: Vec<(ShaderStage, u32)>,
    /// Each hidden value, and where its words start.
    pub hidden: Vec<(Hidden, u32)>,
}

/// A value from GL's state that the code reads from the constants. A `u16` is a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Hidden {
    /// Two floats: near and far of this pass's viewport.
    DepthRange,
    /// Two floats: near and far of viewport 0, which `gl_DepthRange` has in every pass.
    FirstDepthRange,
    /// An int: the samples of the draw framebuffer, or 1 if it is not multisampled.
    NumSamples,
    /// An int: 1 if multisample rasterisation is in effect, else 0.
    Multisampling,
    /// An int: the draw's base vertex, or 0 if it is not indexed.
    BaseVertex,
    /// An int: the draw's base instance.
    BaseInstance,
    /// An int: the draw's position in a multi-draw; 0 if the device runs the whole multi-draw and counts by itself.
    DrawId,
    /// An int: 1 if the draw is indexed, else 0.
    Indexed,
    /// An int: what the device's vertex index lacks of `gl_VertexID`.
    VertexIdOffset,
    /// A float: the height of the draw framebuffer.
    FramebufferHeight,
    /// Two floats: the width and height of this pass's viewport.
    ViewportSize,
    /// A float: the width in pixels that lines are drawn with.
    LineWidth,
    /// Four floats: the polygon offset's factor, its units as a window depth, and its least and greatest value.
    PolygonOffset,
    /// A float: `glPointSize`.
    PointSize,
    /// An int: the viewport of this pass. Primitives for the others are dropped.
    Viewport,
    /// Four floats: a user clip plane in eye space.
    EyeClipPlane(u8),
    /// Four floats: a user clip plane times the inverse of the projection matrix. Zero in a core context.
    ClipSpaceClipPlane(u8),
    /// Two floats: the alpha test's reference, and the greatest value of the fixed-point form in which it is compared
    /// with alpha, or 0 if they are compared as floats.
    AlphaReference,
    /// Four floats: `glBlendColor`.
    BlendColor,
    /// 32 words: the polygon stipple from the bottom row up, with the leftmost pixel in bit 31.
    PolygonStipple,
    /// Four floats: `GL_PATCH_DEFAULT_OUTER_LEVEL`.
    TessLevelOuter,
    /// Two floats: `GL_PATCH_DEFAULT_INNER_LEVEL`.
    TessLevelInner,
    /// A uint for each of this many subroutine uniform locations of a stage: the index that is selected.
    Subroutines(ShaderStage, u16),
    /// A float: the sum of a texture slot's biases, clamped to the limit.
    LodBias(u16),
    /// Four words of the texture's type: the border colour, as sampling would return it (after any swizzle).
    BorderColor(u16),
    /// An int: what `textureQueryLevels` answers.
    TextureLevels(u16),
    /// An int: what `textureSamples` answers.
    TextureSamples(u16),
    /// Three floats for `textureQueryLod`: the least and the greatest level that can be accessed, counted from the
    /// base level (both 0 without a mipmap filter), and 1 if the filter picks the nearest level, else 0.
    LodRange(u16),
    /// An int: the texels of a buffer texture that is bound as a 2D texture, or the layers of a multisample array that is.
    BufferTextureSize(u16),
    /// An int: the texels of a buffer image that is bound as a 2D image.
    BufferImageSize(u16),
    /// A uint: the words from the start of the range that is bound to a storage slot to its atomic counter buffer.
    /// Counter buffers are aligned to four bytes only, so the range may have to start earlier.
    CounterOffset(u16),
    /// An int: the sample that this pass shades.
    ShadedSample,
    /// 16 words: where each sample lies, in sixteenths of a pixel, with x in the low byte and y in the next.
    SamplePositions,
}

impl Hidden {
    /// How many words the value has.
    pub fn words(self) -> u32 {
        match self {
            Self::DepthRange | Self::FirstDepthRange | Self::ViewportSize => 2,
            Self::TessLevelInner | Self::AlphaReference => 2,
            Self::LodRange(_) => 3,
            Self::EyeClipPlane(_) | Self::ClipSpaceClipPlane(_) | Self::TessLevelOuter | Self::BorderColor(_) => 4,
            Self::PolygonOffset | Self::BlendColor => 4,
            Self::SamplePositions => 16,
            Self::PolygonStipple => 32,
            Self::Subroutines(_, locations) => locations.into(),
            _ => 1,
        }
    }
}

/// A place where one resource is bound.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot<T> {
    /// The input program that it belongs to, named by the first stage that the program supplies.
    pub program: ShaderStage,
    /// The stages that may use it.
    pub stages: ShaderStages,
    /// Its name in ESSL, with its index if it is in an array.
    pub name: String,
    /// Its position in its array of slots; 0 if it is in none.
    pub array_index: u32,
    /// The length of that array, which is one binding in SPIR-V; 1 if it is in none.
    pub array_len: u32,
    /// What is bound.
    pub resource: T,
}

/// A uniform block or storage block of the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlockSlot {
    /// Where its buffer comes from.
    pub source: BlockSource,
    /// The bytes that the code declares, counting one element of an unsized array.
    pub size: u32,
    /// Whether the code may write to it.
    pub written: bool,
}

/// A block of a program's reflection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BlockSource {
    /// An index into `uniform_blocks`.
    Uniform(u32),
    /// An index into `storage_blocks`.
    Storage(u32),
    /// An index into `atomic_counter_buffers`.
    AtomicCounters(u32),
    /// No block of the program: a `uint` that samples or fragments are added to, or any `uint` as a lock.
    SampleCounter,
}

/// A texture and its sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextureSlot {
    /// Which of the program's units it reads: a position in the reflection's `initial_units`.
    pub unit: u32,
    /// The target that GL samples on that unit.
    pub gl_dimension: Dimension,
    /// The shape that the code declares, which is never 1D or rectangle.
    pub dimension: Dimension,
    /// `Float`, `Int` or `Uint`.
    pub scalar: ScalarType,
    /// Whether it compares depth.
    pub shadow: bool,
    /// Whether the code samples or gathers from it. If it only fetches and queries, the sampler is irrelevant.
    pub filtered: bool,
}

/// An image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageSlot {
    /// Which of the program's units it uses: a position in the reflection's `initial_units`.
    pub unit: u32,
    /// The shape that the program declares.
    pub gl_dimension: Dimension,
    /// The shape that the code declares, which is never 1D or rectangle.
    pub dimension: Dimension,
    /// The type that the code declares: `Float`, `Int` or `Uint`.
    pub scalar: ScalarType,
    /// The format to bind the image with; `None` for the unit's own. Where the device lacks the program's format,
    /// this is one of the same size that the code packs into or, for 8 and 16 bits, one with more channels.
    pub format: Option<ImageFormat>,
    /// The program declares no format and the target needs one: put the unit's into the key.
    pub needs_format: bool,
    /// Whether the code may read it.
    pub read: bool,
    /// Whether the code may write it.
    pub written: bool,
}

/// One location of the device's vertex input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct VertexInput {
    /// The location in the code. It is `attribute`, except for an upper half.
    pub location: u32,
    /// The GL attribute that feeds it.
    pub attribute: u32,
    /// `Float`, `Int` or `Uint`. `Double` is declared as four uints: fetch the doubles' bits, two words to each.
    pub scalar: ScalarType,
    /// This is the third and fourth double of the attribute, 16 bytes after its start.
    pub upper_half: bool,
    /// It is a compatibility built-in such as `gl_Color`, at the location that aliases it.
    pub builtin: bool,
}

/// One colour output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FragmentOutput {
    /// The draw buffer.
    pub location: u32,
    /// The blend index.
    pub index: u32,
    /// `Float`, `Int` or `Uint`.
    pub scalar: ScalarType,
}

/// The gap-free interleaved record that an ESSL program captures for each vertex.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FeedbackRecord {
    /// The names for the device's `glTransformFeedbackVaryings`.
    pub varyings: Vec<String>,
    /// Where each word of the record belongs.
    pub words: Vec<FeedbackWord>,
}

/// The destination of one captured word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FeedbackWord {
    /// GL's binding point.
    pub binding: u32,
    /// The offset in bytes within that buffer's record.
    pub offset: u32,
}
