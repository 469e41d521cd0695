//! Explicit locations of varyings: within the limit, and shared only as GLSL 4.60 §4.4.1 allows.

use mgl_ir::{Flags, Interpolation, Module, Profile, Stage, Storage};
use rustc_hash::FxHashMap;

use super::{Result, require};
use crate::Limits;
use crate::reflect::stage_limits;
use crate::varying::{Leaf, leaves};

pub fn check(module: &Module, limits: &Limits) -> Result {
    let own = stage_limits(limits, module.stage);
    if module.stage != Stage::Vertex {
        check_side(module, Storage::Input, own.input_components, limits)?;
    }
    if module.stage != Stage::Fragment {
        check_side(module, Storage::Output, own.output_components, limits)?;
    }
    Ok(())
}

fn check_side(module: &Module, storage: Storage, components: u32, limits: &Limits) -> Result {
    let side = format!("{} shader {}", module.stage.name(), if storage == Storage::Input { "input" } else { "output" });
    let all: Vec<_> = (module.globals_in(storage))
        .flat_map(|(_, variable)| {
            let in_struct = !variable.ty.is_block() && variable.ty.innermost().as_struct().is_some();
            leaves(module.stage, variable).into_iter().map(move |leaf| (leaf, in_struct))
        })
        .collect();
    let mut taken: FxHashMap<u32, [Option<&(Leaf, bool)>; 4]> = FxHashMap::default();
    for entry @ (leaf, in_struct) in &all {
        let Some(first) = leaf.first_word() else { continue };
        let is_patch = leaf.qualifiers.flags.contains(Flags::PATCH);
        let limit = if is_patch { limits.max_tess_patch_components.max(components) } else { components };
        let (name, end) = (&leaf.name, first.saturating_add(leaf.words()));
        require!(end <= limit, "the {side} `{name}` has location {}, which is past the limit", first / 4);
        // In SPIR-V an overlap is undefined, not an error, and old compilers gave every captured block location 0.
        for word in (first..end).filter(|_| module.version.profile != Profile::Spirv) {
            let (location, slots) = (word / 4, taken.entry(word / 4).or_default());
            if let Some((other, _)) = slots[word as usize % 4] {
                require!(false, "the {side}s `{}` and `{name}` overlap at location {location}", other.name);
            }
            for (other, other_in_struct) in slots.iter().flatten().filter(|other| !std::ptr::eq(**other, entry)) {
                require!(
                    !in_struct && !other_in_struct && sharing_class(leaf) == sharing_class(other),
                    "the {side}s `{}` and `{name}` share location {location}, but not their type and qualifiers",
                    other.name
                );
            }
            slots[word as usize % 4] = Some(entry);
        }
    }
    Ok(())
}

/// What must be equal between the leaves in one location.
fn sharing_class(leaf: &Leaf) -> impl PartialEq {
    let kind = leaf.ty.kind().map(|kind| (kind.is_integer(), kind.size()));
    let interpolation = leaf.qualifiers.interpolation.unwrap_or(Interpolation::Smooth);
    (kind, interpolation, leaf.qualifiers.flags & (Flags::CENTROID | Flags::SAMPLE | Flags::PATCH))
}
