//! Immediate mode. Primitives gather in a batch until some other command needs them drawn.
//!
//! While an attribute has a column in the batch, the batch's template holds its current value; otherwise core does.

use crate::Layer;
use crate::fixed::Geometry;
use crate::geometry::{Attribute, VertexRows};
use crate::software::{RenderMode, Software};
use crate::state::{Changes, Switch};
use mgl_core::raw::{VertexColumn, VertexSource, VertexStore};
use mgl_core::{BasicPrimitive, ClampTarget, PolygonMode, Primitive};
use mgl_state::vertex::AttribValue;
use mgl_state::{Result, gl_error, require};
use smallvec::SmallVec;
use std::borrow::Cow;

/// A batch of this many cells is drawn when its primitive ends, so that it stays in the processor's cache.
const FULL_BATCH: usize = 1 << 14;

impl Layer<'_> {
    pub(crate) fn open_primitive(&mut self, mode: Primitive) -> Result<()> {
        require!(self.state.open.is_none(), InvalidOperation, "glBegin cannot come between glBegin and glEnd");
        if self.state.batch.runs.last().is_none_or(|run| run.mode != mode) {
            self.prepare(Geometry::Ordinary)?;
            self.gl.check_draw(mode)?;
        }
        self.state.open = Some(mode);
        self.state.update_busy();
        Ok(())
    }

    pub(crate) fn close_primitive(&mut self) -> Result<()> {
        let mode = self.state.open.take().ok_or_else(|| gl_error!(InvalidOperation, "glEnd has no glBegin"))?;
        let batch = &mut self.state.batch;
        batch.end_run(mode);
        if batch.cells.len() >= FULL_BATCH || !batch.material_changes.is_empty() {
            self.flush();
        }
        self.state.update_busy();
        Ok(())
    }

    pub(crate) fn set_attribute(&mut self, attribute: Attribute, value: AttribValue) {
        let state = &mut *self.state;
        if attribute.is_position() && state.open.is_some() {
            state.batch.set_or_add(Attribute::ZERO, value);
            state.batch.emit();
        } else if attribute.is_position() || state.open.is_none() && state.batch.columns.is_empty() {
            self.set_current(attribute, value);
        } else if !state.batch.set(attribute, value) {
            if state.batch.column(attribute).is_some() && state.open.is_none() {
                // Its kind changes, which the primitives so far must not see.
                self.flush();
                return self.set_current(attribute, value);
            }
            state.batch.add_column(attribute, value, self.gl.current_attribute(attribute.slot()));
        }
    }

    /// The current value of an attribute, wherever it is held.
    pub(crate) fn current(&self, attribute: Attribute) -> AttribValue {
        let batch = &self.state.batch;
        batch
            .column(attribute)
            .map_or_else(|| self.gl.current_attribute(attribute.slot()), |column| column.read(&batch.template))
    }

    pub(crate) fn set_current(&mut self, attribute: Attribute, value: AttribValue) {
        self.gl.set_current_attribute(attribute.slot(), value);
        if attribute == Attribute::COLOR {
            self.track_color();
        }
    }

    /// Copies the current colour to the materials that follow it.
    pub(crate) fn track_color(&mut self) {
        if self.state.settings.switches.has(Switch::ColorMaterial) {
            let color = self.current(Attribute::COLOR).numbers().map(|value| value as f32);
            let lighting = &mut self.state.settings.lighting;
            lighting.materials.set(lighting.tracked.0, lighting.tracked.1, color);
            self.state.changes |= Changes::MATERIAL;
        }
    }

    /// Draws the primitives that wait in the batch, unless one is open. Call this before a surface is presented or the
    /// context leaves its thread.
    pub fn flush(&mut self) {
        if self.state.batch.columns.is_empty() || self.state.open.is_some() {
            return;
        }
        let mut batch = std::mem::take(&mut self.state.batch);
        self.state.update_busy();
        // The command that made these vertices has long returned.
        if let Err(error) = self.draw_rows(&batch, None) {
            self.gl.record_error(error);
        }
        batch.clear();
        self.state.batch = batch;
    }

    /// Draws whole primitives, and leaves their last attributes current.
    pub(crate) fn draw_rows(&mut self, rows: &VertexRows, store: Option<&VertexStore>) -> Result<()> {
        let has_edge_flags = || rows.column(Attribute::EDGE_FLAG).is_some();
        let outlined = rows.runs.iter().any(|run| self.needs_outline(run.mode, has_edge_flags));
        let result = if rows.runs.is_empty() {
            Ok(())
        } else if outlined || self.state.reporter.mode != RenderMode::Render || !rows.material_changes.is_empty() {
            self.draw_in_software(rows, store, outlined)
        } else {
            self.submit(rows, store, Geometry::Ordinary)
        };
        rows.last_values().for_each(|(attribute, value)| self.set_current(attribute, value));
        result
    }

    /// Whether line stipple or edge flags affect primitives of this mode.
    #[inline]
    pub(crate) fn needs_outline(&self, mode: Primitive, has_edge_flags: impl Fn() -> bool) -> bool {
        let stippled = self.state.settings.switches.has(Switch::LineStipple);
        match mode.basic() {
            Some(BasicPrimitive::Lines) => stippled,
            Some(BasicPrimitive::Triangles) if self.gl.pipeline_state().polygon_modes != [PolygonMode::Fill; 2] => {
                stippled || has_edge_flags() || self.current(Attribute::EDGE_FLAG).numbers()[0] == 0.0
            }
            _ => false,
        }
    }

    #[cold]
    fn draw_in_software(&mut self, rows: &VertexRows, store: Option<&VertexStore>, outlined: bool) -> Result<()> {
        let mut rows = Cow::Borrowed(rows);
        if let Some(store) = store {
            rows.to_mut().cells = bytemuck::pod_collect_to_vec(&self.gl.read_vertices(store)?);
        }
        self.prepare(Geometry::Ordinary)?;
        let fixed_vertex = self.state.stages.has_fixed_vertex();
        if !fixed_vertex {
            self.gl.warn(
                "selection, feedback, line stipple and edge flags take positions from the fixed-function matrices",
            );
        }
        if self.state.reporter.mode != RenderMode::Render {
            let mut reporter = std::mem::take(&mut self.state.reporter);
            self.software().report(&rows, &mut reporter);
            self.state.reporter = reporter;
            return Ok(());
        }
        let mut geometry = Geometry::Ordinary;
        if fixed_vertex && self.state.settings.switches.has(Switch::Lighting) && !rows.material_changes.is_empty() {
            rows = Cow::Owned(self.software().light_all(&rows)?);
            geometry = Geometry::Lit;
        }
        if outlined {
            rows = Cow::Owned(self.software().outline(&rows));
        }
        self.submit(&rows, None, geometry)
    }

    pub(crate) fn software(&mut self) -> Software<'_> {
        let clamps_colors = self.clamps(ClampTarget::Vertex);
        let pipeline = self.gl.pipeline_state();
        let conventional = |location| Attribute::of_slot(Attribute::POSITION.slot() + location);
        Software {
            settings: &self.state.settings,
            matrices: &self.state.matrices,
            pipeline,
            current: std::array::from_fn(|location| {
                self.current(conventional(location)).numbers().map(|value| value as f32)
            }),
            clamps_colors,
        }
    }

    /// Hands vertices to core.
    pub(crate) fn submit(&mut self, rows: &VertexRows, store: Option<&VertexStore>, geometry: Geometry) -> Result<()> {
        self.prepare(geometry)?;
        let column = |column: &crate::geometry::Column| VertexColumn {
            slot: column.attribute.slot(),
            kind: column.kind,
            offset: (column.cell * 16) as u32,
        };
        let columns: SmallVec<[_; 8]> = rows.columns.iter().map(column).collect();
        let source = store.map_or(VertexSource::Bytes(bytemuck::cast_slice(&rows.cells)), VertexSource::Stored);
        let mut runs = rows.runs.iter().map(|run| (run.mode, run.vertices.clone()));
        self.gl.draw_vertices(source, size_of_val(&rows.template[..]) as u32, &columns, &mut runs)
    }
}
