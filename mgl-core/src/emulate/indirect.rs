//! Indirect draws: in one command, one at a time, or, where nothing else works, with their arguments read back.

use mgl_hal::{self as hal, Features};
use mgl_state::{gl_error, require};
use mgl_transpile::Hidden;

use super::runs::DrawValues;
use crate::draw::{Call, Rewrite, Run};
use crate::{BufferTarget, Context, IndexType, Indirect, Primitive, Result};

impl Context {
    /// Checks and runs an indirect draw (GL 4.6 §10.4).
    pub(crate) fn draw_indirect(
        &mut self,
        mode: Primitive,
        index_type: Option<IndexType>,
        indirect: Indirect,
    ) -> Result<()> {
        let size = if index_type.is_some() { 20 } else { 16 };
        let indirect = Indirect { stride: if indirect.stride == 0 { size } else { indirect.stride }, ..indirect };
        let aligned =
            (indirect.offset | indirect.stride as usize | indirect.count_offset.unwrap_or(0)).is_multiple_of(4);
        require!(aligned, InvalidValue, "the offsets and the stride of an indirect draw are multiples of 4");
        if index_type.is_some() {
            let elements = self.buffer_at(BufferTarget::ElementArray);
            elements.ok_or_else(|| gl_error!(InvalidOperation, "no element buffer is bound"))?.require_unmapped()?;
        }
        let bytes = indirect
            .draws
            .checked_sub(1)
            .map_or(0, |last| u64::from(last) * u64::from(indirect.stride) + u64::from(size));
        let bytes = usize::try_from(bytes).unwrap_or(usize::MAX);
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
        self.in_passes(mode, &mut |context, captured| match arguments {
            Some(arguments)
                if context.can_draw_indirect(mode, index_type, count.is_some()) && indirect.stride >= size =>
            {
                let assembly = hal::Assembly { captured, ..context.draw.assembly(mode, index_type) };
                let (stride, draws) = (indirect.stride, indirect.draws);
                context.submit_indirect(hal::IndirectDraw {
                    assembly,
                    arguments,
                    stride,
                    draws,
                    count: count.unwrap_or_default(),
                })
            }
            _ => {
                let commands = context.read_commands(arguments, count, indirect, bytes)?;
                commands.chunks(indirect.stride as usize).zip(0..).try_for_each(|(_, id)| {
                    let Some(command) = commands
                        .get(id as usize * indirect.stride as usize..)
                        .and_then(|rest| rest.get(..size as usize))
                    else {
                        return Ok(());
                    };
                    let word = |index: usize| bytemuck::pod_read_unaligned::<u32>(&command[4 * index..][..4]);
                    let (start, base_vertex) = index_type.map_or((word(2) as usize, 0), |ty| {
                        ((word(2) as usize).saturating_mul(ty.bytes()), word(3) as i32)
                    });
                    let (runs, base_instance) =
                        (&[Run { start, count: word(0), base_vertex }], word(size as usize / 4 - 1));
                    context.draw_call(
                        &Call { mode, index_type, runs, instances: word(1), base_instance, first_id: id },
                        captured,
                    )
                })
            }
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

    fn can_draw_indirect(&self, mode: Primitive, index_type: Option<IndexType>, counted: bool) -> bool {
        let has = |feature| self.device.capabilities.has(feature);
        let mut hidden = self.draw.variant.iter().flat_map(|variant| &variant.code.constants.hidden);
        let layout = &self.draw.hal.vertex_layout;
        has(Features::DRAW_INDIRECT)
            && (!counted || has(Features::INDIRECT_COUNT | Features::MULTI_DRAW_INDIRECT))
            && (has(Features::INDIRECT_BASE_INSTANCE)
                || layout.divisors == [0; hal::MAX_VERTEX_INPUTS] && self.device.target.is_essl())
            && !self.draw.vertex_input.needs_uploads
            && (index_type.is_none() || self.draw.hal.index_buffer.is_some())
            && self.rewrite(mode, index_type) == Rewrite::Nothing
            && !hidden.any(|hidden| match hidden.0 {
                Hidden::BaseVertex | Hidden::BaseInstance | Hidden::VertexIdOffset => true,
                Hidden::DrawId => counted && !has(Features::DRAW_PARAMETERS),
                _ => false,
            })
    }

    fn submit_indirect(&mut self, all: hal::IndirectDraw) -> Result<()> {
        let has = |feature| self.device.capabilities.has(feature);
        let counts_draws = has(Features::DRAW_PARAMETERS)
            || self.draw.variant.as_ref().is_none_or(|variant| !variant.has_per_draw_values);
        let step = if all.count.buffer.is_some() || has(Features::MULTI_DRAW_INDIRECT) && counts_draws {
            all.draws
        } else {
            1
        };
        (0..all.draws).step_by(step as usize).try_for_each(|id| {
            self.set_draw_values(DrawValues {
                id,
                indexed: all.assembly.index_type != hal::IndexType::None,
                ..DrawValues::default()
            });
            let offset = all.arguments.offset + u64::from(id) * u64::from(all.stride);
            let command =
                hal::IndirectDraw { arguments: hal::BufferOffset { offset, ..all.arguments }, draws: step, ..all };
            let result = self.draw.submit(|update| self.queue.draw_indirect(update, &command));
            self.device.check(result)
        })
    }

    /// The bytes of the commands that are to be drawn.
    fn read_commands(
        &mut self,
        arguments: Option<hal::BufferOffset>,
        count: Option<hal::BufferOffset>,
        indirect: Indirect,
        bytes: usize,
    ) -> Result<Vec<u8>> {
        let mut read = |place: hal::BufferOffset, data: &mut [u8]| match place.buffer.filter(|_| !data.is_empty()) {
            Some(buffer) => self.device.check(self.queue.read_buffer(buffer, place.offset, data)),
            None => Ok(()),
        };
        let mut draws = indirect.draws.to_ne_bytes();
        count.map(|count| read(count, &mut draws)).transpose()?;
        let skipped = indirect.draws.saturating_sub(u32::from_ne_bytes(draws)) as usize;
        let bytes = if skipped == indirect.draws as usize { 0 } else { bytes - skipped * indirect.stride as usize };
        let Some(arguments) = arguments else { return self.client_memory(indirect.offset, bytes).map(Vec::from) };
        let mut commands = vec![0; bytes];
        read(arguments, &mut commands).map(|()| commands)
    }
}
