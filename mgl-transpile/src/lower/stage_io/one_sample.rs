//! Sample shading on a device that has none: the draw is repeated for each sample, under a mask that keeps only that one.
//!
//! The device still interpolates at the pixel's centre, so derivatives carry an input to where the sample is.

use mgl_ir::{Builder, BuiltIn, ExprId, Intrinsic, Module, ScalarKind, Storage, Type, Variable};

use super::fragment_tests::discard_if;
use crate::Hidden;
use crate::lower::{Context, add_epilogue, add_prologue, substitute};

/// Where a sample lies in its pixel.
fn position(b: &Builder, sample: ExprId, cx: &Context) -> ExprId {
    let sample = b.bit_and(b.convert(sample, ScalarKind::Uint), b.uint(15));
    let word = b.keep(cx.constants.hidden_element(b, Hidden::SamplePositions, sample));
    let parts = [b.bit_and(word, b.uint(255)), b.shr(word, b.uint(8))].map(|part| b.convert(part, ScalarKind::Float));
    b.div(b.construct(Type::VEC2, &parts), b.float(16.0))
}

/// From the pixel's centre to a sample.
pub(super) fn offset(b: &Builder, sample: ExprId, cx: &Context) -> ExprId {
    b.sub(position(b, sample, cx), b.float(0.5))
}

/// An interpolated value, at an offset from the pixel's centre.
pub(super) fn moved(b: &Builder, value: ExprId, offset: ExprId) -> ExprId {
    let offset = b.keep(offset);
    let step = |derivative, axis| b.mul(b.intrinsic(derivative, &[value]), b.part(offset, axis));
    b.add(value, b.add(step(Intrinsic::DFdx, 0), step(Intrinsic::DFdy, 1)))
}

/// Gives the built-ins of sample shading their meaning for the sample of this pass.
pub(super) fn lower(module: &mut Module, cx: &Context) {
    let id = |b: &Builder| cx.hidden_int(b, Hidden::ShadedSample);
    let mut replace = |which, formula: &dyn Fn(&Builder, ExprId) -> ExprId| {
        let Some(input) = module.find_builtin(Storage::Input, which) else { return };
        let value = module.add_variable(Variable::new("of_sample", module[input].ty.clone(), Storage::Private));
        substitute(module, input, |b, _| b.var(value));
        add_prologue(module, |b| b.store(b.var(value), formula(b, b.var(input))));
    };
    replace(BuiltIn::SampleId, &|b, _| id(b));
    replace(BuiltIn::SamplePosition, &|b, _| position(b, id(b), cx));
    replace(BuiltIn::SampleMask, &|b, own| b.construct(b.ty(own), &[b.shl(b.int(1), id(b))]));
    replace(BuiltIn::FragCoord, &|b, own| {
        b.add(own, b.construct(Type::VEC4, &[offset(b, id(b), cx), b.zero(&Type::VEC2)]))
    });
    if let Some(mask) = module.find_builtin(Storage::Output, BuiltIn::SampleMask) {
        add_epilogue(module, |b| {
            let kept = b.shr(b.convert(b.part(b.var(mask), 0), ScalarKind::Int), id(b));
            discard_if(b, b.eq(b.bit_and(kept, b.int(1)), b.int(0)));
        });
    }
}
