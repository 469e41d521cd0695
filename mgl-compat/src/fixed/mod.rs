//! Fixed function as generated shaders.
//!
//! The vertex and the fragment stage are separate programs, each keyed by the state that changes its code, so either
//! can stand beside an application's shader. They go through core's ordinary compiler and caches.

mod fragment;
mod glsl;
mod stages;
mod textures;
mod uniforms;
mod vertex;

pub(crate) use fragment::{IMAGE_UNIT, ImagePart};
pub(crate) use stages::{Geometry, Stages};
pub(crate) use vertex::BACK_COLOR_LOCATIONS;
