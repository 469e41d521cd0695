//! What one queue knows of the device's buffers and textures, and how commands declare their use of them.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use mgl_hal::{self as hal, BufferRange, Cached, Changed, Handle, Result, TableCache, TextureRegion};

use super::hazards::{Access, Extent, Hazards, PassUse, Wait};
use crate::buffer::Buffer;
use crate::device::Shared;
use crate::error::required;
use crate::memory::Place;
use crate::sampler::Sampler;
use crate::texture::{Texture, View};
use crate::zeroing::NewTexture;

pub type BufferEntry = Cached<hal::Buffer, Buffer, BufferUse>;
pub type TextureEntry = Cached<hal::Texture, Texture, TextureUse>;

/// The least range that holds some others.
#[derive(Clone, Copy)]
pub struct Hull {
    start: u64,
    end: u64,
}

impl Default for Hull {
    fn default() -> Self {
        Self { start: u64::MAX, end: 0 }
    }
}

impl Hull {
    #[inline]
    pub fn add(&mut self, range: &Range<u64>) {
        (self.start, self.end) = (self.start.min(range.start), self.end.max(range.end));
    }

    #[inline]
    pub fn overlaps(self, range: &Range<u64>) -> bool {
        self.start < range.end && range.start < self.end
    }
}

#[derive(Default)]
pub struct BufferUse {
    pub access: Access,
    pub place: Place,
    /// What the pass of `access.read` has bound.
    pub bound: Hull,
    /// The groups that it has been bound in, which a rename makes stale.
    pub groups: Changed,
    /// What has ever been written. No command can depend on the rest.
    pub defined: Hull,
    /// Until this stamp, an application's promise that a range is unused says nothing of the storage.
    pub unsynchronized_after: u64,
}

impl BufferUse {
    /// Comes before the binding's stamp.
    #[inline(always)]
    fn bind(&mut self, range: &Range<u64>, group: Changed, pass: u64) {
        match self.access.read == pass {
            true => self.bound.add(range),
            false => self.bound = Hull { start: range.start, end: range.end },
        }
        self.groups |= group;
    }
}

#[derive(Default)]
pub struct TextureUse {
    pub access: Access,
    /// What need not be loaded.
    pub discarded: Option<TextureRegion>,
    adopted: bool,
}

/// A use by a command outside a pass, which writes if the flag is set.
#[derive(Clone)]
pub enum Touch {
    Buffer(hal::Buffer, Range<u64>, bool),
    Region(TextureRegion, bool),
    Texture(hal::Texture, bool),
}

impl Touch {
    pub fn range(range: &BufferRange, write: bool) -> Result<Self> {
        Ok(Self::Buffer(required(range.buffer, "buffer")?, range.offset..range.offset + range.size, write))
    }

    pub fn at(start: &hal::BufferOffset, size: u64, write: bool) -> Result<Self> {
        Self::range(&BufferRange { buffer: start.buffer, offset: start.offset, size }, write)
    }

    pub fn texture(&self) -> Option<hal::Texture> {
        match *self {
            Self::Buffer(..) => None,
            Self::Region(TextureRegion { texture, .. }, _) | Self::Texture(texture, _) => Some(texture),
        }
    }

    fn writes(&self) -> bool {
        matches!(self, Self::Buffer(.., true) | Self::Region(_, true) | Self::Texture(_, true))
    }

    #[inline(always)]
    fn extent(&self) -> Extent {
        match self {
            Self::Buffer(buffer, range, _) => {
                Extent::new(buffer.slot() * 2, Some(0), [range.start as u32, 0, 0], [range.end as u32, 1, 1])
            }
            Self::Region(TextureRegion { texture, level, origin, size, .. }, _) => Extent::new(
                texture.slot() * 2 + 1,
                Some(*level),
                *origin,
                [0, 1, 2].map(|axis| origin[axis] + size[axis]),
            ),
            Self::Texture(texture, _) => Extent::new(texture.slot() * 2 + 1, None, [0; 3], [u32::MAX; 3]),
        }
    }
}

