//! The variants of one set of stages: a program's own, or those of several programs in a pipeline.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use mgl_state::program::{GeometryLayout, ProgramFlags, Reflection, ShaderStages, TessLayout};
use mgl_state::{Error, gl_error};
use mgl_transpile::{DeviceProgram, Sensitivity, ShaderStage, Stages, VariantKey};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::executable::{Executable, LazyProgram};
use super::recipe::{self, Stored};
use super::translator::Translator;
use super::variant::Variant;
use crate::Result;

/// What is stored beside the recipes.
#[derive(Serialize, Deserialize)]
pub(super) struct Translation {
    /// For one program, its reflection and log.
    pub link: Option<(Arc<Reflection>, String)>,
    sensitivity: Sensitivity,
    /// Each with what the backend exported of it.
    variants: Vec<(VariantKey, Arc<DeviceProgram>, Vec<u8>)>,
}

#[derive(Default)]
struct Entry {
    key: VariantKey,
    code: OnceLock<Result<Arc<DeviceProgram>>>,
    driver_data: Mutex<Vec<u8>>,
    variant: OnceLock<Result<Arc<Variant>>>,
}

/// What draws need to know of a set of stages as a whole.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct StageSummary {
    pub stages: ShaderStages,
    pub flags: ProgramFlags,
    pub writes_clip_distances: bool,
    pub geometry: Option<GeometryLayout>,
    pub tessellation: Option<TessLayout>,
}

impl StageSummary {
    fn add(&mut self, reflection: &Reflection, stages: ShaderStages) {
        self.stages |= stages;
        self.flags |= reflection.flags;
        self.writes_clip_distances |= reflection.clip_distances > 0;
        self.geometry = self.geometry.or(reflection.geometry.filter(|_| stages.has(ShaderStage::Geometry)));
        self.tessellation =
            self.tessellation.or(reflection.tessellation.filter(|_| stages.has(ShaderStage::TessEvaluation)));
    }
}

pub(crate) struct Variants {
    pub summary: StageSummary,
    translator: Arc<Translator>,
    programs: [Option<Arc<LazyProgram>>; ShaderStage::COUNT],
    /// The program, if there is only one, with its reflection and log.
    own: Option<(Arc<LazyProgram>, Arc<Reflection>, String)>,
    input: u128,
    identity: u128,
    sensitivity: OnceLock<Sensitivity>,
    default: Entry,
    others: Mutex<Vec<Arc<Entry>>>,
    unsaved: AtomicBool,
}

impl Variants {
    pub(super) fn of_program(
        translator: &Arc<Translator>,
        program: &Arc<LazyProgram>,
        reflection: &Arc<Reflection>,
        log: &str,
        known: Option<Translation>,
    ) -> Arc<Self> {
        let mut variants = Self::new(translator, program.input, program.identity, known);
        variants.summary.add(reflection, reflection.stages);
        variants.programs.fill(Some(program.clone()));
        variants.own = Some((program.clone(), reflection.clone(), log.to_owned()));
        variants.tracked()
    }

    /// The variants of stages from several programs.
    pub fn of_stages(
        translator: &Arc<Translator>,
        stages: [Option<&Arc<Executable>>; ShaderStage::COUNT],
    ) -> Arc<Self> {
        // Two programs with one recipe have their own uniforms, so it matters which stages share a program.
        let first_stage =
            |of: &Executable| stages.iter().position(|other| other.is_some_and(|other| other.id == of.id));
        let input = recipe::hash(&stages.map(|stage| stage.map(|stage| (stage.program.input, first_stage(stage)))));
        let identity = recipe::hash(&stages.map(|stage| stage.map(|stage| stage.program.identity)));
        let mut variants = Self::new(translator, input, identity, translator.load(input, identity));
        for (stage, executable) in ShaderStage::ALL.iter().zip(stages) {
            executable.iter().for_each(|executable| variants.summary.add(executable.reflection(), stage.bit()));
        }
        variants.programs = stages.map(|stage| stage.map(|stage| stage.program.clone()));
        variants.tracked()
    }

    fn new(translator: &Arc<Translator>, input: u128, identity: u128, known: Option<Translation>) -> Self {
        let mut variants = Self {
            summary: StageSummary::default(),
            translator: translator.clone(),
            programs: Default::default(),
            own: None,
            input,
            identity,
            sensitivity: known.as_ref().map_or_else(OnceLock::new, |known| known.sensitivity.into()),
            default: Entry::default(),
            others: Mutex::default(),
            unsaved: AtomicBool::new(known.is_none()),
        };
        for (key, code, driver_data) in known.into_iter().flat_map(|known| known.variants) {
            let entry =
                Entry { key, code: Ok(code).into(), driver_data: Mutex::new(driver_data), variant: OnceLock::new() };
            if entry.key == VariantKey::default() {
                variants.default = entry;
            } else {
                variants.others.get_mut().push(Arc::new(entry));
            }
        }
        variants
    }

    fn tracked(self) -> Arc<Self> {
        let variants = Arc::new(self);
        variants.translator.track(&variants);
        variants
    }

    fn with_stages<T>(&self, work: impl FnOnce(&Stages) -> Result<T, String>) -> Result<T, String> {
        let mut stages = Stages::default();
        for (stage, program) in stages.0.iter_mut().zip(&self.programs) {
            *stage = program.as_ref().map(|program| program.linked()).transpose()?;
        }
        work(&stages)
    }

    /// Why the stages' interfaces do not match, if they do not.
    pub fn validate_interfaces(&self) -> Result<(), String> {
        self.with_stages(|stages| mgl_transpile::validate_interfaces(stages).map_err(|error| error.log))
    }

