//! Vertex streams and the `xfb_*` qualifiers (GLSL 4.60 §4.4.2.1, §4.4.2.2).
//!
//! Overlaps, and strides that are too short, are for the linker to find, since they span shader objects.

use mgl_ir::ScalarKind::Double;
use mgl_ir::{Qualifiers, Storage, Type, Variable};

use super::Checker;
use super::types::lacks_size;
use crate::log::Result;
use crate::token::Position;

impl Checker<'_> {
    /// Applies the current defaults to an output, and checks it and its members.
    pub(super) fn complete_output(&mut self, variable: &mut Variable, at: Position) -> Result<()> {
        if variable.storage != Storage::Output {
            return Ok(());
        }
        let qualifiers = &mut variable.qualifiers;
        qualifiers.stream = qualifiers.stream.or(self.defaults.stream);
        let buffer = qualifiers.xfb_buffer.unwrap_or(self.defaults.xfb_buffer);
        let mut is_placed = self.check_capture(&variable.ty, qualifiers, buffer, at)?;
        for member in variable.ty.innermost().members().iter().filter(|_| variable.ty.is_block()) {
            let (name, own) = (&member.name, &member.qualifiers);
            ensure!(self, own.xfb_buffer.is_none_or(|own| own == buffer), at, "`{name}` is not in its block's buffer");
            let stream = qualifiers.stream.unwrap_or(0);
            ensure!(self, own.stream.is_none_or(|own| own == stream), at, "`{name}` is not in its block's stream");
            is_placed |= self.check_capture(&member.ty, own, buffer, at)?;
        }
        qualifiers.xfb_buffer = is_placed.then_some(buffer);
        Ok(())
    }

    /// Checks one declaration's qualifiers, notes its stride, and tells whether it has any `xfb_*` qualifier.
    pub(super) fn check_capture(
        &mut self,
        ty: &Type,
        qualifiers: &Qualifiers,
        buffer: u32,
        at: Position,
    ) -> Result<bool> {
        let limits = self.limits;
        let streams = limits.max_vertex_streams;
        ensure!(self, qualifiers.stream.unwrap_or(0) < streams.max(1), at, "`stream` must be less than {streams}");
        if qualifiers.xfb_buffer.or(qualifiers.xfb_offset).or(qualifiers.xfb_stride).is_none() {
            return Ok(false);
        }
        self.module.layout.uses_xfb = true;
        let buffers = limits.max_transform_feedback_buffers;
        ensure!(self, buffer < buffers, at, "`xfb_buffer` must be less than {buffers}");
        let facts = self.facts.of(ty);
        let unit = if facts.has(Double) { 8 } else { 4 };
        if let Some(offset) = qualifiers.xfb_offset {
            ensure!(self, offset % unit == 0, at, "`xfb_offset` of `{ty}` must be a multiple of {unit}");
            ensure!(self, !lacks_size(ty), at, "an array without a size cannot have an `xfb_offset`");
        }
        if let Some(stride) = qualifiers.xfb_stride {
            let longest = limits.max_transform_feedback_interleaved_components.saturating_mul(4);
            ensure!(
                self,
                stride % 4 == 0 && stride <= longest,
                at,
                "`xfb_stride` must be a multiple of 4, up to {longest}"
            );
            match self.module.layout.xfb_strides.iter().find(|(known, _)| *known == buffer) {
                Some(&(_, earlier)) => {
                    ensure!(self, earlier == stride, at, "buffer {buffer} already has the stride {earlier}");
                }
                None => self.module.layout.xfb_strides.push((buffer, stride)),
            }
        }
        Ok(true)
    }
}
