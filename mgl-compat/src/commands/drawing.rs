//! Draws from vertex arrays.
//!
//! Nearly all go straight to core. While a list is recorded, or the CPU must see the geometry, the arrays are instead
//! read and given to immediate mode one vertex at a time.

use super::api::Vertices;
use crate::Layer;
use crate::fixed::Geometry;
use crate::geometry::Attribute;
use crate::layer::Sealed;
use crate::software::RenderMode;
use mgl_core::prelude::*;
use mgl_state::{Result, require};
use std::ops::Range;

/// The most vertices of one draw that the CPU reads.
const MAX_VERTICES: usize = 1 << 24;

/// The vertices of a draw from arrays.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ArrayDraw {
    /// Consecutive vertices.
    Arrays(Range<u32>),
    /// Indexed vertices.
    Elements {
        /// How many indices there are.
        count: u32,
        /// Their type.
        ty: IndexType,
        /// Where they are in the element buffer, in bytes.
        offset: usize,
        /// What is added to each.
        base_vertex: i32,
    },
}

/// Draws from vertex arrays (compatibility profile §10.4).
pub trait Drawing: Sealed {
    /// Draws, or records, vertices from the enabled arrays.
    #[inline]
    fn draw(&mut self, mode: Primitive, vertices: ArrayDraw) -> Result<()> {
        if self.reads_arrays(mode) {
            return self.layer().draw_one_by_one(mode, vertices);
        }
        let gl = self.ready_to_draw()?;
        match vertices {
            ArrayDraw::Arrays(vertices) => gl.draw_arrays(mode, vertices),
            ArrayDraw::Elements { count, ty, offset, base_vertex: 0 } => gl.draw_elements(mode, count, ty, offset),
            ArrayDraw::Elements { count, ty, offset, base_vertex } => {
                gl.draw_elements_instanced(mode, count, ty, offset, 1, base_vertex, 0)
            }
        }
    }

    /// The context, with fixed function ready for one of core's draws. Lists do not record such a draw, and selection,
    /// feedback, line stipple and edge flags do not apply to it.
    #[inline]
    fn ready_to_draw(&mut self) -> Result<&mut Context> {
        let mut layer = self.layer();
        layer.core()?;
        layer.prepare(Geometry::Ordinary)?;
        Ok(layer.gl)
    }

    /// Whether primitives of this mode must go through [`draw`](Self::draw) to have their whole effect.
    #[inline]
    fn reads_arrays(&mut self, mode: Primitive) -> bool {
        let layer = self.layer();
        let has_edge_flags = || layer.gl.enabled_arrays() >> Attribute::EDGE_FLAG.slot() & 1 != 0;
        layer.state.is_recording()
            || layer.state.reporter.mode != RenderMode::Render
            || layer.needs_outline(mode, has_edge_flags)
    }

    /// Gives one element of each enabled array to immediate mode.
    fn array_element(&mut self, index: u32) -> Result<()> {
        self.layer().emit_elements(&[Some(index)], None)
    }
}

impl Layer<'_> {
    #[cold]
    fn draw_one_by_one(&mut self, mode: Primitive, vertices: ArrayDraw) -> Result<()> {
        let count = match vertices {
            ArrayDraw::Arrays(ref vertices) => vertices.len(),
            ArrayDraw::Elements { count, .. } => count as usize,
        };
        require!(count <= MAX_VERTICES, OutOfMemory, "this draw can have at most {MAX_VERTICES} vertices");
        let elements: Vec<_> = match vertices {
            ArrayDraw::Arrays(vertices) => vertices.map(Some).collect(),
            ArrayDraw::Elements { count, ty, offset, base_vertex } => {
                let pipeline = self.gl.pipeline_state();
                let restart = match pipeline.enabled {
                    enabled if enabled.has(Capability::PrimitiveRestartFixedIndex) => Some(ty.greatest()),
                    enabled => enabled.has(Capability::PrimitiveRestart).then_some(pipeline.restart_index),
                };
                let indices = self.gl.read_indices(ty, offset, count)?.into_iter();
                indices.map(|index| (Some(index) != restart).then(|| index.wrapping_add_signed(base_vertex))).collect()
            }
        };
        self.begin(mode)?;
        let result = self.emit_elements(&elements, Some(mode));
        self.end().and(result)
    }

    /// `None` restarts the primitive.
    fn emit_elements(&mut self, elements: &[Option<u32>], mode: Option<Primitive>) -> Result<()> {
        let bounds = elements.iter().flatten().min().zip(elements.iter().flatten().max());
        let Some((&first, &last)) = bounds else { return Ok(()) };
        let enabled = self.gl.enabled_arrays();
        let is_on = |attribute: &Attribute| enabled >> attribute.slot() & 1 != 0;
        let others = (0..Attribute::COUNT).map(Attribute::of_slot).filter(|attribute| !attribute.is_position());
        // The position makes the vertex, so it comes last.
        let attributes = others.filter(is_on).chain([Attribute::ZERO, Attribute::POSITION].into_iter().find(is_on));
        let arrays = attributes.map(|attribute| Ok((attribute, self.gl.read_array(attribute.slot(), first, last)?)));
        let arrays = arrays.collect::<Result<Vec<_>>>()?;
        for element in elements {
            match (element, mode) {
                (Some(element), _) => {
                    arrays.iter().try_for_each(|(attribute, array)| {
                        self.attribute_value(*attribute, array.get(element - first))
                    })?;
                }
                (None, Some(mode)) => self.end().and_then(|()| self.begin(mode))?,
                (None, None) => {}
            }
        }
        Ok(())
    }
}
