//! Desktop shaders in; reflection and device shaders out.

mod device_program;
mod image_format;
mod key;
mod target;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use device_program::*;
pub use image_format::ImageFormat;
pub use key::*;
pub use mgl_glsl::{Extensions, Limits, Options as CompileOptions, StageLimits};
pub use mgl_state::program::{Reflection, ShaderStage};
use serde::{Deserialize, Serialize};
pub use target::*;

/// A compiled shader object.
#[derive(Debug)]
pub struct Shader {
    stage: ShaderStage,
}

impl Shader {
    /// Its stage.
    pub fn stage(&self) -> ShaderStage {
        self.stage
    }
}

/// The outcome of a compilation.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// The shader, unless there was an error.
    pub shader: Option<Arc<Shader>>,
    /// The info log.
    pub log: String,
}

/// Compiles GLSL.
pub fn compile(_stage: ShaderStage, _source: &[u8], _options: &CompileOptions) -> Compiled {
    Compiled { shader: None, log: "not built".into() }
}

/// Why `glSpecializeShader` failed. The text is the info log.
#[derive(Clone, Debug, thiserror::Error)]
pub enum SpecializeError {
    /// The module has no such entry point or constant, which is `GL_INVALID_VALUE`.
    #[error("{0}")]
    NotFound(String),
    /// The module is invalid or unsupported.
    #[error("{0}")]
    Invalid(String),
}

/// Makes a shader of one entry point of a SPIR-V module. `constants` are pairs of id and value.
pub fn specialize(
    _stage: ShaderStage,
    _binary: &[u8],
    _entry_point: &str,
    _constants: &[(u32, u32)],
) -> Result<Arc<Shader>, SpecializeError> {
    Err(SpecializeError::Invalid("not built".into()))
}

/// Compiles one entry point of a WGSL module. The shader links as SPIR-V does.
pub fn compile_wgsl(_stage: ShaderStage, _source: &str, _entry_point: &str) -> Compiled {
    Compiled { shader: None, log: "not built".into() }
}

/// Everything besides the shaders that a link depends on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LinkOptions {
    /// `glBindAttribLocation`.
    pub attribute_locations: BTreeMap<String, u32>,
    /// `glBindFragDataLocationIndexed`: the colour number and the index.
    pub fragment_locations: BTreeMap<String, (u32, u32)>,
    /// `glTransformFeedbackVaryings`.
    pub feedback_varyings: Vec<String>,
    /// Whether its mode is `GL_SEPARATE_ATTRIBS`.
    pub feedback_separate: bool,
    /// `GL_PROGRAM_SEPARABLE`.
    pub separable: bool,
    /// The limits, the profile and the strictness, as for compiling.
    pub context: CompileOptions,
}

/// A linked program.
#[derive(Debug)]
pub struct Linked {
    /// What the API can ask of it.
    pub reflection: Arc<Reflection>,
    /// Warnings.
    pub log: String,
}

/// Why a link failed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{log}")]
pub struct LinkError {
    /// The info log.
    pub log: String,
}

/// Links shader objects and reflects the program.
pub fn link(_shaders: &[Arc<Shader>], _options: &LinkOptions) -> Result<Linked, LinkError> {
    Err(LinkError { log: "not built".into() })
}

/// The program that supplies each stage, by [`ShaderStage::index`]. A program that lacks its stage counts as none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stages<'a>(pub [Option<&'a Linked>; ShaderStage::COUNT]);

impl<'a> Stages<'a> {
    /// Every stage of one program.
    pub fn of(program: &'a Linked) -> Self {
        Self([Some(program); ShaderStage::COUNT])
    }
}

/// Checks that the interfaces between separable programs match, for `glValidateProgramPipeline`.
pub fn validate_interfaces(_stages: &Stages) -> Result<(), LinkError> {
    Ok(())
}

/// What of a key can change the code of these stages.
pub fn sensitivity(_stages: &Stages, _target: &Target) -> Sensitivity {
    Sensitivity::default()
}

/// Why a device cannot run a program.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct GenerateError(pub String);

/// Writes one variant of a program for a device. The compute stage is generated only if there is no other.
pub fn generate(stages: &Stages, key: &VariantKey, target: &Target) -> Result<DeviceProgram, GenerateError> {
    generate_traced(stages, key, target, &mut |_, _, _| {})
}

/// As [`generate`], and calls `trace` after each pass with the pass's name, the stage and its IR.
pub fn generate_traced(
    _stages: &Stages,
    _key: &VariantKey,
    _target: &Target,
    _trace: &mut dyn FnMut(&str, ShaderStage, &dyn std::fmt::Display),
) -> Result<DeviceProgram, GenerateError> {
    Err(GenerateError("not built".into()))
}
