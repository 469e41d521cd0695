//! Keeping what kernels make of a buffer, for as long as its contents stay the same.
//!
//! A dispatch ends the render pass, so a steady frame should need none. The first draw after a write converts only what
//! it needs, into the stream, since the data may be gone again by the next. A second draw converts into a buffer that
//! is kept until the next write. A buffer that shaders or a persistent map can write is converted for every draw.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use mgl_hal as hal;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::kernels::{Arguments, Kernel};
use crate::objects::buffer::{BufferObject, BufferStorage};
use crate::{Context, Result};

/// A buffer's conversions may take this many times its size, and [`SPARE_BYTES`] more.
const GROWTH: usize = 32;
const SPARE_BYTES: usize = 1 << 20;
/// What a conversion is taken to cost beyond its size, so that small ones are not kept without end.
const OVERHEAD_BYTES: usize = 1 << 10;

/// All that decides the result of a conversion.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Recipe {
    pub kernel: Kernel,
    pub arguments: Arguments,
    pub source: Range<usize>,
    pub bytes: usize,
}

/// Numbers the emulated draws of all contexts: the context in the upper half, its draw in the lower.
#[derive(Clone, Copy)]
pub(crate) struct DrawNumber(u64);

impl Default for DrawNumber {
    fn default() -> Self {
        static CONTEXTS: AtomicU64 = AtomicU64::new(1);
        Self(CONTEXTS.fetch_add(1, Relaxed) << 32)
    }
}

impl DrawNumber {
    pub fn advance(&mut self) {
        self.0 = self.context() << 32 | u64::from((self.0 as u32).wrapping_add(1));
    }

    fn context(self) -> u64 {
        self.0 >> 32
    }
}

#[derive(Default)]
struct Kept {
    /// By context too, because only the queue that made one is ordered after its kernel.
    results: FxHashMap<(u64, Recipe), Arc<BufferStorage>>,
    bytes: usize,
}

/// The conversions of one buffer.
#[derive(Default)]
pub(crate) struct Conversions {
    /// The first draw that has converted it since it was written, or 0.
    first_draw: AtomicU64,
    volatile: AtomicBool,
    kept: Mutex<Kept>,
}

impl BufferObject {
    /// Forgets the conversions of the old contents.
    #[inline]
    pub fn note_write(&self) {
        let conversions = &self.conversions;
        if conversions.first_draw.load(Relaxed) != 0 {
            conversions.first_draw.store(0, Relaxed);
            *conversions.kept.lock() = Kept::default();
        }
    }

    /// From now on, the contents may change without a command.
    #[inline]
    pub fn note_device_writes(&self) {
        self.conversions.volatile.store(true, Relaxed);
        self.note_write();
    }
}

impl Context {
    /// Whether an earlier draw has converted the same contents, so that converting all of them is likely to pay.
    pub(super) fn is_settled(&self, buffer: &BufferObject) -> bool {
        let (conversions, draw) = (&buffer.conversions, self.draw.emulation.number.0);
        if conversions.first_draw.load(Relaxed) == 0 {
            conversions.first_draw.store(draw, Relaxed);
        }
        conversions.first_draw.load(Relaxed) != draw && !conversions.volatile.load(Relaxed)
    }

    /// Where the result of a recipe is. `convert` fills a range with it, unless that has been done before.
    pub(super) fn converted(
        &mut self,
        buffer: &BufferObject,
        recipe: &Recipe,
        convert: impl FnOnce(&mut Self, hal::BufferRange) -> Result<()>,
    ) -> Result<hal::BufferOffset> {
        let size = recipe.bytes as u64;
        if !self.is_settled(buffer) {
            let room = self.stream_room(recipe.bytes)?;
            return convert(self, hal::BufferRange { buffer: room.buffer, offset: room.offset, size }).map(|()| room);
        }
        let key = (self.draw.emulation.number.context(), recipe.clone());
        let known = buffer.conversions.kept.lock().results.get(&key).cloned();
        let storage = match known {
            Some(storage) => storage,
            None => {
                let storage = Arc::new(BufferStorage::new(&self.device, recipe.bytes, hal::BufferUses::empty())?);
                convert(self, hal::BufferRange { buffer: Some(storage.handle), offset: 0, size })?;
                let mut kept = buffer.conversions.kept.lock();
                if kept.bytes > buffer.size().saturating_mul(GROWTH).saturating_add(SPARE_BYTES) {
                    *kept = Kept::default();
                }
                kept.bytes += recipe.bytes + OVERHEAD_BYTES;
                kept.results.insert(key, storage.clone());
                storage
            }
        };
        let place = hal::BufferOffset { buffer: Some(storage.handle), offset: 0 };
        self.draw.emulation.in_use.push(storage);
        Ok(place)
    }
}
