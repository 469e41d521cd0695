//! The compatibility layer's own draws: rows of vertices that it has gathered, and indices that it has worked out.
//!
//! Rows are drawn through a private vertex array, which changes places with the application's for the length of the
//! draw. There is one for each of the last few layouts, so that each keeps its shape.

use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::Arc;

use mgl_hal::{BufferUses, WriteMode};
use mgl_state::{gl_error, require};
use smallvec::SmallVec;

use super::legacy_stores::{OpenPage, StoredRows};
use crate::commands::rebind;
use crate::context::Dirty;
use crate::draw::{Run, Source};
use crate::objects::buffer::{BufferObject, holds};
use crate::objects::vertex_array::{Attrib, MAX_STRIDE, SLOTS, VertexArrayObject};
use crate::*;

/// The layouts that have a private vertex array, or a page to add to, at one time.
pub(super) const LAYOUTS: usize = 8;
/// What is dirty after stored rows are drawn. The top bit, which is no group's, lasts until the next draw, and so says
/// that the seam still has their vertex input.
const AFTER_ROWS: Dirty = Dirty::VERTEX_ARRAY.union(Dirty::from_bits_retain(1 << 31));

/// One attribute in each row of vertices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RowColumn {
    /// The slot that it feeds. The position is slot 0.
    pub slot: usize,
    /// How it is stored.
    pub format: AttribFormat,
    /// Bytes from the start of the row.
    pub offset: u32,
}

/// What a row of vertices holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RowLayout {
    /// The bytes of a row: a multiple of four.
    pub stride: u32,
    /// Its attributes.
    pub columns: SmallVec<[RowColumn; 4]>,
}

/// Where rows of vertices are, with any indices after them.
#[derive(Clone, Copy)]
pub enum RowSource<'a> {
    /// In memory, in two parts.
    Bytes(&'a RowLayout, [&'a [u8]; 2]),
    /// On the device.
    Stored(&'a StoredRows),
}

/// Consecutive rows, or consecutive indices of which none restarts a primitive.
#[derive(Clone, Copy, Debug)]
pub struct RowDraw {
    /// What they form.
    pub mode: Primitive,
    /// The type of the indices, if there are any.
    pub index_type: Option<IndexType>,
    /// The first row; or the bytes from row 0 to the first index.
    pub start: usize,
    /// How many there are.
    pub count: u32,
}

impl RowDraw {
    /// One without indices.
    pub fn of_rows(mode: Primitive, rows: Range<u32>) -> Self {
        Self { mode, index_type: None, start: rows.start as usize, count: rows.len() as u32 }
    }
}

/// What one context keeps for drawing rows.
pub struct RowState {
    /// Each with its layout. The first was drawn with last.
    arrays: Vec<(RowLayout, Box<VertexArrayObject>)>,
    /// The address of the stored rows' buffer that the first of those holds.
    last_buffer: usize,
    /// The buffer of immediate mode, and how much of it is used.
    immediate: (Arc<BufferObject>, usize),
    pub(super) pages: Vec<OpenPage>,
}

impl Default for RowState {
    fn default() -> Self {
        let immediate = (Arc::new(BufferObject::new(NonZeroU32::MAX)), 0);
        Self { arrays: Vec::new(), last_buffer: 0, immediate, pages: Vec::new() }
    }
}

impl RowState {
    /// Makes the array of a layout the first.
    fn choose_array(&mut self, layout: &RowLayout) -> Result<()> {
        let position = match self.arrays.iter().position(|array| array.0 == *layout) {
            Some(position) => position,
            None => self.add_array(layout)?,
        };
        (0..position).rev().for_each(|before| self.arrays.swap(before, before + 1));
        Ok(())
    }

    #[cold]
    fn add_array(&mut self, layout: &RowLayout) -> Result<usize> {
        let stride = layout.stride;
        require!(stride <= MAX_STRIDE, InvalidValue, "a row of vertices cannot have {stride} bytes");
        if self.arrays.len() < LAYOUTS {
            self.arrays.push(Default::default());
        }
        let last = self.arrays.len() - 1;
        let (own, array) = &mut self.arrays[last];
        own.clone_from(layout);
        array.set_enabled(0);
        for &RowColumn { slot, format, offset } in &layout.columns {
            array.set_attrib(slot % SLOTS, Attrib { format, offset, binding: 0 });
            array.switch(slot % SLOTS, true);
        }
        Ok(last)
    }
}

#[doc(hidden)]
impl Context {
    /// Draws rows of vertices, whatever vertex array is bound. Slots with no column have their current values.
    #[inline]
    pub fn draw_rows(
        &mut self,
        state: &mut RowState,
        source: RowSource<'_>,
        mut draws: impl Iterator<Item = RowDraw>,
    ) -> Result<()> {
        let start = self.bind_rows(state, source)?;
        let result = draws.try_for_each(|draw| self.draw_bound_rows(draw, start));
        std::mem::swap(&mut self.vertices.bound, &mut state.arrays[0].1);
        self.dirty |= if self.dirty.is_empty() { AFTER_ROWS } else { Dirty::VERTEX_ARRAY };
        result
    }

