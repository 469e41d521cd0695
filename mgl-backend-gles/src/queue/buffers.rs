//! Buffers: their storage, writes and copies. All of it goes through targets that no draw reads.

use std::ptr::{NonNull, null};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use glow::COPY_READ_BUFFER as SOURCE;
use mgl_hal::*;

use super::maps::map_range;
use super::zeros::Zeros;
use super::{GlesQueue, MOST_STREAMED_BYTES, differs, ring_alignment};
use crate::gl::{Gl, Kind};
use crate::objects;

/// New contents up to this size are put together with their zeros, and given to the host in one call.
const MOST_ASSEMBLED_BYTES: usize = 16 << 10;

/// The target through which buffers are made, written and mapped, and the ways that suit the host.
pub(super) struct Transfer {
    pub(super) target: u32,
    bound: Option<Buffer>,
    /// For writes that the ring cannot stage; 0 until the first.
    staging: u32,
    zeroes_storage: bool,
    busy_writes_stall: bool,
    /// A GPU that shares the host's memory would copy or wait for all of a busy buffer in `glBufferSubData`.
    maps_unsynchronized_writes: bool,
}

impl Transfer {
    pub(super) fn new(capabilities: &Capabilities, kind: AdapterKind) -> Self {
        let has = |quirk| capabilities.quirks.contains(quirk);
        let must_be_storage = has(Quirks::UNTRACKED_BUFFERS) && capabilities.has(Features::COMPUTE);
        Self {
            target: if must_be_storage { glow::SHADER_STORAGE_BUFFER } else { glow::COPY_WRITE_BUFFER },
            bound: None,
            staging: 0,
            zeroes_storage: has(Quirks::DIRTY_STORAGE),
            busy_writes_stall: has(Quirks::BUSY_WRITE_STALLS),
            maps_unsynchronized_writes: has(Quirks::BUSY_WRITE_STALLS) || kind == AdapterKind::Integrated,
        }
    }

    #[inline]
    pub(super) fn bind(&mut self, gl: &Gl, handle: Buffer, name: u32) {
        if differs(&mut self.bound, Some(handle)) {
            gl.BindBuffer(self.target, name);
        }
    }

    pub(super) fn forget_binding(&mut self) {
        self.bound = None;
    }

    pub(super) fn delete(&self, gl: &Gl) {
        gl.delete(Kind::Buffer, self.staging);
    }

    /// Gives the bound buffer new storage, with `data` at an offset.
    #[inline]
    fn specify(&self, gl: &Gl, zeros: &mut Zeros, desc: &BufferDesc, offset: u64, data: &[u8]) -> Result<()> {
        let usage = match (desc.uses.contains(BufferUses::READS), desc.uses.contains(BufferUses::FREQUENT_WRITES)) {
            (true, _) => glow::DYNAMIC_READ,
            (false, true) => glow::DYNAMIC_DRAW,
            (false, false) => glow::STATIC_DRAW,
        };
        let (size, start) = (desc.size as usize, offset as usize);
        let allocate = |contents: Option<&[u8]>| {
            // SAFETY: the data is null or has that size.
            unsafe {
                gl.BufferData(self.target, size as isize, contents.map_or(null(), |it| it[..size].as_ptr()), usage)
            }
        };
        if data.len() == size {
            allocate(Some(data));
        } else if !data.is_empty() && size <= MOST_ASSEMBLED_BYTES {
            // Core pads sizes, so this is the usual case. With its data, a driver may keep storage that is idle.
            allocate(Some(zeros.around(data, start, size)));
        } else {
            allocate(None);
            self.write(gl, offset, data);
            for gap in [0..start, start + data.len()..size].into_iter().filter(|_| self.zeroes_storage) {
                self.write(gl, gap.start as u64, &zeros.at_least(gap.len())?[..gap.len()]);
            }
        }
        Ok(())
    }

    /// Writes to the bound buffer in the plain way.
    #[inline]
    pub(super) fn write(&self, gl: &Gl, offset: u64, data: &[u8]) {
        if !data.is_empty() {
            // SAFETY: the size is the slice's.
            unsafe { gl.BufferSubData(self.target, offset as isize, data.len() as isize, data.as_ptr()) };
        }
    }

