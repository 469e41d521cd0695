//! The attributes of a vertex.

use crate::state::MAX_TEXTURE_UNITS;
use mgl_state::{Result, require};

/// A conventional or generic vertex attribute.
// The numbers are core's slots: a conventional attribute's is 16 more than the location that its built-in has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attribute(u8);

impl Attribute {
    pub(crate) const COUNT: usize = 32;
    const GENERIC: u8 = 16;

    /// The position. Setting it between [`begin`](crate::Vertices::begin) and `end` makes a vertex.
    pub const POSITION: Self = Self(16);
    /// The normal.
    pub const NORMAL: Self = Self(18);
    /// The primary colour.
    pub const COLOR: Self = Self(19);
    /// The secondary colour.
    pub const SECONDARY_COLOR: Self = Self(20);
    /// The fog coordinate.
    pub const FOG_COORD: Self = Self(21);
    /// The edge flag, as 0 or 1.
    pub const EDGE_FLAG: Self = Self(22);
    /// The colour index, which has no effect.
    pub const COLOR_INDEX: Self = Self(23);
    /// The texture coordinates of unit 0.
    pub const TEX_COORD: Self = Self(24);
    /// Generic attribute 0, which stands for the position.
    pub(crate) const ZERO: Self = Self(0);

    /// The texture coordinates of a unit.
    #[inline]
    pub fn tex_coord(unit: u32) -> Result<Self> {
        require!((unit as usize) < MAX_TEXTURE_UNITS, InvalidEnum, "texture unit {unit} has no coordinates");
        Ok(Self(Self::TEX_COORD.0 + unit as u8))
    }

    /// A generic attribute.
    #[inline]
    pub fn generic(index: u32) -> Result<Self> {
        require!(index < Self::GENERIC.into(), InvalidValue, "there is no vertex attribute {index}");
        Ok(Self(index as u8))
    }

    #[inline]
    pub(crate) const fn slot(self) -> usize {
        self.0 as usize % Self::COUNT
    }

    pub(crate) const fn of_slot(slot: usize) -> Self {
        Self(slot as u8)
    }

    pub(crate) const fn is_generic(self) -> bool {
        self.0 < Self::GENERIC
    }

    #[inline]
    pub(crate) const fn is_position(self) -> bool {
        self.location() == 0
    }

    /// Its location in a vertex shader.
    #[inline]
    pub(crate) const fn location(self) -> usize {
        (self.0 % Self::GENERIC) as usize
    }
}
