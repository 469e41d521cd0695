//! The layer: what it offers, and the programs and buffers that it keeps track of.

mod arena;
mod jobs;
mod output;
mod pipeline;
mod queries;
mod queue;

use std::sync::Arc;

use mgl_hal::{
    Binding, Buffer, BufferDesc, Capabilities, Device, DeviceLayer, Error, Features, Program, ProgramDesc,
    ProgramLayout, Queue, QueueLayer, Result, ShaderLanguage, Stage,
};
use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;

pub use self::jobs::DECODE_ATTRIBUTE;
use self::jobs::{Job, compute_program, storage_binding};
use crate::Staged;
use crate::plan::Staging;

/// What the layer offers in place of each missing feature.
const OFFERS: [(Staged, Features); 9] = [
    (Staged::GEOMETRY, Features::GEOMETRY),
    (Staged::TESSELLATION, Features::TESSELLATION),
    (Staged::FEEDBACK, Features::FEEDBACK),
    (Staged::STORES, Features::VERTEX_STORES),
    (Staged::POINT_SIZE, Features::GEOMETRY_POINT_SIZE),
    (Staged::COUNTING, Features::PRIMITIVES_GENERATED_QUERY),
    // ESSL cannot say these three, whatever the device does.
    (Staged::FEEDBACK, Features::FEEDBACK_LAYOUTS.union(Features::FEEDBACK)),
    (Staged::STREAMS, Features::FEEDBACK_STREAMS),
    (Staged::LAYER, Features::LAYER_FROM_VERTEX.union(Features::GEOMETRY)),
];

/// Puts the layer before a device that needs it and has compute shaders, and adds what it offers to the capabilities.
pub fn wrap(device: Box<dyn Device>, capabilities: &mut Capabilities) -> (Arc<dyn Device>, Staged) {
    let native = *capabilities;
    let staged = offer(capabilities);
    if staged.is_empty() {
        return (device.into(), staged);
    }
    let device: Arc<dyn Device> = device.into();
    let shared = Arc::new(Shared {
        native,
        device: device.clone(),
        programs: Default::default(),
        sizes: Default::default(),
        jobs: Default::default(),
    });
    (StagedDevice(shared).wrap(device).into(), staged)
}

/// Changes a device's capabilities to those that it has behind the layer, and says what the layer is needed for.
pub fn offer(capabilities: &mut Capabilities) -> Staged {
    let native = *capabilities;
    let is_spirv = native.language == ShaderLanguage::SpirV;
    let missing =
        || OFFERS[..OFFERS.len() - if is_spirv { 0 } else { 3 }].iter().filter(|(_, feature)| !native.has(*feature));
    let mut staged: Staged = missing().map(|(staged, _)| *staged).collect();
    let [vertex, geometry] = [Stage::Vertex, Stage::Geometry].map(|stage| native.limits.stages[stage as usize]);
    staged.set(Staged::GEOMETRY_INPUTS, geometry.input_components < vertex.output_components);
    let provoking = Features::FIRST_PROVOKING_VERTEX | Features::LAST_PROVOKING_VERTEX;
    let is_complete = staged.is_empty() && native.has(provoking | Features::POLYGON_MODES | Features::WIDE_LINES);
    if is_complete || !native.has(Features::COMPUTE | Features::DRAW_INDIRECT) {
        return Staged::empty();
    }
    capabilities.features |= missing().map(|(_, feature)| *feature).collect::<Features>();
    let limits = &mut capabilities.limits;
    if staged.contains(Staged::FEEDBACK) {
        (limits.feedback_buffers, limits.feedback_components) = (mgl_hal::MAX_FEEDBACK_BUFFERS as u32, 0);
    }
    if staged.contains(Staged::GEOMETRY_INPUTS) {
        limits.stages[Stage::Geometry as usize].input_components = vertex.output_components;
    }
    let compute = limits.stages[Stage::Compute as usize];
    for stage in &mut limits.stages[..Stage::Fragment as usize] {
        if stage.textures == 0 {
            (stage.textures, stage.uniform_blocks) = (compute.textures, compute.uniform_blocks);
        }
        if stage.storage_blocks == 0 || staged.contains(Staged::STORES) {
            (stage.storage_blocks, stage.images) = (compute.storage_blocks.saturating_sub(1), compute.images);
        }
    }
    staged | Staged::PRIMITIVES
}

/// Adds the plan that [`split`](crate::split()) gave, if any, to a program's description.
pub fn attach<'a>(desc: &mut ProgramDesc<'a>, plan: &'a [u8]) {
    // No device takes a compute stage beside a vertex stage, so only the layer can mean it.
    if !plan.is_empty() {
        desc.code[Stage::Compute as usize] = plan.into();
    }
}

/// A program that was split.
struct StagedProgram {
    plan: Staging,
    /// One for each of the plan's kernels.
    kernels: Vec<Program>,
}

struct Shared {
    native: Capabilities,
    device: Arc<dyn Device>,
    /// By the program that rasterises.
    programs: RwLock<FxHashMap<Program, Arc<StagedProgram>>>,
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

/// The bindings that one stage uses, as those of `runs_as`.
fn bindings_of<'a>(layout: &ProgramLayout<'a>, stage: u32, runs_as: Stage) -> Vec<Binding<'a>> {
    let own = layout.bindings.get().iter().filter(|binding| binding.stages >> stage & 1 != 0);
    own.map(|binding| Binding { stages: 1 << runs_as as u32, ..*binding }).collect()
}

impl DeviceLayer for StagedDevice {
    fn create_queue(&self, inner: &dyn Device) -> Result<Box<dyn Queue>> {
        Ok(queue::StagedQueue::new(self.0.clone()).wrap(inner.create_queue()?))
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
        let mut code = desc.code;
        let plan = std::mem::take(&mut code[Stage::Compute as usize]);
        if plan.is_empty() || code[Stage::Vertex as usize].is_empty() {
            return inner.create_program(desc);
        }
        let plan: Staging = postcard::from_bytes(&plan).map_err(|_| Error::refused("the program's plan is damaged"))?;
        let (attributes, limit) = (plan.raster_words / 4, self.0.native.limits.vertex_attributes.min(32));
        if attributes > limit {
            return Err(Error::refused(format!(
                "an emulated stage hands on {attributes} vectors, and the limit is {limit}"
            )));
        }
        let bindings = bindings_of(&desc.layout, Stage::Fragment as u32, Stage::Fragment);
        let layout = ProgramLayout {
            bindings: bindings.as_slice().into(),
            vertex_inputs: ((1u64 << attributes) - 1) as u32,
            captures: false,
            feedback_outputs: Default::default(),
            ..desc.layout
        };
        let program = inner.create_program(&ProgramDesc { code, layout, ..*desc })?;
        let mut kernels = Vec::new();
        let outcome = plan.kernels.iter().try_for_each(|kernel| {
            let mut bindings = bindings_of(&desc.layout, kernel.stage, Stage::Compute);
            bindings.push(storage_binding(plan.arena_slot, Staging::ARENA_NAME));
            compute_program(inner, &kernel.code, &bindings, desc.layout.constants_size)
                .map(|kernel| kernels.push(kernel))
        });
        self.0.programs.write().insert(program, Arc::new(StagedProgram { plan, kernels }));
        outcome.inspect_err(|_| self.destroy_program(inner, program)).map(|()| program)
    }

    fn destroy_program(&self, inner: &dyn Device, program: Program) {
        let staged = self.0.programs.write().remove(&program);
        staged.iter().flat_map(|staged| &staged.kernels).for_each(|&kernel| inner.destroy_program(kernel));
        inner.destroy_program(program);
    }
}
