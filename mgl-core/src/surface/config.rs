//! The buffers of a default framebuffer.

/// The buffers of a default framebuffer, whose red, green and blue always have 8 bits.
///
/// The default is double-buffered, with alpha, 24 bits of depth and 8 of stencil.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct FramebufferConfig {
    /// 0 or 8.
    pub alpha_bits: u8,
    /// 0, 16 or 24.
    pub depth_bits: u8,
    /// 0, or 8 beside 24 bits of depth.
    pub stencil_bits: u8,
    /// 0 for no multisampling.
    pub samples: u8,
    /// Whether there is a back buffer.
    pub double_buffered: bool,
    /// Whether `GL_FRAMEBUFFER_SRGB` encodes colours.
    pub srgb: bool,
}

impl Default for FramebufferConfig {
    fn default() -> Self {
        Self { alpha_bits: 8, depth_bits: 24, stencil_bits: 8, samples: 0, double_buffered: true, srgb: false }
    }
}

impl FramebufferConfig {
    /// Every config that a device offers, the plainest first.
    pub(super) fn offered(device: &crate::context::Device) -> Vec<Self> {
        let mut configs = Vec::new();
        for samples in [0, 4].into_iter().filter(|&samples| u32::from(samples) <= device.limits.max_samples) {
            for (srgb, double_buffered) in [(false, true), (false, false), (true, true), (true, false)] {
                for (depth_bits, stencil_bits) in [(24, 8), (24, 0), (16, 0), (0, 0)] {
                    let config =
                        |alpha_bits| Self { alpha_bits, depth_bits, stencil_bits, samples, double_buffered, srgb };
                    configs.extend([8, 0].map(config));
                }
            }
        }
        configs
    }
}
