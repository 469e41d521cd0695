//! Each operation on doubles, as calls into the library.

use mgl_ir::{BinaryOp, Constant, ExprId, ExprKind, Intrinsic, Scalar, ScalarKind, Type};

use super::values::{Value, soft_constant, soft_type};
use super::{Soft, has_doubles};

impl Soft<'_, '_> {
    pub(super) fn lower(&self, expr: ExprId) -> ExprId {
        if let Some(&lowered) = self.done.borrow().get(&expr) {
            return lowered;
        }
        let lowered = self.lower_node(expr);
        self.done.borrow_mut().insert(expr, lowered);
        lowered
    }

    fn lower_node(&self, expr: ExprId) -> ExprId {
        let b = self.b;
        let (kind, ty) = (b.kind(expr), b.ty(expr));
        let operands = kind.operands();
        let values = || operands.iter().map(|&operand| self.value(operand)).collect::<Vec<_>>();
        let involves_doubles = || has_doubles(&ty) || operands.iter().any(|&operand| has_doubles(&b.ty(operand)));
        let unchanged = || b.map_operands(expr, |operand| self.lower(operand));
        match kind {
            ExprKind::Variable(variable) => b.var(variable),
            ExprKind::Index(base, index) if self.is_scattered(base) => {
                let ExprKind::Swizzle(vector, swizzle) = b.kind(base) else { return expr };
                let order = swizzle.components().iter().map(|&component| Scalar::Int(component.into()));
                let order = b.constant(Constant::new(b.ty(base).with_kind(ScalarKind::Int), order));
                b.index(self.lower(vector), b.index(order, self.lower(index)))
            }
            // These come first, since looking into a large struct at each use of a member would be slow.
            ExprKind::Index(..) | ExprKind::Member(..) => unchanged(),
            _ if !involves_doubles() => unchanged(),
            ExprKind::Constant(constant) => b.constant(soft_constant(&constant)),
            ExprKind::Swizzle(..) => self.assemble(&ty, &self.components(expr)),
            ExprKind::Unary(..) => self.each("negate", &ty, &values()),
            ExprKind::Binary(op, left, right) => self.binary(op, &ty, self.value(left), self.value(right)),
            ExprKind::Construct(_) if ty.kind().is_some() => self.construct(&ty, &values()),
            ExprKind::Construct(parts) => {
                b.construct(soft_type(&ty), &parts.iter().map(|&part| self.lower(part)).collect::<Vec<_>>())
            }
            ExprKind::Intrinsic(intrinsic, _) => self.intrinsic(intrinsic, &ty, values()),
            _ => unchanged(),
        }
    }

    fn binary(&self, op: BinaryOp, ty: &Type, left: Value, right: Value) -> ExprId {
        let is_product = !left.ty.is_scalar() && !right.ty.is_scalar() && (left.ty.is_matrix() || right.ty.is_matrix());
        let name = match op {
            BinaryOp::Equal => return self.equal(&left, &right),
            BinaryOp::NotEqual => return self.b.not(self.equal(&left, &right)),
            BinaryOp::Multiply if is_product => return self.product(ty, &left, &right),
            BinaryOp::Add => "add",
            BinaryOp::Subtract => "subtract",
            BinaryOp::Multiply => "multiply",
            BinaryOp::EqualEach => "equal",
            BinaryOp::NotEqualEach => "notEqual",
            BinaryOp::Less => "less",
            BinaryOp::LessEqual => "lessEqual",
            BinaryOp::Greater => "greater",
            BinaryOp::GreaterEqual => "greaterEqual",
            _ => "divide",
        };
        self.each(name, ty, &[left, right])
    }

    fn equal(&self, left: &Value, right: &Value) -> ExprId {
        let b = self.b;
        if !has_doubles(&left.ty) {
            return b.eq(left.expr, right.expr);
        }
        let Some(count) = left.ty.part_count() else { return self.call("equal", &[left.expr, right.expr]) };
        let all = b.keep_variable("", b.bool(true));
        let compare = |ty: &Type, part: &dyn Fn(ExprId) -> ExprId| {
            let [left, right] = [left, right].map(|whole| Value { expr: part(whole.expr), ty: ty.clone() });
            b.store(all, b.and(all, self.equal(&left, &right)));
        };
        match left.ty.element() {
            Some(element) => b.repeat(b.int(count as i32), |index| compare(&element, &|whole| b.index(whole, index))),
            None => (left.ty.members().iter().zip(0..))
                .for_each(|(member, at)| compare(&member.ty, &|whole| b.member(whole, at))),
        }
        all
    }

