//! Choosing the device format that holds a GL format, and how such formats relate.

use mgl_hal::{self as hal, Aspects, Encoding, Format, FormatUses};
use mgl_state::format::{BaseFormat, ComponentKind, InternalFormat};
use mgl_state::pixels::{PixelFormat, PixelType, TexelLayout};
use mgl_state::program::ScalarType;
use mgl_state::{Result, gl_error};

const SRGB_TWINS: [(Format, Format); 10] = [
    (Format::Rgba8Unorm, Format::Rgba8Srgb),
    (Format::Bgra8Unorm, Format::Bgra8Srgb),
    (Format::Bc1RgbUnorm, Format::Bc1RgbSrgb),
    (Format::Bc1RgbaUnorm, Format::Bc1RgbaSrgb),
    (Format::Bc2Unorm, Format::Bc2Srgb),
    (Format::Bc3Unorm, Format::Bc3Srgb),
    (Format::Bc7Unorm, Format::Bc7Srgb),
    (Format::Etc2RgbUnorm, Format::Etc2RgbSrgb),
    (Format::Etc2RgbA1Unorm, Format::Etc2RgbA1Srgb),
    (Format::Etc2RgbaUnorm, Format::Etc2RgbaSrgb),
];

/// The format that reads the same bits without the sRGB curve.
pub(super) fn linear_twin(format: Format) -> Format {
    SRGB_TWINS.iter().find(|twins| twins.1 == format).map_or(format, |twins| twins.0)
}

/// The aspects that pixels of this format hold.
#[inline]
pub(crate) fn aspects_of(format: PixelFormat) -> Aspects {
    match format {
        PixelFormat::Depth => Aspects::DEPTH,
        PixelFormat::Stencil => Aspects::STENCIL,
        PixelFormat::DepthStencil => Aspects::DEPTH | Aspects::STENCIL,
        _ => Aspects::COLOR,
    }
}

/// A sized GL format, and the device format that its texels are kept or seen in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StoredFormat {
    pub gl: InternalFormat,
    pub device: Format,
}

impl StoredFormat {
    /// What a draw writes when the bits of four 32-bit numbers must reach the host. Every device can render it.
    pub const WORDS: Self = Self { gl: InternalFormat::Rgba32Ui, device: Format::Rgba32Uint };

    /// What depth is copied to, to be filtered by a device that cannot filter depth.
    pub const DEPTH_AS_COLOR: Self = Self { gl: InternalFormat::R32F, device: Format::R32Float };

    /// Four 32-bit integers of this sign.
    pub fn words(scalar: ScalarType) -> Self {
        let signed = Self { gl: InternalFormat::Rgba32I, device: Format::Rgba32Sint };
        if scalar == ScalarType::Int { signed } else { Self::WORDS }
    }

    /// Unsigned integers that every device can render and read, with texels of this size.
    pub fn bits_of(bytes: u32) -> Self {
        match bytes {
            1 => Self { gl: InternalFormat::R8Ui, device: Format::R8Uint },
            2 => Self { gl: InternalFormat::R16Ui, device: Format::R16Uint },
            4 => Self { gl: InternalFormat::R32Ui, device: Format::R32Uint },
            8 => Self { gl: InternalFormat::Rg32Ui, device: Format::Rg32Uint },
            _ => Self::WORDS,
        }
    }

    /// The best of a format's candidates: one that can do all that GL promises, or else as much as possible.
    pub fn choose(capabilities: &hal::Capabilities, format: InternalFormat, dimension: hal::Dimension) -> Result<Self> {
        let gl = format.sized();
        let mut needed = if dimension == hal::Dimension::D3 { FormatUses::VOLUME } else { FormatUses::empty() };
        needed |= if is_multisample(dimension) { FormatUses::RENDER } else { FormatUses::SAMPLE };
        let mut wanted = needed;
        wanted.set(FormatUses::RENDER, gl.is_renderable());
        let filtered = if gl.base().is_color() && !gl.is_integer() { FormatUses::FILTER } else { FormatUses::empty() };
        let candidates = gl.storage_candidates();
        let first_with =
            |uses| candidates.iter().copied().find(|&device| capabilities.format(device).uses.contains(uses));
        let device =
            [wanted | filtered, wanted, needed | filtered, needed, FormatUses::RENDER].into_iter().find_map(first_with);
        let device = device.ok_or_else(|| gl_error!(OutOfMemory, "the device has no format that can hold {format}"))?;
        Ok(Self { gl, device })
    }

