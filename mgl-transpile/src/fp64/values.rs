//! What stands for doubles, and moving such values about.

use mgl_ir::{Constant, ExprId, Member, Scalar, ScalarKind, StructType, Type};

use super::{Soft, has_doubles};

const WORDS: Type = Type::Vector(ScalarKind::Uint, 2);

pub(super) fn soft_type(ty: &Type) -> Type {
    match (ty, ty.element()) {
        _ if !has_doubles(ty) => ty.clone(),
        (Type::Struct(structure), _) => {
            let members = structure.members.iter().map(|member| Member { ty: soft_type(&member.ty), ..member.clone() });
            Type::Struct(StructType { members: members.collect(), ..(**structure).clone() }.into())
        }
        (_, Some(element)) => Type::array(soft_type(&element), ty.part_count()),
        (_, None) => WORDS,
    }
}

pub(super) fn soft_constant(constant: &Constant) -> Constant {
    let words = |&value: &Scalar| match value {
        Scalar::Double(_) => [0, 32].map(|shift| Some(Scalar::Uint((value.bits() >> shift) as u32))),
        _ => [Some(value), None],
    };
    Constant::new(soft_type(&constant.ty), constant.values.iter().flat_map(words).flatten())
}

/// A lowered value, and the type that it had.
#[derive(Clone)]
pub(super) struct Value {
    pub expr: ExprId,
    pub ty: Type,
}

impl Soft<'_, '_> {
    /// Lowers an operand into something that is cheap to mention many times.
    pub(super) fn value(&self, original: ExprId) -> Value {
        let lowered = self.lower(original);
        let is_place = self.b.module().root(lowered).is_some();
        Value { expr: if is_place { lowered } else { self.b.keep(lowered) }, ty: self.b.ty(original) }
    }

    /// One component; a scalar is the same for all.
    pub(super) fn cell(&self, value: &Value, column: ExprId, row: ExprId) -> ExprId {
        match value.ty {
            Type::Matrix { .. } => self.b.index(self.b.index(value.expr, column), row),
            Type::Vector(..) => self.b.index(value.expr, row),
            _ => value.expr,
        }
    }

    /// All components, column by column.
    pub(super) fn cells(&self, value: &Value) -> Vec<ExprId> {
        let rows = i32::from(value.ty.rows());
        (0..value.ty.scalar_count() as i32)
            .map(|at| self.cell(value, self.b.int(at / rows), self.b.int(at % rows)))
            .collect()
    }

    /// A value of a type from all of its components.
    pub(super) fn assemble(&self, ty: &Type, cells: &[ExprId]) -> ExprId {
        let Some(element) = ty.element() else { return cells[0] };
        let parts: Vec<_> = cells.chunks(element.rows().into()).map(|part| self.assemble(&element, part)).collect();
        self.b.construct(soft_type(ty), &parts)
    }

    /// A value whose components `compute` makes from their column and row, in one loop.
    pub(super) fn tabulate(&self, ty: &Type, compute: impl FnOnce(ExprId, ExprId) -> ExprId) -> ExprId {
        let b = self.b;
        if ty.is_scalar() {
            return compute(b.int(0), b.int(0));
        }
        let result = Value { expr: b.var(b.local("", soft_type(ty))), ty: ty.clone() };
        b.repeat(b.int(ty.scalar_count() as i32), |at| {
            let rows = b.int(ty.rows().into());
            let (column, row) = if ty.is_matrix() { (b.div(at, rows), b.rem(at, rows)) } else { (b.int(0), at) };
            b.store(self.cell(&result, column, row), compute(column, row));
        });
        result.expr
    }

    /// Calls a function of scalars for each component.
    pub(super) fn each(&self, name: &str, ty: &Type, operands: &[Value]) -> ExprId {
        self.tabulate(ty, |column, row| {
            self.call(name, &operands.iter().map(|operand| self.cell(operand, column, row)).collect::<Vec<_>>())
        })
    }

    /// A value with more or fewer columns and rows. New components are those of the identity matrix.
    pub(super) fn resize(&self, value: &Value, ty: &Type) -> ExprId {
        let (cells, rows) = (self.cells(value), ty.rows());
        let cell = |(column, row): (u8, u8)| match column < value.ty.columns() && row < value.ty.rows() {
            true => cells[usize::from(column * value.ty.rows() + row)],
            false => self.literal(ty, f64::from(u8::from(column == row))),
        };
        self.assemble(ty, &(0..ty.columns() * rows).map(|at| cell((at / rows, at % rows))).collect::<Vec<_>>())
    }

    /// A scalar of a type's kind.
    pub(super) fn literal(&self, ty: &Type, value: f64) -> ExprId {
        let kind = ty.kind().unwrap_or(ScalarKind::Double);
        self.b.constant(soft_constant(&Scalar::Double(value).convert(kind).into()))
    }
}
