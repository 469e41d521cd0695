//! The vertex stage that hands finished records to the rasteriser.

use mgl_ir::{
    Builder, BuiltIn, ExprId, Interpolation, Module, Qualifiers, ScalarKind, Span, Stage, Storage, Type, Variable,
};

use super::record::{Field, Record, assemble};

pub const UVEC4: Type = Type::Vector(ScalarKind::Uint, 4);

/// Declares a vertex input of four words.
pub fn attribute(b: &Builder, location: u32) -> ExprId {
    let qualifiers = Qualifiers { location: Some(location), ..Qualifiers::default() };
    b.var(b.add_variable(Variable::new(format!("mgl_attribute{location}"), UVEC4, Storage::Input).with(qualifiers)))
}

/// Makes the fragment stage's `gl_PrimitiveID` a varying after some others, and gives the output that feeds it. The
/// device would count the primitives that it is given, and may have no such input at all.
pub fn take_primitive_id<'a>(fragment: &mut Module, others: impl Iterator<Item = &'a Variable>) -> Option<Variable> {
    let primitive = fragment.find_builtin(Storage::Input, BuiltIn::PrimitiveId)?;
    let location = others.filter_map(|output| output.qualifiers.location).map(|taken| taken + 1).max().or(Some(0));
    let qualifiers = Qualifiers { location, interpolation: Some(Interpolation::Flat), ..Qualifiers::default() };
    fragment[primitive] = Variable::new("mgl_primitive", Type::INT, Storage::Input).with(qualifiers);
    Some(Variable { storage: Storage::Output, ..fragment[primitive].clone() })
}

/// Moves what rasterisation needs to the front of the last stage's record. Gives the new stage, how many words that is,
/// and a bit for each of them that is flat.
pub fn hand_on(
    last: &Module,
    record: &mut Record,
    fragment: &mut Module,
    splits_layers: bool,
) -> (Module, u32, [u32; 4]) {
    let is_read = |field| fragment.globals_in(Storage::Input).any(|(_, input)| Field::of(input) == field);
    let outputs = last.globals_in(Storage::Output).map(|(_, output)| (Field::of(output), output.clone()));
    let mut outputs: Vec<_> =
        outputs.filter(|(field, _)| matches!(field, Field::BuiltIn(_)) || is_read(*field)).collect();
    if let Some(primitive) = take_primitive_id(fragment, outputs.iter().map(|(_, output)| output)) {
        let field = Field::BuiltIn(BuiltIn::PrimitiveId);
        outputs.push((field, primitive));
        record.vertex.push((field, 1));
    }
    let is_needed = |field: &Field| outputs.iter().any(|(needed, _)| needed == field);
    record.vertex.sort_by_key(|(field, _)| (*field != Field::BuiltIn(BuiltIn::Position), !is_needed(field)));
    let words: u32 = record.vertex.iter().filter(|(field, _)| is_needed(field)).map(|(_, words)| words).sum();

    let mut flat_words = [0; 4];
    for (field, output) in outputs.iter().filter(|(_, output)| output.ty.kind().is_some_and(ScalarKind::is_integer)) {
        let first = record.offset(*field).unwrap_or(0);
        (first..(first + output.ty.scalar_count()).min(128))
            .for_each(|word| flat_words[word as usize / 32] |= 1 << (word % 32));
    }

    let mut module = Module::new(Stage::Vertex);
    let b = module.build(Span::default());
    let attributes: Vec<_> = (0..words.div_ceil(4)).map(|location| attribute(&b, location)).collect();
    for (field, mut output) in
        outputs.into_iter().filter(|(field, _)| !splits_layers || *field != Field::BuiltIn(BuiltIn::Layer))
    {
        (output.qualifiers.xfb_offset, output.qualifiers.stream) = (None, None);
        let value = assemble(&b, &output.ty, record.offset(field).unwrap_or(0), &|word| {
            b.part(attributes[word as usize / 4], word % 4)
        });
        b.store(b.var(b.add_variable(output)), value);
    }
    let body = b.finish();
    module.define_main(body);
    (module, words.next_multiple_of(4), flat_words)
}
