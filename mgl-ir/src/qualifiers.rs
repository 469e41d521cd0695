//! What a declaration says besides its storage and type. Variables and block members share one set.

use crate::{BuiltIn, ScalarKind};

bitflags::bitflags! {
    /// The qualifiers that are either present or absent.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        const CENTROID = 1;
        const SAMPLE = 1 << 1;
        const PATCH = 1 << 2;
        const INVARIANT = 1 << 3;
        const PRECISE = 1 << 4;
        const COHERENT = 1 << 5;
        const VOLATILE = 1 << 6;
        const RESTRICT = 1 << 7;
        const READONLY = 1 << 8;
        const WRITEONLY = 1 << 9;
        const CONST = 1 << 10;
        /// A local that is declared with a value, and so is stored to before it is read.
        const INITIALIZED = 1 << 11;
        /// All the memory qualifiers.
        const MEMORY = 0b11111 << 5;
    }
}

/// How a fragment input varies across a primitive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Interpolation {
    Smooth,
    Flat,
    NoPerspective,
}

/// A block's layout qualifier. `Shared` and `Packed` are laid out as `Std140`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    Shared,
    Packed,
    Std140,
    Std430,
}

/// How a matrix lies in a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MatrixOrder {
    ColumnMajor,
    RowMajor,
}

macro_rules! image_formats {
    ($($kind:ident: $($format:ident $name:literal)*;)*) => {
        /// An image's format qualifier.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum ImageFormat { $($($format,)*)* }

        impl ImageFormat {
            /// Every format, in the order of SPIR-V's numbers for them, which start at 1.
            pub const ALL: &[Self] = &[$($(Self::$format,)*)*];

            /// The GLSL layout qualifier.
            pub fn name(self) -> &'static str {
                match self { $($(Self::$format => $name,)*)* }
            }

            /// What loads give and stores take.
            pub fn kind(self) -> ScalarKind {
                match self { $($(Self::$format)|* => ScalarKind::$kind,)* }
            }
        }
    };
}

image_formats! {
    Float: Rgba32f "rgba32f" Rgba16f "rgba16f" R32f "r32f" Rgba8 "rgba8" Rgba8Snorm "rgba8_snorm" Rg32f "rg32f"
        Rg16f "rg16f" R11fG11fB10f "r11f_g11f_b10f" R16f "r16f" Rgba16 "rgba16" Rgb10A2 "rgb10_a2" Rg16 "rg16"
        Rg8 "rg8" R16 "r16" R8 "r8" Rgba16Snorm "rgba16_snorm" Rg16Snorm "rg16_snorm" Rg8Snorm "rg8_snorm"
        R16Snorm "r16_snorm" R8Snorm "r8_snorm";
    Int: Rgba32i "rgba32i" Rgba16i "rgba16i" Rgba8i "rgba8i" R32i "r32i" Rg32i "rg32i" Rg16i "rg16i" Rg8i "rg8i"
        R16i "r16i" R8i "r8i";
    Uint: Rgba32ui "rgba32ui" Rgba16ui "rgba16ui" Rgba8ui "rgba8ui" R32ui "r32ui" Rgb10A2ui "rgb10_a2ui"
        Rg32ui "rg32ui" Rg16ui "rg16ui" Rg8ui "rg8ui" R16ui "r16ui" R8ui "r8ui";
}

impl ImageFormat {
    /// Whether every Vulkan and OpenGL ES device has it.
    pub fn is_basic(self) -> bool {
        ["rgba32", "rgba16f", "rgba16i", "rgba16ui", "rgba8", "r32"].iter().any(|start| self.name().starts_with(start))
    }

    /// The format that a GLSL layout qualifier names.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.name() == name)
    }
}

/// The qualifiers of a variable or a member, with the defaults then in force (`layout(std140) uniform;`) applied.
///
/// `None` means that nothing was said. What is said of a block stays on its variable and holds for each member that
/// does not say otherwise.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers {
    pub flags: Flags,
    pub builtin: Option<BuiltIn>,
    pub interpolation: Option<Interpolation>,
    pub packing: Option<Packing>,
    pub matrix_order: Option<MatrixOrder>,
    pub format: Option<ImageFormat>,
    pub location: Option<u32>,
    pub component: Option<u32>,
    /// The dual-source index of a fragment output.
    pub index: Option<u32>,
    pub binding: Option<u32>,
    /// The Vulkan descriptor set, which only lowering gives.
    pub set: Option<u32>,
    /// Bytes from the start of a member's struct, or of an atomic counter's buffer. Always known for a counter.
    pub offset: Option<u32>,
    pub align: Option<u32>,
    /// Explicit strides of a member's array dimensions, outermost first. Empty unless it came from SPIR-V or WGSL.
    pub array_strides: Vec<u32>,
    /// The explicit stride between a matrix member's columns or rows.
    pub matrix_stride: Option<u32>,
    pub stream: Option<u32>,
    pub xfb_buffer: Option<u32>,
    pub xfb_offset: Option<u32>,
    pub xfb_stride: Option<u32>,
}
