//! Lifts samplers and images out of structs and arrays of arrays, and gives them slots.
//!
//! Assumes that no function has an opaque parameter. Afterwards each use is an element of a one-dimensional array
//! whose `binding` is its first slot, and which still has GL's type.

use mgl_ir::{Builder, ExprId, Module, Qualifiers, Storage, Type, VarId, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Claim, SlotKind};
use crate::lower::relocate::{Relocation, flat_index, relocate};
use crate::lower::{Context, Source};
use crate::place::{Place, Step};
use crate::reflect::{Placement, dimension, scalar_type};
use crate::{ImageSlot, TextureSlot};

struct Lift<'a> {
    cx: &'a Context<'a>,
    source: Source<'a>,
    /// The uniforms that are or hold samplers or images.
    holding: FxHashSet<VarId>,
    /// By the unit of the first element.
    lifted: FxHashMap<u32, VarId>,
    /// The same by the way to a place, since finding its unit takes a walk over its struct.
    seen: FxHashMap<(VarId, Vec<Option<u32>>), VarId>,
}

pub fn lift(module: &mut Module, source: Source, cx: &Context) {
    let holding = source.stage.active(Storage::Uniform).filter(|(_, uniform)| uniform.ty.contains_opaque());
    let holding: FxHashSet<_> =
        holding.map(|(id, _)| id).filter(|id| source.stage.placements.contains_key(id)).collect();
    if !holding.is_empty() {
        relocate(module, &mut Lift { cx, source, holding, lifted: FxHashMap::default(), seen: FxHashMap::default() });
    }
}

impl Relocation for Lift<'_> {
    fn moves(&self, variable: VarId) -> bool {
        self.holding.contains(&variable)
    }

    fn owns(&self, place: &Place) -> bool {
        place.ty.as_image().is_some()
    }

    fn load(&mut self, b: &Builder, place: &Place) -> ExprId {
        let declared = &self.source.stage.module[place.variable];
        let path = (place.variable, place.steps.iter().map(Step::constant).collect());
        let array = self.seen.get(&path).copied().unwrap_or_else(|| self.array_of(b, place));
        self.seen.insert(path, array);
        b.index(b.var(array), flat_index(b, declared.ty.clone(), &place.steps))
    }
}

impl Lift<'_> {
    /// The array that a place is lifted into.
    fn array_of(&mut self, b: &Builder, place: &Place) -> VarId {
        let declared = &self.source.stage.module[place.variable];
        let first =
            if let Placement::Default { unit, .. } = self.source.stage.placements[&place.variable] { unit } else { 0 };
        let (units, qualifiers) = sibling_units(declared, first, &place.steps);
        *self.lifted.entry(units[0]).or_insert_with(|| {
            let binding = Some(claim(&place.ty, &units, self.source, self.cx));
            let ty = Type::array(place.ty.clone(), units.len() as u32);
            let qualifiers =
                Qualifiers { binding, flags: qualifiers.flags, format: qualifiers.format, ..Qualifiers::default() };
            b.add_variable(Variable::new(declared.name.clone(), ty, Storage::Uniform).with(qualifiers))
        })
    }
}

/// The units of a place and of all that differ from it only in array indices, in order; and its qualifiers.
fn sibling_units(variable: &Variable, first: u32, steps: &[Step]) -> (Vec<u32>, Qualifiers) {
    let (mut ty, mut units, mut qualifiers) = (&variable.ty, vec![first], variable.qualifiers.clone());
    for &step in steps {
        match (ty.as_array(), step) {
            (Some(array), _) => {
                let (stride, length) = (unit_count(&array.element), array.length.unwrap_or(1));
                units = units.iter().flat_map(|unit| (0..length).map(move |index| unit + index * stride)).collect();
                ty = &array.element;
            }
            (None, Step::Constant(member)) => {
                let (before, member) = (&ty.members()[..member as usize], &ty.members()[member as usize]);
                let skipped: u32 = before.iter().map(|member| unit_count(&member.ty)).sum();
                units.iter_mut().for_each(|unit| *unit += skipped);
                (ty, qualifiers) = (&member.ty, crate::varying::inherit(&qualifiers, &member.qualifiers));
            }
            (None, Step::Dynamic(_)) => {}
        }
    }
    (units, qualifiers)
}

fn unit_count(ty: &Type) -> u32 {
    let inner = ty.innermost();
    ty.flat_length()
        * (u32::from(inner.as_image().is_some()) + inner.members().iter().map(|m| unit_count(&m.ty)).sum::<u32>())
}

fn claim(ty: &Type, units: &[u32], source: Source, cx: &Context) -> u32 {
    let Some(image) = ty.as_image() else { return 0 };
    let (gl_dimension, scalar) = (dimension(image), scalar_type(image.kind));
    let dimension = dimension(crate::lower::sampling::device_type(ty, cx.target));
    let mut slots = cx.slots.borrow_mut();
    if let Type::Sampler(_) = ty {
        let slot = |&unit| TextureSlot { unit, gl_dimension, dimension, scalar, shadow: image.shadow, filtered: false };
        let claim = Claim { kind: SlotKind::Texture, source, is_array: cx.texture_arrays && units.len() > 1 };
        claim.take(&mut slots.textures, units.iter().map(slot).collect(), |slot| slot.unit == units[0])
    } else {
        let (format, needs_format, read, written) = Default::default();
        let slot = |&unit| ImageSlot { unit, gl_dimension, dimension, scalar, format, needs_format, read, written };
        let claim = Claim { kind: SlotKind::Image, source, is_array: false };
        claim.take(&mut slots.images, units.iter().map(slot).collect(), |slot| slot.unit == units[0])
    }
}
