//! Buffer objects (GL 4.6 §6).

use std::ops::Range;
use std::sync::Arc;

use mgl_hal::{self as hal, BufferUses, WriteMode};
use mgl_state::{gl, gl_error, require};

use super::{bind_each, replace};
use crate::context::{ContextFlags, Dirty};
use crate::objects::buffer::{BufferData, BufferMap, BufferObject, BufferStorage};
use crate::*;

/// The most bytes that a fill passes to the queue at once.
const FILL_CHUNK: usize = 1 << 20;
/// The sizes between which a streamed buffer's storage is rounded up, and kept when it needs another.
const LEAST_STREAMED_BYTES: usize = 1 << 10;
const MOST_STREAMED_BYTES: usize = 1 << 20;

fn require_no_map_over(buffer: &BufferObject, data: &BufferData, range: &Range<usize>) -> Result<()> {
    let blocks = |map: &BufferMap| {
        !map.flags.contains(MapFlags::PERSISTENT) && map.range.start < range.end && range.start < map.range.end
    };
    require!(!data.map.as_ref().is_some_and(blocks), InvalidOperation, "that part of buffer {} is mapped", buffer.name);
    Ok(())
}

fn device_map_flags(flags: MapFlags) -> hal::MapFlags {
    let pairs = [
        (MapFlags::READ, hal::MapFlags::READ),
        (MapFlags::WRITE, hal::MapFlags::WRITE),
        (MapFlags::INVALIDATE_RANGE, hal::MapFlags::DISCARD_RANGE),
        (MapFlags::INVALIDATE_BUFFER, hal::MapFlags::DISCARD_BUFFER),
        (MapFlags::UNSYNCHRONIZED, hal::MapFlags::UNSYNCHRONIZED),
        (MapFlags::FLUSH_EXPLICIT, hal::MapFlags::EXPLICIT_FLUSH),
    ];
    // Some programs never flush their persistent maps, so those are always coherent.
    let flags = if flags.contains(MapFlags::PERSISTENT) { flags - MapFlags::FLUSH_EXPLICIT } else { flags };
    pairs.into_iter().filter(|pair| flags.contains(pair.0)).map(|pair| pair.1).collect()
}

impl Context {
    /// A buffer whose contents are about to be read or written.
    fn buffer_contents(&mut self, buffer: Buffer) -> Result<Arc<BufferObject>> {
        self.end_capture()?;
        self.buffer_object(buffer)
    }

    /// Writes into a buffer, in order with the commands around it.
    pub(crate) fn write_buffer(&mut self, buffer: &BufferObject, offset: usize, data: &[u8]) -> Result<()> {
        let Some(handle) = buffer.handle().filter(|_| !data.is_empty()) else { return Ok(()) };
        buffer.note_write();
        self.device.check(self.queue.write_buffer(handle, offset as u64, data, WriteMode::Ordered))
    }

    /// Reads from a buffer, after the commands that write to it.
    pub(crate) fn read_buffer_bytes(&mut self, buffer: &BufferObject, offset: usize, data: &mut [u8]) -> Result<()> {
        let Some(handle) = buffer.handle().filter(|_| !data.is_empty()) else { return Ok(()) };
        self.device.check(self.queue.read_buffer(handle, offset as u64, data))
    }

    fn end_map(&mut self, buffer: &BufferObject, data: &mut BufferData) -> Result<()> {
        let (Some(map), Some(storage)) = (data.map.take(), &data.storage) else { return Ok(()) };
        map.mapping.revoke();
        buffer.publish(data);
        self.dirty |= Dirty::VERTEX_ARRAY;
        self.device.check(self.queue.unmap_buffer(storage.handle))
    }

    /// How much storage a buffer gets. One that is refilled for each draw, with another size each time, goes round a
    /// few sizes, so that a steady frame makes no new storage. A robust context must not see past the end.
    fn storage_size(&self, data: &BufferData, size: usize, uses: BufferUses) -> usize {
        let is_streamed = uses == BufferUses::FREQUENT_WRITES
            && data.storage.as_ref().is_some_and(|storage| storage.size != size)
            && (1..=MOST_STREAMED_BYTES).contains(&size)
            && !self.flags.contains(ContextFlags::ROBUST_ACCESS);
        if is_streamed { size.max(LEAST_STREAMED_BYTES).next_power_of_two() } else { size }
    }

