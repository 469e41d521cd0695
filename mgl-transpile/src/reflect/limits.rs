//! Counts a program's active resources against the implementation's limits.

use mgl_ir::layout::{Layout, Rules};
use mgl_ir::{BuiltIn, Flags, Stage, Storage};
use mgl_state::program::{Block, DataType, Reflection, ShaderStage, UniformStorage};

use crate::link::{LinkedStage, Result, require};
use crate::varying::{Leaf, interface_name, is_builtin, leaves};
use crate::{Limits, StageLimits};

pub fn stage_limits(limits: &Limits, stage: Stage) -> &StageLimits {
    [&limits.vertex, &limits.tess_control, &limits.tess_evaluation, &limits.geometry, &limits.fragment, &limits.compute]
        [stage as usize]
}

pub fn check(stages: &[LinkedStage], reflection: &Reflection, limits: &Limits) -> Result {
    let mut totals = [0u32; 7];
    for (index, linked) in stages.iter().enumerate() {
        let (stage, own) = (linked.api_stage(), stage_limits(limits, linked.module.stage));
        let blocks = |blocks: &[Block]| blocks.iter().filter(|block| block.stages.has(stage)).count() as u32;
        let count = |weigh: fn(DataType) -> u32| count_uniforms(reflection, stage, weigh);
        let components = count(|ty| match ty {
            DataType::Numeric { scalar, columns, rows } => scalar.words() * u32::from(columns * rows),
            _ => 0,
        });
        let rows = [
            ("uniform components", components, own.uniform_components, u32::MAX),
            (
                "samplers",
                count(|ty| matches!(ty, DataType::Sampler { .. }).into()),
                own.texture_image_units,
                limits.max_combined_texture_image_units,
            ),
            (
                "uniform blocks",
                blocks(&reflection.uniform_blocks),
                own.uniform_blocks,
                limits.max_combined_uniform_blocks,
            ),
            (
                "atomic counters",
                count(|ty| (ty == DataType::AtomicCounter).into()),
                own.atomic_counters,
                limits.max_combined_atomic_counters,
            ),
            (
                "atomic counter buffers",
                blocks(&reflection.atomic_counter_buffers),
                own.atomic_counter_buffers,
                limits.max_combined_atomic_counter_buffers,
            ),
            (
                "images",
                count(|ty| matches!(ty, DataType::Image { .. }).into()),
                own.image_uniforms,
                limits.max_combined_image_uniforms,
            ),
            (
                "storage blocks",
                blocks(&reflection.storage_blocks),
                own.storage_blocks,
                limits.max_combined_shader_storage_blocks,
            ),
        ];
        for ((what, used, limit, combined), total) in rows.into_iter().zip(&mut totals) {
            require!(used <= limit, "the {} shader uses {used} {what}, and the limit is {limit}", stage.name());
            *total += used;
            require!(*total <= combined, "the stages together use more than {combined} {what}");
        }
        check_varyings(linked, stages.get(index + 1), limits)?;

        let shared =
            linked.active(Storage::Shared).map(|(_, variable)| Layout::of(&variable.ty, Rules::Std430, false).size);
        let (shared, limit) = (shared.fold(0, u32::saturating_add), limits.max_compute_shared_memory_size);
        require!(shared <= limit, "the compute shader uses {shared} bytes of shared memory, and the limit is {limit}");
    }
    let [.., images, storage_blocks] = totals;
    let broadcasts = reflection.flags.contains(mgl_state::program::ProgramFlags::WRITES_FRAG_COLOR);
    let colors = if broadcasts { 1 } else { reflection.color_outputs.count_ones() };
    let limit = limits.max_combined_shader_output_resources;
    require!(
        images + storage_blocks + colors <= limit,
        "the program has more than {limit} images, storage blocks and fragment outputs together"
    );
    Ok(())
}

fn count_uniforms(reflection: &Reflection, stage: ShaderStage, weigh: fn(DataType) -> u32) -> u32 {
    let counted = reflection.uniforms.iter().filter(|uniform| {
        uniform.stages.has(stage) && !uniform.builtin && !matches!(uniform.storage, UniformStorage::Block(_))
    });
    counted.map(|uniform| weigh(uniform.data_type) * uniform.elements()).sum()
}

/// An output that the next stage of the program does not read is not counted. A geometry stage's position input is.
fn check_varyings(linked: &LinkedStage, next: Option<&LinkedStage>, limits: &Limits) -> Result {
    let stage = linked.module.stage;
    let own = stage_limits(limits, stage);
    for (storage, side, limit) in
        [(Storage::Input, "input", own.input_components), (Storage::Output, "output", own.output_components)]
    {
        if matches!((stage, storage), (Stage::Vertex, Storage::Input) | (Stage::Fragment, Storage::Output)) {
            continue;
        }
        let is_read = |output: &mgl_ir::Variable| {
            output.qualifiers.location.is_some()
                || next.is_none_or(|next| {
                    next.active(Storage::Input).any(|(_, input)| interface_name(input) == interface_name(output))
                })
        };
        let counted =
            linked.active(storage).filter(|(_, v)| !is_builtin(v) && (storage == Storage::Input || is_read(v)));
        let is_position = |id, leaf: &Leaf| {
            leaf.qualifiers.builtin == Some(BuiltIn::Position) && linked.usage.touches(id, 1, &leaf.path)
        };
        let reads_position = (stage, storage) == (Stage::Geometry, Storage::Input)
            && linked.active(storage).any(|(id, input)| leaves(stage, input).iter().any(|leaf| is_position(id, leaf)));
        let (mut per_vertex, mut per_patch) = (4 * u32::from(reads_position), 0);
        for leaf in counted.flat_map(|(_, variable)| leaves(stage, variable)) {
            *if leaf.qualifiers.flags.contains(Flags::PATCH) { &mut per_patch } else { &mut per_vertex } +=
                leaf.words();
        }
        let (stage, patch_limit) = (stage.name(), limits.max_tess_patch_components);
        require!(
            per_vertex <= limit,
            "the {stage} shader has {per_vertex} {side} components, and the limit is {limit}"
        );
        require!(
            per_patch <= patch_limit,
            "the {stage} shader has {per_patch} patch components, and the limit is {patch_limit}"
        );
    }
    Ok(())
}
