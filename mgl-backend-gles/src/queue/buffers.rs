//! Buffers: their storage, writes, reads and maps. All of it goes through targets that no draw reads.

use std::ptr::{NonNull, null};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use glow::{COPY_READ_BUFFER as READ, COPY_WRITE_BUFFER as WRITE};
use mgl_hal::{
    Buffer, BufferOffset, BufferRange, BufferUses, Error, ErrorKind, Features, MapFlags, Quirks, Result, WriteMode,
};

use super::GlesQueue;
use super::textures::zeros;
use crate::gl::{Gl, Kind};
use crate::objects::{self, CacheLine, Map};

const MAP_ALIGNMENT: usize = align_of::<CacheLine>();

fn required(buffer: Option<Buffer>) -> Result<Buffer> {
    buffer.ok_or_else(|| Error::refused("a command needs a buffer that it was not given"))
}

/// Maps part of the buffer at the write target.
fn map_range(gl: &Gl, offset: u64, size: usize, access: u32) -> Result<NonNull<u8>> {
    NonNull::new(gl.MapBufferRange(WRITE, offset as isize, size as isize, access)).ok_or_else(|| {
        gl.check("a map").err().unwrap_or_else(|| Error::new(ErrorKind::OutOfMemory, "the host could not map a buffer"))
    })
}

/// Makes a buffer that stays mapped, coherently.
pub(super) fn allocate_persistent(gl: &Gl, target: u32, size: usize, access: u32) -> Result<(u32, NonNull<u8>)> {
    let access = access | glow::MAP_PERSISTENT_BIT | glow::MAP_COHERENT_BIT;
    let mut memory = NonNull::dangling();
    let name = gl.allocate(Kind::Buffer, |name| {
        gl.BindBuffer(WRITE, name);
        gl.BindBuffer(target, name);
        // SAFETY: the data may be null.
        unsafe { gl.BufferStorage(target, size as isize, null(), access | glow::DYNAMIC_STORAGE_BIT) };
        gl.check("a persistent buffer")?;
        map_range(gl, 0, size, access).map(|mapped| memory = mapped)
    })?;
    Ok((name, memory))
}

/// Gives a buffer new storage: `data` if that is all of it, else zeros if they are asked for.
fn specify(gl: &Gl, target: u32, name: u32, buffer: &objects::Buffer, data: &[u8], zeroed: bool) -> Result<()> {
    let (size, uses) = (buffer.desc.size as usize, buffer.desc.uses);
    let usage = match (uses.contains(BufferUses::READS), uses.contains(BufferUses::FREQUENT_WRITES)) {
        (true, _) => glow::DYNAMIC_READ,
        (false, true) => glow::DYNAMIC_DRAW,
        (false, false) => glow::STATIC_DRAW,
    };
    let zeros = if zeroed && data.len() != size { zeros(size)? } else { Vec::new() };
    let contents = [data, &zeros].into_iter().find(|contents| contents.len() == size);
    gl.BindBuffer(target, name);
    // SAFETY: the data is null or has that size.
    unsafe { gl.BufferData(target, size as isize, contents.map_or(null(), <[u8]>::as_ptr), usage) };
    Ok(())
}

impl objects::Buffer {
    fn is_persistent(&self) -> bool {
        self.desc.uses.contains(BufferUses::PERSISTENT)
    }

    fn check_range(&self, offset: u64, size: u64) -> Result<()> {
        let inside = offset.checked_add(size).is_some_and(|end| end <= self.desc.size);
        if inside { Ok(()) } else { Err(Error::refused("a range lies outside its buffer")) }
    }

    /// The address of a byte of a persistent buffer that has been made.
    fn address(&self, offset: u64) -> *mut u8 {
        self.memory.load(Ordering::Relaxed).wrapping_add(offset as usize)
    }
}

impl GlesQueue {
    #[inline]
    pub(super) fn buffer_name(&mut self, buffer: Option<Buffer>) -> Result<u32> {
        let entry = self.buffers.get(&self.shared.buffers, required(buffer)?)?;
        match entry.shared.name.get() {
            0 => {
                let buffer = entry.shared.clone();
                self.make_buffer(&buffer, &[])
            }
            name => Ok(name),
        }
    }

    pub(super) fn bind_buffer(&mut self, target: u32, buffer: Option<Buffer>) -> Result<()> {
        self.buffer_name(buffer).map(|name| self.gl.BindBuffer(target, name))
    }

    /// The buffer that holds a range.
    fn holder(&mut self, buffer: Option<Buffer>, offset: u64, size: u64) -> Result<Arc<objects::Buffer>> {
        let buffer = &self.buffers.get(&self.shared.buffers, required(buffer)?)?.shared;
        buffer.check_range(offset, size).map(|()| buffer.clone())
    }

    /// The target through which buffers get their storage.
    fn storage_target(&self) -> u32 {
        let must_be_storage =
            self.quirks.contains(Quirks::UNTRACKED_BUFFERS) && self.features.contains(Features::COMPUTE);
        if must_be_storage { glow::SHADER_STORAGE_BUFFER } else { WRITE }
    }

