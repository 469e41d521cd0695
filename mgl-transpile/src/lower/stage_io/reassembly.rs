//! Polygon modes, wide lines and the provoking vertex, in a geometry stage that takes each finished primitive apart
//! and emits another.
//!
//! After a vertex or evaluation stage, that stage is made up. A geometry stage does it itself, keeping the last
//! vertices of its strip. Either way each output becomes an array over the corners, which a variable indexes.

use mgl_ir::visit::rewrite_statements;
use mgl_ir::{
    Builder, BuiltIn, ExprId, ExprKind, Function, Intrinsic, Module, Primitive, Span, Stage, StatementKind, Storage,
    Type, Variable,
};

use super::Outputs;
use crate::lower::{Context, add_prologue};
use crate::{GenerateError, Hidden, KeyFlags, Lacks, PolygonMode, Reassembly};

/// The varying that says whether the polygon behind a fragment faces the front: 1 or 0.
pub const FACING_VARYING: &str = "front facing";

/// The least `GL_MAX_GEOMETRY_OUTPUT_VERTICES` of any device. `mgl-staged` takes a stage that emits more.
const MAX_VERTICES: u32 = 256;

/// The private variables that the outputs' formulas read.
struct Assembler<'a> {
    cx: &'a Context<'a>,
    how: Reassembly,
    corners: u32,
    /// The corner that is being emitted, and the one whose flat outputs all take.
    current: ExprId,
    provoking: ExprId,
    /// Added to the position, in normalised device coordinates.
    shift: ExprId,
    front: ExprId,
    positions: ExprId,
}

/// Changes a geometry stage, or gives the one that must follow any other stage. `outputs` include the rasteriser's.
pub fn lower(
    module: &mut Module,
    outputs: &mut Outputs,
    how: Reassembly,
    cx: &Context,
) -> Result<Option<(Module, Outputs)>, GenerateError> {
    if cx.has(KeyFlags::CAPTURE) || cx.lacks(Lacks::GEOMETRY) {
        return Err(GenerateError("this polygon mode or line width needs a geometry stage without capture".into()));
    }
    if module.stage == Stage::Geometry {
        return extend_geometry_stage(module, outputs, how, cx).map(|()| None);
    }
    let corners = if how.lines { 2 } else { 3 };
    let mut geometry = Module::new(Stage::Geometry);
    geometry.layout.input_primitive = Some(if how.lines { Primitive::Lines } else { Primitive::Triangles });
    let (earlier, b) = (module.build(Span::default()), geometry.build(Span::default()));
    let mut carried = Outputs::default();
    let (assembler, mut own) = Assembler::new(&b, &earlier, outputs, how, corners, cx, &mut |value| {
        let (name, ty) = (format!("carried {}", carried.list.len()), earlier.ty(value));
        carried.add(&name, ty.clone(), value);
        b.var(b.add_variable(Variable::new(name, Type::array(ty, corners), Storage::Input)))
    });
    *outputs = carried;
    own.add("gl_PrimitiveID", Type::INT, b.builtin(Storage::Input, BuiltIn::PrimitiveId, Type::INT));
    own.list.last_mut().into_iter().for_each(|added| added.leaf.qualifiers.builtin = Some(BuiltIn::PrimitiveId));
    assembler.emit_primitive(&b, &|corner| b.int(corner as i32), b.bool(false));
    let body = b.finish();
    geometry.define_main(body);
    assembler.declare_output(&mut geometry, 1)?;
    Ok(Some((geometry, own)))
}

fn extend_geometry_stage(
    module: &mut Module,
    outputs: &mut Outputs,
    how: Reassembly,
    cx: &Context,
) -> Result<(), GenerateError> {
    let corners = match module.layout.output_primitive {
        Some(Primitive::LineStrip) => 2,
        Some(Primitive::TriangleStrip) => 3,
        _ => {
            outputs.add(FACING_VARYING, Type::INT, module.build(Span::default()).int(1));
            return Ok(());
        }
    };
    let b = module.build(Span::default());
    let count = private(&b, "strip_length", Type::INT);
    let ring = |vertex| b.rem(vertex, b.int(corners as i32));
    let (assembler, own) =
        Assembler::new(&b, &b, outputs, Reassembly { lines: corners == 2, ..how }, corners, cx, &mut |value| {
            let kept = private(&b, "strip", Type::array(b.ty(value), corners));
            b.store(b.index(kept, ring(count)), value);
            kept
        });
    *outputs = own;
    b.store(count, b.add(count, b.int(1)));
    let first = b.sub(count, b.int(corners as i32));
    b.if_then(b.ge(first, b.int(0)), || {
        let is_odd = b.ne(b.bit_and(first, b.int(1)), b.int(0));
        assembler.emit_primitive(&b, &|corner| ring(b.add(first, b.int(corner as i32))), is_odd);
    });
    let body = b.finish();

    let add_vertex = module.functions.push(Function::new("add_vertex", Vec::new(), Type::Void, Vec::new()));
    rewrite_statements(module, |b, statement| match statement {
        StatementKind::EmitVertex { .. } => _ = b.call(add_vertex, &[]),
        StatementKind::EndPrimitive { .. } => b.store(count, b.int(0)),
        other => b.push(other),
    });
    module[add_vertex].body = Some(body);
    add_prologue(module, |b| b.store(count, b.int(0)));
    let primitives = module.layout.max_vertices.unwrap_or(0).saturating_sub(corners - 1).max(1);
    assembler.declare_output(module, primitives)
}

