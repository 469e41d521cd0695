//! The names of objects, each kind its own type.

use std::num::NonZeroU32;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident,)+) => {$(
        $(#[$doc])*
        ///
        /// A handle is only a name. Using it after its object is deleted is an error, or reaches a newer object.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $name(pub(crate) NonZeroU32);

        impl $name {
            /// The handle with this GL name; `None` for 0.
            #[inline]
            pub const fn from_name(name: u32) -> Option<Self> {
                match NonZeroU32::new(name) {
                    Some(name) => Some(Self(name)),
                    None => None,
                }
            }

            /// The GL name.
            #[inline]
            pub const fn name(self) -> u32 {
                self.0.get()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }
    )+};
}

handles! {
    /// A buffer object.
    Buffer,
    /// A texture object.
    Texture,
    /// A sampler object.
    Sampler,
    /// A renderbuffer object.
    Renderbuffer,
    /// A framebuffer object.
    Framebuffer,
    /// A vertex array object.
    VertexArray,
    /// A shader object.
    Shader,
    /// A program object.
    Program,
    /// A program pipeline object.
    ProgramPipeline,
    /// A query object.
    Query,
    /// A transform feedback object.
    TransformFeedback,
    /// A sync object. Its name is what C sees as a `GLsync`.
    Fence,
}
