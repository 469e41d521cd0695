//! Program pipeline objects (GL 4.6 §7.4).

use mgl_state::{gl, gl_error, require};

use super::programs::linked;
use super::shaders::text_length;
use crate::program::{Held, PipelineObject, check_pipeline, check_samplers};
use crate::*;

impl Context {
    pub(super) fn pipeline_object(&mut self, pipeline: ProgramPipeline) -> Result<&mut PipelineObject> {
        let object = self.programs.pipelines.bind(pipeline.name(), false, PipelineObject::default);
        object.ok_or_else(|| gl_error!(InvalidOperation, "{pipeline} is not the name of a program pipeline"))
    }
}

impl ProgramPipelines for Context {
    fn create_program_pipeline(&mut self) -> ProgramPipeline {
        ProgramPipeline(self.programs.pipelines.create(|_| PipelineObject::default()))
    }

    fn gen_program_pipeline(&mut self) -> ProgramPipeline {
        ProgramPipeline(self.programs.pipelines.reserve())
    }

    fn delete_program_pipeline(&mut self, pipeline: ProgramPipeline) {
        self.programs.pipelines.remove(pipeline.name());
        if self.programs.bound_pipeline == pipeline.name() {
            self.programs.bound_pipeline = 0;
            self.programs_changed();
        }
    }

    fn is_program_pipeline(&mut self, pipeline: ProgramPipeline) -> bool {
        self.programs.pipelines.get(pipeline.name()).is_some()
    }

    fn bind_program_pipeline(&mut self, pipeline: Option<ProgramPipeline>) -> Result<()> {
        require!(!self.feedback.is_capturing(), InvalidOperation, "transform feedback is active");
        pipeline.map(|pipeline| self.pipeline_object(pipeline)).transpose()?;
        self.programs.bound_pipeline = pipeline.map_or(0, ProgramPipeline::name);
        if self.programs.current.is_none() {
            self.programs.subroutines.clear();
            self.programs_changed();
        }
        Ok(())
    }

    fn use_program_stages(
        &mut self,
        pipeline: ProgramPipeline,
        stages: ShaderStages,
        program: Option<Program>,
    ) -> Result<()> {
        self.pipeline_object(pipeline)?;
        require!(
            stages.bits() == u32::MAX || ShaderStages::all().contains(stages),
            InvalidValue,
            "{:#x} has an unknown stage",
            stages.bits()
        );
        let in_use = self.programs.bound_pipeline == pipeline.name() && self.programs.current.is_none();
        require!(!(in_use && self.feedback.is_capturing()), InvalidOperation, "transform feedback is active");
        let object = self.hold_program(program)?;
        let executable = object.as_ref().map(|object| linked(object)).transpose()?;
        let reflection = executable.as_ref().map(|executable| executable.reflection());
        require!(
            reflection.is_none_or(|reflection| reflection.separable),
            InvalidOperation,
            "the program was not linked as separable"
        );
        let pipeline = self.pipeline_object(pipeline)?;
        for stage in stages.stages() {
            let has_stage = reflection.is_some_and(|reflection| reflection.stages.has(stage));
            pipeline.stages[stage.index()] = object.as_deref().filter(|_| has_stage).map(Held::new);
        }
        if in_use {
            self.programs.subroutines.retain(|entry| !stages.has(entry.0));
            self.programs_changed();
        }
        Ok(())
    }

    fn active_shader_program(&mut self, pipeline: ProgramPipeline, program: Option<Program>) -> Result<()> {
        let object = self.hold_program(program)?;
        self.pipeline_object(pipeline)?;
        object.as_ref().map(|object| linked(object)).transpose()?;
        self.pipeline_object(pipeline)?.active = object;
        self.programs.uniform_target = None;
        Ok(())
    }

    fn validate_program_pipeline(&mut self, pipeline: ProgramPipeline) -> Result<()> {
        let stages = self.pipeline_object(pipeline)?.executables();
        let verdict = check_pipeline(&stages, self.is_compatibility())
            .and_then(|()| check_samplers(stages.iter().flatten()))
            .and_then(|()| self.combine_stages(&stages).variants().validate_interfaces());
        let pipeline = self.pipeline_object(pipeline)?;
        (pipeline.validated, pipeline.log) = (verdict.is_ok(), verdict.err().unwrap_or_default());
        Ok(())
    }

    fn get_program_pipeline(&mut self, pipeline: ProgramPipeline, name: u32) -> Result<Value> {
        let pipeline = self.pipeline_object(pipeline)?;
        let program = match (name, ShaderStage::from_gl(name)) {
            (gl::VALIDATE_STATUS, _) => return Ok(pipeline.validated.into()),
            (gl::INFO_LOG_LENGTH, _) => return Ok(text_length(&pipeline.log)),
            (gl::ACTIVE_PROGRAM, _) => &pipeline.active,
            (_, Some(stage)) => &pipeline.stages[stage.index()],
            _ => return Err(gl_error!(InvalidEnum, "{name:#06x} is not a parameter of a program pipeline")),
        };
        Ok(program.as_ref().map_or(0, |program| program.name.get()).into())
    }

    fn get_program_pipeline_info_log(&mut self, pipeline: ProgramPipeline) -> Result<String> {
        let object = self.pipeline_object(pipeline).map_err(|error| gl_error!(InvalidValue, "{}", error.message()))?;
        Ok(object.log.clone())
    }
}
