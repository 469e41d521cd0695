//! Tables from GL names to objects.
//!
//! Objects that contexts share live in a locked [`SharedTable`]. Each context reads it through its own
//! [`SharedNames`], which keeps what it has looked up until the table's count of deletions moves.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

/// Names below this index a vector. Only an application that invents its names gets near it without the objects.
const DENSE_NAMES: u32 = 1 << 20;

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
        self.dense.get(name as usize).or_else(|| self.sparse.get(&name))
    }

    fn slot(&mut self, name: u32) -> &mut Entry<T> {
        if name >= DENSE_NAMES {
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
        match self.dense.get_mut(name as usize).or_else(|| self.sparse.get_mut(&name))? {
            Entry::Object(object) => Some(object),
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
        self.freed.extend(NonZeroU32::new(name));
        match self.sparse.remove(&name).unwrap_or_else(|| std::mem::replace(self.slot(name), Entry::Free)) {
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
}

impl<T> Default for SharedTable<T> {
    fn default() -> Self {
        Self { names: Mutex::default(), deletions: AtomicU64::new(0) }
    }
}

impl<T> SharedTable<T> {
    /// Frees a name. Every context forgets its lookups.
    pub fn remove(&self, name: u32) -> Option<Arc<T>> {
        let object = self.names.lock().remove(name)?;
        self.deletions.fetch_add(1, Ordering::Release);
        Some(object)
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

    #[inline]
    fn knows(&self, name: u32) -> bool {
        self.deletions == self.table.deletions.load(Ordering::Acquire) && self.cache.get(name).is_some()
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
        let deletions = self.table.deletions.load(Ordering::Acquire);
        if std::mem::replace(&mut self.deletions, deletions) != deletions {
            self.cache = NameTable::default();
        }
    }

    /// Frees a name, and returns its object if it had one.
    pub fn remove(&mut self, name: u32) -> Option<Arc<T>> {
        let object = self.table.remove(name)?;
        // This context's own deletion spoils only this one lookup.
        self.deletions += 1;
        *self.cache.slot(name) = Entry::Free;
        Some(object)
    }
}
