//! Calls: finding what is called, choosing among overloads, and passing arguments (GLSL 4.60 §6.1).

use std::cmp::Ordering;

use mgl_ir::ScalarKind::{Double, Float};
use mgl_ir::{Callee, Direction, ExprId, Flags, FunctionId, Operands, StatementKind, Type};
use smallvec::SmallVec;

use super::Checker;
use super::conversion::Reach;
use super::function::Parameter;
use super::scope::Binding;
use super::value::Value;
use crate::ast;
use crate::builtin::functions::{self, Form};
use crate::builtin::textures::TextureFunction;
use crate::dialect::GPU_SHADER_5;
use crate::log::{Reported, Result};
use crate::token::{Position, Symbol};

/// The built-in functions of one name.
#[derive(Clone, Copy)]
pub enum Builtin {
    Forms(&'static [Form]),
    Texture(TextureFunction),
}

/// The overload of a built-in function that fits a call.
pub enum Overload {
    Form(super::builtin_call::Instance),
    Texture(TextureFunction, crate::builtin::textures::Signature),
}

/// Compares two conversions of one argument: `Less` if the first is the better.
fn rank(argument: &Type, first: &Parameter, second: &Parameter) -> Ordering {
    let kinds = |parameter: &Parameter| match parameter.direction {
        Direction::Out => (parameter.ty.kind(), argument.kind()),
        _ => (argument.kind(), parameter.ty.kind()),
    };
    let beats = |(from, to), (other_from, other_to)| match () {
        () if other_from == other_to => false,
        () if from == to => true,
        () if (other_from, other_to) == (Some(Float), Some(Double)) => false,
        () => (from, to) == (Some(Float), Some(Double)) || (to == Some(Float) && other_to == Some(Double)),
    };
    beats(kinds(second), kinds(first)).cmp(&beats(kinds(first), kinds(second)))
}

impl Checker<'_> {
    pub(super) fn call(&mut self, callee: ast::ExprId, arguments: &[ast::ExprId], at: Position) -> Result<Value> {
        let constructed = self.named_type(callee)?;
        let object = match self.unit.expr(callee).kind {
            _ if constructed.is_some() => None,
            ast::ExprKind::Field(base, method) => return self.method(base, method, arguments.len(), at),
            ast::ExprKind::Name(symbol) if !self.is_subroutine_uniform(symbol) => None,
            _ => Some(self.read(callee).map(|uniform| self.shield(uniform))?),
        };
        let arguments = self.in_order(arguments, |this, _, argument| this.expression(argument))?;
        match (constructed, object, self.unit.expr(callee).kind) {
            (Some(ty), ..) => self.construct(ty, arguments, at),
            (_, Some(uniform), _) => self.call_subroutine(uniform, &arguments, at),
            (.., ast::ExprKind::Name(symbol)) => self.call_by_name(symbol, &arguments, at),
            _ => Err(Reported),
        }
    }

    fn method(&mut self, base: ast::ExprId, method: Symbol, arguments: usize, at: Position) -> Result<Value> {
        ensure!(self, self.text(method) == "length", at, "there is no method `{}`", self.text(method));
        ensure!(self, arguments == 0, at, "the method `length` takes no arguments");
        let base = self.whole(base)?;
        self.length(base, at)
    }

    fn is_subroutine_uniform(&self, symbol: Symbol) -> bool {
        let is_subroutine = |variable: mgl_ir::VarId| matches!(self.module[variable].ty, Type::Subroutine(_));
        matches!(self.scopes.get(symbol), Some(&Binding::Variable(variable)) if is_subroutine(variable))
    }

    pub(super) fn builtin_function(&mut self, symbol: Symbol) -> Option<Builtin> {
        let name = self.text(symbol);
        *self.functions.builtins.entry(symbol).or_insert_with(|| {
            functions::named(name).map(Builtin::Forms).or_else(|| TextureFunction::named(name).map(Builtin::Texture))
        })
    }

