//! Filling a program's texture slots from GL's units.

use mgl_hal::{self as hal, Changed};
use mgl_state::gl_error;
use mgl_transpile::{DeviceProgram, TextureKey};

use super::index_bit;
use crate::commands::replace;
use crate::context::Dirty;
use crate::image::{TextureNeeds, UnitReader};
use crate::program::{ActiveStages, check_samplers};
use crate::{Context, Result};

/// What a texture slot was last filled from.
#[derive(Clone, Copy, Default)]
pub(super) struct TextureSlotState {
    index: usize,
    /// The [`index_bit`] of its unit.
    unit_bit: u64,
    /// `None` if the shader does part of the sampling, so that another texture may call for another variant.
    plain: Option<UnitReader>,
    /// Up to date unless the texture is plain and no hidden value comes from it.
    pub needs: TextureNeeds,
}

#[derive(Default)]
pub(super) struct TextureSlots {
    pub slots: Vec<TextureSlotState>,
    /// The [`index_bit`] of each unit whose texture or sampler is another by now.
    stale_units: u64,
    /// Whether the variant has hidden values that come from textures.
    pub are_in_constants: bool,
}

impl Context {
    /// Notes that another texture or sampler is bound to a unit.
    #[inline(always)]
    pub(crate) fn unit_changed(&mut self, unit: u32) {
        self.draw.textures.stale_units |= index_bit(unit);
        self.dirty |= Dirty::UNITS;
    }

    /// Takes up the changed units, if each slot that reads one had a plain texture and gets a plain, known one.
    #[inline(always)]
    pub(super) fn follow_units(&mut self) -> bool {
        let textures = &mut self.draw.textures;
        if textures.are_in_constants {
            return false;
        }
        for slot in textures.slots.iter().filter(|slot| slot.unit_bit & textures.stale_units != 0) {
            let Some(reader) = &slot.plain else { return false };
            let Some(known) = self.images.known_texture(reader) else { return false };
            let (true, Some(place)) = (known.is_plain, self.draw.hal.textures.get_mut(slot.index)) else {
                return false;
            };
            if replace(place, known.sampled) {
                self.draw.changed |= Changed::TEXTURES;
            }
        }
        textures.stale_units = 0;
        true
    }

    /// Fills every slot, and tells whether they call for another variant.
    #[inline]
    pub(super) fn fill_textures(&mut self, stages: &ActiveStages, code: &DeviceProgram) -> Result<bool> {
        let count = code.textures.len().min(hal::MAX_TEXTURES);
        self.draw.textures.slots.resize(count, TextureSlotState::default());
        self.draw.textures.stale_units = 0;
        let (mut keys_changed, mut shares_a_unit, mut units) = (false, false, 0);
        for (index, slot) in code.textures[..count].iter().enumerate() {
            let unit = stages.of(slot.program).values.unit(slot.resource.unit);
            shares_a_unit |= units & index_bit(unit) != 0;
            units |= index_bit(unit);
            let reader = self.unit_reader(unit, &slot.resource);
            let resolved = match self.images.known_texture(&reader) {
                Some(known) => *known,
                None => self.resolve_texture(&reader, &slot.resource)?,
            };
            let state = &mut self.draw.textures.slots[index];
            keys_changed |= !(resolved.is_plain && state.plain.is_some()) && resolved.needs.key != state.needs.key;
            let plain = resolved.is_plain.then_some(reader);
            *state = TextureSlotState { index, unit_bit: index_bit(unit), plain, needs: resolved.needs };
            if replace(&mut self.draw.hal.textures[index], resolved.sampled) {
                self.draw.changed |= Changed::TEXTURES;
            }
        }
        // Packs leave unused samplers on unit 0, and NVIDIA lets them, so only the strict dialect makes it an error.
        if shares_a_unit && self.programs.options.strict {
            check_samplers(stages.executables.iter()).map_err(|why| gl_error!(InvalidOperation, "{why}"))?;
        }
        Ok(keys_changed)
    }
}

impl TextureSlots {
    /// What the shader must do for each slot where it must do anything.
    pub fn keys(&self) -> impl Iterator<Item = TextureKey> {
        let special = self.slots.iter().filter(|state| state.plain.is_none());
        special.map(|state| TextureKey { slot: state.index as u16, ..state.needs.key })
    }
}
