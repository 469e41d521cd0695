//! The arguments of the commands on vertex attributes, and of draws.

use super::*;
use std::ops::Range;

/// A pointer that is an offset into a buffer, or the address of a client array.
#[inline]
pub fn address(pointer: *const c_void) -> usize {
    pointer.expose_provenance()
}

pub unsafe fn addresses<'a>(pointers: *const *const c_void, count: i32) -> Result<&'a [usize]> {
    // SAFETY: the module's contract.
    unsafe { slice(pointers.cast(), count.into()) }
}

#[inline]
pub fn vertices(first: i32, count: i32) -> Result<Range<u32>> {
    let (first, count): (u32, u32) = (number(first, "first")?, number(count, "count")?);
    Ok(first..first + count)
}

/// How many levels `glPatchParameterfv` reads.
pub fn patch_level_count(name: u32) -> usize {
    match name {
        gl::PATCH_DEFAULT_OUTER_LEVEL => 4,
        gl::PATCH_DEFAULT_INNER_LEVEL => 2,
        _ => 0,
    }
}

/// `glPatchParameterfv`, with as many levels as [`patch_level_count`] says.
pub fn patch_default_levels(gl: &mut Context, name: u32, levels: &[f32]) -> Result<()> {
    match *levels {
        [a, b, c, d] => gl.patch_default_outer_levels([a, b, c, d]),
        [a, b] => gl.patch_default_inner_levels([a, b]),
        _ => return Err(error!(InvalidEnum, "{name:#06x} is not a float parameter of patches")),
    }
    Ok(())
}

/// The kind that a letter in a command's name stands for: `glVertexAttribI`, `L`, `4N` or none.
#[inline(always)]
fn attrib_kind(letter: &str) -> AttribKind {
    match letter.as_bytes() {
        [b'I'] => AttribKind::Integer,
        [b'L'] => AttribKind::Double,
        [b'N'] => AttribKind::Normalized,
        _ => AttribKind::Float,
    }
}

#[inline]
pub fn attrib_format(letter: &str, size: i32, ty: u32, normalized: u8) -> Result<AttribFormat> {
    AttribFormat::new(size as u32, ty.try_into()?, attrib_kind(if normalized != 0 { "N" } else { letter }))
}

/// A type that the components of an attribute are given in.
pub trait Component: bytemuck::Pod + Into<f64> {
    const TYPE: AttribType;
}

macro_rules! components {
    ($($type:ty: $variant:ident),+) => {$(
        impl Component for $type {
            const TYPE: AttribType = AttribType::$variant;
        }
    )+};
}

components!(i8: I8, u8: U8, i16: I16, u16: U16, i32: I32, u32: U32, f32: F32, f64: F64);

#[inline(always)]
pub fn attrib_value<T: Component>(letter: &str, components: &[T]) -> Result<AttribValue> {
    match attrib_kind(letter) {
        AttribKind::Float => {
            let component =
                |index| components.get(index).map_or(f32::from(index == 3), |value: &T| (*value).into() as f32);
            Ok(AttribValue::Float([component(0), component(1), component(2), component(3)]))
        }
        kind => Ok(AttribFormat::new(components.len() as u32, T::TYPE, kind)?.decode(bytemuck::cast_slice(components))),
    }
}
