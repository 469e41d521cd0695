//! Rules about a stage's built-ins and resources that only the merged stage shows.

use mgl_ir::visit::for_each_statement;
use mgl_ir::{BuiltIn, Module, Primitive, Profile, Stage, StatementKind, Storage};

use super::{Result, Warnings, require};
use crate::Limits;
use crate::varying::leaves;

pub fn check(module: &Module, limits: &Limits, warnings: &mut Warnings) -> Result {
    let writes =
        |builtin| module.find_builtin(Storage::Output, builtin).is_some_and(|id| module[id].statically_written);
    let (stage, version) = (module.stage.name(), module.version);
    let is_desktop = matches!(version.profile, Profile::Core | Profile::Compatibility);
    if module.stage == Stage::Vertex && is_desktop && version.number < 140 && !writes(BuiltIn::Position) {
        warnings.forgive(format_args!("the vertex shader does not write gl_Position"))?;
    }
    require!(
        !writes(BuiltIn::ClipVertex) || !(writes(BuiltIn::ClipDistance) || writes(BuiltIn::CullDistance)),
        "the {stage} shader writes both gl_ClipVertex and a clip or cull distance"
    );
    let [clip, cull] = [BuiltIn::ClipDistance, BuiltIn::CullDistance].map(|builtin| distance_count(module, builtin));
    require!(
        clip <= limits.max_clip_distances
            && cull <= limits.max_cull_distances
            && clip + cull <= limits.max_combined_clip_and_cull_distances,
        "the {stage} shader has {clip} clip and {cull} cull distances, which is too many"
    );

    if module.stage == Stage::Fragment {
        let writes_own = module
            .globals_in(Storage::Output)
            .any(|(_, output)| output.statically_written && output.qualifiers.builtin.is_none());
        let ways = [writes(BuiltIn::FragColor), writes(BuiltIn::FragData), writes_own];
        require!(
            ways.into_iter().filter(|&used| used).count() <= 1,
            "the fragment shader may write only one of gl_FragColor, gl_FragData and outputs of its own"
        );
    }
    let mut last_stream = 0;
    for body in module.bodies() {
        for_each_statement(body, &mut |statement| {
            if let StatementKind::EmitVertex { stream } | StatementKind::EndPrimitive { stream } = statement.kind {
                last_stream = last_stream.max(stream);
            }
        });
    }
    require!(last_stream < limits.max_vertex_streams.max(1), "there is no vertex stream {}", last_stream as i32);
    require!(
        last_stream == 0 || module.layout.output_primitive == Some(Primitive::Points),
        "a geometry shader that emits to several streams must output points"
    );
    Ok(())
}

/// The size of the clip or cull distances that a stage writes; 0 if it writes none.
pub fn distance_count(module: &Module, builtin: BuiltIn) -> u32 {
    let written = module.globals_in(Storage::Output).filter(|(_, output)| output.statically_written);
    let leaves = written.flat_map(|(_, output)| leaves(module.stage, output));
    leaves.filter(|leaf| leaf.qualifiers.builtin == Some(builtin)).count() as u32
}
