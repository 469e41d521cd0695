//! Handles that C holds. They are looked up, never dereferenced, so a stale one is an error and not a crash.

use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The objects of one kind.
pub struct Handles<T>(Mutex<BTreeMap<usize, Arc<T>>>);

impl<T> Handles<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    /// Adds an object, under a handle that no object of any kind has had.
    pub fn add(&self, object: T) -> usize {
        static NEXT: AtomicUsize = AtomicUsize::new(0x1000);
        let handle = NEXT.fetch_add(16, Ordering::Relaxed);
        self.insert(handle, object);
        handle
    }

    /// Adds an object under a handle that the window system chose.
    pub fn insert(&self, handle: usize, object: T) -> Arc<T> {
        let object = Arc::new(object);
        let _replaced = self.0.lock().insert(handle, object.clone());
        object
    }

    pub fn get(&self, handle: usize) -> Option<Arc<T>> {
        self.0.lock().get(&handle).cloned()
    }

    pub fn remove(&self, handle: usize) -> Option<Arc<T>> {
        self.0.lock().remove(&handle)
    }

    pub fn all(&self) -> Vec<(usize, Arc<T>)> {
        self.0.lock().iter().map(|(handle, object)| (*handle, object.clone())).collect()
    }
}
