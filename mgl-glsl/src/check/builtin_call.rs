//! Calls of the built-in functions that take no sampler.

use mgl_ir::ScalarKind::{Bool, Float, Int};
use mgl_ir::{
    AtomicOp, AtomicTarget, Barrier, BinaryOp, Constant, Dimension, Direction, ExprId, ExprKind, Flags, Intrinsic,
    Operands, Scalar, ScalarKind, Stage, StatementKind, Storage, Texel, Type, UnaryOp,
};
use smallvec::SmallVec;

use super::Checker;
use super::conversion::Reach;
use super::value::{Value, Values};
use crate::builtin::functions::{Form, Operation};
use crate::dialect::NEVER;
use crate::log::Result;
use crate::token::Position;

/// One overload out of a form.
pub struct Instance {
    form: &'static Form,
    kind: ScalarKind,
    pub parameters: SmallVec<[(Type, Direction); 4]>,
}

/// The parameters that a form has for one kind, with the sizes that the arguments suggest.
fn instantiate(form: &Form, kind: ScalarKind, arguments: &[Type]) -> Option<SmallVec<[(Type, Direction); 4]>> {
    let mut parameters = SmallVec::<[(Type, Direction); 4]>::new();
    let mut generic: Option<&Type> = None;
    let image = arguments.first().and_then(Type::as_image);
    for letter in form.pattern.bytes() {
        let argument = arguments.get(parameters.len())?;
        let mut model = || *generic.get_or_insert(argument);
        let ty = match letter {
            b'g' | b'G' => Type::vector(kind, model().rows()),
            b'v' if argument.is_vector() => Type::vector(kind, model().rows()),
            b'x' if argument.kind() == Some(kind) && (kind == Float || argument.is_scalar()) => {
                Type::vector(kind, argument.rows())
            }
            b's' => Type::Scalar(kind),
            b'2'..=b'4' => Type::Vector(kind, letter - b'0'),
            b'w' if argument.is_vector() => argument.with_kind(kind),
            b'm' if argument.is_matrix() => model().with_kind(kind),
            b'q' if argument.is_matrix() => Type::matrix(kind, argument.rows(), argument.rows()),
            b'b' => Type::vector(Bool, model().rows()),
            b'n' | b'N' => Type::vector(Int, model().rows()),
            b'i' => Type::INT,
            b'u' => Type::UINT,
            b'p' => Type::VEC2,
            b'c' => Type::AtomicCounter,
            b'I' if image?.multisampled || form.operation != Operation::ImageSamples => Type::Image(image?),
            b'P' => {
                let is_cube = image?.dimension == Dimension::Cube;
                let coordinate = Type::vector(Int, if is_cube { 3 } else { image?.coordinate_components() });
                if image?.multisampled {
                    parameters.push((coordinate, Direction::In));
                    Type::INT
                } else {
                    coordinate
                }
            }
            b'D' => Type::Vector(image?.kind, 4),
            b'd' => Type::Scalar(image?.kind),
            _ => return None,
        };
        parameters.push((ty, if matches!(letter, b'G' | b'N') { Direction::Out } else { Direction::In }));
    }
    (parameters.len() == arguments.len()).then_some(parameters)
}

