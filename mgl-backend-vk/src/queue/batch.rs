//! Batches: recording, submission, and what is let go when the device has finished one.

use std::sync::Arc;

use ash::vk;
use mgl_hal::Result;

use super::Queue;
use super::commands::{COSTLY_WORK, LIGHT_WORK};
use super::copies::Copies;
use super::queries::BatchQueries;
use super::resources::{Resources, Touch};
use crate::error::{During, required};
use crate::exit;
use crate::gpu::{Gpu, Owned};
use crate::zeroing::Zeroing;

/// A batch is submitted once it keeps this much memory from being reused, or eight times that if it splits a pass.
const MOST_HELD_BYTES: u64 = 16 << 20;
/// Spare memory and cached sets go after between one and two times this many batches without use.
const BATCHES_UNTIL_STALE: u64 = 64;

pub struct Batch {
    pool: Owned<vk::CommandPool>,
    /// For zeroing, and for the queue's own commands.
    buffers: [vk::CommandBuffer; 2],
    serial: u64,
    last_stamp: u64,
    pub copies: Copies,
    pub queries: BatchQueries,
    zeroing: Zeroing,
    garbage: Vec<Box<dyn Send>>,
}

impl Batch {
    fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(gpu.physical.family);
        // SAFETY: the device was made with this family.
        let pool = gpu.own("making a command pool", |device| unsafe { device.create_command_pool(&info, None) })?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool.raw).command_buffer_count(2);
        // SAFETY: the pool is this thread's.
        let buffers =
            gpu.allocating("making command buffers", |device| unsafe { device.allocate_command_buffers(&info) })?;
        let buffers = [buffers[0], buffers[1]];
        Ok(Self {
            pool,
            buffers,
            serial: 0,
            last_stamp: 0,
            copies: Default::default(),
            queries: Default::default(),
            zeroing: Default::default(),
            garbage: Vec::new(),
        })
    }

    /// Where the next command goes, once the copies that were held back are there.
    fn commands(&mut self, gpu: &Gpu) -> vk::CommandBuffer {
        // SAFETY: the buffer is recording, a pass is put into it only whole, and the queue keeps what the copies name.
        unsafe { self.copies.record(gpu, self.buffers[1]) };
        self.buffers[1]
    }

    /// Ends the recording and gives the serial.
    fn submit(&mut self, resources: &Resources, semaphores: vk::SubmitInfo<'_>) -> Result<u64> {
        let (shared, gpu) = (&resources.shared, &resources.shared.gpu);
        let commands = self.commands(gpu);
        // SAFETY: the buffers are this thread's, and the queue keeps what they use until the serial has finished.
        unsafe {
            gpu.barrier(commands, vk::PipelineStageFlags::ALL_COMMANDS | vk::PipelineStageFlags::HOST);
            gpu.raw.end_command_buffer(commands).during("recording commands")?;
            let mut timeline = shared.timeline.lock();
            // Held until the submission, so that a failure leaves the list for the next one.
            let mut zeroing = shared.zeroing.lock();
            if !zeroing.is_empty() {
                begin(gpu, self.buffers[0])?;
                zeroing.record(gpu, self.buffers[0], resources.id)?;
                gpu.raw.end_command_buffer(self.buffers[0]).during("recording commands")?;
            }
            let serial =
                timeline.submit(gpu, semaphores.command_buffers(&self.buffers[usize::from(zeroing.is_empty())..]))?;
            self.zeroing = std::mem::take(&mut zeroing);
            Ok(serial)
        }
    }
}

fn begin(gpu: &Gpu, commands: vk::CommandBuffer) -> Result<()> {
    let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
    // SAFETY: the buffer's pool was reset, and is this thread's.
    unsafe { gpu.raw.begin_command_buffer(commands, &info) }.during("recording commands")
}

#[inline(never)]
fn start_batch(gpu: &Arc<Gpu>, idle: &mut Vec<Batch>) -> Result<Batch> {
    let batch = idle.pop().map_or_else(|| Batch::new(gpu), Ok)?;
    // SAFETY: the device has finished with the batch.
    unsafe { gpu.raw.reset_command_pool(batch.pool.raw, Default::default()) }.during("resetting a command pool")?;
    begin(gpu, batch.buffers[1])?;
    Ok(batch)
}

