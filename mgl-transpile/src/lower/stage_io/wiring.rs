//! Decides which of a stage's outputs the next stage reads, and packs their words into locations.
//!
//! The same rule serves one program and a pipeline of several: an input with a location takes the output at that
//! location, and any other the output of its name. An input without an output reads zero.

use mgl_ir::{BuiltIn, Flags, Interpolation, Module, Qualifiers, ScalarKind, Stage, Storage, Type, Variable};

use super::Outputs;
use crate::lower::Context;
use crate::varying::{Leaf, is_builtin, vertex_type};
use crate::{GenerateError, KeyFlags, Lacks};

/// What the words of one location must have in common.
#[derive(Clone, Copy, PartialEq)]
struct Class {
    interpolation: Interpolation,
    flags: Flags,
    /// An `interpolateAt` function takes it. Some drivers get that wrong for a location that is also read plainly.
    is_resampled: bool,
    is_moved: bool,
}

pub struct Location {
    class: Class,
    pub width: u8,
    invariant: bool,
}

/// A location, and a component of it.
pub type Word = (usize, u8);

/// The interface between two stages.
#[derive(Default)]
pub struct Wiring {
    pub locations: Vec<Location>,
    /// For each of the producer's outputs, where its words are; empty if nothing reads it.
    pub words: Vec<Vec<Word>>,
    /// Whether the next stage reads the position, which travels as the device's built-in.
    pub position: bool,
    /// What the names of the variables start with. ESSL matches by these.
    prefix: String,
}

/// The output that feeds an input, and the first of its words that does.
pub fn source(outputs: &Outputs, input: &Leaf) -> Option<(usize, usize)> {
    let find = |test: &dyn Fn(&Leaf) -> bool| {
        let same_rate = |leaf: &Leaf| !(leaf.qualifiers.flags ^ input.qualifiers.flags).contains(Flags::PATCH);
        outputs.list.iter().position(|output| output.is_written && same_rate(&output.leaf) && test(&output.leaf))
    };
    let builtin = |wanted| {
        let element = |leaf: &Leaf| leaf.name.ends_with(']').then(|| leaf.path.last().copied());
        find(&|leaf| leaf.qualifiers.builtin == Some(wanted) && element(leaf) == element(input))
    };
    let index = match (input.qualifiers.builtin, input.first_word()) {
        (Some(BuiltIn::BackColor), _) => builtin(BuiltIn::BackColor).or_else(|| builtin(BuiltIn::FrontColor)),
        (Some(BuiltIn::BackSecondaryColor), _) => {
            builtin(BuiltIn::BackSecondaryColor).or_else(|| builtin(BuiltIn::FrontSecondaryColor))
        }
        (Some(other), _) => builtin(other),
        (None, Some(word)) => {
            let offset = |leaf: &Leaf| word.checked_sub(leaf.first_word()?).filter(|&offset| offset < leaf.words());
            match find(&|leaf| offset(leaf).is_some()) {
                Some(index) => return Some((index, offset(&outputs.list[index].leaf)? as usize)),
                None => find(&|leaf| leaf.name == input.name && leaf.qualifiers.location.is_none()),
            }
        }
        (None, None) => find(&|leaf| leaf.name == input.name && !input.name.is_empty()),
    };
    Some((index?, 0))
}

/// Between separable programs, an input whose name no output has is undefined. Desktop drivers give it the output
/// that was declared in the same position, so it takes that one's name.
pub fn pair_by_order(producer: &Module, consumer: &mut Module) {
    let unlocated = |module: &Module, storage| -> Vec<_> {
        let own = module
            .globals_in(storage)
            .filter(|(_, v)| !is_builtin(v) && !v.ty.is_block() && v.qualifiers.location.is_none());
        own.map(|(id, variable)| (id, variable.name.clone(), vertex_type(module.stage, variable))).collect()
    };
    let (outputs, inputs) = (unlocated(producer, Storage::Output), unlocated(consumer, Storage::Input));
    for ((_, written, written_type), (input, read, read_type)) in outputs.iter().zip(&inputs) {
        let both_unmatched =
            outputs.iter().all(|other| other.1 != *read) && inputs.iter().all(|other| other.1 != *written);
        if both_unmatched && written_type == read_type {
            consumer[*input].name = written.clone();
        }
    }
}

impl Wiring {
    /// `inputs` are the leaves that the consumer reads, and `kept` the outputs that need a place even if it does not.
    pub fn new(
        outputs: &Outputs,
        inputs: &[Leaf],
        kept: &[usize],
        consumer: Stage,
        cx: &Context,
    ) -> Result<Self, GenerateError> {
        let read = inputs.iter().filter_map(|input| Some((source(outputs, input)?.0, input)));
        let mut wanted: Vec<(usize, Class)> = Vec::new();
        let mut position = false;
        for (index, input) in read.chain(kept.iter().map(|&index| (index, &outputs.list[index].leaf))) {
            if input.qualifiers.builtin == Some(BuiltIn::Position) {
                position = true;
            } else if wanted.iter().all(|(known, _)| *known != index) {
                wanted.push((index, Class::of(input, &outputs.list[index].leaf, consumer, cx)));
            }
        }
        wanted.sort_by_key(|&(index, _)| (std::cmp::Reverse(outputs.list[index].leaf.words()), index));
        let prefix = format!("mgl_{}", ["", "control", "evaluation", "geometry", "varying", ""][consumer as usize]);
        let limit = cx.target.varying_locations as usize;
        let pack = |split| Self { position, prefix: prefix.clone(), ..Self::pack(outputs, &wanted, split) };
        let fits = |wiring: &Self| wiring.locations.iter().filter(|location| !location.is_patch()).count() <= limit;
        let whole = Some(pack(false)).filter(|wiring| wiring.locations.len() <= limit);
        let packed = whole.or_else(|| Some(pack(true)).filter(fits));
        packed.ok_or_else(|| {
            GenerateError(format!(
                "the inputs of the {} shader need more than the device's {limit} locations",
                consumer.name()
            ))
        })
    }

