//! Draws that the device cannot take as they are. A file for each feature; `passes` and `runs` put them together.

mod capture;
mod indices;
mod indirect;
mod list_feedback;
mod passes;
mod persistent;
mod rasterisation;
mod runs;
mod vertices;

pub(crate) use capture::{Capture, Tally};
pub(crate) use indices::QuadIndices;

use mgl_hal::{Capabilities, Device, Features};

use crate::{Context, Result};

/// Wraps a device in the emulations that make it look more capable, and raises its capabilities to match.
pub(crate) fn complete(mut device: Box<dyn Device>, capabilities: &mut Capabilities) -> Box<dyn Device> {
    let others = Features::FEEDBACK | Features::COMPUTE | Features::GEOMETRY;
    if capabilities.has(Features::LIST_FEEDBACK) && !capabilities.features.intersects(others) {
        device = list_feedback::wrap(device);
        capabilities.features |= list_feedback::FEATURES;
    }
    if !capabilities.has(Features::PERSISTENT_MAPS) {
        device = persistent::wrap(device);
        capabilities.features |= Features::PERSISTENT_MAPS;
    }
    device
}

/// Vectors that emulations fill at each draw.
#[derive(Default)]
pub(crate) struct Scratch {
    ranges: Vec<mgl_hal::DrawRange>,
    indices: Vec<u32>,
    rewritten: Vec<u32>,
    bytes: Vec<u8>,
    converted: Vec<u8>,
}

impl Context {
    /// Runs draws of mgl's own, which no query counts and no feedback captures.
    pub(crate) fn internal_draws<T>(&mut self, draws: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.end_capture()?;
        let pauses = self.queries.any_running();
        if pauses {
            self.device.check(self.queue.pause_queries(true))?;
        }
        let result = draws(self);
        self.disturb_device_state();
        if pauses {
            self.device.check(self.queue.pause_queries(false))?;
        }
        result
    }
}
