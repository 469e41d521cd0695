//! The conventional vertex arrays (compatibility profile §10.3). Core holds them beside the generic ones.

use crate::Layer;
use crate::geometry::Attribute;
use crate::layer::Sealed;
use mgl_core::{AttribFormat, AttribKind, AttribType, AttribType as T, Value};
use mgl_state::{Result, gl, gl_enum, require};

gl_enum! {
    /// A conventional vertex array. That of texture coordinates is the client active unit's.
    pub enum ClientArray {
        Vertex = VERTEX_ARRAY,
        Normal = NORMAL_ARRAY,
        Color = COLOR_ARRAY,
        SecondaryColor = SECONDARY_COLOR_ARRAY,
        FogCoord = FOG_COORD_ARRAY,
        EdgeFlag = EDGE_FLAG_ARRAY,
        Index = INDEX_ARRAY,
        TexCoord = TEXTURE_COORD_ARRAY,
    }
}

/// For each array, the names of its size, type, stride, buffer and pointer.
#[rustfmt::skip]
const QUERIES: [[u32; 5]; 8] = {
    use gl::*;
    [
        [VERTEX_ARRAY_SIZE, VERTEX_ARRAY_TYPE, VERTEX_ARRAY_STRIDE, VERTEX_ARRAY_BUFFER_BINDING, VERTEX_ARRAY_POINTER],
        [NONE, NORMAL_ARRAY_TYPE, NORMAL_ARRAY_STRIDE, NORMAL_ARRAY_BUFFER_BINDING, NORMAL_ARRAY_POINTER],
        [COLOR_ARRAY_SIZE, COLOR_ARRAY_TYPE, COLOR_ARRAY_STRIDE, COLOR_ARRAY_BUFFER_BINDING, COLOR_ARRAY_POINTER],
        [SECONDARY_COLOR_ARRAY_SIZE, SECONDARY_COLOR_ARRAY_TYPE, SECONDARY_COLOR_ARRAY_STRIDE, SECONDARY_COLOR_ARRAY_BUFFER_BINDING, SECONDARY_COLOR_ARRAY_POINTER],
        [NONE, FOG_COORD_ARRAY_TYPE, FOG_COORD_ARRAY_STRIDE, FOG_COORD_ARRAY_BUFFER_BINDING, FOG_COORD_ARRAY_POINTER],
        [NONE, NONE, EDGE_FLAG_ARRAY_STRIDE, EDGE_FLAG_ARRAY_BUFFER_BINDING, EDGE_FLAG_ARRAY_POINTER],
        [NONE, INDEX_ARRAY_TYPE, INDEX_ARRAY_STRIDE, INDEX_ARRAY_BUFFER_BINDING, INDEX_ARRAY_POINTER],
        [TEXTURE_COORD_ARRAY_SIZE, TEXTURE_COORD_ARRAY_TYPE, TEXTURE_COORD_ARRAY_STRIDE, TEXTURE_COORD_ARRAY_BUFFER_BINDING, TEXTURE_COORD_ARRAY_POINTER],
    ]
};

#[rustfmt::skip]
const STATIC_COUNTS: [u32; 6] = {
    use gl::*;
    [
        VERTEX_ARRAY_COUNT_EXT, NORMAL_ARRAY_COUNT_EXT, COLOR_ARRAY_COUNT_EXT, INDEX_ARRAY_COUNT_EXT,
        TEXTURE_COORD_ARRAY_COUNT_EXT, EDGE_FLAG_ARRAY_COUNT_EXT,
    ]
};

impl ClientArray {
    /// The format of an array, or the error of its pointer command (compatibility profile table 10.3).
    #[inline(always)]
    fn format(self, size: u32, ty: T) -> Result<AttribFormat> {
        let is_float = matches!(ty, T::F16 | T::F32 | T::F64);
        let is_wide = matches!(ty, T::I16 | T::I32 | T::Fixed | T::I2_10_10_10 | T::U2_10_10_10);
        let (sizes, type_fits) = match self {
            Self::Vertex => (2..=4, is_float || is_wide),
            Self::TexCoord => (1..=4, is_float || is_wide),
            Self::Normal => (3..=3, is_float || is_wide || ty == T::I8),
            Self::Color | Self::SecondaryColor => (3..=4, ty != T::F10_11_11),
            Self::FogCoord => (1..=1, is_float),
            Self::EdgeFlag => (1..=1, ty == T::U8),
            Self::Index => (1..=1, matches!(ty, T::U8 | T::I16 | T::I32 | T::F32 | T::F64)),
        };
        let is_color = matches!(self, Self::Color | Self::SecondaryColor);
        require!(type_fits, InvalidEnum, "{self} cannot be stored as {ty}");
        require!(
            sizes.contains(&size) || is_color && size == AttribFormat::BGRA,
            InvalidValue,
            "{self} cannot have {size} components"
        );
        let kind = if is_color || self == Self::Normal { AttribKind::Normalized } else { AttribKind::Float };
        AttribFormat::new(if self == Self::Normal && ty.is_packed() { 4 } else { size }, ty, kind)
    }

    /// The array that a query is about, and the column of `QUERIES` that it is in.
    fn queried_by(name: u32) -> Option<(Self, usize)> {
        let at = QUERIES.as_flattened().iter().position(|&own| own == name && own != gl::NONE)?;
        Some((Self::ALL[at / 5], at % 5))
    }
}

