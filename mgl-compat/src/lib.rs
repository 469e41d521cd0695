//! OpenGL's compatibility profile, as a layer over [`mgl_core`].
//!
//! A [`Layer`] joins a context of that profile with a [`LayerState`], and implements [`Compatibility`]. Fixed function
//! becomes generated shaders, runs of `glBegin` and `glEnd` become one draw, and display lists keep their vertices in
//! buffers. Core contexts never meet this crate, and the backends know nothing of it.
//!
//! ```
//! use mgl_compat::prelude::*;
//! use mgl_core::{Profile, prelude::*};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mut context = Context::builder().profile(Profile::Compatibility).headless(4, 4)?;
//! let mut state = LayerState::new(&mut context)?;
//! let mut gl = Layer::new(&mut context, &mut state);
//!
//! gl.attribute(Attribute::COLOR, [0.0, 1.0, 0.0, 1.0])?;
//! gl.rect([-1.0, -1.0], [1.0, 1.0])?;
//!
//! let mut pixel = [0; 4];
//! gl.core()?.read_pixels(0, 0, 1, 1, PixelsMut::rgba8(&mut pixel))?;
//! assert_eq!(pixel, [0, 255, 0, 255]);
//! # Ok(())
//! # }
//! ```
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod batch;
mod commands;
mod fixed;
mod geometry;
mod layer;
mod list;
mod math;
mod software;
mod state;

pub use commands::api::*;
pub use geometry::Attribute;
pub use layer::{Layer, LayerState, Listable};
pub use list::ListMode;
pub use math::Matrix;
pub use mgl_state::pixels::PixelMap;
pub use software::{FeedbackType, RenderMode, Report};
pub use state::{
    FogParameter, GridAxis, LightModelParameter, LightParameter, MAX_LIGHTS, MAX_TEXTURE_UNITS, MapAxis, MapQuery,
    MapTarget, MaterialParameter, MatrixMode, ParameterName, PointParameter, ShadeModel, Switch, TexCoord,
    TexEnvParameter, TexGenParameter,
};

/// Every trait and type of the layer.
pub mod prelude {
    pub use crate::*;
}
