//! What the last stage before rasterisation tells the rasteriser: position, point size, clipping, layer and viewport.
//!
//! These are formulas over the stage's private outputs, which stay as GL has them for transform feedback.

use mgl_ir::{Builder, BuiltIn, ExprId, Intrinsic, Module, Primitive, ScalarKind, Span, Stage, Type};

use super::Outputs;
use crate::lower::{Context, clamp_unit};
use crate::{GenerateError, Hidden, KeyFlags, Lacks};

/// The varying that carries clip-space z and w when depth clamping is emulated.
pub const DEPTH_VARYING: &str = "clip depth";
/// The varying that carries a smooth point's size.
pub const POINT_SIZE_VARYING: &str = "point size";

/// How many distances the device clips by, and what the fragment stage must clip by in its stead.
#[derive(Default)]
pub struct Clipping {
    pub device_distances: u32,
    /// Varyings that discard a fragment where they are negative.
    pub discards: Vec<String>,
}

pub fn lower(module: &mut Module, outputs: &mut Outputs, cx: &Context) -> Result<Clipping, GenerateError> {
    let (stage, layout) = (module.stage, module.layout.clone());
    let b = &module.build(Span::default());
    if !cx.has(KeyFlags::UNCLAMPED_VERTEX_COLOR) {
        use BuiltIn::*;
        for output in &mut outputs.list {
            if matches!(
                output.leaf.qualifiers.builtin,
                Some(FrontColor | BackColor | FrontSecondaryColor | BackSecondaryColor)
            ) {
                output.value = clamp_unit(b, output.value);
            }
        }
    }
    let position = outputs.value(BuiltIn::Position).unwrap_or_else(|| b.zero(&Type::VEC4));
    let clipping = clip(b, position, outputs, cx);
    let mut position = device_position(b, position, outputs, cx);

    let makes_points = layout.point_mode || layout.output_primitive == Some(Primitive::Points);
    if (cx.has(KeyFlags::POINTS) || makes_points) && (stage == Stage::Vertex || !cx.lacks(Lacks::LATE_POINT_SIZE)) {
        let own = outputs.value(BuiltIn::PointSize).filter(|_| cx.has(KeyFlags::PROGRAM_POINT_SIZE));
        let size = own.unwrap_or_else(|| cx.hidden_float(b, Hidden::PointSize));
        outputs.builtins.push((BuiltIn::PointSize, size));
        outputs.add(POINT_SIZE_VARYING, Type::FLOAT, size);
    }
    let can_route = stage == Stage::Geometry || cx.key.reassembly.is_some() || !cx.lacks(Lacks::LAYER_BEFORE_GEOMETRY);
    if let Some(layer) = outputs.value(BuiltIn::Layer).filter(|_| cx.has(KeyFlags::LAYERED)) {
        if !can_route {
            return Err(GenerateError(format!("the device cannot write gl_Layer in a {} shader", stage.name())));
        }
        outputs.builtins.push((BuiltIn::Layer, b.convert(layer, ScalarKind::Int)));
    }
    match outputs.value(BuiltIn::ViewportIndex).map(|viewport| b.convert(viewport, ScalarKind::Int)) {
        Some(viewport) if cx.lacks(Lacks::VIEWPORT_INDEX) || !can_route => {
            let outside = b.construct(Type::VEC4, &[b.splat(&Type::VEC3, 2.0), b.float(1.0)]);
            position = b.conditional(b.eq(viewport, cx.hidden_int(b, Hidden::Viewport)), position, outside);
        }
        Some(viewport) => outputs.builtins.push((BuiltIn::ViewportIndex, viewport)),
        None => {}
    }
    outputs.builtins.push((BuiltIn::Position, position));
    Ok(clipping)
}

fn device_position(b: &Builder, position: ExprId, outputs: &mut Outputs, cx: &Context) -> ExprId {
    let [x, y, z, w] = [0, 1, 2, 3].map(|index| b.part(position, index));
    let from_zero = cx.has(KeyFlags::DEPTH_ZERO_TO_ONE);
    let unit_z = if from_zero { z } else { b.mul(b.add(z, w), b.float(0.5)) };
    let device_z = if cx.has(KeyFlags::EMULATE_DEPTH_CLAMP) {
        outputs.add(DEPTH_VARYING, Type::VEC2, b.construct(Type::VEC2, &[unit_z, w]));
        b.mul(w, b.float(0.5))
    } else if !from_zero && cx.lacks(Lacks::DEPTH_MINUS_ONE_TO_ONE) {
        unit_z
    } else if from_zero && cx.lacks(Lacks::DEPTH_ZERO_TO_ONE) {
        b.sub(b.mul(z, b.float(2.0)), w)
    } else {
        z
    };
    match cx.has(KeyFlags::FLIP_Y) {
        false if device_z == z => position,
        flips => b.construct(Type::VEC4, &[x, if flips { b.neg(y) } else { y }, device_z, w]),
    }
}

fn clip(b: &Builder, position: ExprId, outputs: &mut Outputs, cx: &Context) -> Clipping {
    let enabled = |index: u32| index < 8 && cx.key.clip_distances >> index & 1 != 0;
    let mut clip: Vec<_> = if outputs.value(BuiltIn::ClipDistance).is_some() {
        let written = outputs.written(BuiltIn::ClipDistance);
        written
            .filter(|output| enabled(output.leaf.path.last().copied().unwrap_or(0)))
            .map(|output| output.value)
            .collect()
    } else {
        let (vertex, plane): (_, fn(u8) -> Hidden) = match outputs.value(BuiltIn::ClipVertex) {
            Some(vertex) => (vertex, Hidden::EyeClipPlane),
            None => (position, Hidden::ClipSpaceClipPlane),
        };
        let distance = |index| b.intrinsic(Intrinsic::Dot, &[vertex, cx.hidden_float(b, plane(index as u8))]);
        (0..8).filter(|&index| enabled(index)).map(distance).collect()
    };
    let mut cull: Vec<_> = outputs.written(BuiltIn::CullDistance).map(|output| output.value).collect();
    if cx.lacks(Lacks::CULL_DISTANCE) {
        // A distance that is barely negative clips nothing beside a positive one, and everything beside its like.
        let as_clip = |distance| b.conditional(b.lt(distance, b.float(0.0)), b.float(-1e-20), b.float(1.0));
        clip.extend(cull.drain(..).map(as_clip));
    }

    let mut clipping = Clipping::default();
    if cx.lacks(Lacks::CLIP_DISTANCE) {
        for (index, distance) in clip.drain(..).enumerate() {
            clipping.discards.push(format!("clip distance {index}"));
            outputs.add(&clipping.discards[index], Type::FLOAT, distance);
        }
    }
    clipping.device_distances = clip.len() as u32;
    for (builtin, distances) in [(BuiltIn::ClipDistance, clip), (BuiltIn::CullDistance, cull)] {
        if !distances.is_empty() {
            outputs.builtins.push((builtin, b.construct(Type::array(Type::FLOAT, distances.len() as u32), &distances)));
        }
    }
    clipping
}