    fn write_unsynchronized(&self, gl: &Gl, offset: u64, data: &[u8]) -> Result<()> {
        let access = glow::MAP_WRITE_BIT | glow::MAP_INVALIDATE_RANGE_BIT | glow::MAP_UNSYNCHRONIZED_BIT;
        let memory = map_range(gl, self.target, offset, data.len(), access)?;
        // SAFETY: the map has that size.
        unsafe { memory.as_ptr().copy_from(data.as_ptr(), data.len()) };
        self.unmap(gl)
    }
}

#[inline]
pub(super) fn required(buffer: Option<Buffer>) -> Result<Buffer> {
    buffer.ok_or_else(|| Error::refused("a command needs a buffer that it was not given"))
}

/// Makes a buffer that stays mapped, coherently.
pub(super) fn allocate_persistent(gl: &Gl, target: u32, size: usize, access: u32) -> Result<(u32, NonNull<u8>)> {
    let access = access | glow::MAP_PERSISTENT_BIT | glow::MAP_COHERENT_BIT;
    let mut memory = NonNull::dangling();
    let name = gl.allocate(Kind::Buffer, |name| {
        gl.BindBuffer(target, name);
        // SAFETY: the data may be null.
        unsafe { gl.BufferStorage(target, size as isize, null(), access | glow::DYNAMIC_STORAGE_BIT) };
        gl.check("a persistent buffer")?;
        map_range(gl, target, 0, size, access).map(|mapped| memory = mapped)
    })?;
    Ok((name, memory))
}

impl objects::Buffer {
    pub(super) fn is_persistent(&self) -> bool {
        self.desc.uses.contains(BufferUses::PERSISTENT)
    }

    #[inline]
    fn check_range(&self, offset: u64, size: u64) -> Result<()> {
        let inside = offset.checked_add(size).is_some_and(|end| end <= self.desc.size);
        if inside { Ok(()) } else { Err(Error::refused("a range lies outside its buffer")) }
    }

    /// The address of a byte of a persistent buffer that has been made.
    pub(super) fn address(&self, offset: u64) -> *mut u8 {
        self.memory.load(Ordering::Relaxed).wrapping_add(offset as usize)
    }
}

impl GlesQueue {
    #[inline(always)]
    pub(super) fn buffer_name(&mut self, buffer: Option<Buffer>) -> Result<u32> {
        match buffer.and_then(|handle| self.buffers.cached(handle)).map(|entry| entry.shared.name.get()) {
            None | Some(0) => self.first_buffer_name(buffer),
            Some(name) => Ok(name),
        }
    }

    #[cold]
    fn first_buffer_name(&mut self, buffer: Option<Buffer>) -> Result<u32> {
        let buffer = self.holder(buffer, 0, 0)?;
        self.make_buffer(&buffer, 0, &[])?;
        Ok(buffer.name.get())
    }

    pub(super) fn bind_buffer(&mut self, target: u32, buffer: Option<Buffer>) -> Result<()> {
        self.buffer_name(buffer).map(|name| self.gl.BindBuffer(target, name))
    }

    pub(super) fn bind_for_transfer(&mut self, buffer: Option<Buffer>) -> Result<()> {
        let name = self.buffer_name(buffer)?;
        required(buffer).map(|handle| self.transfer.bind(&self.gl, handle, name))
    }

    /// The buffer that holds a range.
    pub(super) fn holder(&mut self, buffer: Option<Buffer>, offset: u64, size: u64) -> Result<Arc<objects::Buffer>> {
        let buffer = &self.buffers.get(&self.shared.buffers, required(buffer)?)?.shared;
        buffer.check_range(offset, size).map(|()| buffer.clone())
    }

    /// Gives a buffer its storage, with `data` in a range that lies in it. If it has some already, this returns false.
    fn make_buffer(&mut self, buffer: &objects::Buffer, offset: u64, data: &[u8]) -> Result<bool> {
        self.tidy();
        self.transfer.forget_binding();
        let (gl, transfer, size, mut is_ours) = (&self.gl, &self.transfer, buffer.desc.size as usize, false);
        buffer.name.get_or_make(|| {
            is_ours = true;
            if !buffer.is_persistent() {
                return gl.allocate(Kind::Buffer, |name| {
                    gl.BindBuffer(transfer.target, name);
                    transfer.specify(gl, &mut self.zeros, &buffer.desc, offset, data)
                });
            }
            let access = glow::MAP_READ_BIT | glow::MAP_WRITE_BIT;
            let (name, memory) = allocate_persistent(gl, transfer.target, size, access)?;
            // SAFETY: all of it is mapped, the data lies in it, and nothing uses it yet.
            unsafe {
                memory.write_bytes(0, if transfer.zeroes_storage && data.len() < size { size } else { 0 });
                memory.as_ptr().add(offset as usize).copy_from(data.as_ptr(), data.len());
            }
            buffer.memory.store(memory.as_ptr(), Ordering::Relaxed);
            Ok(name)
        })?;
        Ok(is_ours)
    }

