//! Statements. The IR's control flow is SPIR-V's own, so each construct is its header, its blocks and its merge.

use mgl_ir::{
    AtomicOp, AtomicTarget, Barrier, Callee, Case, ExprId, ExprKind, Scalar, ScalarKind, Stage, Statement,
    StatementKind, Type, UnaryOp,
};
use rspirv::spirv::{Capability, MemorySemantics, Op, Scope, StorageClass, Word};

use super::{Result, Writer, refuse};
use crate::names::{ATOMICS, lookup};

impl Writer<'_> {
    pub(super) fn block(&mut self, block: &[Statement]) -> Result<()> {
        for statement in block {
            if self.body.label.is_none() || self.binary.is_full() {
                break;
            }
            self.moment += 1;
            self.statement(&statement.kind)?;
        }
        Ok(())
    }

    pub(super) fn open(&mut self, label: Word) {
        self.emit(Op::Label, &[label]);
        self.body.label = Some(label);
        self.moment += 1;
    }

    /// Ends the open basic block, if there is one.
    pub(super) fn close(&mut self, op: Op, operands: &[Word]) {
        if self.body.label.take().is_some() {
            self.emit(op, operands);
        }
    }

    fn statement(&mut self, statement: &StatementKind) -> Result<()> {
        let mut result = None;
        match statement {
            StatementKind::Store { place, value } => {
                let (place, value) = (self.place(*place)?, self.value(*value)?);
                self.store(&place, value);
            }
            StatementKind::Call { callee: Callee::Function(function), arguments, .. } => {
                result = Some(self.call(*function, arguments)?);
            }
            StatementKind::Call { .. } => return refuse("a subroutine call was not lowered"),
            StatementKind::Atomic { op, target, value, compare, .. } => {
                result = Some(self.atomic(*op, *target, *value, *compare)?);
            }
            StatementKind::ImageStore { texel, value } => self.image_store(*texel, *value)?,
            StatementKind::If { condition, accept, reject } => self.branch(*condition, accept, reject)?,
            StatementKind::Loop { body, continuing } => self.repeat(body, continuing)?,
            StatementKind::Switch { selector, cases } => self.switch(*selector, cases)?,
            StatementKind::Break | StatementKind::Continue => {
                let is_break = *statement == StatementKind::Break;
                let targets = if is_break { &self.body.break_targets } else { &self.body.continue_targets };
                let Some(&target) = targets.last() else { return refuse("a jump is outside any loop") };
                self.close(Op::Branch, &[target]);
            }
            StatementKind::Return(None) => self.close(Op::Return, &[]),
            StatementKind::Return(Some(value)) => {
                let value = self.value(*value)?;
                self.close(Op::ReturnValue, &[value]);
            }
            StatementKind::Discard => self.close(Op::Kill, &[]),
            StatementKind::Barrier(barrier) => self.barrier(*barrier),
            StatementKind::EmitVertex { stream } => self.on_stream(*stream, Op::EmitVertex, Op::EmitStreamVertex),
            StatementKind::EndPrimitive { stream } => self.on_stream(*stream, Op::EndPrimitive, Op::EndStreamPrimitive),
        }
        if let (Some(value), Some(local)) = (result, statement.result()) {
            let pointer = self.pointer_of(local)?;
            self.emit(Op::Store, &[pointer, value]);
        }
        Ok(())
    }

    /// Branches on a condition, looking through a negation.
    fn fork(&mut self, condition: ExprId, merge: Option<Word>, accept: Word, reject: Word) -> Result<()> {
        if let ExprKind::Unary(UnaryOp::Not, inner) = self.module[condition].kind {
            return self.fork(inner, merge, reject, accept);
        }
        let condition = self.value(condition)?;
        if let Some(merge) = merge {
            self.emit(Op::SelectionMerge, &[merge, 0]);
        }
        self.close(Op::BranchConditional, &[condition, accept, reject]);
        Ok(())
    }

    fn branch(&mut self, condition: ExprId, accept: &[Statement], reject: &[Statement]) -> Result<()> {
        let (merge, first) = (self.binary.id(), self.binary.id());
        let second = if reject.is_empty() { merge } else { self.binary.id() };
        self.fork(condition, Some(merge), first, second)?;
        for (label, block) in [(first, accept), (second, reject)] {
            if label != merge {
                self.open(label);
                self.block(block)?;
                self.close(Op::Branch, &[merge]);
            }
        }
        self.open(merge);
        Ok(())
    }

    fn repeat(&mut self, body: &[Statement], continuing: &[Statement]) -> Result<()> {
        let [header, first, step, merge] = [(); 4].map(|()| self.binary.id());
        self.close(Op::Branch, &[header]);
        self.open(header);
        self.emit(Op::LoopMerge, &[merge, step, 0]);
        self.close(Op::Branch, &[first]);
        self.open(first);
        self.body.break_targets.push(merge);
        self.body.continue_targets.push(step);
        self.block(body)?;
        self.body.break_targets.pop();
        self.body.continue_targets.pop();
        self.close(Op::Branch, &[step]);
        self.open(step);
        match continuing.split_last().and_then(|(last, rest)| Some((last.kind.break_condition()?, rest))) {
            Some((condition, rest)) => {
                self.block(rest)?;
                self.moment += 1;
                self.fork(condition, None, merge, header)?;
            }
            None => {
                self.block(continuing)?;
                self.close(Op::Branch, &[header]);
            }
        }
        self.open(merge);
        Ok(())
    }

    fn switch(&mut self, selector: ExprId, cases: &[Case]) -> Result<()> {
        let labels: Vec<_> = (0..=cases.len()).map(|_| self.binary.id()).collect();
        let merge = labels[cases.len()];
        let default = cases.iter().position(|case| case.is_default).map_or(merge, |index| labels[index]);
        let mut operands = vec![self.value(selector)?, default];
        for (case, &label) in cases.iter().zip(&labels).filter(|(case, _)| !case.is_default) {
            operands.extend(case.labels.iter().flat_map(|&value| [value, label]));
        }
        self.emit(Op::SelectionMerge, &[merge, 0]);
        self.close(Op::Switch, &operands);
        self.body.break_targets.push(merge);
        for (case, pair) in cases.iter().zip(labels.windows(2)) {
            self.open(pair[0]);
            self.block(&case.body)?;
            self.close(Op::Branch, &[pair[1]]);
        }
        self.body.break_targets.pop();
        self.open(merge);
        Ok(())
    }

    fn atomic(&mut self, op: AtomicOp, target: AtomicTarget, value: ExprId, compare: Option<ExprId>) -> Result<Word> {
        let (pointer, ty) = match target {
            AtomicTarget::Place(place) => {
                let place = self.place(place)?;
                (self.pointer(&place), place.ty)
            }
            AtomicTarget::Texel(texel) => {
                let image = self.place(texel.image)?;
                let ty = Type::Scalar(image.ty.as_image().map_or(ScalarKind::Uint, |image| image.kind));
                let sample = texel.sample.map_or(Ok(self.uint(0)), |sample| self.value(sample))?;
                let operands = [self.pointer(&image), self.value(texel.coordinate)?, sample];
                let pointee = self.ty(&ty);
                let pointer_type = self.pointer_type(StorageClass::Image, pointee);
                (self.emit_typed(Op::ImageTexelPointer, pointer_type, &operands), ty)
            }
        };
        let relaxed = self.uint(0);
        let mut operands = vec![pointer, self.uint(Scope::Device as Word), relaxed];
        match compare {
            Some(compare) => operands.extend([relaxed, self.value(value)?, self.value(compare)?]),
            None if op == AtomicOp::Load => {}
            None => operands.push(self.value(value)?),
        }
        let instruction = match op {
            AtomicOp::Min if ty == Type::INT => Op::AtomicSMin,
            AtomicOp::Max if ty == Type::INT => Op::AtomicSMax,
            _ => lookup(ATOMICS, op).unwrap_or(Op::Nop),
        };
        Ok(self.compute(instruction, &ty, &operands))
    }

    fn barrier(&mut self, barrier: Barrier) {
        let (buffers, images) = (MemorySemantics::UNIFORM_MEMORY, MemorySemantics::IMAGE_MEMORY);
        let shared = MemorySemantics::WORKGROUP_MEMORY;
        let is_compute = self.module.stage == Stage::Compute;
        let (scope, memory) = match barrier {
            Barrier::Control if !is_compute => (Scope::Invocation, MemorySemantics::empty()),
            Barrier::Control => (Scope::Workgroup, shared),
            Barrier::Memory => (Scope::Device, buffers | images | shared),
            Barrier::AtomicCounter | Barrier::Buffer => (Scope::Device, buffers),
            Barrier::Shared => (Scope::Device, shared),
            Barrier::Image => (Scope::Device, images),
            Barrier::Group => (if is_compute { Scope::Workgroup } else { Scope::Device }, buffers | images | shared),
        };
        let semantics = if memory.is_empty() { memory } else { memory | MemorySemantics::ACQUIRE_RELEASE };
        let operands = [Scope::Workgroup as Word, scope as Word, semantics.bits()].map(|word| self.uint(word));
        match barrier {
            Barrier::Control => self.emit(Op::ControlBarrier, &operands),
            _ => self.emit(Op::MemoryBarrier, &operands[1..]),
        }
    }

    fn on_stream(&mut self, stream: u32, first: Op, any: Op) {
        if stream == 0 {
            return self.emit(first, &[]);
        }
        self.binary.require(Capability::GeometryStreams);
        let stream = self.scalar(Scalar::Int(stream as i32));
        self.emit(any, &[stream]);
    }
}
