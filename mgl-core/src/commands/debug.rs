//! Debug output and labels (GL 4.6 §20).

use mgl_state::{gl_error, require};

use crate::context::debug_log::{MAX_GROUP_DEPTH, MAX_LABEL_LENGTH, MAX_MESSAGE_LENGTH, Pattern};
use crate::program::ShaderOrProgram;
use crate::*;

fn application_message(
    source: DebugSource,
    ty: DebugType,
    id: u32,
    severity: DebugSeverity,
    text: &str,
) -> Result<DebugMessage> {
    let own = matches!(source, DebugSource::Application | DebugSource::ThirdParty);
    require!(own, InvalidEnum, "an application's message cannot come from {source}");
    require!(
        text.len() < MAX_MESSAGE_LENGTH,
        InvalidValue,
        "a message must be shorter than {MAX_MESSAGE_LENGTH} bytes"
    );
    Ok(DebugMessage { source, ty, id, severity, text: text.to_owned() })
}

fn checked_label(label: &str) -> Result<String> {
    require!(label.len() < MAX_LABEL_LENGTH, InvalidValue, "a label must be shorter than {MAX_LABEL_LENGTH} bytes");
    Ok(label.to_owned())
}

impl Context {
    fn with_label<T>(&mut self, kind: ObjectKind, name: u32, visit: impl FnOnce(&mut String) -> T) -> Result<T> {
        let visited = match kind {
            ObjectKind::Buffer => self.buffers.names.get(name).map(|buffer| visit(&mut buffer.label.lock())),
            ObjectKind::Shader | ObjectKind::Program => {
                match (kind, self.programs.names.get(name).map(|object| &**object)) {
                    (ObjectKind::Shader, Some(ShaderOrProgram::Shader(shader))) => {
                        Some(visit(&mut shader.label.lock()))
                    }
                    (ObjectKind::Program, Some(ShaderOrProgram::Program(program))) => {
                        Some(visit(&mut program.label.lock()))
                    }
                    _ => None,
                }
            }
            ObjectKind::VertexArray => {
                self.vertices.array_mut(VertexArray::from_name(name), false).ok().map(|array| visit(&mut array.label))
            }
            ObjectKind::Query => self.queries.objects.get_mut(name).map(|query| visit(&mut query.label)),
            ObjectKind::ProgramPipeline => {
                self.programs.pipelines.get_mut(name).map(|pipeline| visit(&mut pipeline.label))
            }
            ObjectKind::TransformFeedback => {
                self.feedback.objects.get_mut(name).map(|feedback| visit(&mut feedback.label))
            }
            _ => self.image_label(kind, name).map(|label| visit(&mut label.lock())),
        };
        visited.ok_or_else(|| gl_error!(InvalidValue, "{name} is not the name of a {kind}"))
    }
}

impl DebugOutput for Context {
    fn debug_message_callback(&mut self, callback: Option<DebugCallback>) {
        self.debug.callback = callback;
    }

    fn debug_message_control(
        &mut self,
        source: Option<DebugSource>,
        ty: Option<DebugType>,
        severity: Option<DebugSeverity>,
        ids: &[u32],
        enabled: bool,
    ) -> Result<()> {
        let names_ids = source.is_some() && ty.is_some() && severity.is_none();
        require!(ids.is_empty() || names_ids, InvalidOperation, "ids need a source and a type, and no severity");
        for id in ids.iter().copied().map(Some).chain(ids.is_empty().then_some(None)) {
            self.debug.rules.set(Pattern { source, ty, severity, id }, enabled);
        }
        Ok(())
    }

    fn debug_message_insert(
        &mut self,
        source: DebugSource,
        ty: DebugType,
        id: u32,
        severity: DebugSeverity,
        text: &str,
    ) -> Result<()> {
        application_message(source, ty, id, severity, text).map(|message| self.emit_debug_message(message))
    }

    fn get_debug_message_log(&mut self, count: u32, bytes: Option<usize>) -> Vec<DebugMessage> {
        let mut total = 0;
        let fits = |message: &&DebugMessage| {
            total += message.text.len() + 1;
            bytes.is_none_or(|bytes| total <= bytes)
        };
        let taken = self.debug.log.iter().take(count as usize).take_while(fits).count();
        self.debug.log.drain(..taken).collect()
    }

    fn push_debug_group(&mut self, source: DebugSource, id: u32, text: &str) -> Result<()> {
        let message = application_message(source, DebugType::PushGroup, id, DebugSeverity::Notification, text)?;
        require!(
            self.debug.groups.len() + 1 < MAX_GROUP_DEPTH,
            StackOverflow,
            "debug groups nest at most {MAX_GROUP_DEPTH} deep"
        );
        self.debug.groups.push((message.clone(), self.debug.rules.clone()));
        self.emit_debug_message(message);
        Ok(())
    }

    fn pop_debug_group(&mut self) -> Result<()> {
        let (message, rules) =
            self.debug.groups.pop().ok_or_else(|| gl_error!(StackUnderflow, "no debug group is open"))?;
        self.debug.rules = rules;
        self.emit_debug_message(DebugMessage { ty: DebugType::PopGroup, ..message });
        Ok(())
    }

    fn object_label(&mut self, kind: ObjectKind, name: u32, label: &str) -> Result<()> {
        let label = checked_label(label)?;
        self.with_label(kind, name, |place| *place = label)
    }

    fn get_object_label(&mut self, kind: ObjectKind, name: u32) -> Result<String> {
        self.with_label(kind, name, |label| label.clone())
    }

    fn sync_label(&mut self, fence: Fence, label: &str) -> Result<()> {
        *self.fence_object(fence)?.label.lock() = checked_label(label)?;
        Ok(())
    }

    fn get_sync_label(&mut self, fence: Fence) -> Result<String> {
        Ok(self.fence_object(fence)?.label.lock().clone())
    }
}
