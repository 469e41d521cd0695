//! The instructions inside a block: where each result is kept, and those that have effects.

use mgl_ir::{Barrier, Callee, Direction, ExprId, ExprKind, Operands, StatementKind, Type};
use rspirv::spirv::{Decoration, MemorySemantics, Op, Scope};

use super::words::Instruction;
use super::{Reader, Result, Value};

impl Reader<'_, '_> {
    /// The local that holds an instruction's result, or with `is_inlet` the one that a phi's predecessors write.
    pub(super) fn local(&mut self, at: &Instruction, is_inlet: bool) -> Result<ExprId> {
        let ty = self.result_type(at)?;
        self.check_variable_size(at)?;
        let name = if at.op == Op::Variable { self.annotations.name((at.id, None)) } else { "".into() };
        Ok(self.b.var(*self.locals.entry((at.id, is_inlet)).or_insert_with(|| self.b.local(name, ty))))
    }

    /// Gives an instruction's id a value, as it is now.
    pub(super) fn define(&mut self, at: &Instruction, value: ExprId) -> Result<()> {
        let mut kept = value;
        if !self.b.ty(value).contains_opaque() && self.b.module().as_constant(value).is_none() {
            kept = self.local(at, false)?;
            self.store(at, kept, value)?;
        }
        self.values.insert(at.id, Value::Expr(kept));
        Ok(())
    }

    pub(super) fn instruction(&mut self, at: &Instruction) -> Result<()> {
        let b = self.b.at(at.span());
        let value = match at.op {
            Op::Phi => self.local(at, true)?,
            Op::Undef => b.constant(self.constant(at)?),
            Op::FunctionCall => return self.call(at),
            Op::ExtInst if Some(at.word(0)?) != self.glsl_std && self.result_type(at)? == Type::Void => return Ok(()),
            Op::EmitVertex | Op::EndPrimitive | Op::EmitStreamVertex | Op::EndStreamPrimitive => {
                let stream = if at.operands.is_empty() { 0 } else { self.number(at, 0)? };
                let is_vertex = matches!(at.op, Op::EmitVertex | Op::EmitStreamVertex);
                b.push(if is_vertex {
                    StatementKind::EmitVertex { stream }
                } else {
                    StatementKind::EndPrimitive { stream }
                });
                return Ok(());
            }
            Op::MemoryBarrier => return self.memory_barrier(at, 0),
            Op::ControlBarrier => {
                self.memory_barrier(at, 1)?;
                b.push(StatementKind::Barrier(Barrier::Control));
                return Ok(());
            }
            _ if self.memory(at)? || self.image(at)? => return Ok(()),
            _ => self.compute(at)?,
        };
        if self.annotations.has(at.id, Decoration::NoContraction) {
            let expr = &mut b.module().expressions[value];
            expr.precise = matches!(expr.kind, ExprKind::Binary(..) | ExprKind::Intrinsic(..));
        }
        self.define(at, value)
    }

    fn memory_barrier(&self, at: &Instruction, first: usize) -> Result<()> {
        let semantics = MemorySemantics::from_bits_truncate(self.number(at, first + 1)?);
        let outside =
            MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY | MemorySemantics::ATOMIC_COUNTER_MEMORY;
        let barrier = match semantics.intersects(outside) {
            true if self.number(at, first)? == Scope::Workgroup as u32 => Barrier::Group,
            true => Barrier::Memory,
            false if semantics.contains(MemorySemantics::WORKGROUP_MEMORY) => Barrier::Shared,
            false => return Ok(()),
        };
        self.b.push(StatementKind::Barrier(barrier));
        Ok(())
    }

    fn call(&mut self, at: &Instruction) -> Result<()> {
        let function = *self.functions.get(&at.word(0)?).ok_or_else(|| at.error("the callee is no function"))?;
        let mut arguments = Operands::new();
        for &id in at.rest(1) {
            if !matches!(self.lookup(at, id)?, Value::Sampler) {
                arguments.push(self.expr(at, id)?);
            }
        }
        // A pointer to something read-only is passed as a copy that is thrown away.
        let directions = self.b.module().directions(Callee::Function(function));
        for (argument, direction) in arguments.iter_mut().zip(directions) {
            if direction == Direction::InOut && !self.b.module().is_writable(*argument) {
                *argument = self.b.keep_variable("", *argument);
            }
        }
        self.b.call(function, &arguments).map_or(Ok(()), |result| self.define(at, result))
    }
}
