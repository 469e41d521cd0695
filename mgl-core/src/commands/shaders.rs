//! Shader objects (GL 4.6 §7.1, §7.2).

use std::sync::Arc;

use mgl_state::{gl, gl_error, require};
use mgl_transpile::SpecializeError;

use crate::program::{Compilation, ShaderCode, ShaderContents, ShaderData, ShaderInput, ShaderObject, ShaderOrProgram};
use crate::*;

const SPIRV_MAGIC: u32 = 0x0723_0203;

/// A text's length as GL reports it: with its terminator, unless it is empty.
pub(super) fn text_length(text: impl AsRef<[u8]>) -> Value {
    let len = text.as_ref().len();
    (len + usize::from(len > 0)).into()
}

impl Context {
    pub(super) fn shader_object(&mut self, shader: Shader) -> Result<Arc<ShaderObject>> {
        match self.programs.names.get(shader.name()).map(|object| &**object) {
            Some(ShaderOrProgram::Shader(object)) => Ok(object.clone()),
            Some(_) => Err(gl_error!(InvalidOperation, "{shader} is a program, not a shader")),
            None => Err(gl_error!(InvalidValue, "{shader} is not the name of a shader")),
        }
    }

    pub(super) fn compilation(&self, stage: ShaderStage, code: ShaderCode) -> Compilation {
        let input = Arc::new(ShaderInput { stage: stage.to_gl(), code });
        Compilation::new(&self.device.programs.translator, &self.programs.options, input)
    }

    fn start_compile(&self, data: &mut ShaderData, code: ShaderCode) {
        let compilation = data.compilation.insert(self.compilation(data.stage, code));
        self.device.programs.workers.submit(&compilation.outcome, self.programs.compiler_threads);
    }
}

impl Shaders for Context {
    fn create_shader(&mut self, stage: ShaderStage) -> Result<Shader> {
        let since = match stage {
            ShaderStage::TessControl | ShaderStage::TessEvaluation => Version::new(4, 0),
            ShaderStage::Compute => Version::new(4, 3),
            _ => Version::new(1, 0),
        };
        require!(
            self.version >= since,
            InvalidEnum,
            "{} shaders need OpenGL {since}, and this is {}",
            stage.name(),
            self.version
        );
        let table = self.programs.names.table().clone();
        let data = ShaderData { stage, ..ShaderData::default() };
        Ok(Shader(self.programs.names.create(|name| ShaderOrProgram::Shader(ShaderObject::new(name, &table, data)))))
    }

    fn delete_shader(&mut self, shader: Shader) -> Result<()> {
        self.shader_object(shader).map(|shader| shader.delete())
    }

    fn is_shader(&mut self, shader: Shader) -> bool {
        self.shader_object(shader).is_ok()
    }

    fn shader_source(&mut self, shader: Shader, source: &[u8]) -> Result<()> {
        self.shader_object(shader)?.data.lock().contents = ShaderContents::Glsl(source.into());
        Ok(())
    }

    fn compile_shader(&mut self, shader: Shader) -> Result<()> {
        let object = self.shader_object(shader)?;
        let mut data = object.data.lock();
        match &data.contents {
            ShaderContents::SpirV(_) => {
                return Err(gl_error!(
                    InvalidOperation,
                    "shader {shader} holds SPIR-V, which is specialised, not compiled"
                ));
            }
            ShaderContents::Glsl(source) => {
                let code = ShaderCode::Glsl(source.clone());
                self.start_compile(&mut data, code);
            }
            ShaderContents::Nothing => data.compilation = None,
        }
        Ok(())
    }

    fn shader_binary(&mut self, shaders: &[Shader], binary: &[u8]) -> Result<()> {
        let shaders = shaders.iter().map(|&shader| self.shader_object(shader)).collect::<Result<Vec<_>>>()?;
        let magic = binary.first_chunk().map(|bytes| [u32::from_le_bytes(*bytes), u32::from_be_bytes(*bytes)]);
        let is_spirv = binary.len().is_multiple_of(4) && magic.is_some_and(|magic| magic.contains(&SPIRV_MAGIC));
        require!(is_spirv, InvalidValue, "the binary is not a SPIR-V module");
        let stages: ShaderStages = shaders.iter().map(|shader| shader.data.lock().stage.bit()).collect();
        require!(stages.stages().count() == shaders.len(), InvalidOperation, "two of the shaders are of one stage");
        let module: Arc<[u8]> = binary.into();
        for shader in shaders {
            let mut data = shader.data.lock();
            (data.contents, data.compilation) = (ShaderContents::SpirV(module.clone()), None);
        }
        Ok(())
    }

