//! Pure expressions.

use smallvec::SmallVec;

use crate::{Constant, Id, Intrinsic, Span, Texel, Texture, Type, VarId};

pub type ExprId = Id<Expr>;
/// The operands of a constructor or an intrinsic.
pub type Operands = SmallVec<[ExprId; 4]>;

/// Passes recurse over expressions, so a front end keeps any deeper value in a local.
pub const MAX_EXPRESSION_DEPTH: u32 = 48;

/// An operator with one operand, applied to each component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Negate,
    /// `!`, and `not` on a vector.
    Not,
    /// `~`.
    Complement,
}

/// An operator with two operands of one scalar kind (but for shifts).
///
/// As in GLSL, arithmetic and bit operators take a scalar beside a vector or a matrix, and `Multiply` is the linear
/// algebraic product when a matrix meets a vector or a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// `%`, on integers.
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    /// `&&`, on scalars. The right side may be evaluated needlessly, but only where that is harmless.
    And,
    /// `||`, likewise.
    Or,
    /// `==` on two values of any one type, giving one bool.
    Equal,
    /// `!=` and `^^`: the negation of `Equal`, so true for NaN.
    NotEqual,
    /// `equal`: for each component of two scalars or two vectors, as are the rest.
    EqualEach,
    NotEqualEach,
    /// `<`, and `lessThan`.
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

impl BinaryOp {
    /// The GLSL operator, on scalars.
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "&&", "||", "==", "!=", "==", "!=", "<", "<=", ">", ">="]
            [self as usize]
    }

    /// The GLSL function that compares each component, for the operators that do so.
    pub fn vector_function(self) -> Option<&'static str> {
        let names = ["equal", "notEqual", "lessThan", "lessThanEqual", "greaterThan", "greaterThanEqual"];
        (self as usize).checked_sub(Self::EqualEach as usize).map(|index| names[index])
    }
}

/// One to four components picked from a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swizzle {
    components: [u8; 4],
    length: u8,
}

impl Swizzle {
    /// Takes at most four components, each below 4.
    pub fn new(components: &[u8]) -> Self {
        let mut swizzle = Self { components: [0; 4], length: components.len().min(4) as u8 };
        swizzle.components.iter_mut().zip(components).for_each(|(to, from)| *to = from & 3);
        swizzle
    }

    pub fn components(&self) -> &[u8] {
        &self.components[..self.length.into()]
    }
}

impl std::fmt::Display for Swizzle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.components().iter().try_for_each(|&index| f.write_str(["x", "y", "z", "w"][usize::from(index)]))
    }
}

/// What an expression computes.
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Constant(Constant),
    /// A variable's present value, or the variable as a place.
    Variable(VarId),
    /// An element, column or component, by an `int` or a `uint`.
    Index(ExprId, ExprId),
    Member(ExprId, u32),
    /// Always of a vector; [`Builder::swizzle`](crate::Builder::swizzle) also takes scalars.
    Swizzle(ExprId, Swizzle),
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    /// `condition ? accept : reject`, with a scalar condition and values of any one type.
    Conditional(ExprId, ExprId, ExprId),
    /// Any GLSL constructor of the node's type, conversions included. Arrays and structs take exact types.
    Construct(Operands),
    Intrinsic(Intrinsic, Operands),
    /// `.length()` of an array place that has no size yet, or ends a storage block. An `int`.
    ArrayLength(ExprId),
    Texture(Box<Texture>),
    ImageLoad(Texel),
    ImageSize(ExprId),
    ImageSamples(ExprId),
}

impl ExprKind {
    /// The whole that an `Index`, a `Member` or a `Swizzle` takes a part of.
    #[inline]
    pub fn base(&self) -> Option<ExprId> {
        if let Self::Index(base, _) | Self::Member(base, _) | Self::Swizzle(base, _) = self {
            Some(*base)
        } else {
            None
        }
    }
}

/// A node of an expression. Make one with a [`Builder`](crate::Builder), which works out the rest from the kind.
#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
    /// 1 for a leaf, else one more than the deepest operand.
    pub depth: u32,
    /// The nodes in the expression if none were shared, saturating: what a walk over it visits.
    pub size: u32,
    /// Whether this operation must be done as written, because it feeds a `precise` variable.
    pub precise: bool,
}