    /// Gives a buffer new contents, in storage that it has already if some has the size.
    pub(crate) fn replace_storage(
        &mut self,
        buffer: &BufferObject,
        data: &mut BufferData,
        size: usize,
        contents: &[u8],
        uses: BufferUses,
    ) -> Result<()> {
        let room = self.storage_size(data, size, uses);
        let suits = |storage: &Arc<BufferStorage>| (storage.size, storage.uses) == (room, uses);
        let (stays, spare) = (data.storage.as_ref().is_some_and(suits), data.spare.iter().position(suits));
        let is_new = !stays && spare.is_none();
        let fresh = (is_new && size > 0).then(|| BufferStorage::new(&self.device, room, uses)).transpose()?;
        self.end_map(buffer, data)?;
        buffer.note_write();
        if !stays {
            let next = spare.map(|spare| data.spare.swap_remove(spare)).or(fresh.map(Arc::new));
            let last = std::mem::replace(&mut data.storage, next);
            let is_round = |bytes: usize| bytes.is_power_of_two() && bytes <= MOST_STREAMED_BYTES;
            data.spare.extend(last.filter(|last| is_round(last.size)));
            data.spare.retain(|spare| spare.uses == uses && uses == BufferUses::FREQUENT_WRITES);
        }
        if replace(&mut data.size, size) || !stays {
            buffer.publish(data);
            self.images.buffer_changes += 1;
            self.shared_change(Dirty::BUFFERS);
        }
        let Some(storage) = data.storage.as_ref().filter(|_| !is_new || !contents.is_empty()) else { return Ok(()) };
        let mode = if is_new { WriteMode::Unsynchronized } else { WriteMode::Discard };
        self.device.check(self.queue.write_buffer(storage.handle, 0, contents, mode))
    }

    fn set_immutable_storage(
        &mut self,
        buffer: Buffer,
        size: usize,
        contents: &[u8],
        flags: StorageFlags,
    ) -> Result<()> {
        use StorageFlags as S;
        let buffer = self.buffer_contents(buffer)?;
        let mut data = buffer.data();
        let persistent = flags.contains(S::MAP_PERSISTENT);
        require!(size > 0, InvalidValue, "immutable storage cannot be empty");
        require!(S::all().contains(flags), InvalidValue, "{:#x} has an unknown storage flag", flags.bits());
        require!(
            !persistent || flags.intersects(S::MAP_READ | S::MAP_WRITE),
            InvalidValue,
            "persistent storage must be mappable"
        );
        require!(persistent || !flags.contains(S::MAP_COHERENT), InvalidValue, "coherent storage must be persistent");
        require!(!data.immutable, InvalidOperation, "buffer {} has immutable storage", buffer.name);
        let mut uses = BufferUses::empty();
        uses.set(BufferUses::PERSISTENT, persistent);
        uses.set(BufferUses::READS, flags.contains(S::MAP_READ));
        uses.set(BufferUses::FREQUENT_WRITES, flags.intersects(S::MAP_WRITE | S::CLIENT_STORAGE));
        self.replace_storage(&buffer, &mut data, size, contents, uses)?;
        (data.usage, data.flags, data.immutable) = (BufferUsage::DynamicDraw, flags, true);
        data.spare = Vec::new();
        Ok(())
    }

    fn set_mutable_storage(&mut self, buffer: Buffer, size: usize, contents: &[u8], usage: BufferUsage) -> Result<()> {
        use BufferUsage::*;
        let buffer = self.buffer_contents(buffer)?;
        let mut data = buffer.data();
        require!(!data.immutable, InvalidOperation, "buffer {} has immutable storage", buffer.name);
        let uses = match usage {
            StreamDraw | DynamicDraw => BufferUses::FREQUENT_WRITES,
            StreamRead | StaticRead | DynamicRead => BufferUses::READS,
            _ => BufferUses::empty(),
        };
        self.replace_storage(&buffer, &mut data, size, contents, uses)?;
        data.usage = usage;
        data.flags = StorageFlags::MAP_READ | StorageFlags::MAP_WRITE | StorageFlags::DYNAMIC_STORAGE;
        Ok(())
    }

