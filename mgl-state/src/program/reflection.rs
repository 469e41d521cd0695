//! Everything that can be asked of a linked program.
//!
//! The linker fills this before any lowering, so nothing that a lowering adds shows in a query. It is plain data, so
//! that a cached program answers exactly as a fresh one. A resource's position in its list is its index in the API.
//! Names are those that the API reports: structs and outer arrays are flattened (`s[1].a`), and the name of an array
//! of a basic type ends in `[0]`. A SPIR-V program's names may be empty.

use super::{DataType, GeometryLayout, ShaderStage, ShaderStages, Subroutines, TessLayout};
use serde::{Deserialize, Serialize};

/// The interface of a linked program (GL 4.6 §7.3.1). The default is that of a program that never linked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reflection {
    /// The stages that were linked.
    pub stages: ShaderStages,
    /// `GL_PROGRAM_SEPARABLE` as it was at the link.
    pub separable: bool,
    /// Whether the program was made from SPIR-V.
    pub spirv: bool,
    /// What the program does that state or draws must allow for.
    pub flags: ProgramFlags,

    /// `GL_UNIFORM`.
    pub uniforms: Vec<Uniform>,
    /// How many entries at the end of `uniforms` have storage but show in no query.
    pub hidden_uniforms: u32,
    /// What each uniform location names; `None` for a hole.
    pub locations: Vec<Option<UniformLocation>>,
    /// The default block's words after the link, initialisers included. The length is the block's size.
    pub initial_words: Vec<u32>,
    /// The unit of each element of each sampler and image uniform after the link.
    pub initial_units: Vec<u32>,
    /// `GL_UNIFORM_BLOCK`.
    pub uniform_blocks: Vec<Block>,
    /// `GL_SHADER_STORAGE_BLOCK`.
    pub storage_blocks: Vec<Block>,
    /// `GL_BUFFER_VARIABLE`.
    pub buffer_variables: Vec<BufferVariable>,
    /// `GL_ATOMIC_COUNTER_BUFFER`; the names are empty, and the members index `uniforms`.
    pub atomic_counter_buffers: Vec<Block>,

    /// `GL_PROGRAM_INPUT`: the inputs of the first stage.
    pub inputs: Vec<InterfaceVariable>,
    /// `GL_PROGRAM_OUTPUT`: the outputs of the last stage.
    pub outputs: Vec<InterfaceVariable>,
    /// What transform feedback captures.
    pub feedback: Feedback,
    /// The subroutines of each stage, by [`ShaderStage::index`].
    pub subroutines: [Subroutines; ShaderStage::COUNT],

    /// `vertices` of the tessellation control stage.
    pub patch_vertices: Option<u32>,
    /// The layout of the tessellation evaluation stage.
    pub tessellation: Option<TessLayout>,
    /// The layout of the geometry stage.
    pub geometry: Option<GeometryLayout>,
    /// The local size of the compute stage.
    pub work_group_size: Option<[u32; 3]>,

    /// A bit for each generic vertex attribute location that the vertex stage reads.
    pub generic_attributes: u32,
    /// A bit for each location that the vertex stage reads through a compatibility built-in such as `gl_Color`.
    pub builtin_attributes: u32,
    /// A bit for each colour number that the fragment stage writes.
    pub color_outputs: u32,
    /// The size of `gl_ClipDistance` in the last stage before rasterisation.
    pub clip_distances: u32,
    /// A bit for each element of `gl_TexCoord` that the fragment stage reads.
    pub tex_coords_read: u32,
}

bitflags::bitflags! {
    /// What a program does that makes it sensitive to state. Writes are those of the last stage before
    /// rasterisation, or of the fragment stage.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct ProgramFlags: u64 {
        /// Writes `gl_PointSize`.
        const WRITES_POINT_SIZE = 1;
        /// Writes `gl_Layer`.
        const WRITES_LAYER = 1 << 1;
        /// Writes `gl_ViewportIndex`.
        const WRITES_VIEWPORT_INDEX = 1 << 2;
        /// Writes `gl_FrontColor` or another of compatibility's colour varyings.
        const WRITES_LEGACY_COLORS = 1 << 3;
        /// The fragment stage reads `gl_Color` or `gl_SecondaryColor`.
        const READS_LEGACY_COLORS = 1 << 4;
        /// Writes `gl_FragColor`, which goes to every draw buffer.
        const WRITES_FRAG_COLOR = 1 << 5;
        /// Writes `gl_FragDepth`.
        const WRITES_FRAG_DEPTH = 1 << 6;
        /// Writes `gl_SampleMask`.
        const WRITES_SAMPLE_MASK = 1 << 7;
        /// Has an output with `index = 1`.
        const DUAL_SOURCE = 1 << 8;
        /// Reads `gl_PointCoord`.
        const READS_POINT_COORD = 1 << 9;
        /// Reads `gl_FrontFacing`.
        const READS_FRONT_FACING = 1 << 10;
        /// Runs once a sample: reads `gl_SampleID` or `gl_SamplePosition`, or has a `sample` input.
        const PER_SAMPLE = 1 << 11;
        /// Reads `gl_VertexID`.
        const READS_VERTEX_ID = 1 << 12;
        /// Reads `gl_PrimitiveID` or `gl_PrimitiveIDIn`.
        const READS_PRIMITIVE_ID = 1 << 13;
        /// The fragment stage has a flat input, so the provoking vertex matters.
        const FLAT_INPUTS = 1 << 14;
        /// Declares `early_fragment_tests`.
        const EARLY_FRAGMENT_TESTS = 1 << 15;
        /// Stores to a buffer or an image, or changes an atomic counter.
        const SIDE_EFFECTS = 1 << 16;
        /// Uses doubles.
        const USES_DOUBLES = 1 << 17;
        /// Emits to a vertex stream other than 0.
        const USES_STREAMS = 1 << 18;
        /// Has one of compatibility's built-in uniforms.
        const BUILTIN_UNIFORMS = 1 << 19;
        /// The fragment stage reads `gl_FogFragCoord`.
        const READS_FOG_COORD = 1 << 20;
    }
}

