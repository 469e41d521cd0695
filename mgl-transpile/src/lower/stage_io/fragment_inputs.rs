//! A fragment stage's built-in inputs: window and point coordinates, and compatibility's colours and sprites.

use mgl_ir::{Builder, BuiltIn, ExprId, Interpolation, Module, Qualifiers, Storage, Type, Variable};

use super::extra_input;
use super::rasterizer::DEPTH_VARYING;
use super::reassembly::FACING_VARYING;
use crate::lower::{Context, add_prologue, substitute};
use crate::{Hidden, KeyFlags};

pub fn lower(module: &mut Module, cx: &Context) {
    lower_frag_coord(module, cx);
    if cx.has(KeyFlags::ONE_SAMPLE) {
        super::one_sample::lower(module, cx);
    }
    if let Some(variable) = module.find_builtin(Storage::Input, BuiltIn::PointCoord) {
        substitute(module, variable, |b, _| point_coord(b, cx));
    }
    lower_color(module, BuiltIn::Color, [BuiltIn::FrontColor, BuiltIn::BackColor], cx);
    lower_color(module, BuiltIn::SecondaryColor, [BuiltIn::FrontSecondaryColor, BuiltIn::BackSecondaryColor], cx);
    replace_tex_coords(module, cx);
    if let Some(facing) =
        module.find_builtin(Storage::Input, BuiltIn::FrontFacing).filter(|_| cx.key.reassembly.is_some())
    {
        substitute(module, facing, |b, _| b.ne(extra_input(b, FACING_VARYING, Type::INT), b.int(0)));
    }
    if let Some(id) = module.find_builtin(Storage::Input, BuiltIn::PrimitiveId).filter(|_| cx.key.primitive_shift != 0)
    {
        substitute(module, id, |b, own| b.shr(own, b.int(cx.key.primitive_shift.into())));
    }
    if !cx.sees_samples() && !cx.has(KeyFlags::ONE_SAMPLE) {
        for (which, value) in [(BuiltIn::SampleId, 0.0), (BuiltIn::SamplePosition, 0.5), (BuiltIn::SampleMask, 1.0)] {
            if let Some(variable) = module.find_builtin(Storage::Input, which) {
                substitute(module, variable, |b, own| b.splat(&b.ty(own), value));
            }
        }
    }
}

/// The window depth before clamping, where depth clamping is emulated.
pub(super) fn unclamped_depth(b: &Builder, cx: &Context) -> ExprId {
    let (clip, range) = (extra_input(b, DEPTH_VARYING, Type::VEC2), cx.hidden_float(b, Hidden::DepthRange));
    b.intrinsic(mgl_ir::Intrinsic::Mix, &[b.part(range, 0), b.part(range, 1), b.div(b.part(clip, 0), b.part(clip, 1))])
}

fn lower_frag_coord(module: &mut Module, cx: &Context) {
    let upper_left = std::mem::take(&mut module.layout.origin_upper_left);
    let integer = std::mem::take(&mut module.layout.pixel_center_integer);
    let clamps = cx.has(KeyFlags::EMULATE_DEPTH_CLAMP);
    let Some(variable) =
        module.find_builtin(Storage::Input, BuiltIn::FragCoord).filter(|_| upper_left || integer || clamps)
    else {
        return;
    };
    substitute(module, variable, |b, own| {
        let mut parts = b.parts(own);
        if upper_left {
            parts[1] = b.sub(cx.hidden_float(b, Hidden::FramebufferHeight), parts[1]);
        }
        if integer {
            parts[..2].iter_mut().for_each(|part| *part = b.sub(*part, b.float(0.5)));
        }
        if clamps {
            parts[2] = unclamped_depth(b, cx);
        }
        b.construct(Type::VEC4, &parts)
    });
}

/// ESSL's origin is at the top. Vulkan's is in row 0, which is GL's bottom row.
fn point_coord(b: &Builder, cx: &Context) -> ExprId {
    let own = b.builtin(Storage::Input, BuiltIn::PointCoord, Type::VEC2);
    if cx.has(KeyFlags::POINT_ORIGIN_LOWER_LEFT) != cx.target.is_essl() {
        return own;
    }
    b.construct(Type::VEC2, &[b.part(own, 0), b.sub(b.float(1.0), b.part(own, 1))])
}

fn lower_color(module: &mut Module, color: BuiltIn, [front, back]: [BuiltIn; 2], cx: &Context) {
    let Some(variable) = module.find_builtin(Storage::Input, color) else { return };
    let qualifiers = &mut module[variable].qualifiers;
    qualifiers.builtin = Some(front);
    qualifiers.interpolation =
        qualifiers.interpolation.or(cx.has(KeyFlags::FLAT_SHADING).then_some(Interpolation::Flat));
    if cx.has(KeyFlags::TWO_SIDED_COLOR) {
        let qualifiers = Qualifiers { builtin: Some(back), ..qualifiers.clone() };
        let back =
            module.add_variable(Variable::new(format!("gl_{back:?}"), Type::VEC4, Storage::Input).with(qualifiers));
        substitute(module, variable, |b, front| {
            b.conditional(b.builtin(Storage::Input, BuiltIn::FrontFacing, Type::BOOL), front, b.var(back))
        });
    }
}

fn replace_tex_coords(module: &mut Module, cx: &Context) {
    let Some(input) = module.find_builtin(Storage::Input, BuiltIn::TexCoord).filter(|_| cx.key.coord_replace != 0)
    else {
        return;
    };
    let copy = module.add_variable(Variable::new("tex_coord", module[input].ty.clone(), Storage::Private));
    substitute(module, input, |b, _| b.var(copy));
    add_prologue(module, |b| {
        let sprite = b.construct(Type::VEC4, &[point_coord(b, cx), b.float(0.0), b.float(1.0)]);
        for (index, (place, own)) in b.parts(b.var(copy)).into_iter().zip(b.parts(b.var(input))).enumerate() {
            b.store(place, if index < 8 && cx.key.coord_replace >> index & 1 != 0 { sprite } else { own });
        }
    });
}
