//! The GLSL front end of mgl: the bytes of one shader object in, an [`mgl_ir::Module`] and a log out.
//!
//! Three steps run one after another. `preprocess` makes tokens and settles the dialect, `parse` makes a syntax tree,
//! and `check` applies the language's rules while it writes the IR. Built-in types, variables and functions are looked
//! up by name when a shader first uses them, so there is nothing to set up and nothing is shared between compilations.
//!
//! ```
//! use mgl_glsl::{Options, compile};
//! use mgl_ir::Stage;
//!
//! let result = compile(Stage::Vertex, b"void main() { gl_Position = 1; }", &Options::default());
//! assert!(result.module.is_none());
//! assert_eq!(result.log.to_string(), "0:1(29): error: expected `vec4`, found `int`\n");
//! ```

#![forbid(unsafe_code)]

#[macro_use]
mod log;
#[macro_use]
mod dialect;

mod ast;
mod bounds;
mod builtin;
mod check;
mod extensions;
mod keyword;
mod lexer;
mod limits;
mod options;
mod parse;
mod preprocess;
mod token;

use dialect::Dialect;
use mgl_ir::{Module, Stage};
use token::Position;

pub use extensions::Extensions;
pub use limits::{Limits, StageLimits};
pub use log::{Diagnostic, Log, Severity};
pub use options::Options;

/// What compiling a shader gave.
#[derive(Clone, Debug)]
pub struct Compilation {
    /// The shader, unless the log has an error.
    pub module: Option<Module>,
    /// The errors and warnings.
    pub log: Log,
}

/// Compiles one shader object. Any bytes may be given: the worst outcome is an error in the log.
///
/// It needs at most 256 KiB of stack.
pub fn compile(stage: Stage, source: &[u8], options: &Options) -> Compilation {
    let mut dialect = Dialect::new(stage, options);
    let mut module = translate(source, &mut dialect);
    if dialect.wants_more_stack.get() {
        dialect = Dialect::new(stage, options);
        module = on_deep_stack(&mut dialect, |dialect| translate(source, dialect));
    }
    Compilation { module: module.ok().filter(|_| !dialect.reporter.has_errors()), log: dialect.reporter.take_log() }
}

/// Does a step with the full bound on nesting, on a stack that has room for that.
fn on_deep_stack<'o>(
    dialect: &mut Dialect<'o>,
    step: impl FnOnce(&mut Dialect<'o>) -> log::Result<Module> + Send,
) -> log::Result<Module> {
    dialect.nesting = bounds::NESTING;
    let outcome = mgl_ir::stack::run_deep(|| step(dialect));
    outcome.map_err(|error| dialect.reporter.error(Position::START, format_args!("{error}")))?
}

fn translate(source: &[u8], dialect: &mut Dialect<'_>) -> log::Result<Module> {
    let limit = bounds::SOURCE_BYTES;
    if source.len() > limit {
        let message = format_args!("the source exceeds the limit of {limit} bytes");
        return Err(dialect.reporter.error(Position::START, message));
    }
    if matches!(source, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
        let message = format_args!("the source is in UTF-16; save it as UTF-8");
        return Err(dialect.reporter.error(Position::START, message));
    }
    let source = lexer::join_continued_lines(source);
    let mut names = token::Names::for_source(&source);
    let tokens = preprocess::preprocess(&source, &mut names, dialect)?;
    let is_long = tokens.len() > bounds::SHALLOW_TOKENS;
    let finish = move |dialect: &mut Dialect<'_>| {
        let unit = parse::parse(&tokens, &names, dialect)?;
        drop(tokens);
        Ok(check::check(&unit, &names, dialect))
    };
    if is_long && dialect.nesting < bounds::NESTING { on_deep_stack(dialect, finish) } else { finish(dialect) }
}
