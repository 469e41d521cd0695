//! Gives uniform blocks and storage blocks their slots, and arrays of them one dimension.
//!
//! A uniform block always becomes an array of `uvec4`s. A storage block keeps its members, so that the device can
//! access whole vectors, unless the target cannot express them; then it becomes an array of `uint`s.

use mgl_ir::layout::{Layout, Shape};
use mgl_ir::visit::any_statement;
use mgl_ir::{
    AtomicOp, AtomicTarget, Builder, ExprId, ExprKind, Flags, Intrinsic, Member, Module, Packing, Qualifiers,
    ScalarKind, StatementKind, Storage, StructType, Type, VarId, Variable,
};
use rustc_hash::FxHashMap;

use super::{Claim, SlotKind};
use crate::lower::relocate::{Atomic, Relocation, flat_index, relocate};
use crate::lower::words::{Address, UVEC4, gather, to_words};
use crate::lower::{Context, Source};
use crate::place::Place;
use crate::reflect::Placement;
use crate::{BlockSlot, BlockSource, Lacks, Target};

struct Moved {
    /// GL's type, with its array dimensions.
    ty: Type,
    dimensions: usize,
    device: VarId,
    /// `None` if the members are kept.
    layout: Option<Layout>,
}

struct Blocks(FxHashMap<VarId, Moved>);

pub fn lower(module: &mut Module, source: Source, cx: &Context) {
    let mut blocks = FxHashMap::default();
    for (id, block) in source.stage.active(Storage::Uniform).chain(source.stage.active(Storage::Buffer)) {
        if let Some(&Placement::Block(first)) = source.stage.placements.get(&id) {
            let writes = |body: &mgl_ir::Block| {
                any_statement(body, |s| module.written_variables(&s.kind).any(|written| written == id))
            };
            let written = block.storage == Storage::Buffer && module.bodies().any(writes);
            let (device, layout) = declare(block, first, written, source, cx);
            let dimensions = crate::varying::dimensions(&block.ty);
            blocks.insert(id, Moved { ty: block.ty.clone(), dimensions, device: module.add_variable(device), layout });
        }
    }
    if blocks.is_empty() {
        return;
    }
    // A block that keeps its members is only renamed, so places in it stay places.
    mgl_ir::visit::rewrite_expressions(module, |b, expr| {
        let place = Place::of(&b.module(), expr).filter(|place| place.ty.is_block() && !place.ty.is_array())?;
        let moved = blocks.get(&place.variable).filter(|moved| moved.layout.is_none())?;
        Some(moved.element(b, &place))
    });
    relocate(module, &mut Blocks(blocks));
}

fn declare(block: &Variable, first: u32, written: bool, source: Source, cx: &Context) -> (Variable, Option<Layout>) {
    let reflection = &source.linked.reflection;
    let mut slots = cx.slots.borrow_mut();
    let (kind, slots, reflected, origin): (_, _, _, fn(u32) -> BlockSource) = match block.storage {
        Storage::Buffer => {
            (SlotKind::StorageBlock, &mut slots.storage_blocks, &reflection.storage_blocks, BlockSource::Storage)
        }
        _ => (SlotKind::UniformBlock, &mut slots.uniform_blocks, &reflection.uniform_blocks, BlockSource::Uniform),
    };
    let (size, count) = (reflected[first as usize].data_size, block.ty.flat_length());
    let resources = (first..first + count).map(|index| BlockSlot { source: origin(index), size, written: false });
    let claim = Claim { kind, source, is_array: block.ty.is_array() };
    let slot = claim.take(slots, resources.collect(), |slot| slot.source == origin(first));
    slots[slot as usize..][..count as usize].iter_mut().for_each(|slot| slot.resource.written |= written);

    let mut qualifiers = kind.qualifiers(slot, cx.target);
    let keeps_members = kind == SlotKind::StorageBlock && can_express(block, cx.target);
    let members = if keeps_members {
        qualifiers = Qualifiers { set: qualifiers.set, binding: qualifiers.binding, ..block.qualifiers.clone() };
        block.ty.innermost().members().to_vec()
    } else if kind == SlotKind::StorageBlock {
        let flags = block.ty.innermost().members().iter().map(|member| member.qualifiers.flags);
        qualifiers.flags =
            flags.chain([block.qualifiers.flags]).collect::<Flags>() & (Flags::COHERENT | Flags::VOLATILE);
        qualifiers.packing = Some(Packing::Std430);
        vec![Member::new("words", Type::array(Type::UINT, None))]
    } else {
        qualifiers.packing = Some(Packing::Std140);
        vec![Member::new("words", Type::array(UVEC4, size / 16))]
    };
    let mut name = kind.name(slot);
    if kind == SlotKind::StorageBlock {
        // ESSL wants blocks of one name to have the same memory qualifiers in every stage.
        name += &format!("_{}", source.stage.module.stage as u8);
        qualifiers.flags.set(Flags::READONLY, !written && !block.qualifiers.flags.contains(Flags::WRITEONLY));
    }
    let ty = Type::Struct(StructType { name: name.as_str().into(), members, is_block: true }.into());
    let ty = if block.ty.is_array() { Type::array(ty, count) } else { ty };
    let variable = Variable::new(name.to_lowercase(), ty, block.storage).with(qualifiers);
    (variable, (!keeps_members).then(|| Layout::of_block(block)))
}

