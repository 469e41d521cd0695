//! The layer, and the programs and buffers that it keeps track of.

mod arena;
mod jobs;
mod lists;
mod memory;
mod offer;
mod output;
mod pipeline;
mod programs;
mod queries;
mod queue;
mod targets;
mod tessellation;
mod topology;
mod vertices;

use std::sync::Arc;

use mgl_hal::plugin::Bypassed;
use mgl_hal::{
    Buffer, BufferDesc, Capabilities, Device, DeviceLayer, Error, ErrorKind, Program, ProgramDesc, Queue, Result,
};
use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;

pub use self::jobs::DECODE_ATTRIBUTE;
use self::jobs::Job;
pub use self::offer::offer;
use self::programs::StagedProgram;
pub use self::programs::attach;
use crate::Staged;

/// Puts the layer before a device that needs it, and adds what it offers to the capabilities.
pub fn wrap(device: Box<dyn Device>, capabilities: &mut Capabilities) -> (Arc<dyn Device>, Staged) {
    let mut native = *capabilities;
    let staged = offer(capabilities);
    if staged.is_empty() {
        return (device.into(), staged);
    }
    if staged.contains(Staged::REPLAY) {
        native.features -= offer::FROM_LISTS;
    }
    let device: Arc<dyn Device> = device.into();
    let shared = Arc::new(Shared {
        native,
        has_kernels: !staged.contains(Staged::REPLAY),
        device: device.clone(),
        programs: Default::default(),
        record_bytes: Default::default(),
        sizes: Default::default(),
        jobs: Default::default(),
    });
    (StagedDevice(shared).wrap(device).into(), staged)
}

/// The most vertices of one draw, with its instances. The host works through them, and must not seem to hang.
const MOST_VERTICES: u64 = 1 << 28;

fn check_size(vertices: u64, instances: u32) -> Result<()> {
    if vertices.saturating_mul(instances.into()) <= MOST_VERTICES {
        return Ok(());
    }
    let why = format!("a draw through emulated stages exceeds the limit of {MOST_VERTICES} vertices");
    Err(Error::new(ErrorKind::OutOfMemory, why))
}

struct Shared {
    native: Capabilities,
    /// Otherwise the host assembles lists.
    has_kernels: bool,
    device: Arc<dyn Device>,
    /// By the program that the layer's user knows.
    programs: RwLock<FxHashMap<Program, Arc<StagedProgram>>>,
    /// The size of the record of each ESSL program that captures.
    record_bytes: RwLock<FxHashMap<Program, u32>>,
    /// A vertex or index buffer is bound without a size, and a storage block needs one.
    sizes: RwLock<FxHashMap<Buffer, u64>>,
    jobs: Mutex<FxHashMap<Job, Program>>,
}

impl Shared {
    fn job(&self, job: Job) -> Result<Program> {
        let mut jobs = self.jobs.lock();
        let program =
            jobs.get(&job).map_or_else(|| job.build(&*self.device, self.native.language), |&program| Ok(program))?;
        jobs.insert(job, program);
        Ok(program)
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.jobs.get_mut().values().for_each(|&job| self.device.destroy_program(job));
    }
}

struct StagedDevice(Arc<Shared>);

impl DeviceLayer for StagedDevice {
    fn create_queue(&self, inner: &dyn Device) -> Result<Box<dyn Queue>> {
        Ok(queue::StagedQueue::new(self.0.clone()).wrap_bypassed(inner.create_queue()?))
    }

    fn create_buffer(&self, inner: &dyn Device, desc: &BufferDesc) -> Result<Buffer> {
        // A shader reads whole words.
        let size = desc.size.checked_next_multiple_of(4).unwrap_or(desc.size);
        let buffer = inner.create_buffer(&BufferDesc { size, ..*desc })?;
        self.0.sizes.write().insert(buffer, size);
        Ok(buffer)
    }

    fn destroy_buffer(&self, inner: &dyn Device, buffer: Buffer) {
        self.0.sizes.write().remove(&buffer);
        inner.destroy_buffer(buffer);
    }

    fn create_program(&self, inner: &dyn Device, desc: &ProgramDesc<'_>) -> Result<Program> {
        let mut desc = *desc;
        let program = match programs::detach(&mut desc)? {
            None => inner.create_program(&desc)?,
            Some(plan) => {
                // This is mostly a worker's thread. A job that fails is tried again by the draw that needs it.
                Job::needed_by(&plan, &desc.layout).for_each(|job| _ = self.0.job(job));
                let (program, staged) = StagedProgram::new(inner, &self.0.native.limits, &desc, plan)?;
                self.0.programs.write().insert(program, Arc::new(staged));
                program
            }
        };
        if desc.record_bytes > 0 {
            self.0.record_bytes.write().insert(program, desc.record_bytes);
        }
        Ok(program)
    }

    fn destroy_program(&self, inner: &dyn Device, program: Program) {
        self.0.record_bytes.write().remove(&program);
        let staged = self.0.programs.write().remove(&program);
        staged.iter().flat_map(|staged| &staged.parts).for_each(|&part| inner.destroy_program(part));
        inner.destroy_program(program);
    }
}
