//! The passes that turn a linked GL stage into one that a device can run. [`generate`](crate::generate) orders them.

pub mod constants;
pub mod narrowing;
mod relocate;
pub mod resources;
pub mod sampling;
pub mod stage_io;

mod words;

use std::cell::RefCell;

use mgl_ir::{Builder, ExprId, Function, Module, ScalarKind, Span, Type};
use mgl_state::program::ShaderStage;

use self::constants::ConstantsBuilder;
use self::resources::Slots;
use crate::link::LinkedStage;
use crate::{Comparison, Hidden, KeyFlags, Lacks, Linked, Target, VariantKey};

/// The size of a program's shaders together, and of one stage while it is lowered.
pub const MAX_OPERATIONS: usize = 1 << 20;

/// One access or call can become hundreds of nodes. Once this holds, a pass that multiplies them leaves the rest
/// undone, and [`generate`](crate::generate) refuses the shader.
pub fn is_too_large(module: &Module) -> bool {
    module.operations() > MAX_OPERATIONS
}

/// What every pass of every stage shares.
pub struct Context<'a> {
    pub key: &'a VariantKey,
    pub target: &'a Target,
    pub constants: ConstantsBuilder,
    pub slots: RefCell<Slots>,
    /// Whether arrays of samplers stay arrays. Otherwise each element is a variable, and every index is constant.
    pub texture_arrays: bool,
    /// Whether `r32f` images are bound as `r32ui`.
    pub float_images_as_bits: bool,
}

impl Context<'_> {
    pub fn has(&self, flag: KeyFlags) -> bool {
        self.key.flags.contains(flag)
    }

    pub fn lacks(&self, feature: Lacks) -> bool {
        self.target.lacks(feature)
    }

    /// Whether the fragment stage can tell a pixel's samples apart.
    pub fn sees_samples(&self) -> bool {
        !self.lacks(Lacks::SAMPLE_SHADING) && !self.has(KeyFlags::SINGLE_SAMPLED)
    }

    pub fn hidden_float(&self, b: &Builder, value: Hidden) -> ExprId {
        self.constants.hidden(b, value, ScalarKind::Float)
    }

    pub fn hidden_int(&self, b: &Builder, value: Hidden) -> ExprId {
        self.constants.hidden(b, value, ScalarKind::Int)
    }
}

/// Where a stage came from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// The first stage that its program supplies.
    pub program: ShaderStage,
    pub linked: &'a Linked,
    pub stage: &'a LinkedStage,
}

/// Runs statements before the rest of `main`.
fn add_prologue(module: &mut Module, fill: impl FnOnce(&Builder)) {
    let b = module.build(Span::default());
    fill(&b);
    let prologue = b.finish();
    if let Some(entry) = module.entry {
        module[entry].body.get_or_insert_default().splice(..0, prologue);
    }
}

/// Runs statements whenever `main` ends.
fn add_epilogue(module: &mut Module, fill: impl FnOnce(&Builder)) {
    let Some(entry) = module.entry else { return };
    let mut body = module[entry].body.take().unwrap_or_default();
    let returns = mgl_ir::visit::any_statement(&body, |s| matches!(s.kind, mgl_ir::StatementKind::Return(_)));
    let inner = returns
        .then(|| module.functions.push(Function::new("shader", Vec::new(), Type::Void, std::mem::take(&mut body))));
    let b = module.build(Span::default());
    b.extend(body);
    inner.and_then(|inner| b.call(inner, &[]));
    fill(&b);
    module[entry].body = Some(b.finish());
}

/// Replaces a variable by a formula, which may mention the variable itself.
fn substitute(module: &mut Module, variable: mgl_ir::VarId, formula: impl FnOnce(&Builder, ExprId) -> ExprId) {
    let b = module.build(Span::default());
    let formula = formula(&b, b.var(variable));
    drop(b);
    module.substitute(&[(variable, formula)].into_iter().collect());
}

fn clamp_unit(b: &Builder, value: ExprId) -> ExprId {
    b.intrinsic(mgl_ir::Intrinsic::Clamp, &[value, b.float(0.0), b.float(1.0)])
}

/// Whether `left` passes a comparison with `right`.
fn compare(b: &Builder, comparison: Comparison, left: ExprId, right: ExprId) -> ExprId {
    match comparison {
        Comparison::Never => b.bool(false),
        Comparison::Less => b.lt(left, right),
        Comparison::Equal => b.eq(left, right),
        Comparison::LessOrEqual => b.le(left, right),
        Comparison::Greater => b.gt(left, right),
        Comparison::NotEqual => b.ne(left, right),
        Comparison::GreaterOrEqual => b.ge(left, right),
        Comparison::Always => b.bool(true),
    }
}
