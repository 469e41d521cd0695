//! Walking and rewriting a module. A pass is usually one call of [`rewrite_expressions`] or [`rewrite_statements`].

use rustc_hash::FxHashMap;

use crate::{
    AtomicTarget, Block, Builder, Callee, Direction, Expr, ExprId, ExprKind, FunctionId, Module, Operands, Span,
    Statement, StatementKind, Storage, VarId,
};

/// Visits each statement at any depth, outer ones first.
pub fn for_each_statement<'a>(block: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
    walk_statements(block, |statement, _| visit(statement));
}

/// The same, with the number of blocks around each statement. It does not recurse.
pub(crate) fn walk_statements<'a>(block: &'a [Statement], mut visit: impl FnMut(&'a Statement, u32)) {
    let (mut next, mut pending) = (Some((block.iter(), 0)), Vec::new());
    while let Some((mut statements, depth)) = next {
        while let Some(statement) = statements.next() {
            visit(statement, depth);
            if statement.kind.has_blocks() {
                pending.push((statements, depth));
                pending.extend(statement.kind.blocks().iter().rev().map(|inner| (inner.iter(), depth + 1)));
                break;
            }
        }
        next = pending.pop();
    }
}

/// Visits each statement at any depth to change it in place, outer ones first.
pub fn for_each_statement_mut(block: &mut [Statement], visit: &mut impl FnMut(&mut Statement)) {
    for statement in block {
        visit(statement);
        if statement.kind.has_blocks() {
            statement.kind.blocks_mut().into_iter().for_each(|inner| for_each_statement_mut(inner, visit));
        }
    }
}

/// Whether any statement at any depth passes the test.
pub fn any_statement(block: &[Statement], mut test: impl FnMut(&Statement) -> bool) -> bool {
    let mut found = false;
    for_each_statement(block, &mut |statement| found = found || test(statement));
    found
}

/// Visits an expression and then everything under it.
pub fn for_each_expression(module: &Module, expr: ExprId, visit: &mut impl FnMut(ExprId)) {
    visit(expr);
    module[expr].kind.for_each_operand(|&operand| for_each_expression(module, operand, visit));
}

/// Whether an expression, or anything under it, passes the test.
pub fn any_expression(module: &Module, expr: ExprId, test: &mut impl FnMut(ExprId) -> bool) -> bool {
    let mut found = test(expr);
    module[expr].kind.for_each_operand(|&operand| found = found || any_expression(module, operand, test));
    found
}

