//! The stages before rasterisation as compute shaders, for devices that lack geometry or tessellation stages, transform
//! feedback, or stores from a vertex shader. It also counts what the device's queries cannot.
//!
//! [`wrap`] puts a layer before such a device that offers those features, so neither core nor the lowerings know that
//! they are missing. [`split`] rewrites a program that needs one of them: each early stage becomes a kernel, and a new
//! vertex stage hands their results to the rasteriser. The layer runs the kernels before each draw of such a program,
//! and passes every other draw straight on.
//!
//! Vertices never leave the device. A few counts do, and the draw waits for them: the arguments of an indirect draw,
//! the sizes of tessellated patches, and, while feedback or a primitive query runs, the number that a geometry
//! stage or primitive restart left.
//!
//! A device without compute shaders gets transform feedback and a geometry stage in another way, from the plain capture
//! of points that OpenGL ES 3.0 has.

#![forbid(unsafe_code)]

mod plan;
mod run;
mod split;

use serde::{Deserialize, Serialize};

pub use run::{DECODE_ATTRIBUTE, attach, offer, wrap};
pub use split::{Request, is_needed, plan_dispatches, split};

bitflags::bitflags! {
    /// The features that a device has only through the layer.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Staged: u16 {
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
        /// There are kernels, so stages may have more outputs and vertices than the device's.
        const KERNELS = 1 << 7;
        /// Counting primitives while nothing captures them.
        const COUNTING = 1 << 8;
        /// More geometry inputs than the 64 components that every geometry stage takes.
        const GEOMETRY_INPUTS = 1 << 9;
        /// Pipeline statistics, but for fragment invocations, which only the fragment stage can count.
        const STATISTICS = 1 << 10;
        /// There are no compute shaders, so a vertex stage replays the geometry stage.
        const REPLAY = 1 << 11;
    }
}

/// What a draw needs known of its primitives that the device cannot tell. Anything but the default stages it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Primitives {
    /// A query counts what a geometry or tessellation stage takes or makes.
    pub counted: bool,
}
