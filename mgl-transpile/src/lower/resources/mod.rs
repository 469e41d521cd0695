//! Uniforms and blocks become the constants and the device's four kinds of slot.
//!
//! A slot is claimed when a pass first meets its resource. These passes run before anything that depends on the key
//! can remove code, so every variant has the same slots.

pub mod blocks;
pub mod counters;
pub mod default_block;
pub mod opaque;
pub mod subroutines;

use mgl_ir::Qualifiers;

use super::Source;
use crate::{BlockSlot, ImageSlot, Slot, Target, TextureSlot};

#[derive(Default)]
pub struct Slots {
    pub uniform_blocks: Vec<Slot<BlockSlot>>,
    pub storage_blocks: Vec<Slot<BlockSlot>>,
    pub textures: Vec<Slot<TextureSlot>>,
    pub images: Vec<Slot<ImageSlot>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SlotKind {
    UniformBlock,
    StorageBlock,
    Texture,
    Image,
}

impl SlotKind {
    /// The name in ESSL of a slot, or of the array that it starts.
    pub fn name(self, slot: u32) -> String {
        format!("mgl_{}{slot}", ["Uniforms", "Storage", "texture", "image"][self as usize])
    }

    /// The set and binding of a slot.
    pub fn qualifiers(self, slot: u32, target: &Target) -> Qualifiers {
        let (set, start) = match (self, target.is_essl()) {
            (Self::UniformBlock, true) => (None, 1),
            (_, true) => (None, 0),
            (Self::UniformBlock, false) => (Some(1), 0),
            (Self::Texture, false) => (Some(2), 0),
            (Self::StorageBlock, false) => (Some(3), 0),
            (Self::Image, false) => (Some(3), 128),
        };
        Qualifiers { set, binding: Some(start + slot), ..Qualifiers::default() }
    }
}

/// A request for consecutive slots.
struct Claim<'a> {
    kind: SlotKind,
    source: Source<'a>,
    /// Whether the code declares them as one array.
    is_array: bool,
}

impl Claim<'_> {
    /// Gives the first slot: one whose resource `is_first`, if another stage of the program claimed it already.
    fn take<T>(&self, slots: &mut Vec<Slot<T>>, resources: Vec<T>, is_first: impl Fn(&T) -> bool) -> u32 {
        let (program, count) = (self.source.program, resources.len());
        let known = slots.iter().position(|slot| slot.program == program && is_first(&slot.resource));
        let first = known.unwrap_or(slots.len());
        for (index, resource) in (0..).zip(resources).filter(|_| known.is_none()) {
            let (name, array_index, array_len) = match self.is_array {
                true => (format!("{}[{index}]", self.kind.name(first as u32)), index, count as u32),
                false => (self.kind.name(first as u32 + index), 0, 1),
            };
            slots.push(Slot { program, stages: Default::default(), name, array_index, array_len, resource });
        }
        slots[first..].iter_mut().take(count).for_each(|slot| slot.stages |= self.source.stage.api_stage().bit());
        first as u32
    }
}
