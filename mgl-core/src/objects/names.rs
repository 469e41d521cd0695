//! Tables from GL names to objects.
//!
//! Objects that contexts share live in a locked [`SharedTable`]. Each context reads it through its own
//! [`SharedNames`], which keeps what it has looked up, and drops what was deleted when the table's count of deletions
//! moves.

use std::collections::VecDeque;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

/// Low names index a vector of at most this size. Only an application that invents its names fills it without objects.
const DENSE_BYTES: usize = 16 << 20;
/// How many of the last deleted names a shared table keeps. A context that has missed more forgets all its lookups.
const RECENT_DELETIONS: usize = 1024;

enum Entry<T> {
    Free,
    /// Generated, but not yet bound.
    Reserved,
    Object(T),
}

/// Names and their objects, for one context or behind a lock.
pub(crate) struct NameTable<T> {
    dense: Vec<Entry<T>>,
    sparse: FxHashMap<u32, Entry<T>>,
    /// Names that were deleted. An application may since have claimed one by binding it.
    freed: Vec<NonZeroU32>,
    next: NonZeroU32,
}

impl<T> Default for NameTable<T> {
    fn default() -> Self {
        Self { dense: Vec::new(), sparse: FxHashMap::default(), freed: Vec::new(), next: NonZeroU32::MIN }
    }
}

impl<T> NameTable<T> {
    #[inline]
    fn entry(&self, name: u32) -> Option<&Entry<T>> {
        self.dense.get(name as usize).or_else(|| Self::sparse_entry(&self.sparse, name))
    }

    #[cold]
    #[inline(never)]
    fn sparse_entry(sparse: &FxHashMap<u32, Entry<T>>, name: u32) -> Option<&Entry<T>> {
        sparse.get(&name)
    }

    #[cold]
    #[inline(never)]
    fn sparse_entry_mut(sparse: &mut FxHashMap<u32, Entry<T>>, name: u32) -> Option<&mut Entry<T>> {
        sparse.get_mut(&name)
    }

    fn slot(&mut self, name: u32) -> &mut Entry<T> {
        if name as usize >= DENSE_BYTES / size_of::<Entry<T>>() {
            return self.sparse.entry(name).or_insert(Entry::Free);
        }
        if self.dense.len() <= name as usize {
            self.dense.resize_with(name as usize + 1, || Entry::Free);
        }
        &mut self.dense[name as usize]
    }

    /// Whether the name was generated or has an object.
    pub fn is_reserved(&self, name: u32) -> bool {
        matches!(self.entry(name), Some(Entry::Reserved | Entry::Object(_)))
    }

    /// Generates a name with no object yet.
    pub fn reserve(&mut self) -> NonZeroU32 {
        loop {
            let name = self.freed.pop().unwrap_or_else(|| {
                let following = self.next.checked_add(1).unwrap_or(NonZeroU32::MIN);
                std::mem::replace(&mut self.next, following)
            });
            if !self.is_reserved(name.get()) {
                *self.slot(name.get()) = Entry::Reserved;
                return name;
            }
        }
    }

    /// Generates a name and makes its object.
    pub fn create(&mut self, make: impl FnOnce(NonZeroU32) -> T) -> NonZeroU32 {
        let name = self.reserve();
        self.insert(name.get(), make(name));
        name
    }

    /// Gives any name an object.
    pub fn insert(&mut self, name: u32, object: T) {
        *self.slot(name) = Entry::Object(object);
    }

    #[inline]
    pub fn get(&self, name: u32) -> Option<&T> {
        match self.entry(name)? {
            Entry::Object(object) => Some(object),
            _ => None,
        }
    }

    #[inline]
    pub fn get_mut(&mut self, name: u32) -> Option<&mut T> {
        match self.dense.get_mut(name as usize).or_else(|| Self::sparse_entry_mut(&mut self.sparse, name))? {
            Entry::Object(object) => Some(object),
            _ => None,
        }
    }

    /// The objects of two different names, if both are low.
    #[inline(always)]
    pub fn get_both(&mut self, [first, second]: [u32; 2]) -> Option<[&mut T; 2]> {
        match self.dense.get_disjoint_mut([first as usize, second as usize]) {
            Ok([Entry::Object(first), Entry::Object(second)]) => Some([first, second]),
            _ => None,
        }
    }

    /// The object of a name that is being bound, which is made now if the name was generated or `any_name` is set.
    #[inline]
    pub fn bind(&mut self, name: u32, any_name: bool, make: impl FnOnce() -> T) -> Option<&mut T> {
        if self.get(name).is_none() && (any_name || self.is_reserved(name)) {
            self.insert(name, make());
        }
        self.get_mut(name)
    }

    /// Frees a name, and returns its object if it had one.
    pub fn remove(&mut self, name: u32) -> Option<T> {
        if !self.is_reserved(name) {
            return None;
        }
        // Higher names have not been generated yet.
        self.freed.extend(NonZeroU32::new(name).filter(|&name| name < self.next));
        self.clear(name)
    }

