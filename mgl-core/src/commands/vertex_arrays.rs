//! Vertex arrays and current attribute values (GL 4.6 §10.2, §10.3).

use mgl_state::{gl, gl_error, require};

use super::{bind_each, rebind};
use crate::context::Dirty;
use crate::objects::NameTable;
use crate::objects::buffer::name_of;
use crate::objects::vertex_array::{Attrib, MAX_ATTRIBS, MAX_RELATIVE_OFFSET, MAX_STRIDE, SLOTS, VertexArrayObject};
use crate::*;

pub(crate) struct VertexState {
    /// The objects, of which the first is vertex array 0. The one in use lies in `bound`, and a stand-in in its place.
    pub arrays: NameTable<Box<VertexArrayObject>>,
    pub bound: Box<VertexArrayObject>,
    pub bound_name: u32,
    pub current: [AttribValue; SLOTS],
}

impl Default for VertexState {
    fn default() -> Self {
        let mut arrays = NameTable::default();
        arrays.insert(0, Box::default());
        let mut current = [AttribValue::default(); SLOTS];
        // The normal; then the colour, the edge flag and the colour index.
        current[MAX_ATTRIBS + 2] = AttribValue::Float([0.0, 0.0, 1.0, 1.0]);
        for location in [3, 6, 7] {
            current[MAX_ATTRIBS + location] = AttribValue::Float([1.0; 4]);
        }
        Self { arrays, bound: Box::default(), bound_name: 0, current }
    }
}

impl VertexState {
    #[inline]
    pub fn array_mut(&mut self, array: Option<VertexArray>, has_array_zero: bool) -> Result<&mut VertexArrayObject> {
        require!(array.is_some() || has_array_zero, InvalidOperation, "the core profile has no vertex array 0");
        let name = array.map_or(0, VertexArray::name);
        if name == self.bound_name {
            return Ok(&mut self.bound);
        }
        let object = self.arrays.get_mut(name).map(Box::as_mut);
        object.ok_or_else(|| gl_error!(InvalidOperation, "{name} is not the name of a vertex array"))
    }
}

#[inline]
fn checked(what: &str, index: u32) -> Result<usize> {
    require!(
        (index as usize) < MAX_ATTRIBS,
        InvalidValue,
        "there is no vertex {what} {index}: there are {MAX_ATTRIBS}"
    );
    Ok(index as usize)
}

#[inline]
fn check_stride(stride: u32) -> Result<()> {
    require!(stride <= MAX_STRIDE, InvalidValue, "a stride of {stride} is above the limit of {MAX_STRIDE}");
    Ok(())
}

fn attrib_value(array: &VertexArrayObject, index: usize, name: u32) -> Option<Value> {
    let attrib = array.attribs[index];
    Some(match name {
        gl::VERTEX_ATTRIB_ARRAY_ENABLED => (array.enabled >> index & 1).into(),
        gl::VERTEX_ATTRIB_ARRAY_SIZE => {
            (if attrib.format.is_bgra() { gl::BGRA } else { attrib.format.components() }).into()
        }
        gl::VERTEX_ATTRIB_ARRAY_STRIDE => array.pointers[index].0.into(),
        gl::VERTEX_ATTRIB_ARRAY_TYPE => attrib.format.ty().to_gl().into(),
        gl::VERTEX_ATTRIB_ARRAY_NORMALIZED => (attrib.format.kind() == AttribKind::Normalized).into(),
        gl::VERTEX_ATTRIB_ARRAY_INTEGER => (attrib.format.kind() == AttribKind::Integer).into(),
        gl::VERTEX_ATTRIB_ARRAY_LONG => (attrib.format.kind() == AttribKind::Double).into(),
        gl::VERTEX_ATTRIB_ARRAY_DIVISOR => array.bindings[attrib.binding].divisor.into(),
        gl::VERTEX_ATTRIB_ARRAY_BUFFER_BINDING => name_of(&array.bindings[attrib.binding].buffer).into(),
        gl::VERTEX_ATTRIB_BINDING => attrib.binding.into(),
        gl::VERTEX_ATTRIB_RELATIVE_OFFSET => attrib.offset.into(),
        _ => return None,
    })
}

/// The state of a vertex buffer binding; `None` if the name is not one of it.
pub(super) fn binding_value(array: &VertexArrayObject, index: u32, name: u32) -> Result<Option<Value>> {
    let binding = || checked("binding", index).map(|index| &array.bindings[index]);
    Ok(Some(match name {
        gl::VERTEX_BINDING_OFFSET => binding()?.offset.into(),
        gl::VERTEX_BINDING_STRIDE => binding()?.stride.into(),
        gl::VERTEX_BINDING_DIVISOR => binding()?.divisor.into(),
        gl::VERTEX_BINDING_BUFFER => name_of(&binding()?.buffer).into(),
        _ => return Ok(None),
    }))
}

fn unknown_parameter(name: u32) -> Error {
    gl_error!(InvalidEnum, "{name:#06x} is not such a parameter of a vertex array")
}

