//! A stage's subroutines and subroutine uniforms (GL 4.6 §7.10).

use mgl_ir::{FunctionId, Module, Storage, Type};
use mgl_state::program::{Subroutine, SubroutineUniform, Subroutines};

use super::Placement;
use super::entries::Listing;
use super::uniform_locations::Allocator;
use crate::Limits;
use crate::link::{LinkedStage, Result, require};

/// The functions that a subroutine uniform of this type can select.
pub fn subroutines_of<'a>(module: &'a Module, ty: &'a Type) -> impl Iterator<Item = FunctionId> + 'a {
    module.functions.iter().filter_map(move |(id, function)| match (ty.innermost(), &function.subroutine) {
        (Type::Subroutine(name), Some(subroutine)) if subroutine.types.contains(name) => Some(id),
        _ => None,
    })
}

/// Every subroutine with its index: the one it asks for, or else the lowest that is free.
pub fn subroutine_indices(module: &Module) -> Vec<(FunctionId, u32)> {
    let declared = module.functions.iter().filter_map(|(id, function)| Some((id, function.subroutine.as_ref()?.index)));
    let declared: Vec<_> = declared.collect();
    let mut free = (0..).filter(|index| declared.iter().all(|(_, explicit)| *explicit != Some(*index)));
    declared.iter().map(|&(id, explicit)| (id, explicit.or_else(|| free.next()).unwrap_or(0))).collect()
}

pub fn reflect(stage: &mut LinkedStage, limits: &Limits, listing: &mut Listing) -> Result<Subroutines> {
    let module = &stage.module;
    let count = module.functions.iter().filter(|(_, function)| function.subroutine.is_some()).count();
    require!(count as u32 <= limits.max_subroutines, "the {} shader has too many subroutines", module.stage.name());
    let indices = subroutine_indices(module);
    let mut subroutines = Subroutines::default();
    for &(id, index) in &indices {
        let name = module[id].name.to_string();
        let namesakes = module.functions.iter().filter(|(_, function)| *function.name == name).count();
        require!(namesakes == 1, "the subroutine `{name}` is overloaded");
        for other in &subroutines.functions {
            require!(other.index != index, "the subroutines `{}` and `{name}` both have index {index}", other.name);
        }
        subroutines.functions.push(Subroutine { name, index });
    }
    subroutines.functions.sort_by_key(|function| function.index);

    let mut uniforms: Vec<_> = module.globals_in(Storage::Uniform).collect();
    uniforms.retain(|(_, uniform)| matches!(uniform.ty.innermost(), Type::Subroutine(_)));
    uniforms.sort_by_key(|(_, uniform)| uniform.qualifiers.location.is_none());
    let mut allocator = Allocator::new(limits.max_subroutine_uniform_locations);
    for (id, uniform) in uniforms {
        let (name, count, is_active) = (&uniform.name, uniform.ty.flat_length(), stage.usage.uses(id));
        let mut location = match uniform.qualifiers.location {
            Some(location) => allocator.reserve(name, location, count).map(|()| location)?,
            None if is_active => allocator.allocate(name, count)?,
            None => continue,
        };
        if !is_active {
            continue;
        }
        stage.placements.insert(id, Placement::Subroutine(location));
        let index_of = |function| indices.iter().find(|(id, _)| *id == function).map(|(_, index)| *index);
        let compatible: Vec<_> = subroutines_of(module, &uniform.ty).filter_map(index_of).collect();
        require!(!compatible.is_empty(), "the subroutine uniform `{name}` has no function to select");
        for entry in listing.entries(name, &uniform.ty)? {
            let (name, array_size) = (entry.api_name(), entry.array_size().unwrap_or(1));
            subroutines.uniforms.push(SubroutineUniform { name, location, array_size, compatible: compatible.clone() });
            location += array_size;
        }
    }
    subroutines.location_count = allocator.end();
    Ok(subroutines)
}
