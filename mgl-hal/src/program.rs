//! A program's code, and the resources that it reads.
//!
//! Resources have dense slots, one space for each [`BindingKind`]; an array takes consecutive slots.
//!
//! | | SPIR-V set, binding | ESSL binding |
//! |---|---|---|
//! | constants | 0, 0 | block `mgl_Constants` at 0, or the array `uvec4 mgl_constants[]` |
//! | uniform block | 1, slot | slot + 1 |
//! | texture | 2, slot | slot |
//! | storage block | 3, slot | slot |
//! | image | 3, 128 + slot | slot |

use crate::{Dimension, Slice};

/// A shader stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
#[allow(missing_docs)]
pub enum Stage {
    Vertex,
    TessControl,
    TessEvaluation,
    Geometry,
    Fragment,
    Compute,
}

impl Stage {
    /// How many stages there are.
    pub const COUNT: usize = 6;
    /// Every stage, in the order of its number.
    pub const ALL: [Self; Self::COUNT] =
        [Self::Vertex, Self::TessControl, Self::TessEvaluation, Self::Geometry, Self::Fragment, Self::Compute];
}

/// What a binding holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
#[allow(missing_docs)]
pub enum BindingKind {
    UniformBlock,
    StorageBlock,
    Texture,
    Image,
}

/// One resource, or one array of them.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Binding<'a> {
    /// What it holds.
    pub kind: BindingKind,
    /// Its first slot.
    pub slot: u32,
    /// How many slots it takes.
    pub count: u32,
    /// A bit for each [`Stage`] that uses it.
    pub stages: u32,
    /// The shape of a texture or image.
    pub dimension: Dimension,
    /// Whether a shader may store to it.
    pub written: bool,
    /// Whether it is declared as an array, so that its elements are named `name[i]`.
    pub is_array: bool,
    /// Its name in ESSL, by which 3.00 binds it.
    pub name: Slice<'a, u8>,
}

/// What a backend needs to know of a program beside its code.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct ProgramLayout<'a> {
    /// Its resources.
    pub bindings: Slice<'a, Binding<'a>>,
    /// The bytes in its constants, a multiple of 16; 0 if it has none.
    pub constants_size: u32,
    /// A bit for each vertex input location.
    pub vertex_inputs: u32,
    /// A bit for each colour target that it writes. The others keep their contents.
    pub color_outputs: u32,
    /// Whether it has transform feedback outputs.
    pub captures: bool,
    /// For ESSL, the outputs that form the captured record, in order.
    pub feedback_outputs: Slice<'a, Slice<'a, u8>>,
}

/// A program to make: a compute shader alone, or at least a vertex and a fragment shader.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct ProgramDesc<'a> {
    /// By [`Stage`]: ESSL text or SPIR-V words (perhaps unaligned); empty for a stage that is absent.
    pub code: [Slice<'a, u8>; Stage::COUNT],
    /// Its interface.
    pub layout: ProgramLayout<'a>,
    /// What [`Device::export_program`](crate::Device::export_program) gave for the same code and driver, or nothing.
    pub cached: Slice<'a, u8>,
    /// For ESSL, the size of the record that [`ProgramLayout::feedback_outputs`] form.
    pub record_bytes: u32,
}
