//! The built-in functions that take no sampler (GLSL 4.60 §8).
//!
//! A [`Form`] stands for a family of overloads, as `genType` does in the specification. Its pattern has a letter for
//! each parameter. `K` is one of the form's scalar kinds, and `n` is the size
//! that the first generic argument has:
//!
//! | Letter | Parameter |
//! |---|---|
//! | `g`, `v` | `n` components of `K`; for `v`, at least two |
//! | `G`, `N` | `g` and `n` as `out` parameters |
//! | `s` | one `K` |
//! | `2`, `3`, `4` | that many components of `K` |
//! | `w` | any vector of `K` |
//! | `m`, `q` | a matrix of `K` with the first one's shape; a square one |
//! | `b`, `n` | `n` components of `bool`; of `int` |
//! | `i`, `u`, `p` | an `int`, a `uint`, a `vec2` |
//! | `x` | a `g` that is not converted, since the function needs the variable itself |
//! | `c` | an atomic counter |
//! | `I`, `P`, `D` | an image; its coordinate, and its sample if it has them; one of its texels |
//! | `d` | one component of the image's texels |

use mgl_ir::{AtomicOp, Barrier, BinaryOp, Intrinsic, ScalarKind, Stage};

use crate::dialect::*;

/// How a call becomes IR.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Intrinsic(Intrinsic),
    Compare(BinaryOp),
    Not,
    Modf,
    Frexp,
    AddCarry,
    SubtractBorrow,
    MultiplyExtended,
    /// With its number of components.
    Noise(u8),
    FixedTransform,
    Atomic(AtomicOp),
    CounterIncrement,
    CounterDecrement,
    ImageLoad,
    ImageStore,
    ImageAtomic(AtomicOp),
    ImageSize,
    ImageSamples,
    Barrier(Barrier),
    EmitVertex,
    EndPrimitive,
}

#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub operation: Operation,
    pub pattern: &'static str,
    /// Narrowest first, so that the first that fits needs the mildest conversions.
    pub kinds: &'static [ScalarKind],
    pub gate: Gate,
    /// The stages that have it; all, if empty.
    pub stages: &'static [Stage],
}

impl Form {
    /// The gate that one of the form's kinds adds to the form's own.
    pub fn kind_gate(&self, kind: ScalarKind) -> Gate {
        match (kind, self.operation) {
            (ScalarKind::Double, _) => DOUBLES,
            (ScalarKind::Int, Operation::Intrinsic(Intrinsic::Abs | Intrinsic::Sign)) => INTEGERS,
            // These came with GLSL 1.30 too, but desktop compilers have always had them and shaders rely on that.
            (ScalarKind::Int, Operation::Intrinsic(Intrinsic::Min | Intrinsic::Max | Intrinsic::Clamp)) => {
                gate!(110, 300)
            }
            _ => ALWAYS,
        }
    }
}

const FLOAT: &[ScalarKind] = &[ScalarKind::Float];
const DOUBLE: &[ScalarKind] = &[ScalarKind::Double];
const BOOL: &[ScalarKind] = &[ScalarKind::Bool];
const INT: &[ScalarKind] = &[ScalarKind::Int];
const UINT: &[ScalarKind] = &[ScalarKind::Uint];
const REAL: &[ScalarKind] = &[ScalarKind::Float, ScalarKind::Double];
const INTEGER: &[ScalarKind] = &[ScalarKind::Int, ScalarKind::Uint];
const DISCRETE: &[ScalarKind] = &[ScalarKind::Bool, ScalarKind::Int, ScalarKind::Uint];
const SIGNED: &[ScalarKind] = &[ScalarKind::Int, ScalarKind::Float, ScalarKind::Double];
const NUMBER: &[ScalarKind] = &[ScalarKind::Int, ScalarKind::Uint, ScalarKind::Float, ScalarKind::Double];
const ANY: &[ScalarKind] =
    &[ScalarKind::Bool, ScalarKind::Int, ScalarKind::Uint, ScalarKind::Float, ScalarKind::Double];

