//! Feeding a program's vertex inputs from a vertex array.
//!
//! A [`VertexPlan`] says where each of the device's vertex buffers comes from, and names the device's layout by a
//! small number. The vertex array keeps it, so binding another array with the same formats only changes buffers.

use mgl_hal::{self as hal, Capabilities, Changed, Features, VertexConversion, VertexFormat, VertexType};
use mgl_state::program::ScalarType;
use mgl_transpile::{AttributeKey, DeviceProgram};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::commands::replace;
use crate::context::Dirty;
use crate::objects::vertex_array::{MAX_ATTRIBS, SLOTS, VertexArrayObject};
use crate::{AttribFormat, AttribKind, AttribType, Context, Result};

/// The bytes that each current value takes: four doubles.
const CURRENT_VALUE_BYTES: usize = 32;

/// Where one of the device's vertex buffers comes from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    /// The buffer of a binding.
    Buffer(usize),
    /// The current values of these slots, a bit for each, one after another.
    Current(u32),
    /// The application's memory at a binding, of which each vertex uses this many bytes.
    Client { binding: usize, bytes: u32 },
    /// An attribute that the device cannot fetch, made into 32 bytes for each vertex or instance.
    Converted { attribute: usize, bytes: u32 },
}

#[derive(Clone)]
pub(crate) struct VertexPlan {
    /// The [`Variant::inputs`](crate::program::Variant::inputs) that it is for.
    inputs: u64,
    key: AttributeKey,
    layout: usize,
    needs_uploads: bool,
    pub sources: SmallVec<[Source; 6]>,
}

#[derive(Default)]
pub(crate) struct VertexInput {
    layouts: Vec<hal::VertexLayout>,
    layout_numbers: FxHashMap<hal::VertexLayout, usize>,
    /// The number of the layout in the seam's state.
    layout: Option<usize>,
    current_values: Option<(u32, hal::BufferOffset)>,
    pub key: AttributeKey,
    /// Whether a source is in the application's memory, or must be converted.
    pub needs_uploads: bool,
}

/// The device's format that gives a shader input of this type what an array holds. `None` if there can be none.
fn device_format(format: AttribFormat, scalar: ScalarType, upper_half: bool) -> Option<VertexFormat> {
    use VertexType::*;
    let components = format.components() as u8;
    let stored = [I8, U8, I16, U16, I32, U32, F16, F32, U32, Fixed, I10x3A2, U10x3A2, F11F11F10][format.ty().index()];
    let integers = |ty, components| VertexFormat { ty, components, conversion: VertexConversion::Integer, bgra: false };
    Some(match (scalar, format.ty()) {
        (ScalarType::Double, AttribType::F64) => {
            integers(U32, (2 * components).saturating_sub(4 * u8::from(upper_half)).clamp(1, 4))
        }
        (ScalarType::Double, _) | (_, AttribType::F64) => return None,
        (ScalarType::Float, _) => {
            let normalized =
                format.kind() == AttribKind::Normalized && !matches!(stored, F16 | F32 | Fixed | F11F11F10);
            let conversion = if normalized { VertexConversion::Normalized } else { VertexConversion::Scaled };
            VertexFormat { ty: stored, components, conversion, bgra: format.is_bgra() }
        }
        (_, ty) if ty.is_packed() => return None,
        // GL leaves a mismatch of types undefined, and a device must not see one.
        (ScalarType::Int, ty) => integers([I8, I16, I32][ty.bytes().ilog2() as usize], components),
        (_, ty) => integers([U8, U16, U32][ty.bytes().ilog2() as usize], components),
    })
}

/// Four 32-bit components of a type.
fn plain_format(scalar: ScalarType) -> VertexFormat {
    let (ty, conversion) = match scalar {
        ScalarType::Float => (VertexType::F32, VertexConversion::Scaled),
        ScalarType::Int => (VertexType::I32, VertexConversion::Integer),
        _ => (VertexType::U32, VertexConversion::Integer),
    };
    VertexFormat { ty, components: 4, conversion, bgra: false }
}

