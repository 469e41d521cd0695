//! Transform feedback. GLES must be told the primitive when capture begins, so that waits for the first captured draw.

use mgl_hal::{Assembly, BufferRange, Result};

use super::GlesQueue;
use super::draw::ASSEMBLY;
use crate::enums;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Capture {
    #[default]
    Off,
    Running,
    Paused,
}

impl Capture {
    #[inline]
    pub(super) fn is_running(self) -> bool {
        self == Self::Running
    }
}

impl GlesQueue {
    pub(super) fn capture_into(&mut self, range: &BufferRange) -> Result<()> {
        self.end_capture();
        // GLES takes only whole words, and at least one.
        match range.buffer {
            Some(_) => self.bind_range(
                glow::TRANSFORM_FEEDBACK_BUFFER,
                0,
                &BufferRange { size: (range.size & !3).max(4), ..*range },
            ),
            None => {
                self.gl.BindBufferRange(glow::TRANSFORM_FEEDBACK_BUFFER, 0, 0, 0, 0);
                Ok(())
            }
        }
    }

    /// Starts or stops capturing, as a draw needs.
    #[cold]
    pub(super) fn switch_capture(&mut self, assembly: Assembly) {
        match self.capture {
            Capture::Running => return self.pause_capture(),
            Capture::Paused => self.gl.ResumeTransformFeedback(),
            Capture::Off => {
                self.gl.BeginTransformFeedback(
                    self.program.1.primitive.unwrap_or(enums::captured_primitive(assembly.topology)),
                );
            }
        }
        self.capture = Capture::Running;
    }

    pub(super) fn pause_capture(&mut self) {
        if self.capture.is_running() {
            self.gl.PauseTransformFeedback();
            self.capture = Capture::Paused;
            self.stale |= ASSEMBLY;
        }
    }

    pub(super) fn end_capture(&mut self) {
        if std::mem::take(&mut self.capture) != Capture::Off {
            self.gl.EndTransformFeedback();
            self.stale |= ASSEMBLY;
        }
    }
}
