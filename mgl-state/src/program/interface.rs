//! The lists of resources that a program has (GL 4.6 §7.3.1).

use super::{
    Block, BufferVariable, FeedbackBuffer, FeedbackVarying, InterfaceVariable, Reflection, ShaderStage, Subroutine,
    SubroutineUniform, Uniform,
};
use crate::{Result, gl_enum, gl_error, require};

gl_enum! {
    /// One of a program's lists of resources.
    pub enum ProgramInterface {
        VertexSubroutine = VERTEX_SUBROUTINE,
        TessControlSubroutine = TESS_CONTROL_SUBROUTINE,
        TessEvaluationSubroutine = TESS_EVALUATION_SUBROUTINE,
        GeometrySubroutine = GEOMETRY_SUBROUTINE,
        FragmentSubroutine = FRAGMENT_SUBROUTINE,
        ComputeSubroutine = COMPUTE_SUBROUTINE,
        VertexSubroutineUniform = VERTEX_SUBROUTINE_UNIFORM,
        TessControlSubroutineUniform = TESS_CONTROL_SUBROUTINE_UNIFORM,
        TessEvaluationSubroutineUniform = TESS_EVALUATION_SUBROUTINE_UNIFORM,
        GeometrySubroutineUniform = GEOMETRY_SUBROUTINE_UNIFORM,
        FragmentSubroutineUniform = FRAGMENT_SUBROUTINE_UNIFORM,
        ComputeSubroutineUniform = COMPUTE_SUBROUTINE_UNIFORM,
        Uniform = UNIFORM,
        UniformBlock = UNIFORM_BLOCK,
        AtomicCounterBuffer = ATOMIC_COUNTER_BUFFER,
        ProgramInput = PROGRAM_INPUT,
        ProgramOutput = PROGRAM_OUTPUT,
        TransformFeedbackVarying = TRANSFORM_FEEDBACK_VARYING,
        TransformFeedbackBuffer = TRANSFORM_FEEDBACK_BUFFER,
        BufferVariable = BUFFER_VARIABLE,
        ShaderStorageBlock = SHADER_STORAGE_BLOCK,
    }
}

#[doc(hidden)]
impl ProgramInterface {
    /// The subroutine functions of a stage.
    pub const fn subroutines(stage: ShaderStage) -> Self {
        Self::ALL[stage.index()]
    }

    /// The subroutine uniforms of a stage.
    pub const fn subroutine_uniforms(stage: ShaderStage) -> Self {
        Self::ALL[ShaderStage::COUNT + stage.index()]
    }

    pub(super) fn lists_subroutine_uniforms(self) -> bool {
        self.index() / ShaderStage::COUNT == 1
    }

    pub(super) fn has_names(self) -> bool {
        !matches!(self, Self::AtomicCounterBuffer | Self::TransformFeedbackBuffer)
    }
}

gl_enum! {
    /// What `glGetProgramInterfaceiv` can ask.
    pub enum InterfaceParameter {
        ActiveResources = ACTIVE_RESOURCES,
        MaxNameLength = MAX_NAME_LENGTH,
        MaxNumActiveVariables = MAX_NUM_ACTIVE_VARIABLES,
        MaxNumCompatibleSubroutines = MAX_NUM_COMPATIBLE_SUBROUTINES,
    }
}

gl_enum! {
    /// What `glGetProgramResourceiv` can ask (GL 4.6 table 7.2).
    pub enum ResourceProperty {
        ReferencedByVertexShader = REFERENCED_BY_VERTEX_SHADER,
        ReferencedByTessControlShader = REFERENCED_BY_TESS_CONTROL_SHADER,
        ReferencedByTessEvaluationShader = REFERENCED_BY_TESS_EVALUATION_SHADER,
        ReferencedByGeometryShader = REFERENCED_BY_GEOMETRY_SHADER,
        ReferencedByFragmentShader = REFERENCED_BY_FRAGMENT_SHADER,
        ReferencedByComputeShader = REFERENCED_BY_COMPUTE_SHADER,
        NameLength = NAME_LENGTH,
        Type = TYPE,
        ArraySize = ARRAY_SIZE,
        Offset = OFFSET,
        BlockIndex = BLOCK_INDEX,
        ArrayStride = ARRAY_STRIDE,
        MatrixStride = MATRIX_STRIDE,
        IsRowMajor = IS_ROW_MAJOR,
        AtomicCounterBufferIndex = ATOMIC_COUNTER_BUFFER_INDEX,
        BufferBinding = BUFFER_BINDING,
        BufferDataSize = BUFFER_DATA_SIZE,
        NumActiveVariables = NUM_ACTIVE_VARIABLES,
        ActiveVariables = ACTIVE_VARIABLES,
        NumCompatibleSubroutines = NUM_COMPATIBLE_SUBROUTINES,
        CompatibleSubroutines = COMPATIBLE_SUBROUTINES,
        TopLevelArraySize = TOP_LEVEL_ARRAY_SIZE,
        TopLevelArrayStride = TOP_LEVEL_ARRAY_STRIDE,
        Location = LOCATION,
        LocationIndex = LOCATION_INDEX,
        LocationComponent = LOCATION_COMPONENT,
        IsPerPatch = IS_PER_PATCH,
        TransformFeedbackBufferIndex = TRANSFORM_FEEDBACK_BUFFER_INDEX,
        TransformFeedbackBufferStride = TRANSFORM_FEEDBACK_BUFFER_STRIDE,
    }
}

