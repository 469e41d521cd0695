//! How a variable is listed (GL 4.6 §7.3.1.1): structs and outer arrays are taken apart, and what is left is a basic
//! type or one array of it.

use mgl_ir::layout::{Layout, Shape};
use mgl_ir::{ImageType, ScalarKind, Type};
use mgl_state::program::{DataType, Dimension, ScalarType};

use crate::link::{Result, longest_suffix, require};

/// One row of a resource list.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Without the `[0]` of an array.
    pub name: String,
    /// A basic type, or an array of one.
    pub ty: Type,
    /// The way to it from the variable.
    pub path: Vec<u32>,
}

impl Entry {
    /// The name that the API reports.
    pub fn api_name(&self) -> String {
        if self.ty.is_array() { format!("{}[0]", self.name) } else { self.name.clone() }
    }

    /// The number of elements, or `None` if it is no array. An unsized one has 0.
    pub fn array_size(&self) -> Option<u32> {
        self.ty.as_array().map(|array| array.length.unwrap_or(0))
    }

    pub fn data_type(&self) -> DataType {
        match *self.ty.innermost() {
            Type::Sampler(image) => {
                DataType::Sampler { dimension: dimension(image), scalar: scalar_type(image.kind), shadow: image.shadow }
            }
            Type::Image(image) => DataType::Image { dimension: dimension(image), scalar: scalar_type(image.kind) },
            Type::AtomicCounter => DataType::AtomicCounter,
            ref ty => ty
                .shape()
                .map_or(DataType::None, |(kind, columns, rows)| DataType::matrix(scalar_type(kind), columns, rows)),
        }
    }

    /// Its place in a variable of this layout.
    pub fn locate(&self, mut layout: &Layout) -> Position {
        let mut offset = 0u32;
        for &step in &self.path {
            let (start, inner) = match &layout.shape {
                Shape::Array { stride, element } => (stride.saturating_mul(step), &**element),
                _ => layout.members().get(step as usize).map_or((0, layout), |(start, inner)| (*start, inner)),
            };
            (offset, layout) = (offset.saturating_add(start), inner);
        }
        let array_stride = if let Shape::Array { stride, .. } = layout.shape { stride } else { 0 };
        match layout.innermost().shape {
            Shape::Matrix { stride, row_major } => Position { offset, array_stride, matrix_stride: stride, row_major },
            _ => Position { offset, array_stride, matrix_stride: 0, row_major: false },
        }
    }
}

/// An entry's offset and strides, in bytes.
pub struct Position {
    pub offset: u32,
    pub array_stride: u32,
    pub matrix_stride: u32,
    pub row_major: bool,
}

/// Arrays of structs multiply their members, and each entry has a name of its own.
const MAX_LISTED_BYTES: u64 = 16 << 20;
/// What an entry is taken to need besides its name.
const ENTRY_BYTES: u64 = 128;

/// The size so far of a program's lists of uniforms, blocks and their members.
#[derive(Default)]
pub struct Listing(u64);

impl Listing {
    pub fn add(&mut self, bytes: u64) -> Result {
        self.0 = self.0.saturating_add(bytes);
        require!(
            self.0 <= MAX_LISTED_BYTES,
            "the list of the program's uniforms, blocks and members exceeds the limit of {MAX_LISTED_BYTES} bytes"
        );
        Ok(())
    }

    /// As [`entries`], if there is room for them.
    pub fn entries(&mut self, name: &str, ty: &Type) -> Result<Vec<Entry>> {
        self.add(entry_count(ty).saturating_mul(ENTRY_BYTES + name.len() as u64 + longest_suffix(ty)))?;
        Ok(entries(name, ty))
    }
}

fn is_aggregate(ty: &Type) -> bool {
    ty.is_array() || ty.as_struct().is_some()
}

fn entry_count(ty: &Type) -> u64 {
    match ty.as_array() {
        Some(array) if is_aggregate(&array.element) => {
            entry_count(&array.element).saturating_mul(array.length.unwrap_or(1).into())
        }
        _ => ty.members().iter().map(|member| entry_count(&member.ty)).fold(0, u64::saturating_add).max(1),
    }
}

/// The entries of a variable. Of an unsized array of aggregates, only the first element is listed.
pub fn entries(name: &str, ty: &Type) -> Vec<Entry> {
    let mut entries = Vec::new();
    take_apart(Entry { name: name.to_owned(), ty: ty.clone(), path: Vec::new() }, &mut entries);
    entries
}

fn take_apart(entry: Entry, entries: &mut Vec<Entry>) {
    if !is_aggregate(entry.ty.as_array().map_or(&entry.ty, |array| &array.element)) {
        return entries.push(entry);
    }
    for index in 0..entry.ty.part_count().unwrap_or(1) {
        let name = match entry.ty.members().get(index as usize) {
            Some(member) if entry.name.is_empty() => member.name.to_string(),
            Some(member) => format!("{}.{}", entry.name, member.name),
            None => format!("{}[{index}]", entry.name),
        };
        let path = entry.path.iter().copied().chain([index]).collect();
        take_apart(Entry { name, ty: entry.ty.part(index).unwrap_or(Type::Void), path }, entries);
    }
}

/// How many values of a basic type a variable holds, and so how many uniform locations it takes. It saturates.
pub fn basic_count(ty: &Type) -> u32 {
    let inner = ty.innermost().as_struct().map_or(1, |structure| {
        structure.members.iter().fold(0, |sum: u32, member| sum.saturating_add(basic_count(&member.ty)))
    });
    inner.saturating_mul(ty.flat_length())
}

pub fn scalar_type(kind: ScalarKind) -> ScalarType {
    match kind {
        ScalarKind::Bool => ScalarType::Bool,
        ScalarKind::Int => ScalarType::Int,
        ScalarKind::Uint => ScalarType::Uint,
        ScalarKind::Float => ScalarType::Float,
        ScalarKind::Double => ScalarType::Double,
    }
}

pub fn dimension(image: ImageType) -> Dimension {
    use mgl_ir::Dimension::*;
    match (image.dimension, image.arrayed, image.multisampled) {
        (D1, false, _) => Dimension::D1,
        (D1, true, _) => Dimension::D1Array,
        (D2, false, false) => Dimension::D2,
        (D2, true, false) => Dimension::D2Array,
        (D2, false, true) => Dimension::D2Multisample,
        (D2, true, true) => Dimension::D2MultisampleArray,
        (D3, ..) => Dimension::D3,
        (Cube, false, _) => Dimension::Cube,
        (Cube, true, _) => Dimension::CubeArray,
        (Rect, ..) => Dimension::Rectangle,
        (Buffer, ..) => Dimension::Buffer,
    }
}
