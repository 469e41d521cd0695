//! Draws from vertex arrays.
//!
//! Nearly all go straight to core. While a list is recorded, or the CPU must see the geometry, the arrays are instead
//! read into rows of vertices.

use super::api::Vertices;
use crate::Layer;
use crate::batch::Rows;
use crate::fixed::Geometry;
use crate::geometry::{Attribute, Elements, enabled_attributes, require_room};
use crate::layer::{NOT_IDLE, Sealed};
use crate::list::Node;
use crate::software::RenderMode;
use crate::state::Switch;
use mgl_core::prelude::*;
use mgl_state::{Result, require};
use std::ops::Range;

/// An instance that the CPU sees costs at least as much as this many vertices.
const INSTANCE_COST: usize = 256;

/// The vertices of a draw from arrays.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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

impl ArrayDraw {
    fn count(&self) -> usize {
        match self {
            Self::Arrays(vertices) => vertices.len(),
            Self::Elements { count, .. } => *count as usize,
        }
    }
}

/// Draws from vertex arrays (compatibility profile §10.4).
pub trait Drawing: Sealed {
    /// Draws, or records, vertices from the enabled arrays.
    #[inline(always)]
    fn draw(&mut self, mode: Primitive, vertices: ArrayDraw) -> Result<()> {
        let mut layer = self.layer();
        if !layer.leaves_to_core(mode)? {
            return layer.draw_from_rows(mode, vertices);
        }
        match vertices {
            ArrayDraw::Arrays(vertices) => layer.gl.draw_arrays(mode, vertices),
            ArrayDraw::Elements { count, ty, offset, base_vertex: 0 } => {
                layer.gl.draw_elements(mode, count, ty, offset)
            }
            ArrayDraw::Elements { count, ty, offset, base_vertex } => {
                layer.gl.draw_elements_instanced(mode, count, ty, offset, 1, base_vertex, 0)
            }
        }
    }

    /// Draws instances from the enabled arrays. A list cannot hold this.
    #[inline]
    fn draw_instanced(
        &mut self,
        mode: Primitive,
        vertices: ArrayDraw,
        instances: u32,
        base_instance: u32,
    ) -> Result<()> {
        let mut layer = self.layer();
        if layer.leaves_to_core(mode)? {
            layer.instances_by_core(mode, vertices, instances, base_instance)
        } else {
            layer.instances_in_software(mode, vertices, instances, base_instance)
        }
    }

    /// The context, with fixed function ready for one of core's other draws, such as an indirect one.
    ///
    /// That fails in a list, and during selection and feedback. Line stipple and edge flags do not apply to it.
    fn ready_to_draw(&mut self, mode: Primitive) -> Result<&mut Context> {
        let mut layer = self.layer();
        if !layer.leaves_to_core(mode)? {
            layer.refuse_in_list()?;
            let render_mode = layer.state.reporter.mode;
            require!(
                render_mode == RenderMode::Render,
                InvalidOperation,
                "mgl cannot report this draw to {render_mode}"
            );
            layer.gl.warn("line stipple and edge flags do not apply to a draw whose count is on the device");
            layer.settled()?;
            layer.prepare(Geometry::Ordinary)?;
        }
        Ok(layer.gl)
    }

    /// Gives one element of each enabled array to immediate mode.
    fn array_element(&mut self, index: u32) -> Result<()> {
        let mut layer = self.layer();
        if layer.gl.restarts_at(IndexType::U32) == Some(index) {
            return if layer.open_mode().is_some() { layer.restart_primitive() } else { Ok(()) };
        }
        enabled_attributes(layer.gl).try_for_each(|attribute| {
            layer.gl.read_array(attribute.slot(), [index; 2], &mut layer.state.element)?;
            layer.attribute_value(attribute, layer.state.element.get(0))
        })
    }
}

