//! Clipping, the viewport and culling (compatibility profile §13.7, §13.8, §14.6.1).

use super::Software;
use super::vertex::Shaded;
use crate::math::{Vec4, dot};
use mgl_state::pipeline::{Capability, ClipDepth, Origin, Winding};

const VOLUME_PLANES: usize = 6;

impl Software<'_> {
    /// The planes in use: those of the view volume, then the user's.
    fn planes(&self) -> impl Iterator<Item = usize> {
        let volume = if self.pipeline.enabled.has(Capability::DepthClamp) { 4 } else { VOLUME_PLANES };
        let enabled = self.pipeline.enabled.clip_distances();
        (0..volume).chain((0..8).filter(move |plane| enabled >> plane & 1 != 0).map(|plane| VOLUME_PLANES + plane))
    }

    fn distance(&self, vertex: &Shaded, plane: usize) -> f32 {
        let [.., z, w] = vertex.clip;
        match plane {
            4 if self.pipeline.clip_depth == ClipDepth::ZeroToOne => z,
            0 | 2 | 4 => w + vertex.clip[plane / 2],
            1 | 3 | 5 => w - vertex.clip[plane / 2],
            _ => dot(vertex.eye, self.pipeline.legacy.eye_clip_planes[plane - VOLUME_PLANES]),
        }
    }

    pub(super) fn is_inside(&self, vertex: &Shaded) -> bool {
        self.planes().all(|plane| self.distance(vertex, plane) >= 0.0)
    }

    /// Where the visible part of a line starts and ends, as fractions of it.
    pub(super) fn clip_line(&self, from: &Shaded, to: &Shaded) -> Option<[f32; 2]> {
        let span = self.planes().try_fold([0.0f32, 1.0], |[start, end], plane| {
            let (a, b) = (self.distance(from, plane), self.distance(to, plane));
            match (a >= 0.0, b >= 0.0) {
                (true, true) => Some([start, end]),
                (false, true) => Some([start.max(a / (a - b)), end]),
                (true, false) => Some([start, end.min(a / (a - b))]),
                (false, false) => None,
            }
        });
        span.filter(|[start, end]| start <= end)
    }

    pub(super) fn clip_polygon(&self, corners: Vec<Shaded>) -> Vec<Shaded> {
        self.planes().fold(corners, |corners, plane| {
            let mut kept = Vec::with_capacity(corners.len() + 1);
            for (from, to) in edges(&corners) {
                let (a, b) = (self.distance(from, plane), self.distance(to, plane));
                kept.extend((a >= 0.0).then_some(*from));
                kept.extend(((a >= 0.0) != (b >= 0.0)).then(|| from.lerp(to, a / (a - b))));
            }
            kept
        })
    }

    /// Window x, y and z, and clip w.
    pub(super) fn window(&self, vertex: &Shaded) -> Vec4 {
        let [left, bottom, width, height] = self.pipeline.viewports[0];
        let [near, far] = self.pipeline.depth_ranges[0].map(|depth| depth as f32);
        let w = vertex.clip[3];
        let [x, y, z, _] = vertex.clip.map(|value| if w == 0.0 { value } else { value / w });
        let y = if self.pipeline.clip_origin == Origin::UpperLeft { -y } else { y };
        let z = if self.pipeline.clip_depth == ClipDepth::ZeroToOne { z } else { (z + 1.0) / 2.0 };
        [left + (x + 1.0) / 2.0 * width, bottom + (y + 1.0) / 2.0 * height, near + z.clamp(0.0, 1.0) * (far - near), w]
    }

    /// The face that a clipped polygon shows, where front is 0; `None` if it is empty or culled.
    pub(super) fn visible_face(&self, corners: &[Shaded]) -> Option<usize> {
        let area: f32 = edges(corners)
            .map(|(a, b)| (a.clip[0] * b.clip[1] - b.clip[0] * a.clip[1]) / (a.clip[3] * b.clip[3]))
            .sum();
        let face = usize::from((area > 0.0) != (self.pipeline.front_face == Winding::CounterClockwise));
        let culled =
            self.pipeline.enabled.has(Capability::CullFace) && self.pipeline.cull_face.indices().contains(&face);
        (corners.len() >= 3 && !culled).then_some(face)
    }
}

/// Each corner with the next.
pub(super) fn edges<T>(corners: &[T]) -> impl Iterator<Item = (&T, &T)> {
    corners.iter().zip(corners.iter().cycle().skip(1))
}
