//! SPIR-V's numbers, and the reading and writing of its instructions.

use super::HEADER_WORDS;

pub const OP_ENTRY_POINT: u32 = 15;
pub const OP_CAPABILITY: u32 = 17;
pub const TYPES: std::ops::RangeInclusive<u32> = 19..=39;
pub const OP_TYPE_BOOL: u32 = 20;
pub const OP_TYPE_INT: u32 = 21;
pub const OP_TYPE_FLOAT: u32 = 22;
pub const OP_TYPE_VECTOR: u32 = 23;
pub const OP_TYPE_ARRAY: u32 = 28;
pub const OP_TYPE_STRUCT: u32 = 30;
pub const OP_TYPE_POINTER: u32 = 32;
pub const OP_CONSTANT: u32 = 43;
pub const OP_CONSTANT_NULL: u32 = 46;
pub const OP_FUNCTION: u32 = 54;
pub const OP_VARIABLE: u32 = 59;
pub const OP_LOAD: u32 = 61;
pub const OP_STORE: u32 = 62;
pub const OP_ACCESS_CHAIN: u32 = 65;
pub const OP_IN_BOUNDS_ACCESS_CHAIN: u32 = 66;
pub const OP_DECORATE: u32 = 71;
pub const OP_MEMBER_DECORATE: u32 = 72;
pub const OP_COPY_OBJECT: u32 = 83;
pub const OP_BITCAST: u32 = 124;
pub const OP_ADD: u32 = 128;
pub const OP_SELECTION_MERGE: u32 = 247;
pub const OP_LABEL: u32 = 248;
pub const OP_BRANCH: u32 = 249;
pub const OP_BRANCH_CONDITIONAL: u32 = 250;
pub const OP_RETURN: u32 = 253;

// Decorations.
pub const BLOCK: u32 = 2;
pub const BUILT_IN: u32 = 11;
pub const LOCATION: u32 = 30;
pub const BINDING: u32 = 33;
pub const DESCRIPTOR_SET: u32 = 34;
pub const OFFSET: u32 = 35;

// Storage classes.
pub const INPUT: u32 = 1;
pub const UNIFORM: u32 = 2;
pub const OUTPUT: u32 = 3;
pub const PRIVATE: u32 = 6;
pub const PUSH_CONSTANT: u32 = 9;

/// Where the header has the first id that is not in use.
const BOUND: usize = 3;

/// A module's opcodes and operands.
pub fn instructions(words: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    let mut rest = words.get(HEADER_WORDS..).unwrap_or_default();
    std::iter::from_fn(move || {
        let (first, operands) = rest.split_off(..(rest.first()? >> 16) as usize)?.split_first()?;
        Some((first & 0xffff, operands))
    })
}

/// An entry point's operands up to the end of its name, and the variables of its interface.
pub fn split_entry_point(operands: &[u32]) -> Option<(&[u32], &[u32])> {
    // The name ends with the first word whose last byte is zero.
    let name_words = operands.get(2..)?.iter().position(|word| word >> 24 == 0)? + 1;
    Some(operands.split_at(2 + name_words))
}

/// A module so far, from its header on.
pub struct Writer(pub Vec<u32>);

impl Writer {
    pub fn id(&mut self) -> u32 {
        self.0[BOUND] += 1;
        self.0[BOUND] - 1
    }

    pub fn put(&mut self, opcode: u32, operands: &[u32]) {
        self.0.push((operands.len() as u32 + 1) << 16 | opcode);
        self.0.extend_from_slice(operands);
    }

    /// Adds an instruction that has a result, and gives its id.
    pub fn value(&mut self, opcode: u32, ty: u32, operands: &[u32]) -> u32 {
        let id = self.id();
        self.put(opcode, &[&[ty, id], operands].concat());
        id
    }

    /// Declares a type unless that has been done, and gives its id.
    pub fn unique_type(&mut self, opcode: u32, operands: &[u32]) -> u32 {
        let known =
            instructions(&self.0).find(|it| it.0 == opcode && it.1.get(1..) == Some(operands)).map(|it| it.1[0]);
        known.unwrap_or_else(|| {
            let id = self.id();
            self.put(opcode, &[&[id], operands].concat());
            id
        })
    }
}
