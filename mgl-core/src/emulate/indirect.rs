//! Indirect draws. The commands stay on the device, where a kernel applies a count or follows rewritten indices.
//!
//! The host reads them only where it must know a draw's size or base to prepare it: see [`Context::stays_on_device`].

use mgl_hal::{self as hal, Changed, Features};
use mgl_state::{gl_error, require};
use mgl_transpile::Hidden;

use super::Scratch;
use super::indices::Rewriting;
use super::kernels::{Job, Kernel, arguments};
use super::runs::DrawValues;
use super::vertices::Fetched;
use crate::context::{ContextFlags, Dirty};
use crate::draw::{Call, Rewrite, Run};
use crate::{BufferTarget, Context, IndexType, Indirect, Primitive, Result};

/// What decides on the device whether a command is drawn, numbered as in the kernel.
#[derive(Clone, Copy)]
pub(super) enum Gate {
    Open,
    Count,
    IfNotZero,
    IfZero,
}

/// The size of one command.
pub(super) fn command_bytes(indexed: bool) -> u32 {
    if indexed { 20 } else { 16 }
}

fn all_bytes(draws: u32, stride: u32, size: u32) -> usize {
    let bytes = draws.checked_sub(1).map_or(0, |last| u64::from(last) * u64::from(stride) + u64::from(size));
    usize::try_from(bytes).unwrap_or(usize::MAX)
}

impl Context {
    /// Checks and runs an indirect draw (GL 4.6 §10.4).
    pub(crate) fn draw_indirect(
        &mut self,
        mode: Primitive,
        index_type: Option<IndexType>,
        indirect: Indirect,
    ) -> Result<()> {
        let size = command_bytes(index_type.is_some());
        let indirect = Indirect { stride: if indirect.stride == 0 { size } else { indirect.stride }, ..indirect };
        let aligned =
            (indirect.offset | indirect.stride as usize | indirect.count_offset.unwrap_or(0)).is_multiple_of(4);
        require!(aligned, InvalidValue, "the offsets and the stride of an indirect draw are multiples of 4");
        if index_type.is_some() {
            let elements = self.buffer_at(BufferTarget::ElementArray);
            elements.ok_or_else(|| gl_error!(InvalidOperation, "no element buffer is bound"))?.require_unmapped()?;
        }
        let bytes = all_bytes(indirect.draws, indirect.stride, size);
        let in_client_memory = self.is_compatibility()
            && self.buffer_at(BufferTarget::DrawIndirect).is_none()
            && indirect.count_offset.is_none();
        let arguments = (!in_client_memory)
            .then(|| self.indirect_arguments(BufferTarget::DrawIndirect, indirect.offset, bytes))
            .transpose()?;
        let count = indirect
            .count_offset
            .map(|offset| self.indirect_arguments(BufferTarget::Parameter, offset, 4))
            .transpose()?;
        if !self.prepare_draw(mode)? || indirect.draws == 0 {
            return Ok(());
        }
        let (assembly, stride, draws) = (self.draw.assembly(mode, index_type), indirect.stride, indirect.draws);
        let commands = arguments.map(|arguments| hal::IndirectDraw {
            assembly,
            arguments,
            stride,
            draws,
            count: count.unwrap_or_default(),
        });
        self.in_passes(mode, &mut |context| {
            let mut drawn = false;
            if let Some(commands) = commands.filter(|commands| context.stays_on_device(mode, index_type, commands)) {
                drawn = context.draw_on_device(mode, index_type, commands)?;
            }
            if drawn { Ok(()) } else { context.draw_from_host(mode, index_type, indirect, commands) }
        })
    }

    /// The place of this many bytes in the buffer that is bound.
    pub(crate) fn indirect_arguments(
        &self,
        target: BufferTarget,
        offset: usize,
        bytes: usize,
    ) -> Result<hal::BufferOffset> {
        let buffer =
            self.buffer_at(target).ok_or_else(|| gl_error!(InvalidOperation, "no buffer is bound to {target}"))?;
        buffer.require_unmapped()?;
        require!(
            buffer.contains(offset, bytes),
            InvalidOperation,
            "{bytes} bytes at offset {offset} lie outside the {target}"
        );
        Ok(buffer.at(offset))
    }

