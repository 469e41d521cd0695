//! Which programs a context uses, and the stages that follow from that (GL 4.6 §7.3, §7.4, §11.1.3.11).

use std::sync::{Arc, Weak};

use mgl_state::program::{DataType, ShaderStages, UniformStorage};
use mgl_state::{gl_error, require};
use mgl_transpile::{CompileOptions, ShaderStage};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Executable, Held, ProgramData, ShaderOrProgram, Variants};
use crate::context::Dirty;
use crate::objects::{NameTable, SharedNames};
use crate::{Context, Error, Result, ShareGroup};

/// The executable that supplies each stage.
pub(crate) type StageExecutables = [Option<Arc<Executable>>; ShaderStage::COUNT];

#[derive(Default)]
pub(crate) struct PipelineObject {
    pub stages: [Option<Held<ProgramData>>; ShaderStage::COUNT],
    pub active: Option<Held<ProgramData>>,
    pub validated: bool,
    pub log: String,
    pub label: String,
}

impl PipelineObject {
    pub fn executables(&self) -> StageExecutables {
        std::array::from_fn(|index| {
            self.stages[index]
                .as_ref()?
                .installed()
                .filter(|program| program.reflection().stages.has(ShaderStage::ALL[index]))
        })
    }
}

/// The executables that a draw or dispatch runs.
pub(crate) struct ActiveStages {
    /// Each once.
    pub executables: SmallVec<[Arc<Executable>; 2]>,
    /// By stage, a position in `executables`.
    positions: [u8; ShaderStage::COUNT],
    /// `None` where they are those of the only executable.
    combined: Option<Arc<Variants>>,
}

impl ActiveStages {
    #[inline]
    fn whole(executable: Arc<Executable>) -> Self {
        Self { executables: smallvec::smallvec![executable], positions: [0; ShaderStage::COUNT], combined: None }
    }

    #[inline]
    pub fn variants(&self) -> &Variants {
        self.combined.as_ref().unwrap_or_else(|| &self.executables[0].variants)
    }

    /// The executable that supplies a stage.
    #[inline]
    pub fn of(&self, stage: ShaderStage) -> &Arc<Executable> {
        &self.executables[usize::from(self.positions[stage.index()])]
    }
}

struct Combination {
    parts: Vec<Weak<Executable>>,
    variants: Arc<Variants>,
}

pub(crate) struct ProgramState {
    pub names: SharedNames<ShaderOrProgram>,
    pub current: Option<Held<ProgramData>>,
    /// Whether no link has begun since `current` was found to be linked.
    pub current_is_linked: bool,
    /// The executable that `glUniform*` sets; `None` if there is none, or it must be looked up again.
    pub uniform_target: Option<Arc<Executable>>,
    pub pipelines: NameTable<PipelineObject>,
    pub bound_pipeline: u32,
    /// The compatibility layer's vertex and fragment stages, which stand in place of the application's.
    pub substitutes: [Option<Arc<Executable>>; 2],
    /// Whether that layer is drawing pixel rectangles, which skip all of the application's vertex processing.
    pub draws_pixels: bool,
    /// Rises whenever the application's stages may have changed.
    pub serial: u64,
    /// For each stage, the executable whose subroutines were selected and the selection; otherwise the defaults stand.
    pub subroutines: Vec<(ShaderStage, u64, Vec<u32>)>,
    pub options: Arc<CompileOptions>,
    pub compiler_threads: u32,
    /// How many compiles draws had waited for when the cache was last written; `None` if it is due anyway.
    pub(super) saved_compiles: Option<u64>,
    combinations: FxHashMap<[u64; ShaderStage::COUNT], Combination>,
}

impl ProgramState {
    pub fn new(share: &ShareGroup, options: CompileOptions) -> Self {
        Self {
            names: SharedNames::new(&share.0.programs),
            current: None,
            current_is_linked: true,
            uniform_target: None,
            pipelines: NameTable::default(),
            bound_pipeline: 0,
            substitutes: [None, None],
            draws_pixels: false,
            serial: 0,
            subroutines: Vec::new(),
            options: Arc::new(options),
            compiler_threads: u32::MAX,
            saved_compiles: None,
            combinations: FxHashMap::default(),
        }
    }

    /// The pipeline that is bound, if no program is in use.
    pub fn pipeline_in_use(&self) -> Option<&PipelineObject> {
        self.pipelines.get(self.bound_pipeline).filter(|_| self.current.is_none())
    }

    /// The application's executable for each stage.
    pub fn stage_executables(&self) -> StageExecutables {
        if let Some(pipeline) = self.pipeline_in_use() {
            return pipeline.executables();
        }
        let current = self.current.as_ref().and_then(|program| program.installed());
        std::array::from_fn(|index| {
            current.clone().filter(|program| program.reflection().stages.has(ShaderStage::ALL[index]))
        })
    }

    /// Says which program, or pipeline, a failure to translate or compile was for.
    #[cold]
    pub fn blame(&self, error: Error) -> Error {
        match (&self.current, self.bound_pipeline) {
            (Some(program), _) => {
                Error::new(error.code(), format_args!("program {}: {}", program.name, error.message()))
            }
            (None, 0) => error,
            (None, pipeline) => {
                Error::new(error.code(), format_args!("program pipeline {pipeline}: {}", error.message()))
            }
        }
    }

    /// The functions that a stage's subroutine uniforms select.
    pub fn subroutine_selection(&self, stage: ShaderStage, executable: &Executable) -> Vec<u32> {
        let selected = self.subroutines.iter().find(|entry| (entry.0, entry.1) == (stage, executable.id));
        selected.map_or_else(
            || executable.reflection().subroutines[stage.index()].initial_selection(),
            |entry| entry.2.clone(),
        )
    }
}

