//! How a program's vertex inputs are fed from vertex arrays of one shape.

use mgl_hal::{self as hal, Capabilities, Features, VertexFormat};
use mgl_state::program::ScalarType;
use mgl_transpile::{AttributeKey, DeviceProgram, VertexInput};

use super::vertex_formats::{converted_format, device_format, plain_format};
use super::vertex_shape::{Array, Shape};

/// The bytes that each current value takes: four doubles.
pub(super) const CURRENT_VALUE_BYTES: usize = 32;

/// Where one of the device's vertex buffers comes from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    /// The buffer of a binding.
    Buffer(usize),
    /// The current values of these slots, a bit for each, one after another.
    Current(u32),
    /// The application's memory at a binding, of which each vertex uses this many bytes.
    Client { binding: usize, bytes: u32 },
    /// An attribute that the device cannot fetch, made into 32-bit components that take so many bytes. The format is
    /// the one that it would have been fetched in.
    Converted { attribute: usize, bytes: u32, format: VertexFormat },
    /// The base vertex and base instance in an indirect command.
    DrawValues,
}

impl Source {
    /// Makes this serve for another too, if they are the same bytes, and tells whether it does.
    fn absorb(&mut self, other: Self) -> bool {
        match (&mut *self, other) {
            (Self::Client { binding, bytes }, Self::Client { binding: shared, bytes: more }) if *binding == shared => {
                *bytes = more.max(*bytes);
                true
            }
            _ => *self == other,
        }
    }
}

#[derive(Default)]
pub(crate) struct VertexPlan {
    pub(super) layout: hal::VertexLayout,
    /// One for each of the device's buffers.
    pub sources: Vec<Source>,
    /// The position and the binding of each [`Source::Buffer`].
    pub(super) buffers: Vec<[u8; 2]>,
    /// The position and the slots of [`Source::Current`].
    pub(super) current: Option<(usize, u32)>,
    /// Whether a source is in the application's memory, or must be converted.
    pub needs_uploads: bool,
    /// The position of [`Source::DrawValues`].
    pub draw_values: Option<usize>,
}

/// How one input is fetched.
struct Fetch {
    source: Source,
    format: VertexFormat,
    offset: u32,
    stride: u16,
    divisor: u32,
}

fn fetch_array(array: &Array, input: &VertexInput, key: &AttributeKey, capabilities: &Capabilities) -> Fetch {
    let (offset, half) = (u32::from(array.offset), 16 * u32::from(input.upper_half));
    let Array { stride, divisor, .. } = *array;
    let is_keyed = |mask: u32| mask >> input.attribute & 1 != 0;
    let wanted = device_format(array.format, input.scalar, input.upper_half)
        .map(|format| VertexFormat { bgra: format.bgra && !is_keyed(key.bgra), ..format });
    let widened = |format| if is_keyed(key.unit_w) { VertexFormat { components: 4, ..format } } else { format };
    let fetched = wanted.map(widened).filter(|&format| {
        capabilities.fetches(format)
            && (divisor <= 1 || capabilities.has(Features::ATTRIBUTE_DIVISOR))
            && offset + half <= capabilities.limits.vertex_attribute_offset
            && (u32::from(array.misalignment) | u32::from(stride) | offset).is_multiple_of(format.alignment())
    });
    if let Some(format) = fetched {
        let (binding, bytes) = (array.binding(), offset + array.format.bytes());
        let source = if array.in_buffer { Source::Buffer(binding) } else { Source::Client { binding, bytes } };
        // The upper half of a shorter array has no value, and must not be read from beyond its vertex.
        let offset = if array.format.bytes() > half { offset + half } else { offset };
        return Fetch { source, format, offset, stride, divisor };
    }
    let plain = plain_format(input.scalar);
    let (bytes, format) = match input.scalar {
        ScalarType::Double => (32, VertexFormat { components: array.format.bytes().div_ceil(4) as u8, ..plain }),
        _ => (16, wanted.unwrap_or_else(|| converted_format(array.format, input.scalar))),
    };
    Fetch {
        source: Source::Converted { attribute: array.slot(), bytes, format },
        format: plain,
        offset: half,
        stride: if stride == 0 { 0 } else { bytes as u16 },
        divisor: divisor.min(1),
    }
}

impl VertexPlan {
    #[cold]
    pub(super) fn new(shape: &Shape, code: &DeviceProgram, capabilities: &Capabilities) -> Self {
        let mut plan = Self::default();
        let slot_of = |input: &VertexInput| shape.slot_of(input.attribute, input.builtin);
        let current = code.vertex_inputs.iter().fold(0u32, |mask, input| mask | 1 << slot_of(input)) & !shape.enabled;
        for input in &code.vertex_inputs {
            let slot = slot_of(input);
            let fetch = match shape.arrays.iter().find(|array| array.slot() == slot) {
                Some(array) => fetch_array(array, input, &shape.key, capabilities),
                None => {
                    let before = (current & ((1 << slot) - 1)).count_ones();
                    let offset = before * CURRENT_VALUE_BYTES as u32 + 16 * u32::from(input.upper_half);
                    let (source, format) = (Source::Current(current), plain_format(input.scalar));
                    Fetch { source, format, offset, stride: 0, divisor: 0 }
                }
            };
            plan.add(input.location, fetch);
        }
        if let Some(location) = code.draw_values_input {
            let format = VertexFormat { components: 2, ..plain_format(ScalarType::Int) };
            plan.add(location, Fetch { source: Source::DrawValues, format, offset: 0, stride: 0, divisor: 0 });
        }
        plan
    }

    fn add(&mut self, location: u32, Fetch { source, format, offset, stride, divisor }: Fetch) {
        let position = self.sources.iter_mut().position(|other| other.absorb(source)).unwrap_or_else(|| {
            let position = self.sources.len();
            self.sources.push(source);
            match source {
                Source::Buffer(binding) => self.buffers.push([position as u8, binding as u8]),
                Source::Current(slots) => self.current = Some((position, slots)),
                Source::Client { .. } | Source::Converted { .. } => self.needs_uploads = true,
                Source::DrawValues => self.draw_values = Some(position),
            }
            position
        });
        let layout = &mut self.layout;
        layout.locations |= 1 << location;
        layout.buffer_count = self.sources.len() as u32;
        layout.attributes[location as usize % hal::MAX_VERTEX_INPUTS] =
            hal::VertexAttribute { format, offset: offset as u16, buffer: position as u16 };
        (layout.strides[position], layout.divisors[position]) = (stride, divisor);
    }
}
