//! Immediate mode. Primitives gather in a batch until some other command needs them drawn.
//!
//! While an attribute has a column in the batch, the batch's template holds its current value; otherwise core does.

use crate::Layer;
use crate::fixed::Geometry;
use crate::geometry::{Attribute, Mesh, VertexRows};
use crate::software::RenderMode;
use crate::state::{Changes, Switch};
use mgl_core::raw::{RowDraw, RowSource};
use mgl_core::{IndexType, PolygonMode, Primitive, ProvokingVertex};
use mgl_state::vertex::AttribValue;
use mgl_state::{Result, gl_error, require};

/// A batch of this many cells is drawn when its primitive ends, so that it stays in the processor's cache.
const FULL_BATCH: usize = 1 << 14;
/// Runs with fewer vertices than this, on average, cost less to join by indices than to draw one by one.
const SHORT_RUN: usize = 32;

/// Whole primitives.
#[derive(Clone, Copy)]
pub(crate) enum Rows<'a> {
    Loose(&'a VertexRows),
    Stored(&'a Mesh),
}

impl<'a> Rows<'a> {
    /// The columns and the runs, perhaps without the cells.
    fn frame(self) -> &'a VertexRows {
        match self {
            Self::Loose(rows) => rows,
            Self::Stored(mesh) => &mesh.rows,
        }
    }
}

impl Layer<'_> {
    pub(crate) fn open_primitive(&mut self, mode: Primitive) -> Result<()> {
        require!(self.state.open.is_none(), InvalidOperation, "glBegin cannot come between glBegin and glEnd");
        if self.state.batch.runs.last().is_none_or(|run| run.mode != mode) {
            self.prepare(Geometry::Ordinary)?;
            self.gl.check_draw(mode)?;
        }
        self.state.open = Some(mode);
        self.update_busy();
        Ok(())
    }

    pub(crate) fn close_primitive(&mut self) -> Result<()> {
        let mode = self.state.open.take().ok_or_else(|| gl_error!(InvalidOperation, "glEnd has no glBegin"))?;
        let batch = &mut self.state.batch;
        batch.end_run(mode);
        if batch.cells.len() >= FULL_BATCH || !batch.material_changes.is_empty() || self.state.stages.sees_primitives()
        {
            self.flush();
        }
        self.update_busy();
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

    #[inline]
    pub(crate) fn set_current(&mut self, attribute: Attribute, value: AttribValue) {
        self.gl.set_current_attribute(attribute.slot(), value);
        self.state.note_attribute(attribute.slot());
        if attribute == Attribute::COLOR {
            self.track_color();
        }
    }

    /// Copies the current colour to the materials that follow it.
    #[inline]
    pub(crate) fn track_color(&mut self) {
        if self.state.settings.switches.has(Switch::ColorMaterial) {
            let color = self.current(Attribute::COLOR).numbers().map(|value| value as f32);
            let lighting = &mut self.state.settings.lighting;
            if lighting.materials.paint(lighting.tracked, color) {
                self.state.changes |= Changes::MATERIAL;
            }
        }
    }

    /// Draws the primitives that wait in the batch, unless one is open. Call this before a surface is presented or the
    /// context leaves its thread.
    pub fn flush(&mut self) {
        if self.state.batch.columns.is_empty() || self.state.open.is_some() {
            return;
        }
        let drawn = self.with_batch(|layer, batch| {
            layer.update_busy();
            layer.draw_and_keep(batch)
        });
        // The command that made these vertices has long returned.
        drawn.unwrap_or_else(|error| self.gl.record_error(error));
    }

    /// Lends the batch, and then empties it. Commands that make their own vertices so use its memory.
    pub(crate) fn with_batch<T>(&mut self, using: impl FnOnce(&mut Self, &mut VertexRows) -> T) -> T {
        let mut rows = std::mem::take(&mut self.state.batch);
        let result = using(self, &mut rows);
        rows.clear();
        self.state.batch = rows;
        result
    }

    /// Draws whole primitives, and leaves their last attributes current.
    pub(crate) fn draw_and_keep(&mut self, rows: &VertexRows) -> Result<()> {
        let result = self.draw_rows(Rows::Loose(rows));
        rows.last_values().for_each(|(attribute, value)| self.set_current(attribute, value));
        result
    }

    /// As [`draw_and_keep`](Self::draw_and_keep), for those of a list. It is an error inside a primitive.
    #[inline(always)]
    pub(crate) fn draw_mesh(&mut self, mesh: &Mesh) -> Result<()> {
        let state = &*self.state;
        let is_ready =
            state.drew_plain_mesh && (state.changes.is_empty() || state.stages.idle) && !self.gl.is_layer_busy();
        let more = |whole| self.gl.draw_more_rows(&state.rows, &mesh.stored, whole);
        let result = match mesh.whole.filter(|_| is_ready && state.has_own_builtins()).and_then(more) {
            Some(result) => result,
            None => {
                self.settled()?;
                self.draw_rows(Rows::Stored(mesh))
            }
        };
        mesh.last_values.iter().for_each(|&(attribute, value)| self.set_current(attribute, value));
        result
    }

    pub(crate) fn draw_rows(&mut self, rows: Rows<'_>) -> Result<()> {
        let frame = rows.frame();
        let has_edge_flags = || frame.column(Attribute::EDGE_FLAG).is_some();
        let outlined = frame.runs.iter().any(|run| self.needs_outline(run.mode, has_edge_flags));
        if frame.runs.is_empty() {
            Ok(())
        } else if outlined || self.state.reporter.mode != RenderMode::Render || !frame.material_changes.is_empty() {
            self.draw_in_software(rows, outlined)
        } else {
            self.submit(rows, Geometry::Ordinary)
        }
    }

    /// Hands vertices to core.
    pub(crate) fn submit(&mut self, rows: Rows<'_>, geometry: Geometry) -> Result<()> {
        self.prepare(geometry)?;
        let pipeline = self.gl.pipeline_state();
        let may_join = pipeline.polygon_modes == [PolygonMode::Fill; 2]
            && pipeline.provoking_vertex == ProvokingVertex::Last
            && !self.state.stages.sees_primitives();
        let state = &mut *self.state;
        let layout;
        let (source, first, joined) = match rows {
            Rows::Stored(mesh) => {
                let is_plain = may_join && !state.settings.switches.has(Switch::LineStipple);
                state.drew_plain_mesh = is_plain && geometry == Geometry::Ordinary;
                (RowSource::Stored(&mesh.stored), mesh.stored.first, mesh.whole.filter(|_| may_join))
            }
            Rows::Loose(rows) => {
                let (cells, indices) = (bytemuck::cast_slice(&rows.cells), &mut state.indices);
                let joins = may_join && rows.runs.len() > 1 && (rows.count as usize) < rows.runs.len() * SHORT_RUN;
                // A device that must rewrite the indices would end its render pass for each batch.
                let joins = joins && (self.gl.provokes_last() || !state.stages.has_flat_values(pipeline));
                indices.clear();
                let mode = joins.then(|| rows.join_runs(indices)).flatten();
                let (index_type, start, count) = (Some(IndexType::U32), cells.len(), indices.len() as u32);
                layout = rows.layout();
                let source = RowSource::Bytes(&layout, [cells, bytemuck::cast_slice(indices)]);
                (source, 0, mode.map(|mode| RowDraw { mode, index_type, start, count }))
            }
        };
        match joined {
            Some(joined) => self.gl.draw_rows(&mut state.rows, source, [joined].into_iter()),
            None => self.gl.draw_rows(&mut state.rows, source, rows.frame().draws(first)),
        }
    }
}
