//! Program objects and their interfaces (GL 4.6 §7.3, §7.5).

use std::sync::{Arc, LazyLock};

use mgl_state::program::{Reflection, UniformValues};
use mgl_state::{gl, gl_error, require};

use super::shaders::text_length;
use crate::context::Dirty;
use crate::program::{
    Executable, Held, Link, ProgramData, ProgramObject, Recipe, ShaderCode, ShaderOrProgram, check_samplers,
};
use crate::*;

fn require_own_name(name: &str) -> Result<()> {
    require!(!name.starts_with("gl_"), InvalidOperation, "{name} is reserved: it starts with gl_");
    Ok(())
}

#[inline]
pub(super) fn linked(program: &ProgramObject) -> Result<Arc<Executable>> {
    program.linked().ok_or_else(|| gl_error!(InvalidOperation, "program {} is not linked", program.name))
}

impl Context {
    /// Comes before any wait for the link, during which another thread could delete the program.
    #[inline]
    pub(super) fn hold_program(&mut self, program: Option<Program>) -> Result<Option<Held<ProgramData>>> {
        program.map(|program| self.program_object(program).map(Held::new)).transpose()
    }

    #[inline]
    pub(super) fn program_object(&mut self, program: Program) -> Result<&Arc<ProgramObject>> {
        match self.programs.names.get(program.name()).map(|object| &**object) {
            Some(ShaderOrProgram::Program(object)) => Ok(object),
            Some(_) => Err(gl_error!(InvalidOperation, "{program} is a shader, not a program")),
            None => Err(gl_error!(InvalidValue, "{program} is not the name of a program")),
        }
    }

    /// Asks about a program's last link. One that failed has no resources.
    pub(super) fn ask<T>(&mut self, program: Program, question: impl FnOnce(&UniformValues) -> Result<T>) -> Result<T> {
        static UNLINKED: LazyLock<UniformValues> = LazyLock::new(UniformValues::default);
        question(self.program_object(program)?.linked().as_ref().map_or(&UNLINKED, |executable| &executable.values))
    }

    /// Asks about a program that must be linked.
    fn ask_linked<T>(&mut self, program: Program, question: impl FnOnce(&Reflection) -> Result<T>) -> Result<T> {
        question(linked(self.program_object(program)?)?.reflection())
    }

    fn edit_recipe(&mut self, program: Program, edit: impl FnOnce(&mut Recipe) -> Result<()>) -> Result<()> {
        edit(&mut self.program_object(program)?.data.lock().recipe)
    }

    /// A program that is about to get another executable.
    fn relinkable(&mut self, program: Program) -> Result<Arc<ProgramObject>> {
        let object = self.program_object(program)?.clone();
        require!(
            !self.feedback.uses_program(program),
            InvalidOperation,
            "transform feedback is using program {program}"
        );
        Ok(object)
    }

    fn start_link(&mut self, program: &ProgramObject, link: Link) {
        self.device.programs.workers.submit(&link.complete, self.programs.compiler_threads);
        program.start_link(link);
        if program.is_held() {
            self.programs_changed();
            self.shared_change(Dirty::PROGRAM);
        }
    }

    fn program_with_link(&mut self, link: Link, separable: bool) -> Result<Program> {
        let program = self.create_program();
        let object = self.program_object(program)?.clone();
        object.data.lock().recipe.separable = separable;
        self.start_link(&object, link);
        Ok(program)
    }
}

impl Programs for Context {
    fn create_program(&mut self) -> Program {
        let table = self.programs.names.table().clone();
        let make = |name| ShaderOrProgram::Program(ProgramObject::new(name, &table, ProgramData::default()));
        Program(self.programs.names.create(make))
    }

    fn create_shader_program(&mut self, stage: ShaderStage, source: &[u8]) -> Result<Program> {
        let compilation = self.compilation(stage, ShaderCode::Glsl(source.into()));
        let recipe = Recipe { separable: true, ..Recipe::default() };
        let link =
            Link::new(&self.device.programs.translator, &self.programs.options, recipe, [Some(compilation.clone())]);
        let program = self.program_with_link(link, true)?;
        self.program_object(program)?.data.lock().compile_log = Some(compilation);
        Ok(program)
    }

    fn build_program(&mut self, stages: &[(ShaderStage, &str)]) -> Result<Program> {
        let link = Link::of_sources(&self.device.programs.translator, &self.programs.options, stages, false);
        require!(link.executable().is_some(), InvalidOperation, "{}", link.log().trim_end());
        self.program_with_link(link, false)
    }

    fn delete_program(&mut self, program: Program) -> Result<()> {
        self.program_object(program)?.delete();
        self.programs.names.forget_deleted();
        Ok(())
    }

    fn is_program(&mut self, program: Program) -> bool {
        self.program_object(program).is_ok()
    }

