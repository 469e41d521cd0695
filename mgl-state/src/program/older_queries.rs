//! The queries that predate program interfaces. The specification defines each in terms of those, and so does this.

use super::interface::Resource;
use super::{
    DataType, InterfaceParameter, ProgramInterface as I, Reflection, ResourceProperty as P, ShaderStage, Subroutines,
    UniformValues,
};
use crate::{Error, Result, gl, gl_error, require};

/// What `glGetActiveAttrib`, `glGetActiveUniform` and `glGetTransformFeedbackVarying` report.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ActiveVariable {
    /// Its name; that of an array ends in `[0]`.
    pub name: String,
    /// The number of elements.
    pub size: u32,
    /// The type of one element.
    pub data_type: DataType,
}

fn unknown(name: u32) -> Error {
    gl_error!(InvalidEnum, "{name:#06x} is not a parameter of this query")
}

impl Reflection {
    /// The answers of `glGetProgramiv` that come from the last link. Any other name is `GL_INVALID_ENUM`.
    pub fn program_parameter(&self, name: u32) -> Result<Vec<i32>> {
        let count = |interface| self.interface_parameter(interface, InterfaceParameter::ActiveResources);
        let longest = |interface| self.interface_parameter(interface, InterfaceParameter::MaxNameLength);
        let lacks =
            |stage: ShaderStage| gl_error!(InvalidOperation, "the program has no linked {} stage", stage.name());
        let geometry = || self.geometry.ok_or_else(|| lacks(ShaderStage::Geometry));
        let tessellation = || self.tessellation.ok_or_else(|| lacks(ShaderStage::TessEvaluation));
        let has_attributes = self.stages.has(ShaderStage::Vertex);
        Ok(vec![match name {
            gl::ACTIVE_ATTRIBUTES | gl::ACTIVE_ATTRIBUTE_MAX_LENGTH if !has_attributes => 0,
            gl::ACTIVE_ATTRIBUTES => count(I::ProgramInput)?,
            gl::ACTIVE_ATTRIBUTE_MAX_LENGTH => longest(I::ProgramInput)?,
            gl::ACTIVE_UNIFORMS => count(I::Uniform)?,
            gl::ACTIVE_UNIFORM_MAX_LENGTH => longest(I::Uniform)?,
            gl::ACTIVE_UNIFORM_BLOCKS => count(I::UniformBlock)?,
            gl::ACTIVE_UNIFORM_BLOCK_MAX_NAME_LENGTH => longest(I::UniformBlock)?,
            gl::ACTIVE_ATOMIC_COUNTER_BUFFERS => count(I::AtomicCounterBuffer)?,
            gl::TRANSFORM_FEEDBACK_VARYINGS => count(I::TransformFeedbackVarying)?,
            gl::TRANSFORM_FEEDBACK_VARYING_MAX_LENGTH => longest(I::TransformFeedbackVarying)?,
            gl::TRANSFORM_FEEDBACK_BUFFER_MODE if self.feedback.separate => gl::SEPARATE_ATTRIBS as i32,
            gl::TRANSFORM_FEEDBACK_BUFFER_MODE => gl::INTERLEAVED_ATTRIBS as i32,
            gl::GEOMETRY_VERTICES_OUT => geometry()?.max_vertices as i32,
            gl::GEOMETRY_INPUT_TYPE => geometry()?.input.to_gl() as i32,
            gl::GEOMETRY_OUTPUT_TYPE => geometry()?.output.to_gl() as i32,
            gl::GEOMETRY_SHADER_INVOCATIONS => geometry()?.invocations as i32,
            gl::TESS_CONTROL_OUTPUT_VERTICES => {
                self.patch_vertices.ok_or_else(|| lacks(ShaderStage::TessControl))? as i32
            }
            gl::TESS_GEN_MODE => tessellation()?.domain.to_gl() as i32,
            gl::TESS_GEN_SPACING => tessellation()?.spacing.to_gl() as i32,
            gl::TESS_GEN_VERTEX_ORDER => (if tessellation()?.clockwise { gl::CW } else { gl::CCW }) as i32,
            gl::TESS_GEN_POINT_MODE => tessellation()?.point_mode.into(),
            gl::COMPUTE_WORK_GROUP_SIZE => {
                let size = self.work_group_size.ok_or_else(|| lacks(ShaderStage::Compute))?;
                return Ok(size.map(|size| size as i32).into());
            }
            _ => return Err(unknown(name)),
        }])
    }

