//! Matches one stage's outputs with the next one's inputs (GL 4.6 §7.4.1).

use std::cell::LazyCell;

use mgl_ir::{BuiltIn, Flags, Interpolation, Module, Profile, Qualifiers, Storage, Type, Variable};
use rustc_hash::FxHashSet;

use super::{Result, Warnings, require};
use crate::varying::{Leaf, inherit, interface_name, is_builtin, leaves, vertex_type};

/// Checks two consecutive stages of one program.
pub fn match_stages(producer: &Module, consumer: &Module, separable: bool, warnings: &mut Warnings) -> Result {
    // SPIR-V matches by location alone, and an input without an output is merely undefined.
    if consumer.version.profile == Profile::Spirv {
        return Ok(());
    }
    let pair = Pair { producer, consumer, version: producer.version.number.max(consumer.version.number) };
    super::per_vertex::check_stages(producer, consumer, separable, warnings)?;
    let located = LazyCell::new(|| pair.located_outputs());
    let is_covered_by_locations = |input| {
        leaves(consumer.stage, input).into_iter().all(|leaf| place(leaf).is_some_and(|at| located.contains(&at)))
    };
    for (_, input) in consumer.globals_in(Storage::Input) {
        if is_builtin(input) {
            pair.check_builtin(input, warnings)?;
            continue;
        }
        let (name, from, to) = (interface_name(input), producer.stage.name(), consumer.stage.name());
        match pair.output_for(input) {
            Some(output) => {
                require!(
                    output.qualifiers.stream.unwrap_or(0) == 0 || !input.statically_read,
                    "the {to} shader reads `{name}`, which is not in vertex stream 0"
                );
                pair.check_types(output, input)?;
                pair.check_qualifiers(output, input, warnings)?;
                if input.statically_read && !output.statically_written && pair.version <= 120 && !pair.is_es() {
                    warnings.forgive(format_args!(
                        "the {to} shader reads `{name}`, which the {from} shader never writes"
                    ))?;
                }
            }
            None if input.statically_read && !is_covered_by_locations(input) => {
                warnings
                    .forgive(format_args!("the {to} shader reads `{name}`, which is no output of the {from} shader"))?;
            }
            None => {}
        }
    }
    Ok(())
}

/// Checks consecutive stages of different programs. What does not match is merely undefined there, except in GLSL ES.
pub fn match_programs(producer: &Module, consumer: &Module) -> Result {
    let pair = Pair { producer, consumer, version: consumer.version.number };
    for (_, input) in consumer.globals_in(Storage::Input).filter(|(_, input)| pair.is_es() && !is_builtin(input)) {
        match pair.output_for(input) {
            Some(output) => pair.check_types(output, input)?,
            None => require!(false, "the input `{}` has no output in the stage before", interface_name(input)),
        }
    }
    Ok(())
}

struct Pair<'a> {
    producer: &'a Module,
    consumer: &'a Module,
    version: u32,
}

