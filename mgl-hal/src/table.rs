//! A table that a backend may keep its objects in, and each queue's lock-free view of it.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

use crate::{Error, Handle, Result};

/// A cache that has missed more removals than this looks at all of its entries.
const REMEMBERED_REMOVALS: usize = 1024;

struct Slots<T> {
    /// Each slot's generation and object.
    entries: Vec<(u32, Option<Arc<T>>)>,
    free: Vec<u32>,
    /// The slots of the latest removals, newest first.
    removed: VecDeque<u32>,
}

/// The objects of one kind that a device owns. Queues read it through a [`TableCache`].
pub struct Table<H, T> {
    slots: Mutex<Slots<T>>,
    /// It changes only under the lock.
    removals: AtomicU64,
    handle: PhantomData<fn() -> H>,
}

impl<H, T> Default for Table<H, T> {
    fn default() -> Self {
        let removed = VecDeque::with_capacity(REMEMBERED_REMOVALS);
        let slots = Mutex::new(Slots { entries: Vec::new(), free: Vec::new(), removed });
        Self { slots, removals: AtomicU64::new(0), handle: PhantomData }
    }
}

impl<H: Handle, T> Table<H, T> {
    /// Adds an object, or an `Arc` that is used again for one.
    pub fn insert(&self, object: impl Into<Arc<T>>) -> H {
        let mut slots = self.slots.lock();
        let slot = slots.free.pop().unwrap_or_else(|| {
            slots.entries.push((0, None));
            slots.entries.len() as u32 - 1
        });
        let entry = &mut slots.entries[slot as usize];
        entry.1 = Some(object.into());
        H::new(slot, entry.0)
    }

    /// The object, unless it was removed.
    pub fn get(&self, handle: H) -> Option<Arc<T>> {
        let slots = self.slots.lock();
        slots.entries.get(handle.slot()).filter(|entry| entry.0 == handle.generation())?.1.clone()
    }

    /// The object, or the error for a handle that has outlived it.
    pub fn live(&self, handle: H) -> Result<Arc<T>> {
        self.get(handle).ok_or_else(stale_handle)
    }

    /// Takes an object out. Caches hold it until they are swept.
    pub fn remove(&self, handle: H) -> Option<Arc<T>> {
        let Slots { entries, free, removed } = &mut *self.slots.lock();
        let entry = entries.get_mut(handle.slot()).filter(|entry| entry.0 == handle.generation())?;
        let object = entry.1.take()?;
        entry.0 += 1;
        // A slot that has run out of generations is never used again.
        if entry.0 < u32::MAX {
            free.push(handle.slot() as u32);
        }
        removed.truncate(REMEMBERED_REMOVALS - 1);
        removed.push_front(handle.slot() as u32);
        self.removals.fetch_add(1, Ordering::Relaxed);
        Some(object)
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

impl<H: Handle, T, Local> Cached<H, T, Local> {
    /// The object's handle.
    pub fn handle(&self) -> H {
        self.handle
    }
}

impl<H, T, Local> Default for TableCache<H, T, Local> {
    fn default() -> Self {
        Self { entries: Vec::new(), displaced: Vec::new(), swept_at: 0 }
    }
}

impl<H: Handle, T, Local: Default> TableCache<H, T, Local> {
    /// The entry of a handle, if this cache has it already.
    #[inline]
    pub fn cached(&mut self, handle: H) -> Option<&mut Cached<H, T, Local>> {
        self.entries.get_mut(handle.slot())?.as_mut().filter(|entry| entry.handle == handle)
    }

    /// The entry of a handle; the table is locked only at its first use.
    #[inline]
    pub fn get(&mut self, table: &Table<H, T>, handle: H) -> Result<&mut Cached<H, T, Local>> {
        if self.cached(handle).is_none() {
            return self.fetch(table, handle);
        }
        self.cached(handle).ok_or_else(stale_handle)
    }

    #[cold]
    fn fetch(&mut self, table: &Table<H, T>, handle: H) -> Result<&mut Cached<H, T, Local>> {
        let shared = table.live(handle)?;
        if self.entries.len() <= handle.slot() {
            self.entries.resize_with(handle.slot() + 1, || None);
        }
        let entry = &mut self.entries[handle.slot()];
        self.displaced.extend(entry.take());
        Ok(entry.insert(Cached { handle, shared, local: Local::default() }))
    }

    /// Takes out the entries whose objects were removed from the table. The work goes by the number of removals.
    #[inline]
    pub fn sweep(&mut self, table: &Table<H, T>) -> Vec<Cached<H, T, Local>> {
        let is_current = table.removals.load(Ordering::Relaxed) == self.swept_at && self.displaced.is_empty();
        if is_current { Vec::new() } else { self.take_removed(table) }
    }

    fn take_removed(&mut self, table: &Table<H, T>) -> Vec<Cached<H, T, Local>> {
        let (slots, mut swept, cached) = (table.slots.lock(), std::mem::take(&mut self.displaced), self.entries.len());
        let removals = table.removals.load(Ordering::Relaxed);
        let missed = removals - std::mem::replace(&mut self.swept_at, removals);
        let take = |slot: usize| {
            self.entries.get_mut(slot)?.take_if(|entry| entry.handle.generation() != slots.entries[slot].0)
        };
        if missed <= slots.removed.len() as u64 {
            swept.extend(slots.removed.iter().take(missed as usize).map(|&slot| slot as usize).filter_map(take));
        } else {
            swept.extend((0..cached).filter_map(take));
        }
        swept
    }
}

#[cold]
fn stale_handle() -> Error {
    Error::refused("a handle was used after its object was destroyed")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Buffer;

    #[test]
    fn a_sweep_takes_exactly_what_was_removed_however_much_that_is() {
        for count in [0, 3, REMEMBERED_REMOVALS, REMEMBERED_REMOVALS + 1] {
            let (table, mut cache) = (Table::<Buffer, usize>::default(), TableCache::<_, _>::default());
            let handles: Vec<_> = (0..count + 2).map(|number| table.insert(number)).collect();
            handles.iter().for_each(|&handle| assert!(cache.get(&table, handle).is_ok()));
            handles[..count].iter().for_each(|&handle| drop(table.remove(handle)));
            let heir = table.insert(usize::MAX);
            assert_eq!(*cache.get(&table, heir).unwrap().shared, usize::MAX);
            let mut swept: Vec<_> = cache.sweep(&table).iter().map(Cached::handle).collect();
            swept.sort();
            assert_eq!(swept, handles[..count]);
            assert!(handles[..count].iter().all(|&handle| cache.get(&table, handle).is_err()));
            assert!(cache.sweep(&table).is_empty() && cache.cached(heir).is_some());
        }
    }

    #[test]
    fn a_slot_is_retired_before_its_handles_would_repeat() {
        let table = Table::<Buffer, ()>::default();
        table.remove(table.insert(()));
        table.slots.lock().entries[0].0 = u32::MAX - 1;
        let last = table.insert(());
        assert_eq!((last.slot(), last.generation()), (0, u32::MAX - 1));
        table.remove(last).unwrap();
        assert_eq!(table.insert(()).slot(), 1);
    }
}
