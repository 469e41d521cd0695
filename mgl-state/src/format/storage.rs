//! The device formats that can hold each internal format.
//!
//! Every channel keeps its own place: alpha is always stored in alpha, and luminance and intensity in red. That wastes
//! some memory on the legacy alpha formats, but rendering, blending, blits and border colours then need no shuffling,
//! and the swizzle for sampling depends only on the base format ([`BaseFormat::swizzle`]).

use super::{BaseFormat, ComponentKind as K, InternalFormat as F};
use crate::pixels::TexelLayout;
use mgl_hal::{Encoding, Format as H};
use smallvec::SmallVec;
use std::sync::LazyLock;

/// The format of `channels` components of `bits` each, in the order red, green, blue, alpha.
fn plain(channels: u32, bits: u8, encoding: Encoding) -> Option<H> {
    let bytes = channels * u32::from(bits) / 8;
    let fits = |format: &H| (format.channels(), format.block_bytes(), format.encoding()) == (channels, bytes, encoding);
    H::ALL.iter().copied().filter(|format| !format.is_compressed()).find(fits)
}

#[doc(hidden)]
impl F {
    /// The device format that has exactly this format's bits, if there is one. Buffer views and image units use it.
    pub fn exact_storage(self) -> Option<H> {
        static EXACT: LazyLock<[Option<H>; F::ALL.len()]> =
            LazyLock::new(|| std::array::from_fn(|index| F::ALL[index].find_exact_storage()));
        EXACT[self.index()]
    }

    fn find_exact_storage(self) -> Option<H> {
        Some(match self.sized() {
            F::Rgb565 => H::R5G6B5Unorm,
            F::Rgba4 => H::Rgba4Unorm,
            F::Rgb5A1 => H::Rgb5A1Unorm,
            F::Rgb10A2 => H::Rgb10A2Unorm,
            F::Rgb10A2Ui => H::Rgb10A2Uint,
            F::R11FG11FB10F => H::Rg11B10Float,
            F::Rgb9E5 => H::Rgb9E5Float,
            F::Depth16 => H::Depth16,
            F::Depth24 => H::Depth24,
            F::Depth32F => H::Depth32Float,
            F::Depth24Stencil8 => H::Depth24Stencil8,
            F::Depth32FStencil8 => H::Depth32FloatStencil8,
            F::Stencil8 => H::Stencil8,
            F::RgbDxt1 => H::Bc1RgbUnorm,
            F::SrgbDxt1 => H::Bc1RgbSrgb,
            F::RgbaDxt1 => H::Bc1RgbaUnorm,
            F::SrgbAlphaDxt1 => H::Bc1RgbaSrgb,
            F::RgbaDxt3 => H::Bc2Unorm,
            F::SrgbAlphaDxt3 => H::Bc2Srgb,
            F::RgbaDxt5 => H::Bc3Unorm,
            F::SrgbAlphaDxt5 => H::Bc3Srgb,
            F::RedRgtc1 => H::Bc4Unorm,
            F::SignedRedRgtc1 => H::Bc4Snorm,
            F::RgRgtc2 => H::Bc5Unorm,
            F::SignedRgRgtc2 => H::Bc5Snorm,
            F::RgbaBptc => H::Bc7Unorm,
            F::SrgbAlphaBptc => H::Bc7Srgb,
            F::RgbBptcSignedFloat => H::Bc6hSfloat,
            F::RgbBptcUnsignedFloat => H::Bc6hUfloat,
            F::Rgb8Etc2 => H::Etc2RgbUnorm,
            F::Srgb8Etc2 => H::Etc2RgbSrgb,
            F::Rgb8Alpha1Etc2 => H::Etc2RgbA1Unorm,
            F::Srgb8Alpha1Etc2 => H::Etc2RgbA1Srgb,
            F::Rgba8Etc2 => H::Etc2RgbaUnorm,
            F::Srgb8Alpha8Etc2 => H::Etc2RgbaSrgb,
            F::R11Eac => H::EacRUnorm,
            F::SignedR11Eac => H::EacRSnorm,
            F::Rg11Eac => H::EacRgUnorm,
            F::SignedRg11Eac => H::EacRgSnorm,
            _ if !self.base().is_color() => return None,
            _ => {
                let channels = self.base().channels().into_iter().filter(|&present| present).count();
                plain(channels as u32, self.uniform_bits()?, self.encoding())?
            }
        })
    }

