//! Limits on what a link takes in. Each shader is within its own, but many together, or a few declarations that are
//! taken apart into many, could still take any time and memory.

use mgl_ir::visit::for_each_statement;
use mgl_ir::{Callee, Module, StatementKind, Storage, Type};

use super::{Result, require};
use crate::lower::MAX_OPERATIONS;
use crate::varying::{interface_name, vertex_type};

/// How many shader objects a program can have.
pub const MAX_SHADER_OBJECTS: usize = 1024;
/// The scalars in all of a stage's declared inputs, or outputs: far past what a device can have active.
const MAX_VARYING_SCALARS: u64 = 4096;
/// Their names, such as `block.member[2].x`, together.
const MAX_VARYING_NAME_BYTES: u64 = 4 << 20;
const MAX_SUBROUTINE_CHOICES: usize = 1 << 18;

/// The shader objects of a link so far.
#[derive(Default)]
pub struct Objects {
    count: usize,
    operations: usize,
}

impl Objects {
    pub fn add(&mut self, object: &Module) -> Result {
        self.count += 1;
        self.operations += object.operations() + object.functions.len();
        require!(self.count <= MAX_SHADER_OBJECTS, "the program exceeds the limit of {MAX_SHADER_OBJECTS} shaders");
        require!(
            self.operations <= MAX_OPERATIONS,
            "the shaders exceed the limit of {MAX_OPERATIONS} operations together"
        );
        Ok(())
    }
}

/// The most that the name of a part of a value is longer than the value's own.
pub fn longest_suffix(ty: &Type) -> u64 {
    match ty.as_array() {
        Some(array) => "[1000]".len() as u64 + longest_suffix(&array.element),
        None => ty.members().iter().map(|it| 1 + it.name.len() as u64 + longest_suffix(&it.ty)).max().unwrap_or(0),
    }
}

/// Checks a stage whose arrays have their sizes.
pub fn check_varyings(module: &Module) -> Result {
    for (storage, side) in [(Storage::Input, "inputs"), (Storage::Output, "outputs")] {
        let (stage, mut scalars, mut name_bytes) = (module.stage.name(), 0, 0);
        for (_, variable) in module.globals_in(storage) {
            let count = u64::from(vertex_type(module.stage, variable).scalar_count().max(1));
            scalars += count;
            require!(
                scalars <= MAX_VARYING_SCALARS,
                "the {stage} shader's {side} have too many components: the limit is {MAX_VARYING_SCALARS}"
            );
            name_bytes += count * (interface_name(variable).len() as u64 + longest_suffix(&variable.ty));
            require!(
                name_bytes <= MAX_VARYING_NAME_BYTES,
                "the names in the {stage} shader's {side} exceed the limit of {MAX_VARYING_NAME_BYTES} bytes"
            );
        }
    }
    Ok(())
}

/// Each call through a subroutine uniform is matched with each function, and they may be in different objects.
pub fn check_subroutine_calls(module: &Module) -> Result {
    let mut calls = 0usize;
    for body in module.bodies().filter(|_| !module.subroutine_types.is_empty()) {
        for_each_statement(body, &mut |statement| {
            if let StatementKind::Call { callee: Callee::Subroutine(_), .. } = statement.kind {
                calls += 1;
            }
        });
    }
    require!(
        calls.saturating_mul(module.functions.len()) <= MAX_SUBROUTINE_CHOICES,
        "calls through subroutine uniforms, times functions, exceed the limit of {MAX_SUBROUTINE_CHOICES}"
    );
    Ok(())
}
