//! Texture and image functions, on the shapes and with the forms that the device has.
//!
//! These passes assume that samplers and images were lifted into arrays whose `binding` is their first slot, and that
//! their indices are constant unless the context keeps arrays of samplers.

mod cubes;
mod image_atomics;
mod image_formats;
pub mod images;
mod level;
mod queries;
pub mod textures;
mod wrap;

use mgl_ir::{Builder, Dimension, ExprId, ExprKind, ImageType, ScalarKind, Type, Variable};

pub use self::queries::needs_slot_values;
use crate::{BUFFER_TEXTURE_ROW, Lacks, Target};

/// The shape that stands in for a sampler's or an image's.
pub fn device_type(ty: &Type, target: &Target) -> ImageType {
    let image = ty.as_image().unwrap_or(ImageType::new(Dimension::D2, ScalarKind::Float));
    let dimension = match image.dimension {
        Dimension::D1 | Dimension::Rect => Dimension::D2,
        Dimension::Buffer if target.lacks(Lacks::BUFFER_TEXTURES) => Dimension::D2,
        Dimension::Cube if image.arrayed && target.lacks(Lacks::CUBE_ARRAYS) => Dimension::D2,
        other => other,
    };
    let multisampled = image.multisampled && !(matches!(ty, Type::Image(_)) && target.lacks(Lacks::MULTISAMPLE_IMAGES));
    let arrayed = image.arrayed && !(multisampled && target.lacks(Lacks::MULTISAMPLE_ARRAYS));
    ImageType { dimension, multisampled, arrayed, ..image }
}

/// A use of an element of a lifted array.
struct Element {
    array: Variable,
    index: ExprId,
    first_slot: u32,
    /// The element's own if its index is constant, else the first.
    slot: u32,
}

impl Element {
    fn of(b: &Builder, place: ExprId) -> Option<Self> {
        let ExprKind::Index(array, index) = b.kind(place) else { return None };
        let module = b.module();
        let array = module[module.root(array)?].clone();
        let (first_slot, last) = (array.qualifiers.binding?, array.ty.flat_length() - 1);
        let constant = module.evaluate(index).and_then(|index| index.as_index());
        Some(Self { array, index, first_slot, slot: first_slot + constant.unwrap_or(0).min(last) })
    }
}

/// A 1D coordinate, with or without a layer, as a 2D one.
fn with_row(b: &Builder, coordinate: ExprId, row: f64) -> ExprId {
    let kind = b.ty(coordinate).kind().unwrap_or(ScalarKind::Float);
    let mut parts = b.parts(if b.ty(coordinate).is_scalar() { coordinate } else { b.keep(coordinate) });
    parts.insert(1, b.splat(&Type::Scalar(kind), row));
    b.construct(Type::vector(kind, parts.len() as u8), &parts)
}

/// The size of a 1D texture or image, from that of the 2D one.
fn without_row(b: &Builder, size: ExprId) -> ExprId {
    b.swizzle(size, if b.ty(size).rows() == 3 { &[0, 2] } else { &[0] })
}

/// Where a buffer's texel lies in the 2D texture that stands in for it.
fn buffer_position(b: &Builder, index: ExprId) -> ExprId {
    let (index, row) = (b.keep(index), BUFFER_TEXTURE_ROW);
    let parts = [b.bit_and(index, b.int(row as i32 - 1)), b.shr(index, b.int(row.ilog2() as i32))];
    b.construct(Type::Vector(ScalarKind::Int, 2), &parts)
}

/// The size of a cube map array, from that of the 2D array that stands in for it.
fn in_cubes(b: &Builder, size: ExprId) -> ExprId {
    b.div(size, b.construct(b.ty(size), &[b.int(1), b.int(1), b.int(6)]))
}
