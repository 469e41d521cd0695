//! How a run of vertices is written out as separate primitives (GL 4.6 §10.1, table 13.2).
//!
//! A window slides over the vertices, and each of its stops gives the same corners. The host and the kernel both
//! follow that description, so the rules stand only here.

use mgl_hal::Topology;
use smallvec::SmallVec;

use crate::{BasicPrimitive, PolygonMode, Primitive};

/// The corner that is the first vertex of the whole strip.
const APEX: u8 = u8::MAX;
const MOST_CORNERS: usize = 8;

type Corners = SmallVec<[u8; MOST_CORNERS]>;

/// What the written primitives must be like.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Style {
    /// Whether GL takes flat values from the first vertex.
    pub first_provokes: bool,
    /// Whether that vertex must be written first, or last; `None` if the order does not matter.
    pub device_first: Option<bool>,
    pub polygon_mode: PolygonMode,
    /// Whether a geometry stage needs the adjacent vertices.
    pub keeps_adjacency: bool,
    pub patch_vertices: u8,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Pattern {
    pub topology: Topology,
    /// The vertices in the window.
    pub size: u32,
    /// How far it moves.
    pub step: u32,
    /// A strip with fewer vertices gives nothing.
    least: u32,
    /// Whether the window goes on past the last vertex to the first.
    wraps: bool,
    /// The indices that each stop gives.
    pub len: u32,
    /// Their places in the window, at even and at odd stops. A longer list is the window itself.
    corners: [[u8; MOST_CORNERS]; 2],
}

impl Style {
    fn line(self, [a, b]: [u8; 2]) -> Corners {
        let reversed = self.device_first.is_some_and(|first| first != self.first_provokes);
        Corners::from_slice(&if reversed { [b, a] } else { [a, b] })
    }

    /// A convex polygon, whose provoking vertex is at the first of two positions under the first-vertex convention.
    fn polygon(self, ring: &[u8], [first, last]: [usize; 2]) -> Corners {
        let apex = if self.first_provokes { first } else { last };
        let after = |steps: usize| ring[(apex + steps) % ring.len()];
        match self.polygon_mode {
            PolygonMode::Point => ring.into(),
            PolygonMode::Line => (0..ring.len()).flat_map(|at| [ring[at], ring[(at + 1) % ring.len()]]).collect(),
            _ if ring.len() == 3 && self.device_first.is_none() => ring.into(),
            _ if self.device_first.unwrap_or(apex == 0) => {
                (1..ring.len() - 1).flat_map(|n| [after(0), after(n), after(n + 1)]).collect()
            }
            _ => (1..ring.len() - 1).flat_map(|n| [after(n), after(n + 1), after(0)]).collect(),
        }
    }

    fn topology(self, mode: Primitive) -> Topology {
        match (mode.basic(), self.polygon_mode) {
            (None, _) => Topology::Patches,
            _ if self.keeps_adjacency && matches!(mode, Primitive::LinesAdjacency | Primitive::TrianglesAdjacency) => {
                crate::draw::topology(mode)
            }
            (Some(BasicPrimitive::Points), _) | (_, PolygonMode::Point) => Topology::Points,
            (Some(BasicPrimitive::Lines), _) | (_, PolygonMode::Line) => Topology::Lines,
            _ => Topology::Triangles,
        }
    }