    fn product(&self, ty: &Type, left: &Value, right: &Value) -> ExprId {
        let b = self.b;
        self.tabulate(ty, |column, row| {
            let sum = b.keep_variable("", self.literal(ty, -0.0));
            b.repeat(b.int(right.ty.rows().into()), |k| {
                // A vector on the left is a row, and the result's components count the matrix's columns.
                let [x, y] = match left.ty.is_vector() {
                    true => [self.cell(left, column, k), self.cell(right, row, k)],
                    false => [self.cell(left, k, row), self.cell(right, column, k)],
                };
                b.store(sum, self.call("fma", &[x, y, sum]));
            });
            sum
        })
    }

    /// The same shape with another kind.
    fn convert(&self, value: &Value, kind: ScalarKind) -> Value {
        let (from, ty) = (value.ty.kind().unwrap_or(kind), value.ty.with_kind(kind));
        let expr = match (from, kind) {
            _ if from == kind => value.expr,
            (ScalarKind::Double, _) => {
                self.each(&format!("to_{}", Type::Scalar(kind)), &ty, std::slice::from_ref(value))
            }
            (_, ScalarKind::Double) => {
                self.each(&format!("from_{}", Type::Scalar(from)), &ty, std::slice::from_ref(value))
            }
            _ => self.b.convert(value.expr, kind),
        };
        Value { expr, ty }
    }

    fn construct(&self, ty: &Type, operands: &[Value]) -> ExprId {
        let kind = ty.kind().unwrap_or(ScalarKind::Double);
        let operands: Vec<_> = operands.iter().map(|operand| self.convert(operand, kind)).collect();
        let (count, rows) = (ty.scalar_count() as usize, usize::from(ty.rows()));
        let cells: Vec<_> = match &operands[..] {
            [only] if only.ty == *ty => return only.expr,
            [only] if only.ty.is_matrix() && ty.is_matrix() => return self.resize(only, ty),
            [only] if only.ty.is_scalar() => (0..count)
                .map(|at| if !ty.is_matrix() || at / rows == at % rows { only.expr } else { self.literal(ty, 0.0) })
                .collect(),
            _ => operands.iter().flat_map(|operand| self.cells(operand)).take(count).collect(),
        };
        self.assemble(ty, &cells)
    }

    fn intrinsic(&self, intrinsic: Intrinsic, ty: &Type, operands: Vec<Value>) -> ExprId {
        use Intrinsic::*;
        let first = &operands[0];
        match intrinsic {
            PackDouble2x32 | UnpackDouble2x32 => first.expr,
            Select => self.each("select", ty, &operands),
            Transpose => self.tabulate(ty, |column, row| self.cell(first, row, column)),
            OuterProduct => self.tabulate(ty, |column, row| {
                self.call("multiply", &[self.cell(first, column, row), self.cell(&operands[1], row, column)])
            }),
            Length if first.ty.is_scalar() => self.call("abs", &[first.expr]),
            Length | Distance | Dot | Cross | Normalize | FaceForward | Reflect | Refract | Determinant | Inverse => {
                let padded = Type::matrix(ScalarKind::Double, if first.ty.is_matrix() { 4 } else { 1 }, 4);
                let pad = |operand| self.resize(&self.convert(operand, ScalarKind::Double), &padded);
                let arguments: Vec<_> = operands.iter().map(pad).chain([self.b.int(first.ty.rows().into())]).collect();
                let expr = self.call(intrinsic.name(), &arguments);
                if self.b.ty(expr).is_array() { self.resize(&Value { expr, ty: padded }, ty) } else { expr }
            }
            _ => self.each(intrinsic.name(), ty, &operands),
        }
    }
}
