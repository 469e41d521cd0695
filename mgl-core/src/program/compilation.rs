//! One compile of one shader.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use mgl_transpile::{CompileOptions, Compiled};
use parking_lot::Mutex;

use super::recipe::{Recipe, ShaderInput};
use super::translator::{Translator, without_panic};
use super::workers::Task;

/// A shader that is compiled when its IR is needed. That is large, and most shaders go into one program, so the first
/// link takes it away; a shader that a second link asks for is compiled again, and then keeps it.
pub(super) struct LazyShader {
    pub input: Arc<ShaderInput>,
    options: Arc<CompileOptions>,
    name: OnceLock<Option<u128>>,
    compiled: Mutex<Option<Compiled>>,
    /// It outlasts the IR.
    outcome: OnceLock<Outcome>,
    was_linked: AtomicBool,
}

impl LazyShader {
    /// Its name in the cache, if there is one.
    pub fn name(&self, translator: &Translator) -> Option<u128> {
        *self.name.get_or_init(|| translator.name(("shader", &self.input, &self.options)))
    }

    pub fn for_link(&self) -> Compiled {
        let mut kept = self.compiled.lock();
        let compiled = kept.take().unwrap_or_else(|| self.compile());
        self.outcome.get_or_init(|| Outcome::of(&compiled));
        *kept = self.was_linked.swap(true, Ordering::Relaxed).then(|| compiled.clone());
        compiled
    }

    fn compile(&self) -> Compiled {
        without_panic(|| Ok(self.input.compile(&self.options))).unwrap_or_else(Compiled::failed)
    }

    fn outcome(&self, translator: &Translator) -> Outcome {
        let name = self.name(translator);
        if let Some(log) = translator.load(name) {
            return Outcome { succeeded: true, log };
        }
        let outcome = {
            let mut kept = self.compiled.lock();
            self.outcome.get_or_init(|| Outcome::of(kept.get_or_insert_with(|| self.compile()))).clone()
        };
        if outcome.succeeded {
            translator.store(name, &outcome.log);
        } else {
            translator.dump(&[&Recipe { shaders: vec![self.input.clone()], ..Recipe::default() }], &outcome.log, None);
        }
        outcome
    }
}

/// What `glGetShaderiv` needs to know.
#[derive(Clone)]
pub(crate) struct Outcome {
    pub succeeded: bool,
    pub log: String,
}

impl Outcome {
    fn of(compiled: &Compiled) -> Self {
        Self { succeeded: compiled.shader.is_some(), log: compiled.log.clone() }
    }
}

/// One compile of one shader. If the cache knows that it succeeds, no work is done unless a link needs the IR.
#[derive(Clone)]
pub(crate) struct Compilation {
    pub(super) shader: Arc<LazyShader>,
    pub outcome: Arc<Task<Outcome>>,
}

impl Compilation {
    pub fn new(translator: &Arc<Translator>, options: &Arc<CompileOptions>, input: Arc<ShaderInput>) -> Self {
        let (name, compiled, outcome, was_linked) = Default::default();
        let shader = Arc::new(LazyShader { input, options: options.clone(), name, compiled, outcome, was_linked });
        let (translator, lazy) = (translator.clone(), shader.clone());
        Self { shader, outcome: Task::new(move || lazy.outcome(&translator)) }
    }

    /// Records the result of a compile that the caller has done itself.
    pub fn set_compiled(&self, compiled: Compiled) {
        *self.shader.compiled.lock() = Some(compiled);
    }
}
