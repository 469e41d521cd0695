//! Instructions that compute a value from values. Specialisation constants are evaluated through these too.

use mgl_ir::ScalarKind::{Bool, Double, Float, Int, Uint};
use mgl_ir::{BinaryOp, ExprId, Intrinsic, ScalarKind, Type, UnaryOp};
use rspirv::spirv::{GlslStd450Op as Std, Op};

use super::words::Instruction;
use super::{Reader, Result};
use crate::names::{CORE, EXTENDED, EXTENDED_SIGNED, EXTENDED_UNSIGNED, OPERATORS, reverse_lookup};

/// An aggregate with more parts is not rebuilt to change one.
const MAX_REBUILT_PARTS: u32 = 64;

impl Reader<'_, '_> {
    pub(super) fn compute(&self, at: &Instruction) -> Result<ExprId> {
        let (b, ty) = (self.b, self.result_type(at)?);
        let value = match at.op {
            Op::CompositeExtract => at
                .rest(1)
                .iter()
                .try_fold(self.base(at, at.word(0)?)?, |base, &index| self.step(at, base, b.uint(index)))?,
            Op::CompositeInsert => self.insert(at, self.operand(at, 1)?, at.rest(2), self.operand(at, 0)?)?,
            Op::VectorShuffle => {
                let both = [self.vector(at, 0)?, self.vector(at, 1)?].map(|vector| b.parts(vector)).concat();
                let pick = |&index: &u32| both.get(index as usize).copied().unwrap_or(both[0]);
                b.construct(ty.clone(), &at.rest(2).iter().map(pick).collect::<Vec<_>>())
            }
            Op::ExtInst if Some(at.word(0)?) == self.glsl_std => self.extended(at, &ty)?,
            Op::ExtInst => return at.fail("the instruction set is not supported"),
            _ if at.operands.is_empty() => return at.fail("the instruction is not supported"),
            _ => self.core(at, &ty, &self.operands(at, 0).map_err(|error| self.unsupported(at, error))?)?,
        };
        self.coerce(at, value, &ty)
    }

    /// An unknown instruction may have operands that are no ids; that is not its fault.
    fn unsupported(&self, at: &Instruction, error: super::ReadError) -> super::ReadError {
        if at.op as u32 > Op::FwidthCoarse as u32 { at.error("the instruction is not supported") } else { error }
    }

    pub(super) fn vector(&self, at: &Instruction, index: usize) -> Result<ExprId> {
        let operand = self.operand(at, index)?;
        let ty = self.b.ty(operand);
        if ty.is_vector() || ty.is_scalar() { Ok(operand) } else { at.fail(format!("expected a vector, found {ty}")) }
    }

    fn insert(&self, at: &Instruction, whole: ExprId, path: &[u32], part: ExprId) -> Result<ExprId> {
        let (b, ty) = (self.b, self.b.ty(whole));
        let Some((&index, rest)) = path.split_first() else { return self.coerce(at, part, &ty) };
        let count =
            ty.part_count().filter(|&count| index < count).ok_or_else(|| at.error(format!("{ty} has no such part")))?;
        let changed = self.insert(at, b.part(whole, index), rest, part)?;
        if count > MAX_REBUILT_PARTS {
            let copy = b.keep_variable("", whole);
            b.store(b.part(copy, index), changed);
            return Ok(copy);
        }
        let mut parts = b.parts(whole);
        parts[index as usize] = changed;
        Ok(b.construct(ty, &parts))
    }

