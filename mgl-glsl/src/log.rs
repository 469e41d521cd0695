//! The info log: what went wrong, and where.

use std::cell::{Cell, RefCell};
use std::fmt;

use crate::bounds;
use crate::token::Position;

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

/// The messages of one compilation, in the order they were found. It prints as GL's info log, a message a line.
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

/// Stands for an error that is already in the log.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reported;

pub(crate) type Result<T> = std::result::Result<T, Reported>;

/// Collects the log. It takes `&self`, so that a message can borrow from whoever reports it.
#[derive(Default)]
pub(crate) struct Reporter {
    log: RefCell<Log>,
    errors: Cell<usize>,
    warnings: Cell<usize>,
    warnings_compared: Cell<usize>,
}

impl Reporter {
    #[cold]
    pub fn error(&self, at: Position, message: fmt::Arguments<'_>) -> Reported {
        if !self.is_full() {
            self.errors.set(self.errors.get() + 1);
            self.push(Severity::Error, at, message.to_string());
        }
        Reported
    }

    /// Logs that a limit is exceeded, which ends the compilation.
    #[cold]
    pub fn give_up(&self, at: Position, message: fmt::Arguments<'_>) -> Reported {
        let reported = self.error(at, message);
        self.errors.set(bounds::MESSAGES);
        reported
    }

    /// Whether one more warning is worth putting into words. A shader may repeat a fault thousands of times.
    pub fn takes_warning(&self) -> bool {
        self.warnings_compared.set(self.warnings_compared.get() + 1);
        self.warnings.get() < bounds::MESSAGES && self.warnings_compared.get() <= bounds::WARNINGS_COMPARED
    }

    /// Logs a warning, unless the same words are there already.
    #[cold]
    pub fn warning(&self, at: Position, message: fmt::Arguments<'_>) {
        if self.takes_warning() {
            let message = message.to_string();
            if self.log.borrow().diagnostics.iter().all(|earlier| earlier.message != message) {
                self.warnings.set(self.warnings.get() + 1);
                self.push(Severity::Warning, at, message);
            }
        }
    }

    fn push(&self, severity: Severity, at: Position, message: String) {
        let Position { line, column, source } = at;
        let diagnostic = Diagnostic { severity, source: source.into(), line, column: column.into(), message };
        self.log.borrow_mut().diagnostics.push(diagnostic);
    }

    pub fn has_errors(&self) -> bool {
        self.errors.get() > 0
    }

    /// Whether more errors would go unlogged, so that there is no point in going on.
    pub fn is_full(&self) -> bool {
        self.errors.get() >= bounds::MESSAGES
    }

    pub fn take_log(&self) -> Log {
        self.log.take()
    }
}

/// Logs an error and returns it from the calling function. `$owner` has a field `dialect`.
macro_rules! fail {
    ($owner:expr, $at:expr, $($message:tt)+) => {
        return Err($owner.dialect.reporter.error($at, format_args!($($message)+)))
    };
}

/// Fails unless a condition holds.
macro_rules! ensure {
    ($owner:expr, $condition:expr, $at:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            fail!($owner, $at, $($message)+);
        }
    };
}

/// Reports a fault whose meaning is clear: an error if strict, else a warning. Compilation goes on either way.
macro_rules! tolerate {
    ($owner:expr, $at:expr, $($message:tt)+) => {
        $owner.dialect.tolerate($at, format_args!($($message)+))
    };
}
