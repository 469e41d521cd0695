//! Functions and calls. `in` parameters pass by value; the others through a copy that the caller owns, as GLSL says.

use mgl_ir::{Direction, ExprId, FunctionId, Storage, Type, VarId};
use rspirv::spirv::{Op, StorageClass, Word};

use super::binary::Section;
use super::{Result, Writer, refuse};

/// The function being written.
#[derive(Default)]
pub(super) struct Body {
    pub variables: Section,
    pub code: Section,
    /// The open basic block; `None` after a jump.
    pub label: Option<Word>,
    pub break_targets: Vec<Word>,
    pub continue_targets: Vec<Word>,
    locals: Vec<VarId>,
}

impl Writer<'_> {
    pub(super) fn function_id(&mut self, function: FunctionId) -> Word {
        *self.functions.entry(function).or_insert_with(|| {
            self.unwritten.push(function);
            self.binary.id()
        })
    }

    pub(super) fn function(&mut self, id: FunctionId) -> Result<()> {
        let module = self.module;
        let function = &module[id];
        let Some(block) = &function.body else { return refuse(format!("`{}` is not defined", function.name)) };
        let mut signature = vec![self.ty(&function.result)];
        let mut head = Section::default();
        for &parameter in &function.parameters {
            let variable = &module[parameter];
            if variable.ty.contains_opaque() {
                return refuse(format!("`{}` has an opaque parameter and was not inlined", function.name));
            }
            let (mut ty, argument) = (self.ty(&variable.ty), self.binary.id());
            if variable.storage == Storage::Parameter(Direction::In) {
                let copy = self.pointer_of(parameter)?;
                self.emit(Op::Store, &[copy, argument]);
            } else {
                ty = self.pointer_type(StorageClass::Function, ty);
                self.variables[parameter.index()] = argument;
            }
            head.push(Op::FunctionParameter, &[ty, argument], &[]);
            signature.push(ty);
        }
        let first = self.binary.id();
        head.push(Op::Label, &[first], &[]);
        self.body.label = Some(first);
        self.block(block)?;
        if self.body.label.is_some() && function.result == Type::Void {
            self.emit(Op::Return, &[]);
        } else if self.body.label.is_some() {
            let nothing = self.null(&function.result);
            self.emit(Op::ReturnValue, &[nothing]);
        }
        self.emit(Op::FunctionEnd, &[]);

        let (ty, id) = (self.binary.declare(Op::TypeFunction, None, &signature), self.function_id(id));
        let mut body = std::mem::take(&mut self.body);
        body.locals.iter().for_each(|local| self.variables[local.index()] = 0);
        self.binary.functions.push(Op::Function, &[signature[0], id, 0, ty], &[]);
        for section in [&mut head, &mut body.variables, &mut body.code] {
            self.binary.functions.append(section);
        }
        Ok(())
    }

    /// A variable's pointer. A local is declared at its first mention.
    pub(super) fn pointer_of(&mut self, id: VarId) -> Result<Word> {
        let variable = &self.module[id];
        if self.variables[id.index()] == 0 {
            if variable.storage.is_global() || variable.ty.contains_opaque() {
                return refuse(format!("`{} {}` is used but cannot be declared", variable.ty, variable.name));
            }
            let first = self.first_value(variable);
            self.variables[id.index()] = self.temporary(&variable.ty, first);
            self.body.locals.push(id);
        }
        Ok(self.variables[id.index()])
    }

    pub(super) fn temporary(&mut self, ty: &Type, first: Option<Word>) -> Word {
        let (ty, id) = (self.ty(ty), self.binary.id());
        let pointer = self.pointer_type(StorageClass::Function, ty);
        self.body.variables.push(Op::Variable, &[pointer, id, StorageClass::Function as Word], first.as_slice());
        id
    }

    pub(super) fn call(&mut self, function: FunctionId, arguments: &[ExprId]) -> Result<Word> {
        let module = self.module;
        let (mut operands, mut copies) = (vec![self.function_id(function)], Vec::new());
        for (&argument, &parameter) in arguments.iter().zip(&module[function].parameters) {
            let storage = module[parameter].storage;
            if storage == Storage::Parameter(Direction::In) {
                operands.push(self.value(argument)?);
                continue;
            }
            let (place, copy) = (self.place(argument)?, self.temporary(module.ty(argument), None));
            if storage == Storage::Parameter(Direction::InOut) {
                let value = self.load(&place);
                self.emit(Op::Store, &[copy, value]);
            }
            operands.push(copy);
            copies.push((place, copy, module.ty(argument)));
        }
        let result = self.compute(Op::FunctionCall, &module[function].result, &operands);
        for (place, copy, ty) in copies {
            let value = self.compute(Op::Load, ty, &[copy]);
            self.store(&place, value);
        }
        Ok(result)
    }
}