impl Pair<'_> {
    fn is_es(&self) -> bool {
        self.consumer.version.profile == Profile::Es
    }

    fn output_for(&self, input: &Variable) -> Option<&Variable> {
        let position = |variable: &Variable| {
            variable.qualifiers.location.map(|location| (location, variable.qualifiers.component.unwrap_or(0)))
        };
        let mut outputs = self.producer.globals_in(Storage::Output).map(|(_, output)| output);
        match position(input) {
            Some(_) => outputs.find(|output| position(output) == position(input)),
            None => outputs.find(|output| {
                output.ty.is_block() == input.ty.is_block() && interface_name(output) == interface_name(input)
            }),
        }
    }

    /// The first word and the type of each leaf of an output that has a location.
    fn located_outputs(&self) -> FxHashSet<(u32, Type)> {
        let outputs = self.producer.globals_in(Storage::Output);
        outputs.flat_map(|(_, output)| leaves(self.producer.stage, output)).filter_map(place).collect()
    }

    fn check_types(&self, output: &Variable, input: &Variable) -> Result {
        let (written, read) = (vertex_type(self.producer.stage, output), vertex_type(self.consumer.stage, input));
        let (name, from, to) = (interface_name(input), self.producer.stage.name(), self.consumer.stage.name());
        let matches = same_shape(&written, &read);
        require!(matches || !read.is_block(), "the block `{name}` differs between the {from} and {to} shaders");
        require!(matches, "`{name}` is {written} in the {from} shader, but {read} in the {to} shader");
        Ok(())
    }

    fn check_qualifiers(&self, output: &Variable, input: &Variable, warnings: &mut Warnings) -> Result {
        let name = interface_name(input);
        if !input.ty.is_block() {
            return self.compare(name, &output.qualifiers, &input.qualifiers, false, warnings);
        }
        for (written, read) in output.ty.innermost().members().iter().zip(input.ty.innermost().members()) {
            let name = format!("{name}.{}", read.name);
            let written = inherit(&output.qualifiers, &written.qualifiers);
            let read = inherit(&input.qualifiers, &read.qualifiers);
            require!(
                (written.location, written.component) == (read.location, read.component),
                "`{name}` has different locations in two stages"
            );
            self.compare(&name, &written, &read, true, warnings)?;
        }
        Ok(())
    }

    fn compare(
        &self,
        name: &str,
        written: &Qualifiers,
        read: &Qualifiers,
        member: bool,
        warnings: &mut Warnings,
    ) -> Result {
        let differs = |flag| (written.flags ^ read.flags).intersects(flag);
        require!(!differs(Flags::PATCH), "`{name}` is `patch` in only one stage");
        let interpolation =
            |qualifiers: &Qualifiers| qualifiers.interpolation.or(self.is_es().then_some(Interpolation::Smooth));
        let auxiliary = if member { Flags::CENTROID | Flags::SAMPLE } else { Flags::SAMPLE };
        let mismatch = if interpolation(written) != interpolation(read) && self.version < 440 {
            "interpolation qualifiers"
        } else if differs(auxiliary) && self.version < 430 && !self.is_es() {
            "auxiliary storage qualifiers"
        } else if differs(Flags::INVARIANT)
            && !member
            && !self.producer.layout.invariant_all
            && self.version < if self.is_es() { 300 } else { 420 }
        {
            "invariance"
        } else {
            return Ok(());
        };
        warnings.forgive(format_args!(
            "the {} and {} shaders differ in the {mismatch} of `{name}`",
            self.producer.stage.name(),
            self.consumer.stage.name()
        ))
    }

    fn check_builtin(&self, input: &Variable, warnings: &mut Warnings) -> Result {
        let output = |builtin| self.producer.find_builtin(Storage::Output, builtin).map(|id| &self.producer[id]);
        let invariant = |variable: &Variable| variable.qualifiers.flags.contains(Flags::INVARIANT);
        let sources = match input.qualifiers.builtin {
            Some(BuiltIn::Color) => [BuiltIn::FrontColor, BuiltIn::BackColor],
            Some(BuiltIn::SecondaryColor) => [BuiltIn::FrontSecondaryColor, BuiltIn::BackSecondaryColor],
            Some(builtin @ (BuiltIn::FragCoord | BuiltIn::PointCoord)) if self.is_es() && invariant(input) => {
                let source = if builtin == BuiltIn::FragCoord { BuiltIn::Position } else { BuiltIn::PointSize };
                require!(output(source).is_some_and(invariant), "`{}` is invariant, but its source is not", input.name);
                return Ok(());
            }
            _ => return Ok(()),
        };
        for output in sources.into_iter().filter_map(output).filter(|output| output.statically_written) {
            if input.statically_read {
                self.compare(&input.name, &output.qualifiers, &input.qualifiers, false, warnings)?;
            }
        }
        Ok(())
    }
}

fn place(leaf: Leaf) -> Option<(u32, Type)> {
    Some((leaf.first_word()?, leaf.ty))
}

/// Whether two types match across stages, where the names of structs need not.
fn same_shape(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Array(a), Type::Array(b)) => a.length == b.length && same_shape(&a.element, &b.element),
        (Type::Struct(a), Type::Struct(b)) => {
            a.is_block == b.is_block
                && a.members.len() == b.members.len()
                && a.members.iter().zip(&b.members).all(|(a, b)| a.name == b.name && same_shape(&a.ty, &b.ty))
        }
        _ => a == b,
    }
}
