//! Constant evaluation of every operator, constructor and pure intrinsic.
//!
//! Where GLSL leaves a result undefined (division by zero, a wide shift) this gives some value, never a panic.

mod interpreter;
mod intrinsics;
mod operators;

pub use interpreter::Interpreter;

use crate::{Constant, ExprId, ExprKind, Module, Scalar, ScalarKind, Type};

impl Module {
    /// The value of an expression that reads no variable.
    pub fn evaluate(&self, expr: ExprId) -> Option<Constant> {
        self.evaluate_with(expr, &|operand| self.evaluate(operand))
    }

    /// A `Constant` node if all of the expression's operands are such nodes; otherwise the expression itself.
    #[inline]
    pub fn fold(&mut self, expr: ExprId) -> ExprId {
        if self[expr].depth == 2 || matches!(self[expr].kind, ExprKind::ArrayLength(_)) {
            self.fold_node(expr)
        } else {
            expr
        }
    }

    fn fold_node(&mut self, expr: ExprId) -> ExprId {
        let mut is_known = true;
        self[expr].kind.for_each_operand(|&operand| is_known &= self.as_constant(operand).is_some());
        if !is_known && !matches!(self[expr].kind, ExprKind::ArrayLength(_)) {
            return expr;
        }
        let span = self[expr].span;
        match self.evaluate_with(expr, &|operand| self.as_constant(operand).cloned()) {
            Some(constant) => match constant.as_scalar() {
                Some(scalar) => self.literal(scalar, span),
                None => self.build(span).constant(constant),
            },
            None => expr,
        }
    }

    /// The value of one node, given a way to get those of its operands.
    pub fn evaluate_with(&self, expr: ExprId, value: &dyn Fn(ExprId) -> Option<Constant>) -> Option<Constant> {
        let ty = self.ty(expr);
        let all = |operands: &[ExprId]| operands.iter().map(|&operand| value(operand)).collect::<Option<Vec<_>>>();
        let result = match &self[expr].kind {
            ExprKind::Constant(constant) => return Some(constant.clone()),
            ExprKind::Index(base, index) => return value(*base)?.part(value(*index)?.as_index()?),
            ExprKind::Member(base, index) => return value(*base)?.part(*index),
            ExprKind::Swizzle(base, swizzle) => {
                let base = value(*base)?;
                let pick = |&index: &u8| base.values.get(usize::from(index)).copied();
                swizzle.components().iter().map(pick).collect::<Option<_>>()?
            }
            ExprKind::Unary(op, operand) => value(*operand)?.values.iter().map(|&x| operators::unary(*op, x)).collect(),
            ExprKind::Binary(op, left, right) => operators::binary(*op, &value(*left)?, &value(*right)?)?,
            ExprKind::Conditional(condition, accept, reject) => {
                let (condition, accept, reject) = (value(*condition)?, value(*accept)?, value(*reject)?);
                return Some(if condition.as_bool()? { accept } else { reject });
            }
            ExprKind::Construct(operands) => construct(ty, &all(operands)?)?,
            ExprKind::Intrinsic(intrinsic, operands) => intrinsics::call(*intrinsic, &all(operands)?, ty)?,
            ExprKind::ArrayLength(array) => vec![Scalar::Int(self.ty(*array).part_count()? as i32)],
            _ => return None,
        };
        let convert = |scalar: Scalar| ty.kind().map_or(scalar, |kind| scalar.convert(kind));
        (result.len() == ty.scalar_count() as usize).then(|| Constant::new(ty.clone(), result.into_iter().map(convert)))
    }
}

/// The components of a constructor's result, before conversion to its kind.
fn construct(ty: &Type, operands: &[Constant]) -> Option<Vec<Scalar>> {
    let count = ty.scalar_count() as usize;
    let (rows, zero, one) = (usize::from(ty.rows()), Scalar::Int(0), Scalar::Int(1));
    let cells = (0..count).map(|cell| (cell / rows, cell % rows));
    Some(match (ty, operands) {
        (Type::Vector(..), [only]) if only.ty.is_scalar() => vec![only.as_scalar()?; count],
        (Type::Matrix { .. }, [only]) if only.ty.is_scalar() => {
            let diagonal = only.as_scalar()?;
            cells.map(|(column, row)| if column == row { diagonal } else { zero }).collect()
        }
        (Type::Matrix { .. }, [only]) if only.ty.is_matrix() => {
            let source_rows = usize::from(only.ty.rows());
            let cell = |(column, row)| {
                let inside = only.values.get(column * source_rows + row).filter(|_| row < source_rows);
                inside.copied().unwrap_or(if column == row { one } else { zero })
            };
            cells.map(cell).collect()
        }
        _ => operands.iter().flat_map(|operand| operand.values.iter().copied()).take(count).collect(),
    })
}

/// A component of a vector, or the one value of a scalar that stands beside vectors.
fn broadcast(constant: &Constant, index: usize) -> Scalar {
    constant.values.get(index).or(constant.values.first()).copied().unwrap_or(Scalar::Int(0))
}

/// A real result, rounded to its kind.
fn real(kind: ScalarKind, value: f64) -> Scalar {
    Scalar::Double(value).convert(kind)
}
