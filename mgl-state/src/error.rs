//! The error that every GL command can return.

use crate::gl_enum;

/// The result of a GL command.
pub type Result<T, E = Error> = std::result::Result<T, E>;

gl_enum! {
    /// What `glGetError` reports.
    pub enum ErrorCode {
        InvalidEnum = INVALID_ENUM,
        InvalidValue = INVALID_VALUE,
        InvalidOperation = INVALID_OPERATION,
        StackOverflow = STACK_OVERFLOW,
        StackUnderflow = STACK_UNDERFLOW,
        OutOfMemory = OUT_OF_MEMORY,
        InvalidFramebufferOperation = INVALID_FRAMEBUFFER_OPERATION,
        ContextLost = CONTEXT_LOST,
    }
}

/// A GL error code, and a sentence that names its cause.
// Boxed, so that `Result<()>` is one register on the draw path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<(ErrorCode, String)>);

impl Error {
    /// An error with this code and sentence.
    #[cold]
    #[inline(never)]
    #[doc(hidden)]
    pub fn new(code: ErrorCode, message: std::fmt::Arguments<'_>) -> Self {
        Self(Box::new((code, message.to_string())))
    }

    /// The error for a number that is no variant of this type. It is apart so that callers keep the number in a register.
    #[cold]
    #[inline(never)]
    #[doc(hidden)]
    pub fn invalid_enum(value: u32, ty: &str) -> Self {
        Self::new(ErrorCode::InvalidEnum, format_args!("{value:#06x} is not a valid {ty}"))
    }

    /// The code that `glGetError` reports.
    pub fn code(&self) -> ErrorCode {
        self.0.0
    }

    /// The sentence that names the cause.
    pub fn message(&self) -> &str {
        &self.0.1
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.code().gl_name(), self.message())
    }
}

impl std::error::Error for Error {}

/// Makes an [`Error`]: `gl_error!(InvalidValue, "level {level} is negative")`.
#[macro_export]
macro_rules! gl_error {
    ($code:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorCode::$code, format_args!($($message)+))
    };
}

/// Returns an [`Error`] unless the condition holds: `require!(size > 0, InvalidValue, "the size is 0")`.
#[macro_export]
macro_rules! require {
    ($condition:expr, $code:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::gl_error!($code, $($message)+));
        }
    };
}
