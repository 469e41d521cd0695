//! Draws that the device cannot take as they are. A file for each feature; `passes`, `runs` and `submit` put them
//! together.

mod capture;
mod conversions;
mod indices;
mod indirect;
mod kernels;
mod merge;
mod passes;
mod pattern;
mod persistent;
mod rasterisation;
mod runs;
mod samples;
mod submit;
mod vertices;

pub(crate) use capture::{Capture, Tally};
pub(crate) use conversions::Conversions;
pub(crate) use samples::sample_position;

use std::sync::Arc;

use mgl_hal::{Capabilities, Device, Features};

use crate::draw::SampleCounting;
use crate::objects::buffer::BufferStorage;
use crate::{Context, Primitive, Result};

/// Wraps a device in the emulations that make it look more capable, and raises its capabilities to match.
pub(crate) fn complete(mut device: Box<dyn Device>, capabilities: &mut Capabilities) -> Box<dyn Device> {
    if !capabilities.has(Features::BUFFER_VIEWS) {
        let limits = &mut capabilities.limits;
        limits.buffer_view_texels = mgl_transpile::BUFFER_TEXTURE_ROW.saturating_mul(limits.texture_size);
        limits.buffer_view_alignment = limits.buffer_view_alignment.max(16);
    }
    if !capabilities.has(Features::PERSISTENT_MAPS) {
        device = persistent::wrap(device);
        capabilities.features |= Features::PERSISTENT_MAPS;
    }
    device
}

/// What a context keeps between emulated draws.
#[derive(Default)]
pub(crate) struct Emulation {
    number: conversions::DrawNumber,
    scratch: Scratch,
    kernels: kernels::Kernels,
    last_pattern: Option<(pattern::Style, Primitive, pattern::Pattern)>,
    shared_indices: indices::SharedIndices,
    /// Buffers that the draw in hand uses, and that nothing else may be keeping.
    in_use: Vec<Arc<BufferStorage>>,
}

/// Vectors that emulations fill at each draw, so that a steady frame allocates nothing.
#[derive(Default)]
struct Scratch {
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
        // A pass that only counts samples has paused them already.
        let pauses = self.queries.any_running() && self.draw.pass.samples != SampleCounting::Only;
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
