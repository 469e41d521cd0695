//! The operand types that each intrinsic takes.

use crate::Intrinsic::{self, *};
use crate::ScalarKind::{self, Bool, Double, Float, Int, Uint};
use crate::Type;

impl Intrinsic {
    pub(super) fn accepts(self, operands: &[&Type]) -> bool {
        // The operand that sets the kind and the size.
        let Some(&main) = (if matches!(self, Step | SmoothStep) { operands.last() } else { operands.first() }) else {
            return false;
        };
        let Some(kind) = main.kind() else { return false };
        let (kinds, shape) = self.signature();
        let is_square = main.is_matrix() && main.rows() == main.columns();
        let fits = |(letter, operand): (u8, &&Type)| match (letter, *operand) {
            (b'T', ty) => ty == main && !ty.is_matrix(),
            (b't', ty) => ty == main || *ty == Type::Scalar(kind),
            (b'M', ty) => ty == main && ty.is_matrix(),
            (b'Q', _) => is_square,
            (b'V', ty) => ty.is_vector() && ty.kind() == Some(kind),
            (b'B', ty) => *ty == main.with_kind(Bool),
            (b'I', ty) => *ty == main.with_kind(Int),
            (b'i', ty) => *ty == Type::INT,
            (b'r', ty) => *ty == Type::FLOAT || *ty == Type::Scalar(kind),
            (digit, ty) => *ty == Type::vector(kind, digit - b'0'),
        };
        kinds.contains(&kind) && shape.len() == operands.len() && shape.bytes().zip(operands).all(fits)
    }

    /// The kinds allowed, and a letter for each operand: `T` the main scalar or vector type, `t` that or its scalar, `M`
    /// a matrix, `Q` a square one, `V` any vector, `B` and `I` bools and ints of the main size, `i` an int, `r` a real
    /// scalar, and a digit that many components.
    fn signature(self) -> (&'static [ScalarKind], &'static str) {
        const REAL: &[ScalarKind] = &[Float, Double];
        const INTEGER: &[ScalarKind] = &[Int, Uint];
        const NUMERIC: &[ScalarKind] = &[Float, Double, Int, Uint];
        match self {
            Atan2 | Pow => (&[Float], "TT"),
            Sqrt | InverseSqrt | Floor | Trunc | Round | RoundEven | Ceil | Fract | ModfFraction | IsNan | IsInf
            | FrexpMantissa | FrexpExponent | Length | Normalize => (REAL, "T"),
            Abs => (NUMERIC, "T"),
            Sign => (&[Float, Double, Int], "T"),
            Mod => (REAL, "Tt"),
            Min | Max => (NUMERIC, "Tt"),
            Clamp => (NUMERIC, "Ttt"),
            Mix => (REAL, "TTt"),
            Select => (&[Float, Double, Int, Uint, Bool], "TTB"),
            Step => (REAL, "tT"),
            SmoothStep => (REAL, "ttT"),
            Fma | FaceForward => (REAL, "TTT"),
            IntBitsToFloat => (&[Int], "T"),
            UintBitsToFloat => (&[Uint], "T"),
            Ldexp => (REAL, "TI"),
            PackUnorm2x16 | PackSnorm2x16 | PackHalf2x16 => (&[Float], "2"),
            PackUnorm4x8 | PackSnorm4x8 => (&[Float], "4"),
            PackDouble2x32 => (&[Uint], "2"),
            UnpackUnorm2x16 | UnpackSnorm2x16 | UnpackUnorm4x8 | UnpackSnorm4x8 | UnpackHalf2x16 => (&[Uint], "1"),
            UnpackDouble2x32 => (&[Double], "1"),
            Distance | Dot | Reflect => (REAL, "TT"),
            Cross => (REAL, "33"),
            Refract => (REAL, "TTr"),
            MatrixCompMult => (REAL, "MM"),
            OuterProduct => (REAL, "VV"),
            Transpose => (REAL, "M"),
            Determinant | Inverse => (REAL, "Q"),
            Any | All => (&[Bool], "T"),
            AnyInvocation | AllInvocations | AllInvocationsEqual => (&[Bool], "1"),
            Carry | Borrow => (&[Uint], "TT"),
            MultiplyHigh => (INTEGER, "TT"),
            BitfieldExtract => (INTEGER, "Tii"),
            BitfieldInsert => (INTEGER, "TTii"),
            BitfieldReverse | BitCount | FindLsb | FindMsb => (INTEGER, "T"),
            InterpolateAtSample => (&[Float], "Ti"),
            InterpolateAtOffset => (&[Float], "T2"),
            _ => (&[Float], "T"),
        }
    }
}
