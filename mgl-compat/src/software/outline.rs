//! Edge flags and line stipple, by cutting geometry into the points and dashes that show.

use super::Software;
use super::clip::edges;
use super::vertex::Shaded;
use crate::geometry::{Attribute, Shape, VertexRows, list_corners};
use crate::math::lerp;
use crate::state::Switch;
use mgl_state::pipeline::{Capability, PipelineState, PolygonMode, ProvokingVertex};
use mgl_state::vertex::{AttribValue, Primitive};
use mgl_state::{Result, require};

struct Cutter<'a> {
    software: &'a Software<'a>,
    rows: &'a VertexRows,
    shaded: &'a [Shaded],
    result: VertexRows,
    /// The stipple's counter, and how often it has started anew.
    fragments: u32,
    resets: u32,
}

/// Whether it matters which face a polygon shows.
pub(super) fn faces_differ(pipeline: &PipelineState) -> bool {
    pipeline.polygon_modes[0] != pipeline.polygon_modes[1] || pipeline.enabled.has(Capability::CullFace)
}

impl Software<'_> {
    /// Geometry that looks the same without edge flags or line stipple.
    pub fn outline(&self, rows: &VertexRows) -> Result<VertexRows> {
        let shaded = &self.shade_all(rows);
        let mut cutter = Cutter { software: self, rows, shaded, result: rows.emptied(), fragments: 0, resets: 0 };
        self.each_piece(rows, shaded, |resets, shape, corners| cutter.piece(resets, shape, corners));
        require!(!cutter.result.is_too_large(), OutOfMemory, "the lines of this draw have too many dashes");
        Ok(cutter.result)
    }

    /// Lists of separate primitives, by the numbers of their rows, that look the same without edge flags.
    pub fn outline_indices(&self, rows: &VertexRows) -> Vec<(Primitive, Vec<u32>)> {
        let (mut lists, mut piece) = (Vec::<(_, Vec<_>)>::new(), Vec::new());
        self.each_piece(rows, &self.shade_all(rows), |_, shape, corners| {
            let mode = list_corners(corners, shape.provoking, &mut piece);
            match lists.last_mut() {
                Some((last, list)) if *last == mode => list.append(&mut piece),
                _ => lists.push((mode, std::mem::take(&mut piece))),
            }
        });
        lists
    }

    /// Visits the corners of each point, line and filled polygon that shows, with the shape that it is part of and
    /// how often line stipple has started anew.
    fn each_piece(&self, rows: &VertexRows, shaded: &[Shaded], mut visit: impl FnMut(u32, &Shape, &[u32])) {
        let mut resets = 0;
        for shape in
            rows.runs.iter().flat_map(|run| run.shapes(self.pipeline.provoking_vertex == ProvokingVertex::Last))
        {
            resets += u32::from(shape.resets_stipple);
            let mode = if shape.corners.len() < 3 {
                PolygonMode::Fill
            } else if !faces_differ(self.pipeline) {
                self.pipeline.polygon_modes[0]
            } else {
                let corners = shape.corners.iter().map(|&corner| shaded[corner as usize]).collect();
                let Some(face) = self.visible_face(&self.clip_polygon(corners)) else { continue };
                self.pipeline.polygon_modes[face]
            };
            if mode == PolygonMode::Fill {
                visit(resets, &shape, &shape.corners);
                continue;
            }
            let shows =
                |from| !shape.has_edge_flags || self.attributes(rows, from)[Attribute::EDGE_FLAG.location()][0] != 0.0;
            for (&from, &to) in edges(&shape.corners).filter(|&(&from, _)| shows(from)) {
                visit(resets, &shape, &[from, to][..if mode == PolygonMode::Line { 2 } else { 1 }]);
            }
        }
    }
}

impl Cutter<'_> {
    fn piece(&mut self, resets: u32, shape: &Shape, corners: &[u32]) {
        if self.result.is_too_large() {
            return;
        }
        if std::mem::replace(&mut self.resets, resets) != resets {
            self.fragments = 0;
        }
        if let &[from, to] = corners {
            return self.line(shape, [from, to]);
        }
        corners.iter().for_each(|&corner| self.vertex(shape, [corner; 2], 0.0));
        self.result.end_run(match corners.len() {
            1 => Primitive::Points,
            3 => Primitive::Triangles,
            _ => Primitive::Polygon,
        });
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
