//! What spans many draws for core but cannot outlast a pass in Vulkan: the condition, transform feedback and queries.
//!
//! Each starts lazily at a draw, and is suspended before a clear and at the end of the pass.

use ash::vk;
use gpu_allocator::MemoryLocation;
use mgl_hal::{BufferOffset, Feedback, MAX_FEEDBACK_BUFFERS, Result};

use super::Queue;
use super::commands::{Capture, Command, Span};
use super::draw::SCOPES;
use super::hazards::{Access, PassUse, Wait};
use crate::memory::{Block, Place};

#[derive(Default)]
pub struct Scopes {
    /// The value, and whether it is inverted.
    pub condition: Option<(BufferOffset, bool)>,
    /// Where the condition in force reads.
    active_condition: Option<Place>,
    feedback: Feedback,
    active_capture: Option<Capture>,
    /// How far each buffer is filled, while the capture is suspended.
    counters: Option<Block>,
    counter_access: Access,
    has_counted: bool,
}

impl Queue {
    pub(super) fn change_condition(&mut self, value: &BufferOffset, inverted: bool) {
        self.suspend_condition();
        self.scopes.condition = value.buffer.map(|_| (*value, inverted));
        self.dirty |= SCOPES;
    }

    pub(super) fn change_feedback(&mut self, feedback: &Feedback) -> Result<()> {
        if let Some(capture) = self.scopes.active_capture.take() {
            self.push_capture(Command::EndCapture, Capture { counters: None, ..capture });
        }
        (self.scopes.feedback, self.scopes.has_counted) = (*feedback, false);
        self.dirty |= SCOPES;
        // The pass may already count the captured buffer among those that it reads.
        if self.pass.has_loop { self.end_pass() } else { Ok(()) }
    }

    /// Declares the buffers that [`resume_scopes`](Self::resume_scopes) will use.
    #[inline(never)]
    pub(super) fn bind_scope_buffers(&mut self) -> Result<()> {
        if let Some((value, _)) = self.scopes.condition {
            self.resources.bind_buffer(value.buffer, value.offset..value.offset + 4, PassUse::Read, SCOPES)?;
        }
        if !self.assembly.captured {
            self.suspend_capture();
        } else if self.scopes.active_capture.is_none() {
            for range in self.scopes.feedback.buffers.iter().filter(|range| range.buffer.is_some()) {
                self.resources.bind_buffer(
                    range.buffer,
                    range.offset..range.offset + range.size,
                    PassUse::Output,
                    SCOPES,
                )?;
            }
            // On a copy, since only a suspension writes the counters.
            let mut counters = self.scopes.counter_access;
            self.resources.hazards.use_in_pass(&mut counters, PassUse::Output, Wait::Everything);
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn resume_scopes(&mut self) -> Result<()> {
        self.resume_queries()?;
        if let Some((value, inverted)) = self.scopes.condition {
            let place = self.resources.place(value.buffer)?.at(value.offset);
            if self.scopes.active_condition != Some(place) {
                self.suspend_condition();
                self.scopes.active_condition = Some(place);
                self.pass.list.push(Command::BeginCondition(place.buffer, place.offset, inverted));
            }
        }
        if self.assembly.captured && self.scopes.active_capture.is_none() {
            self.resume_capture()?;
        }
        Ok(())
    }

    fn resume_capture(&mut self) -> Result<()> {
        let counters = match &mut self.scopes.counters {
            Some(counters) => counters,
            none => none.insert(Block::new(&self.gpu, 4 * MAX_FEEDBACK_BUFFERS as u64, MemoryLocation::GpuOnly)?),
        };
        let counters: Option<vk::Buffer> = Some(counters.buffer.raw);
        let most = self.gpu.physical.feedback.max_transform_feedback_buffer_size;
        let mut capture = Capture { buffers: Default::default(), counters };
        for (buffer, range) in
            capture.buffers.iter_mut().zip(self.scopes.feedback.buffers).filter(|pair| pair.1.buffer.is_some())
        {
            *buffer = Some((self.resources.place(range.buffer)?.at(range.offset), range.size.min(most)));
        }
        self.scopes.active_capture = Some(capture);
        self.push_capture(
            Command::BeginCapture,
            Capture { counters: counters.filter(|_| self.scopes.has_counted), ..capture },
        );
        Ok(())
    }

    pub(super) fn suspend_scopes(&mut self) {
        self.suspend_capture();
        self.suspend_condition();
        self.suspend_queries();
    }

    /// Resuming reads the counters, which takes a barrier and so a new pass.
    #[inline]
    pub(super) fn suspend_capture(&mut self) {
        if let Some(capture) = self.scopes.active_capture {
            self.scopes.active_capture = None;
            self.push_capture(Command::EndCapture, capture);
            self.scopes.counter_access.written = self.resources.hazards.pass;
            self.scopes.has_counted = true;
            self.dirty |= SCOPES;
        }
    }

    fn suspend_condition(&mut self) {
        if self.scopes.active_condition.take().is_some() {
            self.pass.list.push(Command::EndCondition);
            self.dirty |= SCOPES;
        }
    }

    #[inline(never)]
    fn push_capture(&mut self, command: fn(Span) -> Command, capture: Capture) {
        let span = Span::append(&mut self.pass.list.arguments.captures, [capture]);
        self.pass.list.push(command(span));
    }
}