    #[cold]
    fn make_buffer(&mut self, buffer: &objects::Buffer, contents: &[u8]) -> Result<u32> {
        self.before_allocation();
        let (gl, size, zeroed) = (&self.gl, buffer.desc.size as usize, self.quirks.contains(Quirks::DIRTY_STORAGE));
        let target = self.storage_target();
        buffer.name.get_or_make(|| {
            if !buffer.is_persistent() {
                return gl.allocate(Kind::Buffer, |name| specify(gl, target, name, buffer, contents, zeroed));
            }
            let (name, memory) = allocate_persistent(gl, target, size, glow::MAP_READ_BIT | glow::MAP_WRITE_BIT)?;
            if zeroed {
                // SAFETY: all of it is mapped, and nothing uses it yet.
                unsafe { memory.write_bytes(0, size) };
            }
            buffer.memory.store(memory.as_ptr(), Ordering::Relaxed);
            Ok(name)
        })
    }

    pub(super) fn write_bytes(&mut self, handle: Buffer, offset: u64, data: &[u8], mut mode: WriteMode) -> Result<()> {
        let buffer = self.holder(Some(handle), offset, data.len() as u64)?;
        let is_whole = data.len() as u64 == buffer.desc.size;
        if buffer.name.get() == 0 {
            if data.is_empty() {
                return Ok(());
            }
            self.make_buffer(&buffer, data)?;
            if is_whole && !buffer.is_persistent() {
                return Ok(());
            }
            // A persistent buffer was cleared by the host's own stores, so nothing is under way.
            mode = if buffer.is_persistent() { WriteMode::Unsynchronized } else { WriteMode::Ordered };
        }
        if buffer.is_persistent() && mode == WriteMode::Unsynchronized {
            // SAFETY: the range lies in the map, and no command uses it.
            unsafe { buffer.address(offset).copy_from(data.as_ptr(), data.len()) };
            return Ok(());
        }
        self.gl.BindBuffer(WRITE, buffer.name.get());
        let stalls = self.quirks.contains(Quirks::BUSY_WRITE_STALLS);
        let renames = mode == WriteMode::Discard || (is_whole && stalls);
        if renames && !buffer.is_persistent() && buffer.map.lock().is_none() {
            let zeroed = self.quirks.contains(Quirks::DIRTY_STORAGE);
            specify(&self.gl, self.storage_target(), buffer.name.get(), &buffer, data, zeroed)?;
            if !is_whole {
                self.write_directly(offset, data);
            }
        } else if !stalls || data.is_empty() {
            self.write_directly(offset, data);
        } else if buffer.map.lock().is_some() {
            // A copy may not touch a buffer that is mapped.
            self.write_directly(offset, data);
        } else if mode == WriteMode::Unsynchronized {
            let access = glow::MAP_WRITE_BIT | glow::MAP_INVALIDATE_RANGE_BIT | glow::MAP_UNSYNCHRONIZED_BIT;
            // SAFETY: the map has that size.
            unsafe { map_range(&self.gl, offset, data.len(), access)?.as_ptr().copy_from(data.as_ptr(), data.len()) };
            self.gl.UnmapBuffer(WRITE);
        } else {
            self.write_through_staging(offset, data);
        }
        Ok(())
    }

    fn write_directly(&self, offset: u64, data: &[u8]) {
        if !data.is_empty() {
            // SAFETY: the size is the slice's.
            unsafe { self.gl.BufferSubData(WRITE, offset as isize, data.len() as isize, data.as_ptr()) };
        }
    }

    /// Has the device do the write, in its turn.
    fn write_through_staging(&mut self, offset: u64, data: &[u8]) {
        if self.staging == 0 {
            self.staging = self.gl.create(Kind::Buffer);
        }
        self.gl.BindBuffer(READ, self.staging);
        // SAFETY: the size is the slice's.
        unsafe { self.gl.BufferData(READ, data.len() as isize, data.as_ptr(), glow::STREAM_DRAW) };
        self.gl.CopyBufferSubData(READ, WRITE, 0, offset as isize, data.len() as isize);
    }

    pub(super) fn read_bytes(&mut self, handle: Buffer, offset: u64, data: &mut [u8]) -> Result<()> {
        let buffer = self.holder(Some(handle), offset, data.len() as u64)?;
        if data.is_empty() || buffer.name.get() == 0 {
            data.fill(0);
            return Ok(());
        }
        self.before_host_read();
        let source = if buffer.is_persistent() {
            self.finish()?;
            buffer.address(offset)
        } else {
            self.gl.BindBuffer(WRITE, buffer.name.get());
            map_range(&self.gl, offset, data.len(), glow::MAP_READ_BIT)?.as_ptr()
        };
        // SAFETY: the range lies in the map.
        unsafe { data.as_mut_ptr().copy_from(source, data.len()) };
        if !buffer.is_persistent() {
            self.gl.UnmapBuffer(WRITE);
        }
        Ok(())
    }

