//! Rewriting indices: quads and polygons, line loops, byte indices, any restart index, the provoking vertex, and
//! polygons as their edges or corners.
//!
//! A draw without indices takes them from a buffer that all such draws share. Indices in a buffer are rewritten by a
//! kernel. The host rewrites those in the application's memory, and all of them on a device without compute shaders.

use std::ops::Range;
use std::sync::Arc;

use mgl_hal as hal;
use mgl_state::{gl_error, require};

use super::conversions::Recipe;
use super::indirect::command_bytes;
use super::kernels::{Job, Kernel, arguments};
use super::pattern::{Pattern, Style};
use crate::draw::{Rewrite, Run, topology};
use crate::objects::buffer::{BufferObject, BufferStorage};
use crate::*;

/// The device's restart index, which stands for GL's in loaded indices.
pub(super) const RESTART: u32 = u32::MAX;
/// The most indices that one rewritten run may have.
const MOST_INDICES: u64 = 1 << 28;
/// The indices that one invocation of the kernel takes, unless restarts call for more.
const SEGMENT: u32 = 12;

/// The indices of draws that have none: for each pattern, those of a strip of so many vertices.
#[derive(Default)]
pub(super) struct SharedIndices(Vec<(Pattern, u32, Arc<BufferStorage>)>);

/// What is to be done to the indices of a draw.
#[derive(Clone, Copy)]
pub(super) struct Rewriting {
    pub pattern: Pattern,
    pub ty: IndexType,
    restart: Option<u32>,
    /// Whether restarts end strips and are dropped. Otherwise they become the device's.
    pub splits: bool,
}

impl Rewriting {
    pub fn assembly(&self) -> hal::Assembly {
        let restart = self.restart.is_some() && !self.splits;
        hal::Assembly { topology: self.pattern.topology, index_type: hal::IndexType::U32, restart, captured: false }
    }

    /// The indices in each invocation's segment. With restarts it also sums all segments before its own.
    fn segment(&self, count: u32) -> u32 {
        if self.splits { count.isqrt().max(SEGMENT) } else { SEGMENT }
    }

    /// The words that come before the indices in the kernel's result.
    fn header(&self, count: u32) -> usize {
        if self.splits {
            command_bytes(true) as usize / 4 + 2 * count.div_ceil(self.segment(count)) as usize
        } else {
            0
        }
    }

    /// The size of the kernel's result for this many indices.
    pub fn bytes(&self, count: u32) -> usize {
        let indices = usize::try_from(self.pattern.indices(count)).unwrap_or(usize::MAX);
        indices.saturating_add(self.header(count)).saturating_mul(4)
    }

    /// The most bytes that the kernel reads or writes for this many indices.
    pub fn reach(&self, count: u32) -> usize {
        self.bytes(count).max((count as usize).saturating_mul(4))
    }

    fn recipe(&self, start: usize, count: u32, command: [u32; 4]) -> Recipe {
        let (shape, corners) = self.pattern.words();
        let (bytes, restarts) = (self.ty.bytes() as u32, self.restart.is_some().into());
        let mut words = arguments(&[0, count, bytes, restarts, self.restart.unwrap_or(0), self.splits.into()]);
        words[6..11].copy_from_slice(&shape);
        words[11] = self.segment(count);
        words[12..16].copy_from_slice(&corners);
        words[16..].copy_from_slice(&command);
        let source = start..start + count as usize * self.ty.bytes();
        Recipe { kernel: Kernel::Indices, arguments: words, source, bytes: self.bytes(count) }
    }
}

impl Context {
    fn style(&self, mode: Primitive) -> Style {
        let mut polygon_mode = self.emulated_polygon_mode();
        // The device would show the diagonals. It must still draw them if it is to cull.
        if mode.is_legacy()
            && self.draw.key.reassembly.is_none()
            && self.polygon_mode_in_effect() == PolygonMode::Line
            && self.culled_faces() == [false; 2]
            && !self.draws_are_captured()
        {
            polygon_mode = PolygonMode::Line;
        }
        let first_provokes = self.pipeline.provoking_vertex == ProvokingVertex::First;
        let flat = self.indices_choose_flat_values().then(|| self.device_provokes_first());
        Style {
            first_provokes,
            device_first: flat.or(self.reorders_strips().then_some(first_provokes)),
            polygon_mode,
            keeps_adjacency: !self.rasterises_input(),
            patch_vertices: self.pipeline.patch_vertices as u8,
        }
    }

