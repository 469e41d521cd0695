//! Passes that know nothing of GL. Each file says at its head what it assumes and what it guarantees.

mod clamp;
mod dead_code;
mod fold;
mod indices;
mod inline;
mod precise;
mod unroll;

pub use clamp::clamp_indices;
pub use indices::{MAX_INDEX_CASES, make_indices_constant};
pub use inline::{MAX_INLINED_NODES, inline, inline_opaque_parameters};
pub use precise::propagate_precise;
pub use unroll::{MAX_UNROLLED_NODES, MAX_UNROLLED_TRIPS};

use crate::visit::for_each_statement;
use crate::{Module, Statement};

/// A pass would have made more code than its limit allows.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the shader is too large: the limit of {limit} {what} is exceeded")]
pub struct LimitError {
    what: &'static str,
    limit: usize,
}

/// Folds constants, and removes dead code, unreachable functions and every global that is no longer mentioned.
pub fn simplify(module: &mut Module) {
    dead_code::remove_unreachable_functions(module);
    fold::fold(module, &|_, _| false);
    dead_code::remove_dead_code(module);
}

/// A module may have this many statements and nodes when it is written, a shared node counting each time it is used.
pub const MAX_WRITTEN_NODES: usize = 2_000_000;

/// Checks that a walk over all of a module's expressions, such as writing them, will not take too long.
pub fn check_size(module: &Module) -> Result<(), LimitError> {
    match module.bodies().map(|body| size(module, body)).fold(0, usize::saturating_add) {
        0..=MAX_WRITTEN_NODES => Ok(()),
        _ => Err(LimitError { what: "operations after lowering", limit: MAX_WRITTEN_NODES }),
    }
}

/// The statements and expression nodes that a copy of a block would have.
fn size(module: &Module, block: &[Statement]) -> usize {
    let mut count = 0usize;
    for_each_statement(block, &mut |statement| {
        count = count.saturating_add(1);
        statement.kind.for_each_operand(|&operand| count = count.saturating_add(module[operand].size as usize));
    });
    count
}
