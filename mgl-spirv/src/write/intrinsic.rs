//! Built-in functions. Most are one instruction, once the scalars beside vectors are widened.

use mgl_ir::Intrinsic::{self, *};
use mgl_ir::{ExprId, ExprKind, Scalar, ScalarKind, Storage, Type};
use rspirv::spirv::{Capability, GlslStd450Op as Std, Op, Word};

use super::binary::GLSL_STD;
use super::{Result, Writer, refuse};
use crate::names::{CORE, EXTENDED, EXTENDED_SIGNED, EXTENDED_UNSIGNED, lookup};

impl Writer<'_> {
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        ty: &Type,
        operands: &[ExprId],
        precise: bool,
    ) -> Result<Word> {
        let module = self.module;
        let Some(&first) = operands.first() else { return refuse(format!("`{}` has no operands", intrinsic.name())) };
        if intrinsic.is_interpolation() {
            return self.interpolate(intrinsic, first, &operands[1..]);
        }
        let input = module.ty(first);
        let kind = input.kind().unwrap_or(ScalarKind::Float);
        let mut values = self.values(operands)?;
        if matches!(intrinsic, Mod | Min | Max | Clamp | Mix | Select | Step | SmoothStep | Ldexp) {
            for (value, &operand) in values.iter_mut().zip(operands) {
                *value = self.widen((*value, module.ty(operand)), ty.rows());
            }
        }
        if intrinsic.is_derivative() && !matches!(intrinsic, DFdx | DFdy | Fwidth) {
            self.binary.require(Capability::DerivativeControl);
        }
        let by_sign = |signed, unsigned| if kind == ScalarKind::Int { signed } else { unsigned };
        Ok(match (intrinsic, &values[..]) {
            // A group of one invocation is allowed, and needs nothing of the device.
            (AnyInvocation | AllInvocations, &[value]) => value,
            (AllInvocationsEqual, _) => self.scalar(Scalar::Bool(true)),
            (Any | All, &[value]) if input.is_scalar() => value,
            (Abs, &[value]) if kind == ScalarKind::Uint => value,
            (Dot, _) if input.is_scalar() => self.arithmetic(Op::FMul, ty, &values, precise),
            (Select, &[reject, accept, condition]) => self.compute(Op::Select, ty, &[condition, accept, reject]),
            (MatrixCompMult, &[left, right]) => self.each_column(Op::FMul, ty, &[(left, ty), (right, ty)], precise),
            (FloatBitsToInt | FloatBitsToUint | IntBitsToFloat | UintBitsToFloat, _) => {
                self.compute(Op::Bitcast, ty, &values)
            }
            (BitfieldExtract, _) => self.compute(by_sign(Op::BitFieldSExtract, Op::BitFieldUExtract), ty, &values),
            (Carry, _) => self.one_of_pair(Op::IAddCarry, [ty, ty], 1, &values),
            (Borrow, _) => self.one_of_pair(Op::ISubBorrow, [ty, ty], 1, &values),
            (MultiplyHigh, _) => self.one_of_pair(by_sign(Op::SMulExtended, Op::UMulExtended), [ty, ty], 1, &values),
            (ModfFraction, &[value]) => {
                self.one_of_pair(Op::ExtInst, [ty, ty], 0, &[GLSL_STD, Std::ModfStruct as Word, value])
            }
            (FrexpMantissa | FrexpExponent, &[value]) => {
                let (types, which) = ([input, &input.with_kind(ScalarKind::Int)], intrinsic == FrexpExponent);
                self.one_of_pair(Op::ExtInst, types, which.into(), &[GLSL_STD, Std::FrexpStruct as Word, value])
            }
            (Refract, &[incident, normal, eta]) => {
                let eta = self.convert(eta, module.ty(operands[2]), kind);
                self.extended(Std::Refract, ty, &[incident, normal, eta], precise)
            }
            _ => {
                let integer = match kind {
                    ScalarKind::Int => lookup(EXTENDED_SIGNED, intrinsic),
                    ScalarKind::Uint => lookup(EXTENDED_UNSIGNED, intrinsic),
                    _ => None,
                };
                match (integer.or(lookup(EXTENDED, intrinsic)), lookup(CORE, intrinsic)) {
                    (Some(instruction), _) => self.extended(instruction, ty, &values, precise),
                    (_, Some(instruction)) => self.arithmetic(instruction, ty, &values, precise),
                    _ => return refuse(format!("`{}` does not take {input}", intrinsic.name())),
                }
            }
        })
    }

    fn extended(&mut self, instruction: Std, ty: &Type, operands: &[Word], precise: bool) -> Word {
        self.arithmetic(Op::ExtInst, ty, &[&[GLSL_STD, instruction as Word], operands].concat(), precise)
    }

    /// One result of an instruction that gives two.
    fn one_of_pair(&mut self, op: Op, types: [&Type; 2], which: u32, operands: &[Word]) -> Word {
        let members = types.map(|ty| self.ty(ty));
        let pair = self.binary.declare(Op::TypeStruct, None, &members);
        let both = self.emit_typed(op, pair, operands);
        self.emit_typed(Op::CompositeExtract, members[which as usize], &[both, which])
    }

    /// Interpolates a whole input vector, and only then picks components.
    fn interpolate(&mut self, intrinsic: Intrinsic, input: ExprId, rest: &[ExprId]) -> Result<Word> {
        let module = self.module;
        if module.root(input).is_none_or(|root| module[root].storage != Storage::Input) {
            return self.value(input);
        }
        let ty = module.ty(input);
        match module[input].kind {
            ExprKind::Swizzle(base, swizzle) => {
                let whole = self.interpolate(intrinsic, base, rest)?;
                Ok(self.swizzle(whole, module.ty(base), swizzle.components()))
            }
            ExprKind::Index(base, index) if module.ty(base).is_vector() => {
                let operands = [self.interpolate(intrinsic, base, rest)?, self.value(index)?];
                Ok(self.compute(Op::VectorExtractDynamic, ty, &operands))
            }
            _ => {
                self.binary.require(Capability::InterpolationFunction);
                let (place, mut operands) = (self.place(input)?, self.values(rest)?);
                operands.insert(0, self.pointer(&place));
                let instruction = lookup(EXTENDED, intrinsic).unwrap_or(Std::InterpolateAtCentroid);
                Ok(self.extended(instruction, ty, &operands, false))
            }
        }
    }
}
