//! Default-block uniforms are read from the constants. Assumes that samplers and images have been lifted out.

use mgl_ir::layout::Layout;
use mgl_ir::{Builder, ExprId, Module, Storage, VarId};
use rustc_hash::FxHashMap;

use crate::Hidden;
use crate::lower::relocate::{Relocation, relocate};
use crate::lower::words::Address;
use crate::lower::{Context, Source};
use crate::place::{Place, Step};
use crate::reflect::{Placement, default_block_layout};

enum Home {
    Words(u32, Layout),
    DepthRange,
    NumSamples,
}

struct DefaultBlock<'a> {
    cx: &'a Context<'a>,
    homes: FxHashMap<VarId, Home>,
}

pub fn lower(module: &mut Module, source: Source, cx: &Context) {
    let start = cx.constants.program_start(source.program);
    let homes = source.stage.active(Storage::Uniform).filter_map(|(id, uniform)| {
        let home = match (source.stage.placements.get(&id), &*uniform.name) {
            (Some(Placement::Default { word, .. }), _) => Home::Words(start + word, default_block_layout(&uniform.ty)),
            (None, "gl_DepthRange") => Home::DepthRange,
            (None, "gl_NumSamples") => Home::NumSamples,
            _ => return None,
        };
        Some((id, home))
    });
    let homes: FxHashMap<_, _> = homes.collect();
    if !homes.is_empty() {
        relocate(module, &mut DefaultBlock { cx, homes });
    }
}

impl Relocation for DefaultBlock<'_> {
    fn moves(&self, variable: VarId) -> bool {
        self.homes.contains_key(&variable)
    }

    fn load(&mut self, b: &Builder, place: &Place) -> ExprId {
        match &self.homes[&place.variable] {
            Home::Words(start, layout) => {
                let (address, _) = Address::at(*start).follow(b, layout, &place.steps, &place.ty);
                address.load(b, self.cx.constants.array(b), &place.ty)
            }
            Home::NumSamples => self.cx.hidden_int(b, Hidden::NumSamples),
            Home::DepthRange => {
                let range = self.cx.hidden_float(b, Hidden::FirstDepthRange);
                match place.steps[..] {
                    [Step::Constant(end @ (0 | 1))] => b.part(range, end),
                    _ => b.sub(b.part(range, 1), b.part(range, 0)),
                }
            }
        }
    }
}