gl_enum! {
    /// A layout of `glInterleavedArrays`.
    pub enum InterleavedFormat {
        V2F = V2F, V3F = V3F, C4UbV2F = C4UB_V2F, C4UbV3F = C4UB_V3F, C3FV3F = C3F_V3F, N3FV3F = N3F_V3F,
        C4FN3FV3F = C4F_N3F_V3F, T2FV3F = T2F_V3F, T4FV4F = T4F_V4F, T2FC4UbV3F = T2F_C4UB_V3F, T2FC3FV3F = T2F_C3F_V3F,
        T2FN3FV3F = T2F_N3F_V3F, T2FC4FN3FV3F = T2F_C4F_N3F_V3F, T4FC4FN3FV4F = T4F_C4F_N3F_V4F,
    }
}

impl InterleavedFormat {
    /// Its arrays in the order of memory, with their sizes and types, which its name spells out.
    fn parts(self) -> impl Iterator<Item = (ClientArray, u32, T)> {
        self.gl_name().split('_').skip(1).map(|part| {
            let array = match part.as_bytes()[0] {
                b'T' => ClientArray::TexCoord,
                b'C' => ClientArray::Color,
                b'N' => ClientArray::Normal,
                _ => ClientArray::Vertex,
            };
            (array, u32::from(part.as_bytes()[1] - b'0'), if part.ends_with("UB") { T::U8 } else { T::F32 })
        })
    }
}

/// The conventional vertex arrays (compatibility profile §10.3). Lists hold none of these commands.
pub trait ClientArrays: Sealed {
    /// Chooses the unit, counted from 0, that [`ClientArray::TexCoord`] means.
    #[inline]
    fn client_active_texture(&mut self, unit: u32) -> Result<()> {
        Attribute::tex_coord(unit)?;
        self.layer().state.client_unit = unit;
        Ok(())
    }

    /// Turns an array on or off.
    #[inline]
    fn set_client_state(&mut self, array: ClientArray, enabled: bool) -> Result<()> {
        let layer = self.layer();
        let slot = layer.slot(array);
        layer.gl.set_array_enabled(slot, enabled);
        if enabled {
            layer.state.note_attribute(slot);
        }
        Ok(())
    }

    /// Whether an array is on.
    fn is_client_state(&mut self, array: ClientArray) -> bool {
        let layer = self.layer();
        layer.gl.enabled_arrays() >> layer.slot(array) & 1 != 0
    }

    /// Makes an array read the bound array buffer at an offset: `glVertexPointer` and its kin.
    #[inline(always)]
    fn array_pointer(
        &mut self,
        array: ClientArray,
        size: u32,
        ty: AttribType,
        stride: u32,
        offset: usize,
    ) -> Result<()> {
        let layer = self.layer();
        layer.gl.set_array(layer.slot(array), array.format(size, ty)?, stride, offset)
    }

    /// Sets and enables the arrays of a layout, and disables the others.
    fn interleaved_arrays(&mut self, format: InterleavedFormat, stride: u32, mut offset: usize) -> Result<()> {
        let stride = if stride == 0 { format.parts().map(|(_, size, ty)| size * ty.bytes()).sum() } else { stride };
        for (array, size, ty) in format.parts() {
            self.array_pointer(array, size, ty, stride, offset)?;
            offset = offset.wrapping_add((size * ty.bytes()) as usize);
        }
        ClientArray::ALL
            .iter()
            .try_for_each(|&array| self.set_client_state(array, format.parts().any(|part| part.0 == array)))
    }

    /// `glLockArraysEXT` and, with `None`, `glUnlockArraysEXT`. Each draw reads the arrays anew all the same.
    fn lock_arrays(&mut self, vertices: Option<std::ops::Range<u32>>) -> Result<()> {
        let locked = &mut self.layer().state.locked_vertices;
        require!(
            vertices.as_ref().is_none_or(|vertices| !vertices.is_empty()),
            InvalidValue,
            "no vertices are to be locked"
        );
        require!(
            locked.is_some() != vertices.is_some(),
            InvalidOperation,
            "locking and unlocking the arrays must alternate"
        );
        *locked = vertices;
        Ok(())
    }
}

impl Layer<'_> {
    /// The offset that a `GL_*_ARRAY_POINTER` name asks for.
    pub(super) fn array_offset(&self, name: u32) -> Option<usize> {
        let (array, 4) = ClientArray::queried_by(name)? else { return None };
        Some(self.gl.array(self.slot(array)).offset)
    }

    #[inline(always)]
    fn slot(&self, array: ClientArray) -> usize {
        match array {
            ClientArray::Vertex => Attribute::POSITION.slot(),
            ClientArray::TexCoord => Attribute::TEX_COORD.slot() + self.state.client_unit as usize,
            _ => Attribute::NORMAL.slot() + array.index() - ClientArray::Normal.index(),
        }
    }

    /// What `glGet` answers about an array.
    pub(super) fn array_parameter(&mut self, name: u32) -> Option<Value> {
        if let Some(array) = ClientArray::from_gl(name) {
            return Some(self.is_client_state(array).into());
        }
        let locked = self.state.locked_vertices.clone().unwrap_or_default();
        match name {
            gl::ARRAY_ELEMENT_LOCK_FIRST_EXT => return Some(locked.start.into()),
            gl::ARRAY_ELEMENT_LOCK_COUNT_EXT => return Some(locked.len().into()),
            // No element is taken to be static, whatever count the program gave.
            _ if STATIC_COUNTS.contains(&name) => return Some(0.into()),
            _ => {}
        }
        let (array, question) = ClientArray::queried_by(name)?;
        let state = self.gl.array(self.slot(array));
        let size = match array {
            _ if state.format.is_bgra() => AttribFormat::BGRA,
            ClientArray::SecondaryColor => 3,
            _ => state.format.components(),
        };
        [size, state.format.ty().to_gl(), state.stride, state.buffer].get(question).copied().map(Value::from)
    }
}
