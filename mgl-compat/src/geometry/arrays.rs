//! Reading vertex arrays into rows, for display lists and for what the CPU must see.

use super::{Attribute, Cell, Column, Run, VertexRows, require_room, whole_vertices};
use crate::math::Vec4;
use mgl_core::raw::ArrayElements;
use mgl_core::{AttribKind, AttribType, Context, Primitive};
use mgl_state::{Result, gl_error};

/// The elements of the arrays that a draw takes, in order, and the runs that they form.
#[derive(Default)]
pub(crate) struct Elements {
    pub indices: Vec<u32>,
    runs: Vec<Run>,
}

impl Elements {
    /// Adds the elements between two restarts.
    pub fn add_run(&mut self, mode: Primitive, indices: impl ExactSizeIterator<Item = u32>) {
        let (start, (count, _)) = (self.indices.len() as u32, whole_vertices(mode, indices.len() as u32));
        self.indices.extend(indices.take(count as usize));
        self.runs.extend((count > 0).then_some(Run { mode, vertices: start..start + count }));
    }

    /// Reads the arrays of some attributes, in which either position becomes attribute 0.
    pub fn read(&self, gl: &mut Context, attributes: impl Iterator<Item = Attribute>) -> Result<VertexRows> {
        let mut rows = VertexRows::default();
        if self.indices.is_empty() {
            return Ok(rows);
        }
        let (first, last) = self.indices.iter().fold((u32::MAX, 0), |(least, most), &at| (at.min(least), at.max(most)));
        let mut arrays = Vec::new();
        for attribute in attributes {
            let mut array = ArrayElements::default();
            gl.read_array(attribute.slot(), [first, last], &mut array)?;
            let attribute = if attribute.is_position() { Attribute::ZERO } else { attribute };
            rows.set_or_add(attribute, array.get(self.indices[self.indices.len() - 1] - first));
            arrays.push(array);
        }
        let (count, width) = (self.indices.len(), rows.template.len());
        require_room(count, width)?;
        let cells = bytemuck::try_zeroed_vec(count * width);
        rows.cells = cells.map_err(|()| gl_error!(OutOfMemory, "there is no memory for {count} vertices"))?;
        (rows.count, rows.runs) = (count as u32, self.runs.clone());
        for (column, array) in rows.columns.iter().zip(&arrays) {
            fill(column, array, rows.cells.chunks_exact_mut(width).zip(self.indices.iter().map(|index| index - first)));
        }
        Ok(rows)
    }
}

/// The attributes whose arrays are on. That of the position, which makes a vertex, is the last.
pub(crate) fn enabled_attributes(gl: &Context) -> impl Iterator<Item = Attribute> + Clone + use<> {
    let enabled = gl.enabled_arrays();
    let is_on = move |attribute: &Attribute| enabled >> attribute.slot() & 1 != 0;
    let others = (0..Attribute::COUNT).map(Attribute::of_slot).filter(|attribute| !attribute.is_position());
    others.filter(is_on).chain([Attribute::ZERO, Attribute::POSITION].into_iter().find(is_on))
}

/// The formats that games use have loops of their own.
fn fill<'a>(column: &Column, array: &ArrayElements, rows: impl Iterator<Item = (&'a mut [Cell], u32)>) {
    let format = array.format();
    let greatest = |value: f32| (format.kind() == AttribKind::Normalized).then_some(value);
    let is_plain = column.ty == AttribType::F32 && !format.is_bgra();
    match format.ty() {
        AttribType::F32 if is_plain => fill_floats::<f32>(column, array, None, rows),
        AttribType::U8 if is_plain => fill_floats::<u8>(column, array, greatest(255.0), rows),
        AttribType::I8 if is_plain => fill_floats::<i8>(column, array, greatest(127.0), rows),
        AttribType::I16 if is_plain => fill_floats::<i16>(column, array, greatest(32767.0), rows),
        _ => rows.for_each(|(row, index)| column.write(row, &array.get(index))),
    }
}

fn fill_floats<'a, T: bytemuck::Pod + Into<f32>>(
    column: &Column,
    array: &ArrayElements,
    greatest: Option<f32>,
    rows: impl Iterator<Item = (&'a mut [Cell], u32)>,
) {
    match array.format().components() {
        1 => fill_vectors::<T, 1>(column, array, greatest, rows),
        2 => fill_vectors::<T, 2>(column, array, greatest, rows),
        3 => fill_vectors::<T, 3>(column, array, greatest, rows),
        _ => fill_vectors::<T, 4>(column, array, greatest, rows),
    }
}

/// An element that its buffer lacks stays zero.
fn fill_vectors<'a, T: bytemuck::Pod + Into<f32>, const N: usize>(
    column: &Column,
    array: &ArrayElements,
    greatest: Option<f32>,
    rows: impl Iterator<Item = (&'a mut [Cell], u32)>,
) {
    for (row, index) in rows {
        let Some(bytes) = array.bytes(index).get(..N * size_of::<T>()) else { continue };
        let mut value: Vec4 = [0.0, 0.0, 0.0, 1.0];
        for (at, number) in value[..N].iter_mut().enumerate() {
            let stored: f32 = bytemuck::pod_read_unaligned::<T>(&bytes[at * size_of::<T>()..][..size_of::<T>()]).into();
            *number = greatest.map_or(stored, |greatest| (stored / greatest).max(-1.0));
        }
        row[column.cell] = bytemuck::cast(value);
    }
}