impl Layer<'_> {
    /// Readies fixed function for one of core's draws, unless primitives of this mode must go through
    /// [`Drawing::draw`] to have their whole effect.
    #[inline(always)]
    pub fn leaves_to_core(&mut self, mode: Primitive) -> Result<bool> {
        if self.is_idle() { Ok(true) } else { self.prepare_for_core(mode) }
    }

    /// Whether a draw is known, at a glance, to need nothing of the layer.
    #[inline(always)]
    pub fn is_idle(&mut self) -> bool {
        let (idle_at, stamp) = (&mut self.state.idle_at, self.gl.program_stamp());
        if *idle_at == stamp {
            return true;
        }
        // A change from one whole program to another leaves the layer idle.
        let stays_idle = *idle_at != NOT_IDLE && self.gl.program_needs_no_layer();
        if stays_idle {
            *idle_at = stamp;
        }
        stays_idle
    }

    #[inline(never)]
    fn prepare_for_core(&mut self, mode: Primitive) -> Result<bool> {
        if self.state.is_recording() {
            return Ok(false);
        }
        self.settled()?;
        let has_edge_flags = || self.gl.enabled_arrays() >> Attribute::EDGE_FLAG.slot() & 1 != 0;
        if self.state.reporter.mode != RenderMode::Render || self.needs_outline(mode, has_edge_flags) {
            return Ok(false);
        }
        self.prepare(Geometry::Ordinary)?;
        let may_outline = self.state.knows_edge_flags || self.state.settings.switches.has(Switch::LineStipple);
        if self.state.stages.idle && !may_outline {
            self.state.idle_at = self.gl.program_stamp();
        }
        Ok(true)
    }

    /// The error of a command that takes its work from the device, or has instances, while a list is recorded.
    pub fn refuse_in_list(&self) -> Result<()> {
        require!(!self.state.is_recording(), InvalidOperation, "a display list cannot hold this command");
        Ok(())
    }

    #[inline]
    fn instances_by_core(&mut self, mode: Primitive, vertices: ArrayDraw, instances: u32, base: u32) -> Result<()> {
        match vertices {
            ArrayDraw::Arrays(vertices) => self.gl.draw_arrays_instanced(mode, vertices, instances, base),
            ArrayDraw::Elements { count, ty, offset, base_vertex } => {
                self.gl.draw_elements_instanced(mode, count, ty, offset, instances, base_vertex, base)
            }
        }
    }

    #[inline(never)]
    fn draw_from_rows(&mut self, mode: Primitive, vertices: ArrayDraw) -> Result<()> {
        self.follow_programs();
        let (stages, attributes) = (&self.state.stages, enabled_attributes(self.gl));
        if self.state.is_recording() || stages.has_fixed_vertex() {
            if !attributes.clone().any(Attribute::is_position) {
                // It draws nothing, but is still an error inside a primitive.
                return self.command(|_: &mut Layer<'_>| Ok(()));
            }
        } else if self.state.reporter.mode == RenderMode::Render
            && (stages.numbers_vertices() || !self.state.settings.switches.has(Switch::LineStipple))
        {
            return self.instances_in_software(mode, vertices, 1, 0);
        }
        let rows = self.elements(mode, vertices)?.read(self.gl, attributes)?;
        if self.state.is_recording() {
            self.record(Node::Rows(Box::new(rows)))
        } else {
            self.draw_rows(Rows::Loose(&rows))
        }
    }

    /// Edge flags become indices here, so that shaders still see their arrays, instances and vertex numbers.
    #[cold]
    fn instances_in_software(&mut self, mode: Primitive, vertices: ArrayDraw, instances: u32, base: u32) -> Result<()> {
        self.refuse_in_list()?;
        self.prepare(Geometry::Ordinary)?;
        let stippled = self.state.settings.switches.has(Switch::LineStipple);
        if self.state.reporter.mode != RenderMode::Render || stippled && self.state.stages.has_fixed_vertex() {
            require_room(vertices.count().max(INSTANCE_COST).saturating_mul(instances as usize), 1)?;
            return (0..instances).try_for_each(|_| self.draw_from_rows(mode, vertices.clone()));
        }
        if !self.can_outline() {
            return self.instances_by_core(mode, vertices, instances, base);
        }
        if stippled {
            self.gl.warn("lines are not stippled where a vertex shader draws instances or reads gl_VertexID");
        }
        let elements = self.elements(mode, vertices)?;
        let rows = elements.read(self.gl, enabled_attributes(self.gl))?;
        let lists = self.outliner(&rows).outline_indices(&rows);
        self.prepare(Geometry::Ordinary)?;
        lists.into_iter().try_for_each(|(mode, mut indices)| {
            indices.iter_mut().for_each(|index| *index = elements.indices[*index as usize]);
            self.gl.draw_indices(&mut self.state.rows, mode, &indices, instances, base)
        })
    }

    fn elements(&mut self, mode: Primitive, vertices: ArrayDraw) -> Result<Elements> {
        require_room(vertices.count(), 1)?;
        let mut elements = Elements::default();
        match vertices {
            ArrayDraw::Arrays(vertices) => elements.add_run(mode, vertices),
            ArrayDraw::Elements { count, ty, offset, base_vertex } => {
                let restart = self.gl.restarts_at(ty);
                for run in self.gl.read_indices(ty, offset, count)?.split(|&index| Some(index) == restart) {
                    elements.add_run(mode, run.iter().map(|index| index.wrapping_add_signed(base_vertex)));
                }
            }
        }
        Ok(elements)
    }
}
