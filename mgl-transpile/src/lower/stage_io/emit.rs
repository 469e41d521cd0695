//! Stores a stage's outputs wherever a vertex is complete: at the end of `main`, or before each `EmitVertex`.

use std::collections::BTreeSet;

use mgl_ir::visit::{for_each_statement, rewrite_statements};
use mgl_ir::{
    Builder, BuiltIn, ExprId, ExprKind, Flags, Function, Module, Span, Stage, StatementKind, Storage, Type, VarId,
};

use super::wiring::Wiring;
use super::{Outputs, capture};
use crate::lower::words::{gather, to_words};
use crate::lower::{Context, add_epilogue};
use crate::reflect::Capture;
use crate::{FeedbackRecord, Lacks, Linked};

/// The stores that complete a vertex: stream, place and value.
pub type Stores = Vec<(u32, ExprId, ExprId)>;

/// `capturing` is the stage's program, if transform feedback takes from this stage.
pub fn lower(
    module: &mut Module,
    outputs: &Outputs,
    wiring: &Wiring,
    capturing: Option<&Linked>,
    cx: &Context,
) -> Option<FeedbackRecord> {
    // A device without streams emits one of them in each pass, as stream 0.
    let only_stream = cx.lacks(Lacks::STREAMS).then_some(u32::from(cx.key.stream));
    let b = module.build(Span::default());
    let mut stores = Stores::new();
    let varyings = store_varyings(&b, outputs, wiring, &mut stores, cx);
    store_builtins(&b, outputs, wiring, &mut stores);
    let record = capturing.and_then(|linked| {
        let wanted = |capture: &&Capture| only_stream.is_none_or(|stream| stream == capture.stream());
        let captures: Vec<_> = linked.captures.iter().filter(wanted).collect();
        capture::Recorder { b: &b, outputs, wiring, varyings: &varyings, linked, cx }.record(&captures, &mut stores)
    });
    drop(b);

    let store_stream = |b: &Builder, stream| {
        stores.iter().filter(|(own, ..)| *own == stream).for_each(|&(_, place, value)| b.store(place, value));
    };
    if module.stage != Stage::Geometry {
        add_epilogue(module, |b| store_stream(b, 0));
        return record;
    }
    let device_stream = |stream| only_stream.map_or(Some(stream), |only| (stream == only).then_some(0));
    let mut streams = BTreeSet::new();
    for body in module.bodies() {
        for_each_statement(body, &mut |statement| {
            if let StatementKind::EmitVertex { stream } = statement.kind {
                streams.extend(device_stream(stream));
            }
        });
    }
    let functions: Vec<_> = (streams.into_iter())
        .map(|stream| {
            let b = module.build(Span::default());
            store_stream(&b, stream);
            let body = b.finish();
            (stream, module.functions.push(Function::new("complete_vertex", Vec::new(), Type::Void, body)))
        })
        .collect();
    rewrite_statements(module, |b, statement| match statement {
        StatementKind::EmitVertex { stream } => {
            if let Some(&(stream, function)) = functions.iter().find(|(own, _)| Some(*own) == device_stream(stream)) {
                b.call(function, &[]);
                b.push(StatementKind::EmitVertex { stream });
            }
        }
        StatementKind::EndPrimitive { stream } => {
            device_stream(stream).into_iter().for_each(|stream| b.push(StatementKind::EndPrimitive { stream }));
        }
        other => b.push(other),
    });
    record
}

/// Declares each location, and gives their variables.
fn store_varyings(b: &Builder, outputs: &Outputs, wiring: &Wiring, stores: &mut Stores, cx: &Context) -> Vec<VarId> {
    let mut contents = vec![[None; 4]; wiring.locations.len()];
    for (output, words) in outputs.list.iter().zip(&wiring.words) {
        let Some(&(first, _)) = words.first() else { continue };
        let kind = wiring.locations[first].kind();
        let value = output.flat_value.filter(|_| kind == mgl_ir::ScalarKind::Uint).unwrap_or(output.value);
        for (&(number, component), bits) in words.iter().zip(to_words(b, value, kind)) {
            contents[number][usize::from(component)] = Some(bits);
        }
    }

    let declare = |(number, contents): (usize, [Option<_>; 4])| {
        let variable = b.add_variable(wiring.variable(number, Storage::Output, None, cx));
        let mut value = gather(b, &contents.into_iter().flatten().collect::<Vec<_>>());
        if let Some(position) =
            outputs.value(BuiltIn::Position).filter(|_| wiring.locations[number].is_premultiplied(cx))
        {
            value = b.mul(value, b.part(position, 3));
        }
        stores.push((0, b.var(variable), value));
        variable
    };
    contents.into_iter().enumerate().map(declare).collect()
}

fn store_builtins(b: &Builder, outputs: &Outputs, wiring: &Wiring, stores: &mut Stores) {
    let passed_on =
        outputs.value(BuiltIn::Position).filter(|_| wiring.position).map(|value| (BuiltIn::Position, value));
    for &(which, value) in outputs.builtins.iter().chain(&passed_on) {
        let place = b.builtin(Storage::Output, which, b.ty(value));
        if outputs.written(which).any(|output| output.leaf.qualifiers.flags.contains(Flags::INVARIANT)) {
            let variable = b.module().root(place);
            variable.into_iter().for_each(|variable| b.module()[variable].qualifiers.flags |= Flags::INVARIANT);
        }
        match b.kind(value) {
            ExprKind::Construct(elements) if b.ty(value).is_array() => {
                stores.extend(b.parts(place).into_iter().zip(elements).map(|(place, value)| (0, place, value)));
            }
            _ => stores.push((0, place, value)),
        }
    }
}
