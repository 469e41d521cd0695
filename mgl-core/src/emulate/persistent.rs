//! Persistent maps on a device that has none, as a layer that makes the device look as if it had.
//!
//! The map is host memory, and beside it lies a copy of what the device's buffer held when the two last agreed.
//! Before a command reads the buffer, the bytes that the program has changed since are uploaded. Maps with explicit
//! flushes say which those are, and cost nothing at a draw. What the device writes is read back at the next fence,
//! which is the first moment at which GL lets the program see it.

use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use mgl_hal::*;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

const ALIGNMENT: usize = 64;
const WORD: usize = size_of::<AtomicU64>();
/// Memory is compared in pieces of this size before it is searched byte by byte.
const PIECE: usize = 1024;
const TO_THE_END: u64 = u64::MAX;

pub(crate) fn wrap(device: Box<dyn Device>) -> Box<dyn Device> {
    DeviceLayer::wrap(Layer::default(), device)
}

#[derive(Clone, Default)]
struct Layer(Arc<Shared>);

#[derive(Default)]
struct Shared {
    /// How many mirrors there are, so that a program with none takes no lock.
    count: AtomicUsize,
    tables: Mutex<Tables>,
}

#[derive(Default)]
struct Tables {
    mirrors: FxHashMap<Buffer, Mirror>,
    views: FxHashMap<View, BufferRange>,
    /// Each slot of a program that can hold a buffer, and whether the program may store to it.
    slots: FxHashMap<Program, Vec<(BindingKind, usize, bool)>>,
}

struct Mirror {
    /// The map begins at the first aligned word of this. Another thread may be writing it, so it is never a slice of bytes.
    memory: Vec<AtomicU64>,
    agreed: Vec<u8>,
    /// Where the program may write without saying so.
    watched: Range<usize>,
    written_by_device: bool,
}

