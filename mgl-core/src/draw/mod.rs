//! The draw path.
//!
//! Commands set dirty bits. A draw that finds none, and whose primitive and index type have a direct route, passes
//! the seam's state to the queue as it stands: no lock, allocation, hash or atomic write. One that finds only other
//! textures, vertex arrays and uniform buffers follows them in a few steps. Otherwise `prepare` brings the dirty groups
//! up to date, and works out the routes again. What has no direct route goes through [`emulate`](crate::emulate), where
//! one GL draw may become several.

mod constants;
mod fixed_function;
mod key;
mod prepare;
mod resources;
mod route;
mod stream;
mod textures;
mod vertex_formats;
mod vertex_input;
mod vertex_plan;
mod vertex_shape;

use std::ops::Range;
use std::sync::Arc;

use mgl_hal as hal;
use mgl_transpile::VariantKey;
use route::index_slot;
pub(crate) use route::{Rewrite, topology};
pub(crate) use stream::Stream;
pub(crate) use vertex_plan::Source;
pub(crate) use vertex_shape::Shape;

use crate::image::{DrawTargets, ResolvedImage};
use crate::objects::buffer::BufferStorage;
use crate::program::{ActiveStages, Variant};
use crate::{BasicPrimitive, Context, IndexType, Primitive, Result};

/// A run of vertices or indices.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    /// The first vertex; or the offset in bytes, or the address, of the first index.
    pub start: usize,
    pub count: u32,
    pub base_vertex: i32,
}

/// The arguments of a direct draw or multi-draw.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub mode: Primitive,
    pub index_type: Option<IndexType>,
    pub runs: &'a [Run],
    pub instances: u32,
    pub base_instance: u32,
    /// `gl_DrawID` of the first run.
    pub first_id: u32,
}

/// One of the times that a draw is repeated, where the device cannot do all of it at once.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Pass {
    /// The only face that is drawn: 0 for front, 1 for back.
    pub face: Option<usize>,
    pub viewport: usize,
    pub stream: u8,
    /// Whether an earlier pass has captured and counted the same primitives.
    pub repeats: bool,
    /// Whether its primitives are only captured and counted.
    pub unseen: bool,
    /// The only sample that is shaded and written.
    pub sample: Option<u8>,
    pub samples: SampleCounting,
    /// How far the number of a triangle is shifted right to give that of its quad or polygon.
    pub primitive_shift: u8,
}

/// A pass's part in a count of samples that fragment shaders keep.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum SampleCounting {
    #[default]
    Along,
    /// It counts, and writes nothing.
    Only,
    /// Another pass has counted.
    Done,
}

/// One bit that stands for a unit or a binding point, and for a few others.
#[inline(always)]
fn index_bit(index: u32) -> u64 {
    1 << (index % 64)
}

