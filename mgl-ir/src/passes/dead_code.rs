//! Removes what cannot affect an output, a buffer, an image or control flow.
//!
//! Assumes a linked module. Afterwards every defined function is reachable from the entry point, no store goes to a
//! local or private variable that nothing live reads, and every declared global is mentioned. Calls and loops stay.

use crate::visit::for_each_statement;
use crate::{Block, Direction, ExprId, ExprKind, Module, StatementKind, Storage, VarId};

/// An `if` that one round empties frees its condition for the next. The rare longer chain is left to the driver.
const ROUNDS: usize = 4;

pub(super) fn remove_unreachable_functions(module: &mut Module) {
    let mut reachable = vec![module.entry.is_none(); module.functions.len()];
    module.call_order().into_iter().for_each(|function| reachable[function.index()] = true);
    module.functions.iter_mut().filter(|(id, _)| !reachable[id.index()]).for_each(|(_, function)| function.body = None);
}

pub(super) fn remove_dead_code(module: &mut Module) {
    remove_unreachable_functions(module);
    for _ in 0..ROUNDS {
        let (live, mut lost_branch) = (live_variables(module), false);
        for function in module.functions.ids() {
            if let Some(mut body) = module[function].body.take() {
                sweep(module, &mut body, &live, &mut lost_branch);
                module[function].body = Some(body);
            }
        }
        if !lost_branch {
            break;
        }
    }
    let mut mentioned = vec![false; module.variables.len()];
    for expr in module.used_expressions() {
        if let ExprKind::Variable(variable) = module[expr].kind {
            mentioned[variable.index()] = true;
        }
    }
    module.globals.retain(|global| mentioned[global.index()]);
}

/// The variable that a statement stores to, if the store matters only when this shader reads it.
fn unobserved_target(module: &Module, statement: &StatementKind) -> Option<VarId> {
    let StatementKind::Store { place, .. } = statement else { return None };
    let is_hidden = |storage| matches!(storage, Storage::Local | Storage::Private | Storage::Parameter(Direction::In));
    module.root(*place).filter(|&root| is_hidden(module[root].storage))
}

fn live_variables(module: &Module) -> Vec<bool> {
    let mut pending: Vec<ExprId> = Vec::new();
    // The stores that matter once their variable does, each with the one before it to that variable.
    let (mut stores, mut last_store) = (Vec::new(), vec![None; module.variables.len()]);
    for body in module.bodies() {
        for_each_statement(body, &mut |statement| match unobserved_target(module, &statement.kind) {
            Some(target) => stores.push((&statement.kind, last_store[target.index()].replace(stores.len()))),
            None => statement.kind.for_each_operand(|&operand| pending.push(operand)),
        });
    }
    let (mut live, mut seen) = (vec![false; module.variables.len()], vec![false; module.expressions.len()]);
    while let Some(expr) = pending.pop() {
        match &module[expr].kind {
            _ if std::mem::replace(&mut seen[expr.index()], true) => {}
            ExprKind::Variable(variable) => {
                live[variable.index()] = true;
                for store in std::iter::successors(last_store[variable.index()].take(), |&store| stores[store].1) {
                    stores[store].0.for_each_operand(|&operand| pending.push(operand));
                }
            }
            other => other.for_each_operand(|&operand| pending.push(operand)),
        }
    }
    live
}

fn sweep(module: &Module, block: &mut Block, live: &[bool], lost_branch: &mut bool) {
    block.retain_mut(|statement| {
        let statement = &mut statement.kind;
        if statement.has_blocks() {
            statement.blocks_mut().into_iter().for_each(|inner| sweep(module, inner, live, lost_branch));
        }
        match statement {
            StatementKind::Call { result, .. } | StatementKind::Atomic { result, .. } => {
                result.take_if(|result| !live[result.index()]);
                true
            }
            StatementKind::If { accept, reject, .. } if accept.is_empty() && reject.is_empty() => {
                *lost_branch = true;
                false
            }
            _ => unobserved_target(module, statement).is_none_or(|target| live[target.index()]),
        }
    });
}
