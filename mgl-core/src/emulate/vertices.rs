//! Vertices that the device cannot fetch where they are: client arrays, missing formats and divisors, unaligned
//! attributes, and draws with a base vertex or instance.

use std::ops::Range;
use std::sync::Arc;

use mgl_hal::{self as hal, Changed};
use mgl_state::{gl_error, require};
use smallvec::SmallVec;

use super::Scratch;
use crate::draw::{Call, Source};
use crate::objects::buffer::BufferObject;
use crate::objects::vertex_array::{Attrib, Binding};
use crate::{AttribValue, Context, Result};

/// The most bytes that one array of one draw may take.
const MOST_BYTES: usize = 1 << 30;

/// The elements of an array that a draw reads.
fn elements(binding: &Binding, vertices: &Range<usize>, call: &Call) -> Range<usize> {
    let first = call.base_instance as usize;
    if binding.divisor == 0 {
        vertices.clone()
    } else {
        first..first + call.instances.div_ceil(binding.divisor) as usize
    }
}

/// The bytes of some elements, from the start of their array.
fn span(elements: &Range<usize>, stride: usize, bytes: usize) -> Result<Range<usize>> {
    let end = elements.end.saturating_sub(1).checked_mul(stride).and_then(|last| last.checked_add(bytes));
    let end = end
        .filter(|&end| end <= MOST_BYTES)
        .ok_or_else(|| gl_error!(OutOfMemory, "the draw reads more than 1 GiB of one array"))?;
    Ok(if elements.is_empty() { 0..0 } else { elements.start * stride..end })
}

impl Context {
    /// Puts what the draw reads of each client or converted array into the stream.
    pub(super) fn upload_vertices(&mut self, vertices: Range<i64>, call: &Call, scratch: &mut Scratch) -> Result<()> {
        let index = |value: i64| usize::try_from(value.max(0)).unwrap_or(usize::MAX);
        let vertices = index(vertices.start)..index(vertices.end);
        let sources = self.vertices.bound.plan.as_ref().map(|plan| plan.sources.clone()).unwrap_or_default();
        // Each client array, as its buffer's number, its address and the addresses that are read.
        let mut client: SmallVec<[(usize, usize, Range<usize>); 8]> = SmallVec::new();
        for (number, source) in sources.into_iter().enumerate() {
            match source {
                Source::Client { binding, bytes } => {
                    let binding = &self.vertices.bound.bindings[binding];
                    let (address, read) = (
                        binding.offset,
                        span(&elements(binding, &vertices, call), binding.stride as usize, bytes as usize)?,
                    );
                    if address == 0 {
                        self.draw.hal.vertex_buffers[number] =
                            hal::BufferOffset { buffer: Some(self.placeholder_buffer(read.end, false)?), offset: 0 };
                    } else {
                        client.push((
                            number,
                            address,
                            address.saturating_add(read.start)..address.saturating_add(read.end),
                        ));
                    }
                }
                Source::Converted { attribute, bytes } => {
                    self.draw.hal.vertex_buffers[number] =
                        self.convert_attribute(attribute, bytes as usize, &vertices, call, scratch)?;
                }
                Source::Buffer(_) | Source::Current(_) => {}
            }
        }
        // Interleaved arrays overlap, and go up once.
        client.sort_unstable_by_key(|array| array.2.start);
        let mut rest = client.as_slice();
        while let [first, ..] = rest {
            let (start, mut end, mut count) = (first.2.start, first.2.end, 0);
            while let Some(next) =
                rest.get(count).filter(|next| next.2.start <= end && (next.1 ^ first.1) % 4 == 0 || count == 0)
            {
                (end, count) = (end.max(next.2.end), count + 1);
            }
            let group;
            (group, rest) = rest.split_at(count);
            // An array starts before what is read of it, and that start must still lie in the buffer.
            let lead = group.iter().map(|array| start.saturating_sub(array.1)).max().unwrap_or(0);
            let uploaded = self.stream_bytes(self.client_memory(start, end - start)?, 4, lead)?;
            for &(number, address, _) in group {
                let offset = (uploaded.offset as usize + address - start) as u64;
                self.draw.hal.vertex_buffers[number] = hal::BufferOffset { offset, ..uploaded };
            }
        }
        self.draw.changed |= Changed::VERTEX_BUFFERS;
        Ok(())
    }

