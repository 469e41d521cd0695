//! Declarations and definitions of functions (GLSL 4.60 §6.1).

use std::rc::Rc;

use mgl_ir::{Direction, Flags, Function, FunctionId, Storage, Type, VarId, Variable};
use rustc_hash::FxHashMap;

use super::Checker;
use super::call::Builtin;
use super::conversion::Reach;
use super::layout::Ids;
use super::qualifiers::{Declared, Words};
use super::scope::Binding;
use super::statement::Flow;
use crate::ast::{self, Name, Variables};
use crate::bounds;
use crate::keyword::Qualifier;
use crate::log::Result;
use crate::token::{Position, Symbol};

#[derive(Clone, PartialEq)]
pub struct Parameter {
    pub ty: Type,
    pub direction: Direction,
    pub flags: Flags,
    format: Option<mgl_ir::ImageFormat>,
}

/// What all declarations of a function must agree on.
#[derive(Clone, PartialEq)]
pub struct Signature {
    pub parameters: Rc<[Parameter]>,
    pub result: Type,
    result_precision: Option<Qualifier>,
}

#[derive(Default)]
pub struct Functions {
    by_name: FxHashMap<Symbol, Vec<FunctionId>>,
    /// By the index of each function.
    signatures: Vec<Signature>,
    /// Each call: from which function, to which, and where.
    pub calls: Vec<(FunctionId, FunctionId, Position)>,
    pub subroutine_calls: usize,
    pub subroutine_types: FxHashMap<mgl_ir::Name, Signature>,
    /// The built-in functions of each name that has been called.
    pub builtins: FxHashMap<Symbol, Option<Builtin>>,
}

impl Functions {
    pub fn has(&self, name: Symbol) -> bool {
        self.by_name.contains_key(&name)
    }

    pub fn overloads(&self, name: Symbol) -> impl Iterator<Item = (FunctionId, &[Parameter])> {
        self.by_name.get(&name).into_iter().flatten().map(|&id| (id, &*self.signatures[id.index()].parameters))
    }

    pub fn parameters(&self, function: FunctionId) -> Rc<[Parameter]> {
        self.signatures[function.index()].parameters.clone()
    }

    pub fn note_call(&mut self, caller: Option<FunctionId>, callee: FunctionId, at: Position) {
        self.calls.extend(caller.map(|caller| (caller, callee, at)));
    }
}

