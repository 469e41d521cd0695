//! A vertex stage's numbers. Vulkan's instance index starts at the base instance, and its base vertex is the first
//! vertex of a draw that has no indices; ESSL has no draw parameters at all.

use mgl_ir::{Builder, BuiltIn, ExprId, Module, ScalarKind, Storage, Type};

use crate::lower::{Context, substitute};
use crate::{Hidden, Lacks};

pub fn lower(module: &mut Module, cx: &Context) {
    let native = !cx.lacks(Lacks::DRAW_PARAMETERS);
    let input = |b: &Builder, which| b.convert(b.builtin(Storage::Input, which, Type::INT), ScalarKind::Int);
    let base_instance =
        |b: &Builder| if native { input(b, BuiltIn::BaseInstance) } else { cx.hidden_int(b, Hidden::BaseInstance) };
    let mut replace = |which, formula: &dyn Fn(&Builder, ExprId) -> ExprId| {
        if let Some(variable) = module.find_builtin(Storage::Input, which) {
            // SPIR-V may declare these unsigned.
            let kind = module[variable].ty.kind().unwrap_or(ScalarKind::Int);
            substitute(module, variable, |b, own| b.convert(formula(b, b.convert(own, ScalarKind::Int)), kind));
        }
    };
    if native {
        replace(BuiltIn::BaseVertex, &|b, own| b.mul(own, cx.hidden_int(b, Hidden::Indexed)));
        replace(BuiltIn::DrawId, &|b, own| b.add(own, cx.hidden_int(b, Hidden::DrawId)));
    } else {
        replace(BuiltIn::BaseVertex, &|b, _| cx.hidden_int(b, Hidden::BaseVertex));
        replace(BuiltIn::BaseInstance, &|b, _| base_instance(b));
        replace(BuiltIn::DrawId, &|b, _| cx.hidden_int(b, Hidden::DrawId));
    }
    if cx.lacks(Lacks::BASE_VERTEX) {
        replace(BuiltIn::VertexId, &|b, own| b.add(own, cx.hidden_int(b, Hidden::VertexIdOffset)));
    }
    if cx.target.is_essl() {
        replace(BuiltIn::InstanceIndex, &|b, _| b.add(input(b, BuiltIn::InstanceId), base_instance(b)));
    } else {
        replace(BuiltIn::InstanceId, &|b, _| b.sub(input(b, BuiltIn::InstanceIndex), base_instance(b)));
    }
}