fn private(b: &Builder, name: &str, ty: Type) -> ExprId {
    b.var(b.add_variable(Variable::new(name, ty, Storage::Private)))
}

impl<'a> Assembler<'a> {
    /// Also gives the new outputs. `carry` makes the array of a formula's values; `earlier` is where the formulas are.
    fn new(
        b: &Builder,
        earlier: &Builder,
        outputs: &Outputs,
        how: Reassembly,
        corners: u32,
        cx: &'a Context,
        carry: &mut dyn FnMut(ExprId) -> ExprId,
    ) -> (Self, Outputs) {
        let [current, provoking, front] = ["corner", "provoking", "front"].map(|name| private(b, name, Type::INT));
        let shift = private(b, "shift", Type::VEC3);
        let mut assembler = Self { cx, how, corners, current, provoking, shift, front, positions: shift };
        let mut own = Outputs::default();
        for output in outputs.list.iter().filter(|output| output.is_written) {
            let values = carry(output.value);
            let (value, flat_value) = (b.index(values, current), Some(b.index(values, provoking)));
            own.list.push(super::outputs::Output { value, flat_value, variable: None, ..output.clone() });
        }
        own.add(FACING_VARYING, Type::INT, front);
        for &(builtin, value) in &outputs.builtins {
            let value = match (builtin, earlier.kind(value)) {
                (BuiltIn::PointSize, _) if how.mode != PolygonMode::Point || cx.lacks(Lacks::LATE_POINT_SIZE) => {
                    continue;
                }
                (BuiltIn::Position, _) => {
                    assembler.positions = carry(value);
                    let position = b.index(assembler.positions, current);
                    b.add(position, b.construct(Type::VEC4, &[b.mul(shift, b.part(position, 3)), b.float(0.0)]))
                }
                (BuiltIn::ClipDistance | BuiltIn::CullDistance, ExprKind::Construct(distances)) => {
                    let distances: Vec<_> =
                        distances.into_iter().map(|distance| b.index(carry(distance), current)).collect();
                    b.construct(earlier.ty(value), &distances)
                }
                (BuiltIn::Layer | BuiltIn::ViewportIndex, _) => b.index(carry(value), provoking),
                _ => b.index(carry(value), current),
            };
            own.builtins.push((builtin, value));
        }
        (assembler, own)
    }

    fn mode(&self) -> PolygonMode {
        if self.how.lines { PolygonMode::Line } else { self.how.mode }
    }

    fn declare_output(&self, module: &mut Module, primitives: u32) -> Result<(), GenerateError> {
        let edges = if self.how.lines { 1 } else { 3 };
        let (primitive, vertices) = match self.mode() {
            PolygonMode::Fill => (Primitive::TriangleStrip, 3),
            PolygonMode::Line if self.how.wide => (Primitive::TriangleStrip, 4 * edges),
            PolygonMode::Line => (Primitive::LineStrip, edges + 1),
            PolygonMode::Point => (Primitive::Points, 3),
        };
        (module.layout.output_primitive, module.layout.max_vertices) = (Some(primitive), Some(primitives * vertices));
        if primitives * vertices > MAX_VERTICES && self.cx.target.staged.is_empty() {
            return Err(GenerateError(
                "the geometry shader emits too many vertices for this polygon mode or line width".into(),
            ));
        }
        Ok(())
    }

