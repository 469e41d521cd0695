//! Descriptor sets, cached by what they hold.
//!
//! Programs come back to the same few combinations of resources in every frame, so a change of binding is one hash and
//! one bind. A set also remembers the last pass that bound it, whose hazards then need no second look. Keys hold only
//! names that are never reused, so the set of a destroyed object is simply never found again, and is rewritten once it
//! is old.

use std::hash::Hasher;
use std::sync::Arc;

use ash::vk;
use mgl_hal::{BindingKind, Changed, Handle, Result, State};
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;

use super::hazards::{PassUse, Wait};
use super::resources::Resources;
use crate::error::required;
use crate::gpu::{Gpu, Owned};
use crate::layout::{SetLayout, Slot, TEXTURE_SET};
use crate::memory::Place;
use crate::texture::View;

/// Beyond this many sets of one layout, any that is idle is rewritten, however recent.
const PLENTY_OF_SETS: usize = 4096;
const POOL_SIZES: std::ops::RangeInclusive<usize> = 2..=512;

/// What one descriptor points to.
type Key = [u64; 2];

struct Entry {
    set: vk::DescriptorSet,
    hash: u64,
    /// Its last use.
    stamp: u64,
}

/// The sets of one layout.
pub struct SetCache {
    pub layout: Arc<SetLayout>,
    by_hash: FxHashMap<u64, u32>,
    entries: Vec<Entry>,
    /// A key for each slot of each entry.
    keys: Vec<Key>,
    /// The entry that is next considered for rewriting.
    hand: usize,
    /// No entry was last used by a stamp below this.
    oldest: u64,
    unused: Vec<vk::DescriptorSet>,
    pools: Vec<Owned<vk::DescriptorPool>>,
    /// What is being looked for: a key and a buffer for each slot, and the dynamic offsets.
    wanted: Vec<Key>,
    buffers: Vec<vk::Buffer>,
    pub offsets: Vec<u32>,
}

#[inline]
fn name(handle: Option<impl Handle>) -> u64 {
    handle.map_or(0, |handle| (u64::from(handle.generation()) << 32 | handle.slot() as u64).wrapping_add(1))
}

pub fn view_of(slot: &Slot, state: &State) -> Option<mgl_hal::View> {
    match slot.kind {
        BindingKind::Texture => state.textures[slot.index].view,
        BindingKind::Image => state.images[slot.index],
        _ => None,
    }
}

fn usage(slot: &Slot) -> PassUse {
    if slot.written { PassUse::Store } else { PassUse::Read }
}

impl SetCache {
    pub fn new(layout: Arc<SetLayout>) -> Self {
        let count = layout.slots.len();
        let dynamic = layout.slots.iter().filter(|slot| slot.ty == vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC).count();
        Self {
            layout,
            by_hash: FxHashMap::default(),
            entries: Vec::new(),
            keys: Vec::new(),
            hand: 0,
            oldest: 0,
            unused: Vec::new(),
            pools: Vec::new(),
            wanted: vec![Key::default(); count],
            buffers: vec![vk::Buffer::null(); count],
            offsets: vec![0; dynamic],
        }
    }

    /// Asks for the one block of a constants set.
    #[inline]
    pub fn want_constants(&mut self, place: Place, size: u64) {
        self.buffers[0] = place.buffer;
        self.wanted[0] = block_key(place.id, place.offset, size, self.offsets.first_mut());
    }

