//! Values as 32-bit words, and words in a buffer.
//!
//! A block that is an array of words has the same layout on every device, whatever it holds: doubles, booleans,
//! row-major matrices or explicit offsets.

use mgl_ir::layout::{Layout, Shape};
use mgl_ir::{Builder, ExprId, Intrinsic, ScalarKind, Type};
use smallvec::SmallVec;

use super::relocate::{offset, sum};
use crate::place::Step;

pub const UVEC4: Type = Type::Vector(ScalarKind::Uint, 4);

/// One component of a vector, or a scalar.
pub type Component = (ExprId, u8);

/// The scalar or vector of some components, which have one kind.
pub fn gather(b: &Builder, components: &[Component]) -> ExprId {
    let runs: SmallVec<[_; 4]> = (components.chunk_by(|a, b| a.0 == b.0))
        .map(|run| {
            let indices: SmallVec<[_; 4]> = run.iter().map(|(_, index)| *index).collect();
            let whole = indices.iter().copied().eq(0..b.ty(run[0].0).rows());
            if whole { run[0].0 } else { b.swizzle(run[0].0, &indices) }
        })
        .collect();
    match runs[..] {
        [only] => only,
        _ => b.construct(Type::vector(b.ty(runs[0]).kind().unwrap_or(ScalarKind::Uint), components.len() as u8), &runs),
    }
}

/// The scalar or vector that has these words.
pub fn from_words(b: &Builder, words: &[Component], ty: &Type) -> ExprId {
    match ty.kind() {
        Some(ScalarKind::Double) => {
            let pack =
                |pair| b.intrinsic(Intrinsic::PackDouble2x32, &[b.reinterpret(gather(b, pair), ScalarKind::Uint)]);
            gather(b, &words.chunks(2).map(|pair| (pack(pair), 0)).collect::<Vec<_>>())
        }
        kind => b.reinterpret(gather(b, words), kind.unwrap_or(ScalarKind::Uint)),
    }
}

/// The words of a scalar or a vector, as components of a 32-bit kind.
pub fn to_words(b: &Builder, value: ExprId, kind: ScalarKind) -> Vec<Component> {
    let pieces = match b.ty(value).kind() {
        Some(ScalarKind::Double) => {
            b.parts(value).into_iter().map(|part| b.intrinsic(Intrinsic::UnpackDouble2x32, &[part])).collect()
        }
        _ => vec![value],
    };
    let pieces = pieces.into_iter().map(|piece| b.reinterpret(piece, kind));
    pieces.flat_map(|piece| (0..b.ty(piece).rows()).map(move |index| (piece, index))).collect()
}

/// Where a scalar or a vector lies, in words.
#[derive(Clone, Copy, Default)]
pub struct Address {
    constant: u32,
    /// A dynamic number of four-word steps, which keeps the component within a `uvec4` known.
    quads: Option<ExprId>,
    words: Option<ExprId>,
    /// From one component to the next in a column of a row-major matrix; 0 otherwise.
    component_stride: u32,
}

impl Address {
    pub fn at(word: u32) -> Self {
        Self { constant: word, ..Self::default() }
    }

    /// The address of a part of the value that lies here, and that part's layout.
    pub fn follow<'l>(
        mut self,
        b: &Builder,
        mut layout: &'l Layout,
        steps: &[Step],
        leaf: &Type,
    ) -> (Self, &'l Layout) {
        for &step in steps {
            match (&layout.shape, step) {
                (Shape::Array { stride, element }, _) => (self, layout) = (self.advance(b, step, stride / 4), element),
                (&Shape::Matrix { stride, row_major: false }, _) => self = self.advance(b, step, stride / 4),
                (&Shape::Matrix { stride, row_major: true }, _) => {
                    self = Self { component_stride: stride / 4, ..self.advance(b, step, component_words(leaf)) };
                }
                (Shape::Struct(members), Step::Constant(member)) => {
                    let (start, inner) = &members[member as usize];
                    (self, layout) = (self.advance(b, Step::Constant(start / 4), 1), inner);
                }
                _ => {}
            }
        }
        (self, layout)
    }

    pub fn advance(mut self, b: &Builder, step: Step, stride: u32) -> Self {
        match step {
            Step::Constant(count) => self.constant = self.constant.wrapping_add(count.wrapping_mul(stride)),
            Step::Dynamic(count) => {
                let (total, factor) =
                    if stride.is_multiple_of(4) { (&mut self.quads, stride / 4) } else { (&mut self.words, stride) };
                let count = b.convert(count, ScalarKind::Int);
                *total = Some(sum(b, *total, if factor == 1 { count } else { b.mul(count, b.int(factor as i32)) }));
            }
        }
        self
    }

    /// The position of a word from here, as an `int`.
    pub fn word(&self, b: &Builder, word: u32) -> ExprId {
        let quads = self.quads.map(|quads| b.mul(quads, b.int(4)));
        offset(b, self.words.map(|words| sum(b, quads, words)).or(quads), self.constant.wrapping_add(word))
    }

    /// Where one component's words lie, from here.
    pub fn component(&self, ty: &Type, component: u8) -> std::ops::Range<u32> {
        let start = u32::from(component) * self.component_stride.max(component_words(ty));
        start..start + component_words(ty)
    }

    /// Reads a scalar or a vector from an array of `uint`s or of `uvec4`s.
    pub fn load(&self, b: &Builder, array: ExprId, ty: &Type) -> ExprId {
        let is_quads = b.ty(array).element() == Some(UVEC4);
        let mut last_quad = None;
        let words = (0..ty.rows()).flat_map(|component| self.component(ty, component)).map(|word| {
            if !is_quads {
                return (b.index(array, self.word(b, word)), 0);
            }
            if self.words.is_some() {
                let word = b.keep(self.word(b, word));
                return (b.index(b.index(array, b.shr(word, b.int(2))), b.bit_and(word, b.int(3))), 0);
            }
            let word = self.constant.wrapping_add(word);
            let known = last_quad.filter(|(quad, _)| *quad == word / 4);
            let (_, quad) =
                *last_quad.insert(known.unwrap_or_else(|| (word / 4, b.index(array, offset(b, self.quads, word / 4)))));
            (quad, (word % 4) as u8)
        });
        from_words(b, &words.collect::<SmallVec<[_; 8]>>(), ty)
    }
}

fn component_words(ty: &Type) -> u32 {
    ty.kind().map_or(1, |kind| kind.size() / 4)
}
