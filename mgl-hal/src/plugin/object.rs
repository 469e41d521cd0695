//! Trait objects that cross the boundary.

use std::mem::{ManuallyDrop, MaybeUninit};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::wire::{self, Failure, Reply, Value};
use crate::{Draw, Error, ErrorKind, Queue, Result, Update};

/// A trait of the seam, as `dyn Trait`.
///
/// # Safety
/// Zeros are a valid `Table`, and so is any run of whole entries with zeros after it.
pub unsafe trait Interface: 'static {
    type Table: Copy + 'static;
}

/// A boxed trait object as the plugin hands it over.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Object {
    pub(super) this: *mut (),
    drop: unsafe extern "C" fn(*mut ()) -> Failure,
    table: *const u8,
    pub(super) table_size: usize,
}

/// Whether a panic has left a device, with all its queues, in an unknown state.
#[derive(Clone, Default)]
pub(crate) struct Lost {
    flag: Arc<AtomicBool>,
    /// Only a backend is not, so that it can still open a new device.
    can_be_lost: bool,
}

impl Lost {
    fn of_new_device() -> Self {
        Self { flag: Arc::default(), can_be_lost: true }
    }

    pub(super) fn set(&self) {
        self.flag.store(self.can_be_lost, Ordering::Relaxed);
    }

    #[inline]
    fn is_set(&self) -> bool {
        self.flag.load(Ordering::Relaxed)
    }
}

/// The host's end of a plugin's object.
pub struct Remote<I: Interface + ?Sized> {
    pub(super) object: Object,
    pub(super) lost: Lost,
    pub(crate) table: I::Table,
}

// SAFETY: it stands for a `Box<I>`.
unsafe impl<I: Interface + Send + ?Sized> Send for Remote<I> {}
// SAFETY: it stands for a `Box<I>`.
unsafe impl<I: Interface + Sync + ?Sized> Sync for Remote<I> {}

impl<I: Interface + ?Sized> Remote<I> {
    /// An object of this library.
    ///
    /// # Safety
    /// The table's functions take a `Box<T>`, and `T` is as `Send` and `Sync` as `I`.
    pub(crate) unsafe fn local<T: ?Sized + 'static>(object: Box<T>, table: &'static I::Table) -> Self {
        let object = Object {
            this: Box::into_raw(Box::new(object)).cast(),
            drop: drop_object::<T>,
            table: std::ptr::from_ref(table).cast(),
            table_size: size_of::<I::Table>(),
        };
        Self { object, lost: Lost::of_new_device(), table: *table }
    }

    /// Hands the object over to another library.
    fn send(self) -> Object {
        let this = ManuallyDrop::new(self);
        // SAFETY: the field is not used again.
        drop(unsafe { std::ptr::read(&this.lost) });
        this.object
    }

    /// # Safety
    /// `object` is what [`send`](Self::send) gave for the same trait.
    unsafe fn receive(object: Object, lost: Lost) -> Self {
        // SAFETY: the table has that many bytes, and `Interface` allows the padding.
        Self { object, lost, table: unsafe { read_padded(object.table, object.table_size) } }
    }

    /// Calls an entry of the table, if it is there and the device is not lost.
    ///
    /// # Safety
    /// `call`, given the object and room for the reply, answers with an `R`.
    #[inline(always)]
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

unsafe extern "C" fn drop_object<T: ?Sized>(this: *mut ()) -> Failure {
    // SAFETY: `Remote::local` boxed it, and its `Remote` calls this once. The reply is empty.
    unsafe { wire::answer(&mut (), || drop(Box::from_raw(this.cast::<Box<T>>()))) }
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
                self.into_remote().send()
            }

            unsafe fn unpack(packed: Object, parent: &Lost) -> Self {
                let lost: fn(&Lost) -> Lost = $lost;
                // SAFETY: as the caller promises.
                Box::new(unsafe { Remote::<dyn crate::$name>::receive(packed, lost(parent)) })
            }
        }
    )+};
}

objects! {
    Backend: |_| Lost::default();
    Device: |_| Lost::of_new_device();
    Queue: Lost::clone;
}

/// A queue whose every command is one indirect call, whether it is in this library or in a plugin. Through a
/// `Box<dyn Queue>`, a plugin's takes two. As across a plugin's boundary, a panic loses the device.
pub struct DirectQueue(pub(super) Remote<dyn Queue>);

impl DirectQueue {
    /// [`Queue::draw`]. Through `Deref` the compiler finds the callee too late to inline it.
    #[inline(always)]
    pub fn draw(&mut self, update: &Update<'_>, draw: &Draw<'_>) -> Result<()> {
        self.0.draw(update, draw)
    }
}

impl From<Box<dyn Queue>> for DirectQueue {
    fn from(queue: Box<dyn Queue>) -> Self {
        Self(queue.into_remote())
    }
}

// Where these are inlined the vtable is a constant, so a command is a direct call of `Remote`'s method.
impl std::ops::Deref for DirectQueue {
    type Target = dyn Queue;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl std::ops::DerefMut for DirectQueue {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