    /// The swizzle for a buffer texture, whose components lie side by side in [`exact_storage`](Self::exact_storage).
    pub fn buffer_swizzle(self) -> [crate::texture::Swizzle; 4] {
        use crate::texture::Swizzle::{Green, Red, Zero};
        match self.base() {
            BaseFormat::Alpha => [Zero, Zero, Zero, Red],
            BaseFormat::LuminanceAlpha => [Red, Red, Red, Green],
            base => base.swizzle(),
        }
    }

    fn encoding(self) -> Encoding {
        match self.kind() {
            K::Unorm if self.is_srgb() => Encoding::Srgb,
            K::Unorm => Encoding::Unorm,
            K::Snorm => Encoding::Snorm,
            K::Float => Encoding::Float,
            K::Int => Encoding::Sint,
            K::Uint => Encoding::Uint,
        }
    }

    /// The device formats that can hold its images, best first. Every device can sample and render one of them.
    /// The uncompressed ones in the list of a compressed format hold its decoded texels.
    pub fn storage_candidates(self) -> SmallVec<[H; 6]> {
        let depth_or_stencil: &[H] = match self.sized() {
            F::Depth16 => &[H::Depth16],
            F::Depth24 => &[H::Depth24, H::Depth32Float, H::Depth24Stencil8],
            F::Depth32 | F::Depth32F => &[H::Depth32Float, H::Depth24, H::Depth24Stencil8],
            F::Depth24Stencil8 => &[H::Depth24Stencil8, H::Depth32FloatStencil8],
            F::Depth32FStencil8 => &[H::Depth32FloatStencil8, H::Depth24Stencil8],
            _ if self.base() == BaseFormat::Stencil => &[H::Stencil8, H::Depth24Stencil8, H::Depth32FloatStencil8],
            _ => return self.color_candidates(),
        };
        depth_or_stencil.into()
    }

    fn color_candidates(self) -> SmallVec<[H; 6]> {
        let channels = match self.base().channels() {
            _ if self.is_srgb() => 4,
            [_, false, false, false] => 1,
            [_, _, false, false] => 2,
            _ => 4,
        };
        let widest = self.bits().into_iter().max().unwrap_or(8);
        let bits = widest.next_power_of_two().max(8);
        let mut candidates = SmallVec::new();
        if self.uniform_bits().is_none() {
            candidates.extend(self.exact_storage());
        }
        if self == F::Rgb10 {
            candidates.push(H::Rgb10A2Unorm);
        }
        candidates.extend(plain(channels, bits, self.encoding()));
        // Phones lack 16-bit normalised formats, and cannot render to signed ones.
        if self.kind() == K::Snorm || self.kind() == K::Unorm && bits == 16 {
            if widest > 11 {
                candidates.extend(plain(channels, 32, Encoding::Float));
            }
            candidates.extend(plain(channels, 16, Encoding::Float));
        }
        candidates
    }

    /// The bits of each channel, as [`bits`](Self::bits), of an image that is held in `storage`.
    pub fn stored_bits(self, storage: H) -> [u8; 4] {
        let own = self.bits();
        let layout = TexelLayout::device(storage, storage.aspects()).filter(|_| self.compression().is_none());
        // A format of another kind only stands in, so the application is told what it asked for.
        match layout.filter(|_| storage.encoding() == self.encoding() && self.kind() != K::Float) {
            Some(layout) => std::array::from_fn(|at| if own[at] == 0 { 0 } else { layout.bits()[at] }),
            None if self.base() == BaseFormat::Stencil => F::Stencil8.bits(),
            None => own,
        }
    }
}