    /// False where the host must know each command: to move instanced arrays to a base instance or expand their
    /// divisor, to upload client arrays, or to make indices for a draw that has none.
    fn stays_on_device(&self, mode: Primitive, index_type: Option<IndexType>, commands: &hal::IndirectDraw) -> bool {
        let has = |feature| self.device.capabilities.has(feature);
        let is_instanced = self.draw.hal.vertex_layout.divisors != [0; hal::MAX_VERTEX_INPUTS];
        has(Features::DRAW_INDIRECT)
            && (has(Features::INDIRECT_BASE_INSTANCE) || !is_instanced && self.device.target.is_essl())
            && !(self.draw.vertex_input.plan.needs_uploads
                && (self.host_supplies_vertices() || self.expands_divisors()))
            && match index_type {
                Some(_) => self.draw.hal.index_buffer.is_some(),
                None => self.rewrite(mode, None) == Rewrite::Nothing,
            }
            && commands.stride >= command_bytes(index_type.is_some())
            && self.kernels_reach(all_bytes(commands.draws, commands.stride, command_bytes(true)))
    }

    /// Whether the kernel must keep commands inside the element buffer. Vulkan's robust access leaves out index fetches,
    /// and a context that trusts no address is a safe one.
    fn clamps_indirect_indices(&self) -> bool {
        !self.device.target.is_essl() && (self.flags.contains(ContextFlags::ROBUST_ACCESS) || !self.trusts_addresses)
    }

    fn has_hidden_bases(&self) -> bool {
        let mut hidden = self.draw.variant.iter().flat_map(|variant| &variant.code.constants.hidden);
        hidden.any(|hidden| matches!(hidden.0, Hidden::BaseVertex | Hidden::BaseInstance))
    }

    /// Draws commands without reading them, unless it turns out that this cannot be done.
    fn draw_on_device(&mut self, mode: Primitive, ty: Option<IndexType>, commands: hal::IndirectDraw) -> Result<bool> {
        if !self.has_hidden_bases() {
            return self.draw_commands(mode, ty, commands);
        }
        // Another variant fetches the base vertex and instance from the command, as an attribute.
        let switch = |context: &mut Self, on| {
            context.draw.fetches_draw_values = on;
            context.dirty |= Dirty::KEY | Dirty::VERTEX_ARRAY;
        };
        let pass = self.draw.pass;
        switch(self, true);
        let drawn = self
            .begin_pass(mode, pass)
            .and_then(|_| if self.has_hidden_bases() { Ok(false) } else { self.draw_commands(mode, ty, commands) });
        switch(self, false);
        if drawn == Ok(false) {
            self.begin_pass(mode, pass)?;
        }
        drawn
    }

    fn draw_commands(
        &mut self,
        mode: Primitive,
        ty: Option<IndexType>,
        mut commands: hal::IndirectDraw,
    ) -> Result<bool> {
        let rewrite = self.rewrite(mode, ty);
        let (elements, mut indices) = (self.draw.hal.index_buffer, None);
        if let Some(buffer) = self.vertices.bound.elements.clone().filter(|_| rewrite != Rewrite::Nothing) {
            let Some(rewriting) = self.rewriting(mode, ty, rewrite) else { return Ok(true) };
            let (pattern, count) = (&rewriting.pattern, buffer.size() / rewriting.ty.bytes());
            let bytes = count.saturating_mul(4 * pattern.len as usize);
            if rewriting.splits || !pattern.is_list() || count < pattern.size as usize || !self.kernels_reach(bytes) {
                return Ok(false);
            }
            let rewritten = self.rewrite_every_phase(&buffer, &rewriting)?;
            self.set_index_buffer(rewritten.buffer);
            commands.assembly = rewriting.assembly();
            indices = Some((rewriting, count as u32, rewritten));
        } else if let Some(ty) = ty.filter(|_| self.clamps_indirect_indices()) {
            let count = u32::try_from(self.draw.index_bytes / ty.bytes()).unwrap_or(u32::MAX);
            indices = self.rewriting(mode, Some(ty), Rewrite::Nothing).map(|same| (same, count, Default::default()));
        }
        let result = self.submit_commands(commands, indices);
        self.set_index_buffer(elements);
        result.map(|()| true)
    }

