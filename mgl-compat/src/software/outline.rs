//! Edge flags and line stipple, by cutting geometry into the points and dashes that show.

use super::Software;
use super::clip::edges;
use super::vertex::Shaded;
use crate::geometry::{Attribute, Shape, VertexRows};
use crate::math::lerp;
use crate::state::Switch;
use mgl_state::pipeline::{Capability, PolygonMode, ProvokingVertex};
use mgl_state::vertex::{AttribValue, Primitive};

struct Cutter<'a> {
    software: &'a Software<'a>,
    rows: &'a VertexRows,
    shaded: Vec<Shaded>,
    result: VertexRows,
    /// The stipple's counter.
    fragments: u32,
}

impl Software<'_> {
    /// Geometry that looks the same without edge flags or line stipple.
    pub fn outline(&self, rows: &VertexRows) -> VertexRows {
        let mut cutter =
            Cutter { software: self, rows, shaded: self.shade_all(rows), result: rows.emptied(), fragments: 0 };
        for run in &rows.runs {
            run.shapes(self.pipeline.provoking_vertex == ProvokingVertex::Last).for_each(|shape| cutter.shape(&shape));
        }
        cutter.result
    }
}

impl Cutter<'_> {
    fn shape(&mut self, shape: &Shape) {
        if shape.resets_stipple {
            self.fragments = 0;
        }
        let software = self.software;
        let [front_mode, back_mode] = software.pipeline.polygon_modes;
        let mode = match shape.corners[..] {
            [_] => PolygonMode::Point,
            [from, to] => return self.line(shape, [from, to]),
            // The face is left to the device where it does not matter, which is right under any vertex shader too.
            _ if front_mode == back_mode && !software.pipeline.enabled.has(Capability::CullFace) => front_mode,
            _ => {
                let corners = shape.corners.iter().map(|&corner| self.shaded[corner as usize]).collect();
                let Some(face) = software.visible_face(&software.clip_polygon(corners)) else { return };
                software.pipeline.polygon_modes[face]
            }
        };
        for (&from, &to) in edges(&shape.corners) {
            let shows = !shape.has_edge_flags
                || software.attributes(self.rows, from)[Attribute::EDGE_FLAG.location()][0] != 0.0;
            match mode {
                PolygonMode::Line | PolygonMode::Point if !shows => {}
                PolygonMode::Line => self.line(shape, [from, to]),
                _ => self.vertex(shape, [from, from], 0.0),
            }
        }
        match mode {
            PolygonMode::Line => {}
            PolygonMode::Point => self.result.end_run(Primitive::Points),
            _ => self.result.end_run(if shape.corners.len() == 3 { Primitive::Triangles } else { Primitive::Polygon }),
        }
    }

    fn line(&mut self, shape: &Shape, ends: [u32; 2]) {
        let software = self.software;
        let [from, to] = ends.map(|end| self.shaded[end as usize]);
        if !software.settings.switches.has(Switch::LineStipple) {
            self.vertex(shape, ends, 0.0);
            self.vertex(shape, ends, 1.0);
        } else if let Some([start, end]) = software.clip_line(&from, &to) {
            let [a, b] = [start, end].map(|t| software.window(&from.lerp(&to, t)));
            let length = (b[0] - a[0]).abs().max((b[1] - a[1]).abs());
            let count = u32::from(length.round() as u16);
            let (stipple, first) = (software.settings.line_stipple, self.fragments);
            let shows = |at: u32| {
                at < count && stipple.pattern >> (first.wrapping_add(at) / u32::from(stipple.factor) % 16) & 1 != 0
            };
            // A vertex stands wherever a dash starts or ends.
            for at in (0..=count).filter(|&at| shows(at) != at.checked_sub(1).is_some_and(shows)) {
                let on_screen = if at == count { 1.0 } else { at as f32 / length };
                let t = on_screen * a[3] / (on_screen * a[3] + (1.0 - on_screen) * b[3]);
                self.vertex(shape, ends, start + (end - start) * t);
            }
            self.fragments = first.wrapping_add(count);
        }
        self.result.end_run(Primitive::Lines);
    }

    /// Makes a vertex that lies a fraction of the way between two.
    fn vertex(&mut self, shape: &Shape, ends: [u32; 2], t: f32) {
        let [from, to] = ends.map(|end| self.rows.row(end));
        let provoking = self.rows.row(shape.provoking);
        self.result.template.copy_from_slice(provoking);
        for column in &self.rows.columns {
            let colors = matches!(column.attribute, Attribute::COLOR | Attribute::SECONDARY_COLOR | Attribute::NORMAL);
            if let (AttribValue::Float(from), AttribValue::Float(to)) = (column.read(from), column.read(to))
                && !(colors && self.software.pipeline.legacy.flat_shading)
            {
                self.result.set_floats(column.attribute, lerp(from, to, t));
            }
        }
        self.result.emit();
    }
}
