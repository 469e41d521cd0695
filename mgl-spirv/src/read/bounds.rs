//! The bounds on a module's size and shape.
//!
//! Ids let a few words stand for much: a type may be made of two of the one before, and so may a pointer. So what is
//! counted is the work that each instruction causes and the IR that it makes. `docs/ir.md` lists the bounds for users.

use mgl_ir::{Id, MAX_EXPRESSION_DEPTH, MAX_OPERATIONS};

use super::words::Instruction;
use super::{Reader, Result};

pub(super) const MODULE_BYTES: usize = 8 << 20;
pub(super) const TYPE_DEPTH: u32 = 32;
/// Types share their parts, but every walk over one visits each use.
pub(super) const TYPE_NODES: u32 = 16_384;
pub(super) const TYPE_SCALARS: u32 = 1 << 26;
/// Only a storage block may be larger, since it takes no memory of a compiler's.
const VARIABLE_SCALARS: u32 = 1 << 20;
/// For one id or member.
pub(super) const DECORATIONS_EACH: usize = 64;
pub(super) const DECORATIONS: usize = 1 << 19;
/// A longer name is cut. Names mean nothing in SPIR-V.
pub(super) const NAME_CHARACTERS: usize = 256;
/// Operands, scalars of constants and members of types, counted each time that they are used.
const WORK: usize = 1 << 22;
/// What a member counts for when it is copied, since it takes the memory of that many scalars.
pub(super) const MEMBER_WEIGHT: usize = 32;
/// The nodes of one expression, a shared one counting each time that it is used.
const EXPRESSION_NODES: u32 = 1 << 18;

impl Reader<'_, '_> {
    pub(super) fn spend(&self, at: &Instruction, work: usize) -> Result<()> {
        self.work.set(self.work.get().saturating_add(work));
        if self.work.get() > WORK {
            return at.fail(format!("the module exceeds the limit of {WORK} operands, scalars and members"));
        }
        match self.b.module().operations() {
            0..=MAX_OPERATIONS => Ok(()),
            _ => at.fail(format!("the module exceeds the limit of {MAX_OPERATIONS} operations")),
        }
    }

    /// Reads an instruction, and checks what it made.
    pub(super) fn within_bounds(
        &mut self,
        at: &Instruction,
        read: fn(&mut Self, &Instruction) -> Result<()>,
    ) -> Result<()> {
        let first = self.b.module().expressions.len();
        self.spend(at, 1 + at.operands.len())?;
        read(self, at)?;
        let module = self.b.module();
        for made in (first..module.expressions.len()).map(|index| &module.expressions[Id::from_index(index)]) {
            if made.depth > MAX_EXPRESSION_DEPTH || made.size > EXPRESSION_NODES {
                let limits = format!("{MAX_EXPRESSION_DEPTH} levels or {EXPRESSION_NODES} operations");
                return at.fail(format!("an expression exceeds the limit of {limits}"));
            }
        }
        Ok(())
    }

    /// Checks that an instruction's result has a size, and one small enough for a variable outside a storage block.
    pub(super) fn check_variable_size(&self, at: &Instruction) -> Result<()> {
        let declared = self.declared(at, at.result_type)?;
        if declared.ty.contains(&|ty| ty.as_array().is_some_and(|array| array.length.is_none())) {
            return at.fail("only a storage block can hold an array without a length");
        }
        match declared.scalars {
            0..=VARIABLE_SCALARS => Ok(()),
            _ => at.fail(format!("the value exceeds the limit of {VARIABLE_SCALARS} scalars")),
        }
    }
}