    /// `corner` gives each corner's index in the arrays. `is_reversed` if their order is against the winding.
    fn emit_primitive(&self, b: &Builder, corner: &dyn Fn(u32) -> ExprId, is_reversed: ExprId) {
        let how = self.how;
        b.store(self.provoking, corner(if how.first_provokes { 0 } else { self.corners - 1 }));
        b.store(self.shift, b.zero(&Type::VEC3));
        b.store(self.front, b.int(1));
        let positions: Vec<_> = (0..self.corners).map(|index| b.keep(b.index(self.positions, corner(index)))).collect();
        let emit = |index| {
            b.store(self.current, index);
            b.push(StatementKind::EmitVertex { stream: 0 });
        };
        let end = || b.push(StatementKind::EndPrimitive { stream: 0 });
        let draw = || match self.mode() {
            PolygonMode::Fill => {
                [[0, 1], [1, 0], [2, 2]]
                    .into_iter()
                    .for_each(|[own, other]| emit(b.conditional(is_reversed, corner(other), corner(own))));
                end();
            }
            PolygonMode::Line if how.wide => {
                for (from, to) in [(0, 1), (1, 2), (2, 0)].into_iter().take(if how.lines { 1 } else { 3 }) {
                    let half_width = self.half_width(b, positions[from as usize], positions[to as usize]);
                    for (index, side) in
                        [(from, half_width), (from, b.neg(half_width)), (to, half_width), (to, b.neg(half_width))]
                    {
                        b.store(b.swizzle(self.shift, &[0, 1]), side);
                        emit(corner(index));
                    }
                    end();
                }
            }
            mode => {
                let closes = mode == PolygonMode::Line && !how.lines;
                (0..self.corners).chain(closes.then_some(0)).for_each(|index| emit(corner(index)));
                end();
            }
        };
        if how.lines {
            return draw();
        }

        // With x, y and w, the determinant has the sign of the visible part's area even if a corner is behind the eye.
        let plane = |components: [u8; 3]| {
            let [p, q, r] = [0, 1, 2].map(|index| b.swizzle(positions[index], &components));
            b.intrinsic(Intrinsic::Dot, &[p, b.intrinsic(Intrinsic::Cross, &[q, r])])
        };
        let area = b.keep(plane([0, 1, 3]));
        let signed = b.conditional(
            b.ne(is_reversed, b.bool(how.clockwise_is_front != self.cx.has(KeyFlags::FLIP_Y))),
            b.neg(area),
            area,
        );
        let is_front = b.keep(b.gt(signed, b.float(0.0)));
        b.store(self.front, b.convert(is_front, mgl_ir::ScalarKind::Int));
        if how.offset {
            let slopes = b.div(b.construct(Type::VEC2, &[plane([2, 1, 3]), plane([0, 2, 3])]), area);
            b.if_then(b.ne(area, b.float(0.0)), || b.store(b.part(self.shift, 2), self.depth_offset(b, slopes)));
        }
        b.if_then(b.conditional(is_front, b.bool(!how.cull_front), b.bool(!how.cull_back)), draw);
    }

    /// GL 4.6 §14.6.5. `slopes` are those of z along x and y, all in normalised device coordinates.
    fn depth_offset(&self, b: &Builder, slopes: ExprId) -> ExprId {
        let cx = self.cx;
        let is_unit = cx.lacks(Lacks::DEPTH_MINUS_ONE_TO_ONE)
            || (cx.has(KeyFlags::DEPTH_ZERO_TO_ONE) && !cx.lacks(Lacks::DEPTH_ZERO_TO_ONE));
        let (range, settings) = (cx.hidden_float(b, Hidden::DepthRange), cx.hidden_float(b, Hidden::PolygonOffset));
        let to_window =
            b.keep(b.mul(b.sub(b.part(range, 1), b.part(range, 0)), b.float(if is_unit { 1.0 } else { 0.5 })));
        let per_pixel = b.div(b.mul(slopes, b.mul(to_window, b.float(2.0))), cx.hidden_float(b, Hidden::ViewportSize));
        let steepest = b.intrinsic(Intrinsic::Max, &b.parts(b.keep(b.intrinsic(Intrinsic::Abs, &[per_pixel]))));
        let offset = b.add(b.mul(steepest, b.part(settings, 0)), b.part(settings, 1));
        let offset = b.intrinsic(Intrinsic::Clamp, &[offset, b.part(settings, 2), b.part(settings, 3)]);
        b.conditional(b.eq(to_window, b.float(0.0)), b.float(0.0), b.div(offset, to_window))
    }

    /// From a line's middle to one side: along the minor axis, or square to the line when multisampling (§14.5).
    fn half_width(&self, b: &Builder, from: ExprId, to: ExprId) -> ExprId {
        let size = self.cx.hidden_float(b, Hidden::ViewportSize);
        let scaled = |point, by| b.mul(b.slice(point, 0, 2), b.part(by, 3));
        let along = b.keep(b.mul(b.sub(scaled(to, from), scaled(from, to)), size));
        let [x, y] = [0, 1].map(|axis| b.part(along, axis));
        let is_x_major = b.ge(b.intrinsic(Intrinsic::Abs, &[x]), b.intrinsic(Intrinsic::Abs, &[y]));
        let axis = |x, y| b.construct(Type::VEC2, &[b.float(x), b.float(y)]);
        let square = b.intrinsic(Intrinsic::Normalize, &[b.construct(Type::VEC2, &[b.neg(y), x])]);
        let is_multisampled = b.ne(self.cx.hidden_int(b, Hidden::Multisampling), b.int(0));
        let across = b.conditional(is_multisampled, square, b.conditional(is_x_major, axis(0.0, 1.0), axis(1.0, 0.0)));
        b.keep(b.div(b.mul(across, self.cx.hidden_float(b, Hidden::LineWidth)), size))
    }
}
