//! One compile of one shader.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use mgl_transpile::{CompileOptions, Compiled, ShaderStage};
use parking_lot::Mutex;

use super::recipe::{self, Recipe, ShaderCode, ShaderInput};
use super::translator::Translator;
use super::workers::Task;

/// A shader that is compiled when its IR is needed. That is large, and most shaders go into one program, so the first
/// link takes it away; a shader that a second link asks for is compiled again, and then keeps it.
pub(super) struct LazyShader {
    pub input: Arc<ShaderInput>,
    options: Arc<CompileOptions>,
    compiled: Mutex<Option<Compiled>>,
    was_linked: AtomicBool,
}

impl LazyShader {
    pub fn for_link(&self) -> Compiled {
        let compiled = self.compiled();
        if !self.was_linked.swap(true, Ordering::Relaxed) {
            *self.compiled.lock() = None;
        }
        compiled
    }

    fn compiled(&self) -> Compiled {
        let compile = || {
            let failed = |log: String| Compiled { shader: None, log };
            let Some(stage) = ShaderStage::from_gl(self.input.stage) else { return failed("unknown stage".into()) };
            match &self.input.code {
                ShaderCode::Glsl(source) => mgl_transpile::compile(stage, source, &self.options),
                ShaderCode::Wgsl { source, entry_point } => mgl_transpile::compile_wgsl(stage, source, entry_point),
                ShaderCode::SpirV { module, entry_point, constants } => {
                    mgl_transpile::specialize(stage, module, entry_point, constants).map_or_else(
                        |error| failed(error.to_string()),
                        |shader| Compiled { shader: Some(shader), log: String::new() },
                    )
                }
            }
        };
        self.compiled.lock().get_or_insert_with(compile).clone()
    }
}

/// What `glGetShaderiv` needs to know.
pub(crate) struct Outcome {
    pub succeeded: bool,
    pub log: String,
}

/// One compile of one shader. If the cache knows that it succeeds, no work is done unless a link needs the IR.
#[derive(Clone)]
pub(crate) struct Compilation {
    pub(super) shader: Arc<LazyShader>,
    pub outcome: Arc<Task<Outcome>>,
}

impl Compilation {
    pub fn new(translator: &Arc<Translator>, options: &Arc<CompileOptions>, input: Arc<ShaderInput>) -> Self {
        let shader = Arc::new(LazyShader {
            input,
            options: options.clone(),
            compiled: Mutex::default(),
            was_linked: false.into(),
        });
        let (translator, lazy) = (translator.clone(), shader.clone());
        let outcome = Task::new(move || {
            let options = &lazy.options;
            let (input, identity) = (recipe::hash(&(&lazy.input, options.compatibility)), translator.identity(options));
            if let Some(log) = translator.load(input, identity) {
                return Outcome { succeeded: true, log };
            }
            let compiled = lazy.compiled();
            if compiled.shader.is_some() {
                translator.store(input, &Translator::pack(Vec::new(), input, identity, &compiled.log));
            } else {
                let recipe = Recipe { shaders: vec![lazy.input.clone()], ..Recipe::default() };
                translator.dump(input, &[&recipe], &compiled.log, None);
            }
            Outcome { succeeded: compiled.shader.is_some(), log: compiled.log }
        });
        Self { shader, outcome }
    }

    /// Records the result of a compile that the caller has done itself.
    pub fn set_compiled(&self, compiled: Compiled) {
        *self.shader.compiled.lock() = Some(compiled);
    }

    pub fn input(&self) -> &Arc<ShaderInput> {
        &self.shader.input
    }
}
