//! Selection and feedback (compatibility profile §21.2, §21.3).

use crate::Layer;
use crate::layer::Sealed;
use crate::software::{FeedbackType, MAX_NAMES, RenderMode, Report, Room};
use mgl_state::{Result, gl, gl_error, require};

/// Selection and feedback (compatibility profile §21.2, §21.3). The layer holds the buffers until the mode ends.
pub trait Selection: Sealed {
    /// Chooses what becomes of primitives, and gives what the previous mode gathered.
    fn render_mode(&mut self, mode: RenderMode) -> Result<Report> {
        let mut layer = self.layer();
        layer.settled()?;
        layer.state.wake();
        layer.state.reporter.set_mode(mode)
    }

    /// Sets how many words selection may gather.
    fn select_buffer(&mut self, size: usize) -> Result<()> {
        self.layer().select_buffer_at(size, 0)
    }

    /// Sets how many floats feedback may gather, and what it reports of a vertex.
    fn feedback_buffer(&mut self, size: usize, vertices: FeedbackType) -> Result<()> {
        self.layer().feedback_buffer_at(size, vertices, 0)
    }

    /// Puts a marker into the feedback.
    fn pass_through(&mut self, token: f32) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            layer.state.reporter.feed(&[gl::PASS_THROUGH_TOKEN as f32, token]);
            Ok(())
        })
    }

    /// Empties the name stack.
    fn init_names(&mut self) -> Result<()> {
        self.layer().edit_names(|names| {
            names.clear();
            Ok(())
        })
    }

    /// Replaces the top name.
    fn load_name(&mut self, name: u32) -> Result<()> {
        self.layer().edit_names(move |names| {
            *names.last_mut().ok_or_else(|| gl_error!(InvalidOperation, "the name stack is empty"))? = name;
            Ok(())
        })
    }

    /// Adds a name.
    fn push_name(&mut self, name: u32) -> Result<()> {
        self.layer().edit_names(move |names| {
            require!(names.len() < MAX_NAMES, StackOverflow, "the name stack is full");
            names.push(name);
            Ok(())
        })
    }

    /// Drops the top name.
    fn pop_name(&mut self) -> Result<()> {
        self.layer().edit_names(|names| {
            names.pop().map(drop).ok_or_else(|| gl_error!(StackUnderflow, "the name stack is empty"))
        })
    }
}

impl Layer<'_> {
    /// As [`Selection::select_buffer`], with an address that is only reported back.
    pub fn select_buffer_at(&mut self, size: usize, address: usize) -> Result<()> {
        self.require_other_mode(RenderMode::Select)?;
        self.state.reporter.selection = Some(Room { size, address });
        Ok(())
    }

    /// As [`Selection::feedback_buffer`], with such an address.
    pub fn feedback_buffer_at(&mut self, size: usize, vertices: FeedbackType, address: usize) -> Result<()> {
        self.require_other_mode(RenderMode::Feedback)?;
        self.state.reporter.feedback = Some(Room { size, address });
        self.state.reporter.feedback_type = vertices;
        Ok(())
    }

    /// The address that came with the buffer of the present mode.
    pub fn report_address(&self) -> usize {
        self.state.reporter.room(self.state.reporter.mode).unwrap_or_default().address
    }

    fn require_other_mode(&mut self, mode: RenderMode) -> Result<()> {
        self.settled()?;
        require!(self.state.reporter.mode != mode, InvalidOperation, "the buffer of {mode} is in use");
        Ok(())
    }

    fn edit_names(&mut self, edit: impl Fn(&mut Vec<u32>) -> Result<()> + Send + Sync + 'static) -> Result<()> {
        self.command(move |layer: &mut Layer<'_>| {
            let reporter = &mut layer.state.reporter;
            reporter.close_hit();
            if reporter.mode == RenderMode::Select { edit(&mut reporter.names) } else { Ok(()) }
        })
    }
}
