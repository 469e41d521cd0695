//! Which of the device's formats an array is fetched in.

use mgl_hal::{Capabilities, VertexConversion, VertexFormat, VertexType};
use mgl_state::program::ScalarType;
use mgl_transpile::AttributeKey;

use super::vertex_shape::Array;
use crate::objects::vertex_array::MAX_ATTRIBS;
use crate::{AttribFormat, AttribKind, AttribType};

/// The device's format that gives a shader input of this type what an array holds. `None` if there can be none.
pub(super) fn device_format(format: AttribFormat, scalar: ScalarType, upper_half: bool) -> Option<VertexFormat> {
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
pub(super) fn converted_format(format: AttribFormat, scalar: ScalarType) -> VertexFormat {
    let own = device_format(format, ScalarType::Float, false);
    let own = own.unwrap_or(VertexFormat { components: format.components() as u8, ..VertexFormat::default() });
    if scalar == ScalarType::Float { own } else { VertexFormat { conversion: VertexConversion::Integer, ..own } }
}

/// Four 32-bit components of a type.
pub(super) fn plain_format(scalar: ScalarType) -> VertexFormat {
    let (ty, conversion) = match scalar {
        ScalarType::Float => (VertexType::F32, VertexConversion::Scaled),
        ScalarType::Int => (VertexType::I32, VertexConversion::Integer),
        _ => (VertexType::U32, VertexConversion::Integer),
    };
    VertexFormat { ty, components: 4, conversion, bgra: false }
}

/// The arrays that the vertex stage can convert for a device that cannot.
pub(super) fn attribute_key(arrays: &[Array], enabled: u32, capabilities: &Capabilities) -> AttributeKey {
    let mut key = AttributeKey::default();
    for array in arrays {
        // The key goes by location, which cannot tell a conventional array from a generic one.
        let (location, other) = (array.slot() % MAX_ATTRIBS, array.slot() ^ MAX_ATTRIBS);
        let format = device_format(array.format, ScalarType::Float, false);
        let Some(format) = format.filter(|&format| enabled >> other & 1 == 0 && !capabilities.fetches(format)) else {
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
