//! The types of GLSL variables, as the API sees them (GL 4.6 table 7.3).

use crate::gl;
use serde::{Deserialize, Serialize};

/// The type of one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ScalarType {
    /// `float`.
    Float,
    /// `int`.
    Int,
    /// `uint`.
    Uint,
    /// `bool`, stored as a word that is 0 or 1.
    Bool,
    /// `double`, stored as two words, the low one first.
    Double,
}

impl ScalarType {
    /// The 32-bit words that one component takes.
    #[inline]
    pub const fn words(self) -> u32 {
        if matches!(self, Self::Double) { 2 } else { 1 }
    }
}

/// The shape of the texture that a sampler or image reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Dimension {
    D1,
    D2,
    D3,
    Cube,
    Rectangle,
    Buffer,
    D1Array,
    D2Array,
    CubeArray,
    D2Multisample,
    D2MultisampleArray,
}

/// The type of a variable, or of one element of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum DataType {
    /// A scalar, vector or matrix.
    #[doc(hidden)]
    Numeric {
        /// The type of its components.
        scalar: ScalarType,
        /// 1, or the columns of a matrix.
        columns: u8,
        /// The components of a vector, or of a matrix's column.
        rows: u8,
    },
    /// A sampler.
    #[doc(hidden)]
    Sampler {
        /// The shape of its texture.
        dimension: Dimension,
        /// `Float`, `Int` or `Uint`.
        scalar: ScalarType,
        /// Whether it compares depth.
        shadow: bool,
    },
    /// An image.
    #[doc(hidden)]
    Image {
        /// The shape of its texture.
        dimension: Dimension,
        /// `Float`, `Int` or `Uint`.
        scalar: ScalarType,
    },
    /// `atomic_uint`.
    #[doc(hidden)]
    AtomicCounter,
    /// The type of `gl_NextBuffer` and `gl_SkipComponents*` in a list of feedback varyings.
    #[doc(hidden)]
    None,
}

/// For each [`Dimension`]: the float, int, uint and shadow samplers, then the float, int and uint images.
#[rustfmt::skip]
const OPAQUE_TYPES: [[u32; 7]; 11] = {
    use gl::*;
    [
        [SAMPLER_1D, INT_SAMPLER_1D, UNSIGNED_INT_SAMPLER_1D, SAMPLER_1D_SHADOW, IMAGE_1D, INT_IMAGE_1D, UNSIGNED_INT_IMAGE_1D],
        [SAMPLER_2D, INT_SAMPLER_2D, UNSIGNED_INT_SAMPLER_2D, SAMPLER_2D_SHADOW, IMAGE_2D, INT_IMAGE_2D, UNSIGNED_INT_IMAGE_2D],
        [SAMPLER_3D, INT_SAMPLER_3D, UNSIGNED_INT_SAMPLER_3D, NONE, IMAGE_3D, INT_IMAGE_3D, UNSIGNED_INT_IMAGE_3D],
        [SAMPLER_CUBE, INT_SAMPLER_CUBE, UNSIGNED_INT_SAMPLER_CUBE, SAMPLER_CUBE_SHADOW, IMAGE_CUBE, INT_IMAGE_CUBE, UNSIGNED_INT_IMAGE_CUBE],
        [SAMPLER_2D_RECT, INT_SAMPLER_2D_RECT, UNSIGNED_INT_SAMPLER_2D_RECT, SAMPLER_2D_RECT_SHADOW, IMAGE_2D_RECT, INT_IMAGE_2D_RECT, UNSIGNED_INT_IMAGE_2D_RECT],
        [SAMPLER_BUFFER, INT_SAMPLER_BUFFER, UNSIGNED_INT_SAMPLER_BUFFER, NONE, IMAGE_BUFFER, INT_IMAGE_BUFFER, UNSIGNED_INT_IMAGE_BUFFER],
        [SAMPLER_1D_ARRAY, INT_SAMPLER_1D_ARRAY, UNSIGNED_INT_SAMPLER_1D_ARRAY, SAMPLER_1D_ARRAY_SHADOW, IMAGE_1D_ARRAY, INT_IMAGE_1D_ARRAY, UNSIGNED_INT_IMAGE_1D_ARRAY],
        [SAMPLER_2D_ARRAY, INT_SAMPLER_2D_ARRAY, UNSIGNED_INT_SAMPLER_2D_ARRAY, SAMPLER_2D_ARRAY_SHADOW, IMAGE_2D_ARRAY, INT_IMAGE_2D_ARRAY, UNSIGNED_INT_IMAGE_2D_ARRAY],
        [SAMPLER_CUBE_MAP_ARRAY, INT_SAMPLER_CUBE_MAP_ARRAY, UNSIGNED_INT_SAMPLER_CUBE_MAP_ARRAY, SAMPLER_CUBE_MAP_ARRAY_SHADOW, IMAGE_CUBE_MAP_ARRAY, INT_IMAGE_CUBE_MAP_ARRAY, UNSIGNED_INT_IMAGE_CUBE_MAP_ARRAY],
        [SAMPLER_2D_MULTISAMPLE, INT_SAMPLER_2D_MULTISAMPLE, UNSIGNED_INT_SAMPLER_2D_MULTISAMPLE, NONE, IMAGE_2D_MULTISAMPLE, INT_IMAGE_2D_MULTISAMPLE, UNSIGNED_INT_IMAGE_2D_MULTISAMPLE],
        [SAMPLER_2D_MULTISAMPLE_ARRAY, INT_SAMPLER_2D_MULTISAMPLE_ARRAY, UNSIGNED_INT_SAMPLER_2D_MULTISAMPLE_ARRAY, NONE, IMAGE_2D_MULTISAMPLE_ARRAY, INT_IMAGE_2D_MULTISAMPLE_ARRAY, UNSIGNED_INT_IMAGE_2D_MULTISAMPLE_ARRAY],
    ]
};