fn can_express(block: &Variable, target: &Target) -> bool {
    let is_explicit = |qualifiers: &Qualifiers| {
        qualifiers.offset.or(qualifiers.align).or(qualifiers.matrix_stride).is_some()
            || !qualifiers.array_strides.is_empty()
    };
    let explicit = is_explicit(&block.qualifiers)
        || block.ty.contains(&|ty| ty.members().iter().any(|m| is_explicit(&m.qualifiers)));
    !(explicit && target.is_essl() || block.ty.contains_kind(ScalarKind::Double) && target.lacks(Lacks::FLOAT64))
}

impl Moved {
    /// The device's block that holds a place.
    fn element(&self, b: &Builder, place: &Place) -> ExprId {
        match self.dimensions {
            0 => b.var(self.device),
            dimensions => b.index(b.var(self.device), flat_index(b, self.ty.clone(), &place.steps[..dimensions])),
        }
    }
}

impl Blocks {
    /// The array of words that holds a place, the place's address in it, and its layout.
    fn locate(&self, b: &Builder, place: &Place) -> (ExprId, Address, Shape) {
        let moved = &self.0[&place.variable];
        let whole = moved.layout.as_ref().expect("only blocks with a layout are owned");
        let (address, layout) = Address::at(0).follow(b, whole, &place.steps[moved.dimensions..], &place.ty);
        let shape = if place.ty.is_array() { layout.shape.clone() } else { Shape::Plain };
        (b.member(moved.element(b, place), 0), address, shape)
    }
}

impl Relocation for Blocks {
    fn moves(&self, variable: VarId) -> bool {
        self.0.get(&variable).is_some_and(|moved| moved.layout.is_some())
    }

    fn load(&mut self, b: &Builder, place: &Place) -> ExprId {
        let (words, address, _) = self.locate(b, place);
        address.load(b, words, &place.ty)
    }

    fn store(&mut self, b: &Builder, place: &Place, component: u8, value: ExprId) {
        let (words, address, _) = self.locate(b, place);
        for (word, bits) in address.component(&place.ty, component).zip(to_words(b, value, ScalarKind::Uint)) {
            b.store(b.index(words, address.word(b, word)), gather(b, &[bits]));
        }
    }

    fn length(&mut self, b: &Builder, place: &Place) -> ExprId {
        if let Some(length) = place.ty.part_count() {
            return b.int(length as i32);
        }
        let (words, address, shape) = self.locate(b, place);
        let stride = if let Shape::Array { stride, .. } = shape { stride / 4 } else { 1 };
        let available = b.sub(b.expr(ExprKind::ArrayLength(words)), address.word(b, 0));
        b.div(b.intrinsic(Intrinsic::Max, &[available, b.int(0)]), b.int(stride.max(1) as i32))
    }

    fn atomic(&mut self, b: &Builder, place: &Place, component: u8, operation: Atomic) -> ExprId {
        let (words, address, _) = self.locate(b, place);
        atomic_on_word(b, b.index(words, address.word(b, address.component(&place.ty, component).start)), operation)
    }
}

/// Does an atomic operation of either signedness on a `uint`.
pub fn atomic_on_word(b: &Builder, word: ExprId, Atomic { op, value, compare }: Atomic) -> ExprId {
    let kind = b.ty(value).kind().unwrap_or(ScalarKind::Uint);
    let before = b.local("", Type::UINT);
    let emit = |op, value, compare: Option<ExprId>| {
        let (value, compare) =
            (b.reinterpret(value, ScalarKind::Uint), compare.map(|c| b.reinterpret(c, ScalarKind::Uint)));
        b.push(StatementKind::Atomic { op, target: AtomicTarget::Place(word), value, compare, result: Some(before) });
    };
    match op {
        AtomicOp::Load => b.store(b.var(before), word),
        AtomicOp::Subtract => emit(AtomicOp::Add, b.sub(b.zero(&b.ty(value)), value), None),
        AtomicOp::Min | AtomicOp::Max if kind == ScalarKind::Int => {
            let (value, pick) = (b.keep(value), if op == AtomicOp::Min { Intrinsic::Min } else { Intrinsic::Max });
            b.store(b.var(before), word);
            let body = b.block(|| {
                let expected = b.keep(b.var(before));
                emit(AtomicOp::CompareSwap, b.intrinsic(pick, &[b.convert(expected, kind), value]), Some(expected));
                b.break_unless(b.ne(b.var(before), expected));
            });
            b.push(StatementKind::Loop { body, continuing: Vec::new() });
        }
        _ => emit(op, value, compare),
    }
    b.reinterpret(b.var(before), kind)
}
