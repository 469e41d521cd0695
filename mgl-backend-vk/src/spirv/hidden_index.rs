//! Works round [`Quirks::INLINING_OVERRUNS`](mgl_hal::Quirks::INLINING_OVERRUNS).
//!
//! The driver looks only at loads from a block that it knows. So each block that it cannot cope with becomes an array,
//! whose index has a push constant of zero added to it. Storage blocks would be simpler, but helper invocations may
//! not be able to read them.

use rustc_hash::FxHashMap;

use super::words::*;
use super::{Code, HEADER_WORDS};
use crate::layout::UNIFORM_SET;

/// With the constants, these are the three blocks that the driver has room for.
pub const PLAIN_SLOTS: u32 = 2;

/// The capability.
const BLOCK_INDEXING: u32 = 28;

/// A variable that holds uniform blocks.
struct Blocks {
    /// Its type.
    pointer: u32,
    /// What that points to, unless it is an array already.
    lone: Option<u32>,
}

/// The push constant, and what it takes to load it.
struct Pushed {
    variable: u32,
    uint: u32,
    uint_pointer: u32,
    first_member: u32,
}

impl Pushed {
    /// `holder` is the id for the type of its block.
    fn declare(out: &mut Writer, holder: u32) -> Self {
        let uint = out.unique_type(OP_TYPE_INT, &[32, 0]);
        out.put(OP_TYPE_STRUCT, &[holder, uint]);
        let [pointer, uint_pointer] = [holder, uint].map(|ty| out.unique_type(OP_TYPE_POINTER, &[PUSH_CONSTANT, ty]));
        let variable = out.value(OP_VARIABLE, pointer, &[PUSH_CONSTANT]);
        Self { variable, uint, uint_pointer, first_member: out.value(OP_CONSTANT, uint, &[0]) }
    }

    fn load(&self, out: &mut Writer) -> u32 {
        let address = out.value(OP_ACCESS_CHAIN, self.uint_pointer, &[self.variable, self.first_member]);
        out.value(OP_LOAD, self.uint, &[address])
    }
}

impl Code {
    /// The variable's blocks, unless it is a single one in a plain slot.
    fn later_blocks(&self, variable: u32) -> Option<Blocks> {
        let slot = self.decoration(variable, BINDING)?;
        let pointer = self.find(OP_VARIABLE, |it| it.get(1) == Some(&variable))?[0];
        let pointee = self.pointee(pointer)?;
        let lone = self.find(OP_TYPE_STRUCT, |it| it.starts_with(&[pointee])).map(|_| pointee);
        (slot >= PLAIN_SLOTS || lone.is_none()).then_some(Blocks { pointer, lone })
    }

    /// The same shader, in which the driver cannot tell which of the later uniform blocks a load is from.
    pub fn with_hidden_indices(self) -> Self {
        let in_set = self.declarations().filter_map(|instruction| match instruction {
            (OP_DECORATE, &[variable, DESCRIPTOR_SET, set]) if set == UNIFORM_SET as u32 => Some(variable),
            _ => None,
        });
        let variables: FxHashMap<_, _> = in_set.filter_map(|id| Some((id, self.later_blocks(id)?))).collect();
        if variables.is_empty() {
            return self;
        }
        let mut out = Writer(self.words[..HEADER_WORDS].to_vec());
        let (holder, mut has_decorated, mut pushed) = (out.id(), false, None);
        out.put(OP_CAPABILITY, &[BLOCK_INDEXING]);
        for (opcode, operands) in self.instructions() {
            if TYPES.contains(&opcode) && !std::mem::replace(&mut has_decorated, true) {
                out.put(OP_DECORATE, &[holder, BLOCK]);
                out.put(OP_MEMBER_DECORATE, &[holder, 0, OFFSET, 0]);
            }
            if opcode == OP_FUNCTION && pushed.is_none() {
                let Pushed { uint, .. } = pushed.insert(Pushed::declare(&mut out, holder));
                let one = out.value(OP_CONSTANT, *uint, &[1]);
                variables.iter().for_each(|(&variable, blocks)| declare(&mut out, variable, blocks, one));
            }
            match (opcode, operands, &pushed) {
                (OP_VARIABLE, [_, variable, ..], _) if variables.contains_key(variable) => {}
                (OP_ACCESS_CHAIN, [ty, id, base, indices @ ..], Some(pushed)) if variables.contains_key(base) => {
                    let (mut index, mut rest) = (pushed.load(&mut out), indices);
                    if let (None, [element, members @ ..]) = (variables[base].lone, indices) {
                        (index, rest) = (out.value(OP_ADD, pushed.uint, &[index, *element]), members);
                    }
                    out.put(OP_ACCESS_CHAIN, &[&[*ty, *id, *base, index], rest].concat());
                }
                (OP_LOAD, [ty, id, base, ..], Some(pushed))
                    if variables.get(base).is_some_and(|it| it.lone.is_some()) =>
                {
                    let index = pushed.load(&mut out);
                    let element = out.value(OP_ACCESS_CHAIN, variables[base].pointer, &[*base, index]);
                    out.put(OP_LOAD, &[*ty, *id, element]);
                }
                _ => out.put(opcode, operands),
            }
        }
        Self { words: out.0 }
    }
}

/// Declares the variable as an array.
fn declare(out: &mut Writer, variable: u32, blocks: &Blocks, one: u32) {
    let pointer = blocks.lone.map_or(blocks.pointer, |block| {
        let array = out.unique_type(OP_TYPE_ARRAY, &[block, one]);
        out.unique_type(OP_TYPE_POINTER, &[UNIFORM, array])
    });
    out.put(OP_VARIABLE, &[pointer, variable, UNIFORM]);
}
