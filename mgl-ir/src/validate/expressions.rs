//! The operand types that each kind of expression takes.

use super::{Result, require};
use crate::ScalarKind::{self, Bool, Float, Int};
use crate::{BinaryOp, Dimension, ExprId, ExprKind, Lod, Module, Stage, Texel, Texture, TextureOp, Type, UnaryOp};

impl Module {
    pub(super) fn validate_node(&self, id: ExprId) -> Result {
        let expr = &self[id];
        let is_current = self.infer(&expr.kind).is_none_or(|ty| ty == expr.ty) && expr.ty != Type::Void;
        require(is_current && self.has_valid_operands(id), expr.span, || {
            let name = match &expr.kind {
                ExprKind::Binary(op, ..) => op.symbol().into(),
                ExprKind::Intrinsic(intrinsic, _) => intrinsic.name().into(),
                other => format!("{other:?}").chars().take_while(char::is_ascii_alphabetic).collect::<String>(),
            };
            format!("`{name}` cannot make a {} of ({}) here", expr.ty, self.type_list(&expr.kind.operands()))
        })
    }

    fn has_valid_operands(&self, id: ExprId) -> bool {
        let ty = self.ty(id);
        match &self[id].kind {
            ExprKind::Constant(constant) => {
                !ty.contains_opaque() && constant.values.len() == ty.scalar_count() as usize
            }
            ExprKind::Variable(variable) => !ty.contains_opaque() || self[*variable].storage != crate::Storage::Local,
            ExprKind::Index(_, index) => matches!(*self.ty(*index), Type::INT | Type::UINT),
            ExprKind::Member(base, _) => self.ty(*base).as_struct().is_some(),
            ExprKind::Swizzle(base, swizzle) => {
                self.ty(*base).is_vector()
                    && swizzle.components().iter().all(|&component| component < self.ty(*base).rows())
            }
            ExprKind::Unary(op, _) => ty.kind().is_some_and(|kind| match op {
                UnaryOp::Negate => kind != Bool,
                UnaryOp::Not => kind == Bool,
                UnaryOp::Complement => kind.is_integer(),
            }),
            ExprKind::Binary(op, left, right) => is_valid_binary(*op, self.ty(*left), self.ty(*right)),
            ExprKind::Conditional(condition, _, reject) => {
                *self.ty(*condition) == Type::BOOL && self.ty(*reject) == ty && !ty.contains_opaque()
            }
            ExprKind::Construct(operands) => self.is_valid_constructor(ty, operands),
            ExprKind::Intrinsic(intrinsic, operands) => {
                let needs_fragments = intrinsic.is_derivative() || intrinsic.is_interpolation();
                (!needs_fragments || self.stage == Stage::Fragment)
                    && intrinsic.accepts(&operands.iter().map(|&operand| self.ty(operand)).collect::<Vec<_>>())
            }
            ExprKind::ArrayLength(array) => self.ty(*array).is_array(),
            ExprKind::Texture(texture) => self.is_valid_texture(texture),
            ExprKind::ImageLoad(texel) => self.texel_kind(*texel).is_some(),
            ExprKind::ImageSize(image) => matches!(self.ty(*image), Type::Image(_)),
            ExprKind::ImageSamples(image) => matches!(self.ty(*image), Type::Image(image) if image.multisampled),
        }
    }

    fn is_valid_constructor(&self, ty: &Type, operands: &[ExprId]) -> bool {
        let types = || operands.iter().map(|&operand| self.ty(operand));
        if ty.kind().is_none() {
            return ty.part_count() == Some(operands.len() as u32)
                && !ty.contains_opaque()
                && types().zip(0..).all(|(operand, index)| ty.part(index).as_ref() == Some(operand));
        }
        let Some(last) = types().next_back().filter(|_| types().all(|operand| operand.kind().is_some())) else {
            return false;
        };
        let (given, needed) = (types().map(Type::scalar_count).sum::<u32>(), ty.scalar_count());
        let fills = operands.len() == 1 && (last.is_scalar() || last.is_matrix() && ty.is_matrix());
        fills || given >= needed && given - last.scalar_count() < needed
    }

