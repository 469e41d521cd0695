//! Pointers: variables, access chains, loads, stores and atomic operations.

use mgl_ir::{AtomicOp, AtomicTarget, ExprId, ExprKind, ScalarKind, StatementKind, Type};
use rspirv::spirv::Op;

use super::words::Instruction;
use super::{Reader, Result, Value};
use crate::names::{ATOMICS, reverse_lookup};

/// A value with more scalars is not rebuilt part by part.
const MAX_REBUILT_SCALARS: u32 = 16_384;

impl Reader<'_, '_> {
    /// Translates an instruction if it is about memory, and says whether it was.
    pub(super) fn memory(&mut self, at: &Instruction) -> Result<bool> {
        let b = self.b;
        let passes_through = matches!(at.op, Op::Load | Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject);
        let value = match at.op {
            _ if passes_through && matches!(self.lookup(at, at.word(0)?)?, Value::Sampler) => Value::Sampler,
            Op::Variable => {
                let variable = self.local(at, false)?;
                self.operands(at, 1)?.into_iter().try_for_each(|first| self.store(at, variable, first))?;
                Value::Expr(variable)
            }
            Op::CopyObject => self.lookup(at, at.word(0)?)?,
            Op::AccessChain | Op::InBoundsAccessChain => {
                let step = |base, index| self.step(at, base, index);
                Value::Expr(self.operands(at, 1)?.into_iter().try_fold(self.base(at, at.word(0)?)?, step)?)
            }
            Op::Load | Op::CopyLogical => return self.define(at, self.operand(at, 0)?).map(|()| true),
            Op::Store | Op::CopyMemory => {
                return self.store(at, self.operand(at, 0)?, self.operand(at, 1)?).map(|()| true);
            }
            Op::ArrayLength => {
                let array = self.step(at, self.operand(at, 0)?, b.uint(at.word(1)?))?;
                return self.define(at, b.expr(ExprKind::ArrayLength(array))).map(|()| true);
            }
            Op::AtomicIIncrement => return self.atomic(at, AtomicOp::Add),
            Op::AtomicIDecrement => return self.atomic(at, AtomicOp::Subtract),
            Op::AtomicStore => return self.atomic(at, AtomicOp::Exchange),
            op => return reverse_lookup(ATOMICS, op).map_or(Ok(false), |op| self.atomic(at, op)),
        };
        self.values.insert(at.id, value);
        Ok(true)
    }

    /// One part of a place or a value.
    pub(super) fn step(&self, at: &Instruction, base: ExprId, index: ExprId) -> Result<ExprId> {
        let (b, ty) = (self.b, self.b.ty(base));
        let number = b.module().as_index(index);
        let number = number.filter(|&number| number < ty.part_count().unwrap_or(0));
        if let (Some(number), ExprKind::Construct(parts), Type::Struct(_)) = (number, &b.module()[base].kind, &ty)
            && let Some(&part) = parts.get(number as usize)
        {
            return Ok(part);
        }
        match number {
            Some(number) => Ok(b.part(base, number)),
            None if ty.element().is_some() => Ok(b.index(base, index)),
            None => at.fail(format!("{ty} has no such part")),
        }
    }

    pub(super) fn store(&self, at: &Instruction, place: ExprId, value: ExprId) -> Result<()> {
        let b = self.b;
        match b.kind(place) {
            ExprKind::Construct(places) if b.ty(value).members().len() == places.len() => {
                places.into_iter().zip(b.parts(value)).try_for_each(|(place, part)| self.store(at, place, part))
            }
            _ => self.coerce(at, value, &b.ty(place)).map(|value| b.store(place, value)),
        }
    }

    /// The same value in a type that differs only in signedness or decorations.
    pub(super) fn coerce(&self, at: &Instruction, value: ExprId, to: &Type) -> Result<ExprId> {
        let (b, from) = (self.b, self.b.ty(value));
        let is_alike = from.is_array() == to.is_array() && from.part_count() == to.part_count();
        match (from.kind(), to.kind(), to.part_count()) {
            _ if from == *to => Ok(value),
            (Some(old), Some(new), _) if is_alike && old.is_integer() && new.is_integer() => Ok(b.convert(value, new)),
            (None, None, Some(count)) if is_alike && to.scalar_count() <= MAX_REBUILT_SCALARS => {
                self.spend(at, to.member_count() + count as usize)?;
                let part = |index| self.coerce(at, b.part(value, index), &to.part(index).unwrap_or(Type::Void));
                Ok(b.construct(to.clone(), &(0..count).map(part).collect::<Result<Vec<_>>>()?))
            }
            _ => at.fail(format!("expected {to}, found {from}")),
        }
    }

    /// An integer operand with a given signedness; anything else as it is.
    pub(super) fn with_sign(&self, value: ExprId, kind: ScalarKind) -> ExprId {
        let is_integer = self.b.ty(value).kind().is_some_and(ScalarKind::is_integer);
        if !is_integer || !kind.is_integer() {
            return value;
        }
        let converted = self.b.convert(value, kind);
        self.b.module().fold(converted)
    }

    fn atomic(&mut self, at: &Instruction, op: AtomicOp) -> Result<bool> {
        let b = self.b;
        let (target, ty) = match self.lookup(at, at.word(0)?)? {
            Value::Texel(texel) => (AtomicTarget::Texel(texel), b.ty(texel.image)),
            _ => self.operand(at, 0).map(|place| (AtomicTarget::Place(place), b.ty(place)))?,
        };
        let ty = Type::Scalar(ty.as_image().map(|image| image.kind).or(ty.kind()).unwrap_or(ScalarKind::Uint));
        let operand = |index| self.coerce(at, self.operand(at, index)?, &ty);
        let (value, compare) = match at.op {
            Op::AtomicIIncrement | Op::AtomicIDecrement | Op::AtomicLoad => (b.splat(&ty, 1.0), None),
            Op::AtomicCompareExchange => (operand(4)?, Some(operand(5)?)),
            _ => (operand(3)?, None),
        };
        let result = (at.id != 0).then(|| b.local("", ty));
        b.push(StatementKind::Atomic { op, target, value, compare, result });
        result.map_or(Ok(()), |result| self.define(at, b.var(result))).map(|()| true)
    }
}
