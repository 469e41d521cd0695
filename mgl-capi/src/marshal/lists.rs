//! Copies of what a recorded command's pointers lead to.
//!
//! A display list holds a core command as its C arguments, and replays it through the same body. So a command has one
//! conversion, and raises its errors when the list runs, as the specification asks. Arguments that are already wrong
//! are recorded with a null pointer.

use super::*;
use mgl_state::pixels::{ClientImage, PixelStore};
use std::ptr::null;

/// The copies of a command that is being recorded.
pub struct ListCopies<'a> {
    gl: &'a mut Context,
    copies: Copies,
    runs_at_once: bool,
}

#[derive(Default)]
pub struct Copies {
    /// Words, so that every type is aligned.
    arrays: Vec<Vec<u64>>,
    /// The unpack parameters that the pixels among them are laid out by.
    unpack: Option<PixelStore>,
}

pub fn keep_as_they_are<A>(_: &mut ListCopies, arguments: A) -> Result<A> {
    Ok(arguments)
}

impl<'a> ListCopies<'a> {
    pub fn new(gl: &'a mut Context) -> Self {
        Self { gl, copies: Copies::default(), runs_at_once: false }
    }

    /// Nothing if the command is not to be recorded after all.
    pub fn finish(self) -> Option<Copies> {
        (!self.runs_at_once).then_some(self.copies)
    }

    fn keep<T>(&mut self, bytes: &[u8]) -> Result<*const T> {
        let (mut words, length) = (Vec::new(), bytes.len().div_ceil(size_of::<u64>()));
        words
            .try_reserve_exact(length)
            .map_err(|_| error!(OutOfMemory, "no room for {} bytes in the list", bytes.len()))?;
        words.resize(length, 0u64);
        bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
        let pointer = words.as_ptr().cast();
        self.copies.arrays.push(words);
        Ok(pointer)
    }

    pub unsafe fn copy<T: bytemuck::NoUninit>(&mut self, pointer: *const T, length: i64) -> Result<*const T> {
        // SAFETY: the module's contract.
        unsafe { slice(pointer, length) }.map_or(Ok(null()), |values| self.keep(bytemuck::cast_slice(values)))
    }

    /// Commands on proxy textures are not recorded.
    pub fn unless_proxy(&mut self, target: u32) -> &mut Self {
        self.runs_at_once = matches!(target.try_into(), Ok(ImageTarget::Proxy(_)));
        self
    }

    /// Copies `length` bytes from the program's memory, or from the unpack buffer if one is bound.
    pub unsafe fn bytes(&mut self, pointer: *const c_void, length: impl TryInto<usize>) -> Result<*const c_void> {
        self.copies.unpack = Some(*self.gl.unpack_store());
        let (Ok(length), false) = (length.try_into(), self.runs_at_once) else { return Ok(null()) };
        // SAFETY: the module's contract.
        let source = unsafe { PixelSource::from_ptr(pointer.cast()) };
        self.gl.unpack_bytes(source, length, 1)?.map_or(Ok(null()), |bytes| self.keep(&bytes))
    }

    /// As [`bytes`](Self::bytes), for an image.
    pub unsafe fn pixels(
        &mut self,
        pointer: *const c_void,
        format: u32,
        ty: u32,
        size: [i32; 3],
        dimensions: u32,
    ) -> Result<*const c_void> {
        let store = *self.gl.unpack_store();
        let length = || {
            let (format, ty) = (PixelFormat::from_gl(format)?, PixelType::from_gl(ty)?);
            format.check_type(ty, true).ok().filter(|()| size.iter().all(|length| *length >= 0))?;
            isize::try_from(
                ClientImage::new(format, ty, &store, size.map(i32::unsigned_abs), dimensions).ok()?.span.end,
            )
            .ok()
        };
        // SAFETY: the module's contract.
        unsafe { self.bytes(pointer, length().unwrap_or(-1)) }
    }
}

impl Copies {
    /// Runs the command; if it has pixels, with the unpack state that it was recorded under, and no unpack buffer.
    pub fn replay(&self, gl: &mut Context, command: &mut dyn FnMut(&mut Context) -> Result<()>) -> Result<()> {
        let Some(recorded) = self.unpack else { return command(gl) };
        let buffer = gl.bound_buffer(BufferTarget::PixelUnpack).ok();
        gl.bind_buffer(BufferTarget::PixelUnpack, None)?;
        let store = std::mem::replace(gl.unpack_store(), recorded);
        let outcome = command(gl);
        *gl.unpack_store() = store;
        gl.bind_buffer(BufferTarget::PixelUnpack, buffer).and(outcome)
    }
}
