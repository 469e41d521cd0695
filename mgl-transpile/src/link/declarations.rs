//! Several declarations of one global, in the shader objects of a stage or, for uniforms and blocks, of a program
//! (GLSL 4.60 §4.3 and §4.3.9).

use mgl_ir::layout::Layout;
use mgl_ir::{Flags, MatrixOrder, Member, Module, Packing, Profile, Qualifiers, Storage, Type, Variable};
use rustc_hash::FxHashMap;

use super::{LinkError, Result, Warnings, require};
use crate::varying::{inherit, interface_name, is_builtin};

/// What makes uniforms or blocks of different stages the same one.
pub fn uniform_identity(module: &Module, id: mgl_ir::VarId) -> (Storage, bool, String) {
    let variable = &module[id];
    let Qualifiers { location, binding, offset, .. } = variable.qualifiers;
    let name = match (module.version.profile, location, binding) {
        (Profile::Spirv, Some(location), _) => format!("location {location}"),
        (Profile::Spirv, None, Some(binding)) if variable.ty.is_block() => format!("binding {binding}"),
        (Profile::Spirv, None, Some(binding)) => format!("{} at binding {binding}, {offset:?}", variable.ty),
        (Profile::Spirv, None, None) => format!("{id:?} of the {} stage", module.stage.name()),
        // Each stage has subroutine uniforms of its own.
        _ if matches!(variable.ty.innermost(), Type::Subroutine(_)) => {
            format!("{} of the {} stage", variable.name, module.stage.name())
        }
        _ => interface_name(variable).to_owned(),
    };
    (variable.storage, variable.ty.is_block(), name)
}

/// Checks the uniforms and blocks that stages share, and gives each stage the same declaration.
pub fn unify_uniforms(modules: &mut [Module], warnings: &mut Warnings) -> Result {
    let uniforms = |module: &Module| -> Vec<_> {
        let declared = module.globals_in(Storage::Uniform).chain(module.globals_in(Storage::Buffer));
        declared.map(|(id, _)| (id, uniform_identity(module, id))).collect()
    };
    let mut unified: FxHashMap<_, Variable> = FxHashMap::default();
    for module in modules.iter() {
        for (id, identity) in uniforms(module) {
            match unified.get_mut(&identity) {
                // SPIR-V lays out each declaration of a block by itself.
                Some(known) if module.version.profile == Profile::Spirv => {
                    known.initializer = known.initializer.take().or(module[id].initializer.clone());
                    let alike = known.ty.is_block() || differ_only_in_names(&known.ty, &module[id].ty);
                    require!(alike, "the uniforms at {} have different types", identity.2);
                }
                Some(known) => reconcile(known, &module[id], warnings)?,
                None => drop(unified.insert(identity, module[id].clone())),
            }
        }
    }
    check_member_names(unified.values())?;
    for module in modules.iter_mut() {
        for (id, identity) in uniforms(module) {
            let (is_spirv, own, shared) =
                (module.version.profile == Profile::Spirv, &mut module[id], &unified[&identity]);
            if is_spirv {
                own.initializer = shared.initializer.clone();
                continue;
            }
            // Memory qualifiers are each stage's own.
            let ty = merge_types(&own.ty, &shared.ty).unwrap_or_else(|| shared.ty.clone());
            let qualifiers = Qualifiers { flags: own.qualifiers.flags, ..shared.qualifiers.clone() };
            *own = Variable { ty, qualifiers, ..shared.clone() };
        }
    }
    Ok(())
}

fn differ_only_in_names(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Array(a), Type::Array(b)) => a.length == b.length && differ_only_in_names(&a.element, &b.element),
        (Type::Struct(a), Type::Struct(b)) => {
            a.members.len() == b.members.len()
                && a.members.iter().zip(&b.members).all(|(a, b)| differ_only_in_names(&a.ty, &b.ty))
        }
        _ => a == b,
    }
}

/// A member of a block without an instance name is a global name, so no other global may have it.
pub fn check_member_names<'a>(globals: impl Iterator<Item = &'a Variable>) -> Result {
    let mut owners: FxHashMap<&str, &Variable> = FxHashMap::default();
    for variable in globals.filter(|variable| !is_builtin(variable) && variable.span.column != 0) {
        let names: Vec<&str> = match (variable.ty.is_block(), variable.name.is_empty()) {
            (true, true) => variable.ty.members().iter().map(|member| &*member.name).collect(),
            (false, false) => vec![&variable.name],
            _ => continue,
        };
        for name in names {
            let other = owners.insert(name, variable).filter(|other| other.ty.is_block() || variable.ty.is_block());
            require!(other.is_none(), "`{name}` is declared both in a block and outside that block");
        }
    }
    Ok(())
}

