//! The commands, as one trait for each chapter of the specification.
//!
//! A command that lists can hold gives its effect to [`Layer::command`](crate::Layer::command) as a closure, so
//! recording needs no second description of it.

mod accumulation;
mod arrays;
mod attribute_stack;
mod drawing;
mod evaluators;
mod fragments;
mod lists;
mod pixels;
mod queries;
mod selection;
mod shading;
mod transforms;
mod vertices;

pub(crate) use accumulation::AccumBuffer;
pub(crate) use attribute_stack::{SavedAttributes, SavedClientAttributes};

pub(crate) mod api {
    pub use super::accumulation::{AccumOperation, Accumulation};
    pub use super::arrays::{ClientArray, ClientArrays, InterleavedFormat};
    pub use super::attribute_stack::{AttributeGroups, AttributeStacks, ClientAttributeGroups};
    pub use super::drawing::{ArrayDraw, Drawing};
    pub use super::evaluators::Evaluators;
    pub use super::lists::DisplayLists;
    pub use super::pixels::{CopyType, RasterOperations};
    pub use super::queries::LegacyState;
    pub use super::selection::Selection;
    pub use super::shading::Shading;
    pub use super::transforms::Transforms;
    pub use super::vertices::Vertices;

    macro_rules! chapters {
        ($($chapter:ident)+) => {
            /// All that the compatibility profile adds to [`Gl`](mgl_core::Gl). It works as `dyn Compatibility`.
            ///
            /// While a list is open, a command that lists can hold reports its errors when the list is called.
            pub trait Compatibility: $($chapter +)+ {}

            impl Compatibility for crate::Layer<'_> {}
            $(impl $chapter for crate::Layer<'_> {})+
        };
    }

    chapters! {
        Vertices ClientArrays Drawing Transforms Shading RasterOperations Accumulation Evaluators Selection DisplayLists
        AttributeStacks LegacyState
    }
}
