//! How arguments, results and failures are laid out on their way across.
//!
//! An argument is two registers. A result is written to room that the caller has zeroed, and the function returns
//! null or a failure. Whatever is allocated travels with the function that frees it.

use std::any::Any;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;

use super::object::{Lost, read_padded};
use crate::*;

/// Room for any argument.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Wire(MaybeUninit<u64>, MaybeUninit<u64>);

impl Wire {
    #[inline]
    fn new<T>(value: T) -> Self {
        const { assert!(size_of::<T>() <= size_of::<Self>() && align_of::<T>() <= align_of::<Self>()) };
        let mut wire = Self(MaybeUninit::uninit(), MaybeUninit::uninit());
        // SAFETY: it fits, as asserted.
        unsafe { (&raw mut wire).cast::<T>().write(value) };
        wire
    }

    /// # Safety
    /// It was made from a `T`.
    #[inline]
    unsafe fn get<T>(self) -> T {
        // SAFETY: as the caller promises.
        unsafe { (&raw const self).cast::<T>().read() }
    }
}

/// What a method may take.
pub(crate) trait Argument: Sized {
    #[inline]
    fn pack(self) -> Wire {
        Wire::new(self)
    }

    /// # Safety
    /// The wire is what `pack` gave for the same type, and its borrow is still live.
    #[inline]
    unsafe fn unpack(wire: Wire) -> Self {
        // SAFETY: as the caller promises.
        unsafe { wire.get() }
    }
}

impl<T> Argument for &T {}

impl Argument for &[u8] {
    fn pack(self) -> Wire {
        Wire::new(Slice::from(self))
    }

    unsafe fn unpack(wire: Wire) -> Self {
        // SAFETY: as the caller promises.
        unsafe { wire.get::<Slice<'_, u8>>().get() }
    }
}

#[repr(C)]
struct BytesMut(*mut u8, usize);

impl Argument for &mut [u8] {
    fn pack(self) -> Wire {
        Wire::new(BytesMut(self.as_mut_ptr(), self.len()))
    }

    unsafe fn unpack(wire: Wire) -> Self {
        // SAFETY: as the caller promises.
        unsafe {
            let BytesMut(data, len) = wire.get();
            std::slice::from_raw_parts_mut(data, len)
        }
    }
}

/// What a method may give.
pub(crate) trait Value {
    type Packed;

    fn pack(self) -> Self::Packed;

    /// # Safety
    /// `packed` is what `pack` gave for the same type.
    unsafe fn unpack(packed: Self::Packed, parent: &Lost) -> Self;
}

/// Types whose own layout is fixed.
macro_rules! plain {
    (arguments: $($argument:ty),+; values: $($value:ty),+;) => {
        $(impl Argument for $argument {})+
        $(impl Value for $value {
            type Packed = Self;

            #[inline]
            fn pack(self) -> Self {
                self
            }

            #[inline]
            unsafe fn unpack(packed: Self, _: &Lost) -> Self {
                packed
            }
        })+
    };
}

plain! {
    arguments: bool, u32, u64, Barriers, Format, MapFlags, QueryKind, WriteMode,
        Buffer, Fence, Program, Query, Sampler, Surface, Texture, View;
    values: (), bool, [u32; 2], NonNull<u8>, Counters, Name,
        Buffer, Fence, Program, Query, Sampler, Surface, Texture, View;
}

impl Value for Option<u64> {
    type Packed = [u64; 2];

    fn pack(self) -> [u64; 2] {
        self.map_or([0; 2], |value| [1, value])
    }

    unsafe fn unpack([present, value]: [u64; 2], _: &Lost) -> Self {
        (present != 0).then_some(value)
    }
}

/// A boxed slice, with the size of its elements and the function that frees it.
#[repr(C)]
pub(crate) struct List {
    data: *mut u8,
    len: usize,
    stride: usize,
    free: unsafe extern "C" fn(*mut u8, usize),
}

unsafe extern "C" fn free_list<T>(data: *mut u8, len: usize) {
    // SAFETY: they are the parts of the box that `pack` leaked.
    drop(unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(data.cast::<T>(), len)) });
}

impl<T: Copy> Value for Vec<T> {
    type Packed = List;

    fn pack(self) -> List {
        let len = self.len();
        List { data: Box::into_raw(self.into_boxed_slice()).cast(), len, stride: size_of::<T>(), free: free_list::<T> }
    }

