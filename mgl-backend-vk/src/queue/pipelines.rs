//! From the state's groups to a pipeline, by way of a key of six small numbers.

use ash::vk;
use mgl_hal::{self as hal, Blend, Changed, DepthStencil, Raster, Result, Topology, Update, VertexLayout};
use rustc_hash::FxHashMap;

use super::Queue;
use super::bindings::SET_GROUPS;
use super::commands::Merging;
use super::descriptors::SetCache;
use super::names::{MOST_NAMES, Names};
use crate::error::required;
use crate::layout::{Pushed, SETS};
use crate::pipeline::PipelineState;
use crate::render_pass::Shape;

type Key = [u32; 6];

/// The state that the next pipeline is for. Each setter tells whether it changed anything.
#[derive(Default)]
pub struct Selection {
    key: Key,
    assembly: (Topology, bool),
    viewports: u32,
    shapes: Names<Shape>,
    vertex_layouts: Names<VertexLayout>,
    rasters: Names<Raster>,
    depth_stencils: Names<DepthStencil>,
    blends: Names<Blend>,
}

macro_rules! setters {
    ($($setter:ident: $ty:ty, $names:ident, $word:literal;)+) => {$(
        #[inline]
        pub fn $setter(&mut self, new: &$ty) -> bool {
            let number = self.$names.select(new, || ()).number;
            std::mem::replace(&mut self.key[$word], number) != number
        }
    )+};
}

impl Selection {
    setters! {
        set_shape: Shape, shapes, 0;
        set_vertex_layout: VertexLayout, vertex_layouts, 1;
        set_raster: Raster, rasters, 2;
        set_depth_stencil: DepthStencil, depth_stencils, 3;
        set_blend: Blend, blends, 4;
    }

    #[inline]
    pub fn set_assembly(&mut self, (topology, restart): (Topology, bool), viewports: u32) -> bool {
        (self.assembly, self.viewports) = ((topology, restart), viewports);
        let word = topology as u32 | u32::from(restart) << 8 | viewports << 16;
        std::mem::replace(&mut self.key[5], word) != word
    }

    #[cold]
    fn state(&self) -> PipelineState {
        PipelineState {
            shape: self.shapes.current().value,
            vertex_layout: self.vertex_layouts.current().value,
            raster: self.rasters.current().value,
            depth_stencil: self.depth_stencils.current().value,
            blend: self.blends.current().value,
            topology: self.assembly.0,
            restart: self.assembly.1,
            viewports: self.viewports,
        }
    }
}

/// What a draw needs of its program, copied out so that a change of program counts no reference.
#[derive(Clone, Copy, Default)]
pub struct ProgramFacts {
    pub layout: vk::PipelineLayout,
    /// For each set, the index of its cache, which also tells layouts apart.
    pub sets: [u32; SETS],
    /// The groups of bindings that it looks at.
    pub bindings: Changed,
    pub stores: bool,
    pub pushes_zero: bool,
    pub pushes_constants: bool,
    pub pushed: Pushed,
    pub merging: Merging,
    pub constants_size: u32,
    pub compute: vk::Pipeline,
}

impl ProgramFacts {
    #[inline]
    pub fn constants<'a>(&self, update: &Update<'a>) -> Result<&'a [u32]> {
        required(update.constants.get().get(..self.constants_size as usize / 4), "constants")
    }
}

#[derive(Default)]
pub struct ProgramUse {
    facts: Option<ProgramFacts>,
    last: Option<(Key, vk::Pipeline)>,
    pipelines: FxHashMap<Key, vk::Pipeline>,
}

impl Queue {
    #[inline]
    pub(super) fn program_facts(&mut self, handle: Option<hal::Program>) -> Result<ProgramFacts> {
        let entry = self.programs.get(&self.resources.shared.programs, required(handle, "program")?)?;
        Ok(*entry.local.facts.get_or_insert_with(|| adopt(&entry.shared, &mut self.sets)))
    }

    /// The program's pipeline for the selection.
    #[inline]
    pub(super) fn pipeline(&mut self, handle: Option<hal::Program>) -> Result<vk::Pipeline> {
        let shared = &self.resources.shared;
        let entry = self.programs.get(&shared.programs, required(handle, "program")?)?;
        let (program, key) = (&mut entry.local, self.selection.key);
        if let Some((_, pipeline)) = program.last.filter(|last| last.0 == key) {
            return Ok(pipeline);
        }
        let pipeline = match program.pipelines.get(&key) {
            Some(&pipeline) => pipeline,
            None => {
                let (pipeline, compiled) = entry.shared.pipeline(shared, &self.selection.state())?;
                self.counters.compiles += u64::from(compiled);
                if program.pipelines.len() >= MOST_NAMES {
                    program.pipelines.clear();
                }
                *program.pipelines.entry(key).or_insert(pipeline)
            }
        };
        program.last = Some((key, pipeline));
        Ok(pipeline)
    }
}

/// Makes a cache for each of the program's set layouts that has none.
#[cold]
fn adopt(program: &crate::program::Program, caches: &mut SetCaches) -> ProgramFacts {
    let layout = &program.layout;
    let mut facts = ProgramFacts {
        layout: layout.raw.raw,
        pushes_zero: layout.pushes_zero,
        bindings: Changed::VERTEX_BUFFERS | Changed::INDEX_BUFFER,
        pushes_constants: program.pushes_constants,
        pushed: layout.pushed,
        constants_size: program.constants_size,
        compute: program.compute.as_ref().map(|pipeline| pipeline.raw).unwrap_or_default(),
        ..Default::default()
    };
    for (index, set) in layout.sets.iter().enumerate() {
        facts.sets[index] = *caches.indices.entry(set.id).or_insert_with(|| {
            caches.caches.push(SetCache::new(set.clone()));
            caches.caches.len() as u32 - 1
        });
        facts.bindings.set(SET_GROUPS[index], !set.slots.is_empty());
        facts.stores |= set.slots.iter().any(|slot| slot.written);
    }
    // A list shades a vertex once where several draws would each have.
    facts.merging = Merging::new(program.merges_draws, program.joins_draws && !facts.stores);
    if program.pushes_constants {
        facts.bindings |= Changed::CONSTANTS;
    }
    facts
}

/// A cache for each set layout that the queue has met.
#[derive(Default)]
pub struct SetCaches {
    pub caches: Vec<SetCache>,
    /// By layout id.
    indices: FxHashMap<u32, u32>,
}
