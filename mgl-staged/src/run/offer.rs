//! What the layer adds to a device's capabilities.

use mgl_hal::{Capabilities, Features, ShaderLanguage, Stage, StageLimits};

use crate::Staged;

/// What kernels offer in place of each missing feature.
const OFFERS: [(Staged, Features); 10] = [
    (Staged::GEOMETRY, Features::GEOMETRY),
    (Staged::TESSELLATION, Features::TESSELLATION),
    (Staged::FEEDBACK, Features::FEEDBACK),
    (Staged::STORES, Features::VERTEX_STORES),
    (Staged::POINT_SIZE, Features::GEOMETRY_POINT_SIZE),
    (Staged::COUNTING, Features::PRIMITIVES_GENERATED_QUERY),
    (Staged::STATISTICS, Features::PIPELINE_STATISTICS),
    // ESSL cannot say these three, whatever the device does.
    (Staged::FEEDBACK, Features::FEEDBACK_LAYOUTS.union(Features::FEEDBACK)),
    (Staged::STREAMS, Features::FEEDBACK_STREAMS),
    (Staged::LAYER, Features::LAYER_FROM_VERTEX.union(Features::GEOMETRY)),
];

/// What the layer offers through lists, and then never leaves to the device.
pub const FROM_LISTS: Features = Features::GEOMETRY
    .union(Features::GEOMETRY_POINT_SIZE)
    .union(Features::FEEDBACK)
    .union(Features::PRIMITIVES_GENERATED_QUERY);

/// Changes a device's capabilities to those that it has behind the layer, and says what the layer is needed for.
pub fn offer(capabilities: &mut Capabilities) -> Staged {
    if capabilities.has(Features::COMPUTE | Features::DRAW_INDIRECT) {
        return offer_kernels(capabilities);
    }
    let has_more = capabilities.features.intersects(Features::COMPUTE | Features::GEOMETRY | Features::TESSELLATION);
    if has_more || !capabilities.has(Features::LIST_FEEDBACK) || capabilities.language == ShaderLanguage::SpirV {
        return Staged::empty();
    }
    capabilities.features |= FROM_LISTS;
    let stages = &mut capabilities.limits.stages;
    let vertex = stages[Stage::Vertex as usize];
    stages[Stage::Geometry as usize] = StageLimits {
        textures: vertex.textures.saturating_sub(1),
        input_components: vertex.output_components,
        ..vertex
    };
    Staged::REPLAY | Staged::GEOMETRY | Staged::COUNTING
}

fn offer_kernels(capabilities: &mut Capabilities) -> Staged {
    let native = *capabilities;
    let is_spirv = native.language == ShaderLanguage::SpirV;
    let missing =
        || OFFERS[..OFFERS.len() - if is_spirv { 0 } else { 3 }].iter().filter(|(_, feature)| !native.has(*feature));
    let mut staged: Staged = missing().map(|(staged, _)| *staged).collect();
    let [vertex, geometry] = [Stage::Vertex, Stage::Geometry].map(|stage| native.limits.stages[stage as usize]);
    staged.set(Staged::GEOMETRY_INPUTS, geometry.input_components < vertex.output_components);
    let provoking = Features::FIRST_PROVOKING_VERTEX | Features::LAST_PROVOKING_VERTEX;
    // The geometry stage that stands in for these may emit more than the device's can.
    let is_complete = staged.is_empty() && native.has(provoking | Features::POLYGON_MODES | Features::WIDE_LINES);
    if is_complete {
        return Staged::empty();
    }
    capabilities.features |= missing().map(|(_, feature)| *feature).collect::<Features>();
    let limits = &mut capabilities.limits;
    if staged.contains(Staged::FEEDBACK) {
        (limits.feedback_buffers, limits.feedback_components) = (mgl_hal::MAX_FEEDBACK_BUFFERS as u32, 0);
    }
    if staged.contains(Staged::GEOMETRY_INPUTS) {
        limits.stages[Stage::Geometry as usize].input_components = vertex.output_components;
    }
    let compute = limits.stages[Stage::Compute as usize];
    for stage in &mut limits.stages[..Stage::Fragment as usize] {
        if stage.textures == 0 {
            (stage.textures, stage.uniform_blocks) = (compute.textures, compute.uniform_blocks);
        }
        if stage.storage_blocks == 0 || staged.contains(Staged::STORES) {
            (stage.storage_blocks, stage.images) = (compute.storage_blocks.saturating_sub(1), compute.images);
        }
    }
    staged | Staged::KERNELS
}
