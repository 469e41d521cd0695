//! Primitive types and indices.

use crate::gl_enum;

gl_enum! {
    /// How vertices form primitives. `Quads`, `QuadStrip` and `Polygon` belong to the compatibility profile.
    pub enum Primitive {
        Points = POINTS,
        Lines = LINES,
        LineLoop = LINE_LOOP,
        LineStrip = LINE_STRIP,
        Triangles = TRIANGLES,
        TriangleStrip = TRIANGLE_STRIP,
        TriangleFan = TRIANGLE_FAN,
        Quads = QUADS,
        QuadStrip = QUAD_STRIP,
        Polygon = POLYGON,
        LinesAdjacency = LINES_ADJACENCY,
        LineStripAdjacency = LINE_STRIP_ADJACENCY,
        TrianglesAdjacency = TRIANGLES_ADJACENCY,
        TriangleStripAdjacency = TRIANGLE_STRIP_ADJACENCY,
        Patches = PATCHES,
    }
}

gl_enum! {
    /// The kinds of primitive that are rasterised or captured.
    pub enum BasicPrimitive { Points = POINTS, Lines = LINES, Triangles = TRIANGLES }
}

#[doc(hidden)]
impl BasicPrimitive {
    /// How many vertices one has.
    pub const fn vertices(self) -> u32 {
        self.index() as u32 + 1
    }
}

#[doc(hidden)]
impl Primitive {
    /// Whether only the compatibility profile has it.
    pub const fn is_legacy(self) -> bool {
        matches!(self, Self::Quads | Self::QuadStrip | Self::Polygon)
    }

    /// What it is rasterised as if no shader changes that; `None` for patches.
    pub const fn basic(self) -> Option<BasicPrimitive> {
        Some(match self {
            Self::Patches => return None,
            Self::Points => BasicPrimitive::Points,
            Self::Lines | Self::LineLoop | Self::LineStrip | Self::LinesAdjacency | Self::LineStripAdjacency => {
                BasicPrimitive::Lines
            }
            _ => BasicPrimitive::Triangles,
        })
    }
}

gl_enum! {
    /// The type of a vertex index.
    pub enum IndexType { U8 = UNSIGNED_BYTE, U16 = UNSIGNED_SHORT, U32 = UNSIGNED_INT }
}

impl IndexType {
    /// The bytes in an index.
    pub const fn bytes(self) -> usize {
        1 << self.index()
    }

    /// The greatest index, which is also the fixed restart index.
    #[doc(hidden)]
    pub const fn greatest(self) -> u32 {
        u32::MAX >> (32 - 8 * self.bytes())
    }
}
