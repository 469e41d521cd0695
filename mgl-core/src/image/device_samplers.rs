//! The device's samplers that one context uses.
//!
//! Vulkan promises only 4,000 samplers, and a program that animates a bias or a border colour asks for a new one each
//! frame. So they are kept in two generations, and those that a whole generation did not ask for are destroyed. A
//! context shares none, so no other thread can be drawing with one.

use std::sync::Arc;

use mgl_hal as hal;
use rustc_hash::FxHashMap;

use crate::context::{Device, Dirty};
use crate::{Context, Result};

/// Far more than one draw uses.
const GENERATION: usize = 512;

/// A sampler's description as bits, so that it can be hashed.
type Key = ([hal::Filter; 3], [hal::Wrap; 3], hal::Compare, [bool; 4], [u32; 4], [u32; 4]);

fn key(desc: &hal::SamplerDesc) -> Key {
    (
        [desc.mag_filter, desc.min_filter, desc.mip_filter],
        desc.wrap,
        desc.compare,
        [desc.mipmapped, desc.compares, desc.non_seamless, desc.integer_border],
        desc.border,
        [desc.lod[0], desc.lod[1], desc.lod_bias, desc.anisotropy].map(f32::to_bits),
    )
}

struct DeviceSampler(Arc<Device>, hal::Sampler);

impl Drop for DeviceSampler {
    fn drop(&mut self) {
        self.0.hal.destroy_sampler(self.1);
    }
}

#[derive(Default)]
pub(super) struct DeviceSamplers {
    young: FxHashMap<Key, DeviceSampler>,
    old: FxHashMap<Key, DeviceSampler>,
}

impl Context {
    /// The device's sampler with this description. It lasts at least until the textures are next resolved.
    pub(super) fn device_sampler(&mut self, desc: &hal::SamplerDesc) -> Result<hal::Sampler> {
        let (key, samplers) = (key(desc), &mut self.images.device_samplers);
        if let Some(known) = samplers.young.get(&key) {
            return Ok(known.1);
        }
        let sampler = match samplers.old.remove(&key) {
            Some(known) => known,
            None => DeviceSampler(self.device.clone(), self.device.check(self.device.hal.create_sampler(desc))?),
        };
        if samplers.young.len() == GENERATION {
            samplers.old = std::mem::take(&mut samplers.young);
            // Whatever is still in use must ask again.
            self.images.resolved.clear();
            self.dirty |= Dirty::TEXTURES;
        }
        Ok(samplers.young.entry(key).or_insert(sampler).1)
    }
}
