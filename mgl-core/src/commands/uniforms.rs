//! Uniforms, block bindings and subroutines (GL 4.6 §7.6 to §7.10).

use std::sync::Arc;

use mgl_state::gl_error;
use mgl_state::program::{ScalarType, UniformChange, UniformValues};

use super::programs::linked;
use crate::context::Dirty;
use crate::program::Executable;
use crate::*;

/// The words of a value that is one element, in the order in which they are stored.
#[inline(always)]
fn plain_words(value: UniformValue<'_>) -> Option<(ScalarType, &[u32])> {
    let (scalar, words) = match value.data {
        UniformData::F32(data) => (ScalarType::Float, bytemuck::cast_slice(data)),
        UniformData::F64(data) => (ScalarType::Double, bytemuck::cast_slice(data)),
        UniformData::I32(data) => (ScalarType::Int, bytemuck::cast_slice(data)),
        UniformData::U32(data) => (ScalarType::Uint, data),
    };
    let one = usize::from(value.columns) * usize::from(value.rows) * scalar.words() as usize;
    (words.len() == one && !value.transpose).then_some((scalar, words))
}

fn store(
    values: &UniformValues,
    UniformLocation(location): UniformLocation,
    value: UniformValue<'_>,
) -> Result<UniformChange> {
    let UniformValue { data, columns, rows, transpose } = value;
    match data {
        UniformData::F32(data) => values.set_matrices(location, columns, rows, transpose, data),
        UniformData::F64(data) => values.set_matrices(location, columns, rows, transpose, data),
        UniformData::I32(data) => values.set_matrices(location, columns, rows, transpose, data),
        UniformData::U32(data) => values.set_matrices(location, columns, rows, transpose, data),
    }
}

impl Context {
    /// Has the next draw take up a change. Taking up that of a program that is not in use does no harm.
    #[inline(always)]
    pub(crate) fn note_uniform_change(&mut self, change: UniformChange) {
        match change {
            UniformChange::Nothing => {}
            UniformChange::Words(words) => self.note_stale_words(words),
            UniformChange::TextureUnits => self.dirty |= Dirty::TEXTURES,
            UniformChange::ImageUnits => self.dirty |= Dirty::IMAGES,
        }
    }

    /// Does the commonest case of [`Uniforms::uniform`], if that is the case, and tells whether it was.
    #[inline(always)]
    #[doc(hidden)]
    pub fn try_plain_uniform(&mut self, location: i32, value: UniformValue<'_>) -> bool {
        let Some((scalar, words)) = plain_words(value) else { return false };
        self.store_uniform(location, (scalar, value.columns, value.rows), words)
    }

    #[inline(never)]
    fn any_uniform(&mut self, location: UniformLocation, value: UniformValue<'_>) -> Result<()> {
        let executable = match &self.programs.uniform_target {
            Some(executable) => executable,
            None => self.find_uniform_target()?,
        };
        let change = store(&executable.values, location, value)?;
        self.note_uniform_change(change);
        Ok(())
    }

    #[cold]
    fn find_uniform_target(&mut self) -> Result<&Arc<Executable>> {
        let programs = &mut self.programs;
        let program = programs.current.as_ref().or_else(|| programs.pipeline_in_use()?.active.as_ref());
        let executable = program.and_then(|program| program.installed());
        Ok(programs
            .uniform_target
            .insert(executable.ok_or_else(|| gl_error!(InvalidOperation, "no program is in use"))?))
    }

    fn stage_executable(&self, stage: ShaderStage) -> Result<Arc<Executable>> {
        let executable = self.programs.stage_executables()[stage.index()].take();
        executable.ok_or_else(|| gl_error!(InvalidOperation, "no program with a {} stage is in use", stage.name()))
    }

    fn resource_value(
        &mut self,
        program: Program,
        interface: ProgramInterface,
        index: u32,
        property: Result<ResourceProperty>,
    ) -> Result<Value> {
        self.ask(program, |values| values.resource_properties(interface, index, &[property?])).map(Value::integers)
    }
}

