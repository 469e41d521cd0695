//! The macro that turns a trait into a table of C functions.

/// Declares traits, and for each: its table, the plugin's functions that fill it, and the host's implementation that
/// calls through it; and a trait for layers around it. A method's place in its trait is its place in the table, so new
/// ones go at the end.
///
/// `$(@$x:tt)?` never matches; it lets a keyword that is optional be repeated in the output.
macro_rules! seam {
    ($(
        $(#[$doc:meta])*
        pub trait $name:ident: $bound:ident $(+ $bounds:ident)* in $table:ident, $layer:ident through $deref:ident {$(
            $(#[$method_doc:meta])*
            $(unsafe $(@$u:tt)?)? fn $method:ident(
                &$(mut $(@$m:tt)?)? self $(, $argument:ident: $ty:ty)* $(,)?
            ) $(-> $reply:ty)?;
        )+}
    )+) => {$(
        $(#[$doc])*
        pub trait $name: $bound $(+ $bounds)* {$(
            $(#[$method_doc])*
            $(unsafe $(@$u)?)? fn $method(&$(mut $(@$m)?)? self $(, $argument: $ty)*) $(-> $reply)?;
        )+

            /// Puts it behind a table that is made for its own type, so that no vtable is passed on the way in.
            #[doc(hidden)]
            fn into_remote(self: Box<Self>) -> $crate::plugin::object::Remote<dyn $name>
            where
                Self: 'static,
            {
                // SAFETY: the table is for this type.
                unsafe { $crate::plugin::object::Remote::local(self, const { &$table::Table::of::<Self>() }) }
            }
        }

        #[doc = concat!("Stands in front of a [`", stringify!($name), "`], and passes on each call that it does not override.")]
        #[allow(clippy::missing_safety_doc)]
        pub trait $layer: $bound $(+ $bounds)* + Sized + 'static {
            /// Puts this layer in front of `inner`, which is a `Box` or, where no method is `&mut`, an `Arc`.
            fn wrap(self, inner: impl std::ops::$deref<Target = dyn $name> + $bound $(+ $bounds)* + 'static) -> Box<dyn $name> {
                Box::new($table::Layered(self, inner))
            }

            $(#[doc = concat!("Stands for [`", stringify!($name), "::", stringify!($method), "`], under its contract.")]
            $(unsafe $(@$u)?)? fn $method(
                &$(mut $(@$m)?)? self, inner: &$(mut $(@$m)?)? dyn $name $(, $argument: $ty)*
            ) $(-> $reply)? {
                $(
                    // SAFETY: the caller's promises are passed on.
                    unsafe $(@$u)?
                )? { inner.$method($($argument),*) }
            })+
        }

        pub(crate) mod $table {
            use super::*;
            use $crate::plugin::object::{Interface, Remote};
            use $crate::plugin::wire::{self, Argument, Failure, Wire};

            #[cfg(test)]
            pub(crate) const METHODS: &[&str] = &[$(stringify!($method)),+];

            pub(crate) struct Layered<L, P>(pub(crate) L, pub(crate) P);

            impl<L: $layer, P: std::ops::$deref<Target = dyn $name> + $bound $(+ $bounds)*> $name for Layered<L, P> {$(
                $(unsafe $(@$u)?)? fn $method(&$(mut $(@$m)?)? self $(, $argument: $ty)*) $(-> $reply)? {
                    $(
                        // SAFETY: the caller's promises are passed on.
                        unsafe $(@$u)?
                    )? { self.0.$method(&$(mut $(@$m)?)? *self.1 $(, $argument)*) }
                }
            )+}

            #[derive(Clone, Copy)]
            #[repr(C)]
            pub struct Table {
                $(pub(crate) $method: Option<unsafe extern "C" fn(*mut (), $($argument: Wire,)* *mut ()) -> Failure>,)+
            }

            impl Table {
                pub(super) const fn of<T: $name + ?Sized>() -> Self {
                    Self { $($method: Some($method::<T>),)+ }
                }
            }

            $(pub(crate) unsafe extern "C" fn $method<T: $name + ?Sized>(
                this: *mut (), $($argument: Wire,)* out: *mut ()
            ) -> Failure {
                // SAFETY: the only caller is the same method of `Remote`. It borrows the object as the method's
                // receiver does, packs arguments of these types, and passes room for the reply.
                unsafe {
                    let this = &$(mut $(@$m)?)? **this.cast::<Box<T>>();
                    wire::answer(out, || this.$method($(<$ty as Argument>::unpack($argument)),*))
                }
            })+

            // SAFETY: `Table` is nothing but optional function pointers.
            unsafe impl Interface for dyn $name {
                type Table = Table;
            }

            impl $name for Remote<dyn $name> {$(
                #[inline(always)]
                $(unsafe $(@$u)?)? fn $method(&$(mut $(@$m)?)? self $(, $argument: $ty)*) $(-> $reply)? {
                    // SAFETY: the function is the plugin's twin of this method, for the same arguments and reply.
                    unsafe {
                        self.call(stringify!($method), self.table.$method, |function, this, out| {
                            function(this, $($argument.pack(),)* out)
                        })
                    }
                })+

                fn into_remote(self: Box<Self>) -> Self {
                    *self
                }
            }
        }
    )+};
}

pub(crate) use seam;
