//! Borrowed and inline sequences with a C layout.

use std::marker::PhantomData;
use std::ops::Deref;

/// A `&[T]` with a C layout.
#[repr(C)]
pub struct Slice<'a, T> {
    data: *const T,
    len: usize,
    borrow: PhantomData<&'a [T]>,
}

impl<'a, T> Slice<'a, T> {
    /// The slice, for its whole lifetime.
    #[inline]
    pub fn get(self) -> &'a [T] {
        if self.len == 0 {
            // A field that an older release did not know is all zeros.
            return &[];
        }
        // SAFETY: the parts were taken from a `&'a [T]`.
        unsafe { std::slice::from_raw_parts(self.data, self.len) }
    }
}

impl<'a> Slice<'a, u8> {
    /// The bytes as text; empty if they are not UTF-8.
    pub fn text(self) -> &'a str {
        str::from_utf8(self.get()).unwrap_or_default()
    }
}

impl<'a, T> From<&'a [T]> for Slice<'a, T> {
    #[inline]
    fn from(slice: &'a [T]) -> Self {
        Self { data: slice.as_ptr(), len: slice.len(), borrow: PhantomData }
    }
}

impl<'a> From<&'a str> for Slice<'a, u8> {
    fn from(text: &'a str) -> Self {
        text.as_bytes().into()
    }
}

impl<T> Deref for Slice<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.get()
    }
}

impl<T> Default for Slice<'_, T> {
    fn default() -> Self {
        [].as_slice().into()
    }
}

impl<T> Clone for Slice<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slice<'_, T> {}

impl<T: std::fmt::Debug> std::fmt::Debug for Slice<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.get().fmt(f)
    }
}

/// A short text held inline.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct Name([u8; 256]);

impl Name {
    /// The text, cut to 256 bytes.
    pub fn new(text: &str) -> Self {
        let mut bytes = [0; 256];
        let len = text.floor_char_boundary(bytes.len());
        bytes[..len].copy_from_slice(&text.as_bytes()[..len]);
        Self(bytes)
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default().trim_end_matches('\0')
    }
}

impl Default for Name {
    fn default() -> Self {
        Self::new("")
    }
}

impl std::fmt::Debug for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.as_str().fmt(f)
    }
}