    fn begin_map(&mut self, buffer: &BufferObject, range: Range<usize>, flags: MapFlags) -> Result<Mapping> {
        let mut data = buffer.data();
        let name = buffer.name;
        require!(data.map.is_none(), InvalidOperation, "buffer {name} is already mapped");
        let storage = data.storage.as_ref().filter(|_| !range.is_empty());
        let storage = storage.ok_or_else(|| gl_error!(InvalidOperation, "a map cannot be empty"))?;
        // These four have the same bits as storage flags.
        let needs = flags & (MapFlags::READ | MapFlags::WRITE | MapFlags::PERSISTENT | MapFlags::COHERENT);
        let needs = StorageFlags::from_bits_retain(needs.bits());
        require!(
            data.flags.contains(needs),
            InvalidOperation,
            "buffer {name} was not made with {:?}",
            needs - data.flags
        );
        let mapping = self.device.check(Mapping::new(
            &mut *self.queue,
            storage,
            range.clone(),
            flags,
            device_map_flags(flags),
        ))?;
        if flags.contains(MapFlags::WRITE | MapFlags::PERSISTENT) {
            buffer.note_device_writes();
        } else if flags.contains(MapFlags::WRITE) {
            buffer.note_write();
        }
        data.map = Some(BufferMap { range, flags, mapping: mapping.clone() });
        buffer.publish(&data);
        self.dirty |= Dirty::VERTEX_ARRAY;
        Ok(mapping)
    }
}

impl Buffers for Context {
    fn create_buffer(&mut self) -> Buffer {
        Buffer(self.buffers.names.create(BufferObject::new))
    }

    fn gen_buffer(&mut self) -> Buffer {
        Buffer(self.buffers.names.reserve())
    }

    fn delete_buffer(&mut self, buffer: Buffer) {
        if let Some(buffer) = self.buffers.names.remove(buffer.name()) {
            // The device can only fail here by being lost, which the next command reports.
            let _ = self.end_capture().and(self.end_map(&buffer, &mut buffer.data()));
            self.unbind_buffer(&buffer);
        }
    }

    fn is_buffer(&mut self, buffer: Buffer) -> bool {
        self.buffers.names.get(buffer.name()).is_some()
    }

    #[inline]
    fn bind_buffer(&mut self, target: BufferTarget, buffer: Option<Buffer>) -> Result<()> {
        self.bind_general(target, buffer)
    }

    fn bound_buffer(&mut self, target: BufferTarget) -> Result<Buffer> {
        self.handle_of_bound(target)
    }

    #[inline]
    fn bind_buffer_base(&mut self, target: IndexedTarget, index: u32, buffer: Option<Buffer>) -> Result<()> {
        self.bind_at_index(target, index, buffer, None)
    }

    #[inline]
    fn bind_buffer_range(
        &mut self,
        target: IndexedTarget,
        index: u32,
        buffer: Option<Buffer>,
        offset: usize,
        size: usize,
    ) -> Result<()> {
        self.bind_at_index(target, index, buffer, Some((offset, size)))
    }

    fn bind_buffers(
        &mut self,
        target: IndexedTarget,
        first: u32,
        buffers: &[Option<Buffer>],
        ranges: Option<(&[isize], &[isize])>,
    ) -> Result<()> {
        self.require_rebindable(target)?;
        let count = self.indexed_bindings(target).len();
        require!(first as usize + buffers.len() <= count, InvalidOperation, "{target} has only {count} binding points");
        let complete = ranges.is_none_or(|(offsets, sizes)| offsets.len().min(sizes.len()) >= buffers.len());
        require!(complete, InvalidValue, "there are fewer offsets or sizes than buffers");
        bind_each(buffers.iter().enumerate().map(|(entry, &buffer)| {
            let range = ranges.filter(|_| buffer.is_some()).map(|(offsets, sizes)| (offsets[entry], sizes[entry]));
            require!(range.is_none_or(|(offset, size)| (offset | size) >= 0), InvalidValue, "a range is negative");
            let range = self.checked_range(target, range.map(|(offset, size)| (offset as usize, size as usize)))?;
            self.set_indexed(target, first as usize + entry, buffer, range)
        }))
    }

