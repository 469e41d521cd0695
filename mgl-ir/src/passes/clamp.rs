//! Keeps dynamic indices in range where no device does: robust buffer access covers only the insides of blocks.
//!
//! Afterwards no index leaves a local, private or shared array or matrix, a constant one, or an array of resources.

use crate::visit::rewrite_around;
use crate::{ExprId, ExprKind, Intrinsic, Module, ScalarKind, Storage};

/// Clamps dynamic indices into arrays that are not in blocks or interfaces.
pub fn clamp_indices(module: &mut Module) {
    let is_unguarded = |module: &Module, expr| unguarded(module, expr).is_some();
    rewrite_around(module, is_unguarded, |b, expr| {
        let (base, index, last) = unguarded(&b.module(), expr)?;
        Some(b.index(base, b.intrinsic(Intrinsic::Min, &[b.convert(index, ScalarKind::Uint), b.uint(last)])))
    });
}

/// The base, the index and its highest valid value.
#[inline]
fn unguarded(module: &Module, expr: ExprId) -> Option<(ExprId, ExprId, u32)> {
    let ExprKind::Index(base, index) = module[expr].kind else { return None };
    let ty = Some(module.ty(base)).filter(|_| module.as_constant(index).is_none())?;
    let is_exposed = match module.root(base).map(|root| module[root].storage) {
        Some(Storage::Input | Storage::Output) => false,
        Some(Storage::Uniform | Storage::Buffer) => ty.is_block() || ty.innermost().is_opaque(),
        _ => !ty.is_vector(),
    };
    let last = ty.part_count()?.checked_sub(1)?;
    is_exposed.then_some((base, index, last))
}
