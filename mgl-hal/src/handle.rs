//! The names of a backend's objects.

use std::num::NonZeroU64;

/// A slot and its generation. A handle is never handed out twice, so caches may key on it.
pub trait Handle: Copy + Eq {
    /// The handle of this slot and generation, which is less than `u32::MAX`.
    fn new(slot: u32, generation: u32) -> Self;
    /// A small number, reused after the object is destroyed.
    fn slot(self) -> usize;
    /// How often the slot was used before.
    fn generation(self) -> u32;
}

/// Generations count from 1 in the high word, so that the low word is the slot as it stands.
const FIRST: NonZeroU64 = NonZeroU64::new(1 << 32).unwrap();

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident,)+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $name(NonZeroU64);

        /// These are for mgl's own crates, which keep handles in atomic words.
        #[doc(hidden)]
        impl $name {
            #[inline]
            pub fn to_bits(self) -> u64 {
                self.0.get()
            }

            /// The handle that gave these bits; `None` for 0.
            #[inline]
            pub fn from_bits(bits: u64) -> Option<Self> {
                NonZeroU64::new(bits).map(Self)
            }
        }

        impl Handle for $name {
            #[inline]
            fn new(slot: u32, generation: u32) -> Self {
                Self(FIRST.saturating_add(u64::from(generation) << 32 | u64::from(slot)))
            }

            #[inline]
            fn slot(self) -> usize {
                self.0.get() as u32 as usize
            }

            #[inline]
            fn generation(self) -> u32 {
                (self.0.get() >> 32) as u32 - 1
            }
        }
    )+};
}

handles! {
    /// A buffer.
    Buffer,
    /// A texture.
    Texture,
    /// A texture or buffer as a shader sees it.
    View,
    /// A sampler.
    Sampler,
    /// A linked set of shaders.
    Program,
    /// A point in one queue's commands that any queue or thread may wait for.
    Fence,
    /// A counter or timer, which belongs to one queue.
    Query,
    /// A window that can be presented to.
    Surface,
}
