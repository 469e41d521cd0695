//! Sample shading on a device that has none: a pass for each sample, under a mask that keeps only that one.

use mgl_hal::Features;
use mgl_state::program::ProgramFlags;

use crate::Context;

/// Where each sample lies, in sixteenths of a pixel: the standard pattern, for 1, 2, 4, 8 and 16 samples in turn.
#[rustfmt::skip]
const SAMPLE_POSITIONS: [[u8; 2]; 31] = [
    [8, 8],
    [12, 12], [4, 4],
    [6, 2], [14, 6], [2, 10], [10, 14],
    [9, 5], [7, 11], [13, 9], [5, 3], [3, 13], [1, 7], [11, 15], [15, 1],
    [9, 9], [7, 5], [5, 10], [12, 7], [3, 6], [10, 13], [13, 11], [11, 3],
    [6, 14], [8, 1], [4, 2], [2, 12], [0, 8], [15, 4], [14, 15], [1, 0],
];

/// Where one of so many samples lies, in sixteenths of a pixel.
pub(crate) fn sample_position(samples: u32, index: u32) -> [u8; 2] {
    let known = SAMPLE_POSITIONS.get((samples.max(1) - 1 + index) as usize).filter(|_| index < samples);
    *known.unwrap_or(&SAMPLE_POSITIONS[0])
}

impl Context {
    /// Whether GL shades each sample of this draw, and the device cannot.
    pub(crate) fn lacks_sample_shading(&self) -> bool {
        !self.device.capabilities.has(Features::SAMPLE_SHADING)
            && self.multisampling()
            && (self.shaded_samples() > 1
                || self.summary().flags.intersects(ProgramFlags::PER_SAMPLE | ProgramFlags::WRITES_SAMPLE_MASK))
    }

    /// The sample of each pass, or one `None` if a pass has all of them.
    pub(super) fn sample_passes(&mut self) -> impl Iterator<Item = Option<u8>> + Clone + use<> {
        let lacks = self.lacks_sample_shading();
        let apart = lacks && self.device.capabilities.has(Features::SAMPLE_MASK);
        if lacks && !apart {
            self.debug_warning("this device has no sample shading, so each pixel is shaded once".into());
        }
        (0..if apart { self.draw.hal.targets.samples as u8 } else { 1 }).map(move |sample| apart.then_some(sample))
    }
}
