//! The shader representation of mgl, and its general passes.
//!
//! A [`Module`] is one stage: an unlinked shader object, or what the linker made of several. It is typed and keeps
//! structured control flow, so ESSL is written without rebuilding loops and SPIR-V by a direct walk.
//!
//! - **Expressions are pure, and are evaluated where a statement uses them**, loads included. An [`ExprId`] is a
//!   formula, not a value: it may be used many times, and sees the stores made in between. To keep a value, store it
//!   in a local ([`Builder::keep`]). Nodes never change once made; a rewrite makes new ones.
//! - **Everything with an effect is a [`Statement`]**, so nothing is ever reordered or run twice by accident.
//! - A *place* is a chain of `Index`, `Member` and `Swizzle` that ends in a `Variable`. It is read by being used as an
//!   expression, and written by a `Store`.
//! - Operators, constructors and intrinsics take what they take in GLSL once implicit conversions are spelled out.
//! - A [`Type`] is a plain value, so types from different modules compare with `==`.

#![forbid(unsafe_code)]

mod arena;
mod builder;
mod builtin;
mod constant;
mod dump;
mod eval;
mod expression;
mod import;
mod intrinsic;
pub mod layout;
mod module;
mod operands;
pub mod passes;
mod qualifiers;
pub mod stack;
mod statement;
mod texture;
mod types;
mod typing;
mod validate;
pub mod visit;

pub use arena::{Arena, Id};
pub use builder::Builder;
pub use builtin::BuiltIn;
pub use constant::{Constant, Scalar};
pub use eval::Interpreter;
pub use expression::{BinaryOp, Expr, ExprId, ExprKind, MAX_EXPRESSION_DEPTH, Operands, Swizzle, UnaryOp};
pub use import::Import;
pub use intrinsic::Intrinsic;
pub use module::{
    DepthLayout, Direction, Function, FunctionId, MAX_OPERATIONS, Module, Name, Primitive, Profile, Spacing, Span,
    Stage, StageLayout, Storage, Subroutine, SubroutineType, VarId, Variable, Version, Winding,
};
pub use qualifiers::{Flags, ImageFormat, Interpolation, MatrixOrder, Packing, Qualifiers};
pub use statement::{AtomicOp, AtomicTarget, Barrier, Block, Callee, Case, MAX_BLOCK_DEPTH, Statement, StatementKind};
pub use texture::{Lod, Texel, Texture, TextureOp};
pub use types::{ArrayType, Dimension, ImageType, Member, ScalarKind, StructType, Type};
pub use validate::Invalid;
