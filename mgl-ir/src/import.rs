//! Copying code from one module into another: how shader objects are merged, and how libraries are pulled in.

use rustc_hash::FxHashMap;

use crate::visit::for_each_statement_mut;
use crate::{Block, Callee, ExprId, ExprKind, Function, FunctionId, Module, StatementKind, VarId};

/// A copy in progress. Whatever the copied code mentions is copied too, once, unless the maps already name its twin.
pub struct Import<'a> {
    source: &'a Module,
    /// The target's variable for each of the source's. Fill it first with the globals that both declare.
    pub variables: FxHashMap<VarId, VarId>,
    /// The target's function for each of the source's. Fill it first to resolve prototypes.
    pub functions: FxHashMap<FunctionId, FunctionId>,
    expressions: Vec<Option<ExprId>>,
}

impl<'a> Import<'a> {
    pub fn new(source: &'a Module) -> Self {
        let expressions = vec![None; source.expressions.len()];
        Self { source, variables: Default::default(), functions: Default::default(), expressions }
    }

    /// The target's twin of a variable. A new global is declared there.
    pub fn variable(&mut self, target: &mut Module, id: VarId) -> VarId {
        *self.variables.entry(id).or_insert_with(|| target.add_variable(self.source[id].clone()))
    }

    /// The target's twin of a function.
    pub fn function(&mut self, target: &mut Module, id: FunctionId) -> FunctionId {
        if let Some(&twin) = self.functions.get(&id) {
            return twin;
        }
        let twin = target.functions.push(blank());
        self.define(target, id, twin);
        twin
    }

    /// Makes a function of the target, such as a prototype, a copy of one of the source.
    pub fn define(&mut self, target: &mut Module, id: FunctionId, twin: FunctionId) {
        self.functions.insert(id, twin);
        let mut function = self.source[id].clone();
        function.parameters.iter_mut().for_each(|parameter| *parameter = self.variable(target, *parameter));
        function.body = function.body.map(|body| self.block(target, body));
        target[twin] = function;
    }

    /// Turns statements of the source into statements of the target.
    pub fn block(&mut self, target: &mut Module, mut block: Block) -> Block {
        for_each_statement_mut(&mut block, &mut |statement| {
            statement.kind.for_each_operand_mut(|operand| *operand = self.expression(target, *operand));
            if let StatementKind::Call { callee: Callee::Function(function), .. } = &mut statement.kind {
                *function = self.function(target, *function);
            }
            if let Some(result) = statement.kind.result_mut() {
                *result = self.variable(target, *result);
            }
        });
        block
    }

    /// The target's twin of an expression, typed by the target's variables.
    pub fn expression(&mut self, target: &mut Module, id: ExprId) -> ExprId {
        if let Some(twin) = self.expressions[id.index()] {
            return twin;
        }
        let mut expr = self.source[id].clone();
        expr.kind.for_each_operand_mut(|operand| *operand = self.expression(target, *operand));
        if let ExprKind::Variable(variable) = &mut expr.kind {
            *variable = self.variable(target, *variable);
        }
        *self.expressions[id.index()].insert(target.node(expr.kind, expr.ty, expr.span, expr.precise))
    }
}

impl Module {
    /// A copy without the functions that the entry point cannot reach, or the nodes and locals that no code uses.
    ///
    /// Most of a shader pack's shader is libraries that it never calls. Every id changes. All functions stay if any is
    /// a subroutine, or if there is no entry point.
    pub fn trimmed(&self) -> Module {
        let (mut copy, mut import) = (Module::new(self.stage), Import::new(self));
        (copy.version, copy.layout) = (self.version, self.layout.clone());
        (copy.extensions, copy.subroutine_types) = (self.extensions.clone(), self.subroutine_types.clone());
        copy.expressions.reserve(self.expressions.len());
        copy.variables.reserve(self.variables.len());
        for &global in &self.globals {
            import.variable(&mut copy, global);
        }
        let keeps_all =
            self.entry.is_none() || self.functions.iter().any(|(_, function)| function.subroutine.is_some());
        let mut kept = if keeps_all { self.functions.ids().collect() } else { self.call_order() };
        kept.sort_unstable();
        // Every function gets its twin first, so that copying a body never recurses into its callees.
        for &id in &kept {
            import.functions.insert(id, copy.functions.push(blank()));
        }
        for id in kept {
            import.define(&mut copy, id, import.functions[&id]);
        }
        copy.entry = self.entry.map(|entry| import.functions[&entry]);
        copy.initializers = import.block(&mut copy, self.initializers.clone());
        copy
    }
}

fn blank() -> Function {
    Function::new("", Vec::new(), crate::Type::Void, Block::new())
}
