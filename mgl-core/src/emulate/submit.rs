//! The last step of every emulated draw: capturing it, applying the condition, and handing it to the queue.

use mgl_hal::{self as hal, Features};

use super::indirect::{Gate, command_bytes};
use crate::{Context, Result};

/// One command for the queue.
#[derive(Clone, Copy)]
pub(super) enum Command<'a> {
    Direct(hal::Draw<'a>),
    Indirect(hal::IndirectDraw),
}

impl Context {
    pub(super) fn submit_draw(&mut self, draw: hal::Draw) -> Result<()> {
        if draw.ranges.is_empty() { Ok(()) } else { self.submit_merged(Command::Direct(draw)) }
    }

    pub(super) fn submit_indirect(&mut self, draw: hal::IndirectDraw) -> Result<()> {
        self.submit_merged(Command::Indirect(draw))
    }

    /// Submits a command that a query which is still on the device may leave out.
    pub(super) fn submit_conditional(&mut self, command: Command) -> Result<()> {
        let Some((value, inverted)) = self.queries.condition_on_device() else { return self.submit_captured(command) };
        // A layer that stages draws reads counts back, which a skipped dispatch would leave stale.
        if self.device.capabilities.has(Features::CONDITIONAL_RENDERING) && self.device.target.staged.is_empty() {
            self.begin_capture()?;
            self.device.check(self.queue.set_condition(&value, inverted))?;
            let result = self.submit_captured(command);
            return self.device.check(self.queue.set_condition(&Default::default(), false)).and(result);
        }
        let gate = (if inverted { Gate::IfZero } else { Gate::IfNotZero }, value);
        let gated = |gl: &mut Self, commands| {
            let commands = gl.copy_commands(commands, gate, None)?;
            gl.submit_captured(Command::Indirect(commands))
        };
        let draw = match command {
            Command::Direct(draw) => draw,
            Command::Indirect(commands) => return gated(self, commands),
        };
        draw.ranges.iter().try_for_each(|range| {
            let [count, instances, first, base] = [range.count, draw.instances, range.first, draw.base_instance];
            let is_indexed = draw.assembly.index_type != hal::IndexType::None;
            let words = [count, instances, first, if is_indexed { range.base_vertex as u32 } else { base }, base];
            let arguments = self.stream_bytes(bytemuck::cast_slice(&words), 4, 0)?;
            let (assembly, stride) = (draw.assembly, command_bytes(is_indexed));
            gated(self, hal::IndirectDraw { assembly, arguments, stride, draws: 1, count: Default::default() })
        })
    }

    fn submit_captured(&mut self, mut command: Command) -> Result<()> {
        let (Command::Direct(hal::Draw { assembly, .. }) | Command::Indirect(hal::IndirectDraw { assembly, .. })) =
            &mut command;
        assembly.captured = self.begin_capture()?;
        let result = match &command {
            Command::Direct(draw) => self.queue.draw(&self.draw.update(), draw),
            Command::Indirect(draw) => self.queue.draw_indirect(&self.draw.update(), draw),
        };
        self.device.check(self.draw.submitted(result))
    }
}
