//! Moves variables to where a device keeps them, by rewriting every access.
//!
//! Uniforms go into arrays of words, and varyings into packed locations. Each such pass only says how one scalar or
//! vector is read and written; taking apart whole structs, swizzled stores and `out` arguments is done here.

use mgl_ir::visit::{Holders, Rewritten, rewrite_statements};
use mgl_ir::{
    AtomicOp, AtomicTarget, Builder, Direction, ExprId, ExprKind, Intrinsic, Module, ScalarKind, StatementKind,
    Storage, Type, VarId,
};

use super::is_too_large;
use crate::place::{Place, Step};

/// An array of more scalars than this is copied by a loop.
const MAX_UNROLLED_SCALARS: u32 = 128;

/// One of the `interpolateAt` functions, with its second operand.
pub type Interpolant = (Intrinsic, Option<ExprId>);

/// Where some variables go. Dynamic steps are `int`s or `uint`s that are cheap to use more than once.
pub trait Relocation {
    /// Whether this global moves, wholly or in part.
    fn moves(&self, variable: VarId) -> bool;

    /// Whether this place within such a variable does.
    fn owns(&self, _place: &Place) -> bool {
        true
    }

    /// Reads a scalar, a vector or an opaque value, or else a whole that [`is_leaf`](Self::is_leaf).
    fn load(&mut self, b: &Builder, place: &Place) -> ExprId;

    /// Whether a place is read as a whole.
    fn is_leaf(&self, place: &Place) -> bool {
        !place.ty.is_array() && !place.ty.is_matrix() && place.ty.as_struct().is_none()
    }

    /// Writes one component of a scalar or a vector.
    fn store(&mut self, _b: &Builder, _place: &Place, _component: u8, _value: ExprId) {}

    /// Reads a scalar or a vector of a fragment input somewhere else in the pixel.
    fn interpolate(&mut self, b: &Builder, place: &Place, _at: Interpolant) -> ExprId {
        self.load(b, place)
    }

    /// The length of an array.
    fn length(&mut self, b: &Builder, place: &Place) -> ExprId {
        b.int(place.ty.part_count().unwrap_or(0) as i32)
    }

    /// Does an atomic operation on one component, and gives the value from before.
    fn atomic(&mut self, b: &Builder, place: &Place, _component: u8, _operation: Atomic) -> ExprId {
        self.load(b, place)
    }
}

#[derive(Clone, Copy)]
pub struct Atomic {
    pub op: AtomicOp,
    pub value: ExprId,
    pub compare: Option<ExprId>,
}

pub fn relocate(module: &mut Module, relocation: &mut impl Relocation) {
    let moves = |module: &Module, expr: ExprId| matches!(module[expr].kind, ExprKind::Variable(id) if module[id].storage.is_global() && relocation.moves(id));
    let Some(holders) = &Holders::of(module, moves) else { return };
    rewrite_statements(module, |b, statement| match holders.are_in(&statement) {
        true => Rewriter { b, relocation, holders, done: Rewritten::default() }.statement(statement),
        false => b.push(statement),
    });
}

struct Rewriter<'a, 'm, R> {
    b: &'a Builder<'m>,
    relocation: &'a mut R,
    holders: &'a Holders,
    done: Rewritten,
}

/// A place that moves, and the components of it that are meant.
struct Target {
    place: Place,
    /// `None` for all of it.
    components: Option<Vec<u8>>,
    /// Picks one of `components`.
    pick: Option<ExprId>,
}