impl Uniforms for Context {
    fn get_uniform_location(&mut self, program: Program, name: &str) -> Result<Option<UniformLocation>> {
        Ok(linked(self.program_object(program)?)?
            .values
            .location(name)
            .map(|location| UniformLocation(location as i32)))
    }

    #[inline(always)]
    fn uniform(&mut self, location: UniformLocation, value: UniformValue<'_>) -> Result<()> {
        if self.try_plain_uniform(location.0, value) { Ok(()) } else { self.any_uniform(location, value) }
    }

    fn program_uniform(&mut self, program: Program, location: UniformLocation, value: UniformValue<'_>) -> Result<()> {
        let change = store(&linked(self.program_object(program)?)?.values, location, value)?;
        self.note_uniform_change(change);
        Ok(())
    }

    fn get_uniform(&mut self, program: Program, location: UniformLocation) -> Result<Value> {
        linked(self.program_object(program)?)?.values.get::<f64>(location.0).map(Value::floats)
    }

    fn get_active_uniform(&mut self, program: Program, index: u32) -> Result<ActiveVariable> {
        self.ask(program, |values| values.reflection().active_variable(ProgramInterface::Uniform, index))
    }

    fn get_active_uniforms(&mut self, program: Program, indices: &[u32], name: u32) -> Result<Value> {
        self.ask(program, |values| values.uniforms_property(indices, ResourceProperty::of_uniform(name)?))
            .map(Value::integers)
    }

    fn get_active_uniform_block(&mut self, program: Program, index: u32, name: u32) -> Result<Value> {
        self.resource_value(program, ProgramInterface::UniformBlock, index, ResourceProperty::of_uniform_block(name))
    }

    fn get_active_atomic_counter_buffer(&mut self, program: Program, index: u32, name: u32) -> Result<Value> {
        self.resource_value(
            program,
            ProgramInterface::AtomicCounterBuffer,
            index,
            ResourceProperty::of_atomic_counter_buffer(name),
        )
    }

    fn uniform_block_binding(&mut self, program: Program, block: u32, binding: u32) -> Result<()> {
        if self.ask(program, |values| values.set_uniform_block_binding(block, binding))? {
            self.dirty |= Dirty::UNIFORM_BLOCKS;
        }
        Ok(())
    }

    fn shader_storage_block_binding(&mut self, program: Program, block: u32, binding: u32) -> Result<()> {
        if self.ask(program, |values| values.set_storage_block_binding(block, binding))? {
            self.dirty |= Dirty::STORAGE_BLOCKS;
        }
        Ok(())
    }

    fn get_active_subroutine_uniform(
        &mut self,
        program: Program,
        stage: ShaderStage,
        index: u32,
        name: u32,
    ) -> Result<Value> {
        self.resource_value(
            program,
            ProgramInterface::subroutine_uniforms(stage),
            index,
            ResourceProperty::of_subroutine_uniform(name),
        )
    }

    fn uniform_subroutines(&mut self, stage: ShaderStage, functions: &[u32]) -> Result<()> {
        let executable = self.stage_executable(stage)?;
        executable.reflection().subroutines[stage.index()].check_selection(functions)?;
        self.programs.subroutines.retain(|entry| entry.0 != stage);
        self.programs.subroutines.push((stage, executable.id, functions.to_vec()));
        self.dirty |= Dirty::HIDDEN;
        Ok(())
    }

    fn get_uniform_subroutine(&mut self, stage: ShaderStage, location: u32) -> Result<u32> {
        let selection = self.programs.subroutine_selection(stage, &*self.stage_executable(stage)?);
        let function = selection.get(location as usize).copied();
        function.ok_or_else(|| gl_error!(InvalidValue, "the stage has no subroutine uniform at location {location}"))
    }
}
