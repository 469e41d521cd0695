//! Linking (GL 4.6 §7.3): shader objects become one module a stage, the stages are checked against each other, and
//! the program is reflected. Nothing here knows a device, and nothing is lowered.

mod arrays;
mod bounds;
mod calls;
mod declarations;
mod interfaces;
mod locations;
mod merge;
mod per_vertex;
mod stage_layout;
mod stage_rules;

use std::collections::BTreeMap;
use std::sync::Arc;

use mgl_ir::{Module, Profile, Stage, Storage, VarId};
use mgl_state::program::{Reflection, ShaderStage};
use rustc_hash::FxHashMap;

pub use self::bounds::MAX_SHADER_OBJECTS;
pub(crate) use self::bounds::longest_suffix;
pub(crate) use self::declarations::uniform_identity;
pub(crate) use self::interfaces::match_programs;
pub(crate) use self::stage_rules::distance_count;
use crate::place::Usage;
use crate::reflect::{self, Capture, Placement};
use crate::{CompileOptions, Compiled, Shader};

/// Everything besides the shaders that a link depends on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LinkOptions {
    /// `glBindAttribLocation`.
    pub attribute_locations: BTreeMap<String, u32>,
    /// `glBindFragDataLocationIndexed`: the colour number and the index.
    pub fragment_locations: BTreeMap<String, (u32, u32)>,
    /// `glTransformFeedbackVaryings`.
    pub feedback_varyings: Vec<String>,
    /// Whether its mode is `GL_SEPARATE_ATTRIBS`.
    pub feedback_separate: bool,
    /// `GL_PROGRAM_SEPARABLE`.
    pub separable: bool,
    /// The limits, the profile and the strictness, as for compiling.
    pub context: CompileOptions,
}

/// A linked program.
#[derive(Debug)]
pub struct Linked {
    /// What the API can ask of it.
    pub reflection: Arc<Reflection>,
    /// Warnings.
    pub log: String,
    /// In pipeline order.
    pub(crate) stages: Vec<LinkedStage>,
    /// What transform feedback takes from the last stage before rasterisation.
    pub(crate) captures: Vec<Capture>,
}

impl Linked {
    pub(crate) fn stage(&self, stage: ShaderStage) -> Option<&LinkedStage> {
        self.stages.iter().find(|linked| linked.api_stage() == stage)
    }
}

/// One stage of a linked program. Its module has no dead code, but still declares its inactive globals.
#[derive(Debug)]
pub(crate) struct LinkedStage {
    pub module: Module,
    pub usage: Usage,
    /// Where the reflection put each active uniform and block.
    pub placements: FxHashMap<VarId, Placement>,
}

impl LinkedStage {
    fn new(mut module: Module) -> Self {
        let declared = module.globals.clone();
        mgl_ir::passes::propagate_precise(&mut module);
        mgl_ir::passes::simplify(&mut module);
        module.globals = declared;
        // It is kept for as long as the program.
        module.expressions.shrink_to_fit();
        module.variables.shrink_to_fit();
        Self { usage: Usage::of(&module), module, placements: FxHashMap::default() }
    }

    pub fn api_stage(&self) -> ShaderStage {
        crate::api_stage(&self.module)
    }

    /// The globals of one storage class that the code uses.
    pub fn active(&self, storage: Storage) -> impl Iterator<Item = (VarId, &mgl_ir::Variable)> {
        self.module.globals_in(storage).filter(|(id, _)| self.usage.uses(*id))
    }
}

/// Why a link failed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{log}")]
pub struct LinkError {
    /// The info log.
    pub log: String,
}

pub(crate) type Result<T = ()> = std::result::Result<T, LinkError>;

impl LinkError {
    pub(crate) fn new(message: impl std::fmt::Display) -> Self {
        Self { log: format!("error: {message}\n") }
    }
}

/// Fails the link with a formatted message unless a condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::LinkError::new(format_args!($($message)+)));
        }
    };
}
pub(crate) use require;

/// The warnings of a link in progress.
pub(crate) struct Warnings {
    strict: bool,
    log: String,
}

impl Warnings {
    pub fn new(strict: bool) -> Self {
        Self { strict, log: String::new() }
    }

