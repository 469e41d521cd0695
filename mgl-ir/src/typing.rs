//! The type of each kind of expression. Nothing is checked here: wrong operands give some type, never a panic.

use crate::ScalarKind::{Bool, Float, Int, Uint};
use crate::{BinaryOp, ExprId, ExprKind, Intrinsic, Module, Texture, TextureOp, Type};

impl Module {
    /// The type that a node's operands give it; `None` for a constructor, whose type is its own.
    pub(crate) fn infer(&self, kind: &ExprKind) -> Option<Type> {
        Some(match kind {
            ExprKind::Construct(_) => return None,
            ExprKind::Constant(constant) => constant.ty.clone(),
            ExprKind::Variable(variable) => self[*variable].ty.clone(),
            ExprKind::Index(base, _) => self.ty(*base).element().unwrap_or(Type::Void),
            ExprKind::Member(base, index) => self.ty(*base).part(*index).unwrap_or(Type::Void),
            ExprKind::Swizzle(base, swizzle) => {
                Type::vector(self.ty(*base).kind().unwrap_or(Float), swizzle.components().len() as u8)
            }
            ExprKind::Unary(_, value) | ExprKind::Conditional(_, value, _) => self.ty(*value).clone(),
            ExprKind::Binary(op, left, right) => binary(*op, self.ty(*left), self.ty(*right)),
            ExprKind::Intrinsic(intrinsic, operands) => {
                let operand = |index: usize| operands.get(index).map_or(&Type::Void, |&operand| self.ty(operand));
                intrinsic.result(operand(0), operand(1), operand(2))
            }
            ExprKind::ArrayLength(_) | ExprKind::ImageSamples(_) => Type::INT,
            ExprKind::Texture(texture) => self.texture_type(texture),
            ExprKind::ImageLoad(texel) => self.texel_type(texel.image),
            ExprKind::ImageSize(image) => self.size_type(*image),
        })
    }

    fn texture_type(&self, texture: &Texture) -> Type {
        match texture.op {
            TextureOp::Sample if texture.compare.is_some() => Type::FLOAT,
            TextureOp::Sample | TextureOp::Fetch | TextureOp::Gather(_) => self.texel_type(texture.sampler),
            TextureOp::Size => self.size_type(texture.sampler),
            TextureOp::QueryLod => Type::VEC2,
            TextureOp::Levels | TextureOp::Samples => Type::INT,
        }
    }

    fn texel_type(&self, image: ExprId) -> Type {
        self.ty(image).as_image().map_or(Type::Void, |image| Type::Vector(image.kind, 4))
    }

    fn size_type(&self, image: ExprId) -> Type {
        self.ty(image).as_image().map_or(Type::Void, |image| Type::vector(Int, image.size_components()))
    }
}

pub(crate) fn binary(op: BinaryOp, left: &Type, right: &Type) -> Type {
    match (op, left, right) {
        (BinaryOp::Equal | BinaryOp::NotEqual, ..) => Type::BOOL,
        _ if op.vector_function().is_some() => left.with_kind(Bool),
        (BinaryOp::Multiply, Type::Matrix { kind, rows, .. }, Type::Vector(..) | Type::Matrix { .. }) => {
            Type::matrix(*kind, right.columns(), *rows)
        }
        (BinaryOp::Multiply, Type::Vector(kind, _), Type::Matrix { columns, .. }) => Type::Vector(*kind, *columns),
        (_, Type::Scalar(kind), _) => right.with_kind(*kind),
        _ => left.clone(),
    }
}

impl Intrinsic {
    /// The result's type, from those of the first three operands.
    pub(crate) fn result(self, first: &Type, second: &Type, third: &Type) -> Type {
        use Intrinsic::*;
        let kind = first.kind().unwrap_or(Float);
        match self {
            Step => second.clone(),
            SmoothStep => third.clone(),
            IsNan | IsInf => first.with_kind(Bool),
            FloatBitsToInt | FrexpExponent | BitCount | FindLsb | FindMsb => first.with_kind(Int),
            FloatBitsToUint => first.with_kind(Uint),
            IntBitsToFloat | UintBitsToFloat => first.with_kind(Float),
            PackUnorm2x16 | PackSnorm2x16 | PackUnorm4x8 | PackSnorm4x8 | PackHalf2x16 => Type::UINT,
            PackDouble2x32 => Type::DOUBLE,
            UnpackUnorm2x16 | UnpackSnorm2x16 | UnpackHalf2x16 => Type::VEC2,
            UnpackUnorm4x8 | UnpackSnorm4x8 => Type::VEC4,
            UnpackDouble2x32 => Type::Vector(Uint, 2),
            Length | Distance | Dot | Determinant | Any | All => Type::Scalar(kind),
            OuterProduct => Type::matrix(kind, second.rows(), first.rows()),
            Transpose => Type::matrix(kind, first.rows(), first.columns()),
            _ => first.clone(),
        }
    }
}
