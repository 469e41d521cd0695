//! Values of expressions, and the operators.

use mgl_ir::visit::any_expression;
use mgl_ir::{BinaryOp, ExprId, ExprKind, Scalar, ScalarKind, Type, UnaryOp};
use rspirv::spirv::{Decoration, Op, Word};
use smallvec::SmallVec;

use super::{Result, Writer, refuse};
use crate::names::{OPERATORS, column, lookup};

/// A value and its type.
pub(super) type Typed<'t> = (Word, &'t Type);

impl Writer<'_> {
    pub(super) fn value(&mut self, expr: ExprId) -> Result<Word> {
        let (moment, value) = self.values[expr.index()];
        if moment >= self.moment {
            return Ok(value);
        }
        let value = self.evaluate(expr)?;
        let until = if self.module.as_constant(expr).is_some() { u32::MAX } else { self.moment };
        self.values[expr.index()] = (until, value);
        Ok(value)
    }

    pub(super) fn values(&mut self, exprs: &[ExprId]) -> Result<SmallVec<[Word; 4]>> {
        let mut values = SmallVec::new();
        for &expr in exprs {
            values.push(self.value(expr)?);
        }
        Ok(values)
    }

    fn evaluate(&mut self, expr: ExprId) -> Result<Word> {
        let module = self.module;
        let (ty, precise) = (module.ty(expr), module[expr].precise);
        Ok(match &module[expr].kind {
            ExprKind::Constant(constant) => self.constant(constant),
            ExprKind::Swizzle(base, swizzle) if module.root(expr).is_none() => {
                let value = self.value(*base)?;
                self.swizzle(value, module.ty(*base), swizzle.components())
            }
            ExprKind::Index(base, index) if module.root(expr).is_none() && module.ty(*base).is_vector() => {
                let operands = self.values(&[*base, *index])?;
                self.compute(Op::VectorExtractDynamic, ty, &operands)
            }
            ExprKind::Variable(_) | ExprKind::Index(..) | ExprKind::Member(..) | ExprKind::Swizzle(..) => {
                let place = self.place(expr)?;
                self.load(&place)
            }
            ExprKind::Unary(op, operand) => {
                let op = match op {
                    UnaryOp::Negate if ty.kind().is_some_and(ScalarKind::is_real) => Op::FNegate,
                    UnaryOp::Negate => Op::SNegate,
                    UnaryOp::Not => Op::LogicalNot,
                    UnaryOp::Complement => Op::Not,
                };
                let operand = self.value(*operand)?;
                self.each_column(op, ty, &[(operand, ty)], precise)
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) if self.is_costly(*right) => {
                let arms = if *op == BinaryOp::And { [Some(*right), None] } else { [None, Some(*right)] };
                self.lazily(*left, arms, ty)?
            }
            ExprKind::Binary(op, left, right) => {
                let operands = [(self.value(*left)?, module.ty(*left)), (self.value(*right)?, module.ty(*right))];
                self.operate(*op, ty, operands, precise)?
            }
            ExprKind::Conditional(condition, accept, reject) => {
                if !(ty.is_scalar() || ty.is_vector()) || self.is_costly(*accept) || self.is_costly(*reject) {
                    return self.lazily(*condition, [Some(*accept), Some(*reject)], ty);
                }
                let mut operands = self.values(&[*condition, *accept, *reject])?;
                operands[0] = self.widen((operands[0], &Type::BOOL), ty.rows());
                self.compute(Op::Select, ty, &operands)
            }
            ExprKind::Construct(operands) => self.construct(ty, operands)?,
            ExprKind::Intrinsic(intrinsic, operands) => self.intrinsic(*intrinsic, ty, operands, precise)?,
            ExprKind::ArrayLength(array) => match (module.ty(*array).part_count(), &module[*array].kind) {
                (Some(length), _) => self.scalar(Scalar::Int(length as i32)),
                (None, ExprKind::Member(block, member)) => {
                    let block = self.place(*block)?;
                    let pointer = self.pointer(&block);
                    let length = self.compute(Op::ArrayLength, &Type::UINT, &[pointer, *member]);
                    self.compute(Op::Bitcast, ty, &[length])
                }
                _ => return refuse("an array has no length"),
            },
            ExprKind::Texture(texture) => self.texture(texture, ty)?,
            ExprKind::ImageLoad(texel) => self.image_load(*texel, ty)?,
            ExprKind::ImageSize(image) => self.image_query(Op::ImageQuerySize, ty, &[*image])?,
            ExprKind::ImageSamples(image) => self.image_query(Op::ImageQuerySamples, ty, &[*image])?,
        })
    }

    /// Whether an expression must not be evaluated needlessly: it reads a texture, or its index may be out of range.
    fn is_costly(&self, expr: ExprId) -> bool {
        any_expression(self.module, expr, &mut |inner| match self.module[inner].kind {
            ExprKind::Index(_, index) => self.module.as_constant(index).is_none(),
            ExprKind::Texture(_) | ExprKind::ImageLoad(_) => true,
            _ => false,
        })
    }

    /// Evaluates only the arm that a condition picks. An absent arm is the condition itself.
    fn lazily(&mut self, condition: ExprId, arms: [Option<ExprId>; 2], ty: &Type) -> Result<Word> {
        let condition = self.value(condition)?;
        let [accept, reject, merge] = [(); 3].map(|()| self.binary.id());
        self.emit(Op::SelectionMerge, &[merge, 0]);
        self.close(Op::BranchConditional, &[condition, accept, reject]);
        let mut sources = Vec::new();
        for (label, arm) in [accept, reject].into_iter().zip(arms) {
            self.open(label);
            sources.push(arm.map_or(Ok(condition), |arm| self.value(arm))?);
            sources.extend(self.body.label);
            self.close(Op::Branch, &[merge]);
        }
        self.open(merge);
        Ok(self.compute(Op::Phi, ty, &sources))
    }

    fn operate(&mut self, op: BinaryOp, ty: &Type, [left, right]: [Typed<'_>; 2], precise: bool) -> Result<Word> {
        if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) {
            return self.compare_whole(op == BinaryOp::Equal, left.1, [left.0, right.0]);
        }
        let product = match (op, left.1, right.1) {
            (BinaryOp::Multiply, Type::Matrix { .. }, Type::Matrix { .. }) => Some(Op::MatrixTimesMatrix),
            (BinaryOp::Multiply, Type::Matrix { .. }, Type::Vector(..)) => Some(Op::MatrixTimesVector),
            (BinaryOp::Multiply, Type::Vector(..), Type::Matrix { .. }) => Some(Op::VectorTimesMatrix),
            _ => None,
        };
        if let Some(product) = product {
            return Ok(self.arithmetic(product, ty, &[left.0, right.0], precise));
        }
        let instruction = left.1.kind().and_then(|kind| Some(lookup(OPERATORS, op)?[column(kind)]));
        match instruction {
            Some(Op::Nop) | None => refuse(format!("`{}` does not take {}", op.symbol(), left.1)),
            Some(instruction) => Ok(self.each_column(instruction, ty, &[left, right], precise)),
        }
    }

    pub(super) fn arithmetic(&mut self, op: Op, ty: &Type, operands: &[Word], precise: bool) -> Word {
        let result = self.compute(op, ty, operands);
        if precise && ty.kind().is_some_and(ScalarKind::is_real) {
            self.binary.decorate(result, None, Decoration::NoContraction, &[]);
        }
        result
    }

    /// Applies an instruction to each component of one or two operands, widening scalars and taking matrices apart.
    pub(super) fn each_column(&mut self, op: Op, ty: &Type, operands: &[Typed<'_>], precise: bool) -> Word {
        let mut widened = [0; 2];
        let widened = &mut widened[..operands.len()];
        widened.iter_mut().zip(operands).for_each(|(value, &operand)| *value = self.widen(operand, ty.rows()));
        let Some(column_type) = ty.element().filter(|_| ty.is_matrix()) else {
            return self.arithmetic(op, ty, widened, precise);
        };
        let mut columns = Vec::new();
        for column in 0..ty.columns().into() {
            let parts: Vec<_> = (widened.iter().zip(operands))
                .map(|(&value, (_, ty))| if ty.is_matrix() { self.extract((value, ty), column) } else { value })
                .collect();
            columns.push(self.arithmetic(op, &column_type, &parts, precise));
        }
        self.compute(Op::CompositeConstruct, ty, &columns)
    }

    fn compare_whole(&mut self, equal: bool, ty: &Type, values: [Word; 2]) -> Result<Word> {
        let (each, reduce, join) = match equal {
            true => (BinaryOp::EqualEach, Op::All, Op::LogicalAnd),
            false => (BinaryOp::NotEqualEach, Op::Any, Op::LogicalOr),
        };
        if ty.is_scalar() || ty.is_vector() {
            let each = self.operate(each, &ty.with_kind(ScalarKind::Bool), values.map(|value| (value, ty)), false)?;
            return Ok(if ty.is_scalar() { each } else { self.compute(reduce, &Type::BOOL, &[each]) });
        }
        let mut all = self.scalar(Scalar::Bool(equal));
        for index in 0..ty.part_count().unwrap_or(0) {
            if self.binary.is_full() {
                break;
            }
            let parts = values.map(|value| self.extract((value, ty), index));
            let part = self.compare_whole(equal, &ty.part(index).unwrap_or(Type::Void), parts)?;
            all = self.compute(join, &Type::BOOL, &[all, part]);
        }
        Ok(all)
    }
}
