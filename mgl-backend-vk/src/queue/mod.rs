//! One context's commands.
//!
//! | File | Its part |
//! |---|---|
//! | `draw`, `bindings`, `fixed_function`, `pipelines`, `names`, `descriptors`, `scopes` | from the seam's state to a pass's commands |
//! | `pass`, `clears`, `commands`, `framebuffers` | the open pass |
//! | `replay`, `joining`, `dynamic_state`, `recorder` | its recording |
//! | `buffers`, `textures`, `copies`, `dispatch`, `queries`, `present` | the other commands |
//! | `resources`, `hazards` | what must wait for what |
//! | `batch`, `ring` | submission, and memory that comes round again |

mod batch;
mod bindings;
mod buffers;
mod clears;
mod commands;
mod copies;
mod descriptors;
mod dispatch;
mod draw;
mod dynamic_state;
mod fixed_function;
mod framebuffers;
mod hazards;
mod joining;
mod names;
mod pass;
mod pipelines;
mod present;
mod queries;
mod recorder;
mod replay;
mod resources;
mod ring;
mod scopes;
mod textures;

use std::collections::VecDeque;
use std::ptr::NonNull;
use std::sync::Arc;

use gpu_allocator::MemoryLocation;
use mgl_hal::{self as hal, *};

use self::batch::Batch;
use self::resources::{Resources, Touch};
use self::ring::Ring;
use crate::device::Shared;
use crate::error::required;
use crate::exit;
use crate::gpu::Gpu;

/// Enough for the largest texel block.
const TRANSFER_ALIGNMENT: u64 = 16;

pub struct Queue {
    /// The groups that the next draw must look at, beside those that it says have changed.
    dirty: Changed,
    assembly: Assembly,
    /// The work at which the open pass is split.
    most_work: usize,
    pass: pass::Pass,
    waiting_clears: Vec<clears::WaitingClear>,
    bound: bindings::Bound,
    selection: pipelines::Selection,
    vertex_inputs: names::Names<VertexLayout, fixed_function::VertexInput>,
    scopes: scopes::Scopes,
    queries: queries::Queries,

    recording: Option<Batch>,
    /// The work in it, the open pass aside.
    recorded: usize,
    running: VecDeque<Batch>,
    idle: Vec<Batch>,
    last_serial: u64,
    /// The stamp that will count as stale next.
    stale_next: u64,
    counters: Counters,

    /// What must outlive the batch that is being recorded.
    garbage: Vec<Box<dyn Send>>,
    framebuffers: framebuffers::Framebuffers,
    sets: pipelines::SetCaches,
    programs: TableCache<hal::Program, crate::program::Program, pipelines::ProgramUse>,
    constants: Ring,
    uploads: Ring,
    downloads: Ring,
    /// The buffers that have spare versions.
    renamed: Vec<Buffer>,
    /// Kept for its capacity.
    touches: Vec<Touch>,
    resources: Resources,
    gpu: Arc<Gpu>,
}

impl Queue {
    pub fn new(shared: Arc<Shared>) -> Self {
        let gpu = shared.gpu.clone();
        // Without dynamic offsets each position in the ring has a set of its own, so they had better be few.
        let least_step = if gpu.tuning.dynamic_offsets { TRANSFER_ALIGNMENT } else { 256 };
        Self {
            dirty: draw::EVERYTHING,
            assembly: Assembly::default(),
            most_work: gpu.tuning.pass_work,
            pass: Default::default(),
            waiting_clears: Vec::new(),
            bound: Default::default(),
            selection: Default::default(),
            vertex_inputs: Default::default(),
            scopes: Default::default(),
            queries: Default::default(),
            recording: None,
            recorded: 0,
            running: VecDeque::new(),
            idle: Vec::new(),
            last_serial: 0,
            stale_next: 0,
            counters: Counters::default(),
            garbage: Vec::new(),
            framebuffers: Default::default(),
            sets: Default::default(),
            programs: Default::default(),
            constants: Ring::new(
                MemoryLocation::CpuToGpu,
                gpu.limits().min_uniform_buffer_offset_alignment.max(least_step),
            ),
            uploads: Ring::new(MemoryLocation::CpuToGpu, TRANSFER_ALIGNMENT),
            downloads: Ring::new(MemoryLocation::GpuToCpu, TRANSFER_ALIGNMENT),
            renamed: Vec::new(),
            touches: Vec::new(),
            resources: Resources::new(shared),
            gpu,
        }
    }

    /// Passes on the outcome of a command that was to fill a texture, which may be new.
    fn filled(&self, outcome: Result<()>) -> Result<()> {
        outcome.inspect_err(|_| self.resources.shared.zeroing.lock().spare_nothing())
    }
}

impl hal::Queue for Queue {
    fn release_thread(&mut self) -> Result<()> {
        self.flush()
    }

    #[inline]
    fn draw(&mut self, update: &Update<'_>, draw: &Draw<'_>) -> Result<()> {
        self.draw_direct(update, draw)
    }

