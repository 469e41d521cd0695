//! Statements (GLSL 4.60 §6.2 to §6.4).

use mgl_ir::{Block, Case, ExprId, ExprKind, Scalar, Stage, StatementKind as Ir, Type, UnaryOp};
use rustc_hash::FxHashSet;

use super::Checker;
use super::value::Value;
use crate::ast::{self, Condition, Loop, Statement, StatementKind};
use crate::dialect::{GPU_SHADER_5, PACK_420};
use crate::log::Result;
use crate::token::Position;

/// An `else if` nests its `if` in the IR only up to this depth. Longer chains are written side by side, with a flag.
const NESTED_CHAIN_DEPTH: usize = 32;

/// Where in its function a statement stands.
#[derive(Clone, Copy, Default)]
pub struct Flow {
    in_loop: bool,
    in_switch: bool,
    /// How many blocks of the IR are around it.
    depth: usize,
    pub has_returned: bool,
}

impl Checker<'_> {
    pub(super) fn is_at_top_of_main(&self) -> bool {
        self.function.is_some() && self.function == self.module.entry && self.flow.depth == 0 && !self.flow.has_returned
    }

    pub(super) fn statements(&mut self, statements: &[Statement], joined: bool) {
        self.scopes.open(joined);
        for statement in statements {
            self.statement(statement);
        }
        self.scopes.close();
    }

    /// Checks a statement. Its errors are in the log, and stop nothing else.
    fn statement(&mut self, statement: &Statement) {
        let at = statement.at;
        match &statement.kind {
            _ if self.dialect.reporter.is_full() => Ok(()),
            StatementKind::Compound(statements) => return self.statements(statements, false),
            StatementKind::If(arms, otherwise) => return self.if_chain(arms, otherwise.as_deref(), at),
            StatementKind::Loop(repetition) => return self.repetition(repetition, at),
            StatementKind::Switch(selector, body) => self.switch(*selector, body, at),
            StatementKind::Declaration(declaration) => self.declaration(declaration),
            StatementKind::Expression(expression) => self.discard(*expression),
            StatementKind::Return(value) => self.return_value(*value, at),
            StatementKind::Empty => Ok(()),
            jump => self.jump(jump, at),
        }
        .ok();
    }

    fn jump(&mut self, jump: &StatementKind, at: Position) -> Result<()> {
        let kind = match jump {
            StatementKind::Break if self.flow.in_loop || self.flow.in_switch => Ir::Break,
            StatementKind::Continue if self.flow.in_loop => Ir::Continue,
            StatementKind::Discard if self.stage() == Stage::Fragment => Ir::Discard,
            StatementKind::Break => fail!(self, at, "`break` must be in a loop or a switch"),
            StatementKind::Continue => fail!(self, at, "`continue` must be in a loop"),
            StatementKind::Discard => fail!(self, at, "`discard` must be in a fragment shader"),
            _ => fail!(self, at, "a label must stand directly in a switch"),
        };
        self.emit(kind, at);
        Ok(())
    }

    fn return_value(&mut self, value: Option<ast::ExprId>, at: Position) -> Result<()> {
        let result = self.function.map_or(Type::Void, |function| self.module[function].result.clone());
        self.flow.has_returned = true;
        let value = match value.map(|value| self.read(value)).transpose()? {
            None if result == Type::Void => None,
            None => fail!(self, at, "this function must return `{result}`"),
            Some(value) if result == Type::Void => {
                ensure!(self, *self.ty(value) == result, at, "a `void` function cannot return a value");
                tolerate!(self, at, "`return` takes no operand in a `void` function");
                None
            }
            Some(value) => {
                let converted = self.convert(value, &result)?;
                if converted.id != value.id {
                    self.dialect.require(PACK_420, at, "an implicit conversion of a returned value");
                }
                Some(converted.id)
            }
        };
        self.emit(Ir::Return(value), at);
        Ok(())
    }

    /// Checks a statement that has a scope of its own, and gives its block. `levels` of the IR will be around it.
    fn branch(&mut self, statement: &Statement, joined: bool, levels: usize) -> Block {
        let statements = match &statement.kind {
            StatementKind::Compound(statements) => statements,
            _ => std::slice::from_ref(statement),
        };
        self.flow.depth += levels;
        // Chains of `else if` nest more deeply in the IR than in the source.
        self.dialect.check_depth(self.flow.depth as u32, statement.at).ok();
        let (block, ()) = self.apart(|this| this.statements(statements, joined));
        self.flow.depth -= levels;
        block
    }

    /// A condition, or a stand-in for one that has an error, so that what it guards is still checked.
    fn guard(&mut self, condition: ast::ExprId) -> ExprId {
        self.condition(condition).unwrap_or_else(|_| self.scalar(Scalar::Bool(false), Position::START)).id
    }

    fn if_chain(&mut self, arms: &[(ast::ExprId, Statement)], otherwise: Option<&Statement>, at: Position) {
        let is_nested = arms.len() == 1 || self.flow.depth + arms.len() <= NESTED_CHAIN_DEPTH;
        let levels = if is_nested { arms.len() } else { 2 };
        let mut checked = Vec::with_capacity(arms.len());
        for (condition, body) in arms {
            let (effects, condition) = self.apart(|this| this.guard(*condition));
            checked.push((effects, condition, self.branch(body, false, levels)));
        }
        let last = otherwise.map_or_else(Block::new, |body| self.branch(body, false, levels));
        if is_nested { self.nest_arms(checked, last, at) } else { self.line_up_arms(checked, last, at) }
    }

    fn nest_arms(&mut self, arms: Vec<(Block, ExprId, Block)>, last: Block, at: Position) {
        let chain = arms.into_iter().rfold(last, |reject, (mut effects, condition, accept)| {
            effects.push(mgl_ir::Statement { kind: Ir::If { condition, accept, reject }, span: at.into() });
            effects
        });
        self.block.extend(chain);
    }

    fn line_up_arms(&mut self, arms: Vec<(Block, ExprId, Block)>, last: Block, at: Position) {
        let (_, undecided) = self.temporary(Type::BOOL, at);
        let builder = self.module.build(at.into());
        builder.store(undecided, builder.bool(true));
        for (effects, condition, body) in arms {
            builder.if_then(undecided, || {
                builder.extend(effects);
                builder.if_then(condition, || {
                    builder.store(undecided, builder.bool(false));
                    builder.extend(body);
                });
            });
        }
        builder.if_then(undecided, || builder.extend(last));
        self.block.extend(builder.finish());
    }

    fn repetition(&mut self, repetition: &Loop, at: Position) {
        self.scopes.open(false);
        if let Some(start) = &repetition.start {
            self.statement(start);
        }
        let test = |this: &mut Self| this.apart(|this| this.loop_test(repetition.condition.as_ref(), at)).0;
        let mut body = if repetition.tests_last { Block::new() } else { test(self) };
        let was_in_loop = std::mem::replace(&mut self.flow.in_loop, true);
        body.extend(self.branch(&repetition.body, !repetition.tests_last, 1));
        self.flow.in_loop = was_in_loop;
        let continuing = match repetition.step {
            Some(step) => self.apart(|this| this.discard(step)).0,
            None if repetition.tests_last => test(self),
            None => Block::new(),
        };
        self.scopes.close();
        self.emit(Ir::Loop { body, continuing }, at);
    }

    /// Writes `if (!condition) break;`.
    fn loop_test(&mut self, condition: Option<&Condition>, at: Position) -> Result<()> {
        let condition = match condition {
            None => return Ok(()),
            Some(Condition::Expression(condition)) => self.condition(*condition)?,
            Some(Condition::Declared(variables)) => {
                self.variables(variables)?;
                let value = self.name(variables.declarators[0].name.symbol, at)?;
                self.expect_bool(value)?
            }
        };
        let condition = self.node(ExprKind::Unary(UnaryOp::Not, condition.id), at);
        let accept = vec![mgl_ir::Statement { kind: Ir::Break, span: at.into() }];
        self.emit(Ir::If { condition, accept, reject: Block::new() }, at);
        Ok(())
    }

    fn switch(&mut self, selector: ast::ExprId, body: &[Statement], at: Position) -> Result<()> {
        let selector = self.selector(selector, body, at)?;
        let (mut cases, mut seen) = (Vec::<Case>::new(), FxHashSet::default());
        let is_label = |statement: &Statement| matches!(statement.kind, StatementKind::Label(_));
        let was_in_switch = std::mem::replace(&mut self.flow.in_switch, true);
        self.flow.depth += 1;
        self.scopes.open(false);
        for run in body.chunk_by(|earlier, later| is_label(earlier) || !is_label(later)) {
            let mut case = Case { labels: Vec::new(), is_default: false, body: Block::new() };
            let outer = std::mem::take(&mut self.block);
            for statement in run {
                match statement.kind {
                    StatementKind::Label(label) => _ = self.label(label, selector, &mut case, &mut seen, statement.at),
                    _ => self.statement(statement),
                }
            }
            case.body = std::mem::replace(&mut self.block, outer);
            cases.push(case);
        }
        self.scopes.close();
        self.flow.depth -= 1;
        self.flow.in_switch = was_in_switch;
        self.emit(Ir::Switch { selector: selector.id, cases }, at);
        Ok(())
    }

    /// Checks a switch's selector, and how its body starts and ends.
    fn selector(&mut self, selector: ast::ExprId, body: &[Statement], at: Position) -> Result<Value> {
        let selector = self.read(selector)?;
        let ty = self.ty(selector);
        ensure!(self, matches!(*ty, Type::INT | Type::UINT), at, "`switch` takes an integer, not `{ty}`");
        if let Some(first) = body.first() {
            ensure!(self, matches!(first.kind, StatementKind::Label(_)), first.at, "a switch must start with a label");
        }
        if let Some(Statement { kind: StatementKind::Label(_), at }) = body.last() {
            tolerate!(self, *at, "a switch's last label needs a statement");
        }
        Ok(selector)
    }

    fn label(
        &mut self,
        label: Option<ast::ExprId>,
        selector: Value,
        case: &mut Case,
        seen: &mut FxHashSet<Option<u32>>,
        at: Position,
    ) -> Result<()> {
        let mut bits = None;
        if let Some(label) = label {
            let value = self.read(label)?;
            bits = Some(self.integer_of(value, "a label")? as u32);
            if self.ty(value) != self.ty(selector) {
                self.dialect.require(GPU_SHADER_5, at, "a label whose type is not the selector's");
            }
        }
        ensure!(self, seen.insert(bits), at, "the switch already has this label");
        case.is_default |= bits.is_none();
        case.labels.extend(bits);
        Ok(())
    }
}
