//! Makes every index into chosen global arrays a constant, for devices that cannot index resources or outputs.
//!
//! Assumes that the arrays have one dimension and a length, and that opaque parameters were inlined. Short counted
//! loops are unrolled. Each access that remains becomes a switch with the whole operation in every case, since an image
//! is not a value that could be selected; the index and the other operands are evaluated once, before it. An index out
//! of range picks the last element. A module with no such access is left alone.

use std::cell::Cell;

use super::LimitError;
use super::fold::fold;
use crate::visit::{any_expression, any_statement, rewrite_statements};
use crate::{AtomicTarget, Builder, Case, Direction, ExprId, ExprKind, Module, Statement, StatementKind, Variable};

/// The switches of one module may have this many cases together.
pub const MAX_INDEX_CASES: usize = 65_536;

/// Makes the outermost index of the arrays that `choose` picks a constant everywhere.
pub fn make_indices_constant(module: &mut Module, choose: impl Fn(&Variable) -> bool) -> Result<(), LimitError> {
    let mut chosen = vec![false; module.variables.len()];
    module.globals.iter().for_each(|&id| chosen[id.index()] = module[id].ty.is_array() && choose(&module[id]));
    let pass = Pass { chosen, cases: Cell::new(0) };
    if !pass.chosen.contains(&true) || !module.used_expressions().into_iter().any(|expr| pass.is_dynamic(module, expr))
    {
        return Ok(());
    }
    fold(module, &|module, body| any_statement(body, |statement| pass.occurs_in(module, statement)));
    rewrite_statements(module, |b, statement| pass.statement(b, statement));
    if pass.cases.get() > MAX_INDEX_CASES {
        return Err(LimitError { what: "cases for indexing arrays of resources", limit: MAX_INDEX_CASES });
    }
    Ok(())
}

struct Pass {
    chosen: Vec<bool>,
    cases: Cell<usize>,
}

impl Pass {
    fn is_dynamic(&self, module: &Module, expr: ExprId) -> bool {
        let ExprKind::Index(array, index) = module[expr].kind else { return false };
        matches!(module[array].kind, ExprKind::Variable(id) if self.chosen.get(id.index()) == Some(&true))
            && module.as_constant(index).is_none()
    }

    fn occurs_in(&self, module: &Module, statement: &Statement) -> bool {
        let holds_one = |operand| any_expression(module, operand, &mut |expr| self.is_dynamic(module, expr));
        statement.kind.operands().into_iter().any(holds_one)
    }

    /// The dynamic access that a place goes through.
    fn access(&self, b: &Builder<'_>, place: ExprId) -> Option<ExprId> {
        let module = b.module();
        std::iter::successors(Some(place), |&part| module[part].kind.base())
            .find(|&part| self.is_dynamic(&module, part))
    }

    fn statement(&self, b: &Builder<'_>, mut statement: StatementKind) {
        let target = match statement {
            StatementKind::Call { .. } => return self.call(b, statement),
            StatementKind::Store { place, .. } | StatementKind::Atomic { target: AtomicTarget::Place(place), .. } => {
                Some(place)
            }
            StatementKind::ImageStore { texel, .. }
            | StatementKind::Atomic { target: AtomicTarget::Texel(texel), .. } => Some(texel.image),
            _ => None,
        };
        let Some(target) = target.filter(|&target| self.access(b, target).is_some()) else {
            statement.for_each_operand_mut(|operand| *operand = self.read(b, *operand));
            return b.push(statement);
        };
        // The target is always the first operand, and may be read by a later one too.
        let mut settled = None;
        statement.for_each_operand_mut(|operand| match settled {
            None => *operand = *settled.insert(self.settle(b, target)),
            Some(_) => *operand = self.operand(b, *operand),
        });
        self.switch(b, settled.unwrap_or(target), |element| {
            let mut case = statement.clone();
            case.for_each_operand_mut(|operand| *operand = if Some(*operand) == settled { element } else { *operand });
            b.push(case);
        });
    }

    /// Passes a temporary for each element that the callee writes.
    fn call(&self, b: &Builder<'_>, mut call: StatementKind) {
        let mut copies = Vec::new();
        if let StatementKind::Call { callee, arguments, .. } = &mut call {
            let directions = b.module().directions(*callee);
            for (argument, direction) in arguments.iter_mut().zip(directions) {
                if direction == Direction::In || self.access(b, *argument).is_none() {
                    *argument = self.read(b, *argument);
                    continue;
                }
                let place = self.settle(b, *argument);
                *argument = match direction {
                    Direction::Out => b.var(b.local("", b.ty(place))),
                    _ => self.read(b, place),
                };
                copies.push(StatementKind::Store { place, value: *argument });
            }
        }
        b.push(call);
        copies.into_iter().for_each(|copy| self.statement(b, copy));
    }

    /// An expression free of dynamic accesses; what they give is fetched into locals first.
    fn read(&self, b: &Builder<'_>, expr: ExprId) -> ExprId {
        let subject = match b.kind(expr) {
            ExprKind::Texture(texture) => texture.sampler,
            ExprKind::ImageLoad(texel) => texel.image,
            ExprKind::ImageSize(subject) | ExprKind::ImageSamples(subject) | ExprKind::ArrayLength(subject) => subject,
            _ => expr,
        };
        if self.access(b, subject).is_none() {
            return b.map_operands(expr, |operand| self.read(b, operand));
        }
        let (settled, result) = (self.settle(b, subject), b.var(b.local("", b.ty(expr))));
        if subject == expr {
            self.switch(b, settled, |element| b.store(result, element));
            return result;
        }
        let operation =
            b.map_operands(expr, |operand| if operand == subject { settled } else { self.operand(b, operand) });
        self.switch(b, settled, |element| {
            b.store(result, b.map_operands(operation, |operand| if operand == settled { element } else { operand }));
        });
        result
    }

    /// Evaluates an operand that every case shares.
    fn operand(&self, b: &Builder<'_>, expr: ExprId) -> ExprId {
        let value = self.read(b, expr);
        if b.module()[value].depth == 1 { value } else { b.keep(value) }
    }

    /// Evaluates the indices of a place.
    fn settle(&self, b: &Builder<'_>, place: ExprId) -> ExprId {
        let base = b.kind(place).base();
        let index = |index| b.keep(self.read(b, index));
        b.map_operands(place, |operand| if Some(operand) == base { self.settle(b, operand) } else { index(operand) })
    }

    /// Runs `case` for the place with each constant index in turn.
    fn switch(&self, b: &Builder<'_>, place: ExprId, case: impl Fn(ExprId)) {
        let Some(access) = self.access(b, place) else { return case(place) };
        let ExprKind::Index(array, selector) = b.kind(access) else { return };
        let length = b.ty(array).part_count().unwrap_or(1);
        self.cases.set(self.cases.get().saturating_add(length as usize));
        if self.cases.get() > MAX_INDEX_CASES {
            return;
        }
        let cases = (0..length).map(|index| {
            let body = b.block(|| {
                case(b.rewrite(place, &mut |b, part| (part == access).then(|| b.part(array, index))));
                b.push(StatementKind::Break);
            });
            let is_default = index + 1 == length;
            Case { labels: if is_default { vec![] } else { vec![index] }, is_default, body }
        });
        b.push(StatementKind::Switch { selector, cases: cases.collect() });
    }
}