    fn buffer_storage(&mut self, buffer: Buffer, data: &[u8], flags: StorageFlags) -> Result<()> {
        self.set_immutable_storage(buffer, data.len(), data, flags)
    }

    fn buffer_storage_size(&mut self, buffer: Buffer, size: usize, flags: StorageFlags) -> Result<()> {
        self.set_immutable_storage(buffer, size, &[], flags)
    }

    fn buffer_data(&mut self, buffer: Buffer, data: &[u8], usage: BufferUsage) -> Result<()> {
        self.set_mutable_storage(buffer, data.len(), data, usage)
    }

    fn buffer_data_size(&mut self, buffer: Buffer, size: usize, usage: BufferUsage) -> Result<()> {
        self.set_mutable_storage(buffer, size, &[], usage)
    }

    fn buffer_sub_data(&mut self, buffer: Buffer, offset: usize, bytes: &[u8]) -> Result<()> {
        let buffer = self.buffer_contents(buffer)?;
        let data = buffer.data();
        require_no_map_over(&buffer, &data, &buffer.range(offset, bytes.len())?)?;
        let dynamic = !data.immutable || data.flags.contains(StorageFlags::DYNAMIC_STORAGE);
        require!(dynamic, InvalidOperation, "buffer {} was made without dynamic storage", buffer.name);
        self.write_buffer(&buffer, offset, bytes)
    }

    fn get_buffer_sub_data(&mut self, buffer: Buffer, offset: usize, data: &mut [u8]) -> Result<()> {
        let buffer = self.buffer_contents(buffer)?;
        buffer.range(offset, data.len())?;
        buffer.require_unmapped()?;
        self.read_buffer_bytes(&buffer, offset, data)
    }

    fn copy_buffer_sub_data(
        &mut self,
        source: Buffer,
        destination: Buffer,
        source_offset: usize,
        destination_offset: usize,
        size: usize,
    ) -> Result<()> {
        let (source, destination) = (self.buffer_contents(source)?, self.buffer_object(destination)?);
        source.require_unmapped()?;
        destination.require_unmapped()?;
        let (from, to) = (source.range(source_offset, size)?, destination.range(destination_offset, size)?);
        let overlaps = Arc::ptr_eq(&source, &destination) && from.start < to.end && to.start < from.end;
        require!(!overlaps, InvalidValue, "the ranges of a copy within one buffer overlap");
        if size == 0 {
            return Ok(());
        }
        destination.note_write();
        self.device.check(self.queue.copy_buffer(&source.slice(&from), &destination.at(to.start)))
    }

    fn clear_buffer_data(
        &mut self,
        buffer: Buffer,
        internal_format: InternalFormat,
        range: Option<(usize, usize)>,
        format: PixelFormat,
        ty: PixelType,
        pixel: Option<&[u8]>,
    ) -> Result<()> {
        let buffer = self.buffer_contents(buffer)?;
        let (offset, size) = range.unwrap_or((0, buffer.size()));
        let range = buffer.range(offset, size)?;
        require_no_map_over(&buffer, &buffer.data(), &range)?;
        let texel = self.encode_buffer_texel(internal_format, format, ty, pixel)?;
        let aligned = offset.is_multiple_of(texel.len()) && size.is_multiple_of(texel.len());
        require!(aligned, InvalidValue, "the offset and size are not multiples of the texel's {} bytes", texel.len());
        let chunk = texel.repeat(size.min(FILL_CHUNK) / texel.len());
        let mut starts = range.clone().step_by(chunk.len().max(1));
        starts.try_for_each(|start| self.write_buffer(&buffer, start, &chunk[..chunk.len().min(range.end - start)]))
    }

    fn invalidate_buffer_data(&mut self, buffer: Buffer, range: Option<(usize, usize)>) -> Result<()> {
        let buffer = self.buffer_contents(buffer).map_err(|error| gl_error!(InvalidValue, "{}", error.message()))?;
        let (offset, size) = range.unwrap_or((0, buffer.size()));
        let data = buffer.data();
        require_no_map_over(&buffer, &data, &buffer.range(offset, size)?)?;
        let Some(storage) = data.storage.as_ref().filter(|_| data.size == size && data.map.is_none()) else {
            return Ok(());
        };
        self.device.check(self.queue.write_buffer(storage.handle, 0, &[], WriteMode::Discard))
    }