    unsafe fn unpack(list: List, _: &Lost) -> Self {
        // SAFETY: the list holds `len` elements of `stride` bytes, and the seam's structures may be padded with zeros.
        unsafe {
            let items = (0..list.len).map(|i| read_padded(list.data.add(i * list.stride), list.stride)).collect();
            (list.free)(list.data, list.len);
            items
        }
    }
}

/// A failure.
#[repr(C)]
pub(crate) struct Report {
    kind: u32,
    panicked: bool,
    message: List,
    free: unsafe extern "C" fn(*mut Report),
}

/// Null for success.
pub(crate) type Failure = Option<NonNull<Report>>;

unsafe extern "C" fn free_report(report: *mut Report) {
    // SAFETY: `report` leaked this box.
    drop(unsafe { Box::from_raw(report) });
}

#[cold]
fn report(error: Error, panicked: bool) -> Failure {
    let message = Vec::from(error.message()).pack();
    Some(Box::leak(Box::new(Report { kind: error.kind() as u32, panicked, message, free: free_report })).into())
}

#[cold]
fn report_panic(payload: Box<dyn Any + Send>) -> Failure {
    let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    report(Error::new(ErrorKind::DeviceLost, format!("the plugin panicked: {}", text.unwrap_or("no message"))), true)
}

/// # Safety
/// The report is live, and is not used again.
#[cold]
unsafe fn take_report(report: NonNull<Report>, lost: &Lost) -> Error {
    use ErrorKind::*;
    // SAFETY: as the caller promises.
    let (Report { kind, panicked, message, free }, report) = (unsafe { report.read() }, report.as_ptr());
    // SAFETY: each was allocated by the side whose function frees it.
    let message = unsafe {
        free(report);
        Vec::<u8>::unpack(message, lost)
    };
    if panicked {
        lost.set();
    }
    let kind = [OutOfMemory, DeviceLost, SurfaceLost].into_iter().find(|&known| known as u32 == kind);
    Error::new(kind.unwrap_or(Refused), String::from_utf8_lossy(&message))
}

/// What a method may return: a `Result`, or a value that has a default for when the call fails.
pub(crate) trait Reply: Sized {
    type Value: Value;

    fn into_result(self) -> Result<Self::Value>;
    fn succeeded(value: Self::Value) -> Self;
    fn failed(error: Error) -> Self;

    /// The host's half of a call.
    ///
    /// # Safety
    /// `call` passes its pointer on to [`answer`] for the same type, and returns what that does.
    #[inline(always)]
    unsafe fn receive(lost: &Lost, call: impl FnOnce(*mut ()) -> Failure) -> Self {
        let mut out = MaybeUninit::<<Self::Value as Value>::Packed>::zeroed();
        match call(out.as_mut_ptr().cast()) {
            // SAFETY: `answer` has written the value.
            None => Self::succeeded(unsafe { Value::unpack(out.assume_init(), lost) }),
            // SAFETY: `answer` has handed the report over.
            Some(report) => Self::failed(unsafe { take_report(report, lost) }),
        }
    }
}

impl<T: Value> Reply for Result<T> {
    type Value = T;

    #[inline]
    fn into_result(self) -> Self {
        self
    }

    #[inline]
    fn succeeded(value: T) -> Self {
        Ok(value)
    }

    #[inline]
    fn failed(error: Error) -> Self {
        Err(error)
    }
}

impl<T: Value + Default> Reply for T {
    type Value = T;

    fn into_result(self) -> Result<T> {
        Ok(self)
    }

    fn succeeded(value: T) -> T {
        value
    }

    fn failed(error: Error) -> T {
        log::debug!("{error}");
        T::default()
    }
}

/// The plugin's half of a call. No panic gets past it.
///
/// # Safety
/// `out` has room for the packed value.
#[inline]
pub(crate) unsafe fn answer<R: Reply>(out: *mut (), method: impl FnOnce() -> R) -> Failure {
    match catch_unwind(AssertUnwindSafe(|| method().into_result())) {
        Ok(Ok(value)) => {
            // SAFETY: as the caller promises.
            unsafe { out.cast::<<R::Value as Value>::Packed>().write(Value::pack(value)) };
            None
        }
        Ok(Err(error)) => report(error, false),
        Err(payload) => report_panic(payload),
    }
}
