//! Links, and what a successful one gives.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use mgl_state::program::{BindingLimits, Reflection, UniformValues};
use mgl_transpile::{CompileOptions, Linked, ShaderStage};
use parking_lot::Mutex;

use super::compilation::{Compilation, LazyShader};
use super::recipe::{Recipe, ShaderCode, ShaderInput};
use super::translator::{Translator, without_panic};
use super::variants::{Translation, Variants};
use super::workers::Task;

/// A program's inputs, and its linked IR, which is made when a variant first needs it.
pub(super) struct LazyProgram {
    pub recipe: Recipe,
    shaders: Vec<Arc<LazyShader>>,
    options: Arc<CompileOptions>,
    linked: OnceLock<Result<Linked, String>>,
    /// Why variants have failed since the link.
    pub failures: Mutex<String>,
}

impl LazyProgram {
    pub fn linked(&self) -> Result<&Linked, String> {
        let link = || self.recipe.link(self.shaders.iter().map(|shader| shader.for_link()), &self.options);
        self.linked.get_or_init(|| without_panic(link)).as_ref().map_err(String::clone)
    }

    /// Its name in the cache. Those of the shaders stand for their sources, which are so hashed only once.
    fn name(&self, translator: &Translator) -> Option<u128> {
        let shaders = self.shaders.iter().map(|shader| shader.name(translator)).collect::<Option<Vec<_>>>()?;
        translator.name(("program", shaders, Recipe { shaders: Vec::new(), ..self.recipe.clone() }, &self.options))
    }
}

/// A linked program, with the values of its uniforms.
pub(crate) struct Executable {
    /// No other executable ever has it.
    pub id: u64,
    pub values: UniformValues,
    pub variants: Arc<Variants>,
    pub(super) program: Arc<LazyProgram>,
    log: String,
}

impl Executable {
    #[inline]
    pub fn reflection(&self) -> &Arc<Reflection> {
        self.values.reflection()
    }

    /// The GLSL that a stage was linked from.
    pub fn sources(&self, stage: ShaderStage) -> impl Iterator<Item = &[u8]> {
        self.program.recipe.shaders.iter().filter_map(move |shader| match &shader.code {
            ShaderCode::Glsl(source) if shader.stage == stage.to_gl() => Some(&source[..]),
            _ => None,
        })
    }

    pub fn binary(&self) -> Vec<u8> {
        self.program.recipe.to_binary()
    }

    fn link(translator: &Arc<Translator>, program: &Arc<LazyProgram>) -> Result<Arc<Self>, String> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let name = program.name(translator);
        let mut known: Option<Translation> = translator.load(name);
        let (reflection, log) = match known.as_mut().and_then(|translation| translation.link.take()) {
            Some(link) => link,
            None => {
                let dump = |log: &String| translator.dump(&[&program.recipe], log, None);
                program.linked().inspect_err(dump).map(|linked| (linked.reflection.clone(), linked.log.clone()))?
            }
        };
        let limits = &program.options.limits;
        let limits = BindingLimits {
            texture_units: limits.max_combined_texture_image_units,
            image_units: limits.max_image_units,
            uniform_buffers: limits.max_uniform_buffer_bindings,
            storage_buffers: limits.max_shader_storage_buffer_bindings,
        };
        Ok(Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            variants: Variants::of_program(translator, name, program, (reflection.clone(), log.clone()), known),
            values: UniformValues::new(reflection, limits),
            program: program.clone(),
            log,
        }))
    }
}

/// One link of a program, which owns a snapshot of its inputs.
#[derive(Clone)]
pub(crate) struct Link {
    /// The first phase: an executable, or the log that says why there is none.
    pub reflected: Arc<Task<Result<Arc<Executable>, String>>>,
    /// Both phases.
    pub complete: Arc<Task<()>>,
}

impl Link {
    /// Links these compilations, where `None` is a shader that was never compiled. They stand for the recipe's shaders.
    pub fn new(
        translator: &Arc<Translator>,
        options: &Arc<CompileOptions>,
        recipe: Recipe,
        compilations: impl IntoIterator<Item = Option<Compilation>>,
    ) -> Self {
        let shaders = compilations.into_iter().map(|compilation| Some(compilation?.shader));
        let Some(shaders) = shaders.collect::<Option<Vec<_>>>() else {
            return Self::failed("error: an attached shader has not been compiled\n".into());
        };
        let inputs = shaders.iter().map(|shader| shader.input.clone()).collect();
        let program = Arc::new(LazyProgram {
            recipe: Recipe { shaders: inputs, compatibility: options.compatibility, strict: options.strict, ..recipe },
            shaders,
            options: options.clone(),
            linked: OnceLock::new(),
            failures: Mutex::default(),
        });
        let translator = translator.clone();
        let reflected = Task::new(move || Executable::link(&translator, &program));
        let first_phase = reflected.clone();
        let complete = Task::new(move || first_phase.get().iter().for_each(|executable| executable.variants.warm()));
        Self { reflected, complete }
    }

    /// Compiles a recipe's shaders too.
    pub fn of_recipe(translator: &Arc<Translator>, options: &Arc<CompileOptions>, mut recipe: Recipe) -> Self {
        let inputs = std::mem::take(&mut recipe.shaders).into_iter();
        Self::new(translator, options, recipe, inputs.map(|input| Some(Compilation::new(translator, options, input))))
    }

    pub fn of_sources(
        translator: &Arc<Translator>,
        options: &Arc<CompileOptions>,
        stages: &[(ShaderStage, &str)],
        separable: bool,
    ) -> Self {
        let input = |(stage, source): &(ShaderStage, &str)| {
            Arc::new(ShaderInput { stage: stage.to_gl(), code: ShaderCode::Glsl(source.as_bytes().into()) })
        };
        let recipe = Recipe { shaders: stages.iter().map(input).collect(), separable, ..Recipe::default() };
        Self::of_recipe(translator, options, recipe)
    }

    pub fn failed(log: String) -> Self {
        Self { reflected: Task::new(move || Err(log.clone())), complete: Task::new(|| ()) }
    }

    /// Waits for the first phase.
    #[inline]
    pub fn executable(&self) -> Option<&Arc<Executable>> {
        self.reflected.get().as_ref().ok()
    }

    pub fn log(&self) -> String {
        match self.reflected.get() {
            Ok(executable) => executable.log.clone() + &executable.program.failures.lock(),
            Err(log) => log.clone(),
        }
    }
}
