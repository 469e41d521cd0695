//! What may be written, and the operators that write (GLSL 4.60 §5.8).

use mgl_ir::{BuiltIn, Constant, ExprId, ExprKind, Flags, Stage, Storage};

use super::Checker;
use super::operator::is_numeric;
use super::value::Value;
use crate::ast;
use crate::log::Result;
use crate::token::{Kind, Position};

impl Checker<'_> {
    /// The qualifiers of a place's variable, with those of the members on the way.
    pub(super) fn flags_of(&self, mut place: ExprId) -> Flags {
        let mut flags = Flags::empty();
        loop {
            match self.module[place].kind {
                ExprKind::Variable(variable) => return flags | self.module[variable].qualifiers.flags,
                ExprKind::Member(base, member) => {
                    flags |= self.module.ty(base).members()[member as usize].qualifiers.flags;
                    place = base;
                }
                ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => place = base,
                _ => return flags,
            }
        }
    }

    /// Checks that a value can be written, marks its variable as written, and gives its place.
    pub(super) fn note_write(&mut self, value: Value) -> Result<ExprId> {
        let at = value.at;
        let Some((place, id)) = value.place.and_then(|place| Some((place, self.module.root(place)?))) else {
            fail!(self, at, "this is not a variable that can be assigned to");
        };
        let (variable, flags) = (&self.module[id], self.flags_of(place));
        let name = &variable.name;
        match variable.storage {
            Storage::Input => fail!(self, at, "the input `{name}` cannot be assigned to"),
            Storage::Uniform => fail!(self, at, "a uniform cannot be assigned to"),
            _ => {}
        }
        ensure!(self, !self.is_opaque(self.ty(value)), at, "`{}` is opaque, and cannot be assigned to", self.ty(value));
        ensure!(self, !flags.contains(Flags::READONLY), at, "a `readonly` variable cannot be assigned to");
        let is_per_vertex =
            self.stage() == Stage::TessControl && variable.storage == Storage::Output && !flags.contains(Flags::PATCH);
        let mut vertex = None;
        for step in std::iter::successors(Some(place), |&step| self.module[step].kind.base()) {
            match self.module[step].kind {
                ExprKind::Index(_, index) => vertex = Some(index),
                ExprKind::Swizzle(_, swizzle) => {
                    let picked = swizzle.components();
                    let repeats = (1..picked.len()).any(|index| picked[..index].contains(&picked[index]));
                    ensure!(self, !repeats, at, "a swizzle that repeats a component cannot be assigned to");
                }
                _ => {}
            }
        }
        if is_per_vertex && !vertex.is_some_and(|index| self.is_invocation_id(index)) {
            tolerate!(self, at, "a per-vertex output can only be written at the index `gl_InvocationID`");
        }
        self.module[id].statically_written = true;
        Ok(place)
    }

    fn is_invocation_id(&self, id: ExprId) -> bool {
        let is_it = |variable: mgl_ir::VarId| self.module[variable].qualifiers.builtin == Some(BuiltIn::InvocationId);
        matches!(self.module[id].kind, ExprKind::Variable(variable) if is_it(variable))
    }

    /// `=` and the compound assignments. The result is worth making only if it is `used`.
    pub(super) fn assignment(
        &mut self,
        operator: Kind,
        target: ast::ExprId,
        source: ast::ExprId,
        used: bool,
        at: Position,
    ) -> Result<Value> {
        let target = self.expression(target)?;
        let mut place = self.note_write(target)?;
        let source = self.guarded(|this| this.read(source), |this| place = this.pin(place, at))?;
        self.assign(operator.compounded(), Value { id: place, place: Some(place), ..target }, source, used, at)
    }

    fn assign(
        &mut self,
        operator: Option<Kind>,
        target: Value,
        mut source: Value,
        used: bool,
        at: Position,
    ) -> Result<Value> {
        let ty = self.ty(target).clone();
        self.check_whole_use(&ty, "assigned to", at)?;
        if let Some(operator) = operator {
            self.note_read(target)?;
            source = self.binary(operator, target, source, at)?;
            let result = self.ty(source);
            ensure!(self, *result == ty, at, "`{}=` makes `{result}`, but assigns to `{ty}`", operator.text());
        }
        let mut id = self.convert(source, &ty)?.id;
        if used {
            id = self.keep(id, at);
        }
        self.store(target.id, id, at);
        Ok(Value::computed(id, at))
    }

    /// `++` and `--`. The result is the old value if `gives_old`, else the new one.
    pub(super) fn increment(
        &mut self,
        operator: Kind,
        operand: ast::ExprId,
        gives_old: bool,
        at: Position,
    ) -> Result<Value> {
        let operand = self.read(operand)?;
        let ty = self.ty(operand).clone();
        let Some(kind) = ty.kind().filter(|_| is_numeric(&ty)) else {
            fail!(self, at, "`{}` cannot take `{ty}`", operator.text());
        };
        let place = self.note_write(operand)?;
        let place = self.pin(place, at);
        let old = Value::computed(if gives_old { self.keep(place, at) } else { place }, at);
        let one = self.constant(Constant::splat(&mgl_ir::Type::Scalar(kind), 1.0), at);
        let new = self.binary(if operator == Kind::Increment { Kind::Plus } else { Kind::Minus }, old, one, at)?;
        self.store(place, new.id, at);
        Ok(old)
    }
}