/// The arrays that the vertex stage can convert for a device that cannot.
fn attribute_key(array: &VertexArrayObject, capabilities: &Capabilities) -> AttributeKey {
    let mut key = AttributeKey::default();
    if array.enabled >> MAX_ATTRIBS != 0 {
        // The key goes by location, which cannot tell a conventional array from a generic one.
        return key;
    }
    for (index, attrib) in array.attribs.iter().enumerate().filter(|(index, _)| array.enabled >> index & 1 != 0) {
        let Some(format) =
            device_format(attrib.format, ScalarType::Float, false).filter(|&format| !capabilities.fetches(format))
        else {
            continue;
        };
        let as_integers = format.conversion == VertexConversion::Scaled
            && capabilities.fetches(VertexFormat { conversion: VertexConversion::Integer, ..format });
        let mask = match format.ty {
            _ if format.bgra && capabilities.fetches(VertexFormat { bgra: false, ..format }) => &mut key.bgra,
            VertexType::I8 | VertexType::I16 | VertexType::I32 if as_integers => &mut key.from_signed,
            VertexType::U8 | VertexType::U16 | VertexType::U32 if as_integers => &mut key.from_unsigned,
            _ => continue,
        };
        *mask |= 1 << index;
    }
    key
}

impl VertexInput {
    #[cold]
    fn plan(
        &mut self,
        array: &VertexArrayObject,
        code: &DeviceProgram,
        inputs: u64,
        capabilities: &Capabilities,
    ) -> VertexPlan {
        let mut layout = hal::VertexLayout::default();
        let mut sources: SmallVec<[Source; 6]> = SmallVec::new();
        let slots = code.vertex_inputs.iter().map(|input| array.slot_of(input.attribute, input.builtin));
        let current = slots.fold(0u32, |mask, slot| mask | 1 << slot) & !array.enabled;
        for input in &code.vertex_inputs {
            let index = array.slot_of(input.attribute, input.builtin);
            let (attrib, half) = (array.attribs[index], 16 * u32::from(input.upper_half));
            let binding = &array.bindings[attrib.binding];
            let divides = binding.divisor <= 1 || capabilities.has(Features::ATTRIBUTE_DIVISOR);
            let fetched = device_format(attrib.format, input.scalar, input.upper_half)
                .map(|format| VertexFormat { bgra: format.bgra && self.key.bgra >> index & 1 == 0, ..format })
                .filter(|&format| {
                    capabilities.fetches(format)
                        && divides
                        && attrib.offset + half <= capabilities.limits.vertex_attribute_offset
                })
                .filter(|format| {
                    (binding.offset as u32 | binding.stride | attrib.offset).is_multiple_of(format.alignment())
                });
            let (source, format, offset, stride, divisor) = match fetched {
                _ if array.enabled >> index & 1 == 0 => (
                    Source::Current(current),
                    plain_format(input.scalar),
                    (current & ((1 << index) - 1)).count_ones() * CURRENT_VALUE_BYTES as u32,
                    0,
                    0,
                ),
                Some(format) if binding.buffer.is_some() => {
                    (Source::Buffer(attrib.binding), format, attrib.offset, binding.stride, binding.divisor)
                }
                Some(format) => {
                    let source =
                        Source::Client { binding: attrib.binding, bytes: attrib.offset + attrib.format.bytes() };
                    (source, format, attrib.offset, binding.stride, binding.divisor)
                }
                None => {
                    let bytes = if input.scalar == ScalarType::Double { 32 } else { 16 };
                    (
                        Source::Converted { attribute: index, bytes },
                        plain_format(input.scalar),
                        0,
                        bytes,
                        binding.divisor.min(1),
                    )
                }
            };
            let buffer = sources.iter().position(|other| *other == source).unwrap_or_else(|| {
                sources.push(source);
                sources.len() - 1
            });
            // The upper half of a shorter array has no value, and must not be read from beyond its vertex.
            let has_half = !matches!(source, Source::Buffer(_) | Source::Client { .. }) || attrib.format.bytes() > half;
            let offset = (offset + if has_half { half } else { 0 }) as u16;
            layout.locations |= 1 << input.location;
            layout.attributes[input.location as usize % hal::MAX_VERTEX_INPUTS] =
                hal::VertexAttribute { format, offset, buffer: buffer as u16 };
            (layout.strides[buffer], layout.divisors[buffer]) = (stride as u16, divisor);
        }
        layout.buffer_count = sources.len() as u32;
        let number = *self.layout_numbers.entry(layout).or_insert_with(|| {
            self.layouts.push(layout);
            self.layouts.len() - 1
        });
        let needs_uploads =
            sources.iter().any(|source| matches!(source, Source::Client { .. } | Source::Converted { .. }));
        VertexPlan { inputs, key: self.key, layout: number, needs_uploads, sources }
    }
}

