//! Shader objects, from GLSL, SPIR-V or WGSL.

use std::sync::Arc;

use mgl_ir::{Module, Stage};
use mgl_spirv::ReadError;

use crate::{CompileOptions, ShaderStage};

/// A compiled shader object.
#[derive(Debug)]
pub struct Shader {
    pub(crate) module: Module,
}

impl Shader {
    /// Its stage.
    pub fn stage(&self) -> ShaderStage {
        api_stage(&self.module)
    }
}

/// GL's name for a module's stage.
pub(crate) fn api_stage(module: &Module) -> ShaderStage {
    ShaderStage::ALL[module.stage as usize]
}

/// The outcome of a compilation.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// The shader, unless there was an error.
    pub shader: Option<Arc<Shader>>,
    /// The info log.
    pub log: String,
}

impl Compiled {
    /// One that gave only a log.
    pub fn failed(log: String) -> Self {
        Self { shader: None, log }
    }
}

impl<E: std::fmt::Display> From<Result<Arc<Shader>, E>> for Compiled {
    fn from(result: Result<Arc<Shader>, E>) -> Self {
        match result {
            Ok(shader) => Self { shader: Some(shader), log: String::new() },
            Err(error) => Self::failed(error.to_string()),
        }
    }
}

/// Compiles GLSL.
pub fn compile(stage: ShaderStage, source: &[u8], options: &CompileOptions) -> Compiled {
    let compilation = mgl_glsl::compile(Stage::ALL[stage.index()], source, options);
    Compiled { shader: compilation.module.map(|module| Arc::new(Shader { module })), log: compilation.log.to_string() }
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
    stage: ShaderStage,
    binary: &[u8],
    entry_point: &str,
    constants: &[(u32, u32)],
) -> Result<Arc<Shader>, SpecializeError> {
    let (words, []) = binary.as_chunks() else {
        return Err(SpecializeError::Invalid("the module is not a whole number of words".into()));
    };
    let words: Vec<_> = words.iter().copied().map(u32::from_ne_bytes).collect();
    match mgl_spirv::read(&words, Stage::ALL[stage.index()], entry_point, constants) {
        Ok(module) => Ok(Arc::new(Shader { module })),
        Err(error @ (ReadError::NoEntryPoint | ReadError::NoConstant(_))) => {
            Err(SpecializeError::NotFound(error.to_string()))
        }
        Err(error) => Err(SpecializeError::Invalid(error.to_string())),
    }
}

/// Compiles one entry point of a WGSL module. The shader links as SPIR-V does.
#[cfg(feature = "wgsl")]
pub fn compile_wgsl(stage: ShaderStage, source: &str, entry_point: &str) -> Compiled {
    mgl_spirv::from_wgsl(source, Stage::ALL[stage.index()], entry_point)
        .map(|module| Arc::new(Shader { module }))
        .into()
}

/// Fails: WGSL needs the `wgsl` feature.
#[cfg(not(feature = "wgsl"))]
pub fn compile_wgsl(_stage: ShaderStage, _source: &str, _entry_point: &str) -> Compiled {
    Compiled::failed("error: mgl was built without its `wgsl` feature\n".into())
}
