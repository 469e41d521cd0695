//! The objects that contexts share (GL 4.6 §5).
//!
//! A change to a shared object's storage advances the group's epoch. A draw compares that with the epoch that its
//! context last saw, which is one load, and looks at its bindings again if they differ.

use std::any::{Any, TypeId};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Context, Device, Dirty};
use crate::commands::FenceObject;
use crate::image::SharedImages;
use crate::objects::buffer::BufferObject;
use crate::objects::{NameTable, SharedTable};
use crate::program::ShaderOrProgram;

/// The buffers, textures, samplers, renderbuffers, programs and fences of some contexts on one device.
#[derive(Clone)]
pub struct ShareGroup(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    epoch: AtomicU64,
    contexts: AtomicU32,
    pub buffers: Arc<SharedTable<BufferObject>>,
    pub programs: Arc<SharedTable<ShaderOrProgram>>,
    pub images: SharedImages,
    pub fences: Mutex<NameTable<Arc<FenceObject>>>,
    /// What layers over core share, by its type.
    pub layer_data: Mutex<FxHashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
    pub device: Arc<Device>,
}

impl ShareGroup {
    pub(super) fn new(device: &Arc<Device>) -> Self {
        Self(Arc::new(Shared {
            epoch: AtomicU64::new(0),
            contexts: AtomicU32::new(0),
            buffers: Arc::default(),
            programs: Arc::default(),
            images: SharedImages::default(),
            fences: Mutex::default(),
            layer_data: Mutex::default(),
            device: device.clone(),
        }))
    }

    pub(super) fn join(&self) {
        self.0.contexts.fetch_add(1, Ordering::Relaxed);
    }

    pub(super) fn leave(&self) {
        // A context that is now alone must still take up the uniforms that this one has set.
        self.0.epoch.fetch_add(1, Ordering::Release);
        self.0.contexts.fetch_sub(1, Ordering::Relaxed);
    }

    /// Whether more than one context is in the group.
    #[inline]
    pub(crate) fn is_shared(&self) -> bool {
        self.0.contexts.load(Ordering::Relaxed) > 1
    }

    #[inline]
    pub(crate) fn epoch(&self) -> u64 {
        self.0.epoch.load(Ordering::Acquire)
    }
}

impl PartialEq for ShareGroup {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for ShareGroup {}

impl std::fmt::Debug for ShareGroup {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ShareGroup").field("contexts", &self.0.contexts).finish_non_exhaustive()
    }
}

impl Context {
    /// Notes a change to a shared object, which affects these groups here and anything in other contexts.
    #[inline]
    pub(crate) fn shared_change(&mut self, groups: Dirty) {
        self.dirty |= groups;
        if self.share.is_shared() {
            self.share.0.epoch.fetch_add(1, Ordering::Release);
            self.seen_epoch += 1;
        }
    }

    /// Takes note of what other contexts have changed.
    #[cold]
    pub(crate) fn follow_share_group(&mut self) {
        self.seen_epoch = self.share.epoch();
        self.dirty |= Dirty::BUFFERS | Dirty::TARGETS;
        self.programs_changed();
        self.buffers.names.forget_deleted();
        self.programs.names.forget_deleted();
        self.images.forget_deleted();
    }
}
