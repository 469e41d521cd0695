//! What happens to a fragment outside its shader in GL, but not on the device: clipping by distance, polygon stipple,
//! depth clamping, and ignoring the sample mask without multisampling.

use mgl_ir::{Builder, BuiltIn, ExprId, Intrinsic, Module, ScalarKind, StatementKind, Storage, Type};

use super::extra_input;
use super::fragment_inputs::unclamped_depth;
use super::rasterizer::Clipping;
use crate::lower::{Context, add_epilogue, add_prologue, clamp_unit};
use crate::{Hidden, KeyFlags};

pub(super) fn discard_if(b: &Builder, condition: ExprId) {
    b.if_then(condition, || b.push(StatementKind::Discard));
}

pub fn lower(module: &mut Module, clipping: &Clipping, has_side_effects: bool, cx: &Context) {
    let discard = |b: &Builder| {
        for name in &clipping.discards {
            discard_if(b, b.lt(extra_input(b, name, Type::FLOAT), b.float(0.0)));
        }
        if cx.has(KeyFlags::POLYGON_STIPPLE) {
            let pixel =
                b.convert(b.slice(b.builtin(Storage::Input, BuiltIn::FragCoord, Type::VEC4), 0, 2), ScalarKind::Uint);
            let pixel = b.keep(b.bit_and(pixel, b.uint(31)));
            let row = cx.constants.hidden_element(b, Hidden::PolygonStipple, b.part(pixel, 1));
            discard_if(b, b.lt(b.shl(row, b.part(pixel, 0)), b.uint(1 << 31)));
        }
    };
    // Discarding last keeps the neighbours' derivatives, but a fragment that does not exist must store nothing.
    if has_side_effects {
        add_prologue(module, discard)
    } else {
        add_epilogue(module, discard)
    }

    let own_depth = module.find_builtin(Storage::Output, BuiltIn::FragDepth);
    let mask = module.find_builtin(Storage::Output, BuiltIn::SampleMask);
    if let Some(mask) = mask.filter(|_| !cx.sees_samples()) {
        (module[mask].storage, module[mask].qualifiers) = (Storage::Private, Default::default());
    }
    add_epilogue(module, |b| {
        if cx.has(KeyFlags::EMULATE_DEPTH_CLAMP) {
            let depth = own_depth.map_or_else(|| unclamped_depth(b, cx), |own| b.var(own));
            let ends = b.parts(cx.hidden_float(b, Hidden::DepthRange));
            let [least, greatest] = [Intrinsic::Min, Intrinsic::Max].map(|pick| b.intrinsic(pick, &ends));
            b.store(
                b.builtin(Storage::Output, BuiltIn::FragDepth, Type::FLOAT),
                b.intrinsic(Intrinsic::Clamp, &[depth, least, greatest]),
            );
        } else if let Some(own) = own_depth.filter(|_| !cx.target.is_essl()) {
            b.store(b.var(own), clamp_unit(b, b.var(own)));
        }
        if let Some(mask) = mask.filter(|_| !cx.target.is_essl()).map(|mask| b.part(b.var(mask), 0)) {
            b.if_then(b.eq(cx.hidden_int(b, Hidden::Multisampling), b.int(0)), || {
                b.store(mask, b.splat(&b.ty(mask), -1.0))
            });
        }
    });
}