    /// The overload of a built-in function that takes arguments of these types.
    pub(super) fn builtin_overload(&self, builtin: Builtin, types: &[Type], reach: Reach) -> Option<Overload> {
        match builtin {
            Builtin::Forms(forms) => self.find_form(forms, types, reach).map(Overload::Form),
            Builtin::Texture(function) => {
                self.find_texture(&function, types, reach).map(|signature| Overload::Texture(function, signature))
            }
        }
    }

    fn call_by_name(&mut self, symbol: Symbol, arguments: &[Value], at: Position) -> Result<Value> {
        let (name, mut builtin) = (self.text(symbol), self.builtin_function(symbol));
        let is_declared = self.functions.has(symbol);
        match self.scopes.get(symbol) {
            Some(Binding::Faulty) => return Err(Reported),
            _ if !is_declared && builtin.is_none() => fail!(self, at, "there is no function `{name}`"),
            Some(_) if self.dialect.version != 110 => tolerate!(self, at, "a variable hides the function `{name}`"),
            _ => {}
        }
        // Until GLSL 1.30, a shader's own function hides all the built-in ones of its name.
        if is_declared && self.dialect.options.strict && !self.dialect.is_at_least(130, 100) {
            builtin = None;
        }
        let types: SmallVec<[Type; 4]> = arguments.iter().map(|&argument| self.ty(argument).clone()).collect();
        for reach in [Reach::Declared, Reach::Forgiven] {
            let own = if is_declared { self.own_overload(symbol, &types, reach, at)? } else { None };
            let overload = builtin.and_then(|builtin| self.builtin_overload(builtin, &types, reach));
            match (own, overload) {
                (Some((function, true)), _) => return self.call_function(function, arguments, at),
                (Some((function, _)), overload) if !overload.as_ref().is_some_and(|found| found.is_exact(&types)) => {
                    return self.call_function(function, arguments, at);
                }
                (_, Some(Overload::Form(instance))) => return self.call_form(name, &instance, arguments, at),
                (_, Some(Overload::Texture(function, signature))) => {
                    return self.call_texture(name, &function, &signature, arguments, at);
                }
                _ => {}
            }
        }
        let types = types.iter().take(16).map(Type::to_string).collect::<Vec<_>>().join(", ");
        let (stage, version) = (self.stage().name(), self.dialect.name());
        fail!(self, at, "there is no function `{name}({types})` in a {stage} shader of {version}")
    }

    pub(super) fn accepts(&self, parameter: &Type, direction: Direction, argument: &Type, reach: Reach) -> bool {
        (direction == Direction::Out || self.converts(argument, parameter, reach))
            && (direction == Direction::In || self.converts(parameter, argument, reach))
    }

    /// The best of the shader's own functions for a call, and whether it needs no conversion.
    fn own_overload(
        &self,
        name: Symbol,
        types: &[Type],
        reach: Reach,
        at: Position,
    ) -> Result<Option<(FunctionId, bool)>> {
        let mut fitting = SmallVec::<[(FunctionId, &[Parameter]); 4]>::new();
        for (function, parameters) in self.functions.overloads(name).filter(|(_, list)| list.len() == types.len()) {
            let mut pairs = parameters.iter().zip(types);
            if pairs.clone().all(|(parameter, ty)| parameter.ty == *ty) {
                return Ok(Some((function, true)));
            }
            if pairs.all(|(parameter, ty)| self.accepts(&parameter.ty, parameter.direction, ty, reach)) {
                fitting.push((function, parameters));
            }
        }
        let beats = |first: &[Parameter], second: &[Parameter]| {
            let mut ranks = types.iter().zip(first).zip(second).map(|((ty, first), second)| rank(ty, first, second));
            ranks.clone().all(Ordering::is_le) && ranks.any(Ordering::is_lt)
        };
        let Some(best) = fitting.iter().reduce(|best, next| if beats(next.1, best.1) { next } else { best }) else {
            return Ok(None);
        };
        if fitting.len() > 1 {
            let name = self.text(name);
            let is_best = fitting.iter().all(|other| other.0 == best.0 || beats(best.1, other.1));
            ensure!(self, is_best, at, "the call of `{name}` fits several overloads equally well");
            self.dialect.require(GPU_SHADER_5, at, format_args!("choosing among inexact overloads of `{name}`"));
        }
        Ok(Some((best.0, false)))
    }

