//! Fits a fragment shader's outputs to the targets of one pipeline.
//!
//! Vulkan leaves it undefined what a target gets from an output of another kind of number, where desktop drivers keep
//! the bits, and its layers warn of an output with no target. So the outputs become private variables, and each return
//! copies them to new ones.

use mgl_hal::MAX_COLOR_TARGETS;

use super::words::*;
use super::{Code, HEADER_WORDS};

#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Float,
    Signed,
    Unsigned,
}

/// By location: what its target takes, if it has one.
pub type Wanted = [Option<Number>; MAX_COLOR_TARGETS];

struct Output {
    variable: u32,
    ty: u32,
    /// The variable that takes its place, unless it is dropped.
    heir: Option<u32>,
    /// The kind and the components of the heir, if that is of another type.
    conversion: Option<(Number, u32)>,
}

impl Code {
    /// The kind and the components of a scalar or vector type.
    fn numbers(&self, ty: u32) -> Option<(Number, u32)> {
        self.declarations().find_map(|instruction| match instruction {
            (OP_TYPE_FLOAT, &[id, 32]) if id == ty => Some((Number::Float, 1)),
            (OP_TYPE_INT, &[id, 32, 1]) if id == ty => Some((Number::Signed, 1)),
            (OP_TYPE_INT, &[id, 32, 0]) if id == ty => Some((Number::Unsigned, 1)),
            (OP_TYPE_VECTOR, &[id, scalar, count]) if id == ty => Some((self.numbers(scalar)?.0, count)),
            _ => None,
        })
    }

    /// What becomes of each output. Built-ins and arrays stay as they are.
    fn outputs(&self, wanted: &Wanted, out: &mut Writer) -> Vec<Output> {
        let variables = self.declarations().filter_map(|instruction| match instruction {
            (OP_VARIABLE, &[pointer, variable, OUTPUT, ..]) => Some((variable, self.pointee(pointer)?)),
            _ => None,
        });
        let plan = |(variable, ty)| {
            let target = self.decoration(variable, LOCATION).and_then(|location| wanted.get(location as usize));
            let (is_kept, conversion) = match target.zip(self.numbers(ty)) {
                Some((None, _)) => (false, None),
                Some((&Some(number), (own, count))) if number != own => (true, Some((number, count))),
                _ => (true, None),
            };
            Output { variable, ty, heir: is_kept.then(|| out.id()), conversion }
        };
        variables.map(plan).collect()
    }

    /// The shader with outputs that fit, unless they do already.
    pub fn fitted(&self, wanted: &Wanted) -> Option<Self> {
        let mut out = Writer(self.words.get(..HEADER_WORDS)?.to_vec());
        let outputs = self.outputs(wanted, &mut out);
        outputs.iter().find(|output| output.heir.is_none() || output.conversion.is_some())?;
        let heir = |id: u32| outputs.iter().find(|output| output.variable == id).map_or(Some(id), |output| output.heir);
        let main = self.main()?;
        let (mut function, mut types) = (None, Vec::new());
        for (opcode, operands) in self.instructions() {
            match (opcode, operands) {
                (OP_ENTRY_POINT, _) => {
                    let (head, interface) = split_entry_point(operands)?;
                    let interface = interface.iter().filter_map(|&id| heir(id));
                    out.put(opcode, &head.iter().copied().chain(interface).collect::<Vec<_>>());
                }
                (OP_DECORATE, [target, rest @ ..]) => {
                    heir(*target).inspect(|&target| out.put(opcode, &[&[target], rest].concat()));
                }
                (OP_TYPE_POINTER, &[id, OUTPUT, pointee]) => out.put(opcode, &[id, PRIVATE, pointee]),
                (OP_VARIABLE, [ty, id, OUTPUT, rest @ ..]) => out.put(opcode, &[&[*ty, *id, PRIVATE], rest].concat()),
                (OP_FUNCTION, &[_, id, ..]) => {
                    if function.replace(id).is_none() {
                        types = outputs.iter().map(|output| declare_heir(&mut out, output)).collect();
                    }
                    out.put(opcode, operands);
                }
                (OP_RETURN, _) if function == Some(main) => {
                    outputs.iter().zip(&types).for_each(|(output, &ty)| copy_to_heir(&mut out, output, ty));
                    out.put(opcode, operands);
                }
                _ => out.put(opcode, operands),
            }
        }
        Some(Self { words: out.0 })
    }
}

/// Gives its type.
fn declare_heir(out: &mut Writer, output: &Output) -> u32 {
    let ty = output.conversion.map_or(output.ty, |(number, count)| {
        let scalar = match number {
            Number::Float => out.unique_type(OP_TYPE_FLOAT, &[32]),
            _ => out.unique_type(OP_TYPE_INT, &[32, (number == Number::Signed).into()]),
        };
        if count == 1 { scalar } else { out.unique_type(OP_TYPE_VECTOR, &[scalar, count]) }
    });
    if let Some(heir) = output.heir {
        let pointer = out.unique_type(OP_TYPE_POINTER, &[OUTPUT, ty]);
        out.put(OP_VARIABLE, &[pointer, heir, OUTPUT]);
    }
    ty
}

fn copy_to_heir(out: &mut Writer, output: &Output, ty: u32) {
    let Some(heir) = output.heir else { return };
    let mut value = out.value(OP_LOAD, output.ty, &[output.variable]);
    if ty != output.ty {
        value = out.value(OP_BITCAST, ty, &[value]);
    }
    out.put(OP_STORE, &[heir, value]);
}
