//! Rewriting indices: quads and polygons, line loops, byte indices, any restart index, the provoking vertex, and
//! polygons as their edges or corners.

use std::sync::Arc;

use mgl_hal::{self as hal, Topology};

use super::Scratch;
use crate::draw::Run;
use crate::objects::buffer::BufferStorage;
use crate::*;

/// The device's restart index, which stands for GL's in loaded indices.
pub(super) const RESTART: u32 = u32::MAX;

/// How primitives are to be written out as a list.
#[derive(Clone, Copy, PartialEq)]
struct Style {
    /// Whether GL takes flat values from the first vertex.
    first_provokes: bool,
    /// Whether the device does; `None` if there are no flat values.
    device_first: Option<bool>,
    polygon_mode: PolygonMode,
    /// Whether a geometry stage needs the adjacent vertices.
    keeps_adjacency: bool,
    patch_vertices: usize,
}

impl Style {
    fn line(self, [a, b]: [u32; 2], out: &mut Vec<u32>) {
        out.extend(if self.device_first.is_some_and(|first| first != self.first_provokes) { [b, a] } else { [a, b] });
    }

    /// A convex polygon, whose provoking vertex is at the first of two positions under the first-vertex convention.
    fn polygon(self, ring: &[u32], [first, last]: [usize; 2], out: &mut Vec<u32>) {
        let apex = if self.first_provokes { first } else { last };
        let after = |steps: usize| ring[(apex + steps) % ring.len()];
        match self.polygon_mode {
            _ if ring.len() < 3 => {}
            PolygonMode::Point => out.extend(ring),
            PolygonMode::Line => {
                out.extend((0..ring.len()).flat_map(|corner| [ring[corner], ring[(corner + 1) % ring.len()]]))
            }
            _ if ring.len() == 3 && self.device_first.is_none() => out.extend(ring),
            _ if self.device_first.unwrap_or(apex == 0) => {
                out.extend((1..ring.len() - 1).flat_map(|n| [after(0), after(n), after(n + 1)]))
            }
            _ => out.extend((1..ring.len() - 1).flat_map(|n| [after(n), after(n + 1), after(0)])),
        }
    }

    /// Writes the primitives of vertices between two restarts (GL 4.6 §10.1, table 13.2).
    fn write(self, mode: Primitive, v: &[u32], out: &mut Vec<u32>) {
        let mut whole = |size: usize| out.extend(&v[..v.len() - v.len() % size]);
        match mode {
            Primitive::Points => whole(1),
            Primitive::Patches => whole(self.patch_vertices),
            Primitive::LinesAdjacency if self.keeps_adjacency => whole(4),
            Primitive::TrianglesAdjacency if self.keeps_adjacency => whole(6),
            Primitive::Lines => v.chunks_exact(2).for_each(|v| self.line([v[0], v[1]], out)),
            Primitive::LinesAdjacency => v.chunks_exact(4).for_each(|v| self.line([v[1], v[2]], out)),
            Primitive::LineStripAdjacency => v.windows(4).for_each(|v| self.line([v[1], v[2]], out)),
            Primitive::LineStrip | Primitive::LineLoop => {
                v.windows(2).for_each(|v| self.line([v[0], v[1]], out));
                if let (Primitive::LineLoop, [first, .., last]) = (mode, v) {
                    self.line([*last, *first], out);
                }
            }
            Primitive::Triangles => v.chunks_exact(3).for_each(|v| self.polygon(v, [0, 2], out)),
            Primitive::TrianglesAdjacency => {
                v.chunks_exact(6).for_each(|v| self.polygon(&[v[0], v[2], v[4]], [0, 2], out))
            }
            Primitive::TriangleStrip => {
                v.windows(3).enumerate().for_each(|(n, v)| self.strip_triangle(n, [v[0], v[1], v[2]], out))
            }
            Primitive::TriangleStripAdjacency => {
                v.windows(6).step_by(2).enumerate().for_each(|(n, v)| self.strip_triangle(n, [v[0], v[2], v[4]], out));
            }
            Primitive::TriangleFan => {
                v.windows(2).skip(1).for_each(|edge| self.polygon(&[v[0], edge[0], edge[1]], [1, 2], out))
            }
            Primitive::Quads => v.chunks_exact(4).for_each(|v| self.polygon(v, [0, 3], out)),
            Primitive::QuadStrip => {
                v.windows(4).step_by(2).for_each(|v| self.polygon(&[v[0], v[1], v[3], v[2]], [0, 2], out))
            }
            _ => self.polygon(v, [0, 0], out),
        }
    }

