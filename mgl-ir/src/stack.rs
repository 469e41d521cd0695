//! Room on the stack for deeply nested shaders.
//!
//! Parsers, passes and writers recurse over blocks and expressions, and the thread that calls mgl may have only 256 KiB
//! of stack. Nearly every shader is shallow enough for that, even in an unoptimised build. The rest are worked on by a
//! thread of their own, which keeps the recursion plain and needs no assembly to switch stacks.

use crate::visit::walk_statements;
use crate::{Block, Callee, Expr, Module, StatementKind};

/// The levels of blocks and expressions, together, that every pass and writer can go through in 256 KiB.
const SHALLOW_LEVELS: u32 = 32;
const DEEP_STACK_BYTES: usize = 16 << 20;

/// The system would not start a thread.
#[derive(Debug, thiserror::Error)]
#[error("cannot start a thread with the stack that the shader needs: {0}")]
pub struct NoThread(std::io::Error);

/// Does work on a stack that is enough for any shader within the limits, and waits for it.
pub fn run_deep<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, NoThread> {
    run_deeper(0, work)
}

/// The same, with more bytes of stack.
pub fn run_deeper<T: Send>(more: usize, work: impl FnOnce() -> T + Send) -> Result<T, NoThread> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(DEEP_STACK_BYTES + more).spawn_scoped(scope, work);
        Ok(thread.map_err(NoThread)?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Does work that recurses over some modules, on this thread if they are shallow.
pub fn run_over<'m, T: Send>(
    modules: impl IntoIterator<Item = &'m Module>,
    work: impl FnOnce() -> T + Send,
) -> Result<T, NoThread> {
    if modules.into_iter().all(|module| levels(module) <= SHALLOW_LEVELS) { Ok(work()) } else { run_deep(work) }
}

/// How deeply a module would nest with all its calls inlined.
fn levels(module: &Module) -> u32 {
    let mut of_functions = vec![0; module.functions.len()];
    for id in module.call_order() {
        of_functions[id.index()] = levels_in(module, module[id].body.as_ref(), &of_functions);
    }
    let unreached = module.functions.iter().filter(|(id, _)| of_functions[id.index()] == 0);
    let others = unreached.map(|(_, function)| function.body.as_ref()).chain([Some(&module.initializers)]);
    others.map(|body| levels_in(module, body, &of_functions)).chain(of_functions.iter().copied()).max().unwrap_or(0)
}

fn levels_in(module: &Module, body: Option<&Block>, of_functions: &[u32]) -> u32 {
    let mut most = 1;
    walk_statements(body.map_or(&[], Vec::as_slice), |statement, blocks| {
        let inlined = match statement.kind {
            StatementKind::Call { callee: Callee::Function(callee), .. } => of_functions[callee.index()] + 1,
            // Any subroutine may be meant, and they are too rare to be worth looking for.
            StatementKind::Call { .. } => SHALLOW_LEVELS + 1,
            _ => 0,
        };
        most = most.max(blocks + inlined);
        statement.kind.for_each_operand(|&operand| {
            // An argument that is or holds a sampler is put in its parameter's place, and so deepens the callee.
            let Expr { depth, ty, .. } = &module[operand];
            most = most.max(blocks + depth + if ty.kind().is_none() { inlined } else { 0 });
        });
    });
    most
}
