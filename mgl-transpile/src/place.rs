//! Places as paths from a variable, and which parts of each variable a stage uses.

use mgl_ir::visit::for_each_statement;
use mgl_ir::{Expr, ExprId, ExprKind, Module, Type, VarId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The choice of one element, column or member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Constant(u32),
    Dynamic(ExprId),
}

impl Step {
    /// `None` for a dynamic index.
    pub fn constant(&self) -> Option<u32> {
        if let Self::Constant(index) = *self { Some(index) } else { None }
    }
}

/// A part of a variable, no smaller than a whole vector.
#[derive(Clone, Debug)]
pub struct Place {
    pub variable: VarId,
    pub steps: SmallVec<[Step; 4]>,
    pub ty: Type,
}

impl Place {
    /// The place that an expression names. A component of a vector is none.
    pub fn of(module: &Module, expr: ExprId) -> Option<Self> {
        let (mut steps, mut current) = (SmallVec::new(), expr);
        loop {
            let (base, step) = match module[current].kind {
                ExprKind::Variable(variable) => {
                    steps.reverse();
                    return Some(Self { variable, steps, ty: module.ty(expr).clone() });
                }
                ExprKind::Member(base, member) => (base, Step::Constant(member)),
                ExprKind::Index(base, index) if !module.ty(base).is_vector() => {
                    (base, module.as_index(index).map_or(Step::Dynamic(index), Step::Constant))
                }
                _ => return None,
            };
            steps.push(step);
            current = base;
        }
    }

    /// The same, for a part of a global only.
    #[inline]
    pub fn of_global(module: &Module, expr: ExprId) -> Option<Self> {
        module.global_root(expr).and_then(|_| Self::of(module, expr))
    }

    /// The element of an array at a dynamic index.
    pub fn element(&self, index: ExprId) -> Self {
        let steps = self.steps.iter().copied().chain([Step::Dynamic(index)]).collect();
        Self { steps, ..self.part(0) }
    }

    /// One of its elements, columns or members.
    pub fn part(&self, index: u32) -> Self {
        let steps = self.steps.iter().copied().chain([Step::Constant(index)]).collect();
        Self { variable: self.variable, steps, ty: self.ty.part(index).unwrap_or(Type::Void) }
    }
}

/// The parts of its globals that a stage's code mentions.
#[derive(Debug, Default)]
pub struct Usage(FxHashMap<VarId, Used>);

/// What is mentioned of one value.
#[derive(Debug, Default)]
struct Used {
    whole: bool,
    /// `None` stands for a dynamic index.
    parts: FxHashMap<Option<u32>, Used>,
}

impl Used {
    fn touches(&self, any: usize, path: &[u32]) -> bool {
        let Some((&first, rest)) = path.split_first().filter(|_| !self.whole) else { return true };
        match any {
            0 => [Some(first), None].iter().filter_map(|step| self.parts.get(step)).any(|part| part.touches(0, rest)),
            _ => self.parts.values().any(|part| part.touches(any - 1, path)),
        }
    }
}

impl Usage {
    pub fn of(module: &Module) -> Self {
        // `None` for a node that no code uses, and false for one of which only parts are taken.
        let mut is_whole = vec![None; module.expressions.len()];
        for body in module.bodies() {
            for_each_statement(body, &mut |s| {
                s.kind.for_each_operand(|operand| is_whole[operand.index()] = Some(true))
            });
        }
        let mut usage = Self::default();
        // Users come before their operands.
        for (expr, Expr { kind, .. }) in module.expressions.iter().rev() {
            let Some(is_used_whole) = is_whole[expr.index()] else { continue };
            if !matches!(kind, ExprKind::Variable(_) | ExprKind::Index(..) | ExprKind::Member(..)) {
                kind.for_each_operand(|operand| is_whole[operand.index()] = Some(true));
                continue;
            }
            let place = Place::of_global(module, expr);
            let extended = kind.base().filter(|_| place.is_some());
            kind.for_each_operand(|&operand| {
                *is_whole[operand.index()].get_or_insert(false) |= Some(operand) != extended
            });
            if let Some(place) = place.filter(|_| is_used_whole) {
                let variable = usage.0.entry(place.variable).or_default();
                place.steps.iter().fold(variable, |used, step| used.parts.entry(step.constant()).or_default()).whole =
                    true;
            }
        }
        usage
    }

    /// Whether any part of a variable is used.
    pub fn uses(&self, variable: VarId) -> bool {
        self.0.contains_key(&variable)
    }

    /// Whether anything in one part of a variable may be used. The first `any` steps may be any at all.
    pub fn touches(&self, variable: VarId, any: usize, path: &[u32]) -> bool {
        self.0.get(&variable).is_some_and(|used| used.touches(any, path))
    }
}
