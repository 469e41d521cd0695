//! The answer to a state query.

use smallvec::SmallVec;

/// One or more numbers, which convert to each type as `glGet*` does (GL 4.6 §2.2.2).
#[derive(Clone, Debug, PartialEq)]
pub struct Value(Numbers);

#[derive(Clone, Debug, PartialEq)]
enum Numbers {
    Integers(SmallVec<[i64; 4]>),
    /// Masks, which keep their bits in a signed integer.
    Bits(u32),
    Floats(SmallVec<[f64; 16]>),
    Normalized(SmallVec<[f64; 16]>),
}

impl Value {
    /// Integers, booleans or enumerants.
    #[doc(hidden)]
    pub fn integers<T: Into<i64>>(values: impl IntoIterator<Item = T>) -> Self {
        Self(Numbers::Integers(values.into_iter().map(Into::into).collect()))
    }

    /// A mask of 32 bits.
    #[doc(hidden)]
    pub fn bits(mask: u32) -> Self {
        Self(Numbers::Bits(mask))
    }

    /// Floats, which round to integers.
    #[doc(hidden)]
    pub fn floats<T: Into<f64>>(values: impl IntoIterator<Item = T>) -> Self {
        Self(Numbers::Floats(values.into_iter().map(Into::into).collect()))
    }

    /// Colours or depths, where 1.0 is the greatest integer.
    #[doc(hidden)]
    pub fn normalized<T: Into<f64>>(values: impl IntoIterator<Item = T>) -> Self {
        Self(Numbers::Normalized(values.into_iter().map(Into::into).collect()))
    }

    fn len(&self) -> usize {
        match &self.0 {
            Numbers::Integers(values) => values.len(),
            Numbers::Bits(_) => 1,
            Numbers::Floats(values) | Numbers::Normalized(values) => values.len(),
        }
    }

    /// As [`to_f64s`](Self::to_f64s), with no allocation.
    #[doc(hidden)]
    pub fn f64s(&self) -> impl ExactSizeIterator<Item = f64> {
        (0..self.len()).map(|at| match &self.0 {
            Numbers::Integers(values) => values[at] as f64,
            Numbers::Bits(mask) => f64::from(*mask),
            Numbers::Floats(values) | Numbers::Normalized(values) => values[at],
        })
    }

    /// As [`to_i64s`](Self::to_i64s), with no allocation.
    #[doc(hidden)]
    pub fn i64s(&self) -> impl ExactSizeIterator<Item = i64> {
        (0..self.len()).map(|at| match &self.0 {
            Numbers::Integers(values) => values[at],
            Numbers::Bits(mask) => i64::from(*mask),
            Numbers::Floats(values) => values[at].round() as i64,
            Numbers::Normalized(values) => (values[at].clamp(-1.0, 1.0) * f64::from(i32::MAX)).round() as i64,
        })
    }

    /// As [`to_i32s`](Self::to_i32s), with no allocation.
    #[doc(hidden)]
    pub fn i32s(&self) -> impl ExactSizeIterator<Item = i32> {
        let most = if matches!(self.0, Numbers::Bits(_)) { u32::MAX.into() } else { i32::MAX.into() };
        self.i64s().map(move |value| value.clamp(i32::MIN.into(), most) as i32)
    }

    /// As [`to_u32s`](Self::to_u32s), with no allocation.
    #[doc(hidden)]
    pub fn u32s(&self) -> impl ExactSizeIterator<Item = u32> {
        self.i64s().map(|value| value.min(u32::MAX.into()) as u32)
    }

    /// The numbers as `glGetDoublev` gives them.
    pub fn to_f64s(&self) -> Vec<f64> {
        self.f64s().collect()
    }

    /// The numbers as `glGetFloatv` gives them.
    pub fn to_f32s(&self) -> Vec<f32> {
        self.f64s().map(|value| value as f32).collect()
    }

    /// The numbers as `glGetInteger64v` gives them.
    pub fn to_i64s(&self) -> Vec<i64> {
        self.i64s().collect()
    }

    /// The numbers as `glGetIntegerv` gives them.
    pub fn to_i32s(&self) -> Vec<i32> {
        self.i32s().collect()
    }

    /// The numbers as unsigned integers. A negative one keeps its bits.
    pub fn to_u32s(&self) -> Vec<u32> {
        self.u32s().collect()
    }

    /// The numbers as `glGetBooleanv` gives them.
    pub fn to_bools(&self) -> Vec<bool> {
        self.f64s().map(|value| value != 0.0).collect()
    }

    /// The first number as an integer, or 0 if there is none.
    pub fn integer(&self) -> i64 {
        self.i64s().next().unwrap_or(0)
    }

    /// The first number as a float, or 0 if there is none.
    pub fn float(&self) -> f64 {
        self.f64s().next().unwrap_or(0.0)
    }

    /// Whether there is a first number, and it is not 0.
    pub fn boolean(&self) -> bool {
        self.float() != 0.0
    }
}

macro_rules! from_scalar {
    ($($constructor:ident: $($type:ty),+;)+) => {$($(
        #[doc(hidden)]
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$constructor([value])
            }
        }
    )+)+};
}

from_scalar! {
    integers: bool, i32, u32, i64;
    floats: f32, f64;
}

#[doc(hidden)]
impl From<u64> for Value {
    fn from(value: u64) -> Self {
        i64::try_from(value).unwrap_or(i64::MAX).into()
    }
}

#[doc(hidden)]
impl From<usize> for Value {
    fn from(value: usize) -> Self {
        (value as u64).into()
    }
}
