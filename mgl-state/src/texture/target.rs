//! The kinds of texture (GL 4.6 §8.1).

use crate::program::Dimension;
use crate::{gl, gl_enum};

gl_enum! {
    /// The kind of a texture, fixed when it is created or first bound.
    pub enum TextureTarget {
        D1 = TEXTURE_1D,
        D2 = TEXTURE_2D,
        D3 = TEXTURE_3D,
        Cube = TEXTURE_CUBE_MAP,
        Rectangle = TEXTURE_RECTANGLE,
        Buffer = TEXTURE_BUFFER,
        D1Array = TEXTURE_1D_ARRAY,
        D2Array = TEXTURE_2D_ARRAY,
        CubeArray = TEXTURE_CUBE_MAP_ARRAY,
        D2Multisample = TEXTURE_2D_MULTISAMPLE,
        D2MultisampleArray = TEXTURE_2D_MULTISAMPLE_ARRAY,
    }
}

gl_enum! {
    /// A face of a cube map. Its [`index`](Self::index) is its layer.
    pub enum CubeFace {
        PositiveX = TEXTURE_CUBE_MAP_POSITIVE_X,
        NegativeX = TEXTURE_CUBE_MAP_NEGATIVE_X,
        PositiveY = TEXTURE_CUBE_MAP_POSITIVE_Y,
        NegativeY = TEXTURE_CUBE_MAP_NEGATIVE_Y,
        PositiveZ = TEXTURE_CUBE_MAP_POSITIVE_Z,
        NegativeZ = TEXTURE_CUBE_MAP_NEGATIVE_Z,
    }
}

/// The proxy and the binding query of each target.
const PROXIES_AND_BINDINGS: [(u32, u32); TextureTarget::COUNT] = [
    (gl::PROXY_TEXTURE_1D, gl::TEXTURE_BINDING_1D),
    (gl::PROXY_TEXTURE_2D, gl::TEXTURE_BINDING_2D),
    (gl::PROXY_TEXTURE_3D, gl::TEXTURE_BINDING_3D),
    (gl::PROXY_TEXTURE_CUBE_MAP, gl::TEXTURE_BINDING_CUBE_MAP),
    (gl::PROXY_TEXTURE_RECTANGLE, gl::TEXTURE_BINDING_RECTANGLE),
    (gl::NONE, gl::TEXTURE_BINDING_BUFFER),
    (gl::PROXY_TEXTURE_1D_ARRAY, gl::TEXTURE_BINDING_1D_ARRAY),
    (gl::PROXY_TEXTURE_2D_ARRAY, gl::TEXTURE_BINDING_2D_ARRAY),
    (gl::PROXY_TEXTURE_CUBE_MAP_ARRAY, gl::TEXTURE_BINDING_CUBE_MAP_ARRAY),
    (gl::PROXY_TEXTURE_2D_MULTISAMPLE, gl::TEXTURE_BINDING_2D_MULTISAMPLE),
    (gl::PROXY_TEXTURE_2D_MULTISAMPLE_ARRAY, gl::TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY),
];

#[doc(hidden)]
impl TextureTarget {
    /// How many targets there are.
    pub const COUNT: usize = 11;

    /// The target that a `GL_PROXY_TEXTURE_*` enumerant stands for.
    pub fn from_proxy(value: u32) -> Option<Self> {
        let index = PROXIES_AND_BINDINGS.iter().position(|&(proxy, _)| proxy == value && proxy != gl::NONE)?;
        Some(Self::ALL[index])
    }

    /// The target whose binding a `GL_TEXTURE_BINDING_*` enumerant asks for.
    pub fn from_binding(value: u32) -> Option<Self> {
        Some(Self::ALL[PROXIES_AND_BINDINGS.iter().position(|&(_, binding)| binding == value)?])
    }

    /// The number in the name of the `glTexImage*D` or `glTexStorage*D` command that defines it.
    pub const fn dimensions(self) -> u32 {
        match self {
            Self::D1 | Self::Buffer => 1,
            Self::D2 | Self::Cube | Self::Rectangle | Self::D1Array | Self::D2Multisample => 2,
            Self::D3 | Self::D2Array | Self::CubeArray | Self::D2MultisampleArray => 3,
        }
    }

    /// Whether its last dimension counts layers.
    pub const fn is_array(self) -> bool {
        matches!(self, Self::D1Array | Self::D2Array | Self::CubeArray | Self::D2MultisampleArray)
    }

    /// Whether it is a cube map or an array of them.
    pub const fn is_cube(self) -> bool {
        matches!(self, Self::Cube | Self::CubeArray)
    }

    /// Whether attaching a whole level makes a layered attachment.
    pub const fn is_layered(self) -> bool {
        self.is_array() || matches!(self, Self::D3 | Self::Cube)
    }

    /// Whether its texels have several samples.
    pub const fn is_multisample(self) -> bool {
        matches!(self, Self::D2Multisample | Self::D2MultisampleArray)
    }

    /// Whether it can have more than one level.
    pub const fn has_mipmaps(self) -> bool {
        !self.is_multisample() && !matches!(self, Self::Rectangle | Self::Buffer)
    }

    /// Whether a texture of this target can be viewed as `view` (GL 4.6 table 8.21).
    pub const fn can_view_as(self, view: Self) -> bool {
        match self {
            Self::D1 | Self::D1Array => matches!(view, Self::D1 | Self::D1Array),
            Self::D2 => matches!(view, Self::D2 | Self::D2Array),
            Self::D3 => matches!(view, Self::D3),
            Self::Cube | Self::CubeArray | Self::D2Array => view.is_cube() || matches!(view, Self::D2 | Self::D2Array),
            Self::Rectangle => matches!(view, Self::Rectangle),
            Self::Buffer => false,
            Self::D2Multisample | Self::D2MultisampleArray => view.is_multisample(),
        }
    }
}

impl From<Dimension> for TextureTarget {
    fn from(dimension: Dimension) -> Self {
        Self::ALL[dimension as usize]
    }
}
