//! Shader and program objects, which share one space of names.
//!
//! Deleting a shader that is attached, or a program that is in use, only marks it. Each attachment and use is a
//! [`Held`], and the name goes with the last of them (GL 4.6 §5.1.3).

use std::num::NonZeroU32;
use std::ops::Deref;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};

use mgl_transpile::ShaderStage;
use parking_lot::Mutex;

use super::{Compilation, Executable, Link, Recipe};
use crate::objects::{Label, SharedTable};

pub(crate) enum ShaderOrProgram {
    Shader(Arc<ShaderObject>),
    Program(Arc<ProgramObject>),
}

/// An object whose name outlasts its deletion for as long as it is held.
pub(crate) struct Deferred<T: Default> {
    pub name: NonZeroU32,
    pub label: Label,
    /// Two for each holder, and one until it is deleted.
    references: AtomicU32,
    table: Weak<SharedTable<ShaderOrProgram>>,
    pub data: Mutex<T>,
}

impl<T: Default> Deferred<T> {
    pub fn new(name: NonZeroU32, table: &Arc<SharedTable<ShaderOrProgram>>, data: T) -> Arc<Self> {
        let (label, references) = (Label::default(), AtomicU32::new(1));
        Arc::new(Self { name, label, references, table: Arc::downgrade(table), data: Mutex::new(data) })
    }

    pub fn is_deleted(&self) -> bool {
        self.references.load(Ordering::Relaxed) & 1 == 0
    }

    pub fn is_held(&self) -> bool {
        self.references.load(Ordering::Relaxed) > 1
    }

    pub fn delete(&self) {
        if self.references.fetch_and(!1, Ordering::AcqRel) == 1 {
            self.destroy();
        }
    }

    fn destroy(&self) {
        // Under the lock, a thread that holds it too late finds it empty and not about to be emptied.
        let mut data = self.data.lock();
        // Another thread may hold it again at any time, and only one must free the name: later it is another's.
        if self.references.compare_exchange(0, 1 << 30, Ordering::AcqRel, Ordering::Relaxed).is_err() {
            return;
        }
        let contents = std::mem::take(&mut *data);
        drop(data);
        drop((contents, self.table.upgrade().map(|table| table.remove(self.name.get()))));
    }
}

/// An attachment of a shader, or a use of a program.
pub(crate) struct Held<T: Default>(Arc<Deferred<T>>);

impl<T: Default> Held<T> {
    #[inline]
    pub fn new(object: &Arc<Deferred<T>>) -> Self {
        object.references.fetch_add(2, Ordering::Relaxed);
        Self(object.clone())
    }
}

impl<T: Default> Deref for Held<T> {
    type Target = Arc<Deferred<T>>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T: Default> Drop for Held<T> {
    #[inline]
    fn drop(&mut self) {
        if self.0.references.fetch_sub(2, Ordering::AcqRel) == 2 {
            self.0.destroy();
        }
    }
}

pub(crate) type ShaderObject = Deferred<ShaderData>;
pub(crate) type ProgramObject = Deferred<ProgramData>;

#[derive(Default)]
pub(crate) enum ShaderContents {
    #[default]
    Nothing,
    Glsl(Arc<[u8]>),
    SpirV(Arc<[u8]>),
}

pub(crate) struct ShaderData {
    pub stage: ShaderStage,
    pub contents: ShaderContents,
    pub compilation: Option<Compilation>,
}

impl Default for ShaderData {
    fn default() -> Self {
        Self { stage: ShaderStage::Vertex, contents: ShaderContents::Nothing, compilation: None }
    }
}

#[derive(Default)]
pub(crate) struct ProgramData {
    pub attached: Vec<Held<ShaderData>>,
    /// The inputs of the next link, without its shaders.
    pub recipe: Recipe,
    pub retrievable_hint: bool,
    pub link: Option<Link>,
    /// Earlier links, oldest first. A program in use keeps its last good executable when a link fails.
    earlier: Vec<Link>,
    pub validated: bool,
    /// For `glCreateShaderProgramv`, the compile whose messages come before the link's.
    pub compile_log: Option<Compilation>,
    /// Why the last validation failed.
    pub validation_log: Option<String>,
}

impl ProgramObject {
    pub fn start_link(&self, link: Link) {
        let mut data = self.data.lock();
        let previous = data.link.replace(link);
        (data.validated, data.validation_log, data.compile_log) = (false, None, None);
        let earlier = &mut data.earlier;
        earlier.extend(previous);
        earlier.retain(|link| self.is_held() && !matches!(link.reflected.peek(), Some(Err(_))));
        let last_good = earlier.iter().rposition(|link| link.reflected.peek().is_some());
        earlier.drain(..last_good.unwrap_or(0));
    }

    /// The last link, for waiting on without the lock.
    pub fn link(&self) -> Option<Link> {
        self.data.lock().link.clone()
    }

    /// The executable of the last link, if that succeeded.
    #[inline]
    pub fn linked(&self) -> Option<Arc<Executable>> {
        let data = self.data.lock();
        let task = &data.link.as_ref()?.reflected;
        if let Some(result) = task.peek() {
            return result.as_ref().ok().cloned();
        }
        let task = task.clone();
        drop(data);
        task.get().as_ref().ok().cloned()
    }

    /// The executable that draws use.
    pub fn installed(&self) -> Option<Arc<Executable>> {
        self.linked().or_else(|| {
            let earlier = self.data.lock().earlier.clone();
            earlier.iter().rev().find_map(|link| link.executable().cloned())
        })
    }
}