impl<R: Relocation> Rewriter<'_, '_, R> {
    fn statement(&mut self, mut statement: StatementKind) {
        let b = self.b;
        let mut copies_back = Vec::new();
        match &mut statement {
            StatementKind::Store { place, value } => {
                if let Some(target) = self.target(*place) {
                    let value = self.expression(*value);
                    return self.write(&target, value);
                }
            }
            StatementKind::Atomic { op, target: AtomicTarget::Place(place), value, compare, result } => {
                if let Some(target) = self.target(*place) {
                    let compare = compare.map(|compare| self.expression(compare));
                    let operation = Atomic { op: *op, value: self.expression(*value), compare };
                    return self.each_component(&target, &mut |relocation, _, component| {
                        let before = relocation.atomic(b, &target.place, component, operation);
                        result.iter().for_each(|&result| b.store(b.var(result), before));
                    });
                }
            }
            StatementKind::Call { callee, arguments, .. } => {
                let directions = b.module().directions(*callee);
                for (argument, direction) in arguments.iter_mut().zip(directions) {
                    let Some(target) = (direction != Direction::In).then(|| self.target(*argument)).flatten() else {
                        continue;
                    };
                    let copy = b.var(b.local("", b.ty(*argument)));
                    if direction == Direction::InOut {
                        b.store(copy, self.expression(*argument));
                    }
                    *argument = copy;
                    copies_back.push((target, copy));
                }
            }
            _ => {}
        }
        statement.for_each_operand_mut(|operand| *operand = self.expression(*operand));
        b.push(statement);
        copies_back.into_iter().for_each(|(target, copy)| self.write(&target, copy));
    }

    #[inline]
    fn expression(&mut self, expr: ExprId) -> ExprId {
        if self.holders.include(expr) { self.holder(expr) } else { expr }
    }

    fn holder(&mut self, expr: ExprId) -> ExprId {
        if let Some(done) = self.done.get(expr) {
            return done;
        }
        let result =
            self.rewrite(expr).unwrap_or_else(|| self.b.map_operands(expr, |operand| self.expression(operand)));
        self.done.note(self.b, expr, result)
    }

    fn rewrite(&mut self, expr: ExprId) -> Option<ExprId> {
        let b = self.b;
        // Most nodes are of no concern, and this runs for each, so only the others are copied.
        let kind = match &b.module()[expr].kind {
            ExprKind::Variable(_) | ExprKind::Index(..) | ExprKind::Member(..) => None,
            kind @ ExprKind::ArrayLength(_) => Some(kind.clone()),
            kind @ ExprKind::Intrinsic(intrinsic, _) if intrinsic.is_interpolation() => Some(kind.clone()),
            _ => return None,
        };
        match kind {
            Some(ExprKind::ArrayLength(array)) => {
                let place = self.place(array, false)?;
                Some(self.relocation.length(b, &place))
            }
            Some(ExprKind::Intrinsic(intrinsic, operands)) => {
                let Target { place, components, pick } = self.target(operands[0])?;
                let at = operands.get(1).map(|&at| self.expression(at));
                let whole = self.relocation.interpolate(b, &place, (intrinsic, at));
                let chosen = components.map_or(whole, |components| b.swizzle(whole, &components));
                Some(pick.map_or(chosen, |pick| b.index(chosen, pick)))
            }
            _ => {
                let place = self.place(expr, false)?;
                Some(self.read(&place))
            }
        }
    }

    /// The place that an expression names, if it moves. If it is `written`, its indices are evaluated now.
    fn place(&mut self, expr: ExprId, written: bool) -> Option<Place> {
        let place = Place::of_global(&self.b.module(), expr);
        let mut place = place.filter(|place| self.relocation.moves(place.variable) && self.relocation.owns(place))?;
        for step in &mut place.steps {
            if let Step::Dynamic(index) = step {
                *index = self.index(*index, written);
            }
        }
        Some(place)
    }

    fn index(&mut self, index: ExprId, written: bool) -> ExprId {
        let (b, index) = (self.b, self.expression(index));
        match b.kind(index) {
            ExprKind::Variable(id) if !written || b.module()[id].storage == Storage::Input => index,
            _ => b.keep(index),
        }
    }

    fn target(&mut self, expr: ExprId) -> Option<Target> {
        let b = self.b;
        b.module().global_root(expr)?;
        let (base, chosen) = match b.kind(expr) {
            ExprKind::Swizzle(base, swizzle) => (base, Ok(swizzle.components().to_vec())),
            ExprKind::Index(base, index) if b.ty(base).is_vector() => {
                let constant = b.module().as_index(index);
                (base, constant.map(|constant| vec![constant.min(3) as u8]).ok_or(index))
            }
            _ => return Some(Target { place: self.place(expr, true)?, components: None, pick: None }),
        };
        let Target { place, components, .. } = self.target(base)?;
        let all = components.unwrap_or_else(|| (0..place.ty.rows()).collect());
        Some(match chosen {
            Ok(chosen) => {
                let components = chosen.iter().map(|&index| all[usize::from(index).min(all.len() - 1)]).collect();
                Target { place, components: Some(components), pick: None }
            }
            Err(index) => Target { place, components: Some(all), pick: Some(self.index(index, true)) },
        })
    }

