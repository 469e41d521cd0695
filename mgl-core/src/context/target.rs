//! The lowerings that a device's shaders need.

use mgl_hal::{Capabilities, Features as F, ShaderLanguage, Stage};
use mgl_transpile::{Lacks, Language, Target};

/// Each lowering, and the features that make it needless.
const LOWERINGS: &[(Lacks, F)] = &[
    (Lacks::DEPTH_MINUS_ONE_TO_ONE, F::DEPTH_NEGATIVE_ONE_TO_ONE),
    (Lacks::DEPTH_ZERO_TO_ONE, F::DEPTH_ZERO_TO_ONE),
    (Lacks::FLOAT64, F::FLOAT64),
    (Lacks::NOPERSPECTIVE, F::NO_PERSPECTIVE),
    (Lacks::CLIP_DISTANCE, F::CLIP_DISTANCE),
    (Lacks::CULL_DISTANCE, F::CULL_DISTANCE),
    (Lacks::DRAW_PARAMETERS, F::DRAW_PARAMETERS),
    (Lacks::BASE_VERTEX, F::BASE_VERTEX),
    (Lacks::BASE_INSTANCE, F::BASE_INSTANCE),
    (Lacks::VIEWPORT_INDEX, F::VIEWPORTS),
    (Lacks::LAYER_BEFORE_GEOMETRY, F::LAYER_FROM_VERTEX),
    (Lacks::LATE_POINT_SIZE, F::GEOMETRY_POINT_SIZE),
    (Lacks::GEOMETRY, F::GEOMETRY),
    (Lacks::TESSELLATION, F::TESSELLATION),
    (Lacks::FEEDBACK, F::FEEDBACK),
    (Lacks::STREAMS, F::FEEDBACK_STREAMS),
    (Lacks::DUAL_SOURCE, F::DUAL_SOURCE_BLEND),
    (Lacks::EXTENDED_IMAGE_FORMATS, F::EXTENDED_IMAGE_FORMATS),
    (Lacks::FORMATLESS_IMAGE_STORES, F::FORMATLESS_IMAGE_STORES),
    (Lacks::MULTISAMPLE_ARRAYS, F::MULTISAMPLE_ARRAYS),
    (Lacks::MULTISAMPLE_IMAGES, F::MULTISAMPLE_IMAGES),
    (Lacks::IMAGE_ATOMICS, F::IMAGE_ATOMICS),
    (Lacks::TEXTURE_INDEXING, F::INDEXED_TEXTURES),
    (Lacks::UNIFORM_BLOCK_INDEXING, F::INDEXED_UNIFORM_BLOCKS),
    (Lacks::STORAGE_BLOCK_INDEXING, F::INDEXED_STORAGE_BLOCKS),
    (Lacks::QUERY_LOD, F::QUERY_LOD),
    (Lacks::EXTENDED_GATHER, F::GATHER_EXTENDED),
    (Lacks::SHADOW_LOD, F::SHADOW_LOD),
    (Lacks::BUFFER_TEXTURES, F::BUFFER_VIEWS),
    (Lacks::CUBE_ARRAYS, F::CUBE_ARRAYS),
    (Lacks::SAMPLE_SHADING, F::SAMPLE_SHADING),
];

pub(super) fn of(capabilities: &Capabilities) -> Target {
    let mut target = Target::new(match capabilities.language {
        ShaderLanguage::Essl300 => Language::Essl300,
        ShaderLanguage::Essl310 => Language::Essl310,
        ShaderLanguage::Essl320 => Language::Essl320,
        _ => Language::SpirV,
    });
    target.lacks = LOWERINGS.iter().filter(|(_, features)| !capabilities.has(*features)).map(|row| row.0).collect();
    target.constants_as_array = target.is_essl() && !capabilities.has(F::CONSTANTS_BLOCK);
    let stage = |stage: Stage| capabilities.limits.stages[stage as usize];
    target.varying_locations = stage(Stage::Vertex).output_components.min(stage(Stage::Fragment).input_components) / 4;
    target
}
