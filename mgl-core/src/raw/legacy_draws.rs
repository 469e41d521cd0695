//! The compatibility layer's own draws: rows of vertices that it has gathered, and indices that it has worked out.

use std::ops::Range;
use std::sync::Arc;

use mgl_hal::{BufferUses, WriteMode};
use mgl_state::{gl_error, require};

use super::VertexStore;
use crate::context::Dirty;
use crate::objects::buffer::BufferObject;
use crate::objects::vertex_array::{Attrib, MAX_STRIDE, SLOTS};
use crate::*;

/// One attribute in each row of vertices.
#[derive(Clone, Copy, Debug)]
pub struct RowColumn {
    /// The slot that it feeds. The position is slot 0.
    pub slot: usize,
    /// How it is stored.
    pub format: AttribFormat,
    /// Bytes from the start of the row.
    pub offset: u32,
}

/// Where rows of vertices are, with any indices after them.
#[derive(Clone, Copy)]
pub enum RowSource<'a> {
    /// In memory, in two parts.
    Bytes([&'a [u8]; 2]),
    /// On the device.
    Stored(&'a VertexStore),
}

/// Indices that lie after their vertices. None of them restarts a primitive.
#[derive(Clone, Copy, Debug)]
pub struct RowIndices {
    /// What they form.
    pub mode: Primitive,
    /// Their type.
    pub ty: IndexType,
    /// Bytes from the first row.
    pub offset: usize,
    /// How many there are.
    pub count: u32,
}

/// Which rows are drawn.
pub enum RowDraw<'a> {
    /// Runs of consecutive ones.
    Runs(&'a mut dyn Iterator<Item = (Primitive, Range<u32>)>),
    /// Indexed ones.
    Indices(RowIndices),
}

#[doc(hidden)]
impl Context {
    /// Draws rows of vertices, whatever vertex array is bound. Slots with no column have their current values.
    pub fn draw_rows(
        &mut self,
        source: RowSource<'_>,
        stride: u32,
        columns: &[RowColumn],
        draw: RowDraw<'_>,
    ) -> Result<()> {
        require!(stride <= MAX_STRIDE, InvalidValue, "a row of vertices cannot have {stride} bytes");
        let (buffer, start) = match source {
            RowSource::Stored(store) => (&store.0, 0),
            RowSource::Bytes(parts) => {
                let start = self.append_immediate(&parts)?;
                (&self.vertices.immediate.0, start)
            }
        };
        let array = &mut self.vertices.private;
        let mut enabled = 0;
        for &RowColumn { slot, format, offset } in columns {
            array.set_attrib(slot % SLOTS, Attrib { format, offset, binding: 0 });
            enabled |= 1 << (slot % SLOTS);
        }
        array.set_enabled(enabled);
        array.set_buffer(0, Some(buffer), start, stride);
        crate::commands::rebind(&mut array.elements, matches!(draw, RowDraw::Indices(_)).then_some(buffer));

        self.exchange_private_array();
        let result = match draw {
            RowDraw::Runs(mut runs) => {
                Iterator::try_for_each(&mut runs, |(mode, vertices)| self.draw_arrays(mode, vertices))
            }
            RowDraw::Indices(RowIndices { mode, ty, offset, count }) => {
                self.without_restart(|gl| gl.draw_elements(mode, count, ty, start + offset))
            }
        };
        self.exchange_private_array();
        result
    }

    /// Draws from the bound vertex array with these indices, none of which restarts a primitive.
    pub fn draw_indices(&mut self, mode: Primitive, indices: &[u32], instances: u32, base_instance: u32) -> Result<()> {
        let start = self.append_immediate(&[bytemuck::cast_slice(indices)])?;
        let own = self.vertices.bound.elements.replace(Arc::<BufferObject>::clone(&self.vertices.immediate.0));
        self.dirty |= Dirty::VERTEX_ARRAY;
        let result = self.without_restart(|gl| {
            gl.draw_elements_instanced(mode, indices.len() as u32, IndexType::U32, start, instances, 0, base_instance)
        });
        self.vertices.bound.elements = own;
        self.dirty |= Dirty::VERTEX_ARRAY;
        result
    }

    /// Whether flat values can come from the last vertex of a primitive without its indices being rewritten.
    pub fn provokes_last(&self) -> bool {
        self.device.capabilities.has(mgl_hal::Features::LAST_PROVOKING_VERTEX)
    }

    fn without_restart(&mut self, draw: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (before, enabled) = (self.pipeline.enabled, &mut self.pipeline.enabled);
        let restarted = enabled.set(Capability::PrimitiveRestart, false)
            | enabled.set(Capability::PrimitiveRestartFixedIndex, false);
        let dirty = if restarted { Dirty::ROUTE } else { Dirty::empty() };
        self.dirty |= dirty;
        let result = draw(self);
        self.pipeline.enabled = before;
        self.dirty |= dirty;
        result
    }

    fn exchange_private_array(&mut self) {
        std::mem::swap(&mut self.vertices.bound, &mut self.vertices.private);
        self.dirty |= Dirty::VERTEX_ARRAY;
    }

    /// Adds bytes to the buffer of immediate mode, which starts afresh when it is full, and tells where they start.
    fn append_immediate(&mut self, parts: &[&[u8]]) -> Result<usize> {
        let length: usize = parts.iter().map(|part| part.len()).sum();
        let (buffer, used) = &self.vertices.immediate;
        let start = if used + length <= buffer.size() { *used } else { 0 };
        if start == 0 {
            let (buffer, size) = (buffer.clone(), length.max(buffer.size()).max(1 << 20).next_power_of_two());
            self.replace_storage(&buffer, &mut buffer.data(), size, &[], BufferUses::FREQUENT_WRITES)?;
        }
        self.vertices.immediate.0.note_write();
        let handle = self.vertices.immediate.0.handle();
        let handle = handle.ok_or_else(|| gl_error!(OutOfMemory, "there is no buffer for vertices"))?;
        let mut end = start;
        for part in parts.iter().filter(|part| !part.is_empty()) {
            self.device.check(self.queue.write_buffer(handle, end as u64, part, WriteMode::Unsynchronized))?;
            end += part.len();
        }
        self.vertices.immediate.1 = end.next_multiple_of(16);
        Ok(start)
    }
}
