//! Reads a stage's inputs, and accesses a control stage's outputs, in the locations that the wiring gave them.
//!
//! Nothing is copied: `interpolateAt` needs the device's own input, and a control stage's invocations share their
//! outputs. A dynamic index becomes a choice among constant ones.

use mgl_ir::{Builder, BuiltIn, ExprId, ExprKind, Intrinsic, Module, ScalarKind, Stage, Storage, Type, VarId};
use rustc_hash::FxHashMap;

use super::wiring::{Wiring, Word, source};
use super::{Outputs, is_carried, one_sample, per_vertex_block};
use crate::lower::Context;
use crate::lower::relocate::{Interpolant, Relocation, is_index, relocate};
use crate::lower::words::{from_words, gather, to_words};
use crate::place::{Place, Step, Usage};
use crate::varying::{Leaf, is_per_vertex, leaves, vertex_type};
use crate::{Hidden, Lacks};

/// The variables on one side of a stage that the stage before or after shares.
fn varyings(
    module: &Module,
    storage: Storage,
    after_geometry: bool,
) -> impl Iterator<Item = (VarId, &mgl_ir::Variable)> {
    let carried = move |builtin| is_carried(builtin) || (builtin == BuiltIn::PrimitiveId && after_geometry);
    module.globals_in(storage).filter(move |(_, variable)| variable.qualifiers.builtin.is_none_or(carried))
}

/// Whether a module has a call of an `interpolateAt` function, even one that is dead.
pub fn interpolates(module: &Module) -> bool {
    module
        .expressions
        .iter()
        .any(|(_, it)| matches!(it.kind, ExprKind::Intrinsic(which, _) if which.is_interpolation()))
}

/// The leaves of its inputs that a stage reads.
pub fn read_leaves(module: &Module, producer: Stage) -> Vec<Leaf> {
    let usage = Usage::of(module);
    let used = if interpolates(module) { module.used_expressions() } else { Vec::new() };
    let resampled = used.into_iter().filter_map(|expr| match &module[expr].kind {
        ExprKind::Intrinsic(intrinsic, operands) if intrinsic.is_interpolation() => module.root(operands[0]),
        _ => None,
    });
    let (resampled, mut read) = (resampled.collect::<Vec<_>>(), Vec::new());
    for (id, input) in varyings(module, Storage::Input, producer == Stage::Geometry) {
        let per_vertex = is_per_vertex(module.stage, input).into();
        let used = leaves(module.stage, input).into_iter().filter(|leaf| usage.touches(id, per_vertex, &leaf.path));
        read.extend(used.map(|leaf| Leaf { is_resampled: resampled.contains(&id), ..leaf }));
    }
    read
}

struct Declared {
    ty: Type,
    vertices: Option<u32>,
    /// Each leaf with its words, in order.
    leaves: Vec<(Leaf, Vec<Word>)>,
}

struct Varyings<'a> {
    cx: &'a Context<'a>,
    wiring: &'a Wiring,
    storage: Storage,
    variables: FxHashMap<VarId, Declared>,
    /// The device's variable for each location, and under `None` for the position.
    device: FxHashMap<Option<usize>, VarId>,
    is_plain: bool,
}

/// Moves the inputs of a stage, or the outputs of a control stage. `outputs` are those of the stage that writes.
///
/// Tells whether every read became just a read of the device's variables, which leaves nothing new to fold or drop.
pub fn lower(
    module: &mut Module,
    storage: Storage,
    producer: Stage,
    outputs: &Outputs,
    wiring: &Wiring,
    cx: &Context,
) -> bool {
    let stage = module.stage;
    let variables = varyings(module, storage, producer == Stage::Geometry).map(|(id, variable)| {
        let wired = |leaf: Leaf| {
            let found = if storage == Storage::Input {
                source(outputs, &leaf)
            } else {
                outputs.position(id, &leaf).zip(Some(0))
            };
            let words = found.and_then(|(index, first)| wiring.words[index].get(first..)).unwrap_or(&[]).to_vec();
            (leaf, words)
        };
        let vertices = variable.ty.part_count().filter(|_| is_per_vertex(stage, variable));
        (
            id,
            Declared {
                ty: vertex_type(stage, variable),
                vertices,
                leaves: leaves(stage, variable).into_iter().map(wired).collect(),
            },
        )
    });
    let variables: FxHashMap<_, _> = variables.collect();
    module.globals.retain(|id| !variables.contains_key(id));
    let mut varyings = Varyings { cx, wiring, storage, variables, device: FxHashMap::default(), is_plain: true };
    relocate(module, &mut varyings);
    varyings.is_plain
}

