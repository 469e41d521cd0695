//! Atomic operations on images, where the device has them only on buffers: a load and a store under a lock.
//!
//! Invocations that run in lockstep cannot wait for each other. So none waits: each tries the lock in a loop, and the
//! one that gets it does its work and lets go within the same round.

use mgl_ir::{
    AtomicOp, AtomicTarget, Barrier, Builder, BuiltIn, ExprId, ExprKind, Flags, Intrinsic, Stage, StatementKind,
    Storage, Texel, Type, VarId,
};

use crate::lower::Context;
use crate::lower::resources::counters::own_word;

/// What the lock holds while it is taken. Its word is scratch, so anything else means that it is free.
const TAKEN: u32 = 0x10c4_ed01;

/// Gives what takes the place of a statement. `lock` is the stage's, once it has one.
pub fn lower(b: &Builder, statement: StatementKind, lock: &mut Option<ExprId>, cx: &Context) -> StatementKind {
    let StatementKind::Atomic { op, target: AtomicTarget::Texel(texel), value, compare, result } = statement else {
        return statement;
    };
    let lock = *lock.get_or_insert_with(|| own_word(b, true, cx));
    let image = b.module().root(texel.image);
    image.into_iter().for_each(|image| b.module()[image].qualifiers.flags |= Flags::COHERENT | Flags::VOLATILE);
    let texel = Texel { coordinate: b.keep(texel.coordinate), ..texel };
    let (value, compare) = (b.keep(value), compare.map(|compare| b.keep(compare)));
    let exchange = |word, result: Option<VarId>| {
        let (op, target) = (AtomicOp::Exchange, AtomicTarget::Place(lock));
        b.push(StatementKind::Atomic { op, target, value: b.uint(word), compare: None, result });
    };
    // A helper invocation's atomics do nothing, so it would never get the lock.
    let is_fragment = b.module().stage == Stage::Fragment;
    let is_helper = is_fragment.then(|| b.builtin(Storage::Input, BuiltIn::HelperInvocation, Type::BOOL));
    let is_done = b.keep_variable("done", is_helper.unwrap_or_else(|| b.bool(false)));
    let body = b.block(|| {
        b.break_unless(b.not(is_done));
        let held = b.local("held", Type::UINT);
        exchange(TAKEN, Some(held));
        b.if_then(b.ne(b.var(held), b.uint(TAKEN)), || {
            let old = b.keep(b.part(b.expr(ExprKind::ImageLoad(texel)), 0));
            let value = b.swizzle(apply(b, op, old, value, compare), &[0; 4]);
            b.push(StatementKind::ImageStore { texel, value });
            b.push(StatementKind::Barrier(Barrier::Memory));
            exchange(0, None);
            result.into_iter().for_each(|result| b.store(b.var(result), old));
            b.store(is_done, b.bool(true));
        });
    });
    StatementKind::Loop { body, continuing: Vec::new() }
}

fn apply(b: &Builder, op: AtomicOp, old: ExprId, value: ExprId, compare: Option<ExprId>) -> ExprId {
    match op {
        AtomicOp::Add => b.add(old, value),
        AtomicOp::Subtract => b.sub(old, value),
        AtomicOp::Min => b.intrinsic(Intrinsic::Min, &[old, value]),
        AtomicOp::Max => b.intrinsic(Intrinsic::Max, &[old, value]),
        AtomicOp::And => b.bit_and(old, value),
        AtomicOp::Or => b.bit_or(old, value),
        AtomicOp::Xor => b.bit_xor(old, value),
        AtomicOp::Exchange => value,
        AtomicOp::CompareSwap => b.conditional(b.eq(old, compare.unwrap_or(old)), value, old),
        AtomicOp::Load => old,
    }
}
