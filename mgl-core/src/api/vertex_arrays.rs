//! Vertex arrays and current attribute values (GL 4.6 §10.2, §10.3).

pub use mgl_state::vertex::{AttribFormat, AttribKind, AttribType, AttribValue};

use super::{Buffer, Sealed, Value, VertexArray};
use crate::Result;

/// Vertex arrays and current attribute values (GL 4.6 §10.2, §10.3).
///
/// `None` names vertex array 0, which only the compatibility profile has.
pub trait VertexArrays: Sealed {
    /// Makes a vertex array.
    fn create_vertex_array(&mut self) -> VertexArray;
    /// Reserves a name, which becomes a vertex array when it is first bound.
    fn gen_vertex_array(&mut self) -> VertexArray;
    /// Deletes a vertex array. An unknown name is ignored.
    fn delete_vertex_array(&mut self, array: VertexArray);
    /// Whether this names a vertex array.
    fn is_vertex_array(&mut self, array: VertexArray) -> bool;
    /// Chooses the vertex array that draws read.
    fn bind_vertex_array(&mut self, array: Option<VertexArray>) -> Result<()>;
    /// The vertex array that is bound.
    fn bound_vertex_array(&self) -> Option<VertexArray>;

    /// Turns an attribute's array on or off.
    fn set_vertex_array_attrib_enabled(&mut self, array: Option<VertexArray>, index: u32, enabled: bool) -> Result<()>;
    /// Sets an attribute's format, and its offset within a vertex.
    fn vertex_array_attrib_format(
        &mut self,
        array: Option<VertexArray>,
        index: u32,
        format: AttribFormat,
        offset: u32,
    ) -> Result<()>;
    /// Chooses the binding that an attribute reads.
    fn vertex_array_attrib_binding(&mut self, array: Option<VertexArray>, index: u32, binding: u32) -> Result<()>;
    /// Makes a binding step once for this many instances, or with each vertex if 0.
    fn vertex_array_binding_divisor(&mut self, array: Option<VertexArray>, binding: u32, divisor: u32) -> Result<()>;
    /// Sets a binding's buffer.
    fn vertex_array_vertex_buffer(
        &mut self,
        array: Option<VertexArray>,
        binding: u32,
        buffer: Option<Buffer>,
        offset: usize,
        stride: u32,
    ) -> Result<()>;
    /// Sets consecutive bindings' buffers, with the offsets and strides in `layout`; without it they are reset.
    /// An entry that fails does not stop the others.
    fn vertex_array_vertex_buffers(
        &mut self,
        array: Option<VertexArray>,
        first: u32,
        buffers: &[Option<Buffer>],
        layout: Option<(&[isize], &[i32])>,
    ) -> Result<()>;
    /// Sets the buffer of indices.
    fn vertex_array_element_buffer(&mut self, array: Option<VertexArray>, buffer: Option<Buffer>) -> Result<()>;

    /// Turns on an array of the bound vertex array.
    fn enable_vertex_attrib_array(&mut self, index: u32) -> Result<()>;
    /// Turns off an array of the bound vertex array. With none bound, that is no error.
    fn disable_vertex_attrib_array(&mut self, index: u32) -> Result<()>;
    /// Makes an attribute of the bound vertex array read the bound array buffer. A stride of 0 means packed.
    fn vertex_attrib_pointer(&mut self, index: u32, format: AttribFormat, stride: u32, offset: usize) -> Result<()>;
    /// Sets the divisor of an attribute of the bound vertex array.
    fn vertex_attrib_divisor(&mut self, index: u32, divisor: u32) -> Result<()>;
    /// Sets the value that an attribute has while its array is off.
    fn vertex_attrib(&mut self, index: u32, value: AttribValue) -> Result<()>;

    /// `glGetVertexAttrib*`.
    fn get_vertex_attrib(&mut self, index: u32, name: u32) -> Result<Value>;
    /// The offset that an attribute was last given with its format.
    fn get_vertex_attrib_pointer(&mut self, index: u32) -> Result<usize>;
    /// `glGetVertexArrayiv`.
    fn get_vertex_array(&mut self, array: Option<VertexArray>, name: u32) -> Result<Value>;
    /// `glGetVertexArrayIndexed*`.
    fn get_vertex_array_indexed(&mut self, array: Option<VertexArray>, index: u32, name: u32) -> Result<Value>;
}
