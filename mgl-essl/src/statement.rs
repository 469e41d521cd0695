//! Functions and statements. Locals are declared at the head of their function, so no jump can skip a declaration.

use mgl_ir::visit::{any_expression, any_statement};
use mgl_ir::{
    AtomicOp, AtomicTarget, Barrier, Callee, Case, Direction, ExprId, Flags, FunctionId, Scalar, ScalarKind, Stage,
    Statement, StatementKind, Storage, Type,
};

use crate::extensions::Feature;
use crate::{Version, Writer};

/// Deeper blocks are not indented further, or a long `else if` chain would be mostly spaces.
const DEEPEST_INDENT: usize = 16;

impl Writer<'_> {
    pub(crate) fn function(&mut self, id: FunctionId) {
        let module = self.module;
        let function = &module[id];
        let Some(body) = &function.body else { return self.refuse(format_args!("the undefined `{}`", function.name)) };
        let head = format!("{} {}", self.declarator(&function.result, ""), self.function_name(id));
        self.call(&head, &function.parameters, |this, &parameter| {
            this.put(match module[parameter].storage {
                Storage::Parameter(Direction::Out) => "out ",
                Storage::Parameter(Direction::InOut) => "inout ",
                _ if module[parameter].qualifiers.flags.intersects(Flags::MEMORY) => {
                    return this.refuse("an image parameter");
                }
                _ => "",
            });
            let name = this.variable_name(parameter);
            this.put_declarator(&module[parameter].ty, &name);
        });
        self.put(" {\n");
        let code = self.capture(|this| this.block(body));
        self.locals.sort_unstable();
        for local in std::mem::take(&mut self.locals) {
            let name = std::mem::take(&mut self.names[local.index()]);
            self.put("  ");
            self.define(&module[local], &name);
        }
        self.put(&code);
        if function.result != Type::Void
            && !matches!(body.last(), Some(Statement { kind: StatementKind::Return(_), .. }))
        {
            let declarator = self.declarator(&function.result, "mgl_nothing");
            self.put(&format!("  {declarator};\n  return mgl_nothing;\n"));
        }
        self.put("}\n");
    }

    fn indent(&mut self) {
        self.text.extend(std::iter::repeat_n("  ", self.depth.min(DEEPEST_INDENT)));
    }

    fn line(&mut self, text: &str) {
        self.indent();
        self.put(text);
        self.put("\n");
    }

    fn block(&mut self, block: &[Statement]) {
        self.depth += 1;
        for statement in block {
            self.indent();
            self.statement(&statement.kind);
            self.put("\n");
        }
        self.depth -= 1;
    }

    fn braced(&mut self, block: &[Statement]) {
        self.put(" {\n");
        self.block(block);
        self.indent();
        self.put("}");
    }

    fn statement(&mut self, statement: &StatementKind) {
        match statement {
            StatementKind::If { condition, accept, reject } => {
                self.call("if ", [*condition], Self::expression);
                self.braced(accept);
                match &reject[..] {
                    [] => {}
                    [Statement { kind: next @ StatementKind::If { .. }, .. }] => {
                        self.put(" else ");
                        self.statement(next);
                    }
                    _ => {
                        self.put(" else");
                        self.braced(reject);
                    }
                }
            }
            StatementKind::Loop { body, continuing } => self.repeat(body, continuing),
            StatementKind::Switch { selector, cases } => self.switch(*selector, cases),
            StatementKind::Store { value, .. } | StatementKind::Return(Some(value)) if self.is_precise(*value) => {
                // ESSL can only call a variable precise, so the value passes through one.
                let declarator = self.declarator(self.module.ty(*value), "mgl_exact");
                self.put(&format!("{{ precise {declarator} = "));
                self.expression(*value);
                self.put("; ");
                self.destination(statement);
                self.put("mgl_exact; }");
            }
            _ => {
                self.simple(statement);
                self.put(";");
            }
        }
    }

    fn is_precise(&self, value: ExprId) -> bool {
        self.says_precise && any_expression(self.module, value, &mut |expr| self.module[expr].precise)
    }

    /// What comes before a statement's value.
    fn destination(&mut self, statement: &StatementKind) {
        match (statement, statement.result()) {
            (StatementKind::Store { place, .. }, _) => self.expression(*place),
            (StatementKind::Return(Some(_)), _) => return self.put("return "),
            (_, Some(result)) => self.variable(result),
            _ => return,
        }
        self.put(" = ");
    }

    /// A statement without blocks, and without its semicolon.
    fn simple(&mut self, statement: &StatementKind) {
        self.destination(statement);
        match statement {
            StatementKind::Store { value, .. } | StatementKind::Return(Some(value)) => self.expression(*value),
            StatementKind::Call { callee: Callee::Function(function), arguments, .. } => {
                self.call(&self.function_name(*function), arguments.iter().copied(), Self::expression);
            }
            StatementKind::Atomic { op, target, .. } => self.atomic(*op, *target, &statement.operands()),
            StatementKind::ImageStore { .. } => self.call("imageStore", statement.operands(), Self::expression),
            StatementKind::Break => self.put("break"),
            StatementKind::Continue => self.put("continue"),
            StatementKind::Return(None) => self.put("return"),
            StatementKind::Discard => self.put("discard"),
            StatementKind::Barrier(barrier) => self.put(self.barrier(*barrier)),
            StatementKind::EmitVertex { stream: 0 } => self.put("EmitVertex()"),
            StatementKind::EndPrimitive { stream: 0 } => self.put("EndPrimitive()"),
            _ => self.refuse("a vertex stream or a subroutine call"),
        }
    }

    fn barrier(&self, barrier: Barrier) -> &'static str {
        let is_compute = self.module.stage == Stage::Compute;
        match barrier {
            // There is no memory that a shader could write.
            _ if self.version == Version::Es300 => "",
            Barrier::Control if is_compute => "memoryBarrierShared(); barrier()",
            Barrier::Control => "barrier()",
            Barrier::AtomicCounter | Barrier::Buffer => "memoryBarrierBuffer()",
            Barrier::Image => "memoryBarrierImage()",
            Barrier::Shared if is_compute => "memoryBarrierShared()",
            Barrier::Group if is_compute => "groupMemoryBarrier()",
            _ => "memoryBarrier()",
        }
    }

    fn atomic(&mut self, op: AtomicOp, target: AtomicTarget, operands: &[ExprId]) {
        let is_image = matches!(target, AtomicTarget::Texel(_));
        if is_image {
            self.require(Feature::ImageAtomics);
        }
        let (suffix, before_value) = match op {
            AtomicOp::Subtract => ("Add".into(), "-"),
            AtomicOp::Load => ("Or".into(), ""),
            AtomicOp::CompareSwap => ("CompSwap".into(), ""),
            _ => (format!("{op:?}"), ""),
        };
        let name = if is_image { "imageAtomic" } else { "atomic" }.to_owned() + &suffix;
        self.call(&name, operands.iter().enumerate(), |this, (index, &operand)| match op {
            _ if index + 1 < operands.len() => this.expression(operand),
            AtomicOp::Load => {
                this.scalar(Scalar::from_bits(this.module.ty(operand).kind().unwrap_or(ScalarKind::Uint), 0))
            }
            _ => {
                this.put(before_value);
                this.operand(operand);
            }
        });
    }

    /// Writes a `for` loop where it can, since that is what drivers know how to unroll.
    fn repeat(&mut self, body: &[Statement], continuing: &[Statement]) {
        let is_expression =
            |step: &Statement| matches!(step.kind, StatementKind::Store { value, .. } if !self.is_precise(value));
        if continuing.iter().all(is_expression) {
            let exit = body.first().and_then(|first| first.kind.break_condition());
            self.put("for (; ");
            exit.into_iter().for_each(|exit| self.negation(exit));
            self.put(";");
            for (index, step) in continuing.iter().enumerate() {
                self.put(if index == 0 { " " } else { ", " });
                self.simple(&step.kind);
            }
            self.put(")");
            return self.braced(&body[usize::from(exit.is_some())..]);
        }
        if !any_statement(body, |statement| statement.kind == StatementKind::Continue) {
            self.put("for (;;) {\n");
            self.block(body);
            self.block(continuing);
        } else {
            let again = format!("mgl_again{}", self.depth);
            self.put(&format!("for (bool {again} = false;; {again} = true) {{\n"));
            self.depth += 1;
            self.line(&format!("if ({again}) {{"));
            self.block(continuing);
            self.line("}");
            self.depth -= 1;
            self.block(body);
        }
        self.indent();
        self.put("}");
    }

    fn switch(&mut self, selector: ExprId, cases: &[Case]) {
        let kind = self.module.ty(selector).kind().unwrap_or(ScalarKind::Int);
        self.call("switch ", [selector], Self::expression);
        self.put(" {\n");
        for case in cases {
            for &label in &case.labels {
                let label = self.capture(|this| this.scalar(Scalar::from_bits(kind, label.into())));
                self.line(&format!("case {label}:"));
            }
            if case.is_default {
                self.line("default:");
            }
            self.block(&case.body);
        }
        match cases.last() {
            None => self.line("default: break;"),
            Some(last) if last.body.is_empty() => self.line("  break;"),
            Some(_) => {}
        }
        self.indent();
        self.put("}");
    }
}
