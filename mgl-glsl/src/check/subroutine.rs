//! Subroutine types, the functions that belong to them, and calls through their uniforms (GLSL 4.60 §6.1.2).

use mgl_ir::{Callee, Subroutine, SubroutineType, Type};

use super::Checker;
use super::function::Signature;
use super::qualifiers::Declared;
use super::resource::UNIFORM_LOCATIONS;
use super::scope::Binding;
use super::value::Value;
use crate::ast::{self, Name};
use crate::bounds;
use crate::log::Result;
use crate::token::Position;

impl Checker<'_> {
    pub(super) fn subroutine_type(&mut self, name: Name, signature: Signature) -> Result<()> {
        let text = mgl_ir::Name::from(self.text(name.symbol));
        self.declare(name, Binding::Type(Type::Subroutine(text.clone())))?;
        let parameters =
            signature.parameters.iter().map(|parameter| (parameter.direction, parameter.ty.clone())).collect();
        self.module.subroutine_types.push(SubroutineType {
            name: text.clone(),
            parameters,
            result: signature.result.clone(),
        });
        self.functions.subroutine_types.insert(text, signature);
        Ok(())
    }

    /// What `subroutine(a, b)` says of a function.
    pub(super) fn subroutine(
        &self,
        function: &ast::Function,
        declared: &Declared,
        signature: &Signature,
    ) -> Result<Subroutine> {
        let (text, at) = (self.text(function.name.symbol), function.name.at);
        ensure!(self, function.body.is_some(), at, "the subroutine `{text}` needs a body");
        let mut types = Vec::new();
        for name in &function.qualifiers.subroutine_types {
            let ty = self.text(name.symbol);
            let Some(wanted) = self.functions.subroutine_types.get(ty) else {
                fail!(self, name.at, "`{ty}` is not a subroutine type")
            };
            ensure!(self, wanted == signature, at, "`{text}` does not have the parameters and result of `{ty}`");
            types.push(ty.into());
        }
        if let Some(index) = declared.ir.index {
            self.dialect.require(UNIFORM_LOCATIONS, at, "an index for a subroutine");
            let count = self.limits.max_subroutines;
            ensure!(self, index < count, at, "a subroutine's index must be less than {count}");
        }
        Ok(Subroutine { types, index: declared.ir.index })
    }

    pub(super) fn call_subroutine(&mut self, uniform: Value, arguments: &[Value], at: Position) -> Result<Value> {
        let ty = self.ty(uniform);
        let signature = if let Type::Subroutine(name) = ty { self.functions.subroutine_types.get(name) } else { None };
        let Some(Signature { parameters, result, .. }) = signature.cloned() else {
            fail!(self, at, "`{ty}` cannot be called")
        };
        ensure!(self, parameters.len() == arguments.len(), at, "`{ty}` takes {} arguments", parameters.len());
        self.functions.subroutine_calls += 1;
        self.invoke(Callee::Subroutine(uniform.id), &parameters, result, arguments, at)
    }

    pub(super) fn check_subroutine_choices(&self) -> Result<()> {
        let searched = self.module.functions.len() + self.module.subroutine_types.len();
        let choices = self.functions.subroutine_calls.saturating_mul(searched);
        let (limit, at) = (bounds::SUBROUTINE_CHOICES, Position::START);
        ensure!(
            self,
            choices <= limit,
            at,
            "subroutine calls times functions and subroutine types exceed the limit of {limit}"
        );
        Ok(())
    }
}
