//! Built-in functions on constants. Results are doubles or integers that the caller converts to the result's kind.

use half::f16;

use super::broadcast;
use crate::Intrinsic::{self, *};
use crate::{Constant, Scalar, ScalarKind, Type};

pub(super) fn call(intrinsic: Intrinsic, operands: &[Constant], result: &Type) -> Option<Vec<Scalar>> {
    if let Some(values) = whole(intrinsic, operands) {
        return Some(values.into_iter().map(Scalar::Double).collect());
    }
    let each = |index| {
        let at = |operand: usize| operands.get(operand).map_or(Scalar::Int(0), |operand| broadcast(operand, index));
        let [x, y, z] = [0, 1, 2].map(|operand| at(operand).to_f64());
        // GLSL's `ldexp` may flush a subnormal float, and every device does.
        let flushes = |value: f64| {
            intrinsic == Ldexp && result.kind() == Some(ScalarKind::Float) && value.abs() < f32::MIN_POSITIVE.into()
        };
        let flush = |value| Scalar::Double(if flushes(value) { value * 0.0 } else { value });
        numeric(intrinsic, x, y, z).map(flush).or_else(|| bitwise(intrinsic, [0, 1, 2, 3].map(at)))
    };
    (0..result.scalar_count() as usize).map(each).collect()
}

