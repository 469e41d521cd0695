//! Reads one entry point of a SPIR-V module, as `GL_ARB_gl_spirv` defines it, with its specialisation applied.
//!
//! Each SSA value becomes a local, so a value may outlive its loop. A phi becomes two, one that its predecessors write
//! and one that its block copies that into, so phis may swap. A pointer is a place. Signedness, which SPIR-V puts in the
//! instruction and the IR in the type, is converted at each instruction.
//!
//! The input is not trusted: whatever comes out has passed [`Module::validate`].

mod arithmetic;
mod bounds;
mod control;
mod declarations;
mod entry;
mod globals;
mod images;
mod instruction;
mod memory;
mod words;

use std::cell::Cell;

use mgl_ir::{Builder, ExprId, FunctionId, Module, Profile, Span, Stage, Texel, Type, VarId, Version};
use rspirv::spirv::{Op, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use declarations::{Annotations, Declared};
#[cfg(feature = "wgsl")]
pub(crate) use entry::CAPABILITIES;
use words::Instruction;

/// Why a module was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("the module has no entry point of that name for the stage")]
    NoEntryPoint,
    #[error("the module has no specialization constant {0}")]
    NoConstant(u32),
    /// The module is malformed, or uses something unsupported.
    #[error("word {word}: {message}")]
    Invalid { word: u32, message: String },
}

type Result<T> = std::result::Result<T, ReadError>;

/// Reads a module. `constants` are pairs of a specialisation constant's id and its bits.
///
/// How deeply a module nests shows only once it is read, so that is always done on a stack of its own.
pub fn read(words: &[u32], stage: Stage, entry_point: &str, constants: &[(u32, u32)]) -> Result<Module> {
    mgl_ir::stack::run_deep(|| read_here(words, stage, entry_point, constants))
        .unwrap_or_else(|error| Err(ReadError::Invalid { word: 0, message: error.to_string() }))
}

pub(crate) fn read_here(words: &[u32], stage: Stage, entry_point: &str, constants: &[(u32, u32)]) -> Result<Module> {
    let words = words::in_native_order(words);
    let instructions = words::split(&words)?;
    let first_function = instructions.iter().position(|next| next.op == Op::Function).unwrap_or(instructions.len());
    let (head, functions) = instructions.split_at(first_function);
    let mut module = Module::new(stage);
    module.version = Version { number: 460, profile: Profile::Spirv };
    let (main, interface) = entry::read_entry_point(head, entry_point, &mut module)?;
    let annotations = Annotations::new(head)?;
    let constant_ids = annotations.constant_ids();
    if let Some(&(id, _)) = constants.iter().find(|(id, _)| !constant_ids.contains(id)) {
        return Err(ReadError::NoConstant(id));
    }
    let b = module.build(Span::default());
    let mut reader = Reader {
        b: &b,
        annotations,
        specialization: constants.iter().copied().collect(),
        interface,
        glsl_std: None,
        types: FxHashMap::default(),
        globals: FxHashMap::default(),
        functions: FxHashMap::default(),
        values: FxHashMap::default(),
        locals: FxHashMap::default(),
        work: Cell::new(0),
    };
    head.iter().try_for_each(|instruction| reader.within_bounds(instruction, Reader::declaration))?;
    let entry = reader.read_functions(functions, main)?;
    module.initializers = b.finish();
    module.entry = Some(entry);
    module[entry].name = "main".into();
    module.retype();
    module.validate().map_err(|fault| ReadError::Invalid { word: fault.span.line, message: fault.message })?;
    globals::note_static_use(&mut module);
    Ok(module)
}

/// What an id that is no type stands for.
#[derive(Clone, Copy)]
enum Value {
    /// A value, or the place that a pointer points at.
    Expr(ExprId),
    Texel(Texel),
    /// A separate sampler. GL's texture units have their own.
    Sampler,
}

struct Reader<'a, 'm> {
    b: &'a Builder<'m>,
    annotations: Annotations<'a>,
    specialization: FxHashMap<u32, u32>,
    /// The inputs and outputs of the entry point.
    interface: FxHashSet<Word>,
    glsl_std: Option<Word>,
    types: FxHashMap<Word, Declared>,
    globals: FxHashMap<Word, Value>,
    functions: FxHashMap<Word, FunctionId>,
    /// The values of the present function.
    values: FxHashMap<Word, Value>,
    /// The local behind an id, and with `true` the one through which a phi gets its value.
    locals: FxHashMap<(Word, bool), VarId>,
    work: Cell<usize>,
}

impl Reader<'_, '_> {
    fn declared(&self, at: &Instruction, id: Word) -> Result<&Declared> {
        self.types.get(&id).ok_or_else(|| at.error(format!("%{id} is not a type")))
    }

    /// The type of an instruction's result; of a pointer, what it points at.
    fn result_type(&self, at: &Instruction) -> Result<Type> {
        let declared = self.declared(at, at.result_type)?;
        self.spend(at, declared.nodes as usize)?;
        Ok(declared.ty.clone())
    }

    fn lookup(&self, at: &Instruction, id: Word) -> Result<Value> {
        let value = self.values.get(&id).or_else(|| self.globals.get(&id));
        value.copied().ok_or_else(|| at.error(format!("%{id} is not defined here")))
    }

    /// An operand that is used whole.
    fn expr(&self, at: &Instruction, id: Word) -> Result<ExprId> {
        let expr = self.base(at, id)?;
        let members = self.b.module().ty(expr).member_count();
        self.spend(at, members).map(|()| expr)
    }

    /// An operand that only a part is taken of.
    fn base(&self, at: &Instruction, id: Word) -> Result<ExprId> {
        match self.lookup(at, id)? {
            Value::Expr(expr) => Ok(expr),
            _ => at.fail(format!("%{id} cannot be used here")),
        }
    }

    fn operand(&self, at: &Instruction, index: usize) -> Result<ExprId> {
        self.expr(at, at.word(index)?)
    }

    fn operands(&self, at: &Instruction, from: usize) -> Result<Vec<ExprId>> {
        at.rest(from).iter().map(|&id| self.expr(at, id)).collect()
    }

    /// An operand that must be a constant integer.
    fn number(&self, at: &Instruction, index: usize) -> Result<u32> {
        let operand = self.operand(at, index)?;
        self.b.module().as_index(operand).ok_or_else(|| at.error("an operand is not a constant integer"))
    }
}
