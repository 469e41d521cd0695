//! What every way of running a stage elsewhere does to it: its interface goes, and its `main` becomes a function.

use mgl_ir::visit::{rewrite_expressions, rewrite_statements};
use mgl_ir::{
    Builder, Direction, ExprId, ExprKind, Function, Module, Qualifiers, Span, StatementKind, Storage, Type, VarId,
    Variable,
};
use rustc_hash::FxHashMap;

use super::record::is_for_patch;

pub fn private(module: &mut Module, name: &str, ty: Type) -> VarId {
    module.add_variable(Variable::new(name, ty, Storage::Private))
}

/// Moves the outputs into another storage, and gives each with the declaration that it had.
pub fn take_outputs(module: &mut Module, storage: Storage) -> Vec<(Variable, VarId)> {
    let outputs: Vec<_> = module.globals_in(Storage::Output).map(|(id, output)| (output.clone(), id)).collect();
    for (_, id) in &outputs {
        (module[*id].storage, module[*id].qualifiers) = (storage, Qualifiers::default());
    }
    outputs
}

/// Replaces each input by what `value` makes of its declaration, the vertex that is meant and the type that is read.
pub fn replace_inputs(module: &mut Module, value: impl Fn(&Builder, &Variable, Option<ExprId>, &Type) -> ExprId) {
    let inputs: FxHashMap<_, _> = module.globals_in(Storage::Input).map(|(id, input)| (id, input.clone())).collect();
    module.globals.retain(|global| !inputs.contains_key(global));
    rewrite_expressions(module, |b, expr| {
        let (place, vertex) =
            if let ExprKind::Index(array, index) = b.kind(expr) { (array, Some(index)) } else { (expr, None) };
        let ExprKind::Variable(id) = b.kind(place) else { return None };
        let input = inputs.get(&id)?;
        let is_per_vertex = input.ty.is_array() && !is_for_patch(input);
        (is_per_vertex == vertex.is_some()).then(|| value(b, input, vertex, &b.ty(expr)))
    });
}

/// Replaces a geometry stage's `EmitVertex` by what `emit` does with its stream, and `EndPrimitive` by `end`.
pub fn replace_emissions(module: &mut Module, emit: impl FnOnce(&Builder, ExprId), end: impl Fn(&Builder)) {
    let b = module.build(Span::default());
    let stream = b.add_variable(Variable::new("stream", Type::UINT, Storage::Parameter(Direction::In)));
    emit(&b, b.var(stream));
    let body = b.finish();
    let emit = module.functions.push(Function::new("emit", vec![stream], Type::Void, body));
    rewrite_statements(module, |b, statement| match statement {
        StatementKind::EmitVertex { stream } => _ = b.call(emit, &[b.uint(stream)]),
        StatementKind::EndPrimitive { .. } => end(b),
        other => b.push(other),
    });
}

/// Gives the module a new `main`, and finishes it. `fill` is given a function that calls the old one.
pub fn enclose(module: &mut Module, fill: impl FnOnce(&Builder, &dyn Fn())) {
    let shader = module.entry.take();
    let b = module.build(Span::default());
    fill(&b, &|| shader.into_iter().for_each(|shader| _ = b.call(shader, &[])));
    let body = b.finish();
    module.define_main(body);
    mgl_ir::passes::simplify(module);
    mgl_ir::passes::clamp_indices(module);
}
