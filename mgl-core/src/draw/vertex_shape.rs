//! The shape of a vertex array: all that matters of it but which bytes it reads.
//!
//! A world's chunks have thousands of vertex arrays and one shape. Shapes are interned, so a draw sees from one number
//! that the array bound now is fed like the last.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use mgl_hal::Capabilities;
use mgl_transpile::AttributeKey;
use rustc_hash::FxHashMap;

use super::vertex_formats::attribute_key;
use crate::AttribFormat;
use crate::objects::vertex_array::{MAX_ATTRIBS, MAX_RELATIVE_OFFSET, SLOTS, VertexArrayObject};

/// The most shapes, or plans, that a context remembers.
pub(super) const REMEMBERED: usize = 1024;

/// One enabled array.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Array {
    slot: u8,
    /// Its own binding, or that of an earlier array which it is interleaved with.
    binding: u8,
    /// The low bits of the binding's offset.
    pub misalignment: u8,
    pub in_buffer: bool,
    pub format: AttribFormat,
    /// From the binding's offset.
    pub offset: u16,
    pub stride: u16,
    pub divisor: u32,
}

impl Hash for Array {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let kind = [self.slot, self.format.ty() as u8, self.format.components() as u8, self.binding];
        state.write_u64(
            u64::from(u32::from_ne_bytes(kind)) << 32 | u64::from(self.stride) << 16 | u64::from(self.offset),
        );
    }
}

impl Array {
    pub fn slot(&self) -> usize {
        self.slot.into()
    }

    pub fn binding(&self) -> usize {
        self.binding.into()
    }
}

pub(crate) struct Shape {
    /// Never 0, and no other shape of the context ever has it.
    pub(super) id: u64,
    pub(super) arrays: Box<[Array]>,
    /// A bit for the slot of each.
    pub(super) enabled: u32,
    pub(super) key: AttributeKey,
}

impl Shape {
    /// The slot that feeds a vertex input. Attribute 0 and the position stand for each other.
    pub(super) fn slot_of(&self, attribute: u32, builtin: bool) -> usize {
        let conventional =
            if attribute == 0 { self.enabled & (1 << MAX_ATTRIBS | 1) == 1 << MAX_ATTRIBS } else { builtin };
        attribute as usize % MAX_ATTRIBS + if conventional { MAX_ATTRIBS } else { 0 }
    }
}

#[derive(Default)]
pub(super) struct Shapes {
    known: FxHashMap<Box<[Array]>, Arc<Shape>>,
    made: u64,
    described: Vec<Array>,
}

/// Lists the enabled arrays, and tells whether any is read through another's binding.
///
/// `glVertexAttribPointer` gives each of a vertex's attributes its own binding. The device gets them as one buffer.
fn describe(object: &VertexArrayObject, arrays: &mut Vec<Array>) -> bool {
    arrays.clear();
    let (mut slots, mut last, mut joins) = (object.enabled, None, false);
    while slots != 0 {
        let slot = slots.trailing_zeros() as usize;
        slots &= slots - 1;
        let attrib = &object.attribs[slot % SLOTS];
        let own = &object.bindings[attrib.binding % SLOTS];
        let joined = last.and_then(|last: usize| {
            let other = &object.bindings[last % SLOTS];
            let offset = own.offset.checked_sub(other.offset)?.saturating_add(attrib.offset as usize);
            let is_interleaved = Arc::ptr_eq(own.buffer.as_ref()?, other.buffer.as_ref()?)
                && offset <= MAX_RELATIVE_OFFSET as usize
                && offset as u32 + attrib.format.bytes() <= own.stride
                && (own.stride, own.divisor, 0) == (other.stride, other.divisor, other.offset % 4);
            is_interleaved.then_some((last, offset as u32))
        });
        let (binding, offset) = joined.unwrap_or((attrib.binding, attrib.offset));
        (last, joins) = (Some(binding), joins || binding != attrib.binding);
        arrays.push(Array {
            slot: slot as u8,
            binding: binding as u8,
            misalignment: (object.bindings[binding % SLOTS].offset % 4) as u8,
            in_buffer: own.buffer.is_some(),
            format: attrib.format,
            offset: offset as u16,
            stride: own.stride as u16,
            divisor: own.divisor,
        });
    }
    joins
}

impl Shapes {
    /// Brings a vertex array's shape up to date.
    #[inline]
    pub fn settle(&mut self, object: &mut VertexArrayObject, capabilities: &Capabilities) {
        if object.shape_id == 0 {
            self.find(object, capabilities);
        }
    }

    fn find(&mut self, object: &mut VertexArrayObject, capabilities: &Capabilities) {
        let joins_bindings = describe(object, &mut self.described);
        let arrays = self.described.as_slice();
        // Older programs turn their arrays off after each draw, and on again before the next.
        if object.shape.as_ref().is_none_or(|shape| *shape.arrays != *arrays) {
            object.shape = self.known.get(arrays).cloned().or_else(|| {
                if self.known.len() >= REMEMBERED {
                    self.known.clear();
                }
                self.made += 1;
                let (enabled, key) = (object.enabled, attribute_key(arrays, object.enabled, capabilities));
                let shape = Arc::new(Shape { id: self.made, arrays: arrays.into(), enabled, key });
                self.known.insert(arrays.into(), shape.clone());
                Some(shape)
            });
        }
        (object.shape_id, object.joins_bindings) = (object.shape.as_ref().map_or(0, |shape| shape.id), joins_bindings);
    }
}