/// The functions of each component's numeric value.
fn numeric(intrinsic: Intrinsic, x: f64, y: f64, z: f64) -> Option<f64> {
    let truth = |value: bool| f64::from(u8::from(value));
    Some(match intrinsic {
        Radians => x.to_radians(),
        Degrees => x.to_degrees(),
        Sin => x.sin(),
        Cos => x.cos(),
        Tan => x.tan(),
        Asin => x.asin(),
        Acos => x.acos(),
        Atan => x.atan(),
        Atan2 => x.atan2(y),
        Sinh => x.sinh(),
        Cosh => x.cosh(),
        Tanh => x.tanh(),
        Asinh => x.asinh(),
        Acosh => x.acosh(),
        Atanh => x.atanh(),
        Pow => x.powf(y),
        Exp => x.exp(),
        Log => x.ln(),
        Exp2 => x.exp2(),
        Log2 => x.log2(),
        Sqrt => x.sqrt(),
        InverseSqrt => x.sqrt().recip(),
        Sign => truth(x > 0.0) - truth(x < 0.0),
        Floor => x.floor(),
        Trunc => x.trunc(),
        Round | RoundEven => x.round_ties_even(),
        Ceil => x.ceil(),
        Fract => x - x.floor(),
        Mod => x - y * (x / y).floor(),
        ModfFraction => (if x.is_infinite() { 0.0 } else { x.fract() }).copysign(x),
        Min => x.min(y),
        Max => x.max(y),
        Clamp => x.max(y).min(z),
        Mix => x * (1.0 - z) + y * z,
        Select => [x, y][usize::from(z != 0.0)],
        Step => truth(y >= x),
        SmoothStep => {
            let t = ((z - x) / (y - x)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        IsNan => truth(x.is_nan()),
        IsInf => truth(x.is_infinite()),
        Fma => x.mul_add(y, z),
        FrexpMantissa => libm::frexp(x).0,
        FrexpExponent => libm::frexp(x).1.into(),
        Ldexp => libm::ldexp(x, y as i32),
        MatrixCompMult => x * y,
        Carry => truth(x + y > u32::MAX.into()),
        Borrow => truth(x < y),
        MultiplyHigh => ((x as i128).wrapping_mul(y as i128) >> 32) as f64,
        _ if intrinsic.is_derivative() => 0.0,
        _ => return None,
    })
}

/// The functions of each component's bits.
fn bitwise(intrinsic: Intrinsic, operands: [Scalar; 4]) -> Option<Scalar> {
    let [x, y, z, w] = operands.map(|operand| operand.bits() as u32);
    let signed = operands[0].kind() == ScalarKind::Int;
    let mask = |bits: u32| ((1u64 << bits.min(32)) - 1) as u32;
    Some(Scalar::Uint(match intrinsic {
        Abs if signed => (x as i32).unsigned_abs(),
        Abs => return Some(Scalar::Double(operands[0].to_f64().abs())),
        IntBitsToFloat | UintBitsToFloat => return Some(Scalar::Float(f32::from_bits(x))),
        FloatBitsToInt | FloatBitsToUint => x,
        BitfieldExtract => {
            let field = x.unbounded_shr(y) & mask(z);
            let is_negative = signed && field.unbounded_shr(z.wrapping_sub(1)) == 1;
            if is_negative { field | !mask(z) } else { field }
        }
        BitfieldInsert => (x & !mask(w).unbounded_shl(z)) | (y & mask(w)).unbounded_shl(z),
        BitfieldReverse => x.reverse_bits(),
        BitCount => x.count_ones(),
        FindLsb if x == 0 => u32::MAX,
        FindLsb => x.trailing_zeros(),
        FindMsb => 31u32.wrapping_sub(if signed && (x as i32) < 0 { x.leading_ones() } else { x.leading_zeros() }),
        _ => return None,
    }))
}

/// The functions of whole vectors and matrices.
fn whole(intrinsic: Intrinsic, operands: &[Constant]) -> Option<Vec<f64>> {
    let values = |index: usize| -> Vec<f64> {
        operands.get(index).map_or(Vec::new(), |operand| operand.values.iter().map(|x| x.to_f64()).collect())
    };
    let (a, b, c) = (values(0), values(1), values(2));
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(x, y)| x * y).sum::<f64>();
    let blend = |s: f64, t: f64| a.iter().zip(&b).map(|(x, y)| s * x + t * y).collect::<Vec<_>>();
    let rows = usize::from(operands.first()?.ty.rows());
    let word = *a.first()? as u32;
    Some(match intrinsic {
        Length => vec![dot(&a, &a).sqrt()],
        Distance => vec![dot(&blend(1.0, -1.0), &blend(1.0, -1.0)).sqrt()],
        Dot => vec![dot(&a, &b)],
        Cross if a.len() == 3 && b.len() == 3 => {
            [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - b[i] * a[j]).into()
        }
        Normalize => a.iter().map(|x| x / dot(&a, &a).sqrt()).collect(),
        FaceForward => a.iter().map(|&x| if dot(&c, &b) < 0.0 { x } else { -x }).collect(),
        Reflect => blend(1.0, -2.0 * dot(&a, &b)),
        Refract => {
            let (eta, cosine) = (*c.first()?, dot(&a, &b));
            let k = 1.0 - eta * eta * (1.0 - cosine * cosine);
            if k < 0.0 { vec![0.0; a.len()] } else { blend(eta, -(eta * cosine + k.sqrt())) }
        }
        OuterProduct => b.iter().flat_map(|y| a.iter().map(move |x| x * y)).collect(),
        Transpose => (0..rows).flat_map(|row| a.iter().skip(row).step_by(rows).copied()).collect(),
        Determinant if a.len() == rows * rows => vec![determinant(&a, rows)],
        Inverse if a.len() == rows * rows => {
            (0..a.len()).map(|cell| cofactor(&a, rows, cell % rows, cell / rows) / determinant(&a, rows)).collect()
        }
        Any => vec![a.iter().copied().fold(0.0, f64::max)],
        All => vec![a.iter().copied().fold(1.0, f64::min)],
        PackUnorm2x16 | PackUnorm4x8 => {
            pack(&a, |x, top| (x.clamp(0.0, 1.0) * f64::from(top)).round_ties_even() as u32)
        }
        PackSnorm2x16 | PackSnorm4x8 => {
            pack(&a, |x, top| (x.clamp(-1.0, 1.0) * f64::from(top / 2)).round_ties_even() as i32 as u32)
        }
        PackHalf2x16 => pack(&a, |x, _| f16::from_f32(x as f32).to_bits().into()),
        PackDouble2x32 => vec![f64::from_bits(u64::from(word) | (*a.get(1)? as u64) << 32)],
        UnpackUnorm2x16 => unpack(word, 2, unorm),
        UnpackUnorm4x8 => unpack(word, 4, unorm),
        UnpackSnorm2x16 => unpack(word, 2, snorm),
        UnpackSnorm4x8 => unpack(word, 4, snorm),
        UnpackHalf2x16 => unpack(word, 2, |field, _| f16::from_bits(field as u16).into()),
        UnpackDouble2x32 => [0, 32].map(|shift| f64::from((a[0].to_bits() >> shift) as u32)).into(),
        _ => return None,
    })
}

fn determinant(matrix: &[f64], size: usize) -> f64 {
    if size == 0 { 1.0 } else { (0..size).map(|row| matrix[row] * cofactor(matrix, size, 0, row)).sum() }
}

fn cofactor(matrix: &[f64], size: usize, column: usize, row: usize) -> f64 {
    let kept = (0..matrix.len()).filter(|cell| cell / size != column && cell % size != row);
    let minor = determinant(&kept.map(|cell| matrix[cell]).collect::<Vec<_>>(), size - 1);
    if (column + row).is_multiple_of(2) { minor } else { -minor }
}

/// Packs equal fields, lowest first. `encode` also gets a field's highest value.
fn pack(values: &[f64], encode: impl Fn(f64, u32) -> u32) -> Vec<f64> {
    let width = 32 / values.len().clamp(2, 4) as u32;
    let top = (1 << width) - 1;
    vec![values.iter().rev().fold(0u32, |word, &value| word << width | encode(value, top) & top).into()]
}

fn unpack(word: u32, count: u32, decode: impl Fn(u32, u32) -> f64) -> Vec<f64> {
    let width = 32 / count;
    let top = (1 << width) - 1;
    (0..count).map(|field| decode(word >> (field * width) & top, top)).collect()
}

fn unorm(field: u32, top: u32) -> f64 {
    f64::from(field) / f64::from(top)
}

fn snorm(field: u32, top: u32) -> f64 {
    let signed = f64::from(field) - if field > top / 2 { f64::from(top) + 1.0 } else { 0.0 };
    (signed / f64::from(top / 2)).max(-1.0)
}
