//! Makes calls into the driver fail.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use ash::prelude::VkResult;
use ash::vk;
use parking_lot::Mutex;

/// What a test makes a device do wrong.
#[derive(Default)]
pub struct Faults {
    pub(super) allocations: AtomicU64,
    /// The number of the allocation that fails, counted from 1.
    pub(super) failing: AtomicU64,
    pub(super) submissions: AtomicU64,
    pub(super) lost: AtomicBool,
    /// How many calls on a window go by before one fails, and how it does.
    window: Mutex<Option<(u32, vk::Result)>>,
}

impl Faults {
    pub fn allocation(&self) -> VkResult<()> {
        let fails = self.allocations.fetch_add(1, Relaxed) + 1 == self.failing.load(Relaxed);
        if fails { Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY) } else { Ok(()) }
    }

    pub fn submission(&self) -> VkResult<()> {
        self.submissions.fetch_add(1, Relaxed);
        if self.lost.load(Relaxed) { Err(vk::Result::ERROR_DEVICE_LOST) } else { self.allocation() }
    }

    pub fn waiting(&self, device: &ash::Device) -> VkResult<()> {
        if !self.lost.load(Relaxed) {
            return Ok(());
        }
        // SAFETY: a test that loses its device has one thread.
        unsafe { device.device_wait_idle() }.and(Err(vk::Result::ERROR_DEVICE_LOST))
    }

    pub fn window(&self) -> VkResult<()> {
        let is_due = |(calls, _): &mut (u32, _)| {
            *calls -= 1;
            *calls == 0
        };
        self.window.lock().take_if(is_due).map_or(Ok(()), |(_, code)| Err(code))
    }

    /// Counted from 1, and from now.
    pub fn fail_allocation(&self, number: u64) {
        self.failing.store(self.allocations.load(Relaxed) + number, Relaxed);
    }

    /// Counted from 1, and from now.
    pub fn fail_window(&self, call: u32, code: vk::Result) {
        *self.window.lock() = Some((call, code));
    }

    pub fn heal(&self) {
        self.failing.store(0, Relaxed);
    }

    /// How many objects and allocations the device has made.
    pub fn allocations(&self) -> u64 {
        self.allocations.load(Relaxed) - self.submissions.load(Relaxed)
    }
}
