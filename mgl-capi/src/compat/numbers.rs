//! Fixed-function commands take their numbers in many types; the layer takes floats.

use super::*;
use crate::marshal::{Component, slice};

/// The first `N` numbers, padded with zeros.
#[inline(always)]
pub fn leading<T: Component, const N: usize>(numbers: &[T]) -> [f32; N] {
    std::array::from_fn(|at| numbers.get(at).map_or(0.0, |&number| number.into() as f32))
}

/// The components of an attribute. The fourth is 1 unless it is given.
#[inline(always)]
pub fn floats<T: Component>(numbers: &[T]) -> [f32; 4] {
    let [x, y, z, w] = leading(numbers);
    [x, y, z, if numbers.len() < 4 { 1.0 } else { w }]
}

/// As [`floats`], with integers mapped to 0..1 or -1..1.
#[inline(always)]
pub fn normalized<T: Component>(numbers: &[T]) -> [f32; 4] {
    let greatest = match T::TYPE {
        AttribType::I8 | AttribType::I16 | AttribType::I32 => (1u64 << (8 * size_of::<T>() - 1)) - 1,
        AttribType::U8 | AttribType::U16 | AttribType::U32 => u64::MAX >> (64 - 8 * size_of::<T>()),
        _ => return floats(numbers),
    };
    let all = floats(numbers);
    std::array::from_fn(|at| if at < numbers.len() { (all[at] / greatest as f32).max(-1.0) } else { all[at] })
}

#[inline]
pub fn matrix<T: Component>(numbers: &[T]) -> [[f32; 4]; 4] {
    bytemuck::cast(leading::<T, 16>(numbers))
}

pub fn transposed<T: Component>(numbers: &[T]) -> [[f32; 4]; 4] {
    let rows = matrix(numbers);
    std::array::from_fn(|column| rows.map(|row| row[column]))
}

/// How many numbers a parameter takes; 0 if there is no such parameter.
pub fn value_count<P: Parameter>(name: u32) -> usize {
    P::numbers(name).unwrap_or_default().count
}

/// A parameter that is given as one number.
pub fn one_number<P: Parameter, T: Component>(name: u32, number: T) -> Result<P> {
    P::parse(name, &[number.into() as f32])
}

/// A parameter that is given as an array. Nothing is read if there is no such parameter.
pub unsafe fn numbers_at<P: Parameter, T: Component>(name: u32, pointer: *const T) -> Result<P> {
    let wanted = P::numbers(name).unwrap_or_default();
    // SAFETY: the module's contract.
    let numbers = unsafe { slice(pointer, wanted.count as i64) }?;
    P::parse(name, &if wanted.is_color { normalized(numbers) } else { floats(numbers) })
}
