//! Finds how often a loop runs, by running its test and its step on constants.

use rustc_hash::FxHashMap;

use super::fold::written_in;
use crate::{Constant, ExprId, ExprKind, Module, Statement, StatementKind, VarId};

/// A loop that runs more often is not unrolled.
pub const MAX_UNROLLED_TRIPS: usize = 32;
/// Once unrolling has made this many statements and expression nodes in a module, the remaining loops stay.
pub const MAX_UNROLLED_NODES: usize = 50_000;

/// The trips of a loop whose first statement is its only way out, given the values of locals before it.
pub(super) fn trip_count(
    module: &Module,
    body: &[Statement],
    continuing: &[Statement],
    known: &FxHashMap<VarId, Constant>,
) -> Option<usize> {
    let (test, work) = body.split_first()?;
    let exit = test.kind.break_condition()?;
    if jumps_out(work, false) {
        return None;
    }
    let mut values = known.clone();
    let unknown = written_in(module, work);
    for trip in 0..=MAX_UNROLLED_TRIPS {
        unknown.iter().for_each(|variable| drop(values.remove(variable)));
        if evaluate(module, exit, &values)?.as_bool()? {
            return Some(trip);
        }
        for step in continuing {
            let StatementKind::Store { place, value } = step.kind else { return None };
            let variable = module.root(place)?;
            let is_tracked = module[place].depth == 1 && !module[variable].storage.is_global();
            match evaluate(module, value, &values).filter(|_| is_tracked) {
                Some(value) => values.insert(variable, value),
                None => values.remove(&variable),
            };
        }
    }
    None
}

fn evaluate(module: &Module, expr: ExprId, values: &FxHashMap<VarId, Constant>) -> Option<Constant> {
    match module[expr].kind {
        ExprKind::Variable(variable) => values.get(&variable).cloned(),
        _ => module.evaluate_with(expr, &|operand| evaluate(module, operand, values)),
    }
}

/// Whether a `Break` or a `Continue` in a block belongs to the loop around it.
fn jumps_out(block: &[Statement], in_switch: bool) -> bool {
    block.iter().any(|statement| match &statement.kind {
        StatementKind::Break => !in_switch,
        StatementKind::Continue => true,
        StatementKind::Loop { .. } => false,
        other => {
            let in_switch = in_switch || matches!(other, StatementKind::Switch { .. });
            other.blocks().into_iter().any(|inner| jumps_out(inner, in_switch))
        }
    })
}