    pub fn pattern(self, mode: Primitive) -> Pattern {
        use Primitive::*;
        let whole = |size: u8| (size, size, (0..size).collect());
        let (size, step, even): (u8, u8, Corners) = match (mode, self.polygon_mode) {
            (Points, _) | (Polygon, PolygonMode::Point) => whole(1),
            (Patches, _) => whole(self.patch_vertices.max(1)),
            (LinesAdjacency, _) if self.keeps_adjacency => whole(4),
            (TrianglesAdjacency, _) if self.keeps_adjacency => whole(6),
            (Lines, _) => (2, 2, self.line([0, 1])),
            (LineStrip | LineLoop, _) => (2, 1, self.line([0, 1])),
            (LinesAdjacency, _) => (4, 4, self.line([1, 2])),
            (LineStripAdjacency, _) => (4, 1, self.line([1, 2])),
            (Triangles, _) => (3, 3, self.polygon(&[0, 1, 2], [0, 2])),
            (TriangleStrip, _) => (3, 1, self.polygon(&[0, 1, 2], [0, 2])),
            (TriangleFan, _) => (3, 1, self.polygon(&[APEX, 1, 2], [1, 2])),
            (TrianglesAdjacency, _) => (6, 6, self.polygon(&[0, 2, 4], [0, 2])),
            (TriangleStripAdjacency, _) => (6, 2, self.polygon(&[0, 2, 4], [0, 2])),
            (Quads, _) => (4, 4, self.polygon(&[0, 1, 2, 3], [0, 3])),
            (QuadStrip, _) => (4, 2, self.polygon(&[0, 1, 3, 2], [0, 2])),
            (_, PolygonMode::Line) => (2, 1, Corners::from_slice(&[0, 1])),
            _ => (3, 1, self.polygon(&[APEX, 1, 2], [0, 0])),
        };
        let odd = match mode {
            TriangleStrip => self.polygon(&[1, 0, 2], [1, 2]),
            TriangleStripAdjacency => self.polygon(&[2, 0, 4], [1, 2]),
            _ => even.clone(),
        };
        Pattern {
            topology: self.topology(mode),
            size: size.into(),
            step: step.into(),
            least: if mode == Polygon { 3 } else { size.into() },
            wraps: mode == LineLoop || mode == Polygon && self.polygon_mode == PolygonMode::Line,
            len: even.len() as u32,
            corners: [even, odd].map(|corners| std::array::from_fn(|at| corners.get(at).copied().unwrap_or(0))),
        }
    }
}

impl Pattern {
    /// Leaves every index where it is.
    pub fn unchanged(topology: Topology) -> Self {
        Self { topology, size: 1, step: 1, least: 1, wraps: false, len: 1, corners: Default::default() }
    }

    /// How many indices a strip of this many vertices gives.
    pub fn indices(&self, vertices: u32) -> u64 {
        let stops = match vertices {
            _ if vertices < self.least => 0,
            _ if self.wraps => vertices,
            _ => (vertices - self.size) / self.step + 1,
        };
        u64::from(stops) * u64::from(self.len)
    }

    /// Whether a longer strip only adds to what a shorter one gives.
    pub fn only_grows(&self) -> bool {
        !self.wraps
    }

    /// Whether no primitive shares a vertex with another, so that any whole number of them can be skipped.
    pub fn is_list(&self) -> bool {
        self.size == self.step && self.least == self.size
    }

    /// Writes the indices of a strip whose vertices `index` gives.
    pub fn write(&self, vertices: u32, index: impl Fn(u32) -> u32, out: &mut Vec<u32>) {
        for stop in 0..(self.indices(vertices) / u64::from(self.len)) as u32 {
            let corners = &self.corners[stop as usize % 2];
            out.extend((0..self.len).map(|at| match corners.get(at as usize) {
                _ if self.len as usize > MOST_CORNERS => index(stop * self.step + at),
                Some(&corner) if corner != APEX => index((stop * self.step + u32::from(corner)) % vertices),
                _ => index(0),
            }));
        }
    }

    /// The kernel's arguments from `SIZE` to `LENGTH`, and its `CORNERS`.
    pub fn words(&self) -> ([u32; 5], [u32; 4]) {
        let corners = self.corners.as_flattened().as_chunks().0;
        (
            [self.size, self.step, self.least, self.wraps.into(), self.len],
            std::array::from_fn(|word| u32::from_le_bytes(corners[word])),
        )
    }
}