    /// Draws stored rows with nothing prepared, if the last draw was from the same buffer and no state that it read has
    /// changed since.
    #[inline(always)]
    pub fn draw_more_rows(&mut self, state: &RowState, rows: &StoredRows, draw: RowDraw) -> Option<Result<()>> {
        let RowDraw { mode, index_type, start, count } = draw;
        let reads_only_rows = || matches!(self.draw.vertex_input.plan.sources[..], [Source::Buffer(_)]);
        let is_ready = state.last_buffer == Arc::as_ptr(&rows.buffer).addr()
            && (self.dirty == AFTER_ROWS || self.dirty == AFTER_ROWS | Dirty::CURRENT_ATTRIBS && reads_only_rows())
            && self.has_route(mode, index_type)
            && !self.draw.assembly(mode, index_type).restart;
        if is_ready { self.draw_straight(mode, index_type, Run { start, count, base_vertex: 0 }, 1, 0) } else { None }
    }

    /// Puts the rows' vertex array in place of the application's, and tells where row 0 is in its buffer.
    fn bind_rows(&mut self, state: &mut RowState, source: RowSource<'_>) -> Result<usize> {
        let (layout, stored, start) = match source {
            RowSource::Stored(rows) => (&rows.layout, Some(&rows.buffer), 0),
            RowSource::Bytes(layout, parts) => (layout, None, self.append_immediate(state, &parts)?),
        };
        let address = stored.map_or(0, |buffer| Arc::as_ptr(buffer).addr());
        let is_same = stored.is_some() && state.last_buffer == address;
        if !is_same {
            state.choose_array(layout)?;
            let (array, buffer) = (&mut state.arrays[0].1, stored.unwrap_or(&state.immediate.0));
            array.set_buffer(0, Some(buffer), start, layout.stride);
            rebind(&mut array.elements, Some(buffer));
            state.last_buffer = address;
        }
        debug_assert!(stored.is_none_or(|buffer| holds(&state.arrays[0].1.elements, buffer)));
        std::mem::swap(&mut self.vertices.bound, &mut state.arrays[0].1);
        let is_in_force = is_same && self.dirty - (Dirty::UNIFORMS | Dirty::UNITS) == AFTER_ROWS;
        self.dirty =
            if is_in_force { self.dirty - AFTER_ROWS } else { (self.dirty - AFTER_ROWS) | Dirty::VERTEX_ARRAY };
        Ok(start)
    }

    fn draw_bound_rows(&mut self, RowDraw { mode, index_type, start, count }: RowDraw, base: usize) -> Result<()> {
        let run = Run { start: if index_type.is_some() { base + start } else { start }, count, base_vertex: 0 };
        self.without_restart(|gl| gl.draw_run(mode, index_type, run, 1, 0))
    }

    /// Draws from the bound vertex array with these indices, none of which restarts a primitive.
    pub fn draw_indices(
        &mut self,
        state: &mut RowState,
        mode: Primitive,
        indices: &[u32],
        instances: u32,
        base_instance: u32,
    ) -> Result<()> {
        let start = self.append_immediate(state, &[bytemuck::cast_slice(indices)])?;
        let own = self.vertices.bound.elements.replace(state.immediate.0.clone());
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

    #[inline]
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

    /// Adds bytes to the buffer of immediate mode, which starts afresh when it is full, and tells where they start.
    fn append_immediate(&mut self, state: &mut RowState, parts: &[&[u8]]) -> Result<usize> {
        let length: usize = parts.iter().map(|part| part.len()).sum();
        let (buffer, used) = &mut state.immediate;
        let start = if *used + length <= buffer.size() { *used } else { 0 };
        if start == 0 {
            let size = length.max(buffer.size()).max(1 << 20).next_power_of_two();
            self.replace_storage(buffer, &mut buffer.data(), size, &[], BufferUses::FREQUENT_WRITES)?;
        }
        let mut end = start;
        for part in parts.iter().filter(|part| !part.is_empty()) {
            self.write_unused(buffer, end, part)?;
            end += part.len();
        }
        *used = end.next_multiple_of(16);
        Ok(start)
    }

    /// Writes to a part of a buffer that no command has used.
    pub(super) fn write_unused(&mut self, buffer: &BufferObject, offset: usize, bytes: &[u8]) -> Result<()> {
        buffer.note_write();
        let handle = buffer.handle().ok_or_else(|| gl_error!(OutOfMemory, "there is no buffer for vertices"))?;
        self.device.check(self.queue.write_buffer(handle, offset as u64, bytes, WriteMode::Unsynchronized))
    }
}
