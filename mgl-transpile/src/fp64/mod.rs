//! Doubles in software, for devices that have none.
//!
//! Assumes that doubles are left only in locals, parameters and private or shared globals, and enter and leave by
//! `packDouble2x32` and its inverse. Afterwards there are none: a double is a `uvec2`, a vector an array of those, and a
//! matrix an array of columns, so indexing stays as it was. Each operation calls a library written in GLSL, from a loop
//! over the components, because drivers inline every call and compile time follows code size.

mod expressions;
#[cfg(test)]
mod tests;
mod values;

use std::cell::RefCell;
use std::sync::LazyLock;

use mgl_ir::visit::rewrite_statements;
use mgl_ir::{Builder, Direction, ExprId, ExprKind, Import, Module, ScalarKind, Stage, StatementKind, Type};

use self::values::{soft_constant, soft_type};
use crate::lower::is_too_large;

static LIBRARY: LazyLock<Module> = LazyLock::new(|| {
    let source = concat!(include_str!("arithmetic.glsl"), include_str!("functions.glsl"));
    let compiled = mgl_glsl::compile(Stage::Vertex, source.as_bytes(), &mgl_glsl::Options::default());
    compiled.module.unwrap_or_else(|| panic!("the fp64 library is part of mgl, and compiles: {}", compiled.log))
});

fn has_doubles(ty: &Type) -> bool {
    ty.contains_kind(ScalarKind::Double)
}

/// Replaces every double of a module.
pub(crate) fn soften(module: &mut Module) {
    let declares_doubles = module.variables.iter().any(|(_, variable)| has_doubles(&variable.ty));
    // Parts are not looked into: there are many of them, and their whole has their doubles.
    if !declares_doubles && !module.expressions.iter().any(|(_, it)| it.kind.base().is_none() && has_doubles(&it.ty)) {
        return;
    }
    // The old expressions keep their old types, and those say what each operation was.
    for (_, variable) in module.variables.iter_mut() {
        variable.ty = soft_type(&variable.ty);
        variable.initializer = variable.initializer.as_ref().map(soft_constant);
    }
    module.functions.iter_mut().for_each(|(_, function)| function.result = soft_type(&function.result));
    let library = RefCell::new(Import::new(&LIBRARY));
    rewrite_statements(module, |b, statement| {
        Soft { b, library: &library, done: RefCell::default() }.statement(statement);
    });
}

/// Lowers one statement.
struct Soft<'a, 'm> {
    b: &'a Builder<'m>,
    library: &'a RefCell<Import<'static>>,
    done: RefCell<rustc_hash::FxHashMap<ExprId, ExprId>>,
}

impl Soft<'_, '_> {
    /// Calls the library's `d_NAME`.
    fn call(&self, name: &str, arguments: &[ExprId]) -> ExprId {
        let found = LIBRARY.functions.iter().find(|(_, function)| function.name.strip_prefix("d_") == Some(name));
        let function = found.map(|(id, _)| self.library.borrow_mut().function(&mut self.b.module(), id));
        // The front ends allow nothing else on doubles.
        function.and_then(|function| self.b.call(function, arguments)).unwrap_or(arguments[0])
    }

    fn statement(&self, mut statement: StatementKind) {
        let b = self.b;
        if is_too_large(&b.module()) {
            return;
        }
        let mut copies = Vec::new();
        match &mut statement {
            StatementKind::Store { place, value } if self.is_scattered(*place) => {
                return self.scatter(&self.components(*place), b.keep(self.lower(*value)));
            }
            StatementKind::Call { callee, arguments, .. } => {
                let directions = b.module().directions(*callee);
                for (argument, direction) in arguments.iter_mut().zip(directions) {
                    if direction == Direction::In || !self.is_scattered(*argument) {
                        *argument = self.lower(*argument);
                    } else {
                        let components = self.components(*argument);
                        *argument = b.keep_variable("", self.lower(*argument));
                        copies.push((components, *argument));
                    }
                }
            }
            other => other.for_each_operand_mut(|operand| *operand = self.lower(*operand)),
        }
        b.push(statement);
        copies.into_iter().for_each(|(components, copy)| self.scatter(&components, copy));
    }

    /// Whether a place is several components of a vector of doubles, which are no longer one place.
    fn is_scattered(&self, place: ExprId) -> bool {
        matches!((self.b.kind(place), self.b.ty(place)), (ExprKind::Swizzle(..), Type::Vector(ScalarKind::Double, _)))
    }

    /// The lowered components that a swizzle picks.
    fn components(&self, swizzled: ExprId) -> Vec<ExprId> {
        let ExprKind::Swizzle(base, swizzle) = self.b.kind(swizzled) else { return Vec::new() };
        let base = self.b.pin(self.lower(base));
        swizzle.components().iter().map(|&component| self.b.part(base, component.into())).collect()
    }

    fn scatter(&self, places: &[ExprId], value: ExprId) {
        places.iter().zip(self.b.parts(value)).for_each(|(&place, part)| self.b.store(place, part));
    }
}
