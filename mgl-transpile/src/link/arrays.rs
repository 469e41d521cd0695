//! Gives every array its size: from the highest index used, or from the number of vertices that a stage sees.
//! Afterwards only the last member of a storage block is unsized.

use mgl_ir::{Module, Stage, Storage, StructType, Type, Variable};

use super::{Result, require};
use crate::Limits;
use crate::varying::{interface_name, is_per_vertex};

pub fn size_arrays(module: &mut Module, limits: &Limits) -> Result {
    let stage = module.stage;
    for id in module.globals.clone() {
        let vertices = match module[id].storage {
            _ if !is_per_vertex(stage, &module[id]) => None,
            Storage::Output => module.layout.patch_vertices,
            _ if stage == Stage::Geometry => module.layout.input_primitive.map(|primitive| primitive.vertex_count()),
            _ => Some(limits.max_patch_vertices),
        };
        let variable = &mut module[id];
        if !variable.ty.is_array() && !variable.ty.is_block() {
            continue;
        }
        let name = interface_name(variable).to_owned();
        size_members(variable, &name)?;
        if let (Some(array), Some(vertices)) = (variable.ty.as_array(), vertices) {
            require!(
                array.length.is_none_or(|length| length == vertices),
                "`{name}` is declared as {}, but the {} shader has {vertices} vertices",
                variable.ty,
                stage.name()
            );
            variable.ty = Type::array(array.element.clone(), vertices);
        }
        variable.ty = sized(&variable.ty, variable.max_index, &name)?;
    }
    for (_, local) in module.variables.iter_mut().filter(|(_, variable)| variable.storage == Storage::Local) {
        local.ty = sized(&local.ty, local.max_index, &local.name)?;
    }
    module.retype();
    Ok(())
}

fn size_members(variable: &mut Variable, name: &str) -> Result {
    let Some(block) = variable.ty.innermost().as_struct().filter(|block| block.is_block) else { return Ok(()) };
    let mut members = block.members.clone();
    let last = members.len().saturating_sub(1);
    for (index, member) in members.iter_mut().enumerate() {
        let is_open_ended = variable.storage == Storage::Buffer && index == last && member.ty.part_count().is_none();
        if member.ty.is_array() && !is_open_ended {
            let used = variable.member_max_index.iter().filter(|(used, _)| *used as usize == index);
            let max_index = used.map(|(_, max)| *max).max();
            let name = format_args!("{name}.{}", member.name);
            let is_sized = member.ty.as_array().is_none_or(|array| array.length.or(max_index).is_some());
            require!(
                is_sized || variable.storage != Storage::Buffer,
                "`{name}` has no size, but is not its block's last member"
            );
            member.ty = sized(&member.ty, max_index, name)?;
        }
    }
    variable.ty = variable.ty.with_innermost(Type::Struct(StructType { members, ..block.clone() }.into()));
    Ok(())
}

fn sized(ty: &Type, max_index: Option<u32>, name: impl std::fmt::Display) -> Result<Type> {
    let Some(array) = ty.as_array() else { return Ok(ty.clone()) };
    let needed = max_index.unwrap_or(0).saturating_add(1);
    let length = array.length.unwrap_or(needed);
    require!(needed <= length, "`{name}` has {length} elements, but element {} is used", needed - 1);
    Ok(Type::array(array.element.clone(), length))
}