/// What the last draw or dispatch was prepared with.
pub(crate) struct DrawState {
    pub changed: hal::Changed,
    /// How many draws and dispatches the queue has been given.
    pub submitted: u64,
    /// By [`index_slot`], a bit for each primitive that can go straight to the queue.
    pub direct: [u16; 4],
    /// By [`index_slot`] and by primitive, a direct draw's assembly.
    assemblies: [&'static route::Assemblies; 4],
    /// The size of the element buffer, which like any buffer's fits in 32 bits.
    pub index_bytes: usize,
    /// The words of the default block that have changed.
    stale_words: Range<u32>,
    pub mirror: constants::Mirror,
    pub constants: Vec<u32>,
    pub hal: Box<hal::State>,

    pub compute: bool,
    pub pass: Pass,
    /// Whether the vertex stage takes its base vertex and instance from an indirect command.
    pub fetches_draw_values: bool,
    /// What reaches the rasteriser, before the polygon mode applies.
    pub rasterised: BasicPrimitive,
    pub is_adjacent_strip: bool,
    pub stages: Option<ActiveStages>,
    pub variant: Option<Arc<Variant>>,
    /// The key that the state gives, before a program masks it and adds its slots.
    pub state_key: VariantKey,
    pub key: VariantKey,
    pub targets: DrawTargets,
    /// The device's blend state for a program that writes every target.
    blend: hal::Blend,
    textures: textures::TextureSlots,
    blocks: resources::UniformBlocks,
    pub images: Vec<ResolvedImage>,
    /// By storage slot, the words from the start of its range to its atomic counters.
    pub counter_offsets: [u8; hal::MAX_BLOCKS],
    routes: route::Routes,
    pub vertex_input: vertex_input::VertexInput,

    pub stream: Stream,
    /// Stands in for buffers that are missing.
    pub zeros: Option<BufferStorage>,
    /// Takes stores to storage blocks that have no buffer.
    pub sink: Option<BufferStorage>,
    pub emulation: crate::emulate::Emulation,
    pub runs: Vec<Run>,
}

impl Default for DrawState {
    fn default() -> Self {
        Self {
            changed: hal::Changed::all(),
            submitted: 0,
            direct: [0; 4],
            assemblies: std::array::from_fn(|slot| route::assemblies(slot, false)),
            index_bytes: 0,
            stale_words: constants::NO_WORDS,
            mirror: Default::default(),
            constants: Vec::new(),
            hal: Box::default(),
            compute: false,
            pass: Pass::default(),
            fetches_draw_values: false,
            rasterised: BasicPrimitive::Triangles,
            is_adjacent_strip: false,
            stages: None,
            variant: None,
            state_key: VariantKey::default(),
            key: VariantKey::default(),
            targets: DrawTargets::default(),
            blend: hal::Blend::default(),
            textures: Default::default(),
            blocks: Default::default(),
            images: Vec::new(),
            counter_offsets: [0; hal::MAX_BLOCKS],
            routes: route::Routes::default(),
            vertex_input: Default::default(),
            stream: Stream::default(),
            zeros: None,
            sink: None,
            emulation: Default::default(),
            runs: Vec::new(),
        }
    }
}

impl DrawState {
    /// The state for a command, with what has changed since the last.
    #[inline(always)]
    pub fn update(&self) -> hal::Update<'_> {
        hal::Update { state: &self.hal, constants: self.constants.as_slice().into(), changed: self.changed }
    }

    /// Notes how a command that was given [`update`](Self::update) went.
    #[inline(always)]
    pub fn submitted(&mut self, result: hal::Result<()>) -> hal::Result<()> {
        self.submitted += 1;
        self.changed = if result.is_ok() { hal::Changed::empty() } else { hal::Changed::all() };
        result
    }

    /// The device's range for a run, if it can draw the run as it is.
    #[inline(always)]
    pub fn device_range(&self, index_type: Option<IndexType>, run: Run) -> Option<hal::DrawRange> {
        let Some(ty) = index_type else {
            return Some(hal::DrawRange { first: run.start as u32, count: run.count, base_vertex: 0 });
        };
        // Rotating an offset that is not aligned makes it too great.
        let first = (run.start as u64).rotate_right(ty.index() as u32);
        let range = hal::DrawRange { first: first as u32, count: run.count, base_vertex: run.base_vertex };
        (first.saturating_add(run.count.into()) <= self.index_bytes as u64 >> ty.index()).then_some(range)
    }

    #[inline(always)]
    pub fn is_direct(&self, mode: Primitive, index_type: Option<IndexType>) -> bool {
        self.direct[index_slot(index_type)] >> mode.index() & 1 != 0
    }

    #[inline(always)]
    pub fn assembly(&self, mode: Primitive, index_type: Option<IndexType>) -> hal::Assembly {
        self.assemblies[index_slot(index_type)][mode.index()]
    }
}

impl Context {
    /// Draws one instance of one run that has no base vertex. This is the path that must be short.
    #[inline(always)]
    pub(crate) fn draw_once(
        &mut self,
        mode: Primitive,
        index_type: Option<IndexType>,
        start: usize,
        count: u32,
    ) -> Result<()> {
        if self.dirty.is_empty() {
            let run = Run { start, count, base_vertex: 0 };
            if self.has_route(mode, index_type)
                && let Some(result) = self.draw_straight(mode, index_type, run, 1, 0)
            {
                return result;
            }
        } else if prepare::BINDINGS.contains(self.dirty) {
            return match index_type {
                None => self.rebind_and_draw_arrays(mode, start, count),
                Some(ty) => self.rebind_and_draw_elements(mode, start, count, ty),
            };
        }
        self.prepare_and_draw(mode, index_type, start, [count, 0], [1, 0])
    }

