//! Turns a shader's block of constants into push constants.
//!
//! The block keeps its type and its layout. Only the pointers into it move to another storage class.

use rustc_hash::{FxHashMap, FxHashSet};

use super::words::*;
use super::{Code, HEADER_WORDS};

impl Code {
    /// The same shader with its constants pushed. `None` if it computes an index into them, since Vulkan lets the
    /// invocations of a draw disagree about that only in a buffer.
    pub fn with_pushed_constants(&self) -> Option<Self> {
        let Some(block) = self.constants() else { return Some(Self { words: self.words.clone() }) };
        let mut out = Writer(self.words[..HEADER_WORDS].to_vec());
        let (mut literals, mut pointers) = (FxHashSet::default(), FxHashSet::from_iter([block]));
        // For each type of those pointers, its twin in the new class.
        let mut twins = FxHashMap::default();
        for instruction in self.instructions() {
            match instruction {
                (OP_CONSTANT, &[_, id, ..]) => drop(literals.insert(id)),
                (OP_VARIABLE, &[ty, id, ..]) if id == block => drop(twins.insert(ty, out.id())),
                (OP_ACCESS_CHAIN | OP_IN_BOUNDS_ACCESS_CHAIN | OP_COPY_OBJECT, [ty, id, base, indices @ ..])
                    if pointers.contains(base) =>
                {
                    indices.iter().all(|index| literals.contains(index)).then_some(())?;
                    pointers.insert(*id);
                    twins.entry(*ty).or_insert_with(|| out.id());
                }
                _ => {}
            }
        }
        for (opcode, operands) in self.instructions() {
            match (opcode, operands) {
                (OP_DECORATE, &[id, DESCRIPTOR_SET | BINDING, _]) if id == block => {}
                (OP_TYPE_POINTER, [ty, _, pointee]) if twins.contains_key(ty) => {
                    out.put(opcode, operands);
                    out.put(opcode, &[twins[ty], PUSH_CONSTANT, *pointee]);
                }
                (OP_VARIABLE, [ty, id, ..]) if *id == block => out.put(opcode, &[twins[ty], block, PUSH_CONSTANT]),
                (OP_ACCESS_CHAIN | OP_IN_BOUNDS_ACCESS_CHAIN | OP_COPY_OBJECT, [ty, id, rest @ ..])
                    if pointers.contains(id) =>
                {
                    out.put(opcode, &[&[twins[ty], *id], rest].concat());
                }
                _ => out.put(opcode, operands),
            }
        }
        Some(Self { words: out.0 })
    }
}
