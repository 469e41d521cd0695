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
    Floats(SmallVec<[f64; 4]>),
    Normalized(SmallVec<[f64; 4]>),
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

    /// The numbers as `glGetDoublev` gives them.
    pub fn to_f64s(&self) -> Vec<f64> {
        match &self.0 {
            Numbers::Integers(values) => values.iter().map(|&value| value as f64).collect(),
            Numbers::Bits(mask) => vec![f64::from(*mask)],
            Numbers::Floats(values) | Numbers::Normalized(values) => values.to_vec(),
        }
    }

    /// The numbers as `glGetFloatv` gives them.
    pub fn to_f32s(&self) -> Vec<f32> {
        self.to_f64s().into_iter().map(|value| value as f32).collect()
    }

    /// The numbers as `glGetInteger64v` gives them.
    pub fn to_i64s(&self) -> Vec<i64> {
        match &self.0 {
            Numbers::Integers(values) => values.to_vec(),
            Numbers::Bits(mask) => vec![i64::from(*mask)],
            Numbers::Floats(values) => values.iter().map(|value| value.round() as i64).collect(),
            Numbers::Normalized(values) => {
                values.iter().map(|value| (value.clamp(-1.0, 1.0) * f64::from(i32::MAX)).round() as i64).collect()
            }
        }
    }

    /// The numbers as `glGetIntegerv` gives them.
    pub fn to_i32s(&self) -> Vec<i32> {
        match self.0 {
            Numbers::Bits(mask) => vec![mask as i32],
            _ => self.to_i64s().into_iter().map(|value| value.clamp(i32::MIN.into(), i32::MAX.into()) as i32).collect(),
        }
    }

    /// The numbers as unsigned integers. A negative one keeps its bits.
    pub fn to_u32s(&self) -> Vec<u32> {
        self.to_i64s().into_iter().map(|value| value.min(u32::MAX.into()) as u32).collect()
    }

    /// The numbers as `glGetBooleanv` gives them.
    pub fn to_bools(&self) -> Vec<bool> {
        self.to_f64s().into_iter().map(|value| value != 0.0).collect()
    }

    /// The first number as an integer, or 0 if there is none.
    pub fn integer(&self) -> i64 {
        self.to_i64s().first().copied().unwrap_or(0)
    }

    /// The first number as a float, or 0 if there is none.
    pub fn float(&self) -> f64 {
        self.to_f64s().first().copied().unwrap_or(0.0)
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
