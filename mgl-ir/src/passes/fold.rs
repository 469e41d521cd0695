//! Folds constants, carrying the known values of locals forward, and drops the branches that cannot run.
//!
//! Afterwards no node has only constant operands, no constant index is out of range (which a compiler would refuse even
//! in code that never runs), and nothing follows a jump. Loops that the caller wants are unrolled on the way, since
//! this is where a counter's first value is known.

use super::size;
use super::unroll::{MAX_UNROLLED_NODES, trip_count};
use crate::visit::{for_each_statement, rewrite_bodies};
use crate::{BinaryOp, Block, Builder, Constant, ExprId, ExprKind, Module, Statement, StatementKind, Storage, VarId};

/// A loop within this many others is not searched ahead, since that visits a statement once for each loop around it.
const MAX_SEARCHED_LOOPS: usize = 8;

/// Says whether a loop with this body should be unrolled.
pub(super) type WantsUnrolling<'a> = &'a dyn Fn(&Module, &[Statement]) -> bool;

pub(super) fn fold(module: &mut Module, wants_unrolling: WantsUnrolling<'_>) {
    let known = fixed_globals(module);
    let mut folder =
        Folder { known, learnt: Vec::new(), forgotten: 0, loops: 0, wants_unrolling, budget: MAX_UNROLLED_NODES };
    rewrite_bodies(module, |b, _, body| folder.branch(b, body));
}

/// The values of the private globals that keep their first one.
fn fixed_globals(module: &mut Module) -> Vec<Option<ExprId>> {
    let mut known = vec![None; module.variables.len()];
    let fixed: Vec<_> = (module.globals_in(Storage::Private))
        .filter_map(|(id, global)| Some((id, global.initializer.clone().filter(is_small)?, global.span)))
        .collect();
    if !fixed.is_empty() {
        fixed.into_iter().for_each(|(id, value, span)| known[id.index()] = Some(module.build(span).constant(value)));
        module.bodies().for_each(|body| forget_written(module, body, &mut known));
    }
    known
}

/// A larger table stays in its variable, since a writer looks at a constant wherever it is used.
fn is_small(constant: &Constant) -> bool {
    constant.values.len() <= 256
}

fn forget_written(module: &Module, block: &[Statement], known: &mut [Option<ExprId>]) {
    for_each_statement(block, &mut |statement| {
        module.written_variables(&statement.kind).for_each(|variable| known[variable.index()] = None);
    });
}

struct Folder<'a> {
    /// The constant that each variable holds, if that is known.
    known: Vec<Option<ExprId>>,
    /// The locals that got a constant in the blocks that are open, in order.
    learnt: Vec<VarId>,
    /// How many of those have been forgotten all at once.
    forgotten: usize,
    /// The loops that are open.
    loops: usize,
    wants_unrolling: WantsUnrolling<'a>,
    budget: usize,
}