    fn specialize_shader(&mut self, shader: Shader, entry_point: &str, ids: &[u32], values: &[u32]) -> Result<()> {
        let object = self.shader_object(shader)?;
        let mut data = object.data.lock();
        let ShaderContents::SpirV(module) = &data.contents else {
            return Err(gl_error!(InvalidOperation, "shader {shader} holds no SPIR-V"));
        };
        let specialised = data.compilation.as_ref().is_some_and(|compilation| compilation.outcome.get().succeeded);
        require!(!specialised, InvalidOperation, "shader {shader} is already specialised");
        require!(ids.len() == values.len(), InvalidValue, "there are not as many values as constants");
        let constants: Vec<_> = ids.iter().copied().zip(values.iter().copied()).collect();
        let result = mgl_transpile::specialize(data.stage, module, entry_point, &constants);
        let code = ShaderCode::SpirV { module: module.clone(), entry_point: entry_point.to_owned(), constants };
        let compilation = self.compilation(data.stage, code);
        compilation.set_compiled(result.clone().into());
        data.compilation = Some(compilation);
        match result {
            Err(SpecializeError::NotFound(what)) => Err(gl_error!(InvalidValue, "{what}")),
            _ => Ok(()),
        }
    }

    fn compile_shader_wgsl(&mut self, shader: Shader, source: &str, entry_point: &str) -> Result<()> {
        let object = self.shader_object(shader)?;
        self.start_compile(
            &mut object.data.lock(),
            ShaderCode::Wgsl { source: source.into(), entry_point: entry_point.into() },
        );
        Ok(())
    }

    fn get_shader(&mut self, shader: Shader, name: u32) -> Result<Value> {
        let object = self.shader_object(shader)?;
        let compilation = object.data.lock().compilation.clone();
        Ok(match name {
            gl::SHADER_TYPE => object.data.lock().stage.to_gl().into(),
            gl::DELETE_STATUS => object.is_deleted().into(),
            gl::COMPILE_STATUS => compilation.is_some_and(|compilation| compilation.outcome.get().succeeded).into(),
            gl::COMPLETION_STATUS_KHR => compilation.is_none_or(|compilation| self.poll(&compilation.outcome)).into(),
            gl::INFO_LOG_LENGTH => text_length(self.get_shader_info_log(shader)?),
            gl::SHADER_SOURCE_LENGTH => match &object.data.lock().contents {
                ShaderContents::Glsl(source) => (source.len() + 1).into(),
                _ => 0.into(),
            },
            gl::SPIR_V_BINARY => matches!(object.data.lock().contents, ShaderContents::SpirV(_)).into(),
            _ => return Err(gl_error!(InvalidEnum, "{name:#06x} is not a parameter of a shader")),
        })
    }

    fn get_shader_info_log(&mut self, shader: Shader) -> Result<String> {
        let compilation = self.shader_object(shader)?.data.lock().compilation.clone();
        Ok(compilation.map(|compilation| compilation.outcome.get().log.clone()).unwrap_or_default())
    }

    fn get_shader_source(&mut self, shader: Shader) -> Result<Vec<u8>> {
        Ok(match &self.shader_object(shader)?.data.lock().contents {
            ShaderContents::Glsl(source) => source.to_vec(),
            _ => Vec::new(),
        })
    }

    fn get_shader_precision_format(&mut self, stage: ShaderStage, ty: u32) -> Result<([i32; 2], i32)> {
        let has_precisions = matches!(stage, ShaderStage::Vertex | ShaderStage::Fragment);
        require!(has_precisions, InvalidEnum, "only vertex and fragment shaders report their precision");
        match ty {
            gl::LOW_FLOAT | gl::MEDIUM_FLOAT | gl::HIGH_FLOAT => Ok(([127, 127], 23)),
            gl::LOW_INT | gl::MEDIUM_INT | gl::HIGH_INT => Ok(([31, 30], 0)),
            _ => Err(gl_error!(InvalidEnum, "{ty:#06x} is not a precision")),
        }
    }

    fn max_shader_compiler_threads(&mut self, count: u32) {
        self.programs.compiler_threads = count;
    }
}
