//! Which of GL's features a device has, which mgl emulates for it, and the version that follows.

use mgl_hal::{Capabilities, Features as F, Format, FormatUses};

use super::Version;

/// How a feature of GL is provided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Support {
    /// The device has it.
    Native,
    /// mgl builds it from what the device has.
    Emulated,
    /// Using it gives an error or a warning that names it.
    Absent,
}

impl std::fmt::Display for Support {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Native => "native",
            Self::Emulated => "emulated",
            Self::Absent => "absent",
        })
    }
}

/// What an emulation needs of the device; `None` if there is no emulation.
type Emulation = Option<F>;
const ALWAYS: Emulation = Some(F::empty());
const NEVER: Emulation = None;

/// A feature's name, what makes it native, and its emulation.
const FEATURES: &[(&str, F, Emulation)] = &[
    ("geometry shaders", F::GEOMETRY, ALWAYS),
    ("tessellation", F::TESSELLATION, Some(F::COMPUTE)),
    ("compute shaders, storage blocks and images", F::COMPUTE, NEVER),
    ("stores before rasterisation", F::VERTEX_STORES, Some(F::COMPUTE)),
    ("transform feedback", F::FEEDBACK, ALWAYS),
    ("feedback with gaps or several buffers", F::FEEDBACK_LAYOUTS, ALWAYS),
    ("vertex streams", F::FEEDBACK_STREAMS, Some(F::COMPUTE)),
    ("doubles", F::FLOAT64, ALWAYS),
    ("clip distances", F::CLIP_DISTANCE, ALWAYS),
    ("cull distances", F::CULL_DISTANCE, ALWAYS),
    ("noperspective", F::NO_PERSPECTIVE, ALWAYS),
    ("depth clamp", F::DEPTH_CLAMP, ALWAYS),
    ("clip control", F::DEPTH_ZERO_TO_ONE.union(F::DEPTH_NEGATIVE_ONE_TO_ONE), ALWAYS),
    ("viewport arrays", F::VIEWPORTS, ALWAYS),
    ("draw parameters", F::DRAW_PARAMETERS, ALWAYS),
    ("base vertex", F::BASE_VERTEX, ALWAYS),
    ("base instance", F::BASE_INSTANCE, ALWAYS),
    ("indirect multi-draws", F::MULTI_DRAW_INDIRECT, ALWAYS),
    ("indirect draw counts", F::INDIRECT_COUNT, ALWAYS),
    ("attribute divisors", F::ATTRIBUTE_DIVISOR, ALWAYS),
    ("provoking vertex", F::FIRST_PROVOKING_VERTEX.union(F::LAST_PROVOKING_VERTEX), ALWAYS),
    ("byte indices", F::BYTE_INDICES, ALWAYS),
    ("line loops", F::LINE_LOOPS, ALWAYS),
    ("restart in lists", F::LIST_RESTART, ALWAYS),
    ("polygon modes", F::POLYGON_MODES, ALWAYS),
    ("wide lines", F::WIDE_LINES, ALWAYS),
    ("logic operations", F::LOGIC_OP, ALWAYS),
    ("dual-source blending", F::DUAL_SOURCE_BLEND, ALWAYS),
    ("blend state for each draw buffer", F::INDEPENDENT_BLEND, ALWAYS),
    ("sample masks", F::SAMPLE_MASK, NEVER),
    ("alpha to one", F::ALPHA_TO_ONE, ALWAYS),
    ("sample shading", F::SAMPLE_SHADING, Some(F::SAMPLE_MASK)),
    ("exact sample counts", F::EXACT_SAMPLE_COUNTS, Some(F::FRAGMENT_STORES)),
    ("pipeline statistics", F::PIPELINE_STATISTICS, Some(F::COMPUTE)),
    ("conditional rendering", F::CONDITIONAL_RENDERING, ALWAYS),
    ("robust buffer access", F::ROBUST_ACCESS, NEVER),
    ("timer queries", F::TIMESTAMPS, ALWAYS),
    ("persistent maps", F::PERSISTENT_MAPS, ALWAYS),
    ("border colours", F::CUSTOM_BORDER_COLOR, ALWAYS),
    ("mirror clamp", F::MIRROR_CLAMP_TO_EDGE, ALWAYS),
    ("level-of-detail bias", F::SAMPLER_LOD_BIAS, ALWAYS),
    ("texture views", F::TEXTURE_VIEWS, ALWAYS),
    ("cube map arrays", F::CUBE_ARRAYS, ALWAYS),
    ("non-seamless cube maps", F::NON_SEAMLESS_CUBE, ALWAYS),
    ("sRGB switching", F::SRGB_VIEWS, ALWAYS),
    ("stencil sampling", F::STENCIL_VIEWS, ALWAYS),
    ("feedback loops", F::FEEDBACK_LOOPS, ALWAYS),
    ("multisample textures", F::MULTISAMPLE_VIEWS, NEVER),
    ("multisample arrays", F::MULTISAMPLE_ARRAYS, Some(F::MULTISAMPLE_VIEWS)),
    ("multisample images", F::MULTISAMPLE_IMAGES, NEVER),
    ("buffer textures", F::BUFFER_VIEWS, ALWAYS),
    ("image atomics", F::IMAGE_ATOMICS, Some(F::COMPUTE)),
    ("image formats", F::EXTENDED_IMAGE_FORMATS, Some(F::COMPUTE)),
];

/// Families of compressed formats, which are decoded where the device lacks them.
const COMPRESSION: &[(&str, Format)] = &[
    ("S3TC textures", Format::Bc3Unorm),
    ("RGTC textures", Format::Bc5Unorm),
    ("BPTC textures", Format::Bc7Unorm),
    ("ETC2 textures", Format::Etc2RgbaUnorm),
];

/// Each feature that some device lacks, and how this one provides it.
pub(crate) fn table(capabilities: &Capabilities) -> impl Iterator<Item = (&'static str, Support)> {
    let support = |native: bool, emulated: bool| match (native, emulated) {
        (true, _) => Support::Native,
        (false, true) => Support::Emulated,
        (false, false) => Support::Absent,
    };
    let features = FEATURES.iter().map(move |&(name, native, emulation)| {
        (name, support(capabilities.has(native), emulation.is_some_and(|needs| capabilities.has(needs))))
    });
    let samples = |format| capabilities.format(format).uses.contains(FormatUses::SAMPLE);
    features.chain(COMPRESSION.iter().map(move |&(name, format)| (name, support(samples(format), true))))
}

/// The highest version whose shader stages the device can run.
pub(crate) fn version(capabilities: &Capabilities) -> Version {
    let mut capabilities = *capabilities;
    mgl_staged::offer(&mut capabilities);
    let stages = F::GEOMETRY | F::TESSELLATION | F::COMPUTE | F::FEEDBACK;
    if capabilities.has(stages) { Version::new(4, 6) } else { Version::new(3, 3) }
}
