//! The current value of a vertex attribute (GL 4.6 §10.2).

use super::{AttribFormat, AttribKind, AttribType};
use crate::{Result, require};

/// What a shader sees of an attribute whose array is disabled.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum AttribValue {
    /// For `float` inputs.
    Float([f32; 4]),
    /// For `int` inputs.
    Int([i32; 4]),
    /// For `uint` inputs.
    Uint([u32; 4]),
    /// For `double` inputs.
    Double([f64; 4]),
}

impl Default for AttribValue {
    fn default() -> Self {
        Self::Float([0.0, 0.0, 0.0, 1.0])
    }
}

#[doc(hidden)]
impl AttribValue {
    /// The first `size` components of a packed word, as `glVertexAttribP*` sets them.
    pub fn unpack(size: usize, ty: AttribType, normalized: bool, word: u32) -> Result<Self> {
        require!(ty.is_packed(), InvalidEnum, "{ty} is not a packed type");
        require!(size < 4 || ty != AttribType::F10_11_11, InvalidEnum, "{ty} has only three components");
        let kind = if normalized { AttribKind::Normalized } else { AttribKind::Float };
        let format = AttribFormat::new(if ty == AttribType::F10_11_11 { 3 } else { 4 }, ty, kind)?;
        let all = format.decode(&word.to_ne_bytes()).numbers();
        Ok(Self::Float(std::array::from_fn(
            |index| if index < size { all[index] as f32 } else { f32::from(index == 3) },
        )))
    }

    /// The four components.
    pub fn numbers(self) -> [f64; 4] {
        match self {
            Self::Float(values) => values.map(f64::from),
            Self::Int(values) => values.map(f64::from),
            Self::Uint(values) => values.map(f64::from),
            Self::Double(values) => values,
        }
    }

    /// The components as they lie in a vertex buffer: 16 bytes, or 32 for doubles.
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Float(values) => bytemuck::cast_slice(values),
            Self::Int(values) => bytemuck::cast_slice(values),
            Self::Uint(values) => bytemuck::cast_slice(values),
            Self::Double(values) => bytemuck::cast_slice(values),
        }
    }
}
