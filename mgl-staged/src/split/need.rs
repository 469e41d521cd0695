//! Which programs the device cannot take as they are.

use mgl_ir::visit::any_statement;
use mgl_ir::{BuiltIn, Module, Stage, StatementKind, Storage, Type, Variable};

use super::Request;
use super::record::is_for_patch;
use crate::Staged;
use crate::plan::Emission;

/// What every geometry stage can take for a vertex, and can emit.
const GEOMETRY_INPUT_COMPONENTS: u32 = 64;
const GEOMETRY_OUTPUT_VERTICES: u32 = 256;
const GEOMETRY_OUTPUT_COMPONENTS: u32 = 1024;

/// Whether the device would fail on these stages. The fragment stage is last.
pub fn is_needed(modules: &[Module], request: &Request) -> bool {
    let Some((fragment, earlier @ [.., last])) = modules.split_last().filter(|_| !request.staged.is_empty()) else {
        return false;
    };
    let has = |stage| earlier.iter().any(|module| module.stage == stage);
    let writes = |builtin| last.find_builtin(Storage::Output, builtin).is_some();
    let is_geometry = last.stage == Stage::Geometry;
    let emits_streams =
        last.bodies().any(|body| any_statement(body, |s| matches!(s.kind, StatementKind::EmitVertex { stream: 1.. })));
    [
        (Staged::GEOMETRY, is_geometry || fragment.find_builtin(Storage::Input, BuiltIn::PrimitiveId).is_some()),
        (Staged::GEOMETRY_INPUTS, is_geometry && components(last, Storage::Input) > GEOMETRY_INPUT_COMPONENTS),
        (Staged::TESSELLATION, has(Stage::TessEvaluation)),
        (Staged::FEEDBACK, !request.captured.is_empty() || last.layout.uses_xfb),
        (Staged::KERNELS, request.primitives.counted),
        (Staged::KERNELS, earlier.windows(2).any(|pair| is_crowded(&pair[0], &pair[1], request))),
        (Staged::KERNELS, is_geometry && emits_too_much(last)),
        (Staged::STREAMS, emits_streams),
        (Staged::STORES, earlier.iter().any(uses_memory)),
        (Staged::POINT_SIZE, last.stage != Stage::Vertex && writes(BuiltIn::PointSize)),
        (Staged::LAYER, !is_geometry && writes(BuiltIn::Layer)),
    ]
    .into_iter()
    .any(|(feature, is_used)| is_used && request.staged.contains(feature))
}

fn uses_memory(module: &Module) -> bool {
    let is_memory = |it: &Variable| it.storage == Storage::Buffer || matches!(it.ty.innermost(), Type::Image(_));
    module.globals.iter().any(|&id| is_memory(&module[id]))
}

/// The components on one side of a stage for one vertex, as Vulkan counts them: with the built-ins and the patch's.
fn components(module: &Module, storage: Storage) -> u32 {
    let has_vertices = module.stage == Stage::TessControl || storage == Storage::Input;
    let vertices = |it: &Variable| if has_vertices && !is_for_patch(it) { it.ty.flat_length() } else { 1 };
    module.globals_in(storage).map(|(_, variable)| variable.ty.scalar_count() / vertices(variable).max(1)).sum()
}

/// Whether what GL allows between two stages is more than SPIR-V does. An ESSL driver counts as GL does.
fn is_crowded(producer: &Module, consumer: &Module, request: &Request) -> bool {
    let most = components(producer, Storage::Output).max(components(consumer, Storage::Input));
    let is_beyond = |location| location >= request.varying_locations;
    let mut outputs = producer.globals_in(Storage::Output);
    !request.is_essl
        && (most > 4 * request.varying_locations
            || outputs.any(|(_, it)| it.qualifiers.location.is_some_and(is_beyond)))
}

/// Lowerings add vertices and outputs to those that the linker counted.
fn emits_too_much(geometry: &Module) -> bool {
    let vertices = Emission::of(geometry).max_vertices;
    vertices > GEOMETRY_OUTPUT_VERTICES || vertices * components(geometry, Storage::Output) > GEOMETRY_OUTPUT_COMPONENTS
}