    /// `glGetActiveAttrib`.
    pub fn active_attribute(&self, index: u32) -> Result<ActiveVariable> {
        require!(self.stages.has(ShaderStage::Vertex), InvalidValue, "the program has no linked vertex stage");
        self.active_variable(I::ProgramInput, index)
    }

    /// `glGetAttribLocation`; `None` is -1.
    pub fn attribute_location(&self, name: &str) -> Option<u32> {
        self.resource_location(I::ProgramInput, name).ok()?.filter(|_| self.stages.has(ShaderStage::Vertex))
    }

    /// `glGetFragDataLocation`; `None` is -1.
    pub fn frag_data_location(&self, name: &str) -> Option<u32> {
        self.resource_location(I::ProgramOutput, name).ok()?.filter(|_| self.stages.has(ShaderStage::Fragment))
    }

    /// `glGetActiveUniform` or `glGetTransformFeedbackVarying`, or the same of another list of variables.
    pub fn active_variable(&self, interface: I, index: u32) -> Result<ActiveVariable> {
        let resource = self.resource(interface, index)?;
        let (size, data_type) = match resource {
            Resource::Uniform(uniform) => (uniform.elements(), uniform.data_type),
            Resource::Interface(variable) => (variable.array_size, variable.data_type),
            Resource::Varying(varying) => (varying.array_size, varying.data_type),
            Resource::BufferVariable(variable) => (variable.array_size, variable.data_type),
            _ => return Err(gl_error!(InvalidEnum, "a {interface} has no type")),
        };
        Ok(ActiveVariable { name: resource.name().to_owned(), size, data_type })
    }

    /// `glGetProgramStageiv`.
    pub fn stage_parameter(&self, stage: ShaderStage, name: u32) -> Result<i32> {
        use InterfaceParameter::{ActiveResources, MaxNameLength};
        let (functions, uniforms) = (I::subroutines(stage), I::subroutine_uniforms(stage));
        match name {
            gl::ACTIVE_SUBROUTINES => self.interface_parameter(functions, ActiveResources),
            gl::ACTIVE_SUBROUTINE_MAX_LENGTH => self.interface_parameter(functions, MaxNameLength),
            gl::ACTIVE_SUBROUTINE_UNIFORMS => self.interface_parameter(uniforms, ActiveResources),
            gl::ACTIVE_SUBROUTINE_UNIFORM_MAX_LENGTH => self.interface_parameter(uniforms, MaxNameLength),
            gl::ACTIVE_SUBROUTINE_UNIFORM_LOCATIONS => Ok(self.subroutines[stage.index()].location_count as i32),
            _ => Err(unknown(name)),
        }
    }
}

impl P {
    /// The property that `glGetActiveUniformsiv` asks for by this name.
    pub fn of_uniform(name: u32) -> Result<Self> {
        Ok(match name {
            gl::UNIFORM_TYPE => P::Type,
            gl::UNIFORM_SIZE => P::ArraySize,
            gl::UNIFORM_NAME_LENGTH => P::NameLength,
            gl::UNIFORM_BLOCK_INDEX => P::BlockIndex,
            gl::UNIFORM_OFFSET => P::Offset,
            gl::UNIFORM_ARRAY_STRIDE => P::ArrayStride,
            gl::UNIFORM_MATRIX_STRIDE => P::MatrixStride,
            gl::UNIFORM_IS_ROW_MAJOR => P::IsRowMajor,
            gl::UNIFORM_ATOMIC_COUNTER_BUFFER_INDEX => P::AtomicCounterBufferIndex,
            _ => return Err(unknown(name)),
        })
    }

