//! Uniforms, block bindings and subroutines (GL 4.6 §7.6 to §7.10).

use super::{ActiveVariable, Program, Sealed, ShaderStage, Value};
use crate::Result;

/// Where a uniform is in its program. Writes to -1 are ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UniformLocation(pub i32);

impl From<i32> for UniformLocation {
    #[inline]
    fn from(location: i32) -> Self {
        Self(location)
    }
}

/// The numbers of a [`UniformValue`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum UniformData<'a> {
    /// For `float` and `bool` uniforms.
    F32(&'a [f32]),
    /// For `double` uniforms.
    F64(&'a [f64]),
    /// For `int` and `bool` uniforms, samplers and images.
    I32(&'a [i32]),
    /// For `uint` and `bool` uniforms.
    U32(&'a [u32]),
}

/// One or more elements of a uniform.
///
/// A reference to a number, to an array of numbers, or to an array of columns converts into a scalar, a vector or a
/// matrix: `(&[1.0f32, 0.5, 0.0]).into()` is a `vec3`.
///
/// ```
/// use mgl_core::UniformValue;
///
/// let int = UniformValue::from(&7i32);
/// let mat2 = UniformValue::from(&[[1.0f32, 0.0], [0.0, 1.0]]);
/// assert_ne!(mat2, UniformValue::from(&[1.0f32, 0.0, 0.0, 1.0]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UniformValue<'a> {
    pub(crate) data: UniformData<'a>,
    pub(crate) columns: u8,
    pub(crate) rows: u8,
    pub(crate) transpose: bool,
}

impl<'a> UniformValue<'a> {
    /// As many scalars or vectors of this many components as `data` holds.
    #[inline]
    pub fn vectors(components: u8, data: impl Into<UniformData<'a>>) -> Self {
        Self::matrices(1, components, false, data)
    }

    /// As many matrices as `data` holds: column by column, or row by row if `transpose`.
    #[inline]
    pub fn matrices(columns: u8, rows: u8, transpose: bool, data: impl Into<UniformData<'a>>) -> Self {
        Self { data: data.into(), columns, rows, transpose }
    }
}

macro_rules! conversions {
    ($($type:ty: $variant:ident),+) => {$(
        impl<'a> From<&'a [$type]> for UniformData<'a> {
            #[inline]
            fn from(data: &'a [$type]) -> Self {
                Self::$variant(data)
            }
        }

        impl<'a> From<&'a $type> for UniformValue<'a> {
            #[inline]
            fn from(scalar: &'a $type) -> Self {
                Self::vectors(1, std::slice::from_ref(scalar))
            }
        }

        impl<'a, const N: usize> From<&'a [$type; N]> for UniformValue<'a> {
            #[inline]
            fn from(vector: &'a [$type; N]) -> Self {
                Self::vectors(N.min(255) as u8, vector.as_slice())
            }
        }

        impl<'a, const ROWS: usize, const COLUMNS: usize> From<&'a [[$type; ROWS]; COLUMNS]> for UniformValue<'a> {
            #[inline]
            fn from(matrix: &'a [[$type; ROWS]; COLUMNS]) -> Self {
                Self::matrices(COLUMNS.min(255) as u8, ROWS.min(255) as u8, false, matrix.as_flattened())
            }
        }
    )+};
}

conversions!(f32: F32, f64: F64, i32: I32, u32: U32);

/// Uniforms, block bindings and subroutines (GL 4.6 §7.6 to §7.10).
pub trait Uniforms: Sealed {
    /// A uniform's location.
    fn get_uniform_location(&mut self, program: Program, name: &str) -> Result<Option<UniformLocation>>;
    /// Sets a uniform of the program in use.
    fn uniform(&mut self, location: UniformLocation, value: UniformValue<'_>) -> Result<()>;
    /// Sets a uniform of any program.
    fn program_uniform(&mut self, program: Program, location: UniformLocation, value: UniformValue<'_>) -> Result<()>;
    /// One element of a uniform; a matrix column by column.
    fn get_uniform(&mut self, program: Program, location: UniformLocation) -> Result<Value>;
    /// Describes a uniform.
    fn get_active_uniform(&mut self, program: Program, index: u32) -> Result<ActiveVariable>;
    /// `glGetActiveUniformsiv`.
    fn get_active_uniforms(&mut self, program: Program, indices: &[u32], name: u32) -> Result<Value>;
    /// `glGetActiveUniformBlockiv`.
    fn get_active_uniform_block(&mut self, program: Program, index: u32, name: u32) -> Result<Value>;
    /// `glGetActiveAtomicCounterBufferiv`.
    fn get_active_atomic_counter_buffer(&mut self, program: Program, index: u32, name: u32) -> Result<Value>;
    /// Chooses the binding point that a uniform block reads.
    fn uniform_block_binding(&mut self, program: Program, block: u32, binding: u32) -> Result<()>;
    /// Chooses the binding point that a storage block uses.
    fn shader_storage_block_binding(&mut self, program: Program, block: u32, binding: u32) -> Result<()>;

    /// `glGetActiveSubroutineUniformiv`.
    fn get_active_subroutine_uniform(
        &mut self,
        program: Program,
        stage: ShaderStage,
        index: u32,
        name: u32,
    ) -> Result<Value>;
    /// Selects a function for each subroutine uniform location of a stage, until its program is chosen again.
    fn uniform_subroutines(&mut self, stage: ShaderStage, functions: &[u32]) -> Result<()>;
    /// The function that a subroutine uniform location selects.
    fn get_uniform_subroutine(&mut self, stage: ShaderStage, location: u32) -> Result<u32>;
}