    fn strip_triangle(self, number: usize, [a, b, c]: [u32; 3], out: &mut Vec<u32>) {
        if number.is_multiple_of(2) {
            self.polygon(&[a, b, c], [0, 2], out)
        } else {
            self.polygon(&[b, a, c], [1, 2], out)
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
}

/// The indices of so many quads, which every draw of quads without indices shares.
#[derive(Default)]
pub(crate) struct QuadIndices(Vec<(Style, u32, Arc<BufferStorage>)>);

impl Context {
    fn style(&self, mode: Primitive) -> Style {
        let mut polygon_mode = self.emulated_polygon_mode();
        // The device would show the diagonals. It must still draw them if it is to cull.
        if mode.is_legacy()
            && self.draw.key.reassembly.is_none()
            && self.polygon_mode_in_effect() == PolygonMode::Line
            && self.culled_faces() == [false; 2]
            && !self.draws_are_captured()
        {
            polygon_mode = PolygonMode::Line;
        }
        Style {
            first_provokes: self.pipeline.provoking_vertex == ProvokingVertex::First,
            device_first: (self.has_flat_values() && self.rasterises_input()).then(|| self.device_provokes_first()),
            polygon_mode,
            keeps_adjacency: !self.rasterises_input(),
            patch_vertices: self.pipeline.patch_vertices as usize,
        }
    }

    /// Reads a run's indices. Those beyond the element buffer are left out.
    pub(crate) fn load_indices(
        &mut self,
        ty: IndexType,
        run: Run,
        bytes: &mut Vec<u8>,
        indices: &mut Vec<u32>,
    ) -> Result<()> {
        self.read_source(
            self.vertices.bound.elements.clone(),
            run.start,
            (run.count as usize).saturating_mul(ty.bytes()),
            bytes,
        )?;
        indices.clear();
        match ty {
            IndexType::U8 => indices.extend(bytes.iter().map(|&index| u32::from(index))),
            IndexType::U16 => {
                indices.extend(bytes.as_chunks().0.iter().map(|&index| u32::from(u16::from_ne_bytes(index))))
            }
            _ => indices.extend(bytes.as_chunks().0.iter().map(|&index| u32::from_ne_bytes(index))),
        }
        Ok(())
    }

    /// Turns `scratch.indices` into a list of separate primitives, and tells of what kind.
    pub(super) fn decompose(&mut self, mode: Primitive, scratch: &mut Scratch) -> Topology {
        let style = self.style(mode);
        if style.polygon_mode != PolygonMode::Fill && self.culled_faces() != [false; 2] {
            self.debug_warning(
                "this device has no polygon modes, so the edges and corners of polygons are not culled".into(),
            );
        }
        scratch.rewritten.clear();
        if style.polygon_mode == PolygonMode::Fill || self.culled_faces() != [true; 2] {
            scratch
                .indices
                .split(|&index| index == RESTART)
                .for_each(|vertices| style.write(mode, vertices, &mut scratch.rewritten));
        }
        std::mem::swap(&mut scratch.indices, &mut scratch.rewritten);
        style.topology(mode)
    }

    /// For filled quads, a buffer of 32-bit indices and how many of them this many vertices need.
    pub(super) fn quad_indices(&mut self, mode: Primitive, vertices: u32) -> Result<Option<(hal::Buffer, u32)>> {
        const MOST_QUADS: u32 = 1 << 20;
        let (style, quads) = (self.style(mode), vertices / 4);
        if mode != Primitive::Quads || style.polygon_mode != PolygonMode::Fill || quads > MOST_QUADS {
            return Ok(None);
        }
        let position = self.draw.quad_indices.0.iter().position(|entry| entry.0 == style);
        if let Some((_, _, storage)) =
            position.map(|position| &self.draw.quad_indices.0[position]).filter(|entry| entry.1 >= quads)
        {
            return Ok(Some((storage.handle, 6 * quads)));
        }
        let capacity = quads.max(256).next_power_of_two();
        let mut indices = Vec::new();
        style.write(mode, &(0..4 * capacity).collect::<Vec<_>>(), &mut indices);
        let storage = Arc::new(BufferStorage::new(&self.device, 4 * indices.len(), hal::BufferUses::empty())?);
        self.device.check(self.queue.write_buffer(
            storage.handle,
            0,
            bytemuck::cast_slice(&indices),
            hal::WriteMode::Unsynchronized,
        ))?;
        let smaller = position.map(|position| self.draw.quad_indices.0.swap_remove(position).2);
        self.draw.stream.keep_until_recycled(smaller);
        self.draw.quad_indices.0.push((style, capacity, storage.clone()));
        Ok(Some((storage.handle, 6 * quads)))
    }
}
