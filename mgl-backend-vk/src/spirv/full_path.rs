//! Keeps a fragment shader off lavapipe's 8-bit rasteriser.
//!
//! That takes shaders which only copy and multiply push constants. It truncates them, and in Mesa 26 it reads them all from
//! offset 0. Whether a shader is that simple shows only after the driver's optimiser, so each one is given a test that the
//! rasteriser cannot make and that changes nothing: helper invocations, whose colour is dropped anyway, write zero.

use super::words::*;
use super::{Code, HEADER_WORDS};

const HELPER_INVOCATION: u32 = 23;

impl Code {
    /// The output that the first target gets, and its type.
    fn first_output(&self) -> Option<(u32, u32)> {
        self.declarations().find_map(|instruction| match instruction {
            (OP_VARIABLE, &[pointer, id, OUTPUT, ..]) if self.decoration(id, LOCATION) == Some(0) => {
                Some((id, self.pointee(pointer)?))
            }
            _ => None,
        })
    }

    /// The same fragment shader with that test. `None` if it has no colour for that rasteriser to write.
    pub fn with_helper_test(&self) -> Option<Self> {
        let ((output, output_type), main) = (self.first_output()?, self.main()?);
        let mut out = Writer(self.words[..HEADER_WORDS].to_vec());
        let declared = self.decorated(BUILT_IN, HELPER_INVOCATION);
        let helper = declared.unwrap_or_else(|| out.id());
        let (mut is_decorated, mut function, mut boolean, mut zero) = (declared.is_some(), None, 0, 0);
        for (opcode, operands) in self.instructions() {
            if TYPES.contains(&opcode) && !std::mem::replace(&mut is_decorated, true) {
                out.put(OP_DECORATE, &[helper, BUILT_IN, HELPER_INVOCATION]);
            }
            if opcode == OP_FUNCTION && function.replace(operands[1]).is_none() {
                (boolean, zero) = (out.unique_type(OP_TYPE_BOOL, &[]), out.value(OP_CONSTANT_NULL, output_type, &[]));
                if declared.is_none() {
                    let pointer = out.unique_type(OP_TYPE_POINTER, &[INPUT, boolean]);
                    out.put(OP_VARIABLE, &[pointer, helper, INPUT]);
                }
            }
            if opcode == OP_RETURN && function == Some(main) {
                let (is_helper, then, after) = (out.value(OP_LOAD, boolean, &[helper]), out.id(), out.id());
                out.put(OP_SELECTION_MERGE, &[after, 0]);
                out.put(OP_BRANCH_CONDITIONAL, &[is_helper, then, after]);
                out.put(OP_LABEL, &[then]);
                out.put(OP_STORE, &[output, zero]);
                out.put(OP_BRANCH, &[after]);
                out.put(OP_LABEL, &[after]);
            }
            match opcode {
                OP_ENTRY_POINT if !split_entry_point(operands)?.1.contains(&helper) => {
                    out.put(opcode, &[operands, &[helper]].concat());
                }
                _ => out.put(opcode, operands),
            }
        }
        Some(Self { words: out.0 })
    }
}