    fn submit_commands(
        &mut self,
        mut all: hal::IndirectDraw,
        indices: Option<(Rewriting, u32, hal::BufferOffset)>,
    ) -> Result<()> {
        let has = |feature| self.device.capabilities.has(feature);
        let per_draw = self.draw.variant.as_ref().is_some_and(|variant| variant.has_per_draw_values);
        let values_input = self.draw.vertex_input.plan.draw_values;
        let together = has(Features::MULTI_DRAW_INDIRECT)
            && values_input.is_none()
            && (has(Features::DRAW_PARAMETERS) || !per_draw);
        let applies_count = all.count.buffer.is_some() && !(together && has(Features::INDIRECT_COUNT));
        if applies_count || indices.is_some() {
            let gate =
                if applies_count { (Gate::Count, std::mem::take(&mut all.count)) } else { (Gate::Open, all.arguments) };
            all = self.copy_commands(all, gate, indices)?;
        }
        if self.draw.vertex_input.plan.needs_uploads {
            self.supply_vertices(&Fetched::default(), &mut Scratch::default())?;
        }
        let indexed = all.assembly.index_type != hal::IndexType::None;
        let step = if together { all.draws } else { 1 };
        (0..all.draws).step_by(step as usize).try_for_each(|id| {
            self.set_draw_values(DrawValues { id, indexed, ..DrawValues::default() });
            let at = |bytes: u32| {
                let offset = all.arguments.offset + u64::from(id) * u64::from(all.stride) + u64::from(bytes);
                hal::BufferOffset { offset, ..all.arguments }
            };
            if let Some(buffer) = values_input {
                self.draw.hal.vertex_buffers[buffer] = at(command_bytes(indexed) - 8);
                self.draw.changed |= Changed::VERTEX_BUFFERS;
            }
            self.submit_indirect(hal::IndirectDraw { arguments: at(0), draws: step, ..all })
        })
    }

    /// Has the kernel copy commands through a gate. `indices` are those of [`Self::rewrite_every_phase`], with how
    /// many the element buffer has.
    pub(super) fn copy_commands(
        &mut self,
        commands: hal::IndirectDraw,
        (gate, value): (Gate, hal::BufferOffset),
        indices: Option<(Rewriting, u32, hal::BufferOffset)>,
    ) -> Result<hal::IndirectDraw> {
        let stride = command_bytes(commands.assembly.index_type != hal::IndexType::None);
        let range =
            |at: hal::BufferOffset, size| hal::BufferRange { buffer: at.buffer, offset: at.offset, size: size as u64 };
        let bytes = all_bytes(commands.draws, stride, stride);
        let copies = self.stream_room(bytes)?;
        let [size, len, count, first] = indices.map_or([0; 4], |(rewriting, count, place)| {
            [rewriting.pattern.size, rewriting.pattern.len, count, (place.offset / 4) as u32]
        });
        self.run_kernel(&Job {
            kernel: Kernel::Commands,
            invocations: commands.draws,
            arguments: arguments(&[commands.stride, stride / 4, gate as u32, size, len, count, first]),
            sources: [range(commands.arguments, all_bytes(commands.draws, commands.stride, stride)), range(value, 4)],
            destination: range(copies, bytes),
        })?;
        Ok(hal::IndirectDraw { arguments: copies, stride, ..commands })
    }

    /// Reads the commands, from the device or else from the application's memory, and draws each as a direct draw.
    fn draw_from_host(
        &mut self,
        mode: Primitive,
        index_type: Option<IndexType>,
        indirect: Indirect,
        on_device: Option<hal::IndirectDraw>,
    ) -> Result<()> {
        let size = command_bytes(index_type.is_some());
        self.end_capture()?;
        // The application's barrier ordered its stores before the draw's fetches, not before a read.
        self.device.check(self.queue.barrier(hal::Barriers::TRANSFER))?;
        let mut read = |place: hal::BufferOffset, data: &mut [u8]| match place.buffer.filter(|_| !data.is_empty()) {
            Some(buffer) => self.device.check(self.queue.read_buffer(buffer, place.offset, data)),
            None => Ok(()),
        };
        let mut count = indirect.draws.to_ne_bytes();
        on_device.map(|commands| read(commands.count, &mut count)).transpose()?;
        let draws = indirect.draws.min(u32::from_ne_bytes(count));
        let bytes = all_bytes(draws, indirect.stride, size);
        let commands = match on_device {
            Some(commands) => {
                let mut data = mgl_state::pixels::zeroed(bytes)?;
                read(commands.arguments, &mut data).map(|()| data)?
            }
            None => self.client_memory(indirect.offset, bytes)?.into(),
        };
        commands.windows(size as usize).step_by(indirect.stride as usize).zip(0..).try_for_each(
            |(command, first_id)| {
                let word = |index: usize| bytemuck::pod_read_unaligned::<u32>(&command[4 * index..][..4]);
                let (start, base_vertex) = index_type.map_or((word(2) as usize, 0), |ty| {
                    ((word(2) as usize).saturating_mul(ty.bytes()), word(3) as i32)
                });
                let (runs, base_instance) =
                    (&[Run { start, count: word(0), base_vertex }], word(size as usize / 4 - 1));
                self.draw_call(&Call { mode, index_type, runs, instances: word(1), base_instance, first_id })
            },
        )
    }
}