    /// Reports what the specifications forbid, but whose meaning is clear: an error only in strict mode.
    pub fn forgive(&mut self, message: std::fmt::Arguments) -> Result {
        require!(!self.strict, "{message}");
        self.log += &format!("warning: {message}\n");
        Ok(())
    }
}

/// Links shader objects and reflects the program.
pub fn link(shaders: &[Arc<Shader>], options: &LinkOptions) -> std::result::Result<Linked, LinkError> {
    link_compiled(shaders.iter().map(|shader| Compiled { shader: Some(shader.clone()), log: String::new() }), options)
}

/// As [`link`]. It takes no more shaders once one has failed, or they are too much together.
pub fn link_compiled(
    shaders: impl Iterator<Item = Compiled>,
    options: &LinkOptions,
) -> std::result::Result<Linked, LinkError> {
    let mut so_far = bounds::Objects::default();
    let admit = |Compiled { shader, log }| {
        let shader = shader.ok_or(LinkError { log })?;
        so_far.add(&shader.module).map(|()| shader)
    };
    let shaders = shaders.map(admit).collect::<Result<Vec<_>>>()?;
    let objects: Vec<&Module> = shaders.iter().map(|shader| &shader.module).collect();
    mgl_ir::stack::run_over(objects.iter().copied(), || link_objects(&objects, options)).map_err(LinkError::new)?
}

fn link_objects(objects: &[&Module], options: &LinkOptions) -> Result<Linked> {
    check_combination(objects, options)?;
    let limits = &options.context.limits;
    let mut warnings = Warnings::new(options.context.strict);

    let mut modules = Vec::new();
    for stage in Stage::ALL {
        let of_stage: Vec<&Module> = objects.iter().copied().filter(|object| object.stage == stage).collect();
        if !of_stage.is_empty() {
            modules.push(merge::merge(&of_stage, &mut warnings)?);
        }
    }
    declarations::unify_uniforms(&mut modules, &mut warnings)?;
    for module in &mut modules {
        arrays::size_arrays(module, limits)?;
        bounds::check_varyings(module)?;
        stage_rules::check(module, limits, &mut warnings)?;
        locations::check(module, limits)?;
    }
    for pair in modules.windows(2) {
        interfaces::match_stages(&pair[0], &pair[1], options.separable, &mut warnings)?;
    }

    let mut stages: Vec<_> = modules.into_iter().map(LinkedStage::new).collect();
    stages.iter().try_for_each(|stage| calls::check_definitions(&stage.module))?;
    let (reflection, captures) = reflect::reflect(&mut stages, options)?;
    Ok(Linked { reflection: Arc::new(reflection), log: warnings.log, stages, captures })
}

/// Checks that these shader objects can be in one program.
fn check_combination(objects: &[&Module], options: &LinkOptions) -> Result {
    let Some(first) = objects.first() else {
        require!(options.context.compatibility, "no shader is attached to the program");
        return Ok(());
    };
    let has = |stage| objects.iter().any(|object| object.stage == stage);
    let all_or_none = |profile| {
        objects.iter().all(|object| (object.version.profile == profile) == (first.version.profile == profile))
    };
    require!(all_or_none(Profile::Spirv), "SPIR-V and GLSL shaders cannot be linked together");
    require!(all_or_none(Profile::Es), "GLSL ES and desktop GLSL shaders cannot be linked together");
    let is_es = first.version.profile == Profile::Es;
    require!(
        !is_es || objects.iter().all(|object| object.version == first.version),
        "GLSL ES shaders of different versions cannot be linked together"
    );
    if has(Stage::Compute) {
        let alone = objects.iter().all(|object| object.stage == Stage::Compute);
        require!(alone, "a compute shader cannot be linked with another stage");
    } else if !options.separable {
        for stage in [Stage::TessControl, Stage::TessEvaluation, Stage::Geometry] {
            require!(!has(stage) || has(Stage::Vertex), "a {} shader needs a vertex shader", stage.name());
        }
        require!(
            !has(Stage::TessControl) || has(Stage::TessEvaluation),
            "a tessellation control shader needs a tessellation evaluation shader"
        );
        require!(
            !is_es || (has(Stage::Vertex) && has(Stage::Fragment)),
            "a GLSL ES program needs a vertex shader and a fragment shader"
        );
    }
    Ok(())
}