/// Adds the runs of bytes in which a piece differs from what lies at `start` in `old`.
fn note_differences(start: usize, piece: &[u8], old: &[u8], runs: &mut Vec<Range<usize>>) {
    if *piece == old[start..][..piece.len()] {
        return;
    }
    for at in (start..start + piece.len()).filter(|&at| piece[at - start] != old[at]) {
        match runs.last_mut() {
            Some(run) if run.end == at => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
}

impl Mirror {
    fn new(size: usize) -> Result<Self> {
        let exhausted = || Error::new(ErrorKind::OutOfMemory, "no memory for a persistent map");
        let (mut memory, words) = (Vec::new(), size.div_ceil(WORD) + ALIGNMENT / WORD);
        memory.try_reserve_exact(words).map_err(|_| exhausted())?;
        memory.resize_with(words, AtomicU64::default);
        let agreed = bytemuck::try_zeroed_vec(size).map_err(|()| exhausted())?;
        Ok(Self { memory, agreed, watched: 0..0, written_by_device: false })
    }

    fn span(&self, offset: u64, size: u64) -> Range<usize> {
        let inside = |at: u64| at.min(self.agreed.len() as u64) as usize;
        inside(offset)..inside(offset.saturating_add(size))
    }

    fn words(&self) -> &[AtomicU64] {
        &self.memory[self.memory.as_ptr().addr().wrapping_neg() % ALIGNMENT / WORD..]
    }

    /// Passes a copy of each piece of a span of the map to `visit`, with its start.
    fn read(words: &[AtomicU64], span: Range<usize>, mut visit: impl FnMut(usize, &[u8])) {
        let mut piece = [0; PIECE / WORD];
        for start in (span.start - span.start % WORD..span.end).step_by(PIECE) {
            piece.iter_mut().zip(&words[start / WORD..]).for_each(|(copy, word)| *copy = word.load(Ordering::Relaxed));
            let first = start.max(span.start);
            visit(first, &bytemuck::bytes_of(&piece)[first - start..PIECE.min(span.end - start)]);
        }
    }

    /// Writes into the map, and leaves the other bytes of each word as they are.
    fn store(&self, mut start: usize, mut data: &[u8]) {
        for word in &self.words()[start / WORD..] {
            let Some(part) = data.split_off(..data.len().min(WORD - start % WORD)).filter(|part| !part.is_empty())
            else {
                break;
            };
            let with_part = |word: u64| {
                let mut bytes = word.to_ne_bytes();
                bytes[start % WORD..][..part.len()].copy_from_slice(part);
                Some(u64::from_ne_bytes(bytes))
            };
            // It cannot fail, since there is always a new value.
            let _ = word.fetch_update(Ordering::Relaxed, Ordering::Relaxed, with_part);
            start += part.len();
        }
    }

    fn upload(&mut self, queue: &mut dyn Queue, buffer: Buffer, span: Range<usize>) -> Result<()> {
        let mut agreed = std::mem::take(&mut self.agreed);
        Self::read(self.words(), span.clone(), |start, piece| agreed[start..][..piece.len()].copy_from_slice(piece));
        self.agreed = agreed;
        queue.write_buffer(buffer, span.start as u64, &self.agreed[span], WriteMode::Ordered)
    }

    /// Uploads what the program has changed in a span.
    fn push(&mut self, queue: &mut dyn Queue, buffer: Buffer, span: Range<usize>) -> Result<()> {
        let (start, mut runs) = (span.start.max(self.watched.start), Vec::new());
        let watched = start..span.end.min(self.watched.end).max(start);
        Self::read(self.words(), watched, |start, piece| note_differences(start, piece, &self.agreed, &mut runs));
        // The bytes between two runs may go with them, unless the device's are newer.
        if !self.written_by_device {
            runs.dedup_by(|next, run| (next.start - run.end < PIECE).then(|| run.end = next.end).is_some());
        }
        runs.into_iter().try_for_each(|run| self.upload(queue, buffer, run))
    }

    /// Shows in the map what the device has written. It leaves all other bytes, which the program may be writing.
    fn pull(&mut self, queue: &mut dyn Queue, buffer: Buffer) -> Result<()> {
        if self.written_by_device {
            let mut contents = self.agreed.clone();
            queue.read_buffer(buffer, 0, &mut contents)?;
            let mut runs = Vec::new();
            for (number, piece) in contents.chunks(PIECE).enumerate() {
                note_differences(number * PIECE, piece, &self.agreed, &mut runs);
            }
            runs.into_iter().for_each(|run| self.store(run.start, &contents[run]));
            (self.agreed, self.written_by_device) = (contents, false);
        }
        Ok(())
    }
}

impl Tables {
    /// Readies a range for a command that reads it, and perhaps writes it.
    fn prepare(&mut self, queue: &mut dyn Queue, range: BufferRange, written: bool) -> Result<()> {
        let Some((buffer, mirror)) = range.buffer.and_then(|it| Some((it, self.mirrors.get_mut(&it)?))) else {
            return Ok(());
        };
        mirror.push(queue, buffer, mirror.span(range.offset, range.size))?;
        mirror.written_by_device |= written;
        Ok(())
    }

    fn prepare_slots(&mut self, queue: &mut dyn Queue, state: &State) -> Result<()> {
        let slots = state.program.and_then(|program| self.slots.get(&program)).into_iter().flatten();
        let viewed = |view: Option<View>| self.views.get(&view?).copied();
        let ranges = slots.filter_map(|&(kind, slot, written)| {
            let range = match kind {
                BindingKind::UniformBlock => state.uniform_blocks[slot],
                BindingKind::StorageBlock => state.storage_blocks[slot],
                BindingKind::Texture => viewed(state.textures[slot].view)?,
                BindingKind::Image => viewed(state.images[slot])?,
            };
            Some((range, written))
        });
        let ranges: smallvec::SmallVec<[_; 16]> = ranges.collect();
        ranges.into_iter().try_for_each(|(range, written)| self.prepare(queue, range, written))
    }
}

fn from(start: BufferOffset, size: u64) -> BufferRange {
    BufferRange { buffer: start.buffer, offset: start.offset, size }
}

/// How far from its start a vertex is read in one buffer.
fn vertex_bytes(layout: &VertexLayout, buffer: usize) -> u64 {
    let attributes = layout.attributes.iter().filter(|attribute| usize::from(attribute.buffer) == buffer);
    attributes.map(|attribute| u64::from(attribute.offset) + u64::from(attribute.format.bytes())).max().unwrap_or(0)
}

impl Layer {
    /// Runs `work` on the tables, unless there is no persistent buffer.
    fn if_any(&self, work: impl FnOnce(&mut Tables) -> Result<()>) -> Result<()> {
        if self.0.count.load(Ordering::Relaxed) == 0 { Ok(()) } else { work(&mut self.0.tables.lock()) }
    }

    fn prepare(&self, queue: &mut dyn Queue, ranges: &[(BufferRange, bool)]) -> Result<()> {
        self.if_any(|tables| ranges.iter().try_for_each(|&(range, written)| tables.prepare(queue, range, written)))
    }

    /// Readies what a draw reads. `elements` bounds its indices, or its vertices if it has none.
    fn prepare_draw(
        &self,
        queue: &mut dyn Queue,
        state: &State,
        assembly: Assembly,
        elements: impl FnOnce() -> Range<u64>,
    ) -> Result<()> {
        self.if_any(|tables| {
            let (elements, layout) = (elements(), &state.vertex_layout);
            let part = |start: BufferOffset, stride: u64, extra: u64| BufferRange {
                buffer: start.buffer,
                offset: start.offset + elements.start * stride,
                size: elements.end.saturating_sub(elements.start).saturating_mul(stride).saturating_add(extra),
            };
            let is_indexed = assembly.index_type != IndexType::None;
            let indices = BufferOffset { buffer: state.index_buffer.filter(|_| is_indexed), offset: 0 };
            tables.prepare(queue, part(indices, assembly.index_type.bytes().into(), 0), false)?;
            for (number, &start) in state.vertex_buffers.iter().enumerate().take(layout.buffer_count as usize) {
                let range = match is_indexed || layout.divisors[number] != 0 {
                    true => from(start, TO_THE_END),
                    false => part(start, layout.strides[number].into(), vertex_bytes(layout, number)),
                };
                tables.prepare(queue, range, false)?;
            }
            tables.prepare_slots(queue, state)
        })
    }

    /// What `work` gives for a buffer's mirror, if it has one.
    fn with_mirror<T>(&self, buffer: Option<Buffer>, work: impl FnOnce(&mut Mirror, Buffer) -> T) -> Option<T> {
        let buffer = buffer.filter(|_| self.0.count.load(Ordering::Relaxed) != 0)?;
        self.0.tables.lock().mirrors.get_mut(&buffer).map(|mirror| work(mirror, buffer))
    }
}

impl DeviceLayer for Layer {
    fn create_queue(&self, inner: &dyn Device) -> Result<Box<dyn Queue>> {
        Ok(QueueLayer::wrap(self.clone(), inner.create_queue()?))
    }

    fn create_buffer(&self, inner: &dyn Device, desc: &BufferDesc) -> Result<Buffer> {
        if !desc.uses.contains(BufferUses::PERSISTENT) {
            return inner.create_buffer(desc);
        }
        let mirror = Mirror::new(desc.size.try_into().unwrap_or(usize::MAX))?;
        let buffer = inner.create_buffer(&BufferDesc { uses: BufferUses::FREQUENT_WRITES, ..*desc })?;
        self.0.tables.lock().mirrors.insert(buffer, mirror);
        self.0.count.fetch_add(1, Ordering::Relaxed);
        Ok(buffer)
    }

    fn destroy_buffer(&self, inner: &dyn Device, buffer: Buffer) {
        let removed = self.0.tables.lock().mirrors.remove(&buffer);
        self.0.count.fetch_sub(removed.is_some().into(), Ordering::Relaxed);
        inner.destroy_buffer(buffer);
    }

    fn create_buffer_view(&self, inner: &dyn Device, range: &BufferRange, format: Format) -> Result<View> {
        inner.create_buffer_view(range, format).inspect(|&view| _ = self.0.tables.lock().views.insert(view, *range))
    }

    fn destroy_view(&self, inner: &dyn Device, view: View) {
        self.0.tables.lock().views.remove(&view);
        inner.destroy_view(view);
    }

    fn create_program(&self, inner: &dyn Device, desc: &ProgramDesc<'_>) -> Result<Program> {
        let is_block = |kind| matches!(kind, BindingKind::UniformBlock | BindingKind::StorageBlock);
        let bindings = desc.layout.bindings.iter().filter(|it| is_block(it.kind) || it.dimension == Dimension::Buffer);
        let slots =
            bindings.flat_map(|it| (it.slot..it.slot + it.count).map(|slot| (it.kind, slot as usize, it.written)));
        inner.create_program(desc).inspect(|&program| _ = self.0.tables.lock().slots.insert(program, slots.collect()))
    }

    fn destroy_program(&self, inner: &dyn Device, program: Program) {
        self.0.tables.lock().slots.remove(&program);
        inner.destroy_program(program);
    }
}

impl QueueLayer for Layer {
    fn draw(&mut self, inner: &mut dyn Queue, update: &Update<'_>, draw: &Draw<'_>) -> Result<()> {
        self.prepare_draw(inner, update.state, draw.assembly, || {
            let starts = draw.ranges.iter().map(|range| u64::from(range.first));
            let ends = draw.ranges.iter().map(|range| u64::from(range.first) + u64::from(range.count));
            starts.min().unwrap_or(0)..ends.max().unwrap_or(0)
        })?;
        inner.draw(update, draw)
    }

    fn draw_indirect(&mut self, inner: &mut dyn Queue, update: &Update<'_>, draw: &IndirectDraw) -> Result<()> {
        self.prepare_draw(inner, update.state, draw.assembly, || 0..TO_THE_END)?;
        let size = u64::from(draw.stride) * u64::from(draw.draws);
        self.prepare(inner, &[(from(draw.arguments, size), false), (from(draw.count, 4), false)])?;
        inner.draw_indirect(update, draw)
    }

    fn dispatch(&mut self, inner: &mut dyn Queue, update: &Update<'_>, dispatch: &Dispatch) -> Result<()> {
        self.if_any(|tables| tables.prepare_slots(inner, update.state))?;
        self.prepare(inner, &[(from(dispatch.indirect, 12), false)])?;
        inner.dispatch(update, dispatch)
    }

    fn set_feedback(&mut self, inner: &mut dyn Queue, feedback: &Feedback) -> Result<()> {
        self.prepare(inner, &feedback.buffers.map(|range| (range, true)))?;
        inner.set_feedback(feedback)
    }

    fn write_buffer(
        &mut self,
        inner: &mut dyn Queue,
        buffer: Buffer,
        offset: u64,
        data: &[u8],
        mode: WriteMode,
    ) -> Result<()> {
        let mirrored = self.with_mirror(Some(buffer), |mirror, _| {
            let span = mirror.span(offset, data.len() as u64);
            mirror.store(span.start, &data[..span.len()]);
            mirror.upload(inner, buffer, span)
        });
        mirrored.unwrap_or_else(|| inner.write_buffer(buffer, offset, data, mode))
    }

    fn read_buffer(&mut self, inner: &mut dyn Queue, buffer: Buffer, offset: u64, data: &mut [u8]) -> Result<()> {
        self.prepare(inner, &[(BufferRange { buffer: Some(buffer), offset, size: data.len() as u64 }, false)])?;
        inner.read_buffer(buffer, offset, data)
    }

    fn copy_buffer(&mut self, inner: &mut dyn Queue, source: &BufferRange, destination: &BufferOffset) -> Result<()> {
        self.prepare(inner, &[(*source, false), (from(*destination, source.size), true)])?;
        inner.copy_buffer(source, destination)
    }

    fn map_buffer(&mut self, inner: &mut dyn Queue, range: &BufferRange, flags: MapFlags) -> Result<NonNull<u8>> {
        let mirrored = self.with_mirror(range.buffer, |mirror, buffer| {
            mirror.pull(inner, buffer)?;
            let span = mirror.span(range.offset, range.size);
            if flags.contains(MapFlags::WRITE) && !flags.contains(MapFlags::EXPLICIT_FLUSH) {
                mirror.watched = span.clone();
            }
            Ok(NonNull::from(mirror.words()).cast::<u8>().map_addr(|start| start.saturating_add(span.start)))
        });
        mirrored.unwrap_or_else(|| inner.map_buffer(range, flags))
    }

    fn flush_mapped(&mut self, inner: &mut dyn Queue, range: &BufferRange) -> Result<()> {
        self.with_mirror(range.buffer, |mirror, buffer| {
            mirror.upload(inner, buffer, mirror.span(range.offset, range.size))
        })
        .unwrap_or_else(|| inner.flush_mapped(range))
    }

    fn unmap_buffer(&mut self, inner: &mut dyn Queue, buffer: Buffer) -> Result<()> {
        let unmap =
            |mirror: &mut Mirror, _| mirror.push(inner, buffer, mirror.watched.clone()).map(|()| mirror.watched = 0..0);
        self.with_mirror(Some(buffer), unmap).unwrap_or_else(|| inner.unmap_buffer(buffer))
    }

    fn copy_buffer_to_texture(
        &mut self,
        inner: &mut dyn Queue,
        source: &BufferOffset,
        layout: &MemoryLayout,
        region: &TextureRegion,
    ) -> Result<()> {
        self.prepare(inner, &[(from(*source, extent(layout, region)), false)])?;
        inner.copy_buffer_to_texture(source, layout, region)
    }

    fn copy_texture_to_buffer(
        &mut self,
        inner: &mut dyn Queue,
        region: &TextureRegion,
        layout: &MemoryLayout,
        destination: &BufferOffset,
    ) -> Result<()> {
        self.prepare(inner, &[(from(*destination, extent(layout, region)), true)])?;
        inner.copy_texture_to_buffer(region, layout, destination)
    }

    fn copy_query(
        &mut self,
        inner: &mut dyn Queue,
        query: Query,
        destination: &BufferOffset,
        wide: bool,
    ) -> Result<bool> {
        self.prepare(inner, &[(from(*destination, 8), true)])?;
        inner.copy_query(query, destination, wide)
    }

    fn fence(&mut self, inner: &mut dyn Queue) -> Result<Fence> {
        self.if_any(|tables| tables.mirrors.iter_mut().try_for_each(|(&buffer, mirror)| mirror.pull(inner, buffer)))?;
        inner.fence()
    }
}

/// At least the bytes that a region takes in memory.
fn extent(layout: &MemoryLayout, region: &TextureRegion) -> u64 {
    layout.layer_bytes.max(layout.row_bytes.saturating_mul(region.size[1].into())).saturating_mul(region.size[2].into())
}
