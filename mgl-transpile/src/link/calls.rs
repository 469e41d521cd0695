//! The call graph: every function that `main` can reach is defined, and none calls itself.

use mgl_ir::visit::for_each_statement;
use mgl_ir::{Callee, FunctionId, Module, StatementKind};

use super::{Result, require};
use crate::reflect::subroutines_of;

/// Passes recurse along calls, so longer chains are refused.
const MAX_CALL_DEPTH: usize = 128;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    New,
    Open,
    /// With the length of the longest chain of calls from it.
    Done(usize),
}

/// Checks a module without dead code, so that a call that can never run needs no definition.
pub fn check_definitions(module: &Module) -> Result {
    for callee in module.functions.ids().flat_map(|id| callees(module, id)).map(|id| &module[id]) {
        require!(callee.body.is_some(), "the function `{}` is called but never defined", callee.name);
    }
    Ok(())
}

fn callees(module: &Module, id: FunctionId) -> Vec<FunctionId> {
    let mut callees = Vec::new();
    for_each_statement(module[id].body.as_deref().unwrap_or(&[]), &mut |statement| match statement.kind {
        StatementKind::Call { callee: Callee::Function(function), .. } => callees.push(function),
        StatementKind::Call { callee: Callee::Subroutine(uniform), .. } => {
            callees.extend(subroutines_of(module, module.ty(uniform)));
        }
        _ => {}
    });
    callees
}

pub fn check_recursion(module: &Module) -> Result {
    let mut visits = vec![Visit::New; module.functions.len()];
    // GLSL 4.60 §6.1.2 forbids recursion even where it never runs.
    module.functions.ids().try_for_each(|function| visit(module, function, 0, &mut visits).map(drop))
}

fn visit(module: &Module, id: FunctionId, depth: usize, visits: &mut [Visit]) -> Result<usize> {
    let name = &module[id].name;
    require!(visits[id.index()] != Visit::Open, "the function `{name}` has static recursion");
    let known = if let Visit::Done(height) = visits[id.index()] { Some(height) } else { None };
    require!(depth + known.unwrap_or(0) <= MAX_CALL_DEPTH, "calls nest deeper than the limit of {MAX_CALL_DEPTH}");
    if let Some(height) = known {
        return Ok(height);
    }
    visits[id.index()] = Visit::Open;
    let mut height = 0;
    for callee in callees(module, id) {
        height = height.max(1 + visit(module, callee, depth + 1, visits)?);
    }
    visits[id.index()] = Visit::Done(height);
    Ok(height)
}
