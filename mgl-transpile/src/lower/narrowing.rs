//! Conversions from double to float, on a device with doubles of its own.
//!
//! A double within half a step below the least normal float rounds up to that float. A device that flushes denormals
//! may flush before it rounds and give zero, so those doubles are rounded first.

use mgl_ir::visit::rewrite_expressions;
use mgl_ir::{BinaryOp, Builder, ExprId, ExprKind, Intrinsic, Module, ScalarKind};

const LEAST_NORMAL: f64 = f32::MIN_POSITIVE as f64;
const HALFWAY_BELOW: f64 = LEAST_NORMAL * (1.0 - f32::EPSILON as f64 / 2.0);

pub fn lower(module: &mut Module) {
    rewrite_expressions(module, |b, expr| {
        let is_double = |operand: &ExprId| b.ty(*operand).kind() == Some(ScalarKind::Double);
        let ExprKind::Construct(operands) = b.kind(expr) else { return None };
        (b.ty(expr).kind() == Some(ScalarKind::Float) && operands.iter().any(is_double)).then(|| {
            b.map_operands(expr, |operand| if is_double(&operand) { round_up(b, b.keep(operand)) } else { operand })
        })
    });
}

fn round_up(b: &Builder, value: ExprId) -> ExprId {
    let ty = b.ty(value);
    if ty.is_matrix() {
        return b.construct(ty, &b.parts(value).into_iter().map(|column| round_up(b, column)).collect::<Vec<_>>());
    }
    let select = |otherwise, chosen, op, bound| {
        let condition = b.binary(op, b.intrinsic(Intrinsic::Abs, &[value]), b.splat(&ty, bound));
        b.intrinsic(Intrinsic::Select, &[otherwise, chosen, condition])
    };
    let least = b.mul(b.intrinsic(Intrinsic::Sign, &[value]), b.double(LEAST_NORMAL));
    select(value, select(value, least, BinaryOp::GreaterEqual, HALFWAY_BELOW), BinaryOp::Less, LEAST_NORMAL)
}
