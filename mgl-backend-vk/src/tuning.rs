//! Choices that change cost and never results, and the drivers that they are made for.

use mgl_hal::{AdapterKind, Capabilities};

use crate::adapter::Physical;

/// A driver that offers more keeps them in a buffer of its own, which is one more copy.
const MOST_PUSHED_BYTES: u32 = 256;

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// Whether uniform blocks move by dynamic offsets. Lavapipe since Mesa 23.2 builds a whole new set for each bind
    /// that has them, so there a cached set for each offset is cheaper.
    pub dynamic_offsets: bool,
    /// The most bytes of constants that are pushed, which takes no buffer and no set.
    pub pushed_bytes: u32,
    /// Whether a simple fragment shader that reads pushed constants would get an 8-bit rasteriser, which misreads them.
    pub has_short_rasteriser: bool,
    /// Whether every buffer is mapped, because the device's memory is the host's.
    pub maps_all_buffers: bool,
    /// The work after which a batch is submitted between passes: the device gains more from starting than that costs.
    pub batch_work: usize,
    /// The work after which a batch is submitted even if that splits a pass, which costs a tiler the whole screen.
    pub pass_work: usize,
    /// The same for the rest of a pass that has been split. A software device gains from scenes that fit in the
    /// processor's caches.
    pub split_pass_work: usize,
    pub batches_in_flight: usize,
}

impl Tuning {
    pub fn new(physical: &Physical, capabilities: &Capabilities) -> Self {
        let software = physical.kind() == AdapterKind::Software;
        if physical.is_lavapipe() {
            mgl_hal::keep_freed_heap();
        }
        let copies_sets = physical.is_lavapipe() && !physical.is_old_lavapipe();
        Self {
            dynamic_offsets: !copies_sets && capabilities.limits.movable_uniform_blocks > 0,
            pushed_bytes: physical.properties.limits.max_push_constants_size.min(MOST_PUSHED_BYTES),
            has_short_rasteriser: physical.is_lavapipe(),
            maps_all_buffers: physical.kind() != AdapterKind::Discrete,
            batch_work: if software { 1 << 15 } else { 1 << 17 },
            pass_work: if software { 5 << 14 } else { 1 << 21 },
            split_pass_work: if software { 1 << 14 } else { 1 << 21 },
            batches_in_flight: if software { 4 } else { 8 },
        }
    }
}