const BIT_ENCODING: Gate = gate!(330, 300, ARB_shader_bit_encoding, ARB_gpu_shader5);
const BIT_FIELDS: Gate = gate!(400, 310, ARB_gpu_shader5);
const EXPONENTS: Gate = gate!(400, 310, ARB_gpu_shader5, ARB_gpu_shader_fp64);
const PACK_UNORM: Gate = gate!(400, 300, ARB_shading_language_packing, ARB_gpu_shader5);
const PACK_BYTES: Gate = gate!(400, 310, ARB_shading_language_packing, ARB_gpu_shader5);
const PACK_HALVES: Gate = gate!(420, 300, ARB_shading_language_packing);
const INTEGER_MIX: Gate = gate!(450, 310, EXT_shader_integer_mix, ARB_ES3_1_compatibility);
const DERIVATIVES: Gate = gate!(110, 300);
const DERIVATIVE_CONTROL: Gate = gate!(450, NEVER, ARB_derivative_control);
const GLSL_460: Gate = gate!(460, NEVER);
const VOTE: Gate = gate!(NEVER, NEVER, ARB_shader_group_vote);
const COUNTER_OPERATIONS: Gate = gate!(NEVER, NEVER, ARB_shader_atomic_counter_ops);
const MEMORY_ATOMICS: Gate = gate!(430, 310, ARB_shader_storage_buffer_object, ARB_compute_shader);
const IMAGE_ATOMICS: Gate = Gate { es: NEVER, ..IMAGES };
const BARRIERS: Gate = gate!(420, 310, ARB_compute_shader, ARB_shader_image_load_store);

/// A list of forms, each `(operation, pattern, kinds, gate, stages…)`.
macro_rules! forms {
    ($(($operation:expr, $pattern:expr, $kinds:expr, $gate:expr $(, $stage:ident)*))+) => {
        const { &[$(Form {
            operation: $operation, pattern: $pattern, kinds: $kinds, gate: $gate, stages: &[$(Stage::$stage),*],
        }),+] as &[Form] }
    };
}

/// The forms of one intrinsic: `intrinsic!(Min, "gg" | "gs", NUMBER, ALWAYS)`.
macro_rules! intrinsic {
    ($name:ident, $($pattern:literal)|+, $kinds:expr, $gate:expr) => {
        forms!($((Operation::Intrinsic(Intrinsic::$name), $pattern, $kinds, $gate))+)
    };
    ($name:ident, $pattern:literal, $kinds:expr, $gate:expr, $stage:ident) => {
        forms!((Operation::Intrinsic(Intrinsic::$name), $pattern, $kinds, $gate, $stage))
    };
}

/// The forms of a function.
pub fn named(name: &str) -> Option<&'static [Form]> {
    arithmetic(name).or_else(|| vectors(name)).or_else(|| bits(name)).or_else(|| memory(name)).or_else(|| staged(name))
}

