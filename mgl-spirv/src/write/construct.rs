//! Constructors and conversions, and taking values apart.

use mgl_ir::ScalarKind::{self, Bool, Double, Float, Int, Uint};
use mgl_ir::{ExprId, Type};
use rspirv::spirv::{Op, Word};

use super::expression::Typed;
use super::{Result, Writer, refuse};

impl Writer<'_> {
    pub(super) fn extract(&mut self, (value, ty): Typed<'_>, index: u32) -> Word {
        ty.part(index).map_or(value, |part| self.compute(Op::CompositeExtract, &part, &[value, index]))
    }

    pub(super) fn swizzle(&mut self, value: Word, ty: &Type, components: &[u8]) -> Word {
        if let [only] = components {
            return self.extract((value, ty), (*only).into());
        }
        let mut operands = [value; 6];
        operands[2..].iter_mut().zip(components).for_each(|(operand, &component)| *operand = component.into());
        let result = Type::vector(ty.kind().unwrap_or(Float), components.len() as u8);
        self.compute(Op::VectorShuffle, &result, &operands[..2 + components.len()])
    }

    /// Repeats a scalar to fill a vector; anything else stays as it is.
    pub(super) fn widen(&mut self, (value, ty): Typed<'_>, rows: u8) -> Word {
        match *ty {
            Type::Scalar(kind) if rows > 1 => {
                self.compute(Op::CompositeConstruct, &Type::Vector(kind, rows), &[value; 4][..rows.into()])
            }
            _ => value,
        }
    }

    /// Converts a scalar or a vector to another kind.
    pub(super) fn convert(&mut self, value: Word, ty: &Type, kind: ScalarKind) -> Word {
        let result = ty.with_kind(kind);
        let op = match (ty.kind().unwrap_or(kind), kind) {
            (from, to) if from == to => return value,
            (Bool, _) => {
                let [one, zero] = [1.0, 0.0].map(|value| self.splat_constant(&result, value));
                return self.compute(Op::Select, &result, &[value, one, zero]);
            }
            (from, Bool) => {
                let zero = self.splat_constant(ty, 0.0);
                return self.compute(
                    if from.is_real() { Op::FUnordNotEqual } else { Op::INotEqual },
                    &result,
                    &[value, zero],
                );
            }
            (Int | Uint, Int | Uint) => Op::Bitcast,
            (Int, _) => Op::ConvertSToF,
            (Uint, _) => Op::ConvertUToF,
            (_, Int) => Op::ConvertFToS,
            (_, Uint) => Op::ConvertFToU,
            (_, Float | Double) => Op::FConvert,
        };
        self.compute(op, &result, &[value])
    }

    pub(super) fn construct(&mut self, ty: &Type, operands: &[ExprId]) -> Result<Word> {
        let module = self.module;
        let values = self.values(operands)?;
        let Some((kind, columns, rows)) = ty.shape() else {
            return Ok(self.compute(Op::CompositeConstruct, ty, &values));
        };
        let only = if let [only] = operands { module.ty(*only) } else { &Type::Void };
        if !ty.is_matrix() && (only.is_scalar() || only.is_vector() && only.rows() == rows) {
            let converted = self.convert(values[0], only, kind);
            return Ok(self.widen((converted, &only.with_kind(kind)), rows));
        }
        let mut cells = Vec::new();
        for (&value, &operand) in values.iter().zip(operands) {
            self.flatten((value, module.ty(operand)), kind, &mut cells);
        }
        if ty.is_matrix() && (only.is_scalar() || only.is_matrix()) {
            let [zero, one] = [0.0, 1.0].map(|value| self.splat_constant(&Type::Scalar(kind), value));
            let diagonal = if only.is_scalar() { cells[0] } else { one };
            let cell = |(column, row): (u8, u8)| match column < only.columns() && row < only.rows() {
                true => cells[usize::from(column * only.rows() + row)],
                false if column == row => diagonal,
                false => zero,
            };
            cells = (0..columns * rows).map(|index| cell((index / rows, index % rows))).collect();
        }
        let Some(cells) = cells.get(..usize::from(columns * rows)) else {
            return refuse(format!("a {ty} constructor has too few components"));
        };
        let parts: Vec<_> =
            cells.chunks(rows.into()).map(|column| self.gather(&Type::vector(kind, rows), column)).collect();
        Ok(self.gather(ty, &parts))
    }

    fn gather(&mut self, ty: &Type, parts: &[Word]) -> Word {
        if let [only] = parts { *only } else { self.compute(Op::CompositeConstruct, ty, parts) }
    }

    /// Appends a value's components, converted.
    fn flatten(&mut self, (value, ty): Typed<'_>, kind: ScalarKind, cells: &mut Vec<Word>) {
        let Some(element) = ty.element() else { return cells.push(self.convert(value, ty, kind)) };
        for index in 0..ty.part_count().unwrap_or(0) {
            let part = self.extract((value, ty), index);
            self.flatten((part, &element), kind, cells);
        }
    }
}
