//! Pixels behind a C pointer, and what the compatibility layer needs of pixel transfer.
//!
//! How many bytes a pixel command touches depends on the pixel store state, so a caller cannot make a slice of a
//! pointer beforehand. It wraps the pointer instead, and the command takes the bytes once it knows their number.

use std::borrow::Cow;

use mgl_state::pixels::{PixelStore, PixelTransfer};
use mgl_state::require;

use crate::image::framebuffer::Side;
use crate::{Context, Result};

/// Where a command finds its pixels. A reference to bytes converts to it.
#[derive(Clone, Copy, Debug)]
pub struct PixelSource<'a>(Source<'a>);

#[derive(Clone, Copy, Debug)]
enum Source<'a> {
    None,
    Bytes(&'a [u8]),
    Offset(usize),
    /// An exposed address, so that pixels are as `Send` and `Sync` as a slice.
    Pointer(usize),
}

impl<'a> PixelSource<'a> {
    /// No pixels: a new image is left undefined.
    pub const NONE: Self = Self(Source::None);

    /// At an offset in the buffer that is bound to [`BufferTarget::PixelUnpack`](crate::BufferTarget::PixelUnpack).
    pub const fn buffer(offset: usize) -> Self {
        Self(Source::Offset(offset))
    }

    /// C's argument: an offset if a pixel unpack buffer is bound, and otherwise an address, or null for no pixels.
    ///
    /// # Safety
    /// If it is an address, every byte that the command's arguments and the unpack parameters describe can be read
    /// for `'a`.
    pub unsafe fn from_ptr(pointer: *const u8) -> Self {
        Self(Source::Pointer(pointer.expose_provenance()))
    }

    /// The offset in the pixel unpack buffer, if that is where the pixels are.
    pub(crate) fn offset(&self, buffer_is_bound: bool) -> Option<usize> {
        match self.0 {
            Source::Offset(offset) => Some(offset),
            Source::Pointer(offset) if buffer_is_bound => Some(offset),
            _ => None,
        }
    }

    /// The `length` bytes that the command describes, if there are any in the host's memory.
    pub(crate) fn bytes(&self, length: usize) -> Result<Option<&'a [u8]>> {
        Ok(match self.0 {
            Source::Bytes(bytes) => {
                require_length(length, bytes.len())?;
                Some(&bytes[..length])
            }
            Source::Pointer(address @ 1..) => {
                // SAFETY: `from_ptr`'s caller vouches for the bytes that the command describes.
                Some(unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(address), length) })
            }
            _ => None,
        })
    }
}

/// Where a command puts its pixels. A mutable reference to bytes converts to it.
#[derive(Debug)]
pub struct PixelDestination<'a>(Destination<'a>);

#[derive(Debug)]
enum Destination<'a> {
    Bytes(&'a mut [u8]),
    Offset(usize),
    Pointer(usize, usize),
}

impl<'a> PixelDestination<'a> {
    /// At an offset in the buffer that is bound to [`BufferTarget::PixelPack`](crate::BufferTarget::PixelPack).
    pub const fn buffer(offset: usize) -> Self {
        Self(Destination::Offset(offset))
    }

    /// C's argument: an offset if a pixel pack buffer is bound, and otherwise an address. `limit` is the `bufSize`
    /// of the commands that have one.
    ///
    /// # Safety
    /// If it is an address, every byte within `limit` that the command's arguments and the pack parameters describe
    /// can be written for `'a`, and nothing else uses it.
    pub unsafe fn from_ptr(pointer: *mut u8, limit: Option<i32>) -> Self {
        Self(Destination::Pointer(pointer.expose_provenance(), limit.map_or(usize::MAX, |limit| limit.max(0) as usize)))
    }

    /// The offset in the pixel pack buffer, if that is where the pixels go.
    pub(crate) fn offset(&self, buffer_is_bound: bool) -> Option<usize> {
        match self.0 {
            Destination::Offset(offset) => Some(offset),
            Destination::Pointer(offset, _) if buffer_is_bound => Some(offset),
            _ => None,
        }
    }

    /// The `length` bytes that the command describes, if there are any in the host's memory.
    pub(crate) fn bytes(self, length: usize) -> Result<Option<&'a mut [u8]>> {
        Ok(match self.0 {
            Destination::Bytes(bytes) => {
                require_length(length, bytes.len())?;
                Some(&mut bytes[..length])
            }
            Destination::Pointer(address, limit) => {
                require_length(length, limit)?;
                let pointer = std::ptr::with_exposed_provenance_mut::<u8>(address);
                // SAFETY: `from_ptr`'s caller vouches for the bytes that the command describes.
                (!pointer.is_null()).then(|| unsafe { std::slice::from_raw_parts_mut(pointer, length) })
            }
            Destination::Offset(_) => None,
        })
    }
}

macro_rules! from_bytes {
    ($($bytes:ty $(where const $length:ident)?),+) => {$(
        impl<'a, $(const $length: usize)?> From<&'a $bytes> for PixelSource<'a> {
            fn from(bytes: &'a $bytes) -> Self {
                Self(Source::Bytes(bytes))
            }
        }

        impl<'a, $(const $length: usize)?> From<&'a mut $bytes> for PixelDestination<'a> {
            fn from(bytes: &'a mut $bytes) -> Self {
                Self(Destination::Bytes(bytes))
            }
        }
    )+};
}

from_bytes!([u8], Vec<u8>, [u8; N] where const N);

fn require_length(needed: usize, length: usize) -> Result<()> {
    require!(needed <= length, InvalidOperation, "the pixels need {needed} bytes, but there are {length}");
    Ok(())
}

/// What the compatibility layer builds on.
#[doc(hidden)]
impl Context {
    /// The state of `glPixelTransfer` and `glPixelMap`.
    pub fn pixel_transfer(&mut self) -> &mut PixelTransfer {
        &mut self.images.transfer
    }

    /// The pack parameters.
    pub fn pack_store(&mut self) -> &mut PixelStore {
        &mut self.images.pack
    }

    /// The unpack parameters.
    pub fn unpack_store(&mut self) -> &mut PixelStore {
        &mut self.images.unpack
    }

    /// The first `length` bytes of a source, with the errors of a pixel unpack buffer. `None` if it has no pixels.
    pub fn unpack_bytes<'a>(
        &mut self,
        source: PixelSource<'a>,
        length: usize,
        alignment: usize,
    ) -> Result<Option<Cow<'a, [u8]>>> {
        self.unpack_memory(source, length, alignment)?.map(|memory| self.load_memory(&memory)).transpose()
    }

    /// Lets `write` change the first `length` bytes of a destination, with the errors of a pixel pack buffer.
    pub fn pack_bytes(
        &mut self,
        destination: PixelDestination<'_>,
        length: usize,
        alignment: usize,
        write: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<()> {
        self.pack_memory(destination, length, alignment)?.map_or(Ok(()), |memory| self.edit_memory(memory, write))
    }

    /// The width and height of the read framebuffer, which must be complete.
    pub fn read_size(&mut self) -> Result<[u32; 2]> {
        self.surfaces(&self.bound_framebuffer(Side::Read), Side::Read).map(|surfaces| surfaces.size)
    }
}
