//! Choices that change cost and never results, and the drivers that they are made for.

use mgl_hal::{AdapterKind, Capabilities};

use crate::adapter::Physical;

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// Whether uniform blocks move by dynamic offsets. Lavapipe since Mesa 23.2 builds a whole new set for each bind
    /// that has them, so there a cached set for each offset is cheaper.
    pub dynamic_offsets: bool,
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
            keep_freed_heap();
        }
        let copies_sets = physical.is_lavapipe() && !physical.is_old_lavapipe();
        Self {
            dynamic_offsets: !copies_sets && capabilities.limits.movable_uniform_blocks > 0,
            maps_all_buffers: physical.kind() != AdapterKind::Discrete,
            batch_work: if software { 1 << 15 } else { 1 << 17 },
            pass_work: if software { 5 << 14 } else { 1 << 21 },
            split_pass_work: if software { 1 << 14 } else { 1 << 21 },
            batches_in_flight: if software { 4 } else { 8 },
        }
    }
}

/// Lavapipe allocates some 25 KiB for each draw that changes a fragment binding, and frees it all with the scene.
/// Glibc gives that memory back to the kernel each time, and faulting it in again costs four times as much as the
/// draws. Glibc stops once it has seen the program free a block as large as a scene, so it is shown one, untouched.
/// Unlike `mallopt`, this leaves the program's own settings in force.
fn keep_freed_heap() {
    const SCENE_BYTES: usize = 31 << 20;
    if cfg!(target_env = "gnu") {
        // SAFETY: the block is freed once, and never used.
        unsafe { libc::free(std::hint::black_box(libc::malloc(SCENE_BYTES))) };
    }
}
