//! Declares each built-in variable when a shader first names it, so that a module holds only those it uses.

use mgl_ir::{BuiltIn, Constant, ExprId, ExprKind, Member, Scalar, ScalarKind, Stage, Storage, Type, VarId, Variable};
use rustc_hash::FxHashMap;

use super::Checker;
use super::scope::Binding;
use crate::builtin::constants;
use crate::builtin::variables::{self, PER_FRAGMENT, PER_VERTEX, Predefined, Profiles};
use crate::log::Result;
use crate::token::{Position, Symbol};

/// The built-in variables that have been declared.
#[derive(Default)]
pub struct Builtins {
    /// By meaning, since one variable can have two names: `gl_InstanceID` and `gl_InstanceIDARB`.
    by_meaning: FxHashMap<(Storage, BuiltIn), VarId>,
    by_name: FxHashMap<Box<str>, VarId>,
    /// The storage classes whose built-in block has been redeclared.
    pub redeclared_blocks: Vec<Storage>,
}

impl Builtins {
    pub fn get(&self, name: &str) -> Option<VarId> {
        self.by_name.get(name).copied()
    }
}

impl Checker<'_> {
    /// What a name means that the source has not declared.
    pub(super) fn builtin_binding(&mut self, symbol: Symbol, at: Position) -> Result<Binding> {
        let name = self.text(symbol);
        if !name.starts_with("gl_") {
            ensure!(self, self.basic_type(symbol).is_none(), at, "`{name}` is a type, not a value");
            fail!(self, at, "`{name}` is not declared");
        }
        let binding = match self.builtin_constant(name, at)? {
            Some(constant) => Binding::Constant(self.constant(constant, at).id),
            None => Binding::Variable(self.builtin_variable(name, at)?),
        };
        self.scopes.bind_globally(symbol, binding.clone());
        Ok(binding)
    }

    fn builtin_constant(&self, name: &str, at: Position) -> Result<Option<Constant>> {
        if name == "gl_WorkGroupSize" && self.stage() == Stage::Compute {
            let Some(size) = self.module.layout.local_size else {
                fail!(self, at, "`{name}` needs the local size before it")
            };
            return Ok(Some(Constant::new(Type::Vector(ScalarKind::Uint, 3), size.map(Scalar::Uint))));
        }
        let Some((constant, gate)) = constants::named(name, self.limits) else { return Ok(None) };
        self.dialect.require(gate, at, format_args!("`{name}`"));
        if constants::is_fixed_function(name) && !self.dialect.compatibility {
            tolerate!(self, at, "`{name}` belongs to the compatibility profile");
        }
        Ok(Some(constant))
    }

    pub(super) fn read_builtin(&mut self, name: &str, at: Position) -> Result<ExprId> {
        let variable = self.builtin_variable(name, at)?;
        self.module[variable].statically_read = true;
        Ok(self.node(ExprKind::Variable(variable), at))
    }

    /// The members of the built-in block of a storage class, if they are variables of their own.
    pub(super) fn loose_members(&self, storage: Storage) -> &'static [&'static str] {
        match (self.stage(), storage) {
            (Stage::Fragment, Storage::Input) => &PER_FRAGMENT,
            (Stage::Vertex | Stage::TessEvaluation | Stage::Geometry, Storage::Output) => &PER_VERTEX,
            _ => &[],
        }
    }

    /// The name of the built-in block of a storage class, if it is an array.
    pub(super) fn block_array_name(&self, storage: Storage) -> Option<&'static str> {
        match (self.stage(), storage) {
            (Stage::TessControl | Stage::TessEvaluation | Stage::Geometry, Storage::Input) => Some("gl_in"),
            (Stage::TessControl, Storage::Output) => Some("gl_out"),
            _ => None,
        }
    }

    pub(super) fn builtin_variable(&mut self, name: &str, at: Position) -> Result<VarId> {
        if let Some(id) = self.builtins.get(name) {
            return Ok(id);
        }
        let is_block = |&storage: &Storage| self.block_array_name(storage) == Some(name);
        let variable = match [Storage::Input, Storage::Output].into_iter().find(is_block) {
            Some(storage) => self.per_vertex_array(name, storage, at)?,
            None => {
                let Some(predefined) = variables::named(name, self.stage(), self.limits) else {
                    fail!(self, at, "a {} shader has no `{name}`", self.stage().name());
                };
                self.check_available(name, &predefined, at)?;
                let storage = predefined.storage;
                let is_left_out =
                    self.builtins.redeclared_blocks.contains(&storage) && self.loose_members(storage).contains(&name);
                ensure!(self, !is_left_out, at, "`{name}` is not in the redeclaration of its block");
                predefined.variable(name)
            }
        };
        Ok(self.add_builtin(Variable { span: at.into(), ..variable }))
    }

    pub(super) fn add_builtin(&mut self, variable: Variable) -> VarId {
        let (name, meaning) =
            (Box::from(&*variable.name), variable.qualifiers.builtin.map(|builtin| (variable.storage, builtin)));
        let id = match meaning {
            Some(meaning) => {
                *self.builtins.by_meaning.entry(meaning).or_insert_with(|| self.module.add_variable(variable))
            }
            None => self.module.add_variable(variable),
        };
        self.builtins.by_name.insert(name, id);
        id
    }

    /// Whether the shader's profile has a built-in, or the forgiving dialect grants it.
    fn admits_profile(&self, profiles: Profiles) -> bool {
        let dialect = self.dialect;
        match profiles {
            _ if dialect.compatibility => true,
            Profiles::All => true,
            Profiles::Deprecated => !dialect.is_at_least(420, 300) || !dialect.options.strict,
            Profiles::FixedFunction => !dialect.options.strict && dialect.options.compatibility && !dialect.es,
        }
    }

    pub(super) fn check_available(&self, name: &str, predefined: &Predefined, at: Position) -> Result<()> {
        ensure!(self, self.admits_profile(predefined.profiles), at, "`{name}` needs the compatibility profile");
        if predefined.profiles != Profiles::All && !self.dialect.compatibility && self.dialect.version != 100 {
            self.dialect.reporter.warning(at, format_args!("`{name}` belongs to the compatibility profile"));
        }
        self.dialect.require(predefined.gate, at, format_args!("`{name}`"));
        Ok(())
    }

    /// `gl_in` or `gl_out`, with the members that the shader's version and profile have.
    fn per_vertex_array(&mut self, name: &str, storage: Storage, at: Position) -> Result<Variable> {
        let member = |name: &str| -> Option<Member> {
            let predefined = variables::per_vertex(name, storage)?;
            let is_present = self.dialect.has(predefined.gate)
                || self.names.find(name).is_some() && self.dialect.admits(predefined.gate);
            let is_in_profile =
                self.dialect.compatibility || predefined.profiles == Profiles::All || self.names.find(name).is_some();
            (is_present && is_in_profile && self.admits_profile(predefined.profiles)).then(|| predefined.member(name))
        };
        let block = Type::block("gl_PerVertex", PER_VERTEX.into_iter().filter_map(member).collect());
        let mut variable = Variable::new(name, Type::array(block, None), storage);
        self.size_per_vertex(&mut variable, at)?;
        Ok(variable)
    }
}
