//! Links, and what a successful one gives.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use mgl_state::program::{BindingLimits, Reflection, UniformValues};
use mgl_transpile::{CompileOptions, LinkOptions, Linked, ShaderStage};
use parking_lot::Mutex;

use super::compilation::{Compilation, LazyShader};
use super::recipe::{self, Recipe, ShaderCode, ShaderInput, Stored};
use super::translator::Translator;
use super::variants::{Translation, Variants};
use super::workers::Task;

/// A program's inputs, and its linked IR, which is made when a variant first needs it.
pub(super) struct LazyProgram {
    pub recipe: Arc<Recipe>,
    /// A hash of the recipe.
    pub input: u128,
    pub identity: u128,
    shaders: Vec<Arc<LazyShader>>,
    options: Arc<CompileOptions>,
    linked: OnceLock<Result<Linked, String>>,
    /// Why variants have failed since the link.
    pub failures: Mutex<String>,
}

impl LazyProgram {
    pub fn linked(&self) -> Result<&Linked, String> {
        let link = || {
            let compiled = self.shaders.iter().map(|shader| shader.for_link());
            let shaders = compiled.map(|compiled| compiled.shader.ok_or(compiled.log));
            let recipe = &self.recipe;
            let options = LinkOptions {
                attribute_locations: recipe.attribute_locations.clone(),
                fragment_locations: recipe.fragment_locations.clone(),
                feedback_varyings: recipe.feedback_varyings.clone(),
                feedback_separate: recipe.feedback_separate,
                separable: recipe.separable,
                context: (*self.options).clone(),
            };
            mgl_transpile::link(&shaders.collect::<Result<Vec<_>, _>>()?, &options).map_err(|error| error.log)
        };
        self.linked.get_or_init(link).as_ref().map_err(String::clone)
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
    binary: OnceLock<Vec<u8>>,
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

    /// The program's binary. It is made once, since its length and its bytes are asked for apart.
    pub fn binary(&self) -> &[u8] {
        self.binary.get_or_init(|| {
            self.variants.warm();
            self.variants.stored().to_bytes()
        })
    }

    fn link(translator: &Arc<Translator>, program: LazyProgram, binary: Option<&Stored>) -> Result<Arc<Self>, String> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let from_binary = binary.and_then(|stored| Translator::open(stored, program.identity ^ program.input));
        let known: Option<Translation> = from_binary.or_else(|| translator.load(program.input, program.identity));
        let (reflection, log) = match known.as_ref().and_then(|translation| translation.link.clone()) {
            Some(link) => link,
            None => {
                let dump = |log: &String| translator.dump(program.input, &[&program.recipe], log, None);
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
        let program = Arc::new(program);
        Ok(Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            variants: Variants::of_program(translator, &program, &reflection, &log, known),
            values: UniformValues::new(reflection, limits),
            program,
            log,
            binary: OnceLock::new(),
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
    /// Links these compilations, where `None` is a shader that was never compiled. The recipe lacks its shaders.
    pub fn new(
        translator: &Arc<Translator>,
        options: &Arc<CompileOptions>,
        recipe: Recipe,
        compilations: Vec<Option<Compilation>>,
    ) -> Self {
        Self::start(translator, options, recipe, compilations, None)
    }

    pub fn of_sources(
        translator: &Arc<Translator>,
        options: &Arc<CompileOptions>,
        stages: &[(ShaderStage, &str)],
        separable: bool,
    ) -> Self {
        let compile = |(stage, source): &(ShaderStage, &str)| {
            let input = ShaderInput { stage: stage.to_gl(), code: ShaderCode::Glsl(source.as_bytes().into()) };
            Some(Compilation::new(translator, options, Arc::new(input)))
        };
        Self::new(translator, options, Recipe { separable, ..Recipe::default() }, stages.iter().map(compile).collect())
    }

    /// Links from a program binary, in the dialect that it was first compiled in.
    pub fn of_binary(translator: &Arc<Translator>, options: &CompileOptions, binary: &[u8]) -> Self {
        let stored = Stored::from_bytes(binary).and_then(|stored| match stored.recipes.as_slice() {
            [recipe] => Ok((Recipe::clone(recipe), stored)),
            _ => Err("it does not hold one program"),
        });
        let (recipe, stored) = match stored {
            Ok(parts) => parts,
            Err(why) => return Self::failed(format!("error: the program binary was not loaded: {why}\n")),
        };
        let mut options =
            CompileOptions { compatibility: recipe.compatibility, strict: recipe.strict, ..options.clone() };
        options.extensions.set(mgl_transpile::Extensions::ARB_compatibility, recipe.compatibility);
        let options = Arc::new(options);
        let compilations =
            recipe.shaders.iter().map(|input| Some(Compilation::new(translator, &options, input.clone()))).collect();
        Self::start(translator, &options, recipe, compilations, Some(stored))
    }

    pub fn failed(log: String) -> Self {
        Self { reflected: Task::new(move || Err(log.clone())), complete: Task::new(|| ()) }
    }

    fn start(
        translator: &Arc<Translator>,
        options: &Arc<CompileOptions>,
        recipe: Recipe,
        compilations: Vec<Option<Compilation>>,
        binary: Option<Stored>,
    ) -> Self {
        let Some(compilations) = compilations.into_iter().collect::<Option<Vec<_>>>() else {
            return Self::failed("error: an attached shader has not been compiled\n".into());
        };
        let shaders = compilations.iter().map(|compilation| compilation.input().clone()).collect();
        let recipe =
            Arc::new(Recipe { shaders, compatibility: options.compatibility, strict: options.strict, ..recipe });
        let (translator, options) = (translator.clone(), options.clone());
        let reflected = Task::new(move || {
            let program = LazyProgram {
                input: recipe::hash(&recipe),
                identity: translator.identity(&options),
                recipe: recipe.clone(),
                shaders: compilations.iter().map(|compilation| compilation.shader.clone()).collect(),
                options: options.clone(),
                linked: OnceLock::new(),
                failures: Mutex::default(),
            };
            Executable::link(&translator, program, binary.as_ref())
        });
        let first_phase = reflected.clone();
        let complete = Task::new(move || first_phase.get().iter().for_each(|executable| executable.variants.warm()));
        Self { reflected, complete }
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
