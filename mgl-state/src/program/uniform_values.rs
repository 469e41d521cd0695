//! The state of a linked program that the application can change: uniforms and block bindings (GL 4.6 §7.6).
//!
//! Contexts on several threads share a program, and GL leaves the order of their writes to the application, so the
//! values are relaxed atomics behind `&self`: plain loads and stores, with no lock. Each location has a precomputed
//! slot, so the commonest write is one comparison of types, then a store of each word.

use super::{DataType, ProgramInterface, Reflection, ScalarType, UniformLocation, UniformStorage};
use crate::{Result, gl_error, require};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

mod sealed {
    pub trait Sealed {}
}

/// A number that `glUniform*` takes and `glGetUniform*` returns.
pub trait UniformScalar: bytemuck::Pod + Into<f64> + sealed::Sealed {
    /// The GLSL type that it sets.
    #[doc(hidden)]
    const TYPE: ScalarType;

    /// The nearest number of this type.
    #[doc(hidden)]
    fn nearest(value: f64) -> Self;
}

macro_rules! uniform_scalar {
    ($($type:ty: $scalar:ident, $round:expr;)+) => {$(
        impl sealed::Sealed for $type {}

        impl UniformScalar for $type {
            const TYPE: ScalarType = ScalarType::$scalar;

            fn nearest(value: f64) -> Self {
                $round(value) as Self
            }
        }
    )+};
}

uniform_scalar! {
    f32: Float, std::convert::identity;
    f64: Double, std::convert::identity;
    i32: Int, f64::round;
    u32: Uint, f64::round;
}

/// What a write to a uniform changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UniformChange {
    /// The uniform already had this value, or is inactive.
    Nothing,
    /// Some of these words of the default block.
    Words(Range<u32>),
    /// A sampler moved to another texture unit.
    TextureUnits,
    /// An image uniform moved to another image unit.
    ImageUnits,
}

/// The limits that a program's units and bindings must stay below.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BindingLimits {
    /// `GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS`.
    pub texture_units: u32,
    /// `GL_MAX_IMAGE_UNITS`.
    pub image_units: u32,
    /// `GL_MAX_UNIFORM_BUFFER_BINDINGS`.
    pub uniform_buffers: u32,
    /// `GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS`.
    pub storage_buffers: u32,
}

/// A numeric type: its scalar, columns and rows.
type Shape = (ScalarType, u8, u8);

/// A numeric type as one comparable number; never 0.
#[inline]
const fn signature(scalar: ScalarType, columns: u8, rows: u8) -> u32 {
    scalar as u32 | (columns as u32) << 8 | (rows as u32) << 16
}

/// The fast way to a location's words. The signature is 0 where there is none.
#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    signature: u32,
    offset: u32,
}

/// The uniforms and block bindings of one linked program.
#[derive(Debug, Default)]
pub struct UniformValues {
    slots: Box<[Slot]>,
    words: Box<[AtomicU32]>,
    units: Box<[AtomicU32]>,
    uniform_bindings: Box<[AtomicU32]>,
    storage_bindings: Box<[AtomicU32]>,
    reflection: Arc<Reflection>,
    limits: BindingLimits,
    by_name: OnceLock<FxHashMap<Box<str>, u32>>,
}

fn atomics(values: impl Iterator<Item = u32>) -> Box<[AtomicU32]> {
    values.map(AtomicU32::new).collect()
}

/// Stores words, and tells whether any differed.
#[inline(always)]
fn store(cells: &[AtomicU32], words: impl IntoIterator<Item = u32>) -> bool {
    let mut difference = 0;
    for (cell, word) in cells.iter().zip(words) {
        difference |= cell.load(Relaxed) ^ word;
        cell.store(word, Relaxed);
    }
    difference != 0
}