/// An active uniform, or an array of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Uniform {
    /// Its name.
    pub name: String,
    /// The type of one element.
    pub data_type: DataType,
    /// The number of elements, or `None` if it is not an array.
    pub array_size: Option<u32>,
    /// The location of element 0; the others follow. `None` for built-ins, block members and atomic counters.
    pub location: Option<u32>,
    /// Where its value lives.
    pub storage: UniformStorage,
    /// The stages that use it.
    pub stages: ShaderStages,
    /// Whether it is a built-in such as `gl_ModelViewMatrix`.
    pub builtin: bool,
}

impl Uniform {
    /// The number of elements; 1 unless it is an array.
    pub fn elements(&self) -> u32 {
        self.array_size.unwrap_or(1)
    }
}

/// Where a uniform's value lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum UniformStorage {
    /// In the default block. Matrices are column-major; all three figures count 32-bit words.
    Words {
        /// The first word of element 0.
        offset: u32,
        /// From one element to the next.
        array_stride: u32,
        /// From one column to the next.
        column_stride: u32,
    },
    /// A sampler or image, whose value is a unit.
    Units {
        /// The position of element 0 in [`Reflection::initial_units`]; the others follow.
        first: u32,
    },
    /// In a uniform block.
    Block(BlockMember),
    /// In an atomic counter buffer.
    AtomicCounter {
        /// An index into [`Reflection::atomic_counter_buffers`].
        buffer: u32,
        /// The offset in bytes.
        offset: u32,
    },
    /// A built-in that core supplies as a hidden value, such as `gl_DepthRange.near`.
    Hidden,
}

/// What one uniform location names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum UniformLocation {
    /// An element of an active uniform.
    Element {
        /// An index into [`Reflection::uniforms`].
        uniform: u32,
        /// The element; 0 unless the uniform is an array.
        element: u32,
    },
    /// The explicit location of an inactive uniform. Writes to it are ignored.
    Inactive,
}

/// The place of a variable in a uniform block or storage block, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlockMember {
    /// The index of the block; for an array of blocks, that of its first element.
    pub block: u32,
    /// The offset.
    pub offset: u32,
    /// The array stride; 0 unless it is an array.
    pub array_stride: u32,
    /// The matrix stride; 0 unless it is a matrix.
    pub matrix_stride: u32,
    /// Whether it is a row-major matrix.
    pub row_major: bool,
}

/// A uniform block, storage block or atomic counter buffer. Each element of an array of blocks is one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Block {
    /// Its name, with the indices of an array's element.
    pub name: String,
    /// Its binding after the link.
    pub binding: u32,
    /// The least size in bytes of a buffer that backs it, counting one element of an unsized array.
    pub data_size: u32,
    /// Its active variables: indices into `uniforms` or, for a storage block, `buffer_variables`.
    pub members: Vec<u32>,
    /// The stages that use it.
    pub stages: ShaderStages,
}

/// An active member of a storage block.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BufferVariable {
    /// Its name.
    pub name: String,
    /// The type of one element.
    pub data_type: DataType,
    /// The number of elements: 1 unless it is an array, 0 if unsized.
    pub array_size: u32,
    /// Its place.
    pub member: BlockMember,
    /// `GL_TOP_LEVEL_ARRAY_SIZE`.
    pub top_level_array_size: u32,
    /// `GL_TOP_LEVEL_ARRAY_STRIDE`.
    pub top_level_array_stride: u32,
    /// The stages that use it.
    pub stages: ShaderStages,
}

/// An active input or output of the program, built-ins included.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InterfaceVariable {
    /// Its name.
    pub name: String,
    /// The type of one element.
    pub data_type: DataType,
    /// The number of elements; 1 unless it is an array.
    pub array_size: u32,
    /// The location of element 0. `None` for built-ins, and for varyings without `layout(location)`.
    pub location: Option<u32>,
    /// The locations that one element takes.
    pub location_stride: u32,
    /// `layout(component)`.
    pub component: u32,
    /// The blend index of a fragment output that has a location.
    pub index: Option<u32>,
    /// Whether it is `patch`.
    pub per_patch: bool,
    /// The stage that it belongs to.
    pub stages: ShaderStages,
}

/// What transform feedback captures (GL 4.6 §11.1.2.1).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Feedback {
    /// Whether the mode was `GL_SEPARATE_ATTRIBS`.
    pub separate: bool,
    /// `GL_TRANSFORM_FEEDBACK_VARYING`, with `gl_NextBuffer` and `gl_SkipComponents*`.
    pub varyings: Vec<FeedbackVarying>,
    /// `GL_TRANSFORM_FEEDBACK_BUFFER`: the binding points that are written.
    pub buffers: Vec<FeedbackBuffer>,
}

/// A captured variable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FeedbackVarying {
    /// Its name, as the application gave it.
    pub name: String,
    /// The type of one element; [`DataType::None`] for the special names.
    pub data_type: DataType,
    /// The number of elements; for the special names, the components skipped.
    pub array_size: u32,
    /// An index into [`Feedback::buffers`]; `None` for the special names.
    pub buffer: Option<u32>,
    /// The offset in bytes within a vertex's record.
    pub offset: u32,
}

/// A transform feedback binding point that the program writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FeedbackBuffer {
    /// The binding point.
    pub binding: u32,
    /// The bytes from one vertex to the next.
    pub stride: u32,
    /// The vertex stream that feeds it.
    pub stream: u32,
}