    /// The property that `glGetActiveUniformBlockiv` asks for by this name.
    pub fn of_uniform_block(name: u32) -> Result<Self> {
        Ok(match name {
            gl::UNIFORM_BLOCK_BINDING => P::BufferBinding,
            gl::UNIFORM_BLOCK_DATA_SIZE => P::BufferDataSize,
            gl::UNIFORM_BLOCK_NAME_LENGTH => P::NameLength,
            gl::UNIFORM_BLOCK_ACTIVE_UNIFORMS => P::NumActiveVariables,
            gl::UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES => P::ActiveVariables,
            gl::UNIFORM_BLOCK_REFERENCED_BY_VERTEX_SHADER => P::ReferencedByVertexShader,
            gl::UNIFORM_BLOCK_REFERENCED_BY_TESS_CONTROL_SHADER => P::ReferencedByTessControlShader,
            gl::UNIFORM_BLOCK_REFERENCED_BY_TESS_EVALUATION_SHADER => P::ReferencedByTessEvaluationShader,
            gl::UNIFORM_BLOCK_REFERENCED_BY_GEOMETRY_SHADER => P::ReferencedByGeometryShader,
            gl::UNIFORM_BLOCK_REFERENCED_BY_FRAGMENT_SHADER => P::ReferencedByFragmentShader,
            gl::UNIFORM_BLOCK_REFERENCED_BY_COMPUTE_SHADER => P::ReferencedByComputeShader,
            _ => return Err(unknown(name)),
        })
    }

    /// The property that `glGetActiveAtomicCounterBufferiv` asks for by this name.
    pub fn of_atomic_counter_buffer(name: u32) -> Result<Self> {
        const FIRST: u32 = gl::ATOMIC_COUNTER_BUFFER_REFERENCED_BY_VERTEX_SHADER;
        Ok(match name {
            gl::ATOMIC_COUNTER_BUFFER_BINDING => P::BufferBinding,
            gl::ATOMIC_COUNTER_BUFFER_DATA_SIZE => P::BufferDataSize,
            gl::ATOMIC_COUNTER_BUFFER_ACTIVE_ATOMIC_COUNTERS => P::NumActiveVariables,
            gl::ATOMIC_COUNTER_BUFFER_ACTIVE_ATOMIC_COUNTER_INDICES => P::ActiveVariables,
            FIRST..=gl::ATOMIC_COUNTER_BUFFER_REFERENCED_BY_FRAGMENT_SHADER => P::ALL[(name - FIRST) as usize],
            gl::ATOMIC_COUNTER_BUFFER_REFERENCED_BY_COMPUTE_SHADER => P::ReferencedByComputeShader,
            _ => return Err(unknown(name)),
        })
    }

    /// The property that `glGetActiveSubroutineUniformiv` asks for by this name.
    pub fn of_subroutine_uniform(name: u32) -> Result<Self> {
        Ok(match name {
            gl::NUM_COMPATIBLE_SUBROUTINES => P::NumCompatibleSubroutines,
            gl::COMPATIBLE_SUBROUTINES => P::CompatibleSubroutines,
            gl::UNIFORM_SIZE => P::ArraySize,
            gl::UNIFORM_NAME_LENGTH => P::NameLength,
            _ => return Err(unknown(name)),
        })
    }
}

impl UniformValues {
    /// `glGetActiveUniformsiv`.
    pub fn uniforms_property(&self, indices: &[u32], property: P) -> Result<Vec<i32>> {
        let each = indices.iter().map(|&index| self.resource_properties(I::Uniform, index, &[property]));
        Ok(each.collect::<Result<Vec<_>>>()?.concat())
    }
}

impl Subroutines {
    /// The function that each location selects when the program is made current.
    pub fn initial_selection(&self) -> Vec<u32> {
        let mut selection = vec![0; self.location_count as usize];
        for uniform in &self.uniforms {
            let own = selection.iter_mut().skip(uniform.location as usize).take(uniform.array_size as usize);
            own.for_each(|index| *index = uniform.compatible.first().copied().unwrap_or(0));
        }
        selection
    }

    /// The errors of `glUniformSubroutinesuiv`.
    pub fn check_selection(&self, selection: &[u32]) -> Result<()> {
        let count = self.location_count;
        require!(selection.len() == count as usize, InvalidValue, "the stage has {count} subroutine uniform locations");
        for uniform in &self.uniforms {
            for index in selection.iter().skip(uniform.location as usize).take(uniform.array_size as usize) {
                let exists = self.functions.iter().any(|function| function.index == *index);
                require!(exists, InvalidValue, "the stage has no subroutine {index}");
                let name = &uniform.name;
                require!(
                    uniform.compatible.contains(index),
                    InvalidOperation,
                    "{name} cannot select subroutine {index}"
                );
            }
        }
        Ok(())
    }
}