/// Replaces each statement of the module, inner ones first, by what `replace` gives the builder.
///
/// To keep a statement, `builder.push(statement)`. Functions added meanwhile are not visited.
pub fn rewrite_statements(module: &mut Module, mut replace: impl FnMut(&Builder<'_>, StatementKind)) {
    rewrite_bodies(module, |builder, _, body| builder.rewrite_block(body, &mut replace));
}

/// Offers each expression in use to `replace`, places too, after its operands have been replaced.
///
/// Statements that `replace` makes go before the statement that uses the expression. Types follow the replacements.
pub fn rewrite_expressions(module: &mut Module, mut replace: impl FnMut(&Builder<'_>, ExprId) -> Option<ExprId>) {
    rewrite_statements(module, |builder, mut statement| {
        builder.rewrite_operands(&mut statement, &mut replace);
        builder.push(statement);
    });
}

/// [`rewrite_expressions`] for a pass that changes only what is, or holds, a node that `is_wanted`. Most statements hold
/// none, and a sweep over the nodes finds that out several times faster than a rewrite.
pub fn rewrite_around(
    module: &mut Module,
    is_wanted: impl Fn(&Module, ExprId) -> bool,
    mut replace: impl FnMut(&Builder<'_>, ExprId) -> Option<ExprId>,
) {
    let Some(holders) = Holders::of(module, is_wanted) else { return };
    rewrite_statements(module, |builder, mut statement| {
        if holders.are_in(&statement) {
            builder.rewrite_operands(&mut statement, &mut replace);
        }
        builder.push(statement);
    });
}

/// The expressions that are, or hold, a node of some kind. Any that is made later is taken to.
pub struct Holders(Vec<bool>);

impl Holders {
    /// `None` if there is no such node.
    pub fn of(module: &Module, is_wanted: impl Fn(&Module, ExprId) -> bool) -> Option<Self> {
        let first = module.expressions.ids().find(|&id| is_wanted(module, id))?;
        let mut holds = vec![false; module.expressions.len()];
        for id in (first.index()..holds.len()).map(ExprId::from_index) {
            let mut found = is_wanted(module, id);
            module[id].kind.for_each_operand(|operand| found |= holds[operand.index()]);
            holds[id.index()] = found;
        }
        Some(Self(holds))
    }

    /// Whether an expression is one of them.
    #[inline]
    pub fn include(&self, expr: ExprId) -> bool {
        self.0.get(expr.index()).is_none_or(|&holds| holds)
    }

    /// Whether any of a statement's own expressions is.
    #[inline]
    pub fn are_in(&self, statement: &StatementKind) -> bool {
        let mut found = false;
        statement.for_each_operand(|&operand| found |= self.include(operand));
        found
    }
}

/// Replaces the initialisers (`None`) and the body of each function by what `replace` gives the builder.
pub fn rewrite_bodies(module: &mut Module, mut replace: impl FnMut(&Builder<'_>, Option<FunctionId>, Block)) {
    let mut rebuild = |module: &mut Module, function, body| {
        let builder = module.build(Span::default());
        replace(&builder, function, body);
        builder.finish()
    };
    let functions = module.functions.ids();
    let initializers = std::mem::take(&mut module.initializers);
    module.initializers = rebuild(module, None, initializers);
    for function in functions {
        if let Some(body) = module[function].body.take() {
            module[function].body = Some(rebuild(module, Some(function), body));
        }
    }
}

impl Builder<'_> {
    /// [`rewrite_statements`] for one block, whose result is appended.
    pub fn rewrite_block(&self, block: Block, replace: &mut impl FnMut(&Self, StatementKind)) {
        self.reserve(block.len());
        for Statement { mut kind, span } in block {
            if kind.has_blocks() {
                for inner in kind.blocks_mut().into_iter().filter(|inner| !inner.is_empty()) {
                    *inner = self.block(|| self.rewrite_block(std::mem::take(inner), replace));
                }
            }
            replace(self.at(span), kind);
        }
    }

    /// [`rewrite_expressions`] for a statement's own expressions.
    pub fn rewrite_operands(&self, statement: &mut StatementKind, replace: &mut impl Replace) {
        let (span, mut done) = (self.span(), Rewritten::default());
        statement.for_each_operand_mut(|operand| *operand = self.rewrite_once(*operand, &mut done, replace));
        self.at(span);
    }

    /// [`rewrite_expressions`] for one expression.
    pub fn rewrite(&self, expr: ExprId, replace: &mut impl FnMut(&Builder<'_>, ExprId) -> Option<ExprId>) -> ExprId {
        self.rewrite_once(expr, &mut Rewritten::default(), replace)
    }

    #[inline]
    fn rewrite_once(&self, expr: ExprId, done: &mut Rewritten, replace: &mut impl Replace) -> ExprId {
        let Expr { span, depth, .. } = self.module()[expr];
        if depth == 1 { replace(self.at(span), expr).unwrap_or(expr) } else { self.rewrite_node(expr, done, replace) }
    }

    fn rewrite_node(&self, expr: ExprId, done: &mut Rewritten, replace: &mut impl Replace) -> ExprId {
        done.get(expr).unwrap_or_else(|| {
            let rebuilt = self.map_operands(expr, |operand| self.rewrite_once(operand, done, replace));
            let span = self.module()[expr].span;
            done.note(self, expr, replace(self.at(span), rebuilt).unwrap_or(rebuilt))
        })
    }

    /// The same node on other operands, for a rewrite that goes from the top down. Unchanged if they all are.
    #[inline]
    pub fn map_operands(&self, expr: ExprId, mut map: impl FnMut(ExprId) -> ExprId) -> ExprId {
        if self.module()[expr].depth == 1 {
            return expr;
        }
        let (mut operands, mut changed) = (self.module()[expr].kind.operands(), false);
        for operand in &mut operands {
            let mapped = map(*operand);
            changed |= std::mem::replace(operand, mapped) != mapped;
        }
        if changed { self.with_operands(expr, &operands) } else { expr }
    }

    fn with_operands(&self, expr: ExprId, operands: &[ExprId]) -> ExprId {
        let (mut kind, mut operands) = (self.kind(expr), operands.iter());
        kind.for_each_operand_mut(|operand| *operand = *operands.next().unwrap_or(operand));
        self.remake(expr, kind)
    }
}

/// What a rewrite has made of the large nodes of one statement.
///
/// A large node that is shared must stay so, or the rewrite could take exponential time. A small one is rewritten again
/// faster than it is remembered.
#[derive(Default)]
pub struct Rewritten(FxHashMap<ExprId, ExprId>);

impl Rewritten {
    const LARGEST_FORGOTTEN: u32 = 24;

    /// What a node became, if that is remembered.
    #[inline]
    pub fn get(&self, expr: ExprId) -> Option<ExprId> {
        self.0.get(&expr).copied()
    }

    /// Notes what a node became, and gives that.
    #[inline]
    pub fn note(&mut self, builder: &Builder<'_>, expr: ExprId, result: ExprId) -> ExprId {
        if builder.module()[expr].size > Self::LARGEST_FORGOTTEN {
            self.0.insert(expr, result);
        }
        result
    }
}

/// A function that may give another expression for one.
pub trait Replace: FnMut(&Builder<'_>, ExprId) -> Option<ExprId> {}
impl<F: FnMut(&Builder<'_>, ExprId) -> Option<ExprId>> Replace for F {}

impl Module {
    /// The initialisers and the body of every defined function.
    pub fn bodies(&self) -> impl Iterator<Item = &Block> {
        std::iter::once(&self.initializers).chain(self.functions.iter().filter_map(|(_, f)| f.body.as_ref()))
    }

    /// The functions that the entry point can reach, each after all that it calls. Any subroutine call reaches them all.
    pub fn call_order(&self) -> Vec<FunctionId> {
        let subroutines = || self.functions.iter().filter(|(_, f)| f.subroutine.is_some()).map(|(id, _)| id);
        let add_callees = |block: &[Statement], pending: &mut Vec<_>| {
            let mut has_subroutines = false;
            for_each_statement(block, &mut |statement| match statement.kind {
                StatementKind::Call { callee: Callee::Function(callee), .. } => pending.push((callee, false)),
                StatementKind::Call { .. } if !std::mem::replace(&mut has_subroutines, true) => {
                    pending.extend(subroutines().map(|callee| (callee, false)));
                }
                _ => {}
            });
        };
        let (mut order, mut seen) = (Vec::new(), vec![false; self.functions.len()]);
        let mut pending: Vec<_> = self.entry.map(|entry| (entry, false)).into_iter().collect();
        add_callees(&self.initializers, &mut pending);
        while let Some((function, callees_are_done)) = pending.pop() {
            if callees_are_done {
                order.push(function);
            } else if !std::mem::replace(&mut seen[function.index()], true) {
                pending.push((function, true));
                add_callees(self[function].body.as_deref().unwrap_or_default(), &mut pending);
            }
        }
        order
    }

    /// Every expression that some statement uses, once each, operands first.
    pub fn used_expressions(&self) -> Vec<ExprId> {
        let mut used = vec![false; self.expressions.len()];
        for body in self.bodies() {
            for_each_statement(body, &mut |statement| {
                statement.kind.for_each_operand(|operand| used[operand.index()] = true);
            });
        }
        let mut found = Vec::with_capacity(used.len());
        for id in self.expressions.ids().rev() {
            if used[id.index()] {
                self[id].kind.for_each_operand(|operand| used[operand.index()] = true);
                found.push(id);
            }
        }
        found.reverse();
        found
    }

    /// The places that a statement writes, without the local that takes its result.
    pub fn written_places(&self, statement: &StatementKind) -> Operands {
        match statement {
            StatementKind::Store { place, .. } | StatementKind::Atomic { target: AtomicTarget::Place(place), .. } => {
                Operands::from_slice(&[*place])
            }
            StatementKind::Call { callee, arguments, .. } => {
                let passed = self.directions(*callee).into_iter().zip(arguments);
                passed.filter(|(direction, _)| *direction != Direction::In).map(|(_, &place)| place).collect()
            }
            _ => Operands::new(),
        }
    }

    /// The variables that a statement itself writes, wholly or in part.
    pub fn written_variables(&self, statement: &StatementKind) -> impl Iterator<Item = VarId> {
        let (whole, places) = match *statement {
            StatementKind::Store { place, .. } => (self.root(place), None),
            _ => (statement.result(), Some(self.written_places(statement))),
        };
        places.into_iter().flatten().filter_map(|place| self.root(place)).chain(whole)
    }

    /// Which way each of a callee's parameters is copied.
    pub fn directions(&self, callee: Callee) -> Vec<Direction> {
        match callee {
            Callee::Function(function) => (self[function].parameters.iter())
                .map(|&id| if let Storage::Parameter(direction) = self[id].storage { direction } else { Direction::In })
                .collect(),
            Callee::Subroutine(uniform) => (self.subroutine_types.iter())
                .find(|ty| *self.ty(uniform) == crate::Type::Subroutine(ty.name.clone()))
                .map_or(Vec::new(), |ty| ty.parameters.iter().map(|(direction, _)| *direction).collect()),
        }
    }

    /// Brings every expression's type up to date, after the types of variables were changed.
    pub fn retype(&mut self) {
        for id in self.expressions.ids() {
            if let Some(ty) = self.infer(&self[id].kind) {
                self.expressions[id].ty = ty;
            }
        }
    }

    /// Puts an expression in the stead of each mention of some variables.
    pub fn substitute(&mut self, replacements: &FxHashMap<VarId, ExprId>) {
        let replacement = |module: &Module, expr: ExprId| match module[expr].kind {
            ExprKind::Variable(variable) => replacements.get(&variable).copied(),
            _ => None,
        };
        rewrite_around(
            self,
            |module, expr| replacement(module, expr).is_some(),
            |b, expr| replacement(&b.module(), expr),
        );
    }
}
