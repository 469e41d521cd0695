//! What code is generated for: a language, and the features that the device lacks in it.
//!
//! A target is fixed for the life of a device. Every flag turns on one lowering, so a test can force any of them.

use serde::{Deserialize, Serialize};

/// A device's shading language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Language {
    /// SPIR-V for Vulkan 1.1.
    SpirV,
    /// ESSL 3.00.
    Essl300,
    /// ESSL 3.10.
    Essl310,
    /// ESSL 3.20.
    Essl320,
}

bitflags::bitflags! {
    /// Features that a device has neither in its language nor through an extension.
    ///
    /// What a language can never express (doubles in ESSL, say) is lowered whether or not it is flagged.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Lacks: u64 {
        /// Clipping depth to -w..w: positions are remapped unless the key has `DEPTH_ZERO_TO_ONE`.
        const DEPTH_MINUS_ONE_TO_ONE = 1 << 0;
        /// Clipping depth to 0..w: positions are remapped if the key has `DEPTH_ZERO_TO_ONE`.
        const DEPTH_ZERO_TO_ONE = 1 << 1;
        /// 64-bit floats.
        const FLOAT64 = 1 << 2;
        /// `noperspective` interpolation.
        const NOPERSPECTIVE = 1 << 3;
        /// `gl_ClipDistance`.
        const CLIP_DISTANCE = 1 << 4;
        /// `gl_CullDistance`.
        const CULL_DISTANCE = 1 << 5;
        /// `gl_BaseVertex`, `gl_BaseInstance` and `gl_DrawID`: they become hidden values.
        const DRAW_PARAMETERS = 1 << 6;
        /// Draws with a base vertex: `gl_VertexID` adds [`Hidden::VertexIdOffset`](crate::Hidden::VertexIdOffset).
        const BASE_VERTEX = 1 << 7;
        /// `gl_ViewportIndex`: a draw is repeated for each [`Hidden::Viewport`](crate::Hidden::Viewport).
        const VIEWPORT_INDEX = 1 << 8;
        /// `gl_Layer` and `gl_ViewportIndex` as outputs of vertex and tessellation stages.
        const LAYER_BEFORE_GEOMETRY = 1 << 9;
        /// `gl_PointSize` in tessellation and geometry stages.
        const LATE_POINT_SIZE = 1 << 10;
        /// The geometry stage.
        const GEOMETRY = 1 << 11;
        /// The tessellation stages.
        const TESSELLATION = 1 << 12;
        /// Transform feedback.
        const FEEDBACK = 1 << 13;
        /// Vertex streams: a draw is repeated for each [`VariantKey::stream`](crate::VariantKey::stream).
        const STREAMS = 1 << 14;
        /// Fragment outputs with index 1.
        const DUAL_SOURCE = 1 << 15;
        /// Image formats beyond the thirteen that OpenGL ES 3.1 and every Vulkan device have.
        const EXTENDED_IMAGE_FORMATS = 1 << 16;
        /// Stores to images that declare no format: the key supplies it.
        const FORMATLESS_IMAGE_STORES = 1 << 17;
        /// Multisample images.
        const MULTISAMPLE_IMAGES = 1 << 18;
        /// Indexing an array of samplers by a variable.
        const TEXTURE_INDEXING = 1 << 19;
        /// Indexing an array of uniform blocks by a variable.
        const UNIFORM_BLOCK_INDEXING = 1 << 21;
        /// Indexing an array of storage blocks by a variable.
        const STORAGE_BLOCK_INDEXING = 1 << 22;
        /// `textureQueryLod`.
        const QUERY_LOD = 1 << 23;
        /// Gathers with a variable offset or with four offsets.
        const EXTENDED_GATHER = 1 << 24;
        /// A bias or an explicit level on array and cube shadow samplers.
        const SHADOW_LOD = 1 << 25;
        /// Draws with a base instance: core leaves it out of the device's draw.
        const BASE_INSTANCE = 1 << 26;
        /// Buffer textures: they become 2D textures with rows of [`BUFFER_TEXTURE_ROW`] texels.
        const BUFFER_TEXTURES = 1 << 27;
        /// Cube map arrays: they become 2D arrays, six layers to a cube.
        const CUBE_ARRAYS = 1 << 28;
        /// `sample` inputs, `gl_SampleID` and its kin, and the `interpolateAt` functions.
        const SAMPLE_SHADING = 1 << 29;
        /// Arrays of multisample textures: they become one texture, with the layers stacked from the bottom up.
        const MULTISAMPLE_ARRAYS = 1 << 31;
        /// Atomic operations on images: they take a lock in one more storage slot.
        const IMAGE_ATOMICS = 1 << 32;
    }
}

impl Lacks {
    /// What `GL_EXT_gpu_shader5` adds to ESSL 3.10.
    const GPU_SHADER5: Self = Self::TEXTURE_INDEXING.union(Self::UNIFORM_BLOCK_INDEXING).union(Self::EXTENDED_GATHER);
}

/// The width of the 2D texture that stands in for a buffer texture under [`Lacks::BUFFER_TEXTURES`].
pub const BUFFER_TEXTURE_ROW: u32 = 2048;

/// The device that [`generate`](crate::generate) writes for.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Target {
    /// The language to write.
    pub language: Language,
    /// What must be lowered.
    pub lacks: Lacks,
    /// ESSL only: constants are `uniform highp uvec4 mgl_constants[N]`, not the block `mgl_Constants`.
    pub constants_as_array: bool,
    /// How many four-component locations can pass between two stages.
    pub varying_locations: u32,
    /// What the device has only through `mgl-staged`. A program that uses any of it is split into kernels.
    pub staged: mgl_staged::Staged,
}

impl Target {
    /// A device with the features of `language`, and the extensions that are usual beside it.
    pub fn new(language: Language) -> Self {
        let lacks = match language {
            Language::SpirV => Lacks::DEPTH_MINUS_ONE_TO_ONE,
            Language::Essl310 => Lacks::DEPTH_ZERO_TO_ONE | Lacks::GPU_SHADER5,
            Language::Essl300 => Lacks::DEPTH_ZERO_TO_ONE | Lacks::GEOMETRY,
            Language::Essl320 => Lacks::DEPTH_ZERO_TO_ONE,
        };
        Self { language, lacks, constants_as_array: false, varying_locations: 32, staged: Default::default() }
    }

    /// Whether the language is ESSL.
    pub fn is_essl(&self) -> bool {
        self.language != Language::SpirV
    }

    /// Whether the device or its language lacks any of `features`.
    pub fn lacks(&self, features: Lacks) -> bool {
        (self.lacks | self.language.never_has()).intersects(features)
    }
}

impl Language {
    /// What neither the language nor any extension of it can express.
    fn never_has(self) -> Lacks {
        let any_essl = Lacks::FLOAT64
            | Lacks::DRAW_PARAMETERS
            | Lacks::LAYER_BEFORE_GEOMETRY
            | Lacks::STREAMS
            | Lacks::FORMATLESS_IMAGE_STORES
            | Lacks::MULTISAMPLE_IMAGES
            | Lacks::STORAGE_BLOCK_INDEXING;
        let before_310 = Lacks::TESSELLATION | Lacks::VIEWPORT_INDEX | Lacks::BUFFER_TEXTURES | Lacks::CUBE_ARRAYS;
        match self {
            Self::SpirV => Lacks::empty(),
            Self::Essl310 | Self::Essl320 => any_essl,
            Self::Essl300 => any_essl | Lacks::GPU_SHADER5 | before_310,
        }
    }
}
