//! Group votes on a device without them. GL lets a group be a single invocation.

use mgl_ir::visit::rewrite_expressions;
use mgl_ir::{ExprKind, Intrinsic, Module};

pub fn lower(module: &mut Module) {
    rewrite_expressions(module, |b, expr| match b.kind(expr) {
        ExprKind::Intrinsic(Intrinsic::AllInvocationsEqual, _) => Some(b.bool(true)),
        ExprKind::Intrinsic(intrinsic, operands) if intrinsic.is_vote() => operands.first().copied(),
        _ => None,
    });
}
