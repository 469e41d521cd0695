//! Transform feedback objects (GL 4.6 §13.3).

use std::sync::Arc;

use mgl_hal as hal;
use mgl_state::program::FeedbackBuffer;
use mgl_state::{gl, gl_error, require};

use crate::context::Dirty;
use crate::emulate::{Capture, Tally};
use crate::objects::NameTable;
use crate::objects::buffer::{IndexedBinding, name_of};
use crate::program::Executable;
use crate::*;

/// A capture that has begun and not ended.
pub(crate) struct Active {
    primitive: BasicPrimitive,
    paused: bool,
    program: Option<Program>,
    executable: u64,
    pub buffers: Vec<FeedbackBuffer>,
}

#[derive(Default)]
pub(crate) struct FeedbackObject {
    pub bindings: [IndexedBinding; hal::MAX_FEEDBACK_BUFFERS],
    pub active: Option<Active>,
    /// What has been captured since the last begin.
    pub tally: Tally,
    /// While a capture is active, the tally of the last one that ended.
    earlier: Tally,
    has_ended: bool,
    pub label: String,
}

pub(crate) struct FeedbackState {
    pub objects: NameTable<FeedbackObject>,
    pub bound: u32,
    /// What the bound object captures, if it is active and not paused.
    capturing: Option<BasicPrimitive>,
    pub capture: Option<Capture>,
    /// Stands in for the bound object, which cannot be missing.
    spare: FeedbackObject,
}

impl Default for FeedbackState {
    fn default() -> Self {
        let mut objects = NameTable::default();
        objects.insert(0, FeedbackObject::default());
        Self { objects, bound: 0, capturing: None, capture: None, spare: FeedbackObject::default() }
    }
}

impl FeedbackState {
    pub fn bound_object(&self) -> &FeedbackObject {
        self.objects.get(self.bound).unwrap_or(&self.spare)
    }

    pub fn bound_object_mut(&mut self) -> &mut FeedbackObject {
        self.objects.get_mut(self.bound).unwrap_or(&mut self.spare)
    }

    #[inline]
    pub fn is_capturing(&self) -> bool {
        self.capturing.is_some()
    }

    pub fn captured_primitive(&self) -> Option<BasicPrimitive> {
        self.capturing
    }

    pub fn uses_program(&mut self, program: Program) -> bool {
        self.objects
            .objects_mut()
            .any(|object| object.active.as_ref().is_some_and(|active| active.program == Some(program)))
    }

    fn object(&mut self, feedback: Option<TransformFeedback>) -> Result<&mut FeedbackObject> {
        let name = feedback.map_or(0, TransformFeedback::name);
        self.objects
            .get_mut(name)
            .ok_or_else(|| gl_error!(InvalidOperation, "{name} is not the name of a transform feedback object"))
    }
}

/// The state of a binding point, where `name` is that of its buffer, start or size.
pub(super) fn binding_value(
    bindings: &[IndexedBinding],
    index: u32,
    name: u32,
    [buffer, start, _]: [u32; 3],
) -> Result<Value> {
    let binding = bindings.get(index as usize);
    let binding = binding
        .ok_or_else(|| gl_error!(InvalidValue, "there is no binding point {index}: there are {}", bindings.len()))?;
    Ok(if name == buffer {
        name_of(&binding.buffer).into()
    } else if name == start {
        binding.offset.into()
    } else {
        binding.size.into()
    })
}

pub(super) const BINDING_NAMES: [u32; 3] =
    [gl::TRANSFORM_FEEDBACK_BUFFER_BINDING, gl::TRANSFORM_FEEDBACK_BUFFER_START, gl::TRANSFORM_FEEDBACK_BUFFER_SIZE];

impl Context {
    /// The program, and its executable, whose outputs would be captured.
    fn capture_source(&self) -> Option<(Option<Program>, Arc<Executable>)> {
        let mut stages = self.programs.stage_executables();
        let stage = [ShaderStage::Geometry, ShaderStage::TessEvaluation, ShaderStage::TessControl, ShaderStage::Vertex];
        let stage = stage.into_iter().map(ShaderStage::index).find(|&stage| stages[stage].is_some())?;
        let program = self
            .programs
            .pipeline_in_use()
            .map_or(self.programs.current.as_ref(), |pipeline| pipeline.stages[stage].as_ref());
        Some((program.map(|program| Program(program.name)), stages[stage].take()?))
    }

    fn feedback_changed(&mut self) {
        let active = self.feedback.bound_object().active.as_ref();
        self.feedback.capturing = active.filter(|active| !active.paused).map(|active| active.primitive);
        self.dirty |= Dirty::KEY | Dirty::ROUTE;
    }

    /// How many vertices an object's last complete capture wrote on a stream.
    pub(super) fn captured_vertices(&mut self, feedback: Option<TransformFeedback>, stream: u32) -> Result<u32> {
        let has_ended =
            self.feedback.object(feedback).map_err(|error| gl_error!(InvalidValue, "{}", error.message()))?.has_ended;
        require!(stream < 4, InvalidValue, "there is no vertex stream {stream}: there are 4");
        require!(has_ended, InvalidOperation, "the transform feedback object has never ended a capture");
        let object = self.feedback.object(feedback)?;
        let tally = if object.active.is_some() { &mut object.earlier } else { &mut object.tally };
        self.device.check(tally.settle(&mut *self.queue))?;
        Ok(tally.vertices[stream as usize].min(u32::MAX.into()) as u32)
    }
}

impl Feedback for Context {
    fn create_transform_feedback(&mut self) -> TransformFeedback {
        TransformFeedback(self.feedback.objects.create(|_| FeedbackObject::default()))
    }

