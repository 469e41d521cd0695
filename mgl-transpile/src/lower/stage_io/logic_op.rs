//! Logical operations (GL 4.6 §17.3.9) in the shader, on a device that lets it read the framebuffer.

use mgl_ir::{Builder, ExprId, Intrinsic, ScalarKind, Type, UnaryOp};

use crate::lower::clamp_unit;
use crate::lower::words::UVEC4;

/// The result of the operation `table` on a colour and the framebuffer's. `bits` is the width of each channel.
pub fn apply(b: &Builder, table: u8, bits: [u8; 4], source: ExprId, destination: ExprId) -> ExprId {
    let ty = b.ty(source);
    let mask = b.construct(UVEC4, &bits.map(|bits| b.uint(u32::MAX >> (32 - bits.clamp(1, 32)))));
    let scale = b.convert(mask, ScalarKind::Float);
    let [source, destination] = [source, destination].map(|color| {
        let integer =
            if ty == Type::VEC4 { b.intrinsic(Intrinsic::Round, &[b.mul(clamp_unit(b, color), scale)]) } else { color };
        b.keep(b.convert(integer, ScalarKind::Uint))
    });
    let either = |value, inverted: u8| if inverted != 0 { b.unary(UnaryOp::Complement, value) } else { value };
    let terms = (0..4)
        .filter(|row| table >> row & 1 != 0)
        .map(|row| b.bit_and(either(source, row & 2), either(destination, row & 1)));
    let result = terms.reduce(|all, term| b.bit_or(all, term)).unwrap_or_else(|| b.zero(&UVEC4));
    match ty.kind() {
        Some(ScalarKind::Float) => b.div(b.convert(b.bit_and(result, mask), ScalarKind::Float), scale),
        Some(ScalarKind::Uint) => b.bit_and(result, mask),
        _ => b.convert(result, ScalarKind::Int),
    }
}
