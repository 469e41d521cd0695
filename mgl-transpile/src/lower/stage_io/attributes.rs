//! Vertex inputs become one four-component vector a location, whatever arrays, matrices, components, doubles or
//! compatibility built-ins the shader declared.

use std::collections::BTreeMap;
use std::rc::Rc;

use mgl_ir::{Builder, ExprId, Module, Qualifiers, ScalarKind, Storage, Type, VarId, Variable};
use mgl_state::program::{Reflection, ScalarType};
use rustc_hash::FxHashMap;

use super::varyings::select_leaf;
use crate::VertexInput;
use crate::lower::Context;
use crate::lower::relocate::{Relocation, relocate};
use crate::lower::words::from_words;
use crate::place::Place;
use crate::reflect::scalar_type;
use crate::varying::{Leaf, attribute_leaves};

struct Attributes<'a> {
    cx: &'a Context<'a>,
    leaves: FxHashMap<VarId, (Type, Rc<[Leaf]>)>,
    /// The locations that GL's attributes and the upper halves so far have.
    taken: u64,
    /// By attribute and half, with the value that the shader sees.
    declared: BTreeMap<(u32, bool), (VertexInput, ExprId)>,
}

pub fn lower(module: &mut Module, reflection: Option<&Reflection>, cx: &Context) -> Vec<VertexInput> {
    let inputs = module.globals_in(Storage::Input);
    let inputs = inputs.map(|(id, input)| (id, (input.ty.clone(), Rc::<[_]>::from(attribute_leaves(input)))));
    let inputs = inputs.filter(|(_, (_, leaves))| !leaves.is_empty());
    let taken = reflection.map_or(0, |reflection| reflection.generic_attributes | reflection.builtin_attributes).into();
    let mut attributes = Attributes { cx, leaves: inputs.collect(), taken, declared: BTreeMap::new() };
    relocate(module, &mut attributes);
    let mut inputs: Vec<_> = attributes.declared.into_values().map(|(input, _)| input).collect();
    inputs.sort_by_key(|input| input.location);
    inputs
}

impl Attributes<'_> {
    fn read(&mut self, b: &Builder, leaf: &Leaf) -> ExprId {
        let (attribute, first) = (leaf.qualifiers.location.unwrap_or(0), leaf.qualifiers.component.unwrap_or(0));
        let words =
            (first..first + leaf.words()).map(|word| (self.vector(b, leaf, attribute, word >= 4), (word % 4) as u8));
        from_words(b, &words.collect::<Vec<_>>(), &leaf.ty)
    }

    fn vector(&mut self, b: &Builder, leaf: &Leaf, attribute: u32, upper_half: bool) -> ExprId {
        let (kind, key) = (leaf.ty.kind().unwrap_or(ScalarKind::Float), &self.cx.key.attributes);
        let converts = |mask: u32| kind == ScalarKind::Float && mask >> attribute & 1 != 0;
        let seen = if kind == ScalarKind::Double { ScalarKind::Uint } else { kind };
        let (_, value) = *self.declared.entry((attribute, upper_half)).or_insert_with(|| {
            let location = if upper_half { self.taken.trailing_ones() } else { attribute };
            self.taken |= 1 << location;
            let fetched = match (converts(key.from_signed), converts(key.from_unsigned)) {
                (true, _) => ScalarKind::Int,
                (_, true) => ScalarKind::Uint,
                _ => seen,
            };
            let qualifiers = Qualifiers { location: Some(location), ..Qualifiers::default() };
            let input = Variable::new(format!("mgl_attribute{location}"), Type::Vector(fetched, 4), Storage::Input);
            let value = b.convert(b.var(b.add_variable(input.with(qualifiers))), seen);
            let value = if converts(key.bgra) { b.swizzle(value, &[2, 1, 0, 3]) } else { value };
            let value = match key.unit_w >> attribute & 1 != 0 && kind != ScalarKind::Double {
                true => b.construct(b.ty(value), &[b.slice(value, 0, 3), b.splat(&Type::Scalar(seen), 1.0)]),
                false => value,
            };
            let scalar = if kind == ScalarKind::Double { ScalarType::Double } else { scalar_type(fetched) };
            (VertexInput { location, attribute, scalar, upper_half, builtin: leaf.qualifiers.builtin.is_some() }, value)
        });
        // Attributes that alias may differ in type.
        b.reinterpret(value, seen)
    }
}

impl Relocation for Attributes<'_> {
    fn moves(&self, variable: VarId) -> bool {
        self.leaves.contains_key(&variable)
    }

    fn load(&mut self, b: &Builder, place: &Place) -> ExprId {
        let (ty, leaves) = self.leaves[&place.variable].clone();
        select_leaf(b, &ty, &place.steps, &mut |path| match leaves.iter().find(|leaf| leaf.path[..] == *path) {
            Some(leaf) => self.read(b, leaf),
            None => b.zero(&place.ty),
        })
    }
}