    fn core(&self, at: &Instruction, ty: &Type, operands: &[ExprId]) -> Result<ExprId> {
        use Op::*;
        let (b, kind) = (self.b, ty.kind().unwrap_or(Float));
        let signed = |value| self.with_sign(value, Int);
        let like = |value| self.with_sign(value, kind);
        let pick = |condition, accept, reject| b.intrinsic(Intrinsic::Select, &[reject, accept, condition]);
        let compare = |op, x, y| b.binary(op, x, y);
        let differ =
            |x, y| compare(BinaryOp::NotEqualEach, compare(BinaryOp::Less, x, y), compare(BinaryOp::Greater, x, y));
        let pair = |kind, op, second, x, y| {
            let both = [x, y].map(|value| self.with_sign(value, kind));
            let parts = [b.binary(op, both[0], both[1]), b.intrinsic(second, &both)];
            self.assemble(at, ty, &parts)
        };
        Ok(match (at.op, operands) {
            (CompositeConstruct, _) if ty.kind().is_none() => self.assemble(at, ty, operands)?,
            (CompositeConstruct, _) => b.construct(ty.clone(), operands),
            (VectorExtractDynamic, &[vector, index]) => b.index(vector, index),
            (VectorInsertDynamic, &[vector, component, index]) => {
                let copy = b.keep_variable("", vector);
                b.store(b.index(copy, index), component);
                copy
            }
            (ConvertFToU | ConvertFToS | FConvert, &[x]) => b.construct(ty.clone(), &[x]),
            (ConvertSToF | SConvert, &[x]) => b.construct(ty.clone(), &[signed(x)]),
            (ConvertUToF | UConvert, &[x]) => b.construct(ty.clone(), &[self.with_sign(x, Uint)]),
            (Bitcast, _) => self.bitcast(self.vector(at, 0)?, ty),
            (QuantizeToF16, _) => {
                let quantize = |x| {
                    let packed = b.intrinsic(Intrinsic::PackHalf2x16, &[b.construct(Type::VEC2, &[x])]);
                    b.part(b.intrinsic(Intrinsic::UnpackHalf2x16, &[packed]), 0)
                };
                b.construct(ty.clone(), &b.parts(self.vector(at, 0)?).into_iter().map(quantize).collect::<Vec<_>>())
            }
            (SNegate | FNegate, &[x]) => b.neg(x),
            (Not, &[x]) => b.unary(UnaryOp::Complement, x),
            (LogicalNot, &[x]) => b.not(x),
            (LogicalAnd, &[x, y]) if ty.is_vector() => pick(x, y, x),
            (LogicalOr, &[x, y]) if ty.is_vector() => pick(x, x, y),
            // Some releases of glslang select on a block's bool while it is still a uint.
            (Select, &[condition, x, y]) if b.ty(condition).is_vector() => pick(b.convert(condition, Bool), x, y),
            (Select, &[condition, x, y]) => b.conditional(b.convert(condition, Bool), x, y),
            (
                VectorTimesScalar | MatrixTimesScalar | VectorTimesMatrix | MatrixTimesVector | MatrixTimesMatrix,
                &[x, y],
            ) => b.mul(x, y),
            (FRem, &[x, y]) => b.sub(x, b.mul(y, b.intrinsic(Intrinsic::Trunc, &[b.div(x, y)]))),
            (SRem | SMod, &[x, y]) => self.signed_remainder(signed(x), signed(y), at.op == SMod),
            (FOrdNotEqual, &[x, y]) => differ(x, y),
            (FUnordEqual, &[x, y]) => b.not(differ(x, y)),
            (FUnordLessThan, &[x, y]) => b.not(compare(BinaryOp::GreaterEqual, x, y)),
            (FUnordLessThanEqual, &[x, y]) => b.not(compare(BinaryOp::Greater, x, y)),
            (FUnordGreaterThan, &[x, y]) => b.not(compare(BinaryOp::LessEqual, x, y)),
            (FUnordGreaterThanEqual, &[x, y]) => b.not(compare(BinaryOp::Less, x, y)),
            (IAddCarry, &[x, y]) => pair(Uint, BinaryOp::Add, Intrinsic::Carry, x, y)?,
            (ISubBorrow, &[x, y]) => pair(Uint, BinaryOp::Subtract, Intrinsic::Borrow, x, y)?,
            (UMulExtended, &[x, y]) => pair(Uint, BinaryOp::Multiply, Intrinsic::MultiplyHigh, x, y)?,
            (SMulExtended, &[x, y]) => pair(Int, BinaryOp::Multiply, Intrinsic::MultiplyHigh, x, y)?,
            (BitFieldInsert, &[x, y, offset, bits]) => {
                b.intrinsic(Intrinsic::BitfieldInsert, &[like(x), like(y), signed(offset), signed(bits)])
            }
            (BitFieldSExtract | BitFieldUExtract, &[x, offset, bits]) => {
                let x = self.with_sign(x, if at.op == BitFieldSExtract { Int } else { Uint });
                b.intrinsic(Intrinsic::BitfieldExtract, &[x, signed(offset), signed(bits)])
            }
            (SubgroupAllKHR, _) => b.intrinsic(Intrinsic::AllInvocations, operands),
            (SubgroupAnyKHR, _) => b.intrinsic(Intrinsic::AnyInvocation, operands),
            (SubgroupAllEqualKHR, _) => b.intrinsic(Intrinsic::AllInvocationsEqual, operands),
            (op, _) => {
                match (OPERATORS.iter().find(|(_, ops)| ops.contains(&op)), reverse_lookup(CORE, op), operands) {
                    (Some(&(operator, [_, for_signed, for_unsigned, _])), _, &[x, y]) => {
                        let own = b.ty(x).kind().unwrap_or(kind);
                        let sign = if for_signed == for_unsigned {
                            own
                        } else if op == for_signed {
                            Int
                        } else {
                            Uint
                        };
                        b.binary(operator, self.with_sign(x, sign), self.with_sign(y, sign))
                    }
                    (_, Some(intrinsic), _) => b.intrinsic(intrinsic, operands),
                    _ => return at.fail("the instruction is not supported, or has the wrong operands"),
                }
            }
        })
    }

