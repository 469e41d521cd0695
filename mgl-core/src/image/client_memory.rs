//! The application's side of a pixel transfer: its own memory, or a pixel buffer (GL 4.6 §8.4.4.1, §18.2.9).

use std::borrow::Cow;

use mgl_hal as hal;
use mgl_state::pixels::zeroed;
use mgl_state::{gl_error, require};

use crate::{BufferTarget, Context, PixelDestination, PixelSource, Result};

/// The bytes that a transfer spans, from the application's pointer.
pub(crate) enum Memory<Host> {
    Host(Host),
    Buffer(hal::BufferRange),
}

impl Context {
    /// Where `length` bytes of pixels are read from; `None` if there are none.
    #[inline]
    pub(crate) fn unpack_memory<'a>(
        &self,
        source: PixelSource<'a>,
        length: usize,
        alignment: usize,
    ) -> Result<Option<Memory<&'a [u8]>>> {
        let target = BufferTarget::PixelUnpack;
        Ok(match source.offset(self.buffer_at(target).is_some()) {
            Some(offset) => self.pixel_buffer(target, offset, length, alignment)?.map(Memory::Buffer),
            None => source.bytes(length)?.filter(|_| length > 0).map(Memory::Host),
        })
    }

    /// Where `length` bytes of pixels are written to; `None` if there are none.
    pub(crate) fn pack_memory<'a>(
        &self,
        destination: PixelDestination<'a>,
        length: usize,
        alignment: usize,
    ) -> Result<Option<Memory<&'a mut [u8]>>> {
        let target = BufferTarget::PixelPack;
        Ok(match destination.offset(self.buffer_at(target).is_some()) {
            Some(offset) => self.pixel_buffer(target, offset, length, alignment)?.map(Memory::Buffer),
            None => destination.bytes(length)?.filter(|_| length > 0).map(Memory::Host),
        })
    }

    fn pixel_buffer(
        &self,
        target: BufferTarget,
        offset: usize,
        length: usize,
        alignment: usize,
    ) -> Result<Option<hal::BufferRange>> {
        let buffer =
            self.buffer_at(target).ok_or_else(|| gl_error!(InvalidOperation, "no buffer is bound to {target}"))?;
        buffer.require_unmapped()?;
        require!(
            offset.is_multiple_of(alignment.max(1)),
            InvalidOperation,
            "the offset {offset} is not a multiple of {alignment}"
        );
        if length == 0 {
            return Ok(None);
        }
        let fits = buffer.contains(offset, length);
        require!(
            fits,
            InvalidOperation,
            "{length} bytes of pixels at offset {offset} lie outside buffer {}",
            buffer.name
        );
        if target == BufferTarget::PixelPack {
            buffer.note_write();
        }
        Ok(Some(buffer.slice(&(offset..offset + length))))
    }

    pub(super) fn read_range(&mut self, range: &hal::BufferRange) -> Result<Vec<u8>> {
        let mut bytes = zeroed(range.size as usize)?;
        if let Some(buffer) = range.buffer {
            self.device.check(self.queue.read_buffer(buffer, range.offset, &mut bytes))?;
        }
        Ok(bytes)
    }

    /// The bytes, for the host to read.
    pub(crate) fn load_memory<'a>(&mut self, memory: &Memory<&'a [u8]>) -> Result<Cow<'a, [u8]>> {
        match memory {
            Memory::Host(bytes) => Ok(Cow::Borrowed(bytes)),
            Memory::Buffer(range) => self.read_range(range).map(Cow::Owned),
        }
    }

    /// Lets the host change some of the bytes.
    pub(crate) fn edit_memory(
        &mut self,
        memory: Memory<&mut [u8]>,
        edit: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<()> {
        let range = match memory {
            Memory::Host(bytes) => return edit(bytes),
            Memory::Buffer(range) => range,
        };
        let mut bytes = self.read_range(&range)?;
        edit(&mut bytes)?;
        let written =
            range.buffer.map(|buffer| self.queue.write_buffer(buffer, range.offset, &bytes, hal::WriteMode::Ordered));
        self.device.check(written.unwrap_or(Ok(())))
    }
}
