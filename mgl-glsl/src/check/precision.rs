//! Precision qualifiers (GLSL ES 3.10 §4.7). They are checked and then dropped: everything is computed as `highp`.

use mgl_ir::{Dimension, ImageType, ScalarKind, Stage, Type};

use super::Checker;
use super::layout::Ids;
use super::qualifiers::{Declared, Words};
use crate::ast::{Qualifiers, TypeSpecifier};
use crate::keyword::Qualifier;
use crate::log::Result;
use crate::token::Position;

/// The type whose default precision a type takes; `None` if it has no precision.
fn class(ty: &Type) -> Option<Type> {
    match ty.innermost() {
        opaque @ (Type::Sampler(_) | Type::Image(_) | Type::AtomicCounter) => Some(opaque.clone()),
        other => match other.kind()? {
            ScalarKind::Float => Some(Type::FLOAT),
            ScalarKind::Int | ScalarKind::Uint => Some(Type::INT),
            ScalarKind::Bool | ScalarKind::Double => None,
        },
    }
}

impl Checker<'_> {
    /// `precision highp float;`
    pub(super) fn default_precision(&mut self, qualifiers: &Qualifiers, specifier: &TypeSpecifier) -> Result<()> {
        let (declared, ty, at) = (self.qualifiers(qualifiers)?, self.specified_type(specifier)?, specifier.at);
        self.allow(&declared, Words::PRECISION, Ids::empty(), "a precision statement")?;
        ensure!(self, class(&ty).as_ref() == Some(&ty), at, "`{ty}` cannot have a default precision");
        let Some(precision) = self.precision(&declared, &ty, at)?.filter(|_| declared.precision.is_some()) else {
            fail!(self, at, "a precision statement needs `lowp`, `mediump` or `highp`");
        };
        self.scopes.set_precision(ty, precision);
        Ok(())
    }

    /// The precision of something that is declared with a type. Desktop shaders need none.
    pub(super) fn precision(&self, declared: &Declared, ty: &Type, at: Position) -> Result<Option<Qualifier>> {
        if declared.precision.is_none() && !self.dialect.es {
            return Ok(None);
        }
        let Some(class) = class(ty) else {
            if declared.precision.is_some() {
                tolerate!(self, at, "`{ty}` cannot have a precision");
            }
            return Ok(None);
        };
        let precision =
            declared.precision.or_else(|| self.scopes.precision(&class)).or_else(|| self.predeclared(&class));
        if precision.is_none() {
            tolerate!(self, at, "`{ty}` has no default precision here, and needs a qualifier");
        }
        let is_too_low = class == Type::AtomicCounter && precision != Some(Qualifier::Highp);
        ensure!(self, !is_too_low, at, "an atomic counter can only be `highp`");
        Ok(precision)
    }

    fn predeclared(&self, class: &Type) -> Option<Qualifier> {
        let is_plain = |image, dimension| image == ImageType::new(dimension, ScalarKind::Float);
        match *class {
            Type::INT if self.stage() == Stage::Fragment => Some(Qualifier::Mediump),
            Type::FLOAT if self.stage() == Stage::Fragment => None,
            Type::INT | Type::FLOAT | Type::AtomicCounter => Some(Qualifier::Highp),
            Type::Sampler(image) if is_plain(image, Dimension::D2) || is_plain(image, Dimension::Cube) => {
                Some(Qualifier::Lowp)
            }
            _ => None,
        }
    }
}