    /// A struct or an array.
    fn assemble(&self, at: &Instruction, ty: &Type, parts: &[ExprId]) -> Result<ExprId> {
        if ty.part_count() != Some(parts.len() as u32) {
            return at.fail(format!("{ty} does not have {} parts", parts.len()));
        }
        let coerce = |(&part, index)| self.coerce(at, part, &ty.part(index).unwrap_or(Type::Void));
        Ok(self.b.construct(ty.clone(), &parts.iter().zip(0..).map(coerce).collect::<Result<Vec<_>>>()?))
    }

    /// With the sign of the dividend, or of the divisor. Devices define `%` only for positive operands.
    fn signed_remainder(&self, x: ExprId, y: ExprId, follows_divisor: bool) -> ExprId {
        let b = self.b;
        let of = |intrinsic, value| b.intrinsic(intrinsic, &[value]);
        let [dividend, divisor] = [x, y].map(|value| b.convert(of(Intrinsic::Abs, value), Uint));
        let rest = b.mul(b.convert(b.rem(dividend, divisor), Int), of(Intrinsic::Sign, x));
        let signs_differ =
            b.lt(b.mul(of(Intrinsic::Sign, rest), of(Intrinsic::Sign, y)), b.zero(&b.ty(y).with_kind(Int)));
        if follows_divisor { b.add(rest, b.mul(y, b.convert(signs_differ, Int))) } else { rest }
    }

    fn bitcast(&self, value: ExprId, to: &Type) -> ExprId {
        let b = self.b;
        let words = match b.ty(value).kind() {
            Some(Float) => b.intrinsic(Intrinsic::FloatBitsToUint, &[value]),
            Some(Double) => {
                let halves: Vec<_> =
                    b.parts(value).iter().map(|&x| b.intrinsic(Intrinsic::UnpackDouble2x32, &[x])).collect();
                b.construct(Type::vector(Uint, 2 * halves.len().min(2) as u8), &halves)
            }
            _ => self.with_sign(value, Uint),
        };
        match to.kind().unwrap_or(Bool) {
            Float => b.intrinsic(Intrinsic::UintBitsToFloat, &[words]),
            Double => {
                let pack = |index| b.intrinsic(Intrinsic::PackDouble2x32, &[b.slice(words, 2 * index, 2)]);
                b.construct(to.clone(), &(0..to.rows()).map(pack).collect::<Vec<_>>())
            }
            _ => words,
        }
    }

    fn extended(&self, at: &Instruction, ty: &Type) -> Result<ExprId> {
        let (b, instruction, operands) = (self.b, at.choice(1, Std::from_u32)?, self.operands(at, 2)?);
        let halves = match instruction {
            Std::Modf | Std::ModfStruct => Some([Intrinsic::ModfFraction, Intrinsic::Trunc]),
            Std::Frexp | Std::FrexpStruct => Some([Intrinsic::FrexpMantissa, Intrinsic::FrexpExponent]),
            _ => None,
        };
        if let (Some(halves), Some((&x, pointer))) = (halves, operands.split_first()) {
            let parts = halves.map(|half| b.intrinsic(half, &[x]));
            return match pointer.first() {
                Some(&second) => self.store(at, second, parts[1]).map(|()| parts[0]),
                None => self.assemble(at, ty, &parts),
            };
        }
        let takes_words = (Std::PackDouble2x32..=Std::UnpackDouble2x32).contains(&instruction);
        let tables: [(_, ScalarKind); 3] =
            [(EXTENDED_SIGNED, Int), (EXTENDED_UNSIGNED, Uint), (EXTENDED, if takes_words { Uint } else { Int })];
        let found = tables.into_iter().find_map(|(table, sign)| Some((reverse_lookup(table, instruction)?, sign)));
        let (intrinsic, sign) = found.ok_or_else(|| at.error(format!("{instruction:?} is not supported")))?;
        Ok(b.intrinsic(intrinsic, &operands.iter().map(|&operand| self.with_sign(operand, sign)).collect::<Vec<_>>()))
    }
}
