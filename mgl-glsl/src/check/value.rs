//! Checked expressions, and the means to write them into the IR.
//!
//! An IR expression is a formula that is evaluated where it is used, and effects are statements. So an operand whose
//! value a later operand's effect could change is first kept in a temporary.

use mgl_ir::{
    Block, Constant, ExprId, ExprKind, MAX_EXPRESSION_DEPTH, MAX_OPERATIONS, Scalar, Statement, StatementKind, Storage,
    Type, VarId, Variable,
};
use smallvec::SmallVec;

use super::Checker;
use crate::log::{Reported, Result};
use crate::token::Position;
use crate::{ast, bounds};

#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub id: ExprId,
    /// Where it lives, if it is a variable or part of one. `id` may be a copy.
    pub place: Option<ExprId>,
    /// It is a constant expression by the language's rules. Then `id` is a constant node.
    pub constant: bool,
    pub at: Position,
}

pub type Values = SmallVec<[Value; 4]>;

impl Value {
    /// A value that is neither constant nor assignable.
    pub fn computed(id: ExprId, at: Position) -> Self {
        Self { id, place: None, constant: false, at }
    }
}

impl Checker<'_> {
    pub(super) fn ty(&self, value: Value) -> &Type {
        self.module.ty(value.id)
    }

    #[inline]
    pub(super) fn node(&mut self, kind: ExprKind, at: Position) -> ExprId {
        self.module.node(kind, Type::Void, at.into(), false)
    }

    pub(super) fn constant(&mut self, constant: Constant, at: Position) -> Value {
        Value { constant: true, ..Value::computed(self.node(ExprKind::Constant(constant), at), at) }
    }

    pub(super) fn scalar(&mut self, scalar: Scalar, at: Position) -> Value {
        Value { constant: true, ..Value::computed(self.module.literal(scalar, at.into()), at) }
    }

    pub(super) fn constant_of(&self, value: Value) -> Option<&Constant> {
        self.module.as_constant(value.id).filter(|_| value.constant)
    }

    /// The value of a node that was just made from `operands`. It is folded if they are all constant.
    #[inline]
    pub(super) fn result(&mut self, id: ExprId, operands: &[Value], at: Position) -> Value {
        if operands.iter().all(|operand| operand.constant) {
            let id = self.module.fold(id);
            return Value { constant: self.module.as_constant(id).is_some(), ..Value::computed(id, at) };
        }
        // A few more nodes may be put on top of a value before it comes here again.
        let is_deep = self.module[id].depth + 8 > MAX_EXPRESSION_DEPTH && !self.is_opaque(self.module.ty(id));
        Value::computed(if is_deep { self.keep(id, at) } else { id }, at)
    }

    pub(super) fn operation(&mut self, kind: ExprKind, operands: &[Value], at: Position) -> Value {
        let id = self.node(kind, at);
        self.result(id, operands, at)
    }

    /// Counts the work of folding or writing out a constant array or structure.
    pub(super) fn charge_constant(&self, ty: &Type, at: Position) -> Result<()> {
        if ty.shape().is_some() { Ok(()) } else { self.charge(self.facts.of(ty).scalars, at) }
    }

    /// Counts work that one token can cause a lot of.
    pub(super) fn charge(&self, scalars: u32, at: Position) -> Result<()> {
        let (total, limit) = (self.aggregate_work.get() + u64::from(scalars), bounds::AGGREGATE_WORK);
        self.aggregate_work.set(total);
        if total <= limit {
            return Ok(());
        }
        let message = format_args!("the use of arrays and structures exceeds the limit of {limit} scalars");
        Err(self.dialect.reporter.give_up(at, message))
    }

    /// Checks that the module may grow.
    #[inline]
    pub(super) fn check_room(&self, at: Position) -> Result<()> {
        if self.module.operations() <= MAX_OPERATIONS { Ok(()) } else { Err(self.out_of_room(at)) }
    }

    #[cold]
    fn out_of_room(&self, at: Position) -> Reported {
        self.dialect.reporter.give_up(at, format_args!("the shader exceeds the limit of {MAX_OPERATIONS} operations"))
    }

    pub(super) fn emit(&mut self, kind: StatementKind, at: Position) {
        self.block.push(Statement { kind, span: at.into() });
    }

    pub(super) fn store(&mut self, place: ExprId, value: ExprId, at: Position) {
        self.emit(StatementKind::Store { place, value }, at);
    }

    /// Runs a step, and gives the statements that it wrote as a block of their own.
    pub(super) fn apart<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = std::mem::take(&mut self.block);
        let result = step(self);
        (std::mem::replace(&mut self.block, outer), result)
    }

    pub(super) fn temporary(&mut self, ty: Type, at: Position) -> (VarId, ExprId) {
        let variable = self.module.add_variable(Variable::new(self.no_name.clone(), ty, Storage::Local));
        self.module[variable].span = at.into();
        (variable, self.node(ExprKind::Variable(variable), at))
    }

    /// Whether no statement that follows can change an expression's value.
    fn is_stable(&self, id: ExprId) -> bool {
        match self.module[id].kind {
            ExprKind::Constant(_) => true,
            ExprKind::Variable(variable) => match self.module[variable].storage {
                Storage::Input | Storage::Uniform => true,
                Storage::Local => self.module[variable].name.is_empty(),
                _ => false,
            },
            ExprKind::Member(base, _) | ExprKind::Swizzle(base, _) => self.is_stable(base),
            ExprKind::Index(base, index) => self.is_stable(base) && self.is_stable(index),
            _ => false,
        }
    }

    /// Evaluates an expression now, and gives one that keeps that value.
    pub(super) fn keep(&mut self, id: ExprId, at: Position) -> ExprId {
        if self.is_stable(id) && self.module[id].depth < MAX_EXPRESSION_DEPTH / 2 {
            return id;
        }
        let (_, kept) = self.temporary(self.module.ty(id).clone(), at);
        self.store(kept, id, at);
        kept
    }

    /// Evaluates a place's indices now, and gives a place that stays where it is.
    pub(super) fn pin(&mut self, place: ExprId, at: Position) -> ExprId {
        let kind = match self.module[place].kind {
            ExprKind::Index(base, index) => ExprKind::Index(self.pin(base, at), self.keep(index, at)),
            ExprKind::Member(base, member) => ExprKind::Member(self.pin(base, at), member),
            ExprKind::Swizzle(base, swizzle) => ExprKind::Swizzle(self.pin(base, at), swizzle),
            // A choice of samplers cannot be copied, so it is kept as a place is.
            ExprKind::Conditional(condition, accept, reject) => {
                ExprKind::Conditional(self.keep(condition, at), self.pin(accept, at), self.pin(reject, at))
            }
            _ => return place,
        };
        if kind == self.module[place].kind { place } else { self.node(kind, at) }
    }

    /// Shields a value, and where it lives, from the statements that follow.
    pub(super) fn shield(&mut self, value: Value) -> Value {
        let place = value.place.map(|place| self.pin(place, value.at));
        let id = if value.place == Some(value.id) { place.unwrap_or(value.id) } else { value.id };
        let facts = self.facts.of(self.module.ty(id));
        let cannot_copy = facts.opaque || facts.lacks_size || *self.module.ty(id) == Type::Void;
        let id = if cannot_copy { self.pin(id, value.at) } else { self.keep(id, value.at) };
        Value { id, place, ..value }
    }

    /// Runs a step. If it writes statements, `before` gets to write its own ahead of them.
    pub(super) fn guarded<T>(&mut self, step: impl FnOnce(&mut Self) -> T, before: impl FnOnce(&mut Self)) -> T {
        let start = self.block.len();
        let result = step(self);
        if self.block.len() > start {
            let effects = self.block.split_off(start);
            before(self);
            self.block.extend(effects);
        }
        result
    }

    /// Checks expressions that are evaluated from left to right. `check` gets each with its index.
    pub(super) fn in_order(
        &mut self,
        expressions: &[ast::ExprId],
        check: impl Fn(&mut Self, usize, ast::ExprId) -> Result<Value>,
    ) -> Result<Values> {
        let (mut values, mut shielded) = (Values::new(), 0);
        for (index, &expression) in expressions.iter().enumerate() {
            let shield = |this: &mut Self| {
                values[shielded..].iter_mut().for_each(|value| *value = this.shield(*value));
                shielded = values.len();
            };
            let value = self.guarded(|this| check(this, index, expression), shield)?;
            values.push(value);
        }
        Ok(values)
    }
}
