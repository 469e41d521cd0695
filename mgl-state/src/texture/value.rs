//! The loosely typed numbers of `gl*Parameter*` and `glGet*Parameter*`, and their conversions (GL 4.6 §2.2).

use crate::{Error, Result, gl_error};

/// The argument of a parameter command, in the form in which the application gave it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ParameterInput<'a> {
    /// From a command that ends in `f` or `fv`.
    Float(&'a [f32]),
    /// From one that ends in `i` or `iv`. Colours are normalised.
    Int(&'a [i32]),
    /// From one that ends in `Iiv`. Colours stay integers.
    PureInt(&'a [i32]),
    /// From one that ends in `Iuiv`. Colours stay integers.
    PureUint(&'a [u32]),
}

impl ParameterInput<'_> {
    fn at<T: Copy>(values: &[T], index: usize) -> Result<T> {
        values
            .get(index)
            .copied()
            .ok_or_else(|| gl_error!(InvalidEnum, "this parameter needs more than {index} values"))
    }

    /// One value as a float.
    pub fn float(self, index: usize) -> Result<f32> {
        Ok(match self {
            Self::Float(values) => Self::at(values, index)?,
            Self::Int(values) | Self::PureInt(values) => Self::at(values, index)? as f32,
            Self::PureUint(values) => Self::at(values, index)? as f32,
        })
    }

    /// One value as the nearest integer.
    pub fn int(self, index: usize) -> Result<i32> {
        Ok(match self {
            Self::Float(values) => Self::at(values, index)?.round() as i32,
            Self::Int(values) | Self::PureInt(values) => Self::at(values, index)?,
            Self::PureUint(values) => Self::at(values, index)? as i32,
        })
    }

    /// One value as an enumerant.
    pub fn enumerant<T: TryFrom<u32, Error = Error>>(self, index: usize) -> Result<T> {
        T::try_from(self.int(index)? as u32)
    }

    /// One value as a colour component: integers span -1 to 1.
    pub fn normalized(self, index: usize) -> Result<f32> {
        match self {
            Self::Int(values) => Ok(normalize_int(Self::at(values, index)?)),
            _ => self.float(index),
        }
    }
}

/// Maps the range of `i32` to -1 to 1.
pub fn normalize_int(value: i32) -> f32 {
    (f64::from(value) / f64::from(i32::MAX)).max(-1.0) as f32
}

/// Maps -1 to 1 to the range of `i32`.
pub fn denormalize_int(value: f32) -> i32 {
    (f64::from(value.clamp(-1.0, 1.0)) * f64::from(i32::MAX)).round() as i32
}

/// The value of a texture or sampler parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ParameterValue {
    /// An integer, boolean or enumerant.
    Int(i32),
    /// A float.
    Float(f32),
    /// A float that integer queries scale as a colour.
    Normalized(f32),
    /// Four enumerants.
    Int4([i32; 4]),
    /// A border colour.
    Color(BorderColor),
}

/// Up to four numbers.
pub type ParameterValues<T> = smallvec::SmallVec<[T; 4]>;

impl ParameterValue {
    /// The value of an enumerant.
    #[doc(hidden)]
    pub fn enumerant(value: impl Into<u32>) -> Self {
        Self::Int(value.into() as i32)
    }

    /// What a query that ends in `fv` returns.
    pub fn floats(self) -> ParameterValues<f32> {
        match self {
            Self::Int(value) => smallvec::smallvec![value as f32],
            Self::Float(value) | Self::Normalized(value) => smallvec::smallvec![value],
            Self::Int4(values) => values.map(|value| value as f32).into(),
            Self::Color(color) => color.floats().into(),
        }
    }

    /// What a query that ends in `iv` returns.
    pub fn ints(self) -> ParameterValues<i32> {
        match self {
            Self::Int(value) => smallvec::smallvec![value],
            Self::Float(value) => smallvec::smallvec![value.round() as i32],
            Self::Normalized(value) => smallvec::smallvec![denormalize_int(value)],
            Self::Int4(values) => values.into(),
            Self::Color(color) => color.floats().map(denormalize_int).into(),
        }
    }

    /// What a query that ends in `Iiv` returns; for `Iuiv`, cast each.
    pub fn pure_ints(self) -> ParameterValues<i32> {
        match self {
            Self::Color(color) => color.0.map(|bits| bits as i32).into(),
            _ => self.ints(),
        }
    }
}

/// The bits of a border colour. The format of the texture decides whether they are read as floats or integers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BorderColor(pub [u32; 4]);

impl BorderColor {
    /// The colour read as floats.
    pub fn floats(self) -> [f32; 4] {
        self.0.map(f32::from_bits)
    }

    pub(super) fn parse(input: ParameterInput<'_>) -> Result<Self> {
        let mut bits = [0; 4];
        for (index, bits) in bits.iter_mut().enumerate() {
            *bits = match input {
                ParameterInput::Float(_) | ParameterInput::Int(_) => input.normalized(index)?.to_bits(),
                _ => input.int(index)? as u32,
            };
        }
        Ok(Self(bits))
    }
}

impl From<[f32; 4]> for BorderColor {
    fn from(color: [f32; 4]) -> Self {
        Self(color.map(f32::to_bits))
    }
}
