//! Expressions. An operator inside another is always in parentheses, so precedence never matters.

use mgl_ir::{BinaryOp, BuiltIn, ExprId, ExprKind, Intrinsic, ScalarKind, Storage, Type, UnaryOp, VarId};

use crate::extensions::Feature;
use crate::types::push_member_name;
use crate::{Version, Writer};

impl Writer<'_> {
    pub(crate) fn variable(&mut self, id: VarId) {
        if self.names[id.index()].is_empty() {
            self.names[id.index()] = self.variable_name(id);
        }
        self.text.push_str(&self.names[id.index()]);
    }

    pub(crate) fn expression(&mut self, expr: ExprId) {
        let module = self.module;
        let ty = module.ty(expr);
        match &module[expr].kind {
            ExprKind::Constant(constant) => self.constant(constant),
            ExprKind::Variable(id) => match module[*id].qualifiers.builtin {
                Some(BuiltIn::PointCoord | BuiltIn::SampleId | BuiltIn::SamplePosition)
                    if module[*id].storage == Storage::Input =>
                {
                    self.promoted(ty, |this| this.variable(*id));
                }
                _ => self.variable(*id),
            },
            ExprKind::Index(base, index) => {
                self.operand(*base);
                self.put("[");
                self.expression(*index);
                self.put(if self.is_wrapped(ty) { "].e" } else { "]" });
            }
            ExprKind::Member(base, index) => self.member(*base, *index as usize),
            ExprKind::Swizzle(base, swizzle) => {
                self.operand(*base);
                self.put(".");
                self.text.extend(swizzle.components().iter().map(|&index| ['x', 'y', 'z', 'w'][usize::from(index)]));
            }
            ExprKind::Unary(UnaryOp::Not, operand) if ty.is_vector() => self.call("not", [*operand], Self::expression),
            ExprKind::Unary(op, operand) => {
                self.put(["-", "!", "~"][*op as usize]);
                self.operand(*operand);
            }
            ExprKind::Binary(op, left, right) => self.binary(*op, *left, *right),
            ExprKind::Conditional(condition, accept, reject) => {
                for (operand, after) in [(condition, " ? "), (accept, " : "), (reject, "")] {
                    self.operand(*operand);
                    self.put(after);
                }
            }
            ExprKind::Construct(operands) => self.construct(ty, operands.iter().copied(), Self::expression),
            ExprKind::Intrinsic(intrinsic, operands) => self.intrinsic(*intrinsic, ty, operands),
            ExprKind::ArrayLength(array) => {
                self.operand(*array);
                self.put(".length()");
            }
            ExprKind::Texture(texture) => self.texture(texture),
            ExprKind::ImageLoad(_) => self.call("imageLoad", module[expr].kind.operands(), Self::expression),
            ExprKind::ImageSize(image) => self.call("imageSize", [*image], Self::expression),
            ExprKind::ImageSamples(_) => self.refuse("imageSamples"),
        }
    }

    /// An expression that an operator applies to.
    pub(crate) fn operand(&mut self, expr: ExprId) {
        let is_loose = match &self.module[expr].kind {
            ExprKind::Constant(constant) => constant.as_scalar().is_some_and(|value| value.to_f64().is_sign_negative()),
            other => matches!(other, ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Conditional(..)),
        };
        if is_loose { self.call("", [expr], Self::expression) } else { self.expression(expr) }
    }

    pub(crate) fn negation(&mut self, condition: ExprId) {
        if let ExprKind::Unary(UnaryOp::Not, inner) = self.module[condition].kind {
            return self.expression(inner);
        }
        self.put("!");
        self.operand(condition);
    }

    fn member(&mut self, base: ExprId, index: usize) {
        let module = self.module;
        let Some(member) = module.ty(base).members().get(index) else { return self.refuse("an unknown member") };
        let storage = module.root(base).map(|root| module[root].storage);
        self.operand(base);
        self.put(".");
        match (member.qualifiers.builtin, storage) {
            (Some(builtin), Some(Storage::Input | Storage::Output)) => {
                let name = self.builtin_name(builtin, storage == Some(Storage::Output));
                self.put(name);
            }
            _ => push_member_name(&mut self.text, member, index),
        }
    }

    fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId) {
        if let Some(function) = op.vector_function().filter(|_| self.module.ty(left).is_vector()) {
            return self.call(function, [left, right], Self::expression);
        }
        self.operand(left);
        self.text.extend([" ", op.symbol(), " "]);
        self.operand(right);
    }

    /// Makes a built-in's result of low precision `highp`, or the operations on it would be of low precision too.
    fn promoted(&mut self, ty: &Type, write: impl Fn(&mut Self)) {
        let name = self.helper("highp", ty);
        self.call(&name, [()], |this, ()| write(this));
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, ty: &Type, operands: &[ExprId]) {
        use Intrinsic::*;
        let Some(&first) = operands.first() else { return self.refuse(intrinsic.name()) };
        let input = self.module.ty(first);
        let is_old = self.version == Version::Es300;
        let plain = |this: &mut Self, name: &str| this.call(name, operands.iter().copied(), Self::expression);
        let helper = match intrinsic {
            // A group of one invocation is allowed, and needs nothing of the device.
            AnyInvocation | AllInvocations => return self.operand(first),
            AllInvocationsEqual => return self.put("true"),
            Any | All if input.is_scalar() => return self.operand(first),
            Abs if ty.kind() == Some(ScalarKind::Uint) => return self.operand(first),
            DFdxFine | DFdxCoarse => return plain(self, "dFdx"),
            DFdyFine | DFdyCoarse => return plain(self, "dFdy"),
            FwidthFine | FwidthCoarse => return plain(self, "fwidth"),
            _ if intrinsic.is_interpolation() => return self.interpolate(intrinsic, first, &operands[1..]),
            Fma if !self.has_gpu_shader5 => "fma",
            Select if is_old && ty.kind() != Some(ScalarKind::Float) => "select",
            MultiplyHigh if input.kind() == Some(ScalarKind::Int) => "multiplyHighSigned",
            ModfFraction | FrexpMantissa | FrexpExponent | Carry | Borrow | MultiplyHigh => intrinsic.name(),
            Ldexp | PackUnorm4x8 | PackSnorm4x8 | UnpackUnorm4x8 | UnpackSnorm4x8 | BitfieldExtract
            | BitfieldInsert | BitfieldReverse | BitCount | FindLsb | FindMsb
                if is_old =>
            {
                intrinsic.name()
            }
            BitCount | FindLsb | FindMsb | UnpackHalf2x16 | UnpackUnorm4x8 | UnpackSnorm4x8 => {
                return self.promoted(ty, |this| plain(this, intrinsic.name()));
            }
            PackDouble2x32 | UnpackDouble2x32 => return self.refuse(Type::DOUBLE),
            _ => return plain(self, intrinsic.name()),
        };
        let name = self.helper(helper, input);
        plain(self, &name);
    }

    /// Interpolates a whole input vector, as ESSL demands, and only then picks components.
    fn interpolate(&mut self, intrinsic: Intrinsic, input: ExprId, rest: &[ExprId]) {
        let module = self.module;
        if module.root(input).is_none_or(|root| module[root].storage != Storage::Input) {
            return self.operand(input);
        }
        self.require(Feature::SampleInterpolation);
        match module[input].kind {
            ExprKind::Swizzle(base, swizzle) => {
                self.interpolate(intrinsic, base, rest);
                self.put(&format!(".{swizzle}"));
            }
            ExprKind::Index(base, index) if module.ty(base).is_vector() => {
                self.interpolate(intrinsic, base, rest);
                self.put("[");
                self.expression(index);
                self.put("]");
            }
            _ => self.call(intrinsic.name(), [input].into_iter().chain(rest.iter().copied()), Self::expression),
        }
    }
}