    fn call_function(&mut self, function: FunctionId, arguments: &[Value], at: Position) -> Result<Value> {
        self.functions.note_call(self.function, function, at);
        let (parameters, result) = (self.functions.parameters(function), self.module[function].result.clone());
        self.invoke(Callee::Function(function), &parameters, result, arguments, at)
    }

    pub(super) fn invoke(
        &mut self,
        callee: Callee,
        parameters: &[Parameter],
        result: Type,
        arguments: &[Value],
        at: Position,
    ) -> Result<Value> {
        let (mut passed, mut converted) = (Operands::new(), Vec::new());
        for (parameter, &argument) in parameters.iter().zip(arguments) {
            if parameter.direction != Direction::Out {
                self.note_read(argument)?;
            }
            if parameter.direction == Direction::In {
                // GLSL 4.20 made `restrict` the one qualifier that a call may take away.
                let may_relax = self.dialect.admits(gate!(420, 310));
                self.check_image_access(
                    parameter.flags | if may_relax { Flags::RESTRICT } else { Flags::empty() },
                    argument,
                )?;
                passed.push(self.convert(argument, &parameter.ty)?.id);
                continue;
            }
            let place = self.note_write(argument)?;
            let place = self.pin(place, at);
            if *self.ty(argument) == parameter.ty {
                passed.push(place);
            } else {
                ensure!(self, parameter.direction == Direction::Out, argument.at, "expected `{}`", parameter.ty);
                let (_, received) = self.temporary(parameter.ty.clone(), at);
                passed.push(received);
                converted.push((place, Value::computed(received, argument.at)));
            }
        }
        let (variable, value) = match result {
            Type::Void => (None, self.void(at)),
            _ => {
                let (variable, id) = self.temporary(result, at);
                (Some(variable), id)
            }
        };
        self.emit(StatementKind::Call { callee, arguments: passed, result: variable }, at);
        for (place, output) in converted {
            self.store_converted(place, output)?;
        }
        Ok(Value::computed(value, at))
    }

    /// Writes a function's output to the place given for it.
    pub(super) fn store_converted(&mut self, place: ExprId, value: Value) -> Result<()> {
        let value = self.convert(value, &self.module.ty(place).clone())?;
        self.store(place, value.id, value.at);
        Ok(())
    }

    /// What a call gives that gives nothing. No statement ever refers to it.
    pub(super) fn void(&mut self, at: Position) -> ExprId {
        self.module.build(at.into()).construct(Type::Void, &[])
    }

    /// Checks that passing an image takes away none of its memory qualifiers.
    pub(super) fn check_image_access(&self, parameter: Flags, argument: Value) -> Result<()> {
        if let (Type::Image(_), Some(place)) = (self.ty(argument).innermost(), argument.place) {
            let lost = (self.flags_of(place) & Flags::MEMORY) - parameter;
            if let Some((name, _)) = lost.iter_names().next() {
                fail!(self, argument.at, "this function cannot take an image that is `{}`", name.to_lowercase());
            }
        }
        Ok(())
    }
}

impl Overload {
    /// Whether arguments of these types need no conversion.
    pub fn is_exact(&self, types: &[Type]) -> bool {
        match self {
            Self::Form(instance) => instance.parameters.iter().map(|(ty, _)| ty).eq(types),
            Self::Texture(_, signature) => signature.parameters.iter().map(|(_, ty)| ty).eq(&types[1..]),
        }
    }
}
