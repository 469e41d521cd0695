//! One stage as a compute shader: its inputs become loads from the arena, and its outputs variables that are stored there.

use std::mem::offset_of;

use mgl_ir::{
    Barrier, Builder, BuiltIn, ExprId, Intrinsic, Module, Primitive, ScalarKind, Stage, StageLayout, StatementKind,
    Storage, Type, VarId, Variable, Winding,
};

use super::record::{Arena, Field, Record, Words, is_for_patch, words_of};
use super::rewrite::{enclose, private, replace_emissions, replace_inputs, take_outputs};
use crate::plan::{Emission, Header, SEED_WORDS, Segment, Staging, Tessellator, Work};

/// The strip of a record that a geometry stage left unused: it starts after any vertex.
const NO_STRIP: u32 = (1 << 30) - 1;

/// A record of more words is stored by a loop, because a driver's time to compile grows steeply with the stores.
const LONG_RECORD: u32 = 32;

struct Kernel<'a> {
    stage: Stage,
    work: Work,
    arena: Words,
    inputs: &'a Record,
    record: &'a Record,
    /// The locations of a vertex stage's inputs, rising.
    attributes: Vec<u32>,
    outputs: Vec<(Variable, VarId)>,
    /// Which piece of work this invocation or group has.
    id: VarId,
    /// The address of its seed, or of its entry in the list.
    source: VarId,
}

pub fn convert(module: &mut Module, inputs: &Record, record: &Record, arena: &Arena) -> Work {
    let (stage, work) = (module.stage, work(module));
    let outputs = take_outputs(module, if work == Work::Control { Storage::Shared } else { Storage::Private });
    let [id, source] = ["work", "source"].map(|name| private(module, name, Type::UINT));
    let mut attributes: Vec<_> =
        module.globals_in(Storage::Input).filter_map(|(_, input)| input.qualifiers.location).collect();
    attributes.sort_unstable();
    let kernel = Kernel { stage, work, arena: arena.declare(module), inputs, record, attributes, outputs, id, source };
    replace_inputs(module, |b, input, vertex, ty| kernel.input(b, input, vertex, ty));
    let emitted = matches!(work, Work::Geometry(_)).then(|| kernel.emissions(module));

    let size = if work == Work::Control { record.vertices } else { Staging::GROUP_SIZE };
    (module.stage, module.layout) =
        (Stage::Compute, StageLayout { local_size: Some([size, 1, 1]), ..StageLayout::default() });
    enclose(module, |b, shade| kernel.main(b, emitted, shade));
    work
}

fn work(module: &Module) -> Work {
    let layout = &module.layout;
    match module.stage {
        Stage::TessControl => Work::Control,
        Stage::TessEvaluation => Work::Evaluation(Tessellator {
            sides: layout.input_primitive.map_or(3, Primitive::vertex_count),
            spacing: layout.spacing.map_or(0, |spacing| spacing as u32),
            clockwise: layout.winding == Some(Winding::Clockwise),
            points: layout.point_mode,
        }),
        Stage::Geometry => Work::Geometry(Emission::of(module)),
        _ => Work::Vertex,
    }
}

fn lane(b: &Builder) -> ExprId {
    b.builtin(Storage::Input, BuiltIn::LocalInvocationIndex, Type::UINT)
}

