//! A vertex stage's numbers. Vulkan's instance index starts at the base instance, and its base vertex is the first
//! vertex of a draw that has no indices; ESSL has no draw parameters at all.

use mgl_ir::{Builder, BuiltIn, ExprId, Module, ScalarKind, Storage, Type};

use super::extra_input;
use crate::link::LinkedStage;
use crate::lower::{Context, substitute};
use crate::{Hidden, KeyFlags, Lacks, Target, VertexInput};

/// The input that takes the base vertex and the base instance from an indirect draw's arguments.
const DRAW_VALUES: &str = "draw values";
/// The vertex input locations that every device has.
const LOCATIONS: u32 = 16;

/// Whether a stage needs a base vertex or a base instance that the device does not give it.
pub fn reads_draw_values(vertex: &LinkedStage, target: &Target) -> bool {
    let foreign = if target.is_essl() { BuiltIn::InstanceIndex } else { BuiltIn::InstanceId };
    let needing = [BuiltIn::BaseVertex, BuiltIn::BaseInstance, foreign].map(Some);
    target.lacks(Lacks::DRAW_PARAMETERS)
        && vertex.active(Storage::Input).any(|(_, input)| needing.contains(&input.qualifiers.builtin))
}

pub fn lower(module: &mut Module, cx: &Context) {
    let native = !cx.lacks(Lacks::DRAW_PARAMETERS);
    let input = |b: &Builder, which| b.convert(b.builtin(Storage::Input, which, Type::INT), ScalarKind::Int);
    let argument = |b: &Builder, index| b.part(extra_input(b, DRAW_VALUES, Type::Vector(ScalarKind::Int, 2)), index);
    // What core has taken out of a draw, because the device could not have it.
    let withheld = |b: &Builder, feature, value| if cx.lacks(feature) { cx.hidden_int(b, value) } else { b.int(0) };
    let if_indexed = |b: &Builder, value| b.mul(value, cx.hidden_int(b, Hidden::Indexed));
    let base_instance = |b: &Builder| match (native, cx.has(KeyFlags::DRAW_VALUES_AS_INPUT)) {
        (true, _) => b.add(input(b, BuiltIn::BaseInstance), withheld(b, Lacks::BASE_INSTANCE, Hidden::BaseInstance)),
        (_, true) => argument(b, 1),
        _ => cx.hidden_int(b, Hidden::BaseInstance),
    };
    let mut replace = |which, formula: &dyn Fn(&Builder, ExprId) -> ExprId| {
        if let Some(variable) = module.find_builtin(Storage::Input, which) {
            // SPIR-V may declare these unsigned.
            let kind = module[variable].ty.kind().unwrap_or(ScalarKind::Int);
            substitute(module, variable, |b, own| b.convert(formula(b, b.convert(own, ScalarKind::Int)), kind));
        }
    };
    replace(BuiltIn::BaseVertex, &|b, own| match (native, cx.has(KeyFlags::DRAW_VALUES_AS_INPUT)) {
        (true, _) => if_indexed(b, b.add(own, withheld(b, Lacks::BASE_VERTEX, Hidden::VertexIdOffset))),
        (_, true) => if_indexed(b, argument(b, 0)),
        _ => cx.hidden_int(b, Hidden::BaseVertex),
    });
    replace(BuiltIn::BaseInstance, &|b, _| base_instance(b));
    replace(BuiltIn::DrawId, &|b, own| {
        let counted = cx.hidden_int(b, Hidden::DrawId);
        if native { b.add(own, counted) } else { counted }
    });
    if cx.lacks(Lacks::BASE_VERTEX) {
        replace(BuiltIn::VertexId, &|b, own| b.add(own, cx.hidden_int(b, Hidden::VertexIdOffset)));
    }
    if cx.target.is_essl() {
        return replace(BuiltIn::InstanceIndex, &|b, _| b.add(input(b, BuiltIn::InstanceId), base_instance(b)));
    }
    replace(BuiltIn::InstanceId, &|b, _| b.sub(input(b, BuiltIn::InstanceIndex), base_instance(b)));
    if cx.lacks(Lacks::BASE_INSTANCE) {
        replace(BuiltIn::InstanceIndex, &|b, own| b.add(own, cx.hidden_int(b, Hidden::BaseInstance)));
    }
}

/// No vertex input location is free.
pub struct NoRoom;

/// Gives the input of a draw's values the lowest free location, if the finished stage has that input.
pub fn place_draw_values(module: &mut Module, attributes: &[VertexInput]) -> Result<Option<u32>, NoRoom> {
    let found = module.globals_in(Storage::Input).find(|(_, input)| &*input.name == DRAW_VALUES);
    let Some(input) = found.map(|(id, _)| id) else { return Ok(None) };
    let free = (0..LOCATIONS).find(|&location| attributes.iter().all(|taken| taken.location != location));
    module[input].qualifiers.location = Some(free.ok_or(NoRoom)?);
    Ok(free)
}
