//! The operators that only compute (GLSL 4.60 §5.9).

use mgl_ir::{BinaryOp, ExprKind, ScalarKind, Type, UnaryOp};

use super::Checker;
use super::value::Value;
use crate::ast;
use crate::dialect::INTEGERS;
use crate::log::Result;
use crate::token::{Kind, Position};

pub fn is_numeric(ty: &Type) -> bool {
    ty.kind().is_some_and(|kind| kind != ScalarKind::Bool)
}

fn is_integer(ty: &Type) -> bool {
    ty.kind().is_some_and(ScalarKind::is_integer)
}

/// Whether an operator can pair the components of two operands.
fn pairs(left: &Type, right: &Type) -> bool {
    left == right || left.is_scalar() || right.is_scalar()
}

fn multiplies(left: &Type, right: &Type) -> bool {
    match (left, right) {
        (Type::Matrix { columns: width, .. }, Type::Matrix { .. } | Type::Vector(..))
        | (Type::Vector(_, width), Type::Matrix { .. }) => *width == right.rows(),
        _ => pairs(left, right),
    }
}

fn operation(operator: Kind) -> BinaryOp {
    match operator {
        Kind::Plus => BinaryOp::Add,
        Kind::Minus => BinaryOp::Subtract,
        Kind::Star => BinaryOp::Multiply,
        Kind::Slash => BinaryOp::Divide,
        Kind::Percent => BinaryOp::Remainder,
        Kind::ShiftLeft => BinaryOp::ShiftLeft,
        Kind::ShiftRight => BinaryOp::ShiftRight,
        Kind::Ampersand => BinaryOp::BitAnd,
        Kind::Bar => BinaryOp::BitOr,
        Kind::Caret => BinaryOp::BitXor,
        Kind::Less => BinaryOp::Less,
        Kind::LessEqual => BinaryOp::LessEqual,
        Kind::Greater => BinaryOp::Greater,
        Kind::GreaterEqual => BinaryOp::GreaterEqual,
        Kind::Equal => BinaryOp::Equal,
        _ => BinaryOp::NotEqual,
    }
}

impl Checker<'_> {
    pub(super) fn unary(&mut self, operator: Kind, operand: ast::ExprId, at: Position) -> Result<Value> {
        let operand = self.read(operand)?;
        let ty = self.ty(operand);
        let (op, fits) = match operator {
            Kind::Bang => (UnaryOp::Not, *ty == Type::BOOL),
            Kind::Tilde => (UnaryOp::Complement, is_integer(ty)),
            _ => (UnaryOp::Negate, is_numeric(ty)),
        };
        ensure!(self, fits, at, "`{}` cannot take `{ty}`", operator.text());
        match operator {
            Kind::Plus => return Ok(Value { place: None, ..operand }),
            Kind::Tilde => self.dialect.require(INTEGERS, at, "the operator `~`"),
            _ => {}
        }
        Ok(self.operation(ExprKind::Unary(op, operand.id), &[operand], at))
    }

    /// Any binary operator that evaluates both operands.
    pub(super) fn binary(&mut self, operator: Kind, left: Value, right: Value, at: Position) -> Result<Value> {
        let (text, is_shift) = (operator.text(), matches!(operator, Kind::ShiftLeft | Kind::ShiftRight));
        let operands = if is_shift { [left, right] } else { self.balance(text, [left, right], at)? };
        let [a, b] = operands.map(|operand| self.ty(operand));
        let fits = match operator {
            Kind::Plus | Kind::Minus | Kind::Slash => is_numeric(a) && is_numeric(b) && pairs(a, b),
            Kind::Star => is_numeric(a) && is_numeric(b) && multiplies(a, b),
            Kind::Less | Kind::LessEqual | Kind::Greater | Kind::GreaterEqual => {
                a == b && a.is_scalar() && is_numeric(a)
            }
            Kind::Xor => a == b && *a == Type::BOOL,
            Kind::Equal | Kind::NotEqual => a == b && *a != Type::Void && !self.is_opaque(a),
            _ => {
                self.dialect.require(INTEGERS, at, format_args!("the operator `{text}`"));
                let shapes_fit = if is_shift { b.is_scalar() || a.rows() == b.rows() } else { pairs(a, b) };
                is_integer(a) && is_integer(b) && shapes_fit
            }
        };
        ensure!(self, fits, at, "`{text}` cannot take `{}` and `{}`", self.ty(left), self.ty(right));
        if a.shape().is_none() {
            self.check_whole_use(a, "compared", at)?;
        }
        Ok(self.operation(ExprKind::Binary(operation(operator), operands[0].id, operands[1].id), &operands, at))
    }
}
