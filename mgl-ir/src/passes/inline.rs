//! Puts the bodies of chosen functions in the place of their calls.
//!
//! Assumes no recursion. An opaque parameter becomes its argument's place, so afterwards every sampler and image is
//! reached straight from its uniform. A body that returns early runs inside a loop of one trip, which it breaks out of.

use rustc_hash::FxHashMap;

use super::{LimitError, size};
use crate::visit::{any_statement, for_each_statement_mut, walk_statements};
use crate::{
    Block, Builder, Callee, Direction, ExprId, ExprKind, Function, FunctionId, MAX_BLOCK_DEPTH, Module, Statement,
    StatementKind, Storage, VarId, Variable,
};

/// Inlining may add this many statements and expression nodes to a module.
pub const MAX_INLINED_NODES: usize = 250_000;

/// Inlines every function that takes a sampler, an image or an atomic counter, or something that holds one.
pub fn inline_opaque_parameters(module: &mut Module) -> Result<(), LimitError> {
    inline(module, |module, id| module[id].parameters.iter().any(|&parameter| module[parameter].ty.contains_opaque()))
}

/// Inlines the reachable calls of the functions that `choose` picks, and removes those functions.
pub fn inline(module: &mut Module, choose: impl Fn(&Module, FunctionId) -> bool) -> Result<(), LimitError> {
    let is_chosen = |id| Some(id) != module.entry && module[id].body.is_some() && choose(module, id);
    let chosen: Vec<bool> = module.functions.ids().map(is_chosen).collect();
    if !chosen.contains(&true) {
        return Ok(());
    }
    let (mut added, mut sizes) = (0usize, vec![0; chosen.len()]);
    for caller in module.call_order() {
        // Most functions call none of them.
        let is_wanted = |s: &Statement| matches!(s.kind, StatementKind::Call { callee: Callee::Function(id), .. } if chosen[id.index()]);
        let Some(body) = module[caller].body.take_if(|body| chosen[caller.index()] || any_statement(body, is_wanted))
        else {
            continue;
        };
        let (before, mut expected) = (size(module, &body), added);
        let b = module.build(Default::default());
        b.rewrite_block(body, &mut |b, statement| match statement {
            StatementKind::Call { callee: Callee::Function(id), ref arguments, result } if chosen[id.index()] => {
                expected = expected.saturating_add(sizes[id.index()] + arguments.len());
                if expected <= MAX_INLINED_NODES {
                    let callee = b.module()[id].clone();
                    expected += expand(b, callee, arguments, result);
                }
            }
            other => b.push(other),
        });
        let body = b.finish();
        sizes[caller.index()] = size(module, &body);
        // An opaque argument is repeated at each use of its parameter, so the body may have grown by more.
        added = expected.max(added.saturating_add(sizes[caller.index()].saturating_sub(before)));
        if added > MAX_INLINED_NODES {
            return Err(LimitError { what: "inlined operations", limit: MAX_INLINED_NODES });
        }
        check_depth(module, &body)?;
        module[caller].body = Some(body);
    }
    module.functions.iter_mut().filter(|(id, _)| chosen[id.index()]).for_each(|(_, function)| function.body = None);
    Ok(())
}

fn check_depth(module: &Module, body: &[Statement]) -> Result<(), LimitError> {
    let mut deepest = 0;
    walk_statements(body, |statement, blocks| {
        deepest = deepest.max(blocks);
        statement.kind.for_each_operand(|&operand| deepest = deepest.max(module[operand].depth));
    });
    match deepest {
        0..=MAX_BLOCK_DEPTH => Ok(()),
        _ => Err(LimitError { what: "levels of nesting", limit: MAX_BLOCK_DEPTH as usize }),
    }
}

/// Gives the members of the locals that it makes, which every later step walks.
fn expand(b: &Builder<'_>, callee: Function, arguments: &[ExprId], result: Option<VarId>) -> usize {
    let (mut renaming, mut copies) = (Renaming::default(), Vec::new());
    for (&parameter, &argument) in callee.parameters.iter().zip(arguments) {
        let Variable { storage, ty, .. } = b.module()[parameter].clone();
        if ty.contains_opaque() {
            renaming.places.insert(parameter, b.pin(argument));
            continue;
        }
        let copy = b.var(renaming.local(b, parameter));
        let argument = if storage == Storage::Parameter(Direction::In) { argument } else { b.pin(argument) };
        if storage != Storage::Parameter(Direction::Out) {
            b.store(copy, argument);
        }
        if storage != Storage::Parameter(Direction::In) {
            copies.push((argument, copy));
        }
    }
    let mut body = callee.body.unwrap_or_default();
    for_each_statement_mut(&mut body, &mut |statement| renaming.apply(b, &mut statement.kind));
    run_to_return(b, body, result.map(|result| b.var(result)));
    copies.into_iter().for_each(|(place, copy)| b.store(place, copy));
    renaming.locals.values().map(|&local| b.module()[local].ty.member_count()).sum()
}

/// Gives one expansion its own locals.
#[derive(Default)]
struct Renaming {
    locals: FxHashMap<VarId, VarId>,
    places: FxHashMap<VarId, ExprId>,
}

impl Renaming {
    fn local(&mut self, b: &Builder<'_>, original: VarId) -> VarId {
        *self.locals.entry(original).or_insert_with(|| {
            let original = b.module()[original].clone();
            b.add_variable(Variable { storage: Storage::Local, ..original })
        })
    }

    fn apply(&mut self, b: &Builder<'_>, statement: &mut StatementKind) {
        b.rewrite_operands(statement, &mut |b: &Builder<'_>, expr| {
            let ExprKind::Variable(id) = b.module()[expr].kind else { return None };
            let is_own = !b.module()[id].storage.is_global();
            is_own.then(|| self.places.get(&id).copied().unwrap_or_else(|| b.var(self.local(b, id))))
        });
        if let Some(result) = statement.result_mut() {
            *result = self.local(b, *result);
        }
    }
}

/// Appends a body, with each return turned into a store of the result and a way out.
fn run_to_return(b: &Builder<'_>, mut body: Block, result: Option<ExprId>) {
    let is_return = |statement: &Statement| matches!(statement.kind, StatementKind::Return(_));
    let give = |value: Option<ExprId>| result.zip(value).into_iter().for_each(|(place, value)| b.store(place, value));
    if let Some(Statement { kind: StatementKind::Return(value), .. }) = body.pop_if(|last| is_return(last)) {
        body.extend(b.block(|| give(value)));
    }
    if !any_statement(&body, is_return) {
        return b.extend(body);
    }
    let returned = b.keep_variable("returned", b.bool(false));
    let leaves = |inner: &Block| {
        any_statement(inner, |s| matches!(s.kind, StatementKind::Store { place, .. } if place == returned))
    };
    let body = b.block(|| {
        b.rewrite_block(body, &mut |b, statement| match statement {
            StatementKind::Return(value) => {
                give(value);
                b.store(returned, b.bool(true));
                b.push(StatementKind::Break);
            }
            StatementKind::Loop { .. } | StatementKind::Switch { .. } if statement.blocks().into_iter().any(leaves) => {
                b.push(statement);
                b.if_then(returned, || b.push(StatementKind::Break));
            }
            other => b.push(other),
        });
        b.push(StatementKind::Break);
    });
    b.push(StatementKind::Loop { body, continuing: Block::new() });
}
