//! Scopes (GLSL 4.60 §4.2).
//!
//! One vector holds what each symbol means now, and a log of what it meant before undoes a scope when it closes.
//! Functions have a table of their own, since they are all global and GLSL 1.10 gives them their own name space.

use mgl_ir::{ExprId, Type, VarId};

use super::Checker;
use crate::ast::Name;
use crate::builtin::types;
use crate::dialect::Gate;
use crate::keyword::Qualifier;
use crate::log::Result;
use crate::token::Symbol;

#[derive(Clone, Debug)]
pub enum Binding {
    Variable(VarId),
    /// A `const` whose value is known only at run time.
    ReadOnly(VarId),
    Constant(ExprId),
    /// A local sampler, which stands for the one that it was initialized with.
    Alias(ExprId),
    /// A member of a block that has no instance name.
    Member(VarId, u32),
    Type(Type),
    /// Its declaration had an error, so its uses get none of their own.
    Faulty,
}

#[derive(Clone)]
struct Entry {
    binding: Binding,
    depth: usize,
}

struct Scope {
    undo_length: usize,
    precisions_length: usize,
    /// The specification counts it as one with the scope around it: a function's body, or a loop's.
    joined: bool,
}

pub struct Scopes {
    entries: Vec<Option<Entry>>,
    undo: Vec<(Symbol, Option<Entry>)>,
    open: Vec<Scope>,
    /// The default precisions in force, the latest last.
    precisions: Vec<(Type, Qualifier)>,
    /// Which basic type each symbol names, once that has been looked up.
    basic_types: Vec<Option<Option<(Type, Gate)>>>,
}

impl Scopes {
    pub fn new(symbols: usize) -> Self {
        let (entries, basic_types) = (vec![None; symbols], vec![None; symbols]);
        Self { entries, undo: Vec::new(), open: Vec::new(), precisions: Vec::new(), basic_types }
    }

    pub fn open(&mut self, joined: bool) {
        self.open.push(Scope { undo_length: self.undo.len(), precisions_length: self.precisions.len(), joined });
    }

    pub fn close(&mut self) {
        let Some(scope) = self.open.pop() else { return };
        self.precisions.truncate(scope.precisions_length);
        for (symbol, entry) in self.undo.drain(scope.undo_length..).rev() {
            self.entries[symbol.index()] = entry;
        }
    }

    pub fn is_global(&self) -> bool {
        self.open.is_empty()
    }

    pub fn get(&self, symbol: Symbol) -> Option<&Binding> {
        self.entries[symbol.index()].as_ref().map(|entry| &entry.binding)
    }

    /// What the innermost scope itself declares.
    pub fn get_local(&self, symbol: Symbol) -> Option<&Binding> {
        let entry = self.entries[symbol.index()].as_ref();
        entry.filter(|entry| entry.depth == self.open.len()).map(|entry| &entry.binding)
    }

    pub fn bind(&mut self, symbol: Symbol, binding: Binding) {
        let earlier = self.entries[symbol.index()].replace(Entry { binding, depth: self.open.len() });
        if !self.is_global() {
            self.undo.push((symbol, earlier));
        }
    }

    /// Binds a built-in, which no scope hides at present.
    pub fn bind_globally(&mut self, symbol: Symbol, binding: Binding) {
        self.entries[symbol.index()] = Some(Entry { binding, depth: 0 });
    }

    pub fn precision(&self, class: &Type) -> Option<Qualifier> {
        self.precisions.iter().rfind(|(ty, _)| ty == class).map(|&(_, precision)| precision)
    }

    pub fn set_precision(&mut self, class: Type, precision: Qualifier) {
        let own = self.open.last().map_or(0, |scope| scope.precisions_length);
        match self.precisions[own..].iter_mut().find(|(ty, _)| *ty == class) {
            Some(entry) => entry.1 = precision,
            None => self.precisions.push((class, precision)),
        }
    }

    /// Whether the scope that the innermost one is joined to declares a symbol.
    pub fn is_in_joined_scope(&self, symbol: Symbol) -> bool {
        let is_outside = |entry: &Entry| entry.depth + 1 == self.open.len();
        self.open.last().is_some_and(|scope| scope.joined)
            && self.entries[symbol.index()].as_ref().is_some_and(is_outside)
    }
}

impl Checker<'_> {
    /// The basic type that a symbol names in any version.
    pub(super) fn basic_type(&mut self, symbol: Symbol) -> Option<(Type, Gate)> {
        let text = self.text(symbol);
        self.scopes.basic_types[symbol.index()].get_or_insert_with(|| types::named(text)).clone()
    }

    /// Checks that the source may give something this name.
    pub(super) fn check_name(&mut self, name: Name) -> Result<()> {
        let text = self.text(name.symbol);
        ensure!(self, !text.starts_with("gl_"), name.at, "names that start with `gl_` are reserved: `{text}`");
        if let Some((ty, gate)) = self.basic_type(name.symbol) {
            ensure!(self, !self.dialect.has(gate), name.at, "`{text}` is a type, and cannot be a name");
            if types::is_reserved(&ty, self.dialect) {
                tolerate!(self, name.at, "`{text}` is a reserved word in {}", self.dialect.name());
            }
        }
        Ok(())
    }

    pub(super) fn declare(&mut self, name: Name, binding: Binding) -> Result<()> {
        self.check_name(name)?;
        let text = self.text(name.symbol);
        let shares_name_space = self.dialect.version != 110 || matches!(binding, Binding::Type(_));
        let is_function = self.scopes.is_global() && shares_name_space && self.functions.has(name.symbol);
        let is_taken = is_function || self.scopes.get_local(name.symbol).is_some();
        ensure!(self, !is_taken, name.at, "`{text}` is already declared in this scope");
        if self.scopes.is_in_joined_scope(name.symbol) {
            tolerate!(self, name.at, "`{text}` is already declared just outside these braces, in the same scope");
        }
        self.check_block_name_clash(name);
        self.scopes.bind(name.symbol, binding);
        Ok(())
    }

    /// Notes that a name's declaration had an error.
    pub(super) fn declare_faulty(&mut self, name: Name) {
        if self.scopes.get_local(name.symbol).is_none() && self.basic_type(name.symbol).is_none() {
            self.scopes.bind(name.symbol, Binding::Faulty);
        }
    }
}
