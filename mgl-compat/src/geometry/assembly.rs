//! How vertices form points, lines and polygons (compatibility profile §10.1).

use super::{Run, VertexRows};
use mgl_state::vertex::Primitive as P;
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

/// How many of these vertices can take part in a primitive, and whether the primitives share none.
pub(super) fn whole_vertices(mode: P, count: u32) -> (u32, bool) {
    let size = match mode {
        P::Points => 1,
        P::Lines => 2,
        P::Triangles => 3,
        P::Quads | P::LinesAdjacency => 4,
        P::TrianglesAdjacency => 6,
        _ => return (count, false),
    };
    (count - count % size, true)
}

/// A point, a line or a polygon, by its number of corners.
pub(crate) struct Shape {
    pub corners: SmallVec<[u32; 4]>,
    /// The vertex whose colours a flat-shaded shape has.
    pub provoking: u32,
    /// Whether line stipple starts anew here.
    pub resets_stipple: bool,
    /// Whether edge flags apply.
    pub has_edge_flags: bool,
}

/// Adds a point, a line or a convex polygon to a list of separate primitives, and tells of what kind they are. Each
/// triangle ends with the provoking vertex.
pub(crate) fn list_corners(corners: &[u32], provoking: u32, list: &mut Vec<u32>) -> P {
    if let [_] | [_, _] = corners {
        list.extend_from_slice(corners);
        return [P::Points, P::Lines][corners.len() - 1];
    }
    let apex = corners.iter().position(|&corner| corner == provoking).unwrap_or(0);
    let after = |steps: usize| *corners.get(apex + steps).unwrap_or_else(|| &corners[apex + steps - corners.len()]);
    (1..corners.len() - 1).for_each(|n| list.extend_from_slice(&[after(n), after(n + 1), after(0)]));
    P::Triangles
}

impl VertexRows {
    /// Replaces `list` with indices that draw every run at once, if all are of one kind, and tells what they form.
    /// They are right for filled polygons whose last vertex provokes.
    pub fn join_runs(&self, list: &mut Vec<u32>) -> Option<P> {
        let kind = self.runs.first()?.mode.basic()?;
        if self.runs.iter().any(|run| run.mode.basic() != Some(kind)) {
            return None;
        }
        list.clear();
        let mut mode = None;
        for run in &self.runs {
            let Range { start, end } = run.vertices;
            // Text and old games are made of these, so they have loops of their own.
            match run.mode {
                P::TriangleStrip if end - start > 2 => (start + 2..end).for_each(|last| {
                    let odd = (last - start) % 2;
                    list.extend_from_slice(&[last - 2 + odd, last - 1 - odd, last]);
                }),
                P::TriangleFan if end - start > 2 => {
                    (start + 2..end).for_each(|last| list.extend_from_slice(&[start, last - 1, last]))
                }
                P::Quads => (start..end).step_by(4).for_each(|at| {
                    list.extend_from_slice(&[at, at + 1, at + 3, at + 1, at + 2, at + 3]);
                }),
                P::Polygon if end - start > 2 => {
                    (start + 2..end).for_each(|last| list.extend_from_slice(&[last - 1, last, start]))
                }
                _ => {
                    run.shapes(true).for_each(|shape| mode = Some(list_corners(&shape.corners, shape.provoking, list)));
                    continue;
                }
            }
            mode = Some(P::Triangles);
        }
        mode.filter(|_| u32::try_from(list.len()).is_ok())
    }
}

impl Run {
    /// Its shapes. Patches have none.
    pub fn shapes(&self, last_provokes: bool) -> impl Iterator<Item = Shape> {
        let (mode, start, count) = (self.mode, self.vertices.start, self.vertices.len() as u32);
        (0..count).map_while(move |at| {
            let odd = at % 2;
            // The corners, the first and the last provoking vertex, and how many vertices the shape needs.
            let (mut corners, first, last, needs): (SmallVec<[u32; 4]>, _, _, _) = match mode {
                P::Points => (smallvec![at], at, at, at + 1),
                P::Lines => (smallvec![2 * at, 2 * at + 1], 2 * at, 2 * at + 1, 2 * at + 2),
                P::LineStrip => (smallvec![at, at + 1], at, at + 1, at + 2),
                P::LineLoop => (smallvec![at, (at + 1) % count], at, (at + 1) % count, 2),
                P::LinesAdjacency => (smallvec![4 * at + 1, 4 * at + 2], 4 * at + 1, 4 * at + 2, 4 * at + 4),
                P::LineStripAdjacency => (smallvec![at + 1, at + 2], at + 1, at + 2, at + 4),
                P::Triangles => (smallvec![3 * at, 3 * at + 1, 3 * at + 2], 3 * at, 3 * at + 2, 3 * at + 3),
                P::TriangleStrip => (smallvec![at + odd, at + 1 - odd, at + 2], at, at + 2, at + 3),
                P::TriangleFan => (smallvec![0, at + 1, at + 2], at + 1, at + 2, at + 3),
                P::TrianglesAdjacency => (smallvec![6 * at, 6 * at + 2, 6 * at + 4], 6 * at, 6 * at + 4, 6 * at + 6),
                P::TriangleStripAdjacency => {
                    (smallvec![2 * (at + odd), 2 * (at + 1 - odd), 2 * at + 4], 2 * at, 2 * at + 4, 2 * at + 6)
                }
                P::Quads => ((4 * at..4 * at + 4).collect(), 4 * at, 4 * at + 3, 4 * at + 4),
                P::QuadStrip => (smallvec![2 * at, 2 * at + 1, 2 * at + 3, 2 * at + 2], 2 * at, 2 * at + 3, 2 * at + 4),
                P::Polygon if at == 0 => ((0..count).collect(), 0, 0, 3),
                _ => return None,
            };
            corners.iter_mut().for_each(|corner| *corner += start);
            (needs <= count).then(|| Shape {
                corners,
                provoking: start + if last_provokes { last } else { first },
                resets_stipple: at == 0 || !matches!(mode, P::LineStrip | P::LineLoop | P::LineStripAdjacency),
                has_edge_flags: matches!(mode, P::Triangles | P::Quads | P::Polygon),
            })
        })
    }
}