    #[inline]
    pub(super) fn write_bytes(&mut self, handle: Buffer, offset: u64, data: &[u8], mode: WriteMode) -> Result<()> {
        let Some(buffer) = self.buffers.cached(handle).map(|it| &*it.shared).filter(|it| it.name.get() != 0) else {
            return self.write_first(handle, offset, data, mode);
        };
        buffer.check_range(offset, data.len() as u64)?;
        if buffer.is_persistent() && mode == WriteMode::Unsynchronized {
            // SAFETY: the range lies in the map, and no command uses it.
            unsafe { buffer.address(offset).copy_from(data.as_ptr(), data.len()) };
            return Ok(());
        }
        let (gl, transfer) = (&self.gl, &mut self.transfer);
        transfer.bind(gl, handle, buffer.name.get());
        // Only the plain way may touch a buffer that is mapped.
        if !buffer.is_mapped.load(Ordering::Relaxed) {
            let stalls = transfer.busy_writes_stall;
            let renames = mode == WriteMode::Discard || (stalls && data.len() as u64 == buffer.desc.size);
            if renames && !buffer.is_persistent() {
                return transfer.specify(gl, &mut self.zeros, &buffer.desc, offset, data);
            } else if transfer.maps_unsynchronized_writes && mode == WriteMode::Unsynchronized && !data.is_empty() {
                return transfer.write_unsynchronized(gl, offset, data);
            } else if stalls && !data.is_empty() {
                return self.write_through_staging(offset, data);
            }
        }
        transfer.write(gl, offset, data);
        Ok(())
    }

    /// Writes to a buffer that this queue has not used, or that has no storage yet.
    #[cold]
    #[inline(never)]
    fn write_first(&mut self, handle: Buffer, offset: u64, data: &[u8], mode: WriteMode) -> Result<()> {
        let buffer = self.holder(Some(handle), offset, data.len() as u64)?;
        if buffer.name.get() == 0 && (data.is_empty() || self.make_buffer(&buffer, offset, data)?) {
            return Ok(());
        }
        self.write_bytes(handle, offset, data, mode)
    }

    /// Has the device write to the bound buffer, in its turn.
    #[inline(never)]
    fn write_through_staging(&mut self, offset: u64, data: &[u8]) -> Result<()> {
        let mut start = 0;
        if self.features.contains(Features::PERSISTENT_MAPS) && data.len() <= MOST_STREAMED_BYTES {
            let name;
            let stride = data.len().next_multiple_of(ring_alignment(&self.shared.capabilities) as usize);
            (name, start) = self.stream(data, stride)?;
            self.gl.BindBuffer(SOURCE, name);
        } else {
            if self.transfer.staging == 0 {
                self.transfer.staging = self.gl.create(Kind::Buffer);
            }
            self.gl.BindBuffer(SOURCE, self.transfer.staging);
            // SAFETY: the size is the slice's.
            unsafe { self.gl.BufferData(SOURCE, data.len() as isize, data.as_ptr(), glow::STREAM_DRAW) };
        }
        self.gl.CopyBufferSubData(SOURCE, self.transfer.target, start, offset as isize, data.len() as isize);
        Ok(())
    }

    pub(super) fn copy_bytes(&mut self, source: &BufferRange, destination: &BufferOffset) -> Result<()> {
        self.bind_buffer(SOURCE, source.buffer)?;
        self.bind_for_transfer(destination.buffer)?;
        let [from, to, size] = [source.offset, destination.offset, source.size].map(|bytes| bytes as isize);
        self.gl.CopyBufferSubData(SOURCE, self.transfer.target, from, to, size);
        Ok(())
    }
}
