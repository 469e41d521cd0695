//! Shader objects, from GLSL, SPIR-V or WGSL.

use std::sync::Arc;

use mgl_ir::{Module, Stage};

use crate::{CompileOptions, ShaderStage};

/// A compiled shader object.
#[derive(Debug)]
pub struct Shader {
    pub(crate) module: Module,
}

impl Shader {
    /// Its stage.
    pub fn stage(&self) -> ShaderStage {
        ShaderStage::ALL[self.module.stage as usize]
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