    /// What a valid texel holds.
    pub(super) fn texel_kind(&self, texel: Texel) -> Option<ScalarKind> {
        let Type::Image(image) = *self.ty(texel.image) else { return None };
        let is_valid = *self.ty(texel.coordinate) == Type::vector(Int, image.texel_components())
            && texel.sample.map(|sample| self.ty(sample)) == image.multisampled.then_some(&Type::INT);
        is_valid.then_some(image.kind)
    }

    fn is_valid_texture(&self, texture: &Texture) -> bool {
        let Type::Sampler(image) = *self.ty(texture.sampler) else { return false };
        let is =
            |operand: Option<ExprId>, wanted: Option<Type>| operand.map(|operand| self.ty(operand)) == wanted.as_ref();
        let may_be = |operand: Option<ExprId>, wanted: Type| operand.is_none() || is(operand, Some(wanted));
        let (is_cube, position) = (image.dimension == Dimension::Cube, image.position_components());
        let is_filtered = !image.multisampled && image.dimension != Dimension::Buffer;
        let is_gather = matches!(texture.op, TextureOp::Gather(_));
        let (is_possible, coordinate) = match texture.op {
            TextureOp::Sample => (is_filtered, Some(Type::vector(Float, image.coordinate_components()))),
            TextureOp::Gather(component) => (
                is_filtered && component < 4 && (position == 2 || is_cube),
                Some(Type::vector(Float, image.coordinate_components())),
            ),
            TextureOp::Fetch => (!is_cube, Some(Type::vector(Int, image.coordinate_components()))),
            TextureOp::QueryLod => (is_filtered && self.stage == Stage::Fragment, Some(Type::vector(Float, position))),
            TextureOp::Size => (true, None),
            TextureOp::Levels => (is_filtered, None),
            TextureOp::Samples => (image.multisampled, None),
        };
        let is_lookup = is_gather || texture.op == TextureOp::Sample;
        let fits_lod = match (texture.lod, texture.op) {
            (Lod::Implicit, _) => true,
            (Lod::Bias(value) | Lod::Level(value), TextureOp::Sample) => is(Some(value), Some(Type::FLOAT)),
            (Lod::Level(level), TextureOp::Fetch | TextureOp::Size) => is(Some(level), Some(Type::INT)),
            (Lod::Gradient(x, y), TextureOp::Sample) => {
                [x, y].iter().all(|&d| is(Some(d), Some(Type::vector(Float, position))))
            }
            _ => false,
        };
        let offset = Type::vector(Int, position);
        let fits_offset =
            may_be(texture.offset, offset.clone()) || is_gather && is(texture.offset, Some(Type::array(offset, 4)));
        is_possible
            && fits_lod
            && fits_offset
            && !(is_cube && texture.offset.is_some())
            && is(texture.coordinate, coordinate)
            && may_be(texture.projector, Type::FLOAT)
            && is(texture.compare, (image.shadow && is_lookup).then_some(Type::FLOAT))
            && is(texture.sample, (image.multisampled && texture.op == TextureOp::Fetch).then_some(Type::INT))
    }
}

fn is_valid_binary(op: BinaryOp, left: &Type, right: &Type) -> bool {
    use BinaryOp::*;
    let (Some(kind), Some(other)) = (left.kind(), right.kind()) else {
        return matches!(op, Equal | NotEqual) && left == right && !left.contains_opaque();
    };
    let broadcasts = kind == other && (left == right || left.is_scalar() || right.is_scalar());
    match op {
        Multiply if !left.is_scalar() && !right.is_scalar() && (left.is_matrix() || right.is_matrix()) => {
            kind == other && left.part_count() == Some(right.rows().into())
        }
        Add | Subtract | Multiply | Divide => broadcasts && kind != Bool,
        Remainder | BitAnd | BitOr | BitXor => broadcasts && kind.is_integer(),
        ShiftLeft | ShiftRight => {
            kind.is_integer() && other.is_integer() && (right.is_scalar() || left.rows() == right.rows())
        }
        And | Or => *left == Type::BOOL && left == right,
        Equal | NotEqual => left == right,
        EqualEach | NotEqualEach => left == right && !left.is_matrix(),
        Less | LessEqual | Greater | GreaterEqual => left == right && !left.is_matrix() && kind != Bool,
    }
}
