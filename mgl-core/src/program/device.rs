//! A device's translator, its workers and its own programs.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use mgl_hal as hal;
use mgl_state::gl_error;
use mgl_transpile::{CompileOptions, DeviceProgram, ShaderStage, Target, VariantKey};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::preload::Preloads;
use super::translator::Translator;
use super::workers::{Task, Workers};
use super::{Executable, Link, Variant};
use crate::context::Device;
use crate::{Config, Context, Result};

/// How often what frames have compiled is written to the cache.
const SAVE_INTERVAL: Duration = Duration::from_secs(2);

/// A program of mgl's own, for an emulation.
pub(crate) struct InternalProgram {
    pub handle: hal::Program,
    pub code: Arc<DeviceProgram>,
    _variant: Arc<Variant>,
    /// Through it, the pipelines that draws compile reach the cache.
    _executable: Arc<Executable>,
}

/// The last time that a worker was to write to the cache.
struct Saving {
    time: Instant,
    _task: Option<Arc<Task<()>>>,
}

pub(crate) struct DevicePrograms {
    /// First, so that its threads have ended before anything else is dropped.
    pub workers: Workers,
    pub translator: Arc<Translator>,
    internal: Mutex<FxHashMap<u128, Arc<InternalProgram>>>,
    saving: Mutex<Saving>,
}

impl DevicePrograms {
    pub fn new(hal: &Arc<dyn hal::Device>, target: &Target, driver: &str, config: &Config) -> Self {
        let (workers, translator) = (Workers::default(), Arc::new(Translator::new(hal, target, driver, config)));
        Preloads::start(&translator, &workers);
        let saving = Mutex::new(Saving { time: Instant::now(), _task: None });
        Self { workers, translator, internal: Mutex::default(), saving }
    }

    /// Has a worker write to the cache, unless one did a moment ago. Tells whether one will.
    fn save_soon(&self) -> bool {
        let mut saving = self.saving.lock();
        let due = saving.time.elapsed() >= SAVE_INTERVAL;
        if due {
            let translator = self.translator.clone();
            let task = Task::new(move || translator.save());
            self.workers.submit(&task, u32::MAX);
            *saving = Saving { time: Instant::now(), _task: Some(task) };
        }
        due
    }
}

impl Context {
    /// The pipelines that this context's draws have had the driver compile, and the variants that any draw has.
    pub(crate) fn draw_compiles(&self) -> u64 {
        self.queue.counters().compiles + self.device.programs.translator.counts.made_by_draws.load(Ordering::Relaxed)
    }

    /// At the end of a frame, sees to it that what was compiled for it reaches the cache. Many programs never destroy
    /// their context.
    pub(crate) fn save_programs_soon(&mut self) {
        if self.device.programs.translator.preloads.count_frame() {
            self.programs.saved_compiles = None;
        }
        let compiles = Some(self.draw_compiles());
        if compiles != self.programs.saved_compiles && self.device.programs.save_soon() {
            self.programs.saved_compiles = compiles;
        }
    }

    /// At the end of a context, writes to the cache and logs how well it has served.
    pub(crate) fn finish_programs(&self) {
        let translator = &self.device.programs.translator;
        translator.save();
        let [translated, from_cache] =
            [&translator.counts.translated, &translator.counts.from_cache].map(|count| count.load(Ordering::Relaxed));
        log::info!("programs: translated={translated} from_cache={from_cache} draw_compiles={}", self.draw_compiles());
    }

    /// Whether a task is done. If it is not, a worker will do it.
    pub(crate) fn poll<T: Send + Sync + 'static>(&self, task: &Arc<Task<T>>) -> bool {
        self.device.programs.workers.submit(task, self.programs.compiler_threads.max(1));
        task.peek().is_some()
    }
}

impl Device {
    /// Compiles and links GLSL of mgl's own, now.
    pub(crate) fn link_internal(&self, stages: &[(ShaderStage, &str)], separable: bool) -> Result<Arc<Executable>> {
        let options = Arc::new(CompileOptions { limits: self.limits.clone(), ..CompileOptions::default() });
        let link = Link::of_sources(&self.programs.translator, &options, stages, separable);
        link.executable()
            .cloned()
            .ok_or_else(|| gl_error!(InvalidOperation, "a shader of mgl's own failed: {}", link.log()))
    }

    /// One variant of a program of mgl's own. It lasts as long as the device.
    pub(crate) fn internal_program(
        &self,
        stages: &[(ShaderStage, &str)],
        key: &VariantKey,
    ) -> Result<Arc<InternalProgram>> {
        let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
        std::hash::Hash::hash(&(stages, key), &mut hasher);
        let id = hasher.digest128();
        if let Some(program) = self.programs.internal.lock().get(&id) {
            return Ok(program.clone());
        }
        let executable = self.link_internal(stages, false)?;
        let variant = executable.variants.unannounced(key).map_err(|error| self.noted(error))?.clone();
        let (handle, code) = (variant.handle, variant.code.clone());
        let program = Arc::new(InternalProgram { handle, code, _variant: variant, _executable: executable });
        Ok(self.programs.internal.lock().entry(id).or_insert(program).clone())
    }
}
