//! The GL state that changes a program's code.
//!
//! Values never enter the key; they are [`Hidden`](crate::Hidden) constants. Most fields are GL state as it stands,
//! and [`VariantKey::mask`] clears those that a program cannot observe, so that they cause no second compile.

use serde::{Deserialize, Serialize};

use crate::{ImageFormat, Merge};

bitflags::bitflags! {
    /// The switches of a [`VariantKey`]. None is set in a new context.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct KeyFlags: u32 {
        /// Clip control's depth mode is `GL_ZERO_TO_ONE`. The target decides whether that needs a remap.
        const DEPTH_ZERO_TO_ONE = 1 << 0;
        /// Negate `gl_Position.y`, for clip control's `GL_UPPER_LEFT`.
        const FLIP_Y = 1 << 1;
        /// Points are rasterised, whether by primitive type or by polygon mode. Otherwise no size is written.
        const POINTS = 1 << 2;
        /// `GL_PROGRAM_POINT_SIZE` is enabled. Otherwise the size is [`Hidden::PointSize`](crate::Hidden::PointSize).
        const PROGRAM_POINT_SIZE = 1 << 3;
        /// `GL_POINT_SPRITE_COORD_ORIGIN` is `GL_LOWER_LEFT`. The target decides whether that needs a flip.
        const POINT_ORIGIN_LOWER_LEFT = 1 << 4;
        /// Transform feedback is capturing.
        const CAPTURE = 1 << 5;
        /// The framebuffer is layered. Otherwise `gl_Layer` does not reach the rasteriser.
        const LAYERED = 1 << 6;
        /// Depth clamping is enabled on a device that lacks it.
        const EMULATE_DEPTH_CLAMP = 1 << 7;
        /// Alpha-to-one is in effect on a device that lacks it.
        const EMULATE_ALPHA_TO_ONE = 1 << 8;
        /// The shade model is `GL_FLAT`.
        const FLAT_SHADING = 1 << 9;
        /// Back faces take the back colours.
        const TWO_SIDED_COLOR = 1 << 10;
        /// `GL_CLAMP_VERTEX_COLOR` is off.
        const UNCLAMPED_VERTEX_COLOR = 1 << 11;
        /// Fragment colours are clamped to 0..1. Needless where every colour buffer is unsigned normalised.
        const CLAMP_FRAGMENT_COLOR = 1 << 12;
        /// Polygons are rasterised with `GL_POLYGON_STIPPLE` enabled.
        const POLYGON_STIPPLE = 1 << 13;
        /// Points are rasterised with `GL_POINT_SMOOTH` enabled: they are round, with coverage in alpha.
        const SMOOTH_POINTS = 1 << 14;
        /// The base vertex and base instance come through
        /// [`DeviceProgram::draw_values_input`](crate::DeviceProgram::draw_values_input), if it can be had.
        const DRAW_VALUES_AS_INPUT = 1 << 15;
        /// Each fragment adds its samples to one more storage slot, the last, which is a
        /// [`BlockSource::SampleCounter`](crate::BlockSource::SampleCounter).
        const COUNT_SAMPLES = 1 << 16;
        /// `GL_SAMPLE_SHADING` shades every sample. Vulkan need not interpolate there unless the inputs say so.
        const INTERPOLATE_AT_SAMPLES = 1 << 17;
        /// The framebuffer has samples, but `GL_MULTISAMPLE` is off: the fragment stage sees one sample, at the centre.
        const SINGLE_SAMPLED = 1 << 18;
        /// Each invocation of the fragment stage adds 1 to one more storage slot, which is a
        /// [`BlockSource::SampleCounter`](crate::BlockSource::SampleCounter) too. It comes before that of the samples.
        const COUNT_FRAGMENTS = 1 << 19;
        /// With `COUNT_SAMPLES`: the depth and stencil tests write nothing, so they may run before a discard.
        const TESTS_WRITE_NOTHING = 1 << 20;
        /// The device cannot shade each sample, and this pass is for [`Hidden::ShadedSample`](crate::Hidden::ShadedSample).
        const ONE_SAMPLE = 1 << 21;
    }
}

