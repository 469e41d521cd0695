//! Trait objects that cross the boundary.

use std::mem::MaybeUninit;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::wire::{self, Failure, Reply, Value};
use crate::{Error, ErrorKind};

/// A trait of the seam, as `dyn Trait`.
///
/// # Safety
/// Zeros are a valid `Table`, and so is any run of whole entries with zeros after it.
pub(crate) unsafe trait Interface: 'static {
    type Table: Copy + 'static;
    const TABLE: &'static Self::Table;

    fn boxed(remote: Remote<Self>) -> Box<Self>;
}

/// A boxed trait object as the plugin hands it over.
#[repr(C)]
pub(crate) struct Object {
    this: *mut (),
    drop: unsafe extern "C" fn(*mut ()) -> Failure,
    table: *const u8,
    pub(super) table_size: usize,
}

/// Whether a panic has left a device, with all its queues, in an unknown state. A backend has none, so that it can
/// still open a new device.
#[derive(Clone, Default)]
pub(crate) struct Lost(Option<Arc<AtomicBool>>);

impl Lost {
    pub(super) fn set(&self) {
        self.0.iter().for_each(|flag| flag.store(true, Ordering::Relaxed));
    }

    #[inline]
    fn is_set(&self) -> bool {
        self.0.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed))
    }
}

/// The host's end of a plugin's object.
pub(crate) struct Remote<I: Interface + ?Sized> {
    object: Object,
    lost: Lost,
    pub(crate) table: I::Table,
}

// SAFETY: it stands for a `Box<I>`.
unsafe impl<I: Interface + Send + ?Sized> Send for Remote<I> {}
// SAFETY: it stands for a `Box<I>`.
unsafe impl<I: Interface + Sync + ?Sized> Sync for Remote<I> {}

impl<I: Interface + ?Sized> Remote<I> {
    /// Calls an entry of the table, if it is there and the device is not lost.
    ///
    /// # Safety
    /// `call`, given the object and room for the reply, answers with an `R`.
    #[inline]
    pub(crate) unsafe fn call<F, R: Reply>(
        &self,
        name: &str,
        function: Option<F>,
        call: impl FnOnce(F, *mut (), *mut ()) -> Failure,
    ) -> R {
        match function {
            // SAFETY: as the caller promises.
            Some(function) if !self.lost.is_set() => unsafe {
                R::receive(&self.lost, |out| call(function, self.object.this, out))
            },
            _ => R::failed(unavailable(name, &self.lost)),
        }
    }
}

#[cold]
fn unavailable(name: &str, lost: &Lost) -> Error {
    if lost.is_set() {
        Error::new(ErrorKind::DeviceLost, "the plugin has panicked")
    } else {
        Error::refused(format!("the plugin is too old to have `{name}`; update it"))
    }
}

impl<I: Interface + ?Sized> Drop for Remote<I> {
    fn drop(&mut self) {
        // SAFETY: the function came with the object, which is not used again.
        unsafe { <()>::receive(&self.lost, |_| (self.object.drop)(self.object.this)) }
    }
}

unsafe extern "C" fn drop_object<I: ?Sized>(this: *mut ()) -> Failure {
    // SAFETY: `send` boxed it, and its `Remote` calls this once. The reply is empty.
    unsafe { wire::answer(&mut (), || drop(Box::from_raw(this.cast::<Box<I>>()))) }
}

pub(super) fn send<I: Interface + ?Sized>(object: Box<I>) -> Object {
    Object {
        this: Box::into_raw(Box::new(object)).cast(),
        drop: drop_object::<I>,
        table: std::ptr::from_ref(I::TABLE).cast(),
        table_size: size_of::<I::Table>(),
    }
}

/// # Safety
/// `object` is what [`send`] gave for the same trait.
unsafe fn receive<I: Interface + ?Sized>(object: Object, lost: Lost) -> Box<I> {
    // SAFETY: the table has that many bytes, and `Interface` allows the padding.
    let table = unsafe { read_padded(object.table, object.table_size) };
    I::boxed(Remote { object, lost, table })
}

/// Reads a `T` as another release knows it.
///
/// # Safety
/// `source` has `size` bytes, which with zeros after them begin a valid `T`.
pub(super) unsafe fn read_padded<T>(source: *const u8, size: usize) -> T {
    let mut value = MaybeUninit::<T>::zeroed();
    // SAFETY: as the caller promises.
    unsafe {
        value.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(source, size.min(size_of::<T>()));
        value.assume_init()
    }
}

macro_rules! objects {
    ($($name:ident: $lost:expr;)+) => {$(
        impl Value for Box<dyn crate::$name> {
            type Packed = Object;

            fn pack(self) -> Object {
                send(self)
            }

            unsafe fn unpack(packed: Object, parent: &Lost) -> Self {
                let lost: fn(&Lost) -> Lost = $lost;
                // SAFETY: as the caller promises.
                unsafe { receive(packed, lost(parent)) }
            }
        }
    )+};
}

objects! {
    Backend: |_| Lost::default();
    Device: |_| Lost(Some(Arc::default()));
    Queue: Lost::clone;
}
