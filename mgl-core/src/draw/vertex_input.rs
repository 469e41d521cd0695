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
    /// An attribute that the device cannot fetch, made into 32-bit components that take so many bytes. The format is
    /// the one that it would have been fetched in.
    Converted { attribute: usize, bytes: u32, format: VertexFormat },
    /// The base vertex and base instance in an indirect command.
    DrawValues,
}

#[derive(Clone)]
pub(crate) struct VertexPlan {
    /// The [`Variant::inputs`](crate::program::Variant::inputs) that it is for.
    inputs: u64,
    key: AttributeKey,
    layout: usize,
    needs_uploads: bool,
    draw_values: Option<usize>,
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
    /// The device's buffer that is [`Source::DrawValues`].
    pub draw_values: Option<usize>,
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
        // A narrow integer is extended by its own sign, and a device must not see another than the input's.
        (ScalarType::Int, AttribType::U8 | AttribType::U16) => return None,
        (ScalarType::Uint, AttribType::I8 | AttribType::I16) => return None,
        // GL leaves other mismatches of types undefined.
        (ScalarType::Int, ty) => integers([I8, I16, I32][ty.bytes().ilog2() as usize], components),
        (_, ty) => integers([U8, U16, U32][ty.bytes().ilog2() as usize], components),
    })
}

/// What a conversion reads an array as, where no device format gives an input of this type.
fn converted_format(format: AttribFormat, scalar: ScalarType) -> VertexFormat {
    let own = device_format(format, ScalarType::Float, false);
    let own = own.unwrap_or(VertexFormat { components: format.components() as u8, ..VertexFormat::default() });
    if scalar == ScalarType::Float { own } else { VertexFormat { conversion: VertexConversion::Integer, ..own } }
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
    for slot in (0..SLOTS).filter(|slot| array.enabled >> slot & 1 != 0) {
        // The key goes by location, which cannot tell a conventional array from a generic one.
        let (location, other) = (slot % MAX_ATTRIBS, slot ^ MAX_ATTRIBS);
        let format = device_format(array.attribs[slot].format, ScalarType::Float, false);
        let Some(format) = format.filter(|&format| array.enabled >> other & 1 == 0 && !capabilities.fetches(format))
        else {
            continue;
        };
        let is_signed = matches!(format.ty, VertexType::I8 | VertexType::I16 | VertexType::I32);
        let is_unsigned = matches!(format.ty, VertexType::U8 | VertexType::U16 | VertexType::U32);
        let is_scaled = format.conversion == VertexConversion::Scaled && (is_signed || is_unsigned);
        let conversions = [Some(format.conversion), is_scaled.then_some(VertexConversion::Integer)];
        let widths = [Some(format.components), (format.components == 3 && format.alignment() < 4).then_some(4)];
        let mut stand_ins = conversions.into_iter().flatten().flat_map(|conversion| {
            widths.into_iter().flatten().map(move |components| VertexFormat {
                ty: format.ty,
                components,
                conversion,
                bgra: false,
            })
        });
        let Some(stand_in) = stand_ins.find(|&format| capabilities.fetches(format)) else { continue };
        let as_integers = stand_in.conversion != format.conversion;
        key.bgra |= u32::from(format.bgra) << location;
        key.from_signed |= u32::from(as_integers && is_signed) << location;
        key.from_unsigned |= u32::from(as_integers && is_unsigned) << location;
        key.unit_w |= u32::from(stand_in.components != format.components) << location;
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
            let is_keyed = |mask: u32| mask >> input.attribute & 1 != 0;
            let wanted = device_format(attrib.format, input.scalar, input.upper_half)
                .map(|format| VertexFormat { bgra: format.bgra && !is_keyed(self.key.bgra), ..format });
            let fetched = wanted
                .map(|format| VertexFormat {
                    components: if is_keyed(self.key.unit_w) { 4 } else { format.components },
                    ..format
                })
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
                    let (bytes, format) = match (input.scalar, wanted) {
                        (ScalarType::Double, _) => {
                            let components = attrib.format.bytes().div_ceil(4) as u8;
                            (32, VertexFormat { components, ..plain_format(input.scalar) })
                        }
                        (_, wanted) => (16, wanted.unwrap_or_else(|| converted_format(attrib.format, input.scalar))),
                    };
                    (
                        Source::Converted { attribute: index, bytes, format },
                        plain_format(input.scalar),
                        0,
                        if binding.stride == 0 { 0 } else { bytes },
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
        let draw_values = code.draw_values_input.map(|location| {
            let format = VertexFormat { components: 2, ..plain_format(ScalarType::Int) };
            layout.locations |= 1 << location;
            layout.attributes[location as usize] =
                hal::VertexAttribute { format, offset: 0, buffer: sources.len() as u16 };
            sources.push(Source::DrawValues);
            sources.len() - 1
        });
        layout.buffer_count = sources.len() as u32;
        let number = *self.layout_numbers.entry(layout).or_insert_with(|| {
            self.layouts.push(layout);
            self.layouts.len() - 1
        });
        let needs_uploads =
            sources.iter().any(|source| matches!(source, Source::Client { .. } | Source::Converted { .. }));
        VertexPlan { inputs, key: self.key, layout: number, needs_uploads, draw_values, sources }
    }
}

impl Context {
    /// Tells whether the vertex stage must convert other attributes than before.
    #[inline]
    pub(super) fn refresh_attribute_key(&mut self) -> bool {
        let array = &self.vertices.bound;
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
        (input.needs_uploads, input.draw_values) = (plan.needs_uploads, plan.draw_values);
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
                Source::Client { .. } | Source::Converted { .. } | Source::DrawValues => continue,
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
