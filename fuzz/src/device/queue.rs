//! The checks on commands.

use std::ptr::NonNull;
use std::sync::Arc;

use mgl_hal::*;

use super::objects::{Objects, assert_inside, destroy, live};
use super::state::check_rect;

/// What every query counts: enough for a few primitives to be drawn from a capture.
const QUERY_RESULT: u64 = 3;

pub struct IdleQueue {
    objects: Arc<Objects>,
    queries: Table<Query, ()>,
    feedback: Feedback,
}

impl IdleQueue {
    pub fn new(objects: Arc<Objects>) -> Self {
        Self { objects, queries: Table::default(), feedback: Feedback::default() }
    }

    fn check_draw(&self, update: &Update<'_>, assembly: Assembly) {
        self.objects.check_draw(update, assembly);
        for range in self.feedback.buffers.iter().filter(|range| assembly.captured && range.buffer.is_some()) {
            live(&self.objects.buffers, range.buffer);
        }
    }

    /// Checks some words that the device reads or writes.
    #[track_caller]
    fn check_words(&self, at: &BufferOffset, bytes: u64) {
        assert_eq!(at.offset % 4, 0, "{at:?}");
        self.objects.range(at.buffer, at.offset, bytes);
    }

    /// The bytes of memory that a transfer touches.
    #[track_caller]
    fn span(&self, region: &TextureRegion, layout: &MemoryLayout) -> u64 {
        let texture = self.objects.region(region);
        let format = texture.format;
        let has_all = region.aspects == format.aspects();
        let block = u64::from(if has_all { format.block_bytes() } else { format.transfer_bytes(region.aspects) });
        let [columns, rows] = [0, 1].map(|axis| u64::from(region.size[axis].div_ceil(format.block_edge())));
        let has_strides = layout.row_bytes.is_multiple_of(block) && layout.layer_bytes.is_multiple_of(layout.row_bytes);
        assert!(has_strides && texture.samples == 1, "{layout:?} for {region:?} of {texture:?}");
        u64::from(region.size[2] - 1) * layout.layer_bytes + (rows - 1) * layout.row_bytes + columns * block
    }
}

impl Queue for IdleQueue {
    fn release_thread(&mut self) -> Result<()> {
        Ok(())
    }

    fn draw(&mut self, update: &Update<'_>, draw: &Draw<'_>) -> Result<()> {
        self.check_draw(update, draw.assembly);
        let bytes = u64::from(draw.assembly.index_type.bytes());
        for range in draw.ranges.iter().filter(|range| bytes > 0 && range.count > 0) {
            self.objects.range(
                update.state.index_buffer,
                u64::from(range.first) * bytes,
                u64::from(range.count) * bytes,
            );
        }
        Ok(())
    }

    fn draw_indirect(&mut self, update: &Update<'_>, draw: &IndirectDraw) -> Result<()> {
        self.check_draw(update, draw.assembly);
        let size = if draw.assembly.index_type == IndexType::None { 16 } else { 20 };
        assert!(draw.stride >= size && draw.stride.is_multiple_of(4), "{draw:?}");
        if let Some(earlier) = draw.draws.checked_sub(1) {
            self.check_words(&draw.arguments, u64::from(earlier) * u64::from(draw.stride) + u64::from(size));
        }
        if draw.count.buffer.is_some() {
            self.check_words(&draw.count, 4);
        }
        Ok(())
    }

    fn dispatch(&mut self, update: &Update<'_>, dispatch: &Dispatch) -> Result<()> {
        self.objects.check_program(update, true);
        if dispatch.indirect.buffer.is_some() {
            self.check_words(&dispatch.indirect, 12);
        }
        Ok(())
    }

    fn set_feedback(&mut self, feedback: &Feedback) -> Result<()> {
        for range in feedback.buffers.iter().filter(|range| range.buffer.is_some()) {
            self.check_words(&BufferOffset { buffer: range.buffer, offset: range.offset }, range.size);
        }
        self.feedback = *feedback;
        Ok(())
    }

    fn set_condition(&mut self, value: &BufferOffset, _: bool) -> Result<()> {
        if value.buffer.is_some() {
            self.check_words(value, 4);
        }
        Ok(())
    }

    fn barrier(&mut self, _: Barriers) -> Result<()> {
        Ok(())
    }

    fn clear(&mut self, clear: &Clear) -> Result<()> {
        self.objects.check_targets(&clear.targets);
        check_rect(&clear.rect, &clear.targets);
        assert!(clear.rect.width > 0 && clear.rect.height > 0, "{:?}", clear.rect);
        assert!(!clear.aspects.contains(Aspects::DEPTH) || (0.0..=1.0).contains(&clear.depth), "{}", clear.depth);
        Ok(())
    }

    fn invalidate(&mut self, region: &TextureRegion) -> Result<()> {
        self.objects.region(region);
        Ok(())
    }

    fn blit(&mut self, blit: &Blit) -> Result<()> {
        let reach = |[x0, y0, x1, y1]: [u32; 4]| [x0.max(x1), y0.max(y1), 1];
        let source = self.objects.target(&blit.source, reach(blit.source_corners));
        let destination = self.objects.target(&blit.destination, reach(blit.destination_corners));
        let is_plain = source.format == destination.format && blit.source_corners == blit.destination_corners;
        assert!(destination.samples == 1 && (source.samples == 1 || is_plain), "{blit:?}");
        Ok(())
    }