    fn attach_shader(&mut self, program: Program, shader: Shader) -> Result<()> {
        let (object, shader) = (self.program_object(program)?.clone(), self.shader_object(shader)?);
        let attached = &mut object.data.lock().attached;
        let again = attached.iter().any(|other| Arc::ptr_eq(other, &shader));
        require!(!again, InvalidOperation, "shader {} is already attached to program {program}", shader.name);
        attached.push(Held::new(&shader));
        Ok(())
    }

    fn detach_shader(&mut self, program: Program, shader: Shader) -> Result<()> {
        let (object, shader) = (self.program_object(program)?.clone(), self.shader_object(shader)?);
        let attached = &mut object.data.lock().attached;
        let position = attached.iter().position(|other| Arc::ptr_eq(other, &shader));
        attached.remove(position.ok_or_else(|| {
            gl_error!(InvalidOperation, "shader {} is not attached to program {program}", shader.name)
        })?);
        Ok(())
    }

    fn get_attached_shaders(&mut self, program: Program) -> Result<Vec<Shader>> {
        Ok(self.program_object(program)?.data.lock().attached.iter().map(|shader| Shader(shader.name)).collect())
    }

    fn bind_attrib_location(&mut self, program: Program, index: u32, name: &str) -> Result<()> {
        let count = self.device.limits.max_vertex_attribs;
        self.edit_recipe(program, |recipe| {
            require_own_name(name)?;
            require!(index < count, InvalidValue, "there is no vertex attribute {index}: there are {count}");
            recipe.attribute_locations.insert(name.to_owned(), index);
            Ok(())
        })
    }

    fn bind_frag_data_location_indexed(&mut self, program: Program, color: u32, index: u32, name: &str) -> Result<()> {
        let limits = &self.device.limits;
        let count = if index == 0 { limits.max_draw_buffers } else { limits.max_dual_source_draw_buffers };
        self.edit_recipe(program, |recipe| {
            require_own_name(name)?;
            require!(index <= 1 && color < count, InvalidValue, "there is no colour {color} with index {index}");
            recipe.fragment_locations.insert(name.to_owned(), (color, index));
            Ok(())
        })
    }

    fn transform_feedback_varyings(&mut self, program: Program, varyings: &[&str], mode: FeedbackMode) -> Result<()> {
        let (buffers, separate) =
            (self.device.limits.max_transform_feedback_buffers as usize, mode == FeedbackMode::Separate);
        self.edit_recipe(program, |recipe| {
            require!(
                !separate || varyings.len() <= buffers,
                InvalidValue,
                "only {buffers} varyings can be captured separately"
            );
            let breaks = varyings.iter().filter(|name| **name == "gl_NextBuffer").count();
            let skips = varyings.iter().any(|name| name.starts_with("gl_SkipComponents"));
            require!(
                !separate || breaks == 0 && !skips,
                InvalidOperation,
                "only interleaved varyings can skip or change buffers"
            );
            require!(breaks < buffers, InvalidOperation, "there are only {buffers} transform feedback buffers");
            recipe.feedback_varyings = varyings.iter().map(|&name| name.to_owned()).collect();
            recipe.feedback_separate = separate;
            Ok(())
        })
    }

    fn program_parameter(&mut self, program: Program, parameter: ProgramParameter, value: bool) -> Result<()> {
        let mut data = self.program_object(program)?.data.lock();
        match parameter {
            ProgramParameter::Separable => data.recipe.separable = value,
            ProgramParameter::BinaryRetrievableHint => data.retrievable_hint = value,
        }
        Ok(())
    }

    fn link_program(&mut self, program: Program) -> Result<()> {
        let object = self.relinkable(program)?;
        let data = object.data.lock();
        let compilations = data.attached.iter().map(|shader| shader.data.lock().compilation.clone());
        let link =
            Link::new(&self.device.programs.translator, &self.programs.options, data.recipe.clone(), compilations);
        drop(data);
        self.start_link(&object, link);
        Ok(())
    }

    #[inline]
    fn use_program(&mut self, program: Option<Program>) -> Result<()> {
        require!(!self.feedback.is_capturing(), InvalidOperation, "transform feedback is active");
        if !self.programs.subroutines.is_empty() {
            self.programs.subroutines.clear();
            self.dirty |= Dirty::HIDDEN;
        }
        let name = self.programs.current.as_ref().map(|current| Program(current.name));
        if name == program && self.programs.current_is_linked && !self.share.is_shared() {
            return Ok(());
        }
        let held = self.hold_program(program)?;
        let executable = held.as_ref().map(|object| linked(object)).transpose()?;
        self.programs.current = held;
        self.programs.serial += 1;
        (self.programs.uniform_target, self.programs.current_is_linked) = (executable, true);
        self.follow_used_program();
        Ok(())
    }

    fn validate_program(&mut self, program: Program) -> Result<()> {
        let object = self.program_object(program)?;
        let verdict = object.linked().map(|executable| check_samplers([&executable].into_iter()));
        let mut data = object.data.lock();
        data.validated = verdict == Some(Ok(()));
        data.validation_log = verdict.and_then(Result::err);
        Ok(())
    }

