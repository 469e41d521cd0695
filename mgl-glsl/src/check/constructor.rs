//! Constructors and initializer lists (GLSL 4.60 §5.4, §4.1.11).

use mgl_ir::{Operands, Type};

use super::Checker;
use super::value::{Value, Values};
use crate::ast;
use crate::dialect::GLSL_120;
use crate::log::Result;
use crate::token::Position;

/// `declared` with each missing array size taken from `actual`.
pub fn sized_like(declared: &Type, actual: &Type) -> Type {
    match (declared.as_array(), actual.as_array()) {
        (Some(array), Some(other)) => {
            Type::array(sized_like(&array.element, &other.element), array.length.or(other.length))
        }
        _ => declared.clone(),
    }
}

impl Checker<'_> {
    pub(super) fn construct(&mut self, ty: Type, arguments: Values, at: Position) -> Result<Value> {
        for &argument in &arguments {
            self.note_read(argument)?;
        }
        ensure!(self, !arguments.is_empty(), at, "the constructor of `{ty}` needs arguments");
        if ty.shape().is_none() {
            if ty.is_array() {
                self.dialect.require(GLSL_120, at, "an array constructor");
            }
            return self.construct_from_parts(ty, arguments, at);
        }
        self.check_components(&ty, &arguments, at)?;
        if let [only] = arguments[..]
            && *self.ty(only) == ty
        {
            return Ok(Value { place: None, ..only });
        }
        Ok(self.constructed(ty, &arguments, at))
    }

    fn constructed(&mut self, ty: Type, arguments: &[Value], at: Position) -> Value {
        let operands: Operands = arguments.iter().map(|argument| argument.id).collect();
        let id = self.module.build(at.into()).construct(ty, &operands);
        self.result(id, arguments, at)
    }

    /// Checks the arguments of a scalar's, a vector's or a matrix's constructor.
    fn check_components(&self, ty: &Type, arguments: &[Value], at: Position) -> Result<()> {
        let (needed, mut given) = (ty.scalar_count(), 0);
        for &argument in arguments {
            let from = self.ty(argument);
            ensure!(self, from.shape().is_some(), argument.at, "`{ty}` cannot be made from `{from}`");
            ensure!(self, given < needed, argument.at, "the constructor of `{ty}` has too many arguments");
            if from.is_matrix() && ty.is_matrix() {
                ensure!(self, arguments.len() == 1, at, "a matrix that makes a matrix must be the only argument");
                self.dialect.require(gate!(120, 100), at, "making a matrix from a matrix");
                return Ok(());
            }
            given += from.scalar_count();
        }
        ensure!(self, given >= needed || given == 1, at, "`{ty}` needs {needed} components, but gets {given}");
        Ok(())
    }

    /// Makes a value from exactly one argument for each of its components, columns, elements or members.
    fn construct_from_parts(&mut self, mut ty: Type, mut parts: Values, at: Position) -> Result<Value> {
        if let Some(array) = ty.as_array() {
            let element = sized_like(&array.element, self.ty(parts[0]));
            ty = Type::array(element, array.length.unwrap_or(parts.len() as u32));
        }
        let is_value = *ty.innermost() != Type::Void && !self.is_opaque(&ty);
        let Some(count) = ty.part_count().filter(|_| is_value) else { fail!(self, at, "`{ty}` cannot be constructed") };
        ensure!(self, count as usize == parts.len(), at, "`{ty}` needs {count} values, but gets {}", parts.len());
        self.check_size(&ty, false, at)?;
        ensure!(self, !self.facts.of(&ty).lacks_size, at, "`{ty}` cannot be made from an array without a size");
        for (index, part) in parts.iter_mut().enumerate() {
            *part = self.convert(*part, &ty.part(index as u32).unwrap_or(Type::Void))?;
        }
        if parts.iter().all(|part| part.constant) {
            self.charge_constant(&ty, at)?;
        }
        Ok(self.constructed(ty, &parts, at))
    }

    /// The value of an initializer for a variable of type `ty`. It gives the sizes that `ty` lacks.
    pub(super) fn initializer(&mut self, id: ast::ExprId, ty: &Type) -> Result<Value> {
        let ast::Expr { kind: ast::ExprKind::List(items), at, .. } = *self.unit.expr(id) else {
            let value = self.read(id)?;
            return self.convert(value, &sized_like(ty, self.ty(value)));
        };
        let parts = self.in_order(self.unit.list(items), |this, index, item| {
            let Some(part) = ty.part(index as u32) else { fail!(this, at, "the list has too many values for `{ty}`") };
            this.initializer(item, &part)
        })?;
        self.construct_from_parts(ty.clone(), parts, at)
    }
}
