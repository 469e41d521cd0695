//! Counts samples for an occlusion query, on a device that can only say whether any passed, and counts invocations on
//! one that keeps no statistics.
//!
//! The count of samples is exact if the depth and stencil tests can run before the shader. They cannot if it writes
//! depth or has side effects, nor if it drops samples for which the tests would then have written something.

use mgl_ir::visit::any_statement;
use mgl_ir::{
    AtomicOp, AtomicTarget, Builder, BuiltIn, ExprId, Intrinsic, Module, ScalarKind, StatementKind, Storage, Type,
};

use crate::lower::resources::counters::own_word;
use crate::lower::{Context, add_epilogue, add_prologue};
use crate::{KeyFlags, Lacks};

/// Says whether samples are counted before the tests.
pub fn lower(module: &mut Module, has_side_effects: bool, cx: &Context) -> bool {
    let discards =
        module.bodies().any(|body| any_statement(body, |statement| statement.kind == StatementKind::Discard));
    let [depth, mask] = [BuiltIn::FragDepth, BuiltIn::SampleMask].map(|it| module.find_builtin(Storage::Output, it));
    let drops_too_late = (discards || mask.is_some()) && !cx.has(KeyFlags::TESTS_WRITE_NOTHING);
    module.layout.early_fragment_tests |= !(drops_too_late || depth.is_some() || has_side_effects);

    if cx.has(KeyFlags::COUNT_FRAGMENTS) {
        add_prologue(module, |b| count(b, b.uint(1), cx));
    }
    if cx.has(KeyFlags::COUNT_SAMPLES) {
        add_epilogue(module, |b| {
            if cx.lacks(Lacks::SAMPLE_SHADING) {
                return count(b, b.uint(1), cx);
            }
            let first = |masks| b.convert(b.part(masks, 0), ScalarKind::Int);
            let covered = first(b.builtin(Storage::Input, BuiltIn::SampleMask, Type::array(Type::INT, 1)));
            let kept = mask.map_or(covered, |mask| b.bit_and(covered, first(b.var(mask))));
            count(b, b.convert(b.intrinsic(Intrinsic::BitCount, &[kept]), ScalarKind::Uint), cx);
        });
    }
    cx.has(KeyFlags::COUNT_SAMPLES) && !module.layout.early_fragment_tests
}

/// Adds a value to the word of a new slot.
fn count(b: &Builder, value: ExprId, cx: &Context) {
    let target = AtomicTarget::Place(own_word(b, false, cx));
    b.push(StatementKind::Atomic { op: AtomicOp::Add, target, value, compare: None, result: None });
}
