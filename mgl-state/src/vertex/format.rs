//! The formats of vertex attribute arrays (GL 4.6 §10.3.1).

use super::AttribValue;
use crate::{Result, gl, gl_enum, require};

gl_enum! {
    /// How the components of a vertex attribute are stored.
    pub enum AttribType {
        I8 = BYTE,
        U8 = UNSIGNED_BYTE,
        I16 = SHORT,
        U16 = UNSIGNED_SHORT,
        I32 = INT,
        U32 = UNSIGNED_INT,
        F16 = HALF_FLOAT,
        F32 = FLOAT,
        F64 = DOUBLE,
        Fixed = FIXED,
        I2_10_10_10 = INT_2_10_10_10_REV,
        U2_10_10_10 = UNSIGNED_INT_2_10_10_10_REV,
        F10_11_11 = UNSIGNED_INT_10F_11F_11F_REV,
    }
}

#[doc(hidden)]
impl AttribType {
    const fn is_integer(self) -> bool {
        self.index() <= Self::U32.index()
    }

    /// Whether all components share one word.
    pub const fn is_packed(self) -> bool {
        self.index() >= Self::I2_10_10_10.index()
    }

    /// The bytes in a component, or in the word of a packed type.
    pub const fn bytes(self) -> u32 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::F64 => 8,
            _ => 4,
        }
    }
}

/// What a shader sees of a vertex attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AttribKind {
    /// Floats of the same value.
    Float,
    /// Floats, with integers mapped to 0..1 or -1..1.
    Normalized,
    /// Integers: `glVertexAttribIPointer`.
    Integer,
    /// Doubles: `glVertexAttribLPointer`.
    Double,
}

/// A valid format of a vertex attribute array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AttribFormat {
    ty: AttribType,
    components: u8,
    bgra: bool,
    kind: AttribKind,
}

impl Default for AttribFormat {
    fn default() -> Self {
        Self { ty: AttribType::F32, components: 4, bgra: false, kind: AttribKind::Float }
    }
}

impl AttribFormat {
    /// The size that stands for four components in the order blue, green, red, alpha.
    pub const BGRA: u32 = gl::BGRA;

    /// A format of `size` components: 1 to 4, or [`BGRA`](Self::BGRA).
    #[inline]
    pub fn new(size: u32, ty: AttribType, kind: AttribKind) -> Result<Self> {
        use AttribType::*;
        let converted = matches!(kind, AttribKind::Float | AttribKind::Normalized);
        let type_fits = converted || if kind == AttribKind::Integer { ty.is_integer() } else { ty == F64 };
        require!(type_fits, InvalidEnum, "an attribute of the kind {kind:?} cannot be stored as {ty}");
        let bgra = size == Self::BGRA && converted;
        require!(bgra || (1..=4).contains(&size), InvalidValue, "an attribute cannot have {size} components");
        if bgra {
            require!(matches!(ty, U8 | I2_10_10_10 | U2_10_10_10), InvalidOperation, "{ty} cannot be in BGRA order");
            require!(kind == AttribKind::Normalized, InvalidOperation, "a BGRA attribute must be normalised");
        } else if ty.is_packed() {
            let packed = if ty == F10_11_11 { 3 } else { 4 };
            require!(size == packed, InvalidOperation, "{ty} has {packed} components");
        }
        Ok(Self { ty, components: size.min(4) as u8, bgra, kind })
    }

    /// How the components are stored.
    pub const fn ty(self) -> AttribType {
        self.ty
    }

    /// How many components there are.
    pub const fn components(self) -> u32 {
        self.components as u32
    }

    /// Whether red and blue are swapped.
    pub const fn is_bgra(self) -> bool {
        self.bgra
    }

    /// What a shader sees.
    pub const fn kind(self) -> AttribKind {
        self.kind
    }

    /// The bytes in one attribute.
    pub const fn bytes(self) -> u32 {
        if self.ty.is_packed() { 4 } else { self.ty.bytes() * self.components() }
    }

    /// The value that a shader sees for one attribute's bytes. Bytes that are missing read as zero.
    #[doc(hidden)]
    pub fn decode(self, bytes: &[u8]) -> AttribValue {
        let mut padded = [0; 32];
        let len = bytes.len().min(self.bytes() as usize);
        padded[..len].copy_from_slice(&bytes[..len]);
        let mut values = [0.0, 0.0, 0.0, 1.0];
        for (index, value) in values.iter_mut().enumerate().take(self.components.into()) {
            *value = self.component(&padded, index);
        }
        if self.bgra {
            values.swap(0, 2);
        }
        match self.kind {
            AttribKind::Double => AttribValue::Double(values),
            AttribKind::Integer if self.ty.index().is_multiple_of(2) => AttribValue::Int(values.map(|v| v as i32)),
            AttribKind::Integer => AttribValue::Uint(values.map(|v| v as u32)),
            _ => AttribValue::Float(values.map(|v| v as f32)),
        }
    }

    fn component(self, bytes: &[u8; 32], index: usize) -> f64 {
        use AttribType::*;
        let start = if self.ty.is_packed() { 0 } else { index * self.ty.bytes() as usize };
        let word: u64 = bytemuck::pod_read_unaligned(&bytes[start..start + 8]);
        let (shift, bits) = match self.ty {
            F16 => return half::f16::from_bits(word as u16).into(),
            F32 => return f32::from_bits(word as u32).into(),
            F64 => return f64::from_bits(word),
            Fixed => return f64::from(word as i32) / 65536.0,
            // These have a half's exponent, and fewer bits of its mantissa.
            F10_11_11 if index == 2 => return half::f16::from_bits(((word >> 22 & 0x3ff) << 5) as u16).into(),
            F10_11_11 => return half::f16::from_bits(((word >> (11 * index) & 0x7ff) << 4) as u16).into(),
            I2_10_10_10 | U2_10_10_10 => (10 * index as u32, if index == 3 { 2 } else { 10 }),
            _ => (0, 8 * self.ty.bytes()),
        };
        let top = word << (64 - shift - bits);
        let (value, greatest) = match self.ty {
            I8 | I16 | I32 | I2_10_10_10 => (((top as i64) >> (64 - bits)) as f64, (1u64 << (bits - 1)) - 1),
            _ => ((top >> (64 - bits)) as f64, (1u64 << bits) - 1),
        };
        if self.kind == AttribKind::Normalized { (value / greatest as f64).max(-1.0) } else { value }
    }
}