    /// Asks for the state's resources in the set of this `index`. If `IN_PASS`, the blocks are declared to the open pass.
    #[inline(always)]
    pub fn want<const IN_PASS: bool>(&mut self, index: usize, resources: &mut Resources, state: &State) -> Result<()> {
        if index == TEXTURE_SET {
            for (slot, key) in self.layout.slots.iter().zip(&mut self.wanted) {
                let texture = &state.textures[slot.index];
                *key = [name(texture.view), name(texture.sampler)];
            }
            return Ok(());
        }
        let mut offsets = self.offsets.iter_mut();
        for ((slot, key), buffer) in self.layout.slots.iter().zip(&mut self.wanted).zip(&mut self.buffers) {
            let (range, group) = match slot.kind {
                BindingKind::Image | BindingKind::Texture => {
                    key[0] = name(state.images[slot.index]);
                    continue;
                }
                BindingKind::UniformBlock => (&state.uniform_blocks[slot.index], Changed::UNIFORM_BLOCKS),
                BindingKind::StorageBlock => (&state.storage_blocks[slot.index], Changed::STORAGE_BLOCKS),
            };
            let Place { buffer: raw, id, offset, .. } = match IN_PASS {
                true => {
                    *resources.bind_buffer(range.buffer, range.offset..range.offset + range.size, usage(slot), group)?
                }
                false => resources.place(range.buffer)?,
            };
            *buffer = raw;
            *key = block_key(id, offset + range.offset, range.size, offsets.next());
        }
        Ok(())
    }

    /// The set that was asked for. If `IN_PASS`, its views are declared to the open pass.
    /// Sets that were last used by `stale` may be rewritten.
    #[inline(always)]
    pub fn get<const IN_PASS: bool>(
        &mut self,
        resources: &mut Resources,
        state: &State,
        stale: u64,
    ) -> Result<vk::DescriptorSet> {
        let mut hasher = FxHasher::default();
        self.wanted.iter().for_each(|key| key.iter().for_each(|&word| hasher.write_u64(word)));
        let hash = hasher.finish();
        let count = self.wanted.len();
        let found = self.by_hash.get(&hash).map(|&index| index as usize);
        let index = match found.filter(|index| self.keys[index * count..].iter().zip(&self.wanted).all(|(a, b)| a == b))
        {
            Some(index) => index,
            None => self.insert(resources, state, hash, stale)?,
        };
        let now = resources.hazards.now();
        if self.entries[index].stamp != now {
            if IN_PASS {
                self.bind_views(resources, state)?;
            }
            self.entries[index].stamp = now;
        }
        Ok(self.entries[index].set)
    }

