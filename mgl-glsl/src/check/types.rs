//! Type specifiers: names, array sizes and structures (GLSL 4.60 §4.1).

use mgl_ir::{ArrayType, Member, Type};
use rustc_hash::FxHashSet;

use super::Checker;
use super::layout::Ids;
use super::qualifiers::Words;
use super::scope::Binding;
use crate::ast::{self, BaseType, Declarator, Name, TypeSpecifier, Variables};
use crate::bounds;
use crate::builtin::uniforms;
use crate::dialect::{ARRAYS_OF_ARRAYS, DESKTOP};
use crate::log::{Reported, Result};
use crate::token::{Position, Symbol};

/// A type's array dimensions, outermost first.
pub fn dimensions(ty: &Type) -> impl Iterator<Item = &ArrayType> {
    std::iter::successors(ty.as_array(), |array| array.element.as_array())
}

/// Whether a type is an array whose outermost size is not known.
pub fn lacks_size(ty: &Type) -> bool {
    ty.as_array().is_some_and(|array| array.length.is_none())
}

impl Checker<'_> {
    pub(super) fn is_opaque(&self, ty: &Type) -> bool {
        ty.shape().is_none() && self.facts.of(ty).opaque
    }

    /// The type that a symbol names here, if any.
    fn type_of_symbol(&mut self, symbol: Symbol, at: Position) -> Option<Type> {
        match self.scopes.get(symbol) {
            Some(Binding::Type(ty)) => return Some(ty.clone()),
            Some(_) => return None,
            None => {}
        }
        let name = self.text(symbol);
        let Some((ty, gate)) = self.basic_type(symbol) else {
            let has_it = self.dialect.compatibility || name == "gl_DepthRangeParameters";
            return uniforms::structure(name).filter(|_| has_it);
        };
        // In a version that lacks the type, its name may be a function's.
        if !self.dialect.has(gate) && self.functions.has(symbol) {
            return None;
        }
        self.dialect.require(gate, at, format_args!("the type `{name}`"));
        Some(ty)
    }

    /// The type that an expression such as `vec2` or `float[3]` names, if it names one.
    pub(super) fn named_type(&mut self, mut id: ast::ExprId) -> Result<Option<Type>> {
        let mut dimensions = Vec::new();
        while let ast::ExprKind::Index(base, size) = self.unit.expr(id).kind {
            dimensions.insert(0, size);
            id = base;
        }
        let ast::Expr { kind: ast::ExprKind::Name(symbol), at, .. } = *self.unit.expr(id) else { return Ok(None) };
        self.type_of_symbol(symbol, at).map(|ty| self.with_dimensions(ty, &dimensions, at)).transpose()
    }

    pub(super) fn specified_type(&mut self, specifier: &TypeSpecifier) -> Result<Type> {
        let at = specifier.at;
        let base = match &specifier.base {
            BaseType::Struct(name, members) => self.structure(*name, members, at)?,
            BaseType::Named(symbol) => match self.type_of_symbol(*symbol, at) {
                Some(ty) => ty,
                None if matches!(self.scopes.get(*symbol), Some(Binding::Faulty)) => return Err(Reported),
                None => fail!(self, at, "`{}` is not a type", self.text(*symbol)),
            },
        };
        self.with_dimensions(base, &specifier.dimensions, at)
    }

    pub(super) fn with_dimensions(
        &mut self,
        mut ty: Type,
        dimensions: &[Option<ast::ExprId>],
        at: Position,
    ) -> Result<Type> {
        for &size in dimensions.iter().rev() {
            if ty.is_array() {
                self.dialect.require(ARRAYS_OF_ARRAYS, at, "an array of arrays");
            }
            ensure!(self, ty != Type::Void, at, "there are no arrays of `void`");
            ty = Type::array(ty, size.map(|size| self.array_size(size)).transpose()?);
            self.check_size(&ty, true, at)?;
        }
        Ok(ty)
    }

    fn array_size(&mut self, size: ast::ExprId) -> Result<u32> {
        let (length, at) = (self.constant_integer(size, "an array's size")?, self.unit.expr(size).at);
        ensure!(self, length > 0, at, "an array's size must be greater than zero");
        Ok(length as u32)
    }

    /// Checks the type of something new against the bounds. It may be larger `in_buffer`.
    pub(super) fn check_size(&self, ty: &Type, in_buffer: bool, at: Position) -> Result<()> {
        self.check_room(at)?;
        if ty.shape().is_some() {
            return Ok(());
        }
        let facts = self.facts.of(ty);
        let scalars = if in_buffer { bounds::BUFFER_SCALARS } else { bounds::VARIABLE_SCALARS };
        let measures = [
            (facts.depth, bounds::TYPE_NESTING, "levels"),
            (facts.members, bounds::TYPE_MEMBERS, "members"),
            (facts.scalars, scalars, "scalars"),
        ];
        for (measure, limit, unit) in measures {
            ensure!(self, measure <= limit, at, "the type exceeds the limit of {limit} {unit}");
        }
        // Every later step walks a variable's members.
        self.charge(facts.members, at)
    }

    /// The type of one name that a declaration declares.
    pub(super) fn declared_type(&mut self, base: &Type, declarator: &Declarator) -> Result<Type> {
        let Name { symbol, at } = declarator.name;
        ensure!(self, *base != Type::Void, at, "`{}` cannot be `void`", self.text(symbol));
        self.with_dimensions(base.clone(), &declarator.dimensions, at)
    }

    /// Checks that a type is not a structure's definition, where a version forbids one.
    pub(super) fn forbid_definition(&self, specifier: &TypeSpecifier, within: &str) {
        if let BaseType::Struct(..) = specifier.base {
            tolerate!(self, specifier.at, "a structure cannot be defined within {within}");
        }
    }

    pub(super) fn check_member_name(&mut self, name: Name, seen: &mut FxHashSet<Symbol>) -> Result<()> {
        ensure!(self, seen.insert(name.symbol), name.at, "there are two members `{}`", self.text(name.symbol));
        self.check_name(name)
    }

    fn structure(&mut self, name: Option<Name>, declarations: &[Variables], at: Position) -> Result<Type> {
        let (mut members, mut seen) = (Vec::new(), FxHashSet::default());
        let checked = declarations.iter().try_for_each(|group| self.structure_members(group, &mut members, &mut seen));
        let ty = Type::structure(name.map_or("", |name| self.text(name.symbol)), members);
        let checked = checked.and_then(|()| self.check_size(&ty, true, at));
        match name {
            Some(name) if checked.is_ok() => self.declare(name, Binding::Type(ty.clone()))?,
            Some(name) => self.declare_faulty(name),
            None => {}
        }
        checked.map(|()| ty)
    }

    fn structure_members(
        &mut self,
        group: &Variables,
        members: &mut Vec<Member>,
        seen: &mut FxHashSet<Symbol>,
    ) -> Result<()> {
        if self.dialect.version != 110 {
            self.forbid_definition(&group.ty, "another");
        }
        let base = self.specified_type(&group.ty)?;
        let declared = self.qualifiers(&group.qualifiers)?;
        self.allow(&declared, Words::PRECISION, Ids::empty(), "a member of a structure")?;
        self.precision(&declared, &base, group.ty.at)?;
        let is_counter = *base.innermost() == Type::AtomicCounter;
        ensure!(
            self,
            !is_counter && !matches!(base.innermost(), Type::Subroutine(_)),
            group.ty.at,
            "a structure cannot hold `{base}`"
        );
        if let Type::Image(_) = base.innermost() {
            self.dialect.require(DESKTOP, group.ty.at, "an image in a structure");
        }
        for declarator in &group.declarators {
            let ty = self.declared_type(&base, declarator)?;
            ensure!(self, !self.facts.of(&ty).lacks_size, declarator.name.at, "an array in a structure needs a size");
            self.check_member_name(declarator.name, seen)?;
            self.charge(bounds::MEMBER_WEIGHT, declarator.name.at)?;
            members.push(Member::new(self.text(declarator.name.symbol), ty));
        }
        Ok(())
    }
}