fn arithmetic(name: &str) -> Option<&'static [Form]> {
    Some(match name {
        "radians" => intrinsic!(Radians, "g", FLOAT, ALWAYS),
        "degrees" => intrinsic!(Degrees, "g", FLOAT, ALWAYS),
        "sin" => intrinsic!(Sin, "g", FLOAT, ALWAYS),
        "cos" => intrinsic!(Cos, "g", FLOAT, ALWAYS),
        "tan" => intrinsic!(Tan, "g", FLOAT, ALWAYS),
        "asin" => intrinsic!(Asin, "g", FLOAT, ALWAYS),
        "acos" => intrinsic!(Acos, "g", FLOAT, ALWAYS),
        "atan" => forms!((Operation::Intrinsic(Intrinsic::Atan), "g", FLOAT, ALWAYS)(
            Operation::Intrinsic(Intrinsic::Atan2),
            "gg",
            FLOAT,
            ALWAYS
        )),
        "sinh" => intrinsic!(Sinh, "g", FLOAT, GLSL_130),
        "cosh" => intrinsic!(Cosh, "g", FLOAT, GLSL_130),
        "tanh" => intrinsic!(Tanh, "g", FLOAT, GLSL_130),
        "asinh" => intrinsic!(Asinh, "g", FLOAT, GLSL_130),
        "acosh" => intrinsic!(Acosh, "g", FLOAT, GLSL_130),
        "atanh" => intrinsic!(Atanh, "g", FLOAT, GLSL_130),
        "pow" => intrinsic!(Pow, "gg", FLOAT, ALWAYS),
        "exp" => intrinsic!(Exp, "g", FLOAT, ALWAYS),
        "log" => intrinsic!(Log, "g", FLOAT, ALWAYS),
        "exp2" => intrinsic!(Exp2, "g", FLOAT, ALWAYS),
        "log2" => intrinsic!(Log2, "g", FLOAT, ALWAYS),
        "sqrt" => intrinsic!(Sqrt, "g", REAL, ALWAYS),
        "inversesqrt" => intrinsic!(InverseSqrt, "g", REAL, ALWAYS),
        "abs" => intrinsic!(Abs, "g", SIGNED, ALWAYS),
        "sign" => intrinsic!(Sign, "g", SIGNED, ALWAYS),
        "floor" => intrinsic!(Floor, "g", REAL, ALWAYS),
        "trunc" => intrinsic!(Trunc, "g", REAL, GLSL_130),
        "round" => intrinsic!(Round, "g", REAL, INTEGERS),
        "truncate" => intrinsic!(Trunc, "g", FLOAT, GPU_SHADER_4),
        "roundEven" => intrinsic!(RoundEven, "g", REAL, GLSL_130),
        "ceil" => intrinsic!(Ceil, "g", REAL, ALWAYS),
        "fract" => intrinsic!(Fract, "g", REAL, ALWAYS),
        "mod" => intrinsic!(Mod, "gg" | "gs", REAL, ALWAYS),
        "modf" => forms!((Operation::Modf, "gG", REAL, GLSL_130)),
        "min" => intrinsic!(Min, "gg" | "gs", NUMBER, ALWAYS),
        "max" => intrinsic!(Max, "gg" | "gs", NUMBER, ALWAYS),
        "clamp" => intrinsic!(Clamp, "ggg" | "gss", NUMBER, ALWAYS),
        "mix" => forms!((Operation::Intrinsic(Intrinsic::Mix), "ggg", REAL, ALWAYS)(
            Operation::Intrinsic(Intrinsic::Mix),
            "ggs",
            REAL,
            ALWAYS
        )(Operation::Intrinsic(Intrinsic::Select), "ggb", DISCRETE, INTEGER_MIX)(
            Operation::Intrinsic(Intrinsic::Select),
            "ggb",
            REAL,
            GLSL_130
        )),
        "step" => intrinsic!(Step, "gg" | "sg", REAL, ALWAYS),
        "smoothstep" => intrinsic!(SmoothStep, "ggg" | "ssg", REAL, ALWAYS),
        "isnan" => intrinsic!(IsNan, "g", REAL, GLSL_130),
        "isinf" => intrinsic!(IsInf, "g", REAL, GLSL_130),
        "fma" => forms!((Operation::Intrinsic(Intrinsic::Fma), "ggg", FLOAT, GPU_SHADER_5)(
            Operation::Intrinsic(Intrinsic::Fma),
            "ggg",
            DOUBLE,
            DOUBLES
        )),
        "frexp" => forms!((Operation::Frexp, "gN", REAL, EXPONENTS)),
        "ldexp" => intrinsic!(Ldexp, "gn", REAL, EXPONENTS),
        "noise1" => forms!((Operation::Noise(1), "g", FLOAT, DESKTOP)),
        "noise2" => forms!((Operation::Noise(2), "g", FLOAT, DESKTOP)),
        "noise3" => forms!((Operation::Noise(3), "g", FLOAT, DESKTOP)),
        "noise4" => forms!((Operation::Noise(4), "g", FLOAT, DESKTOP)),
        _ => return None,
    })
}