impl Context {
    #[inline]
    pub(crate) fn point_slot(&mut self, index: usize, format: AttribFormat, stride: u32, offset: usize) -> Result<()> {
        check_stride(stride)?;
        require!(self.has_vertex_array(), InvalidOperation, "no vertex array is bound");
        let (buffer, compatibility) = (self.buffers.array_buffer(), self.is_compatibility());
        require!(buffer.is_some() || offset == 0 || compatibility, InvalidOperation, "no array buffer is bound");
        let array = &mut *self.vertices.bound;
        array.set_attrib(index, Attrib { format, offset: 0, binding: index });
        array.set_buffer(index, buffer, offset, if stride == 0 { format.bytes() } else { stride });
        (array.pointers[index], array.bindings[index].is_pointer) = ((stride, offset), buffer.is_none());
        self.dirty |= Dirty::VERTEX_ARRAY;
        Ok(())
    }

    /// Binds a vertex array that exists and has a low name, and tells whether that was possible.
    #[inline(always)]
    #[doc(hidden)]
    pub fn try_bind_vertex_array(&mut self, name: u32) -> bool {
        let vertices = &mut self.vertices;
        if name != vertices.bound_name {
            let Some([last, next]) = vertices.arrays.get_both([vertices.bound_name, name]) else { return false };
            // The last takes its own object back, and the next is left with the stand-in.
            std::mem::swap(last, &mut vertices.bound);
            std::mem::swap(next, &mut vertices.bound);
            vertices.bound_name = name;
            self.dirty |= Dirty::VERTEX_ARRAY;
        }
        true
    }

    #[cold]
    #[inline(never)]
    fn bind_any_vertex_array(&mut self, name: u32) -> Result<()> {
        require!(self.vertices.arrays.is_reserved(name), InvalidOperation, "{name} is not the name of a vertex array");
        let vertices = &mut self.vertices;
        for name in [std::mem::replace(&mut vertices.bound_name, name), name] {
            let place = vertices.arrays.bind(name, false, Box::default);
            place.into_iter().for_each(|place| std::mem::swap(place, &mut vertices.bound));
        }
        self.dirty |= Dirty::VERTEX_ARRAY;
        Ok(())
    }

    /// Whether a vertex array is bound that can be drawn from. The core profile has no vertex array 0.
    #[inline(always)]
    pub(crate) fn has_vertex_array(&self) -> bool {
        self.vertices.bound_name != 0 || self.is_compatibility()
    }

    /// A vertex array that is about to change.
    #[inline]
    fn edit_array(&mut self, array: Option<VertexArray>) -> Result<&mut VertexArrayObject> {
        self.dirty |= Dirty::VERTEX_ARRAY;
        self.vertices.array_mut(array, self.is_compatibility())
    }
}

impl VertexArrays for Context {
    fn create_vertex_array(&mut self) -> VertexArray {
        VertexArray(self.vertices.arrays.create(|_| Box::default()))
    }

    fn gen_vertex_array(&mut self) -> VertexArray {
        VertexArray(self.vertices.arrays.reserve())
    }

    fn delete_vertex_array(&mut self, array: VertexArray) {
        if self.vertices.bound_name == array.name() {
            // Vertex array 0 can always be bound.
            let _ = self.bind_vertex_array(None);
        }
        self.vertices.arrays.remove(array.name());
    }

    fn is_vertex_array(&mut self, array: VertexArray) -> bool {
        self.vertices.arrays.get(array.name()).is_some()
    }

    #[inline]
    fn bind_vertex_array(&mut self, array: Option<VertexArray>) -> Result<()> {
        let name = array.map_or(0, VertexArray::name);
        if self.try_bind_vertex_array(name) { Ok(()) } else { self.bind_any_vertex_array(name) }
    }

    #[inline]
    fn bound_vertex_array(&self) -> Option<VertexArray> {
        VertexArray::from_name(self.vertices.bound_name)
    }

    #[inline]
    fn set_vertex_array_attrib_enabled(&mut self, array: Option<VertexArray>, index: u32, enabled: bool) -> Result<()> {
        self.edit_array(array)?.switch(checked("attribute", index)?, enabled);
        Ok(())
    }

    fn vertex_array_attrib_format(
        &mut self,
        array: Option<VertexArray>,
        index: u32,
        format: AttribFormat,
        offset: u32,
    ) -> Result<()> {
        let array = self.edit_array(array)?;
        let index = checked("attribute", index)?;
        require!(
            offset <= MAX_RELATIVE_OFFSET,
            InvalidValue,
            "an offset of {offset} is above the limit of {MAX_RELATIVE_OFFSET}"
        );
        array.set_attrib(index, Attrib { format, offset, ..array.attribs[index] });
        Ok(())
    }

    fn vertex_array_attrib_binding(&mut self, array: Option<VertexArray>, index: u32, binding: u32) -> Result<()> {
        let array = self.edit_array(array)?;
        let (index, binding) = (checked("attribute", index)?, checked("binding", binding)?);
        array.set_attrib(index, Attrib { binding, ..array.attribs[index] });
        Ok(())
    }

    fn vertex_array_binding_divisor(&mut self, array: Option<VertexArray>, binding: u32, divisor: u32) -> Result<()> {
        self.edit_array(array)?.set_divisor(checked("binding", binding)?, divisor);
        Ok(())
    }