    fn get_program(&mut self, program: Program, name: u32) -> Result<Value> {
        let object = self.program_object(program)?.clone();
        Ok(match name {
            gl::DELETE_STATUS => object.is_deleted().into(),
            gl::LINK_STATUS => object.linked().is_some().into(),
            gl::COMPLETION_STATUS_KHR => object.link().is_none_or(|link| self.poll(&link.complete)).into(),
            gl::VALIDATE_STATUS => object.data.lock().validated.into(),
            gl::INFO_LOG_LENGTH => text_length(self.get_program_info_log(program)?),
            gl::ATTACHED_SHADERS => object.data.lock().attached.len().into(),
            gl::PROGRAM_SEPARABLE => object.data.lock().recipe.separable.into(),
            gl::PROGRAM_BINARY_RETRIEVABLE_HINT => object.data.lock().retrievable_hint.into(),
            gl::PROGRAM_BINARY_LENGTH => object.linked().map_or(0, |executable| executable.binary().len()).into(),
            _ => Value::integers(self.ask(program, |values| values.reflection().program_parameter(name))?),
        })
    }

    fn get_program_info_log(&mut self, program: Program) -> Result<String> {
        let object = self.program_object(program)?;
        let (compilation, validation) = {
            let data = object.data.lock();
            (data.compile_log.clone(), data.validation_log.clone())
        };
        // A failed compile's log is the link's log already.
        let compiled =
            compilation.as_ref().map(|compilation| compilation.outcome.get()).filter(|outcome| outcome.succeeded);
        let parts = [compiled.map(|outcome| outcome.log.clone()), object.link().map(|link| link.log()), validation];
        Ok(parts.into_iter().flatten().collect())
    }

    fn get_program_binary(&mut self, program: Program) -> Result<Vec<u8>> {
        Ok(linked(self.program_object(program)?)?.binary())
    }

    fn program_binary(&mut self, program: Program, binary: &[u8]) -> Result<()> {
        let object = self.relinkable(program)?;
        let link = match Recipe::from_binary(binary) {
            Ok(recipe) => {
                object.data.lock().recipe.separable = recipe.separable;
                let options = Arc::new(recipe.options(&self.programs.options));
                Link::of_recipe(&self.device.programs.translator, &options, recipe)
            }
            Err(why) => Link::failed(format!("error: the program binary was not loaded: {why}\n")),
        };
        self.start_link(&object, link);
        Ok(())
    }

    fn get_program_interface(
        &mut self,
        program: Program,
        interface: ProgramInterface,
        parameter: InterfaceParameter,
    ) -> Result<i32> {
        self.ask(program, |values| values.reflection().interface_parameter(interface, parameter))
    }

    fn get_program_resource_index(
        &mut self,
        program: Program,
        interface: ProgramInterface,
        name: &str,
    ) -> Result<Option<u32>> {
        self.ask(program, |values| values.reflection().resource_index(interface, name))
    }

    fn get_program_resource_name(
        &mut self,
        program: Program,
        interface: ProgramInterface,
        index: u32,
    ) -> Result<String> {
        self.ask(program, |values| values.reflection().resource_name(interface, index).map(str::to_owned))
    }

    fn get_program_resource(
        &mut self,
        program: Program,
        interface: ProgramInterface,
        index: u32,
        properties: &[ResourceProperty],
    ) -> Result<Vec<i32>> {
        self.ask(program, |values| {
            require!(!properties.is_empty(), InvalidValue, "no property was asked for");
            values.resource_properties(interface, index, properties)
        })
    }

    fn get_program_resource_location(
        &mut self,
        program: Program,
        interface: ProgramInterface,
        name: &str,
    ) -> Result<Option<u32>> {
        self.ask_linked(program, |reflection| reflection.resource_location(interface, name))
    }

    fn get_program_resource_location_index(
        &mut self,
        program: Program,
        interface: ProgramInterface,
        name: &str,
    ) -> Result<Option<u32>> {
        self.ask_linked(program, |reflection| reflection.resource_location_index(interface, name))
    }

    fn get_active_attrib(&mut self, program: Program, index: u32) -> Result<ActiveVariable> {
        self.ask(program, |values| values.reflection().active_attribute(index))
    }

    fn get_attrib_location(&mut self, program: Program, name: &str) -> Result<Option<u32>> {
        self.ask_linked(program, |reflection| Ok(reflection.attribute_location(name)))
    }

    fn get_frag_data_location(&mut self, program: Program, name: &str) -> Result<Option<u32>> {
        self.ask_linked(program, |reflection| Ok(reflection.frag_data_location(name)))
    }

    fn get_transform_feedback_varying(&mut self, program: Program, index: u32) -> Result<ActiveVariable> {
        self.ask(program, |values| {
            values.reflection().active_variable(ProgramInterface::TransformFeedbackVarying, index)
        })
    }

    fn get_program_stage(&mut self, program: Program, stage: ShaderStage, name: u32) -> Result<i32> {
        self.ask(program, |values| values.reflection().stage_parameter(stage, name))
    }
}
