//! Descriptor sets, cached by what they hold.
//!
//! Programs come back to the same combinations of resources in the same order in every frame, so each set remembers the
//! one that followed it, and only a wrong guess takes a hash. It also remembers the last pass that bound it, whose
//! hazards then need no second look. Keys hold only names that are never reused, so the set of a destroyed object is
//! simply never found again, and is rewritten once that is noticed or it is old.

use std::hash::Hasher;
use std::sync::Arc;

use ash::vk;
use mgl_hal::{BindingKind, BufferRange, Changed, Handle, Result, SampledView, State};
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;

use super::hazards::{Hazards, PassUse, Wait};
use super::resources::Resources;
use crate::error::required;
use crate::gpu::{Gpu, Owned};
use crate::layout::{SetLayout, Slot};
use crate::memory::Place;
use crate::texture::View;

/// Beyond this many sets of one layout, any that is idle is rewritten, however recent.
const PLENTY_OF_SETS: usize = 4096;
/// More than one, so that the search overtakes the sets that it adds when it fails.
const ORPHAN_PROBES: usize = 3;
const POOL_SIZES: std::ops::RangeInclusive<usize> = 2..=512;

/// What one descriptor points to.
type Key = [u64; 2];

struct Entry {
    set: vk::DescriptorSet,
    /// Its last use.
    stamp: u64,
    /// The entry that was used after it.
    next: usize,
    /// A key for each slot. Those of textures are as in the state, with any slots that the layout skips.
    first: Key,
    rest: Box<[Key]>,
    hash: u64,
}

impl Entry {
    #[inline(always)]
    fn holds<T>(&self, wanted: &[T], key: impl Fn(&T) -> Key) -> bool {
        let [first, rest @ ..] = wanted else { return false };
        let is_same = |own: &Key, wanted: Key| own[0] == wanted[0] && own[1] == wanted[1];
        is_same(&self.first, key(first))
            && (self.rest.is_empty() || self.rest.iter().zip(rest).all(|(own, wanted)| is_same(own, key(wanted))))
    }
}

/// The sets of one layout.
pub struct SetCache {
    pub layout: Arc<SetLayout>,
    entries: Vec<Entry>,
    /// The entry that was used last, and its `next`.
    last: usize,
    expected: usize,
    by_hash: FxHashMap<u64, u32>,
    /// The entry that is next considered for rewriting.
    hand: usize,
    /// No entry was last used by a stamp below this.
    oldest: u64,
    unused: Vec<vk::DescriptorSet>,
    pools: Vec<Owned<vk::DescriptorPool>>,
    /// What is being looked for: the keys, a buffer for each slot, and the dynamic offsets.
    wanted: Vec<Key>,
    buffers: Vec<vk::Buffer>,
    pub offsets: Vec<u32>,
}

#[inline]
fn name(handle: Option<impl Handle>) -> u64 {
    handle.map_or(0, |handle| u64::from(handle.generation() + 1) << 32 | handle.slot() as u64)
}

fn named<H: Handle>(name: u64) -> H {
    H::new(name as u32, ((name >> 32) as u32).wrapping_sub(1))
}

