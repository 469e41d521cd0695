//! What the compatibility layer needs of core's state and programs.

use std::any::{Any, TypeId};
use std::sync::Arc;

use mgl_state::pipeline::{LegacyRaster, PipelineState};
use mgl_state::program::{ProgramFlags, ShaderStages, UniformValues};

use crate::context::Dirty;
use crate::program::Executable;
use crate::{Context, Primitive, Result, ShaderStage};

/// A linked program that has no name. It dereferences to its uniforms.
#[derive(Clone)]
pub struct StageProgram(Arc<Executable>);

impl StageProgram {
    /// Its uniforms and its reflection.
    pub fn uniforms(&self) -> &UniformValues {
        &self.0.values
    }

    /// The GLSL that one of its stages was linked from.
    pub fn sources(&self, stage: ShaderStage) -> impl Iterator<Item = &[u8]> {
        self.0.sources(stage)
    }
}

impl std::ops::Deref for StageProgram {
    type Target = UniformValues;

    fn deref(&self) -> &UniformValues {
        self.uniforms()
    }
}

#[doc(hidden)]
impl Context {
    /// Whether the layer must see each command first. The flag is here so that an entry point tests one byte.
    #[inline(always)]
    pub fn is_layer_busy(&self) -> bool {
        self.layer_is_busy
    }

    /// Sets what [`is_layer_busy`](Self::is_layer_busy) tells.
    #[inline]
    pub fn set_layer_busy(&mut self, busy: bool) {
        self.layer_is_busy = busy;
    }

    /// The fixed-function state.
    #[inline]
    pub fn pipeline_state(&self) -> &PipelineState {
        &self.pipeline
    }

    /// The fixed-function state, to be changed in any way.
    pub fn edit_pipeline(&mut self) -> &mut PipelineState {
        self.dirty = Dirty::all();
        &mut self.pipeline
    }

    /// The legacy state that core's shaders carry out, to be changed.
    #[inline]
    pub fn legacy_raster(&mut self) -> &mut LegacyRaster {
        self.dirty |= Dirty::KEY | Dirty::HIDDEN;
        &mut self.pipeline.legacy
    }

    /// A number that changes whenever the application's stages may have.
    #[inline]
    pub fn program_stamp(&self) -> u64 {
        self.programs.serial.wrapping_add(self.share.epoch())
    }

    /// The application's program for each stage.
    pub fn stage_programs(&self) -> [Option<StageProgram>; ShaderStage::COUNT] {
        self.programs.stage_executables().map(|executable| executable.map(StageProgram))
    }

    /// Whether the program in use is known, at a glance, to have both stages and to read no built-in uniform.
    #[inline]
    pub fn program_needs_no_layer(&self) -> bool {
        let suffices = |executable: &Arc<Executable>| {
            let summary = &executable.variants.summary;
            summary.stages.contains(ShaderStages::VERTEX | ShaderStages::FRAGMENT)
                && !summary.flags.contains(ProgramFlags::BUILTIN_UNIFORMS)
        };
        self.programs.current.is_some()
            && self.programs.uniform_target.as_ref().is_some_and(suffices)
            && self.seen_epoch == self.share.epoch()
    }

    /// Runs commands as if no program, pipeline or transform feedback were in use, and then puts those back.
    pub fn with_programs_aside<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        use std::mem::take;
        self.end_capture()?;
        let programs = &mut self.programs;
        let saved = (programs.current.take(), take(&mut programs.bound_pipeline), take(&mut programs.subroutines));
        let feedback = take(&mut self.feedback);
        self.programs_changed();
        let result = run(self);
        ((self.programs.current, self.programs.bound_pipeline, self.programs.subroutines), self.feedback) =
            (saved, feedback);
        self.programs_changed();
        self.dirty = Dirty::all();
        result
    }

    /// Compiles and links one separable stage.
    pub fn build_stage(&mut self, stage: ShaderStage, source: &str) -> Result<StageProgram> {
        self.device.link_internal(&[(stage, source)], true).map(StageProgram)
    }

    /// Puts a vertex and a fragment stage in place of the application's. For `pixels`, its tessellation and geometry
    /// stages and transform feedback are left out too.
    pub fn substitute_stages(&mut self, stages: [Option<&StageProgram>; 2], pixels: bool) {
        let programs = &mut self.programs;
        let old = programs.substitutes.each_ref().map(|stage| stage.as_ref().map(|executable| executable.id));
        if (old, programs.draws_pixels) != (stages.map(|stage| stage.map(|program| program.0.id)), pixels) {
            (programs.substitutes, programs.draws_pixels) =
                (stages.map(|stage| stage.map(|program| program.0.clone())), pixels);
            self.dirty |= Dirty::PROGRAM | Dirty::KEY | Dirty::ROUTE;
        }
    }

    /// Has the next draw take up words that were stored straight into a program's uniforms.
    #[inline]
    pub fn uniforms_changed(&mut self, words: std::ops::Range<u32>) {
        self.note_stale_words(words);
    }

    /// Whether every colour buffer that is drawn to is fixed-point.
    #[inline]
    pub fn draws_to_fixed_point(&mut self) -> bool {
        self.settle_targets().is_err() || self.draw.targets.fixed_point
    }

    /// The width and height of the draw framebuffer, which must be complete.
    pub fn draw_size(&mut self) -> Result<[u32; 2]> {
        self.settle_targets().map(|()| self.draw.targets.size)
    }

    /// Gives the error that a draw of this primitive would.
    pub fn check_draw(&mut self, mode: Primitive) -> Result<()> {
        self.validate_draw(mode)
    }

    /// Tells the application and the log, once, that mgl cannot do exactly what was asked.
    pub fn warn(&mut self, text: &str) {
        self.debug_warning(text.to_owned().into());
    }

    /// The one value of a type that the context's share group has.
    pub fn shared_layer_data<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let mut values = self.share.0.layer_data.lock();
        let value =
            values.entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(T::default()) as Arc<dyn Any + Send + Sync>);
        value.clone().downcast().unwrap_or_default()
    }
}
