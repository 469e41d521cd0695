//! The shape of a vertex array: all that matters of it but which bytes it reads.
//!
//! A world's chunks have thousands of vertex arrays and one shape. Shapes are interned, so a draw sees from one number
//! that the array bound now is fed like the last.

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
#[derive(Clone, Copy)]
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

/// Every field of an [`Array`], so that a list of them is compared and hashed as bytes.
type Packed = [u64; 2];

impl Array {
    #[inline(always)]
    fn packed(self) -> Packed {
        let Self { slot, binding, misalignment, in_buffer, format, offset, stride, divisor } = self;
        let [ty, components, bgra, kind] =
            [format.ty() as u8, format.components() as u8, format.is_bgra().into(), format.kind() as u8];
        [
            u64::from_ne_bytes([ty, components, bgra, kind, slot, binding, misalignment, in_buffer.into()]),
            u64::from(divisor) << 32 | u64::from(stride) << 16 | u64::from(offset),
        ]
    }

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
    packed: Box<[u8]>,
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
    known: FxHashMap<Box<[u8]>, Arc<Shape>>,
    made: u64,
    described: [Packed; SLOTS],
}

/// Lists the enabled arrays, and tells whether any is read through another's binding.
///
/// `glVertexAttribPointer` gives each of a vertex's attributes its own binding. The device gets them as one buffer.
#[inline(always)]
fn describe(object: &VertexArrayObject, mut list: impl FnMut(Array)) -> bool {
    let (mut slots, mut last, mut joins) = (object.enabled, None, false);
    while slots != 0 {
        let slot = slots.trailing_zeros() as usize;
        slots &= slots - 1;
        let attrib = &object.attribs[slot % SLOTS];
        let own = &object.bindings[attrib.binding % SLOTS];
        let joined = last.and_then(|last: usize| {
            let other = &object.bindings[last % SLOTS];
            own.shares_storage_with(other).then_some(())?;
            let offset = own.offset.checked_sub(other.offset)?.saturating_add(attrib.offset as usize);
            let is_interleaved = offset <= MAX_RELATIVE_OFFSET as usize
                && offset as u32 + attrib.format.bytes() <= own.stride
                && (own.stride, own.divisor, 0) == (other.stride, other.divisor, other.offset % 4);
            is_interleaved.then_some((last, offset as u32))
        });
        let (binding, offset) = joined.unwrap_or((attrib.binding, attrib.offset));
        (last, joins) = (Some(binding), joins || binding != attrib.binding);
        list(Array {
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

    #[inline(never)]
    fn find(&mut self, object: &mut VertexArrayObject, capabilities: &Capabilities) {
        let mut count = 0;
        object.joins_bindings = describe(object, |array| {
            self.described[count % SLOTS] = array.packed();
            count += 1;
        });
        let packed: &[u8] = bytemuck::cast_slice(&self.described[..count]);
        // Older programs turn their arrays off after each draw, and on again before the next.
        if object.shape.as_ref().is_none_or(|shape| *shape.packed != *packed) {
            let known = self.known.get(packed).cloned().ok_or_else(|| packed.into());
            object.shape = Some(known.unwrap_or_else(|packed| self.make(object, packed, capabilities)));
        }
        object.shape_id = object.shape.as_ref().map_or(0, |shape| shape.id);
    }

    #[cold]
    fn make(&mut self, object: &VertexArrayObject, packed: Box<[u8]>, capabilities: &Capabilities) -> Arc<Shape> {
        if self.known.len() >= REMEMBERED {
            self.known.clear();
        }
        let mut arrays = Vec::new();
        describe(object, |array| arrays.push(array));
        self.made += 1;
        let (enabled, key) = (object.enabled, attribute_key(&arrays, object.enabled, capabilities));
        let shape = Arc::new(Shape { id: self.made, arrays: arrays.into(), packed: packed.clone(), enabled, key });
        self.known.insert(packed, shape.clone());
        shape
    }
}
