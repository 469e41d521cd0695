//! `GL_PROGRAM_INPUT` and `GL_PROGRAM_OUTPUT`: the active inputs of the first stage, and outputs of the last.

use mgl_ir::{Flags, Stage, Storage, Variable};
use mgl_state::program::InterfaceVariable;

use super::entries::{Entry, entries};
use crate::link::LinkedStage;
use crate::varying::{dimensions, interface_name, is_builtin, is_per_vertex, leaves, vertex_type};

/// The entries of an input or output as the API names them, without the dimension that counts vertices.
pub fn varying_entries(stage: Stage, variable: &Variable) -> Vec<Entry> {
    let unnamed = variable.ty.is_block() && (variable.name.is_empty() || is_builtin(variable));
    entries(if unnamed { "" } else { interface_name(variable) }, &vertex_type(stage, variable))
}

pub fn reflect(linked: &LinkedStage, storage: Storage) -> Vec<InterfaceVariable> {
    let stage = linked.module.stage;
    let mut listed = Vec::new();
    for (id, variable) in linked.active(storage) {
        let (leaves, per_vertex) = (leaves(stage, variable), is_per_vertex(stage, variable));
        let block_dimensions = if variable.ty.is_block() { dimensions(&vertex_type(stage, variable)) } else { 0 };
        for mut entry in varying_entries(stage, variable) {
            // An array of blocks is listed once, under the block's name.
            let (element, path) = entry.path.split_at(block_dimensions);
            let is_used = linked.usage.touches(id, usize::from(per_vertex) + block_dimensions, path);
            if element.iter().any(|&index| index > 0) || (variable.ty.is_block() && !is_used) {
                continue;
            }
            let Some(first) = leaves.iter().find(|leaf| leaf.path.starts_with(&entry.path)) else { continue };
            if variable.ty.is_block() && is_builtin(variable) {
                entry.name = format!("{}.{}", interface_name(variable), entry.name);
            } else {
                entry.name = entry.name.replacen(&"[0]".repeat(block_dimensions), "", 1);
            }
            let location = first.qualifiers.location.filter(|_| first.qualifiers.builtin.is_none());
            let array_size = entry.array_size().unwrap_or(1);
            let per_leaf =
                if stage == Stage::Vertex && storage == Storage::Input { 1 } else { first.words().div_ceil(4) };
            let tess_level = matches!(
                first.qualifiers.builtin,
                Some(mgl_ir::BuiltIn::TessLevelInner | mgl_ir::BuiltIn::TessLevelOuter)
            );
            listed.push(InterfaceVariable {
                name: entry.api_name(),
                data_type: entry.data_type(),
                array_size,
                location,
                location_stride: per_leaf * u32::from(entry.ty.innermost().columns()),
                component: first.qualifiers.component.unwrap_or(0),
                index: first.qualifiers.index.filter(|_| location.is_some()),
                per_patch: first.qualifiers.flags.contains(Flags::PATCH) || tess_level,
                stages: linked.api_stage().bit(),
            });
        }
    }
    listed
}