impl Context {
    /// Tells whether the vertex stage must convert other attributes than before.
    #[inline]
    pub(super) fn refresh_attribute_key(&mut self) -> bool {
        let array = self.vertices.bound_array();
        let key = array.plan.as_ref().map_or_else(|| attribute_key(array, &self.device.capabilities), |plan| plan.key);
        replace(&mut self.draw.vertex_input.key, key)
    }

    #[inline]
    pub(super) fn refresh_vertex_input(&mut self, dirty: Dirty) -> Result<()> {
        let (draw, array) = (&mut self.draw, &mut *self.vertices.bound);
        let (Some(variant), input) = (&draw.variant, &mut draw.vertex_input) else { return Ok(()) };
        if dirty.contains(Dirty::CURRENT_ATTRIBS) {
            input.current_values = None;
        }
        if array.plan.as_ref().is_none_or(|plan| plan.inputs != variant.inputs) {
            array.plan = Some(input.plan(array, &variant.code, variant.inputs, &self.device.capabilities));
        }
        let Some(plan) = &array.plan else { return Ok(()) };
        input.needs_uploads = plan.needs_uploads;
        if replace(&mut input.layout, Some(plan.layout)) {
            draw.hal.vertex_layout = input.layouts[plan.layout];
            draw.changed |= Changed::VERTEX_LAYOUT | Changed::VERTEX_BUFFERS;
        }

        let mut incomplete = false;
        for (place, source) in draw.hal.vertex_buffers.iter_mut().zip(&plan.sources) {
            let buffer = match *source {
                Source::Buffer(binding) => {
                    let binding = &array.bindings[binding % SLOTS];
                    let buffer = binding.buffer.as_deref().filter(|buffer| binding.offset < buffer.size());
                    buffer.map(|buffer| buffer.require_unmapped().map(|()| buffer.at(binding.offset))).transpose()?
                }
                Source::Current(slots) => {
                    input.current_values.filter(|values| values.0 == slots).map(|values| values.1)
                }
                Source::Client { .. } | Source::Converted { .. } => continue,
            };
            incomplete |= buffer.is_none();
            if replace(place, buffer.unwrap_or_default()) {
                draw.changed |= Changed::VERTEX_BUFFERS;
            }
        }
        // A mapped element buffer has no direct route, and the other path reports it.
        let elements = array.elements.as_deref().filter(|buffer| !buffer.is_blocked_by_map());
        draw.index_bytes = elements.map_or(0, |buffer| buffer.size());
        if replace(&mut draw.hal.index_buffer, elements.and_then(|buffer| buffer.handle())) {
            draw.changed |= Changed::INDEX_BUFFER;
        }
        if incomplete { self.complete_vertex_buffers() } else { Ok(()) }
    }

    /// Uploads the current values, and gives zeros to bindings that have nothing to read.
    fn complete_vertex_buffers(&mut self) -> Result<()> {
        let sources = self.vertices.bound.plan.as_ref().map(|plan| plan.sources.clone()).unwrap_or_default();
        for (index, source) in sources.into_iter().enumerate() {
            self.draw.hal.vertex_buffers[index] = match source {
                _ if self.draw.hal.vertex_buffers[index].buffer.is_some() => continue,
                Source::Current(slots) => {
                    let mut bytes = [[0; CURRENT_VALUE_BYTES]; SLOTS];
                    let bytes = &mut bytes[..slots.count_ones() as usize];
                    let values = self.vertices.current.iter().enumerate().filter(|(slot, _)| slots >> slot & 1 != 0);
                    for (place, (_, value)) in bytes.iter_mut().zip(values) {
                        place[..value.bytes().len()].copy_from_slice(value.bytes());
                    }
                    let uploaded = self.stream_bytes(bytes.as_flattened(), 16, 0)?;
                    self.draw.vertex_input.current_values.insert((slots, uploaded)).1
                }
                _ => hal::BufferOffset { buffer: Some(self.placeholder_buffer(1, false)?), offset: 0 },
            };
        }
        self.draw.changed |= Changed::VERTEX_BUFFERS;
        Ok(())
    }
}