/// A comparison function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Comparison {
    Never,
    Less,
    Equal,
    LessOrEqual,
    Greater,
    NotEqual,
    GreaterOrEqual,
    /// Also a disabled test.
    #[default]
    Always,
}

/// A wrap mode that the shader applies to one axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ShaderWrap {
    /// The sampler does it all.
    #[default]
    Native,
    /// `GL_CLAMP` with a linear filter: the coordinate is clamped to 0..1, and the sampler clamps to the border.
    Clamp,
    /// `GL_MIRROR_CLAMP_TO_EDGE`: the coordinate is mirrored once, and the sampler clamps to the edge.
    MirrorClampToEdge,
    /// `GL_CLAMP_TO_BORDER`: the sampler clamps to the edge, and the shader mixes in the border colour.
    Border,
    /// [`Clamp`](Self::Clamp), then [`Border`](Self::Border).
    ClampAndBorder,
}

/// Where a channel of a texel comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Channel {
    Red,
    Green,
    Blue,
    Alpha,
    Zero,
    One,
}

/// What the shader does for one texture slot in place of the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TextureKey {
    /// An index into [`DeviceProgram::textures`](crate::DeviceProgram::textures), which is the same in every variant.
    pub slot: u16,
    /// Add [`Hidden::LodBias`](crate::Hidden::LodBias) to the level of detail.
    pub lod_bias: bool,
    /// The wrap modes of s, t and r.
    pub wrap: [ShaderWrap; 3],
    /// The filter is linear, so an emulated border fades in over one texel.
    pub linear: bool,
    /// What a shadow sampler does with an emulated border's depth.
    pub border_comparison: Comparison,
    /// Applied to the result: for buffer textures, and for the depth texture mode of `shadow2D` and its kin.
    pub swizzle: Option<[Channel; 4]>,
    /// A linearly filtered cube map is not seamless, on a device whose cube maps all are.
    pub clamp_to_face: bool,
    /// An RGB32 buffer texture is bound as R32, three texels to one.
    pub rgb32: bool,
}

/// The format of the image unit behind one image slot that [declares none](crate::ImageSlot::needs_format).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ImageKey {
    /// An index into [`DeviceProgram::images`](crate::DeviceProgram::images), which is the same in every variant.
    pub slot: u16,
    /// The unit's format.
    pub format: ImageFormat,
}

/// Conversions that the vertex stage applies to attributes, each a mask of GL locations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AttributeKey {
    /// Fetched as RGBA though stored as BGRA.
    pub bgra: u32,
    /// Fetched as signed integers, for an input of floats.
    pub from_signed: u32,
    /// Fetched as unsigned integers, for an input of floats.
    pub from_unsigned: u32,
    /// Fetched with four components though stored with three, so the fourth is replaced by 1.
    pub unit_w: u32,
}

/// How a polygon is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum PolygonMode {
    #[default]
    Fill,
    Line,
    Point,
}

/// What a geometry stage does to each line or triangle in the rasteriser's stead: polygon modes, wide lines and flat
/// outputs from either end. The device must neither cull nor offset, and nothing may be captured in the same pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Reassembly {
    /// The primitives are lines, not triangles. A geometry shader's own output says so by itself.
    pub lines: bool,
    /// The mode of the triangles that are not culled. Faces with different modes take a pass each.
    pub mode: PolygonMode,
    /// Lines and edges become triangles, [`Hidden::LineWidth`](crate::Hidden::LineWidth) wide.
    pub wide: bool,
    /// Front faces are dropped.
    pub cull_front: bool,
    /// Back faces are dropped.
    pub cull_back: bool,
    /// `glFrontFace` is `GL_CW`.
    pub clockwise_is_front: bool,
    /// Depth is offset by [`Hidden::PolygonOffset`](crate::Hidden::PolygonOffset).
    pub offset: bool,
    /// Flat outputs come from a primitive's first vertex, in the order that the device or the shader gives them.
    pub first_provokes: bool,
}

