//! Descriptions of buffers, textures, views, samplers and windows.

use std::ffi::c_void;

use crate::{Aspects, Buffer, Compare, Format, Texture};

bitflags::bitflags! {
    /// How the host will use a buffer. The device may use any buffer for anything.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    #[repr(transparent)]
    pub struct BufferUses: u32 {
        /// A hint: the host writes it often.
        const FREQUENT_WRITES = 1;
        /// A hint: the host reads it.
        const READS = 1 << 1;
        /// It may be used while it is mapped. Its map is coherent and never moves, so it is never renamed.
        const PERSISTENT = 1 << 2;
    }

    /// What a texture may be used for, beside transfers.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    #[repr(transparent)]
    pub struct TextureUses: u32 {
        /// Sampled views.
        const SAMPLE = 1;
        /// Draws, clears and blits.
        const RENDER = 1 << 1;
        /// Storage views, in any format of its texel size that has [`FormatUses::STORAGE`](crate::FormatUses).
        const STORAGE = 1 << 2;
        /// Views in formats other than its own and its sRGB or linear twin, and as cubes if it has six square layers.
        const REINTERPRET = 1 << 3;
    }

    /// How a buffer is mapped.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    #[repr(transparent)]
    pub struct MapFlags: u32 {
        /// The host reads. Earlier writes by the device finish first.
        const READ = 1;
        /// The host writes. Earlier commands still see the old contents.
        const WRITE = 1 << 1;
        /// The old contents of the range are not needed.
        const DISCARD_RANGE = 1 << 2;
        /// The old contents of the whole buffer are not needed.
        const DISCARD_BUFFER = 1 << 3;
        /// No earlier command uses the range.
        const UNSYNCHRONIZED = 1 << 4;
        /// Only what is passed to [`Queue::flush_mapped`](crate::Queue::flush_mapped) is written.
        const EXPLICIT_FLUSH = 1 << 5;
    }
}

/// A buffer to make. It starts as zeros.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BufferDesc {
    /// Bytes; never 0.
    pub size: u64,
    /// How the host will use it.
    pub uses: BufferUses,
}

/// Some bytes of a buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct BufferRange {
    /// `None` only where the range is said to be optional.
    pub buffer: Option<Buffer>,
    /// The first byte.
    pub offset: u64,
    /// How many bytes.
    pub size: u64,
}

/// How a write relates to earlier commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum WriteMode {
    /// Earlier commands see the old contents.
    Ordered,
    /// As `Ordered`, and the rest of the buffer is not needed.
    Discard,
    /// No earlier command uses the range.
    Unsynchronized,
}

/// The shape of a texture or view. A cube is six layers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u32)]
#[allow(missing_docs)]
pub enum Dimension {
    #[default]
    D2,
    D2Array,
    D3,
    Cube,
    CubeArray,
    D2Multisample,
    D2MultisampleArray,
    /// Views only.
    Buffer,
}

/// A texture to make. It starts as zeros, or at least never shows another object's contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct TextureDesc {
    /// Its shape.
    pub dimension: Dimension,
    /// Its texels.
    pub format: Format,
    /// Width, height, and depth or layers, of level 0; none is 0.
    pub size: [u32; 3],
    /// Mip levels.
    pub levels: u32,
    /// 1 unless it is multisampled.
    pub samples: u32,
    /// What it may be used for.
    pub uses: TextureUses,
}

/// A box in one level of a texture, in texels. The third coordinate is the layer or slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct TextureRegion {
    pub texture: Texture,
    pub level: u32,
    /// One aspect in transfers from and to memory; all of the format's in copies.
    pub aspects: Aspects,
    pub origin: [u32; 3],
    pub size: [u32; 3],
}

/// How texels lie in memory. Both strides are multiples of the texel's or block's size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct MemoryLayout {
    /// From one row of texels or blocks to the next.
    pub row_bytes: u64,
    /// From one layer to the next; a multiple of `row_bytes`.
    pub layer_bytes: u64,
}

/// Where a sampled channel comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
#[allow(missing_docs)]
pub enum Swizzle {
    Red,
    Green,
    Blue,
    Alpha,
    Zero,
    One,
}

impl Swizzle {
    /// Each channel from itself.
    pub const IDENTITY: [Self; 4] = [Self::Red, Self::Green, Self::Blue, Self::Alpha];
}

/// A texture as a shader sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
#[allow(missing_docs)]
pub struct ViewDesc {
    pub texture: Texture,
    pub dimension: Dimension,
    pub format: Format,
    /// One aspect.
    pub aspect: Aspects,
    pub first_level: u32,
    pub levels: u32,
    /// For a 3D view, 0 and 1; for a 2D storage view of a 3D texture, the slice and 1.
    pub first_layer: u32,
    pub layers: u32,
    pub swizzle: [Swizzle; 4],
    /// A storage view has one level and no swizzle. It may be one layer of any texture, in any format of its size.
    pub storage: bool,
}

/// How texels are blended when sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u8)]
#[allow(missing_docs)]
pub enum Filter {
    #[default]
    Nearest,
    Linear,
}

/// What lies outside a texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u8)]
#[allow(missing_docs)]
pub enum Wrap {
    #[default]
    Repeat,
    MirroredRepeat,
    ClampToEdge,
    ClampToBorder,
    MirrorClampToEdge,
}

/// A sampler to make.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct SamplerDesc {
    pub mag_filter: Filter,
    pub min_filter: Filter,
    pub mip_filter: Filter,
    /// If false, only the view's first level is read, though `min_filter` and `mag_filter` are still told apart.
    pub mipmapped: bool,
    pub wrap: [Wrap; 3],
    pub compares: bool,
    pub compare: Compare,
    pub non_seamless: bool,
    /// Whether `border` holds integers rather than the bits of floats.
    pub integer_border: bool,
    /// The colour before the view's swizzle.
    pub border: [u32; 4],
    pub lod: [f32; 2],
    pub lod_bias: f32,
    /// Off at 1 and below.
    pub anisotropy: f32,
}

/// A window system.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u32)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Platform {
    #[default]
    Headless,
    Xlib,
    Xcb,
    Wayland,
    Android,
}

/// The connection to a window system that a device's windows will be on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct NativeDisplay {
    /// The window system.
    pub platform: Platform,
    /// The X11 screen.
    pub screen: i32,
    /// A `Display`, `xcb_connection_t` or `wl_display`; otherwise null.
    pub connection: *mut c_void,
}

// SAFETY: the pointer is only a name until an `unsafe` method is given it, whose caller vouches for it.
unsafe impl Send for NativeDisplay {}
// SAFETY: as for `Send`.
unsafe impl Sync for NativeDisplay {}

/// A window to present to.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SurfaceDesc {
    /// An X11 window's id, or the address of a `wl_surface` or `ANativeWindow`.
    pub window: u64,
}