    #[inline]
    pub fn sensitivity(&self) -> &Sensitivity {
        let compute = |stages: &Stages| Ok(mgl_transpile::sensitivity(stages, &self.translator.target));
        self.sensitivity.get_or_init(|| self.with_stages(compute).unwrap_or_default())
    }

    /// The default variant's code, for its slots, which every variant shares. The driver is not waited for.
    #[inline]
    pub fn slots(&self) -> Result<&Arc<DeviceProgram>> {
        self.code(&self.default)
    }

    /// The variant for a masked key, which is made now if it is new.
    #[inline]
    pub fn get(&self, key: &VariantKey) -> Result<Arc<Variant>> {
        if *key == self.default.key {
            return self.variant(&self.default);
        }
        let mut others = self.others.lock();
        let entry = others.iter().find(|entry| entry.key == *key).cloned().unwrap_or_else(|| {
            others.push(Arc::new(Entry { key: key.clone(), ..Entry::default() }));
            others[others.len() - 1].clone()
        });
        drop(others);
        self.variant(&entry)
    }

    #[inline]
    fn code<'a>(&self, entry: &'a Entry) -> Result<&'a Arc<DeviceProgram>> {
        let generate = || {
            self.unsaved.store(true, Ordering::Relaxed);
            let generate = |stages: &Stages| {
                mgl_transpile::generate(stages, &entry.key, &self.translator.target).map_err(|error| error.0)
            };
            let failed =
                |why| self.failure(gl_error!(InvalidOperation, "this device cannot run the program: {why}"), None);
            self.with_stages(generate).map(Arc::new).map_err(failed)
        };
        entry.code.get_or_init(generate).as_ref().map_err(Error::clone)
    }

    #[inline]
    fn variant(&self, entry: &Entry) -> Result<Arc<Variant>> {
        if let Some(variant) = entry.variant.get() {
            return variant.clone();
        }
        let code = self.code(entry)?;
        // The lock also keeps a second thread from having the driver compile the same code.
        let driver_data = entry.driver_data.lock();
        if let Some(variant) = entry.variant.get() {
            return variant.clone();
        }
        let variant = match Variant::new(&self.translator.hal, &entry.key, code, &driver_data) {
            Ok(variant) => Ok(Arc::new(variant)),
            Err(error) if error.kind() == mgl_hal::ErrorKind::OutOfMemory => {
                return Err(gl_error!(OutOfMemory, "{error}"));
            }
            Err(error) if error.kind() == mgl_hal::ErrorKind::DeviceLost => {
                return Err(gl_error!(ContextLost, "{error}"));
            }
            Err(error) => {
                Err(self.failure(gl_error!(InvalidOperation, "the driver refused the program: {error}"), Some(code)))
            }
        };
        entry.variant.get_or_init(|| variant).clone()
    }

    fn distinct_programs(&self) -> Vec<&Arc<LazyProgram>> {
        let mut programs: Vec<_> = self.programs.iter().flatten().chain(self.own.iter().map(|own| &own.0)).collect();
        programs.dedup_by(|a, b| Arc::ptr_eq(a, b));
        programs
    }

    /// Puts a failure into the log, the programs' info logs and the dump folder.
    #[cold]
    fn failure(&self, error: Error, code: Option<&DeviceProgram>) -> Error {
        log::error!("{}", error.message());
        let programs = self.distinct_programs();
        programs.iter().for_each(|program| *program.failures.lock() += &format!("error: {}\n", error.message()));
        let recipes: Vec<_> = programs.iter().map(|program| &*program.recipe).collect();
        self.translator.dump(self.input, &recipes, error.message(), code);
        error
    }

    /// Compiles the default variant and those that earlier runs used, if the stages can run by themselves.
    pub(super) fn warm(&self) {
        let stages = self.summary.stages;
        if stages.contains(ShaderStages::VERTEX | ShaderStages::FRAGMENT) || stages == ShaderStages::COMPUTE {
            let others = self.others.lock().clone();
            // A failure is kept, for the draw that needs the variant.
            std::iter::once(&self.default)
                .chain(others.iter().map(|entry| &**entry))
                .for_each(|entry| drop(self.variant(entry)));
        }
        self.save();
    }

    fn entries<T>(&self, visit: impl FnMut(&Entry) -> Option<T>) -> Vec<T> {
        let others = self.others.lock().clone();
        std::iter::once(&self.default).chain(others.iter().map(|entry| &**entry)).filter_map(visit).collect()
    }

    /// Takes from the backend what its driver has compiled since the last time.
    fn collect_driver_data(&self) {
        self.entries(|entry| {
            let exported = self.translator.hal.export_program(entry.variant.get()?.as_ref().ok()?.handle);
            *entry.driver_data.lock() = exported.ok().filter(|data| !data.is_empty())?;
            self.unsaved.store(true, Ordering::Relaxed);
            Some(())
        });
    }

    pub(super) fn stored(&self) -> Stored {
        let translation = Translation {
            link: self.own.as_ref().map(|own| (own.1.clone(), own.2.clone())),
            sensitivity: *self.sensitivity(),
            variants: self.entries(|entry| {
                Some((entry.key.clone(), entry.code.get()?.clone().ok()?, entry.driver_data.lock().clone()))
            }),
        };
        let recipes = self.distinct_programs().into_iter().map(|program| program.recipe.clone()).collect();
        Translator::pack(recipes, self.input, self.identity, &translation)
    }

    /// Writes to the cache, if there is something new.
    pub(super) fn save(&self) {
        if self.translator.has_cache() {
            self.collect_driver_data();
            if self.unsaved.swap(false, Ordering::Relaxed) {
                self.translator.store(self.input, &self.stored());
            }
        }
    }
}

impl Drop for Variants {
    fn drop(&mut self) {
        // An abandoned link is not worth the time.
        if self.default.code.get().is_some() {
            self.save();
        }
    }
}
