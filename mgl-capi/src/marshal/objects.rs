//! Object names, as handles.

use super::*;
use std::borrow::Cow;

/// A kind of object.
///
/// # Safety
/// `Option<Self>` has the layout of a `u32`, with `None` for zero.
pub unsafe trait Handle: Copy {
    /// The error for giving zero where an object is needed.
    const ZERO_IS: ErrorCode;
    const KIND: &str;

    fn from_name(name: u32) -> Option<Self>;
    fn name(self) -> u32;
}

/// What a method takes for a name: a handle, or an optional one if zero is allowed.
pub trait FromName: Sized {
    fn convert(name: u32) -> Result<Self>;
}

macro_rules! handles {
    ($($code:ident: $($kind:ident)+;)+) => {$($(
        // SAFETY: a handle is a transparent `NonZeroU32`.
        unsafe impl Handle for $kind {
            const ZERO_IS: ErrorCode = ErrorCode::$code;
            const KIND: &str = stringify!($kind);

            #[inline]
            fn from_name(name: u32) -> Option<Self> {
                Self::from_name(name)
            }

            fn name(self) -> u32 {
                self.name()
            }
        }

        impl FromName for $kind {
            #[inline]
            fn convert(name: u32) -> Result<Self> {
                Self::from_name(name).ok_or_else(|| zero(Self::ZERO_IS, Self::KIND))
            }
        }
    )+)+};
}

handles! {
    InvalidValue: Shader Program Fence;
    InvalidOperation: Buffer Texture Sampler Renderbuffer Framebuffer VertexArray ProgramPipeline Query TransformFeedback;
}

impl<H: Handle> FromName for Option<H> {
    #[inline]
    fn convert(name: u32) -> Result<Self> {
        Ok(H::from_name(name))
    }
}

#[cold]
fn zero(code: ErrorCode, kind: &str) -> Error {
    Error::new(code, format_args!("0 names no {kind}"))
}

#[inline]
pub fn object<T: FromName>(name: u32) -> Result<T> {
    T::convert(name)
}

/// A handle, in the few commands where zero is `GL_INVALID_VALUE` whatever the kind.
pub fn nonzero<H: Handle>(name: u32) -> Result<H> {
    H::from_name(name).ok_or_else(|| zero(ErrorCode::InvalidValue, H::KIND))
}

pub fn fence(sync: usize) -> Result<Fence> {
    nonzero(number(sync, "sync")?)
}

pub unsafe fn objects<'a, H: Handle>(names: *const u32, count: i64) -> Result<&'a [Option<H>]> {
    // SAFETY: the module's contract, and that of `Handle`.
    unsafe { slice(names.cast(), count) }
}

/// The names of a multi-bind command, where null unbinds them all.
pub unsafe fn objects_or_none<'a, H: Handle + 'a>(names: *const u32, count: i32) -> Result<Cow<'a, [Option<H>]>> {
    // More than any kind has binding points, so the error is the same and a wild count allocates nothing.
    const PAST_EVERY_LIMIT: usize = 1 << 16;
    if names.is_null() {
        return Ok(vec![None; PAST_EVERY_LIMIT.min(number(count, "count")?)].into());
    }
    // SAFETY: the module's contract.
    unsafe { objects(names, count.into()) }.map(Cow::Borrowed)
}

/// Names of which none may be zero.
pub unsafe fn all_objects<H: FromName>(names: *const u32, count: i32) -> Result<Vec<H>> {
    // SAFETY: the module's contract.
    unsafe { slice(names, count.into()) }?.iter().copied().map(object).collect()
}

pub fn names<H: Handle>(handles: Vec<H>) -> Vec<u32> {
    handles.into_iter().map(H::name).collect()
}

/// `glGen*` and `glCreate*`.
pub unsafe fn make<H: Handle>(count: i32, names: *mut u32, mut create: impl FnMut() -> H) -> Result<()> {
    for index in 0..checked_length(names, count.into())? {
        // SAFETY: the module's contract.
        unsafe { names.add(index).write(create().name()) };
    }
    Ok(())
}

/// `glDelete*`, which ignores zero.
pub fn each<H: Handle>(handles: &[Option<H>], action: impl FnMut(H)) {
    handles.iter().flatten().copied().for_each(action);
}

/// `glIs*`.
pub fn is<H: Handle>(name: u32, test: impl FnOnce(H) -> bool) -> bool {
    H::from_name(name).is_some_and(test)
}

/// How the first parameter of a buffer command names the buffer: `Buffer` by its target, `NamedBuffer` by its name.
pub trait FindBuffer {
    fn find(gl: &mut Context, value: u32) -> Result<Buffer>;

    /// For `glClearBuffer*Data`, where an empty target is `GL_INVALID_VALUE` (GL 4.6 §6.2.1).
    fn find_to_clear(gl: &mut Context, value: u32) -> Result<Buffer> {
        Self::find(gl, value)
    }
}

pub struct NamedBuffer;

impl FindBuffer for Buffer {
    #[inline]
    fn find(gl: &mut Context, target: u32) -> Result<Buffer> {
        gl.bound_buffer(target.try_into()?)
    }

    fn find_to_clear(gl: &mut Context, target: u32) -> Result<Buffer> {
        gl.bound_buffer(target.try_into()?).map_err(|error| error!(InvalidValue, "{}", error.message()))
    }
}

impl FindBuffer for NamedBuffer {
    #[inline]
    fn find(_: &mut Context, name: u32) -> Result<Buffer> {
        object(name)
    }
}

/// `glWaitSync`, whose other arguments have one valid value each.
pub fn wait_sync(gl: &mut Context, fence: Fence, flags: u32, timeout: u64) -> Result<()> {
    if flags != 0 || timeout != gl::TIMEOUT_IGNORED {
        return Err(error!(InvalidValue, "the device waits with no flags and no timeout"));
    }
    gl.wait_sync(fence)
}

/// `glBindBufferOffsetEXT`: the range from `offset` to the buffer's end.
pub fn bind_buffer_offset(
    gl: &mut Context,
    target: IndexedTarget,
    index: u32,
    buffer: Option<Buffer>,
    offset: usize,
) -> Result<()> {
    let size = buffer.map(|buffer| gl.get_buffer_parameter(buffer, gl::BUFFER_SIZE)).transpose()?;
    let rest = size.map_or(0, |size| size.integer() as usize).saturating_sub(offset);
    gl.bind_buffer_range(target, index, buffer, offset, (rest & !3).max(4))
}
