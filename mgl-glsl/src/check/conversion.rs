//! Implicit conversions (GLSL 4.60 §4.1.10).

use mgl_ir::ScalarKind::{Double, Float, Int, Uint};
use mgl_ir::{ScalarKind, Type};

use super::Checker;
use super::value::Value;
use crate::dialect::{ALWAYS, GPU_SHADER_5, Gate, NEVER};
use crate::log::Result;
use crate::token::Position;

/// Which features a search for an overload may use.
///
/// The shader's own version is tried first, so that what later versions add never changes a valid shader's meaning.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Declared,
    Forgiven,
}

/// The versions that convert one kind to another without being asked.
fn kind_gate(from: ScalarKind, to: ScalarKind) -> Option<Gate> {
    match (from, to) {
        _ if from == to => Some(ALWAYS),
        (Int, Uint) => Some(GPU_SHADER_5),
        (Int | Uint, Float) => Some(gate!(120, NEVER, EXT_gpu_shader4)),
        (Int | Uint | Float, Double) => Some(ALWAYS),
        _ => None,
    }
}

fn type_gate(from: &Type, to: &Type) -> Option<Gate> {
    match (from.shape(), to.shape()) {
        (Some((from, a, b)), Some((to, c, d))) if (a, b) == (c, d) => kind_gate(from, to),
        _ => (from == to).then_some(ALWAYS),
    }
}

impl Checker<'_> {
    pub(super) fn reaches(&self, gate: Gate, reach: Reach) -> bool {
        if reach == Reach::Declared { self.dialect.has(gate) } else { self.dialect.admits(gate) }
    }

    pub(super) fn converts(&self, from: &Type, to: &Type, reach: Reach) -> bool {
        type_gate(from, to).is_some_and(|gate| self.reaches(gate, reach))
    }

    /// Converts a value to the type that its use needs.
    pub(super) fn convert(&mut self, value: Value, to: &Type) -> Result<Value> {
        let from = self.ty(value);
        if from == to {
            return Ok(value);
        }
        let Some(gate) = type_gate(from, to) else { fail!(self, value.at, "expected `{to}`, found `{from}`") };
        self.dialect.require(gate, value.at, format_args!("an implicit conversion from `{from}` to `{to}`"));
        let id = self.module.build(value.at.into()).construct(to.clone(), &[value.id]);
        // Nothing is kept in a temporary here, since the caller may be writing another block.
        let id = if value.constant { self.module.fold(id) } else { id };
        Ok(Value { id, place: None, ..value })
    }

    /// Gives two operands the wider of their scalar kinds.
    pub(super) fn balance(&mut self, operator: &str, operands: [Value; 2], at: Position) -> Result<[Value; 2]> {
        let [left, right] = operands.map(|operand| self.ty(operand));
        let (Some(left_kind), Some(right_kind)) = (left.kind(), right.kind()) else { return Ok(operands) };
        if left_kind == right_kind {
            return Ok(operands);
        }
        let kind = left_kind.max(right_kind);
        let converts = kind_gate(left_kind.min(right_kind), kind).is_some();
        ensure!(self, converts, at, "`{operator}` cannot take `{left}` and `{right}`");
        let (left, right) = (left.with_kind(kind), right.with_kind(kind));
        Ok([self.convert(operands[0], &left)?, self.convert(operands[1], &right)?])
    }
}