    /// How a draw's indices are rewritten; `None` if every primitive is culled.
    pub(super) fn rewriting(&mut self, mode: Primitive, ty: Option<IndexType>, rewrite: Rewrite) -> Option<Rewriting> {
        let (restart, ty) = (ty.and_then(|ty| self.restart_index(ty)), ty.unwrap_or(IndexType::U32));
        if rewrite != Rewrite::Decompose {
            return Some(Rewriting { pattern: Pattern::unchanged(topology(mode)), ty, restart, splits: false });
        }
        let style = self.style(mode);
        match self.culled_faces() {
            _ if style.polygon_mode == PolygonMode::Fill => {}
            [true, true] => return None,
            [false, false] => {}
            _ => self.debug_warning(
                "this device has no polygon modes, so the edges and corners of polygons are not culled".into(),
            ),
        }
        let last = &mut self.draw.emulation.last_pattern;
        last.take_if(|last| (last.0, last.1) != (style, mode));
        let pattern = last.get_or_insert_with(|| (style, mode, style.pattern(mode))).2;
        Some(Rewriting { pattern, ty, restart, splits: restart.is_some() })
    }

    /// Reads a run's indices. Those beyond the element buffer are left out.
    pub(crate) fn load_indices(
        &mut self,
        ty: IndexType,
        run: Run,
        bytes: &mut Vec<u8>,
        indices: &mut Vec<u32>,
    ) -> Result<()> {
        let len = (run.count as usize).saturating_mul(ty.bytes());
        self.read_source(self.vertices.bound.elements.clone(), run.start, len, bytes)?;
        indices.clear();
        match ty {
            IndexType::U8 => indices.extend(bytes.iter().map(|&index| u32::from(index))),
            IndexType::U16 => {
                indices.extend(bytes.as_chunks().0.iter().map(|&index| u32::from(u16::from_ne_bytes(index))))
            }
            _ => indices.extend(bytes.as_chunks().0.iter().map(|&index| u32::from_ne_bytes(index))),
        }
        Ok(())
    }

    /// Rewrites loaded indices into the stream, and tells where they are and how many.
    pub(super) fn rewrite_on_host(
        &mut self,
        rewriting: &Rewriting,
        indices: &[u32],
        rewritten: &mut Vec<u32>,
    ) -> Result<(hal::BufferOffset, u32)> {
        let (pattern, mut written) = (&rewriting.pattern, indices);
        if *pattern != Pattern::unchanged(pattern.topology) || rewriting.splits {
            reserve(rewritten, pattern.indices(indices.len() as u32))?;
            for strip in indices.split(|&index| rewriting.splits && index == RESTART) {
                pattern.write(strip.len() as u32, |at| strip[at as usize], rewritten);
            }
            written = rewritten;
        }
        Ok((self.stream_bytes(bytemuck::cast_slice(written), 4, 0)?, written.len() as u32))
    }

