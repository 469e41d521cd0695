//! Desktop shaders in; reflection and device shaders out.
//!
//! Three pure functions do the work: [`compile`] makes a shader object, [`link`] makes a program and its
//! [`Reflection`], and [`generate`] writes one variant of a program for one device.
//!
//! ```
//! use mgl_transpile::*;
//!
//! let source = b"#version 330\nin vec4 corner;\nvoid main() { gl_Position = corner; }";
//! let shader = compile(ShaderStage::Vertex, source, &CompileOptions::default()).shader.unwrap();
//! let program = link(&[shader], &LinkOptions::default())?;
//! assert_eq!(program.reflection.inputs[0].name, "corner");
//!
//! let device = generate(&Stages::of(&program), &VariantKey::default(), &Target::new(Language::Essl300))?;
//! assert!(matches!(&device.stages[0].1, Code::Essl(text) if text.starts_with("#version 300 es")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod device_program;
mod fp64;
mod generate;
mod image_format;
mod key;
mod link;
mod lower;
mod merge;
mod place;
mod reflect;
mod shader;
mod stages;
mod target;
mod varying;

pub use device_program::*;
pub use generate::{GenerateError, generate, generate_traced};
pub use image_format::ImageFormat;
pub use key::*;
pub use link::{LinkError, LinkOptions, Linked, MAX_SHADER_OBJECTS, link, link_compiled};
pub use merge::*;
pub use mgl_glsl::{Extensions, Limits, Options as CompileOptions, StageLimits};
pub use mgl_state::program::{Reflection, ShaderStage};
use shader::api_stage;
pub use shader::{Compiled, Shader, SpecializeError, compile, compile_wgsl, specialize};
pub use stages::{Stages, sensitivity, validate_interfaces};
pub use target::*;