/// The state that selects one variant of a program. The default is that of a new context that draws triangles.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct VariantKey {
    /// The switches.
    pub flags: KeyFlags,
    /// The enabled clip distances. Where the program writes none, these are user clip planes.
    pub clip_distances: u8,
    /// `gl_FragColor` also goes to this many outputs after output 0.
    pub extra_draw_buffers: u8,
    /// The colour outputs that are clamped last, because their buffers are kept as floats: a mask of those for 0..1, and
    /// one of those for -1..1.
    pub clamped_outputs: [u8; 2],
    /// `GL_PATCH_VERTICES`, for a tessellation control stage that is made up. Zero means three.
    pub patch_vertices: u8,
    /// How far the fragment stage shifts `gl_PrimitiveID` right, because core has made triangles of quads or a polygon.
    pub primitive_shift: u8,
    /// The one vertex stream that is emitted under [`Lacks::STREAMS`](crate::Lacks::STREAMS).
    pub stream: u8,
    /// The alpha test, against [`Hidden::AlphaReference`](crate::Hidden::AlphaReference).
    pub alpha_test: Comparison,
    /// The elements of `gl_TexCoord` that a point sprite's coordinate replaces.
    pub coord_replace: u8,
    /// What the rasteriser cannot do to lines and triangles.
    pub reassembly: Option<Reassembly>,
    /// Blending and logical operations that the device lacks.
    pub merge: Option<Box<Merge>>,
    /// Conversions of vertex attributes.
    pub attributes: AttributeKey,
    /// What `mgl-staged` must tell of the primitives.
    pub primitives: mgl_staged::Primitives,
    /// The texture slots that need the shader's help, in slot order.
    pub textures: Vec<TextureKey>,
    /// The formats of the image slots that need one, in slot order.
    pub images: Vec<ImageKey>,
}

/// The parts of a key that can change a set of stages' code. [`sensitivity`](crate::sensitivity) computes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sensitivity {
    /// The switches that matter.
    pub flags: KeyFlags,
    /// The clip distances that matter.
    pub clip_distances: u8,
    /// The fragment stage writes `gl_FragColor`.
    pub broadcasts_color: bool,
    /// There is a tessellation evaluation stage but no control stage.
    pub patch_vertices: bool,
    /// A mask of the vertex streams that need a pass each under [`Lacks::STREAMS`](crate::Lacks::STREAMS).
    pub streams: u8,
    /// The elements of `gl_TexCoord` that the fragment stage can read.
    pub coord_replace: u8,
    /// The GL locations of the vertex inputs that are floats.
    pub attributes: u32,
    /// The GL locations of the vertex inputs that have a fourth component.
    pub fourth_components: u32,
}

impl VariantKey {
    /// Clears whatever cannot change the code of a program with this sensitivity.
    pub fn mask(&mut self, sensitivity: &Sensitivity) {
        self.flags &= sensitivity.flags;
        self.clip_distances &= sensitivity.clip_distances;
        self.coord_replace &= sensitivity.coord_replace;
        self.attributes.bgra &= sensitivity.attributes;
        self.attributes.from_signed &= sensitivity.attributes;
        self.attributes.from_unsigned &= sensitivity.attributes;
        self.attributes.unit_w &= sensitivity.fourth_components;
        if !self.flags.contains(KeyFlags::POINTS) {
            self.flags -= KeyFlags::PROGRAM_POINT_SIZE | KeyFlags::POINT_ORIGIN_LOWER_LEFT | KeyFlags::SMOOTH_POINTS;
            self.coord_replace = 0;
        }
        if !sensitivity.broadcasts_color {
            self.extra_draw_buffers = 0;
        }
        if !sensitivity.patch_vertices || self.patch_vertices == 3 {
            self.patch_vertices = 0;
        }
        if sensitivity.streams <= 1 {
            self.stream = 0;
        }
    }
}
