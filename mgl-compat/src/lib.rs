//! OpenGL's compatibility profile, as a layer over [`mgl_core`].
//!
//! A [`CompatContext`] wraps a context of that profile, and implements [`Compatibility`]. Fixed function becomes
//! generated shaders, runs of `glBegin` and `glEnd` become one draw, and display lists keep their vertices in buffers.
//! Core contexts never meet this crate, and the backends know nothing of it.
//!
//! ```
//! use mgl_compat::prelude::*;
//! use mgl_core::{Profile, prelude::*};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mut gl = CompatContext::new(Context::builder().profile(Profile::Compatibility).headless(4, 4)?)?;
//!
//! let square = gl.gen_lists(1)?;
//! gl.new_list(square, ListMode::Compile)?;
//! gl.rect([-1.0, -1.0], [1.0, 1.0])?;
//! gl.end_list()?;
//!
//! gl.set_switch(Switch::Lighting, true)?;
//! gl.material(Face::Front, MaterialParameter::Emission([0.0, 1.0, 0.0, 1.0]))?;
//! gl.light_model(LightModelParameter::Ambient([0.0; 4]))?;
//! gl.call_list(square)?;
//!
//! let mut pixel = [0; 4];
//! gl.core()?.read_pixels(0, 0, 1, 1, PixelsMut::rgba8(&mut pixel))?;
//! assert_eq!(pixel, [0, 255, 0, 255]);
//! # Ok(())
//! # }
//! ```
#![forbid(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations)]

mod batch;
mod commands;
mod context;
mod fixed;
mod geometry;
mod layer;
mod list;
mod list_table;
mod math;
mod software;
mod state;

#[doc(inline)]
pub use prelude::*;

/// Every trait and type of the layer, for `use mgl_compat::prelude::*`.
pub mod prelude {
    pub use crate::commands::api::*;
    pub use crate::context::CompatContext;
    pub use crate::geometry::Attribute;
    pub use crate::list::ListMode;
    pub use crate::software::{FeedbackType, RenderMode, Report};
    pub use crate::state::{
        ColorControl, CombineFunction, CombineOperand, CombineSource, FogDistance, FogMode, FogParameter, FogSource,
        GridAxis, LightModelParameter, LightParameter, MapAxis, MapQuery, MapTarget, MaterialColor, MaterialParameter,
        MatrixMode, PointSizeParameter, ShadeModel, Switch, TexCoord, TexEnvMode, TexEnvParameter, TexGenMode,
        TexGenParameter,
    };
    pub use mgl_state::pixels::PixelMap;
}

/// What mgl's C entry points need beyond the traits. It may change in any release.
#[doc(hidden)]
pub mod raw {
    pub use crate::layer::{Layer, LayerState, Listable};
    pub use crate::state::{Numbers, Parameter};
}

use layer::Layer;
use math::Matrix;
