//! What the compatibility layer needs of vertex arrays.
//!
//! A slot is a generic attribute, from 0 to 15, or 16 plus the location of a conventional one such as the colour.

use crate::commands::replace;
use crate::context::Dirty;
use crate::draw::Run;
use crate::objects::buffer::name_of;
use crate::objects::vertex_array::{SLOTS, VertexArrayObject};
use crate::*;

/// How an array was specified.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ArrayState {
    /// Its format.
    pub format: AttribFormat,
    /// Its stride, as it was given.
    pub stride: u32,
    /// Its offset or address.
    pub offset: usize,
    /// The name of its buffer, or 0.
    pub buffer: u32,
}

/// A copy of some elements of an array.
#[derive(Default)]
pub struct ArrayElements {
    bytes: Vec<u8>,
    format: AttribFormat,
    stride: usize,
}

impl ArrayElements {
    /// How the elements are stored.
    pub fn format(&self) -> AttribFormat {
        self.format
    }

    /// The bytes from an element on, counted from the first that was read. There may be too few.
    #[inline]
    pub fn bytes(&self, index: u32) -> &[u8] {
        self.bytes.get(index as usize * self.stride..).unwrap_or_default()
    }

    /// An element, counted from the first that was read.
    pub fn get(&self, index: u32) -> AttribValue {
        self.format.decode(self.bytes(index))
    }
}

/// The bound vertex array and its contents.
pub struct SavedArrays(Option<VertexArray>, VertexArrayObject);

#[doc(hidden)]
impl Context {
    /// The current value of a slot.
    #[inline]
    pub fn current_attribute(&self, slot: usize) -> AttribValue {
        self.vertices.current[slot % SLOTS]
    }

    /// Sets the current value of a slot.
    #[inline]
    pub fn set_current_attribute(&mut self, slot: usize, value: AttribValue) {
        if replace(&mut self.vertices.current[slot % SLOTS], value) {
            self.dirty |= Dirty::CURRENT_ATTRIBS;
        }
    }

    /// As [`VertexArrays::vertex_attrib_pointer`], for any slot.
    #[inline]
    pub fn set_array(&mut self, slot: usize, format: AttribFormat, stride: u32, offset: usize) -> Result<()> {
        self.point_slot(slot % SLOTS, format, stride, offset)
    }

    /// Turns a slot's array on or off.
    #[inline]
    pub fn set_array_enabled(&mut self, slot: usize, enabled: bool) {
        self.vertices.bound.switch(slot % SLOTS, enabled);
        self.dirty |= Dirty::VERTEX_ARRAY;
    }

    /// A bit for each slot whose array is on.
    #[inline]
    pub fn enabled_arrays(&self) -> u32 {
        self.vertices.bound.enabled
    }

    /// How a slot's array was specified.
    pub fn array(&self, slot: usize) -> ArrayState {
        let array = &self.vertices.bound;
        let (attrib, (stride, offset)) = (array.attribs[slot % SLOTS], array.pointers[slot % SLOTS]);
        ArrayState { format: attrib.format, stride, offset, buffer: name_of(&array.bindings[attrib.binding].buffer) }
    }

    /// Copies the elements from `first` to `last` of a slot's array, as the first instance sees them.
    pub fn read_array(&mut self, slot: usize, [first, last]: [u32; 2], copy: &mut ArrayElements) -> Result<()> {
        let attrib = self.vertices.bound.attribs[slot % SLOTS];
        let binding = &self.vertices.bound.bindings[attrib.binding];
        let (stride, first, last) =
            if binding.divisor == 0 { (binding.stride as usize, first, last) } else { (0, 0, 0) };
        (copy.format, copy.stride) = (attrib.format, stride);
        self.read_elements(attrib, first as usize..(last as usize).saturating_add(1), &mut copy.bytes)
    }

    /// Copies indices from the element buffer or the application's memory.
    pub fn read_indices(&mut self, ty: IndexType, offset: usize, count: u32) -> Result<Vec<u32>> {
        let mut indices = Vec::new();
        self.load_indices(ty, Run { start: offset, count, base_vertex: 0 }, &mut Vec::new(), &mut indices)?;
        Ok(indices)
    }

    /// The index that restarts primitives, if one does.
    pub fn restarts_at(&self, ty: IndexType) -> Option<u32> {
        self.restart_index(ty)
    }

    /// The bound vertex array and its contents.
    pub fn save_arrays(&self) -> SavedArrays {
        SavedArrays(self.bound_vertex_array(), VertexArrayObject::clone(&self.vertices.bound))
    }

    /// Binds a saved vertex array and restores its contents, unless it has been deleted.
    pub fn restore_arrays(&mut self, SavedArrays(name, contents): SavedArrays) {
        if self.bind_vertex_array(name).is_ok() {
            *self.vertices.bound = contents;
            self.dirty |= Dirty::VERTEX_ARRAY;
        }
    }
}
