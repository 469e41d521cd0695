//! A geometry stage on a device that has only vertex and fragment stages. [`Replay`] describes the result.

use std::cell::RefCell;

use mgl_ir::{
    Builder, BuiltIn, Dimension, ExprId, ImageType, Interpolation, Intrinsic, Lod, Module, Qualifiers, ScalarKind,
    Span, Stage, StageLayout, Storage, Texture, TextureOp, Type, VarId, Variable,
};
use rustc_hash::FxHashMap;

use super::Request;
use super::raster::{UVEC4, attribute, take_primitive_id};
use super::record::{Field, Record, assemble, words_of};
use super::rewrite::{enclose, private, replace_emissions, replace_inputs, take_outputs};
use crate::plan::{Emission, Replay, Texels};

/// Gives the vertex stage that rasterises, and the plan.
pub fn split<E>(
    mut vertex: Module,
    geometry: Option<Module>,
    fragment: &mut Module,
    request: &Request,
    write: impl Fn(&Module) -> Result<Vec<u8>, E>,
) -> Result<(Module, Replay), E> {
    let record = Record::of(&vertex);
    let source =
        Source { record: &record, texels: Texels(record.words().div_ceil(4).max(1)), slot: request.texture_slots };
    let is_observed = request.primitives.counted || !request.captured.is_empty();
    let census = geometry.clone().filter(|_| is_observed).map(|geometry| write(&source.replay(geometry, true)));
    let mut nothing = Module::new(Stage::Fragment);
    nothing.define_main(Vec::new());
    let emission = geometry.as_ref().map(Emission::of);
    let splits_layers = geometry.iter().any(|it| it.find_builtin(Storage::Output, BuiltIn::Layer).is_some());
    let shown = match geometry {
        Some(geometry) => source.replay(geometry, false),
        None => source.hand_on(&vertex, fragment),
    };
    source.capture_outputs(&mut vertex);
    let plan = Replay {
        vertex: write(&vertex)?,
        census: census.transpose()?,
        fragment: write(&nothing)?,
        record: source.texels,
        records_slot: source.slot,
        emission,
        splits_layers,
    };
    Ok((shown, plan))
}

/// The vertex stage's records.
struct Source<'a> {
    record: &'a Record,
    texels: Texels,
    slot: u32,
}

/// What a vertex stage that stands in for a later one knows of its work.
#[derive(Clone, Copy)]
struct Entry {
    records: VarId,
    attributes: [ExprId; 3],
}

impl Entry {
    fn word(self, b: &Builder, word: u32) -> ExprId {
        b.part(self.attributes[word as usize / 4], word % 4)
    }

    /// The number of one corner's record.
    fn corner(self, b: &Builder, corner: ExprId) -> ExprId {
        let corners: Vec<_> = (2..Replay::ENTRY_WORDS).map(|word| self.word(b, word)).collect();
        let corner = b.intrinsic(Intrinsic::Min, &[b.convert(corner, ScalarKind::Uint), b.uint(5)]);
        b.index(b.keep(b.construct(Type::array(Type::UINT, 6), &corners)), corner)
    }
}

fn flat_output(b: &Builder, name: String, ty: Type) -> ExprId {
    let qualifiers = Qualifiers { interpolation: Some(Interpolation::Flat), ..Qualifiers::default() };
    b.var(b.add_variable(Variable::new(name, ty, Storage::Output).with(qualifiers)))
}

fn vertex_id(b: &Builder) -> ExprId {
    b.builtin(Storage::Input, BuiltIn::VertexId, Type::INT)
}

