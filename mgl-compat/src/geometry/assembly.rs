//! How vertices form points, lines and polygons (compatibility profile §10.1).

use super::Run;
use mgl_state::vertex::Primitive as P;
use smallvec::{SmallVec, smallvec};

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

impl Run {
    /// Its shapes. Patches have none.
    pub fn shapes(&self, last_provokes: bool) -> impl Iterator<Item = Shape> {
        let (mode, start, count) = (self.mode, self.vertices.start, self.vertices.len() as u32);
        (0..count).map_while(move |at| {
            let odd = at % 2;
            // The corners, the first and the last provoking vertex, and how many vertices the shape needs.
            let (corners, first, last, needs): (SmallVec<[u32; 4]>, _, _, _) = match mode {
                P::Points => (smallvec![at], at, at, at + 1),
                P::Lines => (smallvec![2 * at, 2 * at + 1], 2 * at, 2 * at + 1, 2 * at + 2),
                P::LineStrip => (smallvec![at, at + 1], at, at + 1, at + 2),
                P::LineLoop => (smallvec![at, (at + 1) % count], at, (at + 1) % count, 2),
                P::LinesAdjacency => (smallvec![4 * at + 1, 4 * at + 2], 4 * at + 1, 4 * at + 2, 4 * at + 4),
                P::LineStripAdjacency => (smallvec![at + 1, at + 2], at + 1, at + 2, at + 4),
                P::Triangles => ((3 * at..3 * at + 3).collect(), 3 * at, 3 * at + 2, 3 * at + 3),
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
            (needs <= count).then(|| Shape {
                corners: corners.into_iter().map(|corner| start + corner).collect(),
                provoking: start + if last_provokes { last } else { first },
                resets_stipple: at == 0 || !matches!(mode, P::LineStrip | P::LineLoop | P::LineStripAdjacency),
                has_edge_flags: matches!(mode, P::Triangles | P::Quads | P::Polygon),
            })
        })
    }
}
