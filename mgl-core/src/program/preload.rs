//! Variants that workers make at the start, because the application's last runs drew with them.
//!
//! A link has workers make a program's known variants. Nothing announces fixed-function programs, the combinations of a
//! pipeline or mgl's own programs before the draw that needs them, so the cache keeps a list of those for each
//! application: an executable in a working folder.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use mgl_transpile::VariantKey;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::Variant;
use super::translator::Translator;
use super::variants::Translation;
use super::workers::{Task, Workers};

const MOST_LISTED: usize = 512;
/// A variant leaves the list when this many runs in a row have not used it.
const MOST_IDLE_RUNS: u8 = 3;
/// A run with fewer frames is a tool's or a test's, which tells nothing about the next.
const LEAST_FRAMES: u32 = 30;

/// The name of some stages in the cache, and a key.
type Id = (u128, VariantKey);
/// Each variant with the number of runs since its last use.
type List = Vec<(Id, u8)>;
pub(super) type Preload = Arc<Task<Option<Arc<Variant>>>>;

#[derive(Default)]
pub(super) struct Preloads {
    state: Mutex<State>,
    frames: AtomicU32,
}

#[derive(Default)]
struct State {
    name: Option<u128>,
    /// Each variant's runs since its last use, with this one, and the task that makes it until a draw takes that.
    variants: FxHashMap<Id, (u8, Option<Preload>)>,
    saved: List,
}

impl Preloads {
    pub fn start(translator: &Arc<Translator>, workers: &Workers) {
        let name = translator.name(("preloads", std::env::current_exe().ok(), std::env::current_dir().ok()));
        let saved: List = translator.load(name).unwrap_or_default();
        let start = |(id, idle_runs): (Id, u8)| {
            // The translator owns the task.
            let (translator, (name, key)) = (Arc::downgrade(translator), id.clone());
            let task = Task::new(move || make(&*translator.upgrade()?, name, &key));
            workers.submit(&task, u32::MAX);
            (id, (idle_runs.saturating_add(1), Some(task)))
        };
        let variants = saved.iter().cloned().map(start).collect();
        *translator.preloads.state.lock() = State { name, variants, saved };
    }

    /// Notes that a draw needs a variant, and gives the task that was to make it.
    pub fn claim(&self, name: u128, key: &VariantKey) -> Option<Preload> {
        let (variants, id) = (&mut self.state.lock().variants, (name, key.clone()));
        let has_room = variants.len() < 2 * MOST_LISTED || variants.contains_key(&id);
        has_room.then(|| variants.insert(id, (0, None)))??.1
    }

    /// Tells whether this is the frame from which on the list is worth saving.
    pub fn count_frame(&self) -> bool {
        self.frames.load(Ordering::Relaxed) < LEAST_FRAMES
            && self.frames.fetch_add(1, Ordering::Relaxed) == LEAST_FRAMES - 1
    }

    /// Writes the list, if it has changed.
    pub fn save(&self, translator: &Translator) {
        let mut state = self.state.lock();
        let mut list: List = state.variants.iter().map(|(id, (idle_runs, _))| (id.clone(), *idle_runs)).collect();
        list.retain(|(_, idle_runs)| *idle_runs < MOST_IDLE_RUNS);
        list.sort_by_key(|((name, key), idle_runs)| (*idle_runs, *name, translator.name(key)));
        list.truncate(MOST_LISTED);
        if self.frames.load(Ordering::Relaxed) >= LEAST_FRAMES && list != state.saved {
            state.saved = list.clone();
            let name = state.name;
            drop(state);
            translator.store(name, &list);
        }
    }
}

fn make(translator: &Translator, name: u128, key: &VariantKey) -> Option<Arc<Variant>> {
    let translation: Translation = translator.load(Some(name))?;
    let (_, code, driver_data) = translation.variants.iter().find(|variant| variant.0 == *key)?;
    Variant::new(&translator.hal, key, code, driver_data).ok().map(Arc::new)
}
