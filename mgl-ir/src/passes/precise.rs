//! Marks the operations that feed a `precise` variable, through temporaries and calls.
//!
//! Assumes a linked module. Afterwards [`Expr::precise`](crate::Expr::precise) says all, so later passes may move or
//! drop the variables. It ignores the order of statements, so it may mark too much but never too little.

use rustc_hash::FxHashMap;

use crate::visit::for_each_statement;
use crate::{Callee, ExprId, ExprKind, Flags, FunctionId, Module, ScalarKind, StatementKind, Type, VarId, Variable};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Variable(VarId),
    Result(FunctionId),
    Expression(ExprId),
}

/// Marks the operations that feed a `precise` variable or function result.
pub fn propagate_precise(module: &mut Module) {
    let variables =
        module.variables.iter().filter(|(_, variable)| is_precise(variable)).map(|(id, _)| Node::Variable(id));
    let results = module.functions.iter().filter(|(_, function)| function.precise).map(|(id, _)| Node::Result(id));
    let mut pending: Vec<_> = variables.chain(results).collect();
    if pending.is_empty() {
        return;
    }
    let (mut sources, mut seen) = (sources(module), vec![false; module.expressions.len()]);
    while let Some(node) = pending.pop() {
        let Node::Expression(id) = node else {
            pending.extend(sources.remove(&node).unwrap_or_default());
            continue;
        };
        if std::mem::replace(&mut seen[id.index()], true) {
            continue;
        }
        let expr = &mut module.expressions[id];
        match expr.kind {
            ExprKind::Variable(variable) => pending.push(Node::Variable(variable)),
            ExprKind::Binary(..) | ExprKind::Intrinsic(..) => {
                expr.precise = expr.ty.kind().is_some_and(ScalarKind::is_real)
            }
            _ => {}
        }
        expr.kind.for_each_operand(|&operand| pending.push(Node::Expression(operand)));
    }
}

fn is_precise(variable: &Variable) -> bool {
    let has_precise_member =
        |ty: &Type| ty.members().iter().any(|member| member.qualifiers.flags.contains(Flags::PRECISE));
    variable.qualifiers.flags.contains(Flags::PRECISE) || variable.ty.contains(&has_precise_member)
}

/// What flows into each variable and function result.
fn sources(module: &Module) -> FxHashMap<Node, Vec<Node>> {
    let mut sources: FxHashMap<Node, Vec<Node>> = FxHashMap::default();
    let mut flow =
        |into: Option<Node>, from| into.into_iter().for_each(|into| sources.entry(into).or_default().push(from));
    let root = |place| module.root(place).map(Node::Variable);
    for (id, function) in module.functions.iter() {
        for_each_statement(function.body.as_deref().unwrap_or_default(), &mut |statement| match &statement.kind {
            StatementKind::Store { place, value } => flow(root(*place), Node::Expression(*value)),
            StatementKind::Return(Some(value)) => flow(Some(Node::Result(id)), Node::Expression(*value)),
            StatementKind::Call { callee: Callee::Function(callee), arguments, result } => {
                flow(result.map(Node::Variable), Node::Result(*callee));
                let written = module.written_places(&statement.kind);
                for (&parameter, &argument) in module[*callee].parameters.iter().zip(arguments) {
                    flow(Some(Node::Variable(parameter)), Node::Expression(argument));
                    flow(root(argument).filter(|_| written.contains(&argument)), Node::Variable(parameter));
                }
            }
            _ => {}
        });
    }
    sources
}
