//! Places as paths from a variable, and which parts of each variable a stage uses.

use mgl_ir::visit::for_each_statement;
use mgl_ir::{ExprId, ExprKind, Module, Type, VarId};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// The choice of one element, column or member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Constant(u32),
    Dynamic(ExprId),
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
pub struct Usage {
    /// `None` stands for a dynamic index.
    paths: FxHashMap<VarId, FxHashSet<SmallVec<[Option<u32>; 4]>>>,
}

impl Usage {
    pub fn of(module: &Module) -> Self {
        let mut whole = Vec::new();
        module.bodies().for_each(|body| for_each_statement(body, &mut |s| whole.extend(s.kind.operands())));
        for expr in module.used_expressions() {
            let extends_a_place = Place::of(module, expr).is_some();
            whole.extend(module[expr].kind.operands().into_iter().skip(extends_a_place.into()));
        }
        let mut usage = Self::default();
        for place in whole.into_iter().filter_map(|expr| Place::of(module, expr)) {
            if module[place.variable].storage.is_global() {
                let known = |step: &Step| if let Step::Constant(index) = *step { Some(index) } else { None };
                usage.paths.entry(place.variable).or_default().insert(place.steps.iter().map(known).collect());
            }
        }
        usage
    }

    /// Whether any part of a variable is used.
    pub fn uses(&self, variable: VarId) -> bool {
        self.paths.contains_key(&variable)
    }

    /// Whether anything in one part of a variable may be used. The first `any` steps may be any at all.
    pub fn touches(&self, variable: VarId, any: usize, path: &[u32]) -> bool {
        let overlaps = |used: &[Option<u32>]| used.iter().skip(any).zip(path).all(|(a, b)| a.is_none_or(|a| a == *b));
        self.paths.get(&variable).is_some_and(|paths| paths.iter().any(|used| overlaps(used)))
    }
}