    #[inline(never)]
    fn bind_views(&self, resources: &mut Resources, state: &State) -> Result<()> {
        for slot in &self.layout.slots {
            if let Some(view) = view_of(slot, state) {
                let stages =
                    if slot.stages == vk::ShaderStageFlags::FRAGMENT { Wait::Fragments } else { Wait::Everything };
                resources.bind_view(view, usage(slot), stages)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn insert(&mut self, resources: &mut Resources, state: &State, hash: u64, stale: u64) -> Result<usize> {
        let old = if self.entries.len() < PLENTY_OF_SETS { stale } else { resources.hazards.finished };
        let index = match self.last_used_by(old) {
            Some(index) => index,
            None => {
                let set = self.allocate(&resources.shared.gpu)?;
                self.keys.resize(self.keys.len() + self.wanted.len(), Key::default());
                self.entries.push(Entry { set, hash, stamp: 0 });
                self.entries.len() - 1
            }
        };
        self.write(self.entries[index].set, resources, state)?;
        let previous = std::mem::replace(&mut self.entries[index].hash, hash);
        if self.by_hash.get(&previous) == Some(&(index as u32)) {
            self.by_hash.remove(&previous);
        }
        self.by_hash.insert(hash, index as u32);
        self.keys[index * self.wanted.len()..][..self.wanted.len()].copy_from_slice(&self.wanted);
        Ok(index)
    }

    /// The next entry that has not been used since `stamp`. A search that fails is not repeated for the same stamp.
    fn last_used_by(&mut self, stamp: u64) -> Option<usize> {
        if stamp < self.oldest {
            return None;
        }
        let mut lap = (self.hand..self.entries.len()).chain(0..self.hand);
        let found = lap.find(|&index| self.entries[index].stamp <= stamp);
        match found {
            Some(index) => self.hand = index + 1,
            None => self.oldest = stamp + 1,
        }
        found
    }

    fn allocate(&mut self, gpu: &Arc<Gpu>) -> Result<vk::DescriptorSet> {
        if self.unused.is_empty() {
            let count = self.entries.len().clamp(*POOL_SIZES.start(), *POOL_SIZES.end());
            let size = |slots: &[Slot]| vk::DescriptorPoolSize {
                ty: slots[0].ty,
                descriptor_count: (slots.len() * count) as u32,
            };
            let sizes: Vec<_> = self.layout.slots.chunk_by(|a, b| a.ty == b.ty).map(size).collect();
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(count as u32).pool_sizes(&sizes);
            // SAFETY: the description borrows what it points to.
            let pool =
                gpu.own("making a descriptor pool", |device| unsafe { device.create_descriptor_pool(&info, None) })?;
            let layouts = vec![self.layout.raw.raw; count];
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool.raw).set_layouts(&layouts);
            // SAFETY: the pool was sized for these sets.
            self.unused =
                gpu.allocating("making descriptor sets", |device| unsafe { device.allocate_descriptor_sets(&info) })?;
            self.pools.push(pool);
        }
        required(self.unused.pop(), "descriptor set")
    }

    fn write(&self, set: vk::DescriptorSet, resources: &mut Resources, state: &State) -> Result<()> {
        let mut contents = SmallVec::<[Contents; 16]>::new();
        for ((slot, key), &buffer) in self.layout.slots.iter().zip(&self.wanted).zip(&self.buffers) {
            contents.push(Contents::of(slot, *key, buffer, resources, state)?);
        }
        let writes = self.layout.slots.iter().zip(&contents).map(|(slot, contents)| {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(slot.binding)
                .dst_array_element(slot.element)
                .descriptor_type(slot.ty);
            match contents {
                Contents::Block(info) => write.buffer_info(info),
                Contents::Image(info) => write.image_info(info),
                Contents::Texels(view) => write.texel_buffer_view(view),
            }
        });
        // SAFETY: the set is idle, and the queue's caches keep what it now points to.
        unsafe { resources.shared.gpu.raw.update_descriptor_sets(&writes.collect::<SmallVec<[_; 16]>>(), &[]) };
        Ok(())
    }
}

/// With a dynamic offset, one set serves every position in the block.
#[inline]
fn block_key(block: u64, offset: u64, size: u64, dynamic_offset: Option<&mut u32>) -> Key {
    match dynamic_offset {
        Some(dynamic) => {
            *dynamic = offset as u32;
            [block, size << 32]
        }
        None => [block, size << 32 | offset],
    }
}

enum Contents {
    Block([vk::DescriptorBufferInfo; 1]),
    Image([vk::DescriptorImageInfo; 1]),
    Texels([vk::BufferView; 1]),
}

impl Contents {
    fn of(slot: &Slot, [_, extent]: Key, buffer: vk::Buffer, resources: &mut Resources, state: &State) -> Result<Self> {
        let limits = resources.shared.gpu.limits();
        let block = |most: u32| {
            Self::Block([vk::DescriptorBufferInfo {
                buffer,
                offset: extent & 0xffff_ffff,
                range: (extent >> 32).min(most.into()),
            }])
        };
        match slot.kind {
            BindingKind::UniformBlock => return Ok(block(limits.max_uniform_buffer_range)),
            BindingKind::StorageBlock => return Ok(block(limits.max_storage_buffer_range)),
            BindingKind::Texture | BindingKind::Image => {}
        }
        let wants_texels =
            matches!(slot.ty, vk::DescriptorType::UNIFORM_TEXEL_BUFFER | vk::DescriptorType::STORAGE_TEXEL_BUFFER);
        let image_view = match resources.view(required(view_of(slot, state), "view")?)? {
            View::Buffer { raw, .. } if wants_texels => return Ok(Self::Texels([raw.raw])),
            View::Texture { raw, .. } if !wants_texels => raw.raw,
            _ => return required(None, "view of the shape that its program declares"),
        };
        let mut sampler = vk::Sampler::null();
        if slot.kind == BindingKind::Texture {
            let handle = required(state.textures[slot.index].sampler, "sampler")?;
            sampler = resources.samplers.get(&resources.shared.samplers, handle)?.shared.handle.raw;
        }
        Ok(Self::Image([vk::DescriptorImageInfo { sampler, image_view, image_layout: vk::ImageLayout::GENERAL }]))
    }
}
