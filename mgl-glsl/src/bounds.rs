//! The bounds on a shader's size and shape.
//!
//! Shaders come from strangers, so every recursion and every way to make much out of little text has a bound here.
//! They lie well above what shader packs need. `docs/glsl.md` lists them for users.

/// Bytes of source.
pub const SOURCE_BYTES: usize = 8 << 20;
/// Bytes in one identifier or number.
pub const TOKEN_BYTES: usize = 1 << 15;
/// Different identifiers and numbers.
pub const SYMBOLS: usize = 1 << 18;
/// Tokens that are left after preprocessing. A name counts once more for each 64 of its bytes.
pub const TOKENS: usize = 1 << 20;
/// Tokens that are stored in macros, collected as arguments or substituted, all together.
pub const MACRO_TOKENS: usize = 1 << 22;
/// Parameters of a macro or of a function.
pub const PARAMETERS: usize = 256;
/// Statements, expressions, initializer lists or macro calls within one another. A chain of binary operators or of
/// `else if` counts once.
pub const NESTING: u32 = 256;
/// The nesting that fits in a caller's stack of 256 KiB, even unoptimized. A deeper shader gets a thread of its own.
pub const SHALLOW_NESTING: u32 = 48;
/// A shader of more tokens gets that thread at once, since finding out that it is deep would cost too much.
pub const SHALLOW_TOKENS: usize = 1 << 17;
/// Arrays and structures within one another.
pub const TYPE_NESTING: u32 = 16;
/// Members of one structure or block, with those of the structures within it.
pub const TYPE_MEMBERS: u32 = 1 << 14;
/// Scalars in one variable, and so also elements in one array.
pub const VARIABLE_SCALARS: u32 = 1 << 20;
/// The same for a storage block, which takes no memory of the compiler's.
pub const BUFFER_SCALARS: u32 = 1 << 28;
/// Scalars in constant arrays and members of structures, counted each time one is declared, made or used whole.
pub const AGGREGATE_WORK: u64 = 1 << 22;
/// What a member counts for when its structure or block is defined, since it takes the memory of that many scalars.
pub const MEMBER_WEIGHT: u32 = 32;
/// Choices and indices within the initializer of a local sampler, which is repeated at each use.
pub const SAMPLER_NESTING: u32 = 5;
/// Calls through subroutine uniforms, times the functions and subroutine types, which each call is a search among.
pub const SUBROUTINE_CHOICES: usize = 1 << 18;
/// Overloads of one function name.
pub const OVERLOADS: usize = 256;
/// Errors, and also warnings, in the log.
pub const MESSAGES: usize = 50;
/// Warnings that are put into words, to see whether they are new.
pub const WARNINGS_COMPARED: usize = 4096;
