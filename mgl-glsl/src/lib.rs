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

use mgl_ir::{Module, Stage};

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
    let (shallow, is_deeper) = attempt(stage, source, options, bounds::SHALLOW_NESTING);
    if !is_deeper {
        return shallow;
    }
    mgl_ir::stack::run_deep(|| attempt(stage, source, options, bounds::NESTING).0).unwrap_or_else(|error| {
        let reporter = log::Reporter::default();
        reporter.error(token::Position::START, format_args!("{error}"));
        Compilation { module: None, log: reporter.take_log() }
    })
}

/// Compiles within a bound on nesting, and tells whether the shader goes beyond it.
fn attempt(stage: Stage, source: &[u8], options: &Options, nesting: u32) -> (Compilation, bool) {
    let mut dialect = dialect::Dialect::new(stage, options, nesting);
    let module = translate(source, &mut dialect).ok().filter(|_| !dialect.reporter.has_errors());
    (Compilation { module, log: dialect.reporter.take_log() }, dialect.is_too_deep.get())
}

fn translate(source: &[u8], dialect: &mut dialect::Dialect<'_>) -> log::Result<Module> {
    let limit = bounds::SOURCE_BYTES;
    if source.len() > limit {
        let message = format_args!("the source exceeds the limit of {limit} bytes");
        return Err(dialect.reporter.error(token::Position::START, message));
    }
    if matches!(source, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
        let message = format_args!("the source is in UTF-16; save it as UTF-8");
        return Err(dialect.reporter.error(token::Position::START, message));
    }
    let source = lexer::join_continued_lines(source);
    let mut names = token::Names::for_source(&source);
    let unit = parse::parse(&preprocess::preprocess(&source, &mut names, dialect)?, &names, dialect)?;
    Ok(check::check(&unit, &names, dialect))
}