impl Checker<'_> {
    pub(super) fn is_in_reach(&self, form: &Form, reach: Reach) -> bool {
        (form.stages.is_empty() || form.stages.contains(&self.stage())) && self.reaches(form.gate, reach)
    }

    pub(super) fn find_form(&self, forms: &'static [Form], types: &[Type], reach: Reach) -> Option<Instance> {
        // No conversion narrows a kind, so those below the first argument's need no trying.
        let narrowest = types.first().and_then(Type::kind).unwrap_or(Bool);
        for form in forms.iter().filter(|form| self.is_in_reach(form, reach)) {
            for &kind in form.kinds.iter().filter(|&&kind| kind >= narrowest) {
                let Some(parameters) = instantiate(form, kind, types) else { continue };
                let mut pairs = parameters.iter().zip(types);
                if pairs.all(|((ty, direction), argument)| self.accepts(ty, *direction, argument, reach))
                    && self.reaches(form.kind_gate(kind), reach)
                {
                    return Some(Instance { form, kind, parameters });
                }
            }
        }
        None
    }

    pub(super) fn call_form(
        &mut self,
        name: &str,
        instance: &Instance,
        arguments: &[Value],
        at: Position,
    ) -> Result<Value> {
        for gate in [instance.form.gate, instance.form.kind_gate(instance.kind)] {
            self.dialect.require(gate, at, format_args!("this form of `{name}`"));
        }
        let (mut inputs, mut outputs) = (Values::new(), Operands::new());
        for ((ty, direction), &argument) in instance.parameters.iter().zip(arguments) {
            if *direction == Direction::In {
                self.note_read(argument)?;
                inputs.push(self.convert(argument, ty)?);
            } else {
                let place = self.note_write(argument)?;
                outputs.push(self.pin(place, at));
            }
        }
        let ids: Operands = inputs.iter().map(|input| input.id).collect();
        let kind = match instance.form.operation {
            Operation::Intrinsic(intrinsic) if intrinsic.is_interpolation() => {
                return self.interpolate(intrinsic, &inputs, at);
            }
            // Its value depends on which invocations come here, so it must be asked here.
            Operation::Intrinsic(intrinsic) if intrinsic.is_vote() => {
                let vote = self.node(ExprKind::Intrinsic(intrinsic, ids), at);
                return Ok(Value::computed(self.keep(vote, at), at));
            }
            Operation::Intrinsic(intrinsic) => ExprKind::Intrinsic(intrinsic, ids),
            Operation::Compare(op) => ExprKind::Binary(op, ids[0], ids[1]),
            Operation::Not => ExprKind::Unary(UnaryOp::Not, ids[0]),
            operation if !outputs.is_empty() => return self.two_results(operation, &inputs, &outputs, at),
            operation => return self.special(operation, &inputs, at).map(|id| Value::computed(id, at)),
        };
        let mut value = self.operation(kind, &inputs, at);
        value.constant &= self.dialect.admits(gate!(120, 100));
        Ok(value)
    }

    fn interpolate(&mut self, intrinsic: Intrinsic, inputs: &[Value], at: Position) -> Result<Value> {
        let is_input = |place| self.module.root(place).is_some_and(|root| self.module[root].storage == Storage::Input);
        let Some(place) = inputs[0].place.filter(|&place| is_input(place)) else {
            fail!(self, at, "`{}` takes an input of the shader", intrinsic.name());
        };
        if matches!(self.module[place].kind, ExprKind::Swizzle(..)) {
            self.dialect.require(gate!(440, NEVER), at, "interpolating a swizzle");
        }
        let operands = [place].into_iter().chain(inputs[1..].iter().map(|input| input.id)).collect();
        Ok(self.operation(ExprKind::Intrinsic(intrinsic, operands), inputs, at))
    }

    /// The functions that have `out` parameters.
    fn two_results(
        &mut self,
        operation: Operation,
        inputs: &[Value],
        outputs: &[ExprId],
        at: Position,
    ) -> Result<Value> {
        let ids: Operands = inputs.iter().map(|input| self.keep(input.id, at)).collect();
        let intrinsic = |intrinsic| ExprKind::Intrinsic(intrinsic, ids.clone());
        let (first, second) = match operation {
            Operation::Modf => (intrinsic(Intrinsic::ModfFraction), intrinsic(Intrinsic::Trunc)),
            Operation::Frexp => (intrinsic(Intrinsic::FrexpMantissa), intrinsic(Intrinsic::FrexpExponent)),
            Operation::AddCarry => (ExprKind::Binary(BinaryOp::Add, ids[0], ids[1]), intrinsic(Intrinsic::Carry)),
            Operation::SubtractBorrow => {
                (ExprKind::Binary(BinaryOp::Subtract, ids[0], ids[1]), intrinsic(Intrinsic::Borrow))
            }
            _ => (ExprKind::Binary(BinaryOp::Multiply, ids[0], ids[1]), intrinsic(Intrinsic::MultiplyHigh)),
        };
        let [first, second] = [first, second].map(|kind| Value::computed(self.node(kind, at), at));
        self.store_converted(outputs[0], second)?;
        let Some(&low) = outputs.get(1) else { return Ok(first) };
        self.store_converted(low, first)?;
        Ok(Value::computed(self.void(at), at))
    }

    /// The functions that are never constant.
    fn special(&mut self, operation: Operation, inputs: &[Value], at: Position) -> Result<ExprId> {
        let statement = match operation {
            Operation::Noise(components) => {
                return Ok(self.constant(Constant::splat(&Type::vector(Float, components), 0.0), at).id);
            }
            Operation::FixedTransform => {
                let matrix = self.read_builtin("gl_ModelViewProjectionMatrix", at)?;
                let vertex = self.read_builtin("gl_Vertex", at)?;
                return Ok(self.node(ExprKind::Binary(BinaryOp::Multiply, matrix, vertex), at));
            }
            Operation::Atomic(op) => return self.memory_atomic(op, inputs[0], &inputs[1..], at),
            Operation::CounterIncrement => return self.memory_atomic(AtomicOp::Add, inputs[0], &[], at),
            Operation::CounterDecrement => {
                let before = self.memory_atomic(AtomicOp::Subtract, inputs[0], &[], at)?;
                let builder = self.module.build(at.into());
                return Ok(builder.sub(before, builder.uint(1)));
            }
            Operation::Barrier(barrier) => {
                let is_misplaced = barrier == Barrier::Control && !self.is_at_top_of_main();
                if is_misplaced && self.stage() == Stage::TessControl {
                    tolerate!(self, at, "`barrier` must be in `main`, outside control flow and before any `return`");
                }
                StatementKind::Barrier(barrier)
            }
            Operation::EmitVertex => StatementKind::EmitVertex { stream: self.stream(inputs)? },
            Operation::EndPrimitive => StatementKind::EndPrimitive { stream: self.stream(inputs)? },
            _ => return self.image_access(operation, inputs, at),
        };
        self.emit(statement, at);
        Ok(self.void(at))
    }

    fn stream(&self, inputs: &[Value]) -> Result<u32> {
        let Some(&stream) = inputs.first() else { return Ok(0) };
        // Naming a stream that does not exist is for the linker to refuse.
        Ok(self.integer_of(stream, "a stream")? as u32)
    }

    fn memory_atomic(&mut self, op: AtomicOp, target: Value, operands: &[Value], at: Position) -> Result<ExprId> {
        let ty = self.ty(target).clone();
        let place = if ty == Type::AtomicCounter {
            target.id
        } else {
            let place = self.note_write(target)?;
            let storage = self.module.root(place).map(|root| self.module[root].storage);
            let is_shared = matches!(storage, Some(Storage::Buffer | Storage::Shared));
            ensure!(self, is_shared, at, "an atomic function takes a `buffer` or `shared` variable");
            place
        };
        let kind = ty.kind().unwrap_or(ScalarKind::Uint);
        Ok(self.atomic(op, AtomicTarget::Place(place), kind, operands, at))
    }

    /// Writes an atomic operation. Without operands, its value is 1.
    fn atomic(
        &mut self,
        op: AtomicOp,
        target: AtomicTarget,
        kind: ScalarKind,
        operands: &[Value],
        at: Position,
    ) -> ExprId {
        let (compare, value) = match operands {
            [compare, value] => (Some(compare.id), value.id),
            [value] => (None, value.id),
            _ => (None, self.scalar(Scalar::Uint(1), at).id),
        };
        let (result, id) = self.temporary(Type::Scalar(kind), at);
        self.emit(StatementKind::Atomic { op, target, value, compare, result: Some(result) }, at);
        id
    }

    fn image_access(&mut self, operation: Operation, inputs: &[Value], at: Position) -> Result<ExprId> {
        let Some(image) = self.ty(inputs[0]).as_image() else { fail!(self, at, "expected an image") };
        let forbidden = match operation {
            Operation::ImageSize => return Ok(self.node(ExprKind::ImageSize(inputs[0].id), at)),
            Operation::ImageSamples => return Ok(self.node(ExprKind::ImageSamples(inputs[0].id), at)),
            Operation::ImageLoad => Flags::WRITEONLY,
            Operation::ImageStore => Flags::READONLY,
            _ => Flags::READONLY | Flags::WRITEONLY,
        };
        self.check_image_access(Flags::MEMORY - forbidden, inputs[0])?;
        let sample = image.multisampled.then(|| inputs[2].id);
        let texel = Texel { image: inputs[0].id, coordinate: inputs[1].id, sample };
        let data = &inputs[2 + usize::from(image.multisampled)..];
        match operation {
            Operation::ImageLoad => Ok(self.operation(ExprKind::ImageLoad(texel), inputs, at).id),
            Operation::ImageAtomic(op) => {
                let takes_kind = image.kind != Float || op == AtomicOp::Exchange;
                ensure!(self, takes_kind, at, "this atomic function takes only images of integers");
                if image.kind == Float {
                    self.dialect.require(
                        gate!(450, NEVER, ARB_ES3_1_compatibility),
                        at,
                        "exchanging floats in an image",
                    );
                }
                let format = self.module.root(texel.image).and_then(|root| self.module[root].qualifiers.format);
                let is_word = format.is_none_or(super::resource::is_one_word);
                ensure!(self, is_word, at, "an atomic function needs an image of format `r32i`, `r32ui` or `r32f`");
                Ok(self.atomic(op, AtomicTarget::Texel(texel), image.kind, data, at))
            }
            _ => {
                self.emit(StatementKind::ImageStore { texel, value: data[0].id }, at);
                Ok(self.void(at))
            }
        }
    }
}