    /// These two are apart so that a draw with nothing changed saves no registers.
    #[inline(never)]
    fn rebind_and_draw_arrays(&mut self, mode: Primitive, start: usize, count: u32) -> Result<()> {
        self.draw_run(mode, None, Run { start, count, base_vertex: 0 }, 1, 0)
    }

    #[inline(never)]
    fn rebind_and_draw_elements(&mut self, mode: Primitive, start: usize, count: u32, ty: IndexType) -> Result<()> {
        self.draw_run(mode, Some(ty), Run { start, count, base_vertex: 0 }, 1, 0)
    }

    /// Whether such a draw went straight to the queue last time, and no other context has changed anything since.
    #[inline(always)]
    pub(crate) fn has_route(&self, mode: Primitive, index_type: Option<IndexType>) -> bool {
        self.seen_epoch == self.share.epoch() && self.draw.is_direct(mode, index_type)
    }

    /// Draws one run, by a short way if at most bindings are dirty.
    #[inline(always)]
    pub(crate) fn draw_run(
        &mut self,
        mode: Primitive,
        index_type: Option<IndexType>,
        run: Run,
        instances: u32,
        base_instance: u32,
    ) -> Result<()> {
        if prepare::BINDINGS.contains(self.dirty)
            && self.has_route(mode, index_type)
            && self.follow_bindings()
            && let Some(result) = self.draw_straight(mode, index_type, run, instances, base_instance)
        {
            return result;
        }
        let Run { start, count, base_vertex } = run;
        self.prepare_and_draw(mode, index_type, start, [count, base_vertex as u32], [instances, base_instance])
    }

    /// The arguments are small enough to travel in registers, so that the short path stores none of them.
    #[inline(never)]
    fn prepare_and_draw(
        &mut self,
        mode: Primitive,
        index_type: Option<IndexType>,
        start: usize,
        [count, base_vertex]: [u32; 2],
        [instances, base_instance]: [u32; 2],
    ) -> Result<()> {
        let run = Run { start, count, base_vertex: base_vertex as i32 };
        if !self.prepare_draw(mode)? {
            return Ok(());
        }
        if self.draw.is_direct(mode, index_type)
            && let Some(result) = self.draw_straight(mode, index_type, run, instances, base_instance)
        {
            return result;
        }
        self.draw_emulated(&Call { mode, index_type, runs: &[run], instances, base_instance, first_id: 0 })
    }

    /// Gives the queue a run that has a direct route, unless the device cannot take its range or its bases.
    #[inline(always)]
    pub(crate) fn draw_straight(
        &mut self,
        mode: Primitive,
        index_type: Option<IndexType>,
        run: Run,
        instances: u32,
        base_instance: u32,
    ) -> Option<Result<()>> {
        if (base_instance == 0 || self.device.capabilities.has(hal::Features::BASE_INSTANCE))
            && (run.base_vertex == 0 || self.device.capabilities.has(hal::Features::BASE_VERTEX))
            && let Some(range) = self.draw.device_range(index_type, run)
        {
            let ranges = std::slice::from_ref(&range).into();
            let draw = hal::Draw { assembly: self.draw.assembly(mode, index_type), instances, base_instance, ranges };
            let result = self.queue.draw(&self.draw.update(), &draw);
            let result = self.draw.submitted(result);
            return Some(self.device.check(result));
        }
        None
    }

    /// Draws several runs.
    pub(crate) fn draw_runs(
        &mut self,
        mode: Primitive,
        index_type: Option<IndexType>,
        runs: impl Iterator<Item = Run>,
    ) -> Result<()> {
        if !self.prepare_draw(mode)? {
            return Ok(());
        }
        let mut list = std::mem::take(&mut self.draw.runs);
        list.clear();
        list.extend(runs);
        let result =
            self.draw_emulated(&Call { mode, index_type, runs: &list, instances: 1, base_instance: 0, first_id: 0 });
        self.draw.runs = list;
        result
    }
}
