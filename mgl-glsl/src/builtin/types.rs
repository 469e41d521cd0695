//! The names of the basic types (GLSL 4.60 §4.1).

use mgl_ir::ScalarKind::{Bool, Double, Float, Int, Uint};
use mgl_ir::{Dimension, ImageType, ScalarKind, Type};

use crate::dialect::*;

pub const RECTANGLES: Gate = gate!(140, NEVER, ARB_texture_rectangle);
const CUBE_ARRAYS: Gate = gate!(400, NEVER, ARB_texture_cube_map_array);

/// The type that a keyword names, and the versions that have the keyword.
pub fn named(name: &str) -> Option<(Type, Gate)> {
    match name {
        "void" => return Some((Type::Void, ALWAYS)),
        "bool" => return Some((Type::BOOL, ALWAYS)),
        "int" => return Some((Type::INT, ALWAYS)),
        "float" => return Some((Type::FLOAT, ALWAYS)),
        "uint" => return Some((Type::UINT, GLSL_130)),
        "unsigned" => return Some((Type::UINT, GPU_SHADER_4)),
        "double" => return Some((Type::DOUBLE, DOUBLES)),
        "atomic_uint" => return Some((Type::AtomicCounter, ATOMIC_COUNTERS)),
        _ => {}
    }
    [Float, Int, Uint, Bool, Double].into_iter().find_map(|kind| composite(kind, name.strip_prefix(kind.prefix())?))
}

/// Whether a version that lacks a type keeps its name for the future.
pub fn is_reserved(ty: &Type, dialect: &Dialect<'_>) -> bool {
    match ty {
        Type::Scalar(Double) | Type::Vector(Double, _) => true,
        Type::Sampler(image) if image.kind == Float && !image.arrayed && !image.multisampled => {
            image.dimension != Dimension::Cube
                && (image.dimension != Dimension::Buffer || dialect.is_at_least(130, 300))
        }
        Type::Image(image) if !image.multisampled => dialect.is_at_least(130, 300),
        Type::Sampler(_) | Type::AtomicCounter => dialect.es && dialect.version >= 300,
        _ => false,
    }
}

fn composite(kind: ScalarKind, name: &str) -> Option<(Type, Gate)> {
    let gate = |otherwise| match kind {
        Double => DOUBLES,
        Uint => INTEGERS,
        _ => otherwise,
    };
    let matrix = |columns: u8, rows: u8| Type::matrix(kind, columns - b'0', rows - b'0');
    match *name.as_bytes() {
        [b'v', b'e', b'c', rows @ b'2'..=b'4'] => Some((matrix(b'1', rows), gate(ALWAYS))),
        [b'm', b'a', b't', size @ b'2'..=b'4'] if kind.is_real() => Some((matrix(size, size), gate(ALWAYS))),
        [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] if kind.is_real() => {
            Some((matrix(columns, rows), gate(GLSL_120)))
        }
        _ if matches!(kind, Bool | Double) => None,
        [b's', ..] => {
            let image = shape(kind, name.strip_prefix("sampler")?)?;
            Some((Type::Sampler(image), sampler_gate(image)))
        }
        _ => {
            let image = shape(kind, name.strip_prefix("image")?).filter(|image| !image.shadow)?;
            let in_es = sampler_gate(image).es != NEVER && !image.multisampled;
            Some((Type::Image(image), Gate { es: if in_es { IMAGES.es } else { NEVER }, ..IMAGES }))
        }
    }
}

/// What follows `sampler` or `image` in a type's name.
pub fn shape(kind: ScalarKind, name: &str) -> Option<ImageType> {
    let (name, shadow) = name.strip_suffix("Shadow").map_or((name, false), |rest| (rest, true));
    let (dimension, arrayed, multisampled) = match name {
        "1D" => (Dimension::D1, false, false),
        "2D" => (Dimension::D2, false, false),
        "Cube" => (Dimension::Cube, false, false),
        "2DRect" => (Dimension::Rect, false, false),
        "1DArray" => (Dimension::D1, true, false),
        "2DArray" => (Dimension::D2, true, false),
        "CubeArray" => (Dimension::Cube, true, false),
        _ if shadow => return None,
        "3D" => (Dimension::D3, false, false),
        "Buffer" => (Dimension::Buffer, false, false),
        "2DMS" => (Dimension::D2, false, true),
        "2DMSArray" => (Dimension::D2, true, true),
        _ => return None,
    };
    (!shadow || kind == Float).then_some(ImageType { dimension, kind, arrayed, multisampled, shadow })
}

fn sampler_gate(image: ImageType) -> Gate {
    let es = match image.dimension {
        Dimension::D1 => NEVER,
        Dimension::D2 | Dimension::Cube if image == ImageType::new(image.dimension, Float) => 100,
        _ => 300,
    };
    match image.dimension {
        _ if image.multisampled => gate!(150, if image.arrayed { NEVER } else { 310 }, ARB_texture_multisample),
        Dimension::Cube if image.arrayed => CUBE_ARRAYS,
        Dimension::Rect if image.kind == Float => RECTANGLES,
        Dimension::Rect | Dimension::Buffer => gate!(140, NEVER, EXT_gpu_shader4),
        _ if image.kind != Float || (image.shadow && image.dimension == Dimension::Cube) => {
            gate!(130, es, EXT_gpu_shader4)
        }
        _ if image.arrayed => gate!(130, es, EXT_texture_array, EXT_gpu_shader4),
        _ => gate!(110, es),
    }
}
