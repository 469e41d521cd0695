//! The part of a key that has the fragment stage blend, or do logical operations, in the device's stead.

use serde::{Deserialize, Serialize};

/// How colours reach the framebuffer where the device cannot combine them. The device itself must not blend.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Merge {
    /// By draw buffer; `None` leaves one to the device.
    pub targets: [Option<Combine>; 8],
    /// By draw buffer, a bit for each channel that keeps the framebuffer's value. Red is bit 0.
    pub kept: [u8; 8],
    /// Where the framebuffer's colours come from.
    pub destination: Destination,
}

/// How the fragment stage reads the framebuffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Destination {
    /// Through ESSL's framebuffer fetch.
    #[default]
    Fetch,
    /// From the textures of [`DeviceProgram::destination_copies`](crate::DeviceProgram::destination_copies).
    Copies {
        /// They have several samples.
        multisampled: bool,
        /// They are arrays.
        layered: bool,
    },
}

/// What becomes of one draw buffer's colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Combine {
    /// A logical operation.
    Logic {
        /// Its truth table, which is its enumerant less `GL_CLEAR`.
        table: u8,
        /// The width of each channel.
        bits: [u8; 4],
    },
    /// Blending, with [`Hidden::BlendColor`](crate::Hidden::BlendColor).
    Blend {
        /// For red, green and blue.
        color: BlendEquation,
        /// For alpha.
        alpha: BlendEquation,
        /// What sources, the constant and factors are clamped to.
        clamp: Clamp,
    },
}

/// The range of a fixed-point buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Clamp {
    /// It holds floats.
    None,
    /// From 0 to 1.
    Unsigned,
    /// From -1 to 1.
    Signed,
}

/// Blending for colour or for alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct BlendEquation {
    pub source: BlendFactor,
    pub destination: BlendFactor,
    pub op: BlendOp,
}

/// An enum in the order of the seam's and GL's own, with a list of its variants to convert by.
macro_rules! listed {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident),+ })+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[allow(missing_docs)]
        pub enum $name { $($variant),+ }

        impl $name {
            /// Every variant, as the seam numbers them.
            pub const ALL: &[Self] = &[$(Self::$variant),+];
        }
    )+};
}

listed! {
    /// A weight in blending.
    BlendFactor {
        Zero, One, SrcColor, OneMinusSrcColor, DstColor, OneMinusDstColor, SrcAlpha, OneMinusSrcAlpha, DstAlpha,
        OneMinusDstAlpha, ConstantColor, OneMinusConstantColor, ConstantAlpha, OneMinusConstantAlpha, SrcAlphaSaturate,
        Src1Color, OneMinusSrc1Color, Src1Alpha, OneMinusSrc1Alpha
    }
    /// How weighted colours are combined.
    BlendOp { Add, Subtract, ReverseSubtract, Min, Max }
}
