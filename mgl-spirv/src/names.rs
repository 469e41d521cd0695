//! What the IR and SPIR-V each call the same thing. The reader and the writer use one table, in opposite directions.

use mgl_ir::{AtomicOp, BinaryOp, BuiltIn, Intrinsic, Primitive, ScalarKind, Stage};
use rspirv::spirv::{self, ExecutionMode, ExecutionModel, GlslStd450Op as Std, Op};

pub fn execution_model(stage: Stage) -> ExecutionModel {
    use ExecutionModel::*;
    [Vertex, TessellationControl, TessellationEvaluation, Geometry, Fragment, GLCompute][stage as usize]
}

pub const INPUT_MODES: [(Primitive, ExecutionMode); 7] = [
    (Primitive::Points, ExecutionMode::InputPoints),
    (Primitive::Lines, ExecutionMode::InputLines),
    (Primitive::LinesAdjacency, ExecutionMode::InputLinesAdjacency),
    (Primitive::Triangles, ExecutionMode::Triangles),
    (Primitive::TrianglesAdjacency, ExecutionMode::InputTrianglesAdjacency),
    (Primitive::Quads, ExecutionMode::Quads),
    (Primitive::Isolines, ExecutionMode::Isolines),
];

pub fn input_mode(primitive: Primitive) -> Option<ExecutionMode> {
    lookup(&INPUT_MODES, primitive)
}

/// The first row's second column whose first column is `key`.
pub fn lookup<K: PartialEq, V: Copy>(table: &[(K, V)], key: K) -> Option<V> {
    table.iter().find(|row| row.0 == key).map(|row| row.1)
}

/// The first row's first column whose second column is `value`.
pub fn reverse_lookup<K: Copy, V: PartialEq>(table: &[(K, V)], value: V) -> Option<K> {
    table.iter().find(|row| row.1 == value).map(|row| row.0)
}

macro_rules! table {
    ($left:ident, $right:path; $($same:ident)*; $($ours:ident $theirs:ident),*) => {
        &[$(($left::$same, <$right>::$same),)* $(($left::$ours, <$right>::$theirs),)*]
    };
}

pub const BUILTINS: &[(BuiltIn, spirv::BuiltIn)] = table!(BuiltIn, spirv::BuiltIn;
    Position PointSize ClipDistance CullDistance InstanceId InstanceIndex BaseVertex BaseInstance PrimitiveId
    InvocationId Layer ViewportIndex PatchVertices TessLevelOuter TessLevelInner TessCoord FragCoord FrontFacing
    PointCoord SampleId SamplePosition SampleMask HelperInvocation FragDepth LocalInvocationId GlobalInvocationId
    LocalInvocationIndex;
    VertexId VertexIndex, VertexId VertexId, DrawId DrawIndex, FragStencilRef FragStencilRefEXT,
    NumWorkGroups NumWorkgroups, WorkGroupId WorkgroupId);

pub fn spirv_builtin(builtin: BuiltIn) -> Option<spirv::BuiltIn> {
    lookup(BUILTINS, builtin)
}

/// The intrinsics that are one GLSL.std.450 instruction on reals.
pub const EXTENDED: &[(Intrinsic, Std)] = table!(Intrinsic, Std;
    Radians Degrees Sin Cos Tan Asin Acos Atan Atan2 Sinh Cosh Tanh Asinh Acosh Atanh Pow Exp Log Exp2 Log2 Sqrt
    InverseSqrt Floor Trunc Round RoundEven Ceil Fract Step SmoothStep Fma Ldexp PackUnorm2x16 PackSnorm2x16
    PackUnorm4x8 PackSnorm4x8 PackHalf2x16 PackDouble2x32 UnpackUnorm2x16 UnpackSnorm2x16 UnpackUnorm4x8
    UnpackSnorm4x8 UnpackHalf2x16 UnpackDouble2x32 Length Distance Cross Normalize FaceForward Reflect Refract
    Determinant InterpolateAtCentroid InterpolateAtSample InterpolateAtOffset;
    Abs FAbs, Sign FSign, Min FMin, Max FMax, Clamp FClamp, Mix FMix, Inverse MatrixInverse,
    Min NMin, Max NMax, Clamp NClamp);

