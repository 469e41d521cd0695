//! Keeping glibc from undoing a software rasteriser's allocations.

use std::alloc::{GlobalAlloc, Layout, System};

/// Mesa's rasteriser allocates some 25 KiB for each draw that changes a fragment binding, and frees it all with the
/// scene. Glibc gives that memory back to the kernel each time, and faulting it in again costs four times as much as
/// the draws. Glibc stops once it has seen the program free a block as large as a scene, so it is shown one, untouched.
/// Unlike `mallopt`, this leaves the program's own settings in force. It is for mgl's own backends.
#[doc(hidden)]
pub fn keep_freed_heap() {
    const SCENE: Layout = Layout::new::<[u8; 31 << 20]>();
    if cfg!(target_env = "gnu") {
        // SAFETY: the block is not empty, is never used, and is freed once.
        unsafe {
            let block = std::hint::black_box(System.alloc(SCENE));
            if !block.is_null() {
                System.dealloc(block, SCENE);
            }
        }
    }
}
