//! Transform feedback (GL 4.6 §13.3).

use super::{BasicPrimitive, Buffer, Sealed, TransformFeedback, Value};
use crate::Result;

/// Transform feedback (GL 4.6 §13.3). `None` names the default object.
pub trait Feedback: Sealed {
    /// Makes a feedback object.
    fn create_transform_feedback(&mut self) -> TransformFeedback;
    /// Reserves a name, which becomes a feedback object when it is first bound.
    fn gen_transform_feedback(&mut self) -> TransformFeedback;
    /// Deletes feedback objects, unless one is active. An unknown name is ignored.
    fn delete_transform_feedbacks(&mut self, feedbacks: &[Option<TransformFeedback>]) -> Result<()>;
    /// Whether this names a feedback object.
    fn is_transform_feedback(&mut self, feedback: TransformFeedback) -> bool;
    /// Chooses the feedback object that the other commands use.
    fn bind_transform_feedback(&mut self, feedback: Option<TransformFeedback>) -> Result<()>;
    /// Sets the buffer of a binding point: all of it, or the offset and size in `range`.
    fn transform_feedback_buffer(
        &mut self,
        feedback: Option<TransformFeedback>,
        index: u32,
        buffer: Option<Buffer>,
        range: Option<(usize, usize)>,
    ) -> Result<()>;
    /// Starts capturing primitives of one kind, at the start of each buffer's range.
    fn begin_transform_feedback(&mut self, mode: BasicPrimitive) -> Result<()>;
    /// Stops capturing for now.
    fn pause_transform_feedback(&mut self) -> Result<()>;
    /// Goes on capturing where it paused.
    fn resume_transform_feedback(&mut self) -> Result<()>;
    /// Stops capturing.
    fn end_transform_feedback(&mut self) -> Result<()>;
    /// `glGetTransformFeedbackiv`, or with an index `glGetTransformFeedbacki*_v`.
    fn get_transform_feedback(
        &mut self,
        feedback: Option<TransformFeedback>,
        name: u32,
        index: Option<u32>,
    ) -> Result<Value>;
}
