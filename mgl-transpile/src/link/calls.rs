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

pub fn check(module: &Module) -> Result {
    let mut visits = vec![Visit::New; module.functions.len()];
    if let Some(entry) = module.entry {
        visit(module, entry, 0, true, &mut visits)?;
    }
    // GLSL 4.60 §6.1.2 forbids recursion even where it never runs.
    module.functions.ids().try_for_each(|function| visit(module, function, 0, false, &mut visits).map(drop))
}

fn visit(module: &Module, id: FunctionId, depth: usize, reached: bool, visits: &mut [Visit]) -> Result<usize> {
    let name = &module[id].name;
    require!(visits[id.index()] != Visit::Open, "the function `{name}` has static recursion");
    let known = if let Visit::Done(height) = visits[id.index()] { Some(height) } else { None };
    require!(depth + known.unwrap_or(0) <= MAX_CALL_DEPTH, "calls nest deeper than the limit of {MAX_CALL_DEPTH}");
    if let Some(height) = known {
        return Ok(height);
    }
    require!(module[id].body.is_some() || !reached, "the function `{name}` is called but never defined");
    visits[id.index()] = Visit::Open;
    let mut callees = Vec::new();
    for_each_statement(module[id].body.as_deref().unwrap_or(&[]), &mut |statement| match statement.kind {
        StatementKind::Call { callee: Callee::Function(function), .. } => callees.push(function),
        StatementKind::Call { callee: Callee::Subroutine(uniform), .. } => {
            callees.extend(subroutines_of(module, module.ty(uniform)));
        }
        _ => {}
    });
    let mut height = 0;
    for callee in callees {
        height = height.max(1 + visit(module, callee, depth + 1, reached, visits)?);
    }
    visits[id.index()] = Visit::Done(height);
    Ok(height)
}
