//! Where a stage's outputs lie in its records, and reading and writing the arena.

use mgl_ir::{
    Builder, BuiltIn, ExprId, Flags, Member, Module, Packing, Qualifiers, ScalarKind, Stage, Storage, Type, VarId,
    Variable,
};

use crate::plan::{Header, Staging};

/// What an output and the input that reads it have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Location(u32),
    BuiltIn(BuiltIn),
}

impl Field {
    pub fn of(variable: &Variable) -> Self {
        match variable.qualifiers.builtin {
            // The only block is `gl_PerVertex`, which holds only the position.
            _ if variable.ty.is_block() => Self::BuiltIn(BuiltIn::Position),
            Some(builtin) => Self::BuiltIn(builtin),
            None => Self::Location(variable.qualifiers.location.unwrap_or(0)),
        }
    }
}

/// Whether a control stage's output, or an evaluation stage's input, is there once for the patch.
pub fn is_for_patch(variable: &Variable) -> bool {
    let is_level = matches!(variable.qualifiers.builtin, Some(BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner));
    is_level || variable.qualifiers.flags.contains(Flags::PATCH)
}

/// A patch's record is its own fields and then each vertex's. Any other has only one vertex.
#[derive(Default)]
pub struct Record {
    patch: Vec<(Field, u32)>,
    pub vertex: Vec<(Field, u32)>,
    pub vertices: u32,
}

fn size(fields: &[(Field, u32)]) -> u32 {
    fields.iter().map(|(_, words)| words).sum()
}

impl Record {
    pub fn of(module: &Module) -> Self {
        let mut record = Self { vertices: 1, ..Self::default() };
        if module.stage == Stage::TessControl {
            record.vertices = module.layout.patch_vertices.unwrap_or(1);
            record.patch =
                vec![(Field::BuiltIn(BuiltIn::TessLevelOuter), 4), (Field::BuiltIn(BuiltIn::TessLevelInner), 2)];
        }
        for (_, output) in module.globals_in(Storage::Output) {
            match (Field::of(output), module.stage) {
                (field, _) if record.offset(field).is_some() => {}
                (field, _) if is_for_patch(output) => record.patch.push((field, output.ty.scalar_count())),
                (field, Stage::TessControl) => {
                    record.vertex.push((field, output.ty.scalar_count() / output.ty.flat_length()))
                }
                (field, _) => record.vertex.push((field, output.ty.scalar_count())),
            }
        }
        record
    }

    pub fn vertex_words(&self) -> u32 {
        size(&self.vertex)
    }

    pub fn words(&self) -> u32 {
        size(&self.patch) + self.vertices * self.vertex_words()
    }

    /// From the start of the record; for a vertex's field, that of the first vertex.
    pub fn offset(&self, field: Field) -> Option<u32> {
        let fields = || self.patch.iter().chain(&self.vertex);
        Some(fields().take(fields().position(|(other, _)| *other == field)?).map(|(_, words)| words).sum())
    }
}

/// The block that holds everything.
pub struct Arena {
    pub slot: u32,
    pub is_essl: bool,
}

/// How a storage block of words is declared at a slot.
pub fn storage_qualifiers(slot: u32, is_essl: bool) -> Qualifiers {
    Qualifiers {
        set: (!is_essl).then_some(3),
        binding: Some(slot),
        packing: Some(Packing::Std430),
        ..Qualifiers::default()
    }
}

/// The arena within one module.
#[derive(Clone, Copy)]
pub struct Words(VarId);

impl Arena {
    pub fn declare(&self, module: &mut Module) -> Words {
        let ty = Type::block(Staging::ARENA_NAME, vec![Member::new("words", Type::array(Type::UINT, None))]);
        let qualifiers = storage_qualifiers(self.slot, self.is_essl);
        Words(module.add_variable(Variable::new("arena", ty, Storage::Buffer).with(qualifiers)))
    }
}

impl Words {
    /// The word so far past an address.
    pub fn at(self, b: &Builder, address: ExprId, offset: u32) -> ExprId {
        b.index(b.member(b.var(self.0), 0), if offset == 0 { address } else { b.add(address, b.uint(offset)) })
    }

    pub fn header(self, b: &Builder, word: Header) -> ExprId {
        self.at(b, b.uint(word as u32), 0)
    }

    /// The address of one of the items that a word of the header points at.
    pub fn item(self, b: &Builder, start: Header, number: ExprId, stride: ExprId) -> ExprId {
        b.add(self.header(b, start), b.mul(number, stride))
    }

    pub fn load(self, b: &Builder, address: ExprId, offset: u32, ty: &Type) -> ExprId {
        assemble(b, ty, offset, &|word| self.at(b, address, word))
    }

    pub fn store(self, b: &Builder, address: ExprId, offset: u32, value: ExprId) {
        (offset..).zip(words_of(b, value)).for_each(|(offset, word)| b.store(self.at(b, address, offset), word));
    }
}

/// The words of a value, in order.
pub fn words_of(b: &Builder, value: ExprId) -> Vec<ExprId> {
    if b.ty(value).is_scalar() {
        return vec![b.reinterpret(value, ScalarKind::Uint)];
    }
    b.parts(value).into_iter().flat_map(|part| words_of(b, part)).collect()
}

/// A value from consecutive words. Its parts are all of one size.
pub fn assemble(b: &Builder, ty: &Type, first: u32, word: &dyn Fn(u32) -> ExprId) -> ExprId {
    let Some(part) = ty.part(0) else { return b.reinterpret(word(first), ty.kind().unwrap_or(ScalarKind::Uint)) };
    let parts =
        (0..ty.part_count().unwrap_or(0)).map(|index| assemble(b, &part, first + index * part.scalar_count(), word));
    b.construct(ty.clone(), &parts.collect::<Vec<_>>())
}
