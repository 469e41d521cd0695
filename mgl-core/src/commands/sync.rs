//! Fences, flushes and barriers (GL 4.6 §2.3.3, §4.1, §7.13).

use std::sync::Arc;
use std::time::Duration;

use mgl_hal as hal;
use mgl_state::{gl, gl_error, require};

use crate::context::{Device, Dirty};
use crate::objects::Label;
use crate::*;

/// How many deleted fences a context keeps for their allocations. Games make and delete a few in each frame.
const SPARE_FENCES: usize = 8;

pub(crate) struct FenceObject {
    device: Arc<Device>,
    handle: hal::Fence,
    pub label: Label,
}

impl FenceObject {
    fn wait(&self, timeout: u64) -> Result<bool> {
        // After a loss nothing more will run, so a program must not wait for it.
        self.device
            .check(self.device.hal.wait_fence(self.handle, timeout))
            .or_else(|error| if self.device.is_lost() { Ok(true) } else { Err(error) })
    }
}

impl Drop for FenceObject {
    fn drop(&mut self) {
        self.device.hal.destroy_fence(self.handle);
    }
}

/// Puts a new fence in the place of a deleted one, unless another thread still waits for that.
fn refill(mut spare: Arc<FenceObject>, new: FenceObject) -> Arc<FenceObject> {
    let Some(place) = Arc::get_mut(&mut spare) else { return Arc::new(new) };
    *place = new;
    spare
}

fn device_barriers(barriers: Barriers) -> hal::Barriers {
    use Barriers as B;
    let groups = [
        (B::VERTEX_ATTRIB_ARRAY | B::ELEMENT_ARRAY | B::COMMAND | B::TRANSFORM_FEEDBACK, hal::Barriers::GEOMETRY),
        (
            B::UNIFORM | B::TEXTURE_FETCH | B::SHADER_IMAGE_ACCESS | B::ATOMIC_COUNTER | B::SHADER_STORAGE,
            hal::Barriers::SHADER,
        ),
        (B::FRAMEBUFFER, hal::Barriers::TARGETS),
        // Emulated reads and copies of textures are draws.
        (
            B::FRAMEBUFFER | B::TEXTURE_UPDATE,
            hal::Barriers::TRANSFER.union(hal::Barriers::SHADER).union(hal::Barriers::TARGETS),
        ),
        (B::PIXEL_BUFFER | B::BUFFER_UPDATE | B::CLIENT_MAPPED_BUFFER | B::QUERY_BUFFER, hal::Barriers::TRANSFER),
    ];
    groups.into_iter().filter(|group| barriers.intersects(group.0)).map(|group| group.1).collect()
}

impl Context {
    pub(super) fn fence_object(&self, fence: Fence) -> Result<Arc<FenceObject>> {
        let object = self.share.0.fences.lock().get(fence.name()).cloned();
        object.ok_or_else(|| gl_error!(InvalidValue, "{fence} is not the name of a sync object"))
    }

    fn new_fence(&mut self) -> Result<FenceObject> {
        self.end_capture()?;
        self.write_back_buffer_images()?;
        let handle = self.device.check(self.queue.fence())?;
        Ok(FenceObject { device: self.device.clone(), handle, label: Label::default() })
    }

    fn barrier(&mut self, barriers: hal::Barriers) -> Result<()> {
        self.dirty |= Dirty::TEXTURES | Dirty::IMAGES;
        self.device.check(self.queue.barrier(barriers))
    }

    fn barrier_among(&mut self, barriers: Barriers, allowed: Barriers) -> Result<()> {
        require!(
            barriers.bits() == u32::MAX || allowed.contains(barriers),
            InvalidValue,
            "{:#x} has a bit that is no such barrier",
            barriers.bits()
        );
        self.write_back_buffer_images()?;
        if self.device.capabilities.has(hal::Features::COMPUTE) {
            self.barrier(device_barriers(barriers & allowed))
        } else {
            Ok(())
        }
    }
}

impl Synchronization for Context {
    fn flush(&mut self) -> Result<()> {
        self.present_front_buffer()?;
        self.device.check(self.queue.flush())
    }

    fn finish(&mut self) -> Result<()> {
        self.present_front_buffer()?;
        self.new_fence()?.wait(u64::MAX).map(drop)
    }

    fn fence_sync(&mut self) -> Result<Fence> {
        let new = self.new_fence()?;
        let object = match self.spare_fences.pop() {
            Some(spare) => refill(spare, new),
            None => Arc::new(new),
        };
        Ok(Fence(self.share.0.fences.lock().create(|_| object)))
    }

    fn delete_sync(&mut self, fence: Fence) -> Result<()> {
        let object = self.fence_object(fence)?;
        self.share.0.fences.lock().remove(fence.name());
        if self.spare_fences.len() < SPARE_FENCES {
            self.spare_fences.push(object);
        }
        Ok(())
    }

    fn is_sync(&mut self, fence: Fence) -> bool {
        self.fence_object(fence).is_ok()
    }

    fn client_wait_sync(&mut self, fence: Fence, timeout: Duration) -> Result<WaitStatus> {
        let (fence, timeout) = (self.fence_object(fence)?, u64::try_from(timeout.as_nanos()).unwrap_or(u64::MAX));
        Ok(if fence.wait(0)? {
            WaitStatus::AlreadySignaled
        } else if timeout > 0 && fence.wait(timeout)? {
            WaitStatus::ConditionSatisfied
        } else {
            WaitStatus::TimeoutExpired
        })
    }

    fn wait_sync(&mut self, fence: Fence) -> Result<()> {
        let fence = self.fence_object(fence)?;
        self.device.check(self.queue.wait_for(fence.handle))
    }

    fn get_sync(&mut self, fence: Fence, name: u32) -> Result<Value> {
        let fence = self.fence_object(fence)?;
        Ok(Value::from(match name {
            gl::OBJECT_TYPE => gl::SYNC_FENCE,
            gl::SYNC_STATUS if fence.wait(0)? => gl::SIGNALED,
            gl::SYNC_STATUS => gl::UNSIGNALED,
            gl::SYNC_CONDITION => gl::SYNC_GPU_COMMANDS_COMPLETE,
            gl::SYNC_FLAGS => 0,
            _ => return Err(gl_error!(InvalidEnum, "{name:#06x} is not a parameter of a sync object")),
        }))
    }

    fn memory_barrier(&mut self, barriers: Barriers) -> Result<()> {
        self.barrier_among(barriers, Barriers::all())
    }

    fn memory_barrier_by_region(&mut self, barriers: Barriers) -> Result<()> {
        use Barriers as B;
        let allowed = B::ATOMIC_COUNTER
            | B::FRAMEBUFFER
            | B::SHADER_IMAGE_ACCESS
            | B::SHADER_STORAGE
            | B::TEXTURE_FETCH
            | B::UNIFORM;
        self.barrier_among(barriers, allowed)
    }

    fn texture_barrier(&mut self) -> Result<()> {
        if self.device.capabilities.has(hal::Features::FEEDBACK_LOOPS) {
            return self.barrier(hal::Barriers::FEEDBACK_LOOP);
        }
        // Draws sample copies of their attachments, which are now out of date.
        self.dirty |= Dirty::TEXTURES | Dirty::TARGETS;
        Ok(())
    }
}
