//! What a backend implements. A method's place in its trait is part of the plugin ABI: add new ones at the end.

use std::ptr::NonNull;

use crate::*;

crate::plugin::table::seam! {
/// A way to reach devices.
pub trait Backend: Send + Sync in backend_table, BackendLayer through Deref {
    /// The short name that `MGL_BACKEND` selects it by.
    fn name(&self) -> Name;

    /// The adapters that work with this display, or why there is none.
    ///
    /// # Safety
    /// The display's connection is valid, and stays so for as long as the backend uses it.
    unsafe fn probe(&self, display: &NativeDisplay) -> Result<Vec<Adapter>>;

    /// Opens an adapter from [`probe`](Self::probe). Its capabilities may have been lowered since, and the device
    /// enables and uses only those that are left.
    ///
    /// # Safety
    /// The display's connection outlives the device.
    unsafe fn open(&self, display: &NativeDisplay, adapter: &Adapter) -> Result<Box<dyn Device>>;
}

/// The resources that all threads share. Any method may be called on any thread, with or without a queue there.
pub trait Device: Send + Sync in device_table, DeviceLayer through Deref {
    /// Makes a queue. It may outlive the `Box` of the device.
    fn create_queue(&self) -> Result<Box<dyn Queue>>;

    /// Makes a buffer.
    fn create_buffer(&self, desc: &BufferDesc) -> Result<Buffer>;
    /// Destroys a buffer, mapped or not, once its views are destroyed.
    fn destroy_buffer(&self, buffer: Buffer);

    /// Makes a texture.
    fn create_texture(&self, desc: &TextureDesc) -> Result<Texture>;
    /// Destroys a texture, once its views are destroyed.
    fn destroy_texture(&self, texture: Texture);

    /// Makes a view of a texture.
    fn create_view(&self, desc: &ViewDesc) -> Result<View>;
    /// Makes a view of a buffer, for sampling or storage. It follows the buffer when that is renamed.
    fn create_buffer_view(&self, range: &BufferRange, format: Format) -> Result<View>;
    /// Destroys a view.
    fn destroy_view(&self, view: View);

    /// Makes a sampler.
    fn create_sampler(&self, desc: &SamplerDesc) -> Result<Sampler>;
    /// Destroys a sampler.
    fn destroy_sampler(&self, sampler: Sampler);

    /// Makes a program, and has the driver compile as much as it can without state. Worker threads call this.
    /// An error names the stage and gives the driver's log.
    fn create_program(&self, desc: &ProgramDesc<'_>) -> Result<Program>;
    /// What would let a later run skip the driver's work on this program so far, the states that it was drawn with
    /// included. Empty if nothing was added since it was made from [`ProgramDesc::cached`] or last exported.
    fn export_program(&self, program: Program) -> Result<Vec<u8>>;
    /// Destroys a program.
    fn destroy_program(&self, program: Program);

    /// Waits for a fence for at most `timeout` nanoseconds, and tells whether it has signalled. Once it has,
    /// persistent maps show what the device wrote before it.
    fn wait_fence(&self, fence: Fence, timeout: u64) -> Result<bool>;
    /// Destroys a fence.
    fn destroy_fence(&self, fence: Fence);

    /// Makes a surface for a window on the device's display.
    ///
    /// # Safety
    /// The window outlives the surface.
    unsafe fn create_surface(&self, desc: &SurfaceDesc) -> Result<Surface>;
    /// The window's present width and height as the user sees it, or zeros where the presented frame decides them.
    fn surface_size(&self, surface: Surface) -> Result<[u32; 2]>;
    /// Destroys a surface. The window is free for another when this returns, unless a queue on another thread
    /// still holds it from a [`present`](Queue::present).
    fn destroy_surface(&self, surface: Surface);
}

/// One context's commands, in order. Several queues may take turns on one thread.
pub trait Queue: Send in queue_table, QueueLayer through DerefMut {
    /// Submits what is recorded and lets go of the calling thread and of any surface, so that another thread may
    /// use them next.
    fn release_thread(&mut self) -> Result<()>;

    /// Draws.
    fn draw(&mut self, update: &Update<'_>, draw: &Draw<'_>) -> Result<()>;
    /// Draws with arguments from a buffer.
    fn draw_indirect(&mut self, update: &Update<'_>, draw: &IndirectDraw) -> Result<()>;
    /// Runs a compute program.
    fn dispatch(&mut self, update: &Update<'_>, dispatch: &Dispatch) -> Result<()>;
    /// Sets where captured draws write, from the start of each range; the program stays the same until the next call.
    /// With no buffer it ends the capture, which core does before any other use of the buffers.
    fn set_feedback(&mut self, feedback: &Feedback) -> Result<()>;
    /// Skips later draws and dispatches while the `u32` there is zero, or not zero if `inverted`. No buffer ends it.
    fn set_condition(&mut self, value: &BufferOffset, inverted: bool) -> Result<()>;
    /// Orders shader stores before later uses.
    fn barrier(&mut self, barriers: Barriers) -> Result<()>;

    /// Clears targets. Like blits and copies, it ignores the state, the condition and all queries but timers.
    fn clear(&mut self, clear: &Clear) -> Result<()>;
    /// Says that the contents of a region, which is whole layers, are no longer needed.
    fn invalidate(&mut self, region: &TextureRegion) -> Result<()>;
    /// Copies with scaling and conversion, or resolves.
    fn blit(&mut self, blit: &Blit) -> Result<()>;

    /// Writes to a buffer without waiting for the device. With [`WriteMode::Discard`], `data` may be empty.
    fn write_buffer(&mut self, buffer: Buffer, offset: u64, data: &[u8], mode: WriteMode) -> Result<()>;
    /// Reads from a buffer, waiting only for commands that write to it.
    fn read_buffer(&mut self, buffer: Buffer, offset: u64, data: &mut [u8]) -> Result<()>;
    /// Copies between ranges that do not overlap.
    fn copy_buffer(&mut self, source: &BufferRange, destination: &BufferOffset) -> Result<()>;
    /// Maps a range, which is not empty. The address less the offset is a multiple of 64.
    /// It stays valid until the buffer is unmapped or destroyed.
    fn map_buffer(&mut self, range: &BufferRange, flags: MapFlags) -> Result<NonNull<u8>>;
    /// Hands part of a mapped range to the device. The offset counts from the start of the buffer.
    fn flush_mapped(&mut self, range: &BufferRange) -> Result<()>;
    /// Ends a map, which any queue may have begun.
    fn unmap_buffer(&mut self, buffer: Buffer) -> Result<()>;

    /// Writes texels without waiting for the device. The last row need not be padded.
    /// Without [`FormatUses::WRITE_ASPECT`], the region of a depth-stencil texture names both aspects, and each texel
    /// is a `u32` of depth above 8 bits of stencil, or an `f32` and then a `u32` with stencil in its low bits.
    fn write_texture(&mut self, region: &TextureRegion, layout: &MemoryLayout, data: &[u8]) -> Result<()>;
    /// Reads texels, and leaves the bytes between rows as they are.
    fn read_texture(&mut self, region: &TextureRegion, layout: &MemoryLayout, data: &mut [u8]) -> Result<()>;
    /// As [`write_texture`](Self::write_texture) for colour, from an offset that is a multiple of 4 and of the texel.
    fn copy_buffer_to_texture(
        &mut self,
        source: &BufferOffset,
        layout: &MemoryLayout,
        region: &TextureRegion,
    ) -> Result<()>;
    /// As [`read_texture`](Self::read_texture) for colour, to an offset that is a multiple of 4 and of the texel.
    fn copy_texture_to_buffer(
        &mut self,
        region: &TextureRegion,
        layout: &MemoryLayout,
        destination: &BufferOffset,
    ) -> Result<()>;
    /// Copies bits between regions of as many texels or blocks, and as many samples, that do not overlap.
    /// Without [`Features::COPY_TEXTURE`], both have one sample and one format, which has [`FormatUses::BLIT`].
    fn copy_texture(&mut self, source: &TextureRegion, destination: &TextureRegion) -> Result<()>;

    /// Makes a query. `stream` is the vertex stream of a primitive count.
    fn create_query(&mut self, kind: QueryKind, stream: u32) -> Result<Query>;
    /// Destroys a query, running or not.
    fn destroy_query(&mut self, query: Query);
    /// Starts a query from zero. It runs across passes and submissions, and beside any others, of its own kind too.
    fn begin_query(&mut self, query: Query) -> Result<()>;
    /// Stops a query.
    fn end_query(&mut self, query: Query) -> Result<()>;
    /// Stops or restarts the counting of all running queries but timers, around core's own draws.
    fn pause_queries(&mut self, paused: bool) -> Result<()>;
    /// An ended query's result, if it is there or `wait` is set. Asking again and again makes it come.
    fn query_result(&mut self, query: Query, wait: bool) -> Result<Option<u64>>;
    /// Has the device write an ended query's result as a `u32`, or a `u64` if `wide`. If this returns false, it
    /// cannot for this query, and nothing was done. For [`QueryKind::AnySamples`] it may write any value but 0 in
    /// place of 1, which serves [`set_condition`](Self::set_condition).
    fn copy_query(&mut self, query: Query, destination: &BufferOffset, wide: bool) -> Result<bool>;

    /// Submits what is recorded, without waiting.
    fn flush(&mut self) -> Result<()>;
    /// Submits what is recorded, and makes a fence that signals when it has all finished.
    fn fence(&mut self) -> Result<Fence>;
    /// Makes later commands wait for a fence.
    fn wait_for(&mut self, fence: Fence) -> Result<()>;
    /// Submits what is recorded and shows a frame, scaled if the window's size differs from the frame's. The queue may
    /// hold the surface to its thread until it presents to another, or until [`release_thread`](Self::release_thread).
    fn present(&mut self, surface: Surface, present: &Present) -> Result<()>;

    /// What the queue has done so far.
    fn counters(&self) -> Counters;
}
}