fn vectors(name: &str) -> Option<&'static [Form]> {
    Some(match name {
        "length" => intrinsic!(Length, "g", REAL, ALWAYS),
        "distance" => intrinsic!(Distance, "gg", REAL, ALWAYS),
        "dot" => intrinsic!(Dot, "gg", REAL, ALWAYS),
        "cross" => intrinsic!(Cross, "33", REAL, ALWAYS),
        "normalize" => intrinsic!(Normalize, "g", REAL, ALWAYS),
        "faceforward" => intrinsic!(FaceForward, "ggg", REAL, ALWAYS),
        "reflect" => intrinsic!(Reflect, "gg", REAL, ALWAYS),
        "refract" => intrinsic!(Refract, "ggs", REAL, ALWAYS),
        "matrixCompMult" => intrinsic!(MatrixCompMult, "mm", REAL, ALWAYS),
        "outerProduct" => intrinsic!(OuterProduct, "ww", REAL, GLSL_120),
        "transpose" => intrinsic!(Transpose, "m", REAL, GLSL_120),
        "determinant" => intrinsic!(Determinant, "q", REAL, gate!(150, 300)),
        "inverse" => intrinsic!(Inverse, "q", REAL, gate!(140, 300)),
        "lessThan" => forms!((Operation::Compare(BinaryOp::Less), "vv", NUMBER, ALWAYS)),
        "lessThanEqual" => forms!((Operation::Compare(BinaryOp::LessEqual), "vv", NUMBER, ALWAYS)),
        "greaterThan" => forms!((Operation::Compare(BinaryOp::Greater), "vv", NUMBER, ALWAYS)),
        "greaterThanEqual" => forms!((Operation::Compare(BinaryOp::GreaterEqual), "vv", NUMBER, ALWAYS)),
        "equal" => forms!((Operation::Compare(BinaryOp::EqualEach), "vv", ANY, ALWAYS)),
        "notEqual" => forms!((Operation::Compare(BinaryOp::NotEqualEach), "vv", ANY, ALWAYS)),
        "any" => intrinsic!(Any, "v", BOOL, ALWAYS),
        "all" => intrinsic!(All, "v", BOOL, ALWAYS),
        "not" => forms!((Operation::Not, "v", BOOL, ALWAYS)),
        _ => return None,
    })
}

fn bits(name: &str) -> Option<&'static [Form]> {
    Some(match name {
        "floatBitsToInt" => intrinsic!(FloatBitsToInt, "g", FLOAT, BIT_ENCODING),
        "floatBitsToUint" => intrinsic!(FloatBitsToUint, "g", FLOAT, BIT_ENCODING),
        "intBitsToFloat" => intrinsic!(IntBitsToFloat, "g", INT, BIT_ENCODING),
        "uintBitsToFloat" => intrinsic!(UintBitsToFloat, "g", UINT, BIT_ENCODING),
        "packUnorm2x16" => intrinsic!(PackUnorm2x16, "2", FLOAT, PACK_UNORM),
        "packSnorm2x16" => intrinsic!(PackSnorm2x16, "2", FLOAT, PACK_HALVES),
        "packHalf2x16" => intrinsic!(PackHalf2x16, "2", FLOAT, PACK_HALVES),
        "packUnorm4x8" => intrinsic!(PackUnorm4x8, "4", FLOAT, PACK_BYTES),
        "packSnorm4x8" => intrinsic!(PackSnorm4x8, "4", FLOAT, PACK_BYTES),
        "packDouble2x32" => intrinsic!(PackDouble2x32, "2", UINT, DOUBLES),
        "unpackUnorm2x16" => intrinsic!(UnpackUnorm2x16, "s", UINT, PACK_UNORM),
        "unpackSnorm2x16" => intrinsic!(UnpackSnorm2x16, "s", UINT, PACK_HALVES),
        "unpackHalf2x16" => intrinsic!(UnpackHalf2x16, "s", UINT, PACK_HALVES),
        "unpackUnorm4x8" => intrinsic!(UnpackUnorm4x8, "s", UINT, PACK_BYTES),
        "unpackSnorm4x8" => intrinsic!(UnpackSnorm4x8, "s", UINT, PACK_BYTES),
        "unpackDouble2x32" => intrinsic!(UnpackDouble2x32, "s", DOUBLE, DOUBLES),
        "uaddCarry" => forms!((Operation::AddCarry, "ggG", UINT, BIT_FIELDS)),
        "usubBorrow" => forms!((Operation::SubtractBorrow, "ggG", UINT, BIT_FIELDS)),
        "umulExtended" => forms!((Operation::MultiplyExtended, "ggGG", UINT, BIT_FIELDS)),
        "imulExtended" => forms!((Operation::MultiplyExtended, "ggGG", INT, BIT_FIELDS)),
        "bitfieldExtract" => intrinsic!(BitfieldExtract, "gii", INTEGER, BIT_FIELDS),
        "bitfieldInsert" => intrinsic!(BitfieldInsert, "ggii", INTEGER, BIT_FIELDS),
        "bitfieldReverse" => intrinsic!(BitfieldReverse, "g", INTEGER, BIT_FIELDS),
        "bitCount" => intrinsic!(BitCount, "g", INTEGER, BIT_FIELDS),
        "findLSB" => intrinsic!(FindLsb, "g", INTEGER, BIT_FIELDS),
        "findMSB" => intrinsic!(FindMsb, "g", INTEGER, BIT_FIELDS),
        _ => return None,
    })
}