    fn clear(&mut self, name: u32) -> Option<T> {
        match self
            .dense
            .get_mut(name as usize)
            .map(|entry| std::mem::replace(entry, Entry::Free))
            .or_else(|| self.sparse.remove(&name))?
        {
            Entry::Object(object) => Some(object),
            _ => None,
        }
    }

    pub fn objects_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.dense.iter_mut().chain(self.sparse.values_mut()).filter_map(|entry| match entry {
            Entry::Object(object) => Some(object),
            _ => None,
        })
    }
}

/// The names of one kind of object in a share group.
pub(crate) struct SharedTable<T> {
    names: Mutex<NameTable<Arc<T>>>,
    deletions: AtomicU64,
    /// The names that were deleted last, the newest first. `deletions` moves under this lock.
    recent: Mutex<VecDeque<u32>>,
}

impl<T> Default for SharedTable<T> {
    fn default() -> Self {
        Self { names: Mutex::default(), deletions: AtomicU64::new(0), recent: Mutex::default() }
    }
}

impl<T> SharedTable<T> {
    /// Frees a name. Every context forgets its lookup.
    pub fn remove(&self, name: u32) -> Option<Arc<T>> {
        let mut names = self.names.lock();
        let object = names.remove(name)?;
        let mut recent = self.recent.lock();
        recent.truncate(RECENT_DELETIONS - 1);
        recent.push_front(name);
        self.deletions.fetch_add(1, Ordering::Release);
        Some(object)
    }

    /// The name that was deleted after so many others; or, if that is too long ago, how many there have been in all.
    fn deletion_after(&self, seen: u64) -> Result<u32, u64> {
        let recent = self.recent.lock();
        let all = self.deletions.load(Ordering::Acquire);
        usize::try_from(all - seen - 1).ok().and_then(|age| recent.get(age).copied()).ok_or(all)
    }
}

/// One context's view of a [`SharedTable`].
pub(crate) struct SharedNames<T> {
    table: Arc<SharedTable<T>>,
    cache: NameTable<Arc<T>>,
    deletions: u64,
}

impl<T> SharedNames<T> {
    pub fn new(table: &Arc<SharedTable<T>>) -> Self {
        Self { table: table.clone(), cache: NameTable::default(), deletions: 0 }
    }

    pub fn table(&self) -> &Arc<SharedTable<T>> {
        &self.table
    }

    /// Generates a name with no object yet.
    pub fn reserve(&mut self) -> NonZeroU32 {
        self.table.names.lock().reserve()
    }

    /// Whether the name was generated or has an object.
    pub fn is_reserved(&self, name: u32) -> bool {
        self.table.names.lock().is_reserved(name)
    }

    /// Generates a name and makes its object.
    pub fn create(&mut self, make: impl FnOnce(NonZeroU32) -> T) -> NonZeroU32 {
        self.table.names.lock().create(|name| Arc::new(make(name)))
    }

    /// A name's object. No lock is taken unless the name is new to this context.
    #[inline]
    pub fn get(&mut self, name: u32) -> Option<&Arc<T>> {
        if !self.knows(name) {
            self.look_up(name, |names| names.get(name).cloned());
        }
        self.cache.get(name)
    }

    /// The object of a name that is being bound, which is made now if the name was generated or `any_name` is set.
    #[inline]
    pub fn bind(&mut self, name: u32, any_name: bool, make: impl FnOnce() -> T) -> Option<&Arc<T>> {
        if !self.knows(name) {
            self.look_up(name, |names| names.bind(name, any_name, || Arc::new(make())).cloned());
        }
        self.cache.get(name)
    }

    /// A name's object, if this context has looked it up and nothing has been deleted since.
    #[inline(always)]
    pub fn known(&self, name: u32) -> Option<&Arc<T>> {
        match self.cache.dense.get(name as usize) {
            Some(Entry::Object(object)) if self.is_current() => Some(object),
            _ => None,
        }
    }

    #[inline(always)]
    fn is_current(&self) -> bool {
        self.deletions == self.table.deletions.load(Ordering::Acquire)
    }

    #[inline]
    fn knows(&self, name: u32) -> bool {
        self.is_current() && self.cache.get(name).is_some()
    }

    #[cold]
    fn look_up(&mut self, name: u32, find: impl FnOnce(&mut NameTable<Arc<T>>) -> Option<Arc<T>>) {
        self.forget_deleted();
        let found = find(&mut self.table.names.lock());
        if let Some(object) = found {
            self.cache.insert(name, object);
        }
    }

    /// Lets go of objects that another context may have deleted.
    pub fn forget_deleted(&mut self) {
        while !self.is_current() {
            match self.table.deletion_after(self.deletions) {
                Ok(name) => {
                    self.deletions += 1;
                    self.cache.clear(name);
                }
                Err(all) => (self.deletions, self.cache) = (all, NameTable::default()),
            }
        }
    }

    /// Frees a name, and returns its object if it had one.
    pub fn remove(&mut self, name: u32) -> Option<Arc<T>> {
        let object = self.table.remove(name)?;
        self.forget_deleted();
        Some(object)
    }
}
