//! Gathers a declaration's qualifiers, and checks their order and number (GLSL 4.60 §4.11).
//!
//! Which of them may stand where is for each kind of declaration to say, through [`Checker::allow`].

use std::fmt::Display;

use mgl_ir::{Flags, Interpolation, Stage, StageLayout};
use smallvec::SmallVec;

use super::Checker;
use super::layout::Ids;
use crate::ast::{self, Name};
use crate::dialect::{GPU_SHADER_4, Gate, PACK_420};
use crate::keyword::Qualifier;
use crate::log::Result;
use crate::token::Position;

bitflags::bitflags! {
    /// Groups of qualifier keywords.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Words: u16 {
        const PRECISE = 1;
        const INVARIANT = 1 << 1;
        const INTERPOLATION = 1 << 2;
        const LAYOUT = 1 << 3;
        /// `centroid`, `sample` and `patch`.
        const AUXILIARY = 1 << 4;
        const SUBROUTINE = 1 << 5;
        const CONST = 1 << 6;
        const STORAGE = 1 << 7;
        const PRECISION = 1 << 8;
        const MEMORY = 1 << 9;
        /// What any input or output may have.
        const INTERFACE = Self::PRECISE.bits() | Self::INVARIANT.bits() | Self::INTERPOLATION.bits()
            | Self::AUXILIARY.bits() | Self::STORAGE.bits() | Self::PRECISION.bits();
    }
}

const ANY_ORDER: Gate = Gate { es: 310, ..PACK_420 };

/// A declaration's qualifiers, with their expressions evaluated.
#[derive(Default)]
pub struct Declared {
    words: SmallVec<[(Qualifier, Position); 2]>,
    /// Each layout qualifier as it was written.
    pub items: Vec<(Ids, Name)>,
    pub storage: Option<Qualifier>,
    pub precision: Option<Qualifier>,
    /// What the IR keeps with a variable or a member.
    pub ir: mgl_ir::Qualifiers,
    /// What concerns the whole stage.
    pub stage: StageLayout,
    pub local_size: [Option<u32>; 3],
}

impl Declared {
    pub fn has(&self, word: Qualifier) -> bool {
        self.words.iter().any(|&(written, _)| written == word)
    }
}

/// A keyword's group, and the IR's flag for it. The groups are in the order that early versions demand.
fn meaning(word: Qualifier) -> (Words, Flags) {
    use Qualifier::*;
    match word {
        Precise => (Words::PRECISE, Flags::PRECISE),
        Invariant => (Words::INVARIANT, Flags::INVARIANT),
        Smooth | Flat | Noperspective => (Words::INTERPOLATION, Flags::empty()),
        Layout => (Words::LAYOUT, Flags::empty()),
        Centroid => (Words::AUXILIARY, Flags::CENTROID),
        Sample => (Words::AUXILIARY, Flags::SAMPLE),
        Patch => (Words::AUXILIARY, Flags::PATCH),
        Subroutine => (Words::SUBROUTINE, Flags::empty()),
        Const => (Words::CONST, Flags::empty()),
        In | Out | Inout | Attribute | Varying | Uniform | Buffer | Shared => (Words::STORAGE, Flags::empty()),
        Lowp | Mediump | Highp => (Words::PRECISION, Flags::empty()),
        Coherent => (Words::MEMORY, Flags::COHERENT),
        Volatile => (Words::MEMORY, Flags::VOLATILE),
        Restrict => (Words::MEMORY, Flags::RESTRICT),
        Readonly => (Words::MEMORY, Flags::READONLY),
        Writeonly => (Words::MEMORY, Flags::WRITEONLY),
    }
}

impl Checker<'_> {
    pub(super) fn qualifiers(&mut self, written: &ast::Qualifiers) -> Result<Box<Declared>> {
        let mut declared = Box::<Declared>::default();
        let mut seen = Words::empty();
        for &(word, at) in &written.words {
            let (group, flag) = meaning(word);
            if (declared.storage, word) == (Some(Qualifier::Varying), Qualifier::Out) && self.stage() == Stage::Fragment
            {
                self.dialect.require(GPU_SHADER_4, at, "`varying out`");
            } else {
                self.check_order(word, seen, at)?;
            }
            ensure!(self, !declared.ir.flags.intersects(flag), at, "`{}` is given twice", word.text());
            if !declared.has(word) {
                declared.words.push((word, at));
            }
            seen |= group;
            declared.ir.flags |= flag;
            match word {
                Qualifier::Smooth => declared.ir.interpolation = Some(Interpolation::Smooth),
                Qualifier::Flat => declared.ir.interpolation = Some(Interpolation::Flat),
                Qualifier::Noperspective => declared.ir.interpolation = Some(Interpolation::NoPerspective),
                _ if group == Words::STORAGE => declared.storage = Some(word),
                _ if group == Words::PRECISION => declared.precision = Some(word),
                _ => {}
            }
        }
        for item in &written.layout {
            self.layout_item(item, &mut declared)?;
        }
        Ok(declared)
    }

    /// Checks that a keyword may follow those `seen`.
    fn check_order(&self, word: Qualifier, seen: Words, at: Position) -> Result<()> {
        let (group, _) = meaning(word);
        match group {
            Words::MEMORY => return Ok(()),
            Words::LAYOUT if seen.contains(group) => {
                let gate = gate!(420, 310, ARB_shading_language_420pack, ARB_enhanced_layouts);
                self.dialect.require(gate, at, "more than one `layout`");
            }
            _ if seen.contains(group) => fail!(self, at, "`{}` follows another qualifier of its kind", word.text()),
            _ => {}
        }
        // A layout may come ahead of anything, and memory qualifiers stand anywhere.
        let ordered = seen - Words::MEMORY - Words::LAYOUT - group;
        if ordered.bits() > group.bits() {
            let gate = match (group, ordered) {
                (Words::INTERPOLATION, Words::AUXILIARY) => {
                    Gate { extensions: ANY_ORDER.extensions | GPU_SHADER_4.extensions, ..ANY_ORDER }
                }
                _ => ANY_ORDER,
            };
            self.dialect.require(gate, at, format_args!("`{}` after the qualifiers before it", word.text()));
        }
        Ok(())
    }

    /// Checks that a declaration of `what` has no other qualifiers than these.
    pub(super) fn allow(&self, declared: &Declared, words: Words, ids: Ids, what: impl Display) -> Result<()> {
        for &(word, at) in &declared.words {
            ensure!(self, (words | Words::LAYOUT).contains(meaning(word).0), at, "{what} cannot be `{}`", word.text());
        }
        for &(id, Name { symbol, at }) in &declared.items {
            ensure!(self, ids.contains(id), at, "{what} cannot have the layout qualifier `{}`", self.text(symbol));
        }
        Ok(())
    }
}
