//! Folds constants, carrying the known values of locals forward, and drops the branches that cannot run.
//!
//! Afterwards no node has only constant operands, no constant index is out of range (which a compiler would refuse even
//! in code that never runs), and nothing follows a jump. Loops that the caller wants are unrolled on the way, since
//! this is where a counter's first value is known.

use rustc_hash::{FxHashMap, FxHashSet};

use super::size;
use super::unroll::{MAX_UNROLLED_NODES, trip_count};
use crate::visit::{for_each_statement, rewrite_bodies};
use crate::{BinaryOp, Block, Builder, Constant, ExprId, ExprKind, Module, Statement, StatementKind, Storage, VarId};

/// Says whether a loop with this body should be unrolled.
pub(super) type WantsUnrolling<'a> = &'a dyn Fn(&Module, &[Statement]) -> bool;

pub(super) fn fold(module: &mut Module, wants_unrolling: WantsUnrolling<'_>) {
    let written: FxHashSet<_> = module.bodies().flat_map(|body| written_in(module, body)).collect();
    let fixed: FxHashMap<_, _> = (module.globals_in(Storage::Private).filter(|(id, _)| !written.contains(id)))
        .filter_map(|(id, global)| Some((id, global.initializer.clone().filter(is_small)?)))
        .collect();
    let mut folder = Folder { fixed, known: FxHashMap::default(), wants_unrolling, budget: MAX_UNROLLED_NODES };
    rewrite_bodies(module, |b, _, body| {
        folder.known.clear();
        folder.block(b, body);
    });
}

/// A larger table stays in its variable, since a writer looks at a constant wherever it is used.
fn is_small(constant: &Constant) -> bool {
    constant.values.len() <= 256
}

pub(super) fn written_in(module: &Module, block: &[Statement]) -> Vec<VarId> {
    let mut written = Vec::new();
    for_each_statement(block, &mut |statement| written.extend(module.written_variables(&statement.kind)));
    written
}

struct Folder<'a> {
    /// Private globals that keep their first value.
    fixed: FxHashMap<VarId, Constant>,
    known: FxHashMap<VarId, Constant>,
    wants_unrolling: WantsUnrolling<'a>,
    budget: usize,
}

impl Folder<'_> {
    /// Appends a folded block, and says whether it ends in a jump.
    fn block(&mut self, b: &Builder<'_>, block: Block) -> bool {
        block.into_iter().any(|statement| self.statement(b.at(statement.span), statement.kind))
    }

    fn statement(&mut self, b: &Builder<'_>, mut statement: StatementKind) -> bool {
        let span = b.span();
        // What is written is not read, so only its indices may fold.
        let written: Vec<_> = b.module().written_variables(&statement).collect();
        let before = match statement {
            StatementKind::Store { value, .. } => Some(self.expression(b, value)),
            _ => None,
        };
        written.iter().for_each(|variable| drop(self.known.remove(variable)));
        match (&mut statement, before) {
            (StatementKind::Store { place, value }, Some(folded)) => {
                (*place, *value) = (self.expression(b, *place), folded);
                let module = b.module();
                if let (ExprKind::Variable(local), Some(value)) =
                    (&module[*place].kind, module.as_constant(folded).filter(|value| is_small(value)))
                    && !module[*local].storage.is_global()
                {
                    self.known.insert(*local, value.clone());
                }
            }
            _ => statement.for_each_operand_mut(|operand| *operand = self.expression(b, *operand)),
        }
        match &mut statement {
            StatementKind::If { condition, accept, reject } => {
                let outcome = b.module().as_constant(*condition).and_then(Constant::as_bool);
                if let Some(outcome) = outcome {
                    return self.block(b, std::mem::take(if outcome { accept } else { reject }));
                }
            }
            StatementKind::Loop { body, continuing } => {
                if let Some(unrolled) = self.unrolled(b, body, continuing) {
                    return self.block(b, unrolled);
                }
            }
            _ => {}
        }
        self.nested(b, &mut statement);
        let is_jump = statement.is_jump();
        b.at(span).push(statement);
        is_jump
    }

    /// Folds the inner blocks, any of which may run or not, after any other.
    fn nested(&mut self, b: &Builder<'_>, statement: &mut StatementKind) {
        let written: Vec<_> = statement.blocks().into_iter().flat_map(|inner| written_in(&b.module(), inner)).collect();
        let forget = |known: &mut FxHashMap<_, _>| written.iter().for_each(|variable| drop(known.remove(variable)));
        // The test of a do-while must stay an `if`, however constant it is.
        let mut test = match statement {
            StatementKind::Loop { continuing, .. } => continuing.pop_if(|last| last.kind.break_condition().is_some()),
            _ => None,
        };
        for inner in statement.blocks_mut() {
            forget(&mut self.known);
            *inner = b.block(|| _ = self.block(b, std::mem::take(inner)));
        }
        forget(&mut self.known);
        if let (StatementKind::Loop { continuing, .. }, Some(mut test)) = (statement, test.take()) {
            test.kind.for_each_operand_mut(|operand| *operand = self.expression(b, *operand));
            continuing.push(test);
        }
    }

    fn unrolled(&mut self, b: &Builder<'_>, body: &[Statement], continuing: &[Statement]) -> Option<Block> {
        let module = b.module();
        if !(self.wants_unrolling)(&module, body) {
            return None;
        }
        let trips = trip_count(&module, body, continuing, &self.known)?;
        self.budget = self.budget.checked_sub(trips * (size(&module, body) + size(&module, continuing)))?;
        Some((0..trips).flat_map(|_| body[1..].iter().chain(continuing)).cloned().collect())
    }

    fn expression(&self, b: &Builder<'_>, expr: ExprId) -> ExprId {
        b.rewrite(expr, &mut |b, expr| {
            let reduced = self.reduce(b, expr).unwrap_or(expr);
            Some(b.module().fold(reduced))
        })
    }

    /// What a node comes to when only some of its operands are constant.
    fn reduce(&self, b: &Builder<'_>, expr: ExprId) -> Option<ExprId> {
        let truth = |expr| b.module().as_constant(expr).and_then(Constant::as_bool);
        match b.kind(expr) {
            ExprKind::Variable(id) => {
                self.known.get(&id).or(self.fixed.get(&id)).map(|value| b.constant(value.clone()))
            }
            ExprKind::Conditional(condition, accept, reject) => Some(if truth(condition)? { accept } else { reject }),
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                let (constant, other) = if truth(left).is_some() { (left, right) } else { (right, left) };
                Some(if truth(constant)? == (op == BinaryOp::And) { other } else { constant })
            }
            ExprKind::Member(base, member) => constructed_part(b, base, member),
            ExprKind::Index(base, index) => {
                let index = b.module().as_index(index)?;
                let last = b.ty(base).part_count().map_or(i32::MAX as u32, |count| count.saturating_sub(1));
                let valid = if (index as i32) < 0 { 0 } else { index.min(last) };
                constructed_part(b, base, valid).or_else(|| (valid != index).then(|| b.index(base, b.uint(valid))))
            }
            _ => None,
        }
    }
}

fn constructed_part(b: &Builder<'_>, whole: ExprId, index: u32) -> Option<ExprId> {
    let module = b.module();
    match &module[whole].kind {
        ExprKind::Construct(parts) if module.ty(whole).kind().is_none() => parts.get(index as usize).copied(),
        _ => None,
    }
}
