//! Selection and feedback, which report primitives in place of drawing them (compatibility profile §21.2, §21.3).

use super::Software;
use super::clip::edges;
use super::vertex::Shaded;
use crate::geometry::VertexRows;
use crate::math::Vec4;
use crate::state::RasterPosition;
use mgl_state::pipeline::{PolygonMode, ProvokingVertex};
use mgl_state::{Result, gl, gl_enum, require};

gl_enum! {
    /// What becomes of primitives.
    #[derive(Default)]
    pub enum RenderMode {
        #[default]
        Render = RENDER,
        Select = SELECT,
        Feedback = FEEDBACK,
    }
}

gl_enum! {
    /// What feedback reports of each vertex.
    #[derive(Default)]
    pub enum FeedbackType {
        #[default]
        Xy = _2D,
        Xyz = _3D,
        XyzColor = _3D_COLOR,
        XyzColorTexture = _3D_COLOR_TEXTURE,
        XyzwColorTexture = _4D_COLOR_TEXTURE,
    }
}

/// What was gathered in the render mode that has just ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The contents of the selection buffer, or the bits of the floats in the feedback buffer.
    pub words: Vec<u32>,
    /// The number of hits, or of floats; `None` if they did not fit.
    pub count: Option<u32>,
}

/// The application's buffer.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Room {
    pub size: usize,
    pub address: usize,
}

/// `GL_MAX_NAME_STACK_DEPTH`.
pub(crate) const MAX_NAMES: usize = 64;

#[derive(Debug, Default)]
pub(crate) struct Reporter {
    pub mode: RenderMode,
    pub selection: Option<Room>,
    pub feedback: Option<Room>,
    pub feedback_type: FeedbackType,
    pub names: Vec<u32>,
    words: Vec<u32>,
    overflowed: bool,
    hits: u32,
    /// The least and greatest depth since the names last changed.
    hit: Option<[f32; 2]>,
}

impl Reporter {
    pub fn room(&self, mode: RenderMode) -> Option<Room> {
        match mode {
            RenderMode::Render => Some(Room::default()),
            RenderMode::Select => self.selection,
            RenderMode::Feedback => self.feedback,
        }
    }

    pub fn set_mode(&mut self, mode: RenderMode) -> Result<Report> {
        require!(self.room(mode).is_some(), InvalidOperation, "{mode} has no buffer");
        self.close_hit();
        self.names.clear();
        let (hits, words) = (std::mem::take(&mut self.hits), std::mem::take(&mut self.words));
        let count =
            if std::mem::replace(&mut self.mode, mode) == RenderMode::Select { hits } else { words.len() as u32 };
        Ok(Report { words, count: (!std::mem::take(&mut self.overflowed)).then_some(count) })
    }

    fn write(&mut self, words: &[u32]) {
        let room = self.room(self.mode).unwrap_or_default().size.saturating_sub(self.words.len());
        self.overflowed |= words.len() > room;
        self.words.extend(words.iter().take(room));
    }

    /// Ends the hit that the present names made, if any.
    pub fn close_hit(&mut self) {
        let Some(depths) = self.hit.take() else { return };
        let [near, far] = depths.map(|depth| (f64::from(depth) * f64::from(u32::MAX)).round() as u32);
        let names = std::mem::take(&mut self.names);
        self.write(&[names.len() as u32, near, far]);
        self.write(&names);
        self.names = names;
        self.hits = self.hits.saturating_add(1);
    }

    pub fn touch(&mut self, depth: f32) {
        if self.mode == RenderMode::Select {
            self.hit = Some(self.hit.map_or([depth; 2], |[near, far]| [near.min(depth), far.max(depth)]));
        }
    }

    pub fn feed(&mut self, numbers: &[f32]) {
        if self.mode == RenderMode::Feedback {
            self.write(bytemuck::cast_slice(numbers));
        }
    }

    fn feed_vertex(&mut self, window: Vec4, color: Vec4, tex_coord: Vec4) {
        let [position, colors, coords] =
            [[2, 0, 0], [3, 0, 0], [3, 4, 0], [3, 4, 4], [4, 4, 4]][self.feedback_type.index()];
        [&window[..position], &color[..colors], &tex_coord[..coords]].into_iter().for_each(|part| self.feed(part));
    }

    /// Reports a pixel rectangle.
    pub fn feed_raster(&mut self, token: u32, raster: &RasterPosition) {
        self.feed(&[token as f32]);
        self.feed_vertex(raster.window, raster.colors[0], raster.tex_coords[0]);
    }
}

impl Software<'_> {
    pub(crate) fn report(&self, rows: &VertexRows, reporter: &mut Reporter) {
        let shaded = self.shade_all(rows);
        for shape in
            rows.runs.iter().flat_map(|run| run.shapes(self.pipeline.provoking_vertex == ProvokingVertex::Last))
        {
            let corner = |&corner: &u32| {
                let colored = if self.pipeline.legacy.flat_shading { shape.provoking } else { corner };
                Shaded { colors: shaded[colored as usize].colors, ..shaded[corner as usize] }
            };
            let corners: Vec<_> = shape.corners.iter().map(corner).collect();
            let mut report = |header: &[u32], vertices: &[Shaded], face: usize| {
                header.iter().for_each(|&number| reporter.feed(&[number as f32]));
                for vertex in vertices {
                    reporter.touch(self.window(vertex)[2]);
                    reporter.feed_vertex(self.window(vertex), vertex.colors[face], vertex.tex_coord);
                }
            };
            let line_token = |resets| [if resets { gl::LINE_RESET_TOKEN } else { gl::LINE_TOKEN }];
            match &corners[..] {
                [point] if self.is_inside(point) => report(&[gl::POINT_TOKEN], &corners, 0),
                [_] => {}
                [from, to] => {
                    let Some(span) = self.clip_line(from, to) else { continue };
                    report(&line_token(shape.resets_stipple), &span.map(|t| from.lerp(to, t)), 0);
                }
                _ => {
                    let corners = self.clip_polygon(corners);
                    let Some(face) = self.visible_face(&corners) else { continue };
                    match self.pipeline.polygon_modes[face] {
                        PolygonMode::Point => {
                            corners.iter().for_each(|&point| report(&[gl::POINT_TOKEN], &[point], face))
                        }
                        PolygonMode::Line => {
                            edges(&corners)
                                .enumerate()
                                .for_each(|(at, (&a, &b))| report(&line_token(at == 0), &[a, b], face));
                        }
                        _ => report(&[gl::POLYGON_TOKEN, corners.len() as u32], &corners, face),
                    }
                }
            }
        }
    }
}