const VECTOR_TYPES: [[u32; 4]; 5] = {
    use gl::*;
    [
        [FLOAT, FLOAT_VEC2, FLOAT_VEC3, FLOAT_VEC4],
        [INT, INT_VEC2, INT_VEC3, INT_VEC4],
        [UNSIGNED_INT, UNSIGNED_INT_VEC2, UNSIGNED_INT_VEC3, UNSIGNED_INT_VEC4],
        [BOOL, BOOL_VEC2, BOOL_VEC3, BOOL_VEC4],
        [DOUBLE, DOUBLE_VEC2, DOUBLE_VEC3, DOUBLE_VEC4],
    ]
};

/// By columns and rows, from two up; float first, then double.
const MATRIX_TYPES: [[u32; 3]; 6] = {
    use gl::*;
    [
        [FLOAT_MAT2, FLOAT_MAT2x3, FLOAT_MAT2x4],
        [FLOAT_MAT3x2, FLOAT_MAT3, FLOAT_MAT3x4],
        [FLOAT_MAT4x2, FLOAT_MAT4x3, FLOAT_MAT4],
        [DOUBLE_MAT2, DOUBLE_MAT2x3, DOUBLE_MAT2x4],
        [DOUBLE_MAT3x2, DOUBLE_MAT3, DOUBLE_MAT3x4],
        [DOUBLE_MAT4x2, DOUBLE_MAT4x3, DOUBLE_MAT4],
    ]
};

impl DataType {
    /// A scalar (1 component) or vector.
    #[doc(hidden)]
    pub const fn vector(scalar: ScalarType, components: u8) -> Self {
        Self::Numeric { scalar, columns: 1, rows: components }
    }

    /// A matrix.
    #[doc(hidden)]
    pub const fn matrix(scalar: ScalarType, columns: u8, rows: u8) -> Self {
        Self::Numeric { scalar, columns, rows }
    }

    /// Whether this is a matrix.
    pub const fn is_matrix(self) -> bool {
        matches!(self, Self::Numeric { columns: 2.., .. })
    }

    /// Whether the value of this type is a texture unit or an image unit.
    #[doc(hidden)]
    pub const fn has_unit(self) -> bool {
        matches!(self, Self::Sampler { .. } | Self::Image { .. })
    }

    /// The enumerant that queries report, such as `GL_FLOAT_VEC4`; `GL_NONE` for a type that GLSL lacks.
    pub fn to_gl(self) -> u32 {
        let entry = |row: Option<&[u32]>, column: usize| row.and_then(|row| row.get(column)).copied();
        let opaque = |dimension, column| entry(Some(&OPAQUE_TYPES[dimension as usize]), column);
        match self {
            Self::Numeric { scalar, columns: ..=1, rows } => {
                entry(Some(&VECTOR_TYPES[scalar as usize]), usize::from(rows).wrapping_sub(1))
            }
            Self::Numeric { scalar, columns, rows } => {
                let row = usize::from(columns - 2) + if scalar == ScalarType::Double { 3 } else { 0 };
                entry(MATRIX_TYPES.get(row).map(|row| &row[..]), usize::from(rows).wrapping_sub(2))
            }
            Self::Sampler { dimension, shadow: true, .. } => opaque(dimension, 3),
            Self::Sampler { dimension, scalar, .. } => opaque(dimension, scalar as usize),
            Self::Image { dimension, scalar } => opaque(dimension, 4 + scalar as usize),
            Self::AtomicCounter => Some(gl::UNSIGNED_INT_ATOMIC_COUNTER),
            Self::None => None,
        }
        .unwrap_or(gl::NONE)
    }
}