pub struct Resources {
    pub shared: Arc<Shared>,
    pub hazards: Hazards,
    pub buffers: TableCache<hal::Buffer, Buffer, BufferUse>,
    pub textures: TableCache<hal::Texture, Texture, TextureUse>,
    pub views: TableCache<hal::View, View>,
    pub samplers: TableCache<hal::Sampler, Sampler>,
    /// Memory that only the end of the batch can set free.
    pub held_bytes: u64,
    /// Tells the queue from all others.
    pub id: u64,
}

impl Resources {
    pub fn new(shared: Arc<Shared>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            shared,
            hazards: Hazards::default(),
            buffers: Default::default(),
            textures: Default::default(),
            views: Default::default(),
            samplers: Default::default(),
            held_bytes: 0,
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
        }
    }

    #[inline(always)]
    pub fn buffer(&mut self, handle: hal::Buffer) -> Result<(&mut BufferEntry, &mut Hazards)> {
        let entry = self.buffers.get(&self.shared.buffers, handle)?;
        if entry.local.place.id == 0 {
            self.held_bytes += adopt_buffer(&self.shared, entry);
        }
        Ok((entry, &mut self.hazards))
    }

    /// `overwritten` is what the first use fills, and so need not be zeroed.
    #[inline]
    pub fn texture(
        &mut self,
        handle: hal::Texture,
        overwritten: Option<&TextureRegion>,
    ) -> Result<(&mut TextureEntry, &mut Hazards)> {
        let entry = self.textures.get(&self.shared.textures, handle)?;
        if !entry.local.adopted {
            self.held_bytes += adopt_texture(&self.shared, self.id, entry, overwritten);
        }
        Ok((entry, &mut self.hazards))
    }

    pub fn view(&mut self, handle: hal::View) -> Result<&View> {
        Ok(&self.views.get(&self.shared.views, handle)?.shared)
    }

    /// The start of a buffer.
    pub fn place(&mut self, handle: Option<hal::Buffer>) -> Result<Place> {
        Ok(self.buffer(required(handle, "buffer")?)?.0.local.place)
    }

    pub fn image(&mut self, handle: hal::Texture) -> Result<&Texture> {
        Ok(&self.texture(handle, None)?.0.shared)
    }

    /// Declares that the open pass uses a range through a group of the state, and gives the start of the buffer.
    #[inline(always)]
    pub fn bind_buffer(
        &mut self,
        handle: Option<hal::Buffer>,
        range: Range<u64>,
        usage: PassUse,
        group: Changed,
    ) -> Result<Place> {
        if usage == PassUse::Read
            && let Some(entry) = handle.and_then(|handle| self.buffers.cached(handle))
            && (entry.local.access.read == self.hazards.pass || self.hazards.is_ordered(entry.local.access.written))
        {
            let buffer = &mut entry.local;
            buffer.bind(&range, group, self.hazards.pass);
            buffer.access.read = self.hazards.pass;
            return Ok(buffer.place);
        }
        self.bind_with_hazards(handle, range, usage, group).copied()
    }

    #[cold]
    #[inline(never)]
    fn bind_with_hazards(
        &mut self,
        handle: Option<hal::Buffer>,
        range: Range<u64>,
        usage: PassUse,
        group: Changed,
    ) -> Result<&Place> {
        let (entry, hazards) = self.buffer(required(handle, "buffer")?)?;
        let buffer = &mut entry.local;
        buffer.bind(&range, group, hazards.pass);
        if usage != PassUse::Read {
            buffer.defined.add(&range);
        }
        hazards.use_in_pass(&mut buffer.access, usage, Wait::Everything);
        Ok(&buffer.place)
    }

    pub fn bind_texture(&mut self, handle: hal::Texture, usage: PassUse, stages: Wait) -> Result<()> {
        let (entry, hazards) = self.texture(handle, None)?;
        hazards.use_in_pass(&mut entry.local.access, usage, stages);
        if usage != PassUse::Read {
            entry.local.discarded = None;
        }
        Ok(())
    }

    pub fn bind_view(&mut self, handle: hal::View, usage: PassUse, stages: Wait) -> Result<()> {
        match *self.view(handle)? {
            View::Texture { texture, .. } => self.bind_texture(texture, usage, stages),
            View::Buffer { range, .. } => self
                .bind_buffer(range.buffer, range.offset..range.offset + range.size, usage, Changed::empty())
                .map(drop),
        }
    }

    pub fn touch_view(&mut self, handle: hal::View, write: bool) -> Result<Touch> {
        match *self.view(handle)? {
            View::Texture { texture, .. } => Ok(Touch::Texture(texture, write)),
            View::Buffer { range, .. } => Touch::range(&range, write),
        }
    }

    #[inline(always)]
    fn access(&mut self, touch: &Touch) -> Result<(&mut Access, &mut Hazards)> {
        let (texture, overwritten) = match touch {
            Touch::Buffer(buffer, ..) => {
                return self.buffer(*buffer).map(|(entry, hazards)| (&mut entry.local.access, hazards));
            }
            Touch::Region(region, write) => (region.texture, write.then_some(region)),
            Touch::Texture(texture, _) => (*texture, None),
        };
        self.texture(texture, overwritten).map(|(entry, hazards)| (&mut entry.local.access, hazards))
    }

    /// Whether a command must come after the open pass, and cannot move in front of it.
    #[inline(always)]
    pub fn follows_pass(&mut self, touch: &Touch) -> Result<bool> {
        if let Touch::Buffer(buffer, range, true) = touch {
            let (entry, hazards) = self.buffer(*buffer)?;
            let BufferUse { access, bound, .. } = entry.local;
            return Ok(access.written == hazards.pass || access.read == hazards.pass && bound.overlaps(range));
        }
        let (access, hazards) = self.access(touch)?;
        Ok(access.blocking(touch.writes()) == hazards.pass)
    }

    #[inline(always)]
    pub fn needs_barrier(&mut self, touch: &Touch) -> Result<bool> {
        let (access, hazards) = self.access(touch)?;
        Ok(hazards.needs_barrier(*access, &touch.extent(), touch.writes()))
    }

    #[inline(always)]
    pub fn stamp(&mut self, touch: &Touch) -> Result<()> {
        let (access, hazards) = self.access(touch)?;
        hazards.stamp(access, &touch.extent(), touch.writes());
        match *touch {
            Touch::Buffer(buffer, ref range, true) => self.buffer(buffer)?.0.local.defined.add(range),
            Touch::Region(TextureRegion { texture, .. }, true) | Touch::Texture(texture, true) => {
                self.texture(texture, None)?.0.local.discarded = None;
            }
            _ => {}
        }
        Ok(())
    }
}