impl UniformValues {
    /// The values that a program has just after its link.
    pub fn new(reflection: Arc<Reflection>, limits: BindingLimits) -> Self {
        let slot = |location: &Option<UniformLocation>| {
            let UniformLocation::Element { uniform, element } = (*location)? else { return None };
            let uniform = reflection.uniforms.get(uniform as usize)?;
            let DataType::Numeric { scalar, columns, rows } = uniform.data_type else { return None };
            let UniformStorage::Words { offset, array_stride, column_stride } = uniform.storage else { return None };
            let contiguous = columns == 1 || column_stride == u32::from(rows) * scalar.words();
            let offset = element.checked_mul(array_stride)?.checked_add(offset)?;
            contiguous.then_some(Slot { signature: signature(scalar, columns, rows), offset })
        };
        Self {
            slots: reflection.locations.iter().map(|location| slot(location).unwrap_or_default()).collect(),
            words: atomics(reflection.initial_words.iter().copied()),
            units: atomics(reflection.initial_units.iter().copied()),
            uniform_bindings: atomics(reflection.uniform_blocks.iter().map(|block| block.binding)),
            storage_bindings: atomics(reflection.storage_blocks.iter().map(|block| block.binding)),
            reflection,
            limits,
            by_name: OnceLock::new(),
        }
    }

    /// The program's interface.
    pub fn reflection(&self) -> &Arc<Reflection> {
        &self.reflection
    }

    /// The default block.
    #[inline]
    pub fn words(&self) -> &[AtomicU32] {
        &self.words
    }

    /// Copies the default block, from word `first` on, for as long as `out` lasts, and tells whether any differed.
    #[inline]
    pub fn copy_words(&self, first: usize, out: &mut [u32]) -> bool {
        let mut difference = 0;
        for (out, cell) in out.iter_mut().zip(self.words.get(first..).unwrap_or_default()) {
            let word = cell.load(Relaxed);
            difference |= std::mem::replace(out, word) ^ word;
        }
        difference != 0
    }

    /// Stores words of the default block with no check of type. This is how
    /// built-in uniforms, which have no location, get their values.
    #[inline]
    pub fn store_words(&self, first: u32, words: &[u32]) {
        let cells = self.words.get(first as usize..).and_then(|cells| cells.get(..words.len()));
        if let Some(cells) = cells {
            cells.iter().zip(words).for_each(|(cell, &word)| cell.store(word, Relaxed));
        }
    }

    /// The unit at a position of [`Reflection::initial_units`].
    #[inline]
    pub fn unit(&self, position: u32) -> u32 {
        self.units.get(position as usize).map_or(0, |unit| unit.load(Relaxed))
    }

    /// The binding of a uniform block.
    #[inline]
    pub fn uniform_block_binding(&self, block: u32) -> u32 {
        self.uniform_bindings.get(block as usize).map_or(0, |binding| binding.load(Relaxed))
    }

    /// The binding of a storage block.
    #[inline]
    pub fn storage_block_binding(&self, block: u32) -> u32 {
        self.storage_bindings.get(block as usize).map_or(0, |binding| binding.load(Relaxed))
    }

    /// `glUniformBlockBinding`. Tells whether the binding changed.
    pub fn set_uniform_block_binding(&self, block: u32, binding: u32) -> Result<bool> {
        rebind(&self.uniform_bindings, block, binding, self.limits.uniform_buffers)
    }

    /// `glShaderStorageBlockBinding`. Tells whether the binding changed.
    pub fn set_storage_block_binding(&self, block: u32, binding: u32) -> Result<bool> {
        rebind(&self.storage_bindings, block, binding, self.limits.storage_buffers)
    }

    /// `glGetUniformLocation`, in constant time for the usual spellings of a name.
    pub fn location(&self, name: &str) -> Option<u32> {
        let by_name = self.by_name.get_or_init(|| {
            let named = self.reflection.uniforms.iter().filter(|uniform| !uniform.name.is_empty());
            let stem = |name: &str| Box::from(name.strip_suffix("[0]").unwrap_or(name));
            named.filter_map(|uniform| Some((stem(&uniform.name), uniform.location?))).collect()
        });
        let by_element = || self.reflection.resource_location(ProgramInterface::Uniform, name).ok().flatten();
        by_name.get(name).copied().or_else(|| name.ends_with(']').then(by_element).flatten())
    }

