//! The commands, as one trait for each chapter of the specification.
//!
//! A command that lists can hold gives its effect to `Layer::command` as a closure, so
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
mod rectangle;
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
    pub use super::lists::{CoreCommand, DisplayLists};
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
            /// A command that fails changes nothing, and its error names the cause. Most are an `InvalidOperation`
            /// inside a primitive. While a list is open, one that lists can hold gives its errors when the list is called.
            pub trait Compatibility: $($chapter +)+ {
                /// The commands that both profiles have, once the primitives that wait are drawn. Fails inside a
                /// primitive.
                ///
                /// They take effect at once: [`DisplayLists::core_command`] puts one into a list, and draws go through
                /// [`Drawing`].
                fn core(&mut self) -> mgl_state::Result<&mut mgl_core::Context> {
                    let mut layer = self.layer();
                    layer.settled()?;
                    Ok(layer.gl)
                }
            }

            impl Compatibility for crate::CompatContext {}
            $(impl $chapter for crate::CompatContext {} impl $chapter for crate::Layer<'_> {})+
        };
    }

    chapters! {
        Vertices ClientArrays Drawing Transforms Shading RasterOperations Accumulation Evaluators Selection DisplayLists
        AttributeStacks LegacyState
    }
}
