//! What a device can do, as plain data. Any of it can be masked off before the device is opened.

use crate::{Format, Limits, Name, VertexFormat};

bitflags::bitflags! {
    /// Optional abilities. What a device lacks, core emulates.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[repr(transparent)]
    pub struct Features: u128 {
        /// Geometry shaders. Without them, clears still reach all layers of a target, and draws the first.
        const GEOMETRY = 1 << 0;
        /// Tessellation shaders.
        const TESSELLATION = 1 << 1;
        /// Compute shaders, storage blocks and storage images.
        const COMPUTE = 1 << 2;
        /// Point size in geometry and tessellation shaders.
        const GEOMETRY_POINT_SIZE = 1 << 3;
        /// Storage blocks and images in the stages before rasterisation.
        const VERTEX_STORES = 1 << 4;
        /// Storage blocks and images in fragment shaders.
        const FRAGMENT_STORES = 1 << 5;
        /// Transform feedback of one record into one buffer, from direct draws of point, line or triangle lists that
        /// have no indices and fit into what is left of the buffer. [`FEEDBACK`](Self::FEEDBACK) includes it.
        const LIST_FEEDBACK = 1 << 6;
        /// Transform feedback of one gap-free record into one buffer, from any draw.
        const FEEDBACK = 1 << 7;
        /// Transform feedback with gaps and several buffers, as the shader's decorations say.
        const FEEDBACK_LAYOUTS = 1 << 8;
        /// Four vertex streams.
        const FEEDBACK_STREAMS = 1 << 9;
        /// Counting primitives while nothing captures them.
        const PRIMITIVES_GENERATED_QUERY = 1 << 10;
        /// Eight clip distances.
        const CLIP_DISTANCE = 1 << 11;
        /// Cull distances.
        const CULL_DISTANCE = 1 << 12;
        /// Instance divisors above 1.
        const ATTRIBUTE_DIVISOR = 1 << 13;
        /// Polygons as lines or points.
        const POLYGON_MODES = 1 << 14;
        /// Blend factors from a second colour.
        const DUAL_SOURCE_BLEND = 1 << 15;
        /// A blend state and write mask for each target.
        const INDEPENDENT_BLEND = 1 << 16;
        /// Logic operations on colour.
        const LOGIC_OP = 1 << 17;
        /// Replacing alpha by 1 after alpha-to-coverage.
        const ALPHA_TO_ONE = 1 << 18;
        /// One indirect draw.
        const DRAW_INDIRECT = 1 << 19;
        /// Several indirect draws in one command.
        const MULTI_DRAW_INDIRECT = 1 << 20;
        /// A draw count that is read from a buffer.
        const INDIRECT_COUNT = 1 << 21;
        /// A base vertex in indexed draws.
        const BASE_VERTEX = 1 << 22;
        /// A base instance in direct draws.
        const BASE_INSTANCE = 1 << 23;
        /// A base instance in indirect draws.
        const INDIRECT_BASE_INSTANCE = 1 << 24;
        /// Base vertex and base instance as shader inputs, and the draw's index in indirect draws.
        const DRAW_PARAMETERS = 1 << 25;
        /// Flat values from a primitive's first vertex.
        const FIRST_PROVOKING_VERTEX = 1 << 26;
        /// Flat values from a primitive's last vertex.
        const LAST_PROVOKING_VERTEX = 1 << 27;
        /// 8-bit indices.
        const BYTE_INDICES = 1 << 28;
        /// The line loop topology.
        const LINE_LOOPS = 1 << 29;
        /// Primitive restart in list topologies.
        const LIST_RESTART = 1 << 30;
        /// Primitive restart in patches.
        const PATCH_RESTART = 1 << 31;
        /// Lines wider than one pixel.
        const WIDE_LINES = 1 << 32;
        /// Antialiased lines.
        const SMOOTH_LINES = 1 << 33;
        /// Clamping depth instead of clipping it.
        const DEPTH_CLAMP = 1 << 34;
        /// A bound on depth bias.
        const DEPTH_BIAS_CLAMP = 1 << 35;
        /// Clip depth from 0 to w.
        const DEPTH_ZERO_TO_ONE = 1 << 36;
        /// Clip depth from -w to w.
        const DEPTH_NEGATIVE_ONE_TO_ONE = 1 << 37;
        /// Sixteen viewports.
        const VIEWPORTS = 1 << 38;
        /// Layer and viewport outputs in vertex and evaluation shaders.
        const LAYER_FROM_VERTEX = 1 << 39;
        /// Border wrapping, with transparent black, opaque black and opaque white.
        const CLAMP_TO_BORDER = 1 << 40;
        /// Any border colour.
        const CUSTOM_BORDER_COLOR = 1 << 41;
        /// The wrap mode that mirrors once.
        const MIRROR_CLAMP_TO_EDGE = 1 << 42;
        /// A level-of-detail bias in the sampler.
        const SAMPLER_LOD_BIAS = 1 << 43;
        /// Cube filtering that stays on one face.
        const NON_SEAMLESS_CUBE = 1 << 44;
        /// Views and targets that change a texture's format or dimension; views of some of its layers.
        const TEXTURE_VIEWS = 1 << 45;
        /// Views and targets that read and write an sRGB texture as its linear twin.
        const SRGB_VIEWS = 1 << 46;
        /// Cube map arrays.
        const CUBE_ARRAYS = 1 << 47;
        /// Buffers as textures and images.
        const BUFFER_VIEWS = 1 << 48;
        /// Sampling stencil.
        const STENCIL_VIEWS = 1 << 49;
        /// Fetching from multisample textures.
        const MULTISAMPLE_VIEWS = 1 << 50;
        /// Multisample textures with layers.
        const MULTISAMPLE_ARRAYS = 1 << 51;
        /// Multisample storage images.
        const MULTISAMPLE_IMAGES = 1 << 52;
        /// One slice of a 3D texture as a 2D storage image.
        const SLICE_IMAGES = 1 << 53;
        /// Shading each sample; sample inputs, masks and interpolation functions.
        const SAMPLE_SHADING = 1 << 54;
        /// A fixed mask on coverage.
        const SAMPLE_MASK = 1 << 55;
        /// Drawing with no target.
        const NO_ATTACHMENTS = 1 << 56;
        /// Copying bits between any textures of the same texel or block size.
        const COPY_TEXTURE = 1 << 57;
        /// Buffers that stay mapped while they are used.
        const PERSISTENT_MAPS = 1 << 58;
        /// Occlusion queries that count samples.
        const EXACT_SAMPLE_COUNTS = 1 << 59;
        /// Timer queries.
        const TIMESTAMPS = 1 << 60;
        /// Statistics queries.
        const PIPELINE_STATISTICS = 1 << 61;
        /// Skipping draws by a value in a buffer.
        const CONDITIONAL_RENDERING = 1 << 62;
        /// Writing a query's result to a buffer without the host.
        const QUERY_COPIES = 1 << 63;
        /// Out-of-range accesses stay inside their buffers.
        const ROBUST_ACCESS = 1 << 64;
        /// Constants as a uniform block; otherwise as a plain uniform array.
        const CONSTANTS_BLOCK = 1 << 65;
        /// Doubles in shaders.
        const FLOAT64 = 1 << 66;
        /// Interpolation without perspective correction.
        const NO_PERSPECTIVE = 1 << 67;
        /// Gathers with variable offsets, or four offsets.
        const GATHER_EXTENDED = 1 << 68;
        /// Asking a shader's level of detail.
        const QUERY_LOD = 1 << 69;
        /// Explicit levels and bias on every shadow sampler.
        const SHADOW_LOD = 1 << 70;
        /// Atomics on storage images.
        const IMAGE_ATOMICS = 1 << 71;
        /// Storage images in every format that can be written in a layout qualifier.
        const EXTENDED_IMAGE_FORMATS = 1 << 72;
        /// Stores to images that declare no format.
        const FORMATLESS_IMAGE_STORES = 1 << 73;
        /// Dynamic indices into arrays of uniform blocks.
        const INDEXED_UNIFORM_BLOCKS = 1 << 74;
        /// Dynamic indices into arrays of textures.
        const INDEXED_TEXTURES = 1 << 75;
        /// Dynamic indices into arrays of storage blocks.
        const INDEXED_STORAGE_BLOCKS = 1 << 76;
        /// Dynamic indices into arrays of images.
        const INDEXED_IMAGES = 1 << 77;
        /// Sampling a current target, ordered by [`Barriers::FEEDBACK_LOOP`](crate::Barriers::FEEDBACK_LOOP).
        const FEEDBACK_LOOPS = 1 << 78;
        /// Reading the target's colour in a fragment shader.
        const FRAMEBUFFER_FETCH = 1 << 79;
        /// A faster path inside the backend: passes without pass objects.
        const DYNAMIC_RENDERING = 1 << 80;
        /// A faster path inside the backend: the commonest state outside pipelines.
        const DYNAMIC_STATE = 1 << 81;
        /// A faster path inside the backend: vertex input, blending and the rest outside pipelines.
        const FULL_DYNAMIC_STATE = 1 << 82;
        /// A faster path inside the backend: several direct draws in one command.
        const MULTI_DRAW = 1 << 83;
        /// A better path inside the backend: the choice of how lines are rasterised.
        const LINE_RULES = 1 << 84;
        /// A better path inside the backend: fetches outside an image give zeros.
        const ROBUST_IMAGES = 1 << 85;
    }

    /// What can be done with a format.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[repr(transparent)]
    pub struct FormatUses: u32 {
        /// Textures can be made, written from the host and sampled.
        const SAMPLE = 1;
        /// It can be filtered linearly.
        const FILTER = 1 << 1;
        /// It can be a target.
        const RENDER = 1 << 2;
        /// It can be blended.
        const BLEND = 1 << 3;
        /// It can be a storage image.
        const STORAGE = 1 << 4;
        /// It can be read into host memory or a buffer.
        const READ = 1 << 5;
        /// It can be blitted from and to, and resolved.
        const BLIT = 1 << 6;
        /// A buffer view can sample it.
        const BUFFER_SAMPLE = 1 << 7;
        /// A buffer view can store it.
        const BUFFER_STORAGE = 1 << 8;
        /// 3D textures can be made.
        const VOLUME = 1 << 9;
        /// One aspect of a depth-stencil format can be written from the host while the other is kept.
        const WRITE_ASPECT = 1 << 10;
    }

    /// Known driver faults. Core works round each, unless it is said that the backend does.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[repr(transparent)]
    pub struct Quirks: u64 {
        /// Vertex inputs at location 16 and above are refused.
        const FEW_VERTEX_INPUTS = 1;
        /// A blit ignores the destination's layer.
        const BLIT_IGNORES_LAYER = 1 << 1;
        /// Depth cannot be read back.
        const NO_DEPTH_READBACK = 1 << 2;
        /// Interface blocks with a location fail to link with geometry or tessellation stages.
        const NO_LOCATED_BLOCKS = 1 << 3;
        /// Texture copies mirror packed 16-bit formats.
        const COPY_MIRRORS_PACKED = 1 << 4;
        /// Writing to a busy buffer stalls. The backend stages such writes.
        const BUSY_WRITE_STALLS = 1 << 5;
        /// A depth texture with a linear filter and no comparison is incomplete.
        const DEPTH_FILTER_NEEDS_COMPARE = 1 << 6;
        /// New storage may hold old contents. The backend clears it, so core need do nothing.
        const DIRTY_STORAGE = 1 << 7;
        /// Maps and writes wait for the shaders that use a buffer only if it was allocated as a storage buffer. The
        /// backend allocates it so.
        const UNTRACKED_BUFFERS = 1 << 8;
        /// Shadow samplers have no default precision.
        const SHADOW_NEEDS_PRECISION = 1 << 9;
        /// A dispatch may sample a texture before earlier draws and clears have written it. The backend waits.
        const DISPATCH_OVERTAKES_DRAWS = 1 << 10;
        /// Deleting a program crashes the other contexts that have used it. The backend gives each queue its own.
        const UNSHAREABLE_PROGRAMS = 1 << 11;
        /// The driver overruns a table when a shader branches on a value in its fourth uniform block, or a later one.
        /// The backend hides from it which block that is.
        const INLINING_OVERRUNS = 1 << 12;
    }
}