impl Checker<'_> {
    pub(super) fn function(&mut self, function: &ast::Function) -> Result<()> {
        let (name, declared) = (function.name, self.qualifiers(&function.qualifiers)?);
        if !self.scopes.is_global() && self.dialect.is_at_least(120, 100) {
            tolerate!(self, name.at, "a function cannot be declared within another");
        }
        let signature = self.signature(function, &declared)?;
        if declared.has(Qualifier::Subroutine) && function.qualifiers.subroutine_types.is_empty() {
            ensure!(self, function.body.is_none(), name.at, "a subroutine type has no body");
            return self.subroutine_type(name, signature);
        }
        let id = self.declare_function(function, &signature)?;
        self.module[id].precise |= declared.has(Qualifier::Precise);
        if declared.has(Qualifier::Subroutine) {
            self.module[id].subroutine = Some(self.subroutine(function, &declared, &signature)?);
        }
        match &function.body {
            Some(body) => self.define(id, function, body, &signature),
            None => Ok(()),
        }
    }

    fn signature(&mut self, function: &ast::Function, declared: &Declared) -> Result<Signature> {
        let at = function.result.at;
        let ids = if declared.has(Qualifier::Subroutine) { Ids::INDEX } else { Ids::empty() };
        self.allow(declared, Words::PRECISION | Words::PRECISE | Words::SUBROUTINE, ids, "a function")?;
        if self.dialect.es && self.dialect.version >= 300 {
            self.forbid_definition(&function.result, "a function's result");
        }
        let result = self.specified_type(&function.result)?;
        self.check_size(&result, false, at)?;
        self.check_whole_use(&result, "a function's result", at)?;
        ensure!(self, !self.is_opaque(&result), at, "`{result}` is opaque, and cannot be a function's result");
        let result_precision = self.precision(declared, &result, at)?.filter(|_| self.dialect.es);
        let parameters =
            function.parameters.iter().map(|parameter| self.parameter(parameter)).collect::<Result<_>>()?;
        Ok(Signature { parameters, result, result_precision })
    }

    fn parameter(&mut self, parameter: &Variables) -> Result<Parameter> {
        let at = parameter.ty.at;
        self.forbid_definition(&parameter.ty, "a parameter");
        let (declared, mut ty) = (self.qualifiers(&parameter.qualifiers)?, self.specified_type(&parameter.ty)?);
        if let Some(declarator) = parameter.declarators.first() {
            ty = self.declared_type(&ty, declarator)?;
        }
        let (words, ids) = match ty.innermost() {
            Type::Image(_) => (Words::MEMORY, Ids::FORMAT),
            _ => (Words::empty(), Ids::empty()),
        };
        self.allow(
            &declared,
            words | Words::CONST | Words::STORAGE | Words::PRECISION | Words::PRECISE,
            ids,
            "this parameter",
        )?;
        self.precision(&declared, &ty, at)?;
        self.check_size(&ty, false, at)?;
        ensure!(self, ty != Type::Void, at, "`void` must be a function's only parameter");
        ensure!(self, !self.facts.of(&ty).lacks_size, at, "an array as a parameter needs a size");
        let direction = match declared.storage {
            None | Some(Qualifier::In) => Direction::In,
            Some(Qualifier::Out) => Direction::Out,
            Some(Qualifier::Inout) => Direction::InOut,
            Some(other) => fail!(self, at, "a parameter cannot be `{}`", other.text()),
        };
        let mut flags = declared.ir.flags;
        flags.set(Flags::CONST, declared.has(Qualifier::Const));
        if direction != Direction::In {
            ensure!(
                self,
                !flags.contains(Flags::CONST) && !self.is_opaque(&ty),
                at,
                "a `const` or opaque parameter cannot be an output"
            );
            if ty.is_array() {
                self.dialect.require(gate!(120, 100), at, "an array as an output parameter");
            }
        }
        Ok(Parameter { ty, direction, flags, format: declared.ir.format })
    }

    /// The function that a declaration is of, which is new unless an earlier one has the same parameter types.
    fn declare_function(&mut self, function: &ast::Function, signature: &Signature) -> Result<FunctionId> {
        let (name, text, at) = (function.name, self.text(function.name.symbol), function.name.at);
        let types: Vec<_> = signature.parameters.iter().map(|parameter| parameter.ty.clone()).collect();
        let same_types = |(_, earlier): &(_, &[Parameter])| earlier.iter().map(|parameter| &parameter.ty).eq(&types);
        if let Some((id, _)) = self.functions.overloads(name.symbol).find(same_types) {
            self.check_agreement(id, signature, function)?;
            return Ok(id);
        }
        self.check_function_name(name, &types)?;
        if text == "main" {
            ensure!(
                self,
                types.is_empty() && signature.result == Type::Void,
                at,
                "`main` takes nothing and returns `void`"
            );
        }
        let limit = bounds::OVERLOADS;
        ensure!(
            self,
            self.functions.overloads(name.symbol).count() < limit,
            at,
            "`{text}` exceeds the limit of {limit} overloads"
        );
        let parameters =
            if function.body.is_some() { Vec::new() } else { self.parameter_variables(function, signature) };
        let new = Function::new(text, parameters, signature.result.clone(), Vec::new());
        let id = self.module.functions.push(Function { body: None, span: at.into(), ..new });
        self.functions.signatures.push(signature.clone());
        self.functions.by_name.entry(name.symbol).or_default().push(id);
        Ok(id)
    }

    fn check_agreement(&self, id: FunctionId, signature: &Signature, function: &ast::Function) -> Result<()> {
        let (earlier, text, at) = (&self.functions.signatures[id.index()], &self.module[id].name, function.name.at);
        let directions = |signature: &Signature| {
            signature.parameters.iter().map(|parameter| parameter.direction).collect::<Vec<_>>()
        };
        ensure!(self, earlier.result == signature.result, at, "`{text}` was declared to return `{}`", earlier.result);
        ensure!(self, directions(earlier) == directions(signature), at, "`{text}` was declared with other outputs");
        if earlier != signature {
            tolerate!(self, at, "`{text}` was declared with other qualifiers");
        }
        let is_defined = self.module[id].body.is_some();
        ensure!(self, !is_defined || function.body.is_none(), at, "`{text}` is already defined");
        if function.body.is_none() && !is_defined && self.dialect.version == 100 {
            tolerate!(self, at, "`{text}` is already declared");
        }
        Ok(())
    }

    fn check_function_name(&mut self, name: Name, types: &[Type]) -> Result<()> {
        let (text, at) = (self.text(name.symbol), name.at);
        self.check_name(name)?;
        self.check_block_name_clash(name);
        let is_taken = match self.scopes.get_local(name.symbol) {
            None => false,
            Some(Binding::Type(_)) => true,
            Some(_) => self.dialect.version != 110,
        };
        ensure!(self, !is_taken, at, "`{text}` is already declared in this scope");
        if self.dialect.es
            && let Some(builtin) = self.builtin_function(name.symbol)
        {
            let is_redefined = self.builtin_overload(builtin, types, Reach::Declared).is_some();
            if is_redefined || (self.dialect.version >= 300 && self.has_builtin(builtin)) {
                tolerate!(self, at, "the built-in function `{text}` cannot be redefined in {}", self.dialect.name());
            }
        }
        Ok(())
    }

    fn has_builtin(&self, builtin: Builtin) -> bool {
        match builtin {
            Builtin::Forms(forms) => forms.iter().any(|form| self.is_in_reach(form, Reach::Declared)),
            Builtin::Texture(function) => function.legacy.is_none() && self.dialect.has(function.gate(self.stage())),
        }
    }

    fn parameter_variables(&mut self, function: &ast::Function, signature: &Signature) -> Vec<VarId> {
        let variable = |(written, parameter): (&Variables, &Parameter)| {
            let name = written.declarators.first().map_or("", |declarator| self.text(declarator.name.symbol));
            let qualifiers =
                mgl_ir::Qualifiers { flags: parameter.flags, format: parameter.format, ..Default::default() };
            let variable = Variable::new(name, parameter.ty.clone(), Storage::Parameter(parameter.direction));
            self.module.add_variable(Variable { span: written.ty.at.into(), ..variable.with(qualifiers) })
        };
        function.parameters.iter().zip(&*signature.parameters).map(variable).collect()
    }

    fn define(
        &mut self,
        id: FunctionId,
        function: &ast::Function,
        body: &[ast::Statement],
        signature: &Signature,
    ) -> Result<()> {
        let parameters = self.parameter_variables(function, signature);
        if self.text(function.name.symbol) == "main" {
            self.module.entry = Some(id);
        }
        self.scopes.open(false);
        for (written, &variable) in function.parameters.iter().zip(&parameters) {
            let is_const = self.module[variable].qualifiers.flags.contains(Flags::CONST)
                && !self.is_opaque(&self.module[variable].ty);
            let binding = if is_const { Binding::ReadOnly(variable) } else { Binding::Variable(variable) };
            match written.declarators.first() {
                Some(declarator) => _ = self.declare(declarator.name, binding),
                None => tolerate!(self, written.ty.at, "a parameter needs a name in a function's definition"),
            }
        }
        (self.function, self.flow) = (Some(id), Flow::default());
        let (body, ()) = self.apart(|this| this.statements(body, this.dialect.version != 100));
        self.function = None;
        self.scopes.close();
        if signature.result != Type::Void && !self.flow.has_returned {
            tolerate!(self, function.name.at, "`{}` never returns its `{}`", self.module[id].name, signature.result);
        }
        (self.module[id].parameters, self.module[id].body) = (parameters, Some(body));
        Ok(())
    }
}
