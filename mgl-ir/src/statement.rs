//! Statements: everything that has an effect, and structured control flow.

use smallvec::SmallVec;

use crate::{ExprId, FunctionId, Operands, Span, Texel, VarId};

/// Statements that run in order.
pub type Block = Vec<Statement>;

/// Passes recurse over blocks, so a front end refuses deeper nesting. Each `else if` counts.
pub const MAX_BLOCK_DEPTH: u32 = 512;

/// What a call runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Callee {
    Function(FunctionId),
    /// A subroutine uniform, or an element of an array of them.
    Subroutine(ExprId),
}

/// An atomic operation. Each gives the value from before it.
///
/// `atomicCounterIncrement` is `Add` of 1, and `atomicCounterDecrement` is `Subtract` of 1, less 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    Add,
    Subtract,
    Min,
    Max,
    And,
    Or,
    Xor,
    Exchange,
    CompareSwap,
    /// `atomicCounter`. The statement's value is ignored.
    Load,
}

/// What an atomic operation works on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AtomicTarget {
    /// An integer in a storage block or shared memory, or an atomic counter.
    Place(ExprId),
    Texel(Texel),
}

/// One of GLSL's barrier functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Barrier {
    /// `barrier`.
    Control,
    Memory,
    AtomicCounter,
    Buffer,
    Shared,
    Image,
    /// `groupMemoryBarrier`.
    Group,
}

/// A run of labels in a switch, and what follows them. It falls into the next case unless it jumps.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// The bits of each `int` or `uint` label.
    pub labels: Vec<u32>,
    pub is_default: bool,
    pub body: Block,
}

/// What a statement does. All of its expressions are evaluated before it has any effect.
#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    /// Both sides have the same type.
    Store {
        place: ExprId,
        value: ExprId,
    },
    /// Arguments have their parameters' exact types, and are copied in and out; `out` and `inout` ones are places.
    /// The result goes to a local.
    Call {
        callee: Callee,
        arguments: Operands,
        result: Option<VarId>,
    },
    /// `compare` is for `CompareSwap` only. The result goes to a local.
    Atomic {
        op: AtomicOp,
        target: AtomicTarget,
        value: ExprId,
        compare: Option<ExprId>,
        result: Option<VarId>,
    },
    ImageStore {
        texel: Texel,
        value: ExprId,
    },
    If {
        condition: ExprId,
        accept: Block,
        reject: Block,
    },
    /// Repeats `body` and then `continuing`, which is where `Continue` goes, until a `Break`.
    ///
    /// `for (; c; step)` starts its body with `if (!c) break;` and continues with the step. `do … while (c)` ends
    /// `continuing` with `if (!c) break;`, the only jump that may leave that block.
    Loop {
        body: Block,
        continuing: Block,
    },
    Switch {
        selector: ExprId,
        cases: Vec<Case>,
    },
    /// Leaves the innermost loop or switch.
    Break,
    Continue,
    Return(Option<ExprId>),
    Discard,
    Barrier(Barrier),
    EmitVertex {
        stream: u32,
    },
    EndPrimitive {
        stream: u32,
    },
}

/// A statement and where it came from.
#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

impl From<StatementKind> for Statement {
    fn from(kind: StatementKind) -> Self {
        Self { kind, span: Span::default() }
    }
}

impl StatementKind {
    /// The local that a call or an atomic operation writes its result to.
    pub fn result(&self) -> Option<VarId> {
        if let Self::Call { result, .. } | Self::Atomic { result, .. } = self { *result } else { None }
    }

    /// The same, to change.
    pub fn result_mut(&mut self) -> Option<&mut VarId> {
        if let Self::Call { result, .. } | Self::Atomic { result, .. } = self { result.as_mut() } else { None }
    }

    /// Whether it is an `if`, a loop or a switch.
    #[inline]
    pub fn has_blocks(&self) -> bool {
        matches!(self, Self::If { .. } | Self::Loop { .. } | Self::Switch { .. })
    }

    /// The blocks directly inside.
    pub fn blocks(&self) -> SmallVec<[&Block; 2]> {
        match self {
            Self::If { accept: a, reject: b, .. } | Self::Loop { body: a, continuing: b } => [a, b].into(),
            Self::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
            _ => SmallVec::new(),
        }
    }

    /// The blocks directly inside, to change.
    pub fn blocks_mut(&mut self) -> SmallVec<[&mut Block; 2]> {
        match self {
            Self::If { accept: a, reject: b, .. } | Self::Loop { body: a, continuing: b } => [a, b].into(),
            Self::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
            _ => SmallVec::new(),
        }
    }

    /// The condition of an `if (condition) break;`.
    pub fn break_condition(&self) -> Option<ExprId> {
        let Self::If { condition, accept, reject } = self else { return None };
        (reject.is_empty() && matches!(accept[..], [Statement { kind: Self::Break, .. }])).then_some(*condition)
    }

    /// Whether control never reaches the next statement.
    pub fn is_jump(&self) -> bool {
        matches!(self, Self::Break | Self::Continue | Self::Return(_) | Self::Discard)
    }
}
