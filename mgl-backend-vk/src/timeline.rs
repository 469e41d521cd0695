//! The one Vulkan queue that all contexts submit to, and the serials of their batches.
//!
//! Batches finish in the order of their serials, and each ends with a full barrier. So a submitted batch is ordered
//! before every later one with no semaphore, and a fence of the seam is just a serial.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use ash::vk;
use mgl_hal::{Fence, Handle, Result};
use parking_lot::{Mutex, MutexGuard};

use crate::error::During;
use crate::gpu::{Gpu, Owned};

/// A fence's handle is its serial above this many bits, which tell the fences of one serial apart.
const FENCE_BITS: u32 = 20;

pub fn serial(fence: Fence) -> u64 {
    (u64::from(fence.generation()) << 32 | fence.slot() as u64) >> FENCE_BITS
}

pub struct Timeline {
    gpu: Arc<Gpu>,
    state: Mutex<State>,
    fences: AtomicU64,
}

/// Holding it is the right to use the Vulkan queue.
pub struct State {
    pub queue: vk::Queue,
    finished: u64,
    /// The fences of the serials after `finished`. Waiters hold a clone, and do not hold the lock.
    running: VecDeque<Arc<Owned<vk::Fence>>>,
    signalled: Vec<Arc<Owned<vk::Fence>>>,
    /// A driver may take more work after it has reported the loss.
    is_lost: bool,
}

impl State {
    pub fn submitted(&self) -> u64 {
        self.finished + self.running.len() as u64
    }

    /// Gives the batch's serial.
    ///
    /// # Safety
    /// The command buffers are complete, and they and all that they use live until the serial has finished.
    pub unsafe fn submit(&mut self, gpu: &Arc<Gpu>, info: vk::SubmitInfo<'_>) -> Result<u64> {
        if self.is_lost {
            return Err(vk::Result::ERROR_DEVICE_LOST).during("submitting commands");
        }
        #[cfg(test)]
        gpu.faults.submission().during("submitting commands")?;
        let fence = match self.signalled.pop() {
            Some(fence) => {
                // SAFETY: nobody else holds the fence.
                unsafe { gpu.raw.reset_fences(&[fence.raw]) }.during("resetting a fence")?;
                fence
            }
            None => {
                // SAFETY: the description is empty.
                Arc::new(gpu.own("making a fence", |device| unsafe { device.create_fence(&Default::default(), None) })?)
            }
        };
        // SAFETY: the lock is held, and the caller vouches for the commands.
        unsafe { gpu.raw.queue_submit(self.queue, &[info], fence.raw) }.during("submitting commands")?;
        self.running.push_back(fence);
        Ok(self.submitted())
    }

    /// A lost device has finished with everything, so that the batches can still be freed.
    fn lose(&mut self) {
        self.is_lost = true;
        self.finish_through(self.submitted());
    }

    fn finish_through(&mut self, serial: u64) {
        while self.finished < serial {
            self.finished += 1;
            self.signalled.extend(self.running.pop_front().filter(|fence| Arc::strong_count(fence) == 1));
        }
    }
}

impl Timeline {
    pub fn new(gpu: Arc<Gpu>) -> Self {
        // SAFETY: the device was made with this queue.
        let queue = unsafe { gpu.raw.get_device_queue(gpu.physical.family, 0) };
        Self {
            gpu,
            fences: AtomicU64::new(0),
            state: Mutex::new(State {
                queue,
                finished: 0,
                running: VecDeque::new(),
                signalled: Vec::new(),
                is_lost: false,
            }),
        }
    }

    pub fn fence(&self, serial: u64) -> Fence {
        let bits = serial << FENCE_BITS | (self.fences.fetch_add(1, Ordering::Relaxed) % (1 << FENCE_BITS));
        Fence::new(bits as u32, (bits >> 32) as u32)
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// Waits for at most `timeout` nanoseconds, and tells whether the serial has finished.
    pub fn wait(&self, serial: u64, timeout: u64) -> Result<bool> {
        let start = (timeout != 0 && timeout != u64::MAX).then(Instant::now);
        // One fence at a time, since a driver may signal them out of order and only a signalled one can be reset.
        loop {
            let (next, fence) = {
                let state = self.lock();
                match state.running.front() {
                    Some(fence) if state.finished < serial => (state.finished + 1, fence.clone()),
                    _ => return Ok(true),
                }
            };
            let timeout = timeout.saturating_sub(start.map_or(0, |start| start.elapsed().as_nanos() as u64));
            // SAFETY: the clone keeps the fence from being reset or destroyed.
            let signalled = unsafe {
                match timeout {
                    0 => self.gpu.raw.get_fence_status(fence.raw),
                    _ => match self.gpu.raw.wait_for_fences(&[fence.raw], true, timeout) {
                        Err(vk::Result::TIMEOUT) => Ok(false),
                        other => other.map(|()| true),
                    },
                }
            };
            drop(fence);
            #[cfg(test)]
            let signalled = self.gpu.faults.waiting(&self.gpu.raw).and(signalled);
            if signalled == Err(vk::Result::ERROR_DEVICE_LOST) {
                self.lock().lose();
            }
            if !signalled.during("waiting for the device")? {
                return Ok(false);
            }
            self.lock().finish_through(next);
        }
    }

    /// As [`wait`](Self::wait), for every queue's batches so far.
    pub fn wait_for_submitted(&self, timeout: u64) -> Result<bool> {
        let submitted = self.lock().submitted();
        self.wait(submitted, timeout)
    }

    /// Waits for every batch and presentation so far.
    pub fn wait_idle(&self) -> Result<()> {
        let mut state = self.lock();
        // SAFETY: the lock is held.
        unsafe { self.gpu.raw.queue_wait_idle(state.queue) }.during("waiting for the device")?;
        let submitted = state.submitted();
        state.finish_through(submitted);
        Ok(())
    }
}
