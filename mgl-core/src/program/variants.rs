//! The variants of one set of stages: a program's own, or those of several programs in a pipeline.
//!
//! They form a list that only grows, so a draw finds one without a lock.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use mgl_hal::ErrorKind;
use mgl_state::program::{GeometryLayout, ProgramFlags, Reflection, ShaderStages, TessLayout};
use mgl_state::{Error, gl_error};
use mgl_transpile::{DeviceProgram, Sensitivity, ShaderStage, Stages, VariantKey};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::executable::{Executable, LazyProgram};
use super::translator::{Translator, without_panic};
use super::variant::Variant;
use crate::Result;

/// Each variant in the cache is made at every start, so only the default one and this many of the newest are kept.
const MOST_STORED: usize = 64;

/// A program's reflection and log.
type LinkResult = (Arc<Reflection>, String);

/// What the cache holds of some stages.
#[derive(Serialize, Deserialize)]
pub(super) struct Translation {
    /// `None` for the stages of several programs.
    pub link: Option<LinkResult>,
    sensitivity: Sensitivity,
    /// Each with what the backend exported of it.
    pub variants: Vec<(VariantKey, Arc<DeviceProgram>, ByteBuf)>,
}

#[derive(Default)]
struct Entry {
    key: VariantKey,
    code: OnceLock<Result<Arc<DeviceProgram>>>,
    /// Its lock also keeps a second thread from having the driver compile the same code.
    driver_data: Mutex<ByteBuf>,
    variant: OnceLock<Result<Arc<Variant>>>,
    next: OnceLock<Box<Entry>>,
}

/// Who asks for a variant.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    Link,
    Draw,
    /// A draw with stages that no link of the application's has brought together.
    UnannouncedDraw,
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
    /// If there is only one program.
    link: Option<LinkResult>,
    /// In the cache, if there is one.
    name: Option<u128>,
    sensitivity: OnceLock<Sensitivity>,
    /// The head of the list.
    default: Entry,
    unsaved: AtomicBool,
}

impl Variants {
    pub(super) fn of_program(
        translator: &Arc<Translator>,
        name: Option<u128>,
        program: &Arc<LazyProgram>,
        link: LinkResult,
        known: Option<Translation>,
    ) -> Arc<Self> {
        let mut variants = Self::new(translator, name, known);
        variants.summary.add(&link.0, link.0.stages);
        variants.programs.fill(Some(program.clone()));
        variants.link = Some(link);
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
        let parts = stages.map(|stage| stage.map(|stage| (stage.variants.name, first_stage(stage))));
        let name = translator.name(("stages", parts));
        let mut variants = Self::new(translator, name, translator.load(name));
        for (stage, executable) in ShaderStage::ALL.iter().zip(stages) {
            executable.iter().for_each(|executable| variants.summary.add(executable.reflection(), stage.bit()));
        }
        variants.programs = stages.map(|stage| stage.map(|stage| stage.program.clone()));
        variants.tracked()
    }

    fn new(translator: &Arc<Translator>, name: Option<u128>, known: Option<Translation>) -> Self {
        let variants = Self {
            summary: StageSummary::default(),
            translator: translator.clone(),
            programs: Default::default(),
            link: None,
            name,
            sensitivity: known.as_ref().map_or_else(OnceLock::new, |known| known.sensitivity.into()),
            default: Entry::default(),
            unsaved: AtomicBool::new(known.is_none()),
        };
        for (key, code, driver_data) in known.into_iter().flat_map(|known| known.variants) {
            let entry = variants.entry(&key);
            entry.code.get_or_init(|| Ok(code));
            *entry.driver_data.lock() = driver_data;
            translator.counts.from_cache.fetch_add(1, Ordering::Relaxed);
        }
        variants
    }

    fn tracked(self) -> Arc<Self> {
        let variants = Arc::new(self);
        if variants.name.is_some() {
            variants.translator.track(&variants);
        }
        variants
    }