/// What can be done with one format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct FormatSupport {
    /// Empty if the device lacks the format.
    pub uses: FormatUses,
    /// The sample counts of a target, each its own bit: 1 | 4 for one and four samples.
    pub sample_counts: u32,
}

/// The code that a backend takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u32)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ShaderLanguage {
    /// SPIR-V for Vulkan 1.1.
    #[default]
    SpirV,
    Essl300,
    Essl310,
    Essl320,
}

/// Everything that core needs to know to choose between a native path and an emulation.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Capabilities {
    /// Optional abilities.
    pub features: Features,
    /// Known driver faults.
    pub quirks: Quirks,
    /// The major and minor version of the host API.
    pub api_version: [u32; 2],
    /// The code that programs are given in.
    pub language: ShaderLanguage,
    /// Indexed by [`Format`]; see [`format`](Self::format).
    pub formats: [FormatSupport; 128],
    /// Indexed by [`VertexFormat::index`]: whether the device fetches it.
    pub vertex_formats: [bool; 256],
    /// Sizes and counts.
    pub limits: Limits,
}

impl Capabilities {
    /// Whether the device has all of these features.
    #[inline]
    pub fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }

    /// What can be done with a format.
    #[inline]
    pub fn format(&self, format: Format) -> FormatSupport {
        self.formats[format as usize]
    }

    /// Whether the device fetches this vertex format.
    #[inline]
    pub fn fetches(&self, format: VertexFormat) -> bool {
        self.vertex_formats[format.index()]
    }
}

impl Default for Capabilities {
    /// A device that can do nothing.
    fn default() -> Self {
        Self {
            features: Features::empty(),
            quirks: Quirks::empty(),
            api_version: [0; 2],
            language: ShaderLanguage::default(),
            formats: [FormatSupport::default(); 128],
            vertex_formats: [false; 256],
            limits: Limits::default(),
        }
    }
}

/// What an adapter runs on, best first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u32)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum AdapterKind {
    Discrete,
    Integrated,
    #[default]
    Software,
}

/// A device that a backend could open.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Adapter {
    /// What the backend knows it by.
    pub index: u32,
    /// What it runs on.
    pub kind: AdapterKind,
    /// The device's name.
    pub name: Name,
    /// The driver's name and version. Cached programs are kept apart by it.
    pub driver: Name,
    /// What it can do.
    pub capabilities: Capabilities,
}
