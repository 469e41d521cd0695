//! Buffers for data that one draw needs: client arrays, rewritten indices, current attribute values.
//!
//! Data is appended to one buffer until that is full. A full buffer is retired, because the draw in hand may still
//! use it, and is reused, with its old contents discarded, once the next draw begins.

use std::sync::Arc;

use mgl_hal::{self as hal, WriteMode};
use mgl_state::gl_error;

use crate::context::Dirty;
use crate::objects::buffer::BufferStorage;
use crate::{Context, Result};

const BUFFER_BYTES: usize = 1 << 20;
const SPARE_BUFFERS: usize = 2;

#[derive(Default)]
pub(crate) struct Stream {
    current: Option<BufferStorage>,
    used: usize,
    retired: Vec<BufferStorage>,
    spare: Vec<BufferStorage>,
    doomed: Vec<Arc<BufferStorage>>,
}

impl Stream {
    #[inline]
    pub fn has_retired(&self) -> bool {
        !(self.retired.is_empty() && self.doomed.is_empty())
    }

    /// Destroys a buffer when the next draw begins.
    pub fn keep_until_recycled(&mut self, storage: Option<Arc<BufferStorage>>) {
        self.doomed.extend(storage);
    }
}

impl Context {
    /// Copies data to the device, at an offset that is a multiple of `alignment` and no less than `least_offset`.
    pub(crate) fn stream_bytes(
        &mut self,
        data: &[u8],
        alignment: usize,
        least_offset: usize,
    ) -> Result<hal::BufferOffset> {
        self.append_to_stream(data, data.len(), alignment, least_offset)
    }

    /// Room for a kernel's result.
    pub(crate) fn stream_room(&mut self, len: usize) -> Result<hal::BufferOffset> {
        self.append_to_stream(&[], len, 16, 0)
    }

    #[inline]
    fn append_to_stream(
        &mut self,
        data: &[u8],
        len: usize,
        alignment: usize,
        least_offset: usize,
    ) -> Result<hal::BufferOffset> {
        let stream = &mut self.draw.stream;
        let place = |used: usize| {
            let start = used.max(least_offset).checked_next_multiple_of(alignment.max(4))?;
            Some(start..start.checked_add(len.max(1))?)
        };
        let fitting = stream
            .current
            .as_ref()
            .and_then(|current| Some((current.handle, place(stream.used).filter(|range| range.end <= current.size)?)));
        let (buffer, range, mode) = if let Some((buffer, range)) = fitting {
            (buffer, range, WriteMode::Unsynchronized)
        } else {
            let range = place(0).ok_or_else(|| gl_error!(OutOfMemory, "a draw's data does not fit into memory"))?;
            let storage = match stream.spare.iter().position(|spare| spare.size >= range.end) {
                Some(position) => stream.spare.swap_remove(position),
                None => {
                    let size = range.end.checked_next_multiple_of(BUFFER_BYTES).unwrap_or(range.end);
                    BufferStorage::new(&self.device, size, hal::BufferUses::FREQUENT_WRITES)?
                }
            };
            let buffer = storage.handle;
            stream.retired.extend(stream.current.replace(storage));
            (buffer, range, WriteMode::Discard)
        };
        stream.used = range.end;
        if !data.is_empty() || mode == WriteMode::Discard {
            self.device.check(self.queue.write_buffer(buffer, range.start as u64, data, mode))?;
        }
        Ok(hal::BufferOffset { buffer: Some(buffer), offset: range.start as u64 })
    }

    #[inline(never)]
    pub(super) fn recycle_stream(&mut self) {
        let stream = &mut self.draw.stream;
        if stream.has_retired() {
            stream.doomed.clear();
            stream.spare.append(&mut stream.retired);
            stream.spare.drain(..stream.spare.len().saturating_sub(SPARE_BUFFERS));
            self.dirty |= Dirty::CURRENT_ATTRIBS | Dirty::VERTEX_ARRAY | Dirty::UNIFORM_BLOCKS | Dirty::STORAGE_BLOCKS;
        }
    }
}
