//! The syntax tree.
//!
//! It records what was written and judges none of it. Types are names like any other, so `vec2(x)` is a call and
//! `float[2]` an indexing until the checker looks the names up.

use crate::keyword::Qualifier;
use crate::token::{Kind, Position, Symbol};

#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub symbol: Symbol,
    pub at: Position,
}

/// An index into [`Unit::expressions`].
#[derive(Clone, Copy, Debug)]
pub struct ExprId(pub u32);

/// A run of [`Unit::lists`].
#[derive(Clone, Copy, Debug)]
pub struct ExprList {
    pub start: u32,
    pub len: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Literal {
    Bool(bool),
    Int(i32),
    Uint(u32),
    Float(f32),
    Double(f64),
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    Literal(Literal),
    Name(Symbol),
    Prefix(Kind, ExprId),
    Postfix(Kind, ExprId),
    /// Any binary operator but an assignment; the comma too. Chains lean left and may be very long.
    Binary(Kind, ExprId, ExprId),
    Assign(Kind, ExprId, ExprId),
    Conditional(ExprId, ExprId, ExprId),
    /// The index is missing only in an array constructor, `float[](…)`.
    Index(ExprId, Option<ExprId>),
    Field(ExprId, Symbol),
    Call(ExprId, ExprList),
    /// `{ a, b }` in an initializer.
    List(ExprList),
}

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub at: Position,
    /// How deeply a walk recurses below here, if it loops along chains of binary operators.
    pub depth: u32,
}

/// One item within `layout(…)`.
#[derive(Debug)]
pub struct LayoutItem {
    pub name: Name,
    pub value: Option<ExprId>,
}

/// A declaration's qualifiers.
#[derive(Debug, Default)]
pub struct Qualifiers {
    /// In the order written, with `layout` and `subroutine` among them.
    pub words: Vec<(Qualifier, Position)>,
    pub layout: Vec<LayoutItem>,
    /// The names in `subroutine(…)`.
    pub subroutine_types: Vec<Name>,
}

/// Array sizes, outermost first.
pub type Dimensions = Vec<Option<ExprId>>;

#[derive(Debug)]
pub enum BaseType {
    Named(Symbol),
    Struct(Option<Name>, Vec<Variables>),
}

#[derive(Debug)]
pub struct TypeSpecifier {
    pub base: BaseType,
    pub dimensions: Dimensions,
    pub at: Position,
}

#[derive(Debug)]
pub struct Declarator {
    pub name: Name,
    pub dimensions: Dimensions,
    pub initializer: Option<ExprId>,
}

/// Variables or members that share qualifiers and a type. There may be none, as in `struct S { … };`.
#[derive(Debug)]
pub struct Variables {
    pub qualifiers: Qualifiers,
    pub ty: TypeSpecifier,
    pub declarators: Vec<Declarator>,
}

#[derive(Debug)]
pub struct Block {
    pub qualifiers: Qualifiers,
    pub name: Name,
    pub members: Vec<Variables>,
    pub instance: Option<Declarator>,
}

#[derive(Debug)]
pub struct Function {
    pub qualifiers: Qualifiers,
    pub result: TypeSpecifier,
    pub name: Name,
    /// Each has one declarator, or none if it is unnamed.
    pub parameters: Vec<Variables>,
    pub body: Option<Vec<Statement>>,
}

#[derive(Debug)]
pub enum Declaration {
    Variables(Variables),
    Block(Block),
    Function(Function),
    /// `precision highp float;`
    Precision(Qualifiers, TypeSpecifier),
    /// `layout(…) in;`
    Defaults(Qualifiers, Position),
    /// `invariant a, b;`
    Requalify(Qualifiers, Vec<Name>),
}

#[derive(Debug)]
pub enum Condition {
    Expression(ExprId),
    /// `while (bool b = …)`
    Declared(Box<Variables>),
}

#[derive(Debug)]
pub struct Loop {
    pub start: Option<Statement>,
    pub condition: Option<Condition>,
    pub step: Option<ExprId>,
    pub body: Statement,
    /// `do … while`
    pub tests_last: bool,
}

#[derive(Debug)]
pub enum StatementKind {
    Empty,
    Declaration(Box<Declaration>),
    Expression(ExprId),
    Compound(Vec<Statement>),
    /// The arms of an `if … else if …` chain, and its last `else`.
    If(Vec<(ExprId, Statement)>, Option<Box<Statement>>),
    Switch(ExprId, Vec<Statement>),
    /// A `case` label, or `default`.
    Label(Option<ExprId>),
    Loop(Box<Loop>),
    Break,
    Continue,
    Discard,
    Return(Option<ExprId>),
}

#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub at: Position,
}

/// A whole shader.
#[derive(Debug, Default)]
pub struct Unit {
    pub declarations: Vec<Declaration>,
    pub expressions: Vec<Expr>,
    pub lists: Vec<ExprId>,
}

impl Unit {
    pub fn expr(&self, id: ExprId) -> &Expr {
        &self.expressions[id.0 as usize]
    }

    pub fn list(&self, list: ExprList) -> &[ExprId] {
        &self.lists[list.start as usize..][..list.len as usize]
    }
}
