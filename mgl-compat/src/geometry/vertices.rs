//! Interleaved vertices whose layout grows as attributes turn up.
//!
//! A vertex is a row of 16-byte cells. Setting an attribute writes one cell of a template row, and a position appends
//! the template. An attribute that has no column keeps its current value for the whole draw, and costs nothing.

use super::{Attribute, whole_vertices};
use crate::math::Vec4;
use crate::state::Materials;
use mgl_core::raw::{RowColumn, RowDraw, RowLayout};
use mgl_state::vertex::{AttribFormat, AttribKind, AttribType, AttribValue, Primitive};
use mgl_state::{Result, require};
use smallvec::SmallVec;
use std::ops::Range;

pub(crate) type Cell = [u32; 4];

/// The most vertices that one command may make in the host's memory, and the most cells of them all.
const MAX_VERTICES: usize = 1 << 24;
const MAX_CELLS: usize = 1 << 25;

/// Refuses too many vertices of `width` cells each.
pub(crate) fn require_room(vertices: usize, width: usize) -> Result<()> {
    let most = MAX_VERTICES.min(MAX_CELLS / width.max(1));
    require!(vertices <= most, OutOfMemory, "this draw can have at most {most} vertices");
    Ok(())
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Column {
    pub attribute: Attribute,
    /// What each of its four components is.
    pub ty: AttribType,
    /// Its first cell in a row.
    pub cell: usize,
    /// The bytes that it has room for.
    room: usize,
}

fn type_of(value: &AttribValue) -> AttribType {
    match value {
        AttribValue::Int(_) => AttribType::I32,
        AttribValue::Uint(_) => AttribType::U32,
        AttribValue::Double(_) => AttribType::F64,
        _ => AttribType::F32,
    }
}

impl Column {
    #[inline]
    pub fn read(&self, row: &[Cell]) -> AttribValue {
        let cell = row[self.cell];
        match self.ty {
            AttribType::I32 => AttribValue::Int(bytemuck::cast(cell)),
            AttribType::U32 => AttribValue::Uint(cell),
            AttribType::F64 => AttribValue::Double(bytemuck::cast([cell, row[self.cell + 1]])),
            _ => AttribValue::Float(bytemuck::cast(cell)),
        }
    }

    #[inline]
    pub fn write(&self, row: &mut [Cell], value: &AttribValue) {
        let cells: &[Cell] = bytemuck::cast_slice(value.bytes());
        row[self.cell..].iter_mut().zip(cells).for_each(|(own, cell)| *own = *cell);
    }

    /// How core is to read it.
    #[inline]
    pub fn layout(&self) -> RowColumn {
        let kind = match self.ty {
            AttribType::F32 => AttribKind::Float,
            AttribType::F64 => AttribKind::Double,
            _ => AttribKind::Integer,
        };
        let format = AttribFormat::new(4, self.ty, kind).unwrap_or_default();
        RowColumn { slot: self.attribute.slot(), format, offset: (self.cell * size_of::<Cell>()) as u32 }
    }
}

/// Consecutive vertices that one draw assembles.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Run {
    pub mode: Primitive,
    pub vertices: Range<u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct VertexRows {
    pub columns: SmallVec<[Column; 4]>,
    /// For each slot, the cell of its column if that holds floats.
    float_cells: [u8; Attribute::COUNT],
    pub template: Vec<Cell>,
    pub cells: Vec<Cell>,
    pub count: u32,
    pub runs: Vec<Run>,
    /// The materials from a vertex on, where they changed inside a primitive.
    pub material_changes: Vec<(u32, Materials)>,
}

const NO_CELL: u8 = u8::MAX;

impl Default for VertexRows {
    fn default() -> Self {
        Self {
            columns: SmallVec::new(),
            float_cells: [NO_CELL; Attribute::COUNT],
            template: Vec::new(),
            cells: Vec::new(),
            count: 0,
            runs: Vec::new(),
            material_changes: Vec::new(),
        }
    }
}

impl VertexRows {
    /// Empties it, and keeps its memory.
    pub fn clear(&mut self) {
        self.columns.clear();
        self.float_cells = [NO_CELL; Attribute::COUNT];
        self.template.clear();
        self.cells.clear();
        self.count = 0;
        self.runs.clear();
        self.material_changes.clear();
    }

    /// No vertices, in the same layout.
    pub fn emptied(&self) -> Self {
        Self {
            columns: self.columns.clone(),
            float_cells: self.float_cells,
            template: self.template.clone(),
            ..Self::default()
        }
    }

    #[inline]
    pub fn is_too_large(&self) -> bool {
        self.count as usize > MAX_VERTICES || self.cells.len() > MAX_CELLS
    }

    pub fn column(&self, attribute: Attribute) -> Option<&Column> {
        self.columns.iter().find(|column| column.attribute == attribute)
    }

    pub fn row(&self, vertex: u32) -> &[Cell] {
        &self.cells[vertex as usize * self.template.len()..][..self.template.len()]
    }

    /// Sets an attribute for the vertices to come, if it has a column of floats.
    #[inline]
    pub fn set_floats(&mut self, attribute: Attribute, value: Vec4) -> bool {
        let cell = self.template.get_mut(usize::from(self.float_cells[attribute.slot()]));
        cell.map(|cell| *cell = bytemuck::cast(value)).is_some()
    }

    /// Sets an attribute for the vertices to come, if it has a column of that kind.
    pub fn set(&mut self, attribute: Attribute, value: AttribValue) -> bool {
        let column = self.column(attribute).filter(|column| column.ty == type_of(&value)).copied();
        column.map(|column| column.write(&mut self.template, &value)).is_some()
    }

    /// Gives an attribute a new column and sets it. The vertices so far get the value `before`, if it is of that kind.
    pub fn add_column(&mut self, attribute: Attribute, value: AttribValue, before: AttribValue) {
        // A column whose kind changes is reused if it has room, so that rows stay narrow. Its old values are undefined.
        let fits = |column: &&mut Column| column.attribute == attribute && column.room >= value.bytes().len();
        if let Some(column) = self.columns.iter_mut().find(fits) {
            column.ty = type_of(&value);
            self.float_cells[attribute.slot()] = NO_CELL;
            self.set(attribute, value);
            return;
        }
        let width = self.template.len();
        let filler = if type_of(&before) == type_of(&value) { before } else { value };
        let filler: &[Cell] = bytemuck::cast_slice(filler.bytes());
        self.columns.retain(|column| column.attribute != attribute);
        self.columns.push(Column { attribute, ty: type_of(&value), cell: width, room: value.bytes().len() });
        let is_float = matches!(value, AttribValue::Float(_));
        self.float_cells[attribute.slot()] = u8::try_from(width).ok().filter(|_| is_float).unwrap_or(NO_CELL);
        self.template.extend_from_slice(bytemuck::cast_slice(value.bytes()));

        let wider = self.template.len();
        self.cells.resize(self.count as usize * wider, [0; 4]);
        for vertex in (0..self.count as usize).rev() {
            self.cells.copy_within(vertex * width..(vertex + 1) * width, vertex * wider);
            self.cells[vertex * wider + width..][..filler.len()].copy_from_slice(filler);
        }
    }

    /// Sets an attribute, in a new column if need be.
    pub fn set_or_add(&mut self, attribute: Attribute, value: AttribValue) {
        if !self.set(attribute, value) {
            self.add_column(attribute, value, value);
        }
    }

    /// Makes a vertex of the template.
    #[inline]
    pub fn emit(&mut self) {
        // A copy of a known length is a few moves, where any other is a call.
        match self.template[..] {
            [first, second] => self.cells.extend_from_slice(&[first, second]),
            [first, second, third] => self.cells.extend_from_slice(&[first, second, third]),
            _ => self.cells.extend_from_slice(&self.template),
        }
        self.count += 1;
    }

    /// A bit for the slot of each column, unless one holds other numbers than floats.
    pub fn float_slots(&self) -> Option<u32> {
        let add = |bits, column: &Column| (column.ty == AttribType::F32).then(|| bits | 1 << column.attribute.slot());
        self.columns.iter().try_fold(0, add)
    }

    /// Adds the primitives of rows of floats, for each of whose attributes there is a column here or no vertex yet.
    pub fn append(&mut self, other: Self) {
        if self.columns.is_empty() {
            return *self = other;
        }
        other.columns.iter().for_each(|column| self.set_or_add(column.attribute, column.read(&other.template)));
        for run in &other.runs {
            for row in run.vertices.clone().map(|vertex| other.row(vertex)) {
                for column in &other.columns {
                    self.set_floats(column.attribute, bytemuck::cast(row[column.cell]));
                }
                self.emit();
            }
            self.end_run(run.mode);
        }
    }

    /// Makes the vertices since the last run a primitive of this mode.
    pub fn end_run(&mut self, mode: Primitive) {
        let start = self.runs.last().map_or(0, |run| run.vertices.end);
        let (count, independent) = whole_vertices(mode, self.count - start);
        self.count = start + count;
        self.cells.truncate(self.count as usize * self.template.len());
        match self.runs.last_mut() {
            _ if count == 0 => {}
            Some(last) if independent && last.mode == mode => last.vertices.end = self.count,
            _ => self.runs.push(Run { mode, vertices: start..self.count }),
        }
    }

    /// How core is to read the cells.
    pub fn layout(&self) -> RowLayout {
        let columns = self.columns.iter().map(Column::layout).collect();
        RowLayout { stride: size_of_val(&self.template[..]) as u32, columns }
    }

    /// A draw for each run, where the first vertex is row `first`.
    pub fn draws(&self, first: u32) -> impl Iterator<Item = RowDraw> {
        self.runs
            .iter()
            .map(move |run| RowDraw::of_rows(run.mode, first + run.vertices.start..first + run.vertices.end))
    }

    /// The value that each attribute with a column has after the last vertex. The position has no current value.
    pub fn last_values(&self) -> impl Iterator<Item = (Attribute, AttribValue)> {
        let columns = self.columns.iter().filter(|column| !column.attribute.is_position());
        columns.map(|column| (column.attribute, column.read(&self.template)))
    }
}
