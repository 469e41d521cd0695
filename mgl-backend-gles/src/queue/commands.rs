//! The queue's side of the seam. Each command enters the context and passes on to the file that does the work.

use std::ptr::NonNull;

use mgl_hal::*;

use super::GlesQueue;
use crate::egl;

impl Queue for GlesQueue {
    fn release_thread(&mut self) -> Result<()> {
        let has_work = self.context.is_current() || !self.held.is_empty();
        let submitted = if has_work { self.flush() } else { Ok(()) };
        self.context.release();
        submitted
    }

    #[inline]
    fn draw(&mut self, update: &Update<'_>, draw: &Draw<'_>) -> Result<()> {
        self.draw_ranges(update, draw)
    }

    fn draw_indirect(&mut self, update: &Update<'_>, draw: &IndirectDraw) -> Result<()> {
        self.enter()?.draw_from_buffer(update, draw)
    }

    fn dispatch(&mut self, update: &Update<'_>, dispatch: &Dispatch) -> Result<()> {
        self.enter()?.compute(update, dispatch)
    }

    fn set_feedback(&mut self, feedback: &Feedback) -> Result<()> {
        self.enter()?.capture_into(&feedback.buffers[0])
    }

    fn set_condition(&mut self, value: &BufferOffset, _: bool) -> Result<()> {
        value.buffer.map_or(Ok(()), |_| Err(Error::refused("OpenGL ES has no conditional rendering")))
    }

    fn barrier(&mut self, barriers: Barriers) -> Result<()> {
        self.enter().map(|queue| queue.order_stores(barriers))
    }

    fn clear(&mut self, clear: &Clear) -> Result<()> {
        self.enter()?.clear_targets(clear)
    }

    fn invalidate(&mut self, region: &TextureRegion) -> Result<()> {
        self.enter().map(|queue| queue.invalidate_targets(region))
    }

    fn blit(&mut self, blit: &Blit) -> Result<()> {
        self.enter()?.blit_images(blit)
    }

    #[inline]
    fn write_buffer(&mut self, buffer: Buffer, offset: u64, data: &[u8], mode: WriteMode) -> Result<()> {
        self.enter()?.write_bytes(buffer, offset, data, mode)
    }

    fn read_buffer(&mut self, buffer: Buffer, offset: u64, data: &mut [u8]) -> Result<()> {
        self.enter()?.read_bytes(buffer, offset, data)
    }

    fn copy_buffer(&mut self, source: &BufferRange, destination: &BufferOffset) -> Result<()> {
        self.enter()?.copy_bytes(source, destination)
    }

    fn map_buffer(&mut self, range: &BufferRange, flags: MapFlags) -> Result<NonNull<u8>> {
        self.enter()?.map(range, flags)
    }

    fn flush_mapped(&mut self, range: &BufferRange) -> Result<()> {
        self.enter()?.flush_map(range)
    }

    fn unmap_buffer(&mut self, buffer: Buffer) -> Result<()> {
        self.enter()?.unmap(buffer)
    }

    #[inline]
    fn write_texture(&mut self, region: &TextureRegion, layout: &MemoryLayout, data: &[u8]) -> Result<()> {
        self.enter()?.upload(region, layout, data)
    }

    fn read_texture(&mut self, region: &TextureRegion, layout: &MemoryLayout, data: &mut [u8]) -> Result<()> {
        self.enter()?.download(region, layout, data)
    }

    fn copy_buffer_to_texture(
        &mut self,
        source: &BufferOffset,
        layout: &MemoryLayout,
        region: &TextureRegion,
    ) -> Result<()> {
        self.enter()?.upload_from_buffer(source, layout, region)
    }

    fn copy_texture_to_buffer(
        &mut self,
        region: &TextureRegion,
        layout: &MemoryLayout,
        destination: &BufferOffset,
    ) -> Result<()> {
        self.enter()?.download_to_buffer(region, layout, destination)
    }

    fn copy_texture(&mut self, source: &TextureRegion, destination: &TextureRegion) -> Result<()> {
        self.enter()?.copy_texels(source, destination)
    }

    fn create_query(&mut self, kind: QueryKind, _: u32) -> Result<Query> {
        self.queries.create(kind)
    }

    fn destroy_query(&mut self, query: Query) {
        if self.enter().is_ok() {
            self.queries.destroy(&self.gl, query);
        }
    }

    fn begin_query(&mut self, query: Query) -> Result<()> {
        self.enter()?;
        self.queries.begin(&self.gl, query)
    }

    fn end_query(&mut self, query: Query) -> Result<()> {
        self.enter()?;
        self.queries.end(&self.gl, query)
    }

    fn pause_queries(&mut self, paused: bool) -> Result<()> {
        self.enter().map(|queue| queue.queries.pause(&queue.gl, paused))
    }

    fn query_result(&mut self, query: Query, wait: bool) -> Result<Option<u64>> {
        self.enter()?.read_query(query, wait)
    }

    fn copy_query(&mut self, _: Query, _: &BufferOffset, _: bool) -> Result<bool> {
        Ok(false)
    }

    fn flush(&mut self) -> Result<()> {
        self.enter()?.submit()
    }

    fn fence(&mut self) -> Result<Fence> {
        let fence = egl::Fence::new(&self.enter()?.shared.host.display)?;
        self.submit()?;
        Ok(self.shared.add_fence(fence))
    }

    fn wait_for(&mut self, fence: Fence) -> Result<()> {
        self.enter()?.shared.fences.live(fence)?.order()?;
        self.rebind();
        Ok(())
    }

    fn present(&mut self, surface: Surface, present: &Present) -> Result<()> {
        self.enter()?.show(surface, present)
    }

    fn counters(&self) -> Counters {
        self.counters
    }
}
