//! A fragment stage's colours become one four-component output for each draw buffer, after clamping, point
//! smoothing, the alpha test and whatever blending the device lacks.

use std::collections::BTreeMap;

use mgl_ir::{Builder, BuiltIn, ExprId, Intrinsic, Module, Qualifiers, ScalarKind, Storage, Type, Variable};

use super::fragment_tests::discard_if;
use super::rasterizer::POINT_SIZE_VARYING;
use super::{Outputs, extra_input, merge};
use crate::lower::words::{Component, gather};
use crate::lower::{Context, add_epilogue, clamp_unit, compare};
use crate::reflect::scalar_type;
use crate::{Comparison, Destination, DeviceProgram, FragmentOutput, Hidden, KeyFlags, Lacks};

/// By draw buffer and blend index.
type Colors = BTreeMap<(u32, u32), ExprId>;

pub fn lower(module: &mut Module, outputs: &Outputs, program: &mut DeviceProgram, cx: &Context) {
    add_epilogue(module, |b| {
        let mut colors = assemble(b, outputs, cx);
        let is_float = |color: ExprId| b.ty(color) == Type::VEC4;
        let coverage = cx.has(KeyFlags::SMOOTH_POINTS).then(|| point_coverage(b));
        for color in colors.values_mut().filter(|color| is_float(**color)) {
            if cx.has(KeyFlags::CLAMP_FRAGMENT_COLOR) {
                *color = clamp_unit(b, *color);
            }
            if let Some(coverage) = coverage {
                *color = b.mul(*color, b.construct(Type::VEC4, &[b.splat(&Type::VEC3, 1.0), coverage]));
            }
            if cx.has(KeyFlags::EMULATE_ALPHA_TO_ONE) {
                *color = b.construct(Type::VEC4, &[b.slice(*color, 0, 3), b.float(1.0)]);
            }
        }
        let first = colors.get(&(0, 0)).copied().unwrap_or_else(|| b.splat(&Type::VEC4, 1.0));
        if cx.key.alpha_test != Comparison::Always && is_float(first) {
            discard_if(b, b.not(passes_alpha_test(b, b.part(first, 3), cx)));
        }
        let second = colors.get(&(0, 1)).copied().filter(|&color| is_float(color));
        let merge = cx.key.merge.as_deref();
        colors.retain(|&(_, index), _| index == 0 || !cx.lacks(Lacks::DUAL_SOURCE) && merge.is_none());

        for ((location, index), mut color) in colors {
            let qualifiers =
                Qualifiers { location: Some(location), index: (index > 0).then_some(index), ..Qualifiers::default() };
            let output = Variable::new(format!("mgl_color{location}_{index}"), b.ty(color), Storage::Output);
            let scalar = scalar_type(output.ty.kind().unwrap_or(ScalarKind::Float));
            program.fragment_outputs.push(FragmentOutput { location, index, scalar });
            let output = b.add_variable(output.with(qualifiers));
            if let Some(merge) = merge
                && let Some((&how, kept)) = merge.targets.iter().zip(merge.kept).nth(location as usize)
                && (how.is_some() || kept != 0)
            {
                program.destination_copies |= u8::from(merge.destination != Destination::Fetch) << location;
                let destination = merge::destination(b, output, merge.destination, cx);
                let colors = [color, second.unwrap_or_else(|| b.zero(&Type::VEC4)), destination];
                let new = b.keep(how.map_or(color, |how| merge::combine(b, how, colors, cx)));
                color = gather(b, &[0, 1, 2, 3].map(|at| (if kept >> at & 1 != 0 { destination } else { new }, at)));
            }
            b.store(b.var(output), clamp_as_stored(b, color, location, cx));
        }
    });
}

/// Floats that stand in for a fixed-point buffer do not clamp by themselves.
fn clamp_as_stored(b: &Builder, color: ExprId, location: u32, cx: &Context) -> ExprId {
    let listed = |mask: &u8| u32::from(*mask) >> location & 1 != 0 && b.ty(color) == Type::VEC4;
    match cx.key.clamped_outputs.iter().position(listed) {
        Some(is_signed) => b.intrinsic(Intrinsic::Clamp, &[color, b.float([0.0, -1.0][is_signed]), b.float(1.0)]),
        None => color,
    }
}

/// For a fixed-point buffer, both sides are rounded first (GL 4.6 compatibility §17.3.4).
fn passes_alpha_test(b: &Builder, alpha: ExprId, cx: &Context) -> ExprId {
    let hidden = b.keep(cx.hidden_float(b, Hidden::AlphaReference));
    let (sides, greatest) = (b.keep(b.construct(Type::VEC2, &[alpha, b.part(hidden, 0)])), b.part(hidden, 1));
    let rounded = b.intrinsic(Intrinsic::Floor, &[b.add(b.mul(clamp_unit(b, sides), greatest), b.float(0.5))]);
    let sides = b.keep(b.conditional(b.gt(greatest, b.float(0.0)), rounded, sides));
    compare(b, cx.key.alpha_test, b.part(sides, 0), b.part(sides, 1))
}

fn assemble(b: &Builder, outputs: &Outputs, cx: &Context) -> Colors {
    let mut components: BTreeMap<_, [Component; 4]> = BTreeMap::new();
    for output in outputs.list.iter().filter(|output| output.is_written) {
        let (leaf, scalar) = (&output.leaf, Type::Scalar(output.leaf.ty.kind().unwrap_or(ScalarKind::Float)));
        let only = |location| location..=location;
        let locations = match leaf.qualifiers.builtin {
            Some(BuiltIn::FragColor) => 0..=u32::from(cx.key.extra_draw_buffers),
            Some(_) => only(leaf.path.first().copied().unwrap_or(0)),
            None => only(leaf.qualifiers.location.unwrap_or(0)),
        };
        for location in locations {
            let absent = || [0.0, 0.0, 0.0, 1.0].map(|value| (b.splat(&scalar, value), 0));
            let color = components.entry((location, leaf.qualifiers.index.unwrap_or(0))).or_insert_with(absent);
            let own = color.iter_mut().skip(leaf.qualifiers.component.unwrap_or(0) as usize);
            own.zip(0..leaf.ty.rows()).for_each(|(component, index)| *component = (output.value, index));
        }
    }
    components.into_iter().map(|(key, components)| (key, gather(b, &components))).collect()
}

/// How much of its pixel a round point covers. Fragments that it misses are discarded.
fn point_coverage(b: &Builder) -> ExprId {
    let from_centre = b.sub(b.builtin(Storage::Input, BuiltIn::PointCoord, Type::VEC2), b.float(0.5));
    let inside = b.sub(b.float(0.5), b.intrinsic(Intrinsic::Length, &[from_centre]));
    let coverage =
        b.keep(clamp_unit(b, b.add(b.mul(inside, extra_input(b, POINT_SIZE_VARYING, Type::FLOAT)), b.float(0.5))));
    discard_if(b, b.le(coverage, b.float(0.0)));
    coverage
}
