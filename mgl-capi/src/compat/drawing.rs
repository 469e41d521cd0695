//! The arguments of the commands on vertices, draws, evaluators and lists.

use super::*;
use crate::marshal::{Component, enumerant, error, number, slice, vertices};
use std::ffi::c_void;

/// Runs a command if its arguments are good. Otherwise the error is raised now or, in a list, when that is called.
#[inline(always)]
pub fn or_later<'a, T>(
    layer: &mut Layer<'a>,
    arguments: Result<T>,
    command: impl FnOnce(&mut Layer<'a>, T) -> Result<()>,
) -> Result<()> {
    match arguments {
        Ok(arguments) => command(layer, arguments),
        Err(error) => layer.primitive_command(move |_: &mut Layer<'_>| Err(error.clone())),
    }
}

/// The number of the unit that `GL_TEXTUREi` names.
#[inline]
pub fn unit(texture: u32) -> u32 {
    texture.wrapping_sub(gl::TEXTURE0)
}

#[inline]
pub fn tex_coord(texture: u32) -> Result<Attribute> {
    Attribute::tex_coord(unit(texture))
}

/// `glVertexP3ui` and its kin, by the word in their name.
pub fn packed(layer: &mut Layer, word: &str, unit: u32, size: usize, ty: u32, bits: u32) -> Result<()> {
    let (attribute, normalized) = match word {
        "Vertex" => (Attribute::POSITION, false),
        "Normal" => (Attribute::NORMAL, true),
        "Color" => (Attribute::COLOR, true),
        "SecondaryColor" => (Attribute::SECONDARY_COLOR, true),
        _ => (Attribute::tex_coord(unit)?, false),
    };
    if ty == gl::UNSIGNED_INT_10F_11F_11F_REV {
        return Err(error!(InvalidEnum, "only a generic attribute can be packed as floats"));
    }
    layer.attribute_value(attribute, AttribValue::unpack(size, enumerant(ty)?, normalized, bits)?)
}

pub fn material(layer: &mut Layer, face: u32, parameter: Result<MaterialParameter>) -> Result<()> {
    let arguments = enumerant(face).and_then(|face| Ok((face, parameter?)));
    or_later(layer, arguments, |layer, (face, parameter)| layer.material(face, parameter))
}

pub type Draw = Result<(Primitive, ArrayDraw)>;

#[inline]
pub fn arrays(mode: u32, first: i32, count: i32) -> Draw {
    Ok((enumerant(mode)?, ArrayDraw::Arrays(vertices(first, count)?)))
}

#[inline]
pub fn elements(mode: u32, count: i32, ty: u32, offset: usize, base_vertex: i32) -> Draw {
    Ok((
        enumerant(mode)?,
        ArrayDraw::Elements { count: number(count, "count")?, ty: enumerant(ty)?, offset, base_vertex },
    ))
}

pub fn multi_elements(
    mode: u32,
    counts: &[i32],
    ty: u32,
    offsets: &[usize],
    base_vertices: &[i32],
) -> impl Iterator<Item = Draw> {
    let bases = base_vertices.iter().copied().chain(std::iter::repeat(0));
    counts.iter().zip(offsets).zip(bases).map(move |((&count, &offset), base)| elements(mode, count, ty, offset, base))
}

/// It is not inlined, so that a draw which needs no layer stays short.
#[inline(never)]
pub fn draw_one(layer: &mut Layer, draw: Draw) -> Result<()> {
    or_later(layer, draw, |layer, (mode, vertices)| layer.draw(mode, vertices))
}

/// Draws all, or none if one has bad arguments.
pub fn draw_each(layer: &mut Layer, draws: impl IntoIterator<Item = Draw>) -> Result<()> {
    let draws: Result<Vec<_>> = draws.into_iter().collect();
    or_later(layer, draws, |layer, draws| draws.into_iter().try_for_each(|(mode, vertices)| layer.draw(mode, vertices)))
}

#[inline]
pub fn draw_instances(layer: &mut Layer, draw: Draw, instances: u32, base_instance: u32) -> Result<()> {
    draw.and_then(|(mode, vertices)| layer.draw_instanced(mode, vertices, instances, base_instance))
}

/// A negative stride or order becomes 0, which is refused too.
pub fn axis<T: Component>(domain: [T; 2], stride: i32, order: i32) -> MapAxis {
    MapAxis { domain: leading(&domain), stride: stride.max(0) as usize, order: order.max(0) as usize }
}

pub fn grid<T: Component>(segments: i32, domain: [T; 2]) -> GridAxis {
    GridAxis { domain: leading(&domain), segments }
}

pub unsafe fn define_map<T: Component>(
    layer: &mut Layer,
    target: u32,
    axes: &[MapAxis],
    points: *const T,
) -> Result<()> {
    let arguments = enumerant(target).and_then(|target| {
        // SAFETY: the module's contract.
        let numbers = unsafe { slice(points, MapAxis::span(target, axes)? as i64) }?;
        Ok((target, numbers.iter().map(|&number| number.into() as f32).collect::<Vec<_>>()))
    });
    or_later(layer, arguments, |layer, (target, numbers)| layer.map(target, axes, &numbers))
}

pub fn eval_coord<T: Component>(layer: &mut Layer, coordinates: &[T]) -> Result<()> {
    let [u, v] = leading(coordinates);
    layer.eval_coord(u, (coordinates.len() == 2).then_some(v))
}

/// The names that `glCallLists` is given.
pub unsafe fn list_offsets(count: i32, ty: u32, names: *const c_void) -> Result<impl Iterator<Item = u32>> {
    fn native<T: Component>(bytes: &[u8]) -> u32 {
        bytemuck::pod_read_unaligned::<T>(bytes).into() as i64 as u32
    }
    let (size, read): (u32, fn(&[u8]) -> u32) = match ty {
        gl::BYTE => (1, native::<i8>),
        gl::UNSIGNED_BYTE => (1, native::<u8>),
        gl::SHORT => (2, native::<i16>),
        gl::UNSIGNED_SHORT => (2, native::<u16>),
        gl::INT | gl::UNSIGNED_INT => (4, native::<u32>),
        gl::FLOAT => (4, native::<f32>),
        gl::_2_BYTES..=gl::_4_BYTES => {
            (ty - gl::_2_BYTES + 2, |bytes| bytes.iter().fold(0, |name, &byte| name << 8 | u32::from(byte)))
        }
        _ => return Err(error!(InvalidEnum, "{ty:#06x} is not a type of list names")),
    };
    let count: u32 = number(count, "n")?;
    // SAFETY: the module's contract.
    let bytes =
        unsafe { slice(names.cast::<u8>(), if names.is_null() { 0 } else { i64::from(count) * i64::from(size) }) }?;
    Ok(bytes.chunks_exact(size as usize).map(read))
}

/// `glRenderMode`, which fills the buffer of the mode that ends.
pub unsafe fn render_mode(gl: &mut Context, state: &mut State, mode: RenderMode) -> Result<i32> {
    let mut layer = Layer::new(gl, state);
    let address = layer.report_address();
    let report = layer.render_mode(mode)?;
    // SAFETY: the application keeps its buffer for as long as the mode lasts, and the report fits its size.
    unsafe { crate::marshal::put_all(std::ptr::with_exposed_provenance_mut(address), &report.words) };
    Ok(report.count.map_or(-1, |count| count as i32))
}