    /// Copies the bytes of some elements of an array, as far as its buffer has them.
    pub(crate) fn read_elements(&mut self, attrib: Attrib, elements: Range<usize>, bytes: &mut Vec<u8>) -> Result<()> {
        let binding = &self.vertices.bound.bindings[attrib.binding];
        let read = span(&elements, binding.stride as usize, attrib.format.bytes() as usize)?;
        let start = binding.offset.saturating_add(attrib.offset as usize + read.start);
        self.read_source(binding.buffer.clone(), start, read.len(), bytes)
    }

    /// Copies bytes from a buffer, as far as it has them, or else from the application's memory.
    pub(super) fn read_source(
        &mut self,
        buffer: Option<Arc<BufferObject>>,
        start: usize,
        len: usize,
        bytes: &mut Vec<u8>,
    ) -> Result<()> {
        bytes.clear();
        let Some(buffer) = buffer else {
            return self.client_memory(start, len).map(|memory| bytes.extend_from_slice(memory));
        };
        buffer.require_unmapped()?;
        bytes.resize(len.min(buffer.size().saturating_sub(start)), 0);
        self.read_buffer_bytes(&buffer, start, bytes)
    }

    fn convert_attribute(
        &mut self,
        attribute: usize,
        bytes: usize,
        vertices: &Range<usize>,
        call: &Call,
        scratch: &mut Scratch,
    ) -> Result<hal::BufferOffset> {
        let attrib = self.vertices.bound.attribs[attribute];
        let binding = self.vertices.bound.bindings[attrib.binding].clone();
        let (elements, stride) = (elements(&binding, vertices, call), binding.stride as usize);
        self.read_elements(attrib, elements.clone(), &mut scratch.bytes)?;
        let source = &scratch.bytes;
        // With a divisor, each element is written once for each instance that reads it.
        let (count, repeats) = if binding.divisor == 0 {
            (elements.len(), 1)
        } else {
            (call.instances as usize, binding.divisor as usize)
        };
        let written = span(&(elements.start..elements.start + count), bytes, bytes)?;
        scratch.converted.clear();
        for element in 0..count {
            let value = match attrib.format.decode(source.get(element / repeats * stride..).unwrap_or_default()) {
                AttribValue::Double(values) if bytes == 16 => AttribValue::Float(values.map(|value| value as f32)),
                value if bytes == 32 => AttribValue::Double(value.numbers()),
                // The vertex stage converts these itself.
                AttribValue::Float(values) if self.draw.key.attributes.from_signed >> attribute & 1 != 0 => {
                    AttribValue::Int(values.map(|value| value as i32))
                }
                AttribValue::Float(values) if self.draw.key.attributes.from_unsigned >> attribute & 1 != 0 => {
                    AttribValue::Uint(values.map(|value| value as u32))
                }
                AttribValue::Float([r, g, b, a]) if self.draw.key.attributes.bgra >> attribute & 1 != 0 => {
                    AttribValue::Float([b, g, r, a])
                }
                value => value,
            };
            scratch.converted.extend(value.bytes());
        }
        let uploaded = self.stream_bytes(&scratch.converted, 16, written.start)?;
        Ok(hal::BufferOffset { offset: uploaded.offset - written.start as u64, ..uploaded })
    }

    /// Moves the buffers' offsets, in place of a base vertex or base instance that the device lacks.
    pub(super) fn shift_vertex_buffers(&mut self, vertices: i32, instances: u32) -> Result<()> {
        if vertices == 0 && instances == 0 {
            return Ok(());
        }
        let state = &mut *self.draw.hal;
        let layout = &state.vertex_layout;
        for (number, buffer) in state.vertex_buffers.iter_mut().enumerate().take(layout.buffer_count as usize) {
            let elements = if layout.divisors[number] == 0 { i64::from(vertices) } else { instances.into() };
            let offset = buffer.offset as i64 + elements * i64::from(layout.strides[number]);
            require!(
                offset >= 0,
                InvalidOperation,
                "this device has no base vertex, and {vertices} reaches before a buffer's start"
            );
            buffer.offset = offset as u64;
        }
        self.draw.changed |= Changed::VERTEX_BUFFERS;
        Ok(())
    }
}
