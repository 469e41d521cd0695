//! Values known at compile time: a type and a flat list of scalars, which is also how a uniform is initialised.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::{ScalarKind, Type};

/// One component. Equality is by bits, so that constants can be map keys.
#[derive(Clone, Copy, Debug)]
pub enum Scalar {
    Bool(bool),
    Int(i32),
    Uint(u32),
    Float(f32),
    Double(f64),
}

impl Scalar {
    pub fn kind(self) -> ScalarKind {
        match self {
            Self::Bool(_) => ScalarKind::Bool,
            Self::Int(_) => ScalarKind::Int,
            Self::Uint(_) => ScalarKind::Uint,
            Self::Float(_) => ScalarKind::Float,
            Self::Double(_) => ScalarKind::Double,
        }
    }

    /// The bits in memory; a bool is 0 or 1.
    pub fn bits(self) -> u64 {
        match self {
            Self::Bool(value) => value.into(),
            Self::Int(value) => (value as u32).into(),
            Self::Uint(value) => value.into(),
            Self::Float(value) => value.to_bits().into(),
            Self::Double(value) => value.to_bits(),
        }
    }

    /// The scalar of a kind with these bits.
    pub fn from_bits(kind: ScalarKind, bits: u64) -> Self {
        match kind {
            ScalarKind::Bool => Self::Bool(bits != 0),
            ScalarKind::Int => Self::Int(bits as i32),
            ScalarKind::Uint => Self::Uint(bits as u32),
            ScalarKind::Float => Self::Float(f32::from_bits(bits as u32)),
            ScalarKind::Double => Self::Double(f64::from_bits(bits)),
        }
    }

    /// The value, which a double holds exactly for every kind.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Bool(value) => u8::from(value).into(),
            Self::Int(value) => value.into(),
            Self::Uint(value) => value.into(),
            Self::Float(value) => value.into(),
            Self::Double(value) => value,
        }
    }

    /// Converts as a GLSL constructor does.
    pub fn convert(self, kind: ScalarKind) -> Self {
        match kind {
            _ if kind == self.kind() => self,
            ScalarKind::Int | ScalarKind::Uint if self.kind().is_integer() => Self::from_bits(kind, self.bits()),
            ScalarKind::Bool => Self::Bool(self.to_f64() != 0.0),
            ScalarKind::Int => Self::Int(self.to_f64() as i32),
            ScalarKind::Uint => Self::Uint(self.to_f64().min(u32::MAX.into()) as i64 as u32),
            ScalarKind::Float => Self::Float(self.to_f64() as f32),
            ScalarKind::Double => Self::Double(self.to_f64()),
        }
    }
}

impl PartialEq for Scalar {
    fn eq(&self, other: &Self) -> bool {
        self.kind() == other.kind() && self.bits() == other.bits()
    }
}
impl Eq for Scalar {}
impl Hash for Scalar {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bits().hash(state);
    }
}

/// A value of any type that is not opaque.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub ty: Type,
    /// Members and elements in order, matrices column by column.
    pub values: Arc<[Scalar]>,
}

impl From<Scalar> for Constant {
    fn from(value: Scalar) -> Self {
        Self::new(Type::Scalar(value.kind()), [value])
    }
}

impl Constant {
    pub fn new(ty: Type, values: impl IntoIterator<Item = Scalar>) -> Self {
        Self { ty, values: values.into_iter().collect() }
    }

    /// A value whose every component is `value`, converted to its kind.
    pub fn splat(ty: &Type, value: f64) -> Self {
        fn fill(ty: &Type, value: f64, values: &mut Vec<Scalar>) {
            match ty.kind() {
                Some(kind) => values.extend((0..ty.scalar_count()).map(|_| Scalar::Double(value).convert(kind))),
                None => (0..ty.part_count().unwrap_or(0))
                    .filter_map(|index| ty.part(index))
                    .for_each(|part| fill(&part, value, values)),
            }
        }
        let mut values = Vec::new();
        fill(ty, value, &mut values);
        Self::new(ty.clone(), values)
    }

    /// The only component of a scalar.
    pub fn as_scalar(&self) -> Option<Scalar> {
        self.values.first().copied().filter(|_| self.ty.is_scalar())
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Scalar::Bool(value) = self.as_scalar()? { Some(value) } else { None }
    }

    /// The bits of an `int` or a `uint`, so that a negative index is out of range.
    pub fn as_index(&self) -> Option<u32> {
        self.as_scalar().filter(|value| value.kind().is_integer()).map(|value| value.bits() as u32)
    }

    /// One component, column, element or member; `None` out of range.
    pub fn part(&self, index: u32) -> Option<Constant> {
        let ty = self.ty.part(index)?;
        let length = ty.scalar_count() as usize;
        let start = match &self.ty {
            Type::Struct(structure) => {
                structure.members[..index as usize].iter().map(|member| member.ty.scalar_count() as usize).sum()
            }
            _ => length.checked_mul(index as usize)?,
        };
        Some(Self { ty, values: self.values.get(start..start.checked_add(length)?)?.into() })
    }

    /// All components, columns, elements or members.
    pub fn parts(&self) -> impl Iterator<Item = Constant> {
        let mut rest = &self.values[..];
        (0..self.ty.part_count().unwrap_or(0)).map_while(move |index| {
            let ty = self.ty.part(index)?;
            Some(Self { values: rest.split_off(..ty.scalar_count() as usize)?.into(), ty })
        })
    }
}
