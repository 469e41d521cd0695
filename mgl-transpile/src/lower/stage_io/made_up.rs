//! The stages that GL does without but a device needs.

use mgl_ir::{BuiltIn, Module, Span, Stage, Storage, Type, Variable};

use crate::Hidden;
use crate::link::LinkedStage;
use crate::lower::Context;
use crate::varying::{is_per_vertex, leaves, vertex_type};

/// A stage that does nothing.
pub fn empty(stage: Stage) -> Module {
    let mut module = Module::new(stage);
    module.define_main(Vec::new());
    module
}

/// A control stage that hands on what the evaluation stage reads, with the default levels (GL 4.6 §11.2.2).
pub fn control(evaluation: &LinkedStage, cx: &Context) -> Module {
    let vertices = if cx.key.patch_vertices == 0 { 3 } else { u32::from(cx.key.patch_vertices) };
    let mut module = Module::new(Stage::TessControl);
    module.layout.patch_vertices = Some(vertices);
    let b = module.build(Span::default());
    let invocation = b.builtin(Storage::Input, BuiltIn::InvocationId, Type::INT);
    let stage = Stage::TessEvaluation;
    for (id, input) in evaluation.active(Storage::Input).filter(|(_, input)| is_per_vertex(stage, input)) {
        let ty = Type::array(vertex_type(stage, input), vertices);
        let output = Variable { storage: Storage::Output, ty, statically_read: false, ..input.clone() };
        let [from, to] = [input.clone(), output].map(|variable| b.index(b.var(b.add_variable(variable)), invocation));
        for leaf in leaves(stage, input).iter().filter(|leaf| evaluation.usage.touches(id, 1, &leaf.path)) {
            let [from, to] =
                [from, to].map(|vertex| leaf.path.iter().fold(vertex, |whole, &index| b.part(whole, index)));
            b.store(to, from);
        }
    }
    for (level, value) in
        [(BuiltIn::TessLevelOuter, Hidden::TessLevelOuter), (BuiltIn::TessLevelInner, Hidden::TessLevelInner)]
    {
        let places = b.parts(b.builtin(Storage::Output, level, Type::array(Type::FLOAT, value.words())));
        places.into_iter().zip(b.parts(cx.hidden_float(&b, value))).for_each(|(place, value)| b.store(place, value));
    }
    let body = b.finish();
    module.define_main(body);
    module
}
