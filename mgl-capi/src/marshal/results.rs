//! Results, on their way out: return values, and what is written through pointers.

use super::*;
use std::ffi::CStr;

/// A method's result that can be returned to C as an `R`.
pub trait Answer<R> {
    fn answer(self) -> Result<R>;
}

#[inline(always)]
pub fn answer<R>(value: impl Answer<R>) -> Result<R> {
    value.answer()
}

impl<R, T: Answer<R>> Answer<R> for Result<T> {
    #[inline(always)]
    fn answer(self) -> Result<R> {
        self?.answer()
    }
}

macro_rules! answers {
    ($($from:ty => $to:ty: |$value:pat_param| $conversion:expr;)+) => {$(
        impl Answer<$to> for $from {
            #[inline(always)]
            fn answer(self) -> Result<$to> {
                let $value = self;
                Ok($conversion)
            }
        }
    )+};
}

answers! {
    () => (): |()| ();
    bool => u8: |truth| truth.into();
    u32 => u32: |value| value;
    i32 => i32: |value| value;
    Option<u32> => u32: |index| index.unwrap_or(gl::INVALID_INDEX);
    Option<u32> => i32: |location| location.map_or(-1, |location| location as i32);
    Shader => u32: |shader| shader.name();
    Program => u32: |program| program.name();
    Fence => usize: |fence| fence.name() as usize;
    Mapping => *mut c_void: |mapping| mapping.as_ptr().cast();
    &CStr => *const u8: |text| text.as_ptr().cast();
}

/// A type that a query can write.
pub trait Number: Copy {
    fn all_of(value: &Value) -> impl ExactSizeIterator<Item = Self>;
}

macro_rules! numbers {
    ($($type:ty: |$value:ident| $conversion:expr;)+) => {$(
        impl Number for $type {
            fn all_of($value: &Value) -> impl ExactSizeIterator<Item = Self> {
                $conversion
            }
        }
    )+};
}

numbers! {
    u8: |value| value.f64s().map(|number| (number != 0.0).into());
    i32: |value| value.i32s();
    u32: |value| value.u32s();
    i64: |value| value.i64s();
    f32: |value| value.f64s().map(|number| number as f32);
    f64: |value| value.f64s();
}

/// Writes one result, unless the pointer is null.
pub unsafe fn store<T: Copy>(pointer: *mut T, value: T) {
    // SAFETY: the module's contract.
    unsafe { put_all(pointer, &[value]) }
}

/// Writes results, unless the pointer is null.
pub unsafe fn put_all<T: Copy>(pointer: *mut T, values: &[T]) {
    if !pointer.is_null() {
        // SAFETY: the module's contract. Bytes need no alignment.
        unsafe { pointer.cast::<u8>().copy_from(values.as_ptr().cast(), size_of_val(values)) };
    }
}

pub unsafe fn put<T: Number>(pointer: *mut T, value: Value) {
    for (index, number) in T::all_of(&value).enumerate().filter(|_| !pointer.is_null()) {
        // SAFETY: the module's contract.
        unsafe { pointer.add(index).write_unaligned(number) };
    }
}

/// The robust queries, which write all of their answer or none.
pub unsafe fn put_within<T: Number>(pointer: *mut T, bytes: i32, value: Value) -> Result<()> {
    let needed = T::all_of(&value).len() * size_of::<T>();
    if usize::try_from(bytes).unwrap_or(0) < needed {
        return Err(error!(InvalidOperation, "the answer needs {needed} bytes, but there is room for {bytes}"));
    }
    // SAFETY: the module's contract.
    unsafe { put(pointer, value) };
    Ok(())
}

/// Writes as many of an answer's numbers as there is room for.
pub unsafe fn put_leading<T: Number>(pointer: *mut T, room: i32, value: Value) -> Result<()> {
    // SAFETY: the module's contract.
    unsafe { put_some(pointer, room, std::ptr::null_mut(), &Vec::from_iter(T::all_of(&value))) }
}

/// Writes as many results as there is room for, and how many that was.
pub unsafe fn put_some<T: Copy>(pointer: *mut T, room: i32, written: *mut i32, values: &[T]) -> Result<()> {
    let values = &values[..values.len().min(number(room, "the size of the array")?)];
    // SAFETY: the module's contract.
    unsafe {
        put_all(pointer, values);
        store(written, values.len() as i32);
    }
    Ok(())
}

/// Writes as much of a string as there is room for, then a zero, and how many bytes came before the zero.
pub unsafe fn put_text(room: i32, written: *mut i32, pointer: *mut u8, text: impl AsRef<[u8]>) -> Result<()> {
    let room: usize = number(room, "bufSize")?;
    let text = &text.as_ref()[..text.as_ref().len().min(room.saturating_sub(1))];
    // SAFETY: the module's contract.
    unsafe {
        if room > 0 {
            put_all(pointer, &[text, &[0]].concat());
        }
        store(written, text.len() as i32);
    }
    Ok(())
}

/// A type that `glGetQueryObject*` writes.
pub trait QueryResult: Copy + TryFrom<u64> {
    const TYPE: QueryResultType;
    const GREATEST: Self;
}

macro_rules! query_results {
    ($($type:ident: $variant:ident),+) => {$(
        impl QueryResult for $type {
            const TYPE: QueryResultType = QueryResultType::$variant;
            const GREATEST: Self = Self::MAX;
        }
    )+};
}

query_results!(i32: I32, u32: U32, i64: I64, u64: U64);

/// `glGetQueryObject*`, whose pointer is an offset while a query buffer is bound.
pub unsafe fn get_query_object<T: QueryResult>(
    gl: &mut Context,
    query: Query,
    parameter: QueryParameter,
    pointer: *mut T,
) -> Result<()> {
    if gl.get(gl::QUERY_BUFFER_BINDING)?.boolean() {
        let buffer = gl.bound_buffer(BufferTarget::Query)?;
        return gl.get_query_buffer_object(query, buffer, parameter, pointer.addr(), T::TYPE);
    }
    if let Some(value) = gl.get_query_object(query, parameter)? {
        // SAFETY: the module's contract.
        unsafe { store(pointer, value.try_into().unwrap_or(T::GREATEST)) };
    }
    Ok(())
}
