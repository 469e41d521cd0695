//! Vertices that the device cannot fetch where they are: client arrays, missing formats and divisors, unaligned
//! attributes, and draws with a base vertex or instance.
//!
//! A kernel converts an array that is in a buffer. The host converts one in the application's memory, and all of them on
//! a device without compute shaders.

use std::ops::Range;
use std::sync::Arc;

use mgl_hal::{self as hal, Changed, VertexConversion};
use mgl_state::{gl_error, require};
use smallvec::SmallVec;

use super::Scratch;
use super::conversions::Recipe;
use super::kernels::{Job, Kernel, arguments};
use crate::draw::{Call, Source};
use crate::objects::buffer::BufferObject;
use crate::objects::vertex_array::{Attrib, Binding};
use crate::{AttribType, AttribValue, Context, Result};

/// The most bytes that one array of one draw may take.
const MOST_BYTES: usize = 1 << 30;

/// An array that is converted, as [`Source::Converted`] describes it.
struct Converted {
    attrib: Attrib,
    binding: Binding,
    format: hal::VertexFormat,
    bytes: usize,
}

/// What a draw is known to fetch.
#[derive(Default)]
pub(super) struct Fetched {
    vertices: Option<Range<usize>>,
    /// The base instance, and how many there are.
    instances: Option<(usize, usize)>,
}

impl Fetched {
    pub fn of(call: &Call, vertices: Option<Range<i64>>) -> Self {
        let index = |value: i64| usize::try_from(value.max(0)).unwrap_or(usize::MAX);
        let vertices = vertices.map(|vertices| index(vertices.start)..index(vertices.end));
        Self { vertices, instances: Some((call.base_instance as usize, call.instances as usize)) }
    }

    /// The elements of an array, if they are known.
    fn elements(&self, binding: &Binding) -> Option<Range<usize>> {
        match binding.divisor as usize {
            _ if binding.stride == 0 => Some(0..1),
            0 => self.vertices.clone(),
            divisor => self.instances.map(|(first, count)| first..first + count.div_ceil(divisor)),
        }
    }

    /// How many converted elements some of an array's give, and how often each is repeated in place of a divisor.
    fn repeated(&self, binding: &Binding, elements: &Range<usize>) -> (usize, usize) {
        let instances = self.instances.filter(|_| binding.divisor > 1 && binding.stride != 0);
        instances.map_or((elements.len(), 1), |(_, count)| (count, binding.divisor as usize))
    }
}

