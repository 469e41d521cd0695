//! Turns the stages before rasterisation into compute shaders or a replay, where the device cannot run them as they are.
//!
//! Runs last, on stages that were lowered as if the device had everything, so their interfaces are already matched
//! vectors. The `plan` module describes the result.

mod kernels;
mod need;
mod raster;
mod record;
mod replay;
mod rewrite;

use mgl_ir::{BuiltIn, Module, Stage, Storage};

pub use self::need::is_needed;
pub(crate) use self::record::storage_qualifiers;
use self::record::{Arena, Field, Record};
use crate::Staged;
use crate::plan::{CapturedWords, Kernel, Plan, Staging};

/// What splitting needs to know beside the code.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// What the device lacks.
    pub staged: Staged,
    /// What must be known of the primitives.
    pub primitives: crate::Primitives,
    /// Whether the code will be ESSL, not SPIR-V.
    pub is_essl: bool,
    /// How many locations can pass between two of the device's stages.
    pub varying_locations: u32,
    /// How many storage block slots the program has.
    pub storage_slots: u32,
    /// How many texture slots it has.
    pub texture_slots: u32,
    /// For ESSL, the outputs that make up the captured record. SPIR-V has decorations instead.
    pub captured: &'a [String],
}

/// The plan for [`attach`](crate::attach) of a program that is not split. It is empty unless this is a compute stage
/// whose invocations the layer counts.
pub fn plan_dispatches(stage: &Module, staged: Staged) -> Vec<u8> {
    let size = stage.layout.local_size.filter(|_| staged.contains(Staged::STATISTICS));
    size.map(|size| Plan::Compute { group_size: size.iter().product() }.to_bytes()).unwrap_or_default()
}

/// Makes other shaders of the stages before `fragment`, which `write` turns into the device's code.
///
/// Gives the vertex stage that takes their place, and the plan for [`attach`](crate::attach).
pub fn split<E>(
    earlier: Vec<Module>,
    fragment: &mut Module,
    request: &Request,
    write: impl Fn(&Module) -> Result<Vec<u8>, E>,
) -> Result<(Module, Vec<u8>), E> {
    if request.staged.contains(Staged::REPLAY) {
        let mut earlier = earlier.into_iter();
        let vertex = earlier.next().unwrap_or_else(|| Module::new(Stage::Vertex));
        let (shown, plan) = replay::split(vertex, earlier.next(), fragment, request, write)?;
        return Ok((shown, Plan::Replay(plan).to_bytes()));
    }
    let arena = Arena { slot: request.storage_slots, is_essl: request.is_essl };
    let splits_layers = request.is_essl || request.staged.contains(Staged::LAYER);
    let (count, mut kernels, mut record, mut captures) = (earlier.len(), Vec::new(), Record::default(), Vec::new());
    let (mut vertex, mut raster_words, mut flat_words) = (Module::new(Stage::Vertex), 0, [0; 4]);
    for (position, mut module) in earlier.into_iter().enumerate() {
        let inputs = std::mem::replace(&mut record, Record::of(&module));
        if position + 1 == count {
            (vertex, raster_words, flat_words) = raster::hand_on(&module, &mut record, fragment, splits_layers);
            captures = captured_words(&module, &record, request.captured);
        }
        let stage = module.stage as u32;
        let work = kernels::convert(&mut module, &inputs, &record, &arena);
        kernels.push(Kernel { stage, code: write(&module)?, record_words: record.words(), work });
    }
    let word = |builtin| record.offset(Field::BuiltIn(builtin));
    let (primitive_word, layer_word) = (word(BuiltIn::PrimitiveId), word(BuiltIn::Layer));
    let splits_layers = splits_layers && layer_word.is_some();
    let plan = Staging {
        kernels,
        flat_words,
        arena_slot: arena.slot,
        raster_words,
        primitive_word,
        layer_word,
        splits_layers,
        captures,
    };
    Ok((vertex, Plan::Kernels(plan).to_bytes()))
}

/// Reads what the last stage asks of transform feedback: ESSL's one record, or Vulkan's decorations.
fn captured_words(module: &Module, record: &Record, names: &[String]) -> Vec<CapturedWords> {
    let outputs = || module.globals_in(Storage::Output).map(|(_, output)| output);
    let words_of = |output: &mgl_ir::Variable| {
        let (record_offset, count) = (record.offset(Field::of(output)).unwrap_or(0), output.ty.scalar_count());
        CapturedWords { stream: 0, buffer: 0, buffer_stride: 0, buffer_offset: 0, record_offset, count }
    };
    let mut captures = Vec::new();
    let mut add = |next: CapturedWords| match captures.last_mut() {
        Some(last @ CapturedWords { .. })
            if (last.buffer, last.buffer_offset + last.count, last.record_offset + last.count)
                == (next.buffer, next.buffer_offset, next.record_offset) =>
        {
            last.count += next.count;
        }
        _ => captures.push(next),
    };
    let named = || names.iter().filter_map(|name| outputs().find(|output| *output.name == **name));
    let (buffer_stride, mut buffer_offset) = (named().map(|output| output.ty.scalar_count()).sum(), 0);
    for output in named() {
        add(CapturedWords { buffer_stride, buffer_offset, ..words_of(output) });
        buffer_offset += output.ty.scalar_count();
    }
    for output in outputs().filter(|output| output.qualifiers.xfb_offset.is_some()) {
        let said = &output.qualifiers;
        let [stream, buffer, stride, offset] =
            [said.stream, said.xfb_buffer, said.xfb_stride, said.xfb_offset].map(Option::unwrap_or_default);
        add(CapturedWords { stream, buffer, buffer_stride: stride / 4, buffer_offset: offset / 4, ..words_of(output) });
    }
    captures
}
