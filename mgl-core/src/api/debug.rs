//! Debug output and labels (GL 4.6 §20).

use mgl_state::gl_enum;

use super::{Fence, Sealed};
use crate::Result;

gl_enum! {
    /// Where a message comes from.
    pub enum DebugSource {
        Api = DEBUG_SOURCE_API,
        WindowSystem = DEBUG_SOURCE_WINDOW_SYSTEM,
        ShaderCompiler = DEBUG_SOURCE_SHADER_COMPILER,
        ThirdParty = DEBUG_SOURCE_THIRD_PARTY,
        Application = DEBUG_SOURCE_APPLICATION,
        Other = DEBUG_SOURCE_OTHER,
    }
}

gl_enum! {
    /// What a message is about.
    pub enum DebugType {
        Error = DEBUG_TYPE_ERROR,
        DeprecatedBehavior = DEBUG_TYPE_DEPRECATED_BEHAVIOR,
        UndefinedBehavior = DEBUG_TYPE_UNDEFINED_BEHAVIOR,
        Portability = DEBUG_TYPE_PORTABILITY,
        Performance = DEBUG_TYPE_PERFORMANCE,
        Marker = DEBUG_TYPE_MARKER,
        PushGroup = DEBUG_TYPE_PUSH_GROUP,
        PopGroup = DEBUG_TYPE_POP_GROUP,
        Other = DEBUG_TYPE_OTHER,
    }
}

gl_enum! {
    /// How much a message matters.
    pub enum DebugSeverity {
        High = DEBUG_SEVERITY_HIGH,
        Medium = DEBUG_SEVERITY_MEDIUM,
        Low = DEBUG_SEVERITY_LOW,
        Notification = DEBUG_SEVERITY_NOTIFICATION,
    }
}

gl_enum! {
    /// A kind of object that has a name and can be labelled.
    pub enum ObjectKind {
        Buffer = BUFFER,
        Shader = SHADER,
        Program = PROGRAM,
        VertexArray = VERTEX_ARRAY,
        Query = QUERY,
        ProgramPipeline = PROGRAM_PIPELINE,
        TransformFeedback = TRANSFORM_FEEDBACK,
        Sampler = SAMPLER,
        Texture = TEXTURE,
        Renderbuffer = RENDERBUFFER,
        Framebuffer = FRAMEBUFFER,
    }
}

/// A message of the debug output.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DebugMessage {
    /// Where it comes from.
    pub source: DebugSource,
    /// What it is about.
    pub ty: DebugType,
    /// Its number within its source and type.
    pub id: u32,
    /// How much it matters.
    pub severity: DebugSeverity,
    /// What it says.
    pub text: String,
}

/// What receives debug messages in place of the log.
pub type DebugCallback = Box<dyn FnMut(&DebugMessage) + Send>;

/// Debug output and labels (GL 4.6 §20).
pub trait DebugOutput: Sealed {
    /// Sends messages to a callback, or to the log if there is none.
    fn debug_message_callback(&mut self, callback: Option<DebugCallback>);
    /// Turns messages on or off. `None`, and an empty list of ids, match everything.
    fn debug_message_control(
        &mut self,
        source: Option<DebugSource>,
        ty: Option<DebugType>,
        severity: Option<DebugSeverity>,
        ids: &[u32],
        enabled: bool,
    ) -> Result<()>;
    /// Adds a message of the application's.
    fn debug_message_insert(
        &mut self,
        source: DebugSource,
        ty: DebugType,
        id: u32,
        severity: DebugSeverity,
        text: &str,
    ) -> Result<()>;
    /// Takes up to `count` of the oldest messages from the log, as long as their texts, each with one more byte, fit
    /// into `bytes`.
    fn get_debug_message_log(&mut self, count: u32, bytes: Option<usize>) -> Vec<DebugMessage>;
    /// Opens a group, whose message controls are undone when it closes.
    fn push_debug_group(&mut self, source: DebugSource, id: u32, text: &str) -> Result<()>;
    /// Closes a group.
    fn pop_debug_group(&mut self) -> Result<()>;
    /// Labels an object; an empty label is none.
    fn object_label(&mut self, kind: ObjectKind, name: u32, label: &str) -> Result<()>;
    /// An object's label.
    fn get_object_label(&mut self, kind: ObjectKind, name: u32) -> Result<String>;
    /// Labels a fence.
    fn sync_label(&mut self, fence: Fence, label: &str) -> Result<()>;
    /// A fence's label.
    fn get_sync_label(&mut self, fence: Fence) -> Result<String>;
}