    fn read(&mut self, place: &Place) -> ExprId {
        if is_too_large(&self.b.module()) {
            return self.b.construct(place.ty.clone(), &[]);
        }
        if self.relocation.is_leaf(place) {
            return self.relocation.load(self.b, place);
        }
        if let Some(length) = loop_length(&place.ty) {
            let b = self.b;
            let copy = b.var(b.local("", place.ty.clone()));
            b.repeat(b.int(length), |index| b.store(b.index(copy, index), self.read(&place.element(index))));
            return copy;
        }
        let parts: Vec<_> =
            (0..place.ty.part_count().unwrap_or(0)).map(|index| self.read(&place.part(index))).collect();
        self.b.construct(place.ty.clone(), &parts)
    }

    fn write(&mut self, target: &Target, value: ExprId) {
        let value = self.b.keep(value);
        self.write_kept(target, value);
    }

    fn write_kept(&mut self, target: &Target, value: ExprId) {
        let (b, place) = (self.b, &target.place);
        if is_too_large(&b.module()) {
            return;
        }
        if self.relocation.is_leaf(place) {
            return self.each_component(target, &mut |relocation, source, component| {
                relocation.store(b, place, component, b.part(value, source));
            });
        }
        let whole = |place| Target { place, components: None, pick: None };
        if let Some(length) = loop_length(&place.ty) {
            return b
                .repeat(b.int(length), |index| self.write_kept(&whole(place.element(index)), b.index(value, index)));
        }
        for index in 0..place.ty.part_count().unwrap_or(0) {
            self.write_kept(&whole(place.part(index)), b.part(value, index));
        }
    }

    /// Runs `act` with the number of each component that is meant, among them and in the place.
    fn each_component(&mut self, target: &Target, act: &mut impl FnMut(&mut R, u32, u8)) {
        let b = self.b;
        let all: Vec<u8> = (0..target.place.ty.rows()).collect();
        for (number, &component) in (0..).zip(target.components.as_ref().unwrap_or(&all)) {
            match target.pick {
                Some(pick) => b.if_then(is_index(b, pick, number), || act(self.relocation, 0, component)),
                None => act(self.relocation, number, component),
            }
        }
    }
}

fn loop_length(ty: &Type) -> Option<i32> {
    Some(ty.as_array()?.length? as i32).filter(|_| ty.scalar_count() > MAX_UNROLLED_SCALARS)
}

/// `index == value`, for an `int` or a `uint`.
pub fn is_index(b: &Builder, index: ExprId, value: u32) -> ExprId {
    b.eq(b.convert(index, ScalarKind::Int), b.int(value as i32))
}

/// The position among all elements of the arrays that a place passes through, outermost first.
pub fn flat_index(b: &Builder, mut ty: Type, steps: &[Step]) -> ExprId {
    let (mut constant, mut dynamic) = (0u32, None);
    for &step in steps {
        if let Some(array) = ty.as_array() {
            let length = array.length.unwrap_or(1);
            constant = constant.wrapping_mul(length);
            dynamic = dynamic.map(|outer| b.mul(outer, b.int(length as i32)));
            match step {
                Step::Constant(index) => constant = constant.wrapping_add(index.min(length.saturating_sub(1))),
                Step::Dynamic(index) => dynamic = Some(sum(b, dynamic, b.convert(index, ScalarKind::Int))),
            }
        }
        ty = ty.part(step.constant().unwrap_or(0)).unwrap_or(Type::Void);
    }
    offset(b, dynamic, constant)
}

/// `dynamic + value`, where the first may be absent.
pub fn sum(b: &Builder, dynamic: Option<ExprId>, value: ExprId) -> ExprId {
    dynamic.map_or(value, |dynamic| b.add(dynamic, value))
}

/// `dynamic + constant` as an `int`, with nothing needless.
pub fn offset(b: &Builder, dynamic: Option<ExprId>, constant: u32) -> ExprId {
    dynamic.filter(|_| constant == 0).unwrap_or_else(|| sum(b, dynamic, b.int(constant as i32)))
}