impl Source<'_> {
    /// Makes the vertex stage's outputs the texels of its record.
    fn capture_outputs(&self, module: &mut Module) {
        let outputs = take_outputs(module, Storage::Private);
        enclose(module, |b, shade| {
            shade();
            let mut words: Vec<_> = outputs.iter().flat_map(|(_, id)| words_of(b, b.var(*id))).collect();
            words.resize(4 * self.texels.0 as usize, b.uint(0));
            for (texel, words) in (0..).zip(words.chunks(4)) {
                b.store(flat_output(b, Replay::texel_name(texel), UVEC4), b.construct(UVEC4, words));
            }
        });
    }

    fn declare(&self, module: &mut Module) -> Entry {
        let ty = Type::Sampler(ImageType::new(Dimension::D2, ScalarKind::Uint));
        let qualifiers = Qualifiers { binding: Some(self.slot), ..Qualifiers::default() };
        let records = module.add_variable(Variable::new(Replay::RECORDS_NAME, ty, Storage::Uniform).with(qualifiers));
        let copies = ["entry", "corners", "layer"].map(|name| private(module, name, UVEC4));
        let b = module.build(Span::default());
        Entry { records, attributes: copies.map(|copy| b.var(copy)) }
    }

    /// A field of one corner's record.
    fn load(&self, b: &Builder, entry: Entry, corner: ExprId, field: Field, ty: &Type) -> ExprId {
        let Some(offset) = self.record.offset(field) else { return b.zero(ty) };
        let (number, band) = (b.keep(b.convert(entry.corner(b, corner), ScalarKind::Int)), self.texels.band());
        let int = |value: u32| b.int(value as i32);
        let fetch = |texel: u32| {
            let (part, within) = (texel / Texels::IN_PART, texel % Texels::IN_PART);
            let index = b.keep(b.add(b.mul(number, b.int(self.texels.part(part).len() as i32)), int(within)));
            let place = [b.add(b.bit_and(index, int(band - 1)), int(part * band)), b.shr(index, int(band.ilog2()))];
            let place = Some(b.construct(Type::Vector(ScalarKind::Int, 2), &place));
            let fetch = Texture::new(TextureOp::Fetch, b.var(entry.records), place);
            b.keep(b.texture(Texture { lod: Lod::Level(b.int(0)), ..fetch }))
        };
        let fetched = RefCell::new(FxHashMap::default());
        assemble(b, ty, offset, &|word| {
            b.part(*fetched.borrow_mut().entry(word / 4).or_insert_with(|| fetch(word / 4)), word % 4)
        })
    }

    /// Makes a module a vertex stage that reads its entry, and then does what `fill` says.
    fn finish(module: &mut Module, entry: Entry, fill: impl FnOnce(&Builder, &dyn Fn())) {
        (module.stage, module.layout) = (Stage::Vertex, StageLayout::default());
        enclose(module, |b, shade| {
            (0..).zip(entry.attributes).for_each(|(location, copy)| b.store(copy, attribute(b, location)));
            fill(b, shade);
        });
    }

    /// The stage that only hands on each corner's record, with the number of its primitive.
    fn hand_on(&self, vertex: &Module, fragment: &mut Module) -> Module {
        let outputs: Vec<_> = vertex.globals_in(Storage::Output).map(|(_, output)| output.clone()).collect();
        let primitive = take_primitive_id(fragment, outputs.iter());
        let mut module = Module::new(Stage::Vertex);
        let entry = self.declare(&mut module);
        Self::finish(&mut module, entry, |b, _| {
            for output in outputs {
                let value = self.load(b, entry, vertex_id(b), Field::of(&output), &output.ty);
                b.store(b.var(b.add_variable(output)), value);
            }
            if let Some(output) = primitive {
                b.store(b.var(b.add_variable(output)), b.convert(entry.word(b, 0), ScalarKind::Int));
            }
        });
        module
    }

    /// The geometry stage as a vertex stage that keeps one of the vertices that it emits, or for a census only whether
    /// that vertex's primitive exists.
    fn replay(&self, mut module: Module, is_census: bool) -> Module {
        let corners = Emission::of(&module).corners as i32;
        let mut outputs = take_outputs(&mut module, Storage::Private);
        let layer_output = outputs.iter().position(|(output, _)| output.qualifiers.builtin == Some(BuiltIn::Layer));
        let layer_output = layer_output.map(|position| outputs.remove(position).1);
        let entry = self.declare(&mut module);
        replace_inputs(&mut module, |b, input, vertex, ty| {
            let number = |value| b.convert(value, ty.kind().unwrap_or(ScalarKind::Int));
            match (Field::of(input), vertex) {
                (field, Some(vertex)) => self.load(b, entry, vertex, field, ty),
                (Field::BuiltIn(BuiltIn::InvocationId), _) => number(b.shr(entry.word(b, 1), b.uint(16))),
                _ => number(entry.word(b, 0)),
            }
        });

        let variables = ["emitted", "strip_length", "first", "corner", "wanted", "exists", "shown"]
            .map(|name| private(&mut module, name, Type::INT));
        let b = module.build(Span::default());
        let [emitted, strip_length, first, corner, wanted, exists, is_in_layer] = variables.map(|id| b.var(id));
        let kept = outputs.into_iter().filter(|_| !is_census);
        let kept: Vec<_> = kept.map(|(output, id)| (b.var(b.add_variable(output)), b.var(id))).collect();
        drop(b);
        let emit = |b: &Builder, _| {
            b.if_then(b.eq(emitted, first), || {
                // The first two corners of a strip's odd triangles change places.
                let is_odd = b.and(b.bool(corners == 3), b.ne(b.bit_and(strip_length, b.int(1)), b.int(0)));
                let swaps = b.and(is_odd, b.lt(corner, b.int(2)));
                b.store(wanted, b.add(first, b.conditional(swaps, b.sub(b.int(1), corner), corner)));
            });
            b.if_then(b.eq(emitted, wanted), || kept.iter().for_each(|&(output, value)| b.store(output, value)));
            b.if_then(b.eq(emitted, b.add(first, b.int(corners - 1))), || {
                b.store(exists, b.convert(b.ge(strip_length, b.int(corners - 1)), ScalarKind::Int));
                let layer = layer_output.map(|id| b.eq(b.convert(b.var(id), ScalarKind::Uint), entry.word(b, 8)));
                b.store(is_in_layer, layer.map_or(b.int(1), |matches| b.convert(matches, ScalarKind::Int)));
            });
            [emitted, strip_length].into_iter().for_each(|count| b.store(count, b.add(count, b.int(1))));
        };
        replace_emissions(&mut module, emit, |b| b.store(strip_length, b.int(0)));

        Self::finish(&mut module, entry, |b, shade| {
            let vertices_each = b.int(if is_census { 1 } else { corners });
            let skipped = b.convert(b.bit_and(entry.word(b, 1), b.uint(0xffff)), ScalarKind::Int);
            b.store(first, b.add(skipped, b.div(vertex_id(b), vertices_each)));
            b.store(corner, b.rem(vertex_id(b), vertices_each));
            b.store(wanted, b.int(-1));
            [emitted, strip_length, exists, is_in_layer].into_iter().for_each(|variable| b.store(variable, b.int(0)));
            shade();
            if is_census {
                return b.store(flat_output(b, Replay::CENSUS_NAME.into(), Type::INT), exists);
            }
            b.if_then(b.eq(b.bit_and(exists, is_in_layer), b.int(0)), || {
                let outside = b.construct(Type::VEC4, &[b.splat(&Type::VEC3, 2.0), b.float(1.0)]);
                b.store(b.builtin(Storage::Output, BuiltIn::Position, Type::VEC4), outside);
            });
        });
        module
    }
}
