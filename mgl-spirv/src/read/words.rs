//! Splits a binary into instructions that remember where they were. Operands stay words, and every access is checked.

use std::borrow::Cow;

use mgl_ir::Span;
use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv::{MAGIC_NUMBER, Op, Word};

use super::{ReadError, Result, bounds};

const HEADER_WORDS: usize = 5;

#[derive(Clone, Copy)]
pub(super) struct Instruction<'a> {
    pub op: Op,
    /// 0 if it has none, as is `id`.
    pub result_type: Word,
    pub id: Word,
    pub operands: &'a [Word],
    pub position: u32,
}

impl<'a> Instruction<'a> {
    pub fn error(&self, message: impl std::fmt::Display) -> ReadError {
        ReadError::Invalid { word: self.position, message: format!("Op{:?}: {message}", self.op) }
    }

    pub fn fail<T>(&self, message: impl std::fmt::Display) -> Result<T> {
        Err(self.error(message))
    }

    pub fn span(&self) -> Span {
        Span { line: self.position, ..Span::default() }
    }

    pub fn word(&self, index: usize) -> Result<Word> {
        self.operands.get(index).copied().ok_or_else(|| self.error("an operand is missing"))
    }

    /// An operand that is one of an enumeration's values.
    pub fn choice<T>(&self, index: usize, decode: fn(u32) -> Option<T>) -> Result<T> {
        let word = self.word(index)?;
        decode(word).ok_or_else(|| self.error(format!("the operand {word} is unknown")))
    }

    pub fn rest(&self, from: usize) -> &'a [Word] {
        self.operands.get(from..).unwrap_or_default()
    }

    /// A string operand, and the operands after it.
    pub fn string(&self, from: usize) -> (String, &'a [Word]) {
        let bytes: Vec<_> =
            self.rest(from).iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
        (String::from_utf8_lossy(&bytes).into(), self.rest(from + bytes.len() / 4 + 1))
    }
}

pub(super) fn in_native_order(words: &[Word]) -> Cow<'_, [Word]> {
    match words.first() == Some(&MAGIC_NUMBER.swap_bytes()) {
        true => words.iter().map(|word| word.swap_bytes()).collect(),
        false => words.into(),
    }
}

pub(super) fn split(words: &[Word]) -> Result<Vec<Instruction<'_>>> {
    let fault = |word: usize, message: &str| ReadError::Invalid { word: word as u32, message: message.into() };
    if words.len() < HEADER_WORDS || words[0] != MAGIC_NUMBER {
        return Err(fault(0, "this is not a SPIR-V module"));
    }
    if size_of_val(words) > bounds::MODULE_BYTES {
        return Err(fault(0, &format!("the module exceeds the limit of {} bytes", bounds::MODULE_BYTES)));
    }
    let (mut instructions, mut position) = (Vec::new(), HEADER_WORDS);
    while let Some(&first) = words.get(position) {
        let truncated = || fault(position, "the instruction is truncated");
        let end = position + (first >> 16) as usize;
        let mut operands = words.get(position + 1..end).ok_or_else(truncated)?;
        let grammar =
            INSTRUCTION_TABLE.lookup_opcode(first & 0xffff).ok_or_else(|| fault(position, "the opcode is unknown"))?;
        let mut take = |kind| match grammar.operands.iter().any(|operand| operand.kind == kind) {
            true => operands.split_off_first().copied().ok_or_else(truncated),
            false => Ok(0),
        };
        let (result_type, id) = (take(OperandKind::IdResultType)?, take(OperandKind::IdResult)?);
        if !matches!(grammar.opcode, Op::Line | Op::NoLine | Op::Nop) {
            instructions.push(Instruction { op: grammar.opcode, result_type, id, operands, position: position as u32 });
        }
        position = end;
    }
    Ok(instructions)
}