impl Folder<'_> {
    /// Appends a folded block, and says whether it ends in a jump.
    fn block(&mut self, b: &Builder<'_>, block: Block) -> bool {
        b.reserve(block.len());
        block.into_iter().any(|statement| self.statement(b.at(statement.span), statement.kind))
    }

    /// Appends a folded block that may run or not. Afterwards nothing is known of what it writes.
    fn branch(&mut self, b: &Builder<'_>, block: Block) {
        let outer = self.learnt.len();
        self.block(b, block);
        self.learnt.drain(outer..).for_each(|local| self.known[local.index()] = None);
        self.forgotten = self.forgotten.min(outer);
    }

    fn forget_locals(&mut self) {
        self.learnt[self.forgotten..].iter().for_each(|local| self.known[local.index()] = None);
        self.forgotten = self.learnt.len();
    }

    fn statement(&mut self, b: &Builder<'_>, mut statement: StatementKind) -> bool {
        let span = b.span();
        if let StatementKind::Store { place, value } = &mut statement {
            (*place, *value) = self.store(b, *place, *value);
        } else {
            // What is written is not read, so only its indices may fold.
            b.module().written_variables(&statement).for_each(|variable| self.known[variable.index()] = None);
            statement.for_each_operand_mut(|operand| *operand = self.expression(b, *operand));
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
        if statement.has_blocks() {
            self.nested(b, &mut statement);
        }
        let is_jump = statement.is_jump();
        b.at(span).push(statement);
        is_jump
    }

    fn store(&mut self, b: &Builder<'_>, place: ExprId, value: ExprId) -> (ExprId, ExprId) {
        let value = self.expression(b, value);
        let Some(root) = b.module().root(place) else { return (place, value) };
        self.known[root.index()] = None;
        let (place, module) = (self.expression(b, place), b.module());
        if module[place].depth == 1
            && !module[root].storage.is_global()
            && module.as_constant(value).is_some_and(is_small)
        {
            self.known[root.index()] = Some(value);
            self.learnt.push(root);
        }
        (place, value)
    }

    /// Folds the inner blocks. Each may run after those before it, and in a loop after itself and the rest too.
    fn nested(&mut self, b: &Builder<'_>, statement: &mut StatementKind) {
        let is_loop = matches!(statement, StatementKind::Loop { .. });
        if is_loop && self.loops >= MAX_SEARCHED_LOOPS {
            self.forget_locals();
        } else if is_loop && !self.learnt.is_empty() {
            statement.blocks().into_iter().for_each(|inner| forget_written(&b.module(), inner, &mut self.known));
        }
        // The test of a do-while must stay an `if`, however constant it is.
        let mut test = match statement {
            StatementKind::Loop { continuing, .. } => continuing.pop_if(|last| last.kind.break_condition().is_some()),
            _ => None,
        };
        self.loops += usize::from(is_loop);
        for inner in statement.blocks_mut() {
            *inner = b.block(|| self.branch(b, std::mem::take(inner)));
        }
        self.loops -= usize::from(is_loop);
        if let (StatementKind::Loop { continuing, .. }, Some(mut test)) = (statement, test.take()) {
            test.kind.for_each_operand_mut(|operand| *operand = self.expression(b, *operand));
            continuing.push(test);
        }
    }

    fn unrolled(&mut self, b: &Builder<'_>, body: &[Statement], continuing: &[Statement]) -> Option<Block> {
        let module = b.module();
        if self.loops >= MAX_SEARCHED_LOOPS || !(self.wants_unrolling)(&module, body) {
            return None;
        }
        let trips = trip_count(&module, body, continuing, &self.known)?;
        self.budget = self
            .budget
            .checked_sub(size(&module, body).saturating_add(size(&module, continuing)).saturating_mul(trips))?;
        Some((0..trips).flat_map(|_| body[1..].iter().chain(continuing)).cloned().collect())
    }

    fn expression(&self, b: &Builder<'_>, expr: ExprId) -> ExprId {
        b.rewrite(expr, &mut |b, expr| {
            let mut module = b.module();
            match module[expr].kind {
                ExprKind::Constant(_) => None,
                ExprKind::Variable(id) => self.known[id.index()],
                _ => {
                    let reduced = reduce(&mut module, expr).unwrap_or(expr);
                    Some(module.fold(reduced))
                }
            }
        })
    }
}

/// What a node comes to when only some of its operands are constant.
fn reduce(module: &mut Module, expr: ExprId) -> Option<ExprId> {
    let truth = |expr| module.as_constant(expr).and_then(Constant::as_bool);
    match module[expr].kind {
        ExprKind::Conditional(condition, accept, reject) => Some(if truth(condition)? { accept } else { reject }),
        ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
            let (constant, other) = if truth(left).is_some() { (left, right) } else { (right, left) };
            Some(if truth(constant)? == (op == BinaryOp::And) { other } else { constant })
        }
        ExprKind::Member(base, member) => constructed_part(module, base, member),
        ExprKind::Index(base, index) => {
            let (index, span) = (module.as_index(index)?, module[expr].span);
            let last = module.ty(base).part_count().map_or(i32::MAX as u32, |count| count.saturating_sub(1));
            let valid = if (index as i32) < 0 { 0 } else { index.min(last) };
            constructed_part(module, base, valid).or_else(|| {
                let b = module.build(span);
                (valid != index).then(|| b.index(base, b.uint(valid)))
            })
        }
        _ => None,
    }
}

fn constructed_part(module: &Module, whole: ExprId, index: u32) -> Option<ExprId> {
    match &module[whole].kind {
        ExprKind::Construct(parts) if module.ty(whole).kind().is_none() => parts.get(index as usize).copied(),
        _ => None,
    }
}