impl Kernel<'_> {
    /// The value of an input, or of one vertex's element of it.
    fn input(&self, b: &Builder, input: &Variable, vertex: Option<ExprId>, ty: &Type) -> ExprId {
        let (arena, source, field) = (self.arena, b.var(self.source), Field::of(input));
        let (seed, header) = (|word| arena.at(b, source, word), |word| arena.header(b, word));
        let of_segment = |offset: usize| arena.at(b, seed(2), offset as u32 / 4);
        let number = match (field, self.work) {
            (Field::BuiltIn(BuiltIn::VertexId), _) => seed(0),
            (Field::BuiltIn(BuiltIn::InstanceId), _) => seed(1),
            (Field::BuiltIn(BuiltIn::InstanceIndex), _) => {
                b.add(seed(1), of_segment(offset_of!(Segment, base_instance)))
            }
            (Field::BuiltIn(BuiltIn::BaseVertex), _) => of_segment(offset_of!(Segment, base_vertex)),
            (Field::BuiltIn(BuiltIn::BaseInstance), _) => of_segment(offset_of!(Segment, base_instance)),
            (Field::BuiltIn(BuiltIn::DrawId), _) => of_segment(offset_of!(Segment, draw_id)),
            (Field::BuiltIn(BuiltIn::PrimitiveId), Work::Evaluation(_)) => seed(1),
            (Field::BuiltIn(BuiltIn::PrimitiveId), _) => b.bit_and(seed(0), b.uint(NO_STRIP)),
            (Field::BuiltIn(BuiltIn::InvocationId), Work::Geometry(Emission { invocations, .. })) => {
                b.rem(b.var(self.id), b.uint(invocations))
            }
            (Field::BuiltIn(BuiltIn::InvocationId), _) => lane(b),
            (Field::BuiltIn(BuiltIn::PatchVertices), Work::Control) => header(Header::Corners),
            (Field::BuiltIn(BuiltIn::PatchVertices), _) => b.uint(self.inputs.vertices),
            (Field::BuiltIn(BuiltIn::TessCoord), _) => return arena.load(b, source, 2, ty),
            (Field::Location(location), Work::Vertex) => {
                let position = self.attributes.iter().position(|&attribute| attribute == location);
                return arena.load(b, source, SEED_WORDS + 4 * position.unwrap_or(0) as u32, ty);
            }
            _ => {
                return self
                    .inputs
                    .offset(field)
                    .map_or(b.zero(ty), |offset| arena.load(b, b.keep(self.address(b, vertex)), offset, ty));
            }
        };
        b.convert(number, ty.kind().unwrap_or(ScalarKind::Int))
    }

    /// The address from which an input's offset counts.
    fn address(&self, b: &Builder, vertex: Option<ExprId>) -> ExprId {
        let (arena, source, stride) = (self.arena, b.var(self.source), b.uint(self.inputs.words()));
        let vertex = |count| {
            let vertex = vertex.map_or(b.uint(0), |vertex| b.convert(vertex, ScalarKind::Uint));
            b.intrinsic(Intrinsic::Min, &[vertex, b.sub(count, b.uint(1))])
        };
        if self.stage != Stage::TessEvaluation {
            return arena.item(
                b,
                Header::Input,
                arena.at(b, b.add(source, vertex(arena.header(b, Header::Corners))), 1),
                stride,
            );
        }
        let patch = arena.item(b, Header::Input, arena.at(b, source, 0), stride);
        b.add(patch, b.mul(vertex(b.uint(self.inputs.vertices)), b.uint(self.inputs.vertex_words())))
    }

    /// Stores the outputs in the record with a number.
    fn store_outputs(&self, b: &Builder, number: ExprId) {
        let address = b.keep(self.arena.item(b, Header::Output, number, b.uint(self.record.words())));
        if self.work != Work::Control && self.record.words() > LONG_RECORD {
            return self.store_in_a_loop(b, address);
        }
        let own_vertex = b.keep(b.add(address, b.mul(lane(b), b.uint(self.record.vertex_words()))));
        for (output, id) in &self.outputs {
            let store = |address, value| {
                self.arena.store(b, address, self.record.offset(Field::of(output)).unwrap_or(0), value)
            };
            match self.work {
                Work::Control if is_for_patch(output) => {
                    b.if_then(b.eq(lane(b), b.uint(0)), || store(address, b.var(*id)))
                }
                Work::Control => store(own_vertex, b.index(b.var(*id), lane(b))),
                _ => store(address, b.var(*id)),
            }
        }
    }

    fn store_in_a_loop(&self, b: &Builder, address: ExprId) {
        let mut words = vec![b.uint(0); self.record.words() as usize];
        for (output, id) in &self.outputs {
            let places = words.iter_mut().skip(self.record.offset(Field::of(output)).unwrap_or(0) as usize);
            places.zip(words_of(b, b.var(*id))).for_each(|(place, word)| *place = word);
        }
        let record = b.keep(b.construct(Type::array(Type::UINT, self.record.words()), &words));
        b.repeat(b.int(words.len() as i32), |word| {
            b.store(self.arena.at(b, b.add(address, b.convert(word, ScalarKind::Uint)), 0), b.index(record, word));
        });
    }

    /// The records of a geometry stage's invocation.
    fn own_records(&self, b: &Builder) -> [ExprId; 2] {
        let count = if let Work::Geometry(Emission { max_vertices, .. }) = self.work { max_vertices } else { 1 };
        let first = b.mul(b.var(self.id), b.uint(count));
        [first, b.add(first, b.uint(count))]
    }

    fn strip_of(&self, b: &Builder, record: ExprId) -> ExprId {
        self.arena.at(b, b.add(self.arena.header(b, Header::Strips), record), 0)
    }

    /// Replaces a geometry stage's statements. Gives the variables that hold the next record and its strip's first.
    fn emissions(&self, module: &mut Module) -> [VarId; 2] {
        let [next, strip] = ["next", "strip"].map(|name| private(module, name, Type::UINT));
        let emit = |b: &Builder, stream| {
            let (next, strip) = (b.var(next), b.var(strip));
            b.if_then(b.lt(next, self.own_records(b)[1]), || {
                self.store_outputs(b, next);
                b.store(self.strip_of(b, next), b.bit_or(strip, b.shl(stream, b.uint(30))));
                b.store(next, b.add(next, b.uint(1)));
            });
        };
        replace_emissions(module, emit, |b| b.store(b.var(strip), b.var(next)));
        [next, strip]
    }

    fn main(&self, b: &Builder, emitted: Option<[VarId; 2]>, shade: impl Fn()) {
        let (arena, id, source) = (self.arena, b.var(self.id), b.var(self.source));
        let group = b.builtin(Storage::Input, BuiltIn::WorkGroupId, Type::Vector(ScalarKind::Uint, 3));
        let group = b.add(b.mul(b.part(group, 1), b.uint(Staging::GROUP_ROW)), b.part(group, 0));
        b.store(
            id,
            if self.work == Work::Control { group } else { b.add(b.mul(group, b.uint(Staging::GROUP_SIZE)), lane(b)) },
        );
        let entry = |primitive| {
            let primitive = b.add(arena.header(b, Header::First), primitive);
            let address = arena.item(b, Header::List, primitive, b.add(arena.header(b, Header::Corners), b.uint(1)));
            (address, b.lt(primitive, arena.at(b, arena.header(b, Header::Total), 0)))
        };
        let seed = |words| arena.item(b, Header::Seeds, id, b.uint(words));
        let (address, exists) = match self.work {
            Work::Vertex => (seed(SEED_WORDS + 4 * self.attributes.len() as u32), b.le(self.strip_of(b, id), id)),
            Work::Control => entry(id),
            Work::Evaluation(_) => (seed(5), b.bool(true)),
            Work::Geometry(Emission { invocations, .. }) => entry(b.div(id, b.uint(invocations))),
        };
        b.if_then(b.lt(id, arena.header(b, Header::Count)), || {
            let [first, end] = self.own_records(b);
            emitted.into_iter().flatten().for_each(|variable| b.store(b.var(variable), first));
            b.if_then(exists, || {
                b.store(source, address);
                shade();
                if self.work == Work::Control {
                    b.push(StatementKind::Barrier(Barrier::Control));
                }
                if emitted.is_none() {
                    self.store_outputs(b, id);
                }
            });
            if let Some(next) = emitted.map(|[next, _]| b.var(next)) {
                b.repeat(b.convert(b.sub(end, next), ScalarKind::Int), |unused| {
                    b.store(self.strip_of(b, b.add(next, b.convert(unused, ScalarKind::Uint))), b.uint(NO_STRIP));
                });
            }
        });
    }
}