    /// First fit. Only with `split` may a vector be spread over several locations.
    fn pack(outputs: &Outputs, wanted: &[(usize, Class)], split: bool) -> Self {
        let mut wiring = Self { words: vec![Vec::new(); outputs.list.len()], ..Self::default() };
        for &(index, class) in wanted {
            let leaf = &outputs.list[index].leaf;
            let class = Class { is_resampled: class.is_resampled && !split, ..class };
            let mut left = leaf.words() as u8;
            while left > 0 {
                let needed = if split { 1 } else { left.min(4) };
                let open = wiring
                    .locations
                    .iter()
                    .position(|open| open.class == class && !class.is_resampled && open.width + needed <= 4);
                let number = open.unwrap_or_else(|| {
                    wiring.locations.push(Location { class, width: 0, invariant: false });
                    wiring.locations.len() - 1
                });
                let location = &mut wiring.locations[number];
                wiring.words[index]
                    .extend((location.width..location.width + needed).map(|component| (number, component)));
                location.width += needed;
                location.invariant |= leaf.qualifiers.flags.contains(Flags::INVARIANT);
                left -= needed;
            }
        }
        wiring
    }

    /// The declaration of a location on one side. `vertices` is the length of its array, if it is one.
    pub fn variable(&self, number: usize, storage: Storage, vertices: Option<u32>, cx: &Context) -> Variable {
        let location = &self.locations[number];
        let ty = Type::vector(location.kind(), location.width);
        let ty = vertices.filter(|_| !location.is_patch()).map_or(ty.clone(), |vertices| Type::array(ty, vertices));
        let interpolation = match location.class.interpolation {
            _ if location.is_patch() => None,
            Interpolation::NoPerspective if !cx.lacks(Lacks::NOPERSPECTIVE) => Some(Interpolation::NoPerspective),
            Interpolation::Flat => Some(Interpolation::Flat),
            _ => None,
        };
        let mut flags = location.class.flags;
        flags.set(Flags::INVARIANT, location.invariant && storage == Storage::Output);
        let qualifiers =
            Qualifiers { flags, interpolation, location: Some(self.number(number, cx)), ..Qualifiers::default() };
        Variable::new(format!("{}{number}", self.prefix), ty, storage).with(qualifiers)
    }

    /// Where patch and per-vertex locations do not fit into one space, `mgl-staged` takes the program. Without it they
    /// get a space each, which drivers accept and older validators do not.
    fn number(&self, number: usize, cx: &Context) -> u32 {
        let shared = cx.target.is_essl()
            || !cx.target.staged.is_empty()
            || self.locations.len() <= cx.target.varying_locations as usize;
        let counts = |other: &&Location| shared || other.is_patch() == self.locations[number].is_patch();
        self.locations[..number].iter().filter(counts).count() as u32
    }
}

impl Class {
    fn of(input: &Leaf, output: &Leaf, consumer: Stage, cx: &Context) -> Self {
        // A fixed-function fragment stage takes colours as the vertex stage redeclared them.
        let inherited = output.qualifiers.interpolation.filter(|_| input.qualifiers.builtin.is_some());
        let interpolation = input.qualifiers.interpolation.or(inherited).unwrap_or(Interpolation::Smooth);
        if consumer != Stage::Fragment || input.is_flat() || interpolation == Interpolation::Flat {
            return Self {
                interpolation: Interpolation::Flat,
                flags: input.qualifiers.flags & Flags::PATCH,
                is_resampled: false,
                is_moved: false,
            };
        }
        let at_samples = cx.has(KeyFlags::INTERPOLATE_AT_SAMPLES) || input.qualifiers.flags.contains(Flags::SAMPLE);
        let is_moved = at_samples && cx.has(KeyFlags::ONE_SAMPLE);
        let flags = match input.qualifiers.flags & (Flags::CENTROID | Flags::SAMPLE) {
            _ if cx.has(KeyFlags::SINGLE_SAMPLED) => Flags::empty(),
            _ if cx.has(KeyFlags::INTERPOLATE_AT_SAMPLES) && !cx.lacks(Lacks::SAMPLE_SHADING) => Flags::SAMPLE,
            _ if is_moved => Flags::empty(),
            flags if cx.lacks(Lacks::SAMPLE_SHADING) => flags - Flags::SAMPLE,
            flags => flags,
        };
        Self { interpolation, flags, is_resampled: input.is_resampled, is_moved }
    }
}

impl Location {
    pub fn is_patch(&self) -> bool {
        self.class.flags.contains(Flags::PATCH)
    }

    /// Whether the shader must move it to the sample of this pass.
    pub fn is_moved(&self) -> bool {
        self.class.is_moved
    }

    /// What is not interpolated travels as bits.
    pub fn kind(&self) -> ScalarKind {
        if self.class.interpolation == Interpolation::Flat { ScalarKind::Uint } else { ScalarKind::Float }
    }

    /// Whether `noperspective` is emulated: the producer multiplies by w, and the consumer divides by it.
    pub fn is_premultiplied(&self, cx: &Context) -> bool {
        self.class.interpolation == Interpolation::NoPerspective && cx.lacks(Lacks::NOPERSPECTIVE)
    }
}
