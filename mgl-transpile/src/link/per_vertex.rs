//! Redeclarations of `gl_PerVertex` (GLSL 4.60 §7.1.7): all shaders that use one interface's block must redeclare it
//! alike, or none may; and in a separable program they must. The meaning is clear anyway, so all this is forgiven.

use std::collections::BTreeSet;

use mgl_ir::{BuiltIn, Module, Profile, Storage};

use super::{Result, Warnings};
use crate::varying::{is_builtin, is_per_vertex};

#[derive(PartialEq)]
enum Declaration {
    Implicit,
    Members(BTreeSet<BuiltIn>),
}

/// How a shader declares one side's block; `None` if it does not use it, or redeclares only single members.
fn declaration(module: &Module, storage: Storage) -> Option<Declaration> {
    use BuiltIn::*;
    let builtins = || module.globals_in(storage).map(|(_, variable)| variable).filter(|variable| is_builtin(variable));
    if let Some(block) = builtins().find(|variable| is_per_vertex(module.stage, variable)) {
        let members = block.ty.innermost().members().iter().filter_map(|member| member.qualifiers.builtin);
        return Some(if block.redeclared { Declaration::Members(members.collect()) } else { Declaration::Implicit });
    }
    let is_member =
        |builtin: &BuiltIn| !matches!(builtin, Layer | ViewportIndex | PrimitiveId | TessLevelOuter | TessLevelInner);
    let members = |redeclared| {
        let chosen = builtins().filter(move |variable| storage == Storage::Output && variable.redeclared == redeclared);
        chosen.filter_map(|variable| variable.qualifiers.builtin).filter(is_member).collect::<BTreeSet<_>>()
    };
    // These can be redeclared only with their block.
    match members(true) {
        redeclared if redeclared.contains(&Position) || redeclared.contains(&PointSize) => {
            Some(Declaration::Members(redeclared))
        }
        redeclared => (redeclared.is_empty() && !members(false).is_empty()).then_some(Declaration::Implicit),
    }
}

fn check_alike(mut declarations: impl Iterator<Item = Declaration>, warnings: &mut Warnings) -> Result {
    match declarations.next() {
        Some(first) if declarations.any(|other| other != first) => {
            warnings.forgive(format_args!("gl_PerVertex is not redeclared alike in all shaders that use it"))
        }
        _ => Ok(()),
    }
}

/// Checks the shader objects of one stage.
pub fn check_objects(objects: &[&Module], warnings: &mut Warnings) -> Result {
    [Storage::Input, Storage::Output]
        .into_iter()
        .try_for_each(|storage| check_alike(objects.iter().filter_map(|object| declaration(object, storage)), warnings))
}

/// Checks two consecutive stages.
pub fn check_stages(producer: &Module, consumer: &Module, separable: bool, warnings: &mut Warnings) -> Result {
    let read = declaration(consumer, Storage::Input);
    if separable && read == Some(Declaration::Implicit) && consumer.version.profile != Profile::Es {
        return warnings.forgive(format_args!("a separable program must redeclare gl_PerVertex to use gl_in"));
    }
    check_alike(read.into_iter().chain(declaration(producer, Storage::Output)), warnings)
}
