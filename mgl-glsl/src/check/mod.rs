//! The checker: applies the language's rules to the syntax tree, and writes the IR as it goes.
//!
//! There is one pass, in source order. An error abandons its statement or declaration, and the next one is checked, so
//! the log can hold several. Faults that leave the meaning clear are only reported, and checking goes on as if they
//! were allowed; that is all the forgiving dialect needs.

mod access;
mod assignment;
mod block;
mod builtin_call;
mod builtin_variable;
mod call;
mod constructor;
mod conversion;
mod expression;
mod facts;
mod feedback;
mod function;
mod interface;
mod layout;
mod operator;
mod per_vertex;
mod precision;
mod qualifiers;
mod recursion;
mod redeclaration;
mod resource;
mod scope;
mod stage;
mod statement;
mod subroutine;
mod texture_call;
mod types;
mod value;
mod variable;

use std::cell::Cell;

use mgl_ir::{Block, ExprId, FunctionId, Module, Profile, Stage, Storage, Type, VarId, Version};
use rustc_hash::FxHashMap;

use crate::Limits;
use crate::ast::{Declaration, Unit};
use crate::dialect::{COMPUTE, Dialect, GLSL_150, TESSELLATION};
use crate::log::Result;
use crate::token::{Names, Position, Symbol};

struct Checker<'a> {
    unit: &'a Unit,
    names: &'a Names<'a>,
    dialect: &'a Dialect<'a>,
    limits: &'a Limits,
    module: Module,
    /// The statements being written. Outside functions they are the module's initializers.
    block: Block,
    scopes: scope::Scopes,
    functions: function::Functions,
    flow: statement::Flow,
    /// The length of a geometry shader's input arrays or a control shader's output arrays, once something gives it.
    vertices: Option<u32>,
    /// The storage classes that have a block of each name.
    block_names: FxHashMap<Symbol, Vec<Storage>>,
    defaults: stage::Defaults,
    builtins: builtin_variable::Builtins,
    facts: facts::FactTable,
    /// The globals that hold constant arrays which are indexed at run time.
    tables: FxHashMap<ExprId, VarId>,
    aggregate_work: Cell<u64>,
    /// A variable's type changed, perhaps after an expression used it.
    retyped: bool,
    /// The name of every temporary.
    no_name: mgl_ir::Name,
    /// The function being defined.
    function: Option<FunctionId>,
}

/// The module of a shader. It is incomplete if an error was reported.
pub fn check(unit: &Unit, names: &Names<'_>, dialect: &Dialect<'_>) -> Module {
    let mut checker = Checker {
        unit,
        names,
        dialect,
        limits: &dialect.options.limits,
        module: empty_module(dialect),
        block: Block::new(),
        scopes: scope::Scopes::new(names.texts().len()),
        functions: Default::default(),
        flow: Default::default(),
        vertices: None,
        block_names: FxHashMap::default(),
        defaults: Default::default(),
        builtins: Default::default(),
        facts: Default::default(),
        tables: FxHashMap::default(),
        aggregate_work: Cell::new(0),
        retyped: false,
        no_name: "".into(),
        function: None,
    };
    // More than is usual, since room that stays unused costs less than growing.
    checker.module.expressions.reserve(unit.expressions.len() * 3 / 4);
    checker.module.variables.reserve(unit.expressions.len() / 10);
    let (at, stage) = (Position::START, format!("a {} shader", dialect.stage.name()));
    match dialect.stage {
        Stage::Vertex | Stage::Fragment => {}
        Stage::TessControl | Stage::TessEvaluation => dialect.require(TESSELLATION, at, stage),
        Stage::Geometry => dialect.advise(GLSL_150, at, stage),
        Stage::Compute => dialect.require(COMPUTE, at, stage),
    }
    for declaration in unit.declarations.iter().take_while(|_| !dialect.reporter.is_full()) {
        checker.declaration(declaration).ok();
    }
    checker.finish()
}

fn empty_module(dialect: &Dialect<'_>) -> Module {
    let mut module = Module::new(dialect.stage);
    let profile = match (dialect.es, dialect.compatibility) {
        (true, _) => Profile::Es,
        (false, true) => Profile::Compatibility,
        (false, false) => Profile::Core,
    };
    module.version = Version { number: dialect.version.into(), profile };
    module.extensions = dialect.enabled.iter_names().map(|(name, _)| format!("GL_{name}").into()).collect();
    module.layout.invariant_all = dialect.all_invariant;
    module
}

impl<'a> Checker<'a> {
    fn declaration(&mut self, declaration: &Declaration) -> Result<()> {
        match declaration {
            Declaration::Variables(variables) => self.variables(variables),
            Declaration::Block(block) => self.interface_block(block),
            Declaration::Function(function) => self.function(function),
            Declaration::Precision(qualifiers, ty) => self.default_precision(qualifiers, ty),
            Declaration::Defaults(qualifiers, at) => self.stage_defaults(qualifiers, *at),
            Declaration::Requalify(qualifiers, names) => self.requalify(qualifiers, names),
        }
    }

    fn finish(mut self) -> Module {
        self.check_fragment_outputs().ok();
        self.check_recursion().ok();
        self.check_subroutine_choices().ok();
        if self.retyped {
            self.module.retype();
        }
        self.module.initializers = self.block;
        self.module
    }

    fn text(&self, symbol: Symbol) -> &'a str {
        self.names.text(symbol)
    }

    fn stage(&self) -> Stage {
        self.dialect.stage
    }

    fn set_type(&mut self, variable: VarId, ty: Type) {
        self.module[variable].ty = ty;
        self.retyped = true;
    }
}
