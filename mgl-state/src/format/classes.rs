//! Which formats can read each other's bits.

use super::{BaseFormat, ComponentKind, Compression, InternalFormat};
use crate::{gl, gl_enum};

gl_enum! {
    /// A set of formats that can view one another's storage (GL 4.6 table 8.22).
    pub enum ViewClass {
        Bits128 = VIEW_CLASS_128_BITS,
        Bits96 = VIEW_CLASS_96_BITS,
        Bits64 = VIEW_CLASS_64_BITS,
        Bits48 = VIEW_CLASS_48_BITS,
        Bits32 = VIEW_CLASS_32_BITS,
        Bits24 = VIEW_CLASS_24_BITS,
        Bits16 = VIEW_CLASS_16_BITS,
        Bits8 = VIEW_CLASS_8_BITS,
        Dxt1Rgb = VIEW_CLASS_S3TC_DXT1_RGB,
        Dxt1Rgba = VIEW_CLASS_S3TC_DXT1_RGBA,
        Dxt3 = VIEW_CLASS_S3TC_DXT3_RGBA,
        Dxt5 = VIEW_CLASS_S3TC_DXT5_RGBA,
        Rgtc1 = VIEW_CLASS_RGTC1_RED,
        Rgtc2 = VIEW_CLASS_RGTC2_RG,
        BptcUnorm = VIEW_CLASS_BPTC_UNORM,
        BptcFloat = VIEW_CLASS_BPTC_FLOAT,
        Etc2Rgb = VIEW_CLASS_ETC2_RGB,
        Etc2Rgba = VIEW_CLASS_ETC2_RGBA,
        Etc2EacRgba = VIEW_CLASS_ETC2_EAC_RGBA,
        EacR11 = VIEW_CLASS_EAC_R11,
        EacRg11 = VIEW_CLASS_EAC_RG11,
    }
}

#[doc(hidden)]
impl InternalFormat {
    /// Its view class, if other formats can view it.
    pub fn view_class(self) -> Option<ViewClass> {
        use {Compression as C, ViewClass as V};
        if let Some(compression) = self.compression() {
            return Some(match compression {
                C::Dxt1 => V::Dxt1Rgb,
                C::Dxt1Alpha => V::Dxt1Rgba,
                C::Dxt3 => V::Dxt3,
                C::Dxt5 => V::Dxt5,
                C::Rgtc1 => V::Rgtc1,
                C::Rgtc2 => V::Rgtc2,
                C::Bptc => V::BptcUnorm,
                C::BptcFloat | C::BptcSignedFloat => V::BptcFloat,
                C::Etc2 => V::Etc2Rgb,
                C::Etc2Alpha1 => V::Etc2Rgba,
                C::Etc2Alpha8 => V::Etc2EacRgba,
                C::Eac1 => V::EacR11,
                C::Eac2 => V::EacRg11,
            });
        }
        let plain = self.is_sized() && self.base().is_color() && !self.base().is_legacy();
        let classed = plain && self.uniform_bits().is_some() || self.is_image_format() || self == Self::Rgb9E5;
        let position = [16, 12, 8, 6, 4, 3, 2, 1].iter().position(|&bytes| classed && bytes == self.texel_bytes())?;
        Some(V::ALL[position])
    }

    /// Whether a texture of this format can have a view of the other.
    pub fn can_view_as(self, other: Self) -> bool {
        self == other || self.view_class().is_some() && self.view_class() == other.view_class()
    }

    /// Whether `glCopyImageSubData` can copy between the two (GL 4.6 §18.3.3).
    pub fn can_copy_to(self, other: Self) -> bool {
        let (this, other) = (self.sized(), other.sized());
        let block_to_texel = this.compression().is_some() != other.compression().is_some()
            && this.view_class().and(other.view_class()).is_some()
            && this.texel_bytes() == other.texel_bytes();
        this.can_view_as(other) || block_to_texel
    }

    /// Its `GL_IMAGE_CLASS_*`, if an image unit can use it (GL 4.6 table 8.27).
    pub fn image_class(self) -> Option<u32> {
        let by_bits = match self.base() {
            _ if !self.is_image_format() => return None,
            BaseFormat::Red => [gl::IMAGE_CLASS_1_X_8, gl::IMAGE_CLASS_1_X_16, gl::IMAGE_CLASS_1_X_32],
            BaseFormat::Rg => [gl::IMAGE_CLASS_2_X_8, gl::IMAGE_CLASS_2_X_16, gl::IMAGE_CLASS_2_X_32],
            _ => [gl::IMAGE_CLASS_4_X_8, gl::IMAGE_CLASS_4_X_16, gl::IMAGE_CLASS_4_X_32],
        };
        Some(match self.uniform_bits() {
            Some(bits) => by_bits[usize::from(bits / 16)],
            None if self.kind() == ComponentKind::Float => gl::IMAGE_CLASS_11_11_10,
            None => gl::IMAGE_CLASS_10_10_10_2,
        })
    }
}