/// Gives the bytes that the queue now holds.
#[cold]
fn adopt_buffer(shared: &Shared, entry: &mut BufferEntry) -> u64 {
    // Held throughout, so that no other queue submits a use before the zeros are listed.
    let mut zeroing = shared.zeroing.lock();
    let (place, is_first) = entry.shared.adopt();
    if is_first && place.host.is_none() {
        zeroing.buffers.push(entry.shared.clone());
    }
    if entry.shared.persistent {
        entry.local.defined.add(&(0..u64::MAX));
    }
    entry.local.place = place;
    entry.shared.size
}

#[cold]
fn adopt_texture(shared: &Shared, queue: u64, entry: &mut TextureEntry, overwritten: Option<&TextureRegion>) -> u64 {
    let texture = &entry.shared;
    let mut zeroing = shared.zeroing.lock();
    if texture.users.fetch_add(1, Ordering::AcqRel) == 0 && !texture.is_borrowed() {
        let whole = |region: &&TextureRegion| {
            region.size == texture.level_size(region.level) && region.aspects.contains(texture.desc.format.aspects())
        };
        let spared = overwritten.filter(whole).map(|region| region.level);
        zeroing.textures.push(NewTexture { texture: texture.clone(), spared, queue });
    }
    entry.local.adopted = true;
    texture.bytes()
}
