//! Counts samples for an occlusion query, on a device that can only say whether any passed.
//!
//! The count is exact if the depth and stencil tests can run before the shader. A shader that discards, writes depth or
//! a mask, or has side effects must run first, so its fragments are counted whether or not they then pass.

use mgl_ir::visit::any_statement;
use mgl_ir::{AtomicOp, AtomicTarget, BuiltIn, Intrinsic, Module, ScalarKind, StatementKind, Storage, Type};
use mgl_state::program::{ShaderStage, ShaderStages};

use crate::lower::resources::SlotKind;
use crate::lower::resources::counters::word_block;
use crate::lower::{Context, add_epilogue};
use crate::{BlockSlot, BlockSource, Lacks, Slot};

pub fn lower(module: &mut Module, has_side_effects: bool, cx: &Context) {
    let discards =
        module.bodies().any(|body| any_statement(body, |statement| statement.kind == StatementKind::Discard));
    let steers_tests = module.globals_in(Storage::Output).any(|(_, output)| output.qualifiers.builtin.is_some());
    module.layout.early_fragment_tests |= !(discards || steers_tests || has_side_effects);

    let slots = &mut cx.slots.borrow_mut().storage_blocks;
    let (slot, resource) =
        (slots.len() as u32, BlockSlot { source: BlockSource::SampleCounter, size: 4, written: true });
    let name = SlotKind::StorageBlock.name(slot);
    slots.push(Slot {
        program: ShaderStage::Fragment,
        stages: ShaderStages::FRAGMENT,
        name,
        array_index: 0,
        array_len: 1,
        resource,
    });
    let block = module.add_variable(word_block(slot, module.stage, cx));
    add_epilogue(module, |b| {
        let value = if cx.lacks(Lacks::SAMPLE_SHADING) {
            b.uint(1)
        } else {
            let mask = b.part(b.builtin(Storage::Input, BuiltIn::SampleMask, Type::array(Type::INT, 1)), 0);
            b.convert(b.intrinsic(Intrinsic::BitCount, &[mask]), ScalarKind::Uint)
        };
        let target = AtomicTarget::Place(b.part(b.member(b.var(block), 0), 0));
        b.push(StatementKind::Atomic { op: AtomicOp::Add, target, value, compare: None, result: None });
    });
}