    /// Whether the device can blend its texels, without a depth comparison.
    pub fn filters(self, capabilities: &hal::Capabilities) -> bool {
        let needs_compare = capabilities.quirks.contains(hal::Quirks::DEPTH_FILTER_NEEDS_COMPARE);
        capabilities.format(self.device).uses.contains(FormatUses::FILTER)
            && !(needs_compare && self.device.aspects().contains(Aspects::DEPTH))
    }

    /// The same bits, read and written without the sRGB curve.
    pub fn linear(self) -> Self {
        Self { device: linear_twin(self.device), ..self }
    }

    /// The aspects that GL sees. The device format may have more.
    pub fn aspects(self) -> Aspects {
        aspects_of(self.gl.client_format())
    }

    /// The colour channels that GL sees, with red as bit 0.
    pub fn channel_mask(self) -> u8 {
        self.gl.base().channels().into_iter().rev().fold(0, |mask, present| mask << 1 | u8::from(present))
    }

    /// The bits of each channel that queries report.
    pub fn bits(self) -> [u8; 4] {
        self.gl.stored_bits(self.device)
    }

    /// Answers a query of one component's size or type.
    pub fn component(self, name: u32) -> Option<u32> {
        self.gl.component_parameter(self.bits(), name)
    }

    /// How GL reads the colour channels.
    pub fn encoding(self) -> Encoding {
        match self.gl.kind() {
            _ if self.device.encoding() == Encoding::Srgb => Encoding::Srgb,
            ComponentKind::Unorm => Encoding::Unorm,
            ComponentKind::Snorm => Encoding::Snorm,
            ComponentKind::Int => Encoding::Sint,
            ComponentKind::Uint => Encoding::Uint,
            _ => Encoding::Float,
        }
    }

    /// Whether a normalised format is kept in floats, which do not clamp.
    pub fn is_widened(self) -> bool {
        self.device.encoding() == Encoding::Float && self.encoding() != Encoding::Float
    }

    /// The layout in which some aspects cross the seam. Compressed texels are handled as four floats.
    pub fn layout(self, aspects: Aspects) -> TexelLayout {
        TexelLayout::device(self.device, aspects)
            .unwrap_or_else(|| TexelLayout::client(PixelFormat::Rgba, PixelType::Float))
    }

    /// Whether the device holds GL's own bits, perhaps with an unused alpha after them.
    fn is_faithful(self) -> bool {
        let padded = self.gl.base() == BaseFormat::Rgb
            && self.gl.compression().is_none()
            && self.device.encoding() == self.encoding()
            && self.device.block_bytes() as usize * 3 == self.gl.texel_bytes() * 4;
        padded || self.gl.exact_storage().map(linear_twin) == Some(linear_twin(self.device))
    }

    /// For two formats that GL lets read each other's bits: whether their device formats can too.
    pub fn has_same_bits(self, other: Self) -> bool {
        let alike = linear_twin(self.device) == linear_twin(other.device)
            && (self.gl.kind(), self.gl.bits(), self.gl.compression())
                == (other.gl.kind(), other.gl.bits(), other.gl.compression());
        alike || self.is_faithful() && other.is_faithful() && self.device.block_bytes() == other.device.block_bytes()
    }
}

pub(super) fn is_multisample(dimension: hal::Dimension) -> bool {
    matches!(dimension, hal::Dimension::D2Multisample | hal::Dimension::D2MultisampleArray)
}

/// The sample counts above 1 that an image of this format can have, each its own bit.
pub(crate) fn sample_counts(capabilities: &hal::Capabilities, format: InternalFormat) -> u32 {
    let stored = StoredFormat::choose(capabilities, format, hal::Dimension::D2Multisample);
    stored.map_or(0, |stored| capabilities.format(stored.device).sample_counts & !1)
}

/// The least of some sample counts that is no less than `requested`.
pub(crate) fn supported_samples(counts: u32, requested: u32) -> Option<u32> {
    (1..u32::BITS).map(|bit| 1 << bit).find(|&count| counts & count != 0 && count >= requested)
}