/// Checks that `other` declares the same global as `known`, and adds what it says to `known`.
pub fn reconcile(known: &mut Variable, other: &Variable, warnings: &mut Warnings) -> Result {
    let name = interface_name(other);
    require!(known.storage == other.storage, "`{name}` is declared with different storage qualifiers");
    let either_implicit = is_builtin(other) && !(known.redeclared && other.redeclared);
    let ty = merge_types(&known.ty, &other.ty);
    let ty = ty.ok_or_else(|| match other.ty.is_block() {
        true => LinkError::new(format_args!("the declarations of the block `{name}` do not match")),
        false => LinkError::new(format_args!("`{name}` is declared as both {} and {}", known.ty, other.ty)),
    })?;
    if other.ty.is_block() && !either_implicit {
        check_blocks_match(known, other, warnings)?;
    }
    known.ty = ty;

    let (ours, theirs) = (&mut known.qualifiers, &other.qualifiers);
    for (qualifier, ours, theirs) in [
        ("location", &mut ours.location, theirs.location),
        ("component", &mut ours.component, theirs.component),
        ("index", &mut ours.index, theirs.index),
        ("binding", &mut ours.binding, theirs.binding),
        ("offset", &mut ours.offset, theirs.offset),
        ("stream", &mut ours.stream, theirs.stream),
        ("xfb_offset", &mut ours.xfb_offset, theirs.xfb_offset),
    ] {
        require!(ours.zip(theirs).is_none_or(|(a, b)| a == b), "`{name}` is given different values of `{qualifier}`");
        *ours = ours.or(theirs);
    }
    require!(ours.format == theirs.format, "`{name}` is declared with different image formats");
    if is_builtin(other) {
        require!(
            either_implicit || ours.interpolation == theirs.interpolation,
            "`{name}` is redeclared with different interpolation"
        );
    } else {
        let differing = ours.flags ^ theirs.flags;
        if differing.intersects(Flags::CENTROID | Flags::SAMPLE | Flags::PATCH | Flags::INVARIANT) {
            warnings.forgive(format_args!("`{name}` is declared with different qualifiers"))?;
        }
    }
    ours.flags |= theirs.flags - Flags::MEMORY;
    ours.flags -= (ours.flags - theirs.flags) & (Flags::READONLY | Flags::WRITEONLY | Flags::CONST);
    ours.interpolation = ours.interpolation.or(theirs.interpolation);

    if let (Some(ours), Some(theirs)) = (&known.initializer, &other.initializer) {
        require!(ours.values == theirs.values, "`{name}` has initialisers that differ");
    }
    known.initializer = known.initializer.take().or(other.initializer.clone());
    known.max_index = known.max_index.max(other.max_index);
    known.member_max_index.extend(&other.member_max_index);
    known.statically_read |= other.statically_read;
    known.statically_written |= other.statically_written;
    known.redeclared |= other.redeclared;
    Ok(())
}

/// The type that two declarations have in common, where either may leave an array unsized. Qualifiers are `a`'s.
fn merge_types(a: &Type, b: &Type) -> Option<Type> {
    match (a, b) {
        _ if a == b => Some(a.clone()),
        (Type::Array(a), Type::Array(b)) if a.length.zip(b.length).is_none_or(|(a, b)| a == b) => {
            Some(Type::array(merge_types(&a.element, &b.element)?, a.length.or(b.length)))
        }
        (Type::Struct(a), Type::Struct(b)) if a.name == b.name && a.members.len() == b.members.len() => {
            let merge = |(a, b): (&Member, &Member)| {
                Some(Member { ty: merge_types(&a.ty, &b.ty).filter(|_| a.name == b.name)?, ..a.clone() })
            };
            let members = a.members.iter().zip(&b.members).map(merge).collect::<Option<_>>()?;
            Some(Type::Struct(mgl_ir::StructType { members, ..(**a).clone() }.into()))
        }
        _ => None,
    }
}

fn check_blocks_match(a: &Variable, b: &Variable, warnings: &mut Warnings) -> Result {
    let name = interface_name(a);
    require!(a.name.is_empty() == b.name.is_empty(), "the block `{name}` has an instance name in only one shader");
    let is_buffer = matches!(a.storage, Storage::Uniform | Storage::Buffer);
    require!(is_buffer || a.name == b.name, "the block `{name}` has different instance names within a stage");
    let packing = |block: &Variable| block.qualifiers.packing.unwrap_or(Packing::Shared);
    require!(packing(a) == packing(b), "the block `{name}` is declared with different layouts");
    // An array that only one declaration sizes moves what follows it.
    let offsets = |block: &Variable| {
        let ty = merge_types(&block.ty, &a.ty).and_then(|ty| merge_types(&ty, &b.ty)).unwrap_or(Type::Void);
        Layout::of_block(&Variable { ty, ..block.clone() })
            .members()
            .iter()
            .map(|(offset, _)| *offset)
            .collect::<Vec<_>>()
    };
    require!(!is_buffer || offsets(a) == offsets(b), "the members of the block `{name}` lie at different offsets");
    for (ours, theirs) in a.ty.innermost().members().iter().zip(b.ty.innermost().members()) {
        let effective = |block: &Variable, member: &Member| {
            let Qualifiers { flags, interpolation, matrix_order, location, component, .. } =
                inherit(&block.qualifiers, &member.qualifiers);
            let row_major = matrix_order == Some(MatrixOrder::RowMajor) && member.ty.contains(&Type::is_matrix);
            (
                (flags - Flags::MEMORY - Flags::PRECISE, interpolation, row_major, location, component),
                flags & Flags::MEMORY,
            )
        };
        let (member, ours, theirs) = (&ours.name, effective(a, ours), effective(b, theirs));
        require!(ours.0 == theirs.0, "`{member}` of the block `{name}` is declared with different qualifiers");
        if ours.1 != theirs.1 {
            warnings.forgive(format_args!("`{member}` of the block `{name}` has different memory qualifiers"))?;
        }
    }
    Ok(())
}
