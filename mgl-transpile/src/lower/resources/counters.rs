//! Atomic counters become words of a storage block, one block for each counter buffer.

use mgl_ir::visit::for_each_statement_mut;
use mgl_ir::{
    AtomicOp, Barrier, Builder, ExprId, Flags, Member, Module, Packing, Qualifiers, Stage, StatementKind, Storage,
    Type, VarId, Variable,
};
use rustc_hash::FxHashMap;

use super::blocks::atomic_on_word;
use super::{Claim, SlotKind};
use crate::lower::relocate::{Atomic, Relocation, flat_index, offset, relocate};
use crate::lower::{Context, Source};
use crate::place::Place;
use crate::reflect::Placement;
use crate::{BlockSlot, BlockSource, Hidden, Slot};

struct Counters<'a> {
    cx: &'a Context<'a>,
    source: Source<'a>,
    /// The slot and the block of each counter buffer.
    blocks: FxHashMap<u32, (u32, VarId)>,
}

pub fn lower(module: &mut Module, source: Source, cx: &Context) {
    for (_, function) in module.functions.iter_mut() {
        for_each_statement_mut(function.body.as_deref_mut().unwrap_or_default(), &mut |statement| {
            if statement.kind == StatementKind::Barrier(Barrier::AtomicCounter) {
                statement.kind = StatementKind::Barrier(Barrier::Buffer);
            }
        });
    }
    if source.linked.reflection.atomic_counter_buffers.is_empty() {
        return;
    }
    let mut counters = Counters { cx, source, blocks: FxHashMap::default() };
    relocate(module, &mut counters);
}

/// A storage block of words that other invocations change meanwhile.
fn word_block(slot: u32, stage: Stage, cx: &Context) -> Variable {
    let kind = SlotKind::StorageBlock;
    let name = format!("{}_{}", kind.name(slot), stage as u8);
    let ty = Type::block(name.as_str(), vec![Member::new("words", Type::array(Type::UINT, None))]);
    let flags = Flags::COHERENT | Flags::VOLATILE;
    let qualifiers = Qualifiers { flags, packing: Some(Packing::Std430), ..kind.qualifiers(slot, cx.target) };
    Variable::new(name.to_lowercase(), ty, Storage::Buffer).with(qualifiers)
}

/// The word of a slot that holds no block of the program. It is a new one, unless all stages share it.
pub fn own_word(b: &Builder, is_shared: bool, cx: &Context) -> ExprId {
    let (slots, stage) = (&mut cx.slots.borrow_mut().storage_blocks, b.module().stage);
    let program = crate::api_stage(&b.module());
    let resource = BlockSlot { source: BlockSource::SampleCounter, size: 4, written: true };
    let slot = slots.iter().position(|slot| is_shared && slot.resource == resource).unwrap_or_else(|| {
        let name = SlotKind::StorageBlock.name(slots.len() as u32);
        slots.push(Slot { program, stages: Default::default(), name, array_index: 0, array_len: 1, resource });
        slots.len() - 1
    });
    slots[slot].stages |= program.bit();
    b.part(b.member(b.var(b.add_variable(word_block(slot as u32, stage, cx))), 0), 0)
}

impl Counters<'_> {
    /// The slot of a counter's buffer, and the counter's word.
    fn word(&mut self, b: &Builder, place: &Place) -> (u32, ExprId) {
        let (cx, source) = (self.cx, self.source);
        let buffer = if let Placement::Counter(buffer) = source.stage.placements[&place.variable] { buffer } else { 0 };
        let (slot, block) = *self.blocks.entry(buffer).or_insert_with(|| {
            let size = source.linked.reflection.atomic_counter_buffers[buffer as usize].data_size;
            let resource = BlockSlot { source: BlockSource::AtomicCounters(buffer), size, written: false };
            let claim = Claim { kind: SlotKind::StorageBlock, source, is_array: false };
            let slot = claim
                .take(&mut cx.slots.borrow_mut().storage_blocks, vec![resource], |slot| slot.source == resource.source);
            let mut block = word_block(slot, source.stage.module.stage, cx);
            block.qualifiers.flags |= Flags::READONLY;
            (slot, b.add_variable(block))
        });
        let counter = &source.stage.module[place.variable];
        let start = cx.hidden_int(b, Hidden::CounterOffset(slot as u16));
        let start = offset(b, Some(start), counter.qualifiers.offset.unwrap_or(0) / 4);
        let index =
            if place.steps.is_empty() { start } else { b.add(start, flat_index(b, counter.ty.clone(), &place.steps)) };
        (slot, b.index(b.member(b.var(block), 0), index))
    }
}

impl Relocation for Counters<'_> {
    fn moves(&self, variable: VarId) -> bool {
        matches!(self.source.stage.placements.get(&variable), Some(Placement::Counter(_)))
    }

    fn load(&mut self, b: &Builder, place: &Place) -> ExprId {
        self.word(b, place).1
    }

    fn atomic(&mut self, b: &Builder, place: &Place, _component: u8, operation: Atomic) -> ExprId {
        let (slot, word) = self.word(b, place);
        if operation.op == AtomicOp::Load {
            return word;
        }
        self.cx.slots.borrow_mut().storage_blocks[slot as usize].resource.written = true;
        let block = b.module().root(word);
        block.into_iter().for_each(|block| b.module()[block].qualifiers.flags -= Flags::READONLY);
        atomic_on_word(b, word, operation)
    }
}
