//! The sections of a module, as words. Writing words directly is several times faster than building instructions.

use rspirv::spirv::{AddressingModel, Capability, Decoration, MAGIC_NUMBER, MemoryModel, Op, Word};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Result, refuse};

const VERSION_1_3: Word = 0x0001_0300;
/// A whole array is compared, or copied into a block, element by element, so a short shader can need any number.
const MAX_IDS: Word = 2_000_000;
/// The id of the GLSL.std.450 instruction set.
pub(super) const GLSL_STD: Word = 1;

/// A run of instructions.
#[derive(Default)]
pub(super) struct Section {
    words: Vec<Word>,
    overflowed: bool,
}

impl Section {
    #[inline]
    pub fn push(&mut self, op: Op, head: &[Word], operands: &[Word]) {
        let count = 1 + head.len() + operands.len();
        self.overflowed |= count > usize::from(u16::MAX);
        self.words.push((count as Word) << 16 | op as Word);
        self.words.extend_from_slice(head);
        self.words.extend_from_slice(operands);
    }

    pub fn append(&mut self, other: &mut Section) {
        self.overflowed |= other.overflowed;
        self.words.append(&mut other.words);
    }
}

/// A string operand, cut at any NUL.
pub(super) fn string(text: &str) -> Vec<Word> {
    let bytes = text.split('\0').next().unwrap_or_default().as_bytes();
    let mut words = vec![0; bytes.len() / 4 + 1];
    bytes.iter().enumerate().for_each(|(index, &byte)| words[index / 4] |= Word::from(byte) << (index % 4 * 8));
    words
}

#[derive(Default)]
pub(super) struct Binary {
    last_id: Word,
    capabilities: Vec<Capability>,
    extensions: Vec<&'static str>,
    pub entry: Section,
    pub names: Section,
    decorations: Section,
    pub declarations: Section,
    pub functions: Section,
    declared: FxHashMap<SmallVec<[Word; 8]>, Word>,
}

impl Binary {
    pub fn new() -> Self {
        Self { last_id: GLSL_STD, capabilities: vec![Capability::Shader], ..Self::default() }
    }

    pub fn id(&mut self) -> Word {
        self.last_id += 1;
        self.last_id
    }

    /// Whether the module is past its limit, so that there is no point in writing more of it.
    pub fn is_full(&self) -> bool {
        self.last_id > MAX_IDS
    }

    pub fn require(&mut self, capability: Capability) {
        if self.capabilities.contains(&capability) {
            return;
        }
        self.capabilities.push(capability);
        match capability {
            Capability::ShaderViewportIndexLayerEXT => self.extensions.push("SPV_EXT_shader_viewport_index_layer"),
            Capability::StencilExportEXT => self.extensions.push("SPV_EXT_shader_stencil_export"),
            _ => {}
        }
    }

    /// A new type, or with `ty` a new constant or variable.
    pub fn declare_distinct(&mut self, op: Op, ty: Option<Word>, operands: &[Word]) -> Word {
        let id = self.id();
        match ty {
            Some(ty) => self.declarations.push(op, &[ty, id], operands),
            None => self.declarations.push(op, &[id], operands),
        }
        id
    }

    /// The one type, or with `ty` the one constant, that has these operands.
    pub fn declare(&mut self, op: Op, ty: Option<Word>, operands: &[Word]) -> Word {
        let mut key = SmallVec::from_buf_and_len([op as Word, ty.unwrap_or(0), 0, 0, 0, 0, 0, 0], 2);
        operands.iter().for_each(|&operand| key.push(operand));
        if let Some(&id) = self.declared.get(&key) {
            return id;
        }
        let id = self.declare_distinct(op, ty, operands);
        self.declared.insert(key, id);
        id
    }

    /// Decorates an id, or one member of a struct type.
    pub fn decorate(&mut self, id: Word, member: Option<u32>, decoration: Decoration, operands: &[Word]) {
        match member {
            Some(member) => self.decorations.push(Op::MemberDecorate, &[id, member, decoration as Word], operands),
            None => self.decorations.push(Op::Decorate, &[id, decoration as Word], operands),
        }
    }

    pub fn finish(self) -> Result<Vec<Word>> {
        if self.is_full() {
            return refuse(format!("the shader exceeds the limit of {MAX_IDS} instructions"));
        }
        let mut all = Section { words: vec![MAGIC_NUMBER, VERSION_1_3, 0, self.last_id + 1, 0], overflowed: false };
        self.capabilities.iter().for_each(|&capability| all.push(Op::Capability, &[capability as Word], &[]));
        self.extensions.iter().for_each(|extension| all.push(Op::Extension, &[], &string(extension)));
        all.push(Op::ExtInstImport, &[GLSL_STD], &string("GLSL.std.450"));
        all.push(Op::MemoryModel, &[AddressingModel::Logical as Word, MemoryModel::GLSL450 as Word], &[]);
        for mut section in [self.entry, self.names, self.decorations, self.declarations, self.functions] {
            all.append(&mut section);
        }
        if all.overflowed {
            return refuse(format!("an array, a structure or a switch exceeds the limit of {} words", u16::MAX));
        }
        Ok(all.words)
    }
}
