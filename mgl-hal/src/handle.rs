//! Handles, and a table that backends may keep their objects in.

use std::marker::PhantomData;
use std::num::NonZeroU64;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

/// A slot and its generation. A handle is never handed out twice, so caches may key on it.
pub trait Handle: Copy + Eq {
    /// The handle of this slot and generation.
    fn new(slot: u32, generation: u32) -> Self;
    /// A small number, reused after the object is destroyed.
    fn slot(self) -> usize;
    /// How often the slot was used before.
    fn generation(self) -> u32;
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident,)+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $name(NonZeroU64);

        impl Handle for $name {
            fn new(slot: u32, generation: u32) -> Self {
                Self(NonZeroU64::MIN.saturating_add(u64::from(generation) << 32 | u64::from(slot)))
            }

            #[inline]
            fn slot(self) -> usize {
                (self.0.get() - 1) as u32 as usize
            }

            #[inline]
            fn generation(self) -> u32 {
                ((self.0.get() - 1) >> 32) as u32
            }
        }
    )+};
}

handles! {
    /// A buffer.
    Buffer,
    /// A texture.
    Texture,
    /// A texture or buffer as a shader sees it.
    View,
    /// A sampler.
    Sampler,
    /// A linked set of shaders.
    Program,
    /// A point in one queue's commands that any queue or thread may wait for.
    Fence,
    /// A counter or timer, which belongs to one queue.
    Query,
    /// A window that can be presented to.
    Surface,
}

struct Slots<T> {
    entries: Vec<(u32, Option<Arc<T>>)>,
    free: Vec<u32>,
}

/// The objects of one kind that a device owns. Queues read it through a [`TableCache`].
pub struct Table<H, T> {
    slots: Mutex<Slots<T>>,
    removals: AtomicU64,
    handle: PhantomData<fn() -> H>,
}

impl<H, T> Default for Table<H, T> {
    fn default() -> Self {
        let slots = Mutex::new(Slots { entries: Vec::new(), free: Vec::new() });
        Self { slots, removals: AtomicU64::new(0), handle: PhantomData }
    }
}

impl<H: Handle, T> Table<H, T> {
    /// Adds an object.
    pub fn insert(&self, object: T) -> H {
        let mut slots = self.slots.lock();
        let slot = slots.free.pop().unwrap_or_else(|| {
            slots.entries.push((0, None));
            slots.entries.len() as u32 - 1
        });
        let entry = &mut slots.entries[slot as usize];
        entry.1 = Some(Arc::new(object));
        H::new(slot, entry.0)
    }

    /// The object, unless it was removed.
    pub fn get(&self, handle: H) -> Option<Arc<T>> {
        let slots = self.slots.lock();
        slots.entries.get(handle.slot()).filter(|entry| entry.0 == handle.generation())?.1.clone()
    }

    /// Takes an object out. Caches hold it until they are swept.
    pub fn remove(&self, handle: H) -> Option<Arc<T>> {
        let mut slots = self.slots.lock();
        let entry = slots.entries.get_mut(handle.slot()).filter(|entry| entry.0 == handle.generation())?;
        entry.0 = entry.0.wrapping_add(1);
        let object = entry.1.take();
        slots.free.push(handle.slot() as u32);
        self.removals.fetch_add(1, Ordering::Release);
        object
    }
}

/// One queue's lock-free view of a [`Table`], with room for what the queue alone knows of each object.
pub struct TableCache<H, T, Local = ()> {
    entries: Vec<Option<Cached<H, T, Local>>>,
    /// Entries whose slots were reused before a sweep.
    displaced: Vec<Cached<H, T, Local>>,
    swept_at: u64,
}

/// An entry of a [`TableCache`].
pub struct Cached<H, T, Local> {
    handle: H,
    /// The device's object.
    pub shared: Arc<T>,
    /// What this queue alone knows of it.
    pub local: Local,
}

impl<H, T, Local> Default for TableCache<H, T, Local> {
    fn default() -> Self {
        Self { entries: Vec::new(), displaced: Vec::new(), swept_at: 0 }
    }
}

impl<H: Handle, T, Local: Default> TableCache<H, T, Local> {
    /// The entry of a handle; the table is locked only at its first use.
    #[inline]
    pub fn get(&mut self, table: &Table<H, T>, handle: H) -> crate::Result<&mut Cached<H, T, Local>> {
        if !matches!(self.entries.get(handle.slot()), Some(Some(entry)) if entry.handle == handle) {
            self.fetch(table, handle);
        }
        self.entries[handle.slot()].as_mut().filter(|entry| entry.handle == handle).ok_or_else(stale_handle)
    }

    #[cold]
    fn fetch(&mut self, table: &Table<H, T>, handle: H) {
        if self.entries.len() <= handle.slot() {
            self.entries.resize_with(handle.slot() + 1, || None);
        }
        if let Some(shared) = table.get(handle) {
            let entry = Cached { handle, shared, local: Local::default() };
            self.displaced.extend(self.entries[handle.slot()].replace(entry));
        }
    }

    /// Takes out the entries whose objects were removed from the table.
    pub fn sweep(&mut self, table: &Table<H, T>) -> Vec<Cached<H, T, Local>> {
        let removals = table.removals.load(Ordering::Acquire);
        let mut swept = std::mem::take(&mut self.displaced);
        if std::mem::replace(&mut self.swept_at, removals) == removals {
            return swept;
        }
        let slots = table.slots.lock();
        let pairs = self.entries.iter_mut().zip(&slots.entries);
        swept.extend(pairs.filter_map(|(entry, slot)| entry.take_if(|entry| entry.handle.generation() != slot.0)));
        swept
    }
}

#[cold]
fn stale_handle() -> crate::Error {
    crate::Error::refused("a handle was used after its object was destroyed")
}
