//! The vertices of a display list, on the device.
//!
//! They are drawn many times, so each column is stored in the narrowest format that keeps its values exactly. That
//! halves a typical chunk of terrain. Where one draw would otherwise be several, indices after the vertices join them.

use super::{Attribute, Column, VertexRows};
use crate::math::Vec4;
use mgl_core::raw::{RowColumn, RowDraw, RowLayout, RowState, StoredRows};
use mgl_core::{AttribFormat, AttribKind, AttribType, AttribValue, Context, Primitive};
use mgl_state::Result;
use mgl_state::pixels::zeroed;

const MOST_INDEXED_QUAD_VERTICES: u32 = 1024;

pub(crate) struct Mesh {
    /// The columns and runs, without the cells.
    pub rows: VertexRows,
    pub stored: StoredRows,
    /// The one draw of all of it, if there is one, for filled polygons whose last vertex provokes.
    pub whole: Option<RowDraw>,
    /// What it leaves current.
    pub last_values: Box<[(Attribute, AttribValue)]>,
}

/// The low byte of the nearest whole number. Adding 1.5 × 2²³ leaves that in the mantissa.
#[inline]
fn low_byte(value: f32) -> u8 {
    (value + 12_582_912.0).to_bits() as u8
}

fn floats<'a>(rows: &'a VertexRows, column: &Column) -> impl Iterator<Item = Vec4> + 'a {
    rows.cells[column.cell..].iter().step_by(rows.template.len()).map(|&cell| bytemuck::cast(cell))
}

/// Only a few formats are chosen from, since each layout costs a device another pipeline.
fn narrowest(rows: &VertexRows, column: &Column) -> Result<AttribFormat> {
    let values = || floats(rows, column);
    let is_color = matches!(column.attribute, Attribute::COLOR | Attribute::SECONDARY_COLOR);
    let is_normal = column.attribute == Attribute::NORMAL;
    if column.ty != AttribType::F32 {
        Ok(column.layout().format)
    } else if is_color && values().all(|value| value.map(|x| f32::from(low_byte(x * 255.0)) / 255.0) == value) {
        AttribFormat::new(4, AttribType::U8, AttribKind::Normalized)
    } else if is_normal
        && values().all(|value| value.map(|x| f32::from((low_byte(x * 127.0) as i8).max(-127)) / 127.0) == value)
    {
        AttribFormat::new(4, AttribType::I8, AttribKind::Normalized)
    } else {
        let (mut has_z, mut has_w) = (is_color || is_normal || column.attribute.is_position(), false);
        values().for_each(|[.., z, w]| (has_z, has_w) = (has_z | (z != 0.0), has_w | (w != 1.0)));
        AttribFormat::new(if has_w { 4 } else { 2 + u32::from(has_z) }, AttribType::F32, AttribKind::Float)
    }
}

fn pack(rows: &VertexRows, column: &Column, packed: RowColumn, stride: usize, bytes: &mut [u8]) {
    let places = bytes[packed.offset as usize..].chunks_mut(stride);
    let as_bytes = |greatest: f32| move |value: Vec4| value.map(|x| low_byte(x * greatest));
    match (packed.format.ty(), packed.format.bytes()) {
        (AttribType::U8, _) => copy::<4>(places, floats(rows, column).map(as_bytes(255.0))),
        (AttribType::I8, _) => copy::<4>(places, floats(rows, column).map(as_bytes(127.0))),
        (_, 8) => copy::<8>(places, floats(rows, column)),
        (_, 12) => copy::<12>(places, floats(rows, column)),
        (_, 16) => copy::<16>(places, floats(rows, column)),
        _ => copy::<32>(places, (0..rows.count).map(|at| [0, 1].map(|half| rows.row(at)[column.cell + half]))),
    }
}

/// Copies the first `N` bytes of each value.
fn copy<const N: usize>(places: std::slice::ChunksMut<'_, u8>, values: impl Iterator<Item: bytemuck::NoUninit>) {
    places.zip(values).for_each(|(place, value)| place[..N].copy_from_slice(&bytemuck::bytes_of(&value)[..N]));
}

impl Mesh {
    /// The rows must have a vertex.
    pub fn new(gl: &mut Context, state: &mut RowState, mut rows: VertexRows) -> Result<Self> {
        let mut layout = RowLayout::default();
        for column in &rows.columns {
            let format = narrowest(&rows, column)?;
            layout.columns.push(RowColumn { slot: column.attribute.slot(), format, offset: layout.stride });
            layout.stride += format.bytes();
        }
        let mut bytes = zeroed(rows.count as usize * layout.stride as usize)?;
        for (column, &packed) in rows.columns.iter().zip(&layout.columns) {
            pack(&rows, column, packed, layout.stride as usize, &mut bytes);
        }

        // Core would work out indices at every draw. Those that it has ready for quads serve large meshes better.
        let is_shared = rows.runs[0].mode == Primitive::Quads && rows.count > MOST_INDEXED_QUAD_VERTICES;
        let needs_indices = rows.runs.len() > 1 || rows.runs[0].mode.is_legacy() && !is_shared;
        let mut indices = Vec::new();
        let joined = needs_indices.then(|| rows.join_runs(&mut indices)).flatten();
        rows.cells = Vec::new();
        let stored = gl.store_rows(state, layout, bytes, joined.map(|mode| (mode, &indices[..])))?;
        let whole = stored.indexed.or_else(|| rows.draws(stored.first).next().filter(|_| rows.runs.len() == 1));
        Ok(Self { last_values: rows.last_values().collect(), rows, stored, whole })
    }

    /// The rows, with their cells read back.
    pub fn unpack(&self, gl: &mut Context) -> Result<VertexRows> {
        let (mut rows, bytes) = (self.rows.emptied(), gl.read_rows(&self.stored, self.rows.count)?);
        for row in bytes.chunks_exact(self.stored.layout.stride as usize) {
            for (column, packed) in self.rows.columns.iter().zip(&self.stored.layout.columns) {
                column.write(&mut rows.template, &packed.format.decode(&row[packed.offset as usize..]));
            }
            rows.emit();
        }
        rows.runs.clone_from(&self.rows.runs);
        Ok(rows)
    }
}