/// Chooses among the leaves that a path with dynamic steps can mean. `leaf` reads the one at a constant path.
pub fn select_leaf(b: &Builder, ty: &Type, steps: &[Step], leaf: &mut dyn FnMut(&[u32]) -> ExprId) -> ExprId {
    let Some((position, index, length)) = first_dynamic(ty, steps) else { return leaf(&constant_path(steps)) };
    let mut steps = steps.to_vec();
    let choices = (0..length).map(|choice| {
        steps[position] = Step::Constant(choice);
        select_leaf(b, ty, &steps, leaf)
    });
    bisect(b, b.convert(index, ScalarKind::Int), 0, &choices.collect::<Vec<_>>())
}

fn bisect(b: &Builder, index: ExprId, first: usize, choices: &[ExprId]) -> ExprId {
    let (lower, upper) = choices.split_at(choices.len() / 2);
    if lower.is_empty() {
        return upper[0];
    }
    let middle = first + lower.len();
    b.conditional(b.lt(index, b.int(middle as i32)), bisect(b, index, first, lower), bisect(b, index, middle, upper))
}

/// The position of the first dynamic step, its index, and how many parts it chooses among.
fn first_dynamic(ty: &Type, steps: &[Step]) -> Option<(usize, ExprId, u32)> {
    let mut ty = ty.clone();
    for (position, &step) in steps.iter().enumerate() {
        match step {
            Step::Constant(index) => ty = ty.part(index)?,
            Step::Dynamic(index) => return Some((position, index, ty.part_count()?.max(1))),
        }
    }
    None
}

fn constant_path(steps: &[Step]) -> Vec<u32> {
    steps.iter().map(|step| step.constant().unwrap_or(0)).collect()
}

impl Declared {
    fn leaf(&self, path: &[u32]) -> Option<&(Leaf, Vec<Word>)> {
        self.leaves.binary_search_by(|(leaf, _)| leaf.path[..].cmp(path)).ok().map(|index| &self.leaves[index])
    }

    /// The vertex that a place is in, and the steps within that vertex.
    fn split<'p>(&self, b: &Builder, place: &'p Place) -> (Option<ExprId>, &'p [Step]) {
        match (self.vertices, place.steps.split_first()) {
            (Some(count), Some((&Step::Constant(vertex), rest))) => (Some(b.int(vertex.min(count - 1) as i32)), rest),
            (Some(_), Some((&Step::Dynamic(vertex), rest))) => (Some(vertex), rest),
            _ => (None, &place.steps),
        }
    }
}

