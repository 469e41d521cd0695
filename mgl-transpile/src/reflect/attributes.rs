//! Locations of vertex inputs and fragment outputs: from the shader, else from the API, else the first that are free
//! (GL 4.6 §11.1.1 and §15.2.3). They are written into the variables' qualifiers.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use mgl_ir::{BuiltIn, Profile, Stage, Storage, VarId, Variable};
use mgl_state::program::Reflection;

use crate::link::{LinkedStage, Result, require};
use crate::varying::{builtin_attribute_location, leaves};
use crate::{LinkError, LinkOptions};

pub fn assign_inputs(stage: &mut LinkedStage, options: &LinkOptions, reflection: &mut Reflection) -> Result {
    let limit = options.context.limits.max_vertex_attribs.min(32);
    let builtins = stage.active(Storage::Input).filter_map(|(_, input)| input.qualifiers.builtin);
    let aliased = builtins.filter_map(builtin_attribute_location).fold(0, |mask, location| mask | 1 << location);
    reflection.builtin_attributes = aliased;

    let (mut generic, mut counted_twice, mut unplaced) = (0u32, 0, Vec::new());
    for id in own_variables(stage, Storage::Input) {
        let input = &stage.module[id];
        let (name, count) = (&input.name, location_count(input));
        counted_twice += leaves(Stage::Vertex, input).iter().filter(|leaf| leaf.words() > 4).count() as u32;
        match input.qualifiers.location.or(bound(&options.attribute_locations, input)) {
            Some(location) => {
                let mask = run(location, count, limit).ok_or_else(|| {
                    LinkError::new(format_args!("the attribute `{name}` at location {location} is past the limit"))
                })?;
                // Desktop GLSL lets attributes alias, if no path through the shader reads two of them.
                let may_alias = stage.module.version.profile != Profile::Es || stage.module.version.number < 300;
                require!(may_alias || generic & mask == 0, "the attribute `{name}` overlaps another at {location}");
                generic |= mask;
                stage.module[id].qualifiers.location = Some(location);
            }
            None => unplaced.push((id, count)),
        }
    }
    unplaced.sort_by_key(|&(_, count)| Reverse(count));
    for (id, count) in unplaced {
        let (location, mask) = first_free(generic | aliased, count, limit, &stage.module[id])?;
        generic |= mask;
        stage.module[id].qualifiers.location = Some(location);
    }
    require!(generic.count_ones() + counted_twice <= limit, "the vertex shader has too many attributes");
    reflection.generic_attributes = generic;
    Ok(())
}

pub fn assign_outputs(stage: &mut LinkedStage, options: &LinkOptions, reflection: &mut Reflection) -> Result {
    let limits = &options.context.limits;
    let outputs = own_variables(stage, Storage::Output);
    let (mut taken, mut unplaced) = (BTreeMap::new(), Vec::new());
    for &id in &outputs {
        let output = &mut stage.module[id];
        let explicit = output.qualifiers.location.map(|location| (location, output.qualifiers.index.unwrap_or(0)));
        let Some((location, index)) = explicit.or(bound(&options.fragment_locations, output)) else {
            unplaced.push((id, location_count(output)));
            continue;
        };
        (output.qualifiers.location, output.qualifiers.index) = (Some(location), Some(index));
        let name = &output.name;
        require!(index <= 1, "the output `{name}` has the index {index}");
        let limit = if index == 0 { limits.max_draw_buffers } else { limits.max_dual_source_draw_buffers };
        let mask = run(location, location_count(output), limit).ok_or_else(|| {
            LinkError::new(format_args!("the output `{name}` at location {location} is past the limit"))
        })?;
        reflection.color_outputs |= mask;
        for leaf in leaves(Stage::Fragment, output) {
            let (components, kind) = taken.entry((leaf.qualifiers.location, index)).or_insert((0, leaf.ty.kind()));
            let own = ((1u32 << leaf.words()) - 1) << leaf.qualifiers.component.unwrap_or(0).min(3);
            require!(*components & own == 0, "the output `{name}` overlaps another at location {location}");
            require!(*kind == leaf.ty.kind(), "the output `{name}` shares location {location} with another type");
            *components |= own;
        }
    }
    require!(
        stage.module.version.profile != Profile::Es || outputs.len() == 1 || unplaced.is_empty(),
        "in GLSL ES, each of several fragment outputs needs a location"
    );
    // In order of declaration, which is what programs that bind nothing expect.
    for (id, count) in unplaced {
        let (location, mask) = first_free(reflection.color_outputs, count, limits.max_draw_buffers, &stage.module[id])?;
        reflection.color_outputs |= mask;
        let qualifiers = &mut stage.module[id].qualifiers;
        (qualifiers.location, qualifiers.index) = (Some(location), Some(0));
    }
    for (id, output) in stage.active(Storage::Output) {
        let elements = 0..limits.max_draw_buffers.min(32);
        reflection.color_outputs |= match output.qualifiers.builtin {
            Some(BuiltIn::FragColor) => run(0, limits.max_draw_buffers, 32).unwrap_or(1),
            Some(BuiltIn::FragData) => elements.filter(|&i| stage.usage.touches(id, 0, &[i])).map(|i| 1 << i).sum(),
            _ => 0,
        };
    }
    Ok(())
}

fn own_variables(stage: &LinkedStage, storage: Storage) -> Vec<VarId> {
    stage.active(storage).filter(|(_, variable)| variable.qualifiers.builtin.is_none()).map(|(id, _)| id).collect()
}

fn location_count(variable: &Variable) -> u32 {
    leaves(Stage::Vertex, &Variable { storage: Storage::Input, ..variable.clone() }).len() as u32
}

/// What the API bound to a variable's name or, for an array, to that of its first element.
fn bound<T: Copy>(bindings: &BTreeMap<String, T>, variable: &Variable) -> Option<T> {
    let dimensions = crate::varying::dimensions(&variable.ty);
    (0..=dimensions).find_map(|count| bindings.get(&format!("{}{}", variable.name, "[0]".repeat(count))).copied())
}

/// The mask of a run of locations, if it ends within the limit.
fn run(first: u32, count: u32, limit: u32) -> Option<u32> {
    (first.checked_add(count)? <= limit.min(32)).then(|| (((1u64 << count) - 1) << first) as u32)
}

fn first_free(taken: u32, count: u32, limit: u32, variable: &Variable) -> Result<(u32, u32)> {
    let free = (0..limit).find_map(|first| Some((first, run(first, count, limit).filter(|mask| mask & taken == 0)?)));
    free.ok_or_else(|| LinkError::new(format_args!("there are not enough locations left for `{}`", variable.name)))
}