    /// The first word and the cells of the element at a location, if it has this type and no gaps.
    #[inline(always)]
    fn cells(&self, location: i32, (scalar, columns, rows): Shape, len: usize) -> Option<(u32, &[AtomicU32])> {
        let slot = self.slots.get(location as u32 as usize)?;
        let cells = || self.words.get(slot.offset as usize..slot.offset as usize + len);
        Some((slot.offset, (slot.signature == signature(scalar, columns, rows)).then(cells)??))
    }

    /// Stores the element at a location if it has this type and no gaps, and tells which word is its first.
    #[inline(always)]
    pub fn store_element(&self, location: i32, shape: Shape, words: &[u32]) -> Option<u32> {
        let (first, cells) = self.cells(location, shape, words.len())?;
        cells.iter().zip(words).for_each(|(cell, &word)| cell.store(word, Relaxed));
        Some(first)
    }

    /// `glUniform*`: sets elements of `components` numbers each, as many as `values` holds.
    #[inline(always)]
    pub fn set<T: UniformScalar>(&self, location: i32, components: u8, values: &[T]) -> Result<UniformChange> {
        self.set_matrices(location, 1, components, false, values)
    }

    /// `glUniformMatrix*`: sets as many matrices as `values` holds. They are row-major if `transpose`.
    #[inline(always)]
    pub fn set_matrices<T: UniformScalar>(
        &self,
        location: i32,
        columns: u8,
        rows: u8,
        transpose: bool,
        values: &[T],
    ) -> Result<UniformChange> {
        if values.len() == usize::from(columns) * usize::from(rows)
            && !transpose
            && let words = bytemuck::cast_slice::<T, u32>(values)
            && let Some((first, cells)) = self.cells(location, (T::TYPE, columns, rows), words.len())
        {
            let changed = store(cells, words.iter().copied());
            let range = first..first.wrapping_add(words.len() as u32);
            return Ok(if changed { UniformChange::Words(range) } else { UniformChange::Nothing });
        }
        self.set_any(location, columns, rows, transpose, values)
    }

    #[inline(never)]
    fn set_any<T: UniformScalar>(
        &self,
        location: i32,
        columns: u8,
        rows: u8,
        transpose: bool,
        values: &[T],
    ) -> Result<UniformChange> {
        if location == -1 {
            return Ok(UniformChange::Nothing);
        }
        let Some((uniform, element)) = self.element_at(location)? else { return Ok(UniformChange::Nothing) };
        let name = &uniform.name;
        let accepted = match uniform.data_type {
            DataType::Numeric { scalar, columns: own_columns, rows: own_rows } => {
                let converts = scalar == ScalarType::Bool && T::TYPE != ScalarType::Double;
                (own_columns, own_rows) == (columns, rows) && (scalar == T::TYPE || converts)
            }
            _ => (T::TYPE, columns, rows) == (ScalarType::Int, 1, 1),
        };
        let size = usize::from(columns) * usize::from(rows);
        require!(accepted && size > 0, InvalidOperation, "this command does not match the type of the uniform {name}");
        require!(values.len().is_multiple_of(size), InvalidValue, "{name} takes values in groups of {size}");
        let count = values.len() / size;
        require!(count <= 1 || uniform.array_size.is_some(), InvalidOperation, "the uniform {name} is not an array");
        let values = &values[..count.min(uniform.elements().saturating_sub(element) as usize) * size];

        match uniform.storage {
            UniformStorage::Units { first } => {
                self.set_units(uniform.data_type, first as usize + element as usize, bytemuck::cast_slice(values))
            }
            UniformStorage::Words { offset, array_stride, column_stride } => {
                let is_bool = matches!(uniform.data_type, DataType::Numeric { scalar: ScalarType::Bool, .. });
                let (columns, rows) = (usize::from(columns), usize::from(rows));
                let start = offset as usize + element as usize * array_stride as usize;
                let (mut end, mut changed) = (start, false);
                for (index, value) in values.chunks_exact(size).enumerate() {
                    for column in 0..columns {
                        let first = start + index * array_stride as usize + column * column_stride as usize;
                        let cells = self.words.get(first..).unwrap_or_default();
                        let at = |row| &value[if transpose { row * columns + column } else { column * rows + row }];
                        changed |= if is_bool {
                            store(cells, (0..rows).map(|row| u32::from((*at(row)).into() != 0.0)))
                        } else {
                            let words = |row| bytemuck::cast_slice::<T, u32>(std::slice::from_ref(at(row)));
                            store(cells, (0..rows).flat_map(words).copied())
                        };
                        end = (first + rows * T::TYPE.words() as usize).min(self.words.len());
                    }
                }
                Ok(if changed { UniformChange::Words(start as u32..end as u32) } else { UniformChange::Nothing })
            }
            _ => Err(gl_error!(InvalidOperation, "the uniform {name} is not in the default block")),
        }
    }

