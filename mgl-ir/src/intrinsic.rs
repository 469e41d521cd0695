//! The built-in functions that are pure and take no sampler or image.
//!
//! Each takes what its GLSL namesake takes, a scalar beside vectors too. A GLSL function with `out` parameters is one
//! intrinsic for each result: `modf` is `ModfFraction` and `Trunc`, `frexp` is `FrexpMantissa` and `FrexpExponent`,
//! `uaddCarry` is `+` and `Carry`, `usubBorrow` is `-` and `Borrow`, and `umulExtended` is `MultiplyHigh` and `*`.
//! Comparisons and `not` are operators, `ftransform` is a product, and `noise` is zero.

macro_rules! intrinsics {
    ($($(#[$doc:meta])* $intrinsic:ident $name:literal)*) => {
        /// A pure built-in function.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic { $($(#[$doc])* $intrinsic,)* }

        impl Intrinsic {
            pub const ALL: &[Self] = &[$(Self::$intrinsic,)*];

            /// The GLSL function, or a name in its style where GLSL has none.
            pub fn name(self) -> &'static str {
                match self { $(Self::$intrinsic => $name,)* }
            }
        }
    };
}

intrinsics! {
    Radians "radians" Degrees "degrees" Sin "sin" Cos "cos" Tan "tan" Asin "asin" Acos "acos" Atan "atan"
    /// `atan(y, x)`.
    Atan2 "atan"
    Sinh "sinh" Cosh "cosh" Tanh "tanh" Asinh "asinh" Acosh "acosh" Atanh "atanh"
    Pow "pow" Exp "exp" Log "log" Exp2 "exp2" Log2 "log2" Sqrt "sqrt" InverseSqrt "inversesqrt"
    Abs "abs" Sign "sign" Floor "floor" Trunc "trunc" Round "round" RoundEven "roundEven" Ceil "ceil" Fract "fract"
    Mod "mod" ModfFraction "modfFraction" Min "min" Max "max" Clamp "clamp" Mix "mix"
    /// `mix(x, y, a)` with a boolean `a` of the same size: `y` where it is true.
    Select "mix"
    Step "step" SmoothStep "smoothstep" IsNan "isnan" IsInf "isinf" Fma "fma"
    FloatBitsToInt "floatBitsToInt" FloatBitsToUint "floatBitsToUint"
    IntBitsToFloat "intBitsToFloat" UintBitsToFloat "uintBitsToFloat"
    FrexpMantissa "frexpMantissa" FrexpExponent "frexpExponent" Ldexp "ldexp"
    PackUnorm2x16 "packUnorm2x16" PackSnorm2x16 "packSnorm2x16" PackUnorm4x8 "packUnorm4x8"
    PackSnorm4x8 "packSnorm4x8" PackHalf2x16 "packHalf2x16" PackDouble2x32 "packDouble2x32"
    UnpackUnorm2x16 "unpackUnorm2x16" UnpackSnorm2x16 "unpackSnorm2x16" UnpackUnorm4x8 "unpackUnorm4x8"
    UnpackSnorm4x8 "unpackSnorm4x8" UnpackHalf2x16 "unpackHalf2x16" UnpackDouble2x32 "unpackDouble2x32"
    Length "length" Distance "distance" Dot "dot" Cross "cross" Normalize "normalize" FaceForward "faceforward"
    Reflect "reflect" Refract "refract"
    MatrixCompMult "matrixCompMult" OuterProduct "outerProduct" Transpose "transpose" Determinant "determinant"
    Inverse "inverse" Any "any" All "all"
    /// 1 where `x + y` overflows.
    Carry "carry"
    /// 1 where `x < y`.
    Borrow "borrow"
    /// The upper 32 bits of a signed or unsigned product.
    MultiplyHigh "multiplyHigh"
    BitfieldExtract "bitfieldExtract" BitfieldInsert "bitfieldInsert" BitfieldReverse "bitfieldReverse"
    BitCount "bitCount" FindLsb "findLSB" FindMsb "findMSB"
    DFdx "dFdx" DFdy "dFdy" Fwidth "fwidth" DFdxFine "dFdxFine" DFdyFine "dFdyFine" FwidthFine "fwidthFine"
    DFdxCoarse "dFdxCoarse" DFdyCoarse "dFdyCoarse" FwidthCoarse "fwidthCoarse"
    /// The first operand of this and the next two is a place in a fragment input.
    InterpolateAtCentroid "interpolateAtCentroid"
    InterpolateAtSample "interpolateAtSample" InterpolateAtOffset "interpolateAtOffset"
    AnyInvocation "anyInvocation" AllInvocations "allInvocations" AllInvocationsEqual "allInvocationsEqual"
}

impl Intrinsic {
    /// `dFdx`, `dFdy` or `fwidth`, of any fineness.
    pub fn is_derivative(self) -> bool {
        (Self::DFdx as u8..=Self::FwidthCoarse as u8).contains(&(self as u8))
    }

    /// One of the `interpolateAt` functions.
    pub fn is_interpolation(self) -> bool {
        matches!(self, Self::InterpolateAtCentroid | Self::InterpolateAtSample | Self::InterpolateAtOffset)
    }

    /// One of the functions that ask a group of invocations.
    pub fn is_vote(self) -> bool {
        matches!(self, Self::AnyInvocation | Self::AllInvocations | Self::AllInvocationsEqual)
    }
}
