//! Draws and dispatches (GL 4.6 §10.4, §19).

use std::ops::{Range, RangeInclusive};

pub use mgl_state::vertex::{BasicPrimitive, IndexType, Primitive};

use super::{Sealed, TransformFeedback};
use crate::Result;

/// Where the arguments of indirect draws are. Offsets count bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Indirect {
    pub(crate) offset: usize,
    pub(crate) draws: u32,
    pub(crate) stride: u32,
    pub(crate) count_offset: Option<usize>,
}

impl Indirect {
    /// One draw, at an offset in the draw indirect buffer.
    pub fn one(offset: usize) -> Self {
        Self::many(offset, 1, 0)
    }

    /// Several draws. A stride of 0 means packed.
    pub fn many(offset: usize, draws: u32, stride: u32) -> Self {
        Self { offset, draws, stride, count_offset: None }
    }

    /// Lowers the number of draws to the `u32` at an offset in the parameter buffer.
    #[must_use]
    pub fn counted_at(self, offset: usize) -> Self {
        Self { count_offset: Some(offset), ..self }
    }
}

/// Draws and dispatches (GL 4.6 §10.4, §19). The offset of indices counts bytes in the element buffer.
pub trait Draws: Sealed {
    /// Draws a run of vertices.
    fn draw_arrays(&mut self, mode: Primitive, vertices: Range<u32>) -> Result<()>;
    /// Draws a run of vertices several times.
    fn draw_arrays_instanced(
        &mut self,
        mode: Primitive,
        vertices: Range<u32>,
        instances: u32,
        base_instance: u32,
    ) -> Result<()>;
    /// Draws indexed vertices.
    fn draw_elements(&mut self, mode: Primitive, count: u32, ty: IndexType, offset: usize) -> Result<()>;
    /// Draws indexed vertices several times, with `base_vertex` added to each index.
    #[allow(clippy::too_many_arguments, reason = "they are the GL command's")]
    fn draw_elements_instanced(
        &mut self,
        mode: Primitive,
        count: u32,
        ty: IndexType,
        offset: usize,
        instances: u32,
        base_vertex: i32,
        base_instance: u32,
    ) -> Result<()>;
    /// Draws indexed vertices whose indices are said to lie within `bounds`.
    fn draw_range_elements(
        &mut self,
        mode: Primitive,
        bounds: RangeInclusive<u32>,
        count: u32,
        ty: IndexType,
        offset: usize,
        base_vertex: i32,
    ) -> Result<()>;
    /// Draws several runs of vertices.
    fn multi_draw_arrays(&mut self, mode: Primitive, firsts: &[i32], counts: &[i32]) -> Result<()>;
    /// Draws several runs of indices.
    fn multi_draw_elements(
        &mut self,
        mode: Primitive,
        counts: &[i32],
        ty: IndexType,
        offsets: &[usize],
        base_vertices: Option<&[i32]>,
    ) -> Result<()>;
    /// Draws runs of vertices with arguments from a buffer.
    fn draw_arrays_indirect(&mut self, mode: Primitive, indirect: Indirect) -> Result<()>;
    /// Draws indexed vertices with arguments from a buffer.
    fn draw_elements_indirect(&mut self, mode: Primitive, ty: IndexType, indirect: Indirect) -> Result<()>;
    /// Draws as many vertices as a feedback object last captured on a stream.
    fn draw_transform_feedback(
        &mut self,
        mode: Primitive,
        feedback: Option<TransformFeedback>,
        stream: u32,
        instances: u32,
    ) -> Result<()>;

    /// Runs the compute program in this many work groups.
    fn dispatch_compute(&mut self, x: u32, y: u32, z: u32) -> Result<()>;
    /// Runs the compute program with the group counts at an offset in the dispatch indirect buffer.
    fn dispatch_compute_indirect(&mut self, offset: usize) -> Result<()>;
}