/// One entry of any list.
#[derive(Clone, Copy)]
pub(super) enum Resource<'a> {
    Uniform(&'a Uniform),
    Block(&'a Block),
    BufferVariable(&'a BufferVariable),
    Interface(&'a InterfaceVariable),
    Varying(&'a FeedbackVarying),
    FeedbackBuffer(&'a FeedbackBuffer),
    Subroutine(&'a Subroutine),
    SubroutineUniform(&'a SubroutineUniform),
}

impl<'a> Resource<'a> {
    pub(super) fn name(self) -> &'a str {
        match self {
            Self::Uniform(Uniform { name, .. })
            | Self::Block(Block { name, .. })
            | Self::BufferVariable(BufferVariable { name, .. })
            | Self::Interface(InterfaceVariable { name, .. })
            | Self::Varying(FeedbackVarying { name, .. })
            | Self::Subroutine(Subroutine { name, .. })
            | Self::SubroutineUniform(SubroutineUniform { name, .. }) => name,
            Self::FeedbackBuffer(_) => "",
        }
    }
}

impl Reflection {
    /// The entry at a position of a list. For subroutines that is not always the index that the API uses.
    fn resource_at(&self, interface: ProgramInterface, at: usize) -> Option<Resource<'_>> {
        use ProgramInterface as I;
        let subroutines = &self.subroutines[interface.index() % ShaderStage::COUNT];
        match interface {
            I::Uniform => self.listed_uniforms().get(at).map(Resource::Uniform),
            I::UniformBlock => self.uniform_blocks.get(at).map(Resource::Block),
            I::AtomicCounterBuffer => self.atomic_counter_buffers.get(at).map(Resource::Block),
            I::ShaderStorageBlock => self.storage_blocks.get(at).map(Resource::Block),
            I::BufferVariable => self.buffer_variables.get(at).map(Resource::BufferVariable),
            I::ProgramInput => self.inputs.get(at).map(Resource::Interface),
            I::ProgramOutput => self.outputs.get(at).map(Resource::Interface),
            I::TransformFeedbackVarying => self.feedback.varyings.get(at).map(Resource::Varying),
            I::TransformFeedbackBuffer => self.feedback.buffers.get(at).map(Resource::FeedbackBuffer),
            _ if interface.lists_subroutine_uniforms() => subroutines.uniforms.get(at).map(Resource::SubroutineUniform),
            _ => subroutines.functions.get(at).map(Resource::Subroutine),
        }
    }

    fn listed_uniforms(&self) -> &[Uniform] {
        &self.uniforms[..self.uniforms.len().saturating_sub(self.hidden_uniforms as usize)]
    }

    /// Each resource of a list, with its index.
    pub(super) fn resources(&self, interface: ProgramInterface) -> impl Iterator<Item = (u32, Resource<'_>)> {
        (0..).map_while(move |at| match self.resource_at(interface, at as usize)? {
            resource @ Resource::Subroutine(function) => Some((function.index, resource)),
            resource => Some((at, resource)),
        })
    }

    pub(super) fn resource(&self, interface: ProgramInterface, index: u32) -> Result<Resource<'_>> {
        let found = if interface.index() < ShaderStage::COUNT {
            self.resources(interface).find(|&(own, _)| own == index).map(|(_, resource)| resource)
        } else {
            self.resource_at(interface, index as usize)
        };
        found.ok_or_else(|| gl_error!(InvalidValue, "the program has no active {interface} {index}"))
    }

    /// The length of a name with its terminator.
    pub(super) fn name_length(&self, resource: Resource<'_>) -> i32 {
        resource.name().len() as i32 + 1
    }

    /// `glGetProgramInterfaceiv`.
    pub fn interface_parameter(&self, interface: ProgramInterface, parameter: InterfaceParameter) -> Result<i32> {
        use ProgramInterface as I;
        let applies = match parameter {
            InterfaceParameter::ActiveResources => return Ok(self.resources(interface).count() as i32),
            InterfaceParameter::MaxNameLength => interface.has_names(),
            InterfaceParameter::MaxNumActiveVariables => {
                !interface.has_names() || matches!(interface, I::UniformBlock | I::ShaderStorageBlock)
            }
            InterfaceParameter::MaxNumCompatibleSubroutines => interface.lists_subroutine_uniforms(),
        };
        require!(applies, InvalidOperation, "{interface} has no {parameter}");
        let measure = |(index, resource)| match resource {
            _ if parameter == InterfaceParameter::MaxNameLength => self.name_length(resource),
            Resource::Block(block) => block.members.len() as i32,
            Resource::SubroutineUniform(uniform) => uniform.compatible.len() as i32,
            _ => self.varyings_in_buffer(index).count() as i32,
        };
        Ok(self.resources(interface).map(measure).max().unwrap_or(0))
    }

    pub(super) fn varyings_in_buffer(&self, buffer: u32) -> impl Iterator<Item = u32> {
        (0..).zip(&self.feedback.varyings).filter(move |(_, varying)| varying.buffer == Some(buffer)).map(|(at, _)| at)
    }
}