    fn gen_transform_feedback(&mut self) -> TransformFeedback {
        TransformFeedback(self.feedback.objects.reserve())
    }

    fn delete_transform_feedbacks(&mut self, feedbacks: &[Option<TransformFeedback>]) -> Result<()> {
        let names = || feedbacks.iter().flatten().map(|feedback| feedback.name());
        let active = names().any(|name| self.feedback.objects.get(name).is_some_and(|object| object.active.is_some()));
        require!(!active, InvalidOperation, "an active transform feedback object cannot be deleted");
        for name in names() {
            let tallies =
                self.feedback.objects.remove(name).into_iter().flat_map(|object| [object.tally, object.earlier]);
            tallies.for_each(|tally| tally.discard(&mut *self.queue));
            if self.feedback.bound == name {
                self.feedback.bound = 0;
                self.feedback_changed();
            }
        }
        Ok(())
    }

    fn is_transform_feedback(&mut self, feedback: TransformFeedback) -> bool {
        self.feedback.objects.get(feedback.name()).is_some()
    }

    fn bind_transform_feedback(&mut self, feedback: Option<TransformFeedback>) -> Result<()> {
        require!(!self.feedback.is_capturing(), InvalidOperation, "transform feedback is active");
        let name = feedback.map_or(0, TransformFeedback::name);
        self.feedback.objects.bind(name, false, FeedbackObject::default);
        self.feedback.object(feedback)?;
        self.feedback.bound = name;
        self.feedback_changed();
        Ok(())
    }

    fn transform_feedback_buffer(
        &mut self,
        feedback: Option<TransformFeedback>,
        index: u32,
        buffer: Option<Buffer>,
        range: Option<(usize, usize)>,
    ) -> Result<()> {
        require!(self.feedback.object(feedback)?.active.is_none(), InvalidOperation, "transform feedback is active");
        let buffer = buffer.map(|buffer| self.buffer_object(buffer)).transpose()?;
        let (offset, size) = self.checked_range(IndexedTarget::TransformFeedback, range)?;
        buffer.iter().for_each(|buffer| buffer.note_device_writes());
        let binding = self.feedback.object(feedback)?.bindings.get_mut(index as usize);
        *binding.ok_or_else(|| gl_error!(InvalidValue, "transform feedback has no binding point {index}"))? =
            IndexedBinding { buffer, offset, size };
        Ok(())
    }

    fn begin_transform_feedback(&mut self, primitive: BasicPrimitive) -> Result<()> {
        require!(
            self.feedback.bound_object().active.is_none(),
            InvalidOperation,
            "transform feedback is already active"
        );
        let source = self.capture_source().filter(|source| !source.1.reflection().feedback.buffers.is_empty());
        let (program, executable) =
            source.ok_or_else(|| gl_error!(InvalidOperation, "no program in use has varyings to capture"))?;
        let buffers = executable.reflection().feedback.buffers.clone();
        for layout in buffers.iter().filter(|layout| layout.stride > 0) {
            let bound = self
                .feedback
                .bound_object()
                .bindings
                .get(layout.binding as usize)
                .is_some_and(|binding| binding.buffer.is_some());
            require!(bound, InvalidOperation, "transform feedback binding point {} has no buffer", layout.binding);
        }
        let object = self.feedback.bound_object_mut();
        let last = std::mem::replace(&mut object.tally, Tally::new(primitive));
        std::mem::replace(&mut object.earlier, last).discard(&mut *self.queue);
        object.active = Some(Active { primitive, paused: false, program, executable: executable.id, buffers });
        self.feedback_changed();
        Ok(())
    }

    fn pause_transform_feedback(&mut self) -> Result<()> {
        require!(self.feedback.is_capturing(), InvalidOperation, "transform feedback is not active, or is paused");
        let ended = self.end_capture();
        self.feedback.bound_object_mut().active.iter_mut().for_each(|active| active.paused = true);
        self.feedback_changed();
        ended
    }

    fn resume_transform_feedback(&mut self) -> Result<()> {
        let executable = self.capture_source().map(|source| source.1.id);
        let active = self.feedback.bound_object_mut().active.as_mut().filter(|active| active.paused);
        let active = active.ok_or_else(|| gl_error!(InvalidOperation, "transform feedback is not paused"))?;
        require!(
            executable == Some(active.executable),
            InvalidOperation,
            "the program that began the capture is not in use"
        );
        active.paused = false;
        self.feedback_changed();
        Ok(())
    }

    fn end_transform_feedback(&mut self) -> Result<()> {
        require!(self.feedback.bound_object().active.is_some(), InvalidOperation, "transform feedback is not active");
        let ended = self.end_capture();
        let object = self.feedback.bound_object_mut();
        (object.active, object.has_ended) = (None, true);
        self.feedback_changed();
        ended
    }

    fn get_transform_feedback(
        &mut self,
        feedback: Option<TransformFeedback>,
        name: u32,
        index: Option<u32>,
    ) -> Result<Value> {
        let object = self.feedback.object(feedback)?;
        match (name, index) {
            (gl::TRANSFORM_FEEDBACK_ACTIVE, None) => Ok(object.active.is_some().into()),
            (gl::TRANSFORM_FEEDBACK_PAUSED, None) => {
                Ok(object.active.as_ref().is_some_and(|active| active.paused).into())
            }
            (_, Some(index)) if BINDING_NAMES.contains(&name) => {
                binding_value(&object.bindings, index, name, BINDING_NAMES)
            }
            _ => Err(gl_error!(InvalidEnum, "{name:#06x} is not such a parameter of transform feedback")),
        }
    }
}
