//! Vertex array objects.

use std::sync::Arc;

use mgl_hal as hal;
use mgl_state::vertex::AttribFormat;

use super::buffer::{BufferObject, holds};
use crate::draw::Shape;
use crate::raw::client::FIRST_ADDRESS;

/// The number of attributes, and of bindings.
pub(crate) const MAX_ATTRIBS: usize = 16;
/// The generic attributes, and after them the compatibility profile's conventional ones, by their locations.
pub(crate) const SLOTS: usize = 2 * MAX_ATTRIBS;
pub(crate) const MAX_STRIDE: u32 = 2048;
pub(crate) const MAX_RELATIVE_OFFSET: u32 = 2047;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Attrib {
    pub format: AttribFormat,
    pub offset: u32,
    pub binding: usize,
}

#[derive(Clone)]
pub(crate) struct Binding {
    pub buffer: Option<Arc<BufferObject>>,
    pub offset: usize,
    pub stride: u32,
    pub divisor: u32,
    /// Whether `offset` was given as a pointer while no buffer was bound.
    pub is_pointer: bool,
}

impl Binding {
    /// Where the device reads from; `None` if the buffer is missing, mapped or too short.
    #[inline(always)]
    pub fn start(&self) -> Option<hal::BufferOffset> {
        let (buffer, size) = self.buffer.as_ref()?.for_draws();
        (self.offset < size).then_some(hal::BufferOffset { buffer, offset: self.offset as u64 })
    }

    /// Whether both are in one buffer, or both in the application's memory.
    #[inline(always)]
    pub fn shares_storage_with(&self, other: &Self) -> bool {
        self.buffer.as_ref().map(Arc::as_ptr) == other.buffer.as_ref().map(Arc::as_ptr)
            && (self.buffer.is_some() || self.address().is_some() && other.address().is_some())
    }

    /// Where a client array is. An offset that has lost its buffer is no address.
    pub fn address(&self) -> Option<usize> {
        Some(self.offset).filter(|&address| self.is_pointer && address >= FIRST_ADDRESS)
    }
}

#[derive(Clone)]
pub(crate) struct VertexArrayObject {
    /// A bit for each attribute whose array is on.
    pub enabled: u32,
    pub attribs: [Attrib; SLOTS],
    pub bindings: [Binding; SLOTS],
    pub elements: Option<Arc<BufferObject>>,
    /// Its shape at its last draw.
    pub shape: Option<Arc<Shape>>,
    /// The id of that, or 0 once more has changed than which bytes are read.
    pub shape_id: u64,
    /// Whether the shape reads an array through another's binding, and so depends on buffers and offsets too.
    pub joins_bindings: bool,
    /// The stride and offset that `glVertexAttribPointer` was last given, for queries.
    pub pointers: [(u32, usize); SLOTS],
    pub label: String,
}

impl Default for VertexArrayObject {
    fn default() -> Self {
        Self {
            enabled: 0,
            attribs: std::array::from_fn(|binding| Attrib { binding, ..Attrib::default() }),
            bindings: std::array::from_fn(|_| Binding {
                buffer: None,
                offset: 0,
                stride: 16,
                divisor: 0,
                is_pointer: false,
            }),
            elements: None,
            shape: None,
            shape_id: 0,
            joins_bindings: false,
            pointers: [(0, 0); SLOTS],
            label: String::new(),
        }
    }
}

impl VertexArrayObject {
    #[inline]
    pub fn set_enabled(&mut self, enabled: u32) {
        if std::mem::replace(&mut self.enabled, enabled) != enabled {
            self.shape_id = 0;
        }
    }

    #[inline]
    pub fn switch(&mut self, slot: usize, enabled: bool) {
        self.set_enabled(self.enabled & !(1 << slot) | u32::from(enabled) << slot);
    }

    #[inline]
    pub fn set_attrib(&mut self, index: usize, attrib: Attrib) {
        if std::mem::replace(&mut self.attribs[index], attrib) != attrib {
            self.shape_id = 0;
        }
    }

    pub fn set_divisor(&mut self, binding: usize, divisor: u32) {
        if std::mem::replace(&mut self.bindings[binding].divisor, divisor) != divisor {
            self.shape_id = 0;
        }
    }

    #[inline]
    pub fn set_buffer(&mut self, binding: usize, buffer: Option<&Arc<BufferObject>>, offset: usize, stride: u32) {
        let binding = &mut self.bindings[binding];
        let reshapes =
            (binding.buffer.is_some(), binding.offset % 4, binding.stride) != (buffer.is_some(), offset % 4, stride);
        let moves = crate::commands::rebind(&mut binding.buffer, buffer) || binding.offset != offset;
        if reshapes || moves && self.joins_bindings {
            self.shape_id = 0;
        }
        (binding.offset, binding.stride, binding.is_pointer) = (offset, stride, false);
    }

    /// Lets go of a deleted buffer.
    pub fn detach(&mut self, buffer: &Arc<BufferObject>) {
        self.elements.take_if(|elements| Arc::ptr_eq(elements, buffer));
        for binding in self.bindings.iter_mut().filter(|binding| holds(&binding.buffer, buffer)) {
            (binding.buffer, self.shape_id) = (None, 0);
        }
    }
}