/// The elements of an attribute that lie in its buffer.
fn available(attrib: &Attrib, binding: &Binding) -> usize {
    let end = binding.offset.saturating_add((attrib.offset + attrib.format.bytes()) as usize);
    let spare = binding.buffer.as_ref().and_then(|buffer| buffer.size().checked_sub(end));
    spare.map_or(0, |spare| spare.checked_div(binding.stride as usize).unwrap_or(0) + 1)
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
    /// The attribute, and its binding, of each source that is converted.
    fn converted_arrays(&self) -> impl Iterator<Item = (&Attrib, &Binding)> {
        let array = &*self.vertices.bound;
        (self.draw.vertex_input.plan.sources.iter())
            .filter_map(|source| match *source {
                Source::Converted { attribute, .. } => Some(&array.attribs[attribute]),
                _ => None,
            })
            .map(|attrib| (attrib, &array.bindings[attrib.binding]))
    }

    fn converts_on_device(&self, attrib: &Attrib, binding: &Binding) -> bool {
        let most = |buffer: &Arc<BufferObject>| buffer.size().max(available(attrib, binding).saturating_mul(32));
        binding.buffer.as_ref().is_some_and(|buffer| self.kernels_reach(most(buffer)))
    }

    /// Whether the host reads an array, and so must know which vertices a draw fetches.
    pub(super) fn host_supplies_vertices(&self) -> bool {
        let mut sources = self.draw.vertex_input.plan.sources.iter();
        sources.any(|source| matches!(source, Source::Client { .. }))
            || self.converted_arrays().any(|(attrib, binding)| !self.converts_on_device(attrib, binding))
    }

    pub(super) fn expands_divisors(&self) -> bool {
        self.converted_arrays().any(|(_, binding)| binding.divisor > 1)
    }

    /// Gives the device what the draw reads of each client or converted array.
    pub(super) fn supply_vertices(&mut self, fetched: &Fetched, scratch: &mut Scratch) -> Result<()> {
        // Each client array, as its buffer's number, its address and the addresses that are read.
        let mut client: SmallVec<[(usize, usize, Range<usize>); 8]> = SmallVec::new();
        for number in 0..self.draw.vertex_input.plan.sources.len() {
            match self.draw.vertex_input.plan.sources[number] {
                Source::Client { binding, bytes } => {
                    let binding = &self.vertices.bound.bindings[binding];
                    let (address, read) = (
                        binding.address().unwrap_or(0),
                        span(&fetched.elements(binding).unwrap_or_default(), binding.stride as usize, bytes as usize)?,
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
                Source::Converted { attribute, bytes, format } => {
                    let attrib = self.vertices.bound.attribs[attribute];
                    let binding = self.vertices.bound.bindings[attrib.binding].clone();
                    let array = Converted { attrib, binding, format, bytes: bytes as usize };
                    self.draw.hal.vertex_buffers[number] = match &array.binding.buffer {
                        Some(buffer) if self.converts_on_device(&attrib, &array.binding) => {
                            self.convert_on_device(buffer, &array, fetched)?
                        }
                        _ => self.convert_on_host(&array, fetched, scratch)?,
                    };
                }
                Source::Buffer(_) | Source::Current(_) | Source::DrawValues => {}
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
        if binding.buffer.is_none() && binding.address().is_none() {
            bytes.clear();
            return Ok(());
        }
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

    fn convert_on_device(
        &mut self,
        buffer: &BufferObject,
        array: &Converted,
        fetched: &Fetched,
    ) -> Result<hal::BufferOffset> {
        let Converted { attrib, binding, format, bytes } = array;
        buffer.require_unmapped()?;
        let all = available(attrib, binding);
        let known = fetched.elements(binding).filter(|_| binding.divisor > 1 || !self.is_settled(buffer));
        let elements = known.map_or(0..all, |known| known.start..known.end.min(all));
        if elements.is_empty() {
            return Ok(hal::BufferOffset { buffer: Some(self.placeholder_buffer(*bytes, false)?), offset: 0 });
        }
        let (count, repeats) = fetched.repeated(binding, &elements);
        let written = span(&(elements.start..elements.start + count.min(elements.len() * repeats)), *bytes, *bytes)?;
        require!(self.kernels_reach(written.len()), OutOfMemory, "an attribute has too many instances to convert");
        let read = span(&elements, binding.stride as usize, attrib.format.bytes() as usize)?;
        let start = binding.offset + attrib.offset as usize;
        let from_doubles = attrib.format.ty() == AttribType::F64 && *bytes == 16;
        let recipe = Recipe {
            kernel: Kernel::Attribute,
            arguments: arguments(&[
                binding.stride,
                repeats as u32,
                *bytes as u32 / 4,
                format.ty as u32,
                format.components.into(),
                format.conversion as u32,
                format.bgra.into(),
                from_doubles.into(),
                elements.start as u32,
            ]),
            source: start + read.start..start + read.end,
            bytes: written.end,
        };
        self.converted(buffer, &recipe, |gl, all| {
            let (offset, size) = (all.offset + written.start as u64, written.len() as u64);
            gl.run_kernel(&Job {
                kernel: recipe.kernel,
                invocations: (written.len() / bytes) as u32,
                arguments: recipe.arguments,
                sources: [buffer.slice(&recipe.source); 2],
                destination: hal::BufferRange { offset, size, ..all },
            })
        })
    }

    fn convert_on_host(
        &mut self,
        array: &Converted,
        fetched: &Fetched,
        scratch: &mut Scratch,
    ) -> Result<hal::BufferOffset> {
        let &Converted { attrib, ref binding, format, bytes } = array;
        let (elements, stride) = (fetched.elements(binding).unwrap_or_default(), binding.stride as usize);
        self.read_elements(attrib, elements.clone(), &mut scratch.bytes)?;
        let (count, repeats) = fetched.repeated(binding, &elements);
        let written = span(&(elements.start..elements.start + count), bytes, bytes)?;
        scratch.converted.clear();
        for element in 0..count {
            let value = match attrib.format.decode(scratch.bytes.get(element / repeats * stride..).unwrap_or_default())
            {
                AttribValue::Double(values) if bytes == 16 => AttribValue::Float(values.map(|value| value as f32)),
                value if bytes == 32 => AttribValue::Double(value.numbers()),
                // The vertex stage converts these itself.
                AttribValue::Float(values) if format.conversion == VertexConversion::Integer => {
                    AttribValue::Uint(values.map(|value| value as i64 as u32))
                }
                AttribValue::Float([r, g, b, a]) if attrib.format.is_bgra() && !format.bgra => {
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
        for number in 0..self.draw.vertex_input.plan.sources.len() {
            let (layout, array) = (&self.draw.hal.vertex_layout, &*self.vertices.bound);
            let elements = if layout.divisors[number] == 0 { i64::from(vertices) } else { instances.into() };
            let start = self.draw.hal.vertex_buffers[number];
            let offset = u64::try_from(start.offset as i64 + elements * i64::from(layout.strides[number]));
            let offset = offset.map_err(|_| {
                gl_error!(
                    InvalidOperation,
                    "this device has no base vertex, and {vertices} reaches before a buffer's start"
                )
            })?;
            let binding = match self.draw.vertex_input.plan.sources[number] {
                Source::Buffer(binding) | Source::Client { binding, .. } => Some(&array.bindings[binding]),
                Source::Converted { attribute, .. } => Some(&array.bindings[array.attribs[attribute].binding]),
                Source::Current(_) | Source::DrawValues => None,
            };
            let is_past_the_end = binding.is_some_and(|binding| {
                let start = (binding.offset as i64).saturating_add(elements.max(0) * i64::from(binding.stride));
                binding.buffer.as_ref().map_or(binding.address().is_none(), |buffer| start >= buffer.size() as i64)
            });
            self.draw.hal.vertex_buffers[number] = match is_past_the_end {
                true => hal::BufferOffset { buffer: Some(self.placeholder_buffer(1, false)?), offset: 0 },
                false => hal::BufferOffset { offset, ..start },
            };
        }
        self.draw.changed |= Changed::VERTEX_BUFFERS;
        Ok(())
    }
}