    #[inline]
    fn vertex_array_vertex_buffer(
        &mut self,
        array: Option<VertexArray>,
        binding: u32,
        buffer: Option<Buffer>,
        offset: usize,
        stride: u32,
    ) -> Result<()> {
        let compatibility = self.is_compatibility();
        let array = self.vertices.array_mut(array, compatibility)?;
        let binding = checked("binding", binding)?;
        check_stride(stride)?;
        let buffer = buffer.map(|buffer| self.buffers.bind(buffer, compatibility)).transpose()?;
        array.set_buffer(binding, buffer, offset, stride);
        self.dirty |= Dirty::VERTEX_ARRAY;
        Ok(())
    }

    fn vertex_array_vertex_buffers(
        &mut self,
        array: Option<VertexArray>,
        first: u32,
        buffers: &[Option<Buffer>],
        layout: Option<(&[isize], &[i32])>,
    ) -> Result<()> {
        self.edit_array(array)?;
        require!(
            first as usize + buffers.len() <= MAX_ATTRIBS,
            InvalidOperation,
            "there are only {MAX_ATTRIBS} vertex bindings"
        );
        let complete = layout.is_none_or(|(offsets, strides)| offsets.len().min(strides.len()) >= buffers.len());
        require!(complete, InvalidValue, "there are fewer offsets or strides than buffers");
        bind_each(buffers.iter().enumerate().map(|(entry, &buffer)| {
            let (offset, stride) = layout.map_or((0, 16), |(offsets, strides)| (offsets[entry], strides[entry]));
            require!(offset >= 0 && stride >= 0, InvalidValue, "an offset or stride is negative");
            buffer.map(|buffer| self.buffer_object(buffer)).transpose()?;
            self.vertex_array_vertex_buffer(array, first + entry as u32, buffer, offset as usize, stride as u32)
        }))
    }

    fn vertex_array_element_buffer(&mut self, array: Option<VertexArray>, buffer: Option<Buffer>) -> Result<()> {
        let buffer = buffer.map(|buffer| self.buffer_object(buffer)).transpose()?;
        rebind(&mut self.edit_array(array)?.elements, buffer.as_ref());
        Ok(())
    }

    #[inline]
    fn enable_vertex_attrib_array(&mut self, index: u32) -> Result<()> {
        self.set_vertex_array_attrib_enabled(self.bound_vertex_array(), checked("attribute", index)? as u32, true)
    }

    #[inline]
    fn disable_vertex_attrib_array(&mut self, index: u32) -> Result<()> {
        // Programs tidy up after they have unbound their vertex array, and desktop drivers let them.
        self.set_array_enabled(checked("attribute", index)?, false);
        Ok(())
    }

    #[inline]
    fn vertex_attrib_pointer(&mut self, index: u32, format: AttribFormat, stride: u32, offset: usize) -> Result<()> {
        self.point_slot(checked("attribute", index)?, format, stride, offset)
    }

    fn vertex_attrib_divisor(&mut self, index: u32, divisor: u32) -> Result<()> {
        checked("attribute", index)?;
        let array = self.bound_vertex_array();
        self.vertex_array_attrib_binding(array, index, index)?;
        self.vertex_array_binding_divisor(array, index, divisor)
    }

    #[inline]
    fn vertex_attrib(&mut self, index: u32, value: AttribValue) -> Result<()> {
        self.set_current_attribute(checked("attribute", index)?, value);
        Ok(())
    }

    fn get_vertex_attrib(&mut self, index: u32, name: u32) -> Result<Value> {
        let index = checked("attribute", index)?;
        if name != gl::CURRENT_VERTEX_ATTRIB {
            return attrib_value(&self.vertices.bound, index, name).ok_or_else(|| unknown_parameter(name));
        }
        require!(
            index > 0 || !self.is_compatibility(),
            InvalidOperation,
            "attribute 0 is the vertex, and has no current value"
        );
        Ok(match self.vertices.current[index] {
            AttribValue::Int(values) => Value::integers(values),
            AttribValue::Uint(values) => Value::integers(values),
            value => Value::floats(value.numbers()),
        })
    }

    fn get_vertex_attrib_pointer(&mut self, index: u32) -> Result<usize> {
        Ok(self.vertices.bound.pointers[checked("attribute", index)?].1)
    }

    fn get_vertex_array(&mut self, array: Option<VertexArray>, name: u32) -> Result<Value> {
        let array = self.vertices.array_mut(array, self.is_compatibility())?;
        if name == gl::ELEMENT_ARRAY_BUFFER_BINDING {
            Ok(name_of(&array.elements).into())
        } else {
            Err(unknown_parameter(name))
        }
    }

    fn get_vertex_array_indexed(&mut self, array: Option<VertexArray>, index: u32, name: u32) -> Result<Value> {
        let array = self.vertices.array_mut(array, self.is_compatibility())?;
        let value = attrib_value(array, checked("attribute", index)?, name).or(binding_value(array, index, name)?);
        value.ok_or_else(|| unknown_parameter(name))
    }
}
