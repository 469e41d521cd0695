//! A call through a subroutine uniform becomes a switch on a hidden value.

use mgl_ir::visit::rewrite_statements;
use mgl_ir::{Callee, Case, Module, StatementKind};

use crate::Hidden;
use crate::lower::relocate::flat_index;
use crate::lower::{Context, Source};
use crate::place::Place;
use crate::reflect::{Placement, subroutine_indices, subroutines_of};

pub fn lower(module: &mut Module, source: Source, cx: &Context) {
    if module.subroutine_types.is_empty() {
        return;
    }
    let stage = crate::api_stage(module);
    let selected =
        Hidden::Subroutines(stage, source.linked.reflection.subroutines[stage.index()].location_count as u16);
    let indices = subroutine_indices(module);
    rewrite_statements(module, |b, statement| {
        let StatementKind::Call { callee: Callee::Subroutine(uniform), arguments, result } = &statement else {
            return b.push(statement);
        };
        let Some(place) = Place::of(&b.module(), *uniform) else { return };
        let Some(&Placement::Subroutine(first)) = source.stage.placements.get(&place.variable) else { return };
        let element = flat_index(b, source.stage.module[place.variable].ty.clone(), &place.steps);
        let location = b.add(element, b.int(first as i32));
        let location = b.module().fold(location);
        let compatible: Vec<_> = subroutines_of(&b.module(), &place.ty).collect();
        let cases = indices.iter().filter(|(function, _)| compatible.contains(function)).map(|&(function, index)| {
            let body = b.block(|| {
                b.push(StatementKind::Call {
                    callee: Callee::Function(function),
                    arguments: arguments.clone(),
                    result: *result,
                });
                b.push(StatementKind::Break);
            });
            Case { labels: vec![index], is_default: compatible.first() == Some(&function), body }
        });
        let cases = cases.collect();
        b.push(StatementKind::Switch { selector: cx.constants.hidden_element(b, selected, location), cases });
    });
    module.functions.iter_mut().for_each(|(_, function)| function.subroutine = None);
    module.subroutine_types.clear();
}