    fn set_units(&self, data_type: DataType, first: usize, units: &[i32]) -> Result<UniformChange> {
        let (limit, change) = match data_type {
            DataType::Image { .. } => (self.limits.image_units, UniformChange::ImageUnits),
            _ => (self.limits.texture_units, UniformChange::TextureUnits),
        };
        for &unit in units {
            require!((unit as u32) < limit, InvalidValue, "there is no unit {unit}: there are {limit}");
        }
        let changed = store(self.units.get(first..).unwrap_or_default(), units.iter().map(|&unit| unit as u32));
        Ok(if changed { change } else { UniformChange::Nothing })
    }

    /// The uniform and element at a location; `None` if it is the location of an inactive uniform.
    fn element_at(&self, location: i32) -> Result<Option<(&super::Uniform, u32)>> {
        match self.reflection.locations.get(location as usize) {
            Some(&Some(UniformLocation::Element { uniform, element })) => {
                Ok(self.reflection.uniforms.get(uniform as usize).map(|uniform| (uniform, element)))
            }
            Some(Some(UniformLocation::Inactive)) => Ok(None),
            _ => Err(gl_error!(InvalidOperation, "{location} is not a uniform location of this program")),
        }
    }

    /// `glGetUniform*`: the components of one element, a matrix column by column.
    pub fn get<T: UniformScalar>(&self, location: i32) -> Result<SmallVec<[T; 16]>> {
        let inactive = || gl_error!(InvalidOperation, "the uniform at location {location} is not active");
        let (uniform, element) = self.element_at(location)?.ok_or_else(inactive)?;
        match (uniform.storage, uniform.data_type) {
            (UniformStorage::Units { first }, _) => {
                Ok(smallvec::smallvec![T::nearest(self.unit(first.saturating_add(element)).into())])
            }
            (
                UniformStorage::Words { offset, array_stride, column_stride },
                DataType::Numeric { scalar, columns, rows },
            ) => {
                let start = offset as usize + element as usize * array_stride as usize;
                let component = |column: u8, row: u8| {
                    let mut words = [0; 2];
                    let within =
                        usize::from(column) * column_stride as usize + usize::from(row) * scalar.words() as usize;
                    self.copy_words(start + within, &mut words);
                    T::nearest(match scalar {
                        ScalarType::Float => f32::from_bits(words[0]).into(),
                        ScalarType::Int => (words[0] as i32).into(),
                        ScalarType::Uint | ScalarType::Bool => words[0].into(),
                        ScalarType::Double => bytemuck::cast(words),
                    })
                };
                Ok((0..columns).flat_map(|column| (0..rows).map(move |row| component(column, row))).collect())
            }
            _ => Err(inactive()),
        }
    }
}

fn rebind(bindings: &[AtomicU32], block: u32, binding: u32, limit: u32) -> Result<bool> {
    require!((block as usize) < bindings.len(), InvalidValue, "the program has no active block {block}");
    require!(binding < limit, InvalidValue, "there is no binding point {binding}: there are {limit}");
    Ok(store(&bindings[block as usize..], [binding]))
}
