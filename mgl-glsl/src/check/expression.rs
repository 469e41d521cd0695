//! The walk over an expression: names, chains of operators, and the operators that choose what to evaluate.

use mgl_ir::{BinaryOp, ExprKind, Flags, Scalar, StatementKind, Type, UnaryOp};
use smallvec::SmallVec;

use super::Checker;
use super::scope::Binding;
use super::value::Value;
use crate::ast::{self, Literal};
use crate::dialect::{DESKTOP, GLSL_120};
use crate::log::{Reported, Result};
use crate::token::{Kind, Position, Symbol};

impl Checker<'_> {
    /// Checks an expression that may yet be read or written.
    pub(super) fn expression(&mut self, id: ast::ExprId) -> Result<Value> {
        let at = self.unit.expr(id).at;
        self.check_room(at)?;
        match self.unit.expr(id).kind {
            ast::ExprKind::Literal(literal) => Ok(self.literal(literal, at)),
            ast::ExprKind::Name(symbol) => self.name_used_whole(symbol, at),
            ast::ExprKind::Prefix(operator @ (Kind::Increment | Kind::Decrement), operand) => {
                self.increment(operator, operand, false, at)
            }
            ast::ExprKind::Postfix(operator, operand) => self.increment(operator, operand, true, at),
            ast::ExprKind::Prefix(operator, operand) => self.unary(operator, operand, at),
            ast::ExprKind::Binary(..) => self.chain(id),
            ast::ExprKind::Assign(operator, target, source) => self.assignment(operator, target, source, true, at),
            ast::ExprKind::Conditional(condition, accept, reject) => self.conditional(condition, [accept, reject], at),
            ast::ExprKind::Index(base, index) => self.index(base, index, at),
            ast::ExprKind::Field(base, field) => self.field(base, field, at),
            ast::ExprKind::Call(callee, arguments) => self.call(callee, self.unit.list(arguments), at),
            ast::ExprKind::List(_) => fail!(self, at, "a list in braces can only be an initializer"),
        }
    }

    /// Checks an expression that only a part is taken of.
    pub(super) fn whole(&mut self, id: ast::ExprId) -> Result<Value> {
        match *self.unit.expr(id) {
            ast::Expr { kind: ast::ExprKind::Name(symbol), at, .. } => self.name(symbol, at),
            _ => self.expression(id),
        }
    }

    fn name_used_whole(&mut self, symbol: Symbol, at: Position) -> Result<Value> {
        let value = self.name(symbol, at)?;
        if value.constant {
            self.charge_constant(self.ty(value), at)?;
        }
        Ok(value)
    }

    /// Checks an expression whose value is used.
    pub(super) fn read(&mut self, id: ast::ExprId) -> Result<Value> {
        let value = self.expression(id)?;
        self.note_read(value)
    }

    pub(super) fn note_read(&mut self, value: Value) -> Result<Value> {
        if self.ty(value).shape().is_none() {
            // Comparing two structure types can take a walk over their members.
            self.charge(self.facts.of(self.ty(value)).members, value.at)?;
        }
        if let Some(place) = value.place {
            let is_write_only = self.note_use(place).contains(Flags::WRITEONLY);
            let is_image = || matches!(self.ty(value).innermost(), Type::Image(_));
            ensure!(self, !is_write_only || is_image(), value.at, "a `writeonly` variable cannot be read");
        }
        Ok(value)
    }

    /// Marks a place's variable as read, and gives the qualifiers that hold there.
    pub(super) fn note_use(&mut self, place: mgl_ir::ExprId) -> Flags {
        if let Some(variable) = self.module.root(place) {
            self.module[variable].statically_read = true;
        }
        self.flags_of(place)
    }

    /// Checks an expression that is there only for its effects.
    pub(super) fn discard(&mut self, id: ast::ExprId) -> Result<()> {
        let at = self.unit.expr(id).at;
        match self.unit.expr(id).kind {
            ast::ExprKind::Assign(operator, target, source) => self.assignment(operator, target, source, false, at),
            ast::ExprKind::Postfix(operator, operand) => self.increment(operator, operand, false, at),
            // `float;` declares nothing.
            ast::ExprKind::Name(_) | ast::ExprKind::Index(..) if self.named_type(id)?.is_some() => return Ok(()),
            _ => self.read(id),
        }
        .map(drop)
    }

    pub(super) fn condition(&mut self, id: ast::ExprId) -> Result<Value> {
        let value = self.read(id)?;
        self.expect_bool(value)
    }

    pub(super) fn expect_bool(&self, value: Value) -> Result<Value> {
        ensure!(self, *self.ty(value) == Type::BOOL, value.at, "expected `bool`, found `{}`", self.ty(value));
        Ok(value)
    }

    /// The value of a constant expression of type `int` or `uint`. `what` says what it is for.
    pub(super) fn constant_integer(&mut self, id: ast::ExprId, what: &str) -> Result<i64> {
        let value = self.read(id)?;
        self.integer_of(value, what)
    }

    pub(super) fn integer_of(&self, value: Value, what: &str) -> Result<i64> {
        match self.constant_of(value).and_then(|constant| constant.as_scalar()) {
            Some(Scalar::Int(number)) => Ok(number.into()),
            Some(Scalar::Uint(number)) => Ok(number.into()),
            _ => fail!(self, value.at, "{what} must be a constant integer"),
        }
    }

    fn literal(&mut self, literal: Literal, at: Position) -> Value {
        let scalar = match literal {
            Literal::Bool(value) => Scalar::Bool(value),
            Literal::Int(value) => Scalar::Int(value),
            Literal::Uint(value) => Scalar::Uint(value),
            Literal::Float(value) => Scalar::Float(value),
            Literal::Double(value) => Scalar::Double(value),
        };
        self.scalar(scalar, at)
    }

    pub(super) fn name(&mut self, symbol: Symbol, at: Position) -> Result<Value> {
        let binding = match self.scopes.get(symbol) {
            Some(binding) => binding.clone(),
            None => self.builtin_binding(symbol, at)?,
        };
        let place = match binding {
            Binding::Constant(id) => return Ok(Value { constant: true, ..Value::computed(id, at) }),
            Binding::Alias(id) => return Ok(Value::computed(id, at)),
            Binding::ReadOnly(variable) => {
                self.module[variable].statically_read = true;
                return Ok(Value::computed(self.node(ExprKind::Variable(variable), at), at));
            }
            Binding::Variable(variable) => self.node(ExprKind::Variable(variable), at),
            Binding::Member(variable, member) => {
                let block = self.node(ExprKind::Variable(variable), at);
                self.node(ExprKind::Member(block, member), at)
            }
            Binding::Type(_) => fail!(self, at, "`{}` is a type, not a value", self.text(symbol)),
            Binding::Faulty => return Err(Reported),
        };
        Ok(Value { place: Some(place), ..Value::computed(place, at) })
    }

    /// Binary operators, in a loop along their left operands so that a chain may have any length.
    fn chain(&mut self, mut id: ast::ExprId) -> Result<Value> {
        let mut links = SmallVec::<[_; 4]>::new();
        while let ast::Expr { kind: ast::ExprKind::Binary(operator, left, right), at, .. } = *self.unit.expr(id) {
            links.push((operator, right, at));
            id = left;
        }
        let mut left = self.read(id)?;
        while let Some((operator, right, at)) = links.pop() {
            left = match operator {
                Kind::And | Kind::Or => self.short_circuit(operator, left, right, at),
                Kind::Comma => self.sequence(left, right),
                _ => {
                    let right = self.guarded(|this| this.read(right), |this| left = this.shield(left))?;
                    self.binary(operator, left, right, at)
                }
            }?;
        }
        Ok(left)
    }

    fn sequence(&mut self, left: Value, right: ast::ExprId) -> Result<Value> {
        let right = self.read(right)?;
        let may_be_constant = self.dialect.version <= 110 || !self.dialect.options.strict;
        Ok(Value { constant: left.constant && right.constant && may_be_constant, place: None, ..right })
    }

    fn short_circuit(&mut self, operator: Kind, left: Value, right: ast::ExprId, at: Position) -> Result<Value> {
        self.expect_bool(left)?;
        let (effects, right) = self.apart(|this| this.condition(right));
        let right = right?;
        if effects.is_empty() {
            let op = if operator == Kind::And { BinaryOp::And } else { BinaryOp::Or };
            return Ok(self.operation(ExprKind::Binary(op, left.id, right.id), &[left, right], at));
        }
        let (_, result) = self.temporary(Type::BOOL, at);
        self.store(result, left.id, at);
        let condition =
            if operator == Kind::And { result } else { self.node(ExprKind::Unary(UnaryOp::Not, result), at) };
        let accept = self.then_store(effects, result, right);
        self.emit(StatementKind::If { condition, accept, reject: Vec::new() }, at);
        Ok(Value::computed(result, at))
    }

    /// A block with one more statement, which stores a value unless it is `void`.
    fn then_store(&mut self, mut block: mgl_ir::Block, place: mgl_ir::ExprId, value: Value) -> mgl_ir::Block {
        if *self.ty(value) != Type::Void {
            block.push(mgl_ir::Statement {
                kind: StatementKind::Store { place, value: value.id },
                span: value.at.into(),
            });
        }
        block
    }

    fn conditional(&mut self, condition: ast::ExprId, arms: [ast::ExprId; 2], at: Position) -> Result<Value> {
        let condition = self.condition(condition)?;
        let (accept_effects, accept) = self.apart(|this| this.read(arms[0]));
        let (reject_effects, reject) = self.apart(|this| this.read(arms[1]));
        self.choose(condition, [accept?, reject?], [accept_effects, reject_effects], at)
    }

    fn choose(
        &mut self,
        condition: Value,
        arms: [Value; 2],
        effects: [mgl_ir::Block; 2],
        at: Position,
    ) -> Result<Value> {
        let [accept, reject] = self.balance("?:", arms, at)?;
        let ty = self.ty(accept).clone();
        ensure!(self, ty == *self.ty(reject), at, "`?:` cannot choose between `{ty}` and `{}`", self.ty(reject));
        self.check_whole_use(&ty, "an operand of `?:`", at)?;
        if self.is_opaque(&ty) {
            tolerate!(self, at, "`{ty}` is opaque, and cannot be an operand of `?:`");
            ensure!(self, matches!(ty, Type::Sampler(_)), at, "`?:` cannot choose a `{ty}`");
            let condition = if effects.iter().all(Vec::is_empty) { condition.id } else { self.keep(condition.id, at) };
            let [accept_effects, reject_effects] = effects;
            if !accept_effects.is_empty() || !reject_effects.is_empty() {
                self.emit(StatementKind::If { condition, accept: accept_effects, reject: reject_effects }, at);
            }
            let id = self.node(ExprKind::Conditional(condition, accept.id, reject.id), at);
            let limit = mgl_ir::MAX_EXPRESSION_DEPTH;
            ensure!(
                self,
                self.module[id].depth < limit,
                at,
                "a choice of samplers exceeds the limit of {limit} levels"
            );
            return Ok(Value::computed(id, at));
        }
        if ty != Type::Void && effects.iter().all(Vec::is_empty) {
            let kind = ExprKind::Conditional(condition.id, accept.id, reject.id);
            return Ok(self.operation(kind, &[condition, accept, reject], at));
        }
        if ty == Type::Void {
            self.dialect.require(DESKTOP, at, "`void` as an operand of `?:`");
        }
        let result = if ty == Type::Void { accept.id } else { self.temporary(ty, at).1 };
        let [accept_effects, reject_effects] = effects;
        let (accept, reject) =
            (self.then_store(accept_effects, result, accept), self.then_store(reject_effects, result, reject));
        self.emit(StatementKind::If { condition: condition.id, accept, reject }, at);
        Ok(Value::computed(result, at))
    }

    /// Checks that a value of this type may be copied or compared as a whole.
    pub(super) fn check_whole_use(&self, ty: &Type, role: &str, at: Position) -> Result<()> {
        if ty.shape().is_none() {
            let facts = self.facts.of(ty);
            ensure!(self, !ty.is_block(), at, "a block cannot be {role}");
            ensure!(self, !facts.lacks_size, at, "an array without a size cannot be {role}");
            if ty.is_array() || (facts.has_array && self.dialect.es) {
                self.dialect.require(GLSL_120, at, format_args!("an array as {role}"));
            }
        }
        Ok(())
    }
}
