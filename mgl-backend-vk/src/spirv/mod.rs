//! The few facts that the backend reads from a shader's code, and the changes that it makes to it.

mod full_path;
mod hidden_index;
mod outputs;
mod pushed;
mod words;

use mgl_hal::{Error, Result};

pub use self::hidden_index::PLAIN_SLOTS;
pub use self::outputs::{Number, Wanted};
use self::words::*;
use crate::layout::CONSTANTS_SET;

const HEADER_WORDS: usize = 5;
const PRIMITIVE_ID: u32 = 7;
const BASE_VERTEX: u32 = 4424;
const DRAW_INDEX: u32 = 4426;

pub struct Code {
    pub words: Vec<u32>,
}

impl Code {
    pub fn new(bytes: &[u8]) -> Result<Self> {
        let words = ash::util::read_spv(&mut std::io::Cursor::new(bytes));
        Ok(Self { words: words.map_err(|error| Error::refused(format!("a shader is not SPIR-V: {error}")))? })
    }

    /// Whether it could tell several draws from one merged draw.
    pub fn counts_draws(&self) -> bool {
        self.has_decoration(BUILT_IN, DRAW_INDEX) || self.has_decoration(BUILT_IN, PRIMITIVE_ID)
    }

    pub fn reads_base_vertex(&self) -> bool {
        self.has_decoration(BUILT_IN, BASE_VERTEX)
    }

    pub fn reads_constants(&self) -> bool {
        self.constants().is_some()
    }

    /// The variable that holds the constants.
    fn constants(&self) -> Option<u32> {
        self.decorated(DESCRIPTOR_SET, CONSTANTS_SET as u32)
    }

    fn main(&self) -> Option<u32> {
        self.find(OP_ENTRY_POINT, |_| true)?.get(1).copied()
    }

    fn has_decoration(&self, decoration: u32, value: u32) -> bool {
        self.decorated(decoration, value).is_some()
    }

    fn decorated(&self, decoration: u32, value: u32) -> Option<u32> {
        self.find(OP_DECORATE, |operands| operands.get(1..) == Some(&[decoration, value])).map(|operands| operands[0])
    }

    fn decoration(&self, id: u32, decoration: u32) -> Option<u32> {
        self.find(OP_DECORATE, |operands| operands.starts_with(&[id, decoration]))?.last().copied()
    }

    fn pointee(&self, pointer: u32) -> Option<u32> {
        self.find(OP_TYPE_POINTER, |operands| operands.starts_with(&[pointer]))?.last().copied()
    }

    /// The operands of the first declaration that `is_wanted`.
    fn find(&self, wanted: u32, is_wanted: impl Fn(&[u32]) -> bool) -> Option<&[u32]> {
        self.declarations().find(|&(opcode, operands)| opcode == wanted && is_wanted(operands)).map(|found| found.1)
    }

    fn declarations(&self) -> impl Iterator<Item = (u32, &[u32])> {
        self.instructions().take_while(|&(opcode, _)| opcode != OP_FUNCTION)
    }

    fn instructions(&self) -> impl Iterator<Item = (u32, &[u32])> {
        instructions(&self.words)
    }
}
