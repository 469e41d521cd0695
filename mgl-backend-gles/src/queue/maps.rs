//! Maps of buffers, and reads, which GLES has only through a map.

use std::ptr::NonNull;
use std::sync::atomic::Ordering;

use mgl_hal::{Buffer, BufferRange, Error, ErrorKind, MapFlags, Result};

use super::GlesQueue;
use super::buffers::{Transfer, required};
use super::zeros::zeroed;
use crate::gl::Gl;
use crate::objects::{CacheLine, Map};

const MAP_ALIGNMENT: usize = align_of::<CacheLine>();

/// Maps part of the buffer at a target.
pub(super) fn map_range(gl: &Gl, target: u32, offset: u64, size: usize, access: u32) -> Result<NonNull<u8>> {
    NonNull::new(gl.MapBufferRange(target, offset as isize, size as isize, access)).ok_or_else(|| {
        gl.check("a map").err().unwrap_or_else(|| Error::new(ErrorKind::OutOfMemory, "the host could not map a buffer"))
    })
}

impl Transfer {
    pub(super) fn unmap(&self, gl: &Gl) -> Result<()> {
        if gl.UnmapBuffer(self.target) != 0 {
            return Ok(());
        }
        gl.check("the end of a map")?;
        Err(Error::refused("the host lost a buffer's contents while it was mapped"))
    }

    /// Writes part of a map's stand-in to the bound buffer.
    fn write_back(&self, gl: &Gl, map: &Map, start: u64, size: u64) {
        let bytes: &[u8] = bytemuck::cast_slice(map.stand_in.as_deref().unwrap_or_default());
        let first = map.range.offset as usize % MAP_ALIGNMENT + start as usize;
        self.write(gl, map.range.offset + start, bytes.get(first..first + size as usize).unwrap_or_default());
    }
}

impl GlesQueue {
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
            self.bind_for_transfer(Some(handle))?;
            map_range(&self.gl, self.transfer.target, offset, data.len(), glow::MAP_READ_BIT)?.as_ptr()
        };
        // SAFETY: the range lies in the map.
        unsafe { data.as_mut_ptr().copy_from(source, data.len()) };
        if buffer.is_persistent() { Ok(()) } else { self.transfer.unmap(&self.gl) }
    }

    pub(super) fn map(&mut self, range: &BufferRange, flags: MapFlags) -> Result<NonNull<u8>> {
        let buffer = self.holder(range.buffer, range.offset, range.size)?;
        let is_new = buffer.name.get() == 0;
        if flags.contains(MapFlags::READ) {
            self.before_host_read();
        }
        self.bind_for_transfer(range.buffer)?;
        if buffer.is_persistent() {
            if !is_new && !flags.contains(MapFlags::UNSYNCHRONIZED) {
                self.finish()?;
            }
            return NonNull::new(buffer.address(range.offset))
                .ok_or_else(|| Error::refused("a buffer has lost its map"));
        }
        let (size, lead) = (range.size as usize, range.offset as usize % MAP_ALIGNMENT);
        let mut address = map_range(&self.gl, self.transfer.target, range.offset, size, access(flags))?;
        let mut stand_in = None;
        if address.addr().get() % MAP_ALIGNMENT != lead {
            self.transfer.unmap(&self.gl)?;
            let lines = stand_in.insert(zeroed::<CacheLine>((lead + size).div_ceil(MAP_ALIGNMENT))?);
            let bytes = &mut bytemuck::cast_slice_mut(lines)[lead..][..size];
            if !flags.intersects(MapFlags::DISCARD_RANGE | MapFlags::DISCARD_BUFFER) {
                self.read_bytes(required(range.buffer)?, range.offset, bytes)?;
            }
            address = NonNull::from(bytes).cast();
        }
        *buffer.map.lock() = Some(Map { range: *range, flags, stand_in });
        buffer.is_mapped.store(true, Ordering::Relaxed);
        Ok(address)
    }

    pub(super) fn flush_map(&mut self, range: &BufferRange) -> Result<()> {
        let buffer = self.holder(range.buffer, range.offset, range.size)?;
        if let Some(map) = buffer.map.lock().as_ref().filter(|map| map.flags.contains(MapFlags::EXPLICIT_FLUSH)) {
            self.bind_for_transfer(range.buffer)?;
            let start = range.offset.saturating_sub(map.range.offset);
            if map.stand_in.is_some() {
                self.transfer.write_back(&self.gl, map, start, range.size);
            } else {
                self.gl.FlushMappedBufferRange(self.transfer.target, start as isize, range.size as isize);
            }
        }
        Ok(())
    }

    pub(super) fn unmap(&mut self, handle: Buffer) -> Result<()> {
        let buffer = self.holder(Some(handle), 0, 0)?;
        let Some(map) = buffer.map.lock().take() else { return Ok(()) };
        buffer.is_mapped.store(false, Ordering::Relaxed);
        self.bind_for_transfer(Some(handle))?;
        if map.stand_in.is_none() {
            return self.transfer.unmap(&self.gl);
        }
        if map.flags.contains(MapFlags::WRITE) && !map.flags.contains(MapFlags::EXPLICIT_FLUSH) {
            self.transfer.write_back(&self.gl, &map, 0, map.range.size);
        }
        Ok(())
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