impl Queue {
    /// The batch that is being recorded.
    #[inline]
    pub(super) fn batch(&mut self) -> Result<&mut Batch> {
        match &mut self.recording {
            Some(batch) => Ok(batch),
            none => Ok(none.insert(start_batch(&self.gpu, &mut self.idle)?)),
        }
    }

    /// Where the batch's next command goes, which is in front of the open pass.
    pub(super) fn commands(&mut self) -> Result<vk::CommandBuffer> {
        self.batch()?;
        self.recorded += COSTLY_WORK;
        Ok(required(self.recording.as_mut(), "batch")?.commands(&self.gpu))
    }

    /// Where to record a command outside a pass, once [way is made](Self::make_way) for it.
    pub(super) fn outside_pass(&mut self, touches: &[Touch]) -> Result<vk::CommandBuffer> {
        self.make_way(touches)?;
        self.commands()
    }

    /// Orders a command outside a pass. It goes in front of the open pass unless what it touches forbids that.
    #[inline(always)]
    pub(super) fn make_way(&mut self, touches: &[Touch]) -> Result<()> {
        // A stamp must belong to a batch, even if the command then fails.
        self.batch()?;
        for touch in touches {
            if self.resources.follows_pass(touch)? {
                self.end_pass()?;
            }
        }
        if !self.waiting_clears.is_empty() {
            self.carry_out_clears_of(touches)?;
        }
        for touch in touches {
            if self.resources.needs_barrier(touch)? {
                self.full_barrier()?;
                break;
            }
        }
        self.recorded += LIGHT_WORK;
        for touch in touches {
            self.resources.stamp(touch)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn carry_out_clears_of(&mut self, touches: &[Touch]) -> Result<()> {
        self.carry_out_clears(|_, texture| touches.iter().any(|touch| touch.texture() == Some(texture)))
    }

    #[inline(never)]
    fn full_barrier(&mut self) -> Result<()> {
        let commands = self.commands()?;
        // SAFETY: the open pass is not in the command buffer yet.
        unsafe { self.gpu.barrier(commands, vk::PipelineStageFlags::ALL_COMMANDS) };
        self.resources.hazards.barrier();
        Ok(())
    }

    /// Whether the batch should go even though that splits a pass.
    #[inline]
    pub(super) fn is_full_for_pass(&self) -> bool {
        self.recorded + self.pass.list.work() >= self.most_work || self.resources.held_bytes >= 8 * MOST_HELD_BYTES
    }

    #[inline]
    fn is_full(&self) -> bool {
        match self.resources.hazards.in_pass() {
            true => self.is_full_for_pass(),
            false => self.recorded >= self.gpu.tuning.batch_work || self.resources.held_bytes >= MOST_HELD_BYTES,
        }
    }

    /// Commands call this before they take anything from the batch, or when they are done with it.
    #[inline]
    pub(super) fn submit_if_full(&mut self) -> Result<()> {
        if self.is_full() { self.submit_full() } else { Ok(()) }
    }

    #[cold]
    fn submit_full(&mut self) -> Result<()> {
        let (splits, ended) = (self.resources.hazards.in_pass(), self.end_pass());
        // Nobody asked for this submission, so clears go on waiting. Until then their textures need their zeros.
        if !self.waiting_clears.is_empty() {
            self.resources.shared.zeroing.lock().spare_nothing();
        }
        let outcome = self.send_batch(vk::SubmitInfo::default()).and(ended);
        if splits {
            self.most_work = self.gpu.tuning.split_pass_work;
        }
        outcome
    }

    #[inline(never)]
    pub(super) fn submit(&mut self) -> Result<()> {
        self.submit_with(vk::SubmitInfo::default())
    }

    pub(super) fn submit_with(&mut self, semaphores: vk::SubmitInfo<'_>) -> Result<()> {
        let recorded = self.end_pass().and(self.carry_out_clears(|_, _| true));
        self.send_batch(semaphores).and(recorded)
    }

    /// No pass is open. If this fails the batch is lost, but the queue goes on.
    fn send_batch(&mut self, semaphores: vk::SubmitInfo<'_>) -> Result<()> {
        let mut outcome = Ok(());
        (self.recorded, self.resources.held_bytes, self.most_work) = (0, 0, self.gpu.tuning.pass_work);
        if let Some(mut batch) = self.recording.take() {
            batch.last_stamp = self.resources.hazards.close_batch();
            if !self.gpu.tuning.dynamic_offsets {
                // Each position has its own set, which serves again if each frame starts from the same one.
                self.constants.set_aside(batch.last_stamp);
            }
            match batch.submit(&self.resources, semaphores) {
                Ok(serial) => self.last_serial = serial,
                Err(error) => {
                    batch.queries.abandon();
                    self.resources.shared.zeroing.lock().spare_nothing();
                    outcome = Err(error);
                }
            }
            batch.serial = self.last_serial;
            self.running.push_back(batch);
            self.counters.submissions += 1;
            if self.counters.submissions.is_multiple_of(BATCHES_UNTIL_STALE) {
                self.trim_buffers();
                let hazards = &mut self.resources.hazards;
                self.sets.caches.iter_mut().for_each(|cache| cache.trim(hazards.stale));
                hazards.stale = std::mem::replace(&mut self.stale_next, hazards.finished);
            }
        }
        self.sweep();
        self.forget_clears_of_destroyed();
        let excess = self.running.len().saturating_sub(self.gpu.tuning.batches_in_flight);
        self.retire(excess)?;
        outcome
    }

    /// Hands the objects that were destroyed to the last batch that may use them.
    fn sweep(&mut self) {
        fn bury<T: Send + 'static>(garbage: &mut Vec<Box<dyn Send>>, objects: Vec<T>) {
            if !objects.is_empty() {
                garbage.push(Box::new(objects));
            }
        }
        let resources = &mut self.resources;
        let (shared, garbage) = (&resources.shared, &mut self.garbage);
        let textures = resources.textures.sweep(&shared.textures);
        if !textures.is_empty() {
            bury(garbage, self.framebuffers.without_destroyed(&shared.textures));
        }
        bury(garbage, resources.views.sweep(&shared.views));
        bury(garbage, textures);
        bury(garbage, resources.buffers.sweep(&shared.buffers));
        bury(garbage, resources.samplers.sweep(&shared.samplers));
        bury(garbage, self.programs.sweep(&shared.programs));
        match self.running.back_mut() {
            Some(batch) => batch.garbage.append(garbage),
            None => garbage.clear(),
        }
    }

    /// Waits for the oldest `wait_for` batches, and recycles all that have finished.
    fn retire(&mut self, mut wait_for: usize) -> Result<()> {
        while let Some(serial) = self.running.front().map(|batch| batch.serial) {
            let timeline = &self.resources.shared.timeline;
            if !timeline.wait(serial, 0)? {
                if wait_for == 0 {
                    break;
                }
                self.counters.waits += 1;
                timeline.wait(serial, u64::MAX)?;
            }
            wait_for = wait_for.saturating_sub(1);
            let Some(mut batch) = self.running.pop_front() else { break };
            self.resources.hazards.finished = batch.last_stamp;
            self.queries.collect(&self.gpu, &mut batch.queries);
            batch.garbage.clear();
            batch.zeroing = Zeroing::default();
            self.idle.push(batch);
        }
        let hazards = &self.resources.hazards;
        for ring in [&mut self.uploads, &mut self.downloads, &mut self.constants] {
            ring.trim(hazards.now(), hazards.finished, hazards.stale);
        }
        Ok(())
    }

    /// Whether the device has finished the commands up to `stamp`.
    #[inline]
    pub(super) fn has_finished(&mut self, stamp: u64) -> Result<bool> {
        let hazards = &self.resources.hazards;
        if stamp > hazards.finished && stamp <= hazards.submitted {
            self.retire(0)?;
        }
        Ok(stamp <= self.resources.hazards.finished)
    }

    /// Waits for the commands up to `stamp`.
    pub(super) fn finish(&mut self, stamp: u64) -> Result<()> {
        if stamp <= self.resources.hazards.finished {
            return Ok(());
        }
        if stamp > self.resources.hazards.submitted {
            self.submit()?;
        }
        let holder = self.running.iter().position(|batch| batch.last_stamp >= stamp);
        match stamp <= self.resources.hazards.finished {
            true => Ok(()),
            false => self.retire(holder.map_or(self.running.len(), |index| index + 1)),
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        if exit::has_begun() {
            return;
        }
        let submitted = self.submit();
        if let Err(error) = self.retire(self.running.len()).and(submitted) {
            log::warn!("a context's last commands were lost: {error}");
        }
    }
}
