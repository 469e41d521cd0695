//! Declarations of variables, and their initializers (GLSL 4.60 §4.3).

use mgl_ir::{ExprKind, Flags, Stage, Storage, Type, Variable};

use super::Checker;
use super::layout::Ids;
use super::qualifiers::{Declared, Words};
use super::scope::Binding;
use super::types::{dimensions, lacks_size};
use super::value::Value;
use crate::ast::{Declarator, Name, Variables};
use crate::bounds;
use crate::dialect::{DESKTOP, NEVER, PACK_420};
use crate::keyword::Qualifier;
use crate::log::Result;
use crate::token::Position;

impl Checker<'_> {
    pub(super) fn variables(&mut self, variables: &Variables) -> Result<()> {
        let checked = self.declare_all(variables);
        if checked.is_err() {
            variables.declarators.iter().for_each(|declarator| self.declare_faulty(declarator.name));
        }
        checked
    }

    fn declare_all(&mut self, variables: &Variables) -> Result<()> {
        let at = variables.ty.at;
        let (declared, base) = (self.qualifiers(&variables.qualifiers)?, self.specified_type(&variables.ty)?);
        let storage = self.storage(&declared, at)?;
        if variables.declarators.is_empty() {
            return self.declare_nothing(&declared, &base, at);
        }
        self.precision(&declared, &base, at)?;
        variables.declarators.iter().try_for_each(|declarator| self.variable(&declared, storage, &base, declarator))
    }

    /// A declaration without a name.
    fn declare_nothing(&mut self, declared: &Declared, ty: &Type, at: Position) -> Result<()> {
        if *ty == Type::AtomicCounter {
            return self.default_counter_offset(declared, at);
        }
        if declared.precision.is_some() {
            self.precision(declared, ty, at)?;
        }
        if self.facts.of(ty).lacks_size {
            self.dialect.require(DESKTOP, at, "an array without a size");
        }
        Ok(())
    }

    /// Where a declaration's variables live.
    pub(super) fn storage(&self, declared: &Declared, at: Position) -> Result<Storage> {
        let Some(word) = declared.storage else {
            return Ok(if self.scopes.is_global() { Storage::Private } else { Storage::Local });
        };
        ensure!(self, self.scopes.is_global(), at, "a local variable cannot be `{}`", word.text());
        if matches!(word, Qualifier::Attribute | Qualifier::Varying) && self.dialect.es && self.dialect.version >= 300 {
            tolerate!(self, at, "`{}` is not in {}", word.text(), self.dialect.name());
        }
        if matches!(word, Qualifier::In | Qualifier::Out) && !declared.has(Qualifier::Varying) {
            let gate = gate!(
                130,
                300,
                ARB_explicit_attrib_location,
                ARB_separate_shader_objects,
                ARB_fragment_coord_conventions
            );
            self.dialect.require(gate, at, format_args!("a global `{}`", word.text()));
        }
        Ok(match (word, self.stage()) {
            (Qualifier::Uniform, _) => Storage::Uniform,
            (Qualifier::Buffer, _) => Storage::Buffer,
            (Qualifier::Shared, Stage::Compute) => Storage::Shared,
            (Qualifier::Attribute, Stage::Vertex) | (Qualifier::Varying, Stage::Fragment) => Storage::Input,
            (Qualifier::Varying, Stage::Vertex | Stage::Geometry) => Storage::Output,
            (Qualifier::In, stage) if stage != Stage::Compute => Storage::Input,
            (Qualifier::Out, stage) if stage != Stage::Compute => Storage::Output,
            (_, stage) => fail!(self, at, "a {} shader has no `{}` variables", stage.name(), word.text()),
        })
    }

    fn variable(&mut self, declared: &Declared, storage: Storage, base: &Type, declarator: &Declarator) -> Result<()> {
        let (name, at) = (declarator.name, declarator.name.at);
        let mut ty = self.declared_type(base, declarator)?;
        if self.text(name.symbol).starts_with("gl_") {
            ensure!(self, declarator.initializer.is_none(), at, "a built-in variable cannot be initialized");
            return self.redeclare_builtin(name, declared, storage, ty);
        }
        self.check_size(&ty, false, at)?;
        let value = declarator.initializer.map(|initializer| self.initializer(initializer, &ty)).transpose()?;
        if let Some(value) = value {
            ty = self.ty(value).clone();
            if storage == Storage::Local && matches!(ty, Type::Sampler(_)) {
                return self.alias_sampler(name, value);
            }
            self.check_initializer(declared, storage, value)?;
        }
        let mut variable = Variable::new(self.text(name.symbol), ty, storage);
        (variable.qualifiers, variable.span) = (declared.ir.clone(), at.into());
        self.check_variable(declared, &mut variable, at)?;
        if let Some(id) = self.resize_array(name, &variable)? {
            return value.map_or(Ok(()), |value| self.initialize(id, value));
        }
        let is_const = declared.has(Qualifier::Const);
        match value {
            Some(value) if is_const && value.constant => {
                // Its uses are folded, but the linker compares it with its namesakes in other shader objects.
                if storage == Storage::Private {
                    variable.qualifiers.flags |= Flags::CONST;
                    self.module.add_variable(Variable { initializer: self.constant_of(value).cloned(), ..variable });
                }
                return self.declare(name, Binding::Constant(value.id));
            }
            None if is_const => fail!(self, at, "the constant `{}` needs an initializer", variable.name),
            _ => {}
        }
        let id = self.module.add_variable(variable);
        self.declare(name, if is_const { Binding::ReadOnly(id) } else { Binding::Variable(id) })?;
        value.map_or(Ok(()), |value| self.initialize(id, value))
    }

    fn alias_sampler(&mut self, name: Name, sampler: Value) -> Result<()> {
        tolerate!(self, name.at, "`{}` is opaque, and must be a uniform", self.ty(sampler));
        let (id, limit) = (self.pin(sampler.id, name.at), bounds::SAMPLER_NESTING);
        ensure!(self, self.module[id].depth <= limit, name.at, "a local sampler exceeds the limit of {limit} levels");
        self.declare(name, Binding::Alias(id))
    }

    /// Applies the rules of a variable's storage class, and completes its qualifiers and size.
    fn check_variable(&mut self, declared: &Declared, variable: &mut Variable, at: Position) -> Result<()> {
        match variable.storage {
            Storage::Input | Storage::Output => self.check_interface_variable(declared, variable, at)?,
            Storage::Uniform => self.check_uniform(declared, variable, at)?,
            Storage::Buffer => fail!(self, at, "a `buffer` variable must be a member of a block"),
            storage => {
                let (word, what) = match storage {
                    Storage::Shared => (Words::STORAGE, "a `shared` variable"),
                    _ => (Words::CONST, "a variable that is no input, output or uniform"),
                };
                self.allow(declared, word | Words::PRECISE | Words::PRECISION, Ids::empty(), what)?;
                ensure!(self, !self.is_opaque(&variable.ty), at, "`{}` is opaque, and must be a uniform", variable.ty);
            }
        }
        self.check_sizes_given(&variable.ty, at)
    }

    /// Checks that at most the outermost size of an array is left out.
    pub(super) fn check_inner_sizes(&self, ty: &Type, at: Position) -> Result<()> {
        ensure!(
            self,
            dimensions(ty).skip(1).all(|inner| inner.length.is_some()),
            at,
            "only an array's first size can be left out"
        );
        Ok(())
    }

    /// Checks that the linker can give an array the size that it lacks.
    pub(super) fn check_sizes_given(&self, ty: &Type, at: Position) -> Result<()> {
        if lacks_size(ty) {
            self.dialect.require(DESKTOP, at, "an array without a size");
        }
        self.check_inner_sizes(ty, at)
    }

    fn check_initializer(&self, declared: &Declared, storage: Storage, value: Value) -> Result<()> {
        let at = value.at;
        self.check_whole_use(self.ty(value), "an initializer", at)?;
        ensure!(self, !self.is_opaque(self.ty(value)), at, "an opaque variable cannot be initialized");
        match storage {
            Storage::Uniform => {
                self.dialect.require(gate!(120, NEVER), at, "an initializer of a uniform");
                ensure!(self, value.constant, at, "the initializer of a uniform must be constant");
            }
            Storage::Private | Storage::Local if value.constant => {}
            Storage::Private if declared.has(Qualifier::Const) || self.dialect.es => {
                tolerate!(self, at, "the initializer of this global must be constant");
            }
            Storage::Local if declared.has(Qualifier::Const) => {
                self.dialect.require(PACK_420, at, "a `const` whose initializer is not constant");
            }
            Storage::Private | Storage::Local => {}
            _ => fail!(self, at, "an input, an output or a shared variable cannot be initialized"),
        }
        Ok(())
    }

    fn initialize(&mut self, variable: mgl_ir::VarId, value: Value) -> Result<()> {
        if value.constant && self.module[variable].storage.is_global() {
            self.module[variable].initializer = self.constant_of(value).cloned();
        } else {
            let place = self.node(ExprKind::Variable(variable), value.at);
            let Variable { statically_written, qualifiers, storage, .. } = &mut self.module[variable];
            *statically_written = true;
            qualifiers.flags.set(Flags::INITIALIZED, *storage == Storage::Local);
            self.store(place, value.id, value.at);
        }
        Ok(())
    }
}
