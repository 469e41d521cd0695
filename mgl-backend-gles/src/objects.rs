//! What a device knows of its buffers, textures, views and samplers. Queues make their host objects.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, Ordering};

use mgl_hal::{BufferDesc, BufferRange, Dimension, Format, Result, SamplerDesc, TextureDesc, ViewDesc};
use parking_lot::Mutex;

use crate::gl::Kind;

/// The name of a host object that is made at its first use.
#[derive(Default)]
pub(crate) struct LazyName {
    name: AtomicU32,
    making: Mutex<()>,
}

impl LazyName {
    /// 0 until it is made.
    #[inline]
    pub(crate) fn get(&self) -> u32 {
        self.name.load(Ordering::Acquire)
    }

    #[inline]
    pub(crate) fn get_or_make(&self, make: impl FnOnce() -> Result<u32>) -> Result<u32> {
        match self.get() {
            0 => self.make(make),
            name => Ok(name),
        }
    }

    #[cold]
    fn make(&self, make: impl FnOnce() -> Result<u32>) -> Result<u32> {
        let _only_maker = self.making.lock();
        if self.get() == 0 {
            self.name.store(make()?, Ordering::Release);
        }
        Ok(self.get())
    }
}

pub(crate) struct Buffer {
    pub(crate) desc: BufferDesc,
    pub(crate) name: LazyName,
    /// Where a persistent buffer is mapped, for its whole life.
    pub(crate) memory: AtomicPtr<u8>,
    /// The map of any other buffer.
    pub(crate) map: Mutex<Option<Map>>,
    /// Whether there is one, for writes, which take no lock.
    pub(crate) is_mapped: AtomicBool,
}

pub(crate) struct Map {
    pub(crate) range: BufferRange,
    pub(crate) flags: mgl_hal::MapFlags,
    /// Memory that stands in for the host's map, where that is not aligned as the seam promises.
    pub(crate) stand_in: Option<Vec<CacheLine>>,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct CacheLine([u8; 64]);

pub(crate) struct Texture {
    pub(crate) desc: TextureDesc,
    /// A renderbuffer where multisample textures are absent.
    pub(crate) kind: Kind,
    pub(crate) name: LazyName,
    /// The view that its own parameters now give, where they stand in for texture views; 0 for the whole texture.
    pub(crate) parameters: AtomicU64,
    /// Whether it must still be cleared of another object's contents.
    pub(crate) is_dirty: AtomicBool,
}

impl Texture {
    /// The width, height, and depth or layers of a level.
    pub(crate) fn level_size(&self, level: u32) -> [u32; 3] {
        let [width, height, depth] = self.desc.size;
        let halved = |side: u32| side.checked_shr(level).unwrap_or(0).max(1);
        [halved(width), halved(height), if self.desc.dimension == Dimension::D3 { halved(depth) } else { depth }]
    }

    /// The layers that a view of all of it has.
    pub(crate) fn layers(&self) -> u32 {
        if self.desc.dimension == Dimension::D3 { 1 } else { self.desc.size[2] }
    }

    /// The target by which 2D calls reach one layer, unless that takes a 3D call.
    pub(crate) fn plane(&self, layer: u32) -> Option<u32> {
        match self.desc.dimension {
            Dimension::D2 | Dimension::D2Multisample => Some(crate::enums::target(self.desc.dimension)),
            Dimension::Cube => Some(glow::TEXTURE_CUBE_MAP_POSITIVE_X + layer),
            _ => None,
        }
    }
}

pub(crate) struct View {
    pub(crate) of: Viewed,
    /// Never made for a view that the texture itself can serve.
    pub(crate) name: LazyName,
}

pub(crate) enum Viewed {
    Texture(Arc<Texture>, ViewDesc),
    Buffer(BufferRange, Format),
}

pub(crate) struct Sampler {
    pub(crate) desc: SamplerDesc,
    /// By what the view asks of it.
    pub(crate) names: [LazyName; 4],
}