impl Varyings<'_> {
    /// One vertex's vector at a location, or its position.
    fn vector(
        &mut self,
        b: &Builder,
        location: Option<usize>,
        vertex: Option<ExprId>,
        vertices: Option<u32>,
    ) -> ExprId {
        let variable = b.var(*self.device.entry(location).or_insert_with(|| {
            b.add_variable(match location {
                Some(number) => self.wiring.variable(number, self.storage, vertices, self.cx),
                None => per_vertex_block(self.storage, vertices.unwrap_or(1)),
            })
        }));
        let element = vertex.map_or(variable, |vertex| b.index(variable, vertex));
        if location.is_some() { element } else { b.member(element, 0) }
    }

    fn read(&mut self, b: &Builder, place: &Place, at: Option<Interpolant>) -> ExprId {
        let declared = &self.variables[&place.variable];
        let ((vertex, steps), ty, vertices) = (declared.split(b, place), declared.ty.clone(), declared.vertices);
        select_leaf(b, &ty, steps, &mut |path| {
            let found = self.variables[&place.variable].leaf(path).cloned();
            self.is_plain &=
                at.is_none() && found.as_ref().is_some_and(|(leaf, words)| words.len() >= leaf.words() as usize);
            let Some((leaf, words)) = found else { return b.zero(&place.ty) };
            if leaf.qualifiers.builtin == Some(BuiltIn::Position) && self.wiring.position {
                return self.vector(b, None, vertex, vertices);
            }
            let Some(&(first, _)) = words.first() else { return unwritten(b, &leaf) };
            let mut vectors = FxHashMap::default();
            let zero = (b.zero(&Type::Scalar(self.wiring.locations[first].kind())), 0);
            let words = (0..leaf.words() as usize).map(|index| {
                words.get(index).map_or(zero, |&(number, component)| {
                    let vector = self.vector(b, Some(number), vertex, vertices);
                    (*vectors.entry(number).or_insert_with(|| self.interpolated(b, number, vector, at)), component)
                })
            });
            from_words(b, &words.collect::<Vec<_>>(), &leaf.ty)
        })
    }

    fn interpolated(&self, b: &Builder, number: usize, vector: ExprId, at: Option<Interpolant>) -> ExprId {
        let location = &self.wiring.locations[number];
        let (cx, at) = (self.cx, at.filter(|_| location.kind() == ScalarKind::Float));
        let mut value = match at.filter(|_| cx.sees_samples()) {
            Some((intrinsic, operand)) => {
                b.intrinsic(intrinsic, &[vector].into_iter().chain(operand).collect::<Vec<_>>())
            }
            None => vector,
        };
        if location.is_premultiplied(cx) {
            value = b.mul(value, b.part(b.builtin(Storage::Input, BuiltIn::FragCoord, Type::VEC4), 3));
        }
        let offset = match at {
            _ if !cx.lacks(Lacks::SAMPLE_SHADING) => None,
            Some((Intrinsic::InterpolateAtSample, Some(sample))) => Some(one_sample::offset(b, sample, cx)),
            Some((_, offset)) => offset,
            None => location.is_moved().then(|| one_sample::offset(b, cx.hidden_int(b, Hidden::ShadedSample), cx)),
        };
        offset.map_or(value, |offset| one_sample::moved(b, value, offset))
    }

    fn write(&mut self, b: &Builder, place: &Place, component: u8, value: ExprId) {
        let declared = &self.variables[&place.variable];
        let ((vertex, steps), vertices) = (declared.split(b, place), declared.vertices);
        if let Some((position, index, length)) = first_dynamic(&declared.ty, steps) {
            let (mut chosen, position) = (place.clone(), position + usize::from(vertex.is_some()));
            for choice in 0..length {
                chosen.steps[position] = Step::Constant(choice);
                b.if_then(is_index(b, index, choice), || self.write(b, &chosen, component, value));
            }
            return;
        }
        let Some((leaf, words)) = declared.leaf(&constant_path(steps)).cloned() else { return };
        // An invocation may write only its own vertex, and ESSL wants that spelled out.
        let vertex = vertex.map(|_| b.builtin(Storage::Input, BuiltIn::InvocationId, Type::INT));
        if leaf.qualifiers.builtin == Some(BuiltIn::Position) && self.wiring.position {
            return b.store(b.part(self.vector(b, None, vertex, vertices), component.into()), value);
        }
        let bits = to_words(b, value, ScalarKind::Uint);
        for (&(number, target), bits) in words.iter().skip(bits.len() * usize::from(component)).zip(bits) {
            b.store(b.part(self.vector(b, Some(number), vertex, vertices), target.into()), gather(b, &[bits]));
        }
    }
}

/// What an input reads if no output feeds it. Colours and texture coordinates end in 1.
fn unwritten(b: &Builder, leaf: &Leaf) -> ExprId {
    match leaf.qualifiers.builtin {
        Some(_) if leaf.ty == Type::VEC4 => b.construct(Type::VEC4, &[b.zero(&Type::VEC3), b.float(1.0)]),
        _ => b.zero(&leaf.ty),
    }
}

impl Relocation for Varyings<'_> {
    fn moves(&self, variable: VarId) -> bool {
        self.variables.contains_key(&variable)
    }

    fn load(&mut self, b: &Builder, place: &Place) -> ExprId {
        self.read(b, place, None)
    }

    fn interpolate(&mut self, b: &Builder, place: &Place, at: Interpolant) -> ExprId {
        self.read(b, place, Some(at))
    }

    fn store(&mut self, b: &Builder, place: &Place, component: u8, value: ExprId) {
        self.write(b, place, component, value);
    }
}