#[inline(always)]
fn texture_key(texture: &SampledView) -> Key {
    [name(texture.view), name(texture.sampler)]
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
        let slots = &layout.slots;
        let keys =
            slots.last().filter(|last| last.kind == BindingKind::Texture).map_or(slots.len(), |last| last.index + 1);
        let dynamic = slots.iter().filter(|slot| slot.ty == vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC).count();
        Self {
            entries: Vec::new(),
            last: 0,
            expected: 0,
            by_hash: FxHashMap::default(),
            hand: 0,
            oldest: 0,
            unused: Vec::new(),
            pools: Vec::new(),
            wanted: vec![Key::default(); keys],
            buffers: vec![vk::Buffer::null(); slots.len()],
            offsets: vec![0; dynamic],
            layout,
        }
    }

    /// Frees all the sets if none has been used since `stale`.
    pub fn trim(&mut self, stale: u64) {
        if self.entries.get(self.last).is_some_and(|last| last.stamp <= stale) {
            *self = Self::new(self.layout.clone());
        }
    }

    /// The set of a draw's textures, which are declared to the open pass.
    #[inline(always)]
    pub fn for_textures(&mut self, resources: &mut Resources, state: &State) -> Result<vk::DescriptorSet> {
        match self.entries.get(self.expected) {
            Some(entry) if entry.stamp == resources.hazards.pass && entry.holds(&state.textures, texture_key) => {
                (self.last, self.expected) = (self.expected, entry.next);
                Ok(entry.set)
            }
            _ => self.for_state::<true>(resources, state),
        }
    }

    /// The set of `size` bytes of constants. If it takes an offset, that is the place's.
    #[inline(always)]
    pub fn for_constants(
        &mut self,
        resources: &mut Resources,
        state: &State,
        place: Place,
        size: u32,
    ) -> Result<vk::DescriptorSet> {
        let key = block_key(place.id, place.offset, size.into(), self.offsets.first_mut());
        match self.entries.get_mut(self.expected) {
            Some(entry) if entry.first == key => {
                (self.last, self.expected, entry.stamp) = (self.expected, entry.next, resources.hazards.now());
                Ok(entry.set)
            }
            _ => {
                (self.wanted[0], self.buffers[0]) = (key, place.buffer);
                self.find::<false>(resources, state)
            }
        }
    }

    /// The set of the state's resources. If `IN_PASS`, they are declared to the open pass.
    #[inline(never)]
    pub fn for_state<const IN_PASS: bool>(
        &mut self,
        resources: &mut Resources,
        state: &State,
    ) -> Result<vk::DescriptorSet> {
        let (slots, mut offsets) = (&self.layout.slots, self.offsets.iter_mut());
        // Only the last set mixes kinds.
        match slots.first().map(|slot| slot.kind) {
            Some(BindingKind::Texture) => {
                self.wanted
                    .iter_mut()
                    .zip(&state.textures)
                    .for_each(|(wanted, texture)| *wanted = texture_key(texture));
            }
            Some(BindingKind::UniformBlock) => {
                for ((slot, wanted), buffer) in slots.iter().zip(&mut self.wanted).zip(&mut self.buffers) {
                    let range = &state.uniform_blocks[slot.index];
                    (*buffer, *wanted) =
                        block::<IN_PASS>(resources, range, PassUse::Read, Changed::UNIFORM_BLOCKS, offsets.next())?;
                }
            }
            _ => {
                for ((slot, wanted), buffer) in slots.iter().zip(&mut self.wanted).zip(&mut self.buffers) {
                    match slot.kind {
                        BindingKind::Image => wanted[0] = name(state.images[slot.index]),
                        _ => {
                            let range = &state.storage_blocks[slot.index];
                            (*buffer, *wanted) =
                                block::<IN_PASS>(resources, range, usage(slot), Changed::STORAGE_BLOCKS, None)?;
                        }
                    }
                }
            }
        }
        self.find::<IN_PASS>(resources, state)
    }

    /// The set that is wanted. If `IN_PASS`, its views are declared to the open pass.
    #[inline(never)]
    fn find<const IN_PASS: bool>(&mut self, resources: &mut Resources, state: &State) -> Result<vk::DescriptorSet> {
        let is_wanted =
            |&index: &usize| self.entries.get(index).is_some_and(|entry| entry.holds(&self.wanted, |key| *key));
        let mut index = self.expected;
        if !is_wanted(&index) {
            let mut hasher = FxHasher::default();
            self.wanted.as_flattened().iter().for_each(|&word| hasher.write_u64(word));
            let hash = hasher.finish();
            index = match self.by_hash.get(&hash).map(|&index| index as usize).filter(is_wanted) {
                Some(index) => index,
                None => self.insert(resources, state, hash)?,
            };
            self.entries[self.last].next = index;
        }
        let now = resources.hazards.now();
        if IN_PASS && self.entries[index].stamp != now {
            self.bind_views(resources, state)?;
        }
        let entry = &mut self.entries[index];
        (self.last, self.expected, entry.stamp) = (index, entry.next, now);
        Ok(entry.set)
    }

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
    fn insert(&mut self, resources: &mut Resources, state: &State, hash: u64) -> Result<usize> {
        let Hazards { stale, finished, .. } = resources.hazards;
        let old = if self.entries.len() < PLENTY_OF_SETS { stale } else { finished };
        let index = match self
            .last_used_by(old)
            .or_else(|| (0..ORPHAN_PROBES).find_map(|_| self.next_if_orphaned(resources)))
        {
            Some(index) => index,
            None => {
                let (set, index) = (self.allocate(&resources.shared.gpu)?, self.entries.len());
                // Until it is written it must match nothing, not even empty slots.
                let (first, rest) = ([u64::MAX; 2], self.wanted[1..].into());
                self.entries.push(Entry { set, stamp: 0, next: index, first, rest, hash });
                index
            }
        };
        self.write(self.entries[index].set, resources, state)?;
        let previous = std::mem::replace(&mut self.entries[index].hash, hash);
        if self.by_hash.get(&previous) == Some(&(index as u32)) {
            self.by_hash.remove(&previous);
        }
        self.by_hash.insert(hash, index as u32);
        self.entries[index].first = self.wanted[0];
        self.entries[index].rest.copy_from_slice(&self.wanted[1..]);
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

    /// Looks at one more entry, and gives it if it is idle and a texture of its has been destroyed.
    fn next_if_orphaned(&mut self, resources: &mut Resources) -> Option<usize> {
        let index = if self.hand < self.entries.len() { self.hand } else { 0 };
        self.hand = (index + 1).min(self.entries.len());
        let entry = self.entries.get(index).filter(|entry| entry.stamp <= resources.hazards.finished)?;
        let mut views = self
            .layout
            .slots
            .iter()
            .filter(|slot| slot.kind == BindingKind::Texture)
            .map(|slot| slot.index.checked_sub(1).map_or(entry.first, |index| entry.rest[index])[0]);
        views.any(|name| resources.views.cached(named(name)).is_none()).then_some(index)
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
        let mut writes = SmallVec::<[_; 16]>::new();
        for (slot, contents) in self.layout.slots.iter().zip(&contents) {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(slot.binding)
                .dst_array_element(slot.element)
                .descriptor_type(slot.ty);
            writes.push(match contents {
                Contents::Block(info) => write.buffer_info(info),
                Contents::Image(info) => write.image_info(info),
                Contents::Texels(view) => write.texel_buffer_view(view),
            });
        }
        // SAFETY: the set is idle, and the queue's caches keep what it now points to.
        unsafe { resources.shared.gpu.raw.update_descriptor_sets(&writes, &[]) };
        Ok(())
    }
}

/// The buffer and the key of a block. If `IN_PASS`, it is declared to the open pass.
#[inline(always)]
fn block<const IN_PASS: bool>(
    resources: &mut Resources,
    range: &BufferRange,
    usage: PassUse,
    group: Changed,
    dynamic_offset: Option<&mut u32>,
) -> Result<(vk::Buffer, Key)> {
    let Place { buffer, id, offset, .. } = match IN_PASS {
        true => resources.bind_buffer(range.buffer, range.offset..range.offset + range.size, usage, group)?,
        false => resources.place(range.buffer)?,
    };
    Ok((buffer, block_key(id, offset + range.offset, range.size, dynamic_offset)))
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
