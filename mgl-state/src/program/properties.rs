//! The properties of a program's resources (GL 4.6 table 7.2).

use super::interface::Resource;
use super::{
    Block, BlockMember, InterfaceVariable, ProgramInterface, ResourceProperty as P, ShaderStage, ShaderStages, Uniform,
    UniformStorage, UniformValues,
};
use crate::{Result, gl_error};

fn or_minus_one(value: Option<u32>) -> u32 {
    value.unwrap_or(u32::MAX)
}

fn referenced(stages: ShaderStages, property: P) -> Option<u32> {
    Some(stages.has(*ShaderStage::ALL.get(property.index())?).into())
}

fn member_property(member: &BlockMember, property: P) -> Option<u32> {
    Some(match property {
        P::BlockIndex => member.block,
        P::Offset => member.offset,
        P::ArrayStride => member.array_stride,
        P::MatrixStride => member.matrix_stride,
        P::IsRowMajor => member.row_major.into(),
        _ => return None,
    })
}

fn uniform_property(uniform: &Uniform, property: P) -> Option<u32> {
    let none = u32::MAX;
    let unbacked = BlockMember { block: none, offset: none, array_stride: none, matrix_stride: none, row_major: false };
    let (member, counter_buffer) = match uniform.storage {
        UniformStorage::Block(member) => (member, none),
        UniformStorage::AtomicCounter { buffer, offset } => {
            let array_stride = if uniform.array_size.is_some() { 4 } else { 0 };
            (BlockMember { offset, array_stride, matrix_stride: 0, ..unbacked }, buffer)
        }
        _ => (unbacked, none),
    };
    match property {
        P::Type => Some(uniform.data_type.to_gl()),
        P::ArraySize => Some(uniform.elements()),
        P::Location => Some(or_minus_one(uniform.location)),
        P::AtomicCounterBufferIndex => Some(counter_buffer),
        _ => member_property(&member, property).or_else(|| referenced(uniform.stages, property)),
    }
}

fn interface_property(variable: &InterfaceVariable, interface: ProgramInterface, property: P) -> Option<u32> {
    Some(match property {
        P::Type => variable.data_type.to_gl(),
        P::ArraySize => variable.array_size,
        P::Location => or_minus_one(variable.location),
        P::LocationIndex if interface == ProgramInterface::ProgramOutput => or_minus_one(variable.index),
        P::LocationComponent => variable.component,
        P::IsPerPatch => variable.per_patch.into(),
        _ => return referenced(variable.stages, property),
    })
}

impl UniformValues {
    /// `glGetProgramResourceiv`: the values of each property, one after another.
    pub fn resource_properties(&self, interface: ProgramInterface, index: u32, properties: &[P]) -> Result<Vec<i32>> {
        let resource = self.reflection().resource(interface, index)?;
        let mut values = Vec::new();
        for &property in properties {
            match (resource, property) {
                (Resource::Block(block), P::ActiveVariables) => values.extend(&block.members),
                (Resource::FeedbackBuffer(_), P::ActiveVariables) => {
                    values.extend(self.reflection().varyings_in_buffer(index));
                }
                (Resource::SubroutineUniform(uniform), P::CompatibleSubroutines) => values.extend(&uniform.compatible),
                _ => values.push(
                    self.single_property(interface, index, resource, property)
                        .ok_or_else(|| gl_error!(InvalidOperation, "a {interface} has no {property}"))?,
                ),
            }
        }
        Ok(values.into_iter().map(|value| value as i32).collect())
    }

    fn single_property(
        &self,
        interface: ProgramInterface,
        index: u32,
        resource: Resource<'_>,
        property: P,
    ) -> Option<u32> {
        if property == P::NameLength {
            return interface.has_names().then(|| self.reflection().name_length(resource) as u32);
        }
        Some(match (resource, property) {
            (Resource::Uniform(uniform), _) => uniform_property(uniform, property)?,
            (Resource::Interface(variable), _) => interface_property(variable, interface, property)?,
            (Resource::Block(block), _) => self.block_property(interface, index, block, property)?,
            (Resource::BufferVariable(variable), P::Type) => variable.data_type.to_gl(),
            (Resource::BufferVariable(variable), P::ArraySize) => variable.array_size,
            (Resource::BufferVariable(variable), P::TopLevelArraySize) => variable.top_level_array_size,
            (Resource::BufferVariable(variable), P::TopLevelArrayStride) => variable.top_level_array_stride,
            (Resource::BufferVariable(variable), _) => {
                member_property(&variable.member, property).or_else(|| referenced(variable.stages, property))?
            }
            (Resource::Varying(varying), P::Type) => varying.data_type.to_gl(),
            (Resource::Varying(varying), P::ArraySize) => varying.array_size,
            (Resource::Varying(varying), P::Offset) => or_minus_one(varying.buffer.and(Some(varying.offset))),
            (Resource::Varying(varying), P::TransformFeedbackBufferIndex) => or_minus_one(varying.buffer),
            (Resource::FeedbackBuffer(buffer), P::BufferBinding) => buffer.binding,
            (Resource::FeedbackBuffer(buffer), P::TransformFeedbackBufferStride) => buffer.stride,
            (Resource::FeedbackBuffer(_), P::NumActiveVariables) => {
                self.reflection().varyings_in_buffer(index).count() as u32
            }
            (Resource::SubroutineUniform(uniform), P::ArraySize) => uniform.array_size,
            (Resource::SubroutineUniform(uniform), P::Location) => uniform.location,
            (Resource::SubroutineUniform(uniform), P::NumCompatibleSubroutines) => uniform.compatible.len() as u32,
            _ => return None,
        })
    }

    fn block_property(&self, interface: ProgramInterface, index: u32, block: &Block, property: P) -> Option<u32> {
        Some(match (property, interface) {
            (P::BufferBinding, ProgramInterface::UniformBlock) => self.uniform_block_binding(index),
            (P::BufferBinding, ProgramInterface::ShaderStorageBlock) => self.storage_block_binding(index),
            (P::BufferBinding, _) => block.binding,
            (P::BufferDataSize, _) => block.data_size,
            (P::NumActiveVariables, _) => block.members.len() as u32,
            _ => return referenced(block.stages, property),
        })
    }
}
