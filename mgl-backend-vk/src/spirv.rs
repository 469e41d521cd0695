//! The few facts that the backend reads from a shader's code.

use mgl_hal::{Error, Result};

const HEADER_WORDS: usize = 5;
const OP_FUNCTION: u32 = 54;
const OP_DECORATE: u32 = 71;
const BUILT_IN: u32 = 11;
const DESCRIPTOR_SET: u32 = 34;
const PRIMITIVE_ID: u32 = 7;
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

    pub fn reads_constants(&self) -> bool {
        self.has_decoration(DESCRIPTOR_SET, 0)
    }

    fn has_decoration(&self, decoration: u32, value: u32) -> bool {
        let mut declarations = self.instructions().take_while(|&(opcode, _)| opcode != OP_FUNCTION);
        declarations.any(|(opcode, operands)| opcode == OP_DECORATE && operands.get(1..) == Some(&[decoration, value]))
    }

    /// Opcodes and operands.
    fn instructions(&self) -> impl Iterator<Item = (u32, &[u32])> {
        let mut rest = self.words.get(HEADER_WORDS..).unwrap_or_default();
        std::iter::from_fn(move || {
            let (first, operands) = rest.split_off(..(rest.first()? >> 16) as usize)?.split_first()?;
            Some((first & 0xffff, operands))
        })
    }
}
