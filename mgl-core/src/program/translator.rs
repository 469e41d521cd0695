//! What a device needs to turn shaders into its programs.

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use mgl_hal as hal;
use mgl_state::gl_error;
use mgl_transpile::{CompileOptions, DeviceProgram, ShaderStage, Target, VariantKey};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::cache::Cache;
use super::recipe::{self, Recipe, ShaderCode, Stored};
use super::workers::{Task, Workers};
use super::{Executable, Link, Variant, Variants};
use crate::context::Device;
use crate::{Config, Result};

/// How often the pipelines that frames have compiled are written to the cache.
const SAVE_INTERVAL: Duration = Duration::from_secs(2);

/// The part of a device that worker threads use.
pub(crate) struct Translator {
    pub(super) hal: Arc<dyn hal::Device>,
    pub(super) target: Target,
    cache: Option<Cache>,
    dump_dir: Option<PathBuf>,
    /// A hash of the device's and the driver's names.
    driver: u128,
    /// A hash of that, the target and this build of mgl.
    build: u128,
    cached: Mutex<Vec<Weak<Variants>>>,
}

impl Translator {
    /// Who translates under these options, for [`Stored::translator`].
    pub(super) fn identity(&self, options: &CompileOptions) -> u128 {
        recipe::hash(&(self.build, options))
    }

    pub(super) fn has_cache(&self) -> bool {
        self.cache.is_some()
    }

    /// The translation in a stored entry, if this translator made it.
    pub(super) fn open<T: DeserializeOwned>(stored: &Stored, identity: u128) -> Option<T> {
        postcard::from_bytes(&stored.translation).ok().filter(|_| stored.translator == identity)
    }

    /// The cached translation of the input with this hash.
    pub(super) fn load<T: DeserializeOwned>(&self, input: u128, identity: u128) -> Option<T> {
        // The input's hash is in the identity too, so a file under another's name is a miss.
        Self::open(&self.cache.as_ref()?.load(input ^ self.driver)?, identity ^ input)
    }

    pub(super) fn pack(recipes: Vec<Arc<Recipe>>, input: u128, identity: u128, translation: &impl Serialize) -> Stored {
        Stored { recipes, translator: identity ^ input, translation: recipe::encode(translation) }
    }

    pub(super) fn store(&self, input: u128, stored: &Stored) {
        self.cache.iter().for_each(|cache| cache.store(input ^ self.driver, stored));
    }

    /// Remembers variants, so that what draws add to them reaches the cache.
    pub(super) fn track(&self, variants: &Arc<Variants>) {
        if self.has_cache() {
            let mut cached = self.cached.lock();
            if cached.len().is_power_of_two() {
                cached.retain(|variants| variants.strong_count() > 0);
            }
            cached.push(Arc::downgrade(variants));
        }
    }

    fn save(&self) {
        let cached = self.cached.lock().clone();
        cached.iter().filter_map(Weak::upgrade).for_each(|variants| variants.save());
    }

    /// Saves a failing program's sources, log and translation for a bug report.
    pub(super) fn dump(&self, input: u128, recipes: &[&Recipe], log: &str, code: Option<&DeviceProgram>) {
        let Some(folder) = &self.dump_dir else { return };
        let folder = folder.join(format!("{:016x}", input as u64));
        let extension = |stage: ShaderStage| ["vert", "tesc", "tese", "geom", "frag", "comp"][stage.index()];
        let write = || -> std::io::Result<()> {
            std::fs::create_dir_all(&folder)?;
            for (index, shader) in recipes.iter().flat_map(|recipe| &recipe.shaders).enumerate() {
                let (suffix, bytes) = match &shader.code {
                    ShaderCode::Glsl(source) => ("", &**source),
                    ShaderCode::SpirV { module, .. } => (".spv", &**module),
                    ShaderCode::Wgsl { source, .. } => (".wgsl", source.as_bytes()),
                };
                let stage = ShaderStage::from_gl(shader.stage).map_or("", extension);
                std::fs::write(folder.join(format!("source{index}.{stage}{suffix}")), bytes)?;
            }
            for (stage, code) in code.iter().flat_map(|code| &code.stages) {
                let suffix = if self.target.is_essl() { "" } else { ".spv" };
                std::fs::write(
                    folder.join(format!("device.{}{suffix}", extension(*stage))),
                    super::variant::bytes(code),
                )?;
            }
            std::fs::write(folder.join("log.txt"), log)
        };
        match write() {
            Ok(()) => log::warn!("saved a failing program in {}", folder.display()),
            Err(error) => log::warn!("could not save a failing program in {}: {error}", folder.display()),
        }
    }
}

/// A program of mgl's own, for an emulation.
pub(crate) struct InternalProgram {
    pub handle: hal::Program,
    pub code: Arc<DeviceProgram>,
    _variant: Arc<Variant>,
}

/// A device's translator, its workers and its own programs.
pub(crate) struct DevicePrograms {
    /// First, so that its threads have ended before anything else is dropped.
    pub workers: Workers,
    pub translator: Arc<Translator>,
    internal: Mutex<FxHashMap<u128, Arc<InternalProgram>>>,
    saving: Mutex<(Instant, Option<Arc<Task<()>>>)>,
}

impl DevicePrograms {
    pub fn new(hal: &Arc<dyn hal::Device>, target: &Target, driver: &str, config: &Config) -> Self {
        // Two builds of one version may translate differently, so the file that holds this code counts too.
        let file = crate::plugin::own_file().and_then(|file| file.metadata().ok());
        let file = file.map(|metadata| (metadata.len(), metadata.modified().ok()));
        let translator = Translator {
            hal: hal.clone(),
            target: target.clone(),
            cache: config.cache_dir.clone().map(Cache::new),
            dump_dir: config.dump_dir.clone(),
            driver: recipe::hash(&driver),
            build: recipe::hash(&(env!("CARGO_PKG_VERSION"), file, driver, target)),
            cached: Mutex::default(),
        };
        let saving = Mutex::new((Instant::now(), None));
        Self { workers: Workers::default(), translator: Arc::new(translator), internal: Mutex::default(), saving }
    }

    /// Writes to the cache what draws have compiled since it was last written.
    pub fn save(&self) {
        self.translator.save();
    }

    /// Has a worker do that, unless one did a moment ago. Tells whether it will be done.
    pub fn save_soon(&self) -> bool {
        let mut saving = self.saving.lock();
        let due = saving.0.elapsed() >= SAVE_INTERVAL;
        if due && self.translator.has_cache() {
            let translator = self.translator.clone();
            let task = Task::new(move || translator.save());
            self.workers.submit(&task, u32::MAX);
            *saving = (Instant::now(), Some(task));
        }
        due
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
        let id = recipe::hash(&(stages, key));
        if let Some(program) = self.programs.internal.lock().get(&id) {
            return Ok(program.clone());
        }
        let executable = self.link_internal(stages, false)?;
        let variant = executable.variants.get(key).map_err(|error| self.noted(error))?;
        executable.variants.save();
        let program =
            Arc::new(InternalProgram { handle: variant.handle, code: variant.code.clone(), _variant: variant });
        Ok(self.programs.internal.lock().entry(id).or_insert(program).clone())
    }
}
