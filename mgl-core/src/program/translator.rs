//! What worker threads need of a device to turn shaders into its programs.

use std::hash::Hash;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Weak};

use mgl_hal as hal;
use mgl_transpile::{DeviceProgram, Target};
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::cache::Cache;
use super::preload::Preloads;
use super::{Recipe, Variants};
use crate::Config;

/// How many variants have come about in each way.
#[derive(Default)]
pub(super) struct Counts {
    pub translated: AtomicU64,
    pub from_cache: AtomicU64,
    /// Those that a draw had the backend make, because no worker had.
    pub made_by_draws: AtomicU64,
}

pub(crate) struct Translator {
    pub(super) hal: Arc<dyn hal::Device>,
    pub(super) target: Target,
    pub(super) counts: Counts,
    pub(super) preloads: Preloads,
    /// With a hash of this build of mgl, the driver and the target.
    cache: Option<(Cache, u128)>,
    dump_dir: Option<PathBuf>,
    /// The variants to which draws may add what belongs in the cache.
    tracked: Mutex<Vec<Weak<Variants>>>,
}

impl Translator {
    pub(super) fn new(hal: &Arc<dyn hal::Device>, target: &Target, driver: &str, config: &Config) -> Self {
        let open = |folder: &PathBuf| {
            let report = |error: &_| log::info!("there is no cache in {}: {error}", folder.display());
            let cache = Cache::open(folder.clone()).inspect_err(report).ok()?;
            // Two builds of one version may translate differently, so the file that holds this code counts too.
            let file = crate::plugin::own_file().and_then(|file| file.metadata().ok());
            let file = file.map(|metadata| (metadata.len(), metadata.modified().ok()));
            let build = cache.hash((env!("CARGO_PKG_VERSION"), file, driver, target));
            Some((cache, build))
        };
        Self {
            hal: hal.clone(),
            target: target.clone(),
            counts: Counts::default(),
            preloads: Preloads::default(),
            cache: config.cache_dir.as_ref().and_then(open),
            dump_dir: config.dump_dir.clone(),
            tracked: Mutex::default(),
        }
    }

    /// The name in the cache of what this translator makes of an input; `None` if there is no cache.
    pub(super) fn name(&self, input: impl Hash) -> Option<u128> {
        self.cache.as_ref().map(|(cache, build)| cache.hash((build, input)))
    }

    pub(super) fn load<T: DeserializeOwned>(&self, name: Option<u128>) -> Option<T> {
        self.cache.as_ref()?.0.load(name?)
    }

    pub(super) fn store(&self, name: Option<u128>, value: &impl Serialize) {
        self.cache.iter().zip(name).for_each(|((cache, _), name)| cache.store(name, value));
    }

    pub(super) fn track(&self, variants: &Arc<Variants>) {
        let mut tracked = self.tracked.lock();
        if tracked.len() == tracked.capacity() {
            tracked.retain(|variants| variants.strong_count() > 0);
        }
        tracked.push(Arc::downgrade(variants));
    }

    /// Writes to the cache what draws have compiled since it was last written.
    pub(super) fn save(&self) {
        let tracked = self.tracked.lock().clone();
        tracked.iter().filter_map(Weak::upgrade).for_each(|variants| variants.save());
        self.preloads.save(self);
    }

    pub(super) fn dump(&self, recipes: &[&Recipe], log: &str, translation: Option<&DeviceProgram>) {
        self.dump_dir.iter().for_each(|folder| super::dump::save(folder, recipes, log, translation));
    }
}

/// Runs a step of translation, which changes nothing outside itself, so that a fault in it fails only the program.
pub(super) fn without_panic<T>(step: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    let fault = "error: a fault in mgl stopped the translation; please report it with the files from MGL_DUMP_DIR\n";
    catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(|_| Err(fault.into()))
}