/// The four functions of each atomic operation: on memory, on an image, and on a counter under two names.
macro_rules! atomics {
    ($name:expr, $($suffix:literal $operation:ident $memory:literal $image:literal $counter:literal)+) => {
        match $name {
            $(concat!("atomic", $suffix) => {
                Some(forms!((Operation::Atomic(AtomicOp::$operation), $memory, INTEGER, MEMORY_ATOMICS)))
            }
            concat!("imageAtomic", $suffix) => {
                Some(forms!((Operation::ImageAtomic(AtomicOp::$operation), $image, FLOAT, IMAGE_ATOMICS)))
            }
            concat!("atomicCounter", $suffix) => {
                Some(forms!((Operation::Atomic(AtomicOp::$operation), $counter, UINT, GLSL_460)))
            }
            concat!("atomicCounter", $suffix, "ARB") => {
                Some(forms!((Operation::Atomic(AtomicOp::$operation), $counter, UINT, COUNTER_OPERATIONS)))
            })+
            _ => None,
        }
    };
}

fn memory(name: &str) -> Option<&'static [Form]> {
    Some(match name {
        "atomicCounter" => forms!((Operation::Atomic(AtomicOp::Load), "c", UINT, ATOMIC_COUNTERS)),
        "atomicCounterIncrement" => forms!((Operation::CounterIncrement, "c", UINT, ATOMIC_COUNTERS)),
        "atomicCounterDecrement" => forms!((Operation::CounterDecrement, "c", UINT, ATOMIC_COUNTERS)),
        "atomicCounterSubtract" => forms!((Operation::Atomic(AtomicOp::Subtract), "cu", UINT, GLSL_460)),
        "atomicCounterSubtractARB" => forms!((Operation::Atomic(AtomicOp::Subtract), "cu", UINT, COUNTER_OPERATIONS)),
        "imageLoad" => forms!((Operation::ImageLoad, "IP", FLOAT, IMAGES)),
        "imageStore" => forms!((Operation::ImageStore, "IPD", FLOAT, IMAGES)),
        "imageSize" => forms!((Operation::ImageSize, "I", FLOAT, gate!(430, 310, ARB_shader_image_size))),
        "imageSamples" => forms!((Operation::ImageSamples, "I", FLOAT, super::textures::SAMPLES)),
        "barrier" => forms!((Operation::Barrier(Barrier::Control), "", FLOAT, gate!(110, 310), TessControl, Compute)),
        "memoryBarrier" => forms!((Operation::Barrier(Barrier::Memory), "", FLOAT, BARRIERS)),
        "memoryBarrierAtomicCounter" => forms!((Operation::Barrier(Barrier::AtomicCounter), "", FLOAT, COMPUTE)),
        "memoryBarrierBuffer" => forms!((Operation::Barrier(Barrier::Buffer), "", FLOAT, COMPUTE)),
        "memoryBarrierImage" => forms!((Operation::Barrier(Barrier::Image), "", FLOAT, COMPUTE)),
        "memoryBarrierShared" => forms!((Operation::Barrier(Barrier::Shared), "", FLOAT, ALWAYS, Compute)),
        "groupMemoryBarrier" => forms!((Operation::Barrier(Barrier::Group), "", FLOAT, ALWAYS, Compute)),
        _ => atomics!(name,
            "Add" Add "xs" "IPd" "cu"
            "Min" Min "xs" "IPd" "cu"
            "Max" Max "xs" "IPd" "cu"
            "And" And "xs" "IPd" "cu"
            "Or" Or "xs" "IPd" "cu"
            "Xor" Xor "xs" "IPd" "cu"
            "Exchange" Exchange "xs" "IPd" "cu"
            "CompSwap" CompareSwap "xss" "IPdd" "cuu"
        )?,
    })
}