/// Those on signed integers.
pub const EXTENDED_SIGNED: &[(Intrinsic, Std)] = table!(Intrinsic, Std;;
    Abs SAbs, Sign SSign, Min SMin, Max SMax, Clamp SClamp, FindMsb FindSMsb, FindLsb FindILsb);

/// Those on unsigned integers.
pub const EXTENDED_UNSIGNED: &[(Intrinsic, Std)] = table!(Intrinsic, Std;;
    Min UMin, Max UMax, Clamp UClamp, FindMsb FindUMsb, FindLsb FindILsb);

/// The intrinsics that are one core instruction.
pub const CORE: &[(Intrinsic, Op)] = table!(Intrinsic, Op;
    IsNan IsInf Dot OuterProduct Transpose Any All BitCount Fwidth FwidthFine FwidthCoarse;
    Mod FMod, BitfieldInsert BitFieldInsert, BitfieldReverse BitReverse, DFdx DPdx, DFdy DPdy, DFdxFine DPdxFine,
    DFdyFine DPdyFine, DFdxCoarse DPdxCoarse, DFdyCoarse DPdyCoarse);

/// The instruction of each operator on reals, signed integers, unsigned integers and bools.
pub const OPERATORS: &[(BinaryOp, [Op; 4])] = {
    use Op::*;
    &[
        (BinaryOp::Add, [FAdd, IAdd, IAdd, Nop]),
        (BinaryOp::Subtract, [FSub, ISub, ISub, Nop]),
        (BinaryOp::Multiply, [FMul, IMul, IMul, Nop]),
        (BinaryOp::Divide, [FDiv, SDiv, UDiv, Nop]),
        (BinaryOp::Remainder, [Nop, SRem, UMod, Nop]),
        (BinaryOp::ShiftLeft, [Nop, ShiftLeftLogical, ShiftLeftLogical, Nop]),
        (BinaryOp::ShiftRight, [Nop, ShiftRightArithmetic, ShiftRightLogical, Nop]),
        (BinaryOp::BitAnd, [Nop, BitwiseAnd, BitwiseAnd, Nop]),
        (BinaryOp::BitOr, [Nop, BitwiseOr, BitwiseOr, Nop]),
        (BinaryOp::BitXor, [Nop, BitwiseXor, BitwiseXor, Nop]),
        (BinaryOp::And, [Nop, Nop, Nop, LogicalAnd]),
        (BinaryOp::Or, [Nop, Nop, Nop, LogicalOr]),
        (BinaryOp::EqualEach, [FOrdEqual, IEqual, IEqual, LogicalEqual]),
        (BinaryOp::NotEqualEach, [FUnordNotEqual, INotEqual, INotEqual, LogicalNotEqual]),
        (BinaryOp::Less, [FOrdLessThan, SLessThan, ULessThan, Nop]),
        (BinaryOp::LessEqual, [FOrdLessThanEqual, SLessThanEqual, ULessThanEqual, Nop]),
        (BinaryOp::Greater, [FOrdGreaterThan, SGreaterThan, UGreaterThan, Nop]),
        (BinaryOp::GreaterEqual, [FOrdGreaterThanEqual, SGreaterThanEqual, UGreaterThanEqual, Nop]),
    ]
};

/// A kind's column in [`OPERATORS`].
pub fn column(kind: ScalarKind) -> usize {
    match kind {
        ScalarKind::Float | ScalarKind::Double => 0,
        ScalarKind::Int => 1,
        ScalarKind::Uint => 2,
        ScalarKind::Bool => 3,
    }
}

/// Each atomic operation's instruction; for `Min` and `Max`, the unsigned one first.
pub const ATOMICS: &[(AtomicOp, Op)] = table!(AtomicOp, Op;;
    Add AtomicIAdd, Subtract AtomicISub, Min AtomicUMin, Max AtomicUMax, Min AtomicSMin, Max AtomicSMax, And AtomicAnd,
    Or AtomicOr, Xor AtomicXor, Exchange AtomicExchange, CompareSwap AtomicCompareExchange, Load AtomicLoad);