    fn draw_indirect(&mut self, update: &Update<'_>, draw: &IndirectDraw) -> Result<()> {
        self.draw_from_buffer(update, draw)
    }

    fn dispatch(&mut self, update: &Update<'_>, dispatch: &Dispatch) -> Result<()> {
        self.dispatch_groups(update, dispatch)
    }

    fn set_feedback(&mut self, feedback: &Feedback) -> Result<()> {
        self.change_feedback(feedback)
    }

    fn set_condition(&mut self, value: &BufferOffset, inverted: bool) -> Result<()> {
        self.change_condition(value, inverted);
        Ok(())
    }

    fn barrier(&mut self, barriers: Barriers) -> Result<()> {
        self.order(barriers)
    }

    fn clear(&mut self, clear: &Clear) -> Result<()> {
        let outcome = self.clear_targets(clear);
        self.filled(outcome)
    }

    fn invalidate(&mut self, region: &TextureRegion) -> Result<()> {
        // A new texture whose first contents are never stored would show what its memory held before.
        self.resources.shared.zeroing.lock().spare_nothing();
        self.discard(region)
    }

    fn blit(&mut self, blit: &Blit) -> Result<()> {
        let outcome = self.blit_texels(blit);
        self.filled(outcome)
    }

    fn write_buffer(&mut self, buffer: Buffer, offset: u64, data: &[u8], mode: WriteMode) -> Result<()> {
        self.write_bytes(buffer, offset, data, mode)
    }

    fn read_buffer(&mut self, buffer: Buffer, offset: u64, data: &mut [u8]) -> Result<()> {
        self.read_bytes(buffer, offset, data)
    }

    fn copy_buffer(&mut self, source: &BufferRange, destination: &BufferOffset) -> Result<()> {
        self.copy_bytes(source, destination)
    }

    fn map_buffer(&mut self, range: &BufferRange, flags: MapFlags) -> Result<NonNull<u8>> {
        self.map(range, flags)
    }

    fn flush_mapped(&mut self, range: &BufferRange) -> Result<()> {
        self.write_back(required(range.buffer, "buffer")?, Some(range.offset..range.offset + range.size))
    }

    fn unmap_buffer(&mut self, buffer: Buffer) -> Result<()> {
        self.write_back(buffer, None)
    }

    fn write_texture(&mut self, region: &TextureRegion, layout: &MemoryLayout, data: &[u8]) -> Result<()> {
        let outcome = self.write_texels(region, layout, data);
        self.filled(outcome)
    }

    fn read_texture(&mut self, region: &TextureRegion, layout: &MemoryLayout, data: &mut [u8]) -> Result<()> {
        self.read_texels(region, layout, data)
    }

    fn copy_buffer_to_texture(
        &mut self,
        source: &BufferOffset,
        layout: &MemoryLayout,
        region: &TextureRegion,
    ) -> Result<()> {
        let outcome = self.transfer_with_buffer(source, layout, region, true);
        self.filled(outcome)
    }

    fn copy_texture_to_buffer(
        &mut self,
        region: &TextureRegion,
        layout: &MemoryLayout,
        destination: &BufferOffset,
    ) -> Result<()> {
        self.transfer_with_buffer(destination, layout, region, false)
    }

    fn copy_texture(&mut self, source: &TextureRegion, destination: &TextureRegion) -> Result<()> {
        let outcome = self.copy_texels(source, destination);
        self.filled(outcome)
    }

    fn create_query(&mut self, kind: QueryKind, stream: u32) -> Result<Query> {
        self.queries.create(&self.gpu, kind, stream)
    }

    fn destroy_query(&mut self, query: Query) {
        self.forget_query(query);
    }

    fn begin_query(&mut self, query: Query) -> Result<()> {
        self.start_query(query)
    }

    fn end_query(&mut self, query: Query) -> Result<()> {
        self.stop_query(query)
    }

    fn pause_queries(&mut self, paused: bool) -> Result<()> {
        self.suspend_queries();
        self.queries.paused = paused;
        Ok(())
    }

    fn query_result(&mut self, query: Query, wait: bool) -> Result<Option<u64>> {
        self.result(query, wait)
    }

    fn copy_query(&mut self, query: Query, destination: &BufferOffset, wide: bool) -> Result<bool> {
        self.copy_result(query, destination, wide)
    }

    fn flush(&mut self) -> Result<()> {
        if exit::has_begun() { Ok(()) } else { self.submit() }
    }

    fn fence(&mut self) -> Result<Fence> {
        self.submit()?;
        Ok(self.resources.shared.timeline.fence(self.last_serial))
    }

    fn wait_for(&mut self, _: Fence) -> Result<()> {
        // The fence's batch is already in the one Vulkan queue, ahead of all that this queue has yet to submit.
        Ok(())
    }

    fn present(&mut self, surface: Surface, present: &Present) -> Result<()> {
        self.show(surface, present)
    }

    fn counters(&self) -> Counters {
        self.counters
    }
}
