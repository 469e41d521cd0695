//! Writes a linked, lowered module as SPIR-V 1.3 for Vulkan 1.1, in one direct walk.
//!
//! Every variable stays a variable and no value outlives its statement, so there is nothing to put in SSA form; drivers
//! do that anyway. Capabilities follow from what is used.
//!
//! The module must have an entry point, no recursion and no pending initialisers. These are refused, and must have
//! been lowered: uniforms outside blocks, atomic counters, subroutines, opaque parameters, 1D and rectangle textures,
//! projective lookups, `InstanceId` and the compatibility built-ins. Inputs and outputs have a location or are built in;
//! resources have a set and a binding. Layouts in blocks, with their bools and row-major matrices, are handled here.

mod binary;
mod construct;
mod expression;
mod function;
mod interface;
mod intrinsic;
mod place;
mod statement;
mod texture;
mod types;

use mgl_ir::layout::Layout;
use mgl_ir::{Constant, FunctionId, Module, Storage, Type, VarId};
use rspirv::spirv::{Op, Word};
use rustc_hash::FxHashMap;

use binary::Binary;
use function::Body;

/// Why a module cannot be written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot write SPIR-V: {0}")]
pub struct WriteError(String);

type Result<T> = std::result::Result<T, WriteError>;

fn refuse<T>(what: impl Into<String>) -> Result<T> {
    Err(WriteError(what.into()))
}

/// Writes a module, whose entry point is named `main`.
pub fn write(module: &Module) -> Result<Vec<u32>> {
    let Some(entry) = module.entry else { return refuse("the shader has no main function") };
    let layouts = (module.globals.iter().map(|&id| (id, &module[id])))
        .filter(|(_, global)| matches!(global.storage, Storage::Uniform | Storage::Buffer) && global.ty.is_block())
        .map(|(id, block)| (id, Layout::of_block(block)))
        .collect();
    let mut writer = Writer {
        module,
        layouts: &layouts,
        binary: Binary::new(),
        shapes: Default::default(),
        aggregates: FxHashMap::default(),
        variables: vec![0; module.variables.len()],
        block_types: FxHashMap::default(),
        tables: FxHashMap::default(),
        functions: FxHashMap::default(),
        unwritten: Vec::new(),
        values: vec![(0, 0); module.expressions.len()],
        moment: 1,
        body: Body::default(),
    };
    let interface = writer.globals()?;
    let main = writer.function_id(entry);
    while let Some(function) = writer.unwritten.pop() {
        writer.function(function)?;
    }
    writer.entry_point(main, &interface)?;
    writer.binary.finish()
}

struct Writer<'a> {
    module: &'a Module,
    layouts: &'a FxHashMap<VarId, Layout>,
    binary: Binary,
    /// Each scalar, vector and matrix type by its kind, columns and rows, or 0.
    shapes: [[[Word; 5]; 5]; 5],
    /// Arrays and structs, which are distinct types in each layout.
    aggregates: FxHashMap<(Type, Option<&'a Layout>), Word>,
    /// Each variable's pointer, or 0.
    variables: Vec<Word>,
    /// The struct type of each block variable, by its pointer. Decorations make it that variable's own.
    block_types: FxHashMap<Word, Word>,
    /// Private copies of the constants that are indexed dynamically.
    tables: FxHashMap<&'a Constant, Word>,
    functions: FxHashMap<FunctionId, Word>,
    unwritten: Vec<FunctionId>,
    /// Each expression's last value, and the last `moment` at which it holds.
    values: Vec<(u32, Word)>,
    moment: u32,
    body: Body,
}

impl Writer<'_> {
    /// Appends an instruction without a result.
    fn emit(&mut self, op: Op, operands: &[Word]) {
        self.body.code.push(op, &[], operands);
    }

    /// Appends an instruction whose result has a declared type.
    fn emit_typed(&mut self, op: Op, ty: Word, operands: &[Word]) -> Word {
        let id = self.binary.id();
        self.body.code.push(op, &[ty, id], operands);
        id
    }

    /// Appends an instruction with a result.
    fn compute(&mut self, op: Op, ty: &Type, operands: &[Word]) -> Word {
        let ty = self.ty(ty);
        self.emit_typed(op, ty, operands)
    }
}