    /// The indices for this many vertices that are counted from 0.
    pub(super) fn counted_indices(&mut self, pattern: &Pattern, vertices: u32) -> Result<hal::BufferOffset> {
        const LEAST_KEPT: u32 = 1 << 10;
        const MOST_KEPT: u32 = 1 << 22;
        let shared = &mut self.draw.emulation.shared_indices.0;
        let position = shared.iter().position(|entry| entry.0 == *pattern);
        if let Some(entry) = position.map(|position| &shared[position]).filter(|entry| entry.1 >= vertices) {
            return Ok(hal::BufferOffset { buffer: Some(entry.2.handle), offset: 0 });
        }
        let keeps = pattern.only_grows() && vertices <= MOST_KEPT;
        let capacity = if keeps { vertices.max(LEAST_KEPT).next_power_of_two() } else { vertices };
        let mut indices = Vec::new();
        reserve(&mut indices, pattern.indices(capacity))?;
        pattern.write(capacity, |at| at, &mut indices);
        let bytes = bytemuck::cast_slice(&indices);
        if !keeps {
            return self.stream_bytes(bytes, 4, 0);
        }
        let storage = Arc::new(BufferStorage::new(&self.device, bytes.len(), hal::BufferUses::empty())?);
        self.device.check(self.queue.write_buffer(storage.handle, 0, bytes, hal::WriteMode::Unsynchronized))?;
        let (emulation, buffer) = (&mut self.draw.emulation, Some(storage.handle));
        emulation.in_use.extend(position.map(|position| emulation.shared_indices.0.swap_remove(position).2));
        emulation.shared_indices.0.push((*pattern, capacity, storage));
        Ok(hal::BufferOffset { buffer, offset: 0 })
    }

    /// Has the kernel rewrite indices that lie in a buffer. If restarts split them, the result starts with the command
    /// that draws it, with these instances, base vertex and base instance.
    pub(super) fn rewrite_on_device(
        &mut self,
        buffer: &BufferObject,
        rewriting: &Rewriting,
        start: usize,
        count: u32,
        [instances, base_vertex, base_instance]: [u32; 3],
    ) -> Result<hal::BufferOffset> {
        let recipe = rewriting.recipe(start, count, [instances, 0, base_vertex, base_instance]);
        self.converted(buffer, &recipe, |gl, destination| gl.run_index_kernel(buffer, rewriting, &recipe, destination))
    }

    /// Has the kernel rewrite a whole buffer of separate primitives, once for each index that the first may start at.
    pub(super) fn rewrite_every_phase(
        &mut self,
        buffer: &BufferObject,
        rewriting: &Rewriting,
    ) -> Result<hal::BufferOffset> {
        let (count, phases) = ((buffer.size() / rewriting.ty.bytes()) as u32, rewriting.pattern.size);
        let (mut recipe, each) = (rewriting.recipe(0, count, [0; 4]), rewriting.bytes(count));
        recipe.bytes *= phases as usize;
        self.converted(buffer, &recipe, |gl, all| {
            (0..phases).try_for_each(|phase| {
                let recipe = rewriting.recipe(phase as usize * rewriting.ty.bytes(), count - phase, [0; 4]);
                let offset = all.offset + u64::from(phase) * each as u64;
                gl.run_index_kernel(buffer, rewriting, &recipe, hal::BufferRange { offset, size: each as u64, ..all })
            })
        })
    }

    fn run_index_kernel(
        &mut self,
        buffer: &BufferObject,
        rewriting: &Rewriting,
        recipe: &Recipe,
        destination: hal::BufferRange,
    ) -> Result<()> {
        let (mut arguments, sources) = (recipe.arguments, [buffer.slice(&recipe.source); 2]);
        let count = (recipe.source.len() / rewriting.ty.bytes()) as u32;
        let invocations = count.div_ceil(rewriting.segment(count));
        arguments[17] = (destination.offset / 4) as u32 + rewriting.header(count) as u32;
        let passes: Range<u32> = if rewriting.splits { 0..3 } else { 2..3 };
        passes.into_iter().try_for_each(|pass| {
            arguments[0] = pass;
            self.run_kernel(&Job { kernel: Kernel::Indices, invocations, arguments, sources, destination })
        })
    }
}

/// Empties a list, and makes room in it for the indices of one run.
fn reserve(list: &mut Vec<u32>, indices: u64) -> Result<()> {
    require!(indices <= MOST_INDICES, OutOfMemory, "the draw needs {indices} indices, and the limit is {MOST_INDICES}");
    list.clear();
    list.try_reserve(indices as usize).map_err(|_| gl_error!(OutOfMemory, "there is no memory for the draw's indices"))
}
