//! All chunks' vertices in one buffer, drawn with one call.

use anyhow::Result;
use mgl_core::prelude::*;

use crate::world::Vertex;

pub struct Arena {
    array: VertexArray,
    counts: Vec<i32>,
    offsets: Vec<usize>,
    base_vertices: Vec<i32>,
}

impl Arena {
    /// Uploads meshes of quads.
    pub fn new(gl: &mut dyn Gl, meshes: Vec<Vec<Vertex>>) -> Result<Self> {
        let longest = meshes.iter().map(Vec::len).max().unwrap_or(0);
        let (vertices, staging, indices) = (gl.create_buffer(), gl.create_buffer(), gl.create_buffer());
        gl.buffer_storage_size(
            vertices,
            meshes.iter().map(|mesh| size_of_val(&mesh[..])).sum(),
            StorageFlags::empty(),
        )?;
        let staging_bytes = longest * size_of::<Vertex>();
        gl.buffer_storage_size(
            staging,
            staging_bytes,
            StorageFlags::MAP_WRITE | StorageFlags::MAP_PERSISTENT | StorageFlags::MAP_COHERENT,
        )?;
        let map = gl.map_buffer_range(
            staging,
            0,
            staging_bytes,
            MapFlags::WRITE | MapFlags::PERSISTENT | MapFlags::COHERENT,
        )?;

        let (mut base_vertices, mut used) = (Vec::new(), 0);
        for mesh in &meshes {
            map.write(0, bytemuck::cast_slice(mesh))?;
            gl.copy_buffer_sub_data(staging, vertices, 0, used * size_of::<Vertex>(), size_of_val(&mesh[..]))?;
            // The next mesh may be written only once this one has been copied.
            let fence = gl.fence_sync()?;
            gl.client_wait_sync(fence, std::time::Duration::MAX)?;
            gl.delete_sync(fence)?;
            base_vertices.push(used as i32);
            used += mesh.len();
        }
        gl.delete_buffer(staging);

        let quads: Vec<u32> =
            (0..longest as u32).step_by(4).flat_map(|first| [0, 1, 2, 0, 2, 3].map(|corner| first + corner)).collect();
        gl.buffer_storage(indices, bytemuck::cast_slice(&quads), StorageFlags::empty())?;
        let array = gl.create_vertex_array();
        gl.vertex_array_element_buffer(Some(array), Some(indices))?;
        gl.vertex_array_vertex_buffer(Some(array), 0, Some(vertices), 0, size_of::<Vertex>() as u32)?;
        gl.vertex_array_attrib_format(Some(array), 0, AttribFormat::new(4, AttribType::U8, AttribKind::Integer)?, 0)?;
        gl.set_vertex_array_attrib_enabled(Some(array), 0, true)?;
        let counts = meshes.iter().map(|mesh| mesh.len() as i32 / 4 * 6).collect();
        Ok(Self { array, counts, offsets: vec![0; meshes.len()], base_vertices })
    }

    pub fn draw(&self, gl: &mut dyn Gl) -> Result<()> {
        gl.bind_vertex_array(Some(self.array))?;
        Ok(gl.multi_draw_elements(
            Primitive::Triangles,
            &self.counts,
            IndexType::U32,
            &self.offsets,
            Some(&self.base_vertices),
        )?)
    }
}
