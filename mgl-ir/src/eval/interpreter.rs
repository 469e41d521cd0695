//! Runs one invocation on the CPU. It is slow and has no textures; it says what code means, so that a pass or a
//! translation can be checked without a device.

use rustc_hash::FxHashMap;

use crate::{
    AtomicOp, AtomicTarget, BinaryOp, Callee, Constant, Direction, ExprId, ExprKind, FunctionId, Module, Scalar,
    Statement, StatementKind, Storage, VarId,
};

/// An invocation that has run this many statements is given up.
const MAX_STEPS: u32 = 10_000_000;

/// The variables of one invocation. Each starts at its initialiser, or at zero.
pub struct Interpreter<'a> {
    module: &'a Module,
    values: FxHashMap<VarId, Constant>,
    steps: u32,
}

/// How a statement ended.
enum Flow {
    Next,
    Break,
    Continue,
    Return(Option<Constant>),
}

impl<'a> Interpreter<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self { module, values: FxHashMap::default(), steps: 0 }
    }

    /// A variable's present value.
    pub fn get(&self, id: VarId) -> Constant {
        let variable = &self.module[id];
        let known = self.values.get(&id).or(variable.initializer.as_ref());
        known.cloned().unwrap_or_else(|| Constant::splat(&variable.ty, 0.0))
    }

    /// Gives a variable a value.
    pub fn set(&mut self, id: VarId, value: Constant) {
        self.values.insert(id, value);
    }

    /// Runs the entry point. `None` if it needs a device, indexes out of range, discards or does not end.
    pub fn run(&mut self) -> Option<()> {
        self.steps = 0;
        self.block(&self.module.initializers)?;
        self.call(self.module.entry?, &[]).map(drop)
    }

    fn value(&self, expr: ExprId) -> Option<Constant> {
        match self.module[expr].kind {
            ExprKind::Variable(id) => Some(self.get(id)),
            ExprKind::Conditional(condition, accept, reject) => {
                self.value(if self.truth(condition)? { accept } else { reject })
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                self.value(if self.truth(left)? == (op == BinaryOp::And) { right } else { left })
            }
            _ => self.module.evaluate_with(expr, &|operand| self.value(operand)),
        }
    }

    fn truth(&self, expr: ExprId) -> Option<bool> {
        self.value(expr)?.as_bool()
    }

    /// Which of its variable's scalars a place covers, found by taking the same parts of their numbers.
    fn positions(&self, place: ExprId) -> Option<Vec<usize>> {
        let expr = &self.module[place];
        let count = expr.ty.scalar_count() as usize;
        let Some(base) = expr.kind.base() else { return Some((0..count).collect()) };
        let whole = self.positions(base)?;
        let start = match &expr.kind {
            ExprKind::Swizzle(_, swizzle) => {
                return swizzle.components().iter().map(|&at| whole.get(at as usize).copied()).collect();
            }
            ExprKind::Index(_, index) => self.value(*index)?.as_index()? as usize * count,
            ExprKind::Member(_, member) => {
                self.module.ty(base).members().iter().take(*member as usize).map(|m| m.ty.scalar_count() as usize).sum()
            }
            _ => return None,
        };
        whole.get(start..start + count).map(Vec::from)
    }

    fn store(&mut self, place: ExprId, positions: &[usize], value: &Constant) -> Option<()> {
        let root = self.module.root(place).filter(|_| *self.module.ty(place) == value.ty)?;
        let old = self.get(root);
        let mut values = old.values.to_vec();
        positions.iter().zip(value.values.iter()).for_each(|(&position, &scalar)| values[position] = scalar);
        self.set(root, Constant::new(old.ty, values));
        Some(())
    }

    fn call(&mut self, function: FunctionId, arguments: &[ExprId]) -> Option<Option<Constant>> {
        let (function, mut copies) = (&self.module[function], Vec::new());
        for (&parameter, &argument) in function.parameters.iter().zip(arguments) {
            self.set(parameter, self.value(argument)?);
            if self.module[parameter].storage != Storage::Parameter(Direction::In) {
                copies.push((argument, self.positions(argument)?, parameter));
            }
        }
        let flow = self.block(function.body.as_ref()?)?;
        for (place, positions, parameter) in copies {
            self.store(place, &positions, &self.get(parameter))?;
        }
        Some(if let Flow::Return(value) = flow { value } else { None })
    }

    fn block(&mut self, block: &[Statement]) -> Option<Flow> {
        self.steps = Some(self.steps + 1 + block.len() as u32).filter(|&steps| steps < MAX_STEPS)?;
        for statement in block {
            match self.statement(&statement.kind)? {
                Flow::Next => {}
                jump => return Some(jump),
            }
        }
        Some(Flow::Next)
    }

    fn statement(&mut self, statement: &StatementKind) -> Option<Flow> {
        let mut result = None;
        match statement {
            StatementKind::Store { place, value } => {
                self.store(*place, &self.positions(*place)?, &self.value(*value)?)?
            }
            StatementKind::Call { callee: Callee::Function(function), arguments, .. } => {
                result = self.call(*function, arguments)?
            }
            StatementKind::Atomic { op: AtomicOp::Add, target: AtomicTarget::Place(place), value, .. } => {
                let old = self.value(*place)?.as_scalar()?;
                let sum = Scalar::from_bits(old.kind(), old.bits() + self.value(*value)?.as_scalar()?.bits());
                self.store(*place, &self.positions(*place)?, &sum.into())?;
                result = Some(old.into());
            }
            StatementKind::If { condition, accept, reject } => {
                return self.block(if self.truth(*condition)? { accept } else { reject });
            }
            StatementKind::Loop { body, continuing } => {
                return self.until_break([body, continuing].into_iter().cycle(), true);
            }
            StatementKind::Switch { selector, cases } => {
                let selector = self.value(*selector)?.as_index()?;
                let labelled = cases.iter().position(|case| case.labels.contains(&selector));
                let first = labelled.or(cases.iter().position(|case| case.is_default)).unwrap_or(cases.len());
                return self.until_break(cases[first..].iter().map(|case| &case.body), false);
            }
            StatementKind::Break => return Some(Flow::Break),
            StatementKind::Continue => return Some(Flow::Continue),
            StatementKind::Return(None) => return Some(Flow::Return(None)),
            StatementKind::Return(Some(value)) => return Some(Flow::Return(Some(self.value(*value)?))),
            StatementKind::Barrier(_) => {}
            _ => return None,
        }
        if let Some((local, value)) = statement.result().zip(result) {
            self.set(local, value);
        }
        Some(Flow::Next)
    }

    fn until_break<'b>(&mut self, blocks: impl Iterator<Item = &'b Vec<Statement>>, is_loop: bool) -> Option<Flow> {
        for block in blocks {
            match self.block(block)? {
                Flow::Next => {}
                Flow::Continue if is_loop => {}
                Flow::Break => break,
                jump => return Some(jump),
            }
        }
        Some(Flow::Next)
    }
}
