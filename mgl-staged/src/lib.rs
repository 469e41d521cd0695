//! The stages before rasterisation as compute shaders, for devices that lack geometry or tessellation stages, transform
//! feedback, or stores from a vertex shader.
//!
//! [`wrap`] puts a layer before such a device that offers those features, so neither core nor the lowerings know that
//! they are missing. [`split`] rewrites a program that needs one of them: each early stage becomes a kernel, and a new
//! vertex stage hands their results to the rasteriser. The layer runs the kernels before each draw of such a program,
//! and passes every other draw straight on.
//!
//! Vertices never leave the device. A few counts do, and the draw waits for them: the arguments of an indirect draw,
//! the number of tessellated primitives, and, while feedback or a primitive query runs, the number that a geometry
//! stage or primitive restart left.

#![forbid(unsafe_code)]

mod plan;
mod run;
mod split;

use serde::{Deserialize, Serialize};

pub use run::{attach, wrap};
pub use split::{Request, is_needed, split};

bitflags::bitflags! {
    /// The features that a device has only through the layer.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Staged: u8 {
        /// The geometry stage, and `gl_PrimitiveID` in the fragment stage.
        const GEOMETRY = 1;
        /// The tessellation stages.
        const TESSELLATION = 1 << 1;
        /// Transform feedback.
        const FEEDBACK = 1 << 2;
        /// Vertex streams.
        const STREAMS = 1 << 3;
        /// Storage blocks and images before rasterisation.
        const STORES = 1 << 4;
        /// `gl_PointSize` after the vertex stage.
        const POINT_SIZE = 1 << 5;
        /// `gl_Layer` before the geometry stage.
        const LAYER = 1 << 6;
    }
}