    fn write_buffer(&mut self, buffer: Buffer, offset: u64, data: &[u8], _: WriteMode) -> Result<()> {
        let size = data.len() as u64;
        self.objects.range(buffer, offset, size).lock().bytes(offset, size).copy_from_slice(data);
        Ok(())
    }

    fn read_buffer(&mut self, buffer: Buffer, offset: u64, data: &mut [u8]) -> Result<()> {
        let size = data.len() as u64;
        data.copy_from_slice(self.objects.range(buffer, offset, size).lock().bytes(offset, size));
        Ok(())
    }

    fn copy_buffer(&mut self, source: &BufferRange, destination: &BufferOffset) -> Result<()> {
        let (from, to, size) = (source.offset, destination.offset, source.size);
        let data = self.objects.range(source.buffer, from, size).lock().bytes(from, size).to_vec();
        self.objects.range(destination.buffer, to, size).lock().bytes(to, size).copy_from_slice(&data);
        assert!(source.buffer != destination.buffer || from.abs_diff(to) >= size, "the ranges overlap");
        Ok(())
    }

    fn map_buffer(&mut self, range: &BufferRange, _: MapFlags) -> Result<NonNull<u8>> {
        let object = self.objects.range(range.buffer, range.offset, range.size);
        let mut object = object.lock();
        let was_mapped = object.mapped.replace(*range).is_some();
        assert!(range.size > 0 && (!was_mapped || object.desc.uses.contains(BufferUses::PERSISTENT)), "{range:?}");
        Ok(NonNull::from(object.bytes(range.offset, range.size)).cast())
    }

    fn flush_mapped(&mut self, range: &BufferRange) -> Result<()> {
        let mapped = live(&self.objects.buffers, range.buffer).lock().mapped.expect("the buffer is mapped");
        assert_inside(range, range.offset - mapped.offset, range.size, mapped.size);
        Ok(())
    }

    fn unmap_buffer(&mut self, buffer: Buffer) -> Result<()> {
        live(&self.objects.buffers, buffer).lock().mapped.take().expect("the buffer is mapped");
        Ok(())
    }

    fn write_texture(&mut self, region: &TextureRegion, layout: &MemoryLayout, data: &[u8]) -> Result<()> {
        assert_inside((region, layout), 0u8, self.span(region, layout), data.len() as u64);
        Ok(())
    }

    fn read_texture(&mut self, region: &TextureRegion, layout: &MemoryLayout, data: &mut [u8]) -> Result<()> {
        assert_inside((region, layout), 0u8, self.span(region, layout), data.len() as u64);
        Ok(())
    }

    fn copy_buffer_to_texture(
        &mut self,
        at: &BufferOffset,
        layout: &MemoryLayout,
        region: &TextureRegion,
    ) -> Result<()> {
        self.check_words(at, self.span(region, layout));
        Ok(())
    }

    fn copy_texture_to_buffer(
        &mut self,
        region: &TextureRegion,
        layout: &MemoryLayout,
        at: &BufferOffset,
    ) -> Result<()> {
        self.check_words(at, self.span(region, layout));
        Ok(())
    }

    fn copy_texture(&mut self, source: &TextureRegion, destination: &TextureRegion) -> Result<()> {
        let shape = |region: &TextureRegion| {
            let (texture, [width, height, depth]) = (self.objects.region(region), region.size);
            let edge = texture.format.block_edge();
            (width.div_ceil(edge), height.div_ceil(edge), depth, texture.format.block_bytes(), texture.samples)
        };
        assert_eq!(shape(source), shape(destination));
        let meets = |axis: usize| source.origin[axis].abs_diff(destination.origin[axis]) < source.size[axis];
        let is_one_image = (source.texture, source.level) == (destination.texture, destination.level);
        assert!(!(is_one_image && (0..3).all(meets)), "{source:?} overlaps {destination:?}");
        Ok(())
    }

    fn create_query(&mut self, _: QueryKind, stream: u32) -> Result<Query> {
        assert!(stream < 4);
        Ok(self.queries.insert(()))
    }

    fn destroy_query(&mut self, query: Query) {
        destroy(&self.queries, query);
    }

    fn begin_query(&mut self, query: Query) -> Result<()> {
        live(&self.queries, query);
        Ok(())
    }

    fn end_query(&mut self, query: Query) -> Result<()> {
        live(&self.queries, query);
        Ok(())
    }

    fn pause_queries(&mut self, _: bool) -> Result<()> {
        Ok(())
    }

    fn query_result(&mut self, query: Query, _: bool) -> Result<Option<u64>> {
        live(&self.queries, query);
        Ok(Some(QUERY_RESULT))
    }

    fn copy_query(&mut self, query: Query, destination: &BufferOffset, wide: bool) -> Result<bool> {
        live(&self.queries, query);
        self.check_words(destination, if wide { 8 } else { 4 });
        Ok(true)
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }

    fn fence(&mut self) -> Result<Fence> {
        Ok(self.objects.fences.insert(()))
    }

    fn wait_for(&mut self, fence: Fence) -> Result<()> {
        live(&self.objects.fences, fence);
        Ok(())
    }

    fn present(&mut self, _: Surface, _: &Present) -> Result<()> {
        unreachable!("there are no surfaces")
    }

    fn counters(&self) -> Counters {
        Counters::default()
    }
}
