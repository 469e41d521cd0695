//! The info log: what went wrong, and where.

use std::fmt;

/// Whether a message stops the shader from compiling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The shader compiles all the same.
    Warning,
    /// The shader does not compile.
    Error,
}

/// One message of the log. It prints as `0:12(5): error: text`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// The source string number, which only `#line` changes.
    pub source: u32,
    /// The line, from 1, as `#line` numbers it.
    pub line: u32,
    /// The byte within the line, from 1.
    pub column: u32,
    /// What is wrong.
    pub message: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = match self.severity {
            Severity::Warning => "warning",
            Severity::Error => "error",
        };
        write!(f, "{}:{}({}): {severity}: {}", self.source, self.line, self.column, self.message)
    }
}

/// The messages of one compilation, in source order. It prints as GL's info log, a message a line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Log {
    /// The messages.
    pub diagnostics: Vec<Diagnostic>,
}

impl fmt::Display for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostics.iter().try_for_each(|diagnostic| writeln!(f, "{diagnostic}"))
    }
}
