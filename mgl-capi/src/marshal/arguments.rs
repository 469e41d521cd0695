//! Numbers, enumerants, arrays and strings, on their way in. The type to convert to is the method's.

use super::*;
use std::borrow::Cow;
use std::convert::Infallible;
use std::ffi::CStr;
use std::fmt::Display;

/// What `TryFrom<u32>` fails with: a GL error for an enum, and nothing for a plain `u32`.
pub trait Refusal {
    fn into_error(self) -> Error;
}

impl Refusal for Error {
    #[inline]
    fn into_error(self) -> Error {
        self
    }
}

impl Refusal for Infallible {
    fn into_error(self) -> Error {
        match self {}
    }
}

#[inline]
pub fn enumerant<T: TryFrom<u32, Error: Refusal>>(value: u32) -> Result<T> {
    T::try_from(value).map_err(Refusal::into_error)
}

pub fn enumerants<T: TryFrom<u32, Error: Refusal>>(values: &[u32]) -> Result<Vec<T>> {
    values.iter().copied().map(enumerant).collect()
}

/// An enumerant for which the specification has `GL_INVALID_VALUE`.
pub fn as_value<T: TryFrom<u32, Error = Error>>(value: u32) -> Result<T> {
    T::try_from(value).map_err(|error| error!(InvalidValue, "{}", error.message()))
}

/// An enumerant, or nothing for `GL_DONT_CARE`.
pub fn any<T: TryFrom<u32, Error = Error>>(value: u32) -> Result<Option<T>> {
    (value != gl::DONT_CARE).then(|| T::try_from(value)).transpose()
}

/// A number, or a set of flags, that has few valid values.
pub fn at_most(value: u32, most: u32, name: &str) -> Result<u32> {
    if value <= most {
        Ok(value)
    } else {
        Err(error!(InvalidValue, "{name} is {value:#x}, and can be at most {most:#x}"))
    }
}

/// An enumerant that only chooses the form of a command.
pub fn expect(value: u32, valid: &[u32]) -> Result<()> {
    if valid.contains(&value) { Ok(()) } else { Err(error!(InvalidEnum, "{value:#06x} is not among {valid:04x?}")) }
}

#[inline]
pub fn bits<T: bitflags::Flags<Bits = u32>>(value: u32) -> Result<T> {
    T::from_bits(value).ok_or_else(|| error!(InvalidValue, "{value:#x} has bits that mean nothing here"))
}

#[inline]
pub fn number<T: TryFrom<N>, N: Copy + Display>(value: N, name: &'static str) -> Result<T> {
    #[cold]
    #[inline(never)]
    fn refuse(value: impl Display, name: &str) -> Error {
        error!(InvalidValue, "{name} cannot be {value}")
    }
    T::try_from(value).map_err(|_| refuse(value, name))
}

/// The number of elements, if a slice of them can start at `pointer`.
#[inline]
pub(super) fn checked_length<T>(pointer: *const T, length: i64) -> Result<usize> {
    #[cold]
    #[inline(never)]
    fn refuse(address: usize, length: i64) -> Error {
        error!(InvalidValue, "an array cannot have {length} elements at {address:#x}")
    }
    let fits = (length as u64) <= isize::MAX as u64 / size_of::<T>() as u64;
    let is_usable = length == 0 || (fits && !pointer.is_null() && pointer.is_aligned());
    if is_usable { Ok(length as usize) } else { Err(refuse(pointer.addr(), length)) }
}

#[inline]
pub unsafe fn slice<'a, T>(pointer: *const T, length: i64) -> Result<&'a [T]> {
    let length = checked_length(pointer, length)?;
    // SAFETY: the module's contract, and the checks.
    Ok(if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(pointer, length) } })
}

/// The one element of an array, in `N` numbers, if there is exactly one.
#[inline(always)]
pub unsafe fn only<'a, T, const N: usize>(pointer: *const T, count: i32) -> Option<&'a [T]> {
    // SAFETY: the module's contract, and the checks.
    (count == 1 && !pointer.is_null() && pointer.is_aligned())
        .then(|| unsafe { std::slice::from_raw_parts(pointer, N) })
}

#[inline]
pub unsafe fn slice_mut<'a, T>(pointer: *mut T, length: i64) -> Result<&'a mut [T]> {
    let length = checked_length(pointer, length)?;
    // SAFETY: the module's contract, and the checks.
    Ok(if length == 0 { &mut [] } else { unsafe { std::slice::from_raw_parts_mut(pointer, length) } })
}

/// `length` bytes, or those up to a zero if it is negative.
pub unsafe fn counted_bytes<'a>(pointer: *const u8, length: i32) -> Result<&'a [u8]> {
    // SAFETY: the module's contract.
    unsafe {
        match length {
            0.. => slice(pointer, length.into()),
            _ if pointer.is_null() => Err(error!(InvalidValue, "a string is null")),
            _ => Ok(CStr::from_ptr(pointer.cast()).to_bytes()),
        }
    }
}

pub unsafe fn counted_text<'a>(pointer: *const u8, length: i32) -> Result<Cow<'a, str>> {
    // SAFETY: the module's contract.
    unsafe { counted_bytes(pointer, length) }.map(String::from_utf8_lossy)
}

/// A name. Null is the empty name, which nothing has.
pub unsafe fn text<'a>(pointer: *const u8) -> Result<Cow<'a, str>> {
    // SAFETY: the module's contract.
    unsafe { label_text(pointer, -1) }
}

/// A label, which null removes.
pub unsafe fn label_text<'a>(pointer: *const u8, length: i32) -> Result<Cow<'a, str>> {
    // SAFETY: the module's contract.
    unsafe { counted_text(pointer, if pointer.is_null() { 0 } else { length }) }
}

pub unsafe fn texts<'a>(pointers: *const *const u8, count: i32) -> Result<Vec<Cow<'a, str>>> {
    // SAFETY: the module's contract.
    unsafe { slice(pointers, count.into())?.iter().map(|pointer| text(*pointer)).collect() }
}

pub fn borrowed<'a>(texts: &'a [Cow<str>]) -> Vec<&'a str> {
    texts.iter().map(|text| &**text).collect()
}