    fn map_buffer(&mut self, buffer: Buffer, access: Access) -> Result<Mapping> {
        let buffer = self.buffer_contents(buffer)?;
        let flags = [MapFlags::READ, MapFlags::WRITE, MapFlags::READ | MapFlags::WRITE][access.index()];
        self.begin_map(&buffer, 0..buffer.size(), flags)
    }

    fn map_buffer_range(&mut self, buffer: Buffer, offset: usize, size: usize, flags: MapFlags) -> Result<Mapping> {
        use MapFlags as M;
        let buffer = self.buffer_contents(buffer)?;
        let range = buffer.range(offset, size)?;
        require!(M::all().contains(flags), InvalidValue, "{:#x} has an unknown map flag", flags.bits());
        require!(flags.intersects(M::READ | M::WRITE), InvalidOperation, "a map must be read or written");
        let discards = flags.intersects(M::INVALIDATE_RANGE | M::INVALIDATE_BUFFER | M::UNSYNCHRONIZED);
        require!(
            !(discards && flags.contains(M::READ)),
            InvalidOperation,
            "a map that is read cannot be invalidated or unsynchronised"
        );
        require!(
            flags.contains(M::WRITE) || !flags.contains(M::FLUSH_EXPLICIT),
            InvalidOperation,
            "a map that is flushed must be written"
        );
        self.begin_map(&buffer, range, flags)
    }

    fn flush_mapped_buffer_range(&mut self, buffer: Buffer, offset: usize, size: usize) -> Result<()> {
        let buffer = self.buffer_object(buffer)?;
        let data = buffer.data();
        let map = data.map.as_ref().filter(|map| map.flags.contains(MapFlags::FLUSH_EXPLICIT));
        let map = map
            .ok_or_else(|| gl_error!(InvalidOperation, "buffer {} is not mapped for explicit flushes", buffer.name))?;
        let inside = offset.checked_add(size).is_some_and(|end| end <= map.range.len());
        require!(inside, InvalidValue, "{size} bytes at offset {offset} lie outside a map of {}", map.range.len());
        if size == 0 || map.flags.contains(MapFlags::PERSISTENT) {
            return Ok(());
        }
        let start = map.range.start + offset;
        self.device.check(self.queue.flush_mapped(&buffer.slice(&(start..start + size))))
    }

    fn unmap_buffer(&mut self, buffer: Buffer) -> Result<()> {
        let buffer = self.buffer_object(buffer)?;
        let mut data = buffer.data();
        require!(data.map.is_some(), InvalidOperation, "buffer {} is not mapped", buffer.name);
        self.end_map(&buffer, &mut data)
    }

    fn get_buffer_mapping(&mut self, buffer: Buffer) -> Result<Option<Mapping>> {
        Ok(self.buffer_object(buffer)?.data().map.as_ref().map(|map| map.mapping.clone()))
    }

    fn get_buffer_parameter(&mut self, buffer: Buffer, name: u32) -> Result<Value> {
        let buffer = self.buffer_object(buffer)?;
        let data = buffer.data();
        let (range, flags) = data.map.as_ref().map_or((0..0, MapFlags::empty()), |map| (map.range.clone(), map.flags));
        Ok(match name {
            gl::BUFFER_SIZE => buffer.size().into(),
            gl::BUFFER_USAGE => data.usage.to_gl().into(),
            gl::BUFFER_ACCESS => match (flags.contains(MapFlags::READ), flags.contains(MapFlags::WRITE)) {
                (true, false) => gl::READ_ONLY.into(),
                (false, true) => gl::WRITE_ONLY.into(),
                _ => gl::READ_WRITE.into(),
            },
            gl::BUFFER_ACCESS_FLAGS => flags.bits().into(),
            gl::BUFFER_IMMUTABLE_STORAGE => data.immutable.into(),
            gl::BUFFER_STORAGE_FLAGS => data.flags.bits().into(),
            gl::BUFFER_MAPPED => data.map.is_some().into(),
            gl::BUFFER_MAP_OFFSET => range.start.into(),
            gl::BUFFER_MAP_LENGTH => range.len().into(),
            _ => return Err(gl_error!(InvalidEnum, "{name:#06x} is not a parameter of a buffer")),
        })
    }
}
