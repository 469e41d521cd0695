//! Checks that a module means something: types agree, jumps have somewhere to go, and nothing is used in the wrong stage.
//!
//! The SPIR-V reader relies on this to refuse bad input, and tests on it to catch a pass that breaks the rules.

mod expressions;
mod intrinsics;

use rustc_hash::FxHashSet;

use crate::{
    AtomicOp, AtomicTarget, Barrier, Callee, Direction, ExprId, Function, Module, ScalarKind, Span, Stage, Statement,
    StatementKind, Storage, Type, Variable,
};

/// What is wrong with a module, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}:{}({}): {message}", span.source, span.line, span.column)]
pub struct Invalid {
    pub span: Span,
    pub message: String,
}

type Result = std::result::Result<(), Invalid>;

fn require(holds: bool, span: Span, message: impl FnOnce() -> String) -> Result {
    if holds { Ok(()) } else { Err(Invalid { span, message: message() }) }
}

/// The jumps that a block may make.
#[derive(Clone, Copy)]
struct Exits<'a> {
    can_break: bool,
    can_continue: bool,
    returns: Option<&'a Type>,
}

impl Module {
    /// Checks every declared global, and every statement and expression in use.
    pub fn validate(&self) -> Result {
        self.globals.iter().try_for_each(|&global| self.validate_global(&self[global]))?;
        self.used_expressions().into_iter().try_for_each(|expr| self.validate_node(expr))?;
        let exits = |returns| Exits { can_break: false, can_continue: false, returns };
        self.validate_block(&self.initializers, exits(None))?;
        for (id, Function { body, result, parameters, span, .. }) in self.functions.iter() {
            let is_plain = parameters.is_empty() && *result == Type::Void;
            require(Some(id) != self.entry || is_plain, *span, || "the entry point takes or gives a value".into())?;
            self.validate_block(body.as_deref().unwrap_or_default(), exits(Some(result)))?;
        }
        Ok(())
    }

    /// Checks one expression and everything under it.
    pub fn validate_expression(&self, expr: ExprId) -> Result {
        self[expr].kind.operands().into_iter().try_for_each(|operand| self.validate_expression(operand))?;
        self.validate_node(expr)
    }

    /// Whether an expression is a place that a statement may write.
    pub fn is_writable(&self, place: ExprId) -> bool {
        let is_open = |root| !matches!(self.variables[root].storage, Storage::Input | Storage::Uniform);
        self.root(place).is_some_and(is_open) && !self.ty(place).contains_opaque()
    }

    fn validate_global(&self, global: &Variable) -> Result {
        let is_valid = *global.ty.innermost() != Type::Void
            && (!global.ty.contains_opaque() || global.storage == Storage::Uniform && !global.ty.is_block())
            && (global.storage != Storage::Shared || self.stage == Stage::Compute)
            && global.initializer.as_ref().is_none_or(|value| value.ty == global.ty);
        require(is_valid, global.span, || format!("{:?} `{}` cannot be a {}", global.storage, global.name, global.ty))
    }

    fn validate_block(&self, block: &[Statement], exits: Exits<'_>) -> Result {
        for Statement { kind, span } in block {
            require(self.is_valid_statement(kind, exits), *span, || {
                let name: String = format!("{kind:?}").chars().take_while(char::is_ascii_alphabetic).collect();
                format!("{name} is not allowed here with ({})", self.type_list(&kind.operands()))
            })?;
            match kind {
                StatementKind::Loop { body, continuing } => {
                    self.validate_block(body, Exits { can_break: true, can_continue: true, ..exits })?;
                    let test = continuing.last().and_then(|last| last.kind.break_condition());
                    let (steps, test) = continuing.split_at(continuing.len() - usize::from(test.is_some()));
                    self.validate_block(steps, Exits { can_break: false, can_continue: false, returns: None })?;
                    self.validate_block(test, Exits { can_break: true, ..exits })?;
                }
                _ => {
                    let can_break = exits.can_break || matches!(kind, StatementKind::Switch { .. });
                    kind.blocks()
                        .into_iter()
                        .try_for_each(|inner| self.validate_block(inner, Exits { can_break, ..exits }))?;
                }
            }
        }
        Ok(())
    }

    fn type_list(&self, operands: &[ExprId]) -> String {
        operands.iter().take(8).map(|&operand| self.ty(operand).to_string()).collect::<Vec<_>>().join(", ")
    }

    fn is_valid_statement(&self, statement: &StatementKind, exits: Exits<'_>) -> bool {
        let gives = |ty: &Type| statement.result().is_none_or(|result| self[result].ty == *ty);
        match statement {
            StatementKind::Store { place, value } => {
                self.is_writable(*place) && self.ty(*place) == self.ty(*value) && *self.ty(*value) != Type::Void
            }
            StatementKind::Call { callee: Callee::Function(function), arguments, .. } => {
                let Function { parameters, result, .. } = &self[*function];
                let fits = |(&parameter, &argument): (&crate::VarId, &ExprId)| {
                    self[parameter].ty == *self.ty(argument)
                        && (self[parameter].storage == Storage::Parameter(Direction::In) || self.is_writable(argument))
                };
                parameters.len() == arguments.len() && parameters.iter().zip(arguments).all(fits) && gives(result)
            }
            StatementKind::Call { callee: Callee::Subroutine(uniform), .. } => {
                matches!(self.ty(*uniform), Type::Subroutine(_))
            }
            StatementKind::Atomic { op, target, value, compare, .. } => {
                let ty = self.ty(*value);
                let is_integer = matches!(*ty, Type::INT | Type::UINT);
                let fits_target = match *target {
                    AtomicTarget::Place(place) if *self.ty(place) == Type::AtomicCounter => *ty == Type::UINT,
                    AtomicTarget::Place(place) => {
                        let is_shared =
                            |root| matches!(self.variables[root].storage, Storage::Buffer | Storage::Shared);
                        is_integer && self.ty(place) == ty && self.root(place).is_some_and(is_shared)
                    }
                    AtomicTarget::Texel(texel) => {
                        self.texel_kind(texel).is_some_and(|kind| *ty == Type::Scalar(kind))
                            && (is_integer || *op == AtomicOp::Exchange)
                    }
                };
                fits_target
                    && gives(ty)
                    && compare.map(|compare| self.ty(compare)) == (*op == AtomicOp::CompareSwap).then_some(ty)
            }
            StatementKind::ImageStore { texel, value } => {
                self.texel_kind(*texel).is_some_and(|kind| *self.ty(*value) == Type::Vector(kind, 4))
            }
            StatementKind::If { condition, .. } => *self.ty(*condition) == Type::BOOL,
            StatementKind::Switch { selector, cases } => {
                let mut seen = FxHashSet::default();
                matches!(self.ty(*selector), Type::Scalar(ScalarKind::Int | ScalarKind::Uint))
                    && cases.iter().flat_map(|case| &case.labels).all(|label| seen.insert(label))
            }
            StatementKind::Break => exits.can_break,
            StatementKind::Continue => exits.can_continue,
            StatementKind::Return(value) => exits.returns == Some(value.map_or(&Type::Void, |value| self.ty(value))),
            StatementKind::Discard => self.stage == Stage::Fragment,
            StatementKind::Barrier(Barrier::Control) => matches!(self.stage, Stage::TessControl | Stage::Compute),
            StatementKind::EmitVertex { stream } | StatementKind::EndPrimitive { stream } => {
                self.stage == Stage::Geometry && *stream < 4
            }
            StatementKind::Loop { .. } | StatementKind::Barrier(_) => true,
        }
    }
}
