//! Finds how often a loop runs, by running its test and its step on constants.

use rustc_hash::{FxHashMap, FxHashSet};

use super::size;
use crate::visit::for_each_statement;
use crate::{Constant, ExprId, ExprKind, Module, Statement, StatementKind, VarId};

/// A loop that runs more often is not unrolled.
pub const MAX_UNROLLED_TRIPS: usize = 32;
/// Once unrolling has made this many statements and expression nodes in a module, the remaining loops stay.
pub const MAX_UNROLLED_NODES: usize = 50_000;
/// A loop whose test and step are larger is not worth running to find out.
const MAX_STEP_NODES: usize = 64;

/// The trips of a loop whose first statement is its only way out, given the values of locals before it.
pub(super) fn trip_count(
    module: &Module,
    body: &[Statement],
    continuing: &[Statement],
    known: &[Option<ExprId>],
) -> Option<usize> {
    let (test, work) = body.split_first()?;
    let exit = test.kind.break_condition()?;
    let steps = size(module, continuing).saturating_add(module[exit].size as usize);
    if steps > MAX_STEP_NODES || jumps_out(work, false) {
        return None;
    }
    let mut values = Values { module, before: known, unknown: FxHashSet::default(), stepped: FxHashMap::default() };
    for_each_statement(work, &mut |statement| values.unknown.extend(module.written_variables(&statement.kind)));
    for trip in 0..=MAX_UNROLLED_TRIPS {
        if values.evaluate(exit)?.as_bool()? {
            return Some(trip);
        }
        for step in continuing {
            let StatementKind::Store { place, value } = step.kind else { return None };
            let variable = module.root(place)?;
            let is_tracked = module[place].depth == 1 && !module[variable].storage.is_global();
            values.stepped.insert(variable, values.evaluate(value).filter(|_| is_tracked));
        }
    }
    None
}

/// What is known of the variables while a loop runs.
struct Values<'a> {
    module: &'a Module,
    before: &'a [Option<ExprId>],
    /// Those that the loop's body writes.
    unknown: FxHashSet<VarId>,
    /// Those that its step has written.
    stepped: FxHashMap<VarId, Option<Constant>>,
}

impl Values<'_> {
    fn evaluate(&self, expr: ExprId) -> Option<Constant> {
        match self.module[expr].kind {
            ExprKind::Variable(variable) if self.unknown.contains(&variable) => None,
            ExprKind::Variable(variable) => match self.stepped.get(&variable) {
                Some(value) => value.clone(),
                None => self.module.as_constant(self.before[variable.index()]?).cloned(),
            },
            _ => self.module.evaluate_with(expr, &|operand| self.evaluate(operand)),
        }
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