/// The functions that concern a stage or its invocations.
fn staged(name: &str) -> Option<&'static [Form]> {
    Some(match name {
        "ftransform" => forms!((Operation::FixedTransform, "", FLOAT, DESKTOP, Vertex)),
        "EmitVertex" => forms!((Operation::EmitVertex, "", FLOAT, ALWAYS, Geometry)),
        "EndPrimitive" => forms!((Operation::EndPrimitive, "", FLOAT, ALWAYS, Geometry)),
        "EmitStreamVertex" => forms!((Operation::EmitVertex, "i", FLOAT, GPU_SHADER_5, Geometry)),
        "EndStreamPrimitive" => forms!((Operation::EndPrimitive, "i", FLOAT, GPU_SHADER_5, Geometry)),
        "dFdx" => intrinsic!(DFdx, "g", FLOAT, DERIVATIVES, Fragment),
        "dFdy" => intrinsic!(DFdy, "g", FLOAT, DERIVATIVES, Fragment),
        "fwidth" => intrinsic!(Fwidth, "g", FLOAT, DERIVATIVES, Fragment),
        "dFdxFine" => intrinsic!(DFdxFine, "g", FLOAT, DERIVATIVE_CONTROL, Fragment),
        "dFdyFine" => intrinsic!(DFdyFine, "g", FLOAT, DERIVATIVE_CONTROL, Fragment),
        "fwidthFine" => intrinsic!(FwidthFine, "g", FLOAT, DERIVATIVE_CONTROL, Fragment),
        "dFdxCoarse" => intrinsic!(DFdxCoarse, "g", FLOAT, DERIVATIVE_CONTROL, Fragment),
        "dFdyCoarse" => intrinsic!(DFdyCoarse, "g", FLOAT, DERIVATIVE_CONTROL, Fragment),
        "fwidthCoarse" => intrinsic!(FwidthCoarse, "g", FLOAT, DERIVATIVE_CONTROL, Fragment),
        "interpolateAtCentroid" => intrinsic!(InterpolateAtCentroid, "x", FLOAT, GPU_SHADER_5, Fragment),
        "interpolateAtSample" => intrinsic!(InterpolateAtSample, "xi", FLOAT, GPU_SHADER_5, Fragment),
        "interpolateAtOffset" => intrinsic!(InterpolateAtOffset, "xp", FLOAT, GPU_SHADER_5, Fragment),
        "anyInvocation" => intrinsic!(AnyInvocation, "s", BOOL, GLSL_460),
        "allInvocations" => intrinsic!(AllInvocations, "s", BOOL, GLSL_460),
        "allInvocationsEqual" => intrinsic!(AllInvocationsEqual, "s", BOOL, GLSL_460),
        "anyInvocationARB" => intrinsic!(AnyInvocation, "s", BOOL, VOTE),
        "allInvocationsARB" => intrinsic!(AllInvocations, "s", BOOL, VOTE),
        "allInvocationsEqualARB" => intrinsic!(AllInvocationsEqual, "s", BOOL, VOTE),
        _ => return None,
    })
}
