//! The shapes of draws and of their primitives.

use mgl_hal::{DrawRange, State, Topology, VertexAttribute, VertexConversion, VertexFormat, VertexLayout, VertexType};

/// One draw of a multi-draw.
#[derive(Clone, Copy)]
pub struct Batch {
    pub range: DrawRange,
    pub instances: u32,
    pub base_instance: u32,
    pub draw_id: u32,
}

/// The vertices of a primitive, with the adjacent ones.
pub fn corners(topology: Topology, state: &State) -> u32 {
    [1, 2, 2, 2, 3, 3, 3, 4, 4, 6, 6, state.raster.patch_vertices.max(1).into()][topology as usize]
}

/// Separate primitives of so many vertices.
pub fn list(corners: u32) -> Topology {
    [Topology::Points, Topology::Lines, Topology::Triangles][corners.clamp(1, 3) as usize - 1]
}

/// The vertices from one primitive to the next.
pub fn step(topology: Topology, corners: u32) -> u32 {
    use Topology::*;
    match topology {
        LineLoop | LineStrip | TriangleStrip | TriangleFan | LineStripAdjacency => 1,
        TriangleStripAdjacency => 2,
        _ => corners,
    }
}

/// The primitives of one unbroken strip.
pub fn primitives(topology: Topology, corners: u32, vertices: u32) -> u32 {
    let closing = u32::from(topology == Topology::LineLoop);
    vertices.checked_sub(corners).map_or(0, |rest| rest / step(topology, corners) + 1 + closing)
}

/// Records of so many words, as attributes of four.
pub fn word_layout(words: u32) -> VertexLayout {
    let format =
        VertexFormat { ty: VertexType::U32, components: 4, conversion: VertexConversion::Integer, bgra: false };
    let mut layout =
        VertexLayout { locations: ((1u64 << (words / 4)) - 1) as u32, buffer_count: 1, ..VertexLayout::default() };
    layout.strides[0] = 4 * words as u16;
    for (attribute, location) in layout.attributes.iter_mut().zip(0..words as u16 / 4) {
        *attribute = VertexAttribute { format, offset: 16 * location, buffer: 0 };
    }
    layout
}