    pub(super) fn copy_bytes(&mut self, source: &BufferRange, destination: &BufferOffset) -> Result<()> {
        self.bind_buffer(READ, source.buffer)?;
        self.bind_buffer(WRITE, destination.buffer)?;
        self.gl.CopyBufferSubData(
            READ,
            WRITE,
            source.offset as isize,
            destination.offset as isize,
            source.size as isize,
        );
        Ok(())
    }

    pub(super) fn map(&mut self, range: &BufferRange, flags: MapFlags) -> Result<NonNull<u8>> {
        let buffer = self.holder(range.buffer, range.offset, range.size)?;
        let is_new = buffer.name.get() == 0;
        if flags.contains(MapFlags::READ) {
            self.before_host_read();
        }
        self.bind_buffer(WRITE, range.buffer)?;
        if buffer.is_persistent() {
            if !is_new && !flags.contains(MapFlags::UNSYNCHRONIZED) {
                self.finish()?;
            }
            return NonNull::new(buffer.address(range.offset))
                .ok_or_else(|| Error::refused("a buffer has lost its map"));
        }
        let (mut address, mut stand_in) =
            (map_range(&self.gl, range.offset, range.size as usize, access(flags))?, None);
        let lead = range.offset as usize % MAP_ALIGNMENT;
        if address.addr().get() % MAP_ALIGNMENT != lead {
            self.gl.UnmapBuffer(WRITE);
            let lines = stand_in.insert(zeros::<CacheLine>((lead + range.size as usize).div_ceil(MAP_ALIGNMENT))?);
            let bytes = &mut bytemuck::cast_slice_mut(lines)[lead..][..range.size as usize];
            if !flags.intersects(MapFlags::DISCARD_RANGE | MapFlags::DISCARD_BUFFER) {
                self.read_bytes(required(range.buffer)?, range.offset, bytes)?;
            }
            address = NonNull::from(bytes).cast();
        }
        *buffer.map.lock() = Some(Map { range: *range, flags, stand_in });
        Ok(address)
    }

    pub(super) fn flush_map(&mut self, range: &BufferRange) -> Result<()> {
        let buffer = self.holder(range.buffer, range.offset, range.size)?;
        if let Some(map) = buffer.map.lock().as_ref().filter(|map| map.flags.contains(MapFlags::EXPLICIT_FLUSH)) {
            self.gl.BindBuffer(WRITE, buffer.name.get());
            let start = range.offset.saturating_sub(map.range.offset);
            if map.stand_in.is_some() {
                self.write_back(map, start, range.size);
            } else {
                self.gl.FlushMappedBufferRange(WRITE, start as isize, range.size as isize);
            }
        }
        Ok(())
    }

    pub(super) fn unmap(&mut self, handle: Buffer) -> Result<()> {
        let buffer = self.holder(Some(handle), 0, 0)?;
        let Some(map) = buffer.map.lock().take() else { return Ok(()) };
        self.gl.BindBuffer(WRITE, buffer.name.get());
        if map.stand_in.is_none() {
            self.gl.UnmapBuffer(WRITE);
        } else if map.flags.contains(MapFlags::WRITE) && !map.flags.contains(MapFlags::EXPLICIT_FLUSH) {
            self.write_back(&map, 0, map.range.size);
        }
        Ok(())
    }

    /// Writes part of a map's stand-in to the buffer at the write target.
    fn write_back(&self, map: &Map, start: u64, size: u64) {
        let bytes: &[u8] = bytemuck::cast_slice(map.stand_in.as_deref().unwrap_or_default());
        let first = map.range.offset as usize % MAP_ALIGNMENT + start as usize;
        self.write_directly(map.range.offset + start, bytes.get(first..first + size as usize).unwrap_or_default());
    }
}

fn access(mut flags: MapFlags) -> u32 {
    const TABLE: [(MapFlags, u32); 6] = [
        (MapFlags::READ, glow::MAP_READ_BIT),
        (MapFlags::WRITE, glow::MAP_WRITE_BIT),
        (MapFlags::DISCARD_RANGE, glow::MAP_INVALIDATE_RANGE_BIT),
        (MapFlags::DISCARD_BUFFER, glow::MAP_INVALIDATE_BUFFER_BIT),
        (MapFlags::UNSYNCHRONIZED, glow::MAP_UNSYNCHRONIZED_BIT),
        (MapFlags::EXPLICIT_FLUSH, glow::MAP_FLUSH_EXPLICIT_BIT),
    ];
    if flags.contains(MapFlags::READ) {
        flags -= MapFlags::DISCARD_RANGE | MapFlags::DISCARD_BUFFER | MapFlags::UNSYNCHRONIZED;
    }
    TABLE.iter().filter(|row| flags.contains(row.0)).fold(0, |access, row| access | row.1)
}
