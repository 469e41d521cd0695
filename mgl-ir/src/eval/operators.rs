//! Operators on constants. Floats are computed as doubles and rounded once, which gives the same bits.

use super::{broadcast, real};
use crate::{BinaryOp, Constant, Scalar, UnaryOp};

pub(super) fn unary(op: UnaryOp, value: Scalar) -> Scalar {
    let kind = value.kind();
    match op {
        UnaryOp::Negate if kind.is_real() => real(kind, -value.to_f64()),
        UnaryOp::Negate => Scalar::from_bits(kind, value.bits().wrapping_neg()),
        UnaryOp::Not => Scalar::Bool(value.bits() == 0),
        UnaryOp::Complement => Scalar::from_bits(kind, !value.bits()),
    }
}

pub(super) fn binary(op: BinaryOp, left: &Constant, right: &Constant) -> Option<Vec<Scalar>> {
    let is_product = !left.ty.is_scalar() && !right.ty.is_scalar() && (left.ty.is_matrix() || right.ty.is_matrix());
    match op {
        BinaryOp::Equal | BinaryOp::NotEqual => {
            let equal = left.values.iter().zip(right.values.iter()).all(|(a, b)| a.to_f64() == b.to_f64());
            Some(vec![Scalar::Bool(equal == (op == BinaryOp::Equal))])
        }
        BinaryOp::Multiply if is_product => Some(product(left, right)),
        _ => (0..left.values.len().max(right.values.len()))
            .map(|index| scalar(op, broadcast(left, index), broadcast(right, index)))
            .collect(),
    }
}

/// The linear algebraic product, where a vector on the left is a row.
fn product(left: &Constant, right: &Constant) -> Vec<Scalar> {
    let inner = usize::from(right.ty.rows());
    let rows = left.values.len() / inner;
    let cell = |cell: usize| {
        let (column, row) = (cell / rows, cell % rows);
        let term = |k| broadcast(left, k * rows + row).to_f64() * broadcast(right, column * inner + k).to_f64();
        Scalar::Double((0..inner).map(term).sum())
    };
    (0..rows * usize::from(right.ty.columns())).map(cell).collect()
}

fn scalar(op: BinaryOp, left: Scalar, right: Scalar) -> Option<Scalar> {
    use BinaryOp::*;
    let (kind, x, y) = (left.kind(), left.to_f64(), right.to_f64());
    let (a, b) = (x as i64, y as i64);
    let integer = |value: i64| Scalar::from_bits(kind, value as u64);
    Some(match op {
        Equal | EqualEach => Scalar::Bool(x == y),
        NotEqual | NotEqualEach => Scalar::Bool(x != y),
        Less => Scalar::Bool(x < y),
        LessEqual => Scalar::Bool(x <= y),
        Greater => Scalar::Bool(x > y),
        GreaterEqual => Scalar::Bool(x >= y),
        Add if kind.is_real() => real(kind, x + y),
        Subtract if kind.is_real() => real(kind, x - y),
        Multiply if kind.is_real() => real(kind, x * y),
        Divide if kind.is_real() => real(kind, x / y),
        _ if kind.is_real() => return None,
        Add => integer(a + b),
        Subtract => integer(a - b),
        Multiply => integer(a.wrapping_mul(b)),
        Divide => integer(a.checked_div(b).unwrap_or(0)),
        Remainder => integer(a.checked_rem(b).unwrap_or(0)),
        ShiftLeft => integer(a << (b & 31)),
        ShiftRight => integer(a >> (b & 31)),
        BitAnd | And => integer(a & b),
        BitOr | Or => integer(a | b),
        BitXor => integer(a ^ b),
    })
}