    fn with_stages<T>(&self, work: impl FnOnce(&Stages) -> Result<T, String>) -> Result<T, String> {
        let mut stages = Stages::default();
        for (stage, program) in stages.0.iter_mut().zip(&self.programs) {
            *stage = program.as_ref().map(|program| program.linked()).transpose()?;
        }
        without_panic(|| work(&stages))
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

    /// The variant for a draw's masked key, which is made now if it is new.
    #[inline]
    pub fn find(&self, key: &VariantKey) -> Result<&Arc<Variant>> {
        let entry = self.entry(key);
        match entry.variant.get() {
            Some(Ok(variant)) => Ok(variant),
            _ => self.make(entry, if self.link.is_some() { Need::Draw } else { Need::UnannouncedDraw }),
        }
    }

    /// The same, for a program of mgl's own.
    pub(super) fn unannounced(&self, key: &VariantKey) -> Result<&Arc<Variant>> {
        self.make(self.entry(key), Need::UnannouncedDraw)
    }

    #[inline]
    fn entry(&self, key: &VariantKey) -> &Entry {
        let mut entry = &self.default;
        while entry.key != *key {
            entry = entry.next.get_or_init(|| Box::new(Entry { key: key.clone(), ..Entry::default() }));
        }
        entry
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        std::iter::successors(Some(&self.default), |entry| entry.next.get().map(Box::as_ref))
    }

    #[inline]
    fn code<'a>(&self, entry: &'a Entry) -> Result<&'a Arc<DeviceProgram>> {
        entry.code.get().unwrap_or_else(|| self.generate(entry)).as_ref().map_err(Error::clone)
    }

    #[cold]
    fn generate<'a>(&self, entry: &'a Entry) -> &'a Result<Arc<DeviceProgram>> {
        let Translator { target, counts, .. } = &*self.translator;
        let generate = |stages: &Stages| mgl_transpile::generate(stages, &entry.key, target).map_err(|error| error.0);
        let failed = |why| self.failure(gl_error!(InvalidOperation, "this device cannot run the program: {why}"), None);
        let code = entry.code.get_or_init(|| {
            counts.translated.fetch_add(1, Ordering::Relaxed);
            self.with_stages(generate).map(Arc::new).map_err(failed)
        });
        self.unsaved.store(true, Ordering::Relaxed);
        code
    }

    #[cold]
    fn make<'a>(&self, entry: &'a Entry, need: Need) -> Result<&'a Arc<Variant>> {
        let (code, translator) = (self.code(entry)?, &*self.translator);
        let driver_data = entry.driver_data.lock();
        if let Some(variant) = entry.variant.get() {
            return variant.as_ref().map_err(Error::clone);
        }
        let name = self.name.filter(|_| need == Need::UnannouncedDraw);
        let preload = name.and_then(|name| translator.preloads.claim(name, &entry.key));
        if need != Need::Link && preload.as_ref().is_none_or(|preload| preload.peek().is_none()) {
            translator.counts.made_by_draws.fetch_add(1, Ordering::Relaxed);
        }
        let create = || Variant::new(&translator.hal, &entry.key, code, &driver_data).map(Arc::new);
        let variant = match preload.and_then(|preload| preload.get().clone()).map_or_else(create, Ok) {
            Ok(variant) => Ok(variant),
            // These are not the program's fault, so they are not kept.
            Err(error) if error.kind() == ErrorKind::OutOfMemory => return Err(gl_error!(OutOfMemory, "{error}")),
            Err(error) if error.kind() == ErrorKind::DeviceLost => return Err(gl_error!(ContextLost, "{error}")),
            Err(error) => {
                Err(self.failure(gl_error!(InvalidOperation, "the driver refused the program: {error}"), Some(code)))
            }
        };
        entry.variant.get_or_init(|| variant).as_ref().map_err(Error::clone)
    }

    /// Puts a failure into the log, the programs' info logs and the dump folder.
    #[cold]
    fn failure(&self, error: Error, code: Option<&DeviceProgram>) -> Error {
        log::error!("{}", error.message());
        let mut programs: Vec<_> = self.programs.iter().flatten().collect();
        programs.dedup_by(|a, b| Arc::ptr_eq(a, b));
        programs.iter().for_each(|program| *program.failures.lock() += &format!("error: {}\n", error.message()));
        let recipes: Vec<_> = programs.iter().map(|program| &program.recipe).collect();
        self.translator.dump(&recipes, error.message(), code);
        error
    }

    /// Compiles the default variant and those that earlier runs used, if the stages can run by themselves.
    pub(super) fn warm(&self) {
        let stages = self.summary.stages;
        if stages.contains(ShaderStages::VERTEX | ShaderStages::FRAGMENT) || stages == ShaderStages::COMPUTE {
            // A failure is kept, for the draw that needs the variant.
            self.entries().for_each(|entry| _ = self.make(entry, Need::Link));
        }
        self.save();
    }

    /// Writes to the cache, if there is something new.
    pub(super) fn save(&self) {
        if self.name.is_none() {
            return;
        }
        for entry in self.entries() {
            let Some(Ok(variant)) = entry.variant.get() else { continue };
            let exported = self.translator.hal.export_program(variant.handle).unwrap_or_default();
            if !exported.is_empty() {
                *entry.driver_data.lock() = exported.into();
                self.unsaved.store(true, Ordering::Relaxed);
            }
        }
        if self.unsaved.swap(false, Ordering::Relaxed) {
            self.translator.store(self.name, &self.translation());
        }
    }

    fn translation(&self) -> Translation {
        let stored = |entry: &Entry| {
            Some((entry.key.clone(), entry.code.get()?.clone().ok()?, entry.driver_data.lock().clone()))
        };
        let mut variants: Vec<_> = self.entries().filter_map(stored).collect();
        if variants.len() > MOST_STORED {
            variants.drain(1..variants.len() - MOST_STORED);
        }
        Translation { link: self.link.clone(), sensitivity: *self.sensitivity(), variants }
    }
}

impl Drop for Variants {
    fn drop(&mut self) {
        // An abandoned link is not worth the time.
        if self.default.code.get().is_some() {
            self.save();
        }
        // One by one, since a long list would overflow the stack.
        let mut next = self.default.next.take();
        while let Some(mut entry) = next {
            next = entry.next.take();
        }
    }
}