impl Context {
    /// Notes that the programs in use, or their executables, may be others now.
    #[inline]
    pub(crate) fn programs_changed(&mut self) {
        self.dirty |= Dirty::PROGRAM;
        (self.programs.uniform_target, self.programs.current_is_linked) = (None, false);
        self.programs.serial += 1;
        self.draw.mirror = Default::default();
    }

    /// The stages that a dispatch or a draw would run; `None` if there are none.
    #[inline]
    pub(crate) fn active_stages(&mut self, compute: bool) -> Result<Option<ActiveStages>> {
        if self.programs.current.is_some()
            && let Some(executable) = &self.programs.uniform_target
            && executable.variants.summary.stages.contains(ShaderStages::VERTEX | ShaderStages::FRAGMENT)
            && matches!(self.programs.substitutes, [None, None])
            && !compute
        {
            return Ok(Some(ActiveStages::whole(executable.clone())));
        }
        self.gather_stages(compute)
    }

    fn gather_stages(&mut self, compute: bool) -> Result<Option<ActiveStages>> {
        let mut stages = self.programs.stage_executables();
        if self.programs.pipeline_in_use().is_some() && stages.iter().any(Option::is_some) {
            check_pipeline(&stages, self.is_compatibility()).map_err(|why| gl_error!(InvalidOperation, "{why}"))?;
        }
        let compute_stage = stages[ShaderStage::Compute.index()].take();
        if compute {
            return Ok(compute_stage.map(ActiveStages::whole));
        }
        if self.programs.draws_pixels {
            stages[..ShaderStage::Fragment.index()].fill(None);
        }
        for (stage, substitute) in [ShaderStage::Vertex, ShaderStage::Fragment].iter().zip(&self.programs.substitutes) {
            stages[stage.index()] = substitute.clone().or(stages[stage.index()].take());
        }
        if stages[ShaderStage::Vertex.index()].is_none() {
            let early = stages[..ShaderStage::Fragment.index()].iter().any(Option::is_some);
            require!(!early, InvalidOperation, "there is a tessellation or geometry stage, but no vertex stage");
            return Ok(None);
        }
        Ok(Some(self.combine_stages(&stages)))
    }

    pub(crate) fn combine_stages(&mut self, stages: &StageExecutables) -> ActiveStages {
        let mut active =
            ActiveStages { executables: SmallVec::new(), positions: [0; ShaderStage::COUNT], combined: None };
        let mut present = ShaderStages::empty();
        for (stage, executable) in ShaderStage::ALL.iter().zip(stages) {
            let Some(executable) = executable else { continue };
            let known = active.executables.iter().position(|other| other.id == executable.id);
            active.positions[stage.index()] = known.unwrap_or(active.executables.len()) as u8;
            active.executables.extend(known.is_none().then(|| executable.clone()));
            present |= stage.bit();
        }
        if matches!(active.executables.as_slice(), [only] if only.reflection().stages == present) {
            return active;
        }
        let combinations = &mut self.programs.combinations;
        let ids = stages.each_ref().map(|stage| stage.as_ref().map_or(0, |executable| executable.id));
        if !combinations.contains_key(&ids) {
            combinations.retain(|_, combination| combination.parts.iter().all(|part| part.strong_count() > 0));
        }
        let combination = combinations.entry(ids).or_insert_with(|| Combination {
            parts: active.executables.iter().map(Arc::downgrade).collect(),
            variants: Variants::of_stages(&self.device.programs.translator, stages.each_ref().map(Option::as_ref)),
        });
        active.combined = Some(combination.variants.clone());
        active
    }
}

/// Why a pipeline with these stages cannot run.
pub(crate) fn check_pipeline(stages: &StageExecutables, compatibility: bool) -> Result<(), String> {
    let supplies = |stage: ShaderStage, id| stages[stage.index()].as_ref().is_some_and(|other| other.id == id);
    for executable in stages.iter().flatten() {
        let (reflection, id) = (executable.reflection(), executable.id);
        if !reflection.separable {
            return Err("a program of the pipeline was linked again, and is no longer separable".into());
        }
        if let Some(stage) = reflection.stages.stages().find(|&stage| !supplies(stage, id)) {
            return Err(format!("a program of the pipeline is used without its {} stage", stage.name()));
        }
        let own = || reflection.stages.stages().map(ShaderStage::index);
        let mut between = stages[own().next().unwrap_or(0)..own().next_back().unwrap_or(0)].iter().flatten();
        if between.any(|other| other.id != id) {
            return Err("a stage of the pipeline lies between two stages of another program".into());
        }
    }
    let early = stages[..ShaderStage::Fragment.index()].iter().any(Option::is_some);
    if early && stages[ShaderStage::Vertex.index()].is_none() && !compatibility {
        return Err("the pipeline has a tessellation or geometry stage, but no vertex stage".into());
    }
    if stages.iter().all(Option::is_none) { Err("the pipeline has no program".into()) } else { Ok(()) }
}

/// Why the samplers of these executables cannot be used together.
pub(crate) fn check_samplers<'a>(executables: impl Iterator<Item = &'a Arc<Executable>>) -> Result<(), String> {
    let mut types: FxHashMap<u32, DataType> = FxHashMap::default();
    for executable in executables {
        for uniform in &executable.reflection().uniforms {
            let (UniformStorage::Units { first }, DataType::Sampler { .. }) = (uniform.storage, uniform.data_type)
            else {
                continue;
            };
            for unit in (first..first + uniform.elements()).map(|position| executable.values.unit(position)) {
                if types.insert(unit, uniform.data_type).is_some_and(|other| other != uniform.data_type) {
                    return Err(format!(
                        "samplers of different types, {} among them, use texture unit {unit}",
                        uniform.name
                    ));
                }
            }
        }
    }
    Ok(())
}
